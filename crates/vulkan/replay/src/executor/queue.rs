//! Submits and presents.

use super::calls::pass;
use super::{Executor, waits};
use crate::{Result, events};
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Dispatch, Id, Raw, Typed, chain, slice, vk};
use framelens_vulkan_driver::amend;
use framelens_vulkan_state::Submit;
use std::rc::Rc;

impl Executor<'_> {
    pub(super) unsafe fn submit(&mut self, call: &mut Call, bytes: &[u8], device: Id, arena: &Arena) -> Result {
        let (gpu, Some(submit)) = (Rc::clone(self.gpu(device)?), Submit::of(call)) else { return Ok(()) };
        let mut real = self.with_handles(call, bytes, arena)?;
        self.elsewhere.iter_mut().for_each(|elsewhere| elsewhere.queues.begin_submit(submit.queue));
        let events = events::submitted_events(call, &self.state);
        let edited =
            if events > 0 && self.is_editing_now() { self.record_edited(&submit, events, device)? } else { Vec::new() };
        for (index, &own) in edited.iter().enumerate() {
            amend::set_command_buffers(&mut real, index, |list| *list = vec![own], arena);
        }
        let mut unchanged = Vec::new();
        for (index, batch) in submit.batches.iter().enumerate().skip(edited.len()) {
            for (position, &id) in batch.command_buffers.iter().enumerate() {
                match self.state.recordings.get(&id).cloned() {
                    Some(recording) if self.may_copy_restored_results(&recording) => {
                        let own = gpu.command_buffer(self.own_pool(submit.queue)?, vk::CommandBufferLevel::PRIMARY)?;
                        self.record_into(&gpu, own, id, &recording)?;
                        amend::set_command_buffers(&mut real, index, |list| list[position] = own, arena);
                    }
                    Some(recording) => unchanged.push((id, recording)),
                    None => {}
                }
            }
        }
        self.record_once(&gpu, &unchanged)?;
        for index in (0..submit.batches.len()).filter(|&index| !submit.batches[index].command_buffers.is_empty()) {
            if let Some([start, stop]) = self.stopwatch(submit.queue)? {
                amend::set_command_buffers(
                    &mut real,
                    index,
                    |list| *list = [&[start], list.as_slice(), &[stop]].concat(),
                    arena,
                );
            }
        }
        self.note_origin(|origin| (origin.call, origin.command) = (call.name(), None));
        amend::queue_call(&mut real);
        let copies = self.copy_next_pictures(submit.queue)?;
        if let Some(last) = submit.batches.len().checked_sub(1).filter(|_| !copies.is_empty()) {
            amend::set_command_buffers(
                &mut real,
                last,
                |list| list.extend(copies.iter().map(|copy| copy.commands())),
                arena,
            );
        }
        if let Some(elsewhere) = &mut self.elsewhere {
            elsewhere.fit.drop_idle_bits(&real);
            elsewhere.backlog.add(submit, &mut real, copies);
            return Ok(());
        }
        pass(&gpu, &real)?;
        self.follow_copies(copies, Raw::of(real.receiver()))
    }

    /// With no window to wait for, a present only consumes its semaphores and signals its fences.
    pub(super) unsafe fn present(&mut self, call: &mut Call, real: &mut Call, device: Id) -> Result {
        let queue = call.receiver();
        let (gpu, Typed::QueuePresentKHR(a)) = (Rc::clone(self.gpu(device)?), real.typed()) else { return Ok(()) };
        let (info, mut copies) = (&*a.present_info, self.copy_next_pictures(queue)?);
        copies.iter_mut().for_each(|copy| copy.presented = true);
        let commands: Vec<_> = copies.iter().map(|copy| copy.commands()).collect();
        gpu.submit(a.queue, slice(info.wait_semaphores, info.wait_semaphore_count), &commands, &[], Raw::of(0))?;
        if let Some(own) = chain::find::<vk::SwapchainPresentFenceInfoKHR>(info.next) {
            slice(own.fences, own.swapchain_count)
                .iter()
                .try_for_each(|&fence| gpu.submit(a.queue, &[], &[], &[], fence))?;
        }
        for image in events::presented(call, &self.state).collect::<Vec<_>>() {
            self.await_presentation(image.image, device)?;
            let fence = gpu.make(Dispatch::create_fence, &Default::default())?;
            self.presentations.insert(image.image, fence);
            gpu.submit(a.queue, &[], &[], &[], fence)?;
        }
        self.device_mut(device)?.present_queue = a.queue;
        self.follow_copies(copies, a.queue)
    }

    pub(super) unsafe fn await_presentation(&mut self, image: Id, device: Id) -> Result {
        if let Some(fence) = self.presentations.remove(&image) {
            let gpu = self.gpu(device)?;
            waits::wait_for_fence(gpu, fence)?;
            gpu.vk.destroy_fence(gpu.device, fence, std::ptr::null());
        }
        Ok(())
    }

    /// The image is the one that the program got. Many drivers give an image back only once its last frame has been
    /// drawn, and programs rely on that to write its buffers again, so we do the same.
    pub(super) unsafe fn acquire(&mut self, call: &mut Call, recorded: vk::Result, device: Id) -> Result {
        let (swapchain, index, semaphore, fence) = match call.typed() {
            _ if !matches!(recorded, vk::Result::SUCCESS | vk::Result::SUBOPTIMAL_KHR) => return Ok(()),
            Typed::AcquireNextImageKHR(a) => (a.swapchain, a.image_index, a.semaphore, a.fence),
            Typed::AcquireNextImage2KHR(a) => {
                let info = &*a.acquire_info;
                (info.swapchain, a.image_index, info.semaphore, info.fence)
            }
            _ => return Ok(()),
        };
        let image = self.state.swapchains.get(&swapchain.raw()).zip(index.as_ref());
        if let Some(&image) = image.and_then(|(swapchain, &index)| swapchain.images.get(index as usize)) {
            self.await_presentation(image, device)?;
        }
        let signal = Some(semaphore.raw()).filter(|&id| id != 0).map(|id| self.objects.get(id)).transpose()?;
        let fence = if fence.raw() == 0 { fence } else { self.objects.get(fence.raw())? };
        let device = self.device_mut(device)?;
        Ok(device.gpu.submit(device.present_queue, &[], &[], signal.as_slice(), fence)?)
    }
}
