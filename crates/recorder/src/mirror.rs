//! Mapped memory, with the CPU's writes kept apart from the GPU's.
//!
//! The program and the GPU each have their own copy, and a third, the reference, holds what both last agreed on.
//! Where the program's copy differs from the reference, the CPU wrote: [`Mirror::push`] hands those bytes to the GPU
//! and to the capture. Where the GPU's copy differs, the GPU wrote: [`Mirror::pull`] hands those to the program.
//! All three start as zeros, unless the program brought its own memory.

use crate::differences::differences;
use crate::{PageWatcher, Ranges};
use framelens_file::runs::RunWriter;
use framelens_threads::crew;
use memmap2::{MmapOptions, MmapRaw};
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// The unit in which the GPU's writes are remembered.
const PAGE: u64 = 4096;
const STRETCH: u64 = 16 * PAGE;
const POPULATED_AT_ONCE: u64 = 4 << 20;
/// The least that is worth handing to another thread.
const PIECE: u64 = 2 * STRETCH;
/// So many stretches are compared before their runs are reported, in at most so many pieces.
const BATCH: (usize, u64) = (1024, 32);
const MAX_AHEAD: u64 = 16 << 20;

/// The driver's mapping of a whole allocation.
#[derive(Clone, Copy)]
pub struct DeviceView {
    pub start: *mut u8,
    /// Ordinary loads from it cross the bus one by one.
    pub uncached: bool,
    /// Its pages come when they are first touched.
    pub is_lazy: bool,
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
    /// How far memory has been faulted in ahead of the program.
    populated: u64,
}

/// What comparing some stretches found.
#[derive(Default)]
struct Changes {
    runs: RunWriter,
    /// From the first page that changed to the last, and the bytes of those that did.
    span: Range<u64>,
    page_bytes: u64,
}

// SAFETY: the pointers are to process-wide memory, and every public method that writes through them takes `&mut self`.
unsafe impl Send for Mirror {}
// SAFETY: as above. The threads of one push have separate stretches.
unsafe impl Sync for Mirror {}

fn zeros(bytes: u64) -> io::Result<MmapRaw> {
    let length = (bytes as usize).next_multiple_of(rustix::param::page_size());
    Ok(MmapOptions::new().len(length).no_reserve_swap().map_anon()?.into())
}

/// Advice only saves time, so it may fail, as on older kernels. memmap2 has none of these kinds for Android.
fn advise(base: usize, range: Range<u64>, advice: libc::c_int) {
    let start = (base + range.start as usize) & !(rustix::param::page_size() - 1);
    // SAFETY: none of our advice changes what memory holds, even if it has been freed meanwhile.
    unsafe { libc::madvise(start as _, (range.end - range.start) as usize, advice) };
}

impl Mirror {
    /// # Safety
    /// `device` maps `bytes` bytes for as long as the mirror lives.
    pub unsafe fn new(device: DeviceView, bytes: u64, watcher: Option<&Arc<PageWatcher>>) -> io::Result<Self> {
        let map = zeros(bytes)?;
        let start = map.as_mut_ptr();
        // A huge page would count as written whole.
        advise(start as usize, 0..bytes, libc::MADV_NOHUGEPAGE);
        let watcher = watcher.filter(|watcher| watcher.watch(start as u64..start as u64 + map.len() as u64).is_some());
        Ok(Mirror {
            _program_map: Some(map),
            watcher: watcher.cloned(),
            ..Self::of_program_memory(start, device, bytes)?
        })
    }

    /// # Safety
    /// Both `program` and `device` map `bytes` bytes for as long as the mirror lives.
    pub unsafe fn of_program_memory(program: *mut u8, device: DeviceView, bytes: u64) -> io::Result<Self> {
        let (reference, gpu_pages) = (zeros(bytes)?, Ranges::default());
        // Otherwise the first change to each page would cost two faults here.
        advise(reference.as_ptr() as usize, 0..bytes, libc::MADV_HUGEPAGE);
        Ok(Mirror {
            program,
            _program_map: None,
            reference,
            device,
            bytes,
            watcher: None,
            last_change: 0,
            populated: 0,
            gpu_pages,
        })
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

    /// Copies the CPU's writes near `range` to the GPU, and reports them in rising order if anyone asks. The GPU may
    /// be writing in `busy`.
    pub fn push(&mut self, range: Range<u64>, busy: &Ranges, mut report: Option<&mut dyn FnMut(&RunWriter)>) {
        let page = rustix::param::page_size() as u64;
        let pages = range.start / page * page..range.end.min(self.bytes).next_multiple_of(page);
        let (mut span, mut page_bytes, keeps_runs) = (0..0, 0, report.is_some());
        for batch in self.written_stretches(pages.clone()).chunks(BATCH.0) {
            let bytes: u64 = batch.iter().map(|stretch| stretch.end - stretch.start).sum();
            let pieces: Vec<_> =
                batch.chunks(batch.len().div_ceil((bytes / PIECE).clamp(1, BATCH.1) as usize)).collect();
            let found = crew::share(pieces.len(), |piece| self.push_stretches(pieces[piece], busy, keeps_runs));
            for changes in found.iter().filter(|changes| !changes.span.is_empty()) {
                span = if span.is_empty() { changes.span.start } else { span.start }..changes.span.end;
                page_bytes += changes.page_bytes;
                report.iter_mut().for_each(|report| report(&changes.runs));
            }
        }
        if page_bytes >= STRETCH && page_bytes * 2 > span.end - span.start {
            self.prepare_for_more(span, pages.end);
        }
    }

    /// Stretches lie at fixed places, so that the runs do not depend on which pages the kernel reports.
    fn written_stretches(&mut self, pages: Range<u64>) -> Vec<Range<u64>> {
        let (base, mut done, mut stretches) = (self.program as u64, pages.start, Vec::new());
        let mut add = |range: Range<u64>| {
            let starts = (range.start / STRETCH * STRETCH..range.end).step_by(STRETCH as usize);
            stretches.extend(
                starts
                    .map(|start| start.max(range.start)..range.end.min(start + STRETCH))
                    .filter(|one| !one.is_empty()),
            );
        };
        let watched = self.watcher.as_ref().and_then(|watcher| {
            watcher.take_written(base + pages.start..base + pages.end, |written| {
                done = written.end - base;
                // Memory that the program has filled is about to be used. Faulting it in at once is far cheaper.
                if written.end - written.start >= POPULATED_AT_ONCE {
                    advise(self.reference.as_ptr() as usize, written.start - base..done, libc::MADV_POPULATE_WRITE);
                }
                add(written.start - base..done);
            })
        });
        if watched.is_none() {
            self.watcher = None;
            add(done..pages.end);
        }
        stretches
    }

    fn push_stretches(&self, stretches: &[Range<u64>], busy: &Ranges, keeps_runs: bool) -> Changes {
        let (page, reference) = (rustix::param::page_size() as u64, self.reference.as_mut_ptr());
        let mut changes = Changes::default();
        for stretch in stretches {
            let whole = stretch.start / STRETCH * STRETCH..(stretch.start / STRETCH + 1) * STRETCH;
            let exact = busy.overlaps(&whole) || self.gpu_pages.overlaps(&whole);
            // SAFETY: the range is clipped to all three copies. Other threads may be writing the program's, so each
            // run is read from it once, and passed on from the reference.
            unsafe {
                differences(self.program, reference, self.clip(stretch.clone()), exact, |run| {
                    reference.add(run.start).copy_from_nonoverlapping(self.program.add(run.start), run.len());
                    let bytes = std::slice::from_raw_parts(reference.add(run.start), run.len());
                    self.device.start.add(run.start).copy_from_nonoverlapping(bytes.as_ptr(), run.len());
                    if keeps_runs {
                        changes.runs.push(run.start as u64, bytes);
                    }
                    let (first, end) = (run.start as u64 & !(page - 1), (run.end as u64 + page - 1) & !(page - 1));
                    changes.page_bytes += end - first.max(changes.span.end);
                    changes.span = if changes.span.is_empty() { first } else { changes.span.start }..end;
                });
            }
        }
        changes
    }

    /// A fault costs more than comparing a page. After dense changes, the next are likely to be in the same place,
    /// or as far on again, as in a ring.
    fn prepare_for_more(&mut self, changed: Range<u64>, end: u64) {
        let Some(watcher) = &self.watcher else { return };
        let (base, bytes) = (self.program as u64, changed.end - changed.start);
        let stays = std::mem::replace(&mut self.last_change, changed.start) == changed.start;
        let next = if stays { changed.start } else { changed.end };
        watcher.expect_writes(base + next..base + end.min(next + bytes));
        let fresh = self.populated.max(next)..end.min(next + MAX_AHEAD.min(2 * bytes));
        if !stays && !fresh.is_empty() {
            self.populated = fresh.end;
            let device = self.device.is_lazy.then_some(self.device.start);
            for copy in [self.program, self.reference.as_mut_ptr()].into_iter().chain(device) {
                let (base, fresh) = (copy as usize, fresh.clone());
                crew::ahead(move || advise(base, fresh, libc::MADV_POPULATE_WRITE));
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
                    for copy in [reference, self.program] {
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
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_mut))]
unsafe fn load(device: DeviceView, to: *mut u8, mut range: Range<usize>) {
    #[cfg(target_arch = "x86_64")]
    if device.uncached && is_x86_feature_detected!("sse4.1") {
        use crate::differences::BLOCK;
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
