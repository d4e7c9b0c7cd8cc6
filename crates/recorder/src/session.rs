//! One process's recording of one API, from its first use to the exit.

use crate::application::{self, Capturing};
use crate::{PageWatcher, Schedule, Stream, process_generation, warn};
use framelens_file::settings::{Api, Settings, Tracking};
use framelens_schema::Malformed;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::time::Duration;

/// The program may be exiting from a signal handler that interrupted us. The keeper then saves the rest.
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

/// An API's part of a session: what its threads share without the lock.
///
/// The functions that take a session are called without the lock, from any of the program's threads.
pub trait Layer: Sized + Send + Sync + 'static {
    const API: Api;
    /// What lies under the lock.
    type Recorder: Send;

    fn slot() -> &'static Slot<Self>;
    fn open(settings: &Settings, stream: Stream, watcher: Option<Arc<PageWatcher>>) -> (Self, Self::Recorder);
    fn parts(recorder: &mut Self::Recorder) -> (&mut Schedule, &mut Stream);
    /// Does whatever the schedule says is due.
    fn step(session: &Session<Self>);
    /// Ends the frame where the program stands, unless it has only just begun.
    fn end_frame(session: &Session<Self>);
    /// Closes the segment now, if that is what would be due before the next work.
    fn close_if_due(session: &Session<Self>);
    /// Puts what it still holds into the stream, as the process exits.
    fn flush(_session: &Session<Self>) {}
}

pub struct Session<L: Layer> {
    pub settings: Settings,
    layer: L,
    recorder: Mutex<L::Recorder>,
    generation: u32,
}

/// Where an API's session is kept. Each layer has one in a static.
pub struct Slot<L: Layer> {
    current: AtomicPtr<Session<L>>,
    /// Another API was asked for, or the session could not start.
    is_refused: AtomicBool,
    starting: Mutex<()>,
}

impl<L: Layer> Slot<L> {
    pub const fn empty() -> Self {
        Slot {
            current: AtomicPtr::new(std::ptr::null_mut()),
            is_refused: AtomicBool::new(false),
            starting: Mutex::new(()),
        }
    }
}

/// Runs after the program's own exit handlers and destructors, which may still make calls.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_UNLOAD: extern "C" fn() = {
    extern "C" fn finish() {
        application::sessions().iter().for_each(|session| session.finish());
    }
    finish
};

impl<L: Layer> Session<L> {
    /// The session of this process. The child of a `fork` does not share its parent's.
    #[inline]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: the pointer is null or a leaked session.
        unsafe { L::slot().current.load(Ordering::Acquire).as_ref() }.filter(|session| session.is_of_this_process())
    }

    /// Nothing if this API is not to be recorded. After the first time it is as cheap as [`Session::current`].
    #[inline]
    pub fn start() -> Option<&'static Self> {
        Self::current().or_else(|| (!L::slot().is_refused.load(Ordering::Relaxed)).then(Self::start_once)?)
    }

    #[cold]
    fn start_once() -> Option<&'static Self> {
        let slot = L::slot();
        let starting = slot.starting.lock();
        if Self::current().is_some() || slot.is_refused.load(Ordering::Relaxed) {
            return Self::current();
        }
        let opened = catch_unwind(Self::open).unwrap_or_else(|_| Err("an internal error".into()));
        let opened = opened.inspect_err(|cause| warn(&format!("this program is not being recorded: {cause}")));
        let Ok(Some(session)) = opened else {
            slot.is_refused.store(true, Ordering::Relaxed);
            return None;
        };
        let session: &'static Self = Box::leak(Box::new(session));
        slot.current.store(std::ptr::from_ref(session).cast_mut(), Ordering::Release);
        drop(starting);
        application::join(session);
        Some(session)
    }

    fn open() -> Result<Option<Self>, String> {
        let settings = crate::settings()?;
        if settings.api.is_some_and(|asked| asked != L::API) {
            return Ok(None);
        }
        let watcher = (settings.tracking == Tracking::Pages).then(PageWatcher::new).flatten().map(Arc::new);
        let tracking = if watcher.is_some() { "pages" } else { "compare" };
        let stream = Stream::start(&settings, L::API.name(), tracking).map_err(|cause| cause.to_string())?;
        let (layer, recorder) = L::open(&settings, stream, watcher);
        Ok(Some(Session { settings, layer, recorder: Mutex::new(recorder), generation: process_generation() }))
    }

    /// Runs our work under the lock that orders the stream. A fault in it stops the recording, not the program.
    ///
    /// Calls go on being followed after that, because the program's mapped memory depends on it.
    pub fn record<T>(&self, work: impl FnOnce(&mut L::Recorder) -> Result<T, Malformed>) -> Option<T> {
        let mut recorder = self.recorder.lock();
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut recorder)));
        let outcome = outcome.unwrap_or_else(|_| Err(Malformed("an internal error".into())));
        outcome.inspect_err(|cause| L::parts(&mut recorder).1.stop(&cause.0)).ok()
    }

    /// Whether the lock can be had soon. At exit, this thread itself may be holding it.
    pub fn is_responsive(&self) -> bool {
        self.recorder.try_lock_for(EXIT_PATIENCE).is_some()
    }

    /// Starts a capture that the program has asked for.
    pub fn begin_capture(&self) {
        application::begin(self);
    }

    /// Ends it, and says whether there was one.
    pub fn end_capture(&self) -> bool {
        application::end(self, true)
    }
}

impl<L: Layer> std::ops::Deref for Session<L> {
    type Target = L;

    fn deref(&self) -> &L {
        &self.layer
    }
}

impl<L: Layer> Capturing for Session<L> {
    fn is_of_this_process(&self) -> bool {
        self.generation == process_generation()
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn reach(&self, work: &mut dyn FnMut(&mut Schedule, &mut Stream)) {
        self.record(|recorder| {
            let (schedule, stream) = L::parts(recorder);
            work(schedule, stream);
            Ok(())
        });
    }

    fn step(&self) {
        L::step(self);
    }

    fn end_frame(&self) {
        L::end_frame(self);
    }

    fn close_if_due(&self) {
        L::close_if_due(self);
    }

    fn finish(&self) {
        if self.is_responsive() {
            L::flush(self);
        }
        if let Some(mut recorder) = self.recorder.try_lock_for(EXIT_PATIENCE) {
            L::parts(&mut recorder).1.finish();
        }
    }
}
