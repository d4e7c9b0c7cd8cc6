//! What objects are called.

use crate::frame::{Frame, default_texture};
use crate::{Result, bad_request};
use framelens_gl_api::{Kind, enum_name};
use framelens_gl_state::Key;
use framelens_inspect::refusals;
use framelens_query::{Failure, Named, ResourceId, ShaderId};

impl Frame {
    pub fn named(&self, key: Key) -> Named {
        let object = self.objects.get(&key);
        let (kind, noun) = match key.kind {
            Kind::Texture => ("image", "texture"),
            Kind::Renderbuffer => ("image", "renderbuffer"),
            Kind::Buffer => ("buffer", "buffer"),
            Kind::Program if object.is_some_and(|object| object.shader.is_some()) => ("shader", "shader"),
            Kind::Program => ("program", "program"),
            Kind::AssemblyProgram => ("shader", "assembly program"),
            Kind::Sampler => ("sampler", "sampler"),
            Kind::List => ("display_list", "display list"),
            Kind::Framebuffer => ("framebuffer", "framebuffer"),
            Kind::VertexArray => ("vertex_array", "vertex array"),
            Kind::ProgramPipeline => ("program_pipeline", "program pipeline"),
            Kind::TransformFeedback => ("transform_feedback", "transform feedback"),
            Kind::Query => ("query", "query"),
        };
        let scope = if key.scope > 1 { format!(" of context {}", key.scope) } else { String::new() };
        let unlabelled = || match (key.kind, key.name, default_texture(key)) {
            (Kind::Renderbuffer, 0, _) => format!("window {}", key.scope),
            (Kind::Texture, 0, _) => format!("depth of window {}", key.scope),
            (.., Some(target)) => format!("default {}{scope}", enum_name("TextureTarget", target)),
            _ => format!("GL {noun} {}{scope}", key.name),
        };
        let name = object.and_then(|object| object.label.clone()).unwrap_or_else(unlabelled);
        Named { id: ResourceId(key.id()), name, kind: kind.into() }
    }

    pub fn shader_name(&self, id: ShaderId) -> String {
        id.name(Key::of_id(id.object.0).map_or(String::new(), |key| self.named(key).name))
    }

    /// Of an object or a window that exists at some time in the frame.
    pub fn key(&self, id: ResourceId) -> Result<Key> {
        let exists = |key: &Key| match key.kind {
            Kind::Texture | Kind::Renderbuffer if key.name == 0 => self.drawables.contains_key(&key.scope),
            _ => self.objects.contains_key(key) || default_texture(*key).is_some(),
        };
        Key::of_id(id.0).filter(exists).ok_or_else(|| {
            bad_request(format!(
                "there is no resource {id} in frame {}: `resources` lists the ids, which are not GL's names",
                self.number
            ))
        })
    }

    pub fn buffer_key(&self, id: ResourceId) -> Result<Key> {
        self.key(id).and_then(|key| if key.kind == Kind::Buffer { Ok(key) } else { Err(self.is_not(key, "a buffer")) })
    }

    pub fn is_not(&self, key: Key, wanted: &str) -> Failure {
        refusals::wrong_kind(&self.named(key), wanted)
    }
}
