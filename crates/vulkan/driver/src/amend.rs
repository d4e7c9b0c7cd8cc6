//! The changes made to a program's calls on their way to the driver. The capture holds the calls unchanged.
//!
//! Each function takes a call in an arena.

use crate::{Addresses, Gpu};
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Command, Typed, chain, slice, slice_mut, vk};

const HOST_ALLOCATION: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

/// Whether [`resource`] changes calls of this command.
pub fn concerns_resource(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        CreateBuffer
            | GetDeviceBufferMemoryRequirements
            | CreateImage
            | GetDeviceImageMemoryRequirements
            | GetDeviceImageSubresourceLayout
            | CreateImageView
            | CreateFramebuffer
            | CreateSwapchainKHR
    )
}

/// Lets every buffer and image be copied. `address` is the opaque address that a new buffer had when recorded.
pub unsafe fn resource(gpu: &Gpu, call: &mut Call, address: Option<u64>, arena: &Arena) {
    match call.typed() {
        Typed::CreateBuffer(a) => buffer(gpu, &mut *a.create_info.cast_mut(), address, arena),
        Typed::GetDeviceBufferMemoryRequirements(a) => buffer(gpu, &mut *(*a.info).create_info.cast_mut(), None, arena),
        Typed::CreateImage(a) => image(gpu, &mut *a.create_info.cast_mut(), arena),
        Typed::GetDeviceImageMemoryRequirements(a) => image(gpu, &mut *(*a.info).create_info.cast_mut(), arena),
        Typed::GetDeviceImageSubresourceLayout(a) => image(gpu, &mut *(*a.info).create_info.cast_mut(), arena),
        Typed::CreateSwapchainKHR(a) => widen(gpu, &mut (*a.create_info.cast_mut()).image_usage),
        // Views and imageless framebuffers repeat their image's usage, and must go on matching it.
        Typed::CreateImageView(a) => {
            if let Some(own) = chain::find_mut::<vk::ImageViewUsageCreateInfo>((*a.create_info).next) {
                widen(gpu, &mut own.usage);
            }
        }
        Typed::CreateFramebuffer(a) => {
            if let Some(list) = chain::find::<vk::FramebufferAttachmentsCreateInfo>((*a.create_info).next) {
                slice_mut(list.attachment_image_infos, list.attachment_image_info_count)
                    .iter_mut()
                    .for_each(|one| widen(gpu, &mut one.usage));
            }
        }
        _ => {}
    }
}

/// Whether an image that the program made with this usage can be copied.
pub fn can_copy(gpu: &Gpu, usage: vk::ImageUsageFlags) -> bool {
    // Where transient images really have no memory, giving them some would change the program's footprint.
    !usage.contains(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT)
        || !gpu.physical.memory_types.iter().any(|flags| flags.contains(vk::MemoryPropertyFlags::LAZILY_ALLOCATED))
}

fn widen(gpu: &Gpu, usage: &mut vk::ImageUsageFlags) {
    if can_copy(gpu, *usage) {
        // Only shaders can read a multisampled image, and a framebuffer does not say which attachments are.
        if usage.intersects(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT) {
            usage.insert(vk::ImageUsageFlags::SAMPLED);
        }
        usage.remove(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT);
        usage.insert(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
    }
}

unsafe fn image(gpu: &Gpu, info: &mut vk::ImageCreateInfo, arena: &Arena) {
    widen(gpu, &mut info.usage);
    if let Some(stencil) = chain::find_mut::<vk::ImageStencilUsageCreateInfo>(info.next) {
        widen(gpu, &mut stencil.stencil_usage);
    }
    if gpu.addresses == Addresses::HostPointers && info.initial_layout == vk::ImageLayout::UNDEFINED {
        chain::find_or_push::<_, vk::ExternalMemoryImageCreateInfo>(info, arena).handle_types |= HOST_ALLOCATION;
    }
}

unsafe fn buffer(gpu: &Gpu, info: &mut vk::BufferCreateInfo, address: Option<u64>, arena: &Arena) {
    let addressed = if let Some(wide) = chain::find_mut::<vk::BufferUsageFlags2CreateInfo>(info.next) {
        wide.usage |= vk::BufferUsageFlags2::TRANSFER_SRC | vk::BufferUsageFlags2::TRANSFER_DST;
        wide.usage.contains(vk::BufferUsageFlags2::SHADER_DEVICE_ADDRESS)
    } else {
        info.usage |= vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        info.usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)
    };
    match gpu.addresses {
        Addresses::Opaque if addressed => {
            info.flags |= vk::BufferCreateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY;
            if let Some(address) = address {
                chain::find_or_push::<_, vk::BufferOpaqueCaptureAddressCreateInfo>(info, arena)
                    .opaque_capture_address = address;
            }
        }
        Addresses::HostPointers => {
            chain::find_or_push::<_, vk::ExternalMemoryBufferCreateInfo>(info, arena).handle_types |= HOST_ALLOCATION;
        }
        _ => {}
    }
}

/// The opaque address of the buffer that an amended call has just made, if a replay must ask for it.
pub unsafe fn address_of_new_buffer(gpu: &Gpu, call: &mut Call) -> Option<u64> {
    let Typed::CreateBuffer(a) = call.typed() else { return None };
    let info = vk::BufferDeviceAddressInfo { buffer: *a.buffer, ..Default::default() };
    let pinned = (*a.create_info).flags.contains(vk::BufferCreateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY);
    pinned.then(|| gpu.vk.get_buffer_opaque_capture_address(gpu.device, &info))
}

/// Replaces the command buffers of one batch of a submit.
pub unsafe fn set_command_buffers(
    call: &mut Call,
    batch: usize,
    change: impl FnOnce(&mut Vec<vk::CommandBuffer>),
    arena: &Arena,
) {
    match call.typed() {
        Typed::QueueSubmit(a) => {
            let info = &mut slice_mut(a.submits, a.submit_count)[batch];
            let mut list = slice(info.command_buffers, info.command_buffer_count).to_vec();
            change(&mut list);
            (info.command_buffers, info.command_buffer_count) =
                (arena.alloc_slice_copy(&list).as_ptr(), list.len() as u32);
            // It has one mask for each command buffer, and only groups of one device are recorded.
            chain::remove::<_, vk::DeviceGroupSubmitInfo>(info);
        }
        Typed::QueueSubmit2(a) => {
            let info = &mut slice_mut(a.submits, a.submit_count)[batch];
            let mut list = slice(info.command_buffer_infos, info.command_buffer_info_count)
                .iter()
                .map(|one| one.command_buffer)
                .collect();
            change(&mut list);
            let infos =
                list.iter().map(|&command_buffer| vk::CommandBufferSubmitInfo { command_buffer, ..Default::default() });
            (info.command_buffer_infos, info.command_buffer_info_count) =
                (arena.alloc_slice_fill_iter(infos).as_ptr(), list.len() as u32);
        }
        _ => {}
    }
}

unsafe fn signals<'a>(call: &mut Call) -> impl Iterator<Item = *const vk::SemaphoreSubmitInfo> + 'a {
    let batches = if let Typed::QueueSubmit2(a) = call.typed() { slice(a.submits, a.submit_count) } else { &[] };
    batches.iter().flat_map(|batch| {
        (0..batch.signal_semaphore_info_count as usize).map(|index| batch.signal_semaphore_infos.add(index))
    })
}

/// Whether a submit, which may be the program's own, signals before all of its work is done.
pub unsafe fn signals_early(call: &mut Call) -> bool {
    signals(call).any(|signal| !(*signal).stage_mask.contains(vk::PipelineStageFlags2::ALL_COMMANDS))
}

/// Makes each signal follow all earlier work, as the state assumes. Takes out the frame-boundary markers, which are
/// meant for us and which few drivers know.
pub unsafe fn queue_call(call: &mut Call) {
    signals(call).for_each(|signal| (*signal.cast_mut()).stage_mask = vk::PipelineStageFlags2::ALL_COMMANDS);
    match call.typed() {
        Typed::QueueSubmit(a) => slice_mut(a.submits, a.submit_count)
            .iter_mut()
            .for_each(|info| chain::remove::<_, vk::FrameBoundaryEXT>(info)),
        Typed::QueueSubmit2(a) => slice_mut(a.submits, a.submit_count)
            .iter_mut()
            .for_each(|info| chain::remove::<_, vk::FrameBoundaryEXT>(info)),
        Typed::QueuePresentKHR(a) => chain::remove::<_, vk::FrameBoundaryEXT>(a.present_info),
        _ => {}
    }
}
