//! The ways of running the workload. Each is a row of the report.

use super::process;
use anyhow::{Context, Result};
use std::path::Path;
use std::process::Command;

/// Given the program and where a capture goes, makes a command that still lacks the program's arguments.
type Launch = Box<dyn Fn(&Path, &Path) -> Command>;
type Replay = Box<dyn Fn(&Path) -> Command>;

pub const NO_TOOL: &str = "no tool";
const GFXRECONSTRUCT_RECORDING: &str = "GFXReconstruct recording";

pub struct Tool {
    pub name: &'static str,
    pub version: Option<String>,
    /// The name of the row that this one is compared with.
    pub peer: Option<&'static str>,
    pub launch: Launch,
    /// Absent for a mode that writes no capture.
    pub replay: Option<Replay>,
}

pub fn all(framelens: &Path) -> Result<Vec<Tool>> {
    Ok(vec![no_tool(), framelens_recording(framelens)?, gfxreconstruct_recording()?])
}

pub fn no_tool() -> Tool {
    Tool {
        name: NO_TOOL,
        version: None,
        peer: None,
        launch: Box::new(|program, _| Command::new(program)),
        replay: None,
    }
}

pub fn framelens_recording(binary: &Path) -> Result<Tool> {
    let (recorder, replayer) = (binary.to_owned(), binary.to_owned());
    Ok(Tool {
        name: "framelens recording",
        version: Some(version(binary, "framelens")?),
        peer: Some(GFXRECONSTRUCT_RECORDING),
        launch: Box::new(move |program, capture| {
            let mut command = Command::new(&recorder);
            command.arg("capture").arg("--output").arg(capture).arg("--").arg(program);
            command
        }),
        replay: Some(Box::new(move |capture| {
            let mut command = Command::new(&replayer);
            command.arg("replay").arg(capture);
            command
        })),
    })
}

pub fn gfxreconstruct_recording() -> Result<Tool> {
    const REPLAYER: &str = "gfxrecon-replay";
    let version = version(Path::new(REPLAYER), "GFXReconstruct Version");
    Ok(Tool {
        name: GFXRECONSTRUCT_RECORDING,
        version: Some(version.context("the benchmark needs GFXReconstruct on PATH (Debian: gfxreconstruct)")?),
        peer: None,
        launch: Box::new(|program, capture| {
            let mut command = Command::new(program);
            command
                .env("VK_INSTANCE_LAYERS", "VK_LAYER_LUNARG_gfxreconstruct")
                .env("GFXRECON_CAPTURE_FILE", capture)
                .env("GFXRECON_CAPTURE_FILE_TIMESTAMP", "false");
            command
        }),
        replay: Some(Box::new(|capture| {
            let mut command = Command::new(REPLAYER);
            command.arg(capture);
            command
        })),
    })
}

/// `api` is `gl` for GLX, or `egl`.
pub fn apitrace(api: &'static str) -> Result<Tool> {
    // apitrace does not know its own version.
    let version = process::run(Command::new("dpkg-query").args(["--show", "--showformat=${Version}", "apitrace"]));
    let version = version.context("the benchmark needs Debian's apitrace")?.output;
    Ok(Tool {
        name: "apitrace",
        version: version.split(['+', '-']).next().map(String::from),
        peer: None,
        launch: Box::new(move |program, capture| {
            let mut command = Command::new("apitrace");
            command.args(["trace", "--api", api, "--output"]).arg(capture).arg(program);
            command
        }),
        replay: None,
    })
}

/// The word after `label` in what `--version` prints.
pub fn version(program: &Path, label: &str) -> Result<String> {
    let output = process::run(Command::new(program).arg("--version"))?.output;
    let word = output.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
    let word = word.with_context(|| format!("{} names no version:\n{output}", program.display()))?;
    // A build from outside a repository has this in the place of its commit.
    Ok(word.trim_end_matches("-unknown").into())
}
