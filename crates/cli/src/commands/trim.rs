use super::{DeviceChoice, OpenCapture};
use crate::output;
use anyhow::Result;
use framelens_file::Outline;
use framelens_query::{FrameRange, Query, Trim};
use indicatif::HumanBytes;
use std::path::PathBuf;

/// Cut some frames into a capture that stands alone
///
/// Frame numbers, ids, checksums and notes stay as they are. A GPU is needed unless the range starts at a keyframe.
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    #[arg(long, value_name = "A-B")]
    frames: FrameRange,
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceChoice,
}

pub fn run(Arguments { file, frames, output: path, device }: Arguments, json: bool) -> Result<()> {
    let (mut capture, bar) = (OpenCapture::new(file, Some(device))?, output::progress("trimming", Some(frames.first)));
    let fresh = output::Replacement::of(&path)?;
    let trim = Trim {
        continuation: None,
        frames: Some(frames),
        whole_tail: capture.outline.complete,
        output: fresh.path().into(),
    };
    capture.ask(Query::Trim(trim), &bar, |_, _| Ok(()))?;
    framelens_host::carry_attachments(&capture.path, fresh.path())?;
    let bytes = super::read_outline(fresh.path(), Outline::read)?.file_bytes;
    fresh.commit()?;
    bar.finish_and_clear();
    if json {
        return output::print_json(&crate::answers::Written { path: path.to_string_lossy().into(), frames, bytes });
    }
    output::print_lines([format!("saved {frames} as {} ({})", path.display(), HumanBytes(bytes))])
}
