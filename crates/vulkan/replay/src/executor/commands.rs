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
use std::sync::Arc;

/// For inheritance info, whose framebuffer is only a hint and may be long gone.
struct WithoutFramebuffers<'a>(&'a Objects);

impl Handles for WithoutFramebuffers<'_> {
    fn handle(&mut self, kind: u16, id: u64) -> Result<u64, Malformed> {
        if kind == HandleKind::Framebuffer as u16 { Ok(0) } else { self.0.handle(kind, id) }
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
        let mut command = if number == Command::BeginCommandBuffer.numbers()[0] {
            Call::decode(number, bytes, First::Omitted, &mut WithoutFramebuffers(&self.objects), arena)?
        } else {
            Call::decode(number, bytes, First::Omitted, &mut &self.objects, arena)?
        };
        command.set_receiver(target.raw());
        Ok(command)
    }

    #[inline]
    pub unsafe fn record_command(&mut self, gpu: &Gpu, command: &mut Call, bytes: &[u8], arena: &Arena) -> Result {
        if let Some(elsewhere) = &self.elsewhere {
            elsewhere.fit.drop_idle_bits(command);
            elsewhere.queues.amend_command(command);
        }
        match command.typed() {
            Typed::CmdPushDescriptorSetWithTemplate(_) | Typed::CmdPushDescriptorSetWithTemplate2(_) => {
                return self.push_writes(gpu, command, bytes, arena);
            }
            Typed::CmdResetQueryPool(_) | Typed::CmdCopyQueryPoolResults(_) if !self.restored_results.is_empty() => {
                pass(gpu, command)?;
                return self.patch_results(gpu, command, bytes, arena);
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
