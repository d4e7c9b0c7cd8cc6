//! One process's recording, seen from outside.

use super::names::Names;
use super::triggers::Triggers;
use super::{Notice, POLL};
use crate::Replayer;
use framelens_file::Outline;
use framelens_file::settings::{self, Settings, When};
use framelens_file::spool::{SAVE_WITH_TAIL, Spool};
use framelens_query::{FrameRange, Query, Trim};
use rustix::fs::{CWD, RenameFlags};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::time::{Duration, Instant};

/// How long a flight recorder's last frames and their checksums may take to reach its file.
const CATCH_UP: Duration = Duration::from_secs(10);
const CHECKSUM_DELAY: Duration = Duration::from_millis(60);

pub struct Recording<'a> {
    settings: &'a Settings,
    spool: Spool,
    path: PathBuf,
    pub pid: u32,
    pub triggers: Triggers,
    /// How many closed segments have become captures.
    handled: u32,
    /// The name that a whole run was given early.
    claimed: Option<PathBuf>,
    /// The last frame of the flight recorder's latest capture.
    saved_until: Option<u32>,
}

fn outline(path: &Path) -> Option<Outline> {
    Outline::read(&File::open(path).ok()?).ok().filter(|outline| outline.process().is_some())
}

impl<'a> Recording<'a> {
    pub fn open(settings: &'a Settings, path: &Path, notify: &mut dyn FnMut(Notice)) -> Option<Self> {
        let (spool, pid) = (Spool::open(path).ok()?, path.file_name()?.to_str()?.split_once('-')?.1.parse().ok()?);
        let triggers = Triggers::listen(pid, settings, notify);
        Some(Recording {
            settings,
            spool,
            path: path.into(),
            pid,
            triggers,
            handled: 0,
            claimed: None,
            saved_until: None,
        })
    }

    pub fn is_running(&self) -> bool {
        !self.spool.is_abandoned()
    }

    pub fn frames(&self) -> u32 {
        self.spool.status().frames.load(Acquire)
    }

    pub fn has_rendered(&self) -> bool {
        self.spool.status().submits.load(Acquire) > 0 || self.frames() > 0
    }

    fn segment(&self, index: u32) -> PathBuf {
        self.claimed.clone().unwrap_or_else(|| self.settings.segment(&self.path, index))
    }

    /// The open segment, and before it the one that a flight recorder also keeps.
    fn live_segments(&self) -> Vec<PathBuf> {
        let opened = self.spool.status().opened.load(Acquire);
        (self.handled.max(opened.saturating_sub(2))..opened).map(|index| self.segment(index)).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.live_segments().iter().filter_map(|path| fs::metadata(path).ok()).map(|file| file.len()).sum()
    }

    pub fn claim(&mut self, name: &Path) {
        if self.claimed.is_none()
            && rustix::fs::renameat_with(CWD, self.segment(0), CWD, name, RenameFlags::NOREPLACE).is_ok()
        {
            self.claimed = Some(name.into());
        }
    }

    pub fn has_claimed(&self) -> bool {
        self.claimed.is_some()
    }

    pub fn tend(&mut self, names: &mut Names, notify: &mut dyn FnMut(Notice)) {
        let is_running = self.is_running();
        let triggered = self.triggers.tend(self.spool.status(), is_running);
        let asked = self.spool.status().save.load(Acquire);
        let count = if asked == 0 { triggered } else { Some(u32::MAX) };
        if let (When::Last { .. }, Some(count)) = (self.settings.when, count) {
            self.save_flight(count, asked == SAVE_WITH_TAIL, names, notify);
        }
        while self.handled < self.spool.status().closed.load(Acquire) {
            let segment = self.segment(self.handled);
            self.handled += 1;
            // The program may have discarded it.
            if segment.exists() {
                self.save(&[segment], None, names, notify);
            }
        }
    }

    fn save_flight(&mut self, count: u32, whole_tail: bool, names: &mut Names, notify: &mut dyn FnMut(Notice)) {
        // The program starts no new segment while this is set, which would drop the frames that are wanted.
        self.spool.status().save.fetch_max(1, SeqCst);
        let (frames, began) = (self.frames(), Instant::now());
        let has_caught_up =
            || self.live_segments().iter().filter_map(|path| outline(path)).any(|one| one.last_ended_frame >= frames);
        while !has_caught_up() && self.is_running() && began.elapsed() < CATCH_UP {
            std::thread::sleep(POLL);
        }
        // Links keep the segments from being deleted under us.
        let link = |path: &PathBuf| {
            Some(path.with_extension("held"))
                .filter(|held| fs::hard_link(path, held).or_else(|_| fs::copy(path, held).map(drop)).is_ok())
        };
        let held: Vec<PathBuf> = self.live_segments().iter().filter_map(link).collect();
        self.spool.status().save.store(0, Release);
        std::thread::sleep(CHECKSUM_DELAY);
        if !self.is_running() {
            self.recover(false);
        }
        let ends: Vec<_> = held
            .iter()
            .filter_map(|path| outline(path))
            .map(|one| (one.frames().first, one.last_ended_frame))
            .collect();
        let range = ends
            .first()
            .zip(ends.iter().map(|end| end.1).max())
            .map(|(oldest, last)| (oldest.0, last.min(frames)))
            .map(|(oldest, last)| FrameRange { first: oldest.max(last.saturating_sub(count.saturating_sub(1))), last });
        self.save(&held, range.filter(|range| !whole_tail && range.first <= range.last), names, notify);
    }

    /// Makes one capture of segments, which are used up. With no range, it holds all that they do.
    fn save(
        &mut self,
        segments: &[PathBuf],
        frames: Option<FrameRange>,
        names: &mut Names,
        notify: &mut dyn FnMut(Notice),
    ) {
        let Some((first, rest)) = segments.split_first() else { return };
        let trimmed = first.with_extension("trimmed");
        let trim = Trim {
            continuation: rest.first().map(Into::into),
            frames,
            whole_tail: frames.is_none(),
            output: trimmed.clone().into(),
        };
        let is_safe = match Replayer::default().ask(first, Query::Trim(trim), &mut |_, _: &[u8]| Ok(())) {
            Ok(()) => {
                self.publish(&trimmed, names, notify);
                true
            }
            Err(failure) => {
                notify(Notice::Message(format!(
                    "warning: a capture is kept as it was recorded, because it cannot be made smaller: {failure}"
                )));
                let _ = fs::remove_file(&trimmed);
                false
            }
        };
        for segment in segments {
            if is_safe || outline(segment).is_none() {
                let _ = fs::remove_file(segment);
            } else {
                self.publish(segment, names, notify);
            }
        }
    }

    fn publish(&mut self, file: &Path, names: &mut Names, notify: &mut dyn FnMut(Notice)) {
        match names.publish(file) {
            Ok(saved) => {
                let list = File::options().create(true).append(true).open(settings::saved_list(&self.path));
                let _ = list
                    .and_then(|mut list| list.write_all(&[saved.path.as_os_str().as_encoded_bytes(), &[0]].concat()));
                self.saved_until = Some(saved.frames.last);
                self.triggers.answer(&saved);
                notify(Notice::Saved(saved));
            }
            Err(cause) => {
                let rescued =
                    Some(file.with_extension(framelens_file::EXTENSION)).filter(|name| fs::rename(file, name).is_ok());
                notify(Notice::Message(format!(
                    "error: a capture cannot be given its name ({cause}), and is kept as {}",
                    rescued.as_deref().unwrap_or(file).display()
                )));
            }
        }
    }

    /// Saves what the process left in its spool. On a full disk this fails as the process did, and the file stays
    /// as it was: readable and incomplete.
    fn recover(&self, exited: bool) {
        if let Some(open) =
            self.live_segments().pop().and_then(|path| File::options().read(true).write(true).open(path).ok())
        {
            let _ = self.spool.recover(open, exited);
        }
    }

    pub fn finish(
        mut self,
        is_wanted: bool,
        has_exited: &dyn Fn(u32) -> bool,
        names: &mut Names,
        notify: &mut dyn FnMut(Notice),
    ) {
        if !self.is_running() {
            self.recover(has_exited(self.pid));
        }
        let (segments, frames) = (self.live_segments(), self.frames());
        let last = segments.last().and_then(|path| outline(path));
        let crashed = last.as_ref().is_none_or(|last| !last.complete);
        match self.settings.when {
            _ if !is_wanted => {}
            When::Always if last.is_some() => return self.publish(&segments[0], names, notify),
            When::Always => {}
            When::Last { save_at_exit, .. } => {
                let is_news = self.saved_until.is_none_or(|saved| saved < frames) || crashed;
                if save_at_exit && is_news || self.spool.status().save_at_exit.load(Acquire) != 0 {
                    self.save(&segments, None, names, notify);
                }
            }
            when => match last
                .filter(|last| last.starts_late || matches!(when, When::Frames { first: 1, .. }) && self.handled == 0)
            {
                // A capture that started after the last frame holds nothing, unless the program died in it.
                Some(last) if last.has_frame_end() || !last.starts_late || crashed => {
                    self.save(&segments, None, names, notify)
                }
                None if !segments.is_empty() => notify(Notice::Message(
                    "warning: a capture is lost: the program died before its keyframe had been saved".into(),
                )),
                _ => {}
            },
        }
        let opened = self.spool.status().opened.load(Acquire);
        (opened.saturating_sub(3)..opened)
            .for_each(|index| drop(fs::remove_file(self.settings.segment(&self.path, index))));
    }
}
