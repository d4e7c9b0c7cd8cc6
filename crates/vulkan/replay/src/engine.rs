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
        Ok(calls::list(&mut records.into(), list)?)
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
        Ok(Executor::new(&capture, job.device.clone(), purpose, lend(job.replies))?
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
    let (files, tools, named, mut draws) = (job.files, job.tools, named_frames(&edits), Vec::new());
    for &number in named.iter().filter(|&&number| number <= last) {
        let mut open = OpenFrame::new(files, number, job.device.clone(), (number, Rc::default()))?;
        let frame = Rc::clone(&open.frame);
        Plan::spell_out(&mut edits, &frame)?;
        let plan = Plan::new(edits.clone(), frames, tools.compile)?;
        for (index, entry) in frame.entries.iter().enumerate() {
            if plan.first_run(&frame, index, 0..entry.parts).0.end < entry.parts {
                let known = Inspector { open: &mut open, files, tools, replies: job.replies }.draws(index)?;
                draws.extend(known.map(|known| (frame.id(Place::of(index)), known)));
            }
        }
        open.close_stage()?;
    }
    let mut plan = Plan::new(edits, frames, tools.compile)?;
    plan.draws.extend(draws);
    Ok((named.first().copied(), Rc::new(plan)))
}
