//! Lists the fragments that a draw has at one pixel.
//!
//! Every fragment increments a stencil buffer, and only the one that finds its own number there is drawn. A probe in the
//! place of the fragment shader writes what it is asked about that fragment, and never discards. Where fixed functions
//! or assembly give the colour, they are drawn with themselves for it.

use super::Subject;
use super::canvas::{Depth, Sheet, clear_stencil, depth_bits};
use crate::edit::assembly_of;
use crate::scratch::{Scratch, float};
use crate::shading::Purpose;
use framelens_engine::Result;
use framelens_gl_api::gl;
use framelens_gl_driver::Driver;
use framelens_glsl::{ASK_UNIFORM, Ask};
use framelens_inspect::limits::MAX_FRAGMENTS;
use framelens_inspect::{Coat, RawFragment};
use framelens_query::{FailureKind, Stage};
use framelens_texel::Numeric;

/// A pixel of one of a draw's targets, counted from the bottom left.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub x: i32,
    pub y: i32,
    pub layer: u32,
    pub sample: Option<u32>,
    /// The location of the output that goes there, and what it holds.
    pub colour: Option<(u32, Numeric)>,
}

struct Prober<'a, 'b> {
    subject: &'a mut Subject<'b>,
    sheet: Sheet,
    spot: Spot,
}

/// The probe's, whether it is bound alone or in a pipeline.
unsafe fn ask(driver: &Driver, question: Ask) {
    let name = std::ffi::CString::new(ASK_UNIFORM).unwrap_or_default();
    match driver.unsigned(gl::CURRENT_PROGRAM) {
        0 => {
            let pipeline = driver.unsigned(gl::PROGRAM_PIPELINE_BINDING);
            let probe = Driver::ask(|out| driver.GetProgramPipelineiv(pipeline, gl::FRAGMENT_SHADER, out)) as u32;
            driver.ProgramUniform1i(probe, driver.GetUniformLocation(probe, name.as_ptr()), question as i32);
        }
        probe => driver.Uniform1i(driver.GetUniformLocation(probe, name.as_ptr()), question as i32),
    }
}

impl Prober<'_, '_> {
    /// The changes that probing needs, and whether the probe has a colour.
    unsafe fn begin(&mut self, purpose: &Purpose) -> Result<(Scratch, bool)> {
        let mut scratch = self.subject.scratch();
        self.sheet.begin(&mut scratch, Depth::Counter, Some(self.spot.sample.unwrap_or(0)))?;
        let has_colour = self.subject.dress(&mut scratch, purpose)?;
        self.subject.relax(&mut scratch, Coat::COUNTED, [self.spot.x, self.spot.y, 1, 1]);
        scratch.blend(None, [0.0; 4]);
        scratch.switch(gl::STENCIL_TEST, true);
        scratch.keep_stencil();
        scratch.driver.StencilMask(u32::MAX);
        scratch.driver.StencilOp(gl::INCR, gl::INCR, gl::INCR);
        Ok((scratch, has_colour))
    }

    unsafe fn one(&mut self, number: u32) -> Result<[f32; 4]> {
        let (driver, area) = (&self.subject.bound.driver, [self.spot.x, self.spot.y, 1, 1]);
        self.sheet.fill(area, 0.0);
        clear_stencil(driver, area);
        driver.StencilFunc(gl::EQUAL, number as i32, u32::MAX);
        if !self.subject.draw(None, None)? {
            return Err(FailureKind::Unsupported.because("the driver refuses the draw with a changed shader"));
        }
        let gain = self.sheet.gain();
        Ok(self.sheet.read(area)[0].map(|value| value * gain))
    }

    unsafe fn asked(&mut self, number: u32, question: Ask) -> Result<[f32; 4]> {
        let (driver, mut scratch) = (&self.subject.bound.driver, self.subject.scratch());
        ask(driver, question);
        // The depth that is tested is the sample's, and the colour is the pixel's.
        if question == Ask::Facts && self.sheet.samples > 1 && driver.has(40, 32, &["ARB_sample_shading"]) {
            let before = float(driver, gl::MIN_SAMPLE_SHADING_VALUE);
            scratch.later(move |driver| driver.MinSampleShading(before));
            scratch.switch(gl::SAMPLE_SHADING, true);
            driver.MinSampleShading(1.0);
        }
        self.one(number)
    }
}

fn joined(low: f32, high: f32) -> u32 {
    (high as u32) << 16 | low as u32
}

/// `count` has those that are clipped by depth too.
pub(super) unsafe fn list(subject: &mut Subject, spot: Spot, count: u32) -> Result<Vec<RawFragment>> {
    let driver = std::rc::Rc::clone(&subject.bound.driver);
    let has_mask = subject.units(Stage::Fragment)?.iter().any(|unit| unit.mentions("gl_SampleMask"));
    let is_fixed = driver.compatibility && !subject.bound.has(Stage::Fragment) && !subject.treatment.flat;
    let may_kill = assembly_of(&subject.bound, Stage::Fragment).is_some();
    let stored = match depth_bits(&driver) {
        (bits @ 1..=32, false) => Some(((1u64 << bits) - 1) as f64),
        _ => None,
    };
    let sheet = Sheet::new(&driver, gl::RGBA32F, [spot.x as u32 + 1, spot.y as u32 + 1], spot.layer)?;
    let (mut prober, mut fragments) = (Prober { subject, sheet, spot }, Vec::new());
    let (scratch, has_colour) = prober.begin(&Purpose::Probe(spot.colour.map(|colour| colour.0)))?;
    for number in 0..count.min(MAX_FRAGMENTS) {
        let [depth, flags, primitive, alpha] = prober.asked(number, Ask::Facts)?;
        let Some(flags) = (flags.round() as u32).checked_sub(1) else { break };
        let output = match spot.colour.filter(|_| has_colour) {
            Some((_, numeric @ (Numeric::Uint | Numeric::Sint))) => {
                let (low, high) = (prober.asked(number, Ask::Colour)?, prober.asked(number, Ask::HighBits)?);
                let bits: [u32; 4] = std::array::from_fn(|channel| joined(low[channel], high[channel]));
                Some(bits.map(|bits| if numeric == Numeric::Sint { f64::from(bits as i32) } else { bits.into() }))
            }
            Some(_) => Some(prober.asked(number, Ask::Colour)?.map(f64::from)),
            None => None,
        };
        let mask = if has_mask { Some(prober.asked(number, Ask::Mask)?) } else { None };
        fragments.push(RawFragment {
            primitive: (primitive >= 0.0).then_some(primitive.round() as u32),
            front_facing: flags & 1 != 0,
            discarded: flags & 2 != 0,
            sample_mask: mask.map_or(u32::MAX, |[low, high, ..]| joined(low, high)),
            output,
            alpha: alpha.into(),
            depth: stored.map_or(depth.into(), |steps| (f64::from(depth).clamp(0.0, 1.0) * steps).round() / steps),
        });
    }
    drop(scratch);
    if is_fixed {
        let _scratch = prober.begin(&Purpose::Drawing)?;
        if may_kill && !prober.keeps_all(fragments.len() as u32)? {
            return Err(FailureKind::Unsupported.because("its assembly program kills some of them"));
        }
        for (number, fragment) in (0..).zip(&mut fragments) {
            let colour = prober.one(number)?.map(f64::from);
            (fragment.output, fragment.alpha) = (spot.colour.map(|_| colour), colour[3]);
        }
    }
    if spot.colour.is_none_or(|(_, numeric)| numeric != Numeric::Float) {
        fragments.iter_mut().for_each(|fragment| fragment.alpha = fragment.alpha.clamp(0.0, 1.0));
    }
    Ok(fragments)
}

impl Prober<'_, '_> {
    /// Whether the last of so many fragments is drawn.
    unsafe fn keeps_all(&mut self, count: u32) -> Result<bool> {
        let (driver, mut scratch) = (std::rc::Rc::clone(&self.subject.bound.driver), self.subject.scratch());
        let query = scratch.make(framelens_gl_api::Gl::GenQueries, framelens_gl_api::Gl::DeleteQueries);
        driver.BeginQuery(gl::SAMPLES_PASSED, query);
        let outcome = self.one(count.saturating_sub(1));
        driver.EndQuery(gl::SAMPLES_PASSED);
        outcome.map(|_| count == 0 || Driver::ask(|out| driver.GetQueryObjectiv(query, gl::QUERY_RESULT, out)) > 0)
    }
}
