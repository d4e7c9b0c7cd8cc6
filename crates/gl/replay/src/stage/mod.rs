//! A frame on the GPU. It goes forward from where it stopped, and back by restoring the frame's start.
//!
//! What is bound at an event is asked of the driver, which alone knows what errors, attribute stacks and display
//! lists have left. Every query leaves the context as it found it.

mod attachments;
mod bindings;
mod drawing;
mod editing;
mod glsl_types;
mod images;
mod programs;
mod reflection;
mod survey;
mod uses;
mod values;
mod vertices;

pub use bindings::{Binding, Contents, Held};
pub use drawing::Numbers;
pub use editing::{EditedFrames, Turn};
pub use glsl_types::Declared;
pub use images::Part;
pub use programs::{Program, STAGES};
pub use survey::Survey;
pub use uses::Usage;
pub use values::Values;
pub use vertices::{Data, Source};

use crate::capture::Capture;
use crate::executor::Executor;
use crate::frame::{Frame, Span, Work};
use crate::{Result, bad_request};
use framelens_engine::{Files, Placed};
use framelens_file::Head;
use framelens_gl_api::{Command, Kind, call};
use framelens_gl_driver::Driver;
use framelens_gl_state::{Id, Key};
use framelens_query::{Edit, EventKind};
use std::rc::Rc;

pub struct Stage {
    pub executor: Executor,
    pub frame: Rc<Frame>,
    /// Whether multi-draws and display lists are run draw by draw even where no stop is inside them.
    pub splits: bool,
    /// How many steps are done. Absent once the GPU holds something else.
    position: Option<usize>,
    /// All calls before a frame that starts inside `glBegin` or `glNewList`, where no checkpoint can be taken.
    start: Vec<(Id, Vec<u8>)>,
    reflections: reflection::Reflections,
    survey: Option<Rc<Survey>>,
    /// A step of immediate mode, and the attributes that its first vertex started from.
    inherited: Option<(usize, vertices::Currents)>,
}

fn logs_before(files: &Files, frame: u32) -> Result<Vec<(Id, Vec<u8>)>> {
    let (mut capture, mut logs) = (Capture::at(files, frame)?, Vec::new());
    while let Some(Placed { record, frame: number, in_keyframe }) = capture.next()? {
        match record.head {
            Head::Commands { .. } | Head::FrameEnd { .. } if number >= frame && !in_keyframe => break,
            Head::Commands { owner, .. } => logs.push((owner, record.body.to_vec())),
            _ => {}
        }
    }
    Ok(logs)
}

impl Stage {
    /// With no frame yet.
    pub fn new(executor: Executor) -> Self {
        let (frame, start, reflections, survey, inherited) = Default::default();
        Stage { executor, frame, splits: false, position: Some(0), start, reflections, survey, inherited }
    }

    /// Replays up to the frame's start, under the edits that name events of `earlier` frames.
    pub unsafe fn open(files: &Files, frame: Rc<Frame>, device: Option<&str>, earlier: &[Edit]) -> Result<Self> {
        let mut stage = Stage::new(Executor::new(files, device)?);
        stage.executor.goes_back = true;
        let mut edited = EditedFrames::new(&mut stage, files, earlier.to_vec(), None, frame.number)?;
        let mut capture = Capture::at(files, edited.start)?;
        while let Some(Placed { record, frame: number, in_keyframe }) = capture.next()? {
            match record.head {
                Head::Commands { .. } | Head::FrameEnd { .. } if number >= frame.number && !in_keyframe => break,
                Head::Commands { owner, .. } => match edited.turn(&mut stage, number, in_keyframe)? {
                    Turn::Plain => stage.executor.run_log(owner, record.body)?,
                    Turn::Steps => stage.run_edited()?,
                    Turn::Done => {}
                },
                _ => {}
            }
        }
        stage.executor.editor.forget_edits();
        if stage.executor.is_at_rest() {
            stage.executor.take_checkpoint()?;
        } else {
            stage.start = logs_before(files, frame.number)?;
        }
        Ok(Stage { frame, ..stage })
    }

    unsafe fn rewind(&mut self) -> Result {
        if self.start.is_empty() {
            return self.executor.rewind();
        }
        for id in Vec::from_iter(self.executor.state.contexts.keys().copied()) {
            self.executor.execute(0, &call!(AddedDestroyContext(id)))?;
        }
        for id in Vec::from_iter(self.executor.state.drawables.keys().copied()) {
            self.executor.execute(0, &call!(AddedDestroyDrawable(id)))?;
        }
        self.start.iter().try_for_each(|(context, log)| self.executor.run_log(*context, log))
    }

    /// Makes the next seek start from the frame's start.
    pub fn spoil(&mut self) {
        self.position = None;
    }

    /// The context that the stage has stopped in.
    pub unsafe fn driver(&mut self) -> Result<Rc<Driver>> {
        if !self.executor.state.contexts.contains_key(&self.executor.current) {
            return Err(bad_request("no OpenGL context exists at this event"));
        }
        self.executor.make_current(self.executor.current)
    }

    /// The object that a name of the driver's stands for.
    pub fn key_of(&self, kind: Kind, real: u32) -> Option<Key> {
        let name = self.executor.names.recorded(self.executor.key(kind, real)).filter(|_| real != 0)?;
        Some(self.executor.key(kind, name))
    }

    /// Runs until this many steps are done. The context of the next step is then current if that is an action, and
    /// otherwise that of the last.
    pub unsafe fn seek(&mut self, position: usize) -> Result {
        self.run(position)?;
        let steps = &self.frame.steps;
        let next = steps.get(position).filter(|next| next.work != Work::Plain);
        self.settle(next.or(steps[..position].last()).map_or(0, |step| step.context))
    }

    /// Stops just after an event, in its context.
    pub unsafe fn seek_after(&mut self, entry: usize) -> Result {
        self.run(self.frame.after(entry))?;
        self.settle(self.frame.entries[entry].context)
    }

    /// Stops on whichever side of an event is cheaper, for a question whose answer the event does not change.
    pub unsafe fn seek_near(&mut self, entry: usize) -> Result {
        let is_work = matches!(self.frame.entries[entry].kind, EventKind::Draw | EventKind::Dispatch);
        let is_whole_list =
            matches!(self.frame.acting_call(entry).command.original(), Command::CallList | Command::CallLists);
        if is_work && !is_whole_list && self.position != Some(self.frame.after(entry)) {
            return self.seek(self.frame.before(entry));
        }
        self.seek_after(entry)
    }

    unsafe fn settle(&mut self, context: Id) -> Result {
        let contexts = &self.executor.state.contexts;
        let chosen = [context, self.executor.current].into_iter().chain(contexts.keys().copied());
        let Some((id, own)) = chosen.filter_map(|id| Some((id, contexts.get(&id)?))).next() else { return Ok(()) };
        // Only a frame that starts inside one of these can stop there.
        let open = [(own.in_primitive, call!(End())), (own.compiling.is_some(), call!(EndList()))];
        for (_, end) in open.into_iter().filter(|(is_open, _)| *is_open) {
            self.spoil();
            self.executor.execute(id, &end)?;
        }
        self.executor.make_current(id).map(drop)
    }

    unsafe fn run(&mut self, target: usize) -> Result {
        let mut position = match self.position.take().filter(|&position| position <= target) {
            Some(position) => position,
            None => self.rewind().map(|()| 0)?,
        };
        let frame = Rc::clone(&self.frame);
        while position < target {
            let step = &frame.steps[position];
            if step.whole > 0 && !self.splits && position + (step.whole as usize) <= target && position + 1 < target {
                if matches!(step.work, Work::Part(_)) {
                    self.play(step.context, step.arrays)?;
                }
                self.executor.execute(step.context, &frame.call(step.entry as usize))?;
                position += step.whole as usize;
                continue;
            }
            if step.work == Work::Plain {
                self.play(step.context, step.arrays).and_then(|()| self.play(step.context, step.calls))?;
            } else {
                if position + 1 == target {
                    self.note_inherited(position)?;
                }
                self.act(step)?;
            }
            position += 1;
        }
        self.position = Some(position);
        Ok(())
    }

    unsafe fn play(&mut self, context: Id, calls: Span) -> Result {
        self.frame.calls(calls).try_for_each(|call| self.executor.execute(context, &call).map(drop))
    }

    /// Waits for all that has run.
    pub unsafe fn finish(&mut self) {
        self.driver().iter().for_each(|driver| driver.Finish());
    }
}
