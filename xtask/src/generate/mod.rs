//! Writes the generated files, or checks that they are fresh: each API's tables, and the page's types.

mod gl;
mod typescript;
mod vulkan;

use anyhow::{Result, ensure};

pub fn run(check: bool) -> Result<()> {
    let page_types = (crate::workspace_root().join("web/src/generated/api.ts"), typescript::types()?);
    for (path, text) in vulkan::files()?.into_iter().chain([page_types]).chain(gl::files()?) {
        if std::fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            ensure!(!check, "{} is out of date: run `cargo xtask generate`", path.display());
            std::fs::write(path, text)?;
        }
    }
    Ok(())
}

/// An array with one item on each line, so that a registry update gives a readable diff.
fn lines_of_json(items: &[impl serde::Serialize]) -> Result<String> {
    let lines = items.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    Ok(format!("[\n{}\n]\n", lines.join(",\n")))
}
