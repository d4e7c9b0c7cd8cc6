//! Reads and writes texels, whichever graphics API described their format.

mod decode;
mod encode;
mod signature;
mod srgb;

pub use signature::signature_distance;
pub use srgb::{linear_to_srgb, srgb_to_linear};

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Depth,
    Stencil,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Numeric {
    Unorm,
    Snorm,
    /// As `Unorm`, holding sRGB-encoded values.
    Srgb,
    Uint,
    Sint,
    Float,
    /// A float with five exponent bits and no sign.
    Ufloat,
    /// A mantissa whose exponent is the texel's top five bits.
    SharedExponent,
    /// A signed number with five fractional bits.
    Fixed5,
}

/// Some bits of a texel, counted from the lowest bit of its first byte.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
pub struct Component {
    pub channel: Channel,
    pub offset: u32,
    pub bits: u32,
    pub numeric: Numeric,
}

#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, Debug)]
pub struct TexelFormat {
    /// The API's own name.
    pub name: String,
    pub bytes: u32,
    pub components: Vec<Component>,
}

impl TexelFormat {
    /// That of the first colour component that is not alpha, or else of the first component.
    pub fn numeric(&self) -> Numeric {
        let colour = self.components.iter().find(|component| (component.channel as usize) < 3);
        colour.or(self.components.first()).map_or(Numeric::Uint, |component| component.numeric)
    }
}

impl Channel {
    /// Its place among the four values of a texel.
    pub fn place(self) -> usize {
        match self {
            Channel::Depth | Channel::Stencil => 0,
            colour => colour as usize,
        }
    }
}

/// A family of block-compressed formats.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    Bc1Rgb,
    Bc1Rgba,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc6h,
    Bc7,
    Etc2Rgb,
    Etc2RgbA1,
    Etc2Rgba,
    EacR,
    EacRg,
    Astc,
}

#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    Texels(TexelFormat),
    Blocks {
        codec: Codec,
        numeric: Numeric,
        width: u32,
        height: u32,
    },
    /// Only its bytes can be had.
    Unknown,
}

/// One two-dimensional part of an image, in tightly packed rows from the top.
#[derive(Clone, PartialEq, Debug)]
pub struct Surface {
    pub width: u32,
    pub height: u32,
    pub encoding: Encoding,
    /// The number that KTX 2 has for the format.
    pub ktx_format: u32,
    pub bytes: Vec<u8>,
}
