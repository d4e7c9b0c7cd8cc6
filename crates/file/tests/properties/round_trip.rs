//! What is written is what is read.

use crate::capture::{any_entries, file_of, frames, noise, read, records, write};
use crate::seeded;
use framelens_file::runs::{self, RunWriter};
use framelens_file::{Fact, Head, Outline, Span, Writer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

const FRAGMENT: usize = 1 << 20;

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn records_of_any_size_round_trip(
        entries in any_entries(prop_oneof![12 => 0..300usize, 2 => FRAGMENT - 24..FRAGMENT + 2, 1 => FRAGMENT..6 * FRAGMENT]),
    ) {
        let file = file_of(&write(&entries)?.bytes)?;
        let (outline, found) = read(&file)?;
        prop_assert!(found == records(&entries), "the records differ");
        let facts = entries.iter().filter(|(head, _)| *head == Head::Fact).map(|(_, body)| serde_json::from_slice(body));
        prop_assert_eq!(outline.facts, facts.collect::<Result<Vec<Fact>, _>>()?);
        prop_assert_eq!(outline.last_ended_frame, frames(&entries));
        prop_assert!(Outline::read_and_check(&file)?.complete);
    }

    #[test]
    fn runs_round_trip_and_a_cut_leaves_a_prefix(
        pieces in vec((prop_oneof![0..3u64, 0..1u64 << 58], vec(any::<u8>(), 0..200)), 1..20),
        cut: Index,
    ) {
        let (mut writer, mut expected, mut end) = (RunWriter::default(), Vec::new(), 0);
        writer.push(1 << 60, b"from an earlier use");
        writer.clear();
        for (gap, data) in &pieces {
            writer.push(end + gap, data);
            expected.push(Some((end + gap, data.as_slice())));
            end += gap + data.len() as u64;
        }
        prop_assert_eq!(&runs::read(writer.bytes()).collect::<Vec<_>>(), &expected);
        let mut found: Vec<_> = runs::read(&writer.bytes()[..cut.index(writer.bytes().len())]).collect();
        found.pop_if(|last| last.is_none());
        prop_assert!(expected.starts_with(&found) && found.len() < expected.len());
    }
}

#[test]
fn a_run_that_ends_past_the_last_address_is_malformed() {
    let body = [&[0xff; 9][..], &[1, 1, 7]].concat();
    assert_eq!(runs::read(&body).collect::<Vec<_>>(), [None]);
}

#[test]
fn a_head_larger_than_a_fragment_round_trips() {
    let spans = vec![Span { offset: u64::MAX, bytes: u64::MAX }; FRAGMENT / 8];
    let entries = [(Head::Readback { memory: 1, spans, checksum: 2 }, noise(0, 9)), (Head::Polled, Vec::new())];
    assert!(read(&file_of(&write(&entries).unwrap().bytes).unwrap()).unwrap().1 == entries);
}

#[test]
fn a_keyframe_that_several_threads_compress_round_trips_and_stores_equal_contents_once() {
    let contents =
        (0..12).map(|memory| (Head::MemoryWrite { memory }, noise(memory % 6, FRAGMENT + memory as usize % 6)));
    let ends = [Head::KeyframeBegin { frame: 2 }, Head::KeyframeEnd].map(|head| (head, Vec::new()));
    let mut keyframe = Vec::from(ends);
    keyframe.splice(1..1, contents);
    let file = tempfile::tempfile().unwrap();
    let mut writer = Writer::create(file.try_clone().unwrap()).unwrap();
    writer.write_keyframe(keyframe.clone(), 3).unwrap();
    writer.finish().unwrap();
    let (outline, found) = read(&file).unwrap();
    assert!(found == keyframe && outline.file_bytes < 7 * FRAGMENT as u64);
}
