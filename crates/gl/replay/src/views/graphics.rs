//! The fixed functions that every API has.

use crate::Result;
use crate::frame::DrawCall;
use crate::stage::{Data, Program, Source, Stage, Values};
use framelens_gl_api::{bytes_of, enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_query::{Stage as ShaderStage, *};

pub fn topology(mode: u32) -> Topology {
    use Topology::*;
    #[rustfmt::skip]
    let all = [
        Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan, Quads, QuadStrip, Polygon,
        LinesWithAdjacency, LineStripWithAdjacency, TrianglesWithAdjacency, TriangleStripWithAdjacency,
    ];
    all.get(mode as usize).copied().unwrap_or(Patches)
}

fn compare(function: u32) -> Compare {
    use Compare::*;
    [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always][function as usize % 8]
}

/// `GL_FUNC_ADD` or `GL_MULTIPLY_KHR` as `add` or `multiply`.
fn lower(group: &str, value: u32) -> String {
    enum_name(group, value)
        .trim_start_matches("GL_")
        .trim_start_matches("FUNC_")
        .trim_end_matches("_KHR")
        .to_lowercase()
}

unsafe fn stencil(driver: &Driver, names: [u32; 7]) -> StencilTest {
    use StencilOp::*;
    let [function, reference, compare_mask, write_mask, operations @ ..] = names.map(|pname| driver.unsigned(pname));
    let [on_fail, on_depth_fail, on_pass] = operations.map(|operation| match operation {
        gl::ZERO => Zero,
        gl::REPLACE => Replace,
        gl::INCR => IncrementAndClamp,
        gl::DECR => DecrementAndClamp,
        gl::INVERT => Invert,
        gl::INCR_WRAP => IncrementAndWrap,
        gl::DECR_WRAP => DecrementAndWrap,
        _ => Keep,
    });
    let [compare_mask, write_mask] = [compare_mask, write_mask].map(|mask| mask & 0xff);
    StencilTest {
        compare: compare(function),
        reference: reference.min(0xff),
        compare_mask,
        write_mask,
        on_fail,
        on_depth_fail,
        on_pass,
    }
}

unsafe fn blend(driver: &Driver, slot: u32) -> Blend {
    let (has_masks, has_equations) = (driver.has(30, 32, &[]), driver.has(40, 32, &[]));
    let ask =
        |group, pname| lower(group, if has_equations { driver.indexed(pname, slot) } else { driver.unsigned(pname) });
    let equation = |source, operation, destination| Equation {
        source: ask("BlendingFactor", source),
        operation: ask("BlendEquationModeEXT", operation),
        destination: ask("BlendingFactor", destination),
    };
    let mut mask = [0; 4];
    if has_masks {
        driver.GetIntegeri_v(gl::COLOR_WRITEMASK, slot, mask.as_mut_ptr())
    } else {
        driver.GetIntegerv(gl::COLOR_WRITEMASK, mask.as_mut_ptr())
    }
    Blend {
        enabled: if has_masks { driver.IsEnabledi(gl::BLEND, slot) != 0 } else { driver.is_on(gl::BLEND) },
        colour: equation(gl::BLEND_SRC_RGB, gl::BLEND_EQUATION_RGB, gl::BLEND_DST_RGB),
        alpha: equation(gl::BLEND_SRC_ALPHA, gl::BLEND_EQUATION_ALPHA, gl::BLEND_DST_ALPHA),
        write_mask: "rgba".chars().zip(mask).filter(|&(_, on)| on != 0).map(|(letter, _)| letter).collect(),
    }
}

/// Counted from the top of a target of this height.
unsafe fn viewports(driver: &Driver, programs: &[Program], top: u32) -> (Vec<Viewport>, Vec<Rectangle>) {
    let has_many =
        driver.has(41, 0, &["ARB_viewport_array"]) && programs.iter().any(|program| program.reflection.picks_viewport);
    let indices = 0..if has_many { driver.unsigned(gl::MAX_VIEWPORTS) } else { 1 };
    let ask = |pname, index| -> [f32; 4] {
        if index == 0 { driver.floats(pname) } else { Driver::ask_floats(|out| driver.GetFloati_v(pname, index, out)) }
    };
    let viewport = |index| {
        let ([x, y, width, height], [near, far, ..]) = (ask(gl::VIEWPORT, index), ask(gl::DEPTH_RANGE, index));
        Viewport {
            x: x.into(),
            y: (top as f32 - y - height).into(),
            width: width.into(),
            height: height.into(),
            depth: [near.into(), far.into()],
        }
    };
    let is_on = |index| {
        if index == 0 { driver.is_on(gl::SCISSOR_TEST) } else { driver.IsEnabledi(gl::SCISSOR_TEST, index) != 0 }
    };
    let scissor = |index| {
        let mut own = [0; 4];
        if index == 0 {
            driver.GetIntegerv(gl::SCISSOR_BOX, own.as_mut_ptr())
        } else {
            driver.GetIntegeri_v(gl::SCISSOR_BOX, index, own.as_mut_ptr())
        }
        let [x, y, width, height] = if is_on(index) { own } else { [0, 0, i32::MAX, top as i32] };
        Rectangle {
            x,
            y: (top as i32).saturating_sub(y).saturating_sub(height),
            width: width as u32,
            height: height as u32,
        }
    };
    let scissors = if indices.clone().any(is_on) { indices.clone().map(scissor).collect() } else { Vec::new() };
    (indices.map(viewport).collect(), scissors)
}

unsafe fn rasterizer(driver: &Driver) -> Rasterizer {
    let culled = if driver.is_on(gl::CULL_FACE) { driver.unsigned(gl::CULL_FACE_MODE) } else { gl::NONE };
    let mut modes = [gl::FILL as i32; 2];
    (!driver.es).then(|| driver.GetIntegerv(gl::POLYGON_MODE, modes.as_mut_ptr()));
    let (polygon_mode, offset) = match modes[usize::from(culled == gl::FRONT && driver.compatibility)] as u32 {
        gl::LINE => ("line", gl::POLYGON_OFFSET_LINE),
        gl::POINT => ("point", gl::POLYGON_OFFSET_POINT),
        _ => ("fill", gl::POLYGON_OFFSET_FILL),
    };
    let number = |pname| Number::from(driver.floats::<1>(pname)[0]);
    Rasterizer {
        discard: driver.is_on(gl::RASTERIZER_DISCARD),
        polygon_mode: polygon_mode.into(),
        cull_front: matches!(culled, gl::FRONT | gl::FRONT_AND_BACK),
        cull_back: matches!(culled, gl::BACK | gl::FRONT_AND_BACK),
        front_clockwise: (driver.unsigned(gl::FRONT_FACE) == gl::CW)
            != (driver.unsigned(gl::CLIP_ORIGIN) == gl::UPPER_LEFT),
        depth_clamp: driver.is_on(gl::DEPTH_CLAMP),
        depth_bias: driver
            .is_on(offset)
            .then(|| [gl::POLYGON_OFFSET_UNITS, gl::POLYGON_OFFSET_CLAMP, gl::POLYGON_OFFSET_FACTOR].map(number)),
        line_width: number(gl::LINE_WIDTH),
    }
}

unsafe fn multisample(driver: &Driver) -> Multisample {
    let samples = driver.unsigned(gl::SAMPLES).max(1);
    let is_on = |switch| samples > 1 && (driver.es || driver.is_on(gl::MULTISAMPLE)) && driver.is_on(switch);
    Multisample {
        samples,
        mask: if is_on(gl::SAMPLE_MASK) { driver.indexed(gl::SAMPLE_MASK_VALUE, 0) } else { u32::MAX },
        shading: is_on(gl::SAMPLE_SHADING).then(|| driver.floats::<1>(gl::MIN_SAMPLE_SHADING_VALUE)[0].into()),
        alpha_to_coverage: is_on(gl::SAMPLE_ALPHA_TO_COVERAGE),
        alpha_to_one: is_on(gl::SAMPLE_ALPHA_TO_ONE),
    }
}

impl Stage {
    unsafe fn attribute(
        &mut self,
        Source { location, name, format, ty, binding, offset, stride, divisor, data, .. }: Source,
    ) -> Result<VertexAttribute> {
        let (buffer, source) = match data {
            Data::Buffer(key, start) => (Some(self.bound_range(key, start, 0, None)?), None),
            Data::Client(_) => (None, Some("the program's memory".into())),
            Data::Calls => (None, Some("a call for each vertex".into())),
            Data::Constant(bytes) => {
                let value = framelens_layout::variables(&ty, bytes_of(&bytes)).pop().and_then(|one| one.value);
                (None, Some(format!("the current value, {}", value.unwrap_or_default())))
            }
            Data::Nothing => (None, None),
        };
        Ok(VertexAttribute {
            location,
            name,
            format,
            binding,
            offset,
            stride,
            divisor: Some(divisor).filter(|&it| it > 0),
            buffer,
            source,
        })
    }

    /// Of an event that the stage is next to. One that is no draw has the topology of the nearest draw.
    pub unsafe fn graphics(&mut self, entry: usize) -> Result<Graphics> {
        let (driver, frame, programs) = (&*self.driver()?, std::rc::Rc::clone(&self.frame), self.programs_at(entry)?);
        let (earlier, later) = frame.entries.split_at(entry + 1);
        let mode = earlier.iter().rev().chain(later).find_map(|entry| entry.mode).unwrap_or(gl::TRIANGLES);
        let (call, attached) = (frame.acting_call(entry), self.attachments()?);
        let index_type = DrawCall::of(&call).and_then(|own| own.index_type);
        let first = attached.colours.iter().chain([&attached.depth, &attached.stencil]).flatten().next();
        let levels = first.map(|part| self.describe_image(part.key)).transpose()?.flatten().map(|(_, levels)| levels);
        let height = levels
            .iter()
            .flatten()
            .find(|level| Some(level.mip) == first.map(|part| part.mip))
            .map(|level| level.height);
        let [_, bottom, _, own_height] = driver.floats(gl::VIEWPORT);
        let (viewports, scissors) = viewports(driver, &programs, height.unwrap_or((bottom + own_height) as u32));
        let is_fixed =
            |stage: &ShaderStage| driver.compatibility && programs.iter().all(|program| program.stage != *stage);
        let indices =
            self.index_buffer()?.filter(|_| index_type.is_some() || frame.entries[entry].kind != EventKind::Draw);
        let number = |pname| Number::from(driver.floats::<1>(pname)[0]);
        let (tests_depth, has_stencil) =
            (driver.is_on(gl::DEPTH_TEST) && attached.depth.is_some(), attached.stencil.is_some());
        #[rustfmt::skip]
        let faces = [
            [gl::STENCIL_FUNC, gl::STENCIL_REF, gl::STENCIL_VALUE_MASK, gl::STENCIL_WRITEMASK, gl::STENCIL_FAIL, gl::STENCIL_PASS_DEPTH_FAIL, gl::STENCIL_PASS_DEPTH_PASS],
            [gl::STENCIL_BACK_FUNC, gl::STENCIL_BACK_REF, gl::STENCIL_BACK_VALUE_MASK, gl::STENCIL_BACK_WRITEMASK, gl::STENCIL_BACK_FAIL, gl::STENCIL_BACK_PASS_DEPTH_FAIL, gl::STENCIL_BACK_PASS_DEPTH_PASS],
        ];
        Ok(Graphics {
            topology: topology(mode),
            fixed_stages: [ShaderStage::Vertex, ShaderStage::Fragment].into_iter().filter(is_fixed).collect(),
            primitive_restart: driver.restart_index(index_type.unwrap_or(gl::UNSIGNED_INT)).is_some(),
            patch_points: (mode == gl::PATCHES).then(|| driver.unsigned(gl::PATCH_VERTICES)),
            indices: indices
                .map(|key| self.bound_range(key, 0, 0, index_type.map(|kind| enum_name("DrawElementsType", kind))))
                .transpose()?,
            attributes: self
                .vertex_sources(entry, &programs)?
                .into_iter()
                .map(|source| self.attribute(source))
                .collect::<Result<_>>()?,
            feedback: self
                .feedback_buffers()?
                .into_iter()
                .map(|(key, offset, bytes)| self.bound_range(key, offset, bytes, None))
                .collect::<Result<_>>()?,
            clip_space: ClipSpace {
                y_is_up: driver.unsigned(gl::CLIP_ORIGIN) != gl::UPPER_LEFT,
                depth_from_minus_one: driver.unsigned(gl::CLIP_DEPTH_MODE) != gl::ZERO_TO_ONE,
            },
            viewports,
            scissors,
            rasterizer: rasterizer(driver),
            multisample: multisample(driver),
            alpha_test: (driver.compatibility && driver.is_on(gl::ALPHA_TEST)).then(|| AlphaTest {
                compare: compare(driver.unsigned(gl::ALPHA_TEST_FUNC)),
                reference: number(gl::ALPHA_TEST_REF),
            }),
            depth: DepthTest {
                test: tests_depth,
                write: tests_depth && driver.integer(gl::DEPTH_WRITEMASK) != 0,
                compare: compare(driver.unsigned(gl::DEPTH_FUNC)),
                bounds: driver
                    .is_on(gl::DEPTH_BOUNDS_TEST_EXT)
                    .then(|| driver.floats(gl::DEPTH_BOUNDS_EXT).map(Number::from)),
            },
            stencil: (has_stencil && driver.is_on(gl::STENCIL_TEST)).then(|| faces.map(|names| stencil(driver, names))),
            blends: (0..attached.colours.len() as u32).map(|slot| blend(driver, slot)).collect(),
            blend_constants: driver.floats(gl::BLEND_COLOR).map(Number::from),
            logic_op: (!driver.es && driver.is_on(gl::COLOR_LOGIC_OP)).then(|| {
                match lower("LogicOp", driver.unsigned(gl::LOGIC_OP_MODE)) {
                    name if name == "noop" => "no_op".into(),
                    name if name == "equiv" => "equivalent".into(),
                    name => name,
                }
            }),
            more: self.more_state(&programs)?,
        })
    }
}
