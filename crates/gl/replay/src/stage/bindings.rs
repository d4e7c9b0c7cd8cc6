//! The textures, images and buffers that programs and the fixed functions reach.

use super::glsl_types::Declared;
use super::reflection::property;
use super::{Part, Program, Stage, Values};
use crate::Result;
use crate::frame::texture_key;
use framelens_gl_api::{Kind, gl};
use framelens_gl_driver::{Driver, texture_binding};
use framelens_gl_state::Key;
use framelens_layout::Type;
use framelens_query::Role;
use std::rc::Rc;

/// In the order in which the fixed functions prefer them, with their words in assembly.
const FIXED_TARGETS: [(u32, &str); 5] = [
    (gl::TEXTURE_CUBE_MAP, "CUBE"),
    (gl::TEXTURE_3D, "3D"),
    (gl::TEXTURE_RECTANGLE, "RECT"),
    (gl::TEXTURE_2D, "2D"),
    (gl::TEXTURE_1D, "1D"),
];

pub struct Binding {
    pub name: String,
    pub element: Option<u32>,
    /// The unit, or the binding point.
    pub index: u32,
    pub kind: &'static str,
    pub role: Role,
    pub writes: bool,
    pub held: Held,
}

pub enum Held {
    Nothing,
    Texture {
        part: Part,
        target: u32,
        sampler: Option<Key>,
    },
    /// With the format that it is read as.
    Image(Part, u32),
    /// A size of zero is all the rest.
    Buffer {
        key: Key,
        offset: u64,
        bytes: u64,
        contents: Contents,
    },
}

pub enum Contents {
    Block(Rc<Type>),
    /// Of this internal format.
    Texels(u32),
}

impl Stage {
    pub(super) fn texture_of(&self, target: u32, real: u32) -> Option<Key> {
        let default = || texture_key(&self.executor.state, self.executor.current, target, 0);
        if real == 0 { Some(default()) } else { self.key_of(Kind::Texture, real) }
    }

    /// Of the buffer texture that is bound.
    unsafe fn texels(&self, driver: &Driver) -> Option<Held> {
        let ask = |pname| Driver::ask(|out| driver.GetTexLevelParameteriv(gl::TEXTURE_BUFFER, 0, pname, out)) as u32;
        let key = self.key_of(Kind::Buffer, ask(gl::TEXTURE_BUFFER_DATA_STORE_BINDING))?;
        let [offset, bytes] = [gl::TEXTURE_BUFFER_OFFSET, gl::TEXTURE_BUFFER_SIZE].map(ask).map(u64::from);
        Some(Held::Buffer { key, offset, bytes, contents: Contents::Texels(ask(gl::TEXTURE_INTERNAL_FORMAT)) })
    }

    unsafe fn sampled(&self, driver: &Driver, name: String, unit: u32, target: u32) -> Binding {
        let held = driver.in_unit(unit, || {
            if target == gl::TEXTURE_BUFFER {
                return self.texels(driver);
            }
            let real = driver.unsigned(texture_binding(target)?);
            (real != 0 || driver.level(framelens_gl_driver::Image::Texture { target, name: 0 }, 0).is_some())
                .then_some(())?;
            let mip = Driver::ask(|out| driver.GetTexParameteriv(target, gl::TEXTURE_BASE_LEVEL, out)) as u32;
            let sampler = driver.has(33, 30, &["ARB_sampler_objects"]).then(|| driver.unsigned(gl::SAMPLER_BINDING));
            let part = Part { key: self.texture_of(target, real)?, mip, layer: None, has_mips: true };
            Some(Held::Texture { part, target, sampler: sampler.and_then(|real| self.key_of(Kind::Sampler, real)) })
        });
        let kind = if target == gl::TEXTURE_BUFFER { "buffer_texture" } else { "texture" };
        Binding {
            name,
            element: None,
            index: unit,
            kind,
            role: Role::Sampled,
            writes: false,
            held: held.unwrap_or(Held::Nothing),
        }
    }

    unsafe fn image_unit(&self, driver: &Driver, name: String, unit: u32) -> Binding {
        let ask = |pname| driver.indexed(pname, unit);
        let real = ask(gl::IMAGE_BINDING_NAME);
        let held = self.key_of(Kind::Texture, real).and_then(|key| {
            if self.executor.state.objects.get(&key)?.target == gl::TEXTURE_BUFFER {
                return driver.with_texture(gl::TEXTURE_BUFFER, real, || self.texels(driver));
            }
            let layer = (ask(gl::IMAGE_BINDING_LAYERED) == 0).then(|| ask(gl::IMAGE_BINDING_LAYER));
            Some(Held::Image(
                Part { key, mip: ask(gl::IMAGE_BINDING_LEVEL), layer, has_mips: false },
                ask(gl::IMAGE_BINDING_FORMAT),
            ))
        });
        let (writes, held) = (ask(gl::IMAGE_BINDING_ACCESS) != gl::READ_ONLY, held.unwrap_or(Held::Nothing));
        Binding { name, element: None, index: unit, kind: "image", role: Role::Storage, writes, held }
    }

    /// Of a program's one stage.
    pub unsafe fn bindings(&mut self, program: &Program) -> Result<Vec<Binding>> {
        let (driver, mut all) = (&*self.driver()?, Vec::new());
        if program.key.kind == Kind::AssemblyProgram && program.stage == framelens_query::Stage::Fragment {
            let units = assembly_units(&Program::assembly_text(driver, gl::FRAGMENT_PROGRAM_ARB));
            all.extend(
                units.into_iter().map(|(unit, target)| self.sampled(driver, format!("texture[{unit}]"), unit, target)),
            );
        }
        let is_own = |stages: &[_]| stages.contains(&program.stage);
        let opaque = program
            .reflection
            .uniforms
            .iter()
            .filter(|one| matches!(one.declared, Declared::Sampler(_) | Declared::Image));
        for uniform in opaque.filter(|uniform| is_own(&uniform.stages)) {
            for (&location, element) in uniform.locations.iter().zip(0..) {
                let (name, unit) =
                    (uniform.name.clone(), Driver::ask(|out| driver.GetUniformiv(program.real, location, out)) as u32);
                let binding = match uniform.declared {
                    Declared::Sampler(target) => self.sampled(driver, name, unit, target),
                    _ => self.image_unit(driver, name, unit),
                };
                all.push(Binding { element: uniform.is_array.then_some(element), ..binding });
            }
        }
        for block in program.reflection.blocks.iter().filter(|block| is_own(&block.stages)) {
            let (target, kind, role) = match block.list {
                gl::UNIFORM_BLOCK => (gl::UNIFORM_BUFFER, "uniform_buffer", Role::Uniform),
                gl::SHADER_STORAGE_BLOCK => (gl::SHADER_STORAGE_BUFFER, "storage_buffer", Role::Storage),
                _ => (gl::ATOMIC_COUNTER_BUFFER, "atomic_counter_buffer", Role::Storage),
            };
            let index = property(driver, program.real, block.list, block.index, gl::BUFFER_BINDING) as u32;
            let ((real, offset, bytes), contents) =
                (driver.bound_range(target, index), Contents::Block(Rc::clone(&block.ty)));
            let held = self.key_of(Kind::Buffer, real).map_or(Held::Nothing, |key| Held::Buffer {
                key,
                offset,
                bytes,
                contents,
            });
            all.push(Binding {
                name: block.name.clone(),
                element: None,
                index,
                kind,
                role,
                writes: block.writes,
                held,
            });
        }
        Ok(all)
    }

    /// The textures of the units that are enabled, if no program shades fragments.
    pub unsafe fn fixed_textures(&mut self, programs: &[Program]) -> Result<Vec<Binding>> {
        let driver = &*self.driver()?;
        if !driver.compatibility || programs.iter().any(|program| program.stage >= framelens_query::Stage::Fragment) {
            return Ok(Vec::new());
        }
        let enabled = |unit| {
            let (target, _) =
                driver.in_unit(unit, || FIXED_TARGETS.into_iter().find(|&(target, _)| driver.is_on(target)))?;
            Some(self.sampled(driver, format!("unit {unit}"), unit, target))
        };
        Ok((0..driver.unsigned(gl::MAX_TEXTURE_UNITS)).filter_map(enabled).collect())
    }

    /// The buffers that transform feedback is writing, each with its offset and its size.
    pub unsafe fn feedback_buffers(&mut self) -> Result<Vec<(Key, u64, u64)>> {
        let driver = self.driver()?;
        let is_known = driver.has(40, 30, &["ARB_transform_feedback2"]);
        if !is_known
            || driver.integer(gl::TRANSFORM_FEEDBACK_ACTIVE) == 0
            || driver.integer(gl::TRANSFORM_FEEDBACK_PAUSED) != 0
        {
            return Ok(Vec::new());
        }
        let ranges = (0..driver.unsigned(gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS))
            .map(|index| driver.bound_range(gl::TRANSFORM_FEEDBACK_BUFFER, index));
        Ok(ranges.filter_map(|(real, offset, bytes)| Some((self.key_of(Kind::Buffer, real)?, offset, bytes))).collect())
    }
}

/// The units and targets that instructions such as `TEX r, c, texture[1], 2D` name.
fn assembly_units(text: &str) -> Vec<(u32, u32)> {
    let code: String = text.lines().flat_map(|line| line.split('#').next()).flat_map(str::split_whitespace).collect();
    let unit = |rest: &str| {
        let (number, target) = rest.split(';').next()?.split_once(',')?;
        let number = if number.is_empty() { 0 } else { number.strip_prefix('[')?.strip_suffix(']')?.parse().ok()? };
        Some((number, FIXED_TARGETS.into_iter().find(|(_, word)| target.ends_with(word))?.0))
    };
    let mut units: Vec<_> = code.split(",texture").skip(1).filter_map(unit).collect();
    units.sort_unstable();
    units.dedup();
    units
}
