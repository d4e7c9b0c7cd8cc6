//! What `$action`, `$draw`, `$dispatch` and `$event` ask of an event, under RenderDoc's names.

use super::mistake::{Parsed, mistake, unknown};
use framelens_query::{Draw, Event, EventId, EventKind as Kind};
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub enum Scope {
    Events,
    Actions,
    Draws,
    Dispatches,
}

pub struct Condition {
    scope: Scope,
    test: Test,
}

enum Test {
    None,
    Compare(Property, Operator, i128),
    /// With an id such as `5:12`, which also names a frame.
    CompareId(Operator, EventId),
    AnyFlag(Vec<Flag>),
}

/// It is also given the number of actions so far.
type Property = fn(&Event, u64) -> i128;
type Operator = fn(Ordering) -> bool;
type Flag = fn(&Event) -> bool;

fn draw(event: &Event) -> Draw {
    event.draw.unwrap_or_default()
}

fn groups(event: &Event) -> [i128; 3] {
    event.groups.unwrap_or_default().map(i128::from)
}

const ID_NAMES: &[&str] = &["EID", "eventId"];

const PROPERTIES: &[(&[&str], Property)] = &[
    (ID_NAMES, |event, _| event.id.number.into()),
    (&["actionId"], |_, actions| actions.into()),
    (&["parent"], |event, _| event.parent.map_or(-1, |parent| parent.number.into())),
    (&["numIndices", "numIndexes", "numVertices", "numVertexes", "indexCount", "vertexCount"], |event, _| {
        draw(event).count.into()
    }),
    (&["numInstances", "instanceCount"], |event, _| draw(event).instances.into()),
    (&["baseVertex"], |event, _| draw(event).base_vertex.into()),
    (&["indexOffset", "firstIndex"], |event, _| if draw(event).indexed { draw(event).first.into() } else { 0 }),
    (&["vertexOffset", "firstVertex"], |event, _| if draw(event).indexed { 0 } else { draw(event).first.into() }),
    (&["instanceOffset", "firstInstance"], |event, _| draw(event).first_instance.into()),
    (&["dispatchX", "x"], |event, _| groups(event)[0]),
    (&["dispatchY", "y"], |event, _| groups(event)[1]),
    (&["dispatchZ", "z"], |event, _| groups(event)[2]),
    (&["dispatchSize", "size"], |event, _| groups(event).iter().product()),
];

const OPERATORS: &[(&str, Operator)] = &[
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("!=", Ordering::is_ne),
    ("<", Ordering::is_lt),
    ("<=", Ordering::is_le),
    (">", Ordering::is_gt),
    (">=", Ordering::is_ge),
];

fn clears(event: &Event, aspect: &str) -> bool {
    let may_clear_any = event.name.contains("Attachments") || event.name.starts_with("gl") && event.target.is_some();
    event.kind == Kind::Clear && (event.name.contains(aspect) || may_clear_any)
}

const FLAGS: &[(&str, Flag)] = &[
    ("Drawcall", |event| event.kind == Kind::Draw),
    ("Dispatch", |event| event.kind == Kind::Dispatch),
    ("MeshDispatch", |event| event.kind == Kind::Draw && event.groups.is_some()),
    ("Clear", |event| event.kind == Kind::Clear),
    ("ClearColor", |event| clears(event, "Color")),
    ("ClearDepthStencil", |event| clears(event, "DepthStencil")),
    ("Copy", |event| event.kind == Kind::Copy),
    ("Resolve", |event| event.kind == Kind::Resolve),
    ("GenMips", |event| event.name.contains("Mipmap")),
    ("Present", |event| event.kind == Kind::Present),
    ("Indexed", |event| draw(event).indexed),
    ("Instanced", |event| draw(event).instances > 1),
    ("Indirect", |event| event.name.contains("Indirect")),
    ("Auto", |event| event.name.contains("ByteCount") || event.name.contains("DrawTransformFeedback")),
    ("MultiAction", |event| event.draw_index.is_some()),
    ("SetMarker", |event| event.kind == Kind::Marker),
    ("PushMarker", |event| event.kind == Kind::BeginGroup),
    ("PopMarker", |event| event.kind == Kind::EndGroup),
    ("PassBoundary", |event| matches!(event.kind, Kind::BeginPass | Kind::NextSubpass | Kind::EndPass)),
    ("BeginPass", |event| matches!(event.kind, Kind::BeginPass | Kind::NextSubpass)),
    ("EndPass", |event| matches!(event.kind, Kind::EndPass | Kind::NextSubpass)),
    ("CmdList", |event| event.kind == Kind::Execute),
    ("CommandBufferBoundary", |event| matches!(event.kind, Kind::Submit | Kind::Execute)),
];

impl Condition {
    pub fn parse(scope: Scope, text: &str) -> Parsed<'_, Condition> {
        let (name, rest) = split_while(text, |symbol| symbol.is_alphanumeric() || symbol == '_');
        let (operator, value) = split_while(rest, |symbol| "<>=!&".contains(symbol));
        let test = match &*name.to_lowercase() {
            "" if text.is_empty() => Test::None,
            "flags" if matches!(operator, "&" | "=" | "==") => {
                Test::AnyFlag(value.split('|').map(|name| flag(name.trim())).collect::<Parsed<_>>()?)
            }
            "flags" => return Err(mistake(operator, "flags are tested with &", "write it as in flags & Clear|Copy")),
            "duration" => return Err(mistake(name, "events are not timed here", "filter by another property")),
            _ => comparison(name, operator, value)?,
        };
        Ok(Condition { scope, test })
    }

    pub fn holds(&self, event: &Event, actions: u64) -> bool {
        let in_scope = match self.scope {
            Scope::Events => true,
            // RenderDoc has flags for markers and passes too.
            Scope::Actions => event.kind.is_action() || matches!(self.test, Test::AnyFlag(_)),
            Scope::Draws => event.kind == Kind::Draw,
            Scope::Dispatches => event.kind == Kind::Dispatch,
        };
        in_scope
            && match &self.test {
                Test::None => true,
                Test::Compare(property, operator, value) => operator(property(event, actions).cmp(value)),
                Test::CompareId(operator, id) => operator(event.id.cmp(id)),
                Test::AnyFlag(flags) => flags.iter().any(|flag| flag(event)),
            }
    }
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    let (start, rest) = text.split_at(text.find(|symbol| !belongs(symbol)).unwrap_or(text.len()));
    (start, rest.trim_start())
}

fn flag(name: &str) -> Parsed<'_, Flag> {
    let found = FLAGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, flag)| *flag).ok_or_else(|| unknown(name, "flag", &Vec::from_iter(FLAGS.iter().map(|it| it.0))))
}

fn comparison<'a>(name: &'a str, operator: &'a str, value: &'a str) -> Parsed<'a, Test> {
    let found = PROPERTIES.iter().find(|(names, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
    let &(names, property) = found.ok_or_else(|| {
        unknown(name, "property", &Vec::from_iter(PROPERTIES.iter().map(|(names, _)| names[0]).chain(["flags"])))
    })?;
    let &(_, compare) = OPERATORS.iter().find(|(known, _)| *known == operator).ok_or_else(|| {
        mistake(operator, "a comparison is expected", format!("use ==, !=, <, <=, > or >=, as in {name} > 100"))
    })?;
    let (number, excess) = split_while(value, |symbol| !symbol.is_whitespace() && !"&|".contains(symbol));
    if !number.is_empty() && !excess.is_empty() {
        let advice = "give each its own term, as in +$action(numIndices > 3) +$action(numIndices < 9)";
        return Err(mistake(excess, "a function takes one comparison", advice));
    } else if let (ID_NAMES, Ok(id)) = (names, number.parse()) {
        return Ok(Test::CompareId(compare, id));
    }
    let digits = number.strip_prefix("0x").or(number.strip_prefix("0X"));
    let parsed = digits.map_or_else(|| number.parse(), |digits| i128::from_str_radix(digits, 16));
    let advice = || format!("write it as in {name} {operator} 100");
    Ok(Test::Compare(property, compare, parsed.map_err(|_| mistake(number, "a whole number is expected", advice()))?))
}
