//! What a shader hands on to the next stage.

use crate::constants::Constants;
use crate::tree::{Node, each_list};
use crate::unit::{Item, Unit};

/// Those of stages before the rasteriser that are no arrays.
const BUILT_IN: [&str; 7] = [
    "gl_PointSize",
    "gl_Layer",
    "gl_FrontColor",
    "gl_BackColor",
    "gl_FrontSecondaryColor",
    "gl_BackSecondaryColor",
    "gl_FogFragCoord",
];
const MAX_ELEMENTS: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Float,
    Double,
    Int,
    Uint,
    Bool,
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Basic {
    pub numbers: Numbers,
    pub rows: u32,
    pub columns: u32,
}

impl Basic {
    pub fn named(name: &str) -> Option<Basic> {
        use Numbers::*;
        let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
        let (numbers, shape) = match name.as_bytes() {
            b"float" => (Float, &b""[..]),
            b"double" => (Double, &b""[..]),
            b"int" => (Int, &b""[..]),
            b"uint" => (Uint, &b""[..]),
            b"bool" => (Bool, &b""[..]),
            [b'd', shape @ ..] if shape.len() > 3 => (Double, shape),
            [b'i', shape @ ..] if shape.starts_with(b"vec") => (Int, shape),
            [b'u', shape @ ..] if shape.starts_with(b"vec") => (Uint, shape),
            [b'b', shape @ ..] if shape.starts_with(b"vec") => (Bool, shape),
            shape if shape.len() > 3 => (Float, shape),
            _ => return None,
        };
        let (rows, columns) = match *shape {
            [] => (1, 1),
            [b'v', b'e', b'c', rows] => (size(rows)?, 1),
            [b'm', b'a', b't', both] => (size(both)?, size(both)?),
            [b'm', b'a', b't', columns, b'x', rows] => (size(rows)?, size(columns)?),
            _ => return None,
        };
        Some(Basic { numbers, rows, columns })
    }
}

/// A variable, or one element of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// As the API knows it: a block's member is `Block.member`.
    pub name: String,
    pub type_name: String,
    pub numbers: Numbers,
    pub components: u32,
}

impl Output {
    fn new(name: String, type_name: &str) -> Option<Output> {
        let Basic { numbers, rows, columns } = Basic::named(type_name)?;
        Some(Output { name, type_name: type_name.into(), numbers, components: rows * columns })
    }
}

fn declared(nodes: &[Node], prefix: &str, constants: &Constants, outputs: &mut Vec<Output>) {
    let Some(place) = nodes.iter().position(|node| Basic::named(node.word()).is_some()) else { return };
    let (shared_size, declarators) = match &nodes[place + 1..] {
        [Node::Square(size), rest @ ..] => (Some(size), rest),
        rest => (None, rest),
    };
    for declarator in declarators.split(|node| node.is(",")) {
        let (name, size) = match declarator {
            [name, Node::Square(size), ..] => (name.word(), Some(size)),
            [name, ..] => (name.word(), shared_size),
            [] => continue,
        };
        let names = match size.map(|size| constants.value(size).unwrap_or(1.0).min(MAX_ELEMENTS) as u32) {
            _ if name.starts_with("gl_") => Vec::new(),
            Some(count) => (0..count).map(|index| format!("{prefix}{name}[{index}]")).collect(),
            None => vec![format!("{prefix}{name}")],
        };
        outputs.extend(names.into_iter().filter_map(|name| Output::new(name, nodes[place].word())));
    }
}

impl Item {
    pub fn is_output(&self) -> bool {
        self.has("out") || self.has("inout")
    }
}

impl Unit {
    fn constants(&self) -> Constants {
        let mut constants = Constants::default();
        self.items.iter().for_each(|item| constants.learn(&item.0));
        constants
    }

    /// The elements of a built-in array that the code names. An index that is not constant may be any of the first few.
    fn elements(&self, array: &str, type_name: &str, few: u32) -> Vec<Output> {
        let (constants, mut indices) = (self.constants(), std::collections::BTreeSet::new());
        for function in self.items.iter().filter_map(Item::function) {
            each_list(function.body, &mut |list| {
                for pair in list.windows(2).filter(|pair| pair[0].is(array)) {
                    indices.extend(constants.value(pair[1].inside()).map_or(0..=few - 1, |it| it as u32..=it as u32));
                }
            });
        }
        indices.into_iter().filter_map(|index| Output::new(format!("{array}[{index}]"), type_name)).collect()
    }

    /// Structures are left out.
    fn own_outputs(&self, is_output: fn(&Item) -> bool) -> Vec<Output> {
        let (constants, mut outputs) = (self.constants(), Vec::new());
        for item in self.items.iter().filter(|item| is_output(item)) {
            match item.0.windows(2).find(|pair| matches!(pair[1], Node::Curly(_))) {
                Some([block, members]) => {
                    let is_named = !matches!(item.0[..], [.., Node::Curly(_), _]);
                    let prefix = if is_named { format!("{}.", block.word()) } else { String::new() };
                    let members = members.inside().split(|node| node.is(";"));
                    members.for_each(|member| declared(member, &prefix, &constants, &mut outputs));
                }
                _ => declared(&item.0, "", &constants, &mut outputs),
            }
        }
        outputs
    }

    /// Of a stage before the rasteriser, without `gl_Position`.
    pub fn varyings(&self) -> Vec<Output> {
        let mut outputs = self.own_outputs(|item| item.is_output() || item.has("varying") && !item.has("in"));
        let is_used =
            |name: &&str| self.items.iter().filter_map(Item::function).any(|it| crate::tree::mentions(it.body, name));
        let type_of = |name| match name {
            "gl_Layer" => "int",
            "gl_PointSize" | "gl_FogFragCoord" => "float",
            _ => "vec4",
        };
        outputs.extend(BUILT_IN.into_iter().filter(is_used).filter_map(|name| Output::new(name.into(), type_of(name))));
        outputs.extend(self.elements("gl_TexCoord", "vec4", 1));
        outputs.extend(self.elements("gl_ClipDistance", "float", 1));
        outputs
    }

    /// Of a fragment shader. They may be `gl_FragColor`, or elements of `gl_FragData`.
    pub fn colours(&self) -> Vec<Output> {
        let mut outputs = self.own_outputs(Item::is_output);
        outputs.extend(Output::new("gl_FragColor".into(), "vec4").filter(|_| self.mentions("gl_FragColor")));
        outputs.extend(self.elements("gl_FragData", "vec4", 4));
        outputs
    }
}
