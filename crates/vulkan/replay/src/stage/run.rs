//! Records the frame's own events.

use super::Stage;
use crate::Result;
use crate::edit::Treatment;
use crate::frame::{Drawn, Place, image_barriers, issue, parts_of};
use framelens_query::EventKind;
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Command, Raw, Typed, slice, vk};
use framelens_vulkan_driver::transition;
use framelens_vulkan_state::Work;
use std::ops::Range;
use std::rc::Rc;

impl Stage {
    pub(super) unsafe fn advance(&mut self, to: Place) -> Result {
        let (frame, mut arena) = (Rc::clone(&self.frame), Arena::new());
        while self.cursor < to {
            self.run_host_steps()?;
            self.recording()?;
            let Place { entry, part } = self.cursor;
            let end = if entry == to.entry { to.part } else { frame.entries[entry].parts };
            if frame.entries[entry].device == self.device {
                arena.reset();
                self.run(entry, part..end, &arena)?;
            }
            self.cursor = frame.after(Place { entry, part: end - 1 });
        }
        Ok(())
    }

    /// Does what the host did before the entry at the cursor.
    #[inline]
    pub(super) unsafe fn run_host_steps(&mut self) -> Result {
        while self.frame.host_steps.get(self.next_host_step).is_some_and(|step| step.before <= self.cursor.entry) {
            self.flush()?;
            self.next_host_step += 1;
            self.executor.run_host_step(&self.frame.host_steps[self.next_host_step - 1])?;
        }
        Ok(())
    }

    unsafe fn run(&mut self, index: usize, parts: Range<u32>, arena: &Arena) -> Result {
        let frame = Rc::clone(&self.frame);
        let entry = &frame.entries[index];
        match entry.kind {
            EventKind::State if entry.is(is_scope) => self.run_scope(index, arena),
            EventKind::State if self.is_stale => Ok(()),
            EventKind::State => self.record_state(index, self.treatment, arena),
            EventKind::Draw | EventKind::Dispatch | EventKind::Clear | EventKind::Copy | EventKind::Resolve => {
                let plan = frame.plan();
                let mut runs = plan.runs(&frame, index, parts);
                runs.try_for_each(|(alike, treatment)| self.run_action(index, alike, treatment, arena))
            }
            EventKind::Query if self.survey.runs_queries => {
                self.record(index, arena)?;
                self.take_effects(&mut entry.call(arena)?);
                Ok(())
            }
            EventKind::BeginPass | EventKind::NextSubpass | EventKind::EndPass => self.run_pass_command(index, arena),
            EventKind::Barrier if entry.scopes.pass.is_none() => self.run_barrier(index, arena),
            EventKind::Barrier if self.open_pass.is_some() && entry.name().contains("PipelineBarrier") => {
                self.record(index, arena)
            }
            EventKind::Submit => {
                self.barrier(&[]);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    #[inline]
    unsafe fn run_action(&mut self, index: usize, parts: Range<u32>, treatment: Treatment, arena: &Arena) -> Result {
        let frame = Rc::clone(&self.frame);
        let entry = &frame.entries[index];
        if entry.is(|command| command == Command::CmdCopyQueryPoolResults) {
            return self.copy_results(index, arena);
        } else if matches!(entry.kind, EventKind::Draw | EventKind::Dispatch) {
            if std::mem::replace(&mut self.treatment, treatment) != treatment {
                // No pipeline may be bound while transform feedback is active.
                if self.feedback.is_some() {
                    self.leave_pass();
                }
                self.is_stale = true;
            }
        } else if entry.scopes.pass.is_none() {
            return self.record(index, arena);
        }
        self.enter(index)?;
        // lavapipe 22 gets the restart index of a counted draw from whichever draw came before.
        let is_counted = !self.is_whole
            && self.survey.is_done()
            && entry.is(|command| command == Command::CmdDrawIndexedIndirectCount);
        self.conditionally(index, |stage| {
            if parts == (0..entry.parts) && !is_counted {
                stage.record(index, arena)
            } else {
                stage.record_parts(index, parts)
            }
        })
    }

    #[inline]
    pub(super) unsafe fn record_state(&mut self, index: usize, treatment: Treatment, arena: &Arena) -> Result {
        self.editor.record(&mut self.executor, &self.frame, index, treatment, self.commands, arena)
    }

    /// Records an entry as the program did.
    #[inline]
    pub(super) unsafe fn record(&mut self, index: usize, arena: &Arena) -> Result {
        self.record_state(index, Treatment::default(), arena)
    }

    pub(super) unsafe fn take_effects(&mut self, call: &mut Call) {
        let (mut effects, mut work) = (Vec::new(), Work::default());
        self.executor.state.effects_of(call, &mut effects);
        effects.iter().for_each(|effect| self.executor.state.take_effect(effect, &mut work));
    }

    /// Puts back the pass, the bound state and the transform feedback that an entry finds.
    #[inline]
    unsafe fn enter(&mut self, index: usize) -> Result {
        let resumed = self.frame.entries[index].scopes.pass.filter(|_| self.open_pass.is_none());
        resumed.map_or(Ok(()), |pass| self.begin_pass(pass, true))?;
        if std::mem::take(&mut self.is_stale) {
            self.bound.move_before(&self.frame, index)?;
            self.editor.rebind(&mut self.executor, &self.frame, &self.bound, self.treatment, self.commands)?;
        }
        if let Some(buffers) = self.feedback.filter(|_| resumed.is_some()) {
            self.resume_feedback(buffers);
        }
        Ok(())
    }

    /// Conditional rendering is begun for each command that it governs, so that it is never open when a run stops.
    #[inline]
    pub(super) unsafe fn conditionally(&mut self, index: usize, record: impl FnOnce(&mut Self) -> Result) -> Result {
        let Some(begin) = self.frame.entries[index].scopes.condition else { return record(self) };
        self.record(begin as usize, &Arena::new())?;
        record(self)?;
        self.gpu.vk.cmd_end_conditional_rendering_ext(self.commands);
        Ok(())
    }

    unsafe fn run_scope(&mut self, index: usize, arena: &Arena) -> Result {
        let is = |wanted| self.frame.entries[index].is(|command| command == wanted);
        let begins = is(Command::CmdBeginTransformFeedbackEXT);
        if begins || is(Command::CmdEndTransformFeedbackEXT) {
            self.enter(index)?;
            self.bound.move_before(&self.frame, index)?;
            self.make_counters()?;
            self.feedback =
                begins.then(|| self.bound.feedback.keys().next_back().map_or(0, |last| last.saturating_add(1)));
            self.record(index, arena)?;
        }
        Ok(())
    }

    /// With one queue there is no owner to change, so the second half of a transfer finds its transition done.
    unsafe fn run_barrier(&mut self, index: usize, arena: &Arena) -> Result {
        let (call, mut transitions) = (&mut self.frame.entries[index].call(arena)?, Vec::new());
        let mut can_stay = self.is_whole && call.name().contains("PipelineBarrier") && !transfers_buffers(call);
        for barrier in image_barriers(call).into_iter().filter(|barrier| barrier.old_layout != barrier.new_layout) {
            let (id, range) = (barrier.image.raw(), barrier.subresource_range);
            let is_transfer = barrier.src_queue_family_index != barrier.dst_queue_family_index;
            let from = if is_transfer || barrier.old_layout == vk::ImageLayout::PREINITIALIZED {
                self.image(id)?.layout(range.base_mip_level, range.base_array_layer, range.aspect_mask)
            } else {
                barrier.old_layout
            };
            can_stay &= from == barrier.old_layout;
            transitions.push(transition(self.handle(id)?, range, from, barrier.new_layout));
        }
        if can_stay && image_barriers(call).iter().all(|one| one.src_queue_family_index == one.dst_queue_family_index) {
            self.record(index, arena)?;
        } else {
            self.barrier(&transitions);
        }
        self.take_effects(call);
        Ok(())
    }

    /// Some of the draws of a call that makes several.
    unsafe fn record_parts(&mut self, index: usize, parts: Range<u32>) -> Result {
        if !self.survey.has_begun() && !self.frame.entries[index].name().contains("Multi") {
            // Only a search for a crash comes here, and for that the whole call will do.
            return if parts.start == 0 { self.record(index, &Arena::new()) } else { Ok(()) };
        }
        let draws = self.draws(index)?;
        self.bound.move_before(&self.frame, index)?;
        let keeps_index = self.bound.graphics.shaders.iter().any(|shader| shader.may(|known| known.reads_draw_index));
        let keeps_index = keeps_index || self.frame.plan().replaces_shaders();
        self.issue(parts_of(&draws, parts.clone()), keeps_index.then_some(parts.start))
    }

    pub(super) unsafe fn issue(&mut self, draws: &[Drawn], first_index: Option<u32>) -> Result {
        issue(&Rc::clone(&self.gpu), self.commands, draws, first_index, |bytes| self.upload(bytes))
    }
}

unsafe fn transfers_buffers(call: &mut Call) -> bool {
    match call.typed() {
        Typed::CmdPipelineBarrier(a) => slice(a.buffer_memory_barriers, a.buffer_memory_barrier_count)
            .iter()
            .any(|one| one.src_queue_family_index != one.dst_queue_family_index),
        Typed::CmdPipelineBarrier2(a) => {
            let info = &*a.dependency_info;
            slice(info.buffer_memory_barriers, info.buffer_memory_barrier_count)
                .iter()
                .any(|one| one.src_queue_family_index != one.dst_queue_family_index)
        }
        _ => false,
    }
}

fn is_scope(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        CmdBeginTransformFeedbackEXT
            | CmdEndTransformFeedbackEXT
            | CmdBeginConditionalRenderingEXT
            | CmdEndConditionalRenderingEXT
    )
}
