//! Other tools' captures, which become ours by being replayed with their own replayers.

use framelens_file::settings::Api;
use framelens_query::{Failure, FailureKind};
use std::ffi::OsString;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The tool that made a file.
struct Tool {
    name: &'static str,
    api: Api,
    info: &'static [&'static str],
    /// What stands before the number of frames in the output of `info`.
    frames_label: &'static str,
    replay: &'static [&'static str],
}

const GFXRECONSTRUCT: Tool = Tool {
    name: "GFXReconstruct",
    api: Api::Vulkan,
    info: &["gfxrecon-info"],
    frames_label: "Total frames:",
    replay: &["gfxrecon-replay"],
};

const APITRACE: Tool = Tool {
    name: "apitrace",
    api: Api::Gl,
    info: &["apitrace", "info"],
    frames_label: "\"FramesCount\":",
    // Otherwise it adds a check for errors to every call.
    replay: &["apitrace", "replay", "--benchmark"],
};

pub struct Import {
    path: PathBuf,
    tool: Tool,
    /// As the file's own tool counts them.
    pub frames: u32,
}

impl Import {
    pub fn open(file: &Path) -> Result<Self, Failure> {
        let refuse = |cause: &dyn std::fmt::Display| {
            FailureKind::BadFile.because(format!("cannot import {}: {cause}", file.display()))
        };
        // No tool takes an absolute path for an option.
        let (path, mut start) = (std::path::absolute(file).map_err(|cause| refuse(&cause))?, Vec::new());
        if path.exists() && !path.is_file() {
            return Err(refuse(&"it is not a regular file"));
        }
        std::fs::File::open(&path)
            .and_then(|file| file.take(6).read_to_end(&mut start))
            .map_err(|cause| refuse(&cause))?;
        let is_named_trace = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("trace"));
        let tool = match start[..] {
            [b'G', b'F', b'X', b'R', ..] => GFXRECONSTRUCT,
            [_, b'F', b'L', b'E', b'N', b'S'] => return Err(refuse(&"it is a framelens capture already")),
            [b'a', b't', ..] | [0x1f, 0x8b, ..] => APITRACE,
            // A trace that was repacked with Brotli starts with no mark.
            [_, ..] if is_named_trace => APITRACE,
            _ => return Err(refuse(&"it is neither a GFXReconstruct nor an apitrace file")),
        };
        let info = Command::new(tool.info[0]).args(&tool.info[1..]).arg(&path).stdin(Stdio::null()).output();
        let info = info.map_err(|cause| {
            let advice =
                if cause.kind() == ErrorKind::NotFound { format!("install {}", tool.name) } else { cause.to_string() };
            FailureKind::Unsupported.because(format!("cannot run {}: {advice}", tool.info[0]))
        })?;
        let report = String::from_utf8_lossy(&info.stdout);
        let number = report.split_once(tool.frames_label).map(|(_, rest)| rest.trim_start());
        let frames = number.and_then(|rest| rest.split(|symbol: char| !symbol.is_ascii_digit()).next()?.parse().ok());
        if report.contains("Unknown API") {
            return Err(refuse(&"apitrace finds no graphics calls in it"));
        }
        let frames = frames.filter(|_| info.status.success()).ok_or_else(|| {
            let words = [String::from_utf8_lossy(&info.stderr), report.clone()];
            let last = words.iter().find_map(|text| text.trim().lines().next_back()).unwrap_or("it gave no reason");
            refuse(&format!("{} cannot read it: {last}", tool.name))
        })?;
        Ok(Import { path, tool, frames })
    }

    pub fn api(&self) -> Api {
        self.tool.api
    }

    pub fn tool_name(&self) -> &'static str {
        self.tool.name
    }

    /// The command to record. What it prints is no result of ours, and goes to standard error.
    pub fn command(&self, options: &[OsString]) -> Vec<OsString> {
        let words = ["sh", "-c", "exec \"$@\" >&2", "sh"].iter().chain(self.tool.replay).map(OsString::from);
        words.chain(options.iter().cloned()).chain([self.path.clone().into()]).collect()
    }
}
