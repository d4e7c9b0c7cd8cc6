//! One process's recording, from its first instance to its exit.

use crate::recorder::Recorder;
use framelens_file::settings::{Settings, Tracking};
use framelens_recorder::{Described, PageWatcher, Stream, process_generation, warn};
use framelens_schema::Malformed;
use framelens_vulkan_api::schema;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::time::Duration;

pub struct Session {
    pub settings: Settings,
    pub described: Described,
    /// How many of the program's threads are blocked in a wait.
    pub waiters: AtomicU32,
    recorder: Mutex<Recorder>,
    generation: u32,
}

static CURRENT: AtomicPtr<Session> = AtomicPtr::new(std::ptr::null_mut());

/// Runs after the program's own exit handlers and destructors, which may still make calls.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_UNLOAD: extern "C" fn() = finish;

extern "C" fn finish() {
    // The program may be exiting from a signal handler that interrupted us. The host then saves the rest.
    if let Some(mut recorder) =
        Session::current().and_then(|session| session.recorder.try_lock_for(Duration::from_secs(2)))
    {
        recorder.stream.finish();
    }
}

impl Session {
    /// The session of this process. The child of a `fork` does not share its parent's.
    pub fn current() -> Option<&'static Session> {
        // SAFETY: the pointer is null or a leaked session.
        unsafe { CURRENT.load(Ordering::Acquire).as_ref() }.filter(|session| session.generation == process_generation())
    }

    pub fn start() -> Option<&'static Session> {
        static FAILED: Mutex<bool> = Mutex::new(false);
        let mut failed = FAILED.lock();
        if Self::current().is_none() && !*failed {
            match catch_unwind(Self::open).unwrap_or_else(|_| Err("an internal error".into())) {
                Ok(session) => CURRENT.store(Box::into_raw(Box::new(session)), Ordering::Release),
                Err(cause) => {
                    warn(&format!("this program is not being recorded: {cause}"));
                    *failed = true;
                }
            }
        }
        Self::current()
    }

    fn open() -> Result<Session, String> {
        let settings = framelens_recorder::settings()?;
        let watcher = (settings.tracking == Tracking::Pages).then(PageWatcher::new).flatten().map(Arc::new);
        let tracking = if watcher.is_some() { "pages" } else { "compare" };
        let stream = Stream::start(&settings, "vulkan", tracking).map_err(|cause| cause.to_string())?;
        let (recorder, described) = (Mutex::new(Recorder::new(&settings, stream, watcher)), Described::new(schema()));
        Ok(Session { settings, described, waiters: AtomicU32::new(0), recorder, generation: process_generation() })
    }

    /// Runs our work under the lock that orders the stream. A fault in it stops the recording, not the program.
    ///
    /// Calls go on being followed after that, because the program's mapped memory depends on it.
    pub fn record<T>(&self, work: impl FnOnce(&mut Recorder) -> Result<T, Malformed>) -> Option<T> {
        let mut recorder = self.recorder.lock();
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut recorder)));
        let outcome = outcome.unwrap_or_else(|_| Err(Malformed("an internal error".into())));
        outcome.inspect_err(|cause| recorder.stream.stop(&cause.0)).ok()
    }

    /// Whether the lock can be had soon. At exit, this thread itself may be holding it.
    pub fn is_responsive(&self) -> bool {
        self.recorder.try_lock_for(Duration::from_secs(2)).is_some()
    }
}
