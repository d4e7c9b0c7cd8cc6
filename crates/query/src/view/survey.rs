//! What each event of a frame is given and what it writes, in a form that can be compared with another run's.

use super::{Aspect, EventKind, Shown};
use crate::{EventId, ResourceId, ShaderId};
use framelens_texel::Encoding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq)]
pub struct Survey {
    /// The events that make the frame's results, in order. Uploads are not among them: they show in the facts.
    pub steps: Vec<SurveyStep>,
    /// What steps share is given once.
    pub bundles: Vec<Bundle>,
    pub outputs: Vec<Vec<Output>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct SurveyStep {
    pub id: EventId,
    pub kind: EventKind,
    /// The event before it, at which its outputs are as it finds them.
    pub previous: Option<EventId>,
    /// A checksum of its kind, its debug groups, its shaders and its size, which animation leaves alone.
    pub identity: u64,
    /// Places among the bundles.
    pub bundles: Vec<u32>,
    /// A place among the outputs.
    pub outputs: u32,
    /// A checksum of its outputs after it, if the next step has others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<u64>,
}

/// Facts that change together, such as those of one uniform block.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Bundle {
    /// Of its facts' names and checksums.
    pub checksum: u64,
    pub facts: Vec<Fact>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Fact {
    pub kind: FactKind,
    /// As in `material.tint` or `blends[0].enabled`.
    pub name: String,
    /// For contents, the name of what holds them. Null for a long array.
    pub value: Value,
    /// Of the value or the contents. No id goes into it.
    pub checksum: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<FactSource>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "snake_case")]
pub enum FactKind {
    /// The event is in one frame only.
    Missing,
    /// The event is at another place in the frame.
    Order,
    Shader,
    Uniform,
    Texture,
    Sampler,
    State,
    Vertices,
    Buffer,
    /// A number in the call, such as a count or a clear colour.
    Argument,
    /// The format or size of what the event writes, or what that held before.
    Target,
}

/// Where more can be found out about a fact.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum FactSource {
    Shader(ShaderId),
    Contents(Contents),
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    /// As in `colour 0`, or the shader's name for it. It differs for each of an event's outputs.
    pub slot: String,
    pub contents: Contents,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    Image { resource: ResourceId, mip: u32, layer: u32, aspect: Aspect },
    Buffer { resource: ResourceId, offset: u64, bytes: u64 },
}

impl Contents {
    pub fn resource(self) -> ResourceId {
        let (Contents::Image { resource, .. } | Contents::Buffer { resource, .. }) = self;
        resource
    }

    pub fn part(self) -> Option<super::Part> {
        let Contents::Image { resource, mip, layer, aspect } = self else { return None };
        let (resource, mip, layer, aspect) = (Some(resource), Some(mip), Some(layer), Some(aspect));
        Some(super::Part { resource, mip, layer, sample: None, aspect })
    }
}

/// The attachment holds the texels, in tightly packed rows from the top.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Texels {
    pub image: Shown,
    /// Where each channel's bits lie, or which blocks they are compressed in.
    #[schemars(with = "Value")]
    pub encoding: Encoding,
}
