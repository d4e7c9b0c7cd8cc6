//! The names of events, frames and resources, as users type them and as JSON holds them.

use crate::{Stage, from_word, word};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// `FRAME:N`, both counted from 1.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(into = "String", try_from = "String")]
pub struct EventId {
    pub frame: u32,
    pub number: u64,
}

/// `FRAME:A-B` or `FRAME:N`, inclusive.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(into = "String", try_from = "String")]
pub struct EventRange {
    pub frame: u32,
    pub first: u64,
    pub last: u64,
}

/// `A-B` or `A`, inclusive.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange {
    pub first: u32,
    pub last: u32,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(into = "String", try_from = "String")]
pub struct ResourceId(pub u64);

/// An object's id. Code that is no object of its own has its pipeline's id and its stage, as in `57.fragment`.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(into = "String", try_from = "String")]
pub struct ShaderId {
    pub object: ResourceId,
    pub stage: Option<Stage>,
}

impl ShaderId {
    /// Without a stage, it means every stage of its object.
    pub fn means(self, object: ResourceId, stage: Stage) -> bool {
        self.object == object && self.stage.is_none_or(|own| own == stage)
    }

    /// What the shader is called, given what its object is.
    pub fn name(self, object: String) -> String {
        match self.stage {
            Some(stage) => format!("{} shader of {object}", crate::word(&stage).replace('_', " ")),
            None => object,
        }
    }
}

fn counted<T: FromStr + Default + PartialEq>(text: &str) -> Option<T> {
    text.trim().parse().ok().filter(|number| *number != T::default())
}

impl FromStr for EventId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id = text
            .split_once(':')
            .and_then(|(frame, number)| Some(EventId { frame: counted(frame)?, number: counted(number)? }));
        id.ok_or_else(|| "an event is FRAME:N, both counted from 1, as in 5:12".into())
    }
}

impl FromStr for EventRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (start, end) = text.split_once('-').map_or((text, None), |(start, end)| (start, Some(end)));
        let malformed = || "events are FRAME:N or FRAME:A-B, counted from 1, as in 5:12-20".to_owned();
        let EventId { frame, number: first } = start.parse().map_err(|_| malformed())?;
        let in_frame = |end: &str| end.parse().ok().filter(|end: &EventId| end.frame == frame).map(|end| end.number);
        let last = end.map_or(Some(first), |end| counted(end).or_else(|| in_frame(end))).ok_or_else(malformed)?;
        if first <= last {
            Ok(EventRange { frame, first, last })
        } else {
            Err("the range ends before it starts".into())
        }
    }
}

impl From<EventId> for EventRange {
    fn from(id: EventId) -> Self {
        EventRange { frame: id.frame, first: id.number, last: id.number }
    }
}

impl EventRange {
    pub fn contains(&self, id: EventId) -> bool {
        id.frame == self.frame && (self.first..=self.last).contains(&id.number)
    }
}

impl fmt::Display for EventRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let end = if self.first == self.last { String::new() } else { format!("-{}", self.last) };
        out.pad(&format!("{}:{}{end}", self.frame, self.first))
    }
}

impl FromStr for FrameRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (counted(first), counted(last)) {
            (Some(first), Some(last)) if first <= last => Ok(FrameRange { first, last }),
            (Some(_), Some(_)) => Err("the range ends before it starts".into()),
            _ => Err("frames are A or A-B, counted from 1, as in 5-12".into()),
        }
    }
}

impl FromStr for ResourceId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        counted(text)
            .map(ResourceId)
            .ok_or_else(|| "a resource's id is a number, as `events` and `calls` show it".into())
    }
}

impl FromStr for ShaderId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (object, stage) = text.split_once('.').map_or((text, None), |(object, stage)| (object, Some(stage)));
        let object = object.parse().map_err(|_| "a shader's id is as `state` shows it, such as 57 or 57.fragment")?;
        Ok(ShaderId { object, stage: stage.map(from_word).transpose()? })
    }
}

impl FrameRange {
    pub fn contains(&self, frame: u32) -> bool {
        (self.first..=self.last).contains(&frame)
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{}:{}", self.frame, self.number))
    }
}

impl fmt::Display for FrameRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last {
            write!(out, "frame {}", self.first)
        } else {
            write!(out, "frames {}-{}", self.first, self.last)
        }
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Display for ShaderId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.stage.map_or(self.object.to_string(), |stage| format!("{}.{}", self.object, word(&stage))))
    }
}

macro_rules! as_json_string {
    ($($id:ty),*) => {$(
        impl From<$id> for String {
            fn from(id: $id) -> String {
                id.to_string()
            }
        }

        impl TryFrom<String> for $id {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    )*};
}

as_json_string!(EventId, EventRange, ResourceId, ShaderId);
