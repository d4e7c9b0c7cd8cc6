//! Watches the recordings of a run, answers their triggers, and turns their segments into captures.
//!
//! It lives outside the program, so it can finish a capture after the program has been killed. Each process writes
//! beside the output under names of its own, and an earlier capture is touched only once there is a new one.

mod hot_key;
mod names;
mod recording;
mod triggers;

pub(crate) use hot_key::HotKey;
pub(crate) use names::Names;
pub use names::Saved;

use framelens_file::settings::{Settings, When};
use recording::Recording;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const POLL: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Saved(Saved),
    Message(String),
}

pub struct Keeper<'a> {
    settings: &'a Settings,
    folder: &'a Path,
    /// By spool, which is by starting time.
    recordings: BTreeMap<PathBuf, Recording<'a>>,
    names: Names<'a>,
    hot_key: Option<HotKey>,
}

impl<'a> Keeper<'a> {
    pub fn new(settings: &'a Settings, folder: &'a Path) -> Self {
        let hot_key = settings.hot_key.and_then(HotKey::watch);
        let replaces = matches!(settings.keeper, framelens_file::settings::Keeper::Watching(_));
        let names = Names::new(settings.output.as_ref(), replaces);
        Keeper { settings, folder, recordings: BTreeMap::new(), names, hot_key }
    }

    /// Keeps the one recording in a folder until its process has ended.
    pub fn keep_until_the_end(mut self, notify: &mut dyn FnMut(Notice)) {
        self.tend(notify);
        while self.is_being_written() {
            std::thread::sleep(POLL);
            self.tend(notify);
        }
        self.finish(false, &|_| false, notify);
    }

    /// Does whatever has become due.
    pub fn tend(&mut self, notify: &mut dyn FnMut(Notice)) {
        for path in std::fs::read_dir(self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.extension().is_none() && !self.recordings.contains_key(&path) {
                self.recordings
                    .extend(Recording::open(self.settings, &path, notify).map(|recording| (path, recording)));
            }
        }
        let is_pressed = self.hot_key.as_mut().is_some_and(HotKey::was_pressed);
        for recording in self.recordings.values_mut() {
            if is_pressed && recording.has_rendered() {
                recording.triggers.add_own();
            }
            recording.tend(&mut self.names, notify);
        }
        // The first whole run to render gets the output's name at once if that is free, so that the capture is
        // where the user expects it even if we are killed.
        if let Some(first) =
            self.recordings.values_mut().find(|one| one.has_rendered()).filter(|_| self.settings.when == When::Always)
        {
            first.claim(Path::new(&self.settings.output));
        }
    }

    pub fn has_processes(&self) -> bool {
        !self.recordings.is_empty()
    }

    pub fn has_rendered(&self) -> bool {
        self.recordings.values().any(Recording::has_rendered)
    }

    pub fn is_being_written(&self) -> bool {
        self.recordings.values().any(Recording::is_running)
    }

    pub fn frames(&self) -> u32 {
        self.recordings.values().map(Recording::frames).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> u64 {
        self.recordings.values().map(Recording::bytes).sum()
    }

    /// Saves what is left. Processes that only looked at the driver are kept only if none rendered, once each.
    pub fn finish(mut self, run_failed: bool, has_exited: &dyn Fn(u32) -> bool, notify: &mut dyn FnMut(Notice)) {
        self.tend(notify);
        let keeps_idle =
            !self.has_rendered() && matches!(self.settings.keeper, framelens_file::settings::Keeper::Watching(_));
        let mut recordings: Vec<_> = self.recordings.into_values().collect();
        recordings.sort_by_key(|recording| !recording.has_claimed());
        if keeps_idle {
            recordings.sort_by_cached_key(|recording| Reverse(recording.bytes()));
        }
        let mut idle_processes = BTreeSet::new();
        for recording in recordings {
            let is_wanted = recording.has_rendered()
                || keeps_idle && self.settings.when == When::Always && idle_processes.insert(recording.pid);
            recording.finish(is_wanted, has_exited, &mut self.names, notify);
        }
        self.names.finish(run_failed, notify);
    }
}
