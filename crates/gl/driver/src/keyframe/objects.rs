//! Makes each kind of object, in an order in which each finds those that it names.

use super::Describer;
use crate::Driver;
use crate::pixels::UNPACK;
use framelens_gl_api::{Call, Command, Kind, Value, call, gl};
use framelens_gl_state::{Key, Object};
use std::ffi::CString;

/// A buffer's contents come in pieces, so that one which is partly changed shares the rest.
const PIECE_BYTES: u64 = 16 << 20;

pub(super) fn text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// The commands that make, test and delete names of a kind, and what `glObjectLabel` and `glLabelObjectEXT` call it.
fn commands(kind: Kind) -> (Option<Command>, Command, Command, [u32; 2]) {
    use Command::*;
    match kind {
        Kind::Texture => (Some(GenTextures), IsTexture, DeleteTextures, [gl::TEXTURE; 2]),
        Kind::Buffer => (Some(GenBuffers), IsBuffer, DeleteBuffers, [gl::BUFFER, gl::BUFFER_OBJECT_EXT]),
        Kind::Renderbuffer => (Some(GenRenderbuffers), IsRenderbuffer, DeleteRenderbuffers, [gl::RENDERBUFFER; 2]),
        Kind::Program => (None, IsProgram, DeleteProgram, [gl::PROGRAM, gl::PROGRAM_OBJECT_EXT]),
        Kind::Sampler => (Some(GenSamplers), IsSampler, DeleteSamplers, [gl::SAMPLER; 2]),
        Kind::List => (None, IsList, DeleteLists, [gl::DISPLAY_LIST; 2]),
        Kind::AssemblyProgram => (None, IsProgramARB, DeleteProgramsARB, [0; 2]),
        Kind::Framebuffer => (Some(GenFramebuffers), IsFramebuffer, DeleteFramebuffers, [gl::FRAMEBUFFER; 2]),
        Kind::VertexArray => {
            (Some(GenVertexArrays), IsVertexArray, DeleteVertexArrays, [gl::VERTEX_ARRAY, gl::VERTEX_ARRAY_OBJECT_EXT])
        }
        Kind::ProgramPipeline => (
            Some(GenProgramPipelines),
            IsProgramPipeline,
            DeleteProgramPipelines,
            [gl::PROGRAM_PIPELINE, gl::PROGRAM_PIPELINE_OBJECT_EXT],
        ),
        Kind::TransformFeedback => {
            (Some(GenTransformFeedbacks), IsTransformFeedback, DeleteTransformFeedbacks, [gl::TRANSFORM_FEEDBACK; 2])
        }
        Kind::Query => (Some(GenQueries), IsQuery, DeleteQueries, [gl::QUERY, gl::QUERY_OBJECT_EXT]),
    }
}

impl super::Keyframe {
    /// Writes the call that deletes an object.
    pub fn delete(&mut self, context: u64, Key { kind, name, .. }: Key, object: &Object) {
        let names = [name];
        let call = match kind {
            Kind::Program if object.shader.is_some() => call!(DeleteShader(name)),
            Kind::Program => call!(DeleteProgram(name)),
            Kind::List => call!(DeleteLists(name, 1)),
            _ => Call::new(commands(kind).2, &[&1, &names.as_slice()]),
        };
        self.put(context, call);
    }

    /// Sorts objects by this, and each comes after those that it names.
    pub fn order(key: Key, object: &Object) -> impl Ord + use<> {
        let rank = match key.kind {
            Kind::Buffer => 0,
            Kind::List => 20,
            kind => kind as u32,
        };
        (rank, matches!(object.storage, framelens_gl_state::Storage::ViewOf(_)), object.program.is_some(), key)
    }
}

impl Describer<'_> {
    /// Sets what the calls that make objects rely on.
    pub unsafe fn prelude(&mut self) {
        self.out.about(0, false);
        self.plain_unpacking();
        for (pname, plain) in crate::pixels::TRANSFER.into_iter().filter(|_| self.driver.compatibility) {
            self.put(call!(PixelTransferf(pname, plain)));
        }
        self.put(call!(ActiveTexture(gl::TEXTURE0)));
    }

    pub(super) unsafe fn plain_unpacking(&mut self) {
        for (pname, _) in UNPACK.values(self.driver) {
            self.put(call!(PixelStorei(pname, pname == gl::UNPACK_ALIGNMENT)));
        }
        if self.driver.has_pixel_buffers {
            self.put(call!(BindBuffer(gl::PIXEL_UNPACK_BUFFER, 0)));
        }
    }

    /// Those of the share group, or else those of the context.
    pub(super) unsafe fn all_objects(&mut self, shared: bool) {
        self.prelude();
        let (state, group) = (self.state, self.key(Kind::Texture, 0).scope);
        for ((_, name), source) in state.includes.iter().filter(|((scope, _), _)| shared && *scope == group) {
            let (name, source) = (text(name), text(source));
            self.put(call!(NamedStringARB(
                gl::SHADER_INCLUDE_ARB,
                name.count_bytes(),
                name.as_c_str(),
                source.count_bytes(),
                source.as_c_str()
            )));
        }
        let is_here = |key: &Key| key.kind.is_shared() == shared && *key == self.key(key.kind, key.name);
        let mut objects: Vec<_> = state.objects.iter().filter(|(key, _)| is_here(key)).collect();
        objects.sort_by_key(|&(&key, object)| super::Keyframe::order(key, object));
        objects.into_iter().for_each(|(&key, _)| self.object(key));
    }

    /// Makes an object as it is now.
    pub unsafe fn object(&mut self, key @ Key { kind, name, .. }: Key) {
        let Some(object) = self.state.objects.get(&key) else { return };
        let (generate, test, _, identifiers) = commands(kind);
        let in_driver = self.names.to_driver(kind, name);
        self.out.about(key.id(), false);
        if let Some(generate) = generate {
            self.put(Call::new(generate, &[&1, &[name].as_slice()]));
        }
        let test = if object.shader.is_some() { Command::IsShader } else { test };
        // A name that was never bound has no object yet, and one that was deleted may now be another's.
        let exists = kind == Kind::ProgramPipeline || self.driver.invoke(test, &[in_driver.into()]) != 0;
        if !exists || self.names.to_program(kind, in_driver) != name {
            return;
        }
        match kind {
            Kind::Buffer => self.buffer(name, true),
            Kind::Texture => self.texture(name, object),
            Kind::Renderbuffer => self.renderbuffer(name),
            Kind::Sampler => self.sampler(name),
            Kind::Program => self.shader_or_program(name, object),
            Kind::AssemblyProgram => self.assembly_program(name, object.target),
            Kind::List => self.list(name, object),
            Kind::Framebuffer => self.framebuffer(name),
            Kind::VertexArray => self.vertex_array(name),
            Kind::ProgramPipeline => self.pipeline(name),
            Kind::TransformFeedback => self.transform_feedback(name),
            Kind::Query => self.query(name, object.target),
        }
        if let Some(label) = object.label.as_deref().map(text) {
            let identifiers = if object.shader.is_some() { [gl::SHADER, gl::SHADER_OBJECT_EXT] } else { identifiers };
            let (length, label) = (label.count_bytes(), label.as_c_str());
            self.put(match self.driver.has_debug_output {
                true => call!(ObjectLabel(identifiers[0], name, length, label)),
                false => call!(LabelObjectEXT(identifiers[1], name, length, label)),
            });
        }
    }

    /// Fills a buffer, a texture or a renderbuffer that exists, or sets a program's uniforms.
    pub unsafe fn contents(&mut self, key @ Key { kind, name, .. }: Key) {
        let Some(object) = self.state.objects.get(&key) else { return };
        match kind {
            Kind::Buffer => self.buffer(name, false),
            Kind::Texture => self.texture_contents(name, object),
            Kind::Renderbuffer => self.renderbuffer_contents(name),
            Kind::Program => self.uniforms(name),
            _ => {}
        }
    }

    unsafe fn buffer(&mut self, name: u32, is_new: bool) {
        let (driver, buffer) = (self.driver, self.names.to_driver(Kind::Buffer, name));
        let ask = |pname| driver.buffer_parameter(buffer, pname);
        let (size, none) = (ask(gl::BUFFER_SIZE), Value::Word(0));
        self.put(call!(BindBuffer(gl::ARRAY_BUFFER, name)));
        if !driver.has(44, 0, &["ARB_buffer_storage", "EXT_buffer_storage"]) || ask(gl::BUFFER_IMMUTABLE_STORAGE) == 0 {
            self.put(call!(BufferData(gl::ARRAY_BUFFER, size, none, ask(gl::BUFFER_USAGE))));
        } else if is_new {
            let flags = ask(gl::BUFFER_STORAGE_FLAGS) as u32 | gl::DYNAMIC_STORAGE_BIT;
            self.put(call!(BufferStorage(gl::ARRAY_BUFFER, size, none, flags)));
        }
        for offset in (0..size).step_by(PIECE_BYTES as usize) {
            let bytes = (size - offset).min(PIECE_BYTES) as usize;
            match driver.read_buffer(buffer, offset, bytes) {
                Some(piece) => self.put_alone(
                    self.key(Kind::Buffer, name),
                    call!(BufferSubData(gl::ARRAY_BUFFER, offset, bytes, piece.as_slice())),
                ),
                // Nothing can use it before its unmap, at which it is recorded whole.
                None if ask(gl::BUFFER_MAPPED) != 0 => {}
                None => self.lack("the contents of a buffer that cannot be read"),
            }
        }
    }

    unsafe fn list(&mut self, name: u32, object: &Object) {
        let Some(list) = &object.list else { return };
        if list.read_buffers {
            self.lack("the indices or pixels that a display list took from a buffer");
        }
        self.put(call!(NewList(name, gl::COMPILE)));
        self.out.log(self.context).extend(&list.calls);
        self.put(call!(EndList()));
    }

    pub(super) unsafe fn assembly_program(&mut self, name: u32, target: u32) {
        let driver = self.driver;
        let ask = |pname| Driver::ask(|out| driver.GetProgramivARB(target, pname, out)) as u32;
        let before = ask(gl::PROGRAM_BINDING_ARB);
        driver.BindProgramARB(target, name);
        self.put(call!(BindProgramARB(target, name)));
        let mut source = vec![0u8; ask(gl::PROGRAM_LENGTH_ARB) as usize];
        if !source.is_empty() {
            driver.GetProgramStringARB(target, gl::PROGRAM_STRING_ARB, source.as_mut_ptr().cast());
            self.put(call!(ProgramStringARB(target, gl::PROGRAM_FORMAT_ASCII_ARB, source.len(), source.as_slice())));
            for index in 0..ask(gl::MAX_PROGRAM_LOCAL_PARAMETERS_ARB) {
                self.copy_unless(
                    Command::GetProgramLocalParameterfvARB,
                    Command::ProgramLocalParameter4fvARB,
                    &[target, index],
                    &[0.0; 4],
                );
            }
        }
        driver.BindProgramARB(target, before);
    }
}
