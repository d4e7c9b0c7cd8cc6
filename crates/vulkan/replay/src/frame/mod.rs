//! One frame, read into memory as a single list of events. It needs no GPU.
//!
//! Submits and secondaries are flattened in execution order. What the host does between submits stands beside the list.
//! Nothing that the frame destroys is forgotten, so one state describes every object at every event.

mod bound;
mod draws;
mod fixed;
mod load;
mod programs;
mod sets;
mod transfers;
mod uses;

pub use bound::{Bound, BoundRange, Held, Point};
pub use draws::{Drawn, Indirect, issue, parts_of};
pub use fixed::{Fixed, Numbers};
pub use programs::{Cache as ProgramCache, Layout, Shader};
pub use sets::{SetChange, SetCommand};
pub use transfers::image_barriers;
pub use uses::{Span, Usage};

use crate::edit::Plan;
use crate::{Result, bad_request};
use framelens_file::Head;
use framelens_query::{EventId, EventKind};
use framelens_schema::wire::split_call;
use framelens_schema::{Arena, First, KeepIds, Malformed};
use framelens_vulkan_api::{Call, Command, Id, Level, schema};
use framelens_vulkan_state::{DescriptorSet, Pass, Recording, State, Subpass};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub struct Frame {
    pub number: u32,
    pub state: State,
    pub entries: Vec<Entry>,
    pub passes: Vec<BegunPass>,
    /// How many records, from where the capture was opened, are replayed as usual before the frame can be stepped.
    pub prelude: u64,
    /// The entries before this one ran while the GPU was still waiting for the frame before.
    pub first_entry: usize,
    /// The records that make and bind objects, and those that empty descriptor pools.
    pub creations: Vec<HostStep>,
    /// The records that change contents from the host.
    pub host_steps: Vec<HostStep>,
    /// The GPU still waits, at the end, for something that a later frame does.
    pub ends_blocked: bool,
    /// What changed sets held before some entries.
    pub earlier_sets: FxHashMap<Id, Vec<(usize, DescriptorSet)>>,
    /// The textures that were made since the last keyframe, and that no command has written.
    pub unwritten: BTreeSet<Id>,
    programs: programs::Cache,
    plan: RefCell<Rc<Plan>>,
    /// A replacement shader may store to what the program's own do not.
    pub has_unknown_stores: Cell<bool>,
}

/// A call that is one event, or one for each of its draws.
pub struct Entry {
    /// Of its first event.
    pub number: u64,
    pub parts: u32,
    pub command: u16,
    pub kind: EventKind,
    /// The command buffer, or else zero.
    pub owner: Id,
    pub device: Id,
    pub scopes: Scopes,
    source: Arc<Recording>,
    bytes: Range<usize>,
}

/// What is open around an entry.
#[derive(Clone, Copy, Default)]
pub struct Scopes {
    /// The entry from which bound state builds up.
    pub state: usize,
    /// A place in [`Frame::passes`], and the subpass. The commands that begin and end a pass are inside it.
    pub pass: Option<(u32, u32)>,
    /// The entry that began conditional rendering.
    pub condition: Option<u32>,
}

pub struct BegunPass {
    pub pass: Pass,
    pub begin: usize,
}

pub struct HostStep {
    /// The entry that it comes before.
    pub before: usize,
    pub head: Head,
    /// A call's has our command number.
    pub body: Vec<u8>,
}

/// An event: an entry, and one of its draws. As a position, it is just before that event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub entry: usize,
    pub part: u32,
}

impl Place {
    pub fn of(entry: usize) -> Self {
        Place { entry, part: 0 }
    }
}

impl Entry {
    pub fn bytes(&self) -> &[u8] {
        &self.source.log[self.bytes.clone()]
    }

    /// Where its arguments lie in its command buffer's log.
    pub fn offset(&self) -> usize {
        self.bytes.start
    }

    pub fn first(&self) -> First {
        if self.is(|command| command.level() == Level::Recorded) { First::Omitted } else { First::Included }
    }

    pub fn is(&self, wanted: impl FnOnce(Command) -> bool) -> bool {
        Command::from_number(self.command.into()).is_some_and(wanted)
    }

    pub fn name(&self) -> &'static str {
        schema().command(self.command.into()).map_or("", |layout| &layout.definition.name)
    }

    /// With ids.
    pub fn call<'a>(&self, arena: &'a Arena) -> Result<Call<'a>, Malformed> {
        Call::decode(self.command, self.bytes(), self.first(), &mut KeepIds, arena)
    }
}

/// A call record with our command numbers, decoded with ids.
pub fn decode_record<'a>(body: &[u8], arena: &'a Arena) -> Result<Call<'a>, Malformed> {
    let (number, bytes) = split_call(body)?;
    Call::decode(number as u16, bytes, First::Included, &mut KeepIds, arena)
}

impl Frame {
    /// The edits that it is looked at under.
    pub fn plan(&self) -> Rc<Plan> {
        Rc::clone(&self.plan.borrow())
    }

    pub fn set_plan(&self, plan: Rc<Plan>) {
        self.plan.replace(plan);
    }

    pub fn id(&self, place: Place) -> EventId {
        EventId { frame: self.number, number: self.entries[place.entry].number + u64::from(place.part) }
    }

    pub fn place(&self, at: EventId) -> Result<Place> {
        let last = self.entries.last().map_or(0, |entry| entry.number + u64::from(entry.parts) - 1);
        if at.number > last {
            return Err(bad_request(format!("there is no event {at}: frame {} has {last} events", at.frame)));
        }
        let entry = self.entries.partition_point(|entry| entry.number <= at.number).saturating_sub(1);
        Ok(Place { entry, part: (at.number - self.entries[entry].number) as u32 })
    }

    pub fn after(&self, Place { entry, part }: Place) -> Place {
        if part + 1 < self.entries[entry].parts { Place { entry, part: part + 1 } } else { Place::of(entry + 1) }
    }

    /// Some events in runs of one call's neighbouring draws that are edited alike. Making a run at once saves giving
    /// each draw its index.
    pub fn runs<'a>(&'a self, places: &'a [Place], longest: usize) -> impl Iterator<Item = &'a [Place]> {
        let plan = self.plan();
        let are_alike = move |&one: &Place, &next: &Place| {
            next == Place { part: one.part + 1, ..one } && plan.at(self.id(one)) == plan.at(self.id(next))
        };
        places.chunk_by(are_alike).flat_map(move |run| run.chunks(longest))
    }

    pub fn subpass(&self, entry: usize) -> Option<(&Pass, &Subpass)> {
        let (index, subpass) = self.entries[entry].scopes.pass?;
        let pass = &self.passes[index as usize].pass;
        Some((pass, pass.form.subpasses.get(subpass as usize)?))
    }

    /// A set as an entry finds it.
    pub fn descriptor_set(&self, id: Id, entry: usize) -> Option<&DescriptorSet> {
        let versions = self.earlier_sets.get(&id).map_or(&[][..], Vec::as_slice);
        let earlier = versions.get(versions.partition_point(|(before, _)| *before <= entry));
        earlier.map(|(_, set)| set).or_else(|| self.state.descriptor_set(id))
    }

    /// The call that made an object, and the object's place among those that it made.
    pub fn creation<'a>(&self, id: Id, arena: &'a Arena) -> Result<(Call<'a>, usize), Malformed> {
        let (_, body) = self.state.creation(id).ok_or_else(|| Malformed(format!("there is no object {id}")))?;
        let call = decode_record(body, arena)?;
        let index = call.created.iter().position(|made| made.id == id).unwrap_or(0);
        Ok((call, index))
    }
}
