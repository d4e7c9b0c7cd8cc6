//! Carries what a program holds over to its stand-in, by name.

use super::compiler::c_text;
use super::{Part, STAGES, kind_and_bit};
use framelens_gl_api::{Command, Word, gl};
use framelens_gl_driver::Driver;
use framelens_query::Stage;

/// Room for the largest, a `dmat4`.
type Value = [u64; 16];

struct Uniform {
    from: i32,
    to: i32,
    get: Command,
    set: Command,
}

pub struct Bridge {
    uniforms: Vec<Uniform>,
    /// The index of each block in the original and in the stand-in.
    uniform_blocks: Vec<[u32; 2]>,
    storage_blocks: Vec<[u32; 2]>,
}

/// What reads and what sets a uniform of a type. Samplers and images are integers.
#[allow(non_upper_case_globals, reason = "the registry spells matrices so")]
fn commands(kind: u32) -> (Command, Command) {
    use Command::*;
    use gl::*;
    let set = match kind {
        FLOAT => Uniform1fv,
        FLOAT_VEC2 => Uniform2fv,
        FLOAT_VEC3 => Uniform3fv,
        FLOAT_VEC4 => Uniform4fv,
        INT_VEC2 | BOOL_VEC2 => Uniform2iv,
        INT_VEC3 | BOOL_VEC3 => Uniform3iv,
        INT_VEC4 | BOOL_VEC4 => Uniform4iv,
        UNSIGNED_INT => Uniform1uiv,
        UNSIGNED_INT_VEC2 => Uniform2uiv,
        UNSIGNED_INT_VEC3 => Uniform3uiv,
        UNSIGNED_INT_VEC4 => Uniform4uiv,
        FLOAT_MAT2 => UniformMatrix2fv,
        FLOAT_MAT3 => UniformMatrix3fv,
        FLOAT_MAT4 => UniformMatrix4fv,
        FLOAT_MAT2x3 => UniformMatrix2x3fv,
        FLOAT_MAT2x4 => UniformMatrix2x4fv,
        FLOAT_MAT3x2 => UniformMatrix3x2fv,
        FLOAT_MAT3x4 => UniformMatrix3x4fv,
        FLOAT_MAT4x2 => UniformMatrix4x2fv,
        FLOAT_MAT4x3 => UniformMatrix4x3fv,
        DOUBLE => Uniform1dv,
        DOUBLE_VEC2 => Uniform2dv,
        DOUBLE_VEC3 => Uniform3dv,
        DOUBLE_VEC4 => Uniform4dv,
        DOUBLE_MAT2 => UniformMatrix2dv,
        DOUBLE_MAT3 => UniformMatrix3dv,
        DOUBLE_MAT4 => UniformMatrix4dv,
        DOUBLE_MAT2x3 => UniformMatrix2x3dv,
        DOUBLE_MAT2x4 => UniformMatrix2x4dv,
        DOUBLE_MAT3x2 => UniformMatrix3x2dv,
        DOUBLE_MAT3x4 => UniformMatrix3x4dv,
        DOUBLE_MAT4x2 => UniformMatrix4x2dv,
        DOUBLE_MAT4x3 => UniformMatrix4x3dv,
        _ => Uniform1iv,
    };
    let endings = [("fv", GetUniformfv), ("dv", GetUniformdv), ("uiv", GetUniformuiv)];
    (endings.into_iter().find(|it| set.name().ends_with(it.0)).map_or(GetUniformiv, |it| it.1), set)
}

impl Bridge {
    /// `from` is zero for the fixed functions.
    pub unsafe fn new(driver: &Driver, from: u32, to: u32) -> Bridge {
        let (own, mut uniforms) = (driver.interface(to), Vec::new());
        let other = if from == 0 { Default::default() } else { driver.interface(from) };
        for variable in own.uniforms.iter().filter(|_| from != 0) {
            let (get, set) = commands(variable.kind);
            for (index, &to) in variable.locations.iter().enumerate() {
                let from = driver.GetUniformLocation(from, c_text(&variable.element_name(index)).as_ptr());
                uniforms.extend((from >= 0 && to >= 0).then_some(Uniform { from, to, get, set }));
            }
        }
        let pairs = |from: &[String], to: &[String]| {
            (0..).zip(to).filter_map(|(to, name)| Some([from.iter().position(|it| it == name)? as u32, to])).collect()
        };
        // On ES only the text binds storage blocks.
        let storage_blocks = if driver.es { Vec::new() } else { pairs(&other.storage_blocks, &own.storage_blocks) };
        Bridge { uniforms, uniform_blocks: pairs(&other.uniform_blocks, &own.uniform_blocks), storage_blocks }
    }

    /// The stand-in is current.
    pub unsafe fn carry(&self, driver: &Driver, from: u32, to: u32) {
        for uniform in &self.uniforms {
            let read = |program: u32, location: i32| {
                let mut value = Value::default();
                driver.invoke(uniform.get, &[program.into(), location.to_word(), value.as_mut_ptr().to_word()]);
                value
            };
            // Another bridge may lead to the same stand-in, so what it has is asked and not remembered.
            let value = read(from, uniform.from);
            if value != read(to, uniform.to) {
                let (location, pointer) = (uniform.to.to_word(), value.as_ptr().to_word());
                match uniform.set.definition().parameters.len() {
                    3 => driver.invoke(uniform.set, &[location, 1, pointer]),
                    _ => driver.invoke(uniform.set, &[location, 1, 0, pointer]),
                };
            }
        }
        for &[own, other] in &self.uniform_blocks {
            let binding = Driver::ask(|out| driver.GetActiveUniformBlockiv(from, own, gl::UNIFORM_BLOCK_BINDING, out));
            driver.UniformBlockBinding(to, other, binding as u32);
        }
        for &[own, other] in &self.storage_blocks {
            let (kind, none) = (gl::SHADER_STORAGE_BLOCK, std::ptr::null_mut());
            let binding =
                Driver::ask(|out| driver.GetProgramResourceiv(from, kind, own, 1, &gl::BUFFER_BINDING, 1, none, out));
            driver.ShaderStorageBlockBinding(to, other, binding as u32);
        }
    }
}

/// A warning for each input of a replacement that the original lacks.
pub unsafe fn unknown_to(driver: &Driver, original: u32, replacement: u32) -> Vec<String> {
    let inputs = |program| {
        let own = driver.interface(program);
        let variables = [("uniform", own.uniforms), ("attribute", own.attributes)].into_iter();
        let variables = variables.flat_map(|(kind, all)| all.into_iter().map(move |it| (kind, it.name)));
        variables.chain(own.uniform_blocks.into_iter().map(|name| ("block", name))).collect::<Vec<_>>()
    };
    let known = inputs(original);
    let new = inputs(replacement).into_iter().filter(|input| !known.contains(input) && !input.1.starts_with("gl_"));
    new.map(|(kind, name)| format!("the original does not use the {kind} {name}, so the program never sets it"))
        .collect()
}

/// The subroutines that one stage has been given. Binding any program forgets them.
#[derive(Clone)]
pub struct Subroutines {
    pub stage: Stage,
    program: u32,
    /// By location.
    chosen: Vec<u32>,
}

unsafe fn stage_count(driver: &Driver, program: u32, stage: Stage, pname: u32) -> i32 {
    Driver::ask(|out| driver.GetProgramStageiv(program, kind_and_bit(stage).0, pname, out))
}

pub unsafe fn subroutines(driver: &Driver, part: &Part) -> Vec<Subroutines> {
    let Some(original) = part.original.as_ref().filter(|_| driver.has(40, 0, &["ARB_shader_subroutine"])) else {
        return Vec::new();
    };
    let of_stage = |&(stage, kind, _): &(Stage, u32, u32)| {
        let locations = 0..stage_count(driver, original.name, stage, gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS);
        let chosen = locations.map(|at| Driver::ask(|out| driver.GetUniformSubroutineuiv(kind, at, out.cast())) as u32);
        Some(Subroutines { stage, program: original.name, chosen: chosen.collect() }).filter(|it| !it.chosen.is_empty())
    };
    STAGES.iter().filter(|known| part.has(known.0)).filter_map(of_stage).collect()
}

impl Subroutines {
    pub unsafe fn restore(&self, driver: &Driver) {
        driver.UniformSubroutinesuiv(kind_and_bit(self.stage).0, self.chosen.len() as i32, self.chosen.as_ptr());
    }

    pub unsafe fn carry(&self, driver: &Driver, to: u32) {
        let (kind, none, mut name) = (kind_and_bit(self.stage).0, std::ptr::null_mut(), [0; 1024]);
        let locations = 0..stage_count(driver, to, self.stage, gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS);
        let own = |at| Driver::ask(|out| driver.GetUniformSubroutineuiv(kind, at, out.cast())) as u32;
        let mut chosen: Vec<_> = locations.map(own).collect();
        for index in 0..stage_count(driver, to, self.stage, gl::ACTIVE_SUBROUTINE_UNIFORMS) as u32 {
            let size = Driver::ask(|out| driver.GetActiveSubroutineUniformiv(to, kind, index, gl::UNIFORM_SIZE, out));
            driver.GetActiveSubroutineUniformName(to, kind, index, name.len() as i32, none, name.as_mut_ptr());
            let [from, at] =
                [self.program, to].map(|it| driver.GetSubroutineUniformLocation(it, kind, name.as_ptr()) as usize);
            for (old, new) in self.chosen.iter().skip(from).zip(chosen.iter_mut().skip(at)).take(size as usize) {
                driver.GetActiveSubroutineName(self.program, kind, *old, name.len() as i32, none, name.as_mut_ptr());
                *new = Some(driver.GetSubroutineIndex(to, kind, name.as_ptr()))
                    .filter(|&it| it != gl::INVALID_INDEX)
                    .unwrap_or(*new);
            }
        }
        if !chosen.is_empty() {
            Subroutines { chosen, ..self.clone() }.restore(driver);
        }
    }
}
