//! The values of vk.xml's enumerations, flags and constants.

use super::registry::{Registry, children, items, name_of};
use anyhow::{Context, Result};
use framelens_schema::{Definition, Element};
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Enums<'a> {
    values: BTreeMap<&'a str, i64>,
    names: BTreeMap<&'a str, BTreeMap<i64, &'a str>>,
}

impl<'a> Enums<'a> {
    pub fn read(document: &'a Document<'a>) -> Result<Self> {
        let mut enums = Enums::default();
        for group in children(document.root_element(), "enums") {
            for node in children(group, "enum") {
                enums.add(name_of(group), node, None)?;
            }
        }
        for owner in children(document.root_element(), "feature").chain(items(document, "extensions", "extension")) {
            for node in children(owner, "require").flat_map(|block| children(block, "enum")) {
                if let Some(group) = node.attribute("extends") {
                    enums.add(group, node, node.attribute("extnumber").or(owner.attribute("number")))?;
                }
            }
        }
        Ok(enums)
    }

    fn add(&mut self, group: &'a str, node: Node<'a, 'a>, extension: Option<&str>) -> Result<()> {
        let value = if let Some(bit) = node.attribute("bitpos") {
            Some(1 << bit.parse::<u32>()?)
        } else if let Some(offset) = node.attribute("offset") {
            let extension: i64 = extension.context("an offset outside an extension")?.parse()?;
            let sign = if node.has_attribute("dir") { -1 } else { 1 };
            Some(sign * (1_000_000_000 + (extension - 1) * 1000 + offset.parse::<i64>()?))
        } else {
            // Aliases and constants such as `(~0U)` have no plain value, and are not needed.
            node.attribute("value").and_then(|text| match text.strip_prefix("0x") {
                Some(digits) => i64::from_str_radix(digits, 16).ok(),
                None => text.parse().ok(),
            })
        };
        if let Some(value) = value {
            self.values.insert(name_of(node), value);
            self.names.entry(group).or_default().entry(value).or_insert(name_of(node));
        }
        Ok(())
    }

    /// The value of a name, or of a literal number.
    pub fn value(&self, name: &str) -> Result<i64> {
        self.values.get(name).copied().or(name.parse().ok()).with_context(|| format!("{name} has no value"))
    }

    pub fn name(&self, group: &str, value: i64) -> Option<&'a str> {
        self.names.get(group)?.get(&value).copied()
    }

    /// The names of the values of each enumeration that the definitions use.
    pub fn names_for(&self, registry: &Registry, definitions: &[Definition]) -> Vec<(String, BTreeMap<i64, &'a str>)> {
        let members = definitions.iter().flat_map(|definition| &definition.members).map(|member| &member.element);
        let elements = members.chain(definitions.iter().filter_map(|definition| definition.returns.as_ref()));
        let used: BTreeSet<_> = elements
            .filter_map(|element| match element {
                Element::Enum(name) | Element::Flags(name) | Element::Flags64(name) => Some(name),
                _ => None,
            })
            .collect();
        let values_of = |name: &str| {
            let node = registry.type_node(name)?;
            self.names.get(node.attribute("bitvalues").or(node.attribute("requires")).unwrap_or(name)).cloned()
        };
        used.into_iter().filter_map(|name| Some((name.clone(), values_of(name)?))).collect()
    }
}
