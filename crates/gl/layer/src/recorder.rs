//! What lies under the session's lock.

use crate::context::SharedContext;
use crate::mapped::Mapped;
use crate::session::OpenGl;
use crate::window_system::Handles;
use framelens_file::Head;
use framelens_file::settings::Settings;
use framelens_gl_api::{Call, Command};
use framelens_gl_state::{Id, Part, State};
use framelens_recorder::{PageWatcher, Schedule, Stream, thread_number};
use framelens_schema::Malformed;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub struct Recorder {
    pub stream: Stream,
    pub schedule: Schedule,
    pub state: State,
    /// Those that have been current, and have not gone.
    pub contexts: BTreeMap<Id, SharedContext>,
    /// What the latest keyframe has missed so far.
    pub awaited: BTreeSet<Part>,
    pub handles: Handles,
    pub mapped: Mapped,
    pub pictures_taken: u64,
}

impl Recorder {
    pub fn new(settings: &Settings, mut stream: Stream, watcher: Option<Arc<PageWatcher>>) -> Self {
        Recorder {
            schedule: Schedule::new(settings, &mut stream),
            stream,
            state: State::default(),
            contexts: BTreeMap::new(),
            awaited: BTreeSet::new(),
            handles: Handles::default(),
            mapped: Mapped::new(watcher),
            pictures_taken: 0,
        }
    }

    /// Puts a command's definition into the stream, unless the open segment has it.
    pub fn describe(&mut self, shared: &OpenGl, command: Command) {
        if self.stream.is_recording() && !shared.described[command as usize].swap(true, Relaxed) {
            self.stream.append(&Head::Definitions, &framelens_gl_api::definitions([command]));
        }
    }

    /// Follows a call and puts it straight into the stream. Its context's own log must have been flushed.
    pub fn add(&mut self, shared: &OpenGl, context: Id, call: &Call) -> Result<(), Malformed> {
        if self.stream.is_recording() {
            let mut log = Vec::new();
            call.append_to(&mut log);
            self.describe(shared, call.command);
            self.stream.append(&Head::Commands { thread: thread_number(), owner: context }, &log);
        }
        self.state.apply(context, call)
    }
}
