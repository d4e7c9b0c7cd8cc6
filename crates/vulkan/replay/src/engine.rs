//! Vulkan's answers to a replay process's requests.

use crate::capture::Capture;
use crate::edit::Plan;
use crate::executor::{Executor, Purpose, Wanted, lend};
use crate::frame::Place;
use crate::views::{Inspector, OpenFrame};
use crate::{Result, calls, driver, trim};
use framelens_engine::{Backend, CallList, Job, LiveFrame, Records};
use framelens_file::settings::Api;
use framelens_inspect::{Laboratory, named_frames};
use framelens_query::{Edit, EventId, Failure, FrameRange, Replay, Replies, Trim};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[non_exhaustive]
pub struct Vulkan;

impl Vulkan {
    /// # Safety
    /// The process has only one thread so far.
    pub unsafe fn new() -> Self {
        // Otherwise the validation layer reports each rule only a few times, and an earlier frame may use those up.
        std::env::set_var("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0");
        Vulkan
    }
}

impl Backend for Vulkan {
    fn api(&self) -> Api {
        Api::Vulkan
    }

    fn list_devices(&self, replies: &mut dyn Replies) -> Result<(), Failure> {
        Ok(driver::list_devices(replies)?)
    }

    fn list_calls(&self, records: Records, list: &mut CallList) -> Result<(), Failure> {
        Ok(calls::list(&mut Capture::from(records).unchanged(), list)?)
    }

    fn open_frame(&self, mut job: Job, number: u32, earlier: Vec<Edit>) -> Result<Box<dyn LiveFrame>, Failure> {
        let (start, plan) = plan(&mut job, earlier, None, number - 1)?;
        Ok(Box::new(OpenFrame::new(job.files, number, job.device.clone(), (start.unwrap_or(number), plan))?))
    }

    fn replay(&self, mut job: Job, frames: FrameRange, options: &Replay, edits: Vec<Edit>) -> Result<(), Failure> {
        let &Replay { pictures, checks, times, careful, .. } = options;
        let (start, plan) = plan(&mut job, edits, Some(frames), frames.last)?;
        let mut capture = Capture::at(job.files, frames.first.min(start.unwrap_or(u32::MAX)))?;
        let purpose = Purpose::Replay(Wanted { frames, pictures, checks, times, careful });
        Ok(Executor::new(&capture, frames.last, job.device.clone(), purpose, lend(job.replies))?
            .with_edits(plan)
            .run(&mut capture)?)
    }

    fn trim(&self, job: Job, frames: FrameRange, request: &Trim) -> Result<(), Failure> {
        Ok(trim::run(job, frames, request)?)
    }
}

impl LiveFrame for OpenFrame {
    fn inspect<'a>(&'a mut self, Job { files, tools, replies, .. }: Job<'a>) -> Box<dyn Laboratory + 'a> {
        Box::new(Inspector { open: self, files, tools, replies })
    }

    fn run_to(&mut self, Job { files, tools, replies, .. }: Job, edits: &[Edit], at: EventId) -> Result<(), Failure> {
        let mut inspector = Inspector { open: self, files, tools, replies };
        inspector.apply_edits(edits)?;
        Ok(inspector.run_to(at)?)
    }

    fn close(&mut self) -> Result<(), Failure> {
        Ok(self.close_stage()?)
    }
}

/// The plan for replaying up to a frame, and the first frame in which it names events.
fn plan(job: &mut Job, mut edits: Vec<Edit>, frames: Option<FrameRange>, last: u32) -> Result<(Option<u32>, Rc<Plan>)> {
    let (files, tools, named) = (job.files, job.tools, named_frames(&edits));
    let start = named.first().copied();
    let mut draws = FxHashMap::default();
    let plan_of = |edits: &[Edit], draws: &FxHashMap<_, _>| {
        Plan::new(edits.to_vec(), frames, tools.compile).map(|plan| Rc::new(plan.with_draws(draws.clone())))
    };
    for &number in named.iter().filter(|&&number| number <= last) {
        let frame = OpenFrame::new(files, number, None, (number, Rc::default()))?.frame;
        Plan::spell_out(&mut edits, &frame)?;
        let plan = plan_of(&edits, &draws)?;
        let split: Vec<usize> = (0..frame.entries.len()).filter(|&index| plan.splits(&frame, index)).collect();
        if split.is_empty() {
            continue;
        }
        // The edits so far may change what the GPU computes for indirect calls.
        let first = start.into_iter().chain(frames.map(|frames| frames.first)).fold(number, u32::min);
        let mut open = OpenFrame::new(files, number, job.device.clone(), (first, Rc::clone(&plan)))?;
        open.frame.set_plan(plan);
        for index in split {
            let known = Inspector { open: &mut open, files, tools, replies: job.replies }.known_draws(index)?;
            draws.insert(frame.id(Place::of(index)), known);
        }
        open.close_stage()?;
    }
    Ok((start, plan_of(&edits, &draws)?))
}
