//! Changing and measuring an open frame, and the views that make its draws again.

use super::Inspector;
use crate::{Result, analysis, unsupported};
use framelens_inspect::{Engine, Laboratory, Painting, Question, Timing, Work};
use framelens_query::*;

impl Inspector<'_> {
    pub(super) fn overlay(&mut self, at: EventId, target: &Shown, question: Question) -> Result<Painting> {
        let (frame, entry) = (self.frame(), self.entry(at)?);
        // SAFETY: the stage is between queries.
        let (values, shaders) = self.on_stage(|stage| unsafe { analysis::overlay(stage, entry, target, question) })?;
        let named = |shading| match shading {
            Ok(id) => (Some(id), frame.shader_name(id)),
            Err(is_fixed) => (None, if is_fixed { "fixed functions" } else { "no fragment shader" }.into()),
        };
        Ok(Painting { values, shaders: shaders.into_iter().map(named).collect() })
    }
}

impl Laboratory for Inspector<'_> {
    fn edits(&self) -> Vec<Edit> {
        self.open.stage.iter().flat_map(|stage| stage.executor.editor.edits()).cloned().collect()
    }

    fn set_edits(&mut self, edits: &[Edit]) -> Result {
        // SAFETY: the stage is between queries.
        if self.edits() == edits { Ok(()) } else { self.on_stage(|stage| unsafe { stage.set_edits(edits) }) }
    }

    fn clock(&mut self) -> Result<Clock> {
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { analysis::clock(stage) })
    }

    fn time(&mut self, spans: &[EventRange]) -> Result<Timing> {
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { analysis::time(stage, spans) })
    }

    fn count(&mut self) -> Result<Vec<Work>> {
        let (frame, events) = (self.frame(), self.events()?);
        let work = |event: &Event| {
            let entry = frame.entry_at(event.id)?;
            // SAFETY: the stage is between queries.
            let (counts, programs) = self.on_stage(|stage| unsafe {
                let counts = analysis::count(stage, entry)?;
                Ok((counts, if stage.treatment(entry).is_some() { stage.programs_at(entry)? } else { Vec::new() }))
            })?;
            let ids = programs
                .iter()
                .map(|it| (ShaderId { object: ResourceId(it.key.id()), stage: Some(it.stage) }, it.stage));
            Ok(Work {
                event: event.id,
                counts,
                shaders: ids.map(|(id, stage)| (id, stage, frame.shader_name(id))).collect(),
            })
        };
        events.iter().filter(|event| matches!(event.kind, EventKind::Draw | EventKind::Dispatch)).map(work).collect()
    }

    fn counters(&mut self, _: &[String], _: &[EventRange]) -> Result<(Vec<Counter>, Vec<Vec<f64>>)> {
        Err(unsupported("they are read only for Vulkan"))
    }

    fn listing(&mut self, id: ShaderId, stage: Option<Stage>, source: &CostSource) -> Result<Listing> {
        let shader = self.shader(id, stage)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { analysis::listing(stage, id, shader, source) })
    }

    fn compile(&mut self, id: ShaderId, source: &ShaderSource) -> Result<Compiled> {
        let own = self.shader(id, None)?.stage;
        self.open.frame.require_stage_of_program(id)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { analysis::compile(stage, id, own, source) })
    }

    fn picture(&mut self) -> Result<Option<(EventId, Shown)>> {
        let events = self.events()?;
        let shows = |event: &&Event| matches!(event.kind, EventKind::Present | EventKind::Draw | EventKind::Clear);
        for event in events.iter().rev().filter(shows).filter(|event| event.target.is_some()) {
            if let Some(shown) = self.choose(event.id, Part::default())?.filter(|shown| shown.aspect == Aspect::Colour)
            {
                return Ok(Some((event.id, shown)));
            }
        }
        Ok(None)
    }

    fn progress(&mut self, share: f32) -> Result {
        self.job.replies.send(Reply::Progress(share), &[])
    }
}
