//! One of the program's contexts. Its calls gather in a log of its own, which needs no lock of the session's.

use crate::client_arrays::ClientArrays;
use crate::drawables::Surfaces;
use crate::pictures::Pictures;
use crate::session::Session;
use framelens_file::Head;
use framelens_gl_api::{Call, Command, Kind};
use framelens_gl_driver::Driver;
use framelens_gl_state::{Id, Key};
use framelens_recorder::{GraphicsCall, thread_number};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

const FULL_LOG: usize = 32 << 10;
const MAX_KEPT_BYTES: usize = 32 << 20;

/// It is locked for the length of each call, so whoever locks them all has stopped the program's GL.
pub type SharedContext = Arc<Mutex<Context>>;

pub struct Context {
    pub session: &'static Session,
    pub id: Id,
    pub group: Id,
    pub driver: Driver,
    pub surfaces: Surfaces,
    /// Calls that are not in the stream yet.
    pub log: Vec<u8>,
    /// While a display list is compiled: where the calls in the log start that the state has not seen.
    pub compiling: Option<usize>,
    /// The unpack state that the list has last been told of.
    pub list_unpack: Vec<(u32, i32)>,
    /// Between `glBegin` and `glEnd`, where the driver answers no query.
    pub in_primitive: bool,
    /// A keyframe may have missed this context, its share group or its drawable.
    pub may_be_awaited: bool,
    pub arrays: ClientArrays,
    pub pictures: Pictures,
    pub draw_framebuffer: u32,
    /// The framebuffer that was last drawn to, unless its picture has been taken since.
    pub last_target: Option<u32>,
    /// Counts draws and other work, and how much of it the stream has been told of.
    pub work: u64,
    pub reported_work: u64,
    /// The latest fence, and the work before it.
    pub last_fence: (u64, u64),
    /// The targets and names of binds that the state has seen, as of a count of deletions.
    pub known_binds: (u32, FxHashSet<(u32, u32)>),
    pub offered: Option<&'static crate::offers::Offered>,
}

thread_local! {
    /// It holds a count of the `Arc`.
    static CURRENT: Cell<*const Mutex<Context>> = const { Cell::new(std::ptr::null()) };
}

/// It lasts until this thread next calls [`set_current`].
#[inline]
pub unsafe fn current<'a>() -> Option<&'a Mutex<Context>> {
    CURRENT.get().as_ref()
}

pub fn set_current(context: Option<SharedContext>) {
    let before = CURRENT.replace(context.map_or(std::ptr::null(), Arc::into_raw));
    // SAFETY: the pointer came from `into_raw` here.
    (!before.is_null()).then(|| unsafe { Arc::from_raw(before) });
}

/// For calls that do not come through GL. From inside a GL call, as in a debug callback, there is no context to be had.
pub fn with_current(work: impl FnOnce(Option<&mut Context>)) {
    let inside = GraphicsCall::enter();
    // SAFETY: nothing that `work` calls makes another context current.
    work(inside.as_ref().and_then(|_| unsafe { current() }).map(Mutex::lock).as_deref_mut());
}

impl Context {
    pub fn new(session: &'static Session, id: Id, group: Id, driver: Driver) -> Self {
        Context {
            session,
            id,
            group,
            driver,
            surfaces: Surfaces::default(),
            log: Vec::new(),
            compiling: None,
            list_unpack: Vec::new(),
            in_primitive: false,
            may_be_awaited: false,
            arrays: ClientArrays::default(),
            pictures: Pictures::default(),
            draw_framebuffer: 0,
            last_target: None,
            work: 0,
            reported_work: 0,
            last_fence: (0, 0),
            known_binds: Default::default(),
            offered: None,
        }
    }

    /// Whether anything needs every call.
    #[inline]
    pub fn keeps_calls(&self) -> bool {
        self.compiling.is_some() || self.session.is_recording.load(Relaxed)
    }

    /// Whether calls of ours would act at once, and not fail or go into a list.
    pub fn is_at_rest(&self) -> bool {
        !self.in_primitive && self.compiling.is_none()
    }

    pub fn buffer_key(&self, name: u32) -> Key {
        Key { scope: self.group, kind: Kind::Buffer, name }
    }

    #[inline]
    pub fn describe(&self, command: Command) {
        if !self.session.describes(command) && self.session.is_recording.load(Relaxed) {
            self.session.record(|recorder| {
                recorder.describe(self.session, command);
                Ok(())
            });
        }
    }

    /// Appends a call of ours.
    pub fn add(&mut self, call: &Call) {
        if self.keeps_calls() {
            self.describe(call.command);
            call.append_to(&mut self.log);
        }
    }

    /// Shows the state the calls from a place in the log on. Those of a display list wait for the flush.
    pub fn follow_from(&mut self, start: usize) {
        if self.compiling.is_none() {
            self.session.record(|recorder| {
                Call::all_in(&self.log[start..]).try_for_each(|call| recorder.state.apply(self.id, &call?))
            });
        }
    }

    #[inline]
    pub fn flush_if_due(&mut self) {
        if self.log.len() >= FULL_LOG || self.session.has_several_contexts.load(Relaxed) {
            self.flush();
        }
    }

    #[inline]
    pub fn count_work(&mut self) {
        self.work += 1;
        // Two threads may count as one, and nobody needs the exact number.
        let submits = &self.session.status.submits;
        submits.store(submits.load(Relaxed) + 1, Release);
    }

    /// Makes sure that the log outlives a crash.
    #[inline]
    pub fn secure(&mut self) {
        let is_alone = !self.session.has_several_contexts.load(Relaxed) && self.compiling.is_none();
        if !(is_alone && self.session.status.tail.extend_to(&self.log, || (thread_number(), self.id))) {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if self.arrays.holds_log() || self.log.is_empty() && self.work == self.reported_work {
            return;
        }
        self.session.record(|recorder| {
            recorder.schedule.has_work |= self.work != self.reported_work;
            self.session.status.tail.clear();
            if !self.log.is_empty() {
                recorder.stream.append(&Head::Commands { thread: thread_number(), owner: self.id }, &self.log);
            }
            let unseen = self.compiling.map_or(&[][..], |start| &self.log[start..]);
            Call::all_in(unseen).try_for_each(|call| recorder.state.apply(self.id, &call?))
        });
        (self.reported_work, self.compiling) = (self.work, self.compiling.map(|_| 0));
        self.log.clear();
        self.log.shrink_to(MAX_KEPT_BYTES);
    }
}
