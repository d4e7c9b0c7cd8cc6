//! The names of constants and extensions.

use std::collections::HashMap;
use std::sync::LazyLock;

/// For each value, its names and their groups, with the best known first.
static NAMES: LazyLock<HashMap<u32, Vec<(&str, &str)>>> = LazyLock::new(|| {
    let mut names: HashMap<_, Vec<_>> = HashMap::new();
    for (value, rest) in include_str!("generated/names.txt").lines().filter_map(|line| line.split_once(';')) {
        names.entry(u32::from_str_radix(value, 16).unwrap_or_default()).or_default().extend(rest.split_once(';'));
    }
    names
});

pub(crate) fn name_in_group(group: &str, value: u32) -> Option<&'static str> {
    let is_member = |groups: &str| !group.is_empty() && groups.split(',').any(|one| one == group);
    NAMES.get(&value)?.iter().find(|(_, groups)| is_member(groups)).map(|&(name, _)| name)
}

/// As in `GL_TRIANGLES`, or else in hexadecimal. The registry's group, which may be empty, chooses among names.
pub fn enum_name(group: &str, value: u32) -> String {
    let any = || match value {
        0 => Some("GL_NONE"),
        1..0x100 => None,
        _ => NAMES
            .get(&value)?
            .iter()
            .map(|&(name, _)| name)
            .find(|name| !name.contains("_BIT") || name.contains("_BITS")),
    };
    name_in_group(group, value).or_else(any).map_or_else(|| format!("{value:#x}"), String::from)
}

/// Whether an extension is kept from programs, because we cannot record it.
pub fn is_hidden(extension: &str) -> bool {
    static HIDDEN: LazyLock<Vec<&str>> = LazyLock::new(|| include_str!("generated/hidden.txt").lines().collect());
    HIDDEN.binary_search(&extension).is_ok()
}
