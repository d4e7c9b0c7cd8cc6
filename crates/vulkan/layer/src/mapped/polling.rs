//! Keeps coherent memory coherent for a program that spins on it instead of calling Vulkan.

use crate::recorder::Recorder;
use crate::session::Session;
use framelens_file::Head;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// How long a program may go without a submit or a finished wait before we look for it.
const QUIET: Duration = Duration::from_millis(20);
/// Looking takes at most this share of the time.
const DUTY: u32 = 20;

const LOOKS_UNTIL_QUIET: u32 = 25;

#[derive(Default)]
pub struct Polling {
    started: bool,
    stopped: bool,
    active: bool,
    quiet_looks: u32,
}

impl Polling {
    pub fn note_activity(&mut self, session: &'static Session) {
        self.active = true;
        if !std::mem::replace(&mut self.started, true) {
            let _ = framelens_recorder::spawn("framelens-poll", || watch(session));
        }
    }

    pub fn note_progress(&mut self) {
        self.active = true;
    }

    fn has_gone_quiet(&self) -> bool {
        self.quiet_looks >= LOOKS_UNTIL_QUIET && !self.stopped
    }

    pub fn stop(&mut self) {
        self.stopped = true;
    }
}

fn watch(session: &Session) {
    let mut pause = QUIET;
    loop {
        std::thread::sleep(pause);
        // SAFETY: the recorder holds only live devices and their live mappings.
        let took = session.record(|recorder| Ok(unsafe { look(recorder, session) }));
        // A triggered capture ends at the program's next work, which may never come.
        if session.record(|recorder| Ok(recorder.mapped.polling.has_gone_quiet())) == Some(true) {
            // SAFETY: as above.
            unsafe { crate::captures::close_if_due(session) };
        }
        pause = QUIET.max(took.unwrap_or_default() * DUTY);
    }
}

unsafe fn look(recorder: &mut Recorder, session: &Session) -> Duration {
    let (polling, began) = (&mut recorder.mapped.polling, Instant::now());
    let is_quiet = !std::mem::take(&mut polling.active) && !polling.stopped;
    polling.quiet_looks = if is_quiet && session.waiters.load(Ordering::Relaxed) == 0 {
        polling.quiet_looks.saturating_add(1)
    } else {
        0
    };
    if is_quiet && recorder.mapped.pull_unfinished(&recorder.state) && !recorder.state.progress.is_blocked() {
        // The program may now act on what it sees, so a replay must let the GPU get as far.
        recorder.stream.append(&Head::Polled, &[]);
    }
    began.elapsed()
}
