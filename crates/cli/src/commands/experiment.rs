use super::ask;
use super::choices::{EditedFile, format_of};
use crate::describe::{self, duration, number, words};
use crate::output::{self, counted};
use crate::sheet::{Sheet, aligned};
use anyhow::{Result, ensure};
use framelens_query::{Bottleneck, Limit, Number, PictureChange, Spread, TimeChange, View};
use std::path::PathBuf;

/// Measure how edits change a frame's time and picture; with no edits, find what bounds each pass
#[derive(clap::Args)]
pub struct Arguments {
    /// [default: the capture's first]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// How often to run the frame each way, up to 1000; fewer than 8 count as 8 [default: as many as fit in a few seconds, at least 16]
    #[arg(long, value_name = "N", alias = "repeats")]
    rounds: Option<u32>,
    /// A .png to write the difference between the pictures to
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    file: EditedFile,
}

pub fn run(Arguments { frame, rounds, output: path, file }: Arguments, json: bool) -> Result<()> {
    path.iter().try_for_each(|path| format_of(path, &[("png", ())]))?;
    let (mut capture, frame) = file.open_frame(frame)?;
    ensure!(path.is_none() || !capture.replayer.edits.is_empty(), "with no edits there is no difference to save");
    let (experiment, difference) = ask!(capture, Experiment, View::Experiment { frame, rounds });
    if path.is_some() && difference.is_empty() {
        output::tell("warning: no difference was saved, since the pictures could not be compared");
    }
    let path = path.filter(|_| !difference.is_empty());
    path.iter().try_for_each(|path| output::write_file(path, &difference))?;
    if json {
        return path.map_or_else(|| output::print_json(&experiment), |path| output::print_written(&experiment, &path));
    }
    let mut sheet = Sheet::default();
    sheet.line(format!("frame {frame} on {}, {}", experiment.clock.device, counted(experiment.rounds.into(), "round")));
    if let Some(time) = &experiment.time {
        sheet.list(&format!("Time: {}", words(&time.verdict)), time_rows(time));
    }
    experiment.picture.iter().for_each(|picture| add_picture(&mut sheet, picture));
    sheet.indented(path.map(|path| format!("saved the difference, amplified, as {}", path.display())));
    experiment.passes.iter().for_each(|pass| add_pass(&mut sheet, pass));
    sheet.list("Notes", experiment.notes.into_iter().map(|note| [note]));
    sheet.print()
}

pub fn change(time: &TimeChange) -> [String; 3] {
    let (Spread { median, low, high }, nanoseconds) = (time.change_percent, time.change_ns.median);
    [
        format!("{}{}", if nanoseconds > 0.0 { "+" } else { "" }, duration(nanoseconds)),
        format!("{median:+.1}%"),
        format!("({low:+.1}% to {high:+.1}%, with {:.0}% confidence)", 100.0 * time.confidence),
    ]
}

fn time_rows(time: &TimeChange) -> [[String; 3]; 3] {
    let row = |name: &str, it: Spread| [name.into(), duration(it.median), format!("({})", describe::quartiles(it))];
    let [nanoseconds, percent, interval] = change(time);
    let change = ["change".into(), nanoseconds, format!("{percent} {interval}")];
    [row("before", time.before_ns), row("after", time.after_ns), change]
}

fn add_picture(sheet: &mut Sheet, picture: &PictureChange) {
    let Some(psnr) = picture.psnr else { return sheet.section("Picture: no change") };
    let share = 100.0 * picture.changed_pixels as f64 / picture.pixels as f64;
    sheet.section(format!("Picture: {} of {} pixels changed ({share:.1}%)", picture.changed_pixels, picture.pixels));
    let largest = number(Number(picture.largest_difference));
    let figures = format!("largest difference {largest}, RMS {:.6}, PSNR {psnr:.1} dB", picture.rms);
    sheet.indented([describe::shown(&picture.image), figures]);
}

fn add_pass(sheet: &mut Sheet, pass: &Bottleneck) {
    let verdict = match pass.bound_by {
        Limit::Unknown => "no verdict".into(),
        limit => format!("bound by {}", words(&limit)),
    };
    let Bottleneck { id, end, name, gpu_ns, reason, trials, .. } = pass;
    sheet.section(format!("Pass {id}-{} [{name}], {}: {verdict}", end.number, duration(gpu_ns.median)));
    sheet.indented([reason.clone()]);
    let rows = trials
        .iter()
        .map(|trial| [trial.edit.replace('_', " "), words(&trial.time.verdict)].into_iter().chain(change(&trial.time)));
    sheet.indented(aligned(rows, |column| (2..4).contains(&column)));
}
