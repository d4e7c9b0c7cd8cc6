//! Cuts a range of frames into a capture that stands alone, and holds only what those frames can reach.
//!
//! The range starts from a keyframe: one that the capture has, or else a new one that a replay takes. Two passes
//! over the records follow, with no GPU. The first finds what is reachable, and the second writes it.

mod reach;
mod source;
mod write;

use crate::Result;
use crate::capture::Capture;
use crate::executor::{Executor, Purpose, lend};
use framelens_engine::Job;
use framelens_query::{FrameRange, Trim};
use source::Source;

pub fn run(Job { files, device, replies, .. }: Job, frames: FrameRange, request: &Trim) -> Result {
    let mut capture = Capture::at(files, frames.first)?;
    let (mut keyframe, mut other_device) = (None, None);
    if capture.frame() < frames.first {
        let mut executor = Executor::new(&capture, frames.last, device.clone(), Purpose::Quiet, lend(replies))?;
        (other_device, keyframe) = (executor.other_device(), executor.keyframe_at(&mut capture, frames.first)?);
    }
    let source = Source { files, frames, keyframe, other_device, whole_tail: request.whole_tail };
    write::capture(&source, &reach::Reach::of(&source)?, request.output.as_ref())
}
