//! What a shader costs, and whether another can take its place.

use super::Subject;
use crate::edit::{assembly, assembly_id, assembly_of};
use crate::shading::Under;
use framelens_engine::Result;
use framelens_inspect::{Code, Schedule, ShaderCode, refusals};
use framelens_query::*;

/// The first draw or dispatch that has a shader.
unsafe fn first_user(frame: &mut crate::stage::Stage, id: ShaderId, stage: Stage) -> Result<Subject<'_>> {
    let (kind, survey) = (if stage == Stage::Compute { EventKind::Dispatch } else { EventKind::Draw }, frame.survey()?);
    let mut users = survey.uses.iter().filter(|one| one.1.id() == id.object.0).map(|one| one.0 as usize);
    let entry = users.find(|&entry| frame.frame.entries[entry].kind == kind);
    let entry = entry.ok_or_else(|| refusals::unused_shader(frame.frame.number, id))?;
    Subject::at(frame, entry)
}

/// Each statement of an assembly program that starts with an opcode is one instruction on four components.
fn assembly_parts(text: &str) -> Vec<(&'static str, f64)> {
    let code: String = text.lines().flat_map(|line| [line.split('#').next().unwrap_or(""), " "]).collect();
    let opcodes =
        code.split(';').filter_map(|statement| statement.split_whitespace().find(|word| !word.starts_with("!!")));
    let opcodes: Vec<_> =
        opcodes.map(|word| word.trim_end_matches("_SAT")).filter(|word| word.len() == 3 && *word != "END").collect();
    let textures = opcodes.iter().filter(|word| matches!(**word, "TEX" | "TXP" | "TXB")).count();
    vec![("arithmetic", 4.0 * (opcodes.len() - textures) as f64), ("texture", textures as f64)]
}

pub unsafe fn listing(
    frame: &mut crate::stage::Stage,
    id: ShaderId,
    shader: ShaderCode,
    source: &CostSource,
) -> Result<Listing> {
    if !matches!(source, CostSource::Best | CostSource::Estimate) {
        return Err(
            FailureKind::Unsupported.because("no compiler tells what an OpenGL shader costs here: use the estimate")
        );
    }
    let ShaderCode { stage, code, .. } = shader;
    let mut subject = first_user(frame, id, stage)?;
    let (title, text, parts) = if let Code::ArbAssembly(text) = code {
        let replacement =
            subject.stage.executor.editor.schedule().of_shader(subject.treatment, id.object, stage).source;
        let text = replacement.map_or(text.to_string(), |source| source.text.clone());
        ("ARB assembly", text.clone(), assembly_parts(&text))
    } else {
        let units = subject.units(stage)?;
        (
            "GLSL, after the preprocessor",
            units.iter().map(ToString::to_string).collect(),
            framelens_glsl::estimate(&units).parts,
        )
    };
    let cost = Cost::estimated(parts.iter().map(|part| part.1).sum(), parts);
    Ok(Listing { id, stage, cost, title: title.into(), text })
}

pub unsafe fn compile(
    frame: &mut crate::stage::Stage,
    id: ShaderId,
    stage: Stage,
    source: &ShaderSource,
) -> Result<Compiled> {
    let mut edits = frame.executor.editor.edits().to_vec();
    let subject = first_user(frame, id, stage)?;
    let at = subject.id();
    let shader = ShaderId { stage: Some(stage), ..id };
    // It must link with the other replacements, and what else is done to it comes later.
    edits.retain(|edit| matches!(edit.change, Alteration::ReplaceShader { .. }));
    edits.push(Edit { change: Alteration::ReplaceShader { shader, source: source.clone() }, only: Vec::new() });
    let schedule = &Schedule::new(edits, Some(FrameRange { first: at.frame, last: at.frame }))?;
    let (bound, under) = (&subject.bound, Under { schedule, treatment: schedule.at(at).unwrap_or_default() });
    let diagnostics = {
        let mut scratch = subject.scratch();
        match assembly_of(bound, stage).filter(|&(_, name)| assembly_id(bound, name) == id.object) {
            Some(enabled) => assembly::replace(&mut scratch, enabled, source).err().into_iter().collect(),
            None => match bound.parts.iter().find(|part| part.is_for(stage)) {
                Some(part) => subject.stage.executor.editor.workshop.check(bound, part, under)?,
                None => Vec::new(),
            },
        }
    };
    Ok(Compiled::new(diagnostics))
}
