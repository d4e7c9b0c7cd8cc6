//! Runs a capture's records on this machine's driver.
//!
//! Each call is decoded twice: with ids for the state, and with this driver's handles to be made.

mod calls;
mod commands;
mod editing;
mod elsewhere;
mod keyframes;
mod memory;
mod objects;
mod proof;
mod queries;
mod queue;
mod swapchain;
mod timing;
mod waits;

pub use calls::{forget_the_programs_machine, pass, reaches_driver};
pub use objects::{Objects, destroy};
pub use timing::{elapsed, require_timestamps};
pub use waits::wait_for_fence;

use crate::abilities::Abilities;
use crate::capture::{Capture, Step};
use crate::driver::Instance;
use crate::listener::{Listener, Origin};
use crate::portable::{self, Fit};
use crate::{Error, Result, events};
use framelens_file::{Head, Picture};
use framelens_query::{FrameRange, Position, Replies, Reply};
use framelens_schema::{Arena, First, KeepIds, Malformed};
use framelens_vulkan_api::{Call, Dispatch, HandleKind, Id, Raw, vk};
use framelens_vulkan_driver::{Allocation, Gpu, Transfer};
use framelens_vulkan_state::State;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// We record secondaries in line.
pub const SECONDARY_CONTENTS: vk::RenderingFlags =
    vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS.union(vk::RenderingFlags::CONTENTS_INLINE_KHR);

/// What to report while running.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub frames: FrameRange,
    pub pictures: bool,
    pub checks: bool,
    pub times: bool,
    pub careful: bool,
}

pub enum Purpose {
    Replay(Wanted),
    /// Running with nothing to report.
    Quiet,
    /// Reaching a frame in order to look into it.
    Inspect,
    Validate(Arc<Listener>),
}

pub fn lend<'a>(replies: &'a mut dyn Replies) -> Box<dyn Replies + 'a> {
    Box::new(|reply, attachment: &[u8]| replies.send(reply, attachment))
}

struct Device {
    abilities: Abilities,
    instance: vk::Instance,
    workshop: Option<editing::Workshop>,
    gpu: Rc<Gpu>,
    recorded: framelens_file::Device,
    /// The queue that stands in for the presentation engine.
    present_queue: vk::Queue,
    spare_transfers: Vec<Transfer>,
    /// Objects that last as long as the device, and have no id.
    unnamed: Vec<(HandleKind, u64)>,
}

pub struct Executor<'a> {
    pub state: State,
    pub objects: objects::Objects,
    replies: Box<dyn Replies + 'a>,
    purpose: Purpose,
    device_name: Option<String>,
    /// It keeps the drivers loaded until the program's first instance has been made.
    probe: Option<Instance>,
    /// Present on a driver other than the program's.
    elsewhere: Option<elsewhere::Elsewhere>,
    recorded_devices: Vec<framelens_file::Device>,
    frames: FrameRange,
    frame: u32,
    from_keyframe: bool,
    in_keyframe: bool,
    /// The image whose contents are being restored.
    restoring: Id,
    /// By pool and query.
    restored_results: BTreeMap<(Id, u32), u64>,
    /// How many events this frame has had.
    events: u64,
    instances: FxHashMap<Id, Instance>,
    devices: FxHashMap<Id, Device>,
    allocations: FxHashMap<Id, Allocation>,
    swapchains: FxHashMap<Id, swapchain::Swapchain>,
    /// For each swapchain image that is being presented, a fence that says when it is free.
    presentations: FxHashMap<Id, vk::Fence>,
    template_bind_points: FxHashMap<Id, vk::PipelineBindPoint>,
    /// The command buffers whose latest recording has been given to the driver.
    recorded: FxHashSet<Id>,
    /// What earlier records say about the next call.
    next_pictures: Vec<Picture>,
    proof: proof::Proof,
    editing: Option<editing::Editing>,
    /// Whether the GPU was waiting for a later signal before the current call.
    was_blocked: bool,
    stopwatches: Vec<timing::Stopwatch>,
    frame_ns: f64,
}

impl<'a> Executor<'a> {
    /// For running from where a capture is, to the end of the frame `last`.
    pub fn new(
        capture: &Capture,
        last: u32,
        device_name: Option<String>,
        purpose: Purpose,
        mut replies: Box<dyn Replies + 'a>,
    ) -> Result<Self> {
        capture.files.warnings().try_for_each(|warning| replies.send(Reply::Warning(warning), &[]))?;
        let probe = capture.files.last().devices().next().map(|_| portable::probe()).transpose()?;
        // SAFETY: the instance has just been made.
        let find = |probe| unsafe { Fit::find(capture, last, (probe, device_name.as_deref()), &mut *replies) };
        let fit = probe.as_ref().map(find).transpose()?.flatten();
        Ok(Executor {
            elsewhere: fit.map(elsewhere::Elsewhere::new),
            probe,
            state: State::default(),
            objects: Default::default(),
            replies,
            purpose,
            device_name,
            recorded_devices: capture.files.last().devices().cloned().collect(),
            frames: capture.files.frames(),
            frame: capture.frame(),
            from_keyframe: capture.from_keyframe,
            in_keyframe: false,
            restoring: 0,
            restored_results: BTreeMap::new(),
            events: 0,
            instances: Default::default(),
            devices: Default::default(),
            allocations: Default::default(),
            swapchains: Default::default(),
            presentations: Default::default(),
            template_bind_points: Default::default(),
            recorded: Default::default(),
            next_pictures: Vec::new(),
            proof: Default::default(),
            editing: None,
            was_blocked: false,
            stopwatches: Vec::new(),
            frame_ns: 0.0,
        })
    }

    pub fn gpu(&self, device: Id) -> Result<&Rc<Gpu>, Malformed> {
        self.devices
            .get(&device)
            .map(|device| &device.gpu)
            .ok_or_else(|| Malformed(format!("there is no device {device}")))
    }

    pub fn abilities(&self, device: Id) -> Result<Abilities, Malformed> {
        self.gpu(device).map(|_| self.devices[&device].abilities)
    }

    pub fn instance_of(&self, device: Id) -> Result<vk::Instance, Malformed> {
        self.gpu(device).map(|_| self.devices[&device].instance)
    }

    /// The name of the device, if its driver is not the program's.
    pub fn other_device(&self) -> Option<String> {
        self.elsewhere.as_ref().map(|elsewhere| elsewhere.fit.name())
    }

    fn wanted(&self) -> Option<Wanted> {
        if let Purpose::Replay(wanted) = self.purpose { Some(wanted) } else { None }
    }

    #[inline]
    fn note_origin(&self, change: impl FnOnce(&mut Origin)) {
        if let Purpose::Validate(listener) = &self.purpose {
            change(&mut listener.origin.lock());
        }
    }

    /// Makes the next submit of each command buffer record it again.
    pub unsafe fn record_afresh(&mut self) -> Result {
        self.let_gpu_finish()?;
        self.recorded.retain(|_| self.state.progress.is_blocked());
        Ok(())
    }

    /// The id of the device that an object belongs to, or zero.
    pub fn device_of(&self, id: Id) -> Id {
        self.state.object(id).map_or(0, |object| object.device)
    }

    /// A command pool for a queue that lasts as long as its device.
    unsafe fn own_pool(&mut self, queue: Id) -> Result<vk::CommandPool> {
        let info = vk::CommandPoolCreateInfo {
            queue_family_index: self.state.families.get(&queue).copied().unwrap_or(0),
            ..Default::default()
        };
        let device = self.device_mut(self.device_of(queue))?;
        Ok(device
            .gpu
            .make(Dispatch::create_command_pool, &info)
            .inspect(|pool: &vk::CommandPool| device.unnamed.push((HandleKind::CommandPool, pool.raw())))?)
    }

    fn device_mut(&mut self, device: Id) -> Result<&mut Device, Malformed> {
        self.devices.get_mut(&device).ok_or_else(|| Malformed(format!("there is no device {device}")))
    }

    /// Runs the wanted frames and all before them. What follows the last frame runs with it.
    pub fn run(&mut self, capture: &mut Capture) -> Result {
        let last =
            self.wanted().map(|wanted| wanted.frames.last).filter(|&last| last < self.frames.last).unwrap_or(u32::MAX);
        let mut arena = Arena::new();
        while let Some(step) = capture.next()? {
            if step.frame <= last || self.state.progress.is_blocked() {
                self.execute(&step, &mut arena)?;
            } else if !self.await_checksums(&step, last)? {
                break;
            }
        }
        // SAFETY: the executor's objects are those of the calls that it has made.
        unsafe {
            self.report_time()?;
            self.finish_pictures(!capture.files.last().has_frame_end())?;
            self.shut_down()
        }
    }

    pub fn execute(&mut self, step: &Step, arena: &mut Arena) -> Result {
        arena.reset();
        let body = step.record.body;
        self.in_keyframe = step.in_keyframe;
        // SAFETY: every call has just been decoded, and every handle comes from the driver that it goes back to.
        let executed = unsafe {
            match &step.record.head {
                Head::Call { result, .. } => return self.execute_call(step.schema.call(body)?, *result, arena),
                Head::Commands { owner, .. } => {
                    self.recorded.remove(owner);
                    Ok(self.state.end_recording(*owner, &step.schema.log(body)?, arena)?)
                }
                Head::MemoryWrite { memory } => self.write_memory(*memory, body),
                Head::Readback { memory, spans, checksum } => self.check_memory(*memory, spans, *checksum),
                Head::Picture(picture) => self.note_picture(*picture),
                Head::Checksum { picture, value } => self.note_checksum(*picture, *value, body),
                Head::Address { value } => {
                    self.state.next_address = Some(*value);
                    Ok(())
                }
                Head::Polled => self.let_gpu_finish(),
                Head::FrameEnd { .. } => self.end_frame(),
                Head::MemoryClear { memory, span } => self.clear_memory(*memory, *span),
                other => self.restore(other, body),
            }
        };
        executed.map_err(|error| self.locate(error, None))
    }

    pub unsafe fn execute_call(&mut self, (number, bytes): (u16, &[u8]), result: Option<i64>, arena: &Arena) -> Result {
        let mut call = Call::decode(number, bytes, First::Included, &mut KeepIds, arena)?;
        let submitted = if self.in_keyframe { 0 } else { events::submitted_events(&mut call, &self.state) };
        let careful = self.wanted().is_some_and(|wanted| wanted.careful);
        if careful {
            let events = (submitted > 0).then_some((self.events + 2, self.events + 1 + submitted));
            self.replies
                .send(Reply::Position(Position { frame: self.frame, call: call.name().into(), events }), &[])?;
        }
        let is_event = events::kind_of(number).is_some() && !self.in_keyframe;
        self.note_origin(|origin| {
            *origin = Origin { call: call.name(), event: is_event.then_some(self.events + 1), command: None }
        });
        self.events += submitted + u64::from(is_event);
        let made = self.make_call(&mut call, bytes, result, arena);
        let made = made.and_then(|()| if careful && submitted > 0 { self.let_gpu_finish() } else { Ok(()) });
        made.map_err(|error| self.locate(error, Some(call.name())))
    }

    fn locate(&self, Error(mut failure): Error, call: Option<&str>) -> Error {
        let place = if self.in_keyframe {
            format!("in the keyframe of frame {}", self.frame)
        } else if self.frames.contains(self.frame) {
            format!("in frame {}", self.frame)
        } else {
            "after the last frame".into()
        };
        failure.message =
            format!("{}{place}: {}", call.map_or(String::new(), |call| format!("{call} ")), failure.message);
        Error(failure)
    }

    unsafe fn end_frame(&mut self) -> Result {
        self.collect_pictures(proof::MAX_IN_FLIGHT)?;
        self.report_time()?;
        self.replies.send(Reply::FrameDone(self.frame), &[])?;
        (self.frame, self.events) = (self.frame + 1, 0);
        Ok(())
    }
}
