//! Cuts a range of frames into a capture that stands alone, and holds only what those frames can reach.
//!
//! The range starts from a keyframe: one that the capture has, or else a new one that a replay takes. Two passes
//! over the records follow, with no driver. The first finds what is reachable, and the second writes it.

mod reach;
mod source;
mod write;

use crate::Result;
use crate::capture::Capture;
use crate::executor::Executor;
use framelens_engine::{Excerpt, Job, NewKeyframe};
use framelens_file::Head;
use framelens_query::{FrameRange, Reply, Trim};

pub fn run(mut job: Job, frames: FrameRange, request: &Trim) -> Result {
    let is_there = framelens_engine::Records::at(job.files, frames.first)?.frame() >= frames.first;
    // SAFETY: a replay process has one thread that uses GL.
    let keyframe = if is_there { None } else { unsafe { keyframe_at(&mut job, frames.first) }? };
    let excerpt = Excerpt { files: job.files, frames, keyframe, whole_tail: request.whole_tail };
    write::capture(&excerpt, &reach::of(&excerpt)?, request.output.as_ref())
}

/// Nothing if another thread was inside `glBegin` or `glNewList`. The calls before the frame are then kept.
unsafe fn keyframe_at(job: &mut Job, frame: u32) -> Result<Option<NewKeyframe>> {
    let (mut capture, mut executor) =
        (Capture::at(job.files, frame)?, Executor::new(job.files, job.device.as_deref())?);
    let mut replaced = 0;
    while let Some(placed) = capture.next()?.filter(|placed| placed.frame < frame) {
        replaced += 1;
        match placed.record.head {
            Head::Commands { owner, .. } => executor.run_log(owner, placed.record.body)?,
            Head::FrameEnd { number, .. } => job.replies.send(Reply::FrameDone(number), &[])?,
            _ => {}
        }
    }
    let keyframe = executor.is_at_rest().then(|| executor.take_keyframe()).transpose()?;
    executor.send_warnings(job.replies)?;
    Ok(keyframe.map(|keyframe| NewKeyframe {
        other_device: executor.other_device.clone(),
        lacks: keyframe.lacks.iter().cloned().collect(),
        records: keyframe.into_records(frame, &executor.state.awaited),
        replaced,
    }))
}
