//! What gl.xml, glx.xml and egl.xml say.

use anyhow::{Context, Result};
use roxmltree::Node;
use std::collections::{BTreeMap, BTreeSet};

/// A parameter, or a command's name and result.
#[derive(Clone, Default)]
pub struct Declaration {
    pub name: String,
    pub base: String,
    pub pointers: usize,
    pub is_const: bool,
    pub length: Option<String>,
    pub group: Option<String>,
    pub class: Option<String>,
}

pub struct Command {
    pub result: Declaration,
    pub parameters: Vec<Declaration>,
    pub alias: Option<String>,
}

pub struct Constant {
    pub name: String,
    pub value: u32,
    pub groups: String,
}

#[derive(Default)]
pub struct Registry {
    pub commands: BTreeMap<String, Command>,
    /// The commands and constants that some version has.
    pub core: BTreeSet<String>,
    /// Each extension's commands.
    pub extensions: BTreeMap<String, Vec<String>>,
    pub constants: Vec<Constant>,
    /// For each command and constant of GL: versions as in `gl45` and `es30`, and extensions without `GL_`.
    pub providers: BTreeMap<String, Vec<String>>,
}

fn declaration(node: Node) -> Result<Declaration> {
    let name = node.children().find(|child| child.has_tag_name("name")).context("a declaration has no name")?;
    let around: String = node
        .descendants()
        .filter(|one| one.is_text() && one.parent() != Some(name))
        .filter_map(|one| one.text())
        .collect();
    let attribute = |key| node.attribute(key).map(String::from);
    let before_array = around.split('[').next().unwrap_or_default().replace('*', " ");
    let words: Vec<_> = before_array.split_whitespace().filter(|&word| word != "const").collect();
    Ok(Declaration {
        name: name.text().unwrap_or_default().into(),
        base: words.join(" "),
        pointers: around.matches(['*', '[']).count(),
        is_const: around.starts_with("const"),
        length: attribute("len"),
        group: attribute("group"),
        class: attribute("class"),
    })
}

fn named<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = String> + 'a {
    node.descendants()
        .filter(move |one| one.has_tag_name(tag))
        .filter_map(|one| one.attribute("name").map(String::from))
}

impl Registry {
    fn add_providers(&mut self, required: Node) {
        let attribute = |key| required.parent().and_then(|owner| owner.attribute(key));
        let provider = match (attribute("api"), attribute("number").map(|number| number.replace('.', ""))) {
            (Some("gl"), Some(number)) => Some(format!("gl{number}")),
            (Some("gles2"), Some(number)) => Some(format!("es{number}")),
            (None, None) => attribute("name").and_then(|name| name.strip_prefix("GL_")).map(String::from),
            _ => None,
        };
        for name in named(required, "command").chain(named(required, "enum")) {
            self.providers.entry(name).or_default().extend(provider.clone());
        }
    }

    pub fn add(&mut self, xml: &str) -> Result<()> {
        let document = roxmltree::Document::parse(xml)?;
        document.descendants().filter(|node| node.has_tag_name("require")).for_each(|node| self.add_providers(node));
        for part in document.root_element().children() {
            let items = part.children().filter(Node::is_element);
            match part.tag_name().name() {
                "commands" => {
                    for command in items {
                        let child = |tag| command.children().filter(move |child| child.has_tag_name(tag));
                        let result = declaration(child("proto").next().context("a command has no name")?)?;
                        let parameters = child("param").map(declaration).collect::<Result<_>>()?;
                        let alias = named(command, "alias").next();
                        self.commands.insert(result.name.clone(), Command { result, parameters, alias });
                    }
                }
                "feature" => self.core.extend(named(part, "command").chain(named(part, "enum"))),
                "extensions" => self
                    .extensions
                    .extend(items.map(|one| {
                        (one.attribute("name").unwrap_or_default().into(), named(one, "command").collect())
                    })),
                "enums" => self.constants.extend(items.filter_map(|one| {
                    let value = one.attribute("value")?;
                    Some(Constant {
                        name: one.attribute("name")?.into(),
                        value: value
                            .strip_prefix("0x")
                            .map_or_else(|| value.parse(), |hex| u32::from_str_radix(hex, 16))
                            .ok()?,
                        groups: one.attribute("group").unwrap_or_default().into(),
                    })
                })),
                _ => {}
            }
        }
        Ok(())
    }
}
