//! Stops a replay just after any event.
//!
//! The submit that holds the event is recorded afresh into command buffers of ours, as far as the event. Whatever
//! is open there (transform feedback, conditional rendering, queries, the render pass) is then closed, in
//! secondaries and in the primary around them. Its passes store every attachment and are never suspended, so what
//! has been drawn so far is in memory when they end. A copy to the host follows in the same batch.

use super::calls::pass;
use super::{Executor, waits};
use crate::capture::Capture;
use crate::events::{self, Targets};
use crate::{Result, bad_request};
use framelens_file::Head;
use framelens_query::{EventId, EventKind};
use framelens_schema::wire::Log;
use framelens_schema::{Arena, First, KeepIds, Malformed};
use framelens_vulkan_api::{Call, Command, Id, Raw, Typed, chain, check, slice_mut, vk};
use framelens_vulkan_driver::{Gpu, Slice, amend, full_barrier};
use framelens_vulkan_state::{Recording, Submit, Target, Work};
use std::ptr::null;
use std::rc::Rc;

/// The event that a replay has stopped at.
pub struct Stop {
    pub name: &'static str,
    pub device: Id,
    pub target: Option<Target>,
}

/// What to copy to the host there.
pub enum Source {
    Image(Slice),
    Buffer(vk::Buffer, u64),
}

#[derive(PartialEq, Clone, Copy)]
enum Scope {
    Pass,
    Rendering,
    Query(vk::QueryPool, u32, u32),
    Conditional,
    Feedback,
}

struct Cut {
    gpu: Rc<Gpu>,
    pool: vk::CommandPool,
    /// How many more events to record.
    remaining: u64,
    targets: Targets,
    work: Work,
    stop: Stop,
}

impl Executor<'_> {
    /// Runs as far as an event, and gives the contents of what `choose` picks there.
    pub fn stop_at(
        &mut self,
        capture: &mut Capture,
        at: EventId,
        choose: impl FnOnce(&Self, &Stop) -> Result<Option<Source>>,
    ) -> Result<Vec<u8>> {
        let mut arena = Arena::new();
        while let Some(step) = capture.next()?.filter(|step| step.frame <= at.frame) {
            if let (Head::Call { .. }, true) = (&step.record.head, step.frame == at.frame && !step.in_keyframe) {
                let (number, bytes) = step.schema.call(step.record.body)?;
                let (bytes, own_arena) = (bytes.to_vec(), Arena::new());
                let mut call = Call::decode(number, &bytes, First::Included, &mut KeepIds, &own_arena)?;
                // SAFETY: the call has just been decoded, and the executor's handles are its driver's.
                unsafe {
                    if events::kind_of(&call).is_some()
                        && at.number <= self.events + 1 + events::submitted_events(&mut call, &self.state)
                    {
                        return self.stop_in(&mut call, &bytes, at.number - self.events - 1, capture, choose);
                    }
                }
            }
            if matches!(step.record.head, Head::FrameEnd { .. }) && step.frame == at.frame {
                break;
            }
            self.execute(&step, &mut arena)?;
        }
        Err(bad_request(format!("there is no event {at}: frame {} has {} events", at.frame, self.events)))
    }

    /// `commands` is how many of the call's commands run.
    unsafe fn stop_in(
        &mut self,
        call: &mut Call,
        bytes: &[u8],
        commands: u64,
        capture: &mut Capture,
        choose: impl FnOnce(&Self, &Stop) -> Result<Option<Source>>,
    ) -> Result<Vec<u8>> {
        let (queue, mut arena) = (call.receiver(), Arena::new());
        let (device, handle, mut transfer) =
            (self.device_of(queue), self.objects.get(queue)?, self.transfer_for(queue)?);
        let gpu = Rc::clone(self.gpu(device)?);
        let pool = self.own_pool(queue)?;
        self.forget_replaced_results();
        let target = events::kind_of(call).and_then(|kind| Targets::default().step(call, kind, &self.state));
        let stop = Stop { name: call.name(), device, target };
        let mut cut = Cut {
            gpu: Rc::clone(&gpu),
            pool,
            remaining: commands,
            targets: Targets::default(),
            work: Work::on(queue),
            stop,
        };
        let mut batches = Vec::new();
        for batch in Submit::of(call).into_iter().flat_map(|submit| submit.batches) {
            let recordings: Vec<_> =
                batch.command_buffers.iter().filter_map(|id| self.state.recordings.get(id).cloned()).collect();
            let recorded = recordings
                .iter()
                .map(|recording| self.record_part(&mut cut, recording, vk::CommandBufferLevel::PRIMARY));
            batches.push(recorded.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?);
        }
        match choose(self, &cut.stop)? {
            Some(Source::Image(slice)) => transfer.record_image(&gpu, &slice)?,
            Some(Source::Buffer(buffer, size)) => transfer.record_buffer(&gpu, buffer, size)?,
            None => transfer.record_nothing(&gpu)?,
        }
        if batches.is_empty() {
            self.make_call(call, bytes, None, &arena)?;
            gpu.submit(handle, &[], &[transfer.commands], &[], Raw::of(0))?;
        } else {
            let last = batches.iter().rposition(|batch| !batch.is_empty()).unwrap_or(0);
            batches[last].push(transfer.commands);
            let mut real = self.with_handles(call, bytes, &arena)?;
            amend::queue_call(&mut real);
            batches
                .into_iter()
                .enumerate()
                .for_each(|(index, own)| amend::set_command_buffers(&mut real, index, |list| *list = own, &arena));
            pass(&gpu, &real)?;
            self.state.apply(call, None)?;
        }
        gpu.submit(handle, &[], &[], &[], transfer.fence)?;
        // The submit may wait for a signal that the program gave later.
        while self.state.progress.is_blocked() {
            let step = capture
                .next()?
                .ok_or_else(|| bad_request("the event waits for a signal that the capture does not hold"))?;
            self.execute(&step, &mut arena)?;
        }
        let contents = transfer.wait(&gpu, waits::PATIENCE)?.ok_or_else(waits::too_slow)?.to_vec();
        self.device_mut(device)?.spare_transfers.push(transfer);
        self.shut_down().map(|()| contents)
    }

    /// Records as much of a recording as is still wanted, if any.
    unsafe fn record_part(
        &mut self,
        cut: &mut Cut,
        recording: &Recording,
        level: vk::CommandBufferLevel,
    ) -> Result<Option<vk::CommandBuffer>> {
        if cut.remaining == 0 {
            return Ok(None);
        }
        let (gpu, mut arena, mut open) = (Rc::clone(&cut.gpu), Arena::new(), Vec::new());
        let (target, mut secondaries) = (gpu.command_buffer(cut.pool, level)?, recording.secondaries.iter());
        for entry in Log::new(&recording.log) {
            arena.reset();
            let (number, bytes) = entry?;
            let mut ids = Call::decode(number as u16, bytes, First::Omitted, &mut KeepIds, &arena)?;
            if cut.remaining == 0 || ids.command == Command::EndCommandBuffer {
                break;
            }
            let kind = events::kind_of(&ids);
            kind.inspect(|&kind| self.follow_event(cut, &mut ids, kind));
            if let Typed::CmdExecuteCommands(a) = ids.typed() {
                for inner in secondaries.by_ref().take(a.command_buffer_count as usize) {
                    if let Some(inner) = self.record_part(cut, &inner.recording, vk::CommandBufferLevel::SECONDARY)? {
                        gpu.vk.cmd_execute_commands(target, 1, &inner);
                    }
                }
            } else if !matches!(kind, Some(EventKind::BeginGroup | EventKind::EndGroup | EventKind::Marker)) {
                let mut command = self.decode_command(ids.number, bytes, target, &arena)?;
                self.keep_attachments(cut, &mut ids, &mut command, &arena)?;
                follow_scopes(&mut command, &mut open);
                self.record_command(&gpu, &mut command, bytes, &arena)?;
            }
        }
        open.into_iter().rev().for_each(|scope| close(cut, target, scope));
        check(gpu.vk.end_command_buffer(target))?;
        Ok(Some(target))
    }

    unsafe fn follow_event(&mut self, cut: &mut Cut, call: &mut Call, kind: EventKind) {
        cut.remaining -= 1;
        (cut.stop.name, cut.stop.target) = (call.name(), cut.targets.step(call, kind, &self.state));
        let mut effects = Vec::new();
        self.state.effects_of(call, &mut effects);
        effects.iter().for_each(|effect| self.state.take_effect(effect, &mut cut.work));
    }

    unsafe fn keep_attachments(&mut self, cut: &Cut, ids: &mut Call, command: &mut Call, arena: &Arena) -> Result {
        let split = vk::RenderingFlags::SUSPENDING | vk::RenderingFlags::RESUMING;
        let (original, begin) = match (ids.typed(), command.typed()) {
            (Typed::CmdBeginRenderPass(ids), Typed::CmdBeginRenderPass(a)) => {
                ((*ids.render_pass_begin).render_pass, a.render_pass_begin)
            }
            (Typed::CmdBeginRenderPass2(ids), Typed::CmdBeginRenderPass2(a)) => {
                ((*ids.render_pass_begin).render_pass, a.render_pass_begin)
            }
            (_, Typed::CmdBeginRendering(a)) => {
                let info = &mut *a.rendering_info.cast_mut();
                let others = [info.depth_attachment, info.stencil_attachment]
                    .into_iter()
                    .filter_map(|one| one.cast_mut().as_mut());
                for attachment in
                    slice_mut(info.color_attachments, info.color_attachment_count).iter_mut().chain(others)
                {
                    store(&mut attachment.store_op);
                    if info.flags.contains(vk::RenderingFlags::RESUMING) {
                        attachment.load_op = vk::AttachmentLoadOp::LOAD;
                    }
                }
                info.flags.remove(split);
                full_barrier(&cut.gpu, a.command_buffer, &[]);
                return Ok(());
            }
            (_, Typed::BeginCommandBuffer(a)) => {
                let inherited = chain::find_mut::<vk::CommandBufferInheritanceRenderingInfo>(
                    (*a.begin_info).inheritance_info.cast(),
                );
                inherited.into_iter().for_each(|inherited| inherited.flags.remove(split));
                return Ok(());
            }
            _ => return Ok(()),
        };
        (*begin.cast_mut()).render_pass = self.storing_variant(cut, original.raw(), arena)?;
        Ok(())
    }

    /// Store operations play no part in compatibility, so the program's framebuffers and pipelines fit the variant.
    unsafe fn storing_variant(&mut self, cut: &Cut, id: Id, arena: &Arena) -> Result<vk::RenderPass> {
        let (number, bytes) =
            self.pass_calls.get(&id).ok_or_else(|| Malformed(format!("there is no render pass {id}")))?;
        let mut call = Call::decode(*number, bytes, First::Included, &mut &self.objects, arena)?;
        macro_rules! store_all {
            ($call:expr) => {
                for attachment in slice_mut((*$call.create_info).attachments, (*$call.create_info).attachment_count) {
                    [&mut attachment.store_op, &mut attachment.stencil_store_op].into_iter().for_each(store);
                }
            };
        }
        match call.typed() {
            Typed::CreateRenderPass(a) => store_all!(a),
            Typed::CreateRenderPass2(a) => store_all!(a),
            _ => {}
        }
        pass(&cut.gpu, &call)?;
        let variant = Raw::of(*call.created[0].slot);
        self.device_mut(cut.stop.device)?.own_passes.push(variant);
        Ok(variant)
    }
}

fn store(operation: &mut vk::AttachmentStoreOp) {
    if *operation == vk::AttachmentStoreOp::DONT_CARE {
        *operation = vk::AttachmentStoreOp::STORE;
    }
}

fn follow_scopes(command: &mut Call, open: &mut Vec<Scope>) {
    let (scope, opens) = match command.typed() {
        Typed::CmdBeginRenderPass(_) | Typed::CmdBeginRenderPass2(_) => (Scope::Pass, true),
        Typed::CmdEndRenderPass(_) | Typed::CmdEndRenderPass2(_) => (Scope::Pass, false),
        Typed::CmdBeginRendering(_) => (Scope::Rendering, true),
        Typed::CmdEndRendering(_) | Typed::CmdEndRendering2KHR(_) => (Scope::Rendering, false),
        Typed::CmdBeginQuery(a) => (Scope::Query(a.query_pool, a.query, 0), true),
        Typed::CmdEndQuery(a) => (Scope::Query(a.query_pool, a.query, 0), false),
        Typed::CmdBeginQueryIndexedEXT(a) => (Scope::Query(a.query_pool, a.query, a.index), true),
        Typed::CmdEndQueryIndexedEXT(a) => (Scope::Query(a.query_pool, a.query, a.index), false),
        Typed::CmdBeginConditionalRenderingEXT(_) => (Scope::Conditional, true),
        Typed::CmdEndConditionalRenderingEXT(_) => (Scope::Conditional, false),
        Typed::CmdBeginTransformFeedbackEXT(_) => (Scope::Feedback, true),
        Typed::CmdEndTransformFeedbackEXT(_) => (Scope::Feedback, false),
        _ => return,
    };
    open.retain(|&other| other != scope);
    open.extend(opens.then_some(scope));
}

unsafe fn close(cut: &Cut, target: vk::CommandBuffer, scope: Scope) {
    let vk = &cut.gpu.vk;
    match scope {
        Scope::Pass => {
            let later =
                cut.targets.pass.as_ref().map_or(0..0, |(pass, current)| current + 1..pass.form.subpasses.len());
            later.for_each(|_| vk.cmd_next_subpass(target, vk::SubpassContents::INLINE));
            vk.cmd_end_render_pass(target);
        }
        Scope::Rendering => vk.cmd_end_rendering(target),
        Scope::Query(pool, query, 0) => vk.cmd_end_query(target, pool, query),
        Scope::Query(pool, query, index) => vk.cmd_end_query_indexed_ext(target, pool, query, index),
        Scope::Conditional => vk.cmd_end_conditional_rendering_ext(target),
        Scope::Feedback => vk.cmd_end_transform_feedback_ext(target, 0, 0, null(), null()),
    }
}
