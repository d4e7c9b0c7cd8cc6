//! Edits as options, and the checks that they get before anything is replayed with them.

use super::source;
use crate::commands::{OpenCapture, ask};
use crate::output;
use anyhow::{Result, bail, ensure};
use framelens_query::*;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

const HEADING: &str = "Edits";

/// Ranges with commas between them. One with no frame has that of the one before, as in `5:3,7-9`.
#[derive(Clone)]
pub struct EventList(pub Vec<EventRange>);

impl FromStr for EventList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut ranges: Vec<EventRange> = Vec::new();
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let frame = ranges.last().filter(|_| !part.contains(':')).map(|last| format!("{}:", last.frame));
            ranges.push((frame.unwrap_or_default() + part).parse().map_err(|cause| format!("in {part}, {cause}"))?);
        }
        if ranges.is_empty() { Err("it names no event".into()) } else { Ok(EventList(ranges)) }
    }
}

impl EventList {
    pub fn joined(lists: Vec<EventList>) -> Vec<EventRange> {
        lists.into_iter().flat_map(|list| list.0).collect()
    }
}

fn precision(text: &str) -> Result<(ShaderId, Precision), String> {
    let (shader, precision) = text.split_once('=').ok_or("it is SHADER=PRECISION, as in 57=half")?;
    Ok((shader.parse()?, from_word(precision)?))
}

fn replacement(text: &str) -> Result<(ShaderId, PathBuf), String> {
    let (shader, file) = text.split_once('=').ok_or("it is SHADER=FILE, as in 57=cheaper.frag")?;
    Ok((shader.parse()?, file.into()))
}

#[derive(clap::Args)]
pub struct TypedEdits {
    /// Leave these events out, as in 5:12,5:20-30; a pass or a group stands for all that it holds
    #[arg(long, value_name = "EVENTS", help_heading = HEADING)]
    disable: Vec<EventList>,
    /// Sample a grey 2x2 texture in the place of each texture
    #[arg(long = "textures-2x2", help_heading = HEADING)]
    textures_2x2: bool,
    /// Sample no mip finer than N
    #[arg(long, value_name = "N", help_heading = HEADING, allow_negative_numbers = true)]
    clamp_mip: Option<u32>,
    /// Make fragment shaders write one colour and do nothing else
    #[arg(long, help_heading = HEADING)]
    flat_shader: bool,
    /// Let each draw reach one pixel at most
    #[arg(long = "scissor-1x1", help_heading = HEADING)]
    scissor_1x1: bool,
    /// Run a shader, by its id from `framelens state`, in half, full, highp, mediump or lowp precision
    #[arg(long, value_name = "SHADER=PRECISION", value_parser = precision, help_heading = HEADING)]
    precision: Vec<(ShaderId, Precision)>,
    /// Use a file of GLSL, HLSL, SPIR-V assembly or SPIR-V in the place of a shader
    #[arg(long, value_name = "SHADER=FILE", value_parser = replacement, help_heading = HEADING)]
    replace_shader: Vec<(ShaderId, PathBuf)>,
    /// Apply the edits to these events only
    #[arg(long, value_name = "EVENTS", help_heading = HEADING)]
    only: Vec<EventList>,
}

#[derive(clap::Args)]
pub struct EditChoice {
    #[command(flatten)]
    typed: TypedEdits,
    /// Also apply the edits that `framelens edits` has saved in the capture
    #[arg(long, help_heading = HEADING)]
    saved_edits: bool,
}

impl EditChoice {
    /// From here on, the capture answers under the edits. `frames` are those that it will be asked about.
    pub(in crate::commands) fn apply(self, capture: &mut OpenCapture, frames: FrameRange) -> Result<()> {
        let saved = if self.saved_edits { framelens_host::edits::read(&capture.path)?.edits } else { Vec::new() };
        if self.saved_edits && saved.is_empty() {
            output::tell(&format!("warning: {} has no saved edits", capture.path.display()));
        }
        capture.replayer.edits = self.typed.checked(capture, frames, saved)?;
        Ok(())
    }
}

impl TypedEdits {
    /// They follow the `saved` ones, and so win over them.
    pub(super) fn checked(self, capture: &mut OpenCapture, frames: FrameRange, saved: Vec<Edit>) -> Result<Vec<Edit>> {
        let (disabled, only) = (EventList::joined(self.disable), EventList::joined(self.only));
        check_events(capture, "--disable", &disabled, frames)?;
        check_events(capture, "--only", &only, frames)?;
        let limited = only.iter().map(|range| range.frame).filter(|&frame| frames.contains(frame));
        let mut places = vec![limited.clone().max().unwrap_or(frames.last), limited.min().unwrap_or(frames.first)];
        places.dedup();

        let mut changes = Vec::from_iter((!disabled.is_empty()).then_some(Alteration::Disable { events: disabled }));
        changes.extend(self.textures_2x2.then_some(Alteration::Textures2x2));
        changes.extend(self.clamp_mip.map(|mip| Alteration::ClampMip { mip }));
        changes.extend(self.flat_shader.then_some(Alteration::FlatShader));
        changes.extend(self.scissor_1x1.then_some(Alteration::Scissor1x1));
        for (shader, path) in self.replace_shader {
            let source = source::read(&path)?;
            let compiled = in_either(&places, |frame| {
                Ok(ask!(capture, Compile, View::Compile { frame, id: shader, source: source.clone() }).0)
            })?;
            report(&compiled.diagnostics, &path);
            ensure!(compiled.ok, "{} cannot replace shader {shader}", path.display());
            changes.push(Alteration::ReplaceShader { shader, source });
        }
        for (shader, precision) in self.precision {
            in_either(&places, |frame| {
                Ok(ask!(capture, Shader, View::Shader { frame, id: shader, stage: None, form: ShaderForm::Best }))
            })?;
            changes.push(Alteration::Precision { shader, precision });
        }

        let mut edits = saved;
        edits.extend(changes.into_iter().map(|change| Edit { change, only: Vec::new() }));
        ensure!(
            only.is_empty() || !edits.is_empty(),
            "--only limits edits, and there are none; add one such as --flat-shader"
        );
        edits.iter_mut().filter(|edit| edit.only.is_empty()).for_each(|edit| edit.only.clone_from(&only));
        Ok(edits)
    }
}

/// A shader need not live as long as a stream does.
fn in_either<T>(frames: &[u32], mut ask: impl FnMut(u32) -> Result<T>) -> Result<T> {
    let is_unknown =
        |error: &anyhow::Error| error.downcast_ref::<Failure>().is_some_and(|it| it.kind == FailureKind::BadRequest);
    match (ask(frames[0]), frames.get(1)) {
        (Err(error), Some(&other)) if is_unknown(&error) => ask(other),
        (answer, _) => answer,
    }
}

fn report(diagnostics: &[Diagnostic], path: &Path) {
    for Diagnostic { line, is_error, text } in diagnostics {
        let line = line.map_or(String::new(), |line| format!(":{line}"));
        output::tell_bare(&format!("{}{line}: {}{text}", path.display(), if *is_error { "" } else { "warning: " }));
    }
}

/// A mistyped event would otherwise give an unedited result with no word of it.
fn check_events(capture: &mut OpenCapture, option: &str, ranges: &[EventRange], asked: FrameRange) -> Result<()> {
    /// Each costs a replay up to it.
    const MAX_FRAMES: usize = 4;
    let held = capture.frames();
    if let Some(range) = ranges.iter().find(|range| !held.contains(range.frame)) {
        bail!("{option} {range} is not in the capture, which holds {held}");
    }
    if let Some(range) = ranges.iter().find(|range| range.frame > asked.last) {
        output::tell(&format!("warning: {option} {range} comes after {asked}, and changes nothing there"));
    }
    let frames: BTreeSet<_> = ranges.iter().map(|range| range.frame).filter(|&frame| frame <= asked.last).collect();
    for frame in frames.into_iter().take(MAX_FRAMES) {
        let last = ask!(capture, Events, View::Events { frame, filter: None, all: false }).0.last;
        let count = last.map_or(0, |last| last.number);
        if let Some(range) = ranges.iter().find(|range| range.frame == frame && range.first > count) {
            bail!("{option} {range} is past the end of frame {frame}, which has {}", output::counted(count, "event"));
        }
    }
    Ok(())
}
