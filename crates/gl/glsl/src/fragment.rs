//! Fragment shaders that stand in for the program's.
//!
//! Each takes all the units of a program's fragment stage. To run the program's code for something other than its
//! colours, its `main` is renamed and its outputs become plain variables. A new `main` calls the old, and writes the one
//! real output.

use crate::tree::{Node, each_list_mut};
use crate::unit::{Item, Unit};
use crate::{Numbers, Output};

/// An `int` that holds an [`Ask`].
pub const ASK_UNIFORM: &str = "framelens_ask";
const RESULT: &str = "framelens_result";
const SILENCED: [(&str, &str, &str); 4] = [
    ("gl_FragColor", "framelens_colour", "vec4 framelens_colour"),
    ("gl_FragData", "framelens_data", "vec4 framelens_data[8]"),
    ("gl_SecondaryFragColorEXT", "framelens_second", "vec4 framelens_second"),
    ("gl_SampleMask", "framelens_mask", "int framelens_mask[1]"),
];

/// What a probe writes. Every whole number is exact in a 32-bit float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    /// The depth; 1, plus 1 if it faces the front, plus 2 if it is discarded; the primitive or -1; the first alpha.
    Facts,
    /// A float output, or the low 16 bits of an integer one.
    Colour,
    HighBits,
    /// The low and the high 16 bits of the sample mask.
    Mask,
}

pub struct Probe<'a> {
    /// The output that goes to the target.
    pub colour: Option<&'a Output>,
    /// The output at location 0.
    pub first: Option<&'a Output>,
    pub has_primitive_id: bool,
}

/// Writes magenta to each colour output, and does nothing else.
pub fn flat(units: &[Unit]) -> Vec<Unit> {
    let writer = units.iter().max_by_key(|unit| (unit.colours().len(), unit.has_main()));
    let flatten = |original: &Unit| {
        let assign = |Output { name, type_name, .. }| format!("{name} = {type_name}(vec4(1, 0, 1, 1));\n");
        let body: String = original.colours().into_iter().map(assign).collect();
        let mut unit = original.clone();
        let is_needed =
            |item: &Item| item.is_output() || item.has("precision") || item.has("const") || item.has("struct");
        unit.items.retain(|item| item.function().is_none() && is_needed(item) && !item.has("gl_FragDepth"));
        unit.items.push(Item::of(&format!("void main() {{\n{body}}}")));
        unit
    };
    writer.map(flatten).into_iter().collect()
}

/// Writes ones to location 0. The program's code runs only for its depth or its discards, if those are to be kept.
pub fn paint(units: &[Unit], keeps_depth: bool, keeps_discards: bool) -> Vec<Unit> {
    let matters = |unit: &Unit| keeps_depth && unit.writes_depth() || keeps_discards && unit.discards();
    let mut units = match units.first() {
        Some(first) if !units.iter().any(matters) => vec![Unit::empty(first.version)],
        _ => units.to_vec(),
    };
    if !keeps_discards {
        units.iter_mut().for_each(note_discards);
    }
    wrap(&mut units, "", "", &format!("{RESULT} = vec4(1);"));
    units
}

/// Writes what [`ASK_UNIFORM`] asks for to location 0, and never discards.
pub fn probe(units: &[Unit], probe: &Probe) -> Vec<Unit> {
    let mut units = units.to_vec();
    let (writes_depth, writes_mask) =
        (units.iter().any(Unit::writes_depth), units.iter().any(|unit| unit.mentions("gl_SampleMask")));
    for unit in &mut units {
        note_discards(unit);
        unit.items.retain(|item| item.function().is_some() || !item.has("gl_FragDepth"));
        ["gl_FragDepth", "gl_FragDepthEXT"].into_iter().for_each(|name| unit.rename(name, "framelens_depth"));
        unit.items.insert(0, Item::of(&format!("{}float framelens_depth;", unit.version.highp())));
    }
    let silenced = |output: &Output| SILENCED.iter().fold(output.name.clone(), |name, it| name.replace(it.0, it.1));
    let padded = |output: &Output| {
        let kind = match output.numbers {
            Numbers::Int | Numbers::Uint => "ivec4",
            _ => "vec4",
        };
        format!(
            "{kind}({}{})",
            silenced(output),
            [", 0, 0, 1", ", 0, 1", ", 1", ""][output.components.min(4) as usize - 1]
        )
    };
    let (low, high) = match probe.colour {
        Some(output) if output.numbers == Numbers::Float => (padded(output), "vec4(0)".into()),
        Some(output) => {
            (format!("vec4({} & 65535)", padded(output)), format!("vec4({} >> 16 & 65535)", padded(output)))
        }
        None => ("vec4(0)".into(), "vec4(0)".into()),
    };
    let alpha = probe.first.filter(|first| first.numbers == Numbers::Float).map_or("1".into(), |it| padded(it) + ".a");
    let depth = if writes_depth { "framelens_depth" } else { "gl_FragCoord.z" };
    let primitive = if probe.has_primitive_id { "gl_PrimitiveID" } else { "-1" };
    let (unmask, mask) = match writes_mask {
        true => ("framelens_mask[0] = -1;", "framelens_mask[0] & 65535, framelens_mask[0] >> 16 & 65535"),
        false => ("", "65535, 65535"),
    };
    let flags = "(gl_FrontFacing ? 2.0 : 1.0) + (framelens_discarded ? 2.0 : 0.0)";
    let answers = [format!("vec4({depth}, {flags}, {primitive}, {alpha})"), low, high, format!("vec4({mask}, 0, 0)")];
    let choose = |(ask, answer): (usize, &String)| format!("if ({ASK_UNIFORM} == {ask}) {RESULT} = {answer};\n");
    let before = format!("framelens_discarded = false;\nframelens_depth = gl_FragCoord.z;\n{unmask}");
    wrap(
        &mut units,
        &format!("uniform int {ASK_UNIFORM};"),
        &before,
        &answers.iter().enumerate().map(choose).collect::<String>(),
    );
    units
}

/// A function that returns a value goes on after its discard, since there is none to return.
fn note_discards(unit: &mut Unit) {
    for item in &mut unit.items {
        let leave = if item.function().is_some_and(|function| function.returns == "void") { " return;" } else { "" };
        each_list_mut(&mut item.0, &mut |list| {
            list.dedup_by(|next, kept| {
                let is_discard = (kept.is("discard") || kept.is("demote")) && next.is(";");
                if is_discard {
                    *kept = Node::of(&format!("{{ framelens_discarded = true;{leave} }}"));
                }
                is_discard
            });
        });
    }
    unit.items.insert(0, Item::of("bool framelens_discarded;"));
}

fn silence(unit: &mut Unit) {
    unit.items.retain(|item| item.function().is_some() || !item.has("gl_SampleMask") && !item.has("gl_FragColor"));
    for item in unit.items.iter_mut().filter(|item| item.is_output() && !item.has("gl_FragDepth")) {
        let mut is_layout = false;
        item.0.retain(|node| {
            let follows_layout = std::mem::replace(&mut is_layout, node.is("layout"));
            !(follows_layout || matches!(node.word(), "layout" | "out" | "inout" | "varying" | "invariant"))
        });
    }
    unit.items.retain(|item| !matches!(&item.0[..], [only] if only.is(";")));
    for (name, own, declaration) in SILENCED {
        unit.rename(name, own);
        unit.items.insert(0, Item::of(&format!("{}{declaration};", unit.version.highp())));
    }
}

fn wrap(units: &mut [Unit], declarations: &str, before: &str, after: &str) {
    // On the desktop, another unit than the one with `main` may declare the outputs.
    let shared: Vec<Vec<Item>> = units
        .iter()
        .map(|unit| unit.items.iter().filter(|item| item.is_output() && !item.has("gl_FragDepth")).cloned().collect())
        .collect();
    for unit in units {
        let has_main = unit.has_main();
        if has_main && !unit.items.iter().any(Item::is_output) {
            unit.items.extend(shared.iter().find(|outputs| !outputs.is_empty()).into_iter().flatten().cloned());
        }
        silence(unit);
        unit.rename("main", "framelens_main");
        if has_main {
            let (highp, has_outputs) = (unit.version.highp(), unit.version.at_least(130, 300));
            let (output, copy) =
                if has_outputs { ("out ", String::new()) } else { ("", format!("gl_FragColor = {RESULT};")) };
            let precision = if unit.version.is_es { "precision highp float;\nprecision highp int;" } else { "" };
            unit.items.push(Item::of(&format!(
                "{precision}\n{declarations}\n{output}{highp}vec4 {RESULT};\n\
                 void main() {{\n{before}\nframelens_main();\n{after}\n{copy}\n}}"
            )));
        }
    }
}
