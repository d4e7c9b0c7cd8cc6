//! Places resources where this driver lets them lie.
//!
//! Each of the program's allocations has a *base* of the same size, made when it is first needed. A buffer or a linear
//! image that can keep its offset and its pitch lies there, and so keeps its aliases and its address. Any other gets
//! a slot of a heap. The base then still holds the bytes as the program saw them: what the CPU wrote goes on from there to
//! the slots, and what the GPU wrote is brought back before it is read. Images in a driver's own layout always get slots,
//! which they share only with their likes at the same offset, since no other alias may rely on their bytes.

use super::heap::{self, Class, Heap, Slot, type_like};
use super::rows::Rows;
use crate::executor::destroy;
use crate::{Result, unsupported};
use framelens_schema::Malformed;
use framelens_vulkan_api::vk::{self, MemoryPropertyFlags as Properties};
use framelens_vulkan_api::{Dispatch, HandleKind, Id, Raw, chain};
use framelens_vulkan_driver::{Allocation, Gpu, is_pinned};
use framelens_vulkan_state::{Binding, State};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// Room past a base's end, since a driver may round a resource's size up.
const SLACK: u64 = 64 << 10;

#[derive(Clone)]
struct Resident {
    /// In the program's allocation. An image in a driver's own layout counts as one byte.
    end: u64,
    /// Such an image has none.
    rows: Rc<[Rows]>,
    /// With where in it the resource starts. It has none if it lies in the base.
    slot: Option<(Rc<Slot>, u64)>,
    gpu_writes: bool,
}

/// By their offsets and ids.
#[derive(Default)]
struct Residents {
    all: BTreeMap<(u64, Id), Resident>,
    longest: u64,
}

impl Residents {
    fn insert(&mut self, key: (u64, Id), resident: Resident) {
        self.longest = self.longest.max(resident.end - key.0);
        self.all.insert(key, resident);
    }

    fn over(&self, range: Range<u64>) -> impl Iterator<Item = (&(u64, Id), &Resident)> {
        let near = self.all.range((range.start.saturating_sub(self.longest), 0)..(range.end.max(range.start), 0));
        near.filter(move |(_, resident)| resident.end > range.start)
    }
}

/// One of the program's allocations.
struct Home {
    gpu: Rc<Gpu>,
    bytes: u64,
    properties: Properties,
    flags: vk::MemoryAllocateFlags,
    address: Option<u64>,
    base: Option<Allocation>,
    residents: Residents,
    /// Those of them that the host can reach, and that are not in the base.
    moved: Residents,
}

#[derive(Default)]
pub struct Memory {
    homes: FxHashMap<Id, Home>,
    heaps: FxHashMap<Id, Heap>,
    bindings: FxHashMap<Id, Vec<Binding>>,
}

/// A resource or one of its planes, on its way to being bound.
pub struct Newcomer {
    pub id: Id,
    pub handle: u64,
    pub plane: Option<vk::ImageAspectFlags>,
    pub binding: Binding,
}

pub struct Placed {
    pub memory: vk::DeviceMemory,
    pub offset: u64,
    /// A resource that it shared bytes with in the program and does not here, although the GPU may write to either.
    pub parted_from: Option<Id>,
}

impl Home {
    fn is_visible(&self) -> bool {
        self.properties.contains(Properties::HOST_VISIBLE)
    }

    unsafe fn base(&mut self) -> Result<&Allocation> {
        let base = match self.base.take() {
            Some(base) => base,
            None => {
                let (gpu, usage) = (&self.gpu, vk::BufferUsageFlags::from_bits_truncate(0x1ff));
                let any = gpu
                    .make(Dispatch::create_buffer, &vk::BufferCreateInfo { size: 256, usage, ..Default::default() })?;
                let allowed = gpu.buffer_needs(any).memory_type_bits;
                destroy(gpu, HandleKind::Buffer, any.raw());
                let memory_type = type_like(gpu, allowed, self.properties)?;
                let class = Class { memory_type, flags: self.flags, is_opaque: false };
                // At a recorded address, it must not reach into the next allocation.
                let bytes = match self.address {
                    None => self.bytes.checked_add(SLACK),
                    Some(address) if is_pinned(address) => self.bytes.checked_next_multiple_of(SLACK),
                    Some(_) => None,
                };
                heap::allocate(gpu, bytes.unwrap_or(self.bytes), class, self.address)?
            }
        };
        Ok(self.base.insert(base))
    }

    /// Copies a range from the base to a moved resource, or back.
    unsafe fn copy(&self, start: u64, resident: &Resident, range: Range<u64>, to_base: bool) {
        let (Some(base), Some((slot, within))) = (self.base.as_ref().and_then(|base| base.mapping), &resident.slot)
        else {
            return;
        };
        let Some(mapping) = slot.allocation().mapping else { return };
        let own = range.start.saturating_sub(start)..range.end.min(self.bytes).saturating_sub(start);
        for (piece, here) in resident.rows.iter().flat_map(|rows| rows.pieces(own.clone())) {
            let bytes = (piece.end - piece.start).min(slot.bytes.saturating_sub(within + here)) as usize;
            let then = base.start.add((start + piece.start) as usize);
            let now = mapping.start.wrapping_add((slot.offset + within + here) as usize);
            if to_base { then.copy_from_nonoverlapping(now, bytes) } else { now.copy_from_nonoverlapping(then, bytes) }
        }
    }

    unsafe fn exchange(&self, range: Range<u64>, to_base: bool) {
        self.moved.over(range.clone()).for_each(|(key, resident)| self.copy(key.0, resident, range.clone(), to_base));
    }
}

impl Memory {
    pub unsafe fn add(
        &mut self,
        id: Id,
        gpu: Rc<Gpu>,
        info: &vk::MemoryAllocateInfo,
        properties: Properties,
        address: Option<u64>,
    ) {
        let flags = chain::find::<vk::MemoryAllocateFlagsInfo>(info.next).map(|own| own.flags).unwrap_or_default()
            & (vk::MemoryAllocateFlags::DEVICE_ADDRESS | vk::MemoryAllocateFlags::ZERO_INITIALIZE_EXT);
        let (bytes, (residents, moved)) = (info.allocation_size, Default::default());
        self.homes.entry(id).or_insert(Home { gpu, bytes, properties, flags, address, base: None, residents, moved });
    }

    fn home(&mut self, memory: Id) -> Result<&mut Home, Malformed> {
        self.homes.get_mut(&memory).ok_or_else(|| Malformed(format!("there is no memory {memory}")))
    }

    /// The base, as far as the program's allocation went, if the program could map that.
    pub fn mapping(&self, memory: Id) -> Option<framelens_vulkan_driver::HostMapping> {
        let home = self.homes.get(&memory).filter(|home| home.is_visible())?;
        let mut mapping = home.base.as_ref()?.mapping?;
        mapping.bytes = home.bytes;
        Some(mapping)
    }

    pub unsafe fn make_base(&mut self, memory: Id) -> Result {
        self.home(memory)?.base().map(drop)
    }

    /// Passes on what has been written to some ranges of a base.
    pub unsafe fn spread(&self, memory: Id, ranges: impl Iterator<Item = Range<u64>>) {
        if let Some(home) = self.homes.get(&memory).filter(|home| !home.moved.all.is_empty()) {
            ranges.for_each(|range| home.exchange(range, false));
        }
    }

    /// Brings some ranges of a base up to date.
    pub unsafe fn gather(&self, memory: Id, ranges: impl Iterator<Item = Range<u64>>) {
        if let Some(home) = self.homes.get(&memory).filter(|home| !home.moved.all.is_empty()) {
            ranges.for_each(|range| home.exchange(range, true));
        }
    }

    pub unsafe fn place(&mut self, new: Newcomer, state: &State) -> Result<Placed> {
        let Binding { memory, offset } = new.binding;
        let (device, gpu) = (state.object(memory).map_or(0, |one| one.device), Rc::clone(&self.home(memory)?.gpu));
        let (needs, mut resident) = describe(&gpu, &new, state)?;
        let (range, is_opaque) = (offset..resident.end, resident.rows.is_empty());
        let heap = self.heaps.entry(device).or_default();
        let home = self.homes.get_mut(&memory).ok_or_else(|| Malformed(format!("there is no memory {memory}")))?;
        let fits = |allocation: &Allocation, at: u64, room: u64| {
            needs.memory_type_bits >> allocation.type_index & 1 != 0
                && at.is_multiple_of(needs.alignment)
                && needs.size <= room
        };
        let is_plain = resident.rows.iter().all(Rows::is_unmoved);
        let stays = !is_opaque && {
            let base = home.base()?;
            is_plain && fits(base, offset, base.bytes.saturating_sub(offset))
        };
        if !stays {
            let shared = home.residents.over(range.clone()).find_map(|(&(start, _), other)| {
                let ((slot, within), further) = (other.slot.as_ref()?, offset.checked_sub(start)?);
                let is_alike = further == 0 && other.rows == resident.rows;
                let are_plain =
                    !is_opaque && !other.rows.is_empty() && is_plain && other.rows.iter().all(Rows::is_unmoved);
                let within = within + further;
                ((is_alike || are_plain && resident.end <= other.end)
                    && fits(slot.allocation(), slot.offset + within, slot.bytes.saturating_sub(within)))
                .then(|| (Rc::clone(slot), within))
            });
            let is_new = shared.is_none();
            resident.slot = Some(match shared {
                Some(shared) => shared,
                None => {
                    let like = if is_opaque { Properties::DEVICE_LOCAL } else { home.properties };
                    let class = Class {
                        memory_type: type_like(&gpu, needs.memory_type_bits, like)?,
                        flags: home.flags,
                        is_opaque,
                    };
                    (Rc::new(heap.take(&gpu, needs, class)?), 0)
                }
            });
            if !is_opaque && home.is_visible() {
                if is_new {
                    home.exchange(range.clone(), true);
                    home.copy(offset, &resident, range.clone(), false);
                }
                home.moved.insert((offset, new.id), resident.clone());
            }
        }
        let slot_of = |resident: &Resident| resident.slot.as_ref().map(|(slot, _)| Rc::as_ptr(slot));
        let is_parted = |other: &Resident| {
            !other.rows.is_empty() && slot_of(other) != slot_of(&resident) && (other.gpu_writes || resident.gpu_writes)
        };
        let parted_from =
            home.residents.over(range).find(|(_, other)| !is_opaque && is_parted(other)).map(|(key, _)| key.1);
        let (handle, here) = match &resident.slot {
            Some((slot, within)) => (slot.allocation().handle, slot.offset + within),
            None => (home.base()?.handle, offset),
        };
        home.residents.insert((offset, new.id), resident);
        self.bindings.entry(new.id).or_default().push(new.binding);
        Ok(Placed { memory: handle, offset: here, parted_from })
    }

    /// For any object that has ended. The bytes that a resource leaves may be the next one's.
    pub unsafe fn end(&mut self, id: Id) {
        for Binding { memory, offset } in self.bindings.remove(&id).into_iter().flatten() {
            let Some(home) = self.homes.get_mut(&memory) else { continue };
            home.residents.all.remove(&(offset, id));
            home.moved.all.remove(&(offset, id)).inspect(|gone| home.copy(offset, gone, offset..gone.end, true));
        }
        if let Some(Home { gpu, base: Some(base), .. }) = self.homes.remove(&id) {
            destroy(&gpu, HandleKind::DeviceMemory, base.handle.raw());
        }
    }

    pub unsafe fn end_device(&mut self, id: Id, gpu: &Gpu) {
        self.heaps.remove(&id).into_iter().for_each(|mut heap| heap.free_unused(gpu));
    }
}

unsafe fn describe(gpu: &Gpu, new: &Newcomer, state: &State) -> Result<(vk::MemoryRequirements, Resident)> {
    let resident = |bytes: u64, rows: Vec<Rows>, gpu_writes| Resident {
        end: new.binding.offset.saturating_add(bytes.max(1)),
        rows: rows.into(),
        slot: None,
        gpu_writes,
    };
    if let Some(buffer) = state.buffers.get(&new.id) {
        let needs = gpu.buffer_needs(Raw::of(new.handle));
        return Ok((needs, resident(buffer.size, vec![Rows::of_buffer(buffer.size)], buffer.may_be_written())));
    }
    let image = state.images.get(&new.id).ok_or_else(|| Malformed(format!("there is no resource {}", new.id)))?;
    let handle = Raw::of(new.handle);
    let needs = new.plane.map_or_else(|| gpu.image_needs(handle), |plane| gpu.plane_needs(handle, plane));
    if image.tiling != vk::ImageTiling::LINEAR {
        return Ok((needs, resident(1, Vec::new(), true)));
    }
    let rows = Rows::of_image(gpu, handle, image, new.plane).filter(|rows| !rows.is_empty());
    let rows = rows.ok_or_else(|| unsupported(format!("the capture lacks the layout of image {}", new.id)))?;
    Ok((needs, resident(rows.iter().map(Rows::recorded_end).max().unwrap_or(0), rows, image.may_be_written())))
}
