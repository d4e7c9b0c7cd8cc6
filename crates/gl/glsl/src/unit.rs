//! One shader's text, as declarations and functions.

use crate::preprocess::{Compiler, Preprocessed, preprocess};
use crate::tree::{Node, each_list_mut, mentions, nest, print};
use crate::{Result, Version};
use std::fmt;

/// A changed unit is only for printing, since what a change adds is not parsed.
#[derive(Clone, Debug)]
pub struct Unit {
    pub version: Version,
    pub(crate) directives: Vec<String>,
    pub(crate) items: Vec<Item>,
}

/// A declaration with its semicolon, or a function with its body.
#[derive(Clone, Debug)]
pub(crate) struct Item(pub Vec<Node>);

pub(crate) struct Function<'a> {
    pub returns: &'a str,
    pub name: &'a str,
    pub parameters: &'a [Node],
    pub body: &'a [Node],
}

impl Item {
    pub fn of(text: &str) -> Item {
        Item(vec![Node::of(text)])
    }

    pub fn function(&self) -> Option<Function<'_>> {
        let [.., returns, name, Node::Round(parameters), Node::Curly(body)] = &self.0[..] else { return None };
        Some(Function { returns: returns.word(), name: name.word(), parameters, body })
    }

    /// Outside any brackets.
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|node| node.is(word))
    }
}

impl Unit {
    pub fn parse(text: &str, compiler: &mut dyn Compiler) -> Result<Unit> {
        let Preprocessed { version, directives, tokens } = preprocess(text, compiler)?;
        let (mut items, mut item) = (Vec::new(), Item(Vec::new()));
        for node in nest(tokens)? {
            let ends = node.is(";");
            item.0.push(node);
            if ends || item.function().is_some() {
                items.push(std::mem::replace(&mut item, Item(Vec::new())));
            }
        }
        if !item.0.is_empty() {
            return Err("it ends inside a declaration".into());
        }
        items.retain(|item| item.0.len() > 1);
        Ok(Unit { version, directives, items })
    }

    /// A shader that does nothing.
    pub fn empty(version: Version) -> Unit {
        let main = vec![Node::of("void"), Node::of("main"), Node::Round(Vec::new()), Node::Curly(Vec::new())];
        Unit { version, directives: Vec::new(), items: vec![Item(main)] }
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.items.iter().any(|item| mentions(&item.0, word))
    }

    pub fn discards(&self) -> bool {
        self.mentions("discard") || self.mentions("demote")
    }

    pub fn writes_depth(&self) -> bool {
        self.mentions("gl_FragDepth") || self.mentions("gl_FragDepthEXT")
    }

    pub fn has_early_tests(&self) -> bool {
        self.mentions("early_fragment_tests")
    }

    /// Whether running it may change a buffer or an image.
    pub fn may_store(&self) -> bool {
        let is_store = |item: &Item| {
            let is_image = |node: &Node| node.word().trim_start_matches(['i', 'u']).starts_with("mage");
            let is_memory = item.has("buffer") || item.has("atomic_uint") || item.0.iter().any(is_image);
            item.function().is_none() && is_memory && !item.has("readonly")
        };
        self.items.iter().any(is_store)
    }

    pub(crate) fn has_main(&self) -> bool {
        self.items.iter().filter_map(Item::function).any(|function| function.name == "main")
    }

    pub(crate) fn rename(&mut self, from: &str, to: &str) {
        let mut in_list =
            |list: &mut Vec<Node>| list.iter_mut().filter(|it| it.is(from)).for_each(|it| *it = Node::of(to));
        self.items.iter_mut().for_each(|item| each_list_mut(&mut item.0, &mut in_list));
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.version)?;
        self.directives.iter().try_for_each(|directive| writeln!(out, "{directive}"))?;
        self.items.iter().try_for_each(|item| {
            let mut text = String::new();
            print(&item.0, 0, &mut text);
            writeln!(out, "{}", text.trim_end())
        })
    }
}
