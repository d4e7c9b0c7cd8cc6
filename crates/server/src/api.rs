//! What the routes take and give. docs/server.md lists the routes, and the page's types are generated from these.

pub use framelens_client::diff::{Diff, Options as DiffOptions};
pub use framelens_host::control::Mode;
pub use framelens_host::edits::EditList;
pub use framelens_host::folders::Folder;
pub use framelens_host::notes::{Note, NoteList};
pub use framelens_host::remote::adb::AndroidDevice;
pub use framelens_host::rgp::{RgpProfile, RgpProfileList, RgpSettings};
pub use framelens_host::{FrameTimes, Machine, ReplayContext, Summary};
use framelens_query::{Answer, Edit, EventId, Failure, FrameRange, View};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, JsonSchema)]
pub struct About {
    pub version: String,
    pub home: String,
    /// Where the server was started. Relative paths start here.
    pub folder: String,
    /// Where uploads and the captures of launched programs go.
    pub captures_folder: String,
    /// As `--device` gave it.
    pub device: Option<String>,
    /// As `--on` gave it.
    pub on: Machine,
}

#[derive(Serialize, JsonSchema)]
pub struct AndroidList {
    pub devices: Vec<AndroidDevice>,
}

#[derive(Serialize, JsonSchema)]
pub struct PackageList {
    /// The debuggable ones, by name.
    pub packages: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gpu {
    pub api: String,
    pub name: String,
    pub software: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct GpuList {
    pub gpus: Vec<Gpu>,
    /// Why an API has none.
    pub problems: Vec<String>,
}

#[derive(Serialize, JsonSchema, Clone)]
pub struct Capture {
    pub id: String,
    /// The file's name.
    pub name: String,
    pub path: String,
    /// When it last joined the library, in seconds since 1970.
    pub added: u64,
    /// What `framelens info` says, or null with a `problem`.
    pub summary: Option<Summary>,
    /// Why the file cannot be read now, as when it has been moved.
    pub problem: Option<String>,
    /// Where it is replayed.
    pub context: ReplayContext,
}

#[derive(Serialize, JsonSchema)]
pub struct CaptureList {
    pub captures: Vec<Capture>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddCapture {
    pub path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrimRequest {
    pub frames: FrameRange,
    /// By default a free name beside the capture. A relative path starts at the capture's folder.
    #[serde(default)]
    pub path: Option<String>,
    /// Replace a file that is at `path`.
    #[serde(default)]
    pub overwrite: bool,
}

/// Stands for a list of edits in the routes that take no body.
#[derive(Serialize, JsonSchema)]
pub struct EditKey {
    /// The same for the same edits, and empty for none.
    pub key: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GpuTimesRequest {
    /// By default all.
    #[serde(default)]
    pub frames: Option<FrameRange>,
    #[serde(default)]
    pub edits: Vec<Edit>,
}

#[derive(Serialize, JsonSchema, Clone, Copy)]
pub struct GpuTime {
    pub frame: u32,
    pub gpu_ns: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct GpuTimes {
    /// In order.
    pub frames: Vec<GpuTime>,
}

/// What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RgpSettingsChange {
    #[serde(default)]
    pub enabled: Option<bool>,
    /// It must be an executable file.
    #[serde(default)]
    pub path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RgpCreate {
    pub frame: u32,
    /// An event of the submit to trace. By default, the submit with the most draws and dispatches.
    #[serde(default)]
    pub at: Option<EventId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RgpOpen {
    pub frame: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RgpSelect {
    pub at: EventId,
}

#[derive(Serialize, JsonSchema)]
pub struct RgpSelected {
    /// False if RGP is not connected, or has no number for the event.
    pub sent: bool,
}

#[derive(Serialize, JsonSchema, Clone, Debug, Default)]
pub struct RgpLink {
    /// It changes whenever anything else here does.
    pub version: u64,
    pub state: RgpState,
    /// The frame whose profile was opened last.
    pub frame: Option<u32>,
    /// The event that the user last selected in RGP.
    pub selected: Option<EventId>,
    /// It grows with each selection in RGP, also of the same event again.
    pub selections: u64,
    /// How RGP ended, if it failed.
    pub failure: Option<String>,
}

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum RgpState {
    #[default]
    Closed,
    /// RGP runs, and is not connected.
    Started,
    Connected,
}

/// A part of a streamed answer.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// The request has left the queue.
    Started {},
    /// The replay has finished this frame.
    Progress {
        frame: u32,
    },
    /// How far a measurement has come, from 0 to 1.
    Share(f32),
    Warning(String),
    /// One frame's, as soon as it is known. A slow reader misses some, and `gpu_times` has them all.
    GpuTime(GpuTime),
    GpuTimes(GpuTimes),
    RgpProfile(RgpProfile),
    Answer(Box<Answer>),
    /// The attachment, if there is one, is a PNG of both sides and their difference.
    Diff(Box<Diff>),
    Capture(Box<Capture>),
    Failure(Failure),
    Pass(ThumbnailPass),
    /// The attachment is a PNG of `frame`, which is the nearest to `asked` that there is.
    Thumbnail {
        asked: u32,
        frame: u32,
    },
}

#[derive(Serialize, JsonSchema, Clone, Default)]
pub struct ThumbnailPass {
    /// The last frame replayed, or 0.
    pub reached: u32,
    /// No more thumbnails will come.
    pub done: bool,
    /// Why it ended early.
    pub failure: Option<Failure>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// By default the server's own machine.
    #[serde(default)]
    pub on: Machine,
    /// A path, a name to look for in PATH, or an Android package. No shell reads it or the arguments.
    pub program: String,
    #[serde(default)]
    pub arguments: Vec<String>,
    /// By default the server's.
    #[serde(default)]
    pub folder: Option<String>,
    /// Added to the server's.
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    pub mode: Mode,
    /// How many frames a flight recorder keeps. By default 120.
    #[serde(default)]
    pub last_frames: Option<u32>,
    /// Each submit ends a frame, for programs that never present.
    #[serde(default)]
    pub frames_end_at_submit: bool,
    /// By default whichever the program itself calls.
    #[serde(default)]
    pub api: Option<GraphicsApi>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum GraphicsApi {
    Vulkan,
    Gl,
}

#[derive(Serialize, JsonSchema, Clone)]
pub struct Target {
    pub id: String,
    pub command: Vec<String>,
    pub on: Machine,
    /// The process that uses the GPU, once there is one.
    pub pid: Option<u32>,
    /// It was launched by this server, which can therefore stop it and show its output.
    pub launched: bool,
    pub mode: Mode,
    pub status: TargetStatus,
    /// As `framelens capture` gives it: 128 + N for signal N, and 3 if nothing was recorded.
    pub exit_status: Option<i32>,
    /// How many frames have ended.
    pub frames: u32,
    /// Over the last half second, once the target has been asked for by its id.
    pub frames_per_second: Option<f64>,
    pub capturing: bool,
    /// Triggers that have not yet given a capture.
    pub pending_triggers: u32,
    /// Why the last trigger gave no capture.
    pub trigger_failure: Option<String>,
    /// The end of what the program and framelens have printed. Empty in a list.
    pub output: String,
    /// The oldest first.
    pub captures: Vec<Capture>,
}

#[derive(Serialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum TargetStatus {
    /// It has not used the GPU yet, and cannot be triggered.
    Starting,
    Running,
    /// It has been asked to end, or its captures are being saved.
    Stopping,
    Ended,
}

#[derive(Serialize, JsonSchema)]
pub struct TargetList {
    pub targets: Vec<Target>,
}

/// `{}` captures the next frame, or saves a flight recorder's last frames.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TriggerRequest {
    #[serde(default)]
    pub after_seconds: Option<f64>,
    #[serde(default)]
    pub at_frame: Option<u32>,
    /// How many frames, on request. By default 1. For a flight recorder, the last so many of those that it keeps.
    #[serde(default)]
    pub count: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub struct DiffRequest {
    /// The id of the second capture. By default, the first again.
    #[serde(default)]
    pub other: Option<String>,
    /// The second side's GPU, by part of its name.
    #[serde(default)]
    pub other_device: Option<String>,
    #[serde(flatten)]
    pub options: DiffOptions,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AdviceRequest {
    pub frame: u32,
    /// How often each gain is timed. With 0, none is.
    #[serde(default)]
    pub rounds: Option<u32>,
}

/// Adds every type that a route takes.
pub fn describe_requests(schemas: &mut SchemaGenerator) {
    schemas.subschema_for::<(DiffRequest, AdviceRequest)>();
    schemas.subschema_for::<(View, AddCapture, TrimRequest, Note, Launch, TriggerRequest, ReplayContext)>();
    schemas.subschema_for::<(EditList, GpuTimesRequest, RgpSettingsChange, RgpCreate, RgpOpen, RgpSelect)>();
}

/// Adds every type that a route gives.
pub fn describe_answers(schemas: &mut SchemaGenerator) {
    schemas.subschema_for::<(Message, About, Folder, CaptureList, NoteList, FrameTimes, TargetList)>();
    schemas.subschema_for::<(EditKey, RgpSettings, RgpProfileList, RgpSelected, RgpLink, AndroidList, PackageList, GpuList)>();
}
