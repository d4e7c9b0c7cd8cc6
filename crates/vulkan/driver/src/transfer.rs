//! Copies an image or a buffer to the host, leaving it as it was.

use crate::{Answer, Gpu, HostBuffer};
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Dispatch, check, vk};
use framelens_vulkan_state::{Image, Subresource};
use std::ptr::null;
use std::time::Duration;

const ANY_ACCESS: vk::AccessFlags = vk::AccessFlags::MEMORY_READ.union(vk::AccessFlags::MEMORY_WRITE);

/// Orders everything before against everything after, the host's reads too.
pub unsafe fn full_barrier(gpu: &Gpu, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
    let memory = vk::MemoryBarrier {
        src_access_mask: ANY_ACCESS,
        dst_access_mask: ANY_ACCESS | vk::AccessFlags::HOST_READ,
        ..Default::default()
    };
    let (before, after) =
        (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::ALL_COMMANDS | vk::PipelineStageFlags::HOST);
    gpu.vk.cmd_pipeline_barrier(
        commands,
        before,
        after,
        Default::default(),
        1,
        &memory,
        0,
        null(),
        images.len() as u32,
        images.as_ptr(),
    );
}

pub fn transition(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) -> vk::ImageMemoryBarrier {
    vk::ImageMemoryBarrier {
        src_access_mask: ANY_ACCESS,
        dst_access_mask: ANY_ACCESS,
        old_layout: from,
        new_layout: to,
        src_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
        dst_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
        image,
        subresource_range: range,
        ..Default::default()
    }
}

/// One aspect of one two-dimensional slice of an image, in the layout that it has now.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    handle: vk::Image,
    pub format: vk::Format,
    pub aspect: vk::ImageAspectFlags,
    pub extent: vk::Extent3D,
    pub bytes: u64,
    layout: vk::ImageLayout,
    range: vk::ImageSubresourceRange,
    depth: u32,
}

impl Slice {
    /// The colour aspect, or else depth, or else stencil. Fails with the reason why it cannot be copied.
    pub fn of(gpu: &Gpu, handle: vk::Image, image: &Image, part: Subresource) -> Result<Slice, &'static str> {
        use vk::ImageAspectFlags as Aspects;
        let aspects = image.aspects();
        let aspect = if aspects.contains(Aspects::DEPTH) { Aspects::DEPTH } else { aspects };
        let (layout, whole) = (image.layout(part.level, part.layer, aspect), image.level_extent(part.level));
        let format = Format::of(image.format)
            .filter(|format| format.plane_count() == 0)
            .ok_or("its format has several planes")?;
        if part.level >= image.levels || part.layer >= image.slices(part.level) {
            return Err("it has no such level or layer");
        } else if matches!(layout, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) {
            return Err("the GPU has not used it yet");
        } else if !crate::amend::can_copy(gpu, image.usage) || image.flags.contains(vk::ImageCreateFlags::PROTECTED) {
            return Err("it is transient or protected");
        } else if image.samples != vk::SampleCountFlags::_1 {
            return Err("it is multisampled");
        }
        let depth_only =
            matches!(layout, vk::ImageLayout::DEPTH_ATTACHMENT_OPTIMAL | vk::ImageLayout::DEPTH_READ_ONLY_OPTIMAL);
        let apart = depth_only || layout != image.layout(part.level, part.layer, Aspects::STENCIL);
        let (base_array_layer, depth) = if image.is_volume() { (0, part.layer) } else { (part.layer, 0) };
        let aspect_mask = if apart { aspect } else { aspects };
        let range = vk::ImageSubresourceRange {
            aspect_mask,
            base_mip_level: part.level,
            level_count: 1,
            base_array_layer,
            layer_count: 1,
        };
        let extent = vk::Extent3D { depth: 1, ..whole };
        Ok(Slice {
            handle,
            format: image.format,
            aspect,
            extent,
            bytes: format.copy_bytes(aspect, extent, 1, [0, 0]),
            layout,
            range,
            depth,
        })
    }

    /// Empty for a format whose texels cannot be read one by one.
    pub fn signature(&self, texels: &[u8]) -> Vec<u8> {
        let format = Format::of(self.format).and_then(|format| format.texels(self.aspect));
        format.map_or(Vec::new(), |format| format.signature(self.extent.width, self.extent.height, texels))
    }

    fn layers(&self) -> vk::ImageSubresourceLayers {
        let (mip_level, base_array_layer) = (self.range.base_mip_level, self.range.base_array_layer);
        vk::ImageSubresourceLayers { aspect_mask: self.aspect, mip_level, base_array_layer, layer_count: 1 }
    }
}

/// A command buffer, the host buffer that it copies to, and a fence. It may be used again once the fence is signalled.
#[derive(Default)]
pub struct Transfer {
    pub family: u32,
    pub commands: vk::CommandBuffer,
    pub fence: vk::Fence,
    pool: vk::CommandPool,
    pub(crate) host: HostBuffer,
    bytes: u64,
}

impl Transfer {
    /// A spare transfer of this queue family, or else a new one.
    pub unsafe fn take(gpu: &Gpu, spare: &mut Vec<Transfer>, family: u32) -> Answer<Self> {
        if let Some(index) = spare.iter().position(|transfer| transfer.family == family) {
            return Ok(spare.swap_remove(index));
        }
        let pool = gpu.make(
            Dispatch::create_command_pool,
            &vk::CommandPoolCreateInfo { queue_family_index: family, ..Default::default() },
        )?;
        let commands = gpu.command_buffer(pool, vk::CommandBufferLevel::PRIMARY)?;
        Ok(Transfer {
            family,
            pool,
            commands,
            fence: gpu.make(Dispatch::create_fence, &Default::default())?,
            ..Default::default()
        })
    }

    pub unsafe fn destroy(self, gpu: &Gpu) {
        self.host.destroy(gpu);
        gpu.vk.destroy_fence(gpu.device, self.fence, null());
        gpu.vk.destroy_command_pool(gpu.device, self.pool, null());
    }

    pub(crate) unsafe fn begin(&mut self, gpu: &Gpu, bytes: u64) -> Answer<()> {
        check(gpu.vk.reset_command_pool(gpu.device, self.pool, Default::default()))?;
        check(gpu.vk.reset_fences(gpu.device, 1, &self.fence))?;
        if bytes > self.host.bytes {
            std::mem::take(&mut self.host).destroy(gpu);
            self.host = HostBuffer::new(gpu, bytes, vk::BufferUsageFlags::empty())?;
        }
        self.bytes = bytes;
        check(gpu.vk.begin_command_buffer(self.commands, &Default::default())).map(drop)
    }

    unsafe fn barrier(&self, gpu: &Gpu, change: Option<(&Slice, vk::ImageLayout, vk::ImageLayout)>) {
        let image = change.map(|(slice, from, to)| transition(slice.handle, slice.range, from, to));
        full_barrier(gpu, self.commands, image.as_slice());
    }

    pub unsafe fn record_image(&mut self, gpu: &Gpu, slice: &Slice) -> Answer<()> {
        const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        self.begin(gpu, slice.bytes)?;
        self.barrier(gpu, Some((slice, slice.layout, SOURCE)));
        let region = vk::BufferImageCopy {
            image_subresource: slice.layers(),
            image_offset: vk::Offset3D { x: 0, y: 0, z: slice.depth as i32 },
            image_extent: slice.extent,
            ..Default::default()
        };
        gpu.vk.cmd_copy_image_to_buffer(self.commands, slice.handle, SOURCE, self.host.handle, 1, &region);
        self.barrier(gpu, Some((slice, SOURCE, slice.layout)));
        check(gpu.vk.end_command_buffer(self.commands)).map(drop)
    }

    pub(crate) unsafe fn begin_upload(&mut self, gpu: &Gpu, bytes: &[u8]) -> Answer<()> {
        self.begin(gpu, bytes.len().max(1) as u64)?;
        self.host.mapped()[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Ends the commands, runs them on an idle queue, and gives the buffer's bytes.
    pub(crate) unsafe fn run(&self, gpu: &Gpu, queue: vk::Queue) -> Answer<&[u8]> {
        full_barrier(gpu, self.commands, &[]);
        check(gpu.vk.end_command_buffer(self.commands))?;
        gpu.submit(queue, &[], &[self.commands], &[], self.fence)?;
        self.wait(gpu, Duration::MAX)?.ok_or(vk::Result::TIMEOUT)
    }

    /// The copied bytes, once the fence is signalled.
    pub unsafe fn wait(&self, gpu: &Gpu, patience: Duration) -> Answer<Option<&[u8]>> {
        let nanoseconds = patience.as_nanos().try_into().unwrap_or(u64::MAX);
        let result = check(gpu.vk.wait_for_fences(gpu.device, 1, &self.fence, vk::TRUE, nanoseconds))?;
        Ok((result == vk::Result::SUCCESS).then(|| &self.host.mapped()[..self.bytes as usize]))
    }
}
