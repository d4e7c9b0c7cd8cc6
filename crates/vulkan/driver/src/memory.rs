//! Allocates a program's memory so that it starts the same, and lies at the same address, in capture and replay.

use crate::{Addresses, Answer, Gpu};
use framelens_schema::Arena;
use framelens_vulkan_api::{chain, check, vk};
use rustix::mm::{Advice, MapFlags, ProtFlags};
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};

/// Where blocks with lasting addresses go: far from where Linux puts programs, libraries and heaps.
const PINNED: Range<u64> = 0x2000_0000_0000..0x4000_0000_0000;
/// At least any driver's `minImportedHostPointerAlignment` and any page size.
const BLOCK_ALIGNMENT: u64 = 64 << 10;

/// Whether a recorded address is that of host memory which we placed.
pub fn is_pinned(address: u64) -> bool {
    PINNED.contains(&address)
}

/// Host memory of ours that a driver has imported.
struct HostBlock {
    start: u64,
    bytes: u64,
}

impl HostBlock {
    fn new(bytes: u64, place: u64) -> Option<Self> {
        let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE);
        // SAFETY: without MAP_FIXED the place is only a wish, and nothing that is mapped can be replaced.
        let start = unsafe { rustix::mm::mmap_anonymous(place as _, bytes as usize, access, flags) }.ok()?;
        Some(HostBlock { start: start as u64, bytes })
    }

    fn fresh_place(bytes: u64) -> u64 {
        static USED: AtomicU64 = AtomicU64::new(0);
        // Rounding up to a huge page keeps the kernel from moving a large block to align it.
        PINNED.start + USED.fetch_add(bytes.next_multiple_of(2 << 20), Ordering::Relaxed) % (PINNED.end - PINNED.start)
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: the block is ours, and its owner has freed the device memory that used it.
        let _ = unsafe { rustix::mm::munmap(self.start as _, self.bytes as usize) };
    }
}

/// Our lasting mapping of a whole allocation. The program's own maps and unmaps never reach the driver.
#[derive(Clone, Copy)]
pub struct HostMapping {
    pub start: *mut u8,
    pub bytes: u64,
    pub properties: vk::MemoryPropertyFlags,
    /// It is a software driver's, whose pages are the process's own and come when they are first touched.
    pub is_lazy: bool,
    memory: vk::DeviceMemory,
}

// SAFETY: a mapping is valid in every thread.
unsafe impl Send for HostMapping {}

/// Must outlive the device memory.
pub struct Allocation {
    pub handle: vk::DeviceMemory,
    pub bytes: u64,
    pub type_index: u32,
    pub mapping: Option<HostMapping>,
    /// What a replay must pass to [`Allocation::new`].
    pub address: Option<u64>,
    _block: Option<HostBlock>,
}

impl Allocation {
    /// `info` is a copy. Host memory that the program imports is replaced by a block of ours.
    pub unsafe fn new(
        gpu: &Gpu,
        info: &mut vk::MemoryAllocateInfo,
        allocator: *const vk::AllocationCallbacks,
        recorded_address: Option<u64>,
        arena: &Arena,
    ) -> Answer<Self> {
        let (bytes, type_index) = (info.allocation_size, info.memory_type_index);
        let properties =
            *gpu.physical.memory_types.get(type_index as usize).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let flags = chain::find_mut::<vk::MemoryAllocateFlagsInfo>(info.next);
        let flags = flags.filter(|flags| flags.flags.contains(vk::MemoryAllocateFlags::DEVICE_ADDRESS));
        let addresses = if flags.is_some() { gpu.addresses } else { Addresses::Free };
        let imported = chain::find::<vk::ImportMemoryHostPointerInfoEXT>(info.next)
            .is_some_and(|import| !import.handle_type.is_empty());
        if let Some(flags) = flags.filter(|_| addresses == Addresses::Opaque) {
            flags.flags |= vk::MemoryAllocateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY;
            if let Some(address) = recorded_address.filter(|_| !imported) {
                chain::find_or_push::<_, vk::MemoryOpaqueCaptureAddressAllocateInfo>(info, arena)
                    .opaque_capture_address = address;
            }
        }
        let pinned = addresses == Addresses::HostPointers;
        let block = if imported || pinned {
            Some(import_block(info, recorded_address.filter(|_| pinned), arena)?)
        } else {
            None
        };
        if let Some(block) = block.as_ref().filter(|_| !imported) {
            // All of a software driver's types are host memory, but it may import into only some.
            let (kind, mut importable) =
                (vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT, vk::MemoryHostPointerPropertiesEXT::default());
            check(gpu.vk.get_memory_host_pointer_properties_ext(gpu.device, kind, block.start as _, &mut importable))?;
            if importable.memory_type_bits >> type_index & 1 == 0 {
                info.memory_type_index = importable.memory_type_bits.trailing_zeros();
            }
        }
        let mut handle = vk::DeviceMemory::default();
        check(gpu.vk.allocate_memory(gpu.device, info, allocator, &mut handle))?;
        let address = match addresses {
            Addresses::Free => None,
            Addresses::HostPointers => block.as_ref().map(|block| block.start),
            Addresses::Opaque => {
                let info = vk::DeviceMemoryOpaqueCaptureAddressInfo { memory: handle, ..Default::default() };
                Some(gpu.vk.get_device_memory_opaque_capture_address(gpu.device, &info))
            }
        };
        let mut start = null_mut();
        let is_mapped = properties.contains(vk::MemoryPropertyFlags::HOST_VISIBLE)
            && check(gpu.vk.map_memory(gpu.device, handle, 0, vk::WHOLE_SIZE, Default::default(), &mut start)).is_ok();
        let is_lazy = gpu.physical.properties.device_type == vk::PhysicalDeviceType::CPU;
        let mapping =
            is_mapped.then_some(HostMapping { start: start.cast(), bytes, properties, is_lazy, memory: handle });
        if let Some(mapping) = mapping.filter(|_| block.is_none()) {
            mapping.clear(gpu);
        }
        Ok(Allocation { handle, bytes, type_index, mapping, address, _block: block })
    }
}

unsafe fn import_block(info: &mut vk::MemoryAllocateInfo, place: Option<u64>, arena: &Arena) -> Answer<HostBlock> {
    let bytes = info.allocation_size.checked_next_multiple_of(BLOCK_ALIGNMENT).filter(|&bytes| bytes < PINNED.start);
    let block = bytes.and_then(|bytes| HostBlock::new(bytes, place.unwrap_or_else(|| HostBlock::fresh_place(bytes))));
    let block = block.ok_or(vk::Result::ERROR_OUT_OF_HOST_MEMORY)?;
    info.allocation_size = block.bytes;
    chain::remove::<_, vk::MemoryDedicatedAllocateInfo>(info);
    let import = chain::find_or_push::<_, vk::ImportMemoryHostPointerInfoEXT>(info, arena);
    import.host_pointer = block.start as _;
    if import.handle_type.is_empty() {
        import.handle_type = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
    }
    Ok(block)
}

impl HostMapping {
    pub fn is_cached(&self) -> bool {
        self.properties.contains(vk::MemoryPropertyFlags::HOST_CACHED)
    }

    /// All of the memory, as the GPU last left it.
    pub unsafe fn read<'a>(&self, gpu: &Gpu) -> &'a [u8] {
        self.invalidate(gpu, std::iter::once(0..self.bytes));
        std::slice::from_raw_parts(self.start, self.bytes as usize)
    }

    /// Fills a range that lies inside the memory with zeros.
    pub unsafe fn zero(&self, gpu: &Gpu, range: Range<u64>) {
        self.invalidate(gpu, std::iter::once(range.clone()));
        self.start.add(range.start as usize).write_bytes(0, (range.end - range.start) as usize);
        self.flush(gpu, std::iter::once(range));
    }

    pub fn is_coherent(&self) -> bool {
        self.properties.contains(vk::MemoryPropertyFlags::HOST_COHERENT)
    }

    /// Only changed bytes are recorded, so memory must start the same everywhere.
    unsafe fn clear(&self, gpu: &Gpu) {
        static ZEROS: [u8; 4096] = [0; _];
        const PIECE: usize = 1 << 20;
        let (start, bytes, is_cached, is_lazy) =
            (self.start as usize, self.bytes as usize, self.is_cached(), self.is_lazy);
        framelens_threads::crew::share(bytes.div_ceil(PIECE), |place| {
            let (first, length, page) =
                (start + place * PIECE, PIECE.min(bytes - place * PIECE), rustix::param::page_size());
            let pages = first.next_multiple_of(page)..(first + length) / page * page;
            let advise = |advice| _ = rustix::mm::madvise(pages.start as _, pages.len(), advice);
            // One call maps the pages far faster than a fault for each. It fails harmlessly on a GPU's own mappings.
            advise(Advice::LinuxPopulateRead);
            for page in std::slice::from_raw_parts_mut(first as *mut u8, length).chunks_mut(ZEROS.len()) {
                // Looking first leaves untouched pages without memory behind them.
                if !is_cached || page != &ZEROS[..page.len()] {
                    page.fill(0);
                }
            }
            // Writing to a page that has only been read interrupts every other thread. These all come back as zeros.
            if is_lazy {
                advise(Advice::LinuxDontNeed);
            }
        });
        self.flush(gpu, std::iter::once(0..self.bytes));
    }

    fn atoms(&self, gpu: &Gpu, ranges: impl Iterator<Item = Range<u64>>) -> Vec<vk::MappedMemoryRange> {
        let atom = gpu.physical.properties.limits.non_coherent_atom_size.max(1);
        let widen = |range: Range<u64>| {
            let (offset, end) = (range.start / atom * atom, range.end.next_multiple_of(atom));
            let size = if end >= self.bytes { vk::WHOLE_SIZE } else { end - offset };
            vk::MappedMemoryRange { memory: self.memory, offset, size, ..Default::default() }
        };
        if self.is_coherent() {
            Vec::new()
        } else {
            ranges.filter(|range| range.start < range.end.min(self.bytes)).map(widen).collect()
        }
    }

    /// Makes our writes visible to the GPU.
    pub unsafe fn flush(&self, gpu: &Gpu, ranges: impl Iterator<Item = Range<u64>>) {
        if let atoms @ [_, ..] = self.atoms(gpu, ranges).as_slice() {
            let _ = gpu.vk.flush_mapped_memory_ranges(gpu.device, atoms.len() as u32, atoms.as_ptr());
        }
    }

    /// Makes the GPU's writes visible to us.
    pub unsafe fn invalidate(&self, gpu: &Gpu, ranges: impl Iterator<Item = Range<u64>>) {
        if let atoms @ [_, ..] = self.atoms(gpu, ranges).as_slice() {
            let _ = gpu.vk.invalidate_mapped_memory_ranges(gpu.device, atoms.len() as u32, atoms.as_ptr());
        }
    }
}
