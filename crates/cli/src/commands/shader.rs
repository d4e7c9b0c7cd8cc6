use super::choices::{CostChoice, EditedFile, format_of};
use super::{OpenCapture, ask};
use crate::describe::{self, number, words};
use crate::output;
use crate::sheet::Sheet;
use crate::words::{FORMS, STAGES};
use anyhow::{Context, Result, bail, ensure};
use framelens_query::{EventId, Listing, Number, ShaderFile, ShaderForm, ShaderId, Stage, View};
use std::path::PathBuf;

const FORMATS: &[(&str, ShaderForm)] = &[
    ("spv", ShaderForm::Binary),
    ("spvasm", ShaderForm::Assembly),
    ("glsl", ShaderForm::Glsl),
    ("hlsl", ShaderForm::Hlsl),
];

/// Show a shader as its source, decompiled, or as assembly
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: EditedFile,
    /// An event that uses the shader
    #[arg(long, value_name = "EVENT", required_unless_present = "id")]
    at: Option<EventId>,
    /// Which of the event's shaders [default: the last, which is the fragment shader of most draws]
    #[arg(long, value_parser = STAGES)]
    stage: Option<Stage>,
    /// The shader's id, from `framelens state`
    #[arg(long, value_name = "ID", alias = "resource")]
    id: Option<ShaderId>,
    /// A frame in which it exists [default: the capture's first]
    #[arg(long, value_name = "N", conflicts_with = "at")]
    frame: Option<u32>,
    /// [default: as the file's name says, or else best: the embedded source, or else GLSL, or else assembly]
    #[arg(long, value_parser = FORMS)]
    form: Option<ShaderForm>,
    /// Show the instructions that a compiler makes of it, and what they cost
    #[arg(long, conflicts_with = "form")]
    listing: bool,
    #[command(flatten)]
    cost: CostChoice,
    /// A file to write instead; .spv holds the binary, and .spvasm, .glsl and .hlsl those forms
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

fn bound_shader(capture: &mut OpenCapture, at: EventId, stage: Option<Stage>) -> Result<(ShaderId, Option<Stage>)> {
    let (state, _) = ask!(capture, State, View::State { at });
    let wanted = state.shaders.iter().filter(|shader| stage.is_none_or(|stage| stage == shader.stage));
    let stages: Vec<_> = state.shaders.iter().map(|shader| words(&shader.stage)).collect();
    let fixed = state.graphics.as_ref().map_or(&[][..], |graphics| &graphics.fixed_stages);
    match (wanted.max_by_key(|shader| shader.stage), stage) {
        (Some(shader), _) => Ok((shader.id, Some(shader.stage))),
        (None, Some(stage)) if fixed.contains(&stage) => {
            bail!("event {at} has no {} shader: fixed functions do that stage, and `state` shows them", words(&stage))
        }
        (None, None) if !fixed.is_empty() => {
            bail!("event {at} has no shaders: it draws with fixed functions, and `state` shows them")
        }
        (None, Some(stage)) if !stages.is_empty() => {
            bail!("event {at} has no {} shader; its stages are {}", words(&stage), stages.join(", "))
        }
        _ => bail!("event {at} ({}) has no shaders; choose a draw or a dispatch", state.event.name),
    }
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let Arguments { file, at, stage, id, frame, form, listing, cost: CostChoice { cost }, output: path } = arguments;
    ensure!(listing || cost.is_none(), "--cost goes only with --listing");
    let named_form = path.as_ref().and_then(|path| format_of(path, FORMATS).ok());
    let form = form.or(named_form).unwrap_or_default();
    let is_binary = form == ShaderForm::Binary;
    ensure!(path.is_some() || !is_binary, "the binary is not text: name a file for it with -o FILE.spv");
    ensure!(is_binary || named_form != Some(ShaderForm::Binary), "a .spv file holds the binary, not {}", words(&form));
    let (mut capture, frame) = file.open_frame(frame.or(at.map(|at| at.frame)))?;
    let (id, stage) = match id {
        Some(id) => (id, stage),
        None => bound_shader(&mut capture, at.context("give --at or --id")?, stage)?,
    };
    if listing {
        let (listing, _) = ask!(capture, Listing, View::Listing { frame, id, stage, cost: cost.unwrap_or_default() });
        return show_listing(&listing, path, json);
    }
    let (shader, binary) = ask!(capture, Shader, View::Shader { frame, id, stage, form });
    match path {
        Some(path) => {
            let contents = if is_binary { binary } else { joined(&shader.files).into_bytes() };
            let what = format!("{} shader {} ({})", words(&shader.stage), shader.id, words(&shader.form));
            output::save_and_report(&path, &contents, &what, json.then_some(&shader))
        }
        None if json => output::print_json(&shader),
        None => output::print_code(&joined(&shader.files)),
    }
}

fn show_listing(listing: &Listing, path: Option<PathBuf>, json: bool) -> Result<()> {
    let shader = format!("{} shader {}", words(&listing.stage), listing.id);
    if let Some(path) = path {
        let what = format!("the listing of {shader}");
        return output::save_and_report(&path, listing.text.as_bytes(), &what, json.then_some(listing));
    } else if json {
        return output::print_json(listing);
    }
    let mut sheet = Sheet::default();
    sheet.line(format!("{shader}: {} for each invocation", describe::cost(&listing.cost)));
    let statistics = listing.cost.statistics.iter();
    sheet.list("Statistics", statistics.map(|it| [it.name.clone(), number(Number(it.value)), it.description.clone()]));
    sheet.section(&listing.title);
    sheet.print()?;
    output::print_code(&listing.text)
}

fn joined(files: &[ShaderFile]) -> String {
    match files {
        [only] => only.text.clone(),
        _ => files.iter().map(|file| format!("// {}\n{}\n", output::printable(&file.name), file.text)).collect(),
    }
}
