//! `vkQueueSubmit` and `vkQueueSubmit2` in one form. It holds ids or handles, as the call does.

use framelens_vulkan_api::{Call, Command, Id, Raw, Typed, chain, slice, vk};
use std::ffi::c_void;

#[derive(Debug, Default)]
pub struct Batch {
    /// Semaphores with their values, which mean nothing for binary ones.
    pub waits: Vec<(Id, u64)>,
    pub command_buffers: Vec<Id>,
    pub signals: Vec<(Id, u64)>,
    pub marks_frame_end: bool,
}

#[derive(Debug)]
pub struct Submit {
    pub queue: Id,
    pub batches: Vec<Batch>,
    pub fence: Id,
}

impl Submit {
    pub unsafe fn of(call: &mut Call) -> Option<Submit> {
        let (queue, fence, batches) = match call.typed() {
            Typed::QueueSubmit(a) => {
                (a.queue, a.fence, slice(a.submits, a.submit_count).iter().map(|info| Batch::new(info)).collect())
            }
            Typed::QueueSubmit2(a) => {
                (a.queue, a.fence, slice(a.submits, a.submit_count).iter().map(|info| Batch::new2(info)).collect())
            }
            _ => return None,
        };
        Some(Submit { queue: queue.raw(), batches, fence: fence.raw() })
    }

    pub fn command_buffers(&self) -> impl Iterator<Item = Id> {
        self.batches.iter().flat_map(|batch| &batch.command_buffers).copied()
    }
}

unsafe fn marks_frame_end(next: *const c_void) -> bool {
    chain::find::<vk::FrameBoundaryEXT>(next)
        .is_some_and(|boundary| boundary.flags.contains(vk::FrameBoundaryFlagsEXT::FRAME_END))
}

impl Batch {
    unsafe fn new(info: &vk::SubmitInfo) -> Batch {
        let timeline = chain::find::<vk::TimelineSemaphoreSubmitInfo>(info.next).copied().unwrap_or_default();
        let pair = |semaphores: &[vk::Semaphore], values: &[u64]| {
            semaphores.iter().map(|one| one.raw()).zip(values.iter().copied().chain(std::iter::repeat(0))).collect()
        };
        Batch {
            waits: pair(
                slice(info.wait_semaphores, info.wait_semaphore_count),
                slice(timeline.wait_semaphore_values, timeline.wait_semaphore_value_count),
            ),
            command_buffers: slice(info.command_buffers, info.command_buffer_count)
                .iter()
                .map(|one| one.raw())
                .collect(),
            signals: pair(
                slice(info.signal_semaphores, info.signal_semaphore_count),
                slice(timeline.signal_semaphore_values, timeline.signal_semaphore_value_count),
            ),
            marks_frame_end: marks_frame_end(info.next),
        }
    }

    unsafe fn new2(info: &vk::SubmitInfo2) -> Batch {
        let pairs =
            |infos: &[vk::SemaphoreSubmitInfo]| infos.iter().map(|one| (one.semaphore.raw(), one.value)).collect();
        let command_buffers = slice(info.command_buffer_infos, info.command_buffer_info_count);
        Batch {
            waits: pairs(slice(info.wait_semaphore_infos, info.wait_semaphore_info_count)),
            command_buffers: command_buffers.iter().map(|one| one.command_buffer.raw()).collect(),
            signals: pairs(slice(info.signal_semaphore_infos, info.signal_semaphore_info_count)),
            marks_frame_end: marks_frame_end(info.next),
        }
    }
}

/// Whether a call on a queue is an event of its frame.
pub fn is_queue_event(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        QueueSubmit
            | QueueSubmit2
            | QueuePresentKHR
            | QueueBeginDebugUtilsLabelEXT
            | QueueEndDebugUtilsLabelEXT
            | QueueInsertDebugUtilsLabelEXT
    )
}
