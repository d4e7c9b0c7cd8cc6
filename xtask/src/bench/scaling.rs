//! Whether recording and replaying drawstorm grow in step with its frames, its draws and its mapped memory.

use super::spread::Spread;
use super::table::{aligned, number, spread};
use super::{Bench, SCALE, tool};
use anyhow::Result;
use serde::Serialize;

const OPTIONS: [&str; 3] = ["--frames", "--draws", "--mapped-mib"];

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    options: String,
    /// A recorded frame, the whole recording and the replay.
    seconds: [Option<Spread>; 3],
    /// To the first row's.
    ratios: [Option<f64>; 3],
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let (framelens, small) = (tool::framelens_recording(&bench.framelens)?, [bench.frames, 10_000, 64]);
    let larger = |grown: usize| [0, 1, 2].map(|place| small[place] * if place == grown { SCALE } else { 1 });
    let words = |values: [u32; 3]| {
        OPTIONS.iter().zip(values).map(|(option, value)| format!("{option} {value}")).collect::<Vec<_>>().join(" ")
    };
    let cases = [small, larger(0), larger(1), larger(2)];
    let samples = bench.interleave("scaling", &cases, |&values| {
        let sample = bench.sample(&framelens, 1, values[0], &words(values).split(' ').collect::<Vec<_>>())?;
        Ok([Some(sample.times.frame_us / 1e6), Some(sample.run.seconds), sample.replay.map(|cost| cost.seconds)])
    })?;
    let seconds = |case: usize| [0, 1, 2].map(|figure| Spread::of(samples[case].iter().filter_map(|one| one[figure])));
    let rows = cases.iter().enumerate().map(|(case, &values)| Row {
        options: words(values),
        seconds: seconds(case),
        ratios: [0, 1, 2].map(|figure| Some(seconds(case)[figure]?.median / seconds(0)[figure]?.median)),
    });
    Ok(Report { rounds: bench.rounds, rows: rows.collect() })
}

pub fn table(report: &Report) -> String {
    let rows = report.rows.iter().map(|row| {
        let figures = row.seconds.into_iter().zip([1e-3, 1.0, 1.0]).zip(row.ratios);
        let cells = figures.flat_map(|((seconds, unit), ratio)| [spread(seconds, unit, 2), number(ratio, 1)]);
        [row.options.clone()].into_iter().chain(cells).collect()
    });
    let table = aligned(&["drawstorm", "frame, ms", "ratio", "recording, s", "ratio", "replay, s", "ratio"], rows);
    format!("Ten times the work. Rounds: {}.\n\n{table}", report.rounds)
}
