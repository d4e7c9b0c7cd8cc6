//! Turns samples into the figures that are reported. These types are the JSON output.

use super::process::Cost;
use super::spread::Spread;
use super::tool::{NO_TOOL, Tool};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// What drawstorm prints: medians over its frames, and its slowest frame after the first.
#[derive(Deserialize, Clone, Copy)]
pub struct Times {
    record_submit_us: f64,
    pub frame_us: f64,
    pub worst_frame_us: f64,
    /// The median time from the submit to the fence, which is nearly all the GPU's.
    wait_us: f64,
    /// The CPU time of the threads that framelens has started, for each frame.
    our_threads_us: f64,
}

impl Times {
    pub fn find(output: &str, tool: &str) -> Result<Self> {
        // Tools log to the same stream.
        let times = output.lines().find_map(|line| serde_json::from_str(line).ok());
        times.with_context(|| format!("drawstorm printed no times with {tool}:\n{output}"))
    }
}

/// One run of drawstorm.
#[derive(Clone)]
pub struct Sample {
    pub frames: u32,
    pub times: Times,
    pub run: Cost,
    pub file_bytes: Option<u64>,
    pub replay: Option<Cost>,
}

#[derive(Serialize)]
pub struct Report {
    pub rounds: u32,
    pub frames: u32,
    pub rows: Vec<Row>,
    pub ratios: Vec<Ratios>,
}

#[derive(Serialize)]
pub struct Row {
    pub tool: &'static str,
    pub version: Option<String>,
    #[serde(skip)]
    peer: Option<&'static str>,
    pub threads: u32,
    pub record_submit_us: Option<Spread>,
    pub frame_us: Option<Spread>,
    pub wait_us: Option<Spread>,
    pub our_threads_us: Option<Spread>,
    /// This row's median less the median with no tool.
    pub added_record_submit_us: Option<f64>,
    pub added_frame_us: Option<f64>,
    pub file_bytes: Option<Spread>,
    /// What the file grows by, which leaves out the cost of starting.
    pub bytes_per_frame: Option<Spread>,
    pub run_seconds: Option<Spread>,
    pub replay_seconds: Option<Spread>,
}

/// Our medians divided by a peer's. There is none where noise leaves the peer's at or below zero.
#[derive(Serialize)]
pub struct Ratios {
    pub tool: &'static str,
    pub peer: &'static str,
    pub threads: u32,
    pub added_record_submit: Option<f64>,
    pub added_frame: Option<f64>,
    pub bytes_per_frame: Option<f64>,
    pub file_bytes: Option<f64>,
    pub replay_seconds: Option<f64>,
}

impl Row {
    pub fn new(tool: &Tool, threads: u32, timed: &[Sample], short: &Sample) -> Self {
        let spread = |figure: &dyn Fn(&Sample) -> Option<f64>| Spread::of(timed.iter().filter_map(figure));
        Row {
            tool: tool.name,
            version: tool.version.clone(),
            peer: tool.peer,
            threads,
            record_submit_us: spread(&|sample| Some(sample.times.record_submit_us)),
            frame_us: spread(&|sample| Some(sample.times.frame_us)),
            wait_us: spread(&|sample| Some(sample.times.wait_us)),
            our_threads_us: spread(&|sample| Some(sample.times.our_threads_us).filter(|&time| time > 0.0)),
            added_record_submit_us: None,
            added_frame_us: None,
            file_bytes: spread(&|sample| Some(sample.file_bytes? as f64)),
            bytes_per_frame: spread(&|sample| {
                Some((sample.file_bytes? as f64 - short.file_bytes? as f64) / f64::from(sample.frames - short.frames))
            }),
            run_seconds: spread(&|sample| Some(sample.run.seconds)),
            replay_seconds: spread(&|sample| Some(sample.replay?.seconds)),
        }
    }
}

impl Report {
    pub fn new(rounds: u32, frames: u32, mut rows: Vec<Row>) -> Self {
        for index in 0..rows.len() {
            let row = &rows[index];
            let bare = beside(&rows, row, NO_TOOL).filter(|_| row.tool != NO_TOOL);
            let added = |figure: fn(&Row) -> Option<Spread>| Some(figure(row)?.median - figure(bare?)?.median);
            let added = (added(|row| row.record_submit_us), added(|row| row.frame_us));
            (rows[index].added_record_submit_us, rows[index].added_frame_us) = added;
        }
        let ratios = rows.iter().filter_map(|row| Some(Ratios::new(row, beside(&rows, row, row.peer?)?))).collect();
        Report { rounds, frames, rows, ratios }
    }
}

fn beside<'a>(rows: &'a [Row], row: &Row, tool: &str) -> Option<&'a Row> {
    rows.iter().find(|other| other.tool == tool && other.threads == row.threads)
}

impl Ratios {
    fn new(ours: &Row, peer: &Row) -> Self {
        let ratio = |figure: fn(&Row) -> Option<f64>| Some(figure(ours)? / figure(peer).filter(|&value| value > 0.0)?);
        Ratios {
            tool: ours.tool,
            peer: peer.tool,
            threads: ours.threads,
            added_record_submit: ratio(|row| row.added_record_submit_us),
            added_frame: ratio(|row| row.added_frame_us),
            bytes_per_frame: ratio(|row| Some(row.bytes_per_frame?.median)),
            file_bytes: ratio(|row| Some(row.file_bytes?.median)),
            replay_seconds: ratio(|row| Some(row.replay_seconds?.median)),
        }
    }
}
