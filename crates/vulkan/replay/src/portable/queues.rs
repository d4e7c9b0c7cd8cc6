//! Gives all of a device's work to one queue that can do everything.

use crate::{Result, unsupported};
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Id, Typed, slice_mut, vk};
use framelens_vulkan_driver::PhysicalDevice;
use framelens_vulkan_state::State;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Queues {
    /// The family of each device's queue.
    own: FxHashMap<Id, u32>,
    /// The family that the program had for each of its queues.
    recorded: FxHashMap<Id, u32>,
    /// The same, for the submit whose commands are being recorded.
    submitting: u32,
}

impl Queues {
    pub fn amend_device(
        &mut self,
        device: Id,
        physical: &PhysicalDevice,
        info: &mut vk::DeviceCreateInfo,
        arena: &Arena,
    ) -> Result {
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = physical.families.iter().position(|family| family.queue_flags.contains(both));
        let family = family.ok_or_else(|| unsupported("this device has no queue for both drawing and computing"))?;
        info.queue_create_infos = arena.alloc(vk::DeviceQueueCreateInfo {
            queue_family_index: family as u32,
            queue_count: 1,
            queue_priorities: arena.alloc(1.0),
            ..Default::default()
        });
        info.queue_create_info_count = 1;
        self.own.insert(device, family as u32);
        Ok(())
    }

    /// Changes a call with handles. The state, which has followed it, is left with this driver's families.
    pub unsafe fn amend_call(&mut self, real: &mut Call, device: Id, state: &mut State) {
        let (family, id) =
            (self.own.get(&device).copied().unwrap_or(0), real.created.first().map_or(0, |made| made.id));
        if let Some(known) = state.families.get_mut(&id) {
            self.recorded.insert(id, std::mem::replace(known, family));
        }
        match real.typed() {
            Typed::GetDeviceQueue(a) => (a.queue_family_index, a.queue_index) = (family, 0),
            Typed::GetDeviceQueue2(a) => {
                *a.queue_info.cast_mut() = vk::DeviceQueueInfo2 { queue_family_index: family, ..Default::default() }
            }
            Typed::CreateCommandPool(a) => (*a.create_info.cast_mut()).queue_family_index = family,
            Typed::CreateBuffer(a) => (*a.create_info.cast_mut()).sharing_mode = vk::SharingMode::EXCLUSIVE,
            Typed::CreateImage(a) => (*a.create_info.cast_mut()).sharing_mode = vk::SharingMode::EXCLUSIVE,
            _ => {}
        }
    }

    pub fn begin_submit(&mut self, queue: Id) {
        self.submitting = self.recorded.get(&queue).copied().unwrap_or(0);
    }

    /// A change of owner is two barriers with the same transition, which one queue must make only once.
    pub unsafe fn amend_command(&self, command: &mut Call) {
        macro_rules! barriers {
            ($owner:expr) => {{
                for one in slice_mut($owner.buffer_memory_barriers, $owner.buffer_memory_barrier_count) {
                    [one.src_queue_family_index, one.dst_queue_family_index] = [vk::QUEUE_FAMILY_IGNORED; 2];
                }
                for one in slice_mut($owner.image_memory_barriers, $owner.image_memory_barrier_count) {
                    let (from, to) = (one.src_queue_family_index, one.dst_queue_family_index);
                    if from != to && to == self.submitting && from < vk::QUEUE_FAMILY_FOREIGN_EXT {
                        one.old_layout = one.new_layout;
                    }
                    [one.src_queue_family_index, one.dst_queue_family_index] = [vk::QUEUE_FAMILY_IGNORED; 2];
                }
            }};
        }
        let newer =
            |infos: *const vk::DependencyInfo, count| slice_mut(infos, count).iter().for_each(|info| barriers!(info));
        match command.typed() {
            Typed::CmdPipelineBarrier(a) => barriers!(a),
            Typed::CmdWaitEvents(a) => barriers!(a),
            Typed::CmdPipelineBarrier2(a) => newer(a.dependency_info, 1),
            Typed::CmdSetEvent2(a) => newer(a.dependency_info, 1),
            Typed::CmdWaitEvents2(a) => newer(a.dependency_infos, a.event_count),
            _ => {}
        }
    }
}
