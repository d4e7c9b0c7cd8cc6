//! Questions about the inside of one frame. Each has one answer, and some an attachment of bytes.

mod advice;
mod costs;
mod events;
mod experiments;
mod history;
mod images;
mod profile;
mod resources;
mod shaders;
mod state;
mod survey;
mod tables;

pub use advice::*;
pub use costs::*;
pub use events::*;
pub use experiments::*;
pub use history::*;
pub use images::*;
pub use profile::*;
pub use resources::*;
pub use shaders::*;
pub use state::*;
pub use survey::*;
pub use tables::*;

use crate::{Compiled, EventId, EventRange, ResourceId, ShaderId, ShaderSource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whatever is asked `at` an event is shown as it is just after that event.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[serde(tag = "view", rename_all = "snake_case", deny_unknown_fields)]
pub enum View {
    /// The events that match, with the groups and passes around them. With no filter, the actions.
    Events {
        frame: u32,
        #[serde(default)]
        filter: Option<String>,
        /// With no filter, every event.
        #[serde(default)]
        all: bool,
    },
    Call {
        at: EventId,
    },
    State {
        at: EventId,
    },
    Resources {
        frame: u32,
    },
    Resource {
        frame: u32,
        id: ResourceId,
    },
    /// The range and histogram of a part of an image.
    Texture {
        at: EventId,
        #[serde(default)]
        part: Part,
    },
    Texel {
        at: EventId,
        #[serde(default)]
        part: Part,
        x: u32,
        y: u32,
    },
    /// The attachment is the file.
    Save {
        at: EventId,
        #[serde(default)]
        part: Part,
        format: FileFormat,
        #[serde(default)]
        display: Display,
        #[serde(default)]
        overlay: Option<Overlay>,
    },
    Buffer {
        at: EventId,
        resource: ResourceId,
        /// By default, the start of the range that the event binds, or else of the buffer.
        #[serde(default)]
        offset: Option<u64>,
        #[serde(default)]
        bytes: Option<u64>,
        /// GLSL members or structures. By default, the type that the event's shaders give the buffer.
        #[serde(default)]
        layout: Option<String>,
        #[serde(default)]
        rows: Rows,
        #[serde(default)]
        format: BufferFormat,
    },
    Mesh {
        at: EventId,
        #[serde(default)]
        stage: MeshStage,
        /// Counted from the draw's first.
        #[serde(default)]
        instance: u32,
        #[serde(default)]
        rows: Rows,
        #[serde(default)]
        format: MeshFormat,
    },
    Shader {
        frame: u32,
        id: ShaderId,
        /// Picks an entry point where the shader has several.
        #[serde(default)]
        stage: Option<Stage>,
        #[serde(default)]
        form: ShaderForm,
    },
    /// The history of a pixel from the start of the frame.
    Pixel {
        at: EventId,
        #[serde(default)]
        part: Part,
        x: u32,
        y: u32,
    },
    /// What the validation layer says about the frame.
    Messages {
        frame: u32,
    },
    Profile {
        frame: u32,
        /// How often each time is taken, after a warm-up.
        #[serde(default)]
        repeats: Option<u32>,
        /// Events to measure as one.
        #[serde(default)]
        selection: Vec<EventRange>,
        /// Hardware counters to read, by part of their names.
        #[serde(default)]
        counters: Vec<String>,
        #[serde(default)]
        cost: CostSource,
        #[serde(default)]
        format: ProfileFormat,
    },
    /// A shader's instructions, as a compiler gives them.
    Listing {
        frame: u32,
        id: ShaderId,
        #[serde(default)]
        stage: Option<Stage>,
        #[serde(default)]
        cost: CostSource,
    },
    /// Checks a replacement for a shader.
    Compile {
        frame: u32,
        id: ShaderId,
        source: ShaderSource,
    },
    /// Runs the frame with and without the request's edits. With none, it searches for each pass's bottleneck.
    Experiment {
        frame: u32,
        #[serde(default)]
        rounds: Option<u32>,
    },
    /// Looks for faults and waste in the frame.
    Advice {
        frame: u32,
        /// How often each gain is timed. With 0, none is.
        #[serde(default)]
        rounds: Option<u32>,
    },
    /// What each event is given and what it writes, for comparing frames.
    Survey {
        frame: u32,
        /// One event alone, with every element of its arrays, every mip of its textures, and what its outputs held.
        #[serde(default)]
        only: Option<EventId>,
    },
    /// A part of an image as it is stored, with the way to read it.
    Texels {
        at: EventId,
        #[serde(default)]
        part: Part,
    },
}

impl View {
    pub fn frame(&self) -> u32 {
        use View::*;
        match self {
            Events { frame, .. } | Resources { frame } | Resource { frame, .. } | Shader { frame, .. } => *frame,
            Messages { frame } | Profile { frame, .. } | Listing { frame, .. } => *frame,
            Compile { frame, .. } | Experiment { frame, .. } | Advice { frame, .. } | Survey { frame, .. } => *frame,
            Call { at } | State { at } | Texture { at, .. } | Texel { at, .. } | Save { at, .. } => at.frame,
            Buffer { at, .. } | Mesh { at, .. } | Pixel { at, .. } | Texels { at, .. } => at.frame,
        }
    }
}

/// The answer to the [`View`] of the same name.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Events(EventList),
    Call(CallDetails),
    State(Box<PipelineState>),
    Resources(ResourceList),
    Resource(ResourceDetails),
    Texture(TextureSummary),
    Texel(TexelValue),
    Save(Saved),
    Buffer(BufferTable),
    Mesh(MeshTable),
    Shader(ShaderText),
    Pixel(PixelHistory),
    Messages(MessageList),
    Profile(Box<Profile>),
    Listing(Listing),
    Compile(Compiled),
    Experiment(Box<Experiment>),
    Advice(Advice),
    Survey(Survey),
    Texels(Texels),
}
