//! Turns gl.xml, glx.xml, egl.xml and annotations.toml into the files of `crates/gl/api/src/generated`.

mod definitions;
mod providers;
mod registry;
mod rust;

use anyhow::{Context, Result};
use registry::Registry;
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Where Debian's khronos-api and python3-glad put them.
const REGISTRIES: [&str; 3] = [
    "/usr/share/khronos-api/gl.xml",
    "/usr/share/khronos-api/glx.xml",
    "/usr/lib/python3/dist-packages/glad/files/egl.xml",
];

const HEADER: &str = "// Written by `cargo xtask generate` from gl.xml, glx.xml and egl.xml, which are copyright\n\
                      // The Khronos Group Inc. and licensed under Apache-2.0. Do not edit.\n\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Annotations {
    extensions: Vec<String>,
    hidden: Vec<String>,
    shown_anyway: Vec<String>,
    added: Vec<String>,
    same_as: BTreeMap<String, String>,
    effects: Vec<Effect>,
    names: Rows,
    lengths: Rows,
}

#[derive(Deserialize)]
struct Effect {
    effect: String,
    commands: String,
}

#[derive(Deserialize)]
struct Rows {
    rows: Vec<[String; 3]>,
}

fn matches(patterns: &str, text: &str) -> bool {
    fn one(pattern: &str, text: &str) -> bool {
        match pattern.split_once('*') {
            None => pattern == text,
            Some((start, rest)) => {
                text.strip_prefix(start).is_some_and(|text| (0..=text.len()).any(|at| one(rest, &text[at..])))
            }
        }
    }
    patterns.split('|').any(|pattern| one(pattern, text))
}

pub fn files() -> Result<Vec<(PathBuf, String)>> {
    let api = crate::workspace_root().join("crates/gl/api");
    let annotations: Annotations = toml::from_str(&std::fs::read_to_string(api.join("annotations.toml"))?)?;
    let mut registry = Registry::default();
    for path in REGISTRIES {
        registry.add(&std::fs::read_to_string(path).with_context(|| format!("cannot read {path}: run ./dev test"))?)?;
    }
    let original = |name: &String| {
        let alias = |name: &String| annotations.same_as.get(name).or(registry.commands.get(name)?.alias.as_ref());
        std::iter::successors(Some(name), |name| alias(name)).take(4).last().unwrap_or(name).clone()
    };
    let listed = annotations.extensions.iter().flat_map(|name| &registry.extensions[&format!("GL_{name}")]);
    let recorded: BTreeSet<_> = listed.chain(&registry.core).map(original).collect();
    let is_recorded = |name: &String| matches("glX*|egl*", name) || recorded.contains(&original(name));

    let (mut all, mut typed, mut passed) = (BTreeMap::new(), String::new(), String::new());
    for (name, command) in &registry.commands {
        let same_as = original(name);
        let effect = annotations.effects.iter().find(|rule| matches(&rule.commands, &same_as));
        let effect = effect.map_or("state", |rule| &rule.effect);
        let mut definition = json!({"name": name, "effect": "unrecorded"});
        if is_recorded(name) && effect != "unrecorded" {
            let (parameters, returns) =
                definitions::signature(command, &registry.commands[&same_as], effect, &annotations)?;
            definition = json!({"name": name, "effect": effect, "parameters": parameters});
            let more = [("returns", returns), ("same_as", Some(same_as).filter(|other| other != name).into())];
            more.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| definition[key] = value);
            typed += &rust::line(name, command);
        } else {
            passed += &rust::line(name, command);
        }
        all.insert(name.clone(), definition);
    }
    for line in &annotations.added {
        let (name, parameters) = definitions::added(line)?;
        all.insert(name.clone(), json!({"name": name, "effect": "added", "parameters": parameters}));
    }
    let variants: String = all.keys().map(|name| rust::variant(name) + ",\n").collect();
    let list = |name, lines| {
        format!("#[macro_export]\nmacro_rules! {name} {{ ($each:ident) => {{ $each! {{\n{lines}}} }} }}\n")
    };
    let commands = format!(
        "#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]\n#[repr(u16)]\npub enum Command {{\n{variants}}}\n\n\
         pub const COMMAND_COUNT: usize = {};\n\n{}\n{}",
        all.len(),
        list("recorded_commands", typed),
        list("unrecorded_commands", passed)
    );
    let is_hidden = |(name, commands): (&String, &Vec<String>)| {
        let short = name.strip_prefix("GL_")?.to_owned();
        let is_lacking = annotations.hidden.contains(&short) || !commands.iter().all(is_recorded);
        (is_lacking && !annotations.shown_anyway.contains(&short)).then(|| format!("{name}\n"))
    };
    let is_replayed = |name: &String| is_recorded(name) && !matches("glX*|egl*", name);
    let names = rust::constants(&registry, "GL_").into_iter();
    let files = [
        ("definitions.json", super::lines_of_json(&all.into_values().collect::<Vec<_>>())?),
        ("commands.rs", HEADER.to_owned() + &commands),
        ("hidden.txt", registry.extensions.iter().filter_map(is_hidden).collect()),
        ("names.txt", names.map(|(_, one)| format!("{:x};{};{}\n", one.value, one.name, one.groups)).collect()),
        ("providers.txt", providers::table(&registry, |name| is_replayed(name).then(|| original(name)))),
        ("gl.rs", HEADER.to_owned() + &rust::constants_module(&registry, "GL_")),
        ("glx.rs", HEADER.to_owned() + &rust::constants_module(&registry, "GLX_")),
        ("egl.rs", HEADER.to_owned() + &rust::constants_module(&registry, "EGL_")),
    ];
    Ok(files.map(|(name, text)| (api.join("src/generated").join(name), text)).into())
}
