//! A shader as text, in whatever form the program gave it.

use crate::{Code, Result, ShaderCode};
use framelens_query::{FailureKind, ShaderFile, ShaderForm, ShaderId, ShaderText, Stage, word};

/// Gives a shader's text, from its id, name, stage, entry point and SPIR-V.
pub type ShowShader = fn(ShaderId, String, Stage, &str, &[u32], ShaderForm) -> Result<ShaderText>;

/// The answer, and its attachment.
pub fn show(id: ShaderId, shader: ShaderCode, form: ShaderForm, spirv: ShowShader) -> Result<(ShaderText, Vec<u8>)> {
    let ShaderCode { name, stage, entry_point, code } = shader;
    let (text, language, title, own_form) = match code {
        Code::Spirv(code) => {
            let words = if form == ShaderForm::Binary { &code[..] } else { &[] };
            let binary = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            return Ok((spirv(id, name, stage, &entry_point, &code, form)?, binary));
        }
        Code::Glsl(text) => (text, "glsl", "GLSL", ShaderForm::Glsl),
        Code::ArbAssembly(text) => (text, "arb", "ARB assembly", ShaderForm::Assembly),
        Code::DriverBinary => {
            let why = format!("shader {id} has no text: it was loaded as a binary, which only its driver can read");
            return Err(FailureKind::Unsupported.because(why));
        }
    };
    if ![ShaderForm::Best, ShaderForm::Source, own_form].contains(&form) {
        let why = format!("shader {id} cannot be shown as {}: it is {title}, so its one form is source", word(&form));
        return Err(FailureKind::BadRequest.because(why));
    }
    let files = vec![ShaderFile { name: format!("{id}.{language}"), language: language.into(), text: (*text).into() }];
    let form = ShaderForm::Source;
    Ok((ShaderText { id, name, stage, entry_point, form, forms: vec![form], files }, Vec::new()))
}
