//! Runs a program, and whatever it starts, under the layers.

use crate::outputs::Outputs;
use crate::{Layers, Saved};
use framelens_file::FrameEnds;
use framelens_file::settings::{self, Settings, Tracking};
use framelens_query::{Failure, FailureKind};
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(5);
/// How long we wait, after a launcher has exited, for the processes that it left to start rendering.
const FIRST_RENDERER_PATIENCE: Duration = Duration::from_secs(30);
const NEXT_RENDERER_PATIENCE: Duration = Duration::from_secs(1);

pub struct Run {
    pub command: Vec<OsString>,
    pub output: PathBuf,
    pub frame_ends: FrameEnds,
    pub checksums: bool,
    pub tracking: Tracking,
}

pub struct Progress {
    pub frames: u32,
    pub bytes: u64,
    /// The program has exited, and processes that it started have not.
    pub awaiting_children: bool,
}

pub struct Recorded {
    /// The program's exit status, or 128 and the number of the signal that ended it.
    pub status: u8,
    pub files: Vec<Saved>,
}

/// Checks, before the program runs for an hour, that its capture can be written.
fn writable_output(path: &Path) -> Result<PathBuf, Failure> {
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

impl Run {
    /// `unpack` is given a folder that lasts as long as the run.
    pub fn record(
        self,
        unpack: impl FnOnce(&Path) -> std::io::Result<Layers>,
        mut report: impl FnMut(Progress),
    ) -> Result<Recorded, Failure> {
        let cannot =
            |what: &str, cause: std::io::Error| FailureKind::Unsupported.because(format!("cannot {what}: {cause}"));
        let output = writable_output(&self.output)?.into_os_string();
        let mut private = tempfile::Builder::new();
        private.prefix("framelens-").permissions(PermissionsExt::from_mode(0o700));
        let folders = private
            .tempdir_in("/dev/shm")
            .or_else(|_| private.tempdir())
            .and_then(|spools| Ok((spools, private.tempdir()?)));
        let (spools, scratch) = folders.map_err(|cause| cannot("make a temporary folder", cause))?;
        let signals = Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ])
            .map_err(|cause| cannot("handle signals", cause))?;
        let layers = unpack(scratch.path()).map_err(|cause| cannot("unpack the layer", cause))?;
        let settings = Settings {
            output,
            spools: spools.path().into(),
            frame_ends: self.frame_ends,
            checksums: self.checksums,
            tracking: self.tracking,
        };
        // Orphans become our children, so that we learn when a launcher's last process has ended.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let (program, arguments) =
            self.command.split_first().ok_or_else(|| FailureKind::BadRequest.because("no program was given"))?;
        let child = Command::new(program)
            .args(arguments)
            .envs(layers.environment())
            .env(
                settings::VARIABLE,
                serde_json::to_string(&settings).map_err(|cause| cannot("pass on the settings", cause.into()))?,
            )
            .spawn()
            .map_err(|cause| FailureKind::BadRequest.because(format!("cannot run {}: {cause}", program.display())))?;
        let (mut family, mut outputs) = (Family::new(Pid::from_child(&child), signals), Outputs::new(&settings));
        let mut last_busy = Instant::now();
        loop {
            let has_children = family.reap();
            outputs.refresh();
            let patience = if outputs.has_rendered() { NEXT_RENDERER_PATIENCE } else { FIRST_RENDERER_PATIENCE };
            if family.status.is_none() || outputs.is_being_written() {
                last_busy = Instant::now();
            }
            let gives_up = family.interrupted && (family.interrupted_after_exit || !outputs.is_being_written());
            if family.status.is_some()
                && (gives_up || last_busy.elapsed() > patience || !has_children && !outputs.is_being_written())
            {
                break;
            }
            report(Progress {
                frames: outputs.frames(),
                bytes: outputs.bytes(),
                awaiting_children: family.status.is_some(),
            });
            std::thread::sleep(POLL);
        }
        let status = family.status.unwrap_or(0);
        let files = outputs
            .publish(status != 0, &|pid| family.exited.contains(&pid))
            .map_err(|cause| cannot("name the capture", cause))?;
        Ok(Recorded { status, files })
    }
}

/// The program and the orphans of its descendants.
struct Family {
    program: Pid,
    signals: Signals,
    status: Option<u8>,
    /// The processes that ended of their own accord.
    exited: HashSet<u32>,
    interrupted: bool,
    interrupted_after_exit: bool,
}

impl Family {
    fn new(program: Pid, signals: Signals) -> Self {
        Family {
            program,
            signals,
            status: None,
            exited: HashSet::new(),
            interrupted: false,
            interrupted_after_exit: false,
        }
    }

    /// Passes on signals, notes who has ended, and says whether anyone is left.
    fn reap(&mut self) -> bool {
        for number in self.signals.pending().filter(|&number| number != SIGXFSZ) {
            (self.interrupted, self.interrupted_after_exit) = (true, self.status.is_some());
            // A terminal has sent these to the program already.
            let in_foreground =
                rustix::termios::tcgetpgrp(std::io::stdin()).is_ok_and(|group| group == process::getpgrp());
            if self.status.is_none() && !(in_foreground && matches!(number, SIGINT | SIGQUIT)) {
                let _ = Signal::from_named_raw(number).map(|signal| process::kill_process(self.program, signal));
            }
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) => {
                    self.exited.extend(status.exit_status().map(|_| pid.as_raw_pid().cast_unsigned()));
                    if pid == self.program {
                        self.status = status
                            .exit_status()
                            .or(status.terminating_signal().map(|signal| 128 + signal))
                            .map(|code| code as u8);
                    }
                }
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }
}
