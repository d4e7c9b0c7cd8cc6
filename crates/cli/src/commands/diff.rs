use super::choices::format_of;
use super::{DeviceChoice, OpenCapture};
use crate::describe::{self, number, words};
use crate::sheet::{Sheet, aligned};
use crate::{CHECK_FAILED, output};
use anyhow::{Result, ensure};
use framelens_client::diff::{self, Cause, Comparison, Diff, Difference, Options, OutputChange, Relation};
use framelens_host::Machine;
use framelens_query::FactKind;
use std::path::PathBuf;

const MAX_PAIRINGS: usize = 10;

/// Find the first event whose output differs, and why: in two captures, two frames, or on two drivers
///
/// `diff good.flens bad.flens` compares two runs, `diff run.flens --frame 39 --against 40` two frames, and
/// `diff run.flens --device NVIDIA --device-b llvmpipe` two drivers. The exit status is 1 if something differs.
#[derive(clap::Args)]
pub struct Arguments {
    a: PathBuf,
    /// [default: A again]
    b: Option<PathBuf>,
    /// [default: each that both have, up to the first that differs]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// The second side's frame [default: the same]
    #[arg(long, value_name = "N", visible_alias = "frame-b")]
    against: Option<u32>,
    /// The largest difference in a channel that counts as none; colours run from 0 to 1
    #[arg(long, value_name = "T", default_value = "0")]
    tolerance: f64,
    /// In two frames of one capture, do not pass over what changes in every frame
    #[arg(long)]
    exact: bool,
    /// A .png to write both outputs and their difference to
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceChoice,
    /// The second side's GPU [default: as --device]
    #[arg(long, value_name = "NAME")]
    device_b: Option<String>,
    /// The second side's machine [default: as --on]
    #[arg(long, value_name = "MACHINE")]
    on_b: Option<Machine>,
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let Arguments { a, b, frame, against, tolerance, exact, output: path, device, device_b, on_b } = arguments;
    path.iter().try_for_each(|path| format_of(path, &[("png", ())]))?;
    ensure!(
        b.is_some() || against.is_some() || device_b.is_some() || on_b.is_some(),
        "there is nothing to compare it with: give a second capture, --against FRAME, --device-b NAME or --on-b MACHINE"
    );
    let mut second = device.clone();
    (second.device, second.machine.on) = (device_b.or(second.device), on_b.unwrap_or(second.machine.on));
    let (b, bar) = (b.unwrap_or(a.clone()), output::progress("comparing", None));
    let (mut a, mut b) = (OpenCapture::client(a, device, &bar)?, OpenCapture::client(b, second, &bar)?);
    let Comparison { diff, picture } = diff::compare(&mut a, &mut b, Options { frame, against, tolerance, exact })?;
    bar.finish_and_clear();
    if path.is_some() && picture.is_none() {
        output::tell("warning: no picture was saved, since no image is the first to differ");
    }
    let saved = path.zip(picture).map(|(path, png)| output::write_file(&path, &png).map(|()| path)).transpose()?;
    match saved {
        Some(path) if json => output::print_written(&diff, &path)?,
        None if json => output::print_json(&diff)?,
        saved => sheet(&diff, saved).print()?,
    }
    Ok(if diff.differs() { CHECK_FAILED } else { 0 })
}

fn change(output: &OutputChange) -> String {
    let (noun, first) = match output.pixel {
        Some([x, y]) => ("pixels", format!("{x},{y}")),
        None => ("words", format!("byte {}", output.offset.unwrap_or(0))),
    };
    let by =
        if output.largest.0.is_finite() { format!(", by up to {}", number(output.largest)) } else { String::new() };
    format!("{}: {} of {} {noun} differ{by}; the first is at {first}", output.name, output.different, output.total)
}

fn cause_lines(cause: &Cause, relation: Relation) -> Vec<String> {
    let shown = |value: &serde_json::Value| match value {
        serde_json::Value::Null => "none".into(),
        serde_json::Value::String(text) => text.clone(),
        other => describe::value(other),
    };
    let (title, [a, b]) = (format!("{} {}", words(&cause.kind), cause.name), [&cause.a, &cause.b].map(shown));
    let mut lines = match cause.kind {
        FactKind::Missing if relation == Relation::OnlyInA => vec!["B lacks the event".into()],
        FactKind::Missing => vec!["A lacks the event".into()],
        FactKind::Order => vec!["the event has moved".into()],
        _ if a == b => vec![format!("{title}: {a} has other contents")],
        _ => vec![title, format!("  A  {a}"), format!("  B  {b}")],
    };
    lines.extend(cause.details.iter().map(|detail| format!("  {detail}")));
    lines
}

fn add_difference(sheet: &mut Sheet, first: &Difference) {
    let Difference { a, b, relation, event, groups, output, causes, routine } = first;
    sheet.line(match relation {
        Relation::OnlyInA => format!("first difference: {a} in A, which in B would follow {b}"),
        Relation::OnlyInB => format!("first difference: {b} in B, which in A would follow {a}"),
        _ => format!("first difference: {a} in A, {b} in B"),
    });
    sheet.indented((!groups.is_empty()).then(|| groups.join(" > ")));
    sheet.indented([describe::event(event), change(output)]);
    sheet.indented(routine.then(|| "the frames beside these change in the same way, and nothing stands out".into()));
    let listed: Vec<_> = causes.iter().filter(|cause| *routine || !cause.routine).collect();
    if !listed.is_empty() {
        sheet.section("Because");
        sheet.indented(listed.iter().flat_map(|cause| cause_lines(cause, *relation)));
    }
    if listed.len() < causes.len() {
        let names: Vec<_> = causes.iter().filter(|cause| cause.routine).map(|cause| cause.name.as_str()).collect();
        sheet.indented([format!("changing in every frame: {}", names.join(", "))]);
    }
}

fn sheet(diff: &Diff, saved: Option<PathBuf>) -> Sheet {
    let (mut sheet, frames) = (Sheet::default(), diff.frames);
    match (&diff.first_difference, &diff.unexplained) {
        (Some(first), _) => {
            add_difference(&mut sheet, first);
            sheet.section("Picture");
            sheet.indented([diff.picture.as_ref().map_or("the frame's pictures do not differ".into(), change)]);
        }
        (_, Some(what)) => sheet.line(format!("{what} in frame {}, but no event can be named", frames.a.last)),
        _ if frames.a == frames.b => sheet.line(format!("no output differs in {}", frames.a)),
        _ => sheet.line(format!("no output differs between {} and {}", frames.a, frames.b)),
    }
    sheet.indented(
        saved.map(|path| format!("saved the event's output in A, in B and their difference as {}", path.display())),
    );
    if diff.unlike > 0 {
        sheet.section(format!("Events: {} are given the same, and {} are not", diff.same, diff.unlike));
        let side = |event: Option<framelens_query::EventId>| event.map_or("-".into(), |event| event.to_string());
        let rows = diff.alignment.iter().take(MAX_PAIRINGS).map(|one| [side(one.a), side(one.b), words(&one.relation)]);
        sheet.indented(aligned([["A", "B", ""].map(String::from)].into_iter().chain(rows), |_| false));
        sheet.more(diff.unlike.saturating_sub(MAX_PAIRINGS as u64), "event", "--json lists up to 1000");
    }
    sheet.list("Notes", diff.notes.iter().map(|note| [note.clone()]));
    sheet
}
