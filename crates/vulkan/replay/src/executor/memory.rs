//! Device memory: making it, writing what the CPU wrote, and checking what the GPU wrote.

const RUNS_IN_A_PIECE: usize = 1024;

use super::calls::pass;
use super::{Executor, Purpose};
use crate::{Result, unsupported};
use framelens_file::{Head, Span, checksum_after, runs};
use framelens_schema::{Arena, Malformed};
use framelens_vulkan_api::{Call, HandleKind, Id, Raw, Typed, slice, vk};
use framelens_vulkan_driver::{Allocation, Gpu, HostMapping};
use framelens_vulkan_state::bindings;
use std::iter::{empty, once};
use std::ops::Range;
use std::rc::Rc;

fn inside(mapping: &HostMapping, offset: u64, bytes: u64) -> Result<Range<u64>, Malformed> {
    let end = offset.checked_add(bytes).filter(|&end| end <= mapping.bytes);
    end.map(|end| offset..end).ok_or_else(|| Malformed("a range lies outside its memory".into()))
}

fn range_of(span: &Span) -> Range<u64> {
    span.offset..span.offset.saturating_add(span.bytes)
}

fn ranges(runs: &[u8]) -> impl Iterator<Item = Range<u64>> {
    runs::read(runs).map_while(|run| run).map(|(offset, bytes)| offset..offset.saturating_add(bytes.len() as u64))
}

impl Executor<'_> {
    pub(super) unsafe fn allocate(
        &mut self,
        real: &mut Call,
        address: Option<u64>,
        device: Id,
        arena: &Arena,
    ) -> Result {
        let (id, Typed::AllocateMemory(a)) = (real.created.first().map_or(0, |made| made.id), real.typed()) else {
            return Ok(());
        };
        let (info, device) = (&mut *a.allocate_info.cast_mut(), self.device_mut(device)?);
        let (gpu, index) = (Rc::clone(&device.gpu), info.memory_type_index as usize);
        let properties =
            device.recorded.memory_types.get(index).copied().map(vk::MemoryPropertyFlags::from_bits_truncate);
        let properties = properties.ok_or_else(|| Malformed(format!("there is no memory type {index}")))?;
        if let Some(elsewhere) = &mut self.elsewhere {
            elsewhere.memory.add(id, gpu, info, properties, address);
            self.objects.insert(id, HandleKind::DeviceMemory, 0);
        } else if !self.allocations.contains_key(&id) {
            let allocation = Allocation::new(&gpu, info, std::ptr::null(), address, arena)?;
            self.objects.insert(id, HandleKind::DeviceMemory, allocation.handle.raw());
            self.allocations.insert(id, allocation);
        }
        Ok(())
    }

    /// A driver that only seems to be the program's may need more room for a resource, and would then overwrite its neighbours without a word.
    pub(super) unsafe fn check_bindings(&self, gpu: &Gpu, call: &mut Call) -> Result {
        for (resource, binding) in bindings(call) {
            let needs = match self.state.images.get(&resource) {
                Some(image) if image.flags.contains(vk::ImageCreateFlags::DISJOINT) => continue,
                Some(_) => gpu.image_needs(self.objects.get(resource)?),
                None => gpu.buffer_needs(self.objects.get(resource)?),
            };
            let fits = |memory: &Allocation| {
                needs.memory_type_bits >> memory.type_index & 1 != 0
                    && binding.offset.is_multiple_of(needs.alignment)
                    && binding.offset.saturating_add(needs.size) <= memory.bytes
            };
            if !self.allocations.get(&binding.memory).is_none_or(fits) {
                return Err(unsupported(format!(
                    "on this driver, resource {resource} does not fit the memory that the program gave it"
                )));
            }
        }
        Ok(())
    }

    /// An allocation as the program saw it, with some of its ranges up to date.
    pub(super) unsafe fn known_mapping(
        &self,
        memory: Id,
        ranges: impl Iterator<Item = Range<u64>>,
    ) -> Option<HostMapping> {
        let Some(elsewhere) = &self.elsewhere else { return self.allocations.get(&memory)?.mapping };
        elsewhere.memory.gather(memory, ranges);
        elsewhere.memory.mapping(memory)
    }

    unsafe fn mapping(&mut self, memory: Id, read: impl Iterator<Item = Range<u64>>) -> Result<(HostMapping, Rc<Gpu>)> {
        self.elsewhere.iter_mut().try_for_each(|elsewhere| elsewhere.memory.make_base(memory))?;
        Ok((
            self.known_mapping(memory, read).ok_or_else(|| Malformed(format!("there is no mapped memory {memory}")))?,
            Rc::clone(self.gpu(self.device_of(memory))?),
        ))
    }

    pub unsafe fn write_memory(&mut self, memory: Id, body: &[u8]) -> Result {
        let (mapping, gpu) = self.mapping(memory, empty())?;
        if matches!(self.purpose, Purpose::Inspect) {
            // The GPU may have restored the bytes beside these, and a flush must not carry old ones back.
            mapping.invalidate(&gpu, ranges(body));
        }
        let place = |run: Option<_>| {
            let (offset, bytes): (u64, &[u8]) = run.ok_or_else(|| Malformed("a memory write is cut short".into()))?;
            Ok((mapping.start as usize + inside(&mapping, offset, bytes.len() as u64)?.start as usize, bytes))
        };
        let placed = runs::read(body).map(place).collect::<Result<Vec<_>>>()?;
        // Scattered writes each wait for memory, and several threads can wait at once.
        let pieces: Vec<_> = placed.chunks(RUNS_IN_A_PIECE).collect();
        framelens_threads::crew::share(pieces.len(), |piece| {
            for &(address, bytes) in pieces[piece] {
                (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
        });
        mapping.flush(&gpu, ranges(body));
        self.elsewhere.iter().for_each(|elsewhere| elsewhere.memory.spread(memory, ranges(body)));
        Ok(())
    }

    /// The body of a write that undoes a write or a clear, if it is made now.
    pub unsafe fn replaced_bytes(&mut self, memory: Id, head: &Head, body: &[u8]) -> Result<Vec<u8>> {
        let cleared = if let Head::MemoryClear { span, .. } = head { Some(range_of(span)) } else { None };
        let (mapping, gpu) = self.mapping(memory, ranges(body).chain(cleared.clone()))?;
        let mut undo = runs::RunWriter::default();
        let all = mapping.read(&gpu);
        for range in ranges(body).chain(cleared) {
            let range = inside(&mapping, range.start, range.end - range.start)?;
            undo.push(range.start, &all[range.start as usize..range.end as usize]);
        }
        Ok(undo.into_bytes())
    }

    pub unsafe fn clear_memory(&mut self, memory: Id, span: Span) -> Result {
        let (mapping, gpu) = self.mapping(memory, empty())?;
        mapping.zero(&gpu, inside(&mapping, span.offset, span.bytes)?);
        self.elsewhere.iter().for_each(|elsewhere| elsewhere.memory.spread(memory, once(range_of(&span))));
        Ok(())
    }

    pub(super) unsafe fn check_memory(&mut self, memory: Id, spans: &[Span], recorded: u64) -> Result {
        let (mapping, gpu) = self.mapping(memory, spans.iter().map(range_of))?;
        let ranges =
            spans.iter().map(|span| inside(&mapping, span.offset, span.bytes)).collect::<Result<Vec<_>, _>>()?;
        // Later writes to the same lines must not carry stale bytes back to the GPU.
        mapping.invalidate(&gpu, ranges.iter().cloned());
        let bytes = |range: &Range<u64>| {
            std::slice::from_raw_parts(mapping.start.add(range.start as usize), (range.end - range.start) as usize)
        };
        self.report_readback(memory, recorded, || ranges.iter().map(bytes).fold(0, checksum_after))
    }

    /// A copy to the host writes over the recorded texels, so any change in them is a difference.
    pub(super) unsafe fn copy_on_host(&mut self, gpu: &Gpu, call: &mut Call, real: &mut Call) -> Result {
        // The two directions' regions have the same layout.
        let parts = |call: &mut Call| match call.typed() {
            Typed::CopyMemoryToImage(a) => a
                .copy_memory_to_image_info
                .as_ref()
                .map(|info| (info.dst_image, info.flags, slice(info.regions, info.region_count), false)),
            Typed::CopyImageToMemory(a) => a
                .copy_image_to_memory_info
                .as_ref()
                .map(|info| (info.src_image, info.flags, slice(info.regions.cast(), info.region_count), true)),
            _ => None,
        };
        let (Some((id, ..)), Some((image, flags, regions, reads))) = (parts(call), parts(real)) else { return Ok(()) };
        let pieces = || regions.iter().zip(&real.measured);
        if pieces()
            .any(|(region, &held)| (held as u64) < gpu.host_copy_bytes(&self.state, (id.raw(), image), flags, region))
        {
            return Err(unsupported("a host image copy holds fewer bytes than this driver needs"));
        }
        let texels = || {
            pieces().map(|(region, &held)| slice(region.host_pointer.cast::<u8>(), held as u32)).fold(0, checksum_after)
        };
        let recorded = reads.then(texels);
        pass(gpu, real)?;
        recorded.map_or(Ok(()), |recorded| self.report_readback(id.raw(), recorded, texels))
    }
}
