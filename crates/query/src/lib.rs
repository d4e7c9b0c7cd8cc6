//! Requests and answers about a capture, free of any graphics API's types, and their form on a pipe.

mod edits;
mod ids;
mod number;
pub mod protocol;
mod view;

pub use edits::*;
pub use ids::{EventId, EventRange, FrameRange, ResourceId, ShaderId};
pub use number::{Number, from_word, word};
pub use view::*;

use framelens_texel::TexelFormat;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;

/// A request names all that it depends on, so any replay process can answer it.
#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Devices,
    About { capture: OsString, device: Option<String>, edits: Vec<Edit>, query: Query },
}

#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// With no frame, every call, also those after the last frame.
    Calls {
        frame: Option<u32>,
    },
    View(View),
    Replay(Replay),
    Trim(Trim),
    /// Runs up to an event and no further, to learn whether the driver survives it.
    RunTo {
        at: EventId,
    },
}

#[derive(Serialize, Deserialize, Clone, Debug, Default)]
pub struct Replay {
    pub frames: Option<FrameRange>,
    pub pictures: bool,
    pub checks: bool,
    /// Reports how long the GPU works on each frame.
    pub times: bool,
    /// Reports each call before making it, and lets the GPU finish after each submit.
    pub careful: bool,
}

/// Writes some frames as a capture that stands alone.
#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Trim {
    /// A file that continues the capture, as the flight recorder's newer segment does its older one.
    pub continuation: Option<OsString>,
    pub frames: Option<FrameRange>,
    /// If the range runs to the capture's end, keep all that follows its last frame, finished or not.
    pub whole_tail: bool,
    pub output: OsString,
}

/// A request gets any number of these, and then an end or a [`Failure`].
#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "one exists at a time")]
pub enum Reply {
    Warning(String),
    FrameDone(u32),
    /// How far a long view has come, from 0 to 1.
    Progress(f32),
    FrameTime {
        frame: u32,
        gpu_ns: f64,
    },
    Position(Position),
    Device(DeviceInfo),
    Calls(Vec<CallInfo>),
    Answer(Answer),
    Check(Check),
    /// The attachment holds the texels.
    Picture {
        frame: u32,
        presented: bool,
        image: ImageInfo,
    },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Position {
    pub frame: u32,
    pub call: String,
    /// The first and last event of the commands that the call submits.
    pub events: Option<(u64, u64)>,
}

#[derive(Serialize, Deserialize, schemars::JsonSchema, Clone, Debug)]
pub struct DeviceInfo {
    pub api: String,
    pub name: String,
    pub api_version: String,
    pub software: bool,
    pub hidden_extensions: Vec<String>,
}

#[derive(Serialize, Deserialize, schemars::JsonSchema, Clone, Debug)]
pub struct CallInfo {
    /// Absent in a keyframe and after the last frame.
    pub frame: Option<u32>,
    pub thread: u32,
    pub name: String,
    pub arguments: serde_json::Map<String, serde_json::Value>,
    /// Absent for a call that returns nothing, or that was recorded before the driver saw it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<serde_json::Value>,
    /// framelens made the call, not the program.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub added: bool,
}

/// A checksum from the capture beside the same checksum from this replay.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Check {
    /// Its place among the capture's checks, which is the same in every replay.
    pub ordinal: u64,
    /// Absent after the last frame.
    pub frame: Option<u32>,
    pub subject: Subject,
    pub resource: ResourceId,
    pub recorded: u64,
    pub replayed: u64,
    pub comparison: Comparison,
}

/// How two checksums that differ are to be judged.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// The driver is the program's, and must give the same bytes.
    #[default]
    Exact,
    /// The driver is another, and the pictures' signatures are this far apart.
    Distance(u8),
    /// The driver is another, and there are no signatures to compare.
    Impossible,
}

#[derive(Serialize, Deserialize, schemars::JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Picture,
    Readback,
    /// What the driver told the program, in a run that has nothing else to compare.
    Answers,
}

/// Tightly packed rows, from the top.
#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct ImageInfo {
    pub width: u32,
    pub height: u32,
    pub format_name: String,
    /// Absent for formats whose texels cannot be read one by one.
    pub texels: Option<TexelFormat>,
}

#[derive(Serialize, Deserialize, schemars::JsonSchema, Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Serialize, Deserialize, schemars::JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    BadRequest,
    BadFile,
    /// This driver or device cannot do it.
    Unsupported,
    /// The device was lost, or the replay process died.
    Crashed,
}

impl FailureKind {
    pub fn because(self, message: impl ToString) -> Failure {
        Failure { kind: self, message: message.to_string() }
    }
}

/// Where an engine sends its replies. It fails when nobody is listening any more.
pub trait Replies {
    fn send(&mut self, reply: Reply, attachment: &[u8]) -> Result<(), Failure>;
}

impl<F: FnMut(Reply, &[u8]) -> Result<(), Failure>> Replies for F {
    fn send(&mut self, reply: Reply, attachment: &[u8]) -> Result<(), Failure> {
        self(reply, attachment)
    }
}
