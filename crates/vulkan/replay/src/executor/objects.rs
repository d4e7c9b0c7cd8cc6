//! This driver's handle for each id, and how objects end.

use super::Executor;
use crate::Result;
use framelens_schema::{Handles, Malformed};
use framelens_vulkan_api::{Call, HandleKind, Id, Raw};
use framelens_vulkan_driver::Gpu;
use framelens_vulkan_state::Object;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ptr::null;

/// How many destroyed layouts, templates and render passes are kept. A command buffer reaches the driver only when
/// it is submitted, and a program may destroy these as soon as it has recorded it.
const MAX_LINGERING: usize = 16_384;

#[derive(Default)]
pub struct Objects {
    handles: FxHashMap<Id, (HandleKind, u64)>,
    lingering: VecDeque<(Id, Object)>,
    pub allow_missing: bool,
}

impl Objects {
    pub fn get<H: Raw>(&self, id: Id) -> Result<H, Malformed> {
        self.handles
            .get(&id)
            .map(|&(_, handle)| H::of(handle))
            .ok_or_else(|| Malformed(format!("there is no object {id}")))
    }

    pub fn insert(&mut self, id: Id, kind: HandleKind, handle: u64) {
        self.handles.insert(id, (kind, handle));
    }

    pub fn id_of(&self, kind: framelens_vulkan_api::vk::ObjectType, handle: u64) -> Option<Id> {
        self.handles
            .iter()
            .find(|(_, own)| handle != 0 && own.1 == handle && own.0.object_type() == kind)
            .map(|(&id, _)| id)
    }

    /// Gives ids to the objects of a call that has no counterpart in a replay.
    pub fn insert_absent(&mut self, call: &Call) {
        for created in &call.created {
            self.handles.entry(created.id).or_insert((HandleKind::ALL[usize::from(created.kind)], 0));
        }
    }

    /// Takes the handles that the driver has written. Those that the program did not get, or got as a second
    /// reference to an earlier object, are destroyed.
    pub unsafe fn adopt(&mut self, gpu: &Gpu, call: &Call) {
        for created in &call.created {
            let (kind, handle) = (HandleKind::ALL[usize::from(created.kind)], *created.slot);
            match self.handles.get(&created.id) {
                None if created.id != 0 => self.insert(created.id, kind, handle),
                Some(&(_, earlier)) if earlier == handle => {}
                _ => destroy(gpu, kind, handle),
            }
        }
    }
}

impl Handles for &Objects {
    #[inline]
    fn handle(&mut self, kind: u16, id: u64) -> Result<u64, Malformed> {
        let kind = HandleKind::ALL[usize::from(kind)];
        match self.handles.get(&id) {
            Some(&(found, handle)) if found == kind => Ok(handle),
            None if self.allow_missing
                && matches!(
                    kind,
                    HandleKind::PipelineCache | HandleKind::Pipeline | HandleKind::Buffer | HandleKind::Image
                ) =>
            {
                Ok(0)
            }
            _ => Err(Malformed(format!("there is no {} {id}", kind.name()))),
        }
    }
}

impl Executor<'_> {
    pub(super) unsafe fn end_objects(&mut self, mut ended: Vec<(Id, Object)>) -> Result {
        use HandleKind::*;
        // An object is younger than those that it was made from.
        ended.sort_unstable_by_key(|&(id, _)| std::cmp::Reverse(id));
        for (id, object) in ended {
            if matches!(object.kind, PipelineLayout | DescriptorSetLayout | DescriptorUpdateTemplate | RenderPass) {
                self.objects.lingering.push_back((id, object));
                let excess = self.objects.lingering.len() > MAX_LINGERING;
                if let Some((id, object)) = self.objects.lingering.pop_front_if(|_| excess) {
                    self.end_object(id, object)?;
                }
            } else {
                self.end_object(id, object)?;
            }
        }
        Ok(())
    }

    unsafe fn end_object(&mut self, id: Id, object: Object) -> Result {
        let handle = self.objects.handles.remove(&id).map_or(0, |(_, handle)| handle);
        self.elsewhere.iter_mut().for_each(|elsewhere| elsewhere.memory.end(id));
        match object.kind {
            HandleKind::Instance => drop(self.instances.remove(&id)),
            HandleKind::Device => self.end_device(id)?,
            HandleKind::SwapchainKHR => self.end_swapchain(id, object.device)?,
            HandleKind::CommandBuffer => drop(self.recorded.remove(&id)),
            HandleKind::DescriptorUpdateTemplate => drop(self.template_bind_points.remove(&id)),
            HandleKind::Image if object.parent != object.device => self.await_presentation(id, object.device)?,
            kind if handle != 0 && !kind.belongs_to_instance() => {
                destroy(self.gpu(object.device)?, kind, handle);
                self.allocations.remove(&id);
            }
            _ => {}
        }
        Ok(())
    }

    unsafe fn end_device(&mut self, id: Id) -> Result {
        let (own, others) =
            std::mem::take(&mut self.objects.lingering).into_iter().partition(|(_, object)| object.device == id);
        self.objects.lingering = others;
        VecDeque::into_iter(own).try_for_each(|(id, object)| self.end_object(id, object))?;
        self.drop_stopwatches(id)?;
        let Some(device) = self.devices.remove(&id) else { return Ok(()) };
        let gpu = &device.gpu;
        device.workshop.into_iter().for_each(|workshop| workshop.destroy(gpu));
        device.spare_transfers.into_iter().for_each(|transfer| transfer.destroy(gpu));
        device.unnamed.into_iter().for_each(|(kind, handle)| destroy(gpu, kind, handle));
        self.elsewhere.iter_mut().for_each(|elsewhere| elsewhere.memory.end_device(id, gpu));
        gpu.vk.destroy_device(gpu.device, null());
        Ok(())
    }

    /// Destroys what the program left.
    pub unsafe fn shut_down(&mut self) -> Result {
        if self.state.progress.is_blocked() {
            return Ok(());
        }
        self.let_gpu_finish()?;
        let ended = self.state.end_all();
        self.end_objects(ended)
    }
}

impl Drop for Executor<'_> {
    /// After a failure the GPU may still be using anything, so nothing is given back.
    fn drop(&mut self) {
        std::mem::forget((std::mem::take(&mut self.instances), std::mem::take(&mut self.allocations)));
        std::mem::forget(self.elsewhere.take());
    }
}

pub unsafe fn destroy(gpu: &Gpu, kind: HandleKind, handle: u64) {
    macro_rules! by_kind {
        ($($kind:ident $destroy:ident),*) => {
            match kind {
                $(HandleKind::$kind => gpu.vk.$destroy(gpu.device, Raw::of(handle), null()),)*
                // The rest end with their pools, or never reach the driver.
                _ => {}
            }
        };
    }
    by_kind!(
        Buffer destroy_buffer, BufferView destroy_buffer_view, CommandPool destroy_command_pool,
        DescriptorPool destroy_descriptor_pool, DescriptorSetLayout destroy_descriptor_set_layout,
        DeviceMemory free_memory, Event destroy_event, Fence destroy_fence, Framebuffer destroy_framebuffer,
        Image destroy_image, ImageView destroy_image_view, Pipeline destroy_pipeline,
        PipelineCache destroy_pipeline_cache, PipelineLayout destroy_pipeline_layout, QueryPool destroy_query_pool,
        RenderPass destroy_render_pass, Sampler destroy_sampler, SamplerYcbcrConversion destroy_sampler_ycbcr_conversion,
        Semaphore destroy_semaphore, ShaderEXT destroy_shader_ext, ShaderModule destroy_shader_module
    );
}
