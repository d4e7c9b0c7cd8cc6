//! Faults and waste that were found in a frame.

use super::{Named, TimeChange};
use crate::{Edit, EventId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Advice {
    pub frame: u32,
    /// Faults come before waste.
    pub findings: Vec<Finding>,
    /// What could not be looked for, or cannot be relied on.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The one to look at comes first.
    pub events: Vec<EventId>,
    pub resource: Option<Named>,
    pub summary: String,
    /// What was seen, in sentences.
    pub evidence: String,
    /// The numbers in the evidence.
    pub figures: BTreeMap<String, f64>,
    /// An edit that removes the waste, and leaves the picture as it is.
    pub edit: Option<Edit>,
    /// How the edit changes the frame's time.
    pub gain: Option<TimeChange>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Nan,
    UnwrittenRead,
    NoPixels,
    UnreadTarget,
    RedundantBinds,
    Overdraw,
    NoMips,
}
