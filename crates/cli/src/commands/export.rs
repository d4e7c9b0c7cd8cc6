use super::choices::{EditedFile, format_of};
use super::{OpenCapture, ask};
use crate::answers::Written;
use crate::output::{self, Replacement};
use anyhow::Result;
use framelens_query::{FrameRange, ProfileFormat, Query, Reply, View};
use indicatif::ProgressBar;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// The calls are no profile's format.
const FORMATS: &[(&str, Option<ProfileFormat>)] =
    &[("json", Some(ProfileFormat::Trace)), ("csv", Some(ProfileFormat::Csv)), ("jsonl", None)];

/// Write a capture's calls or a frame's times for other tools
///
/// Images, buffers, meshes and shaders are written by `save`, `mesh` and `shader`.
#[derive(clap::Args)]
pub struct Arguments {
    /// The frame [default: the first for times, and all for calls]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// The file to write: .json for a trace that Perfetto opens, .csv for its times, or .jsonl for a call on each line
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    file: EditedFile,
}

pub fn run(Arguments { frame, output: path, file }: Arguments, json: bool) -> Result<()> {
    let (format, one) = (format_of(&path, FORMATS)?, |frame| FrameRange { first: frame, last: frame });
    let (what, frames) = if let Some(format) = format {
        let (mut capture, frame) = file.open_frame(frame)?;
        let (repeats, selection, counters, cost) = Default::default();
        let (profile, contents) =
            ask!(capture, Profile, View::Profile { frame, repeats, selection, counters, cost, format });
        profile.notes.iter().for_each(|note| output::tell(note));
        output::write_file(&path, &contents)?;
        ("times", one(frame))
    } else {
        let (mut capture, frames) = file.open_frames(frame.map(one))?;
        write_calls(&mut capture, frame, &path)?;
        ("calls", frames)
    };
    if json {
        return output::print_json(&Written {
            path: path.to_string_lossy().into(),
            frames,
            bytes: path.metadata()?.len(),
        });
    }
    output::print_lines([format!("saved the {what} of {frames} as {}", path.display())])
}

fn write_calls(capture: &mut OpenCapture, frame: Option<u32>, path: &Path) -> Result<()> {
    let fresh = Replacement::of(path)?;
    let mut out = BufWriter::new(File::create(fresh.path())?);
    capture.ask(Query::Calls { frame }, &ProgressBar::hidden(), |reply, _| {
        let Reply::Calls(calls) = reply else { return Ok(()) };
        calls.iter().try_for_each(|call| Ok(writeln!(out, "{}", serde_json::to_string(call)?)?))
    })?;
    out.flush()?;
    fresh.commit()
}
