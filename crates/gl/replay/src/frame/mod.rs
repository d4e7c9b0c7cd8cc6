//! A frame as a list of events, and as the steps that run it. It needs no GPU.
//!
//! The two differ, so that a stop between any two steps is harmless: `glBegin` to `glEnd` is one step and so is
//! compiling a list, while a multi-draw or a called list has a step and an event for each of its draws.

mod binds;
mod build;
mod draws;
pub mod immediate;
mod kinds;
mod lists;
mod load;
mod targets;
mod tree;
mod undefined;

pub use draws::{DrawCall, Indirect};
pub use load::Loader;
pub use targets::{default_texture, texture_key, texture_target, window_key};
pub use undefined::Loss;

use crate::{Result, bad_request};
use framelens_gl_api::{Call, Command, Kind, added};
use framelens_gl_state::{Id, Key, List, Object};
use framelens_query::{Draw, EventId, EventKind, EventRange};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Some whole calls of a log.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    /// Zero for the frame's own, and otherwise one more than a display list's place.
    log: u32,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// Calls that are no action.
    Plain,
    Action,
    /// One draw of a multi-draw.
    Part(u32),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub context: Id,
    /// The event that it belongs to or leads up to. What trails the frame's last event has none.
    pub entry: u32,
    pub work: Work,
    /// The client arrays of a draw.
    pub arrays: Span,
    pub calls: Span,
    /// How many steps from this one the event's own call does at once, or zero.
    pub whole: u32,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub context: Id,
    pub command: Command,
    pub kind: EventKind,
    call: Span,
    /// How many steps are done when it is over.
    after: u32,
    pub target: Option<Key>,
    /// As in `GL_TRIANGLES`.
    pub mode: Option<u32>,
    /// Absent where only the GPU knows.
    pub draw: Option<Draw>,
    pub draw_index: Option<u32>,
    /// For a draw or a clear, the first action of its run on one framebuffer.
    run: Option<u32>,
    /// For a group or a pass, the last entry that it holds.
    pub end: Option<u32>,
}

#[derive(Default)]
pub struct Frame {
    pub number: u32,
    /// An event's number is one more than its place.
    pub entries: Vec<Entry>,
    pub steps: Vec<Step>,
    pub labels: FxHashMap<usize, String>,
    /// All that exist at some time in the frame, as they were last.
    pub objects: FxHashMap<Key, Object>,
    pub drawables: BTreeMap<Id, added::Drawable>,
    /// For what is gone by the frame's end, the last position at which it exists.
    pub last_seen: FxHashMap<Key, usize>,
    /// The images that have no contents at the frame's start, and those that lose them at an entry.
    pub losses: Vec<(Option<usize>, Loss)>,
    /// The share group of each context.
    groups: FxHashMap<Id, Id>,
    drawn_to: FxHashSet<Key>,
    log: Vec<u8>,
    lists: Vec<Arc<List>>,
}

impl Span {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl Frame {
    pub fn id(&self, entry: usize) -> EventId {
        EventId { frame: self.number, number: entry as u64 + 1 }
    }

    pub fn entry_at(&self, at: EventId) -> Result<usize> {
        let count = self.entries.len();
        let place = at.number.checked_sub(1).filter(|&place| at.frame == self.number && place < count as u64);
        place.map(|place| place as usize).ok_or_else(|| match count {
            0 => bad_request(format!("there is no event {at}: frame {} has none", self.number)),
            _ => bad_request(format!("there is no event {at}: the frame's last is {}", self.id(count - 1))),
        })
    }

    /// The object that a name stands for in a context.
    pub fn key_in(&self, context: Id, kind: Kind, name: u32) -> Key {
        Key { scope: self.groups.get(&context).filter(|_| kind.is_shared()).copied().unwrap_or(context), kind, name }
    }

    /// The position just after an event.
    pub fn after(&self, entry: usize) -> usize {
        self.entries[entry].after as usize
    }

    /// The position just before an action, which is the place of its step. Other events give [`Frame::after`].
    pub fn before(&self, entry: usize) -> usize {
        self.after(entry) - usize::from(self.entries[entry].kind.is_action())
    }

    /// Of an action.
    pub fn step(&self, entry: usize) -> Option<&Step> {
        self.steps.get(self.before(entry)).filter(|_| self.entries[entry].kind.is_action())
    }

    /// The first action of the run of draws and clears on one framebuffer that an event is in.
    pub fn run_start(&self, entry: usize) -> usize {
        self.entries[entry].run.map_or(entry, |first| first as usize)
    }

    /// Checks that some events exist. A group or a pass alone stands for all that it holds.
    pub fn spell_out(&self, range: EventRange) -> Result<EventRange> {
        let last = self.entry_at(EventId { frame: range.frame, number: range.last })?;
        let end = self.entries[last].end.filter(|_| range.first == range.last);
        Ok(EventRange { last: end.map_or(range.last, |end| u64::from(end) + 1), ..range })
    }

    /// Every call has been decoded once already.
    pub fn calls(&self, span: Span) -> impl Iterator<Item = Call<'_>> {
        let log = span.log.checked_sub(1).map_or(&self.log, |place| &self.lists[place as usize].calls);
        Call::all_in(&log[span.start as usize..span.end as usize]).map_while(Result::ok)
    }

    /// The program's own call.
    pub fn call(&self, entry: usize) -> Call<'_> {
        let Entry { call, command, .. } = self.entries[entry];
        self.calls(call).next().unwrap_or(Call { command, values: Default::default(), result: 0 })
    }

    /// The call that does an action's work. It is the last of its step, and may be in a display list.
    pub fn acting_call(&self, entry: usize) -> Call<'_> {
        match self.step(entry) {
            Some(step) if step.calls.log != 0 => self.calls(step.calls).last().unwrap_or_else(|| self.call(entry)),
            _ => self.call(entry),
        }
    }

    /// Whether an image's first row is shown at the bottom, as a framebuffer has it.
    pub fn is_bottom_up(&self, image: Key) -> bool {
        image.name == 0 || image.kind == Kind::Renderbuffer || self.drawn_to.contains(&image)
    }
}
