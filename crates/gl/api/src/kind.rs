//! The kinds of object that have names.

use crate::gl;
use serde::Deserialize;

/// Each has names of its own. Their numbers are part of resource ids.
#[derive(Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Texture = 1,
    Buffer,
    Renderbuffer,
    /// Programs and shaders, which share their names.
    Program,
    Sampler,
    List,
    /// A program of ARB_vertex_program or ARB_fragment_program.
    AssemblyProgram,
    Framebuffer,
    VertexArray,
    ProgramPipeline,
    TransformFeedback,
    Query,
}

impl Kind {
    pub const ALL: [Kind; 12] = {
        use Kind::*;
        [
            Texture,
            Buffer,
            Renderbuffer,
            Program,
            Sampler,
            List,
            AssemblyProgram,
            Framebuffer,
            VertexArray,
            ProgramPipeline,
            TransformFeedback,
            Query,
        ]
    };

    /// Whether it belongs to a share group rather than to one context.
    pub fn is_shared(self) -> bool {
        self < Kind::Framebuffer
    }

    /// Whether a replay can give it the name that the program used.
    pub fn keeps_its_name(self) -> bool {
        matches!(self, Kind::List | Kind::AssemblyProgram)
    }

    /// The kind that a label's identifier or a copy's target stands for.
    pub fn of_identifier(identifier: u32) -> Kind {
        match identifier {
            gl::BUFFER | gl::BUFFER_OBJECT_EXT => Kind::Buffer,
            gl::RENDERBUFFER => Kind::Renderbuffer,
            gl::PROGRAM | gl::SHADER | gl::PROGRAM_OBJECT_EXT | gl::SHADER_OBJECT_EXT => Kind::Program,
            gl::SAMPLER => Kind::Sampler,
            gl::DISPLAY_LIST => Kind::List,
            gl::FRAMEBUFFER => Kind::Framebuffer,
            gl::VERTEX_ARRAY | gl::VERTEX_ARRAY_OBJECT_EXT => Kind::VertexArray,
            gl::PROGRAM_PIPELINE | gl::PROGRAM_PIPELINE_OBJECT_EXT => Kind::ProgramPipeline,
            gl::TRANSFORM_FEEDBACK => Kind::TransformFeedback,
            gl::QUERY | gl::QUERY_OBJECT_EXT => Kind::Query,
            _ => Kind::Texture,
        }
    }
}
