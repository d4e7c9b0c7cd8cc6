//! What a context must have for a command or a constant to be used.

use crate::Command;
use std::collections::HashMap;
use std::sync::LazyLock;

/// Any one of these will do.
pub struct Providers {
    /// As in 45 for 4.5, or zero for none.
    pub desktop: u32,
    pub es: u32,
    /// Without `GL_`.
    pub extensions: Vec<&'static str>,
}

impl Providers {
    fn of(key: &str) -> Option<Providers> {
        static TABLE: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
            include_str!("generated/providers.txt").lines().filter_map(|line| line.split_once(' ')).collect()
        });
        let words = TABLE.get(key)?.split(' ');
        let version = |api| words.clone().filter_map(|word| word.strip_prefix(api)?.parse().ok()).min().unwrap_or(0);
        let extensions = words.clone().filter(|word| word.contains('_')).collect();
        Some(Providers { desktop: version("gl"), es: version("es"), extensions })
    }

    /// Whether the registry has an extension, which is given without `GL_`.
    pub fn is_extension(name: &str) -> bool {
        Providers::of("extensions").is_some_and(|all| all.extensions.contains(&name))
    }

    /// Those of its aliases too.
    pub fn of_command(command: Command) -> Option<Providers> {
        Providers::of(command.original().name())
    }

    /// Only formats, targets, primitives, stages, blend factors, switches and texture parameters are known.
    pub fn of_constant(value: u32) -> Option<Providers> {
        Providers::of(&format!("{value:x}"))
    }
}
