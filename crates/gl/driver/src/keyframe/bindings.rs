//! What is bound to a context.

use super::Describer;
use super::containers::STAGES;
use super::textures::TARGETS;
use crate::{buffer_binding, texture_binding};
use framelens_gl_api::Command::*;
use framelens_gl_api::{Kind, Value, call, gl};
use std::ops::Range;

/// A target, and the state that holds its count of places and each place's buffer, start and size.
pub type IndexedTarget = [u32; 5];

#[rustfmt::skip]
pub const FEEDBACK_BUFFERS: IndexedTarget = [gl::TRANSFORM_FEEDBACK_BUFFER, gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING, gl::TRANSFORM_FEEDBACK_BUFFER_START, gl::TRANSFORM_FEEDBACK_BUFFER_SIZE];

/// Shaders can write to all but the first.
#[rustfmt::skip]
pub const SHADER_BUFFERS: [IndexedTarget; 3] = [
    [gl::UNIFORM_BUFFER, gl::MAX_UNIFORM_BUFFER_BINDINGS, gl::UNIFORM_BUFFER_BINDING, gl::UNIFORM_BUFFER_START, gl::UNIFORM_BUFFER_SIZE],
    [gl::SHADER_STORAGE_BUFFER, gl::MAX_SHADER_STORAGE_BUFFER_BINDINGS, gl::SHADER_STORAGE_BUFFER_BINDING, gl::SHADER_STORAGE_BUFFER_START, gl::SHADER_STORAGE_BUFFER_SIZE],
    [gl::ATOMIC_COUNTER_BUFFER, gl::MAX_ATOMIC_COUNTER_BUFFER_BINDINGS, gl::ATOMIC_COUNTER_BUFFER_BINDING, gl::ATOMIC_COUNTER_BUFFER_START, gl::ATOMIC_COUNTER_BUFFER_SIZE],
];

#[rustfmt::skip]
const BUFFER_TARGETS: [u32; 14] = [
    gl::ARRAY_BUFFER, gl::PIXEL_PACK_BUFFER, gl::PIXEL_UNPACK_BUFFER, gl::UNIFORM_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER,
    gl::SHADER_STORAGE_BUFFER, gl::ATOMIC_COUNTER_BUFFER, gl::DRAW_INDIRECT_BUFFER, gl::DISPATCH_INDIRECT_BUFFER,
    gl::PARAMETER_BUFFER, gl::QUERY_BUFFER, gl::TEXTURE_BUFFER, gl::COPY_READ_BUFFER, gl::COPY_WRITE_BUFFER,
];

impl Describer<'_> {
    /// Nothing if the context has no such binding.
    unsafe fn binding(&mut self, kind: Kind, pname: u32) -> Option<u32> {
        self.driver.answer(GetIntegerv, &[pname]).first().map(|&name| self.name(kind, name as i64 as u32))
    }

    pub(super) unsafe fn buffer_bindings(&mut self, targets: &[u32]) {
        for &target in targets {
            let name = buffer_binding(target).and_then(|pname| self.binding(Kind::Buffer, pname));
            name.inspect(|&name| self.put(call!(BindBuffer(target, name))));
        }
    }

    pub(super) unsafe fn indexed_buffers(&mut self, &[target, count, binding, start, size]: &IndexedTarget) {
        let driver = self.driver;
        let query = if driver.has(32, 30, &[]) { GetInteger64i_v } else { GetIntegeri_v };
        for index in 0..driver.unsigned(count) {
            let name = self.name(Kind::Buffer, driver.first(GetIntegeri_v, &[binding, index]));
            let ask = |pname| driver.answer(query, &[pname, index]).first().copied().unwrap_or(0.0);
            if name != 0 && ask(size) > 0.0 {
                self.put(call!(BindBufferRange(target, index, name, ask(start), ask(size))));
            } else if name != 0 || self.overwrites || index == 0 {
                self.put(call!(BindBufferBase(target, index, name)));
            }
        }
    }

    /// The textures of some units, and perhaps their parameters. It changes the active unit that the calls leave.
    pub(super) unsafe fn texture_bindings(&mut self, units: Range<u32>, writes_zeros: bool, with_parameters: bool) {
        let driver = self.driver;
        let (before, targets) = (driver.unsigned(gl::ACTIVE_TEXTURE), self.texture_targets());
        for unit in units {
            driver.ActiveTexture(gl::TEXTURE0 + unit);
            let mut is_active = false;
            for &target in &targets {
                let name = texture_binding(target).map_or(0, |pname| self.bound(Kind::Texture, pname));
                if name != 0 || writes_zeros || unit == 0 {
                    (!std::mem::replace(&mut is_active, true))
                        .then(|| self.put(call!(ActiveTexture(gl::TEXTURE0 + unit))));
                    self.put(call!(BindTexture(target, name)));
                    (with_parameters && (name != 0 || unit == 0)).then(|| self.texture_parameters(target));
                }
            }
        }
        driver.ActiveTexture(before);
    }

    pub(super) unsafe fn texture_targets(&self) -> Vec<u32> {
        let exists = |pname| !self.driver.answer(GetIntegerv, &[pname]).is_empty();
        TARGETS.into_iter().filter(|&target| texture_binding(target).is_some_and(exists)).collect()
    }

    unsafe fn units(&mut self) {
        let driver = self.driver;
        let (units, before) =
            (driver.unsigned(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS), driver.unsigned(gl::ACTIVE_TEXTURE));
        let clears_at_once = self.overwrites && driver.has(44, 0, &["ARB_multi_bind"]);
        if clears_at_once {
            self.put(call!(BindTextures(0, units, Value::Word(0))));
            self.put(call!(BindSamplers(0, units, Value::Word(0))));
        }
        let writes_zeros = self.overwrites && !clears_at_once;
        self.texture_bindings(0..units, writes_zeros, false);
        for unit in (0..units).filter(|_| driver.has(33, 30, &["ARB_sampler_objects"])) {
            driver.ActiveTexture(gl::TEXTURE0 + unit);
            let sampler = self.bound(Kind::Sampler, gl::SAMPLER_BINDING);
            (sampler != 0 || writes_zeros).then(|| self.put(call!(BindSampler(unit, sampler))));
        }
        driver.ActiveTexture(before);
        self.put(call!(ActiveTexture(before)));
        for unit in 0..driver.unsigned(gl::MAX_IMAGE_UNITS) {
            let ask = |pname| driver.first(GetIntegeri_v, &[pname, unit]);
            let name = self.name(Kind::Texture, ask(gl::IMAGE_BINDING_NAME));
            if name != 0 {
                let [level, layered, layer] =
                    [gl::IMAGE_BINDING_LEVEL, gl::IMAGE_BINDING_LAYERED, gl::IMAGE_BINDING_LAYER].map(ask);
                self.put(call!(BindImageTexture(
                    unit,
                    name,
                    level,
                    layered,
                    layer,
                    ask(gl::IMAGE_BINDING_ACCESS),
                    ask(gl::IMAGE_BINDING_FORMAT)
                )));
            } else if self.overwrites {
                self.put(call!(BindImageTexture(unit, 0, 0, false, 0, gl::READ_ONLY, gl::R32UI)));
            }
        }
    }

    unsafe fn programs_in_use(&mut self) {
        let driver = self.driver;
        self.binding(Kind::ProgramPipeline, gl::PROGRAM_PIPELINE_BINDING)
            .inspect(|&name| self.put(call!(BindProgramPipeline(name))));
        let program = self.bound(Kind::Program, gl::CURRENT_PROGRAM);
        self.put(call!(UseProgram(program)));
        for (stage, _) in STAGES {
            let chosen = driver.chosen_subroutines(stage);
            (!chosen.is_empty())
                .then(|| self.put(call!(UniformSubroutinesuiv(stage, chosen.len(), chosen.as_slice()))));
        }
    }

    pub(super) unsafe fn bindings(&mut self) {
        self.units();
        SHADER_BUFFERS.iter().for_each(|target| self.indexed_buffers(target));
        if self.has_feedback_objects() {
            let name = self.bound(Kind::TransformFeedback, gl::TRANSFORM_FEEDBACK_BINDING);
            self.put(call!(BindTransformFeedback(gl::TRANSFORM_FEEDBACK, name)));
        }
        self.buffer_bindings(&BUFFER_TARGETS);
        self.binding(Kind::Renderbuffer, gl::RENDERBUFFER_BINDING)
            .inspect(|&name| self.put(call!(BindRenderbuffer(gl::RENDERBUFFER, name))));
        self.programs_in_use();
    }

    pub(super) unsafe fn container_bindings(&mut self) {
        self.binding(Kind::Framebuffer, gl::FRAMEBUFFER_BINDING)
            .inspect(|&name| self.put(call!(BindFramebuffer(gl::FRAMEBUFFER, name))));
        if self.driver.has_read_framebuffer {
            let name = self.bound(Kind::Framebuffer, gl::READ_FRAMEBUFFER_BINDING);
            self.put(call!(BindFramebuffer(gl::READ_FRAMEBUFFER, name)));
        }
        self.vertex_array_binding();
    }

    pub(super) unsafe fn vertex_array_binding(&mut self) -> u32 {
        let name = self.has_vertex_arrays().then(|| self.bound(Kind::VertexArray, gl::VERTEX_ARRAY_BINDING));
        name.inspect(|&name| self.put(call!(BindVertexArray(name)))).unwrap_or(0)
    }
}

impl crate::Driver {
    /// The subroutines that a stage has been given. `glUseProgram` forgets them.
    pub(crate) unsafe fn chosen_subroutines(&self, stage: u32) -> Vec<u32> {
        if !self.has(40, 0, &["ARB_shader_subroutine"]) {
            return Vec::new();
        }
        let program = match (self.unsigned(gl::CURRENT_PROGRAM), self.unsigned(gl::PROGRAM_PIPELINE_BINDING)) {
            (0, 0) => return Vec::new(),
            (0, pipeline) => self.first(GetProgramPipelineiv, &[pipeline, stage]),
            (program, _) => program,
        };
        let count = self.first(GetProgramStageiv, &[program, stage, gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS]);
        (0..count).map(|location| self.first(GetUniformSubroutineuiv, &[stage, location])).collect()
    }
}
