//! Gives a recording to the driver, when its command buffer is first submitted.

use super::Executor;
use super::calls::pass;
use super::objects::Objects;
use crate::Result;
use framelens_schema::wire::Log;
use framelens_schema::{Arena, First, Handles, KeepIds, Malformed};
use framelens_vulkan_api::{Call, Command, HandleKind, Id, Raw, Typed, chain, vk};
use framelens_vulkan_driver::Gpu;
use framelens_vulkan_state::Recording;
use std::sync::{Arc, mpsc};

/// In bytes.
const LONG_LOG: usize = 32 << 10;
const BATCH_COMMANDS: usize = 512;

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

/// Decoded commands, each with its bytes in the log.
#[derive(Default)]
struct Batch<'a> {
    commands: Vec<(Call<'a>, &'a [u8])>,
    arena: Arena,
}

// SAFETY: the commands point only into the arena, which goes with them.
unsafe impl Send for Batch<'_> {}

impl<'a> Batch<'a> {
    unsafe fn fill(
        &mut self,
        entries: impl Iterator<Item = Result<(u64, &'a [u8]), Malformed>>,
        objects: &Objects,
        target: vk::CommandBuffer,
    ) -> Result<(), Malformed> {
        self.commands.clear();
        self.arena.reset();
        // What an arena holds stays in place when the arena moves.
        let arena = &*std::ptr::from_ref(&self.arena);
        for entry in entries {
            let (number, bytes) = entry?;
            self.commands.push((decode(objects, number as u16, bytes, target, arena)?, bytes));
        }
        Ok(())
    }
}

impl Executor<'_> {
    pub(super) unsafe fn record_once(&mut self, gpu: &Gpu, id: Id, recording: &Arc<Recording>) -> Result {
        if !self.recorded.insert(id) {
            return Ok(());
        }
        self.record_into(gpu, self.command_buffer(id)?, id, recording)
    }

    pub(super) unsafe fn record_into(
        &mut self,
        gpu: &Gpu,
        target: vk::CommandBuffer,
        id: Id,
        recording: &Recording,
    ) -> Result {
        recording.secondaries.iter().try_for_each(|inner| self.record_once(gpu, inner.id, &inner.recording))?;
        let is_plain = self.elsewhere.is_none() && self.restored_results.is_empty() && self.wanted().is_some();
        if is_plain && recording.log.len() >= LONG_LOG {
            return self.record_long(gpu, target, &recording.log);
        }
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

    /// Decoding takes about as long as the driver does, so another thread does it meanwhile.
    unsafe fn record_long(&self, gpu: &Gpu, target: vk::CommandBuffer, log: &[u8]) -> Result {
        let ((decoded, batches), (used, spares)) = (mpsc::sync_channel(4), mpsc::channel::<Batch>());
        let (objects, target) = (&self.objects, target.raw());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut entries = Log::new(log).peekable();
                while entries.peek().is_some() {
                    let mut batch = spares.try_recv().unwrap_or_default();
                    let filled = batch.fill(entries.by_ref().take(BATCH_COMMANDS), objects, Raw::of(target));
                    if decoded.send(filled.map(|()| batch)).is_err() {
                        break;
                    }
                }
            });
            for batch in batches {
                let mut batch: Batch = batch?;
                for (command, bytes) in &mut batch.commands {
                    self.record_plainly(gpu, command, bytes, &batch.arena)?;
                }
                let _ = used.send(batch);
            }
            Ok(())
        })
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
        self.record_plainly(gpu, command, bytes, arena)?;
        let uses_results = matches!(command.command, Command::CmdResetQueryPool | Command::CmdCopyQueryPoolResults);
        if uses_results && !self.restored_results.is_empty() {
            self.patch_results(gpu, command, bytes, arena)?;
        }
        Ok(())
    }

    #[inline]
    unsafe fn record_plainly(&self, gpu: &Gpu, command: &mut Call, bytes: &[u8], arena: &Arena) -> Result {
        match command.typed() {
            Typed::CmdPushDescriptorSetWithTemplate(_) | Typed::CmdPushDescriptorSetWithTemplate2(_) => {
                return self.push_writes(gpu, command, bytes, arena);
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
        pass(gpu, command)
    }

    /// A push through a template was recorded as plain writes.
    unsafe fn push_writes(&self, gpu: &Gpu, command: &mut Call, bytes: &[u8], arena: &Arena) -> Result {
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
        gpu.vk.cmd_push_descriptor_set(target, bind_point, layout, set, command.measured[0] as u32, writes.cast());
        Ok(())
    }
}
