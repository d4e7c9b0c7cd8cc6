//! Submits and presents: where the CPU's writes reach the GPU, and where frames end.

use crate::device::{Device, amendable};
use crate::pictures;
use framelens_file::FrameEnds;
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, HandleKind, Raw, Returned, Typed, VulkanNames, slice, vk};
use framelens_vulkan_driver::amend;
use framelens_vulkan_state::{Submit, Subresource};
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub unsafe fn submit(device: &Arc<Device>, call: &mut Call) -> i64 {
    let (session, owner) = (device.session(), device.owner());
    let Some(submit) = Submit::of(call) else { return device.pass(call) };
    let (queue, has_work) = (vk::Queue::of(submit.queue), submit.command_buffers().next().is_some());
    let ends_frame = submit.batches.iter().any(|batch| batch.marks_frame_end)
        || has_work && session.settings.frame_ends == FrameEnds::Submit;
    if ends_frame {
        device.pictures.wait_for_room();
    }
    let copy = session.record(|recorder| {
        recorder.mapped.push(device, &recorder.state, &mut recorder.stream);
        let staged = recorder.stage(owner, call, None)?;
        let queue_id = owner.id(HandleKind::Queue, queue);
        let target = recorder.state.last_target.take_if(|_| ends_frame);
        let target = target
            .filter(|target| recorder.state.images.get(&target.image).is_some_and(|image| image.queue == queue_id));
        let copy = target.and_then(|target| pictures::prepare(recorder, device, target, queue_id, true));
        recorder.commit(owner, staged);
        recorder.stream.status().submits.fetch_add(has_work.into(), Ordering::Relaxed);
        recorder.schedule.has_work |= has_work;
        if ends_frame {
            recorder.end_frame();
        }
        pictures::finish_at_exit();
        Ok(copy.map(pictures::Copy::inside_latest_work))
    });
    let (copy, arena) = (copy.flatten(), Arena::new());
    let result = match (ends_frame || amend::signals_early(call)).then(|| amendable(owner, call, &arena)).flatten() {
        Some(mut amended) => {
            amend::queue_call(&mut amended);
            if let Some(copy) = &copy {
                // Inside the batch, the copy is over before the program's own signals say that the image is free.
                amend::set_command_buffers(
                    &mut amended,
                    submit.batches.len() - 1,
                    |list| list.push(copy.commands()),
                    &arena,
                );
            }
            let result = device.pass(&amended);
            copy.filter(|_| result >= 0).into_iter().for_each(|copy| copy.follow_submit(queue));
            result
        }
        None => device.pass(call),
    };
    if result < 0 {
        let error = VulkanNames::of_result(Returned::from_number(result));
        session.record(|recorder| {
            recorder.stream.unrecorded(&format!("the failure of a submit with {error}"));
            Ok(())
        });
    }
    result
}

pub unsafe fn present(device: &Arc<Device>, call: &mut Call) -> i64 {
    let (owner, arena) = (device.owner(), Arena::new());
    let Typed::QueuePresentKHR(&mut original) = call.typed() else { return 0 };
    let info = &*original.present_info;
    let shown =
        || slice(info.swapchains, info.swapchain_count).iter().zip(slice(info.image_indices, info.swapchain_count));
    device.pictures.wait_for_room();
    let copies = device.session().record(|recorder| {
        recorder.mapped.push(device, &recorder.state, &mut recorder.stream);
        let staged = recorder.stage(owner, call, None)?;
        let mut copies = Vec::new();
        // A frame's last picture is the one that stands for it, which should be the first swapchain's.
        for (&swapchain, &index) in shown().rev() {
            let swapchain = recorder.state.swapchains.get(&owner.id(HandleKind::SwapchainKHR, swapchain));
            if let Some(&image) = swapchain.and_then(|swapchain| swapchain.images.get(index as usize)) {
                let queue = owner.id(HandleKind::Queue, original.queue);
                copies.extend(pictures::prepare(
                    recorder,
                    device,
                    Subresource { image, level: 0, layer: 0 },
                    queue,
                    true,
                ));
            }
        }
        recorder.commit(owner, staged);
        recorder.end_frame();
        Ok(copies)
    });
    let Some(mut amended) = amendable(owner, call, &arena) else { return device.pass(call) };
    amend::queue_call(&mut amended);
    let Typed::QueuePresentKHR(arguments) = amended.typed() else { return 0 };
    let amended_info = &mut *arguments.present_info.cast_mut();
    amended_info.results = info.results;
    // The copies wait for what the present waited for, and the present waits for the copies.
    if let Some((copies, (&swapchain, &index))) = copies.filter(|copies| !copies.is_empty()).zip(shown().next()) {
        let commands: Vec<_> = copies.iter().map(pictures::Copy::commands).collect();
        let waits = slice(info.wait_semaphores, info.wait_semaphore_count);
        if let Ok(done) = device.pictures.semaphore(&device.gpu, swapchain, index)
            && device.gpu.submit(original.queue, waits, &commands, &[done], Raw::of(0)).is_ok()
        {
            (amended_info.wait_semaphores, amended_info.wait_semaphore_count) = (arena.alloc(done), 1);
            copies.into_iter().for_each(|copy| copy.follow_submit(original.queue));
        }
    }
    device.pass(&amended)
}
