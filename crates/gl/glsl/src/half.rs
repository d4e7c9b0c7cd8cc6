//! Makes a shader compute as a 16-bit unit would, on any driver.
//!
//! The result of each arithmetic operator and built-in function goes through a function that rounds. That is overloaded
//! for every type, and leaves integers alone, so no expression's type needs to be known. What the language wants to be
//! constant is left as it is: `const` variables, indices, cases, the headers of `for` loops and texel offsets.

use crate::Version;
use crate::arithmetic::{BuiltIn, Operand, Piece, built_in, compound, fold, pieces};
use crate::tree::{Node, mentions, print};
use crate::unit::{Item, Unit};
use rustc_hash::FxHashSet;

struct Rounder<'a> {
    /// It differs between units, which may be linked together.
    round: &'a str,
    own_functions: FxHashSet<&'a str>,
}

fn text(nodes: &[Node]) -> String {
    let mut text = String::new();
    print(nodes, 0, &mut text);
    text
}

/// `tag` tells it from the other units of its stage.
pub fn half_precision(unit: &Unit, tag: u64) -> Unit {
    let round = &format!("framelens_half{tag}");
    let rounder =
        Rounder { round, own_functions: unit.items.iter().filter_map(|it| Some(it.function()?.name)).collect() };
    let mut items = vec![Item::of(&overloads(unit, round))];
    for original in &unit.items {
        let mut item = original.clone();
        if let Some((function, body)) = original.function().zip(item.0.last_mut()) {
            *body = Node::Curly(vec![Node::of(&rounder.list(function.body))]);
        }
        items.push(item);
    }
    Unit { items, ..unit.clone() }
}

impl Rounder<'_> {
    fn list(&self, nodes: &[Node]) -> String {
        let mut out = String::new();
        for statement in nodes.split_inclusive(|node| node.is(";") || matches!(node, Node::Curly(_))) {
            let constant = match statement.iter().rposition(|node| node.is("case")) {
                _ if statement.iter().any(|node| node.is("const")) => statement.len(),
                Some(case) => {
                    case + statement[case..].iter().position(|node| node.is(":")).map_or(0, |colon| colon + 1)
                }
                None => 0,
            };
            out.extend([text(&statement[..constant]), self.statement(&statement[constant..])]);
        }
        out
    }

    fn statement(&self, nodes: &[Node]) -> String {
        let (mut out, mut unclosed, mut target) = (String::new(), 0, None);
        for piece in pieces(nodes) {
            let written = match (&piece, target.take()) {
                (Piece::Run(run), _) => {
                    let values = run.iter().map(|(_, operand)| self.operand(*operand)).collect();
                    let is_repeatable = |nodes| !["++", "--", "="].iter().any(|step| mentions(nodes, step));
                    target = Some(run[0].1.nodes).filter(|nodes| run.len() == 1 && is_repeatable(nodes));
                    let round = |left, operator: &str, right| format!("{}({left} {operator} {right})", self.round);
                    // A longer run would nest deeper than compilers allow.
                    let join = |left: String, operator: &str, right: String| left + " " + operator + " " + &right;
                    if run.len() > 100 { fold(run, values, join) } else { fold(run, values, round) }.unwrap_or_default()
                }
                (Piece::Header(keyword @ ("for" | "layout"), header), _) => format!("{keyword} ({})", text(header)),
                (Piece::Header(keyword, header), _) => format!("{keyword} ({})", self.list(header)),
                (Piece::Other(Node::Curly(inside)), _) => format!("{{\n{}}}\n", self.list(inside)),
                (Piece::Other(node), Some(target))
                    if compound(node).is_some() && !nodes.iter().any(|it| it.is("?")) =>
                {
                    unclosed += 1;
                    format!("= {}({} {} (", self.round, text(target), compound(node).unwrap_or_default())
                }
                (Piece::Other(node), _) if node.is(";") || node.is(",") => {
                    "))".repeat(std::mem::take(&mut unclosed)) + &text(std::slice::from_ref(node))
                }
                (Piece::Other(node), _) => text(std::slice::from_ref(node)),
            };
            out.extend([&written, " "]);
        }
        out + &"))".repeat(unclosed)
    }

    fn operand(&self, Operand { signs, nodes }: Operand) -> String {
        let name = nodes[0].word();
        let kind = built_in(name).filter(|_| !self.own_functions.contains(name));
        let mut out = String::new();
        for (place, node) in nodes.iter().enumerate() {
            let Node::Round(inside) = node else {
                out += &text(std::slice::from_ref(node));
                continue;
            };
            // After a sampler and a place, there may be an offset or a component.
            let third = inside.iter().enumerate().filter(|(_, node)| node.is(",")).nth(1).map(|(comma, _)| comma);
            let has_constants = name.contains("Offset") || name.contains("Gather");
            let (rounded, kept) = inside.split_at(third.filter(|_| has_constants).unwrap_or(inside.len()));
            out += &format!("({}{})", self.list(rounded), text(kept));
            if place == 1 && kind.is_some_and(|kind| kind != BuiltIn::Memory) {
                out = format!("{}({out})", self.round);
            }
        }
        format!("{} {out}", text(signs))
    }
}

fn overloads(unit: &Unit, round: &str) -> String {
    let (version, highp): (Version, _) = (unit.version, unit.version.highp());
    let define = |kind: &str, body: &str| format!("{highp}{kind} {round}({highp}{kind} x) {{ {body} }}\n");
    let sized =
        |scalar: &str, stem: &str| [scalar.to_owned(), format!("{stem}2"), format!("{stem}3"), format!("{stem}4")];
    let mut out = String::new();
    for kind in sized("float", "vec") {
        // Ten bits follow the first, ties go to even, and what is too large becomes infinite.
        let body = format!(
            "{highp}{kind} unit = exp2(floor(log2(clamp(abs(x), 0.00006103515625, 65536.0))) - 10.0);\n\
             {highp}{kind} exact = clamp(x, -65536.0, 65536.0) / unit, near = floor(exact + 0.5);\n\
             near -= step(0.5, near - exact) * mod(near, 2.0);\n\
             return near * unit * (1.0 + step(65520.0, abs(x)) * 1e38);"
        );
        out += &define(&kind, &body);
    }
    let has_oblongs = version.at_least(120, 300);
    for (columns, rows) in (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows))) {
        let kind = if columns == rows { format!("mat{rows}") } else { format!("mat{columns}x{rows}") };
        let parts: Vec<_> = (0..columns).map(|column| format!("{round}(x[{column}])")).collect();
        if columns == rows || has_oblongs {
            out += &define(&kind, &format!("return {kind}({});", parts.join(", ")));
        }
    }
    let doubles = [sized("double", "dvec"), sized("double", "dmat")].concat();
    let has_doubles = doubles.iter().any(|kind| unit.mentions(kind));
    let mut exact = Vec::from(sized("int", "ivec"));
    exact.extend(sized("uint", "uvec").into_iter().filter(|_| version.at_least(130, 300)));
    exact.extend(doubles.into_iter().skip(1).filter(|_| has_doubles));
    out.extend(exact.iter().map(|kind| define(kind, "return x;")));
    out
}
