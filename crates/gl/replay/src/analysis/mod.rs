//! What is found out by making a frame's draws again.

mod canvas;
mod counts;
mod fragments;
mod history;
mod listings;
mod outputs;
mod overlays;
mod paint;
mod timing;

pub use counts::count;
pub use history::touches;
pub use listings::{compile, listing};
pub use outputs::mesh;
pub use overlays::overlay;
pub use timing::{clock, time};

use crate::Result;
use crate::scratch::Scratch;
use crate::shading::{Bound, Purpose, Recipe, Under};
use crate::stage::{STAGES, Stage, Usage};
use framelens_glsl::Unit;
use framelens_inspect::Treatment;
use framelens_query::{EventKind, Role, Shown, Stage as ShaderStage};
use std::rc::Rc;

/// An action that the stage has stopped before.
struct Subject<'a> {
    stage: &'a mut Stage,
    entry: usize,
    bound: Bound,
    treatment: Treatment,
}

impl<'a> Subject<'a> {
    /// Even if it is disabled.
    unsafe fn at(stage: &'a mut Stage, entry: usize) -> Result<Self> {
        stage.survey()?;
        stage.seek(stage.frame.before(entry))?;
        let (own, treatment) = (stage.frame.entries[entry], stage.treatment(entry).unwrap_or_default());
        Ok(Subject {
            bound: stage.executor.bound(own.context, own.kind == EventKind::Dispatch)?,
            stage,
            entry,
            treatment,
        })
    }

    /// Nothing if it is disabled.
    unsafe fn reach(stage: &'a mut Stage, entry: usize) -> Result<Option<Self>> {
        stage.treatment(entry).map(|_| Subject::at(stage, entry)).transpose()
    }

    fn id(&self) -> framelens_query::EventId {
        self.stage.frame.id(self.entry)
    }

    unsafe fn scratch(&self) -> Scratch {
        self.bound.driver.drain_errors();
        let mut scratch = Scratch::new(&self.bound.driver);
        scratch.later(|driver| drop(driver.drain_errors()));
        scratch
    }

    unsafe fn dress(&mut self, scratch: &mut Scratch, purpose: &Purpose) -> Result<bool> {
        self.stage.executor.editor.dress(scratch, &self.bound, self.treatment, purpose)
    }

    /// It says whether the driver took it.
    unsafe fn draw(&mut self, mode: Option<u32>, instances: Option<u32>) -> Result<bool> {
        self.bound.driver.drain_errors();
        self.stage.redraw(self.entry, mode, instances)?;
        Ok(self.bound.driver.drain_errors().is_empty())
    }

    /// How it uses a part of an image as a target or writes it, and the part's layer among those that it reaches.
    unsafe fn usage_of(&mut self, part: &Shown) -> Result<Option<(Usage, u32)>> {
        let reaches = |usage: &Usage| {
            usage.part.key.id() == part.resource.id.0
                && (usage.writes || usage.role.is_attachment())
                && (usage.part.mip == part.mip || usage.part.has_mips && usage.part.mip < part.mip)
                && usage.part.layer.is_none_or(|layer| layer == part.layer)
        };
        let usage = self.stage.uses(self.entry)?.into_iter().find(reaches);
        Ok(usage.map(|usage| (usage, if usage.part.layer.is_none() { part.layer } else { 0 })))
    }

    /// The shaders of a stage, after the edits.
    unsafe fn units(&mut self, stage: ShaderStage) -> Result<Vec<Unit>> {
        let Some(part) = self.bound.parts.iter().find(|part| part.is_for(stage)) else { return Ok(Vec::new()) };
        let editor = &mut self.stage.executor.editor;
        let schedule = &Rc::clone(editor.schedule());
        let (compilers, under) = (&mut editor.workshop.compilers, Under { schedule, treatment: self.treatment });
        Recipe::edited(compilers, &self.bound, part, under, false)?.units(compilers, &self.bound.driver, stage)
    }

    /// Whether making the draw again may change a buffer or an image, so that the frame is no longer as it was.
    unsafe fn may_store(&mut self) -> Result<bool> {
        let (frame, entry, survey) = (Rc::clone(&self.stage.frame), self.entry as u32, self.stage.survey()?);
        let own =
            survey.uses[survey.uses.partition_point(|one| one.0 < entry)..].iter().take_while(|one| one.0 == entry);
        let stores = own.into_iter().any(|&(_, _, role, writes)| role == Role::Storage && writes);
        let is_replaced = self.treatment.shaders != 0 && frame.entries[self.entry].kind == EventKind::Draw;
        Ok(stores
            || is_replaced && STAGES.iter().any(|names| self.units(names.stage).iter().flatten().any(Unit::may_store)))
    }
}
