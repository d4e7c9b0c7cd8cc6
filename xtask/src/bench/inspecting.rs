//! Opening a frame, seeking in it and pixel history, beside RenderDoc on the same frame.
//!
//! RenderDoc's script chooses the draws and pixels. Its times leave out starting Python, and its seek reads nothing
//! back; ours include starting both processes, and reading the target.

use super::query::{OpenCapture, frames};
use super::spread::Spread;
use super::table::{aligned, name, number, spread};
use super::{Bench, process, tool};
use crate::workspace_root;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const FIGURES: [&str; 4] = ["opening", "median seek", "first history", "later histories"];

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    framelens: String,
    renderdoc: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    program: String,
    figure: &'static str,
    framelens_seconds: Option<Spread>,
    renderdoc_seconds: Option<Spread>,
    ratio: Option<f64>,
}

/// What tests/peers/ask_renderdoc.py writes.
#[derive(Deserialize)]
struct Timed {
    version: String,
    draws: Vec<usize>,
    pixels: Vec<Pixel>,
    seconds: Seconds,
}

#[derive(Deserialize)]
struct Pixel {
    draw: usize,
    x: u32,
    y: u32,
}

#[derive(Deserialize)]
struct Seconds {
    opening: f64,
    seeks: Vec<f64>,
    histories: Vec<f64>,
}

impl Seconds {
    fn figures(&self) -> [Option<f64>; FIGURES.len()] {
        let median = |values: &[f64]| Some(Spread::of(values.iter().copied())?.median);
        let histories = &self.histories;
        [Some(self.opening), median(&self.seeks), histories.first().copied(), histories.get(1..).and_then(median)]
    }
}

pub fn measure(bench: &Bench, programs: &[String]) -> Result<Report> {
    let framelens = tool::version(&bench.framelens, "framelens")?;
    let mut report = Report { rounds: bench.rounds, framelens, renderdoc: String::new(), rows: Vec::new() };
    for program in programs {
        eprintln!("inspecting: recording {program}");
        let scratch = tempfile::tempdir().context("cannot make a folder for the captures")?;
        let folder = scratch.path();
        record_twice(bench, program, folder)?;
        // These also warm the driver's cache of shaders.
        let chosen = time_renderdoc(folder)?;
        time_framelens(bench, folder, &chosen)?;
        let samples = bench.interleave(&format!("inspecting {program}"), &[true, false], |&is_ours| {
            Ok(if is_ours { time_framelens(bench, folder, &chosen)? } else { time_renderdoc(folder)?.seconds }
                .figures())
        })?;
        report.renderdoc = chosen.version;
        report.rows.extend(FIGURES.iter().enumerate().map(|(index, figure)| {
            let [ours, theirs] = [0, 1].map(|tool| Spread::of(samples[tool].iter().filter_map(|round| round[index])));
            let ratio = ours.zip(theirs).map(|(ours, theirs)| ours.median / theirs.median);
            Row { program: program.clone(), figure, framelens_seconds: ours, renderdoc_seconds: theirs, ratio }
        }));
    }
    Ok(report)
}

fn record_twice(bench: &Bench, program: &str, folder: &Path) -> Result<()> {
    let binaries = std::path::absolute(&bench.framelens)?.with_file_name("");
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH")?);
    let mut script = Command::new(workspace_root().join("tests/peers/record_twice"));
    process::run(script.arg(program).env("PATH", path).current_dir(folder)).map(drop)
}

fn time_renderdoc(folder: &Path) -> Result<Timed> {
    let mut python = Command::new("/usr/bin/python3");
    python.arg(workspace_root().join("tests/peers/ask_renderdoc.py")).args(["times", "frame.rdc", "times.json"]);
    process::run(python.current_dir(folder))?;
    Ok(serde_json::from_slice(&std::fs::read(folder.join("times.json"))?)?)
}

fn time_framelens(bench: &Bench, folder: &Path, chosen: &Timed) -> Result<Seconds> {
    let file = folder.join("frame.flens");
    let frame = frames(&bench.framelens, &file)?.first;
    let began = Instant::now();
    let mut capture = OpenCapture::new(&bench.framelens, &file)?;
    let listed = capture.ask(json!({"view": "events", "frame": frame}))?.0;
    let draws: Vec<&Value> =
        listed["events"].as_array().into_iter().flatten().filter(|event| event["kind"] == "draw").collect();
    let target = &draws.last().context("the frame has no draws")?["target"];
    capture.ask(json!({"view": "texel", "at": listed["last"], "part": {"resource": target}, "x": 0, "y": 0}))?;
    let opening = began.elapsed().as_secs_f64();

    let mut time = |view: &str, &Pixel { draw, x, y }: &Pixel| {
        let at = &draws.get(draw).context("RenderDoc sees more draws")?["id"];
        Ok(capture.ask(json!({"view": view, "at": at, "x": x, "y": y}))?.1)
    };
    let seeks = chosen.draws.iter().map(|&draw| time("texel", &Pixel { draw, x: 0, y: 0 })).collect::<Result<_>>()?;
    let histories = chosen.pixels.iter().map(|pixel| time("pixel", pixel)).collect::<Result<_>>()?;
    Ok(Seconds { opening, seeks, histories })
}

pub fn table(report: &Report) -> String {
    let tools = [("framelens", &report.framelens), ("RenderDoc", &report.renderdoc)];
    let [ours, theirs] = tools.map(|(tool, version)| name(tool, Some(version)));
    let rows = report.rows.iter().map(|row| {
        let [ours, theirs] = [row.framelens_seconds, row.renderdoc_seconds].map(|seconds| spread(seconds, 1e-3, 1));
        vec![row.program.clone(), row.figure.into(), ours, theirs, number(row.ratio, 2)]
    });
    let table = aligned(&["program", "figure", &ours, &theirs, "ratio"], rows);
    format!("Inspecting one frame, in milliseconds. Rounds: {}.\n\n{table}", report.rounds)
}
