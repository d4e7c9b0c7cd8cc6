//! Gives the pixels that a draw reaches a value, by making it again on a canvas.
//!
//! A stand-in for the fragment shader writes ones, and blending turns them into the blend colour. So one program paints
//! any value, or adds it. Where the draw's own fragment stage must run, nothing is known of what it writes. Blending
//! then ignores that, and halves a sheet of ones for each fragment. That needs a readback for each draw.

use super::Subject;
use super::canvas::{Depth, Sheet};
use crate::edit::assembly_of;
use crate::scratch::Scratch;
use crate::shading::Purpose;
use framelens_engine::Result;
use framelens_gl_api::{Gl, gl};
use framelens_inspect::Coat;
use framelens_query::{FailureKind, Stage};

/// A 16-bit float holds this many steps from 0 to 1 exactly.
const STEPS: u32 = 1024;

/// A sheet, and the part of it that is wanted.
pub(super) struct Painter {
    sheet: Sheet,
    area: [i32; 4],
    sample: u32,
    gain: f32,
    /// In rows from the bottom. The sheet holds what has been painted since.
    values: Vec<u32>,
    adds: bool,
}

impl Subject<'_> {
    /// Turns off the tests that a coat is not subject to.
    pub(super) unsafe fn relax(&self, scratch: &mut Scratch, coat: Coat, area: [i32; 4]) {
        let driver = &self.bound.driver;
        for (is_kept, test) in
            [(coat.culling, gl::CULL_FACE), (coat.depth, gl::DEPTH_TEST), (coat.stencil, gl::STENCIL_TEST)]
        {
            (!is_kept).then(|| scratch.switch(test, false));
        }
        (!coat.depth && driver.has_extension("EXT_depth_bounds_test"))
            .then(|| scratch.switch(gl::DEPTH_BOUNDS_TEST_EXT, false));
        (!coat.discards && driver.compatibility).then(|| scratch.switch(gl::ALPHA_TEST, false));
        (!coat.scissor).then(|| scratch.scissors(|_| Some(area)));
        if !coat.writes {
            scratch.depth_mask(false);
            scratch.stencil_mask(0);
        }
    }

    /// Whether a stand-in could not know which fragments the draw throws away.
    unsafe fn discards_by_itself(&self) -> bool {
        let driver = &self.bound.driver;
        driver.compatibility
            && (driver.IsEnabled(gl::ALPHA_TEST) != 0 || assembly_of(&self.bound, Stage::Fragment).is_some())
    }
}

impl Painter {
    /// The area counts from the bottom left.
    pub unsafe fn new(subject: &Subject, area: [i32; 4], layer: u32, sample: Option<u32>) -> Result<Painter> {
        let size = [area[0] + area[2], area[1] + area[3]].map(|length| length as u32);
        let sheet = Sheet::new(&subject.bound.driver, gl::RGBA16F, size, layer)?;
        sheet.fill(area, 0.0);
        let values = vec![0; area[2] as usize * area[3] as usize];
        Ok(Painter { gain: sheet.gain(), sheet, area, sample: sample.unwrap_or(0), values, adds: false })
    }

    /// It says whether the draw could be made.
    unsafe fn apply(&self, subject: &mut Subject, coat: Coat, purpose: &Purpose) -> Result<bool> {
        let (driver, mut scratch) = (std::rc::Rc::clone(&subject.bound.driver), subject.scratch());
        let depth = if coat.writes {
            Depth::Copy
        } else if coat.depth || coat.stencil {
            Depth::Program
        } else {
            Depth::None
        };
        // A count of all samples, and a halving, go by the average.
        let is_own = *purpose == Purpose::Drawing;
        self.sheet.begin(&mut scratch, depth, (!is_own && !coat.writes).then_some(self.sample))?;
        subject.dress(&mut scratch, purpose)?;
        subject.relax(&mut scratch, coat, self.area);
        let colour = [coat.value % STEPS, coat.value / STEPS, 0, 0].map(|steps| steps as f32 / STEPS as f32);
        match is_own {
            true => scratch.blend(Some([gl::ZERO, gl::CONSTANT_COLOR]), [0.5; 4]),
            false => scratch.blend(Some([gl::CONSTANT_COLOR, if coat.adds { gl::ONE } else { gl::ZERO }]), colour),
        }
        if !coat.culling && !coat.scissor && driver.has(32, 0, &["ARB_depth_clamp", "EXT_depth_clamp"]) {
            scratch.switch(gl::DEPTH_CLAMP, true);
        }
        if coat.edges {
            let [front, back] = crate::scratch::integers(&driver, gl::POLYGON_MODE).map(|mode| mode as u32);
            let width = crate::scratch::float(&driver, gl::LINE_WIDTH);
            driver.PolygonMode(gl::FRONT_AND_BACK, gl::LINE);
            driver.LineWidth(1.0);
            scratch.later(move |driver| {
                Gl::PolygonMode(driver, gl::FRONT_AND_BACK, front);
                (driver.compatibility && back != front).then(|| driver.PolygonMode(gl::BACK, back));
                driver.LineWidth(width);
            });
        }
        subject.draw(None, None)
    }

    pub unsafe fn paint(&mut self, subject: &mut Subject, coat: Coat) -> Result {
        self.adds = coat.adds;
        if !(coat.discards && subject.discards_by_itself()) {
            match self.apply(subject, coat, &Purpose::Paint { keeps_depth: coat.depth, keeps_discards: coat.discards })
            {
                Err(failure) if failure.kind == FailureKind::Unsupported => {}
                Ok(false) => {}
                outcome => return outcome.map(drop),
            }
        }
        self.collect();
        self.sheet.fill(self.area, 1.0);
        // If the driver refuses the draw as it is, it drew nothing for the program either.
        self.apply(subject, coat, &Purpose::Drawing)?;
        for (value, texel) in self.values.iter_mut().zip(self.sheet.read(self.area)) {
            match (-texel[0].max(1e-9).log2()).round() as u32 {
                0 => {}
                fragments => {
                    *value = if coat.adds {
                        *value + fragments * if coat.writes { self.gain as u32 } else { 1 }
                    } else {
                        coat.value
                    }
                }
            }
        }
        self.sheet.fill(self.area, 0.0);
        Ok(())
    }

    unsafe fn collect(&mut self) {
        let scale = self.gain * STEPS as f32;
        for (value, [low, high, ..]) in self.values.iter_mut().zip(self.sheet.read(self.area)) {
            if low + high > 0.0 {
                let painted = (low * scale + 0.5) as u32 + (high * scale + 0.5) as u32 * STEPS;
                *value = if self.adds { value.saturating_add(painted) } else { painted };
            }
        }
    }

    /// In rows from the bottom.
    pub unsafe fn finish(mut self) -> Vec<u32> {
        self.collect();
        self.values
    }
}
