//! Display lists, kept as the calls that they were compiled from, since no query reads one.

use crate::{Id, Key, Object, State};
use framelens_gl_api::{Call, Command, Effect, Kind, Length, Type, Value, gl};
use std::sync::Arc;

/// Names are reserved in ranges, which may be far larger than what is ever used.
const RESERVED_AT_ONCE: u32 = 1 << 16;

#[derive(Default, Clone)]
pub struct List {
    /// A log. It holds the pixel-store state and the client arrays that the calls were compiled under, so compiling
    /// it again changes those.
    pub calls: Vec<u8>,
    /// A call took indices or pixels from a buffer, which the log lacks.
    pub read_buffers: bool,
}

#[derive(Clone)]
pub struct Compiling {
    pub name: u32,
    pub executes: bool,
    pub list: List,
}

/// Whether a command goes into a display list. The others act at once.
pub fn is_compiled(command: Command) -> bool {
    use Command::*;
    const AT_ONCE: [&str; 22] = [
        "glGen",
        "glCreate",
        "glDelete",
        "Pointer",
        "ClientState",
        "ClientAttrib",
        "VertexArray",
        "VertexAttribArray",
        "VertexBuffer",
        "BufferData",
        "BufferSubData",
        "BufferStorage",
        "glBindBuffer",
        "Renderbuffer",
        "glFramebuffer",
        "glNamedFramebuffer",
        "Label",
        "glPixelStore",
        "tachShader",
        "DataLocation",
        "AttribFormat",
        "glVertexBinding",
    ];
    let (original, definition) = (command.original(), command.original().definition());
    let is_made =
        definition.parameters.iter().any(|one| one.output) || matches!(definition.returns, Some(Type::Name(_)));
    matches!(definition.effect, Effect::State | Effect::Draw | Effect::Clear | Effect::Copy)
        && !is_made
        && !AT_ONCE.iter().any(|part| definition.name.contains(part))
        && !matches!(
            original,
            NewList
                | EndList
                | Flush
                | Finish
                | RenderMode
                | ClientActiveTexture
                | InterleavedArrays
                | BindFramebuffer
                | ShaderSource
                | CompileShader
                | LinkProgram
                | BindAttribLocation
                | ProgramBinary
                | TransformFeedbackVaryings
                | BindProgramPipeline
                | PushDebugGroup
                | PopDebugGroup
                | DebugMessageInsert
                | PrimitiveRestartIndex
                | VertexAttribBinding
        )
}

impl Compiling {
    pub(crate) fn add(&mut self, call: &Call) {
        let is_client_state = matches!(call.command.original(), Command::AddedPixelStore | Command::AddedClientArrays);
        if is_client_state || is_compiled(call.command) {
            let parameters = &call.command.definition().parameters;
            self.list.read_buffers |= parameters.iter().zip(&call.values).any(|pair| match (pair.0.length, pair.1) {
                (Some(Length::Indices | Length::Indirect), Value::Word(_)) => true,
                (Some(Length::Image | Length::Compressed | Length::PixelMap), &Value::Word(offset)) => offset != 0,
                _ => false,
            });
            call.append_to(&mut self.list.calls);
        }
    }
}

impl State {
    pub(crate) fn follow_lists(&mut self, id: Id, call: &Call) {
        let key = self.key(id, Kind::List, 0);
        let Some(context) = self.contexts.get_mut(&id) else { return };
        match call.command {
            Command::NewList if context.compiling.is_none() && call.get::<u32>(0) != 0 => {
                let mode = Some(call.get(1)).filter(|mode| matches!(*mode, gl::COMPILE | gl::COMPILE_AND_EXECUTE));
                context.compiling = mode.map(|mode| Compiling {
                    name: call.get(0),
                    executes: mode != gl::COMPILE,
                    list: List::default(),
                });
            }
            Command::EndList => {
                if let Some(Compiling { name, list, executes }) = context.compiling.take() {
                    context.in_primitive &= executes;
                    self.objects.entry(Key { name, ..key }).or_insert_with(|| Object::new(Command::NewList)).list =
                        Some(Arc::new(list));
                }
            }
            Command::GenLists if call.result != 0 => {
                for name in (call.result as u32..=u32::MAX).take(call.get::<u32>(0).min(RESERVED_AT_ONCE) as usize) {
                    self.objects.insert(Key { name, ..key }, Object::new(call.command));
                }
            }
            Command::DeleteLists => {
                let names = call.get::<u32>(0)..call.get::<u32>(0).saturating_add(call.get::<i32>(1).max(0) as u32);
                if names.len() > self.objects.len() {
                    self.objects.retain(|one, _| Key { name: 0, ..*one } != key || !names.contains(&one.name));
                } else {
                    names.for_each(|name| _ = self.objects.remove(&Key { name, ..key }));
                }
            }
            _ => {}
        }
    }
}
