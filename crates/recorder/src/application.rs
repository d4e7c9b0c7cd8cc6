//! Captures that the program asks for itself, through RenderDoc's in-application API or through labels.
//!
//! The in-application API names no graphics API, so it acts on every session. What is asked before a session exists
//! waits for it.

use crate::renderdoc::Tool;
use crate::{Schedule, Stream, warn};
use framelens_file::settings::{Settings, When};
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};

/// How long a program that asks for a capture's path waits for the keeper to save it.
const SAVE_PATIENCE: Duration = Duration::from_secs(60);

/// A session of any API.
pub(crate) trait Capturing: Sync {
    fn is_of_this_process(&self) -> bool;
    fn settings(&self) -> &Settings;
    fn reach(&self, work: &mut dyn FnMut(&mut Schedule, &mut Stream));
    fn step(&self);
    fn end_frame(&self);
    fn close_if_due(&self);
    fn finish(&self);
}

static SESSIONS: Mutex<Vec<&'static dyn Capturing>> = Mutex::new(Vec::new());
/// Between the program's begin and end: how much work each session had done at the begin.
static BEGUN: Mutex<Option<Vec<u64>>> = Mutex::new(None);
/// The most frames that a trigger has asked for while nothing had rendered.
static EARLY_TRIGGER: AtomicU32 = AtomicU32::new(0);
/// The captures that the program has ended. The keeper may not have saved them all yet.
static ENDED: AtomicU32 = AtomicU32::new(0);

/// In the order in which they started.
pub(crate) fn sessions() -> Vec<&'static dyn Capturing> {
    // The lock is held for an instant, unless a signal or a `fork` came in that instant.
    let all = SESSIONS.try_lock_for(Duration::from_secs(2));
    all.iter().flat_map(|all| all.iter().copied()).filter(|session| session.is_of_this_process()).collect()
}

fn ask<T: Default>(session: &dyn Capturing, mut work: impl FnMut(&mut Schedule, &mut Stream) -> T) -> T {
    let mut answer = T::default();
    session.reach(&mut |schedule, stream| answer = work(schedule, stream));
    answer
}

fn work_done(session: &dyn Capturing) -> u64 {
    ask(session, |_, stream| stream.status().submits.load(Ordering::Acquire) + u64::from(stream.frames()))
}

fn has_rendered() -> bool {
    sessions().into_iter().any(|session| work_done(session) > 0)
}

fn trigger(session: &dyn Capturing, frames: u32) {
    ask(session, |schedule, stream| schedule.trigger(0, frames, stream));
}

pub(crate) fn join(session: &'static dyn Capturing) {
    if let frames @ 1.. = EARLY_TRIGGER.load(Ordering::Relaxed)
        && !has_rendered()
    {
        trigger(session, frames);
        session.step();
    }
    SESSIONS.lock().push(session);
    if BEGUN.lock().is_some() {
        begin(session);
    }
}

fn is_begun(session: &dyn Capturing) -> bool {
    ask(session, |schedule, _| schedule.in_application)
}

pub(crate) fn begin(session: &dyn Capturing) {
    if ask(session, |schedule, _| std::mem::replace(&mut schedule.in_application, true)) {
        warn("the program began a capture inside another, which goes on");
    }
    session.step();
}

pub(crate) fn end(session: &dyn Capturing, keep: bool) -> bool {
    if !is_begun(session) {
        warn("the program ended a capture that it had not begun");
        return false;
    }
    if keep {
        session.end_frame();
    }
    let ended = ask(session, |schedule, stream| schedule.end_in_application(keep, stream));
    session.close_if_due();
    let gives_file = ended && keep && session.settings().when != When::Always;
    ENDED.fetch_add(gives_file.into(), Ordering::Relaxed);
    ended
}

/// Of several sessions, only those that have worked since the begin give a file.
fn end_all(keep: bool) -> bool {
    let (at_begin, sessions) = (BEGUN.lock().take(), sessions());
    let mut begun: Vec<(bool, u64, &dyn Capturing)> = Vec::new();
    for (index, &session) in sessions.iter().enumerate().filter(|(_, session)| is_begun(**session)) {
        let (before, now) = (at_begin.as_ref().and_then(|work| work.get(index).copied()), work_done(session));
        begun.push((now > before.unwrap_or(0), now, session));
    }
    if begun.is_empty() && at_begin.is_some() && sessions.is_empty() {
        warn("the program ended a capture before it had used a graphics API");
    } else if begun.is_empty() {
        warn("the program ended a capture that it had not begun");
    }
    begun.sort_by_key(|&(has_worked, work, _)| std::cmp::Reverse((has_worked, work)));
    let mut ended = false;
    for (place, (has_worked, _, session)) in begun.into_iter().enumerate() {
        let is_wanted = has_worked || place == 0;
        ended |= end(session, keep && is_wanted) && is_wanted;
    }
    ended
}

/// Each with its time of writing, oldest first.
fn saved() -> Vec<(PathBuf, SystemTime)> {
    let sessions = sessions();
    let paths = sessions.iter().flat_map(|&session| ask(session, |_, stream| stream.saved_captures()));
    let time = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
    let mut saved: Vec<_> = paths.map(|path| (time(&path), path)).map(|(time, path)| (path, time)).collect();
    if sessions.len() > 1 {
        saved.sort_by_key(|&(_, time)| time);
    }
    saved
}

pub struct EverySession;

impl Tool for EverySession {
    fn begin() {
        let sessions = sessions();
        let work = sessions.iter().map(|&session| work_done(session)).collect();
        BEGUN.lock().get_or_insert(work);
        sessions.into_iter().for_each(begin);
    }

    fn end() -> bool {
        end_all(true)
    }

    fn discard() -> bool {
        end_all(false)
    }

    fn is_capturing() -> bool {
        let sessions = sessions();
        sessions.is_empty() && BEGUN.lock().is_some()
            || sessions.into_iter().any(|session| ask(session, |schedule, _| schedule.is_capturing()))
    }

    fn trigger(frames: u32) {
        let is_early = !has_rendered();
        if is_early {
            EARLY_TRIGGER.fetch_max(frames, Ordering::Relaxed);
        }
        let wanted = sessions().into_iter().filter(|&session| is_early || work_done(session) > 0);
        wanted.for_each(|session| trigger(session, frames));
    }

    fn capture_count() -> u32 {
        ENDED.load(Ordering::Relaxed).max(saved().len() as u32)
    }

    fn capture(index: u32) -> Option<(PathBuf, u64)> {
        let began = Instant::now();
        while index < Self::capture_count() && saved().len() <= index as usize && began.elapsed() < SAVE_PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
        let (path, time) = saved().into_iter().nth(index as usize)?;
        Some((path, time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs()))
    }
}
