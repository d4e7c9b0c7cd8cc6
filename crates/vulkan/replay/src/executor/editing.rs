//! Submits with edits, in a replay of many frames. Each batch is recorded afresh into one command buffer of ours, with
//! its secondaries in line, and keeps the program's passes, barriers and queries.

use super::{Executor, destroy, pass};
use crate::edit::{Editor, Plan, Treatment};
use crate::frame::{Bound, Frame, Place, ProgramCache, issue, parts_of};
use crate::{Result, unsupported};
use framelens_query::EventKind;
use framelens_schema::Arena;
use framelens_vulkan_api::{Dispatch, HandleKind, Id, Raw, Typed, check, vk};
use framelens_vulkan_driver::{Gpu, HostBuffer};
use framelens_vulkan_state::{State, Submit};
use std::rc::Rc;

pub struct Editing {
    plan: Rc<Plan>,
    programs: ProgramCache,
}

/// A device's editor, with what its unfinished submits use.
pub struct Workshop {
    editor: Editor,
    pools: Vec<vk::CommandPool>,
    uploads: Vec<HostBuffer>,
}

impl Workshop {
    unsafe fn tidy(&mut self, gpu: &Gpu) {
        self.pools.drain(..).for_each(|pool| destroy(gpu, HandleKind::CommandPool, pool.raw()));
        self.uploads.drain(..).for_each(|buffer| buffer.destroy(gpu));
        self.editor.forget_sets();
    }

    unsafe fn upload(&mut self, gpu: &Gpu, arguments: &[u8]) -> Result<(vk::Buffer, u64)> {
        let buffer = HostBuffer::new(gpu, arguments.len() as u64, vk::BufferUsageFlags::INDIRECT_BUFFER)?;
        buffer.mapped().copy_from_slice(arguments);
        let handle = buffer.handle;
        self.uploads.push(buffer);
        Ok((handle, 0))
    }

    pub unsafe fn destroy(mut self, gpu: &Gpu) {
        self.tidy(gpu);
        self.editor.destroy();
    }
}

impl Executor<'_> {
    /// It must come before the first record.
    pub fn with_edits(mut self, plan: Rc<Plan>) -> Self {
        if !plan.is_empty() {
            (self.state, self.editing) = (State::retaining(), Some(Editing { plan, programs: Default::default() }));
        }
        self
    }

    pub(super) fn is_editing_now(&self) -> bool {
        !self.in_keyframe && self.editing.as_ref().is_some_and(|editing| editing.plan.concerns(self.frame))
    }

    /// Gives a command buffer for each batch. The state has followed the submit, and its events have been counted.
    pub(super) unsafe fn record_edited(
        &mut self,
        submit: &Submit,
        events: u64,
        device: Id,
    ) -> Result<Vec<vk::CommandBuffer>> {
        let (gpu, family) =
            (Rc::clone(self.gpu(device)?), self.state.families.get(&submit.queue).copied().unwrap_or(0));
        let (queue, Some(Editing { plan, programs })) = (self.objects.get(submit.queue)?, self.editing.take()) else {
            return Ok(Vec::new());
        };
        let new = || Workshop {
            editor: Editor::new(Rc::clone(&gpu), (queue, family)),
            pools: Vec::new(),
            uploads: Vec::new(),
        };
        let mut workshop = self.device_mut(device)?.workshop.take().unwrap_or_else(new);
        if !self.was_blocked {
            check(gpu.vk.device_wait_idle(gpu.device))?;
            workshop.tidy(&gpu);
        }
        let pool = gpu.make(
            Dispatch::create_command_pool,
            &vk::CommandPoolCreateInfo { queue_family_index: family, ..Default::default() },
        )?;
        workshop.pools.push(pool);
        let (frame, ends) =
            Frame::of_submit(std::mem::take(&mut self.state), programs, self.frame, self.events - events + 1, submit)?;
        frame.set_plan(Rc::clone(&plan));
        let mut recorded = Vec::new();
        for (&start, &end) in [0].iter().chain(&ends).zip(&ends) {
            let commands = gpu.command_buffer(pool, vk::CommandBufferLevel::PRIMARY)?;
            check(gpu.vk.begin_command_buffer(commands, &Default::default()))?;
            self.record_entries(&gpu, &mut workshop, &frame, start..end, commands)?;
            check(gpu.vk.end_command_buffer(commands))?;
            recorded.push(commands);
        }
        let programs;
        (self.state, programs) = frame.into_parts();
        self.editing = Some(Editing { plan, programs });
        self.device_mut(device)?.workshop = Some(workshop);
        Ok(recorded)
    }

    unsafe fn record_entries(
        &mut self,
        gpu: &Gpu,
        workshop: &mut Workshop,
        frame: &Frame,
        entries: std::ops::Range<usize>,
        commands: vk::CommandBuffer,
    ) -> Result {
        let (plan, mut bound, mut arena) = (frame.plan(), Bound::default(), Arena::new());
        let mut current =
            entries.clone().next().and_then(|first| plan.at(frame.id(Place::of(first)))).unwrap_or_default();
        for (index, entry) in entries.clone().zip(&frame.entries[entries]) {
            arena.reset();
            match entry.kind {
                EventKind::Execute | EventKind::BeginGroup | EventKind::EndGroup | EventKind::Marker => {}
                EventKind::State => workshop.editor.record(self, frame, index, current, commands, &arena)?,
                EventKind::BeginPass | EventKind::NextSubpass => {
                    let mut command = self.decode_command(entry.command, entry.bytes(), commands, &arena)?;
                    match command.typed() {
                        Typed::CmdBeginRenderPass(a) => a.contents = vk::SubpassContents::INLINE,
                        Typed::CmdNextSubpass(a) => a.contents = vk::SubpassContents::INLINE,
                        Typed::CmdBeginRenderPass2(a) => {
                            (*a.subpass_begin_info.cast_mut()).contents = vk::SubpassContents::INLINE
                        }
                        Typed::CmdNextSubpass2(a) => {
                            (*a.subpass_begin_info.cast_mut()).contents = vk::SubpassContents::INLINE
                        }
                        Typed::CmdBeginRendering(a) => {
                            (*a.rendering_info.cast_mut()).flags.remove(super::SECONDARY_CONTENTS)
                        }
                        _ => {}
                    }
                    pass(gpu, &command)?;
                }
                kind if kind.is_action() => {
                    for (parts, treatment) in plan.runs(frame, index, 0..entry.parts) {
                        if matches!(kind, EventKind::Draw | EventKind::Dispatch)
                            && std::mem::replace(&mut current, treatment) != treatment
                        {
                            bound.move_before(frame, index)?;
                            if bound.feedback_active {
                                return Err(unsupported("an edit begins or ends while transform feedback is active"));
                            }
                            workshop.editor.rebind(self, frame, &bound, current, commands)?;
                        }
                        if parts == (0..entry.parts) {
                            workshop.editor.record(self, frame, index, Treatment::default(), commands, &arena)?;
                            continue;
                        }
                        let id = frame.id(Place::of(index));
                        let draws = plan.draws.get(&id).ok_or_else(|| {
                            unsupported(format!("an edit covers part of the call at {id}, whose draws cannot be read"))
                        })?;
                        let upload = |bytes: &[u8]| workshop.upload(gpu, bytes);
                        issue(gpu, commands, parts_of(draws, parts.clone()), Some(parts.start), upload)?;
                    }
                }
                _ => workshop.editor.record(self, frame, index, Treatment::default(), commands, &arena)?,
            }
        }
        Ok(())
    }
}
