//! Edits, which change a context's state just before a draw and put it back just after.
//!
//! The program's other calls therefore always find what they would have found, and an edit may begin or end anywhere.

pub mod assembly;
mod textures;

use crate::scratch::{Scratch, captures_feedback, integers};
use crate::shading::{Bound, Cast, Purpose, Under, Workshop};
use framelens_engine::Result;
use framelens_gl_api::{Kind, gl};
use framelens_gl_state::{Id, Key};
use framelens_inspect::limits::KEPT_PLANS;
use framelens_inspect::{Schedule, Treatment, refusals};
use framelens_query::{Edit, FailureKind, ResourceId, Stage};
use std::rc::Rc;

#[derive(Default)]
struct Plan {
    /// As they were asked for.
    edits: Vec<Edit>,
    schedule: Rc<Schedule>,
    cast: Cast,
}

#[derive(Default)]
pub struct Editor {
    pub workshop: Workshop,
    textures: textures::Textures,
    plan: Plan,
    earlier: Vec<Plan>,
}

pub fn assembly_id(bound: &Bound, name: u32) -> ResourceId {
    ResourceId(Key { scope: bound.group, kind: Kind::AssemblyProgram, name }.id())
}

/// The assembly program that does a stage: its target and its name.
pub unsafe fn assembly_of(bound: &Bound, stage: Stage) -> Option<(u32, u32)> {
    assembly::enabled(&bound.driver, stage).filter(|_| !bound.has(stage))
}

/// Keeps the top left pixel of each scissor, or else of the viewport, if the treatment says so.
pub unsafe fn shrink_scissors(scratch: &mut Scratch, treatment: Treatment) {
    if treatment.tiny_scissor {
        let viewport = integers(&scratch.driver, gl::VIEWPORT);
        scratch.scissors(|own| {
            let [x, y, width, height] = own.unwrap_or(viewport);
            Some([x, y.saturating_add(height - 1), width.min(1), height.min(1)])
        });
    }
}

impl Editor {
    pub fn edits(&self) -> &[Edit] {
        &self.plan.edits
    }

    pub fn schedule(&self) -> &Rc<Schedule> {
        &self.plan.schedule
    }

    /// Goes back to edits that were set before, and says whether it could.
    pub fn recall(&mut self, edits: &[Edit]) -> bool {
        let known = self.earlier.iter_mut().find(|plan| plan.edits == edits);
        known.map(|known| std::mem::swap(known, &mut self.plan)).is_some()
    }

    /// Our objects go with their share groups.
    pub fn keep_groups(&mut self, groups: &[Id]) {
        self.workshop.keep_groups(groups);
        self.textures.grey.retain(|key, _| groups.contains(&key.0));
        self.earlier.iter_mut().chain([&mut self.plan]).for_each(|plan| plan.cast = Cast::default());
    }

    pub fn forget_edits(&mut self) {
        (self.plan, self.earlier) = Default::default();
    }

    pub fn set(&mut self, edits: &[Edit], schedule: Schedule) {
        let plan = Plan { edits: edits.to_vec(), schedule: Rc::new(schedule), cast: Cast::default() };
        self.earlier.push(std::mem::replace(&mut self.plan, plan));
        self.earlier.drain(..self.earlier.len().saturating_sub(KEPT_PLANS));
    }

    /// Makes the changes that a treatment and a purpose call for. It says whether a probe has a colour.
    pub unsafe fn dress(
        &mut self,
        scratch: &mut Scratch,
        bound: &Bound,
        mut treatment: Treatment,
        purpose: &Purpose,
    ) -> Result<bool> {
        let (driver, Plan { schedule, cast, .. }) = (&bound.driver, &mut self.plan);
        let draws = bound.parts.iter().any(|part| part.is_for(Stage::Fragment));
        if draws && treatment.changes_textures() {
            self.textures.apply(scratch, bound, treatment);
        }
        draws.then(|| shrink_scissors(scratch, treatment));
        if treatment.changes_shaders() && draws && captures_feedback(driver) {
            treatment.flat = false;
            let is_edited = |part| {
                crate::shading::STAGES
                    .iter()
                    .any(|it| Under { schedule, treatment }.of(part, it.0) != Default::default())
            };
            return match bound.parts.iter().find(|part| is_edited(part)).and_then(|part| part.original.as_ref()) {
                None => Ok(false),
                Some(original) => Err(FailureKind::Unsupported.because(format!(
                    "program {} cannot be edited where it captures transform feedback; --only can leave that draw out",
                    original.id
                ))),
            };
        }
        for stage in [Stage::Vertex, Stage::Fragment].into_iter().filter(|_| draws && treatment.shaders != 0) {
            let Some(enabled) = assembly_of(bound, stage) else { continue };
            let id = assembly_id(bound, enabled.1);
            let edits = schedule.of_shader(treatment, id, stage);
            if edits.precision.is_some() {
                return Err(
                    FailureKind::Unsupported.because(format!("shader {id} is ARB assembly, which has no precisions"))
                );
            }
            edits
                .source
                .map_or(Ok(()), |source| assembly::replace(scratch, enabled, source))
                .map_err(|error| refusals::bad_replacement(id, error))?;
        }
        if !treatment.changes_shaders() && *purpose == Purpose::Drawing {
            return Ok(false);
        }
        self.workshop.install(cast, scratch, bound, Under { schedule, treatment }, purpose)
    }
}
