//! Makes an action as the edits have it.

use super::Executor;
use crate::Result;
use crate::scratch::Scratch;
use crate::shading::{Bound, Original, Purpose};
use framelens_gl_api::Kind;
use framelens_gl_state::Id;
use framelens_inspect::Treatment;
use framelens_query::{EventKind, ResourceId};
use std::sync::Arc;

impl Executor {
    /// What a draw or a dispatch would run now.
    pub unsafe fn bound(&mut self, context: Id, computes: bool) -> Result<Bound> {
        let driver = self.make_current(context)?;
        let describe = |name| {
            let key = self.key(Kind::Program, self.names.recorded(self.key(Kind::Program, name))?);
            Some(Original { id: ResourceId(key.id()), name, linked: Arc::clone(self.state.linked(context, key.name)?) })
        };
        Ok(Bound::now(&driver, self.key(Kind::Program, 0).scope, computes, describe))
    }

    /// The changes last until the result is dropped.
    pub unsafe fn dress(&mut self, context: Id, kind: EventKind, treatment: Treatment) -> Result<Option<Scratch>> {
        if treatment == Treatment::default() || !matches!(kind, EventKind::Draw | EventKind::Dispatch) {
            return Ok(None);
        }
        let bound = self.bound(context, kind == EventKind::Dispatch)?;
        let mut scratch = Scratch::new(&bound.driver);
        self.editor.dress(&mut scratch, &bound, treatment, &Purpose::Drawing).map(|_| Some(scratch))
    }
}
