//! `Ranges` against a set of bits.

use framelens_recorder::Ranges;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::ops::Range;

fn bits(range: &Range<u64>) -> u64 {
    range.clone().fold(0, |bits, offset| bits | 1 << offset)
}

/// Some are empty and some backwards.
fn any_range() -> impl Strategy<Value = Range<u64>> {
    (0..64u64, -2..20i64).prop_map(|(start, length)| start..start.saturating_add_signed(length).min(64))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn ranges_behave_as_a_set_of_bits(steps in vec((any::<bool>(), any_range(), any_range()), 1..40)) {
        let (mut ranges, mut model) = (Ranges::default(), 0);
        for (inserts, range, probe) in steps {
            if inserts {
                model |= bits(&range);
                ranges.insert(range);
            } else {
                model &= !bits(&range);
                ranges.remove(range);
            }
            let listed: Vec<_> = ranges.iter().collect();
            prop_assert_eq!(listed.iter().fold(0, |all, range| all | bits(range)), model);
            prop_assert!(listed.iter().all(|range| !range.is_empty()) && listed.is_sorted_by(|a, b| a.end < b.start));
            prop_assert_eq!(ranges.overlaps(&probe), model & bits(&probe) != 0);
            prop_assert_eq!(ranges.is_empty(), model == 0);
        }
    }
}
