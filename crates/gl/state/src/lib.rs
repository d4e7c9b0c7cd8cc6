//! What OpenGL objects exist, and what no query can tell of them. It never calls a driver.
//!
//! The layer and a replay both give it the program's calls, with the program's own names. It cannot see errors, so
//! an object here may be one that the driver refused to make.

mod keyframes;
mod lists;
mod objects;
mod programs;

pub use keyframes::{Description, Part, Storage, Unqueried};
pub use lists::{List, is_compiled};
pub use objects::{Key, Object};
pub use programs::{Linked, LinkedStage, Program, Shader, ShaderCode};

use framelens_gl_api::{Call, Command, Effect, Kind, added, gl};
use framelens_schema::Malformed;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Contexts, share groups and drawables count from 1.
pub type Id = u64;

const MAX_OBJECTS: usize = 1 << 21;

#[derive(Default, Clone)]
pub struct Context {
    pub description: added::Context,
    /// The drawables that it was last made current with, or zeros.
    pub draw: Id,
    pub read: Id,
    pub draw_framebuffer: u32,
    pub program: u32,
    pub pipeline: u32,
    /// Between `glBegin` and `glEnd`.
    pub in_primitive: bool,
    /// The display list that is being compiled.
    pub compiling: Option<lists::Compiling>,
    /// The labels of the open debug groups, outermost first.
    pub groups: Vec<String>,
    pub unqueried: Unqueried,
    /// It comes before the call that links.
    pub next_interface: Option<added::Interface>,
}

#[derive(Default, Clone)]
pub struct State {
    pub contexts: BTreeMap<Id, Context>,
    pub drawables: BTreeMap<Id, added::Drawable>,
    pub objects: FxHashMap<Key, Object>,
    /// The strings of ARB_shading_language_include, by share group and name.
    pub includes: BTreeMap<(Id, String), String>,
    /// The parts that the keyframe could not reach, until their descriptions come.
    pub awaited: BTreeSet<Part>,
    /// Between the markers of such a description.
    pub description: Option<Description>,
    /// The programs whose binaries were fetched, by the binary's checksum.
    binaries: FxHashMap<u64, std::sync::Arc<Linked>>,
}

impl Context {
    /// Whether calls go into a display list and have no effect yet.
    pub fn only_compiles(&self) -> bool {
        self.compiling.as_ref().is_some_and(|compiling| !compiling.executes)
    }
}

impl State {
    /// Whether [`State::apply`] needs a command's calls. While a display list is compiled, it needs all.
    pub fn follows(command: Command) -> bool {
        use Command::*;
        command.effect() == Effect::Added
            || keyframes::follows(command)
            || objects::follows(command)
            || programs::follows(command)
            || matches!(
                command.original(),
                Begin
                    | End
                    | NewList
                    | EndList
                    | DeleteLists
                    | GenLists
                    | PushDebugGroup
                    | PopDebugGroup
                    | NamedStringARB
                    | DeleteNamedStringARB
            )
    }

    /// The object that a name stands for in a context.
    #[inline]
    pub fn key(&self, context: Id, kind: Kind, name: u32) -> Key {
        let group = || self.contexts.get(&context).map_or(context, |context| context.description.group);
        Key { scope: if kind.is_shared() { group() } else { context }, kind, name }
    }

    pub fn object(&self, context: Id, kind: Kind, name: u32) -> Option<&Object> {
        self.objects.get(&self.key(context, kind, name))
    }

    /// The program that `glUniform` changes.
    pub fn uniform_program(&self, id: Id) -> u32 {
        match self.contexts.get(&id) {
            Some(Context { program: 0, pipeline, .. }) => {
                self.object(id, Kind::ProgramPipeline, *pipeline).map_or(0, |pipeline| pipeline.active_program)
            }
            context => context.map_or(0, |context| context.program),
        }
    }

    pub fn apply(&mut self, id: Id, call: &Call) -> Result<(), Malformed> {
        use Command::*;
        if self.skips(call) {
            return Ok(());
        }
        self.follow_descriptions(id, call);
        match call.command {
            AddedContext => self.contexts.entry(id).or_default().description = added::described(call)?,
            AddedDrawable => _ = self.drawables.insert(call.get(0), added::described(call)?),
            AddedDestroyDrawable => _ = self.drawables.remove(&call.get(0)),
            AddedDestroyContext => self.destroy_context(call.get(0)),
            _ => {}
        }
        let is_refused =
            call.command.original() == UseProgram && call.get::<u32>(0) != 0 && self.linked(id, call.get(0)).is_none();
        let Some(context) = self.contexts.get_mut(&id) else { return Ok(()) };
        let group = context.description.group;
        if let Some(compiling) = &mut context.compiling {
            compiling.add(call);
        }
        let is_executed = !(context.only_compiles() && is_compiled(call.command));
        match call.command.original() {
            AddedMakeCurrent => (context.draw, context.read) = (call.get(0), call.get(1)),
            AddedInterface => context.next_interface = Some(added::described(call)?),
            Begin => {
                context.in_primitive =
                    call.get::<u32>(0) <= gl::PATCHES && !context.description.es && !context.description.core
            }
            End => context.in_primitive = false,
            PushDebugGroup => context.groups.push(call.text(3)),
            PopDebugGroup => _ = context.groups.pop(),
            UseProgram if is_executed && !is_refused => context.program = call.get(0),
            BindProgramPipeline => context.pipeline = call.get(0),
            BindFramebuffer if call.get::<u32>(0) != gl::READ_FRAMEBUFFER => context.draw_framebuffer = call.get(1),
            DeleteFramebuffers if call.elements::<u32>(1).any(|name| name == context.draw_framebuffer) => {
                context.draw_framebuffer = 0
            }
            NamedStringARB => _ = self.includes.insert((group, call.text(2)), call.text(4)),
            DeleteNamedStringARB => _ = self.includes.remove(&(group, call.text(1))),
            NewList | EndList | DeleteLists | GenLists => self.follow_lists(id, call),
            _ => {}
        }
        is_executed.then(|| self.follow_unqueried(id, call));
        self.follow_objects(id, call);
        self.follow_programs(id, call);
        if self.objects.len() > MAX_OBJECTS {
            return Err(Malformed("there are more than 2,097,152 objects at once".into()));
        }
        Ok(())
    }

    fn destroy_context(&mut self, id: Id) {
        let Some(Context { description: added::Context { group, .. }, .. }) = self.contexts.remove(&id) else { return };
        let is_last = self.contexts.values().all(|other| other.description.group != group);
        self.objects
            .retain(|key, _| if key.kind.is_shared() { !is_last || key.scope != group } else { key.scope != id });
        self.includes.retain(|&(scope, _), _| !is_last || scope != group);
    }
}
