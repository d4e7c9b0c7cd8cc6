//! Finds the arithmetic in a function's body.
//!
//! `*`, `/`, `%`, `+` and `-` bind tighter than any other operator with two operands. So a run of operands that they join
//! is a whole subexpression, whatever statement is around it.

use crate::tokens::is_number;
use crate::tree::Node;

/// Each is followed by a header in round brackets.
const HEADED: [&str; 5] = ["if", "for", "while", "switch", "layout"];
const KEYWORDS: [&str; 5] = ["return", "else", "do", "case", "const"];

pub enum Piece<'a> {
    /// Operands, each with the operator before it. The first has none.
    Run(Vec<(&'a str, Operand<'a>)>),
    /// A keyword, and what its brackets hold.
    Header(&'a str, &'a [Node]),
    Other(&'a Node),
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub signs: &'a [Node],
    /// A name, a number or round brackets, and then calls, indices, members and increments.
    pub nodes: &'a [Node],
}

fn operand<'a>(rest: &mut &'a [Node]) -> Option<Operand<'a>> {
    let is_sign = |node: &Node| matches!(node.word(), "+" | "-" | "!" | "~" | "++" | "--");
    // No real operand has more, and looking further would take quadratic time.
    let (signs, nodes) = rest.split_at(rest.iter().take(8).position(|node| !is_sign(node))?);
    let (first, word) = (&nodes[0], nodes[0].word());
    let is_name = first.name().is_some() && !HEADED.contains(&word) && !KEYWORDS.contains(&word);
    if !(is_name || is_number(word) || matches!(first, Node::Round(_))) {
        return None;
    }
    let mut length = 1;
    loop {
        length += match &nodes[length..] {
            [Node::Round(_) | Node::Square(_), ..] => 1,
            [step, ..] if step.is("++") || step.is("--") => 1,
            [dot, _, ..] if dot.is(".") => 2,
            _ => break,
        };
    }
    *rest = &nodes[length..];
    Some(Operand { signs, nodes: &nodes[..length] })
}

pub fn pieces(mut rest: &[Node]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let [first, after @ ..] = rest {
        if let [Node::Round(header), after @ ..] = after
            && HEADED.contains(&first.word())
        {
            pieces.push(Piece::Header(first.word(), header));
            rest = after;
        } else if let Some(start) = operand(&mut rest) {
            let mut run = vec![("", start)];
            while let [operator, after @ ..] = rest
                && matches!(operator.word(), "+" | "-" | "*" | "/" | "%")
                && let mut after = after
                && let Some(next) = operand(&mut after)
            {
                run.push((operator.word(), next));
                rest = after;
            }
            pieces.push(Piece::Run(run));
        } else {
            pieces.push(Piece::Other(first));
            rest = after;
        }
    }
    pieces
}

/// Combines a run's values from the left, products before sums.
pub fn fold<'a, T>(
    run: &[(&'a str, Operand<'a>)],
    values: Vec<T>,
    mut combine: impl FnMut(T, &str, T) -> T,
) -> Option<T> {
    let mut terms = Vec::<(&str, T)>::new();
    for (&(operator, _), value) in run.iter().zip(values) {
        match terms.pop_if(|_| matches!(operator, "*" | "/" | "%")) {
            Some((sign, left)) => terms.push((sign, combine(left, operator, value))),
            None => terms.push((operator, value)),
        }
    }
    terms.into_iter().reduce(|left, right| ("", combine(left.1, right.0, right.1))).map(|(_, value)| value)
}

/// The operator of `+=` and its kin.
pub fn compound(node: &Node) -> Option<&str> {
    node.word().strip_suffix('=').filter(|operator| matches!(*operator, "+" | "-" | "*" | "/"))
}

/// What a built-in function usually becomes.
#[derive(Clone, Copy, PartialEq)]
pub enum BuiltIn {
    Texture,
    Memory,
    /// So many plain and transcendental operations for each component.
    Each(f64, f64),
    /// So many plain operations for each component, and transcendental ones in all. The flag says that it gives a scalar.
    Across(f64, f64, bool),
}

pub fn built_in(name: &str) -> Option<BuiltIn> {
    use BuiltIn::*;
    Some(match name {
        "sin" | "cos" | "exp" | "log" | "exp2" | "log2" | "sqrt" | "inversesqrt" => Each(0.0, 1.0),
        "tan" | "pow" | "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" => Each(1.0, 2.0),
        "asin" | "acos" | "atan" => Each(8.0, 1.0),
        "clamp" | "mix" | "cross" | "reflect" | "faceforward" => Each(2.0, 0.0),
        "smoothstep" => Each(7.0, 0.0),
        "inverse" | "determinant" => Across(4.0, 0.0, name == "determinant"),
        "abs" | "sign" | "floor" | "ceil" | "fract" | "round" | "roundEven" | "trunc" | "mod" | "min" | "max"
        | "step" | "fma" | "radians" | "degrees" | "dFdx" | "dFdy" | "fwidth" | "matrixCompMult" => Each(1.0, 0.0),
        "dot" => Across(1.0, 0.0, true),
        "length" => Across(1.0, 1.0, true),
        "distance" => Across(2.0, 1.0, true),
        "normalize" => Across(2.0, 1.0, false),
        "refract" => Across(4.0, 1.0, false),
        "textureSize" | "textureSamples" | "textureQueryLevels" => return None,
        "imageLoad" => Texture,
        _ if ["texture", "texelFetch", "shadow1D", "shadow2D"].iter().any(|stem| name.starts_with(stem)) => Texture,
        _ if ["imageStore", "imageAtomic", "atomic"].iter().any(|stem| name.starts_with(stem)) => Memory,
        _ => return None,
    })
}
