//! What each API must give a replay process.

use crate::{CallList, Files, Records, Result};
use framelens_file::settings::Api;
use framelens_inspect::{Laboratory, ShowShader};
use framelens_query::{
    Diagnostic, Edit, EventId, Failure, FailureKind, FrameRange, Replay, Replies, Reply, ShaderSource, Stage, Trim,
};

/// Gives SPIR-V and its entry point, with warnings. It is given the old entry point and SPIR-V version.
pub type Compile = fn(&ShaderSource, Stage, &str, u32) -> Result<(Vec<u32>, String, Vec<Diagnostic>), Vec<Diagnostic>>;

/// The shader compilers, which only the final binary links.
#[derive(Clone, Copy)]
pub struct Tools {
    pub show: ShowShader,
    pub compile: Compile,
}

/// What one request works with.
pub struct Job<'a> {
    pub files: &'a Files,
    /// Part of the name of the device to use.
    pub device: &'a Option<String>,
    pub tools: Tools,
    pub replies: &'a mut dyn Replies,
}

/// The capture holds every frame that these are given, also in edits. No frame is open during a replay or a trim.
pub trait Backend {
    fn api(&self) -> Api;
    fn list_devices(&self, replies: &mut dyn Replies) -> Result;
    /// The records start at or before the list's first call, and have no contents.
    fn list_calls(&self, records: Records, list: &mut CallList) -> Result;
    /// `earlier` are the edits that name events of earlier frames, which this frame's start depends on.
    fn open_frame(&self, job: Job, number: u32, earlier: Vec<Edit>) -> Result<Box<dyn LiveFrame>>;
    /// `options.checks` is set only if the capture has checksums.
    fn replay(&self, job: Job, frames: FrameRange, options: &Replay, edits: Vec<Edit>) -> Result;
    /// `request.whole_tail` is set only if the frames run to the capture's end.
    fn trim(&self, job: Job, frames: FrameRange, request: &Trim) -> Result;
}

/// A frame that stays open between requests.
pub trait LiveFrame {
    /// The frame for the length of one request, whose edits are set next.
    fn inspect<'a>(&'a mut self, job: Job<'a>) -> Box<dyn Laboratory + 'a>;
    /// Runs up to an event and no further, and first reports its position.
    fn run_to(&mut self, job: Job, edits: &[Edit], at: EventId) -> Result;
    /// Gives back all that it has of the driver's.
    fn close(&mut self) -> Result;
}

/// For what is only part of an answer: a machine that cannot replay gives the rest, with a warning.
pub fn if_possible<T>(what: &str, outcome: Result<T>, replies: &mut dyn Replies) -> Result<Option<T>> {
    match outcome {
        Err(Failure { kind: FailureKind::Unsupported, message }) => {
            replies.send(Reply::Warning(format!("{what} are left out: {message}")), &[])?;
            Ok(None)
        }
        other => other.map(Some),
    }
}
