//! Turns vk.xml and annotations.toml into the files of `crates/vulkan/api/src/generated`.

mod definitions;
mod enums;
mod formats;
mod providers;
mod registry;
mod rust;

use super::lines_of_json;
use anyhow::{Context, Result, ensure};
use framelens_schema::Element;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Annotations {
    extensions: Vec<String>,
    not_recorded: Vec<String>,
    addresses: Vec<String>,
    null_or_valid: Vec<String>,
    rules: BTreeMap<String, String>,
    recorded_as: BTreeMap<String, RecordedAs>,
    unions: BTreeMap<String, UnionBits>,
}

#[derive(Deserialize)]
struct RecordedAs {
    r#type: String,
    length: Option<String>,
}

#[derive(Deserialize)]
struct UnionBits {
    r#type: Element,
    count: u32,
}

const HEADER: &str = "// Written by `cargo xtask generate` from vk.xml, which is copyright The Khronos Group Inc.\n\
                      // and licensed under Apache-2.0 OR MIT. Do not edit.\n\n";

pub fn files() -> Result<Vec<(PathBuf, String)>> {
    let api = crate::workspace_root().join("crates/vulkan/api");
    let annotations: Annotations = toml::from_str(&std::fs::read_to_string(api.join("annotations.toml"))?)?;
    let xml = std::fs::read_to_string(registry_path()?)?;
    let document = roxmltree::Document::parse(&xml)?;
    let registry = registry::Registry::read(&document, &annotations)?;
    let enums = enums::Enums::read(&document)?;
    let definitions = definitions::collect(&registry, &enums, &annotations)?;
    let files = [
        ("schema.json", lines_of_json(&definitions)?),
        ("names.json", lines_of_json(&enums.names_for(&registry, &definitions))?),
        ("providers.json", lines_of_json(&providers::table(&document, &registry, &enums)?)?),
        ("commands.rs", HEADER.to_owned() + &rust::commands(&registry, &definitions)?),
        ("lists.rs", HEADER.to_owned() + &rust::lists(&registry, &definitions, &annotations)),
        ("formats.rs", HEADER.to_owned() + &formats::table(&document, &enums)?),
    ];
    Ok(files.map(|(name, text)| (api.join("src/generated").join(name), text)).into())
}

/// The `vulkan-registry` crate pins the registry's version, and carries vk.xml beside its source.
fn registry_path() -> Result<PathBuf> {
    let arguments = ["metadata", "--format-version=1", "--locked", "--filter-platform=x86_64-unknown-linux-gnu"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(crate::workspace_root()).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "vulkan-registry")
        .and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.context("the vulkan-registry crate is missing")?).with_file_name("src/vk.xml"))
}
