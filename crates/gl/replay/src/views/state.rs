//! The shaders at an event, with what they read, and its images.

use crate::Result;
use crate::stage::{Binding, Contents, Declared, Held, Part, Program, STAGES, Stage, Usage, Values};
use framelens_gl_api::{Command, Kind, bytes_of, enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Key;
use framelens_inspect::limits::MAX_UNIFORM_BYTES;
use framelens_layout::{Member, Scalar, Type, Variable, variables};
use framelens_query::{
    BoundBuffer, BoundImage, BoundSampler, BoundShader, Descriptor, Event, EventKind, PipelineState, ResourceId, Role,
    ShaderId, word,
};
use serde_json::{Map, Value};

/// Each with its count of numbers, as [`Values::shown`] takes it.
#[rustfmt::skip]
const SAMPLING: [(u32, usize); 13] = [
    (gl::TEXTURE_MIN_FILTER, 0), (gl::TEXTURE_MAG_FILTER, 0), (gl::TEXTURE_WRAP_S, 0), (gl::TEXTURE_WRAP_T, 0),
    (gl::TEXTURE_WRAP_R, 0), (gl::TEXTURE_MIN_LOD, 1), (gl::TEXTURE_MAX_LOD, 1), (gl::TEXTURE_LOD_BIAS, 1),
    (gl::TEXTURE_COMPARE_MODE, 0), (gl::TEXTURE_COMPARE_FUNC, 0), (gl::TEXTURE_MAX_ANISOTROPY, 1),
    (gl::TEXTURE_BORDER_COLOR, 4), (gl::TEXTURE_SRGB_DECODE_EXT, 0),
];

/// Those that the context has.
pub unsafe fn known(driver: &Driver, names: &[(u32, usize)], query: impl Fn(u32, *mut f32)) -> Map<String, Value> {
    driver.drain_errors();
    let shown = |&(pname, count): &(u32, usize)| {
        Some(Driver::shown(pname, count, |out| query(pname, out))).filter(|_| driver.drain_errors().is_empty())
    };
    names.iter().filter_map(shown).collect()
}

pub unsafe fn sampler_settings(driver: &Driver, sampler: u32) -> Map<String, Value> {
    known(driver, &SAMPLING, |pname, out| driver.GetSamplerParameterfv(sampler, pname, out))
}

/// Of the texture that is bound to a target. A sampler object takes the place of its own sampling.
pub unsafe fn texture_settings(driver: &Driver, target: u32, sampler: Option<u32>) -> Map<String, Value> {
    let query = |pname, out| driver.GetTexParameterfv(target, pname, out);
    let mut settings =
        sampler.map_or_else(|| known(driver, &SAMPLING, query), |sampler| sampler_settings(driver, sampler));
    settings.extend(known(driver, &[(gl::TEXTURE_BASE_LEVEL, 1), (gl::TEXTURE_MAX_LEVEL, 1)], query));
    let swizzle =
        [0, 1, 2, 3].map(|place| Driver::ask_floats::<1>(|out| query(gl::TEXTURE_SWIZZLE_R + place, out))[0] as u32);
    if driver.drain_errors().is_empty() && swizzle != [gl::RED, gl::GREEN, gl::BLUE, gl::ALPHA] {
        settings.insert(
            "GL_TEXTURE_SWIZZLE_RGBA".into(),
            swizzle.iter().map(|&one| enum_name("TextureSwizzle", one)).collect(),
        );
    }
    settings
}

fn variable(name: &str, ty: Type, bytes: &[u8]) -> Vec<Variable> {
    variables(&Type::Struct { name: String::new(), members: vec![Member { name: name.into(), offset: 0, ty }] }, bytes)
}

unsafe fn uniform_values(driver: &Driver, program: &Program) -> Vec<Variable> {
    let mut all = Vec::new();
    for uniform in program.reflection.uniforms.iter().filter(|uniform| uniform.stages.contains(&program.stage)) {
        let Declared::Value(ref ty @ (Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. })) =
            uniform.declared
        else {
            continue;
        };
        let query = match scalar {
            Scalar::Float { bits: 64 } => Command::GetUniformdv,
            Scalar::Float { .. } => Command::GetUniformfv,
            Scalar::Int { bits: 64 } => Command::GetUniformi64vARB,
            Scalar::Uint { bits: 64 } => Command::GetUniformui64vARB,
            Scalar::Uint { .. } => Command::GetUniformuiv,
            _ => Command::GetUniformiv,
        };
        let (mut bytes, size) = (Vec::new(), ty.size() as usize);
        for &location in &uniform.locations {
            let mut value = [0u64; 16];
            driver.invoke(query, &[program.real.into(), location as u64, value.as_mut_ptr() as u64]);
            bytes.extend(&bytes_of(&value)[..size]);
        }
        let array = || Type::Array {
            element: Box::new(ty.clone()),
            count: Some(uniform.locations.len() as u32),
            stride: size as u32,
        };
        all.extend(variable(&uniform.name, if uniform.is_array { array() } else { ty.clone() }, &bytes));
    }
    all
}

/// The parameters of an assembly program that are not zero.
unsafe fn assembly_values(driver: &Driver, program: &Program) -> Vec<Variable> {
    let target = STAGES.iter().find(|names| names.stage == program.stage).map_or(0, |names| names.assembly);
    let (text, mut all) = (Program::assembly_text(driver, target), Vec::new());
    for (name, limit, query) in [
        ("program.env", gl::MAX_PROGRAM_ENV_PARAMETERS_ARB, Command::GetProgramEnvParameterfvARB),
        ("program.local", gl::MAX_PROGRAM_LOCAL_PARAMETERS_ARB, Command::GetProgramLocalParameterfvARB),
    ] {
        for index in
            (0..Driver::ask(|out| driver.GetProgramivARB(target, limit, out)) as u64).filter(|_| text.contains(name))
        {
            let value: [f32; 4] =
                Driver::ask_floats(|out| _ = driver.invoke(query, &[target.into(), index, out as u64]));
            if value != [0.0; 4] {
                all.extend(variable(
                    &format!("{name}[{index}]"),
                    Type::Vector(Scalar::Float { bits: 32 }, 4),
                    bytes_of(&value),
                ));
            }
        }
    }
    all
}

impl Program {
    pub fn id(&self) -> ShaderId {
        ShaderId { object: ResourceId(self.key.id()), stage: Some(self.stage) }
    }
}

impl Stage {
    pub(super) unsafe fn bound_image(&mut self, part: Part, role: Role, slot: String) -> Result<Option<BoundImage>> {
        let Some((shape, levels)) = self.describe_image(part.key)? else { return Ok(None) };
        let level = levels.iter().find(|level| level.mip == part.mip).unwrap_or(&levels[0]);
        Ok(Some(BoundImage {
            role,
            slot,
            resource: self.frame.named(part.key),
            view: None,
            format: level.format.name(),
            mip: level.mip,
            mips: if part.has_mips { shape.mips - level.mip } else { 1 },
            layer: part.layer.unwrap_or(0),
            layers: part.layer.map_or(level.layers, |_| 1),
            shape,
        }))
    }

    /// A size of zero is all the rest.
    pub(super) unsafe fn bound_range(
        &mut self,
        key: Key,
        offset: u64,
        bytes: u64,
        format: Option<String>,
    ) -> Result<BoundBuffer> {
        let rest = self.buffer_size(key)?.unwrap_or(0).saturating_sub(offset);
        Ok(BoundBuffer {
            resource: self.frame.named(key),
            offset,
            bytes: if bytes == 0 { rest } else { bytes.min(rest) },
            format,
        })
    }

    pub(super) unsafe fn descriptor(
        &mut self,
        Binding { name, element, index, kind, role, writes, held }: Binding,
    ) -> Result<Descriptor> {
        let slot = element.map_or(name.clone(), |element| format!("{name}[{element}]"));
        let (mut image, mut sampler, mut buffer, mut values) = (None, None, None, Vec::new());
        match held {
            Held::Nothing => {}
            Held::Texture { part, target, sampler: object } => {
                let (driver, real) = (self.driver()?, object.and_then(|key| self.executor.names.real(key)));
                let settings = driver.in_unit(index, || texture_settings(&driver, target, real));
                sampler = Some(BoundSampler { resource: self.frame.named(object.unwrap_or(part.key)), settings });
                image = self.bound_image(part, role, slot)?;
            }
            Held::Image(part, format) => {
                image = self
                    .bound_image(part, role, slot)?
                    .map(|bound| BoundImage { format: enum_name("InternalFormat", format), ..bound })
            }
            Held::Buffer { key, offset, bytes, contents: Contents::Texels(format) } => {
                buffer = Some(self.bound_range(key, offset, bytes, Some(enum_name("InternalFormat", format)))?)
            }
            Held::Buffer { key, offset, bytes, contents: Contents::Block(block) } => {
                let bytes = buffer.insert(self.bound_range(key, offset, bytes, None)?).bytes;
                if role == Role::Uniform {
                    values = variables(
                        &block,
                        &self.read_buffer(key, offset, bytes.min(block.size()).min(MAX_UNIFORM_BYTES))?,
                    );
                }
            }
        }
        Ok(Descriptor {
            set: None,
            binding: index,
            element,
            name,
            kind: kind.into(),
            used: true,
            writable: writes,
            image,
            sampler,
            buffer,
            values,
        })
    }

    unsafe fn bound_shader(&mut self, program: &Program) -> Result<BoundShader> {
        let (driver, id) = (self.driver()?, program.id());
        let descriptors =
            self.bindings(program)?.into_iter().map(|binding| self.descriptor(binding)).collect::<Result<_>>()?;
        Ok(BoundShader {
            stage: program.stage,
            id,
            name: self.frame.shader_name(id),
            entry_point: "main".into(),
            descriptors,
            uniforms: if program.key.kind == Kind::Program {
                uniform_values(&driver, program)
            } else {
                assembly_values(&driver, program)
            },
            push_constants: Vec::new(),
            specialization: Vec::new(),
        })
    }

    unsafe fn attached_images(&mut self) -> Result<Vec<BoundImage>> {
        let attached = self.attachments()?;
        let colours = attached
            .colours
            .into_iter()
            .enumerate()
            .map(|(slot, part)| (part, Role::ColourTarget, format!("colour {slot}")));
        let others = [
            (attached.depth, "depth"),
            (attached.stencil.filter(|&stencil| Some(stencil) != attached.depth), "stencil"),
        ];
        let all = colours.chain(others.map(|(part, slot)| (part, Role::DepthTarget, slot.into())));
        all.filter_map(|(part, role, slot)| self.bound_image(part?, role, slot).transpose()).collect()
    }

    pub(super) unsafe fn pipeline_state(&mut self, entry: usize, event: Event) -> Result<PipelineState> {
        // Immediate mode changes the material and the current values.
        if self.frame.acting_call(entry).command == Command::End {
            self.seek_after(entry)?
        } else {
            self.seek_near(entry)?
        }
        let (kind, (pipeline, shaders, graphics, targets, inputs)) = (event.kind, Default::default());
        let mut state = PipelineState { event, pipeline, shaders, graphics, targets, inputs };
        if !self.executor.state.contexts.contains_key(&self.frame.entries[entry].context) {
            return Ok(state);
        }
        let mut images = Vec::new();
        if matches!(kind, EventKind::Copy | EventKind::Clear | EventKind::Resolve | EventKind::Present) {
            for Usage { part, role, writes, slot } in self.uses(entry)? {
                let slot = match (role, slot) {
                    (Role::Clear, Some(slot)) => format!("colour {slot}"),
                    (Role::Clear | Role::Present, _) => word(&role),
                    _ => if writes { "destination" } else { "source" }.into(),
                };
                images
                    .extend(self.bound_image(part, role, slot)?.map(|image| (image, writes || role == Role::Present)));
            }
        } else {
            let (driver, programs) = (self.driver()?, self.programs_at(entry)?);
            state.shaders = programs.iter().map(|program| self.bound_shader(program)).collect::<Result<_>>()?;
            let pipeline = self.key_of(Kind::ProgramPipeline, driver.unsigned(gl::PROGRAM_PIPELINE_BINDING));
            state.pipeline = self
                .key_of(Kind::Program, driver.unsigned(gl::CURRENT_PROGRAM))
                .or(pipeline)
                .map(|key| self.frame.named(key));
            let mut descriptors: Vec<_> = state.shaders.iter().flat_map(|shader| shader.descriptors.clone()).collect();
            if kind != EventKind::Dispatch
                && programs.iter().all(|program| program.stage != framelens_query::Stage::Compute)
            {
                state.targets = self.attached_images()?;
                state.graphics =
                    (driver.compatibility || !programs.is_empty()).then(|| self.graphics(entry)).transpose()?;
                for binding in self.fixed_textures(&programs)? {
                    descriptors.push(self.descriptor(binding)?);
                }
            }
            images.extend(descriptors.into_iter().filter_map(|one| Some((one.image?, one.writable))));
        }
        for (image, writes) in images {
            let list = if writes { &mut state.targets } else { &mut state.inputs };
            let place = |image: &BoundImage| (image.resource.id, image.mip, image.layer);
            if !list.iter().any(|other| place(other) == place(&image)) {
                list.push(image);
            }
        }
        Ok(state)
    }
}
