use super::DeviceChoice;
use crate::describe::words;
use crate::output::{self, Replacement};
use crate::{CHECK_FAILED, sheet};
use anyhow::{Context, Result};
use framelens_client::check::{self, Checked, Limits, Options};
use framelens_host::Replayer;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Replay every capture in a folder, and check it by its checksums or by reference pictures
///
/// NAME.check.json beside a capture may give it its own tolerance, pixels, budget_ms and timeout_seconds. The exit
/// status is 1 if any capture does not pass.
#[derive(clap::Args)]
pub struct Arguments {
    /// It is searched for .flens files at any depth
    folder: PathBuf,
    /// Compare with DIR/NAME/frame-000005.png, and not with the captures' checksums
    #[arg(long, value_name = "DIR")]
    references: Option<PathBuf>,
    /// Write the reference pictures
    #[arg(long, requires = "references")]
    update: bool,
    /// The largest difference in a channel that counts as none, from 0 to 1 [default: 0]
    #[arg(long, value_name = "T", requires = "references")]
    tolerance: Option<f64>,
    /// How many pixels of a picture may differ by more [default: 0]
    #[arg(long, value_name = "N", requires = "references")]
    pixels: Option<u64>,
    /// The most that the GPU may take for a frame
    #[arg(long, value_name = "MS", visible_alias = "budget")]
    budget_ms: Option<f64>,
    /// When a replay counts as hung [default: 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// How many captures to replay at once [default: one for each core, up to 8]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Check only every Nth capture, starting with the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (usize, usize),
    /// Write a report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report as one page, with pictures of what differs
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceChoice,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers =
        text.split_once('/').and_then(|(own, all)| Some((own.trim().parse().ok()?, all.trim().parse().ok()?)));
    numbers.filter(|&(own, all)| (1..=all).contains(&own)).ok_or("a shard is I/N with I from 1 to N, as in 2/4")
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let Arguments { references, update, tolerance, pixels, budget_ms, timeout, shard, .. } = arguments;
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
    let limits = Limits { tolerance, pixels, budget_ms, timeout_seconds: timeout, incomplete: None };
    let options = Options { references, update, limits, jobs: arguments.jobs.map_or(cores, usize::from), shard };
    // A report that cannot be written is found out before the replays.
    let [junit, html] =
        [arguments.junit, arguments.html].map(|path| path.map(|path| Replacement::of(&path)).transpose());
    let (junit, html) = (junit?, html?);
    let tell = |checked: &Checked| output::tell(&format!("{}: {}", checked.name, words(&checked.outcome)));
    let report = check::run(&arguments.folder, &options, || Replayer::on(arguments.device.clone()), tell)?;
    let files = [
        junit.map(|file| (file, check::junit(&report))),
        html.map(|file| (file, check::html(&report, options.references.is_some()))),
    ];
    for (file, text) in files.into_iter().flatten() {
        std::fs::write(file.path(), text).context("cannot write a report")?;
        file.commit()?;
    }
    if json {
        output::print_json(&report)?;
    } else {
        let rows = report.captures.iter().map(|one| [words(&one.outcome), one.name.clone(), one.message.clone()]);
        let totals = format!("{} passed, {} failed", report.passed, report.failed);
        output::print_lines(sheet::aligned(rows, |_| false).into_iter().chain([totals]))?;
    }
    Ok(if report.failed > 0 { CHECK_FAILED } else { 0 })
}
