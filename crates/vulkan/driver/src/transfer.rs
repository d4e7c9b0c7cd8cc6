//! Copies an image or a buffer to the host, leaving it as it was.

use crate::{Answer, Gpu};
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Dispatch, check, vk};
use framelens_vulkan_state::{Image, Subresource};
use std::ptr::{null, null_mut};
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
    multisampled: bool,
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
        let multisampled = image.samples != vk::SampleCountFlags::_1;
        if part.level >= image.levels || part.layer >= image.layers.max(whole.depth) {
            return Err("it has no such level or layer");
        } else if matches!(layout, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) {
            return Err("the GPU has not used it yet");
        } else if !crate::amend::can_copy(gpu, image.usage) || image.flags.contains(vk::ImageCreateFlags::PROTECTED) {
            return Err("it is transient or protected");
        } else if multisampled && aspect != Aspects::COLOR {
            return Err("it is a multisampled depth or stencil image");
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
            multisampled,
            layout,
            range,
            depth,
        })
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
    pub(crate) buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: usize,
    capacity: u64,
    bytes: u64,
    resolved: (vk::Image, vk::DeviceMemory),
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

    pub unsafe fn destroy(mut self, gpu: &Gpu) {
        self.release_buffer(gpu);
        gpu.destroy_image_with_memory(self.resolved);
        gpu.vk.destroy_fence(gpu.device, self.fence, null());
        gpu.vk.destroy_command_pool(gpu.device, self.pool, null());
    }

    unsafe fn release_buffer(&mut self, gpu: &Gpu) {
        gpu.vk.destroy_buffer(gpu.device, std::mem::take(&mut self.buffer), null());
        gpu.vk.free_memory(gpu.device, std::mem::take(&mut self.memory), null());
        self.capacity = 0;
    }

    pub(crate) unsafe fn begin(&mut self, gpu: &Gpu, bytes: u64) -> Answer<()> {
        use vk::MemoryPropertyFlags as Memory;
        check(gpu.vk.reset_command_pool(gpu.device, self.pool, Default::default()))?;
        check(gpu.vk.reset_fences(gpu.device, 1, &self.fence))?;
        gpu.destroy_image_with_memory(std::mem::take(&mut self.resolved));
        if bytes > self.capacity {
            self.release_buffer(gpu);
            let info = vk::BufferCreateInfo {
                size: bytes,
                usage: vk::BufferUsageFlags::TRANSFER_SRC
                    | vk::BufferUsageFlags::TRANSFER_DST
                    | vk::BufferUsageFlags::STORAGE_BUFFER,
                ..Default::default()
            };
            self.buffer = gpu.make(Dispatch::create_buffer, &info)?;
            let coherent = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
            self.memory =
                gpu.allocate_for(gpu.buffer_needs(self.buffer), &[coherent | Memory::HOST_CACHED, coherent])?;
            check(gpu.vk.bind_buffer_memory(gpu.device, self.buffer, self.memory, 0))?;
            let mut mapped = null_mut();
            check(gpu.vk.map_memory(gpu.device, self.memory, 0, vk::WHOLE_SIZE, Default::default(), &mut mapped))?;
            (self.mapped, self.capacity) = (mapped as usize, bytes);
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
        let source = if slice.multisampled { self.resolve(gpu, slice)? } else { *slice };
        let region = vk::BufferImageCopy {
            image_subresource: source.layers(),
            image_offset: vk::Offset3D { x: 0, y: 0, z: source.depth as i32 },
            image_extent: source.extent,
            ..Default::default()
        };
        gpu.vk.cmd_copy_image_to_buffer(self.commands, source.handle, SOURCE, self.buffer, 1, &region);
        self.barrier(gpu, Some((slice, SOURCE, slice.layout)));
        check(gpu.vk.end_command_buffer(self.commands)).map(drop)
    }

    unsafe fn resolve(&mut self, gpu: &Gpu, slice: &Slice) -> Answer<Slice> {
        use vk::ImageLayout as Layout;
        self.resolved = gpu.image_with_memory(&vk::ImageCreateInfo {
            image_type: vk::ImageType::_2D,
            format: slice.format,
            extent: slice.extent,
            mip_levels: 1,
            array_layers: 1,
            samples: vk::SampleCountFlags::_1,
            usage: vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST,
            ..Default::default()
        })?;
        let range = vk::ImageSubresourceRange { base_mip_level: 0, base_array_layer: 0, ..slice.range };
        let single = Slice { handle: self.resolved.0, range, ..*slice };
        let region = vk::ImageResolve {
            src_subresource: slice.layers(),
            dst_subresource: single.layers(),
            extent: slice.extent,
            ..Default::default()
        };
        self.barrier(gpu, Some((&single, Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)));
        gpu.vk.cmd_resolve_image(
            self.commands,
            slice.handle,
            Layout::TRANSFER_SRC_OPTIMAL,
            single.handle,
            Layout::TRANSFER_DST_OPTIMAL,
            1,
            &region,
        );
        self.barrier(gpu, Some((&single, Layout::TRANSFER_DST_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL)));
        Ok(single)
    }

    pub unsafe fn record_buffer(&mut self, gpu: &Gpu, buffer: vk::Buffer, size: u64) -> Answer<()> {
        self.begin(gpu, size)?;
        self.barrier(gpu, None);
        gpu.vk.cmd_copy_buffer(self.commands, buffer, self.buffer, 1, &vk::BufferCopy { size, ..Default::default() });
        self.barrier(gpu, None);
        check(gpu.vk.end_command_buffer(self.commands)).map(drop)
    }

    pub unsafe fn record_nothing(&mut self, gpu: &Gpu) -> Answer<()> {
        self.begin(gpu, 0)?;
        check(gpu.vk.end_command_buffer(self.commands)).map(drop)
    }

    pub(crate) unsafe fn begin_upload(&mut self, gpu: &Gpu, bytes: &[u8]) -> Answer<()> {
        self.begin(gpu, bytes.len().max(1) as u64)?;
        (self.mapped as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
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
        let bytes = || {
            if self.bytes == 0 {
                &[]
            } else {
                std::slice::from_raw_parts(self.mapped as *const u8, self.bytes as usize)
            }
        };
        Ok((result == vk::Result::SUCCESS).then(bytes))
    }
}
