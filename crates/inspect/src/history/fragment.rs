//! The tests that a fragment meets, in the order of Vulkan's chapter on fragment operations.

use crate::{DrawTouch, RawFragment, Stored};
use framelens_query::{AlphaTest, Compare, StencilOp, StencilTest, Test, Topology};

pub struct Tests<'a> {
    pub draw: &'a DrawTouch,
    pub pixel: [u32; 2],
    pub sample: u32,
    /// Whether the GPU changed the pixel in this draw.
    pub has_changed: bool,
}

fn require(passes: bool, test: Test) -> Result<(), Test> {
    passes.then_some(()).ok_or(test)
}

impl Tests<'_> {
    /// Writes depth and stencil, and gives the test that rejects the fragment, if one does.
    pub fn run(&self, fragment: &RawFragment, stored: &mut Stored) -> Result<(), Test> {
        let (graphics, [x, y]) = (&self.draw.graphics, self.pixel);
        require(!self.is_culled(fragment), Test::Culling)?;
        require(graphics.scissors.first().is_none_or(|scissor| scissor.contains(x, y)), Test::Scissor)?;
        require(self.is_in(graphics.multisample.mask), Test::SampleMask)?;
        if self.draw.early_tests {
            self.depth_and_stencil(fragment, stored).and_then(|()| self.shader(fragment))
        } else {
            self.shader(fragment).and_then(|()| self.depth_and_stencil(fragment, stored))
        }
    }

    pub fn is_partly_covered(&self, fragment: &RawFragment) -> bool {
        self.draw.graphics.multisample.alpha_to_coverage && !(fragment.alpha <= 0.0 || fragment.alpha >= 1.0)
    }

    fn is_in(&self, mask: u32) -> bool {
        mask.checked_shr(self.sample).is_none_or(|mask| mask & 1 == 1)
    }

    /// Points and lines face the front, but only polygons are culled.
    fn is_culled(&self, fragment: &RawFragment) -> bool {
        use Topology::*;
        let (rasterizer, topology) = (&self.draw.graphics.rasterizer, self.draw.graphics.topology);
        let is_polygon =
            !matches!(topology, Points | Lines | LineStrip | LineLoop | LinesWithAdjacency | LineStripWithAdjacency);
        rasterizer.discard
            || if fragment.front_facing { rasterizer.cull_front && is_polygon } else { rasterizer.cull_back }
    }

    fn shader(&self, fragment: &RawFragment) -> Result<(), Test> {
        require(!fragment.discarded, Test::Discard)?;
        require(self.is_in(fragment.sample_mask), Test::SampleMask)?;
        let is_covered = if self.is_partly_covered(fragment) { self.has_changed } else { fragment.alpha > 0.0 };
        require(is_covered || !self.draw.graphics.multisample.alpha_to_coverage, Test::AlphaToCoverage)?;
        // In 32 bits, as the GPU compares them.
        let passes = |test: AlphaTest| compare(test.compare, fragment.alpha as f32, test.reference.0 as f32);
        require(self.draw.graphics.alpha_test.is_none_or(passes), Test::AlphaTest)
    }

    fn depth_and_stencil(&self, fragment: &RawFragment, stored: &mut Stored) -> Result<(), Test> {
        let depth = self.draw.graphics.depth;
        if let Some(([low, high], value)) = depth.bounds.zip(stored.depth) {
            require((low.0..=high.0).contains(&value), Test::DepthBounds)?;
        }
        let tested = stored.depth.filter(|_| depth.test);
        let passes_depth = tested.is_none_or(|value| compare(depth.compare, fragment.depth, value));
        if let Some((faces, value)) = self.draw.graphics.stencil.zip(stored.stencil.as_mut()) {
            require(stencil(faces[usize::from(!fragment.front_facing)], passes_depth, value), Test::Stencil)?;
        }
        require(passes_depth, Test::Depth)?;
        if tested.is_some() && depth.write {
            stored.depth = Some(fragment.depth);
        }
        Ok(())
    }
}

fn compare<T: PartialOrd>(how: Compare, new: T, stored: T) -> bool {
    match how {
        Compare::Never => false,
        Compare::Less => new < stored,
        Compare::Equal => new == stored,
        Compare::LessOrEqual => new <= stored,
        Compare::Greater => new > stored,
        Compare::NotEqual => new != stored,
        Compare::GreaterOrEqual => new >= stored,
        Compare::Always => true,
    }
}

/// Updates the value, and says whether the test passes.
fn stencil(test: StencilTest, passes_depth: bool, value: &mut u8) -> bool {
    let [reference, mask, write_mask] = [test.reference, test.compare_mask, test.write_mask].map(|bits| bits as u8);
    let passes = compare(test.compare, reference & mask, *value & mask);
    let operation = match (passes, passes_depth) {
        (false, _) => test.on_fail,
        (true, false) => test.on_depth_fail,
        (true, true) => test.on_pass,
    };
    let new = match operation {
        StencilOp::Keep => *value,
        StencilOp::Zero => 0,
        StencilOp::Replace => reference,
        StencilOp::IncrementAndClamp => value.saturating_add(1),
        StencilOp::DecrementAndClamp => value.saturating_sub(1),
        StencilOp::Invert => !*value,
        StencilOp::IncrementAndWrap => value.wrapping_add(1),
        StencilOp::DecrementAndWrap => value.wrapping_sub(1),
    };
    *value = new & write_mask | *value & !write_mask;
    passes
}
