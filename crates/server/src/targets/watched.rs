//! One live program. A thread follows it, because its keeper does not answer while it saves a capture.

use super::launch::Launched;
use crate::api::{Machine, Mode, Target, TargetStatus, TriggerRequest};
use crate::folders::text;
use crate::library::Library;
use crate::wrong;
use framelens_host::control::{self, Trigger};
use framelens_host::remote::Control;
use framelens_query::Failure;
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

const POLL: Duration = Duration::from_millis(100);
const RATE_PERIOD: Duration = Duration::from_millis(500);
/// File times come from a coarser clock than ours.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

struct State {
    /// Its captures and output are filled in when it is described.
    target: Target,
    launched: Option<Launched>,
    is_rendering: bool,
    rate_start: Option<(Instant, u32)>,
    /// Paths and ids.
    collected: Vec<(PathBuf, String)>,
}

pub struct Watched {
    pub id: String,
    /// The first capture's name. Later ones have a number before the extension.
    pub output: PathBuf,
    pub on: Machine,
    since: SystemTime,
    library: Arc<Library>,
    state: Mutex<State>,
}

pub fn blank(id: String, command: Vec<String>, mode: Mode) -> Target {
    Target {
        id,
        command,
        on: Machine::Local,
        pid: None,
        launched: false,
        mode,
        status: TargetStatus::Starting,
        exit_status: None,
        frames: 0,
        frames_per_second: None,
        capturing: false,
        pending_triggers: 0,
        trigger_failure: None,
        output: String::new(),
        captures: Vec::new(),
    }
}

/// Which of a run's captures a file is, if it is one.
fn ordinal(output: &Path, file: &Path) -> Option<u32> {
    let bare = file.with_extension("");
    let is_sibling = file.extension() == output.extension() && bare.file_stem() == output.file_stem();
    if file == output { Some(1) } else { bare.extension().filter(|_| is_sibling)?.to_str()?.parse().ok() }
}

impl Watched {
    pub fn start(target: Target, output: PathBuf, launched: Option<Launched>, library: Arc<Library>) -> Arc<Self> {
        let (id, since) = (target.id.clone(), SystemTime::now() - CLOCK_SLACK);
        let on = target.on.clone();
        let state = State { target, launched, is_rendering: false, rate_start: None, collected: Vec::new() };
        let watched = Arc::new(Watched { id, output, on, since, library, state: Mutex::new(state) });
        let followed = Arc::downgrade(&watched);
        std::thread::spawn(move || {
            let mut control = None;
            while followed.upgrade().is_some_and(|watched| watched.refresh(&mut control)) {
                std::thread::sleep(POLL);
            }
        });
        watched
    }

    fn control(&self) -> Result<Control, Failure> {
        let program = self.state.lock().target.command.first().cloned().unwrap_or_default();
        Control::of_program(&self.on, program.trim())
    }

    /// Of a launcher's processes, the one that renders.
    fn ask_keeper(&self, control: &mut Option<Control>) -> Option<control::Target> {
        let (pid, is_launched, is_rendering) = {
            let state = self.state.lock();
            (state.target.pid, state.target.launched, state.is_rendering)
        };
        let is_ours = |target: &control::Target| target.output == text(&self.output);
        let known = pid
            .filter(|_| self.on.is_local() && (is_rendering || !is_launched))
            .and_then(|pid| control::status(pid).ok());
        if known.is_some() || !is_launched {
            return known.filter(is_ours);
        }
        *control = control.take().or_else(|| self.control().ok());
        control.as_mut()?.targets().ok()?.into_iter().filter(is_ours).max_by_key(|target| target.rendering)
    }

    /// Says whether it still runs.
    fn refresh(&self, control: &mut Option<Control>) -> bool {
        let live = self.ask_keeper(control);
        let state = &mut *self.state.lock();
        let exit_status = state.launched.as_mut().and_then(Launched::exit_status);
        let has_ended = if state.target.launched { exit_status.is_some() } else { live.is_none() };
        let target = &mut state.target;
        target.status = match &live {
            _ if has_ended => TargetStatus::Ended,
            _ if state.launched.as_ref().is_some_and(|launched| launched.stops > 0) => TargetStatus::Stopping,
            Some(_) => TargetStatus::Running,
            None if state.is_rendering => TargetStatus::Stopping,
            None => TargetStatus::Starting,
        };
        (target.exit_status, target.capturing) = (exit_status, live.as_ref().is_some_and(|live| live.capturing));
        if let Some(live) = live.filter(|_| !has_ended) {
            (target.pid, target.frames, state.is_rendering) = (Some(live.pid), live.frames, live.rendering);
            let (start, frames) = *state.rate_start.get_or_insert((Instant::now(), live.frames));
            if start.elapsed() >= RATE_PERIOD {
                let rate = f64::from(live.frames.saturating_sub(frames)) / start.elapsed().as_secs_f64();
                (target.frames_per_second, state.rate_start) = (Some(rate), Some((Instant::now(), live.frames)));
            }
        } else {
            (target.frames_per_second, state.rate_start) = (None, None);
        }
        self.collect(state);
        if has_ended && state.target.launched {
            // This fails unless the run saved nothing.
            let _ = self.output.parent().map(std::fs::remove_dir);
        }
        !has_ended
    }

    /// Looking at the folder also finds the captures that the hot key or the program asked for.
    fn collect(&self, state: &mut State) {
        // A whole run has its name while it is still being written.
        if state.target.mode == Mode::WholeRun && state.target.status != TargetStatus::Ended {
            return;
        }
        let files = self.output.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_new = |path: &Path| {
            state.collected.iter().all(|(known, _)| known != path)
                && path.metadata().and_then(|file| file.modified()).is_ok_and(|time| time >= self.since)
        };
        let numbered = files.filter_map(|file| Some((ordinal(&self.output, &file.path())?, file.path())));
        let mut found: Vec<_> = numbered.filter(|(_, path)| is_new(path)).collect();
        found.sort();
        for (_, path) in found {
            if !self.on.is_local() {
                self.library.contexts.choose(&path, self.on.clone().into());
            }
            let Ok(capture) = self.library.add(&path) else { continue };
            state.target.frames = state.target.frames.max(capture.summary.map_or(0, |summary| summary.frames.last));
            state.collected.push((path, capture.id));
        }
    }

    pub fn pid(&self) -> Option<u32> {
        self.state.lock().target.pid
    }

    pub fn is_launched(&self) -> bool {
        self.state.lock().target.launched
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().target.status == TargetStatus::Ended
    }

    pub fn describe(&self) -> Target {
        let state = &mut *self.state.lock();
        // Another's keeper saves its last capture after it has closed its socket.
        self.collect(state);
        let entries = state.collected.iter().filter_map(|(_, id)| self.library.find(id).ok());
        Target {
            captures: entries.map(|entry| self.library.describe(&entry)).collect(),
            output: state.launched.as_ref().map(Launched::printed).unwrap_or_default(),
            ..state.target.clone()
        }
    }

    pub fn trigger(self: Arc<Self>, request: TriggerRequest) -> Result<Target, Failure> {
        let TriggerRequest { after_seconds, at_frame, count } = request;
        if [at_frame, count].contains(&Some(0)) {
            return Err(wrong("frames are counted from 1"));
        }
        let absent =
            || wrong(if self.has_ended() { "the program has ended" } else { "the program has not used the GPU yet" });
        let pid = self.pid().filter(|_| !self.has_ended()).ok_or_else(absent)?;
        let trigger = Trigger { after_seconds: after_seconds.unwrap_or(0.0), at_frame, count };
        let accepted = self.control()?.trigger(pid, trigger)?;
        {
            let target = &mut self.state.lock().target;
            (target.pending_triggers, target.trigger_failure) = (target.pending_triggers + 1, None);
        }
        let described = self.describe();
        std::thread::spawn(move || {
            let saved = accepted.wait();
            let target = &mut self.state.lock().target;
            target.pending_triggers -= 1;
            target.trigger_failure = saved.err().map(|failure| failure.message);
        });
        Ok(described)
    }

    pub fn stop(&self) -> Result<Target, Failure> {
        {
            let State { target, launched, .. } = &mut *self.state.lock();
            let foreign = || wrong("only a program that was launched here can be stopped here");
            launched.as_mut().ok_or_else(foreign)?.stop(target.pid);
            if target.status != TargetStatus::Ended {
                target.status = TargetStatus::Stopping;
            }
        }
        Ok(self.describe())
    }
}
