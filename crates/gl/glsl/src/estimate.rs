//! Counts the work of one invocation from the text alone.
//!
//! Operations are counted for each component, and a name has the width of its latest declaration. Both sides of a branch
//! count, as they do when neighbouring invocations disagree. A `for` loop between constants counts as often as it runs,
//! and any other loop once.

use crate::arithmetic::{BuiltIn, Operand, Piece, built_in, compound, fold, pieces};
use crate::constants::Constants;
use crate::outputs::Basic;
use crate::tokens::is_number;
use crate::tree::{Node, each_list};
use crate::unit::Unit;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The sum of the parts.
    pub total: f64,
    pub parts: Vec<(&'static str, f64)>,
}

#[derive(Clone, Copy)]
enum Part {
    Arithmetic,
    Transcendental,
    Texture,
    Memory,
    Branches,
    Iterations,
}

const PARTS: [&str; 6] = ["arithmetic", "transcendental", "texture", "memory", "branches", "loop iterations"];
/// Keeps the products of nested loops and calls finite.
const MOST: f64 = 1e18;

type Counts = [f64; PARTS.len()];

/// The components of a column, and the columns.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Shape(f64, f64);

const SCALAR: Shape = Shape(1.0, 1.0);

impl Shape {
    fn named(name: &str) -> Option<Shape> {
        Basic::named(name).map(|basic| Shape(basic.rows.into(), basic.columns.into()))
    }

    fn size(self) -> f64 {
        self.0 * self.1
    }

    fn wider(self, other: Shape) -> Shape {
        if other.size() > self.size() { other } else { self }
    }
}

#[derive(Default)]
struct Counter<'a> {
    constants: Constants,
    /// Variables and members, and whether each is an array.
    shapes: FxHashMap<&'a str, (Shape, bool)>,
    /// By name and number of parameters.
    functions: FxHashMap<(&'a str, usize), (Shape, Counts)>,
    counts: Counts,
    runs: f64,
}

/// Of all the units of one stage.
pub fn estimate(units: &[Unit]) -> Estimate {
    let mut counter = Counter::default();
    // A function may be defined after its callers. The second round knows it.
    for item in [units, units].into_iter().flatten().flat_map(|unit| &unit.items) {
        counter.learn(&item.0);
        if let Some(function) = item.function() {
            (counter.counts, counter.runs) = (Counts::default(), 1.0);
            counter.list(function.body);
            let shape = Shape::named(function.returns).unwrap_or(SCALAR);
            counter.functions.insert((function.name, arity(function.parameters)), (shape, counter.counts));
        }
    }
    let counts = counter.functions.get(&("main", 0)).map(|main| main.1).unwrap_or_default();
    Estimate { total: counts.iter().sum(), parts: PARTS.into_iter().zip(counts).collect() }
}

fn arity(list: &[Node]) -> usize {
    if list.iter().all(|node| node.is("void")) { 0 } else { list.split(|node| node.is(",")).count() }
}

impl<'a> Counter<'a> {
    fn learn(&mut self, nodes: &'a [Node]) {
        self.constants.learn(nodes);
        each_list(nodes, &mut |list| {
            let mut declaring = None;
            for (place, pair) in list.windows(2).enumerate() {
                let own = Shape::named(pair[0].word()).filter(|_| pair[1].name().is_some());
                declaring = own.or(declaring.filter(|_| !pair[0].is(";")));
                if let Some((name, shape)) = pair[1].name().zip(declaring).filter(|_| own.is_some() || pair[0].is(","))
                {
                    self.shapes.insert(name, (shape, matches!(list.get(place + 2), Some(Node::Square(_)))));
                }
            }
        });
    }

    fn add(&mut self, part: Part, count: f64) {
        self.counts[part as usize] = (self.counts[part as usize] + count * self.runs).min(MOST);
    }

    /// Gives the widest value in it.
    fn list(&mut self, nodes: &'a [Node]) -> Shape {
        let (outer_runs, mut widest, mut last) = (self.runs, SCALAR, SCALAR);
        for piece in pieces(nodes) {
            match piece {
                Piece::Run(run) => {
                    let values = run.iter().map(|(_, operand)| self.operand(*operand)).collect();
                    last = fold(&run, values, |left, operator, right| self.binary(left, operator, right))
                        .unwrap_or(SCALAR);
                    widest = widest.wider(last);
                }
                Piece::Header(keyword @ ("for" | "while"), header) => {
                    let trips = self.trips(header).filter(|_| keyword == "for");
                    self.runs = (self.runs * trips.unwrap_or(1.0)).min(MOST);
                    self.list(header);
                    self.add(Part::Iterations, 1.0);
                }
                Piece::Header(_, header) => {
                    self.list(header);
                    self.add(Part::Branches, 1.0);
                }
                Piece::Other(node) if node.is(";") || matches!(node, Node::Curly(_)) => {
                    self.list(node.inside());
                    self.runs = outer_runs;
                }
                Piece::Other(node) if compound(node).is_some() => self.add(Part::Arithmetic, last.size()),
                Piece::Other(node) if matches!(node.word(), "" | "=" | "," | ":") || node.name().is_some() => {}
                Piece::Other(_) => self.add(Part::Arithmetic, 1.0),
            }
        }
        self.runs = outer_runs;
        widest
    }

    /// A multiplication and the addition after it are one operation in a product with a matrix.
    fn binary(&mut self, left: Shape, operator: &str, right: Shape) -> Shape {
        let (count, shape) = match (left, right) {
            _ if operator != "*" || left == SCALAR || right == SCALAR => (left.wider(right).size(), left.wider(right)),
            (Shape(rows, 2.0..), Shape(_, columns)) => (left.size() * columns, Shape(rows, columns)),
            (_, Shape(_, columns @ 2.0..)) => (right.size(), Shape(columns, 1.0)),
            _ => (left.size(), left),
        };
        self.add(Part::Arithmetic, count);
        shape
    }

    fn variable(&self, name: &str) -> (Shape, bool) {
        let built_in = match name {
            "gl_NormalMatrix" => Shape(3.0, 3.0),
            "gl_Normal" => Shape(3.0, 1.0),
            _ if !name.starts_with("gl_") || name.ends_with("ID") => SCALAR,
            _ if name.contains("Matrix") => Shape(4.0, 4.0),
            _ => Shape(4.0, 1.0),
        };
        self.shapes.get(name).copied().unwrap_or((built_in, matches!(name, "gl_TexCoord" | "gl_TextureMatrix")))
    }

    fn operand(&mut self, Operand { signs, nodes }: Operand<'a>) -> Shape {
        let ((mut shape, mut is_array), rest) = match nodes {
            [name, Node::Round(arguments), rest @ ..] => ((self.call(name.word(), arguments), false), rest),
            [Node::Round(inside), rest @ ..] => ((self.list(inside), false), rest),
            [name, rest @ ..] => (self.variable(name.word()), rest),
            [] => return SCALAR,
        };
        for node in rest {
            match (node, node.name()) {
                (Node::Square(inside) | Node::Round(inside), _) => {
                    self.list(inside);
                    if !std::mem::take(&mut is_array) {
                        shape = if shape.1 > 1.0 { Shape(shape.0, 1.0) } else { SCALAR };
                    }
                }
                (_, Some(swizzle)) if shape != SCALAR => shape = Shape(swizzle.len().min(4) as f64, 1.0),
                (_, Some(member)) => (shape, is_array) = self.variable(member),
                _ if node.is(".") => {}
                _ => self.add(Part::Arithmetic, shape.size()),
            }
        }
        if !is_number(nodes[0].word()) {
            self.add(Part::Arithmetic, signs.len() as f64 * shape.size());
        }
        shape
    }

    fn call(&mut self, name: &str, arguments: &'a [Node]) -> Shape {
        let widest = self.list(arguments);
        if let Some((shape, counts)) = self.functions.get(&(name, arity(arguments))).copied() {
            self.counts.iter_mut().zip(counts).for_each(|(sum, count)| *sum = (*sum + count * self.runs).min(MOST));
            return shape;
        }
        let (plain, transcendental, shape) = match built_in(name) {
            Some(BuiltIn::Each(plain, each)) => (plain, each * widest.size(), widest),
            Some(BuiltIn::Across(plain, all, is_scalar)) => (plain, all, if is_scalar { SCALAR } else { widest }),
            Some(kind) => {
                self.add(if kind == BuiltIn::Texture { Part::Texture } else { Part::Memory }, 1.0);
                return if kind == BuiltIn::Texture { Shape(4.0, 1.0) } else { SCALAR };
            }
            None => return Shape::named(name).unwrap_or(widest),
        };
        self.add(Part::Arithmetic, plain * widest.size());
        self.add(Part::Transcendental, transcendental);
        shape
    }

    fn trips(&self, header: &[Node]) -> Option<f64> {
        let [start, [_, test, end @ ..], step] = header.split(|node| node.is(";")).collect::<Vec<_>>()[..] else {
            return None;
        };
        let step = match step {
            [a, b] if a.is("++") || b.is("++") => 1.0,
            [a, b] if a.is("--") || b.is("--") => -1.0,
            [_, operator, by @ ..] if operator.is("+=") => self.constants.value(by)?,
            [_, operator, by @ ..] if operator.is("-=") => -self.constants.value(by)?,
            _ => return None,
        };
        let start = self.constants.value(start.split(|node| node.is("=")).nth(1)?)?;
        let steps = (self.constants.value(end)? - start) / step;
        let trips = if matches!(test.word(), "<=" | ">=") { steps.floor() + 1.0 } else { steps.ceil() };
        trips.is_finite().then_some(trips.max(0.0))
    }
}
