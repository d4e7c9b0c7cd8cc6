//! The code of shaders.

use super::Inspector;
use crate::stage::{Program, STAGES};
use crate::{Result, bad_request};
use framelens_gl_api::{Kind, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::{Key, ShaderCode as Given};
use framelens_inspect::{Code, ShaderCode};
use framelens_query::{ShaderId, Stage, word};

/// Several shaders of one stage follow one another.
fn code_of(all: &[&Given]) -> (Code, String) {
    match all {
        [Given::Binary { format: gl::SHADER_BINARY_FORMAT_SPIR_V, bytes, entry_point, .. }] => (
            Code::Spirv(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()),
            entry_point.clone(),
        ),
        _ => {
            let texts: Vec<&str> =
                all.iter().filter_map(|one| if let Given::Glsl(text) = one { Some(&**text) } else { None }).collect();
            (if texts.is_empty() { Code::DriverBinary } else { Code::Glsl(texts.join("\n").into()) }, "main".into())
        }
    }
}

impl Inspector<'_> {
    pub(super) fn shader_code(&mut self, id: ShaderId, wanted: Option<Stage>) -> Result<ShaderCode> {
        let (frame, key) = (self.frame(), self.open.frame.key(id.object)?);
        let object = frame.objects.get(&key).filter(|_| matches!(key.kind, Kind::Program | Kind::AssemblyProgram));
        let object = object.ok_or_else(|| frame.is_not(key, "a shader or a program"))?;
        let linked = object.program.as_ref().and_then(|program| program.linked.as_ref());
        let mut given: Vec<(u32, &Given)> =
            linked.iter().flat_map(|linked| &linked.stages).map(|one| (one.stage, &one.code)).collect();
        given.extend(
            object
                .shader
                .as_ref()
                .and_then(|shader| Some((shader.stage, shader.compiled.as_ref().or(shader.source.as_ref())?))),
        );
        let has = |shader, assembly| match key.kind {
            Kind::AssemblyProgram => assembly != 0 && assembly == object.target,
            _ => {
                linked.is_some_and(|linked| linked.stages.is_empty()) || given.iter().any(|(stage, _)| *stage == shader)
            }
        };
        let names = STAGES
            .iter()
            .rev()
            .find(|names| wanted.is_none_or(|stage| stage == names.stage) && has(names.shader, names.assembly));
        let kind = wanted.map_or(String::new(), |stage| word(&stage).replace('_', " ") + " ");
        let names = names.ok_or_else(|| bad_request(format!("{} has no {kind}code", frame.named(key).name)))?;
        let (code, entry_point) = match key.kind {
            Kind::AssemblyProgram => (Code::ArbAssembly(self.assembly(key, names.assembly)?.into()), "main".into()),
            _ => code_of(
                &given.iter().filter(|(stage, _)| *stage == names.shader).map(|&(_, code)| code).collect::<Vec<_>>(),
            ),
        };
        let stage = Some(names.stage).filter(|_| object.shader.is_none());
        Ok(ShaderCode { name: frame.shader_name(ShaderId { stage, ..id }), stage: names.stage, entry_point, code })
    }

    fn assembly(&mut self, key: Key, target: u32) -> Result<String> {
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe {
            stage.seek_last(key)?;
            let text = stage.with_object(key, |_, driver, real| {
                let before = Driver::ask(|out| driver.GetProgramivARB(target, gl::PROGRAM_BINDING_ARB, out));
                driver.BindProgramARB(target, real);
                let text = Program::assembly_text(driver, target);
                driver.BindProgramARB(target, before as u32);
                text
            });
            Ok(text?.unwrap_or_default())
        })
    }
}
