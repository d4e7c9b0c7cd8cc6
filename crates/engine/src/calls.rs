//! Chooses the calls to list, and sends them in batches.

use crate::{Files, Result};
use framelens_query::{CallInfo, FrameRange, Replies, Reply};

const BATCH: usize = 512;

pub struct CallList<'a> {
    frames: FrameRange,
    only: Option<u32>,
    batch: Vec<CallInfo>,
    replies: &'a mut dyn Replies,
}

impl<'a> CallList<'a> {
    pub(crate) fn new(files: &Files, only: Option<u32>, replies: &'a mut dyn Replies) -> Self {
        CallList { frames: files.frames(), only, batch: Vec::new(), replies }
    }

    pub fn ends_before(&self, frame: u32) -> bool {
        self.only.is_some_and(|only| only < frame)
    }

    pub fn wants(&self, frame: u32, in_keyframe: bool) -> bool {
        self.only.is_none_or(|only| only == frame && !in_keyframe)
    }

    /// What a call's `frame` is to say.
    pub fn shown_frame(&self, frame: u32, in_keyframe: bool) -> Option<u32> {
        (self.frames.contains(frame) && !in_keyframe).then_some(frame)
    }

    pub fn add(&mut self, call: CallInfo) -> Result {
        self.batch.push(call);
        if self.batch.len() == BATCH { self.flush() } else { Ok(()) }
    }

    pub(crate) fn flush(&mut self) -> Result {
        self.replies.send(Reply::Calls(std::mem::take(&mut self.batch)), &[])
    }
}
