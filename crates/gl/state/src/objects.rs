//! Which objects exist.

use crate::{Id, List, Program, Shader, State, Storage};
use framelens_gl_api::{Call, Command, Effect, Kind, Type, gl};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An object by the program's name for it. A name that is deleted and made again gives the same key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Key {
    /// Its share group, or its context if its kind is not shared.
    pub scope: Id,
    pub kind: Kind,
    pub name: u32,
}

impl Key {
    /// The number that users know it by: its name, followed by two digits for its kind. Scopes after the first come
    /// in front. Renderbuffer 0 of a scope stands for the colour of the drawable with that id, and texture 0 for its depth.
    pub fn id(self) -> u64 {
        (self.scope.saturating_sub(1).wrapping_mul(10_000_000_000).wrapping_add(self.name.into()))
            .wrapping_mul(100)
            .wrapping_add(self.kind as u64)
    }

    pub fn of_id(id: u64) -> Option<Key> {
        let kind = *Kind::ALL.get((id % 100).checked_sub(1)? as usize)?;
        Some(Key { scope: id / 100 / 10_000_000_000 + 1, kind, name: (id / 100 % 10_000_000_000).try_into().ok()? })
    }
}

#[derive(Clone)]
pub struct Object {
    pub made_by: Command,
    /// What a texture, a query or an assembly program was first bound as, or zero.
    pub target: u32,
    pub label: Option<String>,
    /// Of a program pipeline.
    pub active_program: u32,
    pub shader: Option<Box<Shader>>,
    pub program: Option<Box<Program>>,
    pub list: Option<Arc<List>>,
    pub storage: Storage,
    /// The compressed blocks of a texture that its driver cannot read, by face and level.
    pub uploads: BTreeMap<(u32, u32), Arc<Vec<u8>>>,
}

impl Object {
    pub(crate) fn new(made_by: Command) -> Self {
        Object {
            made_by,
            target: 0,
            label: None,
            active_program: 0,
            shader: None,
            program: None,
            list: None,
            storage: Storage::Own,
            uploads: BTreeMap::new(),
        }
    }

    /// Whether it is a shader or a program that lasts only while it is in use, if it lasts at all.
    pub fn is_deleted(&self) -> bool {
        self.shader.as_ref().is_some_and(|one| one.is_deleted)
            || self.program.as_ref().is_some_and(|one| one.is_deleted)
    }
}

/// What a command does to the objects that it names.
#[derive(Clone, Copy, PartialEq)]
enum Life {
    Make,
    /// Older APIs make an object of any name that is bound, and so does EXT_direct_state_access.
    MakeIfNew,
    Delete,
    Other,
}

fn life(command: Command) -> Life {
    use Command::*;
    let (original, definition) = (command.original(), command.definition());
    match original {
        BindTexture | BindBuffer | BindBufferBase | BindBufferRange | BindFramebuffer | BindRenderbuffer
        | BindProgramARB | BeginQuery | BeginQueryIndexed | QueryCounter | TextureView | BindMultiTextureEXT
        | BindBufferOffsetEXT => Life::MakeIfNew,
        DeleteTextures
        | DeleteBuffers
        | DeleteRenderbuffers
        | DeleteSamplers
        | DeleteProgramsARB
        | DeleteFramebuffers
        | DeleteVertexArrays
        | DeleteProgramPipelines
        | DeleteTransformFeedbacks
        | DeleteQueries => Life::Delete,
        _ => match definition.parameters.as_slice() {
            [.., last]
                if last.output && matches!(last.element, Type::Name(_)) && definition.effect == Effect::State =>
            {
                Life::Make
            }
            [first, ..]
                if matches!(first.element, Type::Name(_))
                    && definition.effect != Effect::Ask
                    && definition.name.ends_with("EXT") =>
            {
                Life::MakeIfNew
            }
            _ => Life::Other,
        },
    }
}

pub(crate) fn follows(command: Command) -> bool {
    use Command::*;
    life(command) != Life::Other
        || matches!(command.original(), ObjectLabel | LabelObjectEXT | BindProgramPipeline | ActiveShaderProgram)
}

impl State {
    pub(crate) fn follow_objects(&mut self, context: Id, call: &Call) {
        let (life, original) = (life(call.command), call.command.original());
        if life != Life::Other {
            let takes_any_name =
                self.contexts.get(&context).is_none_or(|own| own.description.es || !own.description.core);
            for (kind, name) in call.names().filter(|&(kind, _)| kind != Kind::Program) {
                let key = self.key(context, kind, name);
                if life != Life::MakeIfNew {
                    self.objects.remove(&key);
                }
                if life == Life::Make || life == Life::MakeIfNew && (takes_any_name || self.objects.contains_key(&key))
                {
                    let object = self.objects.entry(key).or_insert_with(|| Object::new(call.command));
                    if object.target == 0 && matches!(kind, Kind::Texture | Kind::Query | Kind::AssemblyProgram) {
                        object.target = match call.named("target").unwrap_or(0) {
                            gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z => gl::TEXTURE_CUBE_MAP,
                            target => target,
                        };
                    }
                }
            }
        }
        match original {
            Command::ObjectLabel | Command::LabelObjectEXT => {
                let key = self.key(context, Kind::of_identifier(call.get(0)), call.get(1));
                self.objects
                    .entry(key)
                    .and_modify(|object| object.label = Some(call.text(3)).filter(|text| !text.is_empty()));
            }
            Command::ActiveShaderProgram => {
                let key = self.key(context, Kind::ProgramPipeline, call.get(0));
                self.objects.entry(key).and_modify(|pipeline| pipeline.active_program = call.get(1));
            }
            _ => {}
        }
    }
}
