//! What a capture says about itself. Facts are JSON in chunks of their own, so they are read without the calls.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Process(Process),
    Device(Device),
    /// Extensions that the driver offered and the program was not shown.
    Hidden(Vec<String>),
    /// Something that the program did and the capture lacks.
    Unrecorded(String),
    /// Why recording ended before the program did.
    Stopped(String),
    /// The device that computed the first keyframe's contents, where that was not the program's.
    TrimmedOn(String),
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
pub struct Process {
    pub api: String,
    pub command: Vec<String>,
    pub pid: u32,
    /// The version of framelens that recorded it.
    pub recorder: String,
    pub frame_ends: FrameEnds,
    pub checksums: bool,
    /// How writes to mapped memory were found.
    pub tracking: String,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
pub enum FrameEnds {
    /// At presents and frame-boundary markers.
    #[default]
    Present,
    /// At each submit that carries work.
    Submit,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
pub struct Device {
    /// The id of the physical device in the calls.
    pub id: u64,
    pub name: String,
    pub vendor_id: u32,
    pub device_id: u32,
    pub driver_version: u32,
    pub api_version: String,
    /// The API's property flags of each memory type.
    pub memory_types: Vec<u32>,
}
