//! How many bytes a frame of a real program takes, beside GFXReconstruct or apitrace.
//!
//! A short run's file is taken from a long one's, which leaves out what the program loads, and our first keyframe,
//! which repeats that. Later keyframes count. Each tool counts the frames of its own files, since some programs run for a
//! time. Sizes hardly vary, so each is one run.

use super::query::frames;
use super::table::{MEGA, aligned, name, number};
use super::{Bench, capture_bytes, process, tool};
use crate::workspace_root;
use anyhow::{Context, Result};
use framelens_host::import::Import;
use serde::Serialize;

const MPV: &str = "mpv --no-config --no-audio --untimed --framedrop=no --geometry=320x180 --frames=$N \
    av://lavfi:testsrc2=s=320x180";
const SUPERTUXKART: &str = "/usr/games/supertuxkart --no-sound --windowed --screensize=320x240 --seed=1 \
    --track=hacienda --numkarts=2 --profile-time=$N --race-now";
/// SuperTuxKart can stall on lavapipe 22, and GFXReconstruct crashes on wgpu with 26.
const LAVAPIPE_26: &str = "env LD_LIBRARY_PATH=\"$FRAMELENS_SUBJECTS/mesa26/lib\" \
    VK_ICD_FILENAMES=\"$(echo \"$FRAMELENS_SUBJECTS\"/mesa26/share/vulkan/icd.d/lvp*)\"";

/// A name, apitrace's API if it is not Vulkan, a command line in parts, and the short and the long value of `$N`.
type Subject = (&'static str, Option<&'static str>, &'static [&'static str], [u32; 2]);

const SUBJECTS: [Subject; 8] = [
    ("vkcube", None, &["vkcube --c $N"], [250, 1050]),
    (
        "wgpu",
        None,
        &["env WGPU_BACKEND_TYPE=Vulkan \"$FRAMELENS_SUBJECTS/venv/bin/python\" boxes.py $N win"],
        [250, 650],
    ),
    (
        "mpv",
        None,
        &[
            MPV,
            "--vo=gpu-next --gpu-api=vulkan \"--vulkan-device=$(env -u VK_INSTANCE_LAYERS vulkaninfo --summary | sed -n 's/.*deviceName *= //p')\"",
        ],
        [250, 650],
    ),
    ("SuperTuxKart", None, &[LAVAPIPE_26, SUPERTUXKART, "--render-driver=vulkan"], [20, 32]),
    ("glmark2 ideas", Some("gl"), &["glmark2 -s 64x64 -b ideas:nframes=$N:duration=1000"], [250, 1050]),
    ("Godot", Some("gl"), &["env FRAMES=$N godot3 --path godot --audio-driver Dummy --fixed-fps 60"], [250, 650]),
    ("mpv", Some("egl"), &[MPV, "--vo=gpu --gpu-api=opengl --gpu-sw=yes --gpu-context=x11egl"], [250, 650]),
    ("SuperTuxKart", Some("gl"), &[SUPERTUXKART, "--render-driver=gl --disable-dynamic-lights"], [42, 62]),
];

#[derive(Serialize)]
pub struct Report {
    rows: Vec<Row>,
}

/// Each pair is ours and then the peer's.
#[derive(Serialize)]
struct Row {
    program: &'static str,
    peer: String,
    bytes_per_frame: [f64; 2],
    long_file_bytes: [f64; 2],
}

pub fn measure(bench: &Bench) -> Result<Report> {
    // The programs write into their home and their project.
    let home = tempfile::tempdir().context("cannot make a folder for the programs")?;
    let subjects = workspace_root().join("tests/subjects/.");
    process::run(std::process::Command::new("cp").arg("-r").arg(subjects).arg(home.path()))?;
    let settings = home.path().join(".config/supertuxkart/config-0.10");
    std::fs::create_dir_all(&settings)?;
    let offline = r#"<?xml version="1.0"?><stkconfig version="8"><enable_internet value="2"/></stkconfig>"#;
    std::fs::write(settings.join("config.xml"), offline)?;
    let (framelens, mut rows) = (std::path::absolute(&bench.framelens)?, Vec::new());
    for (program, api, line, lengths) in SUBJECTS {
        eprintln!("sizes: {program}");
        let peer = api.map_or_else(tool::gfxreconstruct_recording, tool::apitrace)?;
        let sizes = |tool: &tool::Tool, is_ours: bool| {
            let run = |length: u32| {
                let mut command = (tool.launch)("sh".as_ref(), &bench.capture);
                command.args(["-c", &format!("exec {}", line.join(" "))]).env("N", length.to_string());
                process::run(command.env("HOME", home.path()).current_dir(home.path()))?;
                let bytes = capture_bytes(tool, &bench.capture)? as f64;
                let count = match is_ours {
                    true => frames(&framelens, &bench.capture)?.last,
                    false => Import::open(&bench.capture)?.frames,
                };
                std::fs::remove_file(&bench.capture)?;
                anyhow::Ok((bytes, f64::from(count)))
            };
            let (short, long) = (run(lengths[0])?, run(lengths[1])?);
            eprintln!("sizes: {} and {} frames with {}", short.1, long.1, tool.name);
            anyhow::Ok([(long.0 - short.0) / (long.1 - short.1), long.0])
        };
        let (ours, theirs) = (sizes(&tool::framelens_recording(&framelens)?, true)?, sizes(&peer, false)?);
        let [bytes_per_frame, long_file_bytes] = [0, 1].map(|figure| [ours[figure], theirs[figure]]);
        rows.push(Row { program, peer: name(peer.name, peer.version.as_deref()), bytes_per_frame, long_file_bytes });
    }
    Ok(Report { rows })
}

pub fn table(report: &Report) -> String {
    let rows = report.rows.iter().map(|row| {
        let cells = |[ours, theirs]: [f64; 2], unit: f64, decimals| {
            [number(Some(ours / unit), decimals), number(Some(theirs / unit), decimals), number(Some(ours / theirs), 2)]
        };
        let names = [row.program.into(), row.peer.clone()];
        names.into_iter().chain(cells(row.bytes_per_frame, 1.0, 0)).chain(cells(row.long_file_bytes, MEGA, 2)).collect()
    });
    aligned(&["program", "peer", "bytes a frame", "theirs", "ratio", "long run, MB", "theirs", "ratio"], rows)
}
