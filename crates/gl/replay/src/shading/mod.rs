//! Programs that stand in for the program's own, for an edit or an analysis.
//!
//! A stand-in is linked from changed text, with the original's attribute and output locations. The original stays as it
//! is and takes all of the program's calls. For each draw the stand-in is bound, and given the original's uniforms by
//! name. So locations need not agree, and an edit can begin or end at any draw.

mod compiler;
mod recipe;
mod uniforms;

pub use compiler::Compilers;
pub use recipe::{Purpose, Recipe};

use crate::scratch::Scratch;
use framelens_engine::Result;
use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::{Id, Linked, ShaderCode};
use framelens_inspect::{Schedule, ShaderEdits, Treatment};
use framelens_query::{Diagnostic, FailureKind, ResourceId, Stage};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;
use uniforms::Bridge;

/// Each with its kind of shader and its bit in a pipeline.
pub const STAGES: [(Stage, u32, u32); 6] = [
    (Stage::Vertex, gl::VERTEX_SHADER, gl::VERTEX_SHADER_BIT),
    (Stage::TessellationControl, gl::TESS_CONTROL_SHADER, gl::TESS_CONTROL_SHADER_BIT),
    (Stage::TessellationEvaluation, gl::TESS_EVALUATION_SHADER, gl::TESS_EVALUATION_SHADER_BIT),
    (Stage::Geometry, gl::GEOMETRY_SHADER, gl::GEOMETRY_SHADER_BIT),
    (Stage::Fragment, gl::FRAGMENT_SHADER, gl::FRAGMENT_SHADER_BIT),
    (Stage::Compute, gl::COMPUTE_SHADER, gl::COMPUTE_SHADER_BIT),
];
const ALL_STAGES: u32 = u32::MAX;

pub fn kind_and_bit(stage: Stage) -> (u32, u32) {
    STAGES.iter().find(|known| known.0 == stage).map_or((0, 0), |known| (known.1, known.2))
}

/// One of the program's own.
#[derive(Clone)]
pub struct Original {
    pub id: ResourceId,
    /// The driver's.
    pub name: u32,
    pub linked: Arc<Linked>,
}

/// A program, and the stages that it is used for. Where fixed functions draw, there is no program.
#[derive(Clone)]
pub struct Part {
    pub original: Option<Original>,
    pub stages: u32,
}

/// What a draw or a dispatch runs.
#[derive(Clone)]
pub struct Bound {
    pub driver: Rc<Driver>,
    pub group: Id,
    /// Their stages do not overlap, and hold the fragment stage of any draw.
    pub parts: Vec<Part>,
    pub is_pipeline: bool,
}

impl Part {
    pub fn is_for(&self, stage: Stage) -> bool {
        self.stages & kind_and_bit(stage).1 != 0
    }

    /// The text of each shader of the stages that it is used for.
    pub fn texts(&self) -> Result<Vec<(Stage, Arc<str>)>> {
        let Some(Original { id, linked, .. }) = &self.original else { return Ok(Vec::new()) };
        let refuse =
            |what| FailureKind::Unsupported.because(format!("program {id} was loaded as {what}, and has no GLSL"));
        if linked.stages.is_empty() {
            return Err(refuse("a binary"));
        }
        let used = STAGES.iter().filter(|known| self.is_for(known.0));
        let shaders =
            used.flat_map(|known| linked.stages.iter().filter(|it| it.stage == known.1).map(|it| (known.0, it)));
        let text = |(stage, shader): (Stage, &framelens_gl_state::LinkedStage)| match &shader.code {
            ShaderCode::Glsl(text) => Ok((stage, Arc::clone(text))),
            ShaderCode::Binary { .. } => Err(refuse("SPIR-V")),
        };
        shaders.map(text).collect()
    }

    pub fn has(&self, stage: Stage) -> bool {
        let is_linked = |original: &Original| original.linked.stages.iter().any(|it| it.stage == kind_and_bit(stage).0);
        self.is_for(stage) && self.original.as_ref().is_some_and(is_linked)
    }
}

impl Bound {
    /// `describe` takes the driver's name for a program.
    pub unsafe fn now(
        driver: &Rc<Driver>,
        group: Id,
        computes: bool,
        describe: impl Fn(u32) -> Option<Original>,
    ) -> Bound {
        let current = driver.unsigned(gl::CURRENT_PROGRAM);
        let has_pipelines =
            current == 0 && driver.has(41, 31, &["ARB_separate_shader_objects", "EXT_separate_shader_objects"]);
        let pipeline = if has_pipelines { driver.unsigned(gl::PROGRAM_PIPELINE_BINDING) } else { 0 };
        let mut names = std::collections::BTreeMap::<u32, u32>::new();
        for (stage, kind, bit) in STAGES.into_iter().filter(|known| (known.0 == Stage::Compute) == computes) {
            let exists = matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute) || driver.has(40, 32, &[]);
            let of_pipeline = || Driver::ask(|out| driver.GetProgramPipelineiv(pipeline, kind, out)) as u32;
            *names.entry(if pipeline != 0 && exists { of_pipeline() } else { current }).or_default() |= bit;
        }
        let parts = names.into_iter().map(|(name, stages)| Part { original: describe(name), stages }).collect();
        Bound { driver: Rc::clone(driver), group, parts, is_pipeline: pipeline != 0 }
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.parts.iter().any(|part| part.has(stage))
    }
}

struct StandIn {
    name: u32,
    /// It is a probe, and the shader writes its target.
    has_colour: bool,
}

type Key = (Id, *const Linked, u32, bool, bool, u64, Purpose);
type Found = Result<Option<Rc<(StandIn, Bridge)>>>;

/// The stand-ins under one schedule of edits. Each original is kept so that its address stays its own.
#[derive(Default)]
pub struct Cast(FxHashMap<Key, (Option<Arc<Linked>>, Found)>);

/// Every program that has been linked so far.
#[derive(Default)]
pub struct Workshop {
    pub compilers: Compilers,
    programs: FxHashMap<(Id, Recipe), std::result::Result<u32, Vec<Diagnostic>>>,
}

/// The edits that an event is under.
#[derive(Clone, Copy)]
pub struct Under<'a> {
    pub schedule: &'a Schedule,
    pub treatment: Treatment,
}

impl<'a> Under<'a> {
    pub fn of(&self, part: &Part, stage: Stage) -> ShaderEdits<'a> {
        self.schedule.of_shader(self.treatment, part.original.as_ref().map_or(ResourceId(0), |it| it.id), stage)
    }
}

impl Workshop {
    pub fn keep_groups(&mut self, groups: &[Id]) {
        self.programs.retain(|key, _| groups.contains(&key.0));
    }

    unsafe fn link(&mut self, bound: &Bound, recipe: Recipe) -> std::result::Result<u32, Vec<Diagnostic>> {
        let build = |(_, recipe): &(Id, Recipe)| compiler::link(&bound.driver, recipe).map(|(name, _)| name);
        self.programs.entry((bound.group, recipe)).or_insert_with_key(build).clone()
    }

    /// Nothing if the original will do.
    unsafe fn stand_in(&mut self, bound: &Bound, part: &Part, under: Under, purpose: &Purpose) -> Found {
        let mut errors = None;
        for (recipe, has_colour) in recipe::candidates(&mut self.compilers, bound, part, under, purpose)? {
            match self.link(bound, recipe) {
                Ok(name) => {
                    let bridge = Bridge::new(&bound.driver, part.original.as_ref().map_or(0, |it| it.name), name);
                    return Ok(Some(Rc::new((StandIn { name, has_colour }, bridge))));
                }
                Err(diagnostics) => errors = Some(diagnostics),
            }
        }
        let Some(errors) = errors else { return Ok(None) };
        let said: Vec<_> = errors.iter().filter(|it| it.is_error).take(3).map(Diagnostic::to_string).collect();
        let is_replaced = STAGES.iter().any(|known| under.of(part, known.0).source.is_some());
        let kind = if is_replaced && *purpose == Purpose::Drawing {
            FailureKind::BadRequest
        } else {
            FailureKind::Unsupported
        };
        let what = part.original.as_ref().map_or("the fixed functions".into(), |it| format!("program {}", it.id));
        Err(kind.because(format!("the driver refuses the changed shaders of {what}: {}", said.join("; "))))
    }

    /// Binds stand-ins until `scratch` is dropped, and says whether a probe among them has a colour.
    pub unsafe fn install(
        &mut self,
        cast: &mut Cast,
        scratch: &mut Scratch,
        bound: &Bound,
        under: Under,
        purpose: &Purpose,
    ) -> Result<bool> {
        let (driver, Treatment { flat, shaders, .. }) = (&bound.driver, under.treatment);
        let find = |part: &Part| {
            let linked = part.original.as_ref().map(|original| &original.linked);
            let address = linked.map_or(std::ptr::null(), Arc::as_ptr);
            let key = (bound.group, address, part.stages, bound.is_pipeline, flat, shaders, purpose.clone());
            cast.0.entry(key).or_insert_with(|| (linked.cloned(), self.stand_in(bound, part, under, purpose))).1.clone()
        };
        let found: Vec<_> = bound.parts.iter().map(find).collect::<Result<_>>()?;
        if found.iter().all(Option::is_none) {
            return Ok(false);
        }
        let choices: Vec<_> = bound.parts.iter().flat_map(|part| uniforms::subroutines(driver, part)).collect();
        let (restored, before) = (choices.clone(), driver.unsigned(gl::CURRENT_PROGRAM));
        scratch.later(move |driver| restored.iter().for_each(|choice| choice.restore(driver)));
        // A deleted program would go as soon as it left use.
        if before != 0 && Driver::ask(|out| driver.GetProgramiv(before, gl::DELETE_STATUS, out)) != 0 {
            driver.ActiveShaderProgram(scratch.make(Gl::GenProgramPipelines, Gl::DeleteProgramPipelines), before);
        }
        scratch.later(move |driver| driver.UseProgram(before));
        for (part, found) in bound.parts.iter().zip(&found) {
            if let Some((stand_in, bridge)) = found.as_deref() {
                driver.UseProgram(stand_in.name);
                bridge.carry(driver, part.original.as_ref().map_or(0, |it| it.name), stand_in.name);
            }
        }
        let name_of = |(part, found): (&Part, &Option<Rc<(StandIn, Bridge)>>)| {
            found.as_ref().map(|it| it.0.name).or(part.original.as_ref().map(|it| it.name)).unwrap_or(0)
        };
        let names: Vec<_> = bound.parts.iter().zip(&found).map(name_of).collect();
        if bound.is_pipeline {
            let pipeline = scratch.make(Gl::GenProgramPipelines, Gl::DeleteProgramPipelines);
            driver.UseProgram(0);
            for (part, &name) in bound.parts.iter().zip(&names) {
                driver.UseProgramStages(pipeline, part.stages & purpose.stages(), name);
            }
            scratch.set(Gl::BindProgramPipeline, gl::PROGRAM_PIPELINE_BINDING, pipeline);
        }
        for choice in &choices {
            let place = bound.parts.iter().position(|part| part.is_for(choice.stage));
            place.into_iter().for_each(|place| choice.carry(driver, names[place]));
        }
        Ok(found.iter().flatten().any(|it| it.0.has_colour))
    }

    /// What the driver says of a part whose shaders are edited, with warnings of uniforms that nothing sets.
    pub unsafe fn check(&mut self, bound: &Bound, part: &Part, under: Under) -> Result<Vec<Diagnostic>> {
        let recipes = recipe::candidates(&mut self.compilers, bound, part, under, &Purpose::Drawing)?;
        let Some((recipe, _)) = recipes.last() else { return Ok(Vec::new()) };
        Ok(match compiler::link(&bound.driver, recipe) {
            Err(errors) => errors,
            Ok((name, mut remarks)) => {
                let unset = uniforms::unknown_to(&bound.driver, part.original.as_ref().map_or(0, |it| it.name), name);
                remarks.extend(unset.into_iter().map(|text| Diagnostic { line: None, is_error: false, text }));
                bound.driver.DeleteProgram(name);
                remarks
            }
        })
    }
}
