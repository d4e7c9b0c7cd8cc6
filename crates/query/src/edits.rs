//! Changes to a replay. They never alter the recorded calls.

use crate::{EventRange, ShaderId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A group or a pass in a list of events stands for all that it holds. Of two edits of one kind, the later wins.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Edit {
    #[serde(flatten)]
    pub change: Alteration,
    /// With none, it applies to every event of the frames that are asked about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<EventRange>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum Alteration {
    /// Leaves out the draws, dispatches, copies, clears and resolves among these events.
    Disable {
        events: Vec<EventRange>,
    },
    /// Draws sample a grey two-by-two texture in the place of each of theirs.
    #[serde(rename = "textures_2x2")]
    Textures2x2,
    /// Draws sample no mip finer than this one.
    ClampMip {
        mip: u32,
    },
    /// Fragment shaders write one colour and do nothing else.
    FlatShader,
    /// Draws reach one pixel at most: the first of their scissor.
    #[serde(rename = "scissor_1x1")]
    Scissor1x1,
    Precision {
        shader: ShaderId,
        precision: Precision,
    },
    ReplaceShader {
        shader: ShaderId,
        source: ShaderSource,
    },
}

/// `half` rounds on any driver. The last three are GLSL's qualifiers, which leave the choice to the driver where the
/// language has them, and are otherwise the same as `full` or `half`.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Half,
    Full,
    Highp,
    Mediump,
    Lowp,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShaderSource {
    pub language: Language,
    /// A binary's bytes are in base64.
    pub text: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Glsl,
    Hlsl,
    Assembly,
    Binary,
}

/// Whether a shader can take another's place.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Compiled {
    /// It compiles, and fits every pipeline of the frame that has the other.
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
}

impl Compiled {
    pub fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Compiled { ok: !diagnostics.iter().any(|one| one.is_error), diagnostics }
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Counted from 1.
    pub line: Option<u32>,
    pub is_error: bool,
    pub text: String,
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.line.map_or(Ok(()), |line| write!(out, "line {line}: "))?;
        out.write_str(&self.text)
    }
}
