//! Shaders as they were compiled, and programs as they were linked. Both may have changed or gone since.

use crate::{Id, Key, Object, State};
use framelens_gl_api::added::Interface;
use framelens_gl_api::{Call, Command, Kind, gl};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, PartialEq, Debug)]
pub enum ShaderCode {
    Glsl(Arc<str>),
    /// From `glShaderBinary`. SPIR-V also has its entry point, and its constants' ids and values.
    Binary {
        format: u32,
        bytes: Arc<[u8]>,
        entry_point: String,
        constants: Vec<(u32, u32)>,
    },
}

#[derive(Clone, Default)]
pub struct Shader {
    /// As in `GL_VERTEX_SHADER`.
    pub stage: u32,
    pub source: Option<ShaderCode>,
    pub compiled: Option<ShaderCode>,
    /// It lasts only while it is attached.
    pub is_deleted: bool,
}

#[derive(Clone, Default)]
pub struct Program {
    pub attached: Vec<u32>,
    /// A log of the calls that take effect at the next link, such as `glBindAttribLocation`.
    pub settings: Vec<u8>,
    /// The last link that succeeded.
    pub linked: Option<Arc<Linked>>,
    /// It lasts only while it is in use.
    pub is_deleted: bool,
}

#[derive(Clone, Default)]
pub struct Linked {
    /// None for a binary that came from another run.
    pub stages: Vec<LinkedStage>,
    /// As in [`Program::settings`]. Its calls may name another program.
    pub settings: Vec<u8>,
    /// The format and bytes that were given to `glProgramBinary`.
    pub binary: Option<(u32, Arc<[u8]>)>,
    pub interface: Interface,
}

#[derive(Clone)]
pub struct LinkedStage {
    pub stage: u32,
    /// The name that the shader had, or zero.
    pub shader: u32,
    pub code: ShaderCode,
}

pub(crate) fn follows(command: Command) -> bool {
    use Command::*;
    matches!(
        command.original(),
        CreateShader
            | CreateProgram
            | CreateShaderProgramv
            | CreateShaderProgramEXT
            | ShaderSource
            | ShaderBinary
            | SpecializeShader
            | CompileShader
            | CompileShaderIncludeARB
            | AttachShader
            | DetachShader
            | DeleteShader
            | DeleteProgram
            | LinkProgram
            | ProgramBinary
            | GetProgramBinary
            | UseProgram
    ) || is_setting(command)
}

fn is_setting(command: Command) -> bool {
    use Command::*;
    matches!(
        command.original(),
        BindAttribLocation
            | BindFragDataLocation
            | BindFragDataLocationIndexed
            | TransformFeedbackVaryings
            | ProgramParameteri
    )
}

fn checksum(binary: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    binary.hash(&mut hasher);
    hasher.finish()
}

impl State {
    fn shader_mut(&mut self, key: Key) -> Option<&mut Shader> {
        self.objects.get_mut(&key)?.shader.as_deref_mut()
    }

    fn program_mut(&mut self, key: Key) -> Option<&mut Program> {
        self.objects.get_mut(&key)?.program.as_deref_mut()
    }

    /// The program with this name, as it was last linked.
    pub fn linked(&self, context: Id, program: u32) -> Option<&Arc<Linked>> {
        self.object(context, Kind::Program, program)?.program.as_ref()?.linked.as_ref()
    }

    /// A deleted shader or program keeps its entry until its name is used again, since it may still be in use.
    pub(crate) fn follow_programs(&mut self, context: Id, call: &Call) -> Option<()> {
        use Command::*;
        follows(call.command).then_some(())?;
        let key = self.key(context, Kind::Program, call.get(0));
        let (made, object) = (Key { name: call.result as u32, ..key }, Object::new(call.command));
        match call.command.original() {
            CreateShader | CreateProgram | CreateShaderProgramv | CreateShaderProgramEXT if made.name == 0 => {}
            CreateShader => {
                let shader = Some(Box::new(Shader { stage: call.get(0), ..Shader::default() }));
                self.objects.insert(made, Object { shader, ..object });
            }
            CreateProgram => _ = self.objects.insert(made, Object { program: Some(Box::default()), ..object }),
            CreateShaderProgramv | CreateShaderProgramEXT => {
                let mut program = Program::default();
                framelens_gl_api::call!(ProgramParameteri(made.name, gl::PROGRAM_SEPARABLE, 1))
                    .append_to(&mut program.settings);
                let code = ShaderCode::Glsl(call.text(call.values.len() - 1).into());
                let (stages, settings) =
                    (vec![LinkedStage { stage: call.get(0), shader: 0, code }], program.settings.clone());
                self.objects.insert(made, Object { program: Some(Box::new(program)), ..object });
                self.link(context, made, Linked { stages, settings, ..Linked::default() })?;
            }
            ShaderSource => self.shader_mut(key)?.source = Some(ShaderCode::Glsl(call.text(2).into())),
            ShaderBinary => {
                let (format, bytes) = (call.get(2), call.bytes(3).into());
                let code = ShaderCode::Binary { format, bytes, entry_point: String::new(), constants: Vec::new() };
                for name in call.elements(1) {
                    let shader = self.shader_mut(Key { name, ..key })?;
                    (shader.source, shader.compiled) = (Some(code.clone()), Some(code.clone()));
                }
            }
            SpecializeShader => {
                if let Some(ShaderCode::Binary { entry_point, constants, .. }) = &mut self.shader_mut(key)?.compiled {
                    (*entry_point, *constants) = (call.text(1), call.elements(3).zip(call.elements(4)).collect());
                }
            }
            CompileShader | CompileShaderIncludeARB => {
                self.shader_mut(key).map(|shader| shader.compiled = shader.source.clone())?
            }
            AttachShader | DetachShader => {
                let attached = &mut self.program_mut(key)?.attached;
                attached.retain(|&name| name != call.get::<u32>(1));
                attached.extend((call.command.original() == AttachShader).then(|| call.get::<u32>(1)));
            }
            DeleteShader | DeleteProgram => {
                let object = self.objects.get_mut(&key)?;
                object.shader.iter_mut().for_each(|shader| shader.is_deleted = true);
                object.program.iter_mut().for_each(|program| program.is_deleted = true);
            }
            LinkProgram => {
                let program = self.objects.get(&key)?.program.as_ref()?;
                let stage = |&name: &u32| {
                    let shader = self.objects.get(&Key { name, ..key })?.shader.as_ref()?;
                    Some(LinkedStage { stage: shader.stage, shader: name, code: shader.compiled.clone()? })
                };
                let (stages, settings) =
                    (program.attached.iter().filter_map(stage).collect(), program.settings.clone());
                self.link(context, key, Linked { stages, settings, ..Linked::default() })?;
            }
            GetProgramBinary if !call.bytes(4).is_empty() => {
                let linked = self.program_mut(key)?.linked.clone()?;
                self.binaries.insert(checksum(call.bytes(4)), linked);
            }
            ProgramBinary => {
                let known = self.binaries.get(&checksum(call.bytes(2))).map(|linked| Linked::clone(linked));
                self.link(
                    context,
                    key,
                    Linked { binary: Some((call.get(1), call.bytes(2).into())), ..known.unwrap_or_default() },
                )?;
            }
            _ if is_setting(call.command) => {
                let (settings, mut new) = (&mut self.program_mut(key)?.settings, Vec::new());
                call.append_to(&mut new);
                // A program that is linked again and again repeats them.
                let older = std::mem::take(settings);
                let others = Call::all_in(&older)
                    .flatten()
                    .filter(|old| (old.command, &old.values) != (call.command, &call.values));
                others.for_each(|old| old.append_to(settings));
                settings.extend(new);
            }
            _ => {}
        }
        Some(())
    }

    fn link(&mut self, context: Id, key: Key, linked: Linked) -> Option<()> {
        let interface = self.contexts.get_mut(&context)?.next_interface.take().filter(|interface| interface.linked)?;
        self.program_mut(key)?.linked = Some(Arc::new(Linked { interface, ..linked }));
        Some(())
    }
}
