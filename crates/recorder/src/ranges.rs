//! A set of byte offsets.

use std::collections::BTreeMap;
use std::ops::Range;

/// Ranges that neither overlap nor touch, as start and end.
#[derive(Default, Clone, Debug)]
pub struct Ranges(BTreeMap<u64, u64>);

impl Ranges {
    pub fn insert(&mut self, Range { mut start, mut end }: Range<u64>) {
        if start >= end {
            return;
        }
        while let Some((&other_start, &other_end)) = self.0.range(..=end).next_back().filter(|(_, e)| **e >= start) {
            self.0.remove(&other_start);
            (start, end) = (start.min(other_start), end.max(other_end));
        }
        self.0.insert(start, end);
    }

    pub fn remove(&mut self, Range { start, end }: Range<u64>) {
        while let Some(other) = self.last_overlap(&(start..end)) {
            self.0.remove(&other.start);
            self.0.extend([(other.start, start), (end, other.end)].into_iter().filter(|(start, end)| start < end));
        }
    }

    fn last_overlap(&self, range: &Range<u64>) -> Option<Range<u64>> {
        let (&start, &end) = self.0.range(..range.end).next_back()?;
        (end > range.start && !range.is_empty()).then_some(start..end)
    }

    #[inline]
    pub fn overlaps(&self, range: &Range<u64>) -> bool {
        self.last_overlap(range).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<u64>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }
}

impl Extend<Range<u64>> for Ranges {
    fn extend<I: IntoIterator<Item = Range<u64>>>(&mut self, ranges: I) {
        ranges.into_iter().for_each(|range| self.insert(range));
    }
}
