//! Submits and presents.

use super::Executor;
use super::calls::pass;
use crate::Result;
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Id, Raw, Typed, chain, slice, vk};
use framelens_vulkan_driver::amend;
use framelens_vulkan_state::Submit;
use std::rc::Rc;

impl Executor<'_> {
    pub(super) unsafe fn submit(&mut self, call: &mut Call, bytes: &[u8], device: Id, arena: &Arena) -> Result {
        let (gpu, Some(submit)) = (Rc::clone(self.gpu(device)?), Submit::of(call)) else { return Ok(()) };
        for id in submit.command_buffers() {
            if let Some(recording) = self.state.recordings.get(&id).cloned() {
                self.record_once(&gpu, id, &recording)?;
            }
        }
        let mut real = self.with_handles(call, bytes, arena)?;
        amend::remove_frame_boundaries(&mut real);
        let copies = self.copy_next_pictures(submit.queue)?;
        if let Some(last) = submit.batches.len().checked_sub(1).filter(|_| !copies.is_empty()) {
            amend::set_command_buffers(
                &mut real,
                last,
                |list| list.extend(copies.iter().map(|copy| copy.commands())),
                arena,
            );
        }
        pass(&gpu, &real)?;
        self.follow_copies(copies, Raw::of(real.receiver()))
    }

    /// With no window to wait for, a present only consumes its semaphores and signals its fences.
    pub(super) unsafe fn present(&mut self, queue: Id, real: &mut Call, device: Id) -> Result {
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
        self.device_mut(device)?.present_queue = a.queue;
        self.follow_copies(copies, a.queue)
    }

    /// The image is the one that the program got. It is free once the presents before have run.
    pub(super) unsafe fn acquire(&mut self, real: &mut Call, recorded: vk::Result, device: Id) -> Result {
        let (semaphore, fence) = match real.typed() {
            _ if !matches!(recorded, vk::Result::SUCCESS | vk::Result::SUBOPTIMAL_KHR) => return Ok(()),
            Typed::AcquireNextImageKHR(a) => (a.semaphore, a.fence),
            Typed::AcquireNextImage2KHR(a) => ((*a.acquire_info).semaphore, (*a.acquire_info).fence),
            _ => return Ok(()),
        };
        let (device, signal) = (self.device_mut(device)?, Some(semaphore).filter(|semaphore| semaphore.raw() != 0));
        Ok(device.gpu.submit(device.present_queue, &[], &[], signal.as_slice(), fence)?)
    }
}
