//! Objects, and the events that use them.

use crate::{EventId, ResourceId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An object, with the program's name for it, or else its kind and id.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Named {
    pub id: ResourceId,
    pub name: String,
    /// `image`, `buffer`, `shader`, or the API's own word, as in `image_view` or `pipeline`.
    pub kind: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ResourceList {
    pub resources: Vec<Resource>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Resource {
    #[serde(flatten)]
    pub named: Named,
    /// Of its contents, tightly packed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<ImageShape>,
    /// The name of the call that made it.
    pub made_by: String,
    /// How many events of the frame read it.
    pub reads: u64,
    pub writes: u64,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ImageShape {
    pub format: String,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub mips: u32,
    /// Six for each cube.
    pub layers: u32,
    pub samples: u32,
    pub cube: bool,
    pub aspects: Vec<super::Aspect>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ResourceDetails {
    pub resource: Resource,
    /// Of the call that made it.
    pub arguments: Map<String, Value>,
    /// What it was made from, and what was made from it.
    pub related: Vec<Named>,
    pub uses: Vec<Use>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub event: EventId,
    pub role: Role,
    pub writes: bool,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Vertices,
    Indices,
    Indirect,
    Condition,
    Uniform,
    Sampled,
    Storage,
    InputAttachment,
    ColourTarget,
    DepthTarget,
    Feedback,
    Clear,
    Copy,
    Resolve,
    Barrier,
    Present,
    /// A pipeline, shader, sampler or other object without contents.
    Bound,
}

impl Role {
    pub fn is_attachment(self) -> bool {
        matches!(self, Role::ColourTarget | Role::DepthTarget)
    }
}
