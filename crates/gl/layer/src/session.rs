//! OpenGL's part of a process's recording, from its first context to its exit.

use crate::recorder::Recorder;
use crate::{captures, context};
use framelens_file::settings::{Api, Settings};
use framelens_file::spool::Status;
use framelens_gl_api::{COMMAND_COUNT, Command};
use framelens_recorder::{Layer, PageWatcher, Schedule, Slot, Stream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

pub type Session = framelens_recorder::Session<OpenGl>;

/// What threads read without the lock.
pub struct OpenGl {
    pub status: &'static Status,
    /// A segment is open.
    pub is_recording: AtomicBool,
    /// Which commands the open segment defines.
    pub described: Box<[AtomicBool]>,
    /// More than one context is current, so calls enter the stream one by one to keep their order.
    pub has_several_contexts: AtomicBool,
    /// Changes whenever a name may have come to mean another object.
    pub deletions: AtomicU32,
    /// How many mappings the program writes and reads in memory of ours.
    pub mirrors: AtomicUsize,
}

impl OpenGl {
    #[inline]
    pub fn describes(&self, command: Command) -> bool {
        self.described[command as usize].load(Relaxed)
    }
}

pub fn unrecorded(session: &Session, what: String) {
    session.record(|recorder| {
        recorder.stream.unrecorded(&what);
        Ok(())
    });
}

impl Layer for OpenGl {
    const API: Api = Api::Gl;
    type Recorder = Recorder;

    fn slot() -> &'static Slot<Self> {
        static SLOT: Slot<OpenGl> = Slot::empty();
        &SLOT
    }

    fn open(settings: &Settings, stream: Stream, watcher: Option<Arc<PageWatcher>>) -> (Self, Recorder) {
        let recorder = Recorder::new(settings, stream, watcher);
        let shared = OpenGl {
            status: recorder.stream.lasting_status(),
            is_recording: recorder.stream.is_recording().into(),
            described: (0..COMMAND_COUNT).map(|_| false.into()).collect(),
            has_several_contexts: false.into(),
            deletions: 0.into(),
            mirrors: 0.into(),
        };
        (shared, recorder)
    }

    fn parts(recorder: &mut Recorder) -> (&mut Schedule, &mut Stream) {
        (&mut recorder.schedule, &mut recorder.stream)
    }

    fn step(session: &Session) {
        // SAFETY: the context, if there is one, is this thread's current one.
        context::with_current(|context| unsafe { captures::step(session, context) });
    }

    fn end_frame(session: &Session) {
        Self::flush(session);
        // SAFETY: as in `step`.
        context::with_current(|context| unsafe { captures::end_frame(session, context) });
    }

    fn close_if_due(session: &Session) {
        Self::step(session);
    }

    fn flush(session: &Session) {
        let contexts = session.record(|recorder| Ok(recorder.contexts.values().cloned().collect::<Vec<_>>()));
        contexts.iter().flatten().filter_map(|context| context.try_lock()).for_each(|mut context| context.flush());
        session.record(|recorder| {
            crate::loading::name_called_functions(&mut recorder.stream);
            Ok(())
        });
    }
}
