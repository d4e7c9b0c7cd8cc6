//! The ring between a program and its file, and what can be saved from it when the program dies.

use crate::capture::{Entry, any_entries, noise, read, records};
use crate::seeded;
use framelens_file::spool::{CAPACITY, Spool};
use framelens_file::{Head, Writer, fragments};
use proptest::prelude::*;
use proptest::sample::Index;
use std::io;
use std::sync::atomic::Ordering::Relaxed;

/// Drains only when the ring is full.
fn push(spool: &Spool, writer: &mut Writer, entries: &[Entry]) {
    for (head, body) in entries {
        fragments(head, body, &mut Vec::new(), |fragment| {
            if !spool.try_push(fragment) {
                spool.drain(writer, &mut Vec::new()).expect("the file takes the ring");
                assert!(spool.try_push(fragment), "an empty ring has no room");
            }
        });
    }
}

fn filler(bytes: usize) -> Entry {
    (Head::Definitions, noise(bytes as u64, 251).repeat(bytes / 251))
}

fn start(folder: &tempfile::TempDir) -> io::Result<(Spool, std::fs::File, Writer)> {
    let file = tempfile::tempfile()?;
    Ok((Spool::create(&folder.path().join("spool"))?, file.try_clone()?, Writer::create(file)?))
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_ring_wraps(entries in any_entries(0..3usize << 20)) {
        let entries = [vec![filler(CAPACITY - 1000)], entries, vec![filler(CAPACITY + 1000)]].concat();
        let folder = tempfile::tempdir()?;
        let (spool, file, mut writer) = start(&folder)?;
        push(&spool, &mut writer, &entries);
        spool.drain(&mut writer, &mut Vec::new())?;
        prop_assert_eq!(spool.waiting_bytes(), 0);
        prop_assert!(read(&file)?.1 == records(&entries), "the records differ");
    }

    #[test]
    fn recovery_finishes_a_dead_writers_file(entries in any_entries(0..500usize), saved: Index, torn: Index, exited: bool) {
        // What is left in the ring usually lies across its end.
        let entries = [vec![filler(CAPACITY - 600)], entries].concat();
        let (saved, unsaved) = entries.split_at(1 + saved.index(entries.len()) / 2);
        let folder = tempfile::tempdir()?;
        let (spool, file, mut writer) = start(&folder)?;
        spool.status().open_connections.store(1, Relaxed);
        push(&spool, &mut writer, saved);
        spool.drain(&mut writer, &mut Vec::new())?;
        push(&spool, &mut writer, unsaved);
        // The writer dies anywhere in its next drain, before it has released any of the ring.
        let before = file.metadata()?.len();
        unsaved.iter().try_for_each(|(head, body)| writer.write(head, body))?;
        writer.flush()?;
        file.set_len(before + torn.index((file.metadata()?.len() - before) as usize + 1) as u64)?;
        drop((spool, writer));

        Spool::open(&folder.path().join("spool"))?.recover(file.try_clone()?, exited)?;
        let (outline, found) = read(&file)?;
        prop_assert!(found == records(&entries), "the records differ");
        prop_assert_eq!((outline.facts.len(), outline.complete), (entries.len() - found.len(), exited));
    }
}
