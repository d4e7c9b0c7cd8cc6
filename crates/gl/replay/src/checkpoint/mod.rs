//! Takes an open frame back to its start.
//!
//! The contexts' state and the drawables are described at the start, as a keyframe would. An object is described only
//! just before the first call that changes it, and only as far as that call goes: its parameters, its contents, or
//! the whole of it. Going back runs those descriptions. An object that was saved whole is deleted and made again,
//! and so is everything that refers to it.

mod changes;
mod rewind;
mod save;

use crate::Result;
use crate::executor::{Accumulation, Executor};
use framelens_gl_api::{COMMAND_COUNT, Call};
use framelens_gl_driver::keyframe::Keyframe;
use framelens_gl_state::{Id, Key, State};
use rustc_hash::{FxHashMap, FxHashSet};

/// How much of an object is saved. They are restored in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Extent {
    Whole,
    /// Texels, bytes, or a program's uniforms.
    Contents,
    /// Of a texture.
    Parameters,
}

pub struct Checkpoint {
    start: State,
    /// The state of each context, and the contents of each drawable.
    contexts: Keyframe,
    accumulations: FxHashMap<Id, Accumulation>,
    saved: FxHashMap<(Key, Extent), Keyframe>,
    /// Once any shared object is saved whole: the objects that refer to each, and those containers' descriptions.
    referrers: Option<save::Referrers>,
    /// The framebuffers whose attachments are saved.
    drawn_to: FxHashSet<Key>,
    /// Queries that the frame has begun, whose earlier results no longer matter.
    begun: FxHashSet<Key>,
    /// By command, as far as they have been met.
    changes: Vec<Option<changes::Change>>,
}

impl Executor {
    /// The executor must be at rest.
    pub unsafe fn take_checkpoint(&mut self) -> Result {
        self.checkpoint = None;
        let (saved, referrers, drawn_to, begun, contexts) = Default::default();
        let (start, changes) = (self.state.clone(), vec![None; COMMAND_COUNT]);
        let mut checkpoint = Checkpoint {
            start,
            contexts,
            accumulations: self.accumulations.clone(),
            saved,
            referrers,
            drawn_to,
            begun,
            changes,
        };
        for context in self.state.contexts.keys().copied().collect::<Vec<_>>() {
            self.make_current(context)?;
            self.describe(&self.state, context, &mut checkpoint.contexts, |describer| {
                describer.overwrites = true;
                describer.prelude();
                describer.context_state();
            });
            checkpoint.save_what_is_bound(self)?;
        }
        self.describe_drawables(&mut checkpoint.contexts)?;
        self.warn_of(&checkpoint.contexts);
        self.checkpoint = Some(Box::new(checkpoint));
        Ok(())
    }

    /// Comes before each of the frame's calls.
    #[inline]
    pub unsafe fn save_before(&mut self, context: Id, call: &Call) -> Result {
        let Some(mut checkpoint) = self.checkpoint.take() else { return Ok(()) };
        let result = checkpoint.before(self, context, call);
        self.checkpoint = Some(checkpoint);
        result
    }

    pub unsafe fn rewind(&mut self) -> Result {
        let Some(mut checkpoint) = self.checkpoint.take() else { return Ok(()) };
        let result = checkpoint.rewind(self);
        checkpoint.begun.clear();
        self.checkpoint = Some(checkpoint);
        result
    }

    fn warn_of(&mut self, description: &Keyframe) {
        for what in &description.lacks {
            self.warn(format!("going back in this frame may be wrong, because it cannot save, {what}"));
        }
    }
}
