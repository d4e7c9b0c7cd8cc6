//! The tools as a client sees them. Their parameters come from the types that read them.

use super::launch::Launch;
use super::tools::{Advise, Calls, Compare, NextPage};
use framelens_query::{Edit, View};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// Each with its view, whether it takes edits, and what it is for.
pub const VIEWS: [(&str, &str, bool, &str); 17] = [
    (
        "events",
        "events",
        false,
        "Lists a frame's draws, dispatches, copies, passes and debug groups. A filter is words such as `shadow -clear`, or `$action(numIndices > 1000)`.",
    ),
    ("call", "call", false, "An event's arguments, and the objects that they name."),
    (
        "state",
        "state",
        false,
        "The whole pipeline at an event: shaders, uniform values, textures, targets and fixed functions.",
    ),
    ("resources", "resources", false, "A frame's images, buffers and other objects."),
    ("resource", "resource", false, "One object, with the events that use it."),
    (
        "picture",
        "save",
        true,
        "An image just after an event, as a picture: by default its first target. An overlay marks the draw, NaNs, overdraw and more.",
    ),
    ("texture", "texture", true, "The range, NaNs and histogram of an image just after an event."),
    ("texel", "texel", true, "The value of one texel just after an event. The origin is at the top left."),
    (
        "pixel",
        "pixel",
        true,
        "Every event and fragment that reached a pixel up to an event, and the test that rejected each.",
    ),
    ("buffer", "buffer", false, "A buffer just after an event, as a table. Ask for some rows of a large one."),
    ("mesh", "mesh", false, "A draw's vertices, before or after its shaders. Ask for some rows of a large one."),
    ("shader", "shader", false, "A shader's text, by the id that `state` gives."),
    ("messages", "messages", false, "What the validation layer or the driver says about a frame."),
    ("profile", "profile", true, "The GPU time and the counts of each pass, group and event of a frame."),
    ("listing", "listing", false, "A shader's instructions and cost."),
    ("compile", "compile", false, "Whether some text compiles, and can take a shader's place."),
    (
        "experiment",
        "experiment",
        true,
        "How edits change a frame's time and picture. With no edits, what bounds each pass.",
    ),
];

fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

fn tool(name: &str, description: &str, mut input: Value, reads_capture: bool) -> Value {
    if reads_capture {
        input["properties"]["capture"] = json!({"type": "string", "description": "The path of a .flens file"});
        let required =
            input["required"].as_array().into_iter().flatten().filter(|name| *name != "view" && *name != "format");
        input["required"] = [&json!("capture")].into_iter().chain(required).cloned().collect();
    }
    json!({"name": name, "description": description, "inputSchema": input, "annotations": {"readOnlyHint": name != "capture"}})
}

pub fn all(may_launch: bool) -> Vec<Value> {
    let views = schema::<View>();
    let view_tools = VIEWS.iter().filter_map(|&(name, view, takes_edits, description)| {
        let mut input =
            views["oneOf"].as_array()?.iter().find(|one| one["properties"]["view"]["const"] == view)?.clone();
        input.as_object_mut()?.shift_remove("description");
        let properties = input["properties"].as_object_mut()?;
        // The other formats are files.
        properties.retain(|name, _| name != "view" && name != "format");
        properties.extend(takes_edits.then(|| ("edits".into(), schema::<Vec<Edit>>())));
        Some(tool(name, description, input, true))
    });
    let own = [
        tool("info", "A capture's API, device and frames.", json!({"type": "object"}), true),
        tool(
            "advise",
            "Looks for faults and waste in a frame: NaNs, reads of unwritten images, idle draws, unread targets, redundant binds, overdraw and missing mips.",
            schema::<Advise>(),
            true,
        ),
        tool(
            "diff",
            "Finds the first event whose output differs between two captures, two frames or two drivers, and its cause. The picture shows both sides and their difference.",
            schema::<Compare>(),
            true,
        ),
        tool("calls", "Every API call of a frame, with its arguments.", schema::<Calls>(), true),
        tool("next_page", "The next page of a long answer.", schema::<NextPage>(), false),
    ];
    let launch = may_launch.then(|| tool("capture", "Runs a program, and records it.", schema::<Launch>(), false));
    own.into_iter().chain(view_tools).chain(launch).collect()
}
