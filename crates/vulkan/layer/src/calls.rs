//! The calls made on a device, and where each goes into the stream.
//!
//! A call is recorded after the driver has made it, unless another thread could see its effect before it returns:
//! a destroyed handle may be reused, and a signal may end a wait. Those are recorded before.

use crate::device::{self, Device, amendable};
use crate::recorder::Recorder;
use crate::{captures, commands, pictures, queue};
use framelens_schema::{Arena, Malformed};
use framelens_vulkan_api::{Call, Command, HandleKind, Returned, Typed, args, chain, check, slice, vk};
use framelens_vulkan_driver::{Allocation, amend, keyframe};
use framelens_vulkan_state::is_queue_event;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub unsafe fn handle(device: &Arc<Device>, call: &mut Call) -> i64 {
    let markers = is_queue_event(call.command).then(|| captures::before_event(device, call));
    let result = make(device, call);
    if result == vk::Result::ERROR_DEVICE_LOST.to_number() && call.command != Command::GetBufferDeviceAddress {
        captures::lose_device(device);
    } else if let Some(markers) = markers {
        captures::after_event(device.session(), markers);
    } else if is_wait(call.command) && result == 0 {
        let oldest = device.session().record(|recorder| Ok(recorder.state.progress.oldest_unfinished()));
        device.pictures.wait_for_finished(oldest.unwrap_or(0));
    }
    result
}

fn is_wait(command: Command) -> bool {
    matches!(
        command,
        Command::WaitForFences | Command::WaitSemaphores | Command::QueueWaitIdle | Command::DeviceWaitIdle
    )
}

unsafe fn make(device: &Arc<Device>, call: &mut Call) -> i64 {
    use Command::*;
    let uses_queue = call.name().starts_with("vkQueue") || call.command == DeviceWaitIdle;
    let _queues = uses_queue.then(|| device.queues.read());
    match call.command {
        BeginCommandBuffer | EndCommandBuffer => {
            commands::begin_or_end(call);
            device.pass(call)
        }
        QueueSubmit | QueueSubmit2 => queue::submit(device, call),
        QueuePresentKHR => queue::present(device, call),
        DestroyDevice => device::destroy(device, call),
        AllocateMemory => allocate(device, call),
        MapMemory
        | MapMemory2
        | UnmapMemory
        | UnmapMemory2
        | FlushMappedMemoryRanges
        | InvalidateMappedMemoryRanges => map(device, call),
        _ if is_wait(call.command) => wait(device, call),
        FreeMemory | FreeCommandBuffers | FreeDescriptorSets | ResetDescriptorPool | ResetFences | SignalSemaphore
        | SetEvent => record_then_pass(device, call),
        _ if call.name().starts_with("vkDestroy") => record_then_pass(device, call),
        _ if amend::concerns_resource(call.command) => pass_amended(device, call),
        _ => pass_then_record(device, call),
    }
}

unsafe fn record_then_pass(device: &Arc<Device>, call: &mut Call) -> i64 {
    let owner = device.owner();
    let mut freed = 0;
    match call.typed() {
        Typed::DestroyImage(a) => {
            pictures::take_before_end(device, |(image, _)| image == owner.id(HandleKind::Image, a.image))
        }
        Typed::DestroySwapchainKHR(a) => device.pictures.release_swapchain(&device.gpu, a.swapchain),
        Typed::FreeMemory(a) => {
            freed = owner.id(HandleKind::DeviceMemory, a.memory);
            pictures::take_before_end(device, |(_, memory)| memory == freed);
        }
        _ => {}
    }
    let _dropped_after_the_driver_frees_it = device.session().record(|recorder| {
        if matches!(call.command, Command::SignalSemaphore | Command::SetEvent) {
            recorder.mapped.push(device, &recorder.state, &mut recorder.stream);
        }
        recorder.call(owner, call, None).map(|()| recorder.mapped.remove(freed))
    });
    device.pass(call)
}

unsafe fn pass_then_record(device: &Arc<Device>, call: &mut Call) -> i64 {
    let copies_on_host =
        matches!(call.command, Command::CopyMemoryToImage | Command::CopyImageToMemory | Command::CopyImageToImage);
    if copies_on_host {
        push_writes(device);
    }
    let result = device.pass(call);
    device.session().record(|recorder| {
        recorder.call(device.owner(), call, Some(result))?;
        match call.typed() {
            Typed::AllocateCommandBuffers(a) if result >= 0 => {
                commands::adopt(device, &*a.allocate_info, a.command_buffers)
            }
            Typed::CreateDescriptorUpdateTemplate(a) if result >= 0 => {
                device.templates.add(*a.descriptor_update_template, &*a.create_info)
            }
            // These tell the program that some work is done, without saying which.
            Typed::GetEventStatus(_) | Typed::GetQueryPoolResults(_) => {
                _ = recorder.mapped.pull_unfinished(&recorder.state)
            }
            _ if copies_on_host => recorder.mapped.pull_images(),
            _ => {}
        }
        Ok(())
    });
    result
}

unsafe fn push_writes(device: &Device) {
    device.session().record(|recorder| {
        recorder.mapped.push(device, &recorder.state, &mut recorder.stream);
        Ok(())
    });
}

unsafe fn pass_amended(device: &Arc<Device>, call: &mut Call) -> i64 {
    let arena = Arena::new();
    let Some(mut copy) = amendable(device.owner(), call, &arena) else { return pass_then_record(device, call) };
    amend::resource(&device.gpu, &mut copy, None, &arena);
    let result = device.pass(&copy);
    let address = (result >= 0).then(|| amend::address_of_new_buffer(&device.gpu, &mut copy)).flatten();
    device.session().record(|recorder| {
        recorder.address(address);
        recorder.call(device.owner(), call, Some(result))?;
        match call.typed() {
            Typed::CreateImage(a) if result >= 0 && (*a.create_info).tiling == vk::ImageTiling::LINEAR => {
                record_layouts(recorder, device, *a.image)
            }
            _ => Ok(()),
        }
    });
    result
}

/// Another driver may lay a linear image out differently, and the program need not ask how this one does.
unsafe fn record_layouts(recorder: &mut Recorder, device: &Device, handle: vk::Image) -> Result<(), Malformed> {
    let Some(image) = recorder.state.images.get(&device.owner().id(HandleKind::Image, handle)) else { return Ok(()) };
    let layers = image.layers;
    for part in keyframe::images::parts(handle, image) {
        for array_layer in 0..layers {
            let mut layout = vk::SubresourceLayout::default();
            let mut question = args::GetImageSubresourceLayout {
                device: device.gpu.device,
                image: handle,
                subresource: &vk::ImageSubresource { aspect_mask: part.aspect, mip_level: part.level, array_layer },
                layout: &mut layout,
            };
            let call = Call::of(&mut question);
            device.pass(&call);
            recorder.added_call(device.owner(), &call)?;
        }
    }
    Ok(())
}

unsafe fn allocate(device: &Arc<Device>, call: &mut Call) -> i64 {
    let arena = Arena::new();
    let Some(mut copy) = amendable(device.owner(), call, &arena) else { return pass_then_record(device, call) };
    let (Typed::AllocateMemory(&mut original), Typed::AllocateMemory(amended)) = (call.typed(), copy.typed()) else {
        return 0;
    };
    let allocation =
        Allocation::new(&device.gpu, &mut *amended.allocate_info.cast_mut(), original.allocator, None, &arena);
    let result = allocation.as_ref().err().map_or(0, |error| error.to_number());
    let import = chain::find::<vk::ImportMemoryHostPointerInfoEXT>((*original.allocate_info).next)
        .filter(|import| !import.handle_type.is_empty());
    if let Ok(allocation) = &allocation {
        *original.memory = allocation.handle;
    }
    device.session().record(|recorder| {
        let address = allocation.as_ref().ok().and_then(|allocation| allocation.address);
        recorder.address(address);
        let recorded = recorder.call(device.owner(), call, Some(result));
        if let Ok(allocation) = allocation {
            let id = device.owner().id(HandleKind::DeviceMemory, allocation.handle);
            recorder.mapped.add(id, device, allocation, import.map(|import| import.host_pointer.cast()));
        }
        recorded
    });
    result
}

/// The program maps its own copy of the memory, so none of these calls reaches the driver.
unsafe fn map(device: &Arc<Device>, call: &mut Call) -> i64 {
    let id = |memory| device.owner().id(HandleKind::DeviceMemory, memory);
    let mut result = 0;
    device.session().record(|recorder| {
        let (mapped, state, stream) = (&mut recorder.mapped, &recorder.state, &mut recorder.stream);
        let mut open = |memory, offset, size, out: *mut *mut std::ffi::c_void| match mapped.map(
            id(memory),
            offset,
            size,
            state,
            stream,
        ) {
            Some(pointer) => *out = pointer.cast(),
            None => result = vk::Result::ERROR_MEMORY_MAP_FAILED.to_number(),
        };
        match call.typed() {
            Typed::MapMemory(a) => open(a.memory, a.offset, a.size, a.data),
            Typed::MapMemory2(a) => {
                open((*a.memory_map_info).memory, (*a.memory_map_info).offset, (*a.memory_map_info).size, a.data)
            }
            Typed::UnmapMemory(a) => mapped.unmap(id(a.memory), state, stream),
            Typed::UnmapMemory2(a) => mapped.unmap(id((*a.memory_unmap_info).memory), state, stream),
            _ => {}
        }
        recorder.call(device.owner(), call, Some(result))
    });
    result
}

/// A wait for any of several objects does not say which ended it, so we ask, and record the answers.
unsafe fn wait(device: &Arc<Device>, call: &mut Call) -> i64 {
    let (session, gpu) = (device.session(), &device.gpu);
    session.waiters.fetch_add(1, Ordering::Relaxed);
    let result = device.pass(call);
    session.waiters.fetch_sub(1, Ordering::Relaxed);
    session.record(|recorder| {
        recorder.call(device.owner(), call, Some(result))?;
        match call.typed() {
            Typed::WaitForFences(a) if result == 0 && a.wait_all == 0 && a.fence_count > 1 => {
                for &fence in slice(a.fences, a.fence_count) {
                    if gpu.vk.get_fence_status(gpu.device, fence) == vk::Result::SUCCESS {
                        recorder.added_call(
                            device.owner(),
                            &Call::of(&mut args::GetFenceStatus { device: gpu.device, fence }),
                        )?;
                    }
                }
            }
            Typed::WaitSemaphores(a) if result == 0 && (*a.wait_info).flags.contains(vk::SemaphoreWaitFlags::ANY) => {
                for &semaphore in slice((*a.wait_info).semaphores, (*a.wait_info).semaphore_count) {
                    let mut value = 0;
                    let mut poll = args::GetSemaphoreCounterValue { device: gpu.device, semaphore, value: &mut value };
                    if check(gpu.vk.get_semaphore_counter_value(gpu.device, semaphore, poll.value)).is_ok() {
                        recorder.added_call(device.owner(), &Call::of(&mut poll))?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    });
    result
}
