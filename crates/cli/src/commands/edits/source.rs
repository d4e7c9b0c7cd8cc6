//! A shader, from the user's file.

use crate::commands::choices::{format_of, read_at_most};
use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use framelens_query::{Language, ShaderSource};
use std::path::Path;

const MAX_MIB: u64 = 16;
const SPIRV_MAGIC: u32 = 0x0723_0203;
const EXTENSIONS: &[(&str, Language)] = &[
    ("glsl", Language::Glsl),
    ("vert", Language::Glsl),
    ("tesc", Language::Glsl),
    ("tese", Language::Glsl),
    ("geom", Language::Glsl),
    ("task", Language::Glsl),
    ("mesh", Language::Glsl),
    ("frag", Language::Glsl),
    ("comp", Language::Glsl),
    ("vs", Language::Glsl),
    ("fs", Language::Glsl),
    ("hlsl", Language::Hlsl),
    ("fx", Language::Hlsl),
    ("spvasm", Language::Assembly),
    ("arb", Language::Assembly),
    ("spv", Language::Binary),
];

/// Code is ASCII, so a comment in some older encoding can lose its letters without harm.
fn text_of(bytes: &[u8]) -> String {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into(),
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn source_of(path: &Path, bytes: &[u8]) -> Result<ShaderSource> {
    if bytes.starts_with(&SPIRV_MAGIC.to_le_bytes()) || bytes.starts_with(&SPIRV_MAGIC.to_be_bytes()) {
        return Ok(ShaderSource { language: Language::Binary, text: BASE64_STANDARD.encode(bytes) });
    }
    let language = format_of(path, EXTENSIONS)?;
    ensure!(language != Language::Binary, "it does not start as a SPIR-V binary does; assembly goes in a .spvasm");
    Ok(ShaderSource { language, text: text_of(bytes) })
}

pub fn read(path: &Path) -> Result<ShaderSource> {
    read_at_most(path, MAX_MIB)
        .and_then(|bytes| source_of(path, &bytes))
        .with_context(|| format!("cannot read the shader in {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        let saved = "\u{feff}// é\r\nvoid main() {}\r\n";
        let wide = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [saved.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            let source = source_of("a.FRAG".as_ref(), &bytes).unwrap();
            assert_eq!(source, ShaderSource { language: Language::Glsl, text: "// é\nvoid main() {}\n".into() });
        }
    }

    #[test]
    fn contents_outrank_the_name() {
        let language = |name: &str, bytes| source_of(name.as_ref(), bytes).map(|source| source.language).ok();
        assert_eq!(language("a.frag", &[3, 2, 0x23, 7]), Some(Language::Binary));
        assert_eq!(language("a.frag.hlsl", b"float4"), Some(Language::Hlsl));
        assert_eq!(language("a.spv", b"OpNop"), None);
        assert_eq!(language("a.txt", b"void"), None);
    }
}
