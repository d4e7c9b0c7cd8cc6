//! Shaders as text.

use crate::ShaderId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum ShaderForm {
    /// The source if there is some, or else GLSL, or else assembly.
    #[default]
    Best,
    Source,
    Glsl,
    Hlsl,
    Assembly,
    /// The attachment is the SPIR-V, and there is no text.
    Binary,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ShaderText {
    pub id: ShaderId,
    pub name: String,
    pub stage: Stage,
    pub entry_point: String,
    pub form: ShaderForm,
    /// The forms that may be asked for.
    pub forms: Vec<ShaderForm>,
    /// Only source may have several.
    pub files: Vec<ShaderFile>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct ShaderFile {
    pub name: String,
    /// `glsl`, `hlsl`, `spirv`, or another language's name in lower case.
    pub language: String,
    pub text: String,
}
