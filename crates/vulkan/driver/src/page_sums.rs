//! Finds the pages of a mapping that have changed, with no copy of it and no help from the kernel.

use framelens_file::checksum;
use framelens_file::runs::RunWriter;
use framelens_threads::crew;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) const PAGE: usize = 4096;
const PAGES_IN_A_PIECE: usize = 256;

/// A checksum of each page as it was last recorded.
pub struct PageSums(Box<[AtomicU64]>);

impl PageSums {
    pub fn of_zeros(bytes: usize) -> Self {
        let (zeros, mut sums) = ([0; PAGE], Vec::new());
        sums.resize(bytes / PAGE, checksum(&zeros));
        sums.push(checksum(&zeros[..bytes % PAGE]));
        PageSums(sums.into_iter().map(AtomicU64::new).collect())
    }

    /// Gives a page to record. It is a copy, because other threads may be writing, and the sum must be of the same bytes.
    pub(crate) fn take<'a>(&self, memory: &[u8], start: usize, copy: &'a mut [u8; PAGE]) -> &'a [u8] {
        let (page, sum) = (page_at(memory, start), &self.0[start / PAGE]);
        copy[..page.len()].copy_from_slice(page);
        sum.store(checksum(&copy[..page.len()]), Relaxed);
        &copy[..page.len()]
    }

    /// The whole pages that have changed in a range, in rising order.
    pub fn take_changes(&self, memory: &[u8], range: Range<usize>) -> Vec<RunWriter> {
        let pages = range.start / PAGE..range.end.min(memory.len()).div_ceil(PAGE);
        crew::share(pages.len().div_ceil(PAGES_IN_A_PIECE), |piece| {
            let (mut runs, mut copy) = (RunWriter::default(), [0; PAGE]);
            for page in pages.clone().skip(piece * PAGES_IN_A_PIECE).take(PAGES_IN_A_PIECE) {
                if checksum(page_at(memory, page * PAGE)) != self.0[page].load(Relaxed) {
                    runs.push((page * PAGE) as u64, self.take(memory, page * PAGE, &mut copy));
                }
            }
            runs
        })
    }
}

fn page_at(memory: &[u8], start: usize) -> &[u8] {
    &memory[start..memory.len().min(start + PAGE)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_is_found_once_even_in_a_short_last_page() {
        let mut memory = vec![0; 300 * PAGE + 5];
        let sums = PageSums::of_zeros(memory.len());
        let changes = |memory: &[u8], range| {
            let bodies = sums.take_changes(memory, range);
            let runs = bodies.iter().flat_map(|body| framelens_file::runs::read(body.bytes()).flatten());
            runs.map(|(offset, bytes)| (offset as usize, bytes.to_vec())).collect::<Vec<_>>()
        };
        assert_eq!(changes(&memory, 0..usize::MAX), []);
        (memory[PAGE], memory[300 * PAGE + 4]) = (1, 2);
        assert_eq!(changes(&memory, 2 * PAGE..usize::MAX), [(300 * PAGE, vec![0, 0, 0, 0, 2])]);
        assert_eq!(changes(&memory, 0..usize::MAX), [(PAGE, memory[PAGE..2 * PAGE].to_vec())]);
        memory[PAGE] = 0;
        assert_eq!(changes(&memory, PAGE + 7..PAGE + 8), [(PAGE, vec![0; PAGE])]);
    }
}
