//! Memory for resources that cannot lie where the program put them. Drivers allow few allocations, so it is shared out.

use crate::executor::destroy;
use crate::{Result, unsupported};
use framelens_schema::Arena;
use framelens_vulkan_api::vk::{self, MemoryPropertyFlags as Properties};
use framelens_vulkan_api::{HandleKind, Raw, chain};
use framelens_vulkan_driver::{Allocation, Gpu};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

const CHUNK_BYTES: u64 = 8 << 20;

/// What resources must agree on to share a chunk. Images in a driver's own layout may not lie close to other things.
#[derive(Clone, Copy, PartialEq)]
pub struct Class {
    pub memory_type: u32,
    pub flags: vk::MemoryAllocateFlags,
    pub is_opaque: bool,
}

struct Chunk {
    class: Class,
    allocation: Allocation,
    /// The end of each range in use, by its start.
    used: RefCell<BTreeMap<u64, u64>>,
}

/// A range of a chunk, which is free again when this is dropped.
pub struct Slot {
    chunk: Rc<Chunk>,
    pub offset: u64,
    pub bytes: u64,
}

impl Slot {
    pub fn allocation(&self) -> &Allocation {
        &self.chunk.allocation
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.chunk.used.borrow_mut().remove(&self.offset);
    }
}

/// The type that is most like a recorded one. What the host uses is coherent, so that it needs no flushing.
pub fn type_like(gpu: &Gpu, allowed: u32, recorded: Properties) -> Result<u32> {
    let is_visible = recorded.contains(Properties::HOST_VISIBLE);
    let needed = if is_visible { Properties::HOST_VISIBLE | Properties::HOST_COHERENT } else { Properties::empty() };
    let special = Properties::PROTECTED | Properties::LAZILY_ALLOCATED | Properties::DEVICE_COHERENT_AMD;
    let unlikeness = |(here, _): &(&Properties, u32)| {
        let differs =
            [Properties::HOST_CACHED, Properties::DEVICE_LOCAL].map(|flag| (**here ^ recorded).contains(flag));
        (is_visible && differs[0], differs[1], differs[0])
    };
    let types = gpu.physical.memory_types.iter().zip(0..);
    let usable =
        types.filter(|(here, index)| allowed >> index & 1 != 0 && here.contains(needed) && !here.intersects(special));
    usable
        .min_by_key(unlikeness)
        .map(|(_, index)| index)
        .ok_or_else(|| unsupported("this device has no fitting memory type"))
}

/// `address` is the one that the program's allocation had.
pub unsafe fn allocate(gpu: &Gpu, bytes: u64, class: Class, address: Option<u64>) -> Result<Allocation> {
    let arena = Arena::new();
    let mut info =
        vk::MemoryAllocateInfo { allocation_size: bytes, memory_type_index: class.memory_type, ..Default::default() };
    if !class.flags.is_empty() {
        chain::push(&raw mut info, vk::MemoryAllocateFlagsInfo { flags: class.flags, ..Default::default() }, &arena);
    }
    Ok(Allocation::new(gpu, &mut info, std::ptr::null(), address, &arena)?)
}

#[derive(Default)]
pub struct Heap {
    chunks: Vec<Rc<Chunk>>,
}

impl Heap {
    /// Where it can be mapped it holds zeros, as the program's memory did.
    pub unsafe fn take(&mut self, gpu: &Gpu, needs: vk::MemoryRequirements, class: Class) -> Result<Slot> {
        let (bytes, is_alone) = (needs.size.max(1), class.flags.contains(vk::MemoryAllocateFlags::ZERO_INITIALIZE_EXT));
        let gap = |chunk: &Rc<Chunk>| {
            let (used, mut start) = (chunk.used.borrow(), 0u64);
            for (&next, &end) in used.iter().chain([(&chunk.allocation.bytes, &0)]) {
                if start.saturating_add(bytes) <= next {
                    return Some((Rc::clone(chunk), start));
                }
                start = end.next_multiple_of(needs.alignment.max(1));
            }
            None
        };
        let found = self.chunks.iter().rev().filter(|chunk| chunk.class == class && !is_alone).find_map(gap);
        let (chunk, offset) = match found {
            Some((chunk, offset)) => {
                chunk.allocation.mapping.inspect(|mapping| mapping.zero(gpu, offset..offset + bytes));
                (chunk, offset)
            }
            None => {
                self.free_unused(gpu);
                let allocation = allocate(gpu, if is_alone { bytes } else { bytes.max(CHUNK_BYTES) }, class, None)?;
                let chunk = Rc::new(Chunk { class, allocation, used: Default::default() });
                self.chunks.push(Rc::clone(&chunk));
                (chunk, 0)
            }
        };
        chunk.used.borrow_mut().insert(offset, offset + bytes);
        Ok(Slot { chunk, offset, bytes })
    }

    pub unsafe fn free_unused(&mut self, gpu: &Gpu) {
        for chunk in self.chunks.extract_if(.., |chunk| chunk.used.borrow().is_empty()) {
            destroy(gpu, HandleKind::DeviceMemory, chunk.allocation.handle.raw());
        }
    }
}
