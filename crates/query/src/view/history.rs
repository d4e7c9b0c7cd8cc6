//! What happened to one pixel.

use super::{EventKind, Role, Shown};
use crate::{EventId, Number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct PixelHistory {
    pub image: Shown,
    pub x: u32,
    pub y: u32,
    pub history: Vec<PixelEvent>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct PixelEvent {
    pub event: EventId,
    pub name: String,
    pub kind: EventKind,
    /// The labels of the groups around it, outermost first.
    pub groups: Vec<String>,
    /// How it uses the image.
    pub role: Role,
    /// For a draw, whether any fragment passed every test.
    pub passed: bool,
    /// If none did, the furthest test that one reached.
    pub rejected_by: Option<Test>,
    #[serde(flatten)]
    pub change: Change,
    pub fragments: Vec<Fragment>,
    /// What could not be found out, and why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Values as stored. Depth and stencil are those of the pass's attachment.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// Absent where the image had no contents yet.
    pub before: Option<[Number; 4]>,
    pub after: [Number; 4],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<[Number; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stencil: Option<[u8; 2]>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Fragment {
    /// Counted from 0 in each instance. Absent where the driver or the shaders do not give it.
    pub primitive: Option<u32>,
    pub front_facing: bool,
    pub passed: bool,
    pub rejected_by: Option<Test>,
    /// What the shader gave for this target, before blending.
    pub output: Option<[Number; 4]>,
    /// The depth that is tested.
    pub z: Number,
    #[serde(flatten)]
    pub change: Change,
}

/// In the order that a fragment meets them.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    DepthClip,
    Culling,
    Scissor,
    SampleMask,
    Discard,
    AlphaToCoverage,
    AlphaTest,
    DepthBounds,
    Stencil,
    Depth,
}
