use crate::answers::*;
use crate::output;
use anyhow::{Context, Result};
use framelens_client::{check, diff};
use framelens_host::rgp::{RgpProfile, RgpProfileList, RgpSettings};
use framelens_host::{FrameTimes, Summary, edits::EditList, notes::NoteList};
use framelens_query::*;
use framelens_server::api::{GpuTimes, PackageList};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

/// Print the JSON schema of a command's answer, or list the names that have one
#[derive(clap::Args)]
pub struct Arguments {
    /// A command; or `view` and `edit` for what `query` and `edits` take
    name: Option<String>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "`query` writes it without copying the answer")]
struct Refusal {
    error: Failure,
}

type Describe = fn(&mut SchemaGenerator) -> Vec<Schema>;

macro_rules! any_of {
    ($($answer:ty),*) => { |schemas| vec![$(schemas.subschema_for::<$answer>()),*] };
}

const REQUESTS: [&str; 2] = ["view", "edit"];
/// With `-o`, these add the file's `path` to their answer.
const WRITERS: [&str; 8] = ["buffer", "diff", "experiment", "mesh", "profile", "rgp", "save", "shader"];
const SCHEMAS: &[(&str, Describe)] = &[
    ("advise", any_of!(Advice)),
    ("buffer", any_of!(BufferTable)),
    ("call", any_of!(CallDetails)),
    ("calls", any_of!(CallList)),
    ("capture", any_of!(Captured, Environment)),
    ("check", any_of!(check::Report)),
    ("devices", any_of!(DeviceList)),
    ("diff", any_of!(diff::Diff)),
    ("doctor", any_of!(Diagnosis)),
    ("edits", any_of!(EditList)),
    ("events", any_of!(EventList)),
    ("experiment", any_of!(Experiment)),
    ("export", any_of!(Written)),
    ("fetch", any_of!(Fetched)),
    ("frames", any_of!(FrameTimes)),
    ("import", any_of!(Written)),
    ("info", any_of!(Summary)),
    ("mesh", any_of!(MeshTable)),
    ("messages", any_of!(MessageList)),
    ("notes", any_of!(NoteList)),
    ("packages", any_of!(PackageList)),
    ("pixel", any_of!(PixelHistory)),
    ("profile", any_of!(Profile, GpuTimes)),
    ("query", query_lines),
    ("replay", any_of!(Replayed)),
    ("resources", any_of!(ResourceList, ResourceDetails)),
    ("rgp", any_of!(RgpProfile, RgpProfileList, RgpSettings, RgpSelection)),
    ("save", any_of!(Saved)),
    ("shader", any_of!(ShaderText, Listing)),
    ("state", any_of!(PipelineState)),
    ("targets", any_of!(TargetList)),
    ("texture", any_of!(TextureSummary, TexelValue)),
    ("trigger", any_of!(Triggered)),
    ("trim", any_of!(Written)),
    ("ui", any_of!(Address)),
    ("view", any_of!(View)),
    ("edit", any_of!(Edit)),
];

/// Any answer without the name of its view, or a failure.
fn query_lines(schemas: &mut SchemaGenerator) -> Vec<Schema> {
    let named = Answer::json_schema(schemas);
    let variants = named.get("oneOf").and_then(Value::as_array).into_iter().flatten();
    let answers: Vec<_> = variants.filter_map(|variant| variant["properties"].as_object()?.values().next()).collect();
    let line = schemars::json_schema!({
        "type": "object",
        "properties": {"answer": {"anyOf": answers}, "attachment": {"type": "string", "contentEncoding": "base64"}},
        "required": ["answer", "attachment"],
    });
    vec![line, schemas.subschema_for::<Refusal>()]
}

pub fn run(Arguments { name }: Arguments, json: bool) -> Result<()> {
    let names: Vec<_> = SCHEMAS.iter().map(|(name, _)| *name).collect();
    let Some(name) = name.map(|name| name.to_lowercase()) else {
        return if json { output::print_json(&json!({"names": names})) } else { output::print_lines(names) };
    };
    let (_, describe) = (SCHEMAS.iter().find(|(own, _)| *own == name))
        .with_context(|| format!("there is no schema for {name}; there is one for {}", names.join(", ")))?;
    let settings = SchemaSettings::draft2020_12();
    let mut schema = Map::from_iter([
        ("$schema".into(), json!(settings.meta_schema)),
        ("title".into(), format!("framelens {name}").into()),
    ]);
    let mut schemas =
        if REQUESTS.contains(&name.as_str()) { settings } else { settings.for_serialize() }.into_generator();
    match &describe(&mut schemas)[..] {
        [only] => schema.extend(only.as_object().cloned().unwrap_or_default()),
        several => schema.extend([("anyOf".into(), json!(several))]),
    }
    if WRITERS.contains(&name.as_str()) {
        schema.insert(
            "properties".into(),
            json!({"path": {"type": "string", "description": "The file that `-o` named."}}),
        );
    }
    schema.insert("$defs".into(), schemas.take_definitions(true).into());
    output::print_json(&schema)
}
