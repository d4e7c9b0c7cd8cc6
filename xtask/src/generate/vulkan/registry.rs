//! The part of vk.xml that belongs to the recorded versions and extensions.

use super::Annotations;
use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet};

pub struct Registry<'a> {
    types: BTreeMap<&'a str, Node<'a, 'a>>,
    commands: BTreeMap<&'a str, Node<'a, 'a>>,
    pub extensions: BTreeSet<&'a str>,
    pub required_types: BTreeSet<&'a str>,
    /// Each recorded command with every name that it goes by, its own first.
    pub recorded_commands: BTreeMap<&'a str, Vec<&'a str>>,
}

/// A member or a parameter, as C declares it.
pub struct Declaration<'a> {
    pub node: Node<'a, 'a>,
    pub name: &'a str,
    pub type_name: &'a str,
    pub is_const: bool,
    pub pointers: usize,
    pub array: Option<&'a str>,
}

/// The children of `node` with this tag that apply to Vulkan rather than to Vulkan SC.
pub fn children<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| {
        let apis = child.attribute("api").or(child.attribute("supported")).unwrap_or("vulkan");
        child.has_tag_name(tag) && apis.split(',').any(|api| api == "vulkan")
    })
}

/// The `item`s of every top-level `group`.
pub fn items<'a>(document: &'a Document<'a>, group: &'a str, item: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    children(document.root_element(), group).flat_map(move |group| children(group, item))
}

pub fn child_text<'a>(node: Node<'a, 'a>, tag: &'a str) -> Option<&'a str> {
    children(node, tag).next()?.text()
}

pub fn name_of<'a>(node: Node<'a, 'a>) -> &'a str {
    let in_prototype = || child_text(children(node, "proto").next()?, "name");
    node.attribute("name").or_else(|| child_text(node, "name")).or_else(in_prototype).unwrap_or_default()
}

impl<'a> Registry<'a> {
    pub fn read(document: &'a Document<'a>, annotations: &Annotations) -> Result<Self> {
        let by_name = |group, item| items(document, group, item).map(|node| (name_of(node), node)).collect();
        let recorded: Vec<_> = items(document, "extensions", "extension")
            .filter(|node| {
                node.attribute("promotedto").is_some_and(|version| version.starts_with("VK_VERSION"))
                    || annotations.extensions.iter().any(|name| name == name_of(*node))
            })
            .collect();
        let mut registry = Registry {
            types: by_name("types", "type"),
            commands: by_name("commands", "command"),
            extensions: recorded.iter().map(|node| name_of(*node)).collect(),
            required_types: BTreeSet::new(),
            recorded_commands: BTreeMap::new(),
        };
        for name in &annotations.extensions {
            ensure!(registry.extensions.contains(name.as_str()), "{name} is not an extension in the registry");
        }
        let owners = children(document.root_element(), "feature").chain(recorded);
        for block in owners.flat_map(|owner| children(owner, "require")) {
            if block.attribute("depends").is_none_or(|condition| registry.holds(condition)) {
                registry.require(block, annotations)?;
            }
        }
        Ok(registry)
    }

    fn require(&mut self, block: Node<'a, 'a>, annotations: &Annotations) -> Result<()> {
        for name in children(block, "type").map(name_of) {
            self.required_types.insert(self.unaliased(name));
        }
        for name in children(block, "command").map(name_of) {
            let own_name = self.command(name)?.attribute("alias").unwrap_or(name);
            if !annotations.not_recorded.iter().any(|skipped| skipped == name) {
                let names = self.recorded_commands.entry(own_name).or_insert_with(|| vec![own_name]);
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Ok(())
    }

    /// Evaluates a `depends` expression, in which `+` is "and", `,` is "or", and neither binds tighter.
    fn holds(&self, condition: &str) -> bool {
        let mut depth = 0;
        for (position, symbol) in condition.char_indices().rev() {
            let (left, right) = (&condition[..position], &condition[position + 1..]);
            match symbol {
                ')' => depth += 1,
                '(' => depth -= 1,
                '+' if depth == 0 => return self.holds(left) && self.holds(right),
                ',' if depth == 0 => return self.holds(left) || self.holds(right),
                _ => {}
            }
        }
        match condition.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
            Some(inner) => self.holds(inner),
            None => condition.contains("_VERSION_") || condition.contains("::") || self.extensions.contains(condition),
        }
    }

    pub fn command(&self, name: &str) -> Result<Node<'a, 'a>> {
        self.commands.get(name).copied().with_context(|| format!("no command {name}"))
    }

    pub fn type_node(&self, name: &str) -> Option<Node<'a, 'a>> {
        self.types.get(name).copied()
    }

    pub fn category(&self, name: &str) -> &'a str {
        self.type_node(name).and_then(|node| node.attribute("category")).unwrap_or_default()
    }

    pub fn unaliased(&self, name: &'a str) -> &'a str {
        self.type_node(name).and_then(|node| node.attribute("alias")).map_or(name, |alias| self.unaliased(alias))
    }

    pub fn declarations(&self, owner: Node<'a, 'a>, tag: &'a str) -> Vec<Declaration<'a>> {
        let declare = |node: Node<'a, 'a>| {
            let mut texts = node.children().filter(Node::is_text).filter_map(|text| text.text());
            let punctuation: String = texts.clone().collect();
            let literal_size = texts.find_map(|text| text.strip_prefix('[')?.strip_suffix(']'));
            Declaration {
                node,
                name: name_of(node),
                type_name: self.unaliased(child_text(node, "type").unwrap_or_default()),
                is_const: punctuation.contains("const"),
                pointers: punctuation.matches('*').count(),
                array: child_text(node, "enum").or(literal_size),
            }
        };
        children(owner, tag).map(declare).collect()
    }
}
