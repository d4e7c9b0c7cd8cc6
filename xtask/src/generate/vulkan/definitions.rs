//! Classifies every member and parameter, giving the schema's definitions in dependency order.

use super::Annotations;
use super::enums::Enums;
use super::registry::{Declaration, Registry, child_text, children};
use anyhow::{Context, Result, bail, ensure};
use framelens_schema::{Definition, Element, Length, Member, Schema, Shape};
use std::collections::BTreeSet;

pub fn collect(registry: &Registry, enums: &Enums, annotations: &Annotations) -> Result<Vec<Definition>> {
    let mut collector = Collector { registry, enums, annotations, schema: Schema::default(), seen: BTreeSet::new() };
    let mut number = 0;
    for (own_name, names) in &registry.recorded_commands {
        let node = registry.command(own_name)?;
        let members = collector.members(own_name, &registry.declarations(node, "param"))?;
        let returns = match children(node, "proto").next().and_then(|prototype| child_text(prototype, "type")) {
            None | Some("void") => None,
            Some(name) => Some(collector.element(name)?),
        };
        for name in names {
            let (name, returns, members) = (name.to_string(), returns.clone(), members.clone());
            collector.schema.add(Definition { name, command: Some(number), tag: None, returns, members })?;
            number += 1;
        }
    }
    for name in &registry.required_types {
        if registry.type_node(name).is_some_and(|node| node.has_attribute("structextends")) {
            collector.element(name)?;
        }
    }
    let listed = annotations.addresses.iter().chain(&annotations.null_or_valid);
    for path in listed.chain(annotations.rules.keys()).chain(annotations.recorded_as.keys()) {
        ensure!(collector.seen.contains(path), "the annotation of {path} matches nothing");
    }
    Ok(collector.schema.layouts().iter().map(|layout| layout.definition.clone()).collect())
}

struct Collector<'a> {
    registry: &'a Registry<'a>,
    enums: &'a Enums<'a>,
    annotations: &'a Annotations,
    schema: Schema,
    seen: BTreeSet<String>,
}

impl Collector<'_> {
    fn members(&mut self, owner: &str, declarations: &[Declaration]) -> Result<Vec<Member>> {
        let classify = |declaration: &Declaration| {
            let path = format!("{owner}.{}", declaration.name);
            self.seen.insert(path.clone());
            self.member(&path, declaration).with_context(|| format!("cannot classify {path}"))
        };
        declarations.iter().map(classify).collect()
    }

    fn member(&mut self, path: &String, declaration: &Declaration) -> Result<Member> {
        let (node, type_name) = (declaration.node, declaration.type_name);
        let is_parameter = node.has_tag_name("param");
        let name = declaration.name.to_owned();
        let plain = |element| Member {
            name: name.clone(),
            element,
            shape: Shape::One,
            optional: false,
            output: false,
            rule: None,
        };
        let category = self.registry.category(type_name);
        let from_window_system = self.registry.type_node(type_name).and_then(|node| node.attribute("requires"));
        let is_foreign = category == "basetype" && !type_name.starts_with("Vk")
            || from_window_system.is_some_and(|header| header.ends_with(".h"));
        if self.annotations.addresses.contains(path)
            || type_name == "VkAllocationCallbacks"
            || category == "funcpointer"
            || is_foreign && declaration.pointers > 0
        {
            return Ok(plain(Element::Address));
        }
        match (declaration.name, node.attribute("objecttype")) {
            ("sType", _) => return Ok(plain(Element::Tag)),
            ("pNext", _) => return Ok(plain(Element::Chain)),
            (_, Some(selector)) => return Ok(plain(Element::AnyHandle(selector.into()))),
            _ => {}
        }
        let recorded_as = self.annotations.recorded_as.get(path);
        let is_text = type_name == "char" && declaration.pointers > 0;
        let element =
            if is_text { Element::Text } else { self.element(recorded_as.map_or(type_name, |other| &other.r#type))? };
        let declared_length =
            node.attribute("altlen").or(node.attribute("len")).and_then(|text| text.split(',').next());
        let rule = self.annotations.rules.get(path).cloned();
        let pointer = |length| Shape::Pointer { length, stride: node.attribute("stride").map(String::from) };
        let shape = match (declaration.pointers - usize::from(is_text), declaration.array) {
            (0, None) => return Ok(plain(element)),
            (0, Some(size)) if is_parameter => pointer(Length::Constant(self.enums.value(size)? as u32)),
            (0, Some(size)) => {
                let used = declared_length.filter(|&text| text != "null-terminated").map(String::from);
                Shape::Array { capacity: self.enums.value(size)? as u32, used }
            }
            (1, None) => pointer(match recorded_as.and_then(|other| other.length.as_deref()).or(declared_length) {
                Some(text) => parse_length(text)?,
                None if type_name != "void" => Length::Constant(1),
                None if rule.is_some() => Length::Rule,
                None => bail!("it points to bytes of no stated length"),
            }),
            _ => bail!("it is a pointer to pointers"),
        };
        let null_or_valid = self.annotations.null_or_valid.contains(path);
        ensure!(
            declaration.pointers == 0 || !node.has_attribute("noautovalidity") || null_or_valid || rule.is_some(),
            "it is marked noautovalidity, so it may hold junk"
        );
        let optional = null_or_valid || node.attribute("optional").is_some_and(|text| text.starts_with("true"));
        Ok(Member { name, element, shape, optional, output: is_parameter && !declaration.is_const, rule })
    }

    fn element(&mut self, name: &str) -> Result<Element> {
        Ok(match (name, self.registry.category(name)) {
            ("void" | "uint8_t", _) => Element::Byte,
            ("char", _) => Element::Char,
            ("uint16_t", _) => Element::U16,
            ("uint32_t" | "VkBool32" | "VkSampleMask" | "xcb_window_t" | "xcb_visualid_t", _) => Element::U32,
            ("uint64_t" | "size_t" | "VkDeviceSize" | "VkDeviceAddress" | "Window" | "VisualID", _) => Element::U64,
            ("int32_t", _) => Element::I32,
            ("int64_t", _) => Element::I64,
            ("float", _) => Element::F32,
            (_, "handle") => Element::Handle(name.into()),
            (_, "enum") => Element::Enum(name.into()),
            (_, "bitmask") => match self.registry.type_node(name).and_then(|node| child_text(node, "type")) {
                Some("VkFlags64") => Element::Flags64(name.into()),
                _ => Element::Flags(name.into()),
            },
            (_, "struct" | "union") => {
                if self.schema.named(name).is_none() {
                    let definition = self.structure(name)?;
                    self.schema.add(definition)?;
                }
                Element::Struct(name.into())
            }
            _ => bail!("the type {name} is unknown"),
        })
    }

    fn structure(&mut self, name: &str) -> Result<Definition> {
        let mut definition = Definition { name: name.into(), ..Definition::default() };
        if self.registry.category(name) == "union" {
            let bits =
                self.annotations.unions.get(name).with_context(|| format!("the union {name} is not annotated"))?;
            let (element, shape) = (bits.r#type.clone(), Shape::Array { capacity: bits.count, used: None });
            definition.members =
                vec![Member { name: "bits".into(), element, shape, optional: false, output: false, rule: None }];
            return Ok(definition);
        }
        let declarations = self.registry.declarations(self.registry.type_node(name).context("no such type")?, "member");
        if let Some(tag) = declarations.first().and_then(|first| first.node.attribute("values")) {
            definition.tag = Some(self.enums.value(tag)? as u32);
        }
        definition.members = self.members(name, &declarations)?;
        Ok(definition)
    }
}

fn parse_length(text: &str) -> Result<Length> {
    if let Some((pointer, member)) = text.split_once("->") {
        Ok(Length::Field(pointer.into(), member.into()))
    } else if let Some(bits) = text.strip_prefix('(').and_then(|text| text.strip_suffix(" + 31) / 32")) {
        Ok(Length::Bits(bits.into()))
    } else {
        ensure!(text.chars().all(char::is_alphanumeric), "its length is the expression {text}");
        Ok(Length::Member(text.into()))
    }
}
