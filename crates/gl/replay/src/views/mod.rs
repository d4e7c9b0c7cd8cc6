//! Finds out what the views of a frame need. Events, their calls and GLSL need no GPU.

mod buffers;
mod events;
mod fixed_functions;
mod graphics;
mod images;
mod laboratory;
mod mesh;
mod messages;
mod names;
mod resources;
mod shaders;
mod state;

use crate::capture::Capture;
use crate::frame::{Frame, Loader};
use crate::stage::Stage;
use crate::{Result, analysis};
use framelens_engine::{Files, Job, LiveFrame};
use framelens_inspect::{BufferUse, Engine, Laboratory, Mesh, Painting, Question, ShaderCode, Touch};
use framelens_query::*;
use framelens_texel::Surface;
use serde_json::{Map, Value};
use std::ops::Range;
use std::rc::Rc;

/// A frame that stays open between queries.
pub struct OpenFrame {
    pub frame: Rc<Frame>,
    /// The edits that name events of earlier frames.
    earlier: Vec<Edit>,
    stage: Option<Stage>,
    events: Option<Rc<[Event]>>,
    messages: Option<Vec<Message>>,
}

/// An open frame, for the length of one request.
pub struct Inspector<'a> {
    pub open: &'a mut OpenFrame,
    pub job: Job<'a>,
}

impl OpenFrame {
    pub fn new(files: &Files, number: u32, earlier: Vec<Edit>) -> Result<Self> {
        let frame = Rc::new(Loader::new(Capture::at(files, number)?).load(number)?);
        Ok(OpenFrame { frame, earlier, stage: None, events: None, messages: None })
    }
}

impl LiveFrame for OpenFrame {
    fn inspect<'a>(&'a mut self, job: Job<'a>) -> Box<dyn Laboratory + 'a> {
        Box::new(Inspector { open: self, job })
    }

    fn run_to(&mut self, Job { files, device, tools, replies }: Job, edits: &[Edit], at: EventId) -> Result {
        let entry = self.frame.entry_at(at)?;
        let call = self.frame.entries[entry].command.name().into();
        replies.send(Reply::Position(Position { frame: at.frame, call, events: None }), &[])?;
        let mut inspector = Inspector { open: self, job: Job { files, device, tools, replies } };
        inspector.set_edits(edits)?;
        // SAFETY: the stage is between queries.
        inspector.on_stage(|stage| unsafe { stage.seek_after(entry).map(|()| stage.finish()) })
    }

    fn close(&mut self) -> Result {
        self.stage = None;
        Ok(())
    }
}

impl Inspector<'_> {
    pub fn frame(&self) -> Rc<Frame> {
        Rc::clone(&self.open.frame)
    }

    /// Lends the stage, which is opened when it is first needed.
    pub fn on_stage<T>(&mut self, work: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
        let stage = match self.open.stage.take() {
            Some(stage) => stage,
            // SAFETY: a replay process has one thread that uses GL.
            None => unsafe {
                Stage::open(self.job.files, self.frame(), self.job.device.as_deref(), &self.open.earlier)?
            },
        };
        let stage = self.open.stage.insert(stage);
        let outcome = work(stage);
        stage.executor.send_warnings(self.job.replies)?;
        outcome
    }
}

impl Engine for Inspector<'_> {
    fn events(&mut self) -> Result<Rc<[Event]>> {
        self.list_events()
    }

    fn arguments(&mut self, at: EventId) -> Result<Map<String, Value>> {
        Ok(self.open.frame.arguments(self.open.frame.entry_at(at)?))
    }

    fn call(&mut self, at: EventId) -> Result<CallDetails> {
        self.describe_call(at)
    }

    fn state(&mut self, at: EventId) -> Result<PipelineState> {
        let (entry, event) = self.event(at)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { stage.pipeline_state(entry, event) })
    }

    fn resources(&mut self) -> Result<Vec<Resource>> {
        self.list_resources()
    }

    fn resource(&mut self, id: ResourceId) -> Result<ResourceDetails> {
        self.describe_resource(id)
    }

    fn uses(&mut self) -> Result<Vec<(ResourceId, Use)>> {
        self.list_uses()
    }

    fn undefined_images(&mut self) -> Result<Vec<(Option<EventId>, ResourceId)>> {
        self.list_losses()
    }

    fn redundant_binds(&mut self) -> Result<Vec<EventId>> {
        Ok(self.open.frame.redundant_binds())
    }

    fn choose(&mut self, at: EventId, part: Part) -> Result<Option<Shown>> {
        let entry = self.entry(at)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { stage.choose(entry, part) })
    }

    fn image(&mut self, at: EventId, part: &Shown) -> Result<Surface> {
        let entry = self.entry(at)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { stage.seek_after(entry).and_then(|()| stage.read(part, None)) })
    }

    fn describe_buffer(&mut self, at: EventId, id: ResourceId) -> Result<BufferUse> {
        let (entry, key) = (self.entry(at)?, self.open.frame.buffer_key(id)?);
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { stage.buffer_use(entry, key) })
    }

    fn buffer(&mut self, at: EventId, id: ResourceId, range: Range<u64>) -> Result<Vec<u8>> {
        let (entry, key) = (self.entry(at)?, self.open.frame.buffer_key(id)?);
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe {
            stage.seek_after(entry)?;
            stage.read_buffer(key, range.start, range.end - range.start)
        })
    }

    fn mesh(&mut self, at: EventId, wanted: MeshStage, instance: u32) -> Result<Mesh> {
        let entry = self.entry(at)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe {
            let mut mesh = stage.empty_mesh(entry, wanted, instance)?;
            match mesh.stage {
                MeshStage::Input => stage.gather_inputs(entry, instance, &mut mesh).map(|()| mesh),
                _ => analysis::mesh(stage, entry, instance, &mut mesh).map(|()| mesh),
            }
        })
    }

    fn shader(&mut self, id: ShaderId, stage: Option<framelens_query::Stage>) -> Result<ShaderCode> {
        self.shader_code(id, stage.or(id.stage))
    }

    fn paint(&mut self, at: EventId, target: &Shown, question: Question) -> Result<Painting> {
        self.overlay(at, target, question)
    }

    fn touches(&mut self, at: EventId, part: &Shown, x: u32, y: u32) -> Result<Vec<Touch>> {
        let entry = self.entry(at)?;
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { analysis::touches(stage, entry, part, x, y) })
    }

    fn messages(&mut self) -> Result<Vec<Message>> {
        if self.open.messages.is_none() {
            // SAFETY: the stage is between queries.
            self.open.messages = Some(self.on_stage(|stage| unsafe { messages::collect(stage) })?);
        }
        Ok(self.open.messages.clone().unwrap_or_default())
    }
}
