//! The whole pipeline at an event.

use super::{Event, ImageShape, Named, Role, Stage};
use crate::{Number, ShaderId};
use framelens_layout::Variable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct PipelineState {
    pub event: Event,
    pub pipeline: Option<Named>,
    pub shaders: Vec<BoundShader>,
    /// Absent for a dispatch, and where nothing is bound for drawing.
    pub graphics: Option<Graphics>,
    /// The attachments of the pass, or else the images that the event writes or presents.
    pub targets: Vec<BoundImage>,
    /// The images that the event reads.
    pub inputs: Vec<BoundImage>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct BoundShader {
    pub stage: Stage,
    pub id: ShaderId,
    pub name: String,
    pub entry_point: String,
    pub descriptors: Vec<Descriptor>,
    /// Those outside blocks, which only OpenGL has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uniforms: Vec<Variable>,
    pub push_constants: Vec<Variable>,
    pub specialization: Vec<Variable>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Descriptor {
    /// OpenGL has none. Its binding is a unit or a binding point, counted apart for each kind.
    pub set: Option<u32>,
    pub binding: u32,
    /// Its place, if the binding is an array.
    pub element: Option<u32>,
    /// The shader's name for it.
    pub name: String,
    /// As in `uniform_buffer` or `combined_image_sampler`.
    pub kind: String,
    /// Whether the shader's code refers to it.
    pub used: bool,
    pub writable: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<BoundImage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampler: Option<BoundSampler>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub buffer: Option<BoundBuffer>,
    /// The members of a uniform block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Variable>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct BoundImage {
    pub role: Role,
    /// As in `colour 0`, or the shader's name for it.
    pub slot: String,
    pub resource: Named,
    pub view: Option<Named>,
    pub shape: ImageShape,
    /// The format that it is used as.
    pub format: String,
    pub mip: u32,
    pub mips: u32,
    pub layer: u32,
    pub layers: u32,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct BoundSampler {
    pub resource: Named,
    /// In the API's own words.
    pub settings: Map<String, Value>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct BoundBuffer {
    pub resource: Named,
    pub offset: u64,
    pub bytes: u64,
    /// For texels or indices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

/// The fixed functions, whether they were set in a pipeline or by commands.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Graphics {
    pub topology: Topology,
    /// The stages that the API's own transform, lighting or texturing does, for want of a shader.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed_stages: Vec<Stage>,
    pub primitive_restart: bool,
    pub patch_points: Option<u32>,
    pub indices: Option<BoundBuffer>,
    pub attributes: Vec<VertexAttribute>,
    pub feedback: Vec<BoundBuffer>,
    pub clip_space: ClipSpace,
    /// These and the scissors count pixels from the top left of the target as it is shown.
    pub viewports: Vec<Viewport>,
    pub scissors: Vec<Rectangle>,
    pub rasterizer: Rasterizer,
    pub multisample: Multisample,
    /// Absent when the test is off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alpha_test: Option<AlphaTest>,
    pub depth: DepthTest,
    /// For front and back faces. Absent when the test is off.
    pub stencil: Option<[StencilTest; 2]>,
    /// One for each colour target.
    pub blends: Vec<Blend>,
    pub blend_constants: [Number; 4],
    pub logic_op: Option<String>,
    /// The pass, and the state that only this API has, in its own words.
    pub more: Map<String, Value>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
    LinesWithAdjacency,
    LineStripWithAdjacency,
    TrianglesWithAdjacency,
    TriangleStripWithAdjacency,
    Patches,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct VertexAttribute {
    pub location: u32,
    /// Absent if the shader does not read it.
    pub name: Option<String>,
    pub format: String,
    pub binding: u32,
    pub offset: u32,
    pub stride: u32,
    /// How many instances share a value. Absent if it goes by vertex.
    pub divisor: Option<u32>,
    pub buffer: Option<BoundBuffer>,
    /// Where its values come from, if they are in no buffer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClipSpace {
    /// Whether y grows towards the top of the target as it is shown, in the first viewport.
    pub y_is_up: bool,
    /// Whether the near plane is at z = -w, and not at 0.
    pub depth_from_minus_one: bool,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub x: Number,
    pub y: Number,
    pub width: Number,
    pub height: Number,
    pub depth: [Number; 2],
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

impl Rectangle {
    pub fn contains(&self, x: u32, y: u32) -> bool {
        let within =
            |at: u32, start: i32, size: u32| (0..i64::from(size)).contains(&(i64::from(at) - i64::from(start)));
        within(x, self.x, self.width) && within(y, self.y, self.height)
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct Rasterizer {
    pub discard: bool,
    /// `fill`, `line` or `point`.
    pub polygon_mode: String,
    pub cull_front: bool,
    pub cull_back: bool,
    /// As the target is shown.
    pub front_clockwise: bool,
    pub depth_clamp: bool,
    /// The constant factor, the clamp and the slope factor. Absent when it is off.
    pub depth_bias: Option<[Number; 3]>,
    pub line_width: Number,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq)]
pub struct Multisample {
    pub samples: u32,
    pub mask: u32,
    /// The least share of samples that are shaded apart. Absent when it is off.
    pub shading: Option<Number>,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq)]
pub struct AlphaTest {
    pub compare: Compare,
    pub reference: Number,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq)]
pub struct DepthTest {
    pub test: bool,
    pub write: bool,
    pub compare: Compare,
    pub bounds: Option<[Number; 2]>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilTest {
    pub compare: Compare,
    pub reference: u32,
    pub compare_mask: u32,
    pub write_mask: u32,
    pub on_fail: StencilOp,
    pub on_depth_fail: StencilOp,
    pub on_pass: StencilOp,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum StencilOp {
    Keep,
    Zero,
    Replace,
    IncrementAndClamp,
    DecrementAndClamp,
    Invert,
    IncrementAndWrap,
    DecrementAndWrap,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq)]
pub struct Blend {
    pub enabled: bool,
    pub colour: Equation,
    pub alpha: Equation,
    /// Some of `rgba`.
    pub write_mask: String,
}

/// The words are as in `src_alpha`, `one_minus_dst_color` and `reverse_subtract`.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq)]
pub struct Equation {
    pub source: String,
    pub operation: String,
    pub destination: String,
}
