//! An open frame on the GPU, which can be run to any event, looked at, and run on or taken back.
//!
//! A replay runs to the frame's start, makes every object that the frame will make, and keeps a copy of whatever the
//! frame changes. From there, the frame's events are recorded into one command buffer of ours on one queue, with full
//! barriers in the place of the program's synchronisation. Going forward continues from where the last query stopped.
//! Going back restores the copies and starts again.
//!
//! The API crate's safety contract holds here too: every handle is this stage's driver's.

mod canvas;
mod changes;
mod checkpoint;
mod create_info;
mod host_steps;
mod measuring;
mod modules;
mod passes;
mod pipelines;
mod readback;
mod run;
mod survey;

pub use canvas::{Canvas, Depth, Sheet};
pub use modules::{Change, Module};
pub use pipelines::Redraw;
pub use readback::{Reading, Region};

use crate::abilities::Abilities;
use crate::capture::{Capture, Files};
use crate::edit::{Editor, Plan, Treatment};
use crate::executor::{Executor, Purpose, destroy, wait_for_fence};
use crate::frame::{Bound, Frame, Place};
use crate::{Result, bad_request, unsupported};
use framelens_query::{Replies, Reply};
use framelens_schema::Arena;
use framelens_vulkan_api::{Dispatch, HandleKind, Id, Raw, check, vk};
use framelens_vulkan_driver::Gpu;
use framelens_vulkan_state::Image;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Stage {
    pub frame: Rc<Frame>,
    pub device: Id,
    pub gpu: Rc<Gpu>,
    pub abilities: Abilities,
    /// Its state has the layouts that images are in at the cursor.
    executor: Executor<'static>,
    queue: vk::Queue,
    family: u32,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    is_recording: bool,
    /// The next event to run.
    cursor: Place,
    next_host_step: usize,
    /// The pass and subpass that the command buffer is in. Inside a pass that has been left, there is none.
    open_pass: Option<(u32, u32)>,
    /// How many buffers the program's active transform feedback has.
    feedback: Option<u32>,
    /// The command buffer lacks what the program has bound.
    is_stale: bool,
    bound: Bound,
    editor: Editor,
    /// What the edits have made of the state in the command buffer.
    treatment: Treatment,
    /// This run goes to the frame's end without leaving a pass.
    is_whole: bool,
    clock: Option<measuring::Clock>,
    counter_pass: Option<u32>,
    checkpoint: checkpoint::Checkpoint,
    survey: survey::Survey,
    staging: readback::Staging,
    variants: passes::Variants,
    canvases: canvas::Canvases,
    modules: modules::Modules,
    pipelines: pipelines::Pipelines,
    /// Objects of ours that last as long as the stage, and those that last for one query.
    lasting: Vec<(HandleKind, u64)>,
    brief: Vec<(HandleKind, u64)>,
}

impl Stage {
    pub unsafe fn open(
        files: &Files,
        frame: Rc<Frame>,
        device: Id,
        name: Option<String>,
        (start, earlier): (u32, Rc<Plan>),
        replies: &mut dyn Replies,
    ) -> Result<Stage> {
        let outbox = Rc::new(RefCell::new(Vec::new()));
        let sender = Rc::downgrade(&outbox);
        let keep = move |reply, _: &[u8]| {
            sender.upgrade().inspect(|outbox: &Rc<RefCell<Vec<Reply>>>| outbox.borrow_mut().push(reply));
            Ok(())
        };
        let mut pass_on = || outbox.take().into_iter().try_for_each(|reply| replies.send(reply, &[]));
        let (mut capture, mut arena) = (Capture::at(files, start)?, Arena::new());
        let mut executor =
            Executor::new(&capture, frame.number, name, Purpose::Inspect, Box::new(keep))?.with_edits(earlier);
        for _ in 0..frame.prelude {
            capture.next()?.map_or(Ok(()), |step| executor.execute(&step, &mut arena))?;
            pass_on()?;
        }
        if executor.state.progress.is_blocked() {
            return Err(unsupported(format!("all through frame {}, the GPU waits for a later signal", frame.number)));
        }
        executor.let_gpu_finish()?;
        executor.make_all(&frame)?;
        pass_on()?;
        if frame.ends_blocked {
            let warning =
                "the frame's work waits for a signal from a later frame, and is shown without what that frame writes";
            replies.send(Reply::Warning(warning.into()), &[])?;
        }
        let mut stage = Stage::new(executor, frame, device)?;
        stage.run_host_steps()?;
        stage.take_checkpoint().map(|()| stage)
    }

    unsafe fn new(executor: Executor<'static>, frame: Rc<Frame>, device: Id) -> Result<Stage> {
        let (gpu, state) = (Rc::clone(executor.gpu(device)?), &executor.state);
        let queues = state.ids_of(HandleKind::Queue).into_iter().filter(|&id| executor.device_of(id) == device);
        let lacks = |&(_, family): &(Id, u32)| {
            let flags = gpu.physical.families.get(family as usize).map(|family| family.queue_flags).unwrap_or_default();
            [vk::QueueFlags::GRAPHICS, vk::QueueFlags::COMPUTE].map(|wanted| !flags.contains(wanted))
        };
        let queue = queues.filter_map(|id| Some((id, *state.families.get(&id)?))).min_by_key(lacks);
        let (queue, queue_family_index) = queue.ok_or_else(|| unsupported("the device has no queue"))?;
        let pool = gpu.make(
            Dispatch::create_command_pool,
            &vk::CommandPoolCreateInfo { queue_family_index, ..Default::default() },
        )?;
        let fence: vk::Fence = gpu.make(Dispatch::create_fence, &Default::default())?;
        Ok(Stage {
            cursor: Place::of(frame.first_entry),
            frame,
            device,
            abilities: executor.abilities(device)?,
            queue: executor.objects.get(queue)?,
            family: queue_family_index,
            editor: Editor::new(Rc::clone(&gpu), (executor.objects.get(queue)?, queue_family_index)),
            treatment: Treatment::default(),
            is_whole: false,
            clock: None,
            counter_pass: None,
            pool,
            commands: gpu.command_buffer(pool, vk::CommandBufferLevel::PRIMARY)?,
            fence,
            gpu,
            executor,
            is_recording: false,
            next_host_step: 0,
            open_pass: None,
            feedback: None,
            is_stale: true,
            bound: Bound::default(),
            checkpoint: Default::default(),
            survey: Default::default(),
            staging: Default::default(),
            variants: Default::default(),
            canvases: Default::default(),
            modules: Default::default(),
            pipelines: Default::default(),
            lasting: vec![(HandleKind::CommandPool, pool.raw()), (HandleKind::Fence, fence.raw())],
            brief: Vec::new(),
        })
    }

    pub fn handle<H: Raw>(&self, id: Id) -> Result<H> {
        Ok(self.executor.objects.get(id)?)
    }

    /// With its layouts at the cursor.
    pub fn image(&self, id: Id) -> Result<&Image> {
        self.executor.state.images.get(&id).ok_or_else(|| bad_request(format!("image {id} has been destroyed")))
    }

    /// Records the events before a place. The GPU has run them once [`Stage::finish`] returns.
    pub unsafe fn seek(&mut self, to: Place) -> Result {
        if to < Place::of(self.frame.first_entry) {
            return Err(unsupported("the event was submitted while the GPU was waiting for a later signal"));
        }
        if to < self.cursor || to > self.cursor && !self.can_resume() {
            self.rewind()?;
        }
        self.advance(to)
    }

    /// What has been run so far was run under other edits.
    pub fn forget_run(&mut self) {
        (self.cursor, self.treatment) = (Place::of(usize::MAX), Treatment::default());
        self.survey.forget_draws();
    }

    /// The command buffer, outside any of the program's passes.
    pub unsafe fn outside(&mut self) -> Result<vk::CommandBuffer> {
        self.leave_pass();
        self.recording()
    }

    unsafe fn recording(&mut self) -> Result<vk::CommandBuffer> {
        if !std::mem::replace(&mut self.is_recording, true) {
            let info = vk::CommandBufferBeginInfo {
                flags: vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT,
                ..Default::default()
            };
            check(self.gpu.vk.begin_command_buffer(self.commands, &info))?;
            self.stamp(true);
        }
        Ok(self.commands)
    }

    pub unsafe fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        framelens_vulkan_driver::full_barrier(&self.gpu, self.commands, images);
    }

    /// Runs what has been recorded, and waits for it.
    unsafe fn flush(&mut self) -> Result {
        self.leave_pass();
        if std::mem::take(&mut self.is_recording) {
            self.stamp(false);
            let (gpu, vk) = (&self.gpu, &self.gpu.vk);
            self.barrier(&[]);
            check(vk.end_command_buffer(self.commands))?;
            let counted = self.counter_pass.map(framelens_vulkan_measure::Counters::submit_info);
            let next = counted.as_ref().map_or(std::ptr::null(), |counted| std::ptr::from_ref(counted).cast());
            let info =
                vk::SubmitInfo { next, command_buffer_count: 1, command_buffers: &self.commands, ..Default::default() };
            check(vk.queue_submit(self.queue, 1, &info, self.fence))?;
            wait_for_fence(gpu, self.fence)?;
            check(vk.reset_fences(gpu.device, 1, &self.fence))?;
            check(vk.reset_command_pool(gpu.device, self.pool, Default::default()))?;
            self.is_stale = true;
        }
        Ok(())
    }

    /// Ends a query, which may have failed at any point, and frees what it made.
    pub unsafe fn tidy(&mut self) -> Result {
        if self.is_recording || self.survey.is_running() || self.is_whole {
            check(self.gpu.vk.reset_command_pool(self.gpu.device, self.pool, Default::default()))?;
            (self.is_recording, self.open_pass, self.is_stale) = (false, None, true);
            // Nothing is known of how far the GPU has run, so the next seek restores everything.
            self.cursor = Place::of(usize::MAX);
            self.survey.abandon();
        }
        (self.canvases.open, self.clock, self.counter_pass, self.is_whole) = (None, None, None, false);
        self.canvases.sheets.clear();
        self.staging.clear(&self.gpu);
        self.brief.drain(..).rev().for_each(|(kind, handle)| destroy(&self.gpu, kind, handle));
        Ok(())
    }

    /// Gives everything back. A stage that is only dropped gives nothing back, as after a lost device.
    pub unsafe fn close(mut self) -> Result {
        self.tidy()?;
        self.staging.destroy(&self.gpu);
        self.editor.destroy();
        self.lasting.drain(..).rev().for_each(|(kind, handle)| destroy(&self.gpu, kind, handle));
        self.executor.shut_down()
    }

    pub unsafe fn make_brief<I, H: Default + Raw>(
        &mut self,
        kind: HandleKind,
        create: Create<I, H>,
        info: &I,
    ) -> Result<H> {
        Ok(self.gpu.make(create, info).inspect(|made: &H| self.brief.push((kind, made.raw())))?)
    }

    unsafe fn make_lasting<I, H: Default + Raw>(
        &mut self,
        kind: HandleKind,
        create: Create<I, H>,
        info: &I,
    ) -> Result<H> {
        Ok(self.gpu.make(create, info).inspect(|made: &H| self.lasting.push((kind, made.raw())))?)
    }
}

type Create<I, H> = unsafe fn(&Dispatch, vk::Device, *const I, *const vk::AllocationCallbacks, *mut H) -> vk::Result;
