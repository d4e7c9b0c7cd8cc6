//! Restores the contents in a keyframe, and takes new keyframes for trimming.

use super::Executor;
use crate::capture::Capture;
use crate::{Result, unsupported};
use framelens_file::{Head, filter};
use framelens_query::Reply;
use framelens_schema::{Arena, Malformed};
use framelens_vulkan_api::{Command, Id, Raw, vk};
use framelens_vulkan_driver::keyframe::{self, Lane, World};
use framelens_vulkan_driver::{Answer, Gpu};
use framelens_vulkan_state::{Slot, State, is_queue_event};
use std::rc::Rc;

impl World for Executor<'_> {
    fn gpu(&self, device: Id) -> Option<&Gpu> {
        self.devices.get(&device).map(|device| &*device.gpu)
    }

    fn restored_result(&self, pool: Id, query: u32) -> Option<u64> {
        self.restored_results.get(&(pool, query)).copied()
    }

    fn handle(&self, id: Id) -> u64 {
        self.objects.get::<vk::Buffer>(id).map_or(0, Raw::raw)
    }

    unsafe fn host_bytes(&self, memory: Id) -> Option<&[u8]> {
        Some(self.known_mapping(memory, std::iter::once(0..u64::MAX))?.read(World::gpu(self, self.device_of(memory))?))
    }

    fn has_images_in_place(&self) -> bool {
        self.elsewhere.is_none()
    }
}

impl Executor<'_> {
    unsafe fn on_queue(
        &mut self,
        queue: Id,
        object: Id,
        work: impl FnOnce(&mut Lane, &State) -> Option<Answer<()>>,
    ) -> Result {
        let device = self.device_of(queue);
        let (gpu, mut transfer) = (Rc::clone(self.gpu(device)?), self.transfer_for(queue)?);
        let mut lane = Lane { gpu: &gpu, queue: self.objects.get(queue)?, transfer: &mut transfer };
        match (self.device_of(object) == device).then(|| work(&mut lane, &self.state)).flatten() {
            None | Some(Err(vk::Result::ERROR_VALIDATION_FAILED)) => {
                return Err(Malformed(format!("a keyframe's contents do not fit object {object}")).into());
            }
            Some(answer) => answer?,
        }
        self.device_mut(device)?.spare_transfers.push(transfer);
        Ok(())
    }

    pub(super) unsafe fn restore(&mut self, head: &Head, body: &[u8]) -> Result {
        match *head {
            Head::BufferContents { buffer, queue, offset } => {
                let handle = self.objects.get(buffer)?;
                self.on_queue(queue, buffer, |lane, state| {
                    Some(keyframe::restore_buffer(lane, handle, state.buffers.get(&buffer)?.size, offset, body))
                })
            }
            Head::ImageContents { image, queue, aspect, level, planes } => {
                let (handle, is_first) =
                    (self.objects.get(image)?, std::mem::replace(&mut self.restoring, image) != image);
                let unfiltered = filter::undo(body, planes.into());
                let texels = unfiltered.as_deref().unwrap_or(body);
                self.on_queue(queue, image, |lane, state| {
                    Some(keyframe::restore_image(
                        lane,
                        handle,
                        state.images.get(&image)?,
                        (aspect, level),
                        is_first,
                        texels,
                    ))
                })
            }
            Head::ImageLayouts { image, queue, ref runs } => {
                let (handle, is_first) = (self.objects.get(image)?, std::mem::take(&mut self.restoring) != image);
                self.on_queue(queue, image, |lane, state| {
                    Some(keyframe::restore_layouts(lane, handle, state.images.get(&image)?, runs, is_first))
                })?;
                self.state.restore_layouts(image, queue, runs);
                Ok(())
            }
            Head::Event { event, queue, stages } => {
                let (handle, stages) = (self.objects.get(event)?, vk::PipelineStageFlags::from_bits_truncate(stages));
                self.state.set_events.insert(event, stages);
                self.on_queue(queue, event, |lane, _| Some(keyframe::restore_event(lane, handle, stages)))
            }
            Head::Queries { pool, queue, ref available } => {
                let handle = self.objects.get(pool)?;
                let results = body.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
                self.restored_results.extend(available.iter().map(|&query| (pool, query)).zip(results));
                available.iter().for_each(|&query| self.state.set_queries(pool, query, 1, Slot::Restored));
                self.on_queue(queue, pool, |lane, state| {
                    Some(keyframe::restore_queries(lane, handle, state.query_pools.get(&pool)?, available))
                })
            }
            _ => Ok(()),
        }
    }

    /// Runs to the start of a frame and takes a keyframe there. Gives it with the number of records that it stands
    /// for, or nothing if the GPU is waiting for a later signal until the frame's first event.
    pub fn keyframe_at(&mut self, capture: &mut Capture, frame: u32) -> Result<Option<(keyframe::Keyframe, u64)>> {
        self.state = State::retaining();
        let (mut arena, mut records) = (Arena::new(), 0);
        while self.frame < frame || self.in_keyframe || self.state.progress.is_blocked() {
            let Some(step) = capture.next()? else { return Ok(None) };
            if let (Head::Call { .. }, true) = (&step.record.head, self.frame >= frame && !self.in_keyframe)
                && Command::from_number(step.schema.call(step.record.body)?.0.into()).is_some_and(is_queue_event)
            {
                return Ok(None);
            }
            self.execute(&step, &mut arena)?;
            records += 1;
        }
        // SAFETY: the executor's objects are those of the calls that it has made, and the GPU is idle.
        unsafe {
            self.let_gpu_finish()?;
            self.forget_replaced_results();
            let taken = keyframe::take(&self.state, self, frame)
                .map_err(|cause| unsupported(format!("cannot take a keyframe: {cause}")))?;
            taken
                .lacks
                .iter()
                .try_for_each(|what| self.replies.send(Reply::Warning(format!("the new capture lacks {what}")), &[]))?;
            self.shut_down().map(|()| Some((taken, records)))
        }
    }
}
