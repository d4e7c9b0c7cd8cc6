//! Takes a keyframe, and restores the contents that one holds. The GPU is idle for both.

pub mod images;
mod restore;
mod save;

pub use restore::{restore_buffer, restore_event, restore_image, restore_layouts, restore_queries};

use crate::{Gpu, Transfer};
use framelens_file::Head;
use framelens_file::runs::RunWriter;
use framelens_vulkan_api::{DEFINITIONS, HandleKind, Id, Raw, VulkanNames, args, vk};
use framelens_vulkan_state::{Records, Slot, State};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What the layer and the replayer each know of their objects.
pub trait World {
    fn gpu(&self, device: Id) -> Option<&Gpu>;
    fn handle(&self, id: Id) -> u64;
    /// An allocation's bytes, where the host can read them at a useful speed.
    ///
    /// # Safety
    /// The GPU is idle.
    unsafe fn host_bytes(&self, memory: Id) -> Option<&[u8]>;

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
        let in_place = if world.has_images_in_place() { own(HandleKind::Image) } else { Vec::new() };
        let opaque = opaque_ranges(state, world, gpu, &in_place);
        let mut on_host = BTreeSet::new();
        for memory in own(HandleKind::DeviceMemory) {
            if let Some(bytes) = world.host_bytes(memory) {
                on_host.insert(memory);
                save_host_memory(memory, bytes, opaque.get(&memory).map_or(&[], Vec::as_slice), &mut records);
            }
        }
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
        let Some(queue) =
            [vk::QueueFlags::GRAPHICS, vk::QueueFlags::COMPUTE, vk::QueueFlags::TRANSFER].into_iter().find_map(able)
        else {
            continue;
        };
        let saved = save::contents(
            state,
            world,
            gpu,
            queue,
            (&own(HandleKind::Buffer), &on_host),
            &own(HandleKind::Image),
            &mut records,
        );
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

/// For each allocation, where it holds images in the driver's own layout, in rising order.
unsafe fn opaque_ranges(state: &State, world: &dyn World, gpu: &Gpu, images: &[Id]) -> BTreeMap<Id, Vec<Range<usize>>> {
    let mut ranges: BTreeMap<Id, Vec<Range<usize>>> = BTreeMap::new();
    for (id, image) in images.iter().filter_map(|id| Some((*id, state.images.get(id)?))) {
        if let Some(binding) = image.binding.filter(|_| {
            image.tiling == vk::ImageTiling::OPTIMAL && !image.flags.contains(vk::ImageCreateFlags::DISJOINT)
        }) {
            let bytes = gpu.image_needs(Raw::of(world.handle(id))).size;
            ranges.entry(binding.memory).or_default().push(binding.offset as usize..(binding.offset + bytes) as usize);
        }
    }
    // Where a buffer shares the bytes, they may be the buffer's.
    for (buffer, binding) in state.buffers.values().filter_map(|buffer| Some((buffer, buffer.binding?))) {
        let (start, end) = (binding.offset as usize, (binding.offset + buffer.size) as usize);
        ranges.entry(binding.memory).and_modify(|list| list.retain(|image| image.end <= start || end <= image.start));
    }
    ranges.values_mut().for_each(|list| list.sort_unstable_by_key(|range| range.start));
    ranges
}

/// A replay's memory starts as zeros, so only the rest is saved.
fn save_host_memory(memory: Id, bytes: &[u8], skipped: &[Range<usize>], records: &mut Records) {
    const PIECE: usize = 4 << 20;
    records.about(memory, true);
    let (mut start, mut pieces) = (0, Vec::new());
    for skip in skipped.iter().cloned().chain(std::iter::once(bytes.len()..bytes.len())) {
        let end = skip.start.min(bytes.len());
        pieces.extend((start..end).step_by(PIECE).map(|first| first..end.min(first + PIECE)));
        start = start.max(skip.end);
    }
    let bodies = framelens_threads::crew::share(pieces.len(), |piece| runs_between_zeros(bytes, pieces[piece].clone()));
    records
        .list
        .extend(bodies.into_iter().filter(|runs| !runs.is_empty()).map(|runs| (Head::MemoryWrite { memory }, runs)));
}

fn runs_between_zeros(bytes: &[u8], piece: Range<usize>) -> Vec<u8> {
    const GRAIN: usize = 16;
    let (mut runs, mut run_start) = (RunWriter::default(), None);
    let (grains, rest) = bytes[piece.clone()].as_chunks::<GRAIN>();
    for (offset, grain) in (piece.start..).step_by(GRAIN).zip(grains) {
        if u128::from_ne_bytes(*grain) != 0 {
            run_start.get_or_insert(offset);
        } else if let Some(first) = run_start.take() {
            runs.push(first as u64, &bytes[first..offset]);
        }
    }
    if let Some(first) = run_start.or((!rest.is_empty()).then_some(piece.end - rest.len())) {
        runs.push(first as u64, &bytes[first..piece.end]);
    }
    runs.into_bytes()
}
