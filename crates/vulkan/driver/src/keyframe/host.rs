//! Saves the allocations that the host can read. A replay's memory starts as zeros, so only the rest is saved.

use super::World;
use crate::page_sums::PAGE;
use crate::{Gpu, PageSums};
use framelens_file::Head;
use framelens_file::runs::RunWriter;
use framelens_threads::crew;
use framelens_vulkan_api::{Id, Raw, vk};
use framelens_vulkan_state::State;
use std::collections::BTreeMap;
use std::ops::Range;

const PIECE: usize = 4 << 20;

pub struct HostMemory<'a> {
    id: Id,
    bytes: &'a [u8],
    sums: Option<&'a PageSums>,
    /// Where it holds images in the driver's own layout, in rising order.
    skipped: Vec<Range<usize>>,
}

pub unsafe fn find<'a>(
    state: &State,
    world: &'a dyn World,
    gpu: &Gpu,
    memories: &[Id],
    images: &[Id],
) -> Vec<HostMemory<'a>> {
    let mut opaque = opaque_ranges(state, world, gpu, if world.has_images_in_place() { images } else { &[] });
    let one = |&id: &Id| {
        let (sums, skipped) = (world.page_sums(id), opaque.remove(&id).unwrap_or_default());
        Some(HostMemory {
            id,
            bytes: world.host_bytes(id)?,
            sums,
            skipped: if sums.is_some() { Vec::new() } else { skipped },
        })
    };
    memories.iter().filter_map(one).collect()
}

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

impl HostMemory<'_> {
    pub fn id(&self) -> Id {
        self.id
    }

    pub fn records(&self) -> Vec<(Head, Vec<u8>)> {
        let (memory, length, mut start, mut pieces) = (self.id, self.bytes.len(), 0, Vec::new());
        for skip in self.skipped.iter().cloned().chain(std::iter::once(length..length)) {
            let end = skip.start.min(length);
            pieces.extend((start..end).step_by(PIECE).map(|first| first..end.min(first + PIECE)));
            start = start.max(skip.end);
        }
        let bodies = crew::share(pieces.len(), |piece| self.runs(pieces[piece].clone()));
        let writes =
            bodies.into_iter().filter(|runs| !runs.is_empty()).map(|runs| (Head::MemoryWrite { memory }, runs));
        std::iter::once((Head::About { object: memory, contents: true }, Vec::new())).chain(writes).collect()
    }

    fn runs(&self, piece: Range<usize>) -> Vec<u8> {
        // Growing takes a lock that all threads' page faults wait for, and room that stays untouched costs nothing.
        let (mut runs, mut copy) = (RunWriter::with_capacity(piece.len()), [0; PAGE]);
        match self.sums {
            None => push_between_zeros(&mut runs, piece.start, &self.bytes[piece]),
            Some(sums) => piece
                .step_by(PAGE)
                .for_each(|start| push_between_zeros(&mut runs, start, sums.take(self.bytes, start, &mut copy))),
        }
        runs.into_bytes()
    }
}

fn push_between_zeros(runs: &mut RunWriter, offset: usize, bytes: &[u8]) {
    const GRAIN: usize = 16;
    let ((grains, rest), mut run_start) = (bytes.as_chunks::<GRAIN>(), None);
    for (place, grain) in (0..).step_by(GRAIN).zip(grains) {
        if u128::from_ne_bytes(*grain) != 0 {
            run_start.get_or_insert(place);
        } else if let Some(first) = run_start.take() {
            runs.push((offset + first) as u64, &bytes[first..place]);
        }
    }
    if let Some(first) = run_start.or((!rest.is_empty()).then_some(bytes.len() - rest.len())) {
        runs.push((offset + first) as u64, &bytes[first..]);
    }
}
