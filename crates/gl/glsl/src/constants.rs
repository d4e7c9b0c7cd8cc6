//! Works out constant expressions: the conditions of directives, the sizes of arrays and the bounds of loops.

use crate::tokens::is_number;
use crate::tree::{Node, each_list};
use rustc_hash::FxHashMap;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

type Lookup<'a> = dyn FnMut(&str) -> Option<f64> + 'a;

/// The scalars that are declared `const`, in any scope.
#[derive(Default)]
pub struct Constants(FxHashMap<String, f64>);

impl Constants {
    pub fn learn(&mut self, nodes: &[Node]) {
        each_list(nodes, &mut |list| {
            for statement in list.split(|node| node.is(";")).filter(|nodes| nodes.iter().any(|node| node.is("const"))) {
                for declarator in statement.split(|node| node.is(",")) {
                    let mut sides = declarator.splitn(2, |node| node.is("="));
                    let name = sides.next().and_then(|left| left.last()?.name()).map(String::from);
                    let value = sides.next().and_then(|right| self.value(right));
                    self.0.extend(name.zip(value));
                }
            }
        });
    }

    pub fn value(&self, nodes: &[Node]) -> Option<f64> {
        evaluate(nodes, &mut |name| self.0.get(name).copied())
    }
}

pub fn evaluate(mut nodes: &[Node], lookup: &mut Lookup) -> Option<f64> {
    binary(&mut nodes, 0, lookup).filter(|_| nodes.is_empty())
}

fn binary(nodes: &mut &[Node], loosest: usize, lookup: &mut Lookup) -> Option<f64> {
    let mut left = unary(nodes, lookup)?;
    while let [operator, rest @ ..] = *nodes
        && let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&operator.word()))
    {
        *nodes = rest;
        left = apply(left, operator.word(), binary(nodes, level + 1, lookup)?);
    }
    Some(left)
}

fn truth(holds: bool) -> f64 {
    u8::from(holds).into()
}

/// Whole numbers divide as integers do.
fn apply(left: f64, operator: &str, right: f64) -> f64 {
    let (a, b) = (left as i64, right as i64);
    match operator {
        "||" => truth(left != 0.0 || right != 0.0),
        "&&" => truth(left != 0.0 && right != 0.0),
        "|" => (a | b) as f64,
        "^" => (a ^ b) as f64,
        "&" => (a & b) as f64,
        "==" => truth(left == right),
        "!=" => truth(left != right),
        "<" => truth(left < right),
        ">" => truth(left > right),
        "<=" => truth(left <= right),
        ">=" => truth(left >= right),
        "<<" => a.wrapping_shl(b as u32) as f64,
        ">>" => a.wrapping_shr(b as u32) as f64,
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" if left.fract() == 0.0 && right.fract() == 0.0 => (left / right).trunc(),
        "/" => left / right,
        _ => left % right,
    }
}

fn unary(nodes: &mut &[Node], lookup: &mut Lookup) -> Option<f64> {
    let (signs, rest) = nodes.split_at(nodes.iter().position(|node| !matches!(node.word(), "+" | "-" | "!" | "~"))?);
    let (value, rest) = match rest {
        [cast, Node::Round(inside), rest @ ..] if matches!(cast.word(), "int" | "uint") => {
            (evaluate(inside, lookup)?.trunc(), rest)
        }
        [cast, Node::Round(inside), rest @ ..] if cast.is("float") => (evaluate(inside, lookup)?, rest),
        [Node::Round(inside), rest @ ..] => (evaluate(inside, lookup)?, rest),
        [word, rest @ ..] if is_number(word.word()) => (number(word.word())?, rest),
        [name, rest @ ..] => (lookup(name.name()?)?, rest),
        [] => return None,
    };
    *nodes = rest;
    Some(signs.iter().rfold(value, |value, sign| match sign.word() {
        "-" => -value,
        "!" => truth(value == 0.0),
        "~" => !(value as i64) as f64,
        _ => value,
    }))
}

fn number(token: &str) -> Option<f64> {
    let token = token.to_ascii_lowercase();
    let whole = token.trim_end_matches(['u', 'l']);
    let integer = match whole.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16),
        None => i64::from_str_radix(whole, if whole.starts_with('0') { 8 } else { 10 }),
    };
    integer.map(|integer| integer as f64).or_else(|_| token.trim_end_matches(['f', 'l']).parse()).ok()
}
