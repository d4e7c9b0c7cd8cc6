//! What a comparison finds.

use framelens_query::{Contents, Event, EventId, FactKind, FrameRange, Number};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq)]
#[schemars(rename = "Both{T}")]
pub struct Both<T> {
    pub a: T,
    pub b: T,
}

impl<T> From<[T; 2]> for Both<T> {
    fn from([a, b]: [T; 2]) -> Self {
        Both { a, b }
    }
}

#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Diff {
    /// Those that were compared. The rest of the answer is about the last of them, or about none.
    pub frames: Both<FrameRange>,
    pub first_difference: Option<Difference>,
    /// What else differs in the frames' results, where no event can be named.
    pub unexplained: Option<String>,
    /// How the frame's pictures differ, if they do.
    pub picture: Option<OutputChange>,
    /// How many events were paired and are given the same.
    pub same: u64,
    /// How many were not.
    pub unlike: u64,
    /// The first thousand of those, in order. Not all need change an output.
    pub alignment: Vec<Pairing>,
    pub notes: Vec<String>,
}

impl Diff {
    pub fn differs(&self) -> bool {
        self.first_difference.is_some() || self.unexplained.is_some()
    }
}

#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Difference {
    /// On a side that lacks the event, it is the one after which it would come.
    pub a: EventId,
    pub b: EventId,
    pub relation: Relation,
    /// As the first side that has it shows it.
    pub event: Event,
    /// The labels of the groups around it, from the outside in.
    pub groups: Vec<String>,
    pub output: OutputChange,
    /// Empty if the two events are given the same.
    pub causes: Vec<Cause>,
    /// The frames beside these change in the same way, and nothing in these changes in another.
    pub routine: bool,
}

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Same,
    Changed,
    Moved,
    OnlyInA,
    OnlyInB,
}

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, PartialEq)]
pub struct Pairing {
    pub a: Option<EventId>,
    pub b: Option<EventId>,
    pub relation: Relation,
}

#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct OutputChange {
    /// As in `colour 0`.
    pub slot: String,
    /// The first side's name for the image or buffer.
    pub name: String,
    pub contents: Both<Contents>,
    /// The events after which they were read.
    pub at: Both<EventId>,
    /// Of pixels, or of a buffer's 32-bit words.
    pub different: u64,
    pub total: u64,
    /// Of one channel, or of a word as a float.
    pub largest: Number,
    /// The first pixel that differs.
    pub pixel: Option<[u32; 2]>,
    /// The first word that differs, in bytes from the start of the range.
    pub offset: Option<u64>,
}

#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Cause {
    pub kind: FactKind,
    /// As in `material.tint` or `blends[0].enabled`.
    pub name: String,
    /// For contents, the name of what holds them. Null on a side that lacks it.
    pub a: Value,
    pub b: Value,
    /// How much of some contents differs, or which lines of a shader.
    pub details: Vec<String>,
    /// It changes from each of the neighbouring frames to the next too.
    pub routine: bool,
}
