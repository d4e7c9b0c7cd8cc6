//! Mapped memory, with the CPU's writes kept apart from the GPU's.
//!
//! The program and the GPU each have their own copy, and a third, the reference, holds what both last agreed on.
//! Where the program's copy differs from the reference, the CPU wrote: [`Mirror::push`] hands those bytes to the GPU
//! and to the capture. Where the GPU's copy differs, the GPU wrote: [`Mirror::pull`] hands those to the program.
//! All three start as zeros, unless the program brought its own memory.

use crate::{PageWatcher, Ranges};
use memmap2::{Advice, MmapOptions, MmapRaw};
use std::io;
use std::ops::Range;
use std::sync::Arc;

const BLOCK: usize = 64;
/// The unit in which the GPU's writes are remembered.
const PAGE: u64 = 4096;
const STRETCH: u64 = 16 * PAGE;
const POPULATED_AT_ONCE: u64 = 4 << 20;
/// Runs closer than this are joined, where the bytes between them cannot be the GPU's.
const JOINED_GAP: usize = 8;

/// The driver's mapping of a whole allocation.
#[derive(Clone, Copy)]
pub struct DeviceView {
    pub start: *mut u8,
    /// Ordinary loads from it cross the bus one by one.
    pub uncached: bool,
}

pub struct Mirror {
    program: *mut u8,
    /// Keeps the program's copy mapped, unless it is the program's own memory.
    _program_map: Option<MmapRaw>,
    reference: MmapRaw,
    device: DeviceView,
    bytes: u64,
    watcher: Option<Arc<PageWatcher>>,
    /// The pages in which the GPU has ever changed something.
    gpu_pages: Ranges,
    /// Where the last push's changes began.
    last_change: u64,
}

// SAFETY: the pointers are to process-wide memory, and every method that uses them takes `&mut self`.
unsafe impl Send for Mirror {}

fn zeros(bytes: u64) -> io::Result<MmapRaw> {
    let length = (bytes as usize).next_multiple_of(rustix::param::page_size());
    Ok(MmapOptions::new().len(length).no_reserve_swap().map_anon()?.into())
}

impl Mirror {
    /// # Safety
    /// `device` maps `bytes` bytes for as long as the mirror lives.
    pub unsafe fn new(device: DeviceView, bytes: u64, watcher: Option<&Arc<PageWatcher>>) -> io::Result<Self> {
        let map = zeros(bytes)?;
        let start = map.as_mut_ptr();
        // A huge page would count as written whole. The advice fails where there are none.
        let _ = map.advise(Advice::NoHugePage);
        let watcher = watcher.filter(|watcher| watcher.watch(start as u64..start as u64 + map.len() as u64).is_some());
        Ok(Mirror {
            _program_map: Some(map),
            watcher: watcher.cloned(),
            ..Self::of_program_memory(start, device, bytes)?
        })
    }

    /// # Safety
    /// Both `program` and `device` map `bytes` bytes for as long as the mirror lives. They may be the same memory, if
    /// the GPU never writes it.
    pub unsafe fn of_program_memory(program: *mut u8, device: DeviceView, bytes: u64) -> io::Result<Self> {
        let (reference, gpu_pages) = (zeros(bytes)?, Ranges::default());
        // Otherwise the first change to each page would cost two faults here.
        let _ = reference.advise(Advice::HugePage);
        Ok(Mirror { program, _program_map: None, reference, device, bytes, watcher: None, last_change: 0, gpu_pages })
    }

    /// What the program takes for the mapping.
    pub fn program_view(&self) -> *mut u8 {
        self.program
    }

    /// What the GPU's copy held when it was last pushed to or pulled from.
    pub fn agreed(&self, range: Range<u64>) -> &[u8] {
        let range = self.clip(range);
        // SAFETY: the range is inside the reference, which changes only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.reference.as_ptr().add(range.start), range.len()) }
    }

    fn clip(&self, range: Range<u64>) -> Range<usize> {
        range.start.min(range.end).min(self.bytes) as usize..range.end.min(self.bytes) as usize
    }

    /// Copies the CPU's writes near `range` to the GPU, and reports them in rising order. The GPU may be writing
    /// in `busy`.
    pub fn push(&mut self, range: Range<u64>, busy: &Ranges, mut report: impl FnMut(u64, &[u8])) {
        let page = rustix::param::page_size() as u64;
        let (base, pages) =
            (self.program as u64, range.start / page * page..range.end.min(self.bytes).next_multiple_of(page));
        let (mut done, mut changed, mut changed_pages) = (pages.start, 0..0, 0);
        let mut report = |offset: u64, bytes: &[u8]| {
            let (first, end) = (offset & !(page - 1), (offset + bytes.len() as u64 + page - 1) & !(page - 1));
            changed_pages += end - first.max(changed.end);
            changed = if changed.is_empty() { first } else { changed.start }..end;
            report(offset, bytes);
        };
        let watched = self.watcher.as_ref().and_then(|watcher| {
            watcher.take_written(base + pages.start..base + pages.end, |written| {
                done = written.end - base;
                // Memory that the program has filled is about to be used. Faulting it in at once is far cheaper.
                if written.end - written.start >= POPULATED_AT_ONCE {
                    let _ = self.reference.advise_range(
                        Advice::PopulateWrite,
                        (written.start - base) as usize,
                        (written.end - written.start) as usize,
                    );
                }
                self.push_changes(written.start - base..done, busy, &mut report);
            })
        });
        if watched.is_none() {
            self.watcher = None;
            self.push_changes(done..pages.end, busy, &mut report);
        }
        // A fault costs more than comparing a page. After a dense stretch of changes, the next one is likely to be
        // as far on again, as in a ring, or in the same place.
        if let Some(watcher) = self
            .watcher
            .as_ref()
            .filter(|_| changed_pages >= STRETCH && changed_pages * 2 > changed.end - changed.start)
        {
            let next = if std::mem::replace(&mut self.last_change, changed.start) == changed.start {
                changed.start
            } else {
                changed.end
            };
            watcher.expect_writes(base + next..base + pages.end.min(next + changed.end - changed.start));
        }
    }

    fn push_changes(&self, range: Range<u64>, busy: &Ranges, report: &mut impl FnMut(u64, &[u8])) {
        let is_shared = |range: &Range<u64>| busy.overlaps(range) || self.gpu_pages.overlaps(range);
        // Stretches lie at fixed places, so that the runs do not depend on which pages the kernel reports.
        for start in (range.start / STRETCH * STRETCH..range.end).step_by(STRETCH as usize) {
            let stretch = start.max(range.start)..range.end.min(start + STRETCH);
            let (exact, reference) = (is_shared(&(start..start + STRETCH)), self.reference.as_mut_ptr());
            // SAFETY: the range is clipped to all three copies. Other threads may be writing the program's, so each
            // run is read from it once, and passed on from the reference.
            unsafe {
                differences(self.program, reference, self.clip(stretch), exact, |run| {
                    reference.add(run.start).copy_from_nonoverlapping(self.program.add(run.start), run.len());
                    let bytes = std::slice::from_raw_parts(reference.add(run.start), run.len());
                    if self.device.start != self.program {
                        self.device.start.add(run.start).copy_from_nonoverlapping(bytes.as_ptr(), run.len());
                    }
                    report(run.start as u64, bytes);
                });
            }
        }
    }

    /// Copies the GPU's writes in `range` to the program, and reports the pages that they are in, clipped to the
    /// range. `whole` says that every byte of the range is the GPU's to write, which is quicker.
    pub fn pull(&mut self, range: Range<u64>, whole: bool, mut report: impl FnMut(Range<u64>)) {
        #[repr(align(64))]
        struct Page([u8; PAGE as usize]);
        let (mut page, range) = (Page([0; _]), self.clip(range));
        for start in (range.start / PAGE as usize * PAGE as usize..range.end).step_by(PAGE as usize) {
            let part = start.max(range.start)..range.end.min(start + PAGE as usize);
            let (fresh, reference, mut changed) =
                (page.0.as_mut_ptr().wrapping_sub(start), self.reference.as_mut_ptr(), false);
            // SAFETY: `part` is inside all three copies, and `fresh` is placed so that `part` falls inside `page`.
            unsafe {
                load(self.device, fresh, part.clone());
                differences(fresh, reference, part.clone(), !whole, |run| {
                    for copy in [reference, self.program].into_iter().filter(|&copy| copy != self.device.start) {
                        copy.add(run.start).copy_from_nonoverlapping(fresh.wrapping_add(run.start), run.len());
                    }
                    changed = true;
                });
            }
            if changed {
                self.gpu_pages.insert(start as u64..start as u64 + PAGE);
                report(part.start as u64..part.end as u64);
            }
        }
    }
}

/// Copies `range` of the device's memory to the same range of `to`.
unsafe fn load(device: DeviceView, to: *mut u8, mut range: Range<usize>) {
    #[cfg(target_arch = "x86_64")]
    if device.uncached && is_x86_feature_detected!("sse4.1") {
        while range.len() >= BLOCK && (device.start.add(range.start) as usize).is_multiple_of(16) {
            stream_block(device.start.add(range.start), to.wrapping_add(range.start));
            range.start += BLOCK;
        }
    }
    to.wrapping_add(range.start).copy_from_nonoverlapping(device.start.add(range.start), range.len());
}

/// Streaming loads fetch write-combined memory a line at a time.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "sse4.1")]
unsafe fn stream_block(from: *const u8, to: *mut u8) {
    use std::arch::x86_64::{__m128i, _mm_stream_load_si128};
    to.cast::<[__m128i; 4]>()
        .write_unaligned([0, 1, 2, 3].map(|lane| _mm_stream_load_si128(from.cast::<__m128i>().add(lane))));
}

/// Reports the runs in which two copies differ. Unless `exact`, a run may hold bytes that are the same.
#[inline]
unsafe fn differences(
    new: *const u8,
    old: *const u8,
    range: Range<usize>,
    exact: bool,
    mut report: impl FnMut(Range<usize>),
) {
    let (mut run, gap) = (0..0, if exact { 0 } else { JOINED_GAP });
    for start in range.clone().step_by(BLOCK) {
        let (new, old) = (new.wrapping_add(start), old.wrapping_add(start));
        let mut mask = match range.end - start {
            BLOCK.. => {
                differing_bytes(new.cast::<[u64; 8]>().read_unaligned(), old.cast::<[u64; 8]>().read_unaligned())
            }
            rest => (0..rest).fold(0, |mask, index| mask | u64::from(*new.add(index) != *old.add(index)) << index),
        };
        while mask != 0 {
            let first = mask.trailing_zeros();
            let end = if exact { first + (mask >> first).trailing_ones() } else { 64 - mask.leading_zeros() };
            mask = mask.unbounded_shr(end).unbounded_shl(end);
            let found = start + first as usize..start + end as usize;
            if run.is_empty() {
                run = found;
            } else if found.start - run.end <= gap {
                run.end = found.end;
            } else {
                report(std::mem::replace(&mut run, found));
            }
        }
    }
    if !run.is_empty() {
        report(run);
    }
}

/// One bit for each byte that differs.
#[inline(always)]
fn differing_bytes(new: [u64; 8], old: [u64; 8]) -> u64 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let words: [u64; 8] = std::array::from_fn(|index| new[index] ^ old[index]);
    if words.iter().fold(0, |any, word| any | word) == 0 {
        return 0;
    }
    let top_bits = words.map(|word| (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS);
    top_bits.iter().rev().fold(0, |mask, bits| mask << 8 | bits.wrapping_mul(GATHER) >> 56)
}
