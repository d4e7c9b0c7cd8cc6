//! What a driver must offer for a command, a structure, an enumerant or a SPIR-V capability to be used.

use super::enums::Enums;
use super::registry::{Registry, children, items, name_of};
use anyhow::Result;
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet};

/// Needs nothing of a device.
const ALWAYS: &str = "Vulkan 1.0";

/// Each version, extension, feature and property, with the names that it provides. Any one provider of a name will do.
pub fn table(document: &Document, registry: &Registry, enums: &Enums) -> Result<Vec<(String, BTreeSet<String>)>> {
    let mut table: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let versions = children(document.root_element(), "feature")
        .map(|node| (node, format!("Vulkan {}", node.attribute("number").unwrap_or_default())));
    let extensions = items(document, "extensions", "extension")
        .filter(|&node| registry.extensions.contains(name_of(node)))
        .map(|node| (node, if node.attribute("type") == Some("device") { name_of(node) } else { ALWAYS }.into()));
    for (owner, provider) in versions.chain(extensions) {
        let names = table.entry(provider).or_default();
        for block in children(owner, "require") {
            let structures = children(block, "type").map(|node| registry.unaliased(name_of(node)));
            names.extend(structures.filter(|name| registry.category(name) == "struct").map(String::from));
            for name in children(block, "command").map(name_of) {
                names.insert(registry.command(name)?.attribute("alias").unwrap_or(name).into());
            }
            names.extend(children(block, "enum").filter_map(|node| enumerant(node, enums)).map(String::from));
        }
    }
    for capability in items(document, "spirvcapabilities", "spirvcapability") {
        // Some capabilities have several names.
        let Ok(known) = name_of(capability).parse::<spirv::Capability>() else { continue };
        for provider in children(capability, "enable").filter_map(|node| enabler(node, enums)) {
            table.entry(provider).or_default().insert(format!("the SPIR-V capability {known:?}"));
        }
    }
    let always = table.remove(ALWAYS).unwrap_or_default();
    table.values_mut().for_each(|names| names.retain(|name| !always.contains(name)));
    let is_hidden = |provider: &str| provider.starts_with("VK_") && !registry.extensions.contains(provider);
    Ok(table.into_iter().filter(|(provider, names)| !names.is_empty() && !is_hidden(provider)).collect())
}

/// The name that the tables have for a value which a version or an extension adds.
fn enumerant<'a>(node: Node<'a, 'a>, enums: &Enums<'a>) -> Option<&'a str> {
    let ignored = ["VkStructureType", "VkResult", "VkObjectType", "VkDebugReportObjectTypeEXT"];
    let group = node.attribute("extends").filter(|group| !ignored.contains(group))?;
    enums.name(group, enums.value(node.attribute("alias").unwrap_or(name_of(node))).ok()?)
}

/// A property is written with the bits that it must have.
fn enabler(node: Node, enums: &Enums) -> Option<String> {
    let version = |name: &str| Some(format!("Vulkan {}", name.split_once("VERSION_")?.1.replace('_', ".")));
    let property = |member| Some(format!("{member} & {}", enums.value(node.attribute("value")?).unwrap_or(1)));
    (node.attribute("version").and_then(version))
        .or(node.attribute("extension").or(node.attribute("feature")).map(String::from))
        .or(node.attribute("member").and_then(property))
}
