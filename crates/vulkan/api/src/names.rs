//! The names of enumeration values and flag bits, for display.

use std::collections::HashMap;
use std::sync::LazyLock;

pub struct VulkanNames;

impl VulkanNames {
    pub fn of(enumeration: &str, value: i64) -> Option<&'static str> {
        type Values = HashMap<i64, &'static str>;
        static NAMES: LazyLock<HashMap<&str, Values>> = LazyLock::new(|| {
            let names: Vec<(&str, Values)> =
                serde_json::from_str(include_str!("generated/names.json")).expect("the generator writes valid JSON");
            names.into_iter().collect()
        });
        NAMES.get(enumeration)?.get(&value).copied()
    }

    pub fn of_result(result: crate::vk::Result) -> String {
        Self::of("VkResult", result.as_raw().into())
            .map_or_else(|| format!("VkResult {}", result.as_raw()), String::from)
    }
}

impl framelens_schema::Names for VulkanNames {
    fn name(&self, enumeration: &str, value: i64) -> Option<&str> {
        Self::of(enumeration, value)
    }
}
