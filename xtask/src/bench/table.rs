//! The report as Markdown tables.

use super::SMALL_MAPPING;
use super::report::{Memory, Report, Row};
use super::spread::Spread;

const MEGA: f64 = 1e6;

pub fn of(report: &Report) -> String {
    let Report { rounds, frames, .. } = report;
    let times = by_tool(report, &["record_submit_us", "added", "frame_us", "added"], |row| {
        vec![
            spread(row.record_submit_us, 1.0, 0),
            number(row.added_record_submit_us, 0),
            spread(row.frame_us, 1.0, 0),
            number(row.added_frame_us, 0),
        ]
    });
    let files = by_tool(report, &["bytes a frame", "file, MB", "whole run, s", "replay, s"], |row| {
        vec![
            spread(row.bytes_per_frame, 1.0, 0),
            spread(row.file_bytes, MEGA, 2),
            spread(row.run_seconds, 1.0, 2),
            spread(row.replay_seconds, 1.0, 2),
        ]
    });
    let memory = by_tool(report, &["frames", "run, MB", "replay, MB"], |row| {
        let each = |cell: &dyn Fn(&Memory) -> String| row.memory.iter().map(cell).collect::<Vec<_>>().join(" / ");
        let megabytes = |bytes: Option<u64>| number(bytes.map(|bytes| bytes as f64 / MEGA), 0);
        vec![
            each(&|memory| memory.frames.to_string()),
            each(&|memory| megabytes(Some(memory.run_peak_bytes))),
            each(&|memory| megabytes(memory.replay_peak_bytes)),
        ]
    });
    [
        format!("drawstorm, {frames} frames. Rounds: {rounds}. Medians over the rounds, with the least and the most."),
        times,
        files,
        format!("Peak resident memory of the largest process, one run each, with `{}`.", SMALL_MAPPING.join(" ")),
        memory,
        ratios(report),
    ]
    .join("\n\n")
}

fn by_tool(report: &Report, headings: &[&str], cells: impl Fn(&Row) -> Vec<String>) -> String {
    let rows = report.rows.iter().map(|row| {
        let name = row.version.as_ref().map_or(row.tool.into(), |version| format!("{} ({version})", row.tool));
        [vec![name, row.threads.to_string()], cells(row)].concat()
    });
    aligned(&[&["tool", "threads"], headings].concat(), rows)
}

fn ratios(report: &Report) -> String {
    let rows = report.ratios.iter().map(|one| {
        let values =
            [one.added_record_submit, one.added_frame, one.bytes_per_frame, one.file_bytes, one.replay_seconds];
        let names = [format!("{} / {}", one.tool, one.peer), one.threads.to_string()];
        names.into_iter().chain(values.map(|value| number(value, 3))).collect()
    });
    aligned(&["ratio", "threads", "added record_submit", "added frame", "bytes a frame", "file", "replay"], rows)
}

fn number(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

fn spread(spread: Option<Spread>, unit: f64, decimals: usize) -> String {
    let Some(Spread { median, least, most }) = spread else { return number(None, decimals) };
    let [median, least, most] = [median, least, most].map(|value| number(Some(value / unit), decimals));
    format!("{median} ({least}-{most})")
}

fn aligned(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut lines = vec![headings.iter().map(|heading| heading.to_string()).collect::<Vec<_>>()];
    lines.extend(rows);
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..headings.len()).map(width).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let lines = lines.iter().map(|line| {
        let cells: Vec<String> = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |", cells.join(" | "))
    });
    lines.collect::<Vec<_>>().join("\n")
}
