//! The typed side of the tables: one macro line for each command, and lists of names.

use super::Annotations;
use super::registry::{Declaration, Registry, child_text, children};
use anyhow::Result;
use framelens_schema::{Definition, Element, Length, Member, Shape};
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
        let definition = definitions.iter().find(|definition| definition.name == *own_name);
        let flat = definition.filter(|_| level == "Recorded").and_then(flat_fields).unwrap_or_default();
        let (name, numbers, parameters) = (&own_name[2..], numbers.join(", "), parameters.join(", "));
        writeln!(text, "    {name} {} [{numbers}] {level} ({parameters}) -> {returns}{flat};", name.to_snake_case())?;
    }
    Ok(text + "}\n")
}

/// The arguments after the first in their order on the wire, if all are numbers, handles or plain arrays of them.
fn flat_fields(definition: &Definition) -> Option<String> {
    let mut members: Vec<_> = definition.members.iter().skip(1).collect();
    members.sort_by_key(|member| member.shape != Shape::One);
    let field = |member: &Member| {
        let scalar = match &member.element {
            Element::Byte if member.shape != Shape::One => "Byte".into(),
            Element::U32 | Element::Flags(_) => "U32".into(),
            Element::U64 | Element::Flags64(_) => "U64".into(),
            Element::I32 | Element::Enum(_) => "I32".into(),
            Element::Handle(name) => format!("Handle({})", &name[2..]),
            _ => return None,
        };
        let count = match &member.shape {
            Shape::One => String::new(),
            Shape::Pointer { length: Length::Member(count), stride: None } if member.rule.is_none() => {
                format!("[{}]", field_name(count))
            }
            _ => return None,
        };
        Some(format!("{scalar} {}{count}", field_name(&member.name)))
    };
    Some(format!(" [{}]", members.into_iter().map(field).collect::<Option<Vec<_>>>()?.join(", ")))
}

fn field_name(parameter: &str) -> String {
    let words = parameter.to_snake_case();
    match words.strip_prefix("p_").or(words.strip_prefix("pp_")).unwrap_or(&words) {
        "type" => "type_".into(),
        name => name.into(),
    }
}

fn parameter(declaration: &Declaration) -> String {
    let name = field_name(declaration.name);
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
