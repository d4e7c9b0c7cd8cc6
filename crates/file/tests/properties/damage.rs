//! A damaged file gives what was written, a prefix of it, or an error; never something else.

use crate::capture::{any_entries, file_of, frames, noise, read, records, write};
use crate::seeded;
use framelens_file::{Error, Head, Outline};
use proptest::prelude::*;
use std::ops::Range;
use std::os::unix::fs::FileExt;

const FILE_HEADER: usize = 16;
const VERSION_OFFSET: usize = 12;
const CHUNK_HEADER: usize = 40;

fn chunks(bytes: &[u8]) -> Vec<Range<usize>> {
    let chunk_at = |start: usize| {
        let stored = u32::from_le_bytes(*bytes.get(start + 4..)?.first_chunk()?);
        Some(start..start + CHUNK_HEADER + stored as usize)
    };
    std::iter::successors(chunk_at(FILE_HEADER), |chunk| chunk_at(chunk.end)).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_cut_at_any_byte_keeps_every_finished_frame(entries in any_entries(0..80usize)) {
        let (written, all) = (write(&entries)?, records(&entries));
        let (file, chunks) = (file_of(&written.bytes)?, chunks(&written.bytes));
        for cut in (0..written.bytes.len()).rev() {
            file.set_len(cut as u64)?;
            if cut < FILE_HEADER {
                prop_assert!(matches!(read(&file), Err(Error::Foreign(_))));
                continue;
            }
            let (outline, found) = read(&file)?;
            let finished = frames(&entries[..written.lengths.partition_point(|&length| length <= cut)]);
            prop_assert!(!outline.complete && all.starts_with(&found), "cut at {cut}");
            prop_assert_eq!((outline.last_ended_frame, frames(&found)), (finished, finished), "cut at {}", cut);
            let whole = chunks.iter().map(|chunk| chunk.end).rfind(|&end| end <= cut).unwrap_or(FILE_HEADER);
            prop_assert_eq!(outline.readable_bytes, whole as u64);
        }
    }

    /// The signature or a checksum covers every byte, so there is none that cannot matter.
    #[test]
    fn any_changed_byte_is_refused_with_its_place(entries in any_entries(0..80usize), flip in 1..=255u8) {
        let bytes = write(&entries)?.bytes;
        let (file, chunks) = (file_of(&bytes)?, chunks(&bytes));
        for (place, &byte) in bytes.iter().enumerate() {
            file.write_all_at(&[byte ^ flip], place as u64)?;
            for error in [read(&file).err(), Outline::read_and_check(&file).err()] {
                let names_cause = match (&error, chunks.iter().find(|chunk| chunk.contains(&place))) {
                    (Some(Error::Damaged { offset, cause }), Some(chunk)) => {
                        *offset == chunk.start as u64 && cause.contains("checksum")
                    }
                    (Some(Error::Foreign(_)), None) => place < VERSION_OFFSET,
                    (Some(Error::Newer(_) | Error::Damaged { .. }), None) => place >= VERSION_OFFSET,
                    _ => false,
                };
                prop_assert!(names_cause, "byte {place} gave {error:?}");
            }
            file.write_all_at(&[byte], place as u64)?;
        }
    }

    #[test]
    fn chunks_that_are_dropped_repeated_or_swapped_are_refused(entries in any_entries(0..80usize)) {
        let bytes = write(&entries)?.bytes;
        let chunks: Vec<&[u8]> = chunks(&bytes).into_iter().map(|chunk| &bytes[chunk]).collect();
        let mut orders = Vec::new();
        for index in 0..chunks.len() {
            orders.push([&chunks[..=index], &chunks[index..]].concat());
            for earlier in 0..index {
                let mut swapped = chunks.clone();
                swapped.swap(earlier, index);
                orders.extend([swapped, [&chunks[..earlier], &chunks[index..]].concat()]);
            }
        }
        for order in orders {
            let error = read(&file_of(&[&bytes[..FILE_HEADER], &order.concat()].concat())?).err();
            prop_assert!(error.is_some_and(|error| error.to_string().contains("missing or out of order")));
        }
    }
}

#[test]
fn a_record_that_a_cut_splits_is_left_out() {
    let entries = [(Head::Polled, Vec::new()), (Head::Definitions, noise(0, 6 << 20))];
    let bytes = write(&entries).unwrap().bytes;
    let (outline, found) = read(&file_of(&bytes[..chunks(&bytes)[0].end]).unwrap()).unwrap();
    assert!(outline.record_bytes > 4 << 20 && found == entries[..1]);
}
