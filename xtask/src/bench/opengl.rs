//! What recording a real GL program costs, beside apitrace.
//!
//! The programs time their own frames. Whole runs would not do, since Godot's last for a whole number of seconds.

use super::spread::Spread;
use super::table::{MEGA, aligned, name, number, spread};
use super::{Bench, capture_bytes, process, tool};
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
    frame_seconds: Option<Spread>,
    file_bytes: Option<Spread>,
    /// The median less that with no tool.
    added_frame_seconds: Option<f64>,
    /// Of the added time and of the file, to apitrace's. Noise can leave it with none.
    ratios: [Option<f64>; 2],
}

pub fn measure(bench: &Bench) -> Result<Report> {
    let tools = [tool::no_tool(), tool::framelens_recording(&bench.framelens)?, tool::apitrace("gl")?];
    // Godot writes into its project.
    let project = tempfile::tempdir().context("cannot make a folder for the Godot project")?;
    process::run(
        Command::new("cp").arg("-r").arg(workspace_root().join("tests/subjects/godot/.")).arg(project.path()),
    )?;
    let mut rows = Vec::new();
    for subject in &SUBJECTS {
        let frames = bench.frames * subject.pace;
        let samples = bench.interleave(subject.name, &tools, |tool| {
            let mut command = (tool.launch)(subject.program.as_ref(), &bench.capture);
            (subject.prepare)(&mut command, frames, project.path());
            let seconds = frame_seconds(&process::run(&mut command)?.output)?;
            let bytes = (tool.name != tool::NO_TOOL).then(|| capture_bytes(tool, &bench.capture)).transpose()?;
            let _ = std::fs::remove_file(&bench.capture);
            Ok([Some(seconds), bytes.map(|bytes| bytes as f64)])
        })?;
        let spreads = |tool: usize| [0, 1].map(|figure| Spread::of(samples[tool].iter().filter_map(|one| one[figure])));
        let costs = |tool: usize| {
            let added = |figure: usize| {
                Some(spreads(tool)[figure]?.median - spreads(0)[figure].map_or(0.0, |bare| bare.median))
            };
            [0, 1].map(|figure| added(figure).filter(|_| tool > 0))
        };
        rows.extend(tools.iter().enumerate().map(|(index, tool)| {
            let ([frame_seconds, file_bytes], ours, theirs) = (spreads(index), costs(index), costs(tools.len() - 1));
            Row {
                program: subject.name,
                frames,
                tool: tool.name,
                version: tool.version.clone(),
                frame_seconds,
                file_bytes,
                added_frame_seconds: ours[0],
                ratios: [0, 1].map(|figure| Some(ours[figure]? / theirs[figure].filter(|&cost| cost > 0.0)?)),
            }
        }));
    }
    Ok(Report { rounds: bench.rounds, rows })
}

fn frame_seconds(output: &str) -> Result<f64> {
    let milliseconds =
        output.split_once("FrameTime: ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
    Ok(milliseconds.with_context(|| format!("the program printed no frame time:\n{output}"))? / 1e3)
}

pub fn table(report: &Report) -> String {
    let rows = report.rows.iter().map(|row| {
        let [frame_ratio, file_ratio] = row.ratios.map(|ratio| number(ratio, 2));
        vec![
            format!("{}, {} frames", row.program, row.frames),
            name(row.tool, row.version.as_deref()),
            spread(row.frame_seconds, 1e-3, 3),
            number(row.added_frame_seconds.map(|seconds| seconds * 1e3), 3),
            frame_ratio,
            spread(row.file_bytes, MEGA, 2),
            file_ratio,
        ]
    });
    let headings = ["program", "tool", "frame, ms", "added", "ratio", "file, MB", "ratio"];
    format!("Recording OpenGL, with ratios to apitrace. Rounds: {}.\n\n{}", report.rounds, aligned(&headings, rows))
}
