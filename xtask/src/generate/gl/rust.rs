//! The typed lines for commands, and the constants.

use super::definitions::scalar;
use super::registry::{Command, Constant, Declaration, Registry};
use std::collections::BTreeSet;

/// A command's name as a variant.
pub fn variant(name: &str) -> String {
    let prefixes = [("glX", "Glx"), ("gl", ""), ("egl", "Egl"), ("framelens", "Added")];
    prefixes.iter().find_map(|(theirs, ours)| Some(format!("{ours}{}", name.strip_prefix(theirs)?))).unwrap_or_default()
}

fn rust_type(of: &Declaration) -> String {
    let base = match (of.base.as_str(), scalar(&of.base)) {
        ("void", _) if of.pointers == 0 => "()",
        ("void" | "GLvoid", _) => "c_void",
        ("GLintptr" | "GLsizeiptr" | "GLintptrARB" | "GLsizeiptrARB", _) => "isize",
        (_, "char") => "c_char",
        (_, "address") => "usize",
        (_, scalar) => scalar,
    };
    (if of.is_const { "*const " } else { "*mut " }).repeat(of.pointers) + base
}

pub fn line(name: &str, command: &Command) -> String {
    let parameter = |of: &Declaration| {
        let is_keyword = matches!(of.name.as_str(), "type" | "ref" | "in" | "box" | "fn");
        format!("{}{}: {}", of.name, if is_keyword { "_" } else { "" }, rust_type(of))
    };
    let parameters: Vec<_> = command.parameters.iter().map(parameter).collect();
    format!("{} {name}({}) -> {};\n", variant(name), parameters.join(", "), rust_type(&command.result))
}

/// The constants with a prefix. Of those that share a value, the best known name comes first.
pub fn constants<'a>(registry: &'a Registry, prefix: &str) -> Vec<(&'a str, &'a Constant)> {
    let mut seen = BTreeSet::new();
    let mut found: Vec<_> = registry
        .constants
        .iter()
        .filter_map(|constant| Some((constant.name.strip_prefix(prefix)?, constant)))
        .filter(|(name, _)| seen.insert(*name))
        .collect();
    found.sort_by_key(|(_, constant)| (constant.value, !registry.core.contains(&constant.name)));
    found
}

pub fn constants_module(registry: &Registry, prefix: &str) -> String {
    let line = |(name, constant): (&str, &Constant)| {
        let lead = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
        format!("pub const {lead}{name}: u32 = {:#x};\n", constant.value)
    };
    constants(registry, prefix).into_iter().map(line).collect()
}
