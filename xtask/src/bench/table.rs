//! The report as Markdown tables.

use super::report::{Report, Row};
use super::spread::Spread;

pub const MEGA: f64 = 1e6;

pub fn recording(report: &Report) -> String {
    let Report { rounds, frames, .. } = report;
    let times =
        by_tool(report, &["record_submit_us", "added", "frame_us", "added", "wait_us", "our_threads_us"], |row| {
            vec![
                spread(row.record_submit_us, 1.0, 0),
                number(row.added_record_submit_us, 0),
                spread(row.frame_us, 1.0, 0),
                number(row.added_frame_us, 0),
                spread(row.wait_us, 1.0, 0),
                spread(row.our_threads_us, 1.0, 0),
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
    [
        format!("drawstorm, {frames} frames. Rounds: {rounds}. Medians over the rounds, with the least and the most."),
        times,
        files,
        ratios(report),
    ]
    .join("\n\n")
}

fn by_tool(report: &Report, headings: &[&str], cells: impl Fn(&Row) -> Vec<String>) -> String {
    let rows = report
        .rows
        .iter()
        .map(|row| [vec![name(row.tool, row.version.as_deref()), row.threads.to_string()], cells(row)].concat());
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

pub fn name(tool: &str, version: Option<&str>) -> String {
    version.map_or(tool.into(), |version| format!("{tool} ({version})"))
}

pub fn number(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

pub fn spread(spread: Option<Spread>, unit: f64, decimals: usize) -> String {
    let Some(Spread { median, least, most }) = spread else { return number(None, decimals) };
    let [median, least, most] = [median, least, most].map(|value| number(Some(value / unit), decimals));
    format!("{median} ({least}-{most})")
}

pub fn aligned(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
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
