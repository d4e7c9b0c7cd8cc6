//! Whether listing and filtering a frame grow in step with its draws.

use super::query::{OpenCapture, frames};
use super::spread::Spread;
use super::table::{aligned, number, spread};
use super::{Bench, process};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use std::path::Path;
use std::process::Command;

pub const DRAWS: [u32; 2] = [10_000, 100_000];

/// Asked in this order, in one process. The last few match little, so they time the filter and not the answer.
const QUESTIONS: [(&str, Option<&str>); 6] = [
    ("open and list", None),
    ("list again", None),
    ("a word that all draws match", Some("draw")),
    ("$action()", Some("$action(numIndices > 1000)")),
    ("$regex()", Some("$regex(/Pass$/)")),
    ("$param()", Some("$param(vertexCount: 1000)")),
];

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    draws: [u32; 2],
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    question: &'static str,
    seconds: [Option<Spread>; 2],
    ratio: Option<f64>,
}

/// Records one of drawstorm's first three frames.
pub fn record(bench: &Bench, file: &Path, draws: u32, frame: u32) -> Result<()> {
    let mut record = Command::new(&bench.framelens);
    record.args(["capture", "--on-request", "--output"]).arg(file).arg("--").arg(&bench.drawstorm);
    record.args(["--frames", "3", "--capture-frame", &frame.to_string(), "--draws", &draws.to_string()]);
    process::run(&mut record).map(drop)
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let folder = tempfile::tempdir().context("cannot make a folder for the captures")?;
    let cases = DRAWS.map(|draws| (draws, folder.path().join(format!("{draws}.flens"))));
    for (draws, file) in &cases {
        eprintln!("listing: recording {draws} draws");
        record(bench, file, *draws, 2)?;
    }
    let samples = bench.interleave("listing", &cases, |(draws, file)| sample(bench, *draws, file))?;
    let rows = QUESTIONS.iter().enumerate().map(|(index, (question, _))| {
        let seconds = [0, 1].map(|case| Spread::of(samples[case].iter().map(|round| round[index])));
        Row { question, seconds, ratio: seconds[1].zip(seconds[0]).map(|(large, small)| large.median / small.median) }
    });
    Ok(Report { rounds: bench.rounds, draws: DRAWS, rows: rows.collect() })
}

fn sample(bench: &Bench, draws: u32, file: &Path) -> Result<Vec<f64>> {
    let frame = frames(&bench.framelens, file)?.first;
    let mut capture = OpenCapture::new(&bench.framelens, file)?;
    let time = |(_, filter): (_, Option<&str>)| {
        let (answer, seconds) = capture.ask(json!({"view": "events", "frame": frame, "filter": filter}))?;
        let listed = answer["events"].as_array().map_or(0, Vec::len);
        ensure!(filter.is_some() || listed >= draws as usize, "only {listed} events are listed for {draws} draws");
        Ok(seconds)
    };
    QUESTIONS.into_iter().map(time).collect()
}

pub fn table(report: &Report) -> String {
    let [small, large] = report.draws.map(|draws| format!("{draws} draws"));
    let rows = report.rows.iter().map(|row| {
        let [small, large] = row.seconds.map(|seconds| spread(seconds, 1e-3, 1));
        vec![row.question.into(), small, large, number(row.ratio, 1)]
    });
    let table = aligned(&["question", &small, &large, "ratio"], rows);
    format!("Listing a frame of drawstorm as JSON, in milliseconds. Rounds: {}.\n\n{table}", report.rounds)
}
