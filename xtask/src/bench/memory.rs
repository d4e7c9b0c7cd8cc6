//! Whether memory grows with the length of a run.

use super::table::{MEGA, aligned, name, number};
use super::{Bench, SCALE, THREADS, tool};
use anyhow::Result;
use serde::Serialize;

/// drawstorm touches a new part of its mapping each frame. This one fills in three, so growth is the tool's.
const SMALL_MAPPING: [&str; 2] = ["--mapped-mib", "8"];

#[derive(Serialize)]
pub struct Report {
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    tool: &'static str,
    version: Option<String>,
    threads: u32,
    frames: u32,
    run_peak_bytes: u64,
    replay_peak_bytes: Option<u64>,
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let tools = [tool::no_tool(), tool::framelens_recording(&bench.framelens)?];
    let mut rows = Vec::new();
    for threads in THREADS {
        for tool in &tools {
            eprintln!("memory, --threads {threads}: {}", tool.name);
            for frames in [bench.frames, bench.frames * SCALE] {
                let sample = bench.sample(tool, threads, frames, &SMALL_MAPPING)?;
                rows.push(Row {
                    tool: tool.name,
                    version: tool.version.clone(),
                    threads,
                    frames,
                    run_peak_bytes: sample.run.peak_bytes,
                    replay_peak_bytes: sample.replay.map(|cost| cost.peak_bytes),
                });
            }
        }
    }
    Ok(Report { rows })
}

pub fn table(report: &Report) -> String {
    let megabytes = |bytes: Option<u64>| number(bytes.map(|bytes| bytes as f64 / MEGA), 0);
    let rows = report.rows.iter().map(|row| {
        vec![
            name(row.tool, row.version.as_deref()),
            row.threads.to_string(),
            row.frames.to_string(),
            megabytes(Some(row.run_peak_bytes)),
            megabytes(row.replay_peak_bytes),
        ]
    });
    let table = aligned(&["tool", "threads", "frames", "run, MB", "replay, MB"], rows);
    format!("Peak resident memory of the largest process, one run each, with `{}`.\n\n{table}", SMALL_MAPPING.join(" "))
}
