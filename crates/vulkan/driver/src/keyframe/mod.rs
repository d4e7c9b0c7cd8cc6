//! Takes a keyframe, and restores the contents that one holds. The GPU is idle for both.

mod host;
pub mod images;
mod restore;
mod save;

pub use restore::{restore_buffer, restore_event, restore_image, restore_layouts, restore_queries};

use crate::{Gpu, PageSums, Transfer};
use framelens_file::Head;
use framelens_threads::crew;
use framelens_vulkan_api::{DEFINITIONS, HandleKind, Id, Raw, VulkanNames, args, vk};
use framelens_vulkan_state::{Records, Slot, State};

/// What the layer and the replayer each know of their objects.
pub trait World {
    fn gpu(&self, device: Id) -> Option<&Gpu>;
    fn handle(&self, id: Id) -> u64;
    /// An allocation's bytes, where the host can read them at a useful speed.
    ///
    /// # Safety
    /// The GPU is idle.
    unsafe fn host_bytes(&self, memory: Id) -> Option<&[u8]>;

    /// Present where the writes after the keyframe are found by these, which must then be of what it holds.
    fn page_sums(&self, _memory: Id) -> Option<&PageSums> {
        None
    }

    /// Whether images lie where they were bound, among those bytes.
    fn has_images_in_place(&self) -> bool {
        true
    }

    /// The result that a query had at an earlier keyframe, which the driver does not know.
    fn restored_result(&self, _pool: Id, _query: u32) -> Option<u64> {
        None
    }
}

pub struct Keyframe {
    pub records: Vec<(Head, Vec<u8>)>,
    /// What could not be saved.
    pub lacks: Vec<String>,
}

/// A queue of a device with a transfer for it, to run our own commands.
pub struct Lane<'a> {
    pub gpu: &'a Gpu,
    pub queue: vk::Queue,
    pub transfer: &'a mut Transfer,
}

pub unsafe fn take(state: &State, world: &dyn World, frame: u32) -> Result<Keyframe, String> {
    let (mut records, mut lacks) = (Records::default(), Vec::new());
    records.list.push((Head::KeyframeBegin { frame }, Vec::new()));
    records.list.push((Head::Definitions, DEFINITIONS.into()));
    state.rebuild_objects(&mut records).map_err(|cause| cause.0)?;
    for device in state.devices() {
        let Some(gpu) = world.gpu(device) else { continue };
        let own = |kind| {
            state
                .ids_of(kind)
                .into_iter()
                .filter(|&id| state.object(id).is_some_and(|one| one.device == device))
                .collect::<Vec<_>>()
        };
        let (buffers, images) = (own(HandleKind::Buffer), own(HandleKind::Image));
        let on_host = host::find(state, world, gpu, &own(HandleKind::DeviceMemory), &images);
        let flags = |queue: &Id| {
            state
                .families
                .get(queue)
                .and_then(|&family| gpu.physical.families.get(family as usize))
                .map(|family| family.queue_flags)
        };
        let able = |wanted| {
            own(HandleKind::Queue).into_iter().find(|queue| flags(queue).is_some_and(|flags| flags.contains(wanted)))
        };
        // With no queue, the GPU has done nothing yet.
        let queue =
            [vk::QueueFlags::GRAPHICS, vk::QueueFlags::COMPUTE, vk::QueueFlags::TRANSFER].into_iter().find_map(able);
        let (place, whole) = (records.list.len(), on_host.iter().map(host::HostMemory::id).collect());
        let (memory, saved) = crew::beside(
            || on_host.iter().flat_map(host::HostMemory::records).collect::<Vec<_>>(),
            || queue.map(|queue| save::contents(state, world, gpu, queue, (&buffers, &whole), &images, &mut records)),
        );
        records.list.splice(place..place, memory);
        let Some((queue, saved)) = queue.zip(saved) else { continue };
        lacks.extend(saved.map_err(|result| format!("the driver returned {}", VulkanNames::of_result(result)))?);
        for (pool, queries) in
            own(HandleKind::QueryPool).into_iter().filter_map(|id| Some((id, state.query_pools.get(&id)?)))
        {
            let available: Vec<u32> =
                (0..).zip(&queries.slots).filter(|(_, slot)| **slot != Slot::Empty).map(|(index, _)| index).collect();
            records.about(pool, false);
            let result = |&query: &u32| {
                let (handle, mut value) = (Raw::of(world.handle(pool)), 0u64);
                let _ = gpu.vk.get_query_pool_results(
                    gpu.device,
                    handle,
                    query,
                    1,
                    8,
                    (&raw mut value).cast(),
                    8,
                    vk::QueryResultFlags::_64,
                );
                world.restored_result(pool, query).unwrap_or(value).to_le_bytes()
            };
            let is_one_number = !matches!(
                queries.kind,
                vk::QueryType::PIPELINE_STATISTICS | vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT
            );
            let results = available.iter().filter(|_| is_one_number).flat_map(result).collect();
            records.list.push((Head::Queries { pool, queue, available }, results));
        }
        for (event, stages) in
            own(HandleKind::Event).into_iter().filter_map(|id| Some((id, *state.set_events.get(&id)?)))
        {
            records.about(event, false);
            if stages == vk::PipelineStageFlags::HOST {
                records.add_call(args::SetEvent { device: Raw::of(device), event: Raw::of(event) });
            } else {
                records.list.push((Head::Event { event, queue, stages: stages.bits() }, Vec::new()));
            }
        }
    }
    state.rebuild_uses(&mut records);
    records.list.push((Head::KeyframeEnd, Vec::new()));
    Ok(Keyframe { records: records.list, lacks })
}
