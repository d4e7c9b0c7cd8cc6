//! Runs actions as the edits have them, in an open frame and in a replay of many.

use super::Stage;
use crate::capture::Capture;
use crate::frame::{Frame, Loader, Step, Work};
use crate::scratch::Scratch;
use crate::{Result, bad_request};
use framelens_engine::Files;
use framelens_gl_api::{Effect, Kind, gl};
use framelens_gl_state::Key;
use framelens_inspect::{Schedule, Treatment, named_frames, named_ranges};
use framelens_query::{Alteration, Edit, EventKind, FrameRange, ShaderId};
use std::rc::Rc;

impl Stage {
    /// Nothing if the event is disabled.
    pub fn treatment(&self, entry: usize) -> Option<Treatment> {
        self.executor.editor.schedule().at(self.frame.id(entry))
    }

    /// Every action that runs alone runs through this.
    pub unsafe fn act(&mut self, step: &Step) -> Result {
        let kind = self.frame.entries[step.entry as usize].kind;
        match self.treatment(step.entry as usize) {
            Some(treatment) => {
                let _changes = self.executor.dress(step.context, kind, treatment)?;
                self.perform(step, None, None)
            }
            // Between `glBegin` and `glEnd` there are also colours and materials, which last.
            None if kind == EventKind::Draw && self.frame.calls(step.calls).nth(1).is_some() => {
                let mut scratch = Scratch::new(&self.executor.make_current(step.context)?);
                scratch.pause_feedback();
                scratch.switch(gl::RASTERIZER_DISCARD, true);
                self.perform(step, None, None)
            }
            None if matches!(
                self.frame.entries[step.entry as usize].command.effect(),
                Effect::Present | Effect::Read
            ) =>
            {
                self.perform(step, None, None)
            }
            None => Ok(()),
        }
    }

    pub(super) unsafe fn run_edited(&mut self) -> Result {
        let frame = Rc::clone(&self.frame);
        frame.steps.iter().try_for_each(|step| {
            if step.work == Work::Plain {
                self.play(step.context, step.arrays).and_then(|()| self.play(step.context, step.calls))
            } else {
                self.act(step)
            }
        })
    }

    /// For the open frame. What it has run so far no longer counts.
    pub unsafe fn set_edits(&mut self, edits: &[Edit]) -> Result {
        if self.executor.editor.edits() == edits {
            return Ok(());
        }
        // What the frame uses, and what going back must restore, are found with no edits.
        self.survey()?;
        if !self.executor.editor.recall(edits) {
            let frames = Some(FrameRange { first: self.frame.number, last: self.frame.number });
            let schedule = Schedule::new(spelled_out(edits.to_vec(), &self.frame)?, frames)?;
            self.executor.editor.set(edits, schedule);
        }
        // It stays so without edits too, since their times are compared.
        self.splits = true;
        self.spoil();
        Ok(())
    }
}

impl Frame {
    /// A shader object is only text until it is linked, and its name may since have gone to another.
    pub fn require_stage_of_program(&self, id: ShaderId) -> Result {
        match Key::of_id(id.object.0).filter(|key| key.kind == Kind::Program).and_then(|key| self.objects.get(&key)) {
            Some(object) if object.shader.is_some() || id.stage.is_none() => Err(bad_request(format!(
                "{id} is not a stage of a program: an OpenGL shader is edited by the id that `state` shows, such as 304.fragment"
            ))),
            _ => Ok(()),
        }
    }

    fn check_shaders(&self, edits: &[Edit]) -> Result {
        edits.iter().try_for_each(|edit| match edit.change {
            Alteration::Precision { shader, .. } | Alteration::ReplaceShader { shader, .. } => {
                self.require_stage_of_program(shader)
            }
            _ => Ok(()),
        })
    }
}

/// Checks the events of one frame, and turns its groups and passes into ranges.
fn spelled_out(mut edits: Vec<Edit>, frame: &Frame) -> Result<Vec<Edit>> {
    frame.check_shaders(&edits)?;
    for range in named_ranges(&mut edits).filter(|range| range.frame == frame.number) {
        *range = frame.spell_out(*range)?;
    }
    Ok(edits)
}

/// The frames of a replay that edits concern. Those are run as events, and not as the calls come.
pub struct EditedFrames<'a> {
    loader: Option<Loader<'a>>,
    /// The frame that the replay must start at.
    pub start: u32,
}

pub enum Turn {
    /// The record is run as it is.
    Plain,
    /// The stage now has the record's frame, whose steps are to be run.
    Steps,
    /// It was among those steps.
    Done,
}

impl<'a> EditedFrames<'a> {
    /// Edits that name no events apply to `frames`. The replay goes as far as `last`.
    pub fn new(
        stage: &mut Stage,
        files: &'a Files,
        mut edits: Vec<Edit>,
        frames: Option<FrameRange>,
        last: u32,
    ) -> Result<Self> {
        let named: Vec<_> = named_frames(&edits).into_iter().filter(|&number| number <= last).collect();
        let start = frames.map_or(last, |frames| frames.first).min(named.first().copied().unwrap_or(last));
        if edits.is_empty() {
            return Ok(EditedFrames { loader: None, start });
        }
        let mut loader = Loader::new(Capture::at(files, start)?);
        for number in named {
            edits = spelled_out(edits, &loader.load(number)?)?;
        }
        stage.executor.editor.set(&edits.clone(), Schedule::new(edits, frames)?);
        Ok(EditedFrames { loader: Some(Loader::new(Capture::at(files, start)?)), start })
    }

    /// For a record of calls.
    pub fn turn(&mut self, stage: &mut Stage, number: u32, in_keyframe: bool) -> Result<Turn> {
        match self.loader.as_mut().filter(|_| !in_keyframe && stage.executor.editor.schedule().concerns(number)) {
            None => Ok(Turn::Plain),
            Some(_) if stage.frame.number == number => Ok(Turn::Done),
            Some(loader) => {
                stage.frame = Rc::new(loader.load(number)?);
                stage.frame.check_shaders(stage.executor.editor.edits()).map(|()| Turn::Steps)
            }
        }
    }
}
