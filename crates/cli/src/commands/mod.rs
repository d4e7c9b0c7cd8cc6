//! One module for each command, and the capture that most of them are given.

pub mod advise;
pub mod buffer;
pub mod call;
pub mod calls;
pub mod capture;
pub mod check;
mod choices;
pub mod devices;
pub mod diff;
pub mod doctor;
pub mod edits;
pub mod events;
pub mod experiment;
pub mod export;
pub mod fetch;
pub mod frames;
pub mod import;
pub mod info;
pub mod keep;
pub mod mcp;
pub mod mesh;
pub mod messages;
pub mod notes;
pub mod packages;
pub mod pixel;
pub mod profile;
pub mod query;
pub mod replay;
pub mod resources;
pub mod rgp;
pub mod save;
pub mod schema;
pub mod shader;
pub mod state;
pub mod targets;
pub mod texture;
pub mod trigger;
pub mod trim;
pub mod ui;

use crate::output;
use anyhow::{Context, Result};
use framelens_client::{Capture, Progress};
use framelens_file::Outline;
use framelens_host::{Machine, ReplayContext, Replayer};
use framelens_query::{Answer, FailureKind, FrameRange, Query, Reply, View};
use indicatif::ProgressBar;
use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone)]
pub struct MachineChoice {
    /// The machine to use: ssh:HOST or adb:SERIAL [default: this one]
    #[arg(long, value_name = "MACHINE", default_value = "local", hide_default_value = true)]
    on: Machine,
}

#[derive(clap::Args, Clone)]
pub struct DeviceChoice {
    /// The GPU to use, by part of its name [default: the one that recorded]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    #[command(flatten)]
    machine: MachineChoice,
}

impl From<DeviceChoice> for ReplayContext {
    fn from(choice: DeviceChoice) -> Self {
        ReplayContext { on: choice.machine.on, device: choice.device }
    }
}

fn read_outline(path: &Path, read: fn(&File) -> Result<Outline, framelens_file::Error>) -> Result<Outline> {
    Ok(framelens_host::open_capture(path, read)?.1)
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
            replayer: choice.map(Replayer::on).unwrap_or_default(),
            warnings: HashSet::new(),
        })
    }

    /// For the commands that the library carries out.
    fn client(path: PathBuf, choice: DeviceChoice, bar: &ProgressBar) -> Result<Capture> {
        let (OpenCapture { path, replayer, .. }, bar) = (OpenCapture::new(path, Some(choice))?, bar.clone());
        let mut capture = Capture::open_with(path, replayer)?;
        capture.listen(move |progress| match progress {
            Progress::Warning(warning) => bar.suspend(|| output::tell(&format!("warning: {warning}"))),
            Progress::Share(share) => output::show_share(&bar, share),
            Progress::FrameDone(_) => {}
        });
        Ok(capture)
    }

    /// Shows warnings and progress, and gives the other replies to `take`. An error from it cancels the query.
    fn ask(&mut self, query: Query, bar: &ProgressBar, mut take: impl FnMut(Reply, &[u8]) -> Result<()>) -> Result<()> {
        let (mut own_error, mut is_measuring) = (None, false);
        let answer = self.replayer.ask(&self.path, query, &mut |reply, attachment: &[u8]| {
            match reply {
                Reply::FrameDone(frame) if !is_measuring => bar.set_position(frame.into()),
                Reply::Progress(share) => {
                    is_measuring = true;
                    output::show_share(bar, share);
                }
                Reply::Warning(warning) if self.warnings.insert(warning.clone()) => {
                    bar.suspend(|| output::tell(&format!("warning: {warning}")))
                }
                other => own_error = take(other, attachment).err(),
            }
            own_error.as_ref().map_or(Ok(()), |error| Err(FailureKind::BadRequest.because(error)))
        });
        own_error.map_or(answer.map_err(Into::into), Err)
    }

    fn view(&mut self, view: View, bar: &ProgressBar) -> Result<(Answer, Vec<u8>)> {
        let mut found = None;
        self.ask(Query::View(view), bar, |reply, attachment| {
            if let Reply::Answer(answer) = reply {
                found = Some((answer, attachment.to_vec()));
            }
            Ok(())
        })?;
        found.context("the replay process gave no answer")
    }

    fn frames(&self) -> FrameRange {
        FrameRange { first: self.outline.frames().first, last: self.outline.frames().last }
    }

    fn frame_or_first(&self, frame: Option<u32>) -> u32 {
        frame.unwrap_or(self.outline.frames().first)
    }
}

/// Asks for a view, and gives what the answer of that name holds, with its attachment.
macro_rules! ask {
    ($capture:expr, $name:ident, $view:expr) => {{
        let view: framelens_query::View = $view;
        let frame = view.frame();
        match $capture.view(view, &$crate::output::progress("replaying", Some(frame)))? {
            (framelens_query::Answer::$name(answer), attachment) => (answer, attachment),
            _ => anyhow::bail!("the replay process answered another question"),
        }
    }};
}
use ask;
