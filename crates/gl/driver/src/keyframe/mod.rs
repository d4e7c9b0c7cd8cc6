//! Describes what a driver holds as ordinary calls that rebuild it, with the program's names.
//!
//! A share group's objects, a context and a drawable are each a [`Part`], described while a context that reaches it
//! is current. The calls of each object follow a `Head::About` and bind what they need, so any object that nothing
//! names can be left out. They disturb the context that runs them, whose own description therefore comes last.
//!
//! Describing leaves the context as it was, and keeps no name. It must run under [`Driver::quietly`].

mod arrays;
mod ask;
mod bindings;
mod containers;
mod context;
mod counts;
mod drawn;
mod fixed;
mod objects;
mod programs;
mod sampling;
mod settings;
mod stacks;
mod textures;
mod uniforms;
mod uploads;

pub use bindings::{FEEDBACK_BUFFERS, IndexedTarget, SHADER_BUFFERS};
pub(crate) use containers::STAGES;

use crate::Driver;
use framelens_file::Head;
use framelens_gl_api::{Call, Command, Kind, added, call};
use framelens_gl_state::{Id, Key, Part, State};
use std::collections::BTreeSet;

/// Maps the names of the current context's objects. An unknown name gives zero.
pub trait Names {
    fn to_driver(&self, kind: Kind, name: u32) -> u32;
    fn to_program(&self, kind: Kind, name: u32) -> u32;

    /// What the program calls a buffer that the driver draws to or reads.
    fn buffer_to_program(&self, buffer: u32) -> u32 {
        buffer
    }
}

/// In the program, the driver's names are the program's.
pub struct SameNames;

impl Names for SameNames {
    fn to_driver(&self, _: Kind, name: u32) -> u32 {
        name
    }

    fn to_program(&self, _: Kind, name: u32) -> u32 {
        name
    }
}

#[derive(Default)]
pub struct Keyframe {
    pub records: Vec<(Head, Vec<u8>)>,
    /// What could not be saved.
    pub lacks: BTreeSet<String>,
}

impl Keyframe {
    fn log(&mut self, context: Id) -> &mut Vec<u8> {
        let head = Head::Commands { thread: 0, owner: context };
        if self.records.last().is_none_or(|last| last.0 != head) {
            self.records.push((head, Vec::new()));
        }
        let last = self.records.len() - 1;
        &mut self.records[last].1
    }

    pub fn put(&mut self, context: Id, call: Call) {
        call.append_to(self.log(context));
    }

    fn about(&mut self, object: u64, contents: bool) {
        self.records.pop_if(|last| matches!(last.0, Head::About { .. }));
        self.records.push((Head::About { object, contents }, Vec::new()));
    }

    /// Makes every drawable and context.
    pub fn start(state: &State) -> Self {
        let mut keyframe = Keyframe::default();
        for (&id, drawable) in &state.drawables {
            keyframe.put(0, call!(AddedDrawable(id, added::to_json(drawable).as_slice())));
        }
        for (&id, context) in &state.contexts {
            keyframe.put(id, call!(AddedContext(added::to_json(&context.description).as_slice())));
            let [draw, read] =
                [context.draw, context.read].map(|id| if state.drawables.contains_key(&id) { id } else { 0 });
            keyframe.put(id, call!(AddedMakeCurrent(draw, read)));
        }
        keyframe
    }

    /// Each log, with its context.
    pub fn logs(&self) -> impl Iterator<Item = (Id, &[u8])> {
        self.records.iter().filter_map(|(head, body)| match *head {
            Head::Commands { owner, .. } => Some((owner, body.as_slice())),
            _ => None,
        })
    }

    /// The commands that its calls need defined.
    pub fn commands(&self) -> BTreeSet<u64> {
        self.logs().flat_map(|(_, log)| framelens_schema::wire::Log::new(log).flatten().map(|entry| entry.0)).collect()
    }

    /// The records of a keyframe at which a frame starts. The awaited parts are described later, in the ordinary stream.
    pub fn into_records(mut self, frame: u32, awaited: &BTreeSet<Part>) -> Vec<(Head, Vec<u8>)> {
        self.about(0, false);
        for (part, id) in awaited.iter().map(|part| part.numbers()) {
            self.put(0, call!(AddedAwait(part, id)));
        }
        let definitions: Vec<_> = self.commands().into_iter().filter_map(Command::from_number).collect();
        let first = [
            (Head::KeyframeBegin { frame }, Vec::new()),
            (Head::Definitions, framelens_gl_api::definitions(definitions)),
        ];
        first.into_iter().chain(self.records).chain([(Head::KeyframeEnd, Vec::new())]).collect()
    }
}

pub struct Describer<'a> {
    pub driver: &'a Driver,
    pub state: &'a State,
    /// The current one.
    pub context: Id,
    pub names: &'a dyn Names,
    /// The calls will run where other state has been set, so they cannot leave out what is as GL starts it.
    pub overwrites: bool,
    pub out: &'a mut Keyframe,
}

impl Describer<'_> {
    /// A drawable must be the one that the context reads.
    pub unsafe fn part(&mut self, part: Part) {
        self.out.about(0, false);
        match part {
            Part::Group(_) => self.all_objects(true),
            Part::Context(_) => {
                self.all_objects(false);
                self.context_state();
            }
            Part::Drawable(id) => self.drawable(id),
        }
    }

    /// The same between markers, which a replay that has the part already skips.
    pub unsafe fn late_part(&mut self, part: Part) {
        self.out.about(0, false);
        self.put(call!(AddedBeginDescription(part.numbers().0, part.numbers().1)));
        self.part(part);
        self.out.about(0, false);
        self.put(call!(AddedEndDescription()));
    }

    fn put(&mut self, call: Call) {
        self.out.put(self.context, call);
    }

    /// Large contents get a record of their own, which keyframes can share.
    fn put_alone(&mut self, about: Key, call: Call) {
        self.out.about(about.id(), true);
        self.put(call);
        self.out.about(about.id(), false);
    }

    fn lack(&mut self, what: &str) {
        self.out.lacks.insert(format!("at a keyframe, {what}"));
    }

    fn key(&self, kind: Kind, name: u32) -> Key {
        self.state.key(self.context, kind, name)
    }

    /// The program's name for an object that a query has given.
    fn name(&mut self, kind: Kind, in_driver: u32) -> u32 {
        let name = if in_driver == 0 { return 0 } else { self.names.to_program(kind, in_driver) };
        if self.state.object(self.context, kind, name).is_none() {
            self.lack(&format!("a deleted {} that is still attached or bound", format!("{kind:?}").to_lowercase()));
            return 0;
        }
        name
    }

    unsafe fn bound(&mut self, kind: Kind, binding: u32) -> u32 {
        self.name(kind, self.driver.unsigned(binding))
    }

    /// The calls that `work` writes, which must have no record of their own.
    fn aside(&mut self, work: impl FnOnce(&mut Describer)) -> Vec<u8> {
        let mut out = Keyframe::default();
        work(&mut Describer { out: &mut out, overwrites: true, ..*self });
        self.out.lacks.append(&mut out.lacks);
        out.logs().flat_map(|(_, log)| log).copied().collect()
    }
}
