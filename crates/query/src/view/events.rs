//! Events, their calls, and the messages about them.

use crate::{EventId, ResourceId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct EventList {
    /// In execution order, so each group or pass comes before what it holds.
    pub events: Vec<Event>,
    /// The frame's last event, if it has any.
    pub last: Option<EventId>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Event {
    pub id: EventId,
    pub name: String,
    pub kind: EventKind,
    /// The text of a group or a marker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The image that the event writes first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<ResourceId>,
    /// The group or pass that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<EventId>,
    /// For a group or a pass, the last event that it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<EventId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draw: Option<Draw>,
    /// The workgroup counts of a dispatch, or of a draw with mesh shaders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<[u32; 3]>,
    /// Its place in a call that makes several draws, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draw_index: Option<u32>,
    /// It does not match the filter, and is listed only because it holds an event that does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub context: bool,
}

/// A draw's numbers, wherever the GPU got them.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Draw {
    pub indexed: bool,
    /// Of indices, or else of vertices.
    pub count: u32,
    pub first: u32,
    pub base_vertex: i32,
    pub instances: u32,
    pub first_instance: u32,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Draw,
    Dispatch,
    Copy,
    Clear,
    Resolve,
    Present,
    BeginPass,
    NextSubpass,
    EndPass,
    BeginGroup,
    EndGroup,
    Marker,
    Submit,
    Execute,
    Barrier,
    Query,
    State,
}

impl EventKind {
    /// Whether the event changes or shows pixels or buffers.
    pub fn is_action(self) -> bool {
        use EventKind::*;
        matches!(self, Draw | Dispatch | Copy | Clear | Resolve | Present)
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct CallDetails {
    pub event: Event,
    pub arguments: Map<String, Value>,
    /// The objects that the arguments name. There, an id is a string.
    pub resources: Vec<super::Named>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct MessageList {
    pub messages: Vec<Message>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Message {
    /// Absent for a call that is no event, such as one that makes an object.
    pub event: Option<EventId>,
    pub call: String,
    pub severity: Severity,
    /// The name of the rule that is broken.
    pub rule: String,
    pub text: String,
    pub resources: Vec<super::Named>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Performance,
}
