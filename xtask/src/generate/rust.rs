//! The typed side of the tables: one macro line for each command, and lists of names.

use super::Annotations;
use super::registry::{Declaration, Registry, child_text, children};
use anyhow::Result;
use framelens_schema::{Definition, Element};
use heck::ToSnakeCase;
use std::collections::BTreeSet;
use std::fmt::Write;

pub fn commands(registry: &Registry, definitions: &[Definition]) -> Result<String> {
    let mut text = String::from("commands! {\n");
    for (own_name, names) in &registry.recorded_commands {
        let node = registry.command(own_name)?;
        let numbered = definitions.iter().filter(|definition| names.contains(&definition.name.as_str()));
        let numbers: Vec<_> = numbered.filter_map(|definition| Some(definition.command?.to_string())).collect();
        let declarations = registry.declarations(node, "param");
        let parameters: Vec<_> = declarations.iter().map(parameter).collect();
        let returns = match children(node, "proto").next().and_then(|prototype| child_text(prototype, "type")) {
            None | Some("void") => "()".into(),
            Some(name) => rust_type(name),
        };
        let level = match declarations.first().map(|first| first.type_name) {
            Some("VkCommandBuffer") if own_name.starts_with("vkCmd") => "Recorded",
            Some("VkDevice" | "VkQueue" | "VkCommandBuffer") => "Device",
            _ => "Instance",
        };
        let (name, numbers, parameters) = (&own_name[2..], numbers.join(", "), parameters.join(", "));
        writeln!(text, "    {name} {} [{numbers}] {level} ({parameters}) -> {returns};", name.to_snake_case())?;
    }
    Ok(text + "}\n")
}

fn parameter(declaration: &Declaration) -> String {
    let words = declaration.name.to_snake_case();
    let name = match words.strip_prefix("p_").or(words.strip_prefix("pp_")).unwrap_or(&words) {
        "type" => "type_",
        name => name,
    };
    let pointers = declaration.pointers + usize::from(declaration.array.is_some());
    let pointer = if declaration.is_const { "*const " } else { "*mut " };
    format!("{name}: {}{}", pointer.repeat(pointers), rust_type(declaration.type_name))
}

fn rust_type(name: &str) -> String {
    match name {
        "uint16_t" => "u16",
        "uint32_t" | "xcb_visualid_t" => "u32",
        "uint64_t" | "VisualID" => "u64",
        "int32_t" => "i32",
        "size_t" => "usize",
        "float" => "f32",
        "char" => "c_char",
        _ => {
            return name
                .strip_prefix("Vk")
                .map_or("c_void".into(), |name| format!("vk::{}", name.replace("FlagBits", "Flags")));
        }
    }
    .into()
}

pub fn lists(registry: &Registry, definitions: &[Definition], annotations: &Annotations) -> String {
    let members = definitions.iter().flat_map(|definition| &definition.members);
    let handles: BTreeSet<_> = members
        .filter_map(|member| match &member.element {
            Element::Handle(name) => Some(&name[2..]),
            _ => None,
        })
        .collect();
    let rules: BTreeSet<_> = annotations.rules.values().map(String::as_str).collect();
    let structures = definitions.iter().filter(|definition| definition.command.is_none());
    let structures = structures.map(|definition| &definition.name[2..]).collect();
    [("handle_kinds", &handles), ("rules", &rules), ("extensions", &registry.extensions), ("structures", &structures)]
        .map(|(name, items)| {
            format!("{name}! {{\n{}}}\n", items.iter().map(|item| format!("    {item}\n")).collect::<String>())
        })
        .join("\n")
}
