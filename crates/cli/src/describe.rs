//! The words for things that several commands show.

use crate::output::counted;
use crate::sheet::{Sheet, aligned};
use framelens_layout::{Table, Variable};
use framelens_query::{Cost, Event, EventKind, ImageShape, Named, Number, Shown, Spread, word};
use serde::Serialize;
use serde_json::{Map, Value};

/// A variant's name, as in `colour target`.
pub fn words(variant: &impl Serialize) -> String {
    word(variant).replace('_', " ")
}

pub fn named(object: &Named) -> String {
    with_name(format!("{} {}", object.kind.replace('_', " "), object.id), &object.name)
}

/// An object that the program has not named has a name such as `swapchain image 15`, which is enough alone.
pub fn with_name(kind_and_id: String, name: &str) -> String {
    if name.ends_with(&kind_and_id) { name.into() } else { format!("{kind_and_id} \"{name}\"") }
}

pub fn shape(image: &ImageShape) -> String {
    let depth = if image.depth > 1 { format!("x{}", image.depth) } else { String::new() };
    let mut parts = vec![format!("{}x{}{depth}", image.width, image.height)];
    parts.extend(image.cube.then(|| "cube".into()));
    let counts = [(image.mips, "mip"), (image.layers, "layer"), (image.samples, "sample")];
    parts.extend(counts.iter().filter(|(count, _)| *count > 1).map(|&(count, noun)| counted(count.into(), noun)));
    parts.join(", ")
}

pub fn shown(part: &Shown) -> String {
    let mut details = vec![format!("{}x{}", part.width, part.height), part.format.clone()];
    details.extend((part.shape.aspects.len() > 1).then(|| words(&part.aspect)));
    details.extend((part.shape.mips > 1).then(|| format!("mip {}", part.mip)));
    details.extend((part.shape.layers > 1).then(|| format!("layer {}", part.layer)));
    details.extend((part.shape.depth > 1).then(|| format!("slice {}", part.layer)));
    details.extend((part.shape.samples > 1).then(|| part.sample.map_or("resolved".into(), |n| format!("sample {n}"))));
    format!("{} ({})", named(&part.resource), details.join(", "))
}

pub fn event(event: &Event) -> String {
    let mut numbers = Vec::from_iter(event.draw_index.map(|index| format!("draw {index}")));
    if let Some(draw) = event.draw {
        let noun = [["vertices", "vertex"], ["indices", "index"]][usize::from(draw.indexed)];
        let from = |first| if first == 0 { String::new() } else { format!(" from {first}") };
        numbers.push(format!("{} {}{}", draw.count, noun[usize::from(draw.count == 1)], from(draw.first)));
        numbers.extend((draw.base_vertex != 0).then(|| format!("base vertex {}", draw.base_vertex)));
        if (draw.instances, draw.first_instance) != (1, 0) {
            numbers.push(counted(draw.instances.into(), "instance") + &from(draw.first_instance));
        }
    }
    numbers.extend(event.groups.map(|[x, y, z]| format!("{x}x{y}x{z} groups")));
    let numbers = if numbers.is_empty() { String::new() } else { format!("({})", numbers.join(", ")) };
    let target = event.target.map_or(String::new(), |target| format!(" -> image {target}"));
    let text = event.label.as_ref().map_or(event.name.clone(), |label| format!("[{label}]"));
    // Where no call begins a pass, one that only sets state stands for it.
    let is_stand_in = event.kind == EventKind::BeginPass && !event.name.contains("Render");
    format!("{}{text}{numbers}{target}", if is_stand_in { "pass from " } else { "" })
}

/// Whole numbers exactly, and others to the precision of a 32-bit float.
pub fn number(Number(value): Number) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 { value.to_string() } else { format!("{:?}", value as f32) }
}

pub fn numbers(values: &[Number]) -> String {
    format!("({})", values.iter().copied().map(number).collect::<Vec<_>>().join(", "))
}

pub fn members(members: &Map<String, Value>) -> String {
    members.iter().map(|(name, member)| format!("{name}: {}", value(member))).collect::<Vec<_>>().join(", ")
}

pub fn value(shown: &Value) -> String {
    let is_symbolic = |text: &str| {
        !text.is_empty()
            && text.split(" | ").all(|word| word.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_'))
    };
    match shown {
        Value::String(text) if is_symbolic(text) || text == "-inf" => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Value::Object(inner) => format!("{{{}}}", members(inner)),
        other => other.to_string(),
    }
}

/// A line for each member, and indented lines for the parts of one that is too long for that.
pub fn outline(members: &Map<String, Value>) -> Vec<String> {
    const LONGEST: usize = 90;
    fn add(lines: &mut Vec<String>, indent: &str, name: &str, shown: &Value) {
        let (text, deeper) = (value(shown), format!("{indent}  "));
        match shown {
            Value::Object(inner) if text.len() > LONGEST => {
                lines.push(format!("{indent}{name}:"));
                inner.iter().for_each(|(name, member)| add(lines, &deeper, name, member));
            }
            Value::Array(items) if text.len() > LONGEST && items.iter().any(Value::is_object) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(place, item)| add(lines, indent, &format!("{name}[{place}]"), item));
            }
            _ => lines.push(format!("{indent}{name}: {text}")),
        }
    }
    let mut lines = Vec::new();
    members.iter().for_each(|(name, member)| add(&mut lines, "", name, member));
    lines
}

pub fn variables(variables: &[Variable]) -> Vec<String> {
    const MAX_MEMBERS: usize = 64;
    fn add(rows: &mut Vec<[String; 3]>, indent: &str, variable: &Variable) {
        let (name, deeper) = (format!("{indent}{}", variable.name), format!("{indent}  "));
        rows.push([name, variable.type_name.clone(), variable.value.as_ref().map_or(String::new(), value)]);
        variable.members.iter().take(MAX_MEMBERS).for_each(|member| add(rows, &deeper, member));
        let (cut, omitted) = (variable.members.len().saturating_sub(MAX_MEMBERS) as u64, variable.omitted.unwrap_or(0));
        if cut + omitted > 0 {
            let how = if omitted > 0 { "`framelens buffer` shows them" } else { "--json shows them" };
            rows.push([format!("{deeper}..."), format!("{} more", cut + omitted), how.into()]);
        }
    }
    let mut rows = Vec::new();
    variables.iter().for_each(|variable| add(&mut rows, "", variable));
    aligned(rows, |_| false)
}

pub fn table(sheet: &mut Sheet, table: &Table) {
    const MAX_COLUMNS: usize = 64;
    const MAX_LINES: usize = 512;
    let cell = |cell: &Value| if cell.is_null() { "-".into() } else { value(cell) };
    // A uniform block is one long row, which reads better downwards.
    if let ([cells], 1) = (&table.rows[..], table.total_rows) {
        let lines = table.columns.iter().zip(cells).take(MAX_LINES).map(|(name, it)| [name.clone(), cell(it)]);
        sheet.list("Values", lines);
        return sheet.more(cells.len().saturating_sub(MAX_LINES) as u64, "value", "--json and -o FILE.csv have them");
    }
    let heading = ["row".to_string()].into_iter().chain(table.columns.iter().take(MAX_COLUMNS).cloned()).collect();
    let rows = table.rows.iter().zip(table.first_row..).map(|(cells, row)| {
        let cells = cells.iter().take(MAX_COLUMNS).map(cell);
        [row.to_string()].into_iter().chain(cells).collect::<Vec<_>>()
    });
    sheet.line("");
    sheet.extend(aligned([heading].into_iter().chain(rows), |_| true));
    let next = table.first_row + table.rows.len() as u64;
    let how = format!("--rows {next}-{} shows them", table.total_rows.saturating_sub(1));
    sheet.more(table.total_rows.saturating_sub(next), "row", &how);
    sheet.more(table.columns.len().saturating_sub(MAX_COLUMNS) as u64, "column", "--json and -o FILE.csv have them");
}

pub fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

/// To three digits or so.
pub fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let Some((size, unit)) = units.into_iter().find(|(size, _)| nanoseconds.abs() >= *size) else {
        return format!("{nanoseconds:.0} ns");
    };
    let value = nanoseconds / size;
    format!("{value:.*} {unit}", usize::from(value.abs() < 100.0) + usize::from(value.abs() < 10.0))
}

pub fn quartiles(time: Spread) -> String {
    format!("{} to {}", duration(time.low), duration(time.high))
}

/// Ten characters wide for the whole.
pub fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 80.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

pub fn cost(cost: &Cost) -> String {
    format!("{} {}{}", number(Number(cost.value)), cost.unit, if cost.estimate { " (estimate)" } else { "" })
}
