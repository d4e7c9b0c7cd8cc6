//! Measures what recording and replaying drawstorm cost, beside other tools.
//!
//! Each round runs every tool once, starting with a different one, so that a drifting machine affects all alike.

mod process;
mod report;
mod spread;
mod table;
mod tool;

use crate::{release, workspace_root};
use anyhow::{Context, Result, ensure};
use report::{Report, Row, Sample};
use std::path::{Path, PathBuf};
use std::process::Command;
use tool::Tool;

const THREADS: [u32; 2] = [1, 8];
/// The short run has this many times fewer frames, and the long run this many times more.
const SCALE: u32 = 10;
/// drawstorm touches a new part of its mapping each frame. This one fills in three, so growth is the tool's.
const SMALL_MAPPING: [&str; 2] = ["--mapped-mib", "8"];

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
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let framelens = arguments.framelens.map_or_else(release::build, Ok)?;
    let drawstorm = arguments.drawstorm.map_or_else(build_drawstorm, Ok)?;
    let scratch = tempfile::tempdir().context("cannot make a folder for the captures")?;
    let bench = Bench { drawstorm, capture: scratch.path().join("capture"), frames: arguments.frames };
    let tools = tool::all(&framelens)?;
    let mut rows = Vec::new();
    for threads in THREADS {
        rows.extend(bench.rows(&tools, threads, arguments.rounds)?);
    }
    let report = Report::new(arguments.rounds, arguments.frames, rows);
    println!("{}", if arguments.json { serde_json::to_string_pretty(&report)? } else { table::of(&report) });
    Ok(())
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
    drawstorm: PathBuf,
    capture: PathBuf,
    frames: u32,
}

impl Bench {
    fn rows(&self, tools: &[Tool], threads: u32, rounds: u32) -> Result<Vec<Row>> {
        let short_frames = (self.frames / SCALE).max(1);
        // These come first because they also warm the caches for the timed runs.
        eprintln!("--threads {threads}: short runs");
        let short = tools.iter().map(|tool| self.sample(tool, threads, short_frames, &[]));
        let short = short.collect::<Result<Vec<_>>>()?;
        let mut timed = vec![Vec::new(); tools.len()];
        for round in 0..rounds as usize {
            eprintln!("--threads {threads}: round {} of {rounds}", round + 1);
            for index in (0..tools.len()).map(|turn| (turn + round) % tools.len()) {
                timed[index].push(self.sample(&tools[index], threads, self.frames, &[])?);
            }
        }
        let mut rows = Vec::new();
        for ((tool, timed), short) in tools.iter().zip(timed).zip(short) {
            eprintln!("--threads {threads}: memory with {}", tool.name);
            let sample = |frames| self.sample(tool, threads, frames, &SMALL_MAPPING);
            let memory = [sample(self.frames)?, sample(self.frames * SCALE)?];
            rows.push(Row::new(tool, threads, &timed, &short, &memory));
        }
        Ok(rows)
    }

    /// Runs drawstorm under a tool, and replays what that recorded.
    fn sample(&self, tool: &Tool, threads: u32, frames: u32, options: &[&str]) -> Result<Sample> {
        let mut command = (tool.launch)(&self.drawstorm, &self.capture);
        command.args(["--threads", &threads.to_string(), "--frames", &frames.to_string()]).args(options);
        let run = process::run(&mut command)?;
        // Tools log to the same stream.
        let times = run.output.lines().find_map(|line| serde_json::from_str(line).ok());
        let times = times.with_context(|| format!("drawstorm printed no times with {}:\n{}", tool.name, run.output))?;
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
