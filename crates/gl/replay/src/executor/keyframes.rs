//! Describes what the replay's driver holds. Unlike the layer, it can make any context current.

use super::Executor;
use crate::{Result, malformed};
use framelens_gl_api::{Call, Kind, call, gl};
use framelens_gl_driver::keyframe::{self, Describer, Keyframe};
use framelens_gl_state::{Id, Key, Part, State};

impl keyframe::Names for Executor {
    fn to_driver(&self, kind: Kind, name: u32) -> u32 {
        self.real(kind, name)
    }

    fn to_program(&self, kind: Kind, name: u32) -> u32 {
        self.names.recorded(self.key(kind, name)).unwrap_or(0)
    }

    fn buffer_to_program(&self, buffer: u32) -> u32 {
        let is_stand_in = self.contexts.get(&self.current).is_some_and(|live| live.has_only_front)
            && self.window().is_some_and(|window| window.double_buffered);
        match buffer {
            gl::FRONT if is_stand_in => gl::BACK,
            gl::FRONT_LEFT if is_stand_in => gl::BACK_LEFT,
            other => other,
        }
    }
}

/// A context in which an object can be reached.
pub fn context_of(state: &State, key: Key) -> Option<Id> {
    state.contexts.keys().copied().find(|&id| state.key(id, key.kind, key.name) == key)
}

impl Executor {
    /// `context` is the current one, or shares its objects and is in `state`.
    pub unsafe fn describe(&self, state: &State, context: Id, out: &mut Keyframe, work: impl FnOnce(&mut Describer)) {
        if let Some(driver) = &self.driver {
            work(&mut Describer { driver, state, context, names: self, overwrites: false, out });
            driver.drain_errors();
        }
    }

    pub unsafe fn run_log(&mut self, context: Id, log: &[u8]) -> Result {
        Call::all_in(log).try_for_each(|call| self.execute(context, &call.map_err(malformed)?).map(drop))
    }

    /// Whether no context is inside `glBegin`, `glNewList` or a description.
    pub fn is_at_rest(&self) -> bool {
        self.state.description.is_none()
            && self.state.contexts.values().all(|context| !context.in_primitive && context.compiling.is_none())
    }

    pub unsafe fn describe_drawables(&mut self, out: &mut Keyframe) -> Result {
        let drawables = self.state.drawables.keys().filter(|&&id| !self.state.awaited.contains(&Part::Drawable(id)));
        for id in drawables.copied().collect::<Vec<_>>() {
            let config = self.state.drawables.get(&id).map(|drawable| drawable.config);
            let fits = self.state.contexts.iter().filter(|(_, one)| one.read == id || one.description.config == config);
            let Some((context, draw, read)) =
                fits.max_by_key(|(_, one)| one.read == id).map(|(&id, one)| (id, one.draw, one.read))
            else {
                continue;
            };
            self.execute(context, &call!(AddedMakeCurrent(id, id)))?;
            self.make_current(context)?;
            self.describe(&self.state, context, out, |describer| describer.part(Part::Drawable(id)));
            self.execute(context, &call!(AddedMakeCurrent(draw, read)))?;
        }
        Ok(())
    }

    /// Of everything but the parts that the replay itself still awaits.
    pub unsafe fn take_keyframe(&mut self) -> Result<Keyframe> {
        let (mut keyframe, mut done) = (Keyframe::start(&self.state), self.state.awaited.clone());
        let mut contexts: Vec<Id> = self.state.contexts.keys().copied().collect();
        contexts.retain(|&id| !done.contains(&Part::Context(id)));
        for context in contexts {
            self.make_current(context)?;
            for part in self
                .state
                .parts_at(context)
                .into_iter()
                .filter(|&part| !matches!(part, Part::Drawable(_)) && done.insert(part))
            {
                self.describe(&self.state, context, &mut keyframe, |describer| describer.part(part));
            }
        }
        // A group may outlive every context of it that has been described.
        for context in self.state.contexts.keys().copied().collect::<Vec<_>>() {
            for group in self.state.parts_at(context).into_iter().take(1).filter(|&group| done.insert(group)) {
                self.make_current(context)?;
                self.describe(&self.state, context, &mut keyframe, |describer| describer.part(group));
            }
        }
        self.describe_drawables(&mut keyframe)?;
        Ok(keyframe)
    }
}
