//! One module for each command, and the capture that most of them are given.

pub mod calls;
pub mod capture;
pub mod doctor;
pub mod events;
pub mod info;
pub mod keep;
pub mod replay;
pub mod save;
pub mod targets;
pub mod trigger;
pub mod trim;

use crate::output;
use anyhow::{Context, Result, ensure};
use framelens_file::Outline;
use framelens_host::Replayer;
use framelens_query::{FailureKind, Query, Reply};
use indicatif::ProgressBar;
use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct DeviceChoice {
    /// The GPU to use, by part of its name [default: the one that recorded]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

fn read_outline(path: &Path, read: fn(&File) -> Result<Outline, framelens_file::Error>) -> Result<Outline> {
    let outline = || {
        ensure!(std::fs::metadata(path)?.is_file(), "it is not a regular file");
        let outline = read(&File::open(path)?)?;
        ensure!(outline.process().is_some(), "it is cut short before its first call");
        Ok(outline)
    };
    outline().with_context(|| format!("cannot read {}", path.display()))
}

/// A capture, and the replay process that answers for it.
struct OpenCapture {
    path: PathBuf,
    outline: Outline,
    replayer: Replayer,
    warnings: HashSet<String>,
}

impl OpenCapture {
    fn new(path: PathBuf, choice: Option<DeviceChoice>) -> Result<Self> {
        let outline = read_outline(&path, Outline::read)?;
        if !outline.complete {
            output::tell(&format!("warning: {} is incomplete; its finished frames can be used", path.display()));
        }
        Ok(OpenCapture {
            path,
            outline,
            replayer: Replayer::on(choice.and_then(|choice| choice.device)),
            warnings: HashSet::new(),
        })
    }

    /// Shows warnings and progress, and gives the other replies to `take`. An error from it cancels the query.
    fn ask(&mut self, query: Query, bar: &ProgressBar, mut take: impl FnMut(Reply, &[u8]) -> Result<()>) -> Result<()> {
        let mut own_error = None;
        let answer = self.replayer.ask(&self.path, query, &mut |reply, attachment: &[u8]| {
            match reply {
                Reply::FrameDone(frame) => bar.set_position(frame.into()),
                Reply::Warning(warning) if self.warnings.insert(warning.clone()) => {
                    bar.suspend(|| output::tell(&format!("warning: {warning}")))
                }
                other => own_error = take(other, attachment).err(),
            }
            own_error.as_ref().map_or(Ok(()), |error| Err(FailureKind::BadRequest.because(error)))
        });
        own_error.map_or(answer.map_err(Into::into), Err)
    }
}
