//! Captures that the program asks for itself, through RenderDoc's in-application API or through labels.

use crate::captures;
use crate::session::Session;
use framelens_recorder::renderdoc::{self, Tool};
use framelens_recorder::warn;
use std::ffi::{c_int, c_void};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};

/// How long a program that asks for a capture's path waits for the keeper to save it.
const SAVE_PATIENCE: Duration = Duration::from_secs(60);

/// The captures that the program has ended. The keeper may not have saved them all yet.
static ENDED: AtomicU32 = AtomicU32::new(0);

pub unsafe fn begin(session: &Session) {
    let was_begun = session.record(|recorder| Ok(std::mem::replace(&mut recorder.schedule.in_application, true)));
    if was_begun == Some(true) {
        warn("the program began a capture inside another, which goes on");
    }
    captures::step(session, false);
}

pub unsafe fn end(session: &Session, keep: bool) -> bool {
    if session.record(|recorder| Ok(recorder.schedule.in_application)) != Some(true) {
        warn("the program ended a capture that it had not begun");
        return false;
    }
    if keep {
        captures::end_frame(session);
    }
    let ended =
        session.record(|recorder| Ok(recorder.schedule.end_in_application(keep, &mut recorder.stream))) == Some(true);
    captures::close_if_due(session);
    let gives_file = ended && keep && session.settings.when != framelens_file::settings::When::Always;
    ENDED.fetch_add(gives_file.into(), Ordering::Relaxed);
    ended
}

fn saved() -> Vec<PathBuf> {
    Session::current()
        .and_then(|session| session.record(|recorder| Ok(recorder.stream.saved_captures())))
        .unwrap_or_default()
}

struct Framelens;

impl Tool for Framelens {
    fn begin() {
        // SAFETY: the session holds only live devices, and locks their queues before using them.
        Session::start().into_iter().for_each(|session| unsafe { begin(session) });
    }

    fn end() -> bool {
        // SAFETY: as in `begin`.
        Session::start().is_some_and(|session| unsafe { end(session, true) })
    }

    fn discard() -> bool {
        // SAFETY: as in `begin`.
        Session::start().is_some_and(|session| unsafe { end(session, false) })
    }

    fn is_capturing() -> bool {
        Session::current().and_then(|session| session.record(|recorder| Ok(recorder.schedule.is_capturing())))
            == Some(true)
    }

    fn trigger(frames: u32) {
        Session::start().and_then(|session| {
            session.record(|recorder| {
                recorder.schedule.trigger(0, frames, &recorder.stream);
                Ok(())
            })
        });
    }

    fn capture_count() -> u32 {
        ENDED.load(Ordering::Relaxed).max(saved().len() as u32)
    }

    fn capture(index: u32) -> Option<(PathBuf, u64)> {
        let began = Instant::now();
        while index < Self::capture_count() && saved().len() <= index as usize && began.elapsed() < SAVE_PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
        let path = saved().into_iter().nth(index as usize)?;
        let time =
            path.metadata().and_then(|file| file.modified()).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Some((path, time.as_secs()))
    }
}

/// # Safety
/// `out` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn RENDERDOC_GetAPI(version: c_int, out: *mut *const c_void) -> c_int {
    renderdoc::get_api::<Framelens>(version, out)
}
