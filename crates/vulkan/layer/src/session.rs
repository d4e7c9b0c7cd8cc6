//! Vulkan's part of a process's recording, from its first instance to its exit.

use crate::captures;
use crate::recorder::Recorder;
use framelens_file::settings::{Api, Settings};
use framelens_recorder::{Described, GraphicsCall, Layer, PageWatcher, Schedule, Slot, Stream};
use framelens_vulkan_api::schema;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

pub type Session = framelens_recorder::Session<Vulkan>;

pub struct Vulkan {
    pub described: Described,
    /// How many of the program's threads are blocked in a wait.
    pub waiters: AtomicU32,
}

/// Whether the caller is a GL driver, whose own use of Vulkan nobody has asked for.
pub fn serves_another_api() -> bool {
    GraphicsCall::is_under_way() && !framelens_recorder::settings().is_ok_and(|asked| asked.api == Some(Api::Vulkan))
}

impl Layer for Vulkan {
    const API: Api = Api::Vulkan;
    type Recorder = Recorder;

    fn slot() -> &'static Slot<Self> {
        static SLOT: Slot<Vulkan> = Slot::empty();
        &SLOT
    }

    fn open(settings: &Settings, stream: Stream, watcher: Option<Arc<PageWatcher>>) -> (Self, Recorder) {
        let shared = Vulkan { described: Described::new(schema()), waiters: AtomicU32::new(0) };
        (shared, Recorder::new(settings, stream, watcher))
    }

    fn parts(recorder: &mut Recorder) -> (&mut Schedule, &mut Stream) {
        (&mut recorder.schedule, &mut recorder.stream)
    }

    fn step(session: &Session) {
        // SAFETY: the session holds only live devices, and locks their queues before using them.
        unsafe { captures::step(session, false) }
    }

    fn end_frame(session: &Session) {
        // SAFETY: as in `step`.
        unsafe { captures::end_frame(session) }
    }

    fn close_if_due(session: &Session) {
        // SAFETY: as in `step`.
        unsafe { captures::close_if_due(session) }
    }
}
