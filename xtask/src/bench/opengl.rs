//! What recording a real GL program costs, beside apitrace.
//!
//! The programs print no times, so whole runs are timed, until the file is finished. The difference from a short run
//! gives the cost of a frame without that of starting.

use super::spread::Spread;
use super::table::{MEGA, aligned, name, number, spread};
use super::tool::{self, Tool};
use super::{Bench, SCALE, capture_bytes, process};
use crate::workspace_root;
use anyhow::{Context, Result};
use serde::Serialize;
use std::path::Path;
use std::process::Command;

struct Subject {
    name: &'static str,
    program: &'static str,
    /// Its frames for each of the benchmark's, so that the runs take about as long.
    pace: u32,
    /// Gives the command its arguments, for a number of frames and a folder with the Godot project.
    prepare: fn(&mut Command, u32, &Path),
}

const SUBJECTS: [Subject; 3] = [
    Subject {
        name: "Godot",
        program: "godot3",
        pace: 1,
        prepare: |command, frames, project| {
            command.env("FRAMES", frames.to_string()).arg("--path").arg(project);
            command.args(["--audio-driver", "Dummy", "--fixed-fps", "60"]);
        },
    },
    Subject {
        name: "glmark2 ideas",
        program: "glmark2",
        pace: 10,
        prepare: |command, frames, _| glmark2(command, "ideas", frames),
    },
    Subject {
        name: "glmark2 buffer",
        program: "glmark2",
        pace: 5,
        prepare: |command, frames, _| glmark2(command, "buffer", frames),
    },
];

fn glmark2(command: &mut Command, scene: &str, frames: u32) {
    command.args(["-s", "64x64", "-b", &format!("{scene}:nframes={frames}:duration=1000")]);
}

#[derive(Serialize)]
pub struct Report {
    rounds: u32,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    program: &'static str,
    frames: u32,
    tool: &'static str,
    version: Option<String>,
    run_seconds: Option<Spread>,
    frame_seconds: Option<Spread>,
    file_bytes: Option<Spread>,
    /// The medians less those with no tool.
    added_run_seconds: Option<f64>,
    added_frame_seconds: Option<f64>,
    /// Of the added time of a run and of a frame, and of the file, to apitrace's. Noise can leave it with none.
    ratios: [Option<f64>; 3],
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let unchecked =
        Tool { name: "framelens --no-checksums", ..tool::framelens_with(&bench.framelens, &["--no-checksums"])? };
    let tools = [tool::no_tool(), tool::framelens_recording(&bench.framelens)?, unchecked, tool::apitrace()?];
    // Godot writes into its project.
    let project = tempfile::tempdir().context("cannot make a folder for the Godot project")?;
    process::run(
        Command::new("cp").arg("-r").arg(workspace_root().join("tests/subjects/godot/.")).arg(project.path()),
    )?;
    let mut rows = Vec::new();
    for subject in &SUBJECTS {
        let run = |tool: &Tool, frames| {
            let mut command = (tool.launch)(subject.program.as_ref(), &bench.capture);
            (subject.prepare)(&mut command, frames, project.path());
            let seconds = process::run(&mut command)?.cost.seconds;
            let bytes = (tool.name != tool::NO_TOOL).then(|| capture_bytes(tool, &bench.capture)).transpose()?;
            let _ = std::fs::remove_file(&bench.capture);
            anyhow::Ok((seconds, bytes))
        };
        let (frames, short_frames) = (bench.frames * subject.pace, (bench.frames * subject.pace / SCALE).max(1));
        // This warms the driver's cache of shaders.
        run(&tools[0], short_frames)?;
        let samples = bench.interleave(subject.name, &tools, |tool| {
            let (short, (seconds, bytes)) = (run(tool, short_frames)?.0, run(tool, frames)?);
            let frame_seconds = (seconds - short) / f64::from(frames - short_frames);
            Ok([Some(seconds), Some(frame_seconds), bytes.map(|bytes| bytes as f64)])
        })?;
        let spreads =
            |tool: usize| [0, 1, 2].map(|figure| Spread::of(samples[tool].iter().filter_map(|one| one[figure])));
        let costs = |tool: usize| {
            let added = |figure: usize| {
                Some(spreads(tool)[figure]?.median - spreads(0)[figure].map_or(0.0, |bare| bare.median))
            };
            [0, 1, 2].map(|figure| added(figure).filter(|_| tool > 0))
        };
        rows.extend(tools.iter().enumerate().map(|(index, tool)| {
            let ([run_seconds, frame_seconds, file_bytes], ours, theirs) =
                (spreads(index), costs(index), costs(tools.len() - 1));
            Row {
                program: subject.name,
                frames,
                tool: tool.name,
                version: tool.version.clone(),
                run_seconds,
                frame_seconds,
                file_bytes,
                added_run_seconds: ours[0],
                added_frame_seconds: ours[1],
                ratios: [0, 1, 2].map(|figure| Some(ours[figure]? / theirs[figure].filter(|&cost| cost > 0.0)?)),
            }
        }));
    }
    Ok(Report { rounds: bench.rounds, rows })
}

pub fn table(report: &Report) -> String {
    let rows = report.rows.iter().map(|row| {
        let [run_ratio, frame_ratio, file_ratio] = row.ratios.map(|ratio| number(ratio, 2));
        vec![
            format!("{}, {} frames", row.program, row.frames),
            name(row.tool, row.version.as_deref()),
            spread(row.run_seconds, 1.0, 2),
            number(row.added_run_seconds, 2),
            run_ratio,
            spread(row.frame_seconds, 1e-3, 3),
            number(row.added_frame_seconds.map(|seconds| seconds * 1e3), 3),
            frame_ratio,
            spread(row.file_bytes, MEGA, 2),
            file_ratio,
        ]
    });
    let headings = ["program", "tool", "run, s", "added", "ratio", "frame, ms", "added", "ratio", "file, MB", "ratio"];
    format!("Recording OpenGL, with ratios to apitrace. Rounds: {}.\n\n{}", report.rounds, aligned(&headings, rows))
}
