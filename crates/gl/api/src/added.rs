//! What the calls that we add to a capture describe. All but [`ClientArray`] travel as JSON.

use crate::{Call, bytes_of};
use framelens_schema::Malformed;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A context, as the driver gave it.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
pub struct Context {
    pub es: bool,
    /// As in 45 for 4.5.
    pub version: u32,
    /// It lacks the fixed functions of desktop GL.
    pub core: bool,
    /// The value of `GL_CONTEXT_FLAGS`.
    pub flags: u32,
    /// The id of the first context that shared its objects.
    pub group: u64,
    /// That of its first drawable.
    pub config: Option<Config>,
}

/// The bits of a drawable's buffers.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Default)]
pub struct Config {
    pub colour: [u32; 4],
    pub depth: u32,
    pub stencil: u32,
    pub accumulation: u32,
    /// Zero unless it is multisampled.
    pub samples: u32,
    pub float: bool,
    pub srgb: bool,
    pub double_buffered: bool,
}

/// A window, pixmap or pbuffer. It is described again when its size changes.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Default)]
pub struct Drawable {
    pub width: u32,
    pub height: u32,
    pub config: Config,
}

/// What the linker chose for a program. It comes just before the call that links.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
pub struct Interface {
    pub linked: bool,
    /// Those outside blocks.
    pub uniforms: Vec<Variable>,
    pub attributes: Vec<Variable>,
    /// The fragment shader's, where the driver can list them.
    pub outputs: Vec<Variable>,
    /// Names, by index.
    pub uniform_blocks: Vec<String>,
    pub storage_blocks: Vec<String>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Variable {
    /// An array's ends with `[0]`.
    pub name: String,
    /// As in `GL_FLOAT_VEC4`.
    pub kind: u32,
    /// For a uniform, one for each element. For an output, its location and its index.
    pub locations: Vec<i32>,
}

impl Variable {
    pub fn element_name(&self, index: usize) -> String {
        match index {
            0 => self.name.clone(),
            _ => format!("{}[{index}]", self.name.strip_suffix("[0]").unwrap_or(&self.name)),
        }
    }
}

pub fn to_json(description: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(description).unwrap_or_default()
}

/// The description that is a call's last argument.
pub fn described<T: DeserializeOwned>(call: &Call) -> Result<T, Malformed> {
    serde_json::from_slice(call.bytes(call.values.len().saturating_sub(1)))
        .map_err(|cause| Malformed(format!("{}: {cause}", call.command.name())))
}

/// One vertex array that the next draw reads from the program's memory. It travels as seven 64-bit numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClientArray {
    /// As in `GL_COLOR_ARRAY`, or `GL_VERTEX_ATTRIB_ARRAY_ENABLED` for a generic one.
    pub array: u32,
    /// The generic attribute, or the texture unit.
    pub index: u32,
    pub size: i32,
    pub kind: u32,
    /// The command that sets a generic array: `NORMALISED`, `INTEGER`, `LONG` or zero.
    pub reading: u32,
    pub stride: i32,
    /// Where vertex zero would be in the call's data. It is negative if the draw starts at a later one.
    pub origin: i64,
}

impl ClientArray {
    pub const NORMALISED: u32 = 1;
    pub const INTEGER: u32 = 2;
    pub const LONG: u32 = 3;

    pub fn append_to(&self, out: &mut Vec<u8>) {
        let ClientArray { array, index, size, kind, reading, stride, origin } = *self;
        out.extend(bytes_of(&[
            array.into(),
            index.into(),
            size.into(),
            kind.into(),
            reading.into(),
            stride.into(),
            origin,
        ]));
    }

    pub fn all_in(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks::<8>().0.as_chunks::<7>().0.iter().map(|words| {
            let [array, index, size, kind, reading, stride, origin] = words.map(i64::from_le_bytes);
            let [array, index, kind, reading] = [array, index, kind, reading].map(|word| word as u32);
            ClientArray { array, index, size: size as i32, kind, reading, stride: stride as i32, origin }
        })
    }
}
