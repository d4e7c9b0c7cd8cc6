//! The program that runs each stage.

use super::reflection::{Reflection, reflect};
use super::{Stage, Values};
use crate::Result;
use framelens_gl_api::{Kind, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Key;
use framelens_query::Stage as ShaderStage;
use std::rc::Rc;
use std::sync::Arc;

pub struct StageNames {
    pub stage: ShaderStage,
    /// As in `GL_VERTEX_SHADER`.
    pub shader: u32,
    pub referenced_by: u32,
    /// The target of its assembly programs, or zero.
    pub assembly: u32,
}

pub const STAGES: [StageNames; 6] = {
    use ShaderStage::*;
    const fn names(stage: ShaderStage, shader: u32, referenced_by: u32, assembly: u32) -> StageNames {
        StageNames { stage, shader, referenced_by, assembly }
    }
    [
        names(Vertex, gl::VERTEX_SHADER, gl::REFERENCED_BY_VERTEX_SHADER, gl::VERTEX_PROGRAM_ARB),
        names(TessellationControl, gl::TESS_CONTROL_SHADER, gl::REFERENCED_BY_TESS_CONTROL_SHADER, 0),
        names(TessellationEvaluation, gl::TESS_EVALUATION_SHADER, gl::REFERENCED_BY_TESS_EVALUATION_SHADER, 0),
        names(Geometry, gl::GEOMETRY_SHADER, gl::REFERENCED_BY_GEOMETRY_SHADER, 0),
        names(Fragment, gl::FRAGMENT_SHADER, gl::REFERENCED_BY_FRAGMENT_SHADER, gl::FRAGMENT_PROGRAM_ARB),
        names(Compute, gl::COMPUTE_SHADER, gl::REFERENCED_BY_COMPUTE_SHADER, 0),
    ]
};

/// A linked program or an assembly program, for one stage.
#[derive(Clone)]
pub struct Program {
    pub stage: ShaderStage,
    pub key: Key,
    /// The driver's name.
    pub real: u32,
    /// It is empty for assembly.
    pub reflection: Rc<Reflection>,
}

impl Program {
    pub fn reads_draw_id(&self) -> bool {
        self.reflection.reads_draw_id
    }

    /// The text of the assembly program that is bound to a target.
    pub unsafe fn assembly_text(driver: &Driver, target: u32) -> String {
        let length = Driver::ask(|out| driver.GetProgramivARB(target, gl::PROGRAM_LENGTH_ARB, out)).max(0) as usize;
        let mut bytes = vec![0u8; length + 1];
        driver.GetProgramStringARB(target, gl::PROGRAM_STRING_ARB, bytes.as_mut_ptr().cast());
        String::from_utf8_lossy(&bytes[..length]).into_owned()
    }
}

impl Stage {
    /// For every stage that has one, compute too, in the order of stages.
    pub unsafe fn programs(&mut self) -> Result<Vec<Program>> {
        let driver = self.driver()?;
        let current = driver.unsigned(gl::CURRENT_PROGRAM);
        let has_pipelines =
            current == 0 && driver.has(41, 31, &["ARB_separate_shader_objects", "EXT_separate_shader_objects"]);
        let pipeline = if has_pipelines { driver.unsigned(gl::PROGRAM_PIPELINE_BINDING) } else { 0 };
        let has_assembly = driver.compatibility && driver.has_extension("ARB_fragment_program");
        let program = |names: &StageNames| {
            let of_pipeline = |out| driver.GetProgramPipelineiv(pipeline, names.shader, out);
            self.linked_stage(&driver, if pipeline == 0 { current } else { Driver::ask(of_pipeline) as u32 }, names)
                .or_else(|| {
                    (has_assembly && names.assembly != 0 && driver.is_on(names.assembly)).then_some(())?;
                    let real =
                        Driver::ask(|out| driver.GetProgramivARB(names.assembly, gl::PROGRAM_BINDING_ARB, out)) as u32;
                    let key = self.executor.key(Kind::AssemblyProgram, real);
                    Some(Program { stage: names.stage, key, real, reflection: Rc::default() })
                })
        };
        Ok(STAGES.iter().filter_map(program).collect())
    }

    unsafe fn linked_stage(&mut self, driver: &Driver, real: u32, names: &StageNames) -> Option<Program> {
        let key = self.key_of(Kind::Program, real)?;
        let linked = Arc::clone(self.executor.state.linked(self.executor.current, key.name)?);
        let has_it = match linked.stages[..] {
            // Of a binary, only the driver knows, and it tells only of compute.
            [] => {
                driver.drain_errors();
                Driver::ask(|out| driver.GetProgramiv(real, gl::COMPUTE_WORK_GROUP_SIZE, out));
                let is_compute = driver.drain_errors().is_empty();
                if is_compute { names.stage == ShaderStage::Compute } else { names.assembly != 0 }
            }
            ref stages => stages.iter().any(|stage| stage.stage == names.shader),
        };
        has_it.then_some(())?;
        if !driver.has(43, 31, &["ARB_program_interface_query"]) {
            self.executor
                .warn("this driver cannot list what a program declares, so uniforms and textures are left out".into());
        }
        let known = self.reflections.entry(Arc::as_ptr(&linked)).or_insert_with(|| {
            let reflection = Rc::new(reflect(driver, real, &linked));
            (linked, reflection)
        });
        Some(Program { stage: names.stage, key, real, reflection: Rc::clone(&known.1) })
    }

    /// Those that an event runs, or would run if it were a draw.
    pub unsafe fn programs_at(&mut self, entry: usize) -> Result<Vec<Program>> {
        let (mut all, kind) = (self.programs()?, self.frame.entries[entry].kind);
        let only_computes = all.iter().all(|program| program.stage == ShaderStage::Compute);
        let computes =
            kind == framelens_query::EventKind::Dispatch || kind != framelens_query::EventKind::Draw && only_computes;
        all.retain(|program| (program.stage == ShaderStage::Compute) == computes);
        Ok(all)
    }
}
