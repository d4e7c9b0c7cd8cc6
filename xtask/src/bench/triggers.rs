//! What it costs to wait for a trigger, to capture one frame, and to keep the last frames.

use super::report::Times;
use super::spread::Spread;
use super::table::{aligned, name, number, spread};
use super::{Bench, THREADS, process, tool};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::path::Path;
use std::process::Command;

/// How `framelens capture` exits when no trigger came.
const NOTHING_RECORDED: i32 = 3;
/// The flight recorder runs this many times longer, so that it takes several keyframes.
const FLIGHT_LENGTH: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    NoTool,
    Waiting,
    RenderDocIdle,
    OneFrame,
    RenderDocOneFrame,
    FlightRecorder,
}

impl Mode {
    const ALL: [Self; 6] = [
        Self::NoTool,
        Self::Waiting,
        Self::RenderDocIdle,
        Self::OneFrame,
        Self::RenderDocOneFrame,
        Self::FlightRecorder,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::NoTool => tool::NO_TOOL,
            Self::Waiting => "framelens waiting",
            Self::RenderDocIdle => "RenderDoc idle",
            Self::OneFrame => "framelens, one frame",
            Self::RenderDocOneFrame => "RenderDoc, one frame",
            Self::FlightRecorder => "framelens flight recorder",
        }
    }

    fn is_renderdoc(self) -> bool {
        matches!(self, Self::RenderDocIdle | Self::RenderDocOneFrame)
    }

    fn captures_one_frame(self) -> bool {
        matches!(self, Self::OneFrame | Self::RenderDocOneFrame)
    }
}

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    frames: u32,
    rows: Vec<Row>,
    ratios: Vec<Ratios>,
}

#[derive(Serialize)]
struct Row {
    tool: &'static str,
    version: Option<String>,
    threads: u32,
    frame_us: Option<Spread>,
    /// This row's median less the median with no tool.
    added_frame_us: Option<f64>,
    worst_frame_us: Option<Spread>,
    /// A run's worst frame less its median frame.
    stall_us: Option<Spread>,
}

/// Our medians divided by RenderDoc's. There is none where noise leaves RenderDoc's at or below zero.
#[derive(Serialize)]
struct Ratios {
    threads: u32,
    added_while_waiting: Option<f64>,
    stall_of_one_frame: Option<f64>,
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let ours = tool::version(&bench.framelens, "framelens")?;
    let theirs = renderdoc_version().context("the benchmark needs renderdoccmd on PATH (Debian: renderdoc)")?;
    // RenderDoc listens on all interfaces.
    let isolate = process::run(Command::new("unshare").args(["--net", "true"])).is_ok();
    if !isolate {
        eprintln!("`unshare --net` does not work here, so RenderDoc can be reached from the network while it runs");
    }
    let mut report = Report { rounds: bench.rounds, frames: bench.frames, rows: Vec::new(), ratios: Vec::new() };
    for threads in THREADS {
        let label = format!("triggers, --threads {threads}");
        let times = bench.interleave(&label, &Mode::ALL, |&mode| sample(bench, mode, threads, isolate))?;
        let of = |mode: Mode, figure: fn(&Times) -> f64| Spread::of(times[mode as usize].iter().map(figure));
        let frame = |mode| of(mode, |times| times.frame_us);
        let stall = |mode| of(mode, |times| times.worst_frame_us - times.frame_us);
        let added = |mode| Some(frame(mode)?.median - frame(Mode::NoTool)?.median);
        report.rows.extend(Mode::ALL.map(|mode| Row {
            tool: mode.name(),
            version: (mode != Mode::NoTool).then(|| if mode.is_renderdoc() { theirs.clone() } else { ours.clone() }),
            threads,
            frame_us: frame(mode),
            added_frame_us: added(mode).filter(|_| mode != Mode::NoTool),
            worst_frame_us: of(mode, |times| times.worst_frame_us),
            stall_us: stall(mode),
        }));
        let ratio = |ours: Option<f64>, theirs: Option<f64>| Some(ours? / theirs.filter(|&value| value > 0.0)?);
        let median_stall = |mode| Some(stall(mode)?.median);
        report.ratios.push(Ratios {
            threads,
            added_while_waiting: ratio(added(Mode::Waiting), added(Mode::RenderDocIdle)),
            stall_of_one_frame: ratio(median_stall(Mode::OneFrame), median_stall(Mode::RenderDocOneFrame)),
        });
    }
    Ok(report)
}

fn renderdoc_version() -> Result<String> {
    let output = process::run(Command::new("renderdoccmd").arg("version"))?.output;
    let version = output.split_whitespace().find_map(|word| word.strip_prefix('v'));
    Ok(version.with_context(|| format!("renderdoccmd names no version:\n{output}"))?.into())
}

fn sample(bench: &Bench, mode: Mode, threads: u32, isolate: bool) -> Result<Times> {
    // Dropping it deletes whatever the tool wrote.
    let folder = tempfile::tempdir().context("cannot make a folder for the captures")?;
    let framelens = |options: &[&str]| {
        let mut command = Command::new(&bench.framelens);
        command.arg("capture").args(options).arg("--output").arg(folder.path().join("capture.flens"));
        command.arg("--").arg(&bench.drawstorm);
        command
    };
    let mut command = match mode {
        Mode::NoTool => Command::new(&bench.drawstorm),
        Mode::Waiting | Mode::OneFrame => framelens(&["--on-request"]),
        Mode::FlightRecorder => framelens(&["--last", "60", "--frame-end", "submit"]),
        Mode::RenderDocIdle | Mode::RenderDocOneFrame => renderdoc(&bench.drawstorm, folder.path(), isolate),
    };
    let frames = if mode == Mode::FlightRecorder { bench.frames * FLIGHT_LENGTH } else { bench.frames };
    command.args(["--threads", &threads.to_string(), "--frames", &frames.to_string()]);
    if mode.captures_one_frame() {
        // Never the first, which drawstorm leaves out of its worst frame.
        command.args(["--capture-frame", &(bench.frames / 2 + 1).to_string()]);
    }
    let codes: &[i32] = if mode == Mode::Waiting { &[0, NOTHING_RECORDED] } else { &[0] };
    let output = process::run_expecting(&mut command, codes)?.output;
    if mode.captures_one_frame() || mode == Mode::FlightRecorder {
        // A tool that was not loaded would look very fast.
        let wrote = if mode.is_renderdoc() {
            holds(&folder.path().join("RenderDoc"), "rdc")
        } else {
            holds(folder.path(), "flens")
        };
        ensure!(wrote, "{} wrote no capture: is its layer installed?\n{output}", mode.name());
    }
    Times::find(&output, mode.name())
}

fn renderdoc(program: &Path, folder: &Path, isolate: bool) -> Command {
    let mut command = Command::new(if isolate { Path::new("unshare") } else { program });
    if isolate {
        command.arg("--net").arg(program);
    }
    command.env("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1").env("RENDERDOC_TEMP", folder);
    command
}

/// Whether the folder has a file of this kind that is not empty.
fn holds(folder: &Path, extension: &str) -> bool {
    let mut paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.any(|path| path.extension().is_some_and(|it| it == extension) && path.metadata().is_ok_and(|it| it.len() > 0))
}

pub fn table(report: &Report) -> String {
    let Report { rounds, frames, .. } = report;
    let rows = report.rows.iter().map(|row| {
        vec![
            name(row.tool, row.version.as_deref()),
            row.threads.to_string(),
            spread(row.frame_us, 1.0, 0),
            number(row.added_frame_us, 0),
            spread(row.worst_frame_us, 1.0, 0),
            spread(row.stall_us, 1.0, 0),
        ]
    });
    let ratios = report.ratios.iter().map(|one| {
        vec![one.threads.to_string(), number(one.added_while_waiting, 3), number(one.stall_of_one_frame, 3)]
    });
    [
        format!(
            "Triggers on drawstorm, {frames} frames, and {FLIGHT_LENGTH} times that for the flight recorder. Rounds: {rounds}. A stall is the worst frame less the median."
        ),
        aligned(&["tool", "threads", "frame_us", "added", "worst_frame_us", "stall, us"], rows),
        "framelens divided by RenderDoc.".into(),
        aligned(&["threads", "added while waiting", "stall of one frame"], ratios),
    ]
    .join("\n\n")
}
