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
use framelens_engine::{Excerpt, Job, NewKeyframe};
use framelens_query::{FrameRange, Trim};
use framelens_vulkan_driver::keyframe::Keyframe;

pub fn run(Job { files, device, replies, .. }: Job, frames: FrameRange, request: &Trim) -> Result {
    let mut capture = Capture::at(files, frames.first)?;
    let mut keyframe = None;
    if capture.frame() < frames.first {
        let mut executor = Executor::new(&capture, frames.last, device.clone(), Purpose::Quiet, lend(replies))?;
        let other_device = executor.other_device();
        let taken = executor.keyframe_at(&mut capture, frames.first)?;
        keyframe =
            taken.map(|(Keyframe { records, lacks }, replaced)| NewKeyframe { records, lacks, replaced, other_device });
    }
    let excerpt = Excerpt { files, frames, keyframe, whole_tail: request.whole_tail };
    write::capture(&excerpt, &reach::Reach::of(&excerpt)?, request.output.as_ref())
}
