//! Runs a program, and whatever it starts, under the layers.

use crate::family::Family;
use crate::keeper::POLL;
use crate::{Keeper, Layers, Notice};
use framelens_file::FrameEnds;
use framelens_file::settings::{self, Api, Settings, Tracking, When};
use framelens_query::{Failure, FailureKind};
use rustix::process::{self, Pid};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::ffi::OsString;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

/// How long we wait, after a launcher has exited, for the processes that it left to start rendering.
const FIRST_RENDERER_PATIENCE: Duration = Duration::from_secs(30);
const NEXT_RENDERER_PATIENCE: Duration = Duration::from_secs(1);

/// What to record, and how.
#[derive(Serialize, Deserialize, Clone, Debug, Default)]
pub struct Options {
    pub output: PathBuf,
    pub api: Option<Api>,
    pub when: When,
    pub keyframe_interval: u32,
    pub hot_key: Option<u32>,
    pub frame_ends: FrameEnds,
    pub checksums: bool,
    pub tracking: Tracking,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub frames: u32,
    pub bytes: u64,
    /// The program has exited, and processes that it started have not.
    pub awaiting_children: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Recorded {
    /// The program's exit status, or 128 and the number of the signal that ended it.
    pub status: u8,
    /// Whether any process loaded the layer.
    pub was_attached: bool,
    pub frames: u32,
}

/// Checks, before the program runs for an hour, that its capture can be written.
pub(crate) fn writable_output(path: &Path) -> Result<PathBuf, Failure> {
    let refuse = |cause: &dyn std::fmt::Display| {
        FailureKind::BadRequest.because(format!("cannot write {}: {cause}", path.display()))
    };
    let absolute = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(|cause| refuse(&cause))?;
    if absolute.exists() && !absolute.is_file() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(refuse(&"it is not a regular file"));
    }
    tempfile::tempfile_in(absolute.parent().unwrap_or(&absolute)).map_err(|cause| refuse(&cause))?;
    Ok(absolute)
}

fn cannot(what: &str) -> impl Fn(io::Error) -> Failure {
    move |cause| FailureKind::Unsupported.because(format!("cannot {what}: {cause}"))
}

/// Writes the settings into a folder, and gives the variables that make a program record.
fn prepare(settings: &Settings, layers: &Layers, folder: &Path) -> io::Result<Vec<(&'static str, OsString)>> {
    let json = serde_json::to_vec(settings)?;
    let path = folder.join(format!("settings-{:016x}.json", framelens_file::checksum(&json)));
    std::fs::write(&path, json)?;
    Ok(layers.environment(settings.api).into_iter().chain([(settings::VARIABLE, path.into())]).collect())
}

impl Options {
    pub fn settings(self, keeper: settings::Keeper) -> Result<Settings, Failure> {
        let Options { output, api, when, keyframe_interval, hot_key, frame_ends, checksums, tracking } = self;
        Ok(Settings {
            output: writable_output(&output)?.into(),
            keeper,
            api,
            when,
            keyframe_interval,
            hot_key,
            frame_ends,
            checksums,
            tracking,
        })
    }

    /// The variables with which a program records however it is started. They last as long as the user's cache.
    pub fn environment(
        self,
        unpack: impl FnOnce(&Path) -> io::Result<Layers>,
    ) -> Result<Vec<(&'static str, OsString)>, Failure> {
        let settings =
            self.settings(settings::Keeper::ToStart(std::env::current_exe().map_err(cannot("find this binary"))?))?;
        let layers =
            crate::control::folder().and_then(|private| unpack(&private)).map_err(cannot("unpack the layer"))?;
        prepare(&settings, &layers, layers.folder()).map_err(cannot("write the settings"))
    }

    /// `unpack` is given a folder that lasts as long as the run.
    pub fn record(
        self,
        command: &[OsString],
        unpack: impl FnOnce(&Path) -> io::Result<Layers>,
        mut report: impl FnMut(Progress),
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Recorded, Failure> {
        let mut private = tempfile::Builder::new();
        private.prefix("framelens-").permissions(PermissionsExt::from_mode(0o700));
        let spools =
            private.tempdir_in("/dev/shm").or_else(|_| private.tempdir()).map_err(cannot("make a temporary folder"))?;
        let scratch = private.tempdir().map_err(cannot("make a temporary folder"))?;
        let settings = self.settings(settings::Keeper::Watching(spools.path().into()))?;
        let signals = Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ]).map_err(cannot("handle signals"))?;
        let layers = unpack(scratch.path()).map_err(cannot("unpack the layer"))?;
        let variables = prepare(&settings, &layers, spools.path()).map_err(cannot("write the settings"))?;
        // Orphans become our children, so that we learn when a launcher's last process has ended.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let (program, arguments) =
            command.split_first().ok_or_else(|| FailureKind::BadRequest.because("no program was given"))?;
        let mut keeper = Keeper::new(&settings, spools.path());
        let child = Command::new(program).args(arguments).envs(variables).spawn();
        let child = child
            .map_err(|cause| FailureKind::BadRequest.because(format!("cannot run {}: {cause}", program.display())))?;
        let (mut family, mut last_busy) = (Family::new(Pid::from_child(&child), signals), Instant::now());
        loop {
            let has_children = family.reap();
            keeper.tend(notify);
            let patience = if keeper.has_rendered() { NEXT_RENDERER_PATIENCE } else { FIRST_RENDERER_PATIENCE };
            let is_written = keeper.is_being_written();
            if family.status.is_none() || is_written {
                last_busy = Instant::now();
            }
            let gives_up = family.interrupted && (family.interrupted_after_exit || !is_written);
            if family.status.is_some() && (gives_up || last_busy.elapsed() > patience || !has_children && !is_written) {
                break;
            }
            report(Progress {
                frames: keeper.frames(),
                bytes: keeper.bytes(),
                awaiting_children: family.status.is_some(),
            });
            std::thread::sleep(POLL);
        }
        let recorded = Recorded {
            status: family.status.unwrap_or(0),
            was_attached: keeper.has_processes(),
            frames: keeper.frames(),
        };
        keeper.finish(recorded.status != 0, &|pid| family.exited.contains(&pid), notify);
        Ok(recorded)
    }
}
