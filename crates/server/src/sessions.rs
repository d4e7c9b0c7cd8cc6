//! The captures that are open, each with its replay processes and what it has in memory.

use crate::api::{FrameTimes, ReplayContext};
use crate::lane::Lane;
use crate::library::Contents;
use crate::machines::Contexts;
use crate::measurements::Background;
use crate::stream::{Source, Streams};
use framelens_query::{Failure, FailureKind};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const KEPT_OPEN: usize = 3;
/// A capture that is answering is never closed, so for a while there may be more.
const MAX_OPEN: usize = 8;

pub struct Session {
    pub path: PathBuf,
    identity: u64,
    context: ReplayContext,
    pub views: Lane,
    pub streams: Streams,
    times: OnceLock<Result<FrameTimes, Failure>>,
}

impl Session {
    pub fn frame_times(&self) -> Result<&FrameTimes, Failure> {
        self.times.get_or_init(|| FrameTimes::read(&self.path)).as_ref().map_err(Failure::clone)
    }

    fn close(&self) {
        self.views.close();
        self.streams.close();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.close();
    }
}

pub struct Sessions {
    contexts: Arc<Contexts>,
    background: Arc<Background>,
    /// The least recently used first.
    open: Mutex<Vec<Arc<Session>>>,
}

impl Sessions {
    pub fn on(contexts: &Arc<Contexts>, background: Arc<Background>) -> Self {
        Sessions { contexts: Arc::clone(contexts), background, open: Mutex::default() }
    }

    pub fn open(&self, path: &Path, contents: &Contents) -> Result<Arc<Session>, Failure> {
        // Declared before the lock, so that the wait for their processes comes after it.
        let mut closing = Vec::new();
        let mut open = self.open.lock();
        let context = self.contexts.of(path);
        let is_outdated = |one: &Session| one.identity != contents.identity || one.context != context;
        closing.extend(open.extract_if(.., |one| one.path == path && is_outdated(one)));
        let found = open.iter().position(|one| one.path == path).map(|index| open.remove(index));
        let excess = (open.len() + 1).saturating_sub(KEPT_OPEN);
        closing.extend(open.extract_if(.., |one| Arc::strong_count(one) == 1).take(excess));
        if open.len() >= MAX_OPEN {
            return Err(FailureKind::Unsupported.because("8 captures are being replayed already, which is the limit"));
        }
        let session = found.unwrap_or_else(|| {
            let source = Source::new(path, &contents.summary, context.clone());
            Arc::new(Session {
                identity: contents.identity,
                context,
                views: Lane::on(&self.contexts),
                streams: Streams::of(source, Arc::clone(&self.background)),
                times: OnceLock::new(),
                path: path.into(),
            })
        });
        open.push(Arc::clone(&session));
        Ok(session)
    }

    pub fn cancel(&self, path: &Path) {
        self.open.lock().iter().for_each(|session| session.views.cancel(path));
    }

    pub fn close(&self, is_meant: impl Fn(&Path) -> bool) {
        let closing: Vec<_> = self.open.lock().extract_if(.., |one| is_meant(&one.path)).collect();
        closing.iter().for_each(|session| session.close());
    }
}
