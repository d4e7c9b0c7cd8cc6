//! Puts back what was saved.

use super::{Checkpoint, Extent};
use crate::Result;
use crate::executor::{Executor, context_of};
use framelens_gl_api::{Kind, call, gl};
use framelens_gl_driver::keyframe::Keyframe;
use framelens_gl_state::{Id, Object};

impl Executor {
    unsafe fn run_description(&mut self, description: &Keyframe) -> Result {
        description.logs().try_for_each(|(context, log)| self.run_log(context, log))
    }

    /// Ends whatever a context has begun.
    unsafe fn settle(&mut self, id: Id) -> Result {
        let Some((in_primitive, is_compiling)) =
            self.state.contexts.get(&id).map(|one| (one.in_primitive, one.compiling.is_some()))
        else {
            return Ok(());
        };
        in_primitive.then(|| self.execute(id, &call!(End()))).transpose()?;
        is_compiling.then(|| self.execute(id, &call!(EndList()))).transpose()?;
        let driver = self.make_current(id)?;
        self.end_isolation(&driver);
        if self.state.contexts.get(&id).is_some_and(|context| context.unqueried.condition.is_some()) {
            driver.EndConditionalRender();
        }
        (driver.integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0).then(|| driver.EndTransformFeedback());
        for (target, index, _) in driver.active_queries() {
            if index == 0 { driver.EndQuery(target) } else { driver.EndQueryIndexed(target, index) }
        }
        driver.compatibility.then(|| driver.RenderMode(gl::RENDER));
        driver.empty_stacks();
        driver.UseProgram(0);
        Ok(())
    }
}

impl Checkpoint {
    pub(super) unsafe fn rewind(&self, executor: &mut Executor) -> Result {
        let start = &self.start;
        executor.state.description = None;
        executor
            .state
            .contexts
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|id| executor.settle(id))?;
        let (mut ends, now) = (Keyframe::start(start), &executor.state);
        for (&key, object) in &now.objects {
            // The driver may have given a deleted program's name to another.
            if (!start.objects.contains_key(&key) || self.saved.contains_key(&(key, Extent::Whole)))
                && !object.is_deleted()
            {
                context_of(now, key).inspect(|&context| ends.delete(context, key, object));
            }
        }
        now.contexts
            .keys()
            .filter(|id| !start.contexts.contains_key(id))
            .for_each(|&id| ends.put(0, call!(AddedDestroyContext(id))));
        now.drawables
            .keys()
            .filter(|id| !start.drawables.contains_key(id))
            .for_each(|&id| ends.put(0, call!(AddedDestroyDrawable(id))));
        executor.run_description(&ends)?;

        let mut preludes = Keyframe::default();
        for &context in start.contexts.keys() {
            executor.make_current(context)?;
            executor.describe(start, context, &mut preludes, |describer| describer.prelude());
        }
        executor.run_description(&preludes)?;
        let mut saved: Vec<_> = self
            .saved
            .iter()
            .filter_map(|(&(key, extent), calls)| Some((key, extent, start.objects.get(&key)?, calls)))
            .collect();
        // Lists come last, since they leave another state for unpacking.
        saved.sort_by_key(|&(key, extent, object, _)| (key.kind == Kind::List, extent, Keyframe::order(key, object)));
        saved.iter().try_for_each(|(.., calls)| executor.run_description(calls))?;
        executor.run_description(&self.contexts)?;

        let mut ends = Keyframe::default();
        let was_made = |&&(_, extent, object, calls): &&(_, Extent, &Object, &Keyframe)| {
            extent == Extent::Whole && object.program.is_some() && object.is_deleted() && calls.logs().next().is_some()
        };
        for &(key, _, object, _) in saved.iter().filter(was_made) {
            context_of(start, key).inspect(|&context| ends.delete(context, key, object));
        }
        executor.run_description(&ends)?;
        (executor.state, executor.accumulations) = (start.clone(), self.accumulations.clone());
        Ok(())
    }
}
