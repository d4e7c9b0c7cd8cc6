//! Measures what recording and replaying drawstorm cost, and looking inside frames, beside other tools.
//!
//! Each round runs every tool once, starting with a different one, so that a drifting machine affects all alike.

mod comparing;
mod inspecting;
mod listing;
mod memory;
mod opengl;
mod process;
mod query;
mod report;
mod scaling;
mod seeking;
mod sizes;
mod spread;
mod table;
mod tool;
mod triggers;

use crate::{release, workspace_root};
use anyhow::{Context, Result, ensure};
use report::{Report, Row, Sample, Times};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::process::Command;
use tool::Tool;

const THREADS: [u32; 2] = [1, 8];
/// The short run has this many times fewer frames, and the long run this many times more.
const SCALE: u32 = 10;

#[derive(clap::ValueEnum, Serialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Section {
    Recording,
    Memory,
    Triggers,
    Seeking,
    Scaling,
    /// Of real programs' captures. Needs an X display, and what `./dev test-all` installs
    Sizes,
    /// Needs RenderDoc's Python module, and a driver that it runs on, such as lavapipe 26
    Inspecting,
    /// Recording Godot and glmark2, beside apitrace. Needs an X display
    Opengl,
    /// Not on lavapipe 26, which crashes on a frame of 100,000 draws
    Listing,
    /// Not on lavapipe 26 either
    Comparing,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The binary to measure [default: a release build]
    #[arg(long, value_name = "PATH")]
    framelens: Option<PathBuf>,
    /// The workload [default: built from tests/programs]
    #[arg(long, value_name = "PATH")]
    drawstorm: Option<PathBuf>,
    /// How many times each tool is timed
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The frames of a timed run. Memory is also measured with ten times as many
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    frames: u32,
    /// The frames of the stream to seek in
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(i64::from(seeking::EARLY_FRAME)..))]
    stream_frames: u32,
    /// The sections to measure, in this order
    #[arg(
        long,
        value_name = "SECTIONS",
        value_delimiter = ',',
        default_value = "recording,memory,triggers,seeking,scaling,listing,comparing"
    )]
    only: Vec<Section>,
    /// The programs whose frames are inspected. There is also godot, which needs an X display
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "vkcube,wgpu,supertuxkart")]
    subjects: Vec<String>,
    /// Print a line of JSON for each section instead of tables
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let framelens = arguments.framelens.map_or_else(release::build, Ok)?;
    let drawstorm = arguments.drawstorm.map_or_else(build_drawstorm, Ok)?;
    let scratch = tempfile::tempdir().context("cannot make a folder for the captures")?;
    let Arguments { rounds, frames, stream_frames, json, .. } = arguments;
    let bench = Bench { framelens, drawstorm, capture: scratch.path().join("capture"), rounds, frames };
    for section in arguments.only {
        // Each is printed at once, so that a run that is cut short still gives figures.
        let text = match section {
            Section::Recording => present(section, json, &bench.recording()?, table::recording),
            Section::Memory => present(section, json, &memory::measure(&bench)?, memory::table),
            Section::Triggers => present(section, json, &triggers::measure(&bench)?, triggers::table),
            Section::Seeking => present(section, json, &seeking::measure(&bench, stream_frames)?, seeking::table),
            Section::Scaling => present(section, json, &scaling::measure(&bench)?, scaling::table),
            Section::Sizes => present(section, json, &sizes::measure(&bench)?, sizes::table),
            Section::Inspecting => {
                present(section, json, &inspecting::measure(&bench, &arguments.subjects)?, inspecting::table)
            }
            Section::Opengl => present(section, json, &opengl::measure(&bench)?, opengl::table),
            Section::Comparing => present(section, json, &comparing::measure(&bench)?, comparing::table),
            Section::Listing => present(section, json, &listing::measure(&bench)?, listing::table),
        };
        println!("{text}");
    }
    Ok(())
}

fn present<R: Serialize>(section: Section, json: bool, report: &R, table: fn(&R) -> String) -> String {
    if json { serde_json::json!({ "section": section, "report": report }).to_string() } else { table(report) + "\n" }
}

fn build_drawstorm() -> Result<PathBuf> {
    let root = workspace_root().canonicalize().context("the source tree is missing: pass --drawstorm")?;
    let folder = root.join("target/programs");
    let mut make = Command::new("make");
    make.current_dir(root.join("tests/programs")).arg(format!("OUT={}", folder.display()));
    process::run(make.arg(folder.join("drawstorm")))?;
    Ok(folder.join("drawstorm"))
}

struct Bench {
    framelens: PathBuf,
    drawstorm: PathBuf,
    capture: PathBuf,
    rounds: u32,
    frames: u32,
}

impl Bench {
    fn recording(&self) -> Result<Report> {
        let tools = tool::all(&self.framelens)?;
        let short_frames = (self.frames / SCALE).max(1);
        let mut rows = Vec::new();
        for threads in THREADS {
            // These come first because they also warm the caches for the timed runs.
            eprintln!("recording, --threads {threads}: short runs");
            let short = tools.iter().map(|tool| self.sample(tool, threads, short_frames, &[]));
            let short = short.collect::<Result<Vec<_>>>()?;
            let label = format!("recording, --threads {threads}");
            let timed = self.interleave(&label, &tools, |tool| self.sample(tool, threads, self.frames, &[]))?;
            for ((tool, timed), short) in tools.iter().zip(timed).zip(short) {
                rows.push(Row::new(tool, threads, &timed, &short));
            }
        }
        Ok(Report::new(self.rounds, self.frames, rows))
    }

    /// Gives each case's samples, one from each round.
    fn interleave<C, S>(&self, label: &str, cases: &[C], sample: impl Fn(&C) -> Result<S>) -> Result<Vec<Vec<S>>> {
        let mut samples: Vec<Vec<S>> = cases.iter().map(|_| Vec::new()).collect();
        for round in 0..self.rounds as usize {
            eprintln!("{label}: round {} of {}", round + 1, self.rounds);
            for index in (0..cases.len()).map(|turn| (turn + round) % cases.len()) {
                samples[index].push(sample(&cases[index])?);
            }
        }
        Ok(samples)
    }

    /// Runs drawstorm under a tool, and replays what that recorded.
    fn sample(&self, tool: &Tool, threads: u32, frames: u32, options: &[&str]) -> Result<Sample> {
        let mut command = (tool.launch)(&self.drawstorm, &self.capture);
        command.args(["--threads", &threads.to_string(), "--frames", &frames.to_string()]).args(options);
        let run = process::run(&mut command)?;
        let times = Times::find(&run.output, tool.name)?;
        let mut sample = Sample { frames, times, run: run.cost, file_bytes: None, replay: None };
        if let Some(replay) = &tool.replay {
            sample.file_bytes = Some(capture_bytes(tool, &self.capture)?);
            sample.replay = Some(process::run(&mut replay(&self.capture))?.cost);
            std::fs::remove_file(&self.capture)?;
        }
        Ok(sample)
    }
}

/// The loader runs a program without a layer that it cannot find, which would look like a very fast tool.
fn capture_bytes(tool: &Tool, capture: &Path) -> Result<u64> {
    ensure!(capture.is_file(), "{} recorded nothing: is its layer installed, or on VK_LAYER_PATH?", tool.name);
    Ok(capture.metadata()?.len())
}
