//! Which versions and extensions have each command, and each constant that a driver may well lack.

use super::registry::Registry;
use std::collections::{BTreeMap, BTreeSet};

const GROUPS: [&str; 8] = [
    "BlendingFactor",
    "EnableCap",
    "InternalFormat",
    "PrimitiveType",
    "ShaderType",
    "SizedInternalFormat",
    "TextureParameterName",
    "TextureTarget",
];

/// A line is a command or a hexadecimal value, and then its providers. The last has every extension.
/// `original` gives a recorded command's own name.
pub fn table(registry: &Registry, original: impl Fn(&String) -> Option<String>) -> String {
    let is_wanted = |groups: &str| groups.split(',').any(|group| GROUPS.contains(&group));
    let wanted: BTreeSet<u32> =
        registry.constants.iter().filter(|one| is_wanted(&one.groups)).map(|one| one.value).collect();
    let constants = registry.constants.iter().filter(|one| wanted.contains(&one.value));
    let keys = (constants.map(|one| (&one.name, format!("{:x}", one.value))))
        .chain(registry.commands.keys().filter_map(|name| Some((name, original(name)?))));
    let mut table: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for (name, key) in keys {
        table.entry(key).or_default().extend(registry.providers.get(name).into_iter().flatten().map(String::as_str));
    }
    let line = |(key, all): (String, BTreeSet<&str>)| {
        (!all.is_empty()).then(|| format!("{key} {}\n", Vec::from_iter(all).join(" ")))
    };
    let extensions = registry.extensions.keys().filter_map(|name| name.strip_prefix("GL_")).collect();
    table.into_iter().chain([("extensions".into(), extensions)]).filter_map(line).collect()
}
