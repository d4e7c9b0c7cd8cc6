//! What a driver must offer for a command, a structure, an enumerant or a SPIR-V capability to be used.

use std::collections::HashMap;
use std::sync::LazyLock;

static TABLE: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let provided: Vec<(&str, Vec<&str>)> =
        serde_json::from_str(include_str!("generated/providers.json")).expect("the generator writes valid JSON");
    let mut table: HashMap<_, Vec<_>> = HashMap::new();
    for (provider, names) in provided {
        names.into_iter().for_each(|name| table.entry(name).or_default().push(provider));
    }
    table
});

/// Any one of these will do: versions (`Vulkan 1.2`), extensions, features, and properties with the bits that they must
/// have (`subgroupSupportedOperations & 8`). A name with none needs nothing.
pub fn providers(name: &str) -> &'static [&'static str] {
    TABLE.get(name).map_or(&[], Vec::as_slice)
}

pub fn is_provider(name: &str) -> bool {
    TABLE.values().any(|providers| providers.contains(&name))
}
