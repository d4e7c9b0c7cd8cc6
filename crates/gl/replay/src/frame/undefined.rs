//! Follows which images have no contents: they were allocated without any, or invalidated.

use super::targets::Targets;
use framelens_gl_api::{Call, Command, Effect, Kind, Value, gl};
use framelens_gl_state::{Id, Key, State};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Undefined {
    /// The textures that no call has written since, and that no draw or shader could have.
    pub textures: BTreeSet<Key>,
    /// The contexts in which a null pointer is an offset into a buffer.
    unpacking: FxHashSet<Id>,
}

/// What a call does to an image's contents.
pub enum Loss {
    Allocated(Key),
    /// It may be one level or layer of it.
    Invalidated(Vec<Key>),
}

impl Undefined {
    pub fn follow(&mut self, targets: &Targets, state: &State, context: Id, call: &Call) -> Option<Loss> {
        use Command::*;
        let (original, effect) = (call.command.original(), call.command.effect());
        let allocates = match original {
            TexStorage1D | TexStorage2D | TexStorage3D | TextureStorage1D | TextureStorage2D | TextureStorage3D => true,
            TexImage1D | TexImage2D | TexImage3D => {
                [gl::TEXTURE_1D, gl::TEXTURE_2D, gl::TEXTURE_3D, gl::TEXTURE_2D_ARRAY].contains(&call.get(0))
                    && call.get::<u32>(1) == 0
                    && call.values.last() == Some(&Value::Word(0))
                    && !self.unpacking.contains(&context)
            }
            BindBuffer if call.get::<u32>(0) == gl::PIXEL_UNPACK_BUFFER => {
                _ = if call.get::<u32>(1) == 0 {
                    self.unpacking.remove(&context)
                } else {
                    self.unpacking.insert(context)
                };
                return None;
            }
            InvalidateFramebuffer | DiscardFramebufferEXT if call.get::<u32>(0) != gl::READ_FRAMEBUFFER => {
                // Stencil may share its image with a depth that is kept.
                let points = call.elements(2).filter(|&point| point != gl::STENCIL_ATTACHMENT);
                return Some(Loss::Invalidated(
                    points.filter_map(|point| targets.attached(state, context, point)).collect(),
                ));
            }
            _ => false,
        };
        if allocates {
            let key = targets.texture(state, context, call)?;
            self.textures.extend(Some(key).filter(|key| !targets.drawn_to.contains(key)));
            return Some(Loss::Allocated(key));
        } else if self.textures.is_empty() {
            return None;
        }
        let name = &call.command.definition().name;
        if matches!(effect, Effect::Copy | Effect::Clear) || name.starts_with("glEGLImage") {
            targets.texture(state, context, call).inspect(|key| _ = self.textures.remove(key));
        }
        // Any other use of its name may attach it, let a shader store to it, or delete it.
        let is_harmless =
            matches!(original, BindTexture | BindTextures | BindTextureUnit) || name.starts_with("glTextureParameter");
        for (kind, name) in call.names().filter(|&(kind, _)| kind == Kind::Texture && !is_harmless) {
            self.textures.remove(&state.key(context, kind, name));
        }
        None
    }
}
