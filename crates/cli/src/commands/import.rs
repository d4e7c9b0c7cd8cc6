use super::capture::KEYFRAME_INTERVAL;
use crate::{CHECK_FAILED, layers, output};
use anyhow::{Result, ensure};
use framelens_host::import::Import;
use framelens_host::{Notice, Options, Progress};
use framelens_query::{FailureKind, FrameRange};
use indicatif::HumanBytes;
use std::ffi::OsString;
use std::path::PathBuf;

/// Turn a GFXReconstruct or apitrace file into a capture, by recording that tool's replayer
///
/// The tool must be installed, and needs a display and a driver that can replay the file.
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// Where to save the capture [default: FILE with the extension .flens]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Options for the replayer, such as `-m rebind` for a GFXReconstruct file from another GPU
    #[arg(last = true, value_name = "OPTIONS")]
    options: Vec<OsString>,
}

pub fn run(Arguments { file, output: path, options }: Arguments, json: bool) -> Result<u8> {
    let import = Import::open(&file)?;
    let path = path.unwrap_or_else(|| file.with_extension(framelens_file::EXTENSION));
    ensure!(path.canonicalize().ok() != file.canonicalize().ok(), "the capture would replace {}", file.display());
    let (fresh, tool) = (output::Replacement::of(&path)?, import.tool_name());
    let recording = Options {
        output: fresh.path().into(),
        api: Some(import.api()),
        keyframe_interval: KEYFRAME_INTERVAL,
        checksums: true,
        ..Options::default()
    };
    let (bar, mut saved) = (output::progress("importing", Some(import.frames)), None);
    let report = |progress: Progress| bar.set_position(progress.frames.into());
    let recorded = recording.record(&import.command(&options), layers::unpack, report, &mut |notice| match notice {
        Notice::Message(message) => bar.suspend(|| output::tell(&message)),
        Notice::Saved(file) => saved = saved.take().or(Some(file)),
    })?;
    bar.finish_and_clear();
    let saved = saved.filter(|_| recorded.status == 0).ok_or_else(|| {
        FailureKind::Unsupported.because(format!(
            "{tool} could not replay {} here: its replayer ended with status {} after {}",
            file.display(),
            recorded.status,
            output::counted(recorded.frames.into(), "frame")
        ))
    })?;
    fresh.commit()?;
    let frames = FrameRange { first: saved.frames.first, last: saved.frames.last };
    if json {
        output::print_json(&crate::answers::Written {
            path: path.to_string_lossy().into(),
            frames,
            bytes: saved.bytes,
        })?;
    } else {
        output::print_lines([format!("saved {frames} as {} ({})", path.display(), HumanBytes(saved.bytes))])?;
    }
    // A file in which no frame ends is one frame.
    let agrees = frames.last == import.frames.max(1);
    if !agrees {
        output::tell(&format!("warning: {tool} counts {} in the file", output::counted(import.frames.into(), "frame")));
    }
    Ok(if agrees { 0 } else { CHECK_FAILED })
}
