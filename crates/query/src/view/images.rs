//! Textures, their texels, and pictures of them.

use super::{ImageShape, Named};
use crate::{EventId, Number, ResourceId, ShaderId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One two-dimensional part of an image. What is absent is as the event uses it.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(default, deny_unknown_fields)]
pub struct Part {
    /// An image, a view of one, or a buffer. By default, the event's first target.
    pub resource: Option<ResourceId>,
    pub mip: Option<u32>,
    /// The array layer, cube face or depth slice.
    pub layer: Option<u32>,
    /// By default colour is resolved, and anything else shows its first sample.
    pub sample: Option<u32>,
    pub aspect: Option<Aspect>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    #[serde(alias = "color")]
    Colour,
    Depth,
    Stencil,
    Plane0,
    Plane1,
    Plane2,
}

/// A [`Part`] with nothing left to choose.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Shown {
    pub resource: Named,
    pub shape: ImageShape,
    pub mip: u32,
    pub layer: u32,
    /// Absent where there is only one, or they are resolved.
    pub sample: Option<u32>,
    pub aspect: Aspect,
    pub width: u32,
    pub height: u32,
    /// The format that it is read as.
    pub format: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct TextureSummary {
    pub image: Shown,
    pub channels: Vec<ChannelSummary>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ChannelSummary {
    /// `red`, `green`, `blue`, `alpha`, `depth` or `stencil`.
    pub name: String,
    /// Of the finite values. Absent if there are none.
    pub range: Option<[f64; 2]>,
    pub nans: u64,
    pub infinities: u64,
    /// The finite values in 256 equal steps over `range`.
    pub histogram: Vec<u64>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct TexelValue {
    pub image: Shown,
    pub x: u32,
    pub y: u32,
    /// Red, green, blue and alpha as stored. Depth and stencil come first.
    pub value: [Number; 4],
    /// The bytes of the texel, or of its compressed block, in hexadecimal.
    pub bytes: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum FileFormat {
    Png,
    Exr,
    /// Every mip and layer, unless one is chosen.
    Ktx2,
    /// The bytes as they are stored.
    Raw,
    /// The pixels of the PNG, four bytes each, with no header.
    Rgba8,
}

/// How values become the eight bits of a picture.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Display {
    /// The values that show as black and white: by default 0 and 1, or 0 and 255 for integers.
    pub range: Option<[f64; 2]>,
    /// Some of `rgba`. One alone shows as grey, and without `a` the picture is opaque.
    pub channels: Option<String>,
    /// Treats the values as linear light, and encodes them for a screen.
    pub gamma: bool,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Overlay {
    Highlight,
    Wireframe,
    Depth,
    Stencil,
    Backface,
    Viewport,
    Nan,
    Overdraw,
    TriangleSize,
    Shaders,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Saved {
    pub event: EventId,
    pub resource: ResourceId,
    /// Absent for a buffer.
    pub image: Option<Shown>,
    /// What the overlay's colours mean.
    pub legend: Vec<LegendEntry>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct LegendEntry {
    pub colour: [u8; 3],
    pub meaning: String,
    pub pixels: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shader: Option<ShaderId>,
}
