//! Finds out what the views of a frame need. Whatever can be read from the capture alone needs no GPU.

mod buffers;
mod editing;
mod events;
mod fixed_functions;
mod flow;
mod fragments;
mod history;
mod images;
mod laboratory;
mod listings;
mod mesh;
mod messages;
mod overlays;
mod paint;
mod resources;
mod slot;
mod state;
mod uniforms;

use crate::capture::{Capture, Files};
use crate::edit::Plan;
use crate::frame::{Bound, Frame, Place};
use crate::stage::Stage;
use crate::{Result, Tools, bad_request};
use framelens_inspect::{BufferUse, Code, Engine, Mesh, Painting, Question, ShaderCode, Touch};
use framelens_query::*;
use framelens_texel::Surface;
use serde_json::{Map, Value};
use std::ops::Range;
use std::rc::Rc;

/// A frame that stays open between queries.
pub struct OpenFrame {
    pub frame: Rc<Frame>,
    device_name: Option<String>,
    /// The frame that the replay must start by, and the edits of the frames before this one.
    start: (u32, Rc<Plan>),
    /// The edits that were set lately. The last are in force.
    plans: Vec<(Vec<Edit>, Rc<Plan>)>,
    listings: Option<listings::Listings>,
    stage: Option<Stage>,
    events: Option<Rc<[Event]>>,
    messages: Option<Vec<Message>>,
    captured: Option<mesh::Captured>,
    /// Where the last query left it, so that going through a frame's draws follows each command once.
    bound: Bound,
    uniforms: uniforms::Windows,
}

/// An open frame, for the length of one request.
pub struct Inspector<'a> {
    pub open: &'a mut OpenFrame,
    pub files: &'a Files,
    pub tools: Tools,
    pub replies: &'a mut dyn Replies,
}

impl OpenFrame {
    pub fn new(files: &Files, number: u32, device_name: Option<String>, start: (u32, Rc<Plan>)) -> Result<Self> {
        let frame = Rc::new(Frame::load(&mut Capture::at(files, start.0)?.without_contents(), number)?);
        Ok(OpenFrame {
            frame,
            device_name,
            start,
            plans: Vec::new(),
            listings: None,
            stage: None,
            events: None,
            messages: None,
            captured: None,
            bound: Bound::default(),
            uniforms: Default::default(),
        })
    }

    /// Memory may have to lie at recorded addresses, so a process can hold only one replay at a time.
    pub fn close_stage(&mut self) -> Result {
        // SAFETY: no query is under way.
        self.stage.take().map_or(Ok(()), |stage| unsafe { stage.close() })
    }
}

impl Inspector<'_> {
    fn frame(&self) -> Rc<Frame> {
        Rc::clone(&self.open.frame)
    }

    /// What is bound just after an event.
    fn bound_at(&mut self, place: Place) -> Result<Bound> {
        let OpenFrame { frame, bound, .. } = self.open;
        bound.move_after(frame, place.entry)?;
        Ok(bound.clone())
    }

    /// Lends the stage of an entry's device, unsurveyed.
    fn on_bare_stage<T>(&mut self, entry: usize, work: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
        let device = self.open.frame.entries[entry].device;
        if self.open.stage.as_ref().is_some_and(|stage| stage.device != device) {
            self.open.close_stage()?;
        }
        // SAFETY: the frame was read from these files.
        unsafe {
            let mut stage = match self.open.stage.take() {
                Some(stage) => stage,
                None => Stage::open(
                    self.files,
                    self.frame(),
                    device,
                    self.open.device_name.clone(),
                    self.open.start.clone(),
                    self.replies,
                )?,
            };
            let outcome = work(&mut stage);
            if !outcome.as_ref().is_err_and(|error| error.0.kind == FailureKind::Crashed) {
                stage.tidy()?;
                self.open.stage = Some(stage);
            }
            outcome
        }
    }

    fn on_stage<T>(&mut self, entry: usize, work: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
        // SAFETY: the stage is between queries.
        self.on_bare_stage(entry, |stage| unsafe { stage.survey() }.and_then(|()| work(stage)))
    }

    fn if_possible<T>(&mut self, what: &str, outcome: Result<T>) -> Result<Option<T>> {
        Ok(framelens_engine::if_possible(what, outcome.map_err(Failure::from), self.replies)?)
    }

    /// An indirect call reserves more numbers than it may use.
    fn place(&mut self, at: EventId) -> Result<Place> {
        let place = self.open.frame.place(at)?;
        if place.part > 0
            && let Some(draws) = self.draws(place.entry)?.filter(|draws| draws.len() <= place.part as usize)
        {
            let first = self.open.frame.id(Place::of(place.entry));
            return Err(bad_request(format!(
                "there is no event {at}: the call at {first} made only {} draws",
                draws.len()
            )));
        }
        Ok(place)
    }

    pub fn run_to(&mut self, at: EventId) -> Result {
        let (frame, place) = (self.frame(), self.open.frame.place(at)?);
        let position = Position { frame: at.frame, call: frame.entries[place.entry].name().into(), events: None };
        self.replies.send(Reply::Position(position), &[])?;
        // SAFETY: the stage is between queries.
        self.on_bare_stage(place.entry, |stage| unsafe { stage.seek(frame.after(place)).and_then(|()| stage.finish()) })
    }
}

impl Engine for Inspector<'_> {
    fn events(&mut self) -> Result<Rc<[Event]>, Failure> {
        Ok(self.list_events()?)
    }

    fn arguments(&mut self, at: EventId) -> Result<Map<String, Value>, Failure> {
        Ok(self.open.frame.arguments(self.open.frame.place(at)?.entry)?)
    }

    fn call(&mut self, at: EventId) -> Result<CallDetails, Failure> {
        Ok(self.describe_call(at)?)
    }

    fn state(&mut self, at: EventId) -> Result<PipelineState, Failure> {
        Ok(self.pipeline_state(at)?)
    }

    fn resources(&mut self) -> Result<Vec<Resource>, Failure> {
        Ok(self.list_resources()?)
    }

    fn resource(&mut self, id: ResourceId) -> Result<ResourceDetails, Failure> {
        Ok(self.describe_resource(id.0)?)
    }

    fn choose(&mut self, at: EventId, part: Part) -> Result<Option<Shown>, Failure> {
        let place = self.place(at)?;
        Ok(self.open.frame.choose(place, part)?)
    }

    fn image(&mut self, at: EventId, part: &Shown) -> Result<Surface, Failure> {
        Ok(self.read_surface(at, part)?)
    }

    fn describe_buffer(&mut self, at: EventId, id: ResourceId) -> Result<BufferUse, Failure> {
        let place = self.place(at)?;
        Ok(self.open.frame.buffer_use(place, id.0)?)
    }

    fn buffer(&mut self, at: EventId, id: ResourceId, range: Range<u64>) -> Result<Vec<u8>, Failure> {
        Ok(self.read_bytes(at, id.0, range)?)
    }

    fn mesh(&mut self, at: EventId, stage: MeshStage, instance: u32) -> Result<Mesh, Failure> {
        Ok(self.find_mesh(at, stage, instance)?)
    }

    fn shader(&mut self, id: ShaderId, wanted: Option<framelens_query::Stage>) -> Result<ShaderCode, Failure> {
        let (frame, wanted) = (&self.open.frame, wanted.or(id.stage));
        let (spirv, entry_points) = frame.shader_code(ShaderId { stage: wanted, ..id })?;
        let chosen = entry_points.into_iter().find(|(_, stage)| wanted.is_none_or(|wanted| wanted == *stage));
        let kind = wanted.map_or(String::new(), |stage| word(&stage) + " ");
        let (entry_point, stage) =
            chosen.ok_or_else(|| bad_request(format!("shader {id} has no {kind}entry point")))?;
        Ok(ShaderCode { name: frame.shader_name(id), stage, entry_point, code: Code::Spirv(spirv) })
    }

    fn paint(&mut self, at: EventId, target: &Shown, question: Question) -> Result<Painting, Failure> {
        let place = self.place(at)?;
        // SAFETY: the stage is between queries.
        Ok(self.on_stage(place.entry, |stage| unsafe { paint::paint(stage, place, target, question) })?)
    }

    fn touches(&mut self, at: EventId, part: &Shown, x: u32, y: u32) -> Result<Vec<Touch>, Failure> {
        let place = self.place(at)?;
        // SAFETY: the stage is between queries.
        Ok(self.on_stage(place.entry, |stage| unsafe { history::touches(stage, place, part, x, y) })?)
    }

    fn messages(&mut self) -> Result<Vec<Message>, Failure> {
        if self.open.messages.is_none() {
            self.open.close_stage()?;
            self.open.messages =
                Some(messages::collect(self.files, &self.open.frame, self.open.device_name.clone(), self.replies)?);
        }
        Ok(self.open.messages.clone().unwrap_or_default())
    }

    fn uses(&mut self) -> Result<Vec<(ResourceId, Use)>, Failure> {
        Ok(self.list_uses()?)
    }

    fn undefined_images(&mut self) -> Result<Vec<(Option<EventId>, ResourceId)>, Failure> {
        Ok(self.open.frame.undefined_images()?)
    }

    fn redundant_binds(&mut self) -> Result<Vec<EventId>, Failure> {
        Ok(self.open.frame.redundant_binds()?)
    }
}

/// `TRIANGLE_LIST` or `ADD_EXT` as `triangle_list` or `add`.
fn lower(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").trim_end_matches("_EXT").to_lowercase()
}
