//! Shaders as they were compiled, and programs as they were linked.

use super::Describer;
use super::objects::text;
use framelens_gl_api::{Call, Kind, Value, added, call};
use framelens_gl_state::{Linked, LinkedStage, Object, Program, ShaderCode};

impl Describer<'_> {
    pub(super) unsafe fn shader_or_program(&mut self, name: u32, object: &Object) {
        if let Some(shader) = &object.shader {
            self.put(call!(CreateShader(shader.stage)).returning(name));
            shader.compiled.iter().for_each(|code| self.code(name, code, true));
            // Specialising changes only the compiled code.
            let is_newer = |code: &&ShaderCode| matches!(code, ShaderCode::Glsl(_)) && shader.source != shader.compiled;
            shader.source.iter().filter(is_newer).for_each(|code| self.code(name, code, false));
        }
        object.program.iter().for_each(|program| self.program(name, program));
    }

    fn code(&mut self, shader: u32, code: &ShaderCode, compiles: bool) {
        match code {
            ShaderCode::Glsl(source) => {
                self.put(call!(ShaderSource(shader, 1, text(source).as_c_str(), Value::Word(0))));
                compiles.then(|| self.put(call!(CompileShader(shader))));
            }
            ShaderCode::Binary { format, bytes, entry_point, constants } => {
                self.put(call!(ShaderBinary(1, [shader].as_slice(), *format, &bytes[..], bytes.len())));
                let (ids, values): (Vec<_>, Vec<_>) = constants.iter().copied().unzip();
                if !entry_point.is_empty() {
                    self.put(call!(SpecializeShader(
                        shader,
                        text(entry_point).as_c_str(),
                        ids.len(),
                        ids.as_slice(),
                        values.as_slice()
                    )));
                }
            }
        }
    }

    fn settings(&mut self, program: u32, log: &[u8]) {
        for mut call in Call::all_in(log).flatten() {
            call.values[0] = Value::Word(program.into());
            self.put(call);
        }
    }

    /// The shader with this name, unless the driver has let it go.
    unsafe fn living_shader(&self, name: u32) -> Option<&framelens_gl_state::Shader> {
        let in_driver = self.names.to_driver(Kind::Program, name);
        let is_alive = self.driver.IsShader(in_driver) != 0 && self.names.to_program(Kind::Program, in_driver) == name;
        self.state.object(self.context, Kind::Program, name)?.shader.as_deref().filter(|_| is_alive)
    }

    unsafe fn program(&mut self, name: u32, program: &Program) {
        self.put(call!(CreateProgram()).returning(name));
        if let Some(linked) = &program.linked {
            self.link(name, linked);
            self.uniforms(name);
        }
        if program.linked.as_ref().is_none_or(|linked| linked.settings != program.settings) {
            self.settings(name, &program.settings);
        }
        for &shader in &program.attached {
            let Some(is_deleted) = self.living_shader(shader).map(|shader| shader.is_deleted) else { continue };
            self.put(call!(AttachShader(name, shader)));
            is_deleted.then(|| self.put(call!(DeleteShader(shader))));
        }
    }

    unsafe fn link(&mut self, name: u32, linked: &Linked) {
        let mut shaders = Vec::new();
        for (LinkedStage { stage, shader, code }, place) in linked.stages.iter().zip(0..) {
            let living = self.living_shader(*shader);
            let is_gone = self.overwrites || living.is_none_or(|living| living.compiled.as_ref() != Some(code));
            let is_taken = self.overwrites
                || *shader == 0
                || living.is_some()
                || self.state.object(self.context, Kind::Program, *shader).is_some_and(|other| other.program.is_some());
            // Drivers count these names up from one.
            let shader = if is_gone && is_taken { u32::MAX - place } else { *shader };
            if is_gone {
                self.put(call!(CreateShader(*stage)).returning(shader));
                self.code(shader, code, true);
            }
            self.put(call!(AttachShader(name, shader)));
            shaders.push((shader, is_gone));
        }
        self.settings(name, &linked.settings);
        self.put(call!(AddedInterface(name, added::to_json(&linked.interface).as_slice())));
        self.put(match &linked.binary {
            Some((format, bytes)) if shaders.is_empty() => call!(ProgramBinary(name, *format, &bytes[..], bytes.len())),
            _ => call!(LinkProgram(name)),
        });
        for (shader, is_gone) in shaders {
            self.put(call!(DetachShader(name, shader)));
            is_gone.then(|| self.put(call!(DeleteShader(shader))));
        }
    }
}
