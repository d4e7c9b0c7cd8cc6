//! Whether the end of a long stream opens as quickly as its start.

use super::spread::Spread;
use super::table::{aligned, number, spread};
use super::{Bench, process};
use anyhow::{Context, Result};
use serde::Serialize;
use std::process::Command;

pub const EARLY_FRAME: u32 = 100;
const LIGHT_FRAMES: [&str; 4] = ["--draws", "100", "--mapped-mib", "1"];

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    last_frame: u64,
    early_seconds: Option<Spread>,
    last_seconds: Option<Spread>,
    ratio: Option<f64>,
}

pub fn measure(bench: &Bench, frames: u32) -> Result<Report> {
    let framelens = || Command::new(&bench.framelens);
    eprintln!("seeking: recording {frames} frames");
    let mut record = framelens();
    record.args(["capture", "--frame-end", "submit", "--output"]).arg(&bench.capture).arg("--").arg(&bench.drawstorm);
    process::run(record.args(["--frames", &frames.to_string()]).args(LIGHT_FRAMES))?;
    // The submits that upload textures count as frames too, so the stream is longer than was asked for.
    let info = process::run(framelens().args(["info", "--json"]).arg(&bench.capture))?.output;
    let info: serde_json::Value = serde_json::from_str(&info).with_context(|| format!("not JSON:\n{info}"))?;
    let last_frame = info["frames"]["last"].as_u64().context("the stream has no frames")?;
    let seconds = bench.interleave("seeking", &[EARLY_FRAME.into(), last_frame], |frame| {
        let replay = process::run(framelens().arg("replay").arg(&bench.capture).args(["--frames", &frame.to_string()]));
        Ok(replay?.cost.seconds)
    })?;
    std::fs::remove_file(&bench.capture)?;
    let [early_seconds, last_seconds] = [0, 1].map(|index| Spread::of(seconds[index].iter().copied()));
    let ratio = last_seconds.zip(early_seconds).map(|(last, early)| last.median / early.median);
    Ok(Report { rounds: bench.rounds, last_frame, early_seconds, last_seconds, ratio })
}

pub fn table(report: &Report) -> String {
    let headings = [&format!("frame {EARLY_FRAME}, s"), &format!("frame {}, s", report.last_frame), "ratio"];
    let row = vec![spread(report.early_seconds, 1.0, 3), spread(report.last_seconds, 1.0, 3), number(report.ratio, 3)];
    let table = aligned(&headings, std::iter::once(row));
    format!("Replaying one frame of a stream of `{}`. Rounds: {}.\n\n{table}", LIGHT_FRAMES.join(" "), report.rounds)
}
