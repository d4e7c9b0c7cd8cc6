//! Which objects a call is about to change.

use super::{Checkpoint, Extent};
use crate::Result;
use crate::executor::Executor;
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::{Call, Effect, Kind, Length, Type, Value, gl};
use framelens_gl_driver::{Driver, buffer_binding, texture_binding};
use framelens_gl_state::{Id, Key, is_compiled};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Nothing,
    /// The first object of this kind that the call names, or else the bound one.
    Of(Kind, Extent),
    /// Every object that it names.
    Named,
    /// The images of a framebuffer.
    Targets,
    /// It has a rule of its own.
    Other,
}

/// Parts of the names of commands that change an object. The first that matches wins.
#[rustfmt::skip]
const RULES: &[(&[&str], Change)] = {
    use {Change::*, Extent::*};
    &[
        (&["glDelete"], Named),
        (&["Mipmap"], Of(Kind::Texture, Whole)),
        (&["glGen", "glCreate", "glBindVertexArray", "glBindFramebuffer", "Barrier", "Subroutines"], Nothing),
        (&["glClearTex", "glInvalidateTex", "SubImage"], Of(Kind::Texture, Contents)),
        (&["InvalidateFramebuffer", "InvalidateSubFramebuffer", "InvalidateNamedFramebuffer", "Discard", "ClearNamedFramebuffer", "Blit"], Targets),
        (&["BufferData", "BufferSubData"], Of(Kind::Buffer, Contents)),
        (&["BufferStorage"], Of(Kind::Buffer, Whole)),
        (&["RenderbufferStorage"], Of(Kind::Renderbuffer, Whole)),
        (&["Framebuffer", "glDrawBuffer", "glReadBuffer"], Of(Kind::Framebuffer, Whole)),
        (&["TexParameter", "TextureParameter"], Of(Kind::Texture, Parameters)),
        (&["TexImage", "TextureImage", "TexStorage", "TextureStorage", "TexBuffer", "TextureBuffer", "TextureView"], Of(Kind::Texture, Whole)),
        (&["SamplerParameter"], Of(Kind::Sampler, Whole)),
        (&["Uniform", "BlockBinding"], Of(Kind::Program, Contents)),
        (&["ProgramString", "LocalParameter"], Of(Kind::AssemblyProgram, Whole)),
        (&["UseProgramStages", "ActiveShaderProgram"], Of(Kind::ProgramPipeline, Whole)),
        (&["glShaderSource", "glShaderBinary", "eShader", "tachShader", "Location", "Varyings", "ProgramParameteri", "glLink", "ProgramBinary"], Of(Kind::Program, Whole)),
        (&["TransformFeedbackBuffer"], Of(Kind::TransformFeedback, Whole)),
        (&["Pointer", "Interleaved", "ClientState", "ClientAttrib", "VertexArray", "AttribArray", "Format", "AttribBinding", "Divisor", "VertexBuffer"], Of(Kind::VertexArray, Whole)),
    ]
};

fn change_of(command: Command) -> Change {
    let (original, effect) = (command.original(), command.effect());
    let by_name =
        || RULES.iter().find(|(parts, _)| parts.iter().any(|part| original.name().contains(part))).map(|rule| rule.1);
    match original {
        AddedClientArrays => Change::Of(Kind::VertexArray, Extent::Whole),
        Begin | CopyPixels | Accum => Change::Targets,
        UseShaderProgramEXT => Change::Nothing,
        AddedBufferWrite
        | AddedTexels
        | AddedDestroyContext
        | BindBuffer
        | BindBufferBase
        | BindBufferRange
        | BindBufferOffsetEXT
        | BindBuffersBase
        | BindBuffersRange
        | BindImageTexture
        | BindImageTextures
        | BeginTransformFeedback
        | CallList
        | CallLists
        | NewList
        | DeleteLists
        | CopyImageSubData
        | CopyImageSubDataNV
        | BeginQuery
        | BeginQueryIndexed
        | QueryCounter
        | BeginConditionalRender
        | CreateProgram
        | CreateShader
        | CreateShaderProgramv
        | CreateShaderProgramEXT
        | PopAttrib => Change::Other,
        _ if original.name().starts_with("glGet") && effect == Effect::Copy || effect == Effect::Read => Change::Other,
        _ if effect == Effect::Draw => Change::Targets,
        _ if effect == Effect::Clear => by_name().unwrap_or(Change::Targets),
        _ if matches!(effect, Effect::State | Effect::Copy) => by_name().unwrap_or(Change::Nothing),
        _ => Change::Nothing,
    }
}

/// The driver's name for the object of a kind that a call acts on without naming it.
unsafe fn bound(driver: &Driver, kind: Kind, call: &Call) -> u32 {
    let target: u32 = call.named("writeTarget").or(call.named("target")).unwrap_or(0);
    let binding = match kind {
        Kind::Texture => {
            let is_face = (gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z).contains(&target);
            let Some(binding) = texture_binding(if is_face { gl::TEXTURE_CUBE_MAP } else { target }) else { return 0 };
            match call.named::<u32>("texunit") {
                Some(unit) => {
                    return Driver::ask(|out| {
                        driver.GetIntegerIndexedvEXT(binding, unit.wrapping_sub(gl::TEXTURE0), out)
                    }) as u32;
                }
                None => Some(binding),
            }
        }
        Kind::Buffer => buffer_binding(target),
        Kind::Renderbuffer => Some(gl::RENDERBUFFER_BINDING),
        Kind::Framebuffer if target == gl::READ_FRAMEBUFFER || call.command.original() == ReadBuffer => {
            return driver.read_framebuffer().1;
        }
        Kind::Framebuffer => Some(gl::FRAMEBUFFER_BINDING),
        Kind::VertexArray => Some(gl::VERTEX_ARRAY_BINDING),
        Kind::TransformFeedback => Some(gl::TRANSFORM_FEEDBACK_BINDING),
        Kind::AssemblyProgram => {
            return Driver::ask(|out| driver.GetProgramivARB(target, gl::PROGRAM_BINDING_ARB, out)) as u32;
        }
        _ => None,
    };
    binding.map_or(0, |binding| driver.unsigned(binding))
}

/// What a call acts on. Of two buffers or framebuffers, it writes to the second.
unsafe fn subject(executor: &Executor, driver: &Driver, kind: Kind, call: &Call) -> Key {
    let mut places = (0..call.values.len()).filter(|&place| call.kind(place) == Some(kind));
    let place = if matches!(kind, Kind::Buffer | Kind::Framebuffer) { places.next_back() } else { places.next() };
    match place {
        Some(place) => executor.key(kind, call.elements(place).next().unwrap_or(0)),
        None if kind == Kind::Program => executor.key(kind, executor.state.uniform_program(executor.current)),
        None => executor.recorded_key(kind, bound(driver, kind, call)),
    }
}

impl Checkpoint {
    fn change(&mut self, command: Command) -> Change {
        *self.changes[command as usize].get_or_insert_with(|| change_of(command))
    }

    pub(super) unsafe fn before(&mut self, executor: &mut Executor, context: Id, call: &Call) -> Result {
        let change = self.change(call.command);
        if call.command == AddedDestroyContext {
            return self.save_everything(executor, call.get(0), true);
        }
        let is_covered = |one: &framelens_gl_state::Context| {
            one.in_primitive || one.compiling.is_some() && is_compiled(call.command)
        };
        if change == Change::Nothing || executor.state.contexts.get(&context).is_none_or(is_covered) {
            return Ok(());
        }
        let driver = executor.make_current(context)?;
        match change {
            Change::Of(kind, extent) => {
                let key = subject(executor, &driver, kind, call);
                (kind == Kind::Framebuffer).then(|| self.drawn_to.remove(&key));
                self.save(executor, key, extent)?;
                // Shaders may write to it through a texture that is bound already.
                let buffers = call.names().filter(|named| kind == Kind::Texture && named.0 == Kind::Buffer);
                self.save_all(executor, buffers, Extent::Contents)
            }
            Change::Named => {
                self.drawn_to.clear();
                self.save_all(executor, call.names(), Extent::Whole)
            }
            Change::Targets => {
                self.save_targets(executor, &driver, subject(executor, &driver, Kind::Framebuffer, call))
            }
            _ => self.before_other(executor, &driver, call),
        }
    }

    unsafe fn before_other(&mut self, executor: &mut Executor, driver: &Driver, call: &Call) -> Result {
        let (context, target) = (executor.current, call.get::<u32>(0));
        let save = |this: &mut Self, executor: &mut Executor, kind, extent| {
            this.save(executor, subject(executor, driver, kind, call), extent)
        };
        match call.command.original() {
            AddedBufferWrite => self.save_all(executor, [(Kind::Buffer, call.get(0))], Extent::Contents),
            AddedTexels if matches!(target, gl::BACK | gl::DEPTH) => Ok(()),
            AddedTexels => self.save_all(executor, [(Kind::of_identifier(target), call.get(1))], Extent::Contents),
            BindBuffer if target == gl::ELEMENT_ARRAY_BUFFER => save(self, executor, Kind::VertexArray, Extent::Whole),
            BindBufferBase | BindBufferRange | BindBufferOffsetEXT | BindBuffersBase | BindBuffersRange => match target
            {
                gl::UNIFORM_BUFFER => Ok(()),
                gl::TRANSFORM_FEEDBACK_BUFFER => save(self, executor, Kind::TransformFeedback, Extent::Whole),
                _ => self.save_all(executor, call.names(), Extent::Contents),
            },
            BindImageTexture if call.get::<u32>(5) == gl::READ_ONLY => Ok(()),
            BindImageTexture | BindImageTextures => self.save_all(executor, call.names(), Extent::Contents),
            BeginTransformFeedback => {
                save(self, executor, Kind::TransformFeedback, Extent::Whole)?;
                self.save_bound_buffers(executor, driver, &framelens_gl_driver::keyframe::FEEDBACK_BUFFERS)
            }
            CopyImageSubData | CopyImageSubDataNV => self.save_all(executor, call.names().last(), Extent::Contents),
            CreateProgram | CreateShader | CreateShaderProgramv | CreateShaderProgramEXT => {
                self.save_all(executor, [(Kind::Program, call.result as u32)], Extent::Whole)
            }
            BeginQuery | BeginQueryIndexed | QueryCounter => {
                self.begun.extend(call.names().map(|(kind, name)| executor.key(kind, name)));
                Ok(())
            }
            // It may bring back the parameters of textures as they were before the frame.
            PopAttrib
                if self.start.contexts.get(&context).is_some_and(|one| !one.unqueried.attribute_masks.is_empty()) =>
            {
                let textures: Vec<_> = self
                    .start
                    .objects
                    .keys()
                    .filter(|key| **key == executor.key(Kind::Texture, key.name))
                    .copied()
                    .collect();
                textures.into_iter().try_for_each(|key| self.save(executor, key, Extent::Parameters))
            }
            BindBuffer | PopAttrib => Ok(()),
            NewList if call.get::<u32>(1) == gl::COMPILE => save(self, executor, Kind::List, Extent::Whole),
            // No query can be made until the list ends.
            NewList => self.save_everything(executor, context, false),
            DeleteLists => {
                let names = target..target.saturating_add(call.get::<i32>(1).max(0) as u32);
                let lists: Vec<_> = self
                    .start
                    .objects
                    .keys()
                    .filter(|key| key.kind == Kind::List && names.contains(&key.name))
                    .map(|key| (key.kind, key.name))
                    .collect();
                self.save_all(executor, lists, Extent::Whole)
            }
            CallList | CallLists if self.changes_objects(executor, call) => {
                self.save_everything(executor, context, false)
            }
            CallList | CallLists => {
                self.save_targets(executor, driver, subject(executor, driver, Kind::Framebuffer, call))
            }
            _ => self.before_reading(executor, driver, call),
        }
    }

    /// A call that reads pixels or a query's result, perhaps into a buffer.
    unsafe fn before_reading(&mut self, executor: &mut Executor, driver: &Driver, call: &Call) -> Result {
        let parameters = &call.command.definition().parameters;
        let binding = match parameters.iter().zip(&call.values).find(|(parameter, _)| parameter.output) {
            Some((_, Value::Omitted)) => return Ok(()),
            Some((parameter, _)) if parameter.length == Some(Length::QueryResult) => Some(gl::QUERY_BUFFER_BINDING),
            Some(_) => Some(gl::PIXEL_PACK_BUFFER_BINDING),
            None => None,
        };
        if parameters.iter().any(|parameter| parameter.element == Type::Name(Kind::Query)) {
            let query = subject(executor, driver, Kind::Query, call);
            (!self.begun.contains(&query)).then(|| self.save(executor, query, Extent::Whole)).transpose()?;
        }
        let buffer = binding.map_or_else(
            || subject(executor, driver, Kind::Buffer, call),
            |binding| executor.recorded_key(Kind::Buffer, driver.unsigned(binding)),
        );
        self.save(executor, buffer, Extent::Contents)
    }

    /// Whether called lists do more than draw and set the context's state.
    fn changes_objects(&mut self, executor: &Executor, call: &Call) -> bool {
        let lists = executor.state.objects.keys().filter(|key| **key == executor.key(Kind::List, key.name));
        let called = |call: &Call| match call.command {
            CallList => vec![executor.key(Kind::List, call.get(0))],
            _ => lists.clone().copied().collect(),
        };
        let (mut waiting, mut seen) = (called(call), FxHashSet::default());
        while let Some(key) = waiting.pop() {
            let list =
                executor.state.objects.get(&key).and_then(|object| object.list.as_ref()).filter(|_| seen.insert(key));
            for inner in list.into_iter().flat_map(|list| Call::all_in(&list.calls)).flatten() {
                match (inner.command, self.change(inner.command)) {
                    (CallList | CallLists, _) => waiting.extend(called(&inner)),
                    (AddedClientArrays | PopAttrib, _) | (_, Change::Nothing | Change::Targets) => {}
                    _ => return true,
                }
            }
        }
        false
    }
}
