//! Whether comparing two frames grows in step with their draws.

use super::listing::{DRAWS, record};
use super::spread::Spread;
use super::table::{MEGA, aligned, number, spread};
use super::{Bench, process};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::process::Command;

/// Each with the captures that it is given, and whether they differ.
const CASES: [(&str, [&str; 2], bool); 3] = [
    ("two runs that are the same", ["first", "again"], false),
    ("the last draw is missing", ["first", "fewer"], true),
    ("every draw has moved on the screen", ["first", "later"], true),
];

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    draws: [u32; 2],
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    case: &'static str,
    seconds: [Option<Spread>; 2],
    ratio: Option<f64>,
    /// Of the largest process, with the more draws.
    peak_bytes: Option<Spread>,
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let folder = tempfile::tempdir().context("cannot make a folder for the captures")?;
    let file = |name: &str, draws: u32| folder.path().join(format!("{name}-{draws}.flens"));
    for draws in DRAWS {
        eprintln!("comparing: recording {draws} draws");
        for (name, fewer, frame) in [("first", 0, 2), ("again", 0, 2), ("fewer", 1, 2), ("later", 0, 3)] {
            record(bench, &file(name, draws), draws - fewer, frame)?;
        }
    }
    let mut rows = Vec::new();
    for (case, names, differs) in CASES {
        let costs = bench.interleave(case, &DRAWS, |&draws| {
            let mut diff = Command::new(&bench.framelens);
            diff.arg("diff").args(names.map(|name| file(name, draws)));
            let run = process::run_expecting(&mut diff, &[differs.into()])?;
            ensure!(names[1] != "fewer" || run.output.contains("B lacks the event"), "{case} gives:\n{}", run.output);
            Ok(run.cost)
        })?;
        let seconds = [0, 1].map(|size| Spread::of(costs[size].iter().map(|cost| cost.seconds)));
        let ratio = seconds[1].zip(seconds[0]).map(|(large, small)| large.median / small.median);
        rows.push(Row {
            case,
            seconds,
            ratio,
            peak_bytes: Spread::of(costs[1].iter().map(|cost| cost.peak_bytes as f64)),
        });
    }
    Ok(Report { rounds: bench.rounds, draws: DRAWS, rows })
}

pub fn table(report: &Report) -> String {
    let [small, large] = report.draws.map(|draws| format!("{draws} draws, s"));
    let rows = report.rows.iter().map(|row| {
        let [small, large] = row.seconds.map(|seconds| spread(seconds, 1.0, 2));
        vec![row.case.into(), small, large, number(row.ratio, 1), spread(row.peak_bytes, MEGA, 0)]
    });
    let table = aligned(&["case", &small, &large, "ratio", "peak memory, MB"], rows);
    format!("`framelens diff` on two frames of drawstorm. Rounds: {}.\n\n{table}", report.rounds)
}
