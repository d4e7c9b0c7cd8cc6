//! What the shaders of a frame cost, in a compiler's instructions.

use super::Inspector;
use crate::Result;
use crate::edit::Plan;
use crate::frame::Shader;
use framelens_inspect::refusals;
use framelens_query::*;
use framelens_vulkan_measure::{Code, Program};
use std::rc::Rc;

/// A listing for each shader of the frame, as some edits left it.
pub struct Listings {
    plan: Rc<Plan>,
    source: CostSource,
    all: Vec<Listing>,
}

impl Inspector<'_> {
    pub(super) fn find_listing(&mut self, id: ShaderId, stage: Option<Stage>, source: &CostSource) -> Result<Listing> {
        let (frame, plan) = (self.frame(), self.open.frame.plan());
        frame.shader_code(ShaderId { stage: stage.or(id.stage), ..id })?;
        if self.open.listings.as_ref().is_none_or(|known| !Rc::ptr_eq(&known.plan, &plan) || known.source != *source) {
            let mut seen = rustc_hash::FxHashSet::default();
            let code = |shader: &Rc<Shader>| Code {
                id: shader.id,
                stage: shader.stage,
                words: shader.code.to_vec(),
                entry_point: shader.entry_point.clone(),
                specialization: shader.specialization.clone(),
            };
            let mut sets = frame.shader_sets()?;
            sets.retain(|(_, edited)| {
                edited.iter().filter(|shader| seen.insert((shader.id, shader.stage))).count() > 0
            });
            let programs: Vec<_> =
                sets.iter().map(|(_, edited)| Program { shaders: edited.iter().map(code).collect() }).collect();
            let (mut name, mut tells, show) = (String::new(), false, self.tools.show);
            if matches!(source, CostSource::Best | CostSource::Driver) {
                let about = |gpu: &framelens_vulkan_driver::Gpu| {
                    (gpu.physical.describe(0).name, gpu.physical.offers("VK_KHR_pipeline_executable_properties"))
                };
                (name, tells) = self.on_bare_stage(frame.working_entry()?, |stage| Ok(about(&stage.gpu)))?;
            }
            let assembly = |code: &Code| {
                let shown =
                    show(code.id, String::new(), code.stage, &code.entry_point, &code.words, ShaderForm::Assembly);
                shown.map_or_else(
                    |failure| failure.message,
                    |shown| shown.files.into_iter().map(|file| file.text).collect(),
                )
            };
            let all = framelens_vulkan_measure::listings(&programs, source, &name, &assembly, tells)?.concat();
            self.open.listings = Some(Listings { plan, source: source.clone(), all });
        }
        let is_wanted =
            |one: &&Listing| one.id.object == id.object && stage.or(id.stage).is_none_or(|stage| stage == one.stage);
        let found = self.open.listings.iter().flat_map(|known| &known.all).find(is_wanted).cloned();
        found.ok_or_else(|| refusals::unused_shader(frame.number, id).into())
    }
}
