//! Gives a recording to the driver, when its command buffer is first submitted.

use super::calls::pass;
use super::objects::Objects;
use super::{Executor, Purpose};
use crate::Result;
use framelens_schema::wire::Log;
use framelens_schema::{Arena, First, FlatRoom, Handles, KeepIds, Malformed};
use framelens_threads::crew;
use framelens_vulkan_api::{Call, Command, HandleKind, Id, Raw, Typed, chain, vk};
use framelens_vulkan_driver::Gpu;
use framelens_vulkan_state::Recording;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Logs of so many bytes in all are worth waking other threads for.
const LONG_LOGS: usize = 32 << 10;

/// For inheritance info, whose framebuffer is only a hint and may be long gone.
struct WithoutFramebuffers<'a>(&'a Objects);

impl Handles for WithoutFramebuffers<'_> {
    fn handle(&mut self, kind: u16, id: u64) -> Result<u64, Malformed> {
        if kind == HandleKind::Framebuffer as u16 { Ok(0) } else { self.0.handle(kind, id) }
    }
}

#[inline]
unsafe fn decode<'a>(
    objects: &Objects,
    number: u16,
    bytes: &[u8],
    target: vk::CommandBuffer,
    arena: &'a Arena,
) -> Result<Call<'a>, Malformed> {
    let mut command = if number == Command::BeginCommandBuffer.numbers()[0] {
        Call::decode(number, bytes, First::Omitted, &mut WithoutFramebuffers(objects), arena)?
    } else {
        Call::decode(number, bytes, First::Omitted, &mut &*objects, arena)?
    };
    command.set_receiver(target.raw());
    Ok(command)
}

/// What any thread needs to record commands just as the program did.
struct Scribe<'a> {
    gpu: &'a Gpu,
    objects: &'a Objects,
    template_bind_points: &'a FxHashMap<Id, vk::PipelineBindPoint>,
}

struct Unrecorded {
    pool: Id,
    target: vk::CommandBuffer,
    recording: Arc<Recording>,
}

impl Executor<'_> {
    /// Gives the driver those recordings of these command buffers, and of their secondaries, that it lacks.
    pub(super) unsafe fn record_once(&mut self, gpu: &Gpu, recordings: &[(Id, Arc<Recording>)]) -> Result {
        let is_plain = self.elsewhere.is_none()
            && self.restored_results.is_empty()
            && !matches!(self.purpose, Purpose::Validate(_));
        if is_plain {
            let mut all = Vec::new();
            recordings.iter().try_for_each(|(id, recording)| self.find_unrecorded(*id, recording, &mut all))?;
            return self.scribe(gpu).record_all(all);
        }
        for (id, recording) in recordings {
            if self.recorded.insert(*id) {
                self.record_into(gpu, self.command_buffer(*id)?, *id, recording)?;
            }
        }
        Ok(())
    }

    fn find_unrecorded(&mut self, id: Id, recording: &Arc<Recording>, all: &mut Vec<Unrecorded>) -> Result {
        if self.recorded.insert(id) {
            recording.secondaries.iter().try_for_each(|inner| self.find_unrecorded(inner.id, &inner.recording, all))?;
            let pool = self.state.object(id).map_or(0, |object| object.parent);
            all.push(Unrecorded { pool, target: self.command_buffer(id)?, recording: Arc::clone(recording) });
        }
        Ok(())
    }

    fn scribe<'a>(&'a self, gpu: &'a Gpu) -> Scribe<'a> {
        Scribe { gpu, objects: &self.objects, template_bind_points: &self.template_bind_points }
    }

    pub(super) unsafe fn record_into(
        &mut self,
        gpu: &Gpu,
        target: vk::CommandBuffer,
        id: Id,
        recording: &Recording,
    ) -> Result {
        let secondaries = recording.secondaries.iter().map(|inner| (inner.id, Arc::clone(&inner.recording)));
        self.record_once(gpu, &secondaries.collect::<Vec<_>>())?;
        let mut arena = Arena::new();
        for entry in Log::new(&recording.log) {
            arena.reset();
            let (number, bytes) = entry?;
            let mut command = self.decode_command(number as u16, bytes, target, &arena)?;
            let offset = bytes.as_ptr() as usize - recording.log.as_ptr() as usize;
            self.note_origin(|origin| (origin.call, origin.command) = (command.name(), Some((id, offset))));
            self.record_command(gpu, &mut command, bytes, &arena)?;
        }
        Ok(())
    }

    fn command_buffer(&self, id: Id) -> Result<vk::CommandBuffer, Malformed> {
        (&self.objects).handle(HandleKind::CommandBuffer as u16, id).map(Raw::of)
    }

    #[inline]
    pub unsafe fn decode_command<'a>(
        &self,
        number: u16,
        bytes: &[u8],
        target: vk::CommandBuffer,
        arena: &'a Arena,
    ) -> Result<Call<'a>> {
        Ok(decode(&self.objects, number, bytes, target, arena)?)
    }

    #[inline]
    pub unsafe fn record_command(&mut self, gpu: &Gpu, command: &mut Call, bytes: &[u8], arena: &Arena) -> Result {
        if let Some(elsewhere) = &self.elsewhere {
            elsewhere.fit.drop_idle_bits(command);
            elsewhere.queues.amend_command(command);
        }
        self.scribe(gpu).record(command, bytes, arena)?;
        let uses_results = matches!(command.command, Command::CmdResetQueryPool | Command::CmdCopyQueryPoolResults);
        if uses_results && !self.restored_results.is_empty() {
            self.patch_results(gpu, command, bytes, arena)?;
        }
        Ok(())
    }
}

impl Scribe<'_> {
    /// Secondaries come before what runs them. Only one thread at a time may use a pool.
    unsafe fn record_all(&self, mut all: Vec<Unrecorded>) -> Result {
        all.sort_by_key(|one| (one.recording.nesting, one.pool));
        for level in all.chunk_by(|a, b| a.recording.nesting == b.recording.nesting) {
            let record = |list: &[Unrecorded]| list.iter().try_for_each(|one| self.record_log(one));
            if level.iter().map(|one| one.recording.log.len()).sum::<usize>() < LONG_LOGS {
                record(level)?;
            } else {
                let pools: Vec<_> = level.chunk_by(|a, b| a.pool == b.pool).collect();
                crew::spread(pools.len(), |pool| record(pools[pool])).into_iter().collect::<Result>()?;
            }
        }
        Ok(())
    }

    unsafe fn record_log(&self, &Unrecorded { target, ref recording, .. }: &Unrecorded) -> Result {
        let (mut arena, mut room) = (Arena::new(), FlatRoom::default());
        for entry in Log::new(&recording.log) {
            let (number, bytes) = entry?;
            if let Some(mut command) = Call::decode_flat(number as u16, bytes, &mut { self.objects }, &mut room) {
                command.set_receiver(target.raw());
                pass(self.gpu, &command)?;
            } else {
                arena.reset();
                self.record(&mut decode(self.objects, number as u16, bytes, target, &arena)?, bytes, &arena)?;
            }
        }
        Ok(())
    }

    #[inline]
    unsafe fn record(&self, command: &mut Call, bytes: &[u8], arena: &Arena) -> Result {
        match command.typed() {
            Typed::CmdPushDescriptorSetWithTemplate(_) | Typed::CmdPushDescriptorSetWithTemplate2(_) => {
                return self.push_writes(command, bytes, arena);
            }
            Typed::BeginCommandBuffer(a) => {
                let inherited = (*a.begin_info).inheritance_info;
                let rendering = chain::find::<vk::CommandBufferInheritanceRenderingInfo>(inherited.cast());
                if rendering.is_some_and(|ignored| {
                    ignored.color_attachment_count > 0 && ignored.color_attachment_formats.is_null()
                }) {
                    chain::remove::<_, vk::CommandBufferInheritanceRenderingInfo>(inherited);
                }
            }
            _ => {}
        }
        pass(self.gpu, command)
    }

    /// A push through a template was recorded as plain writes.
    unsafe fn push_writes(&self, command: &mut Call, bytes: &[u8], arena: &Arena) -> Result {
        let parts = |call: &mut Call| match call.typed() {
            Typed::CmdPushDescriptorSetWithTemplate(a) => (a.descriptor_update_template, a.layout, a.set, a.data),
            Typed::CmdPushDescriptorSetWithTemplate2(a) => {
                let info = &*a.push_descriptor_set_with_template_info;
                (info.descriptor_update_template, info.layout, info.set, info.data)
            }
            _ => Default::default(),
        };
        let (template, ..) = parts(&mut Call::decode(command.number, bytes, First::Omitted, &mut KeepIds, arena)?);
        let bind_point = *self
            .template_bind_points
            .get(&template.raw())
            .ok_or_else(|| Malformed("a push names no template".into()))?;
        let ((_, layout, set, writes), target) = (parts(command), Raw::of(command.receiver()));
        self.gpu.vk.cmd_push_descriptor_set(target, bind_point, layout, set, command.measured[0] as u32, writes.cast());
        Ok(())
    }
}
