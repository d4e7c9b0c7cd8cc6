//! Random captures, and writing and reading them whole.

use framelens_file::{Error, Fact, Head, Outline, Picture, Reader, Span, Writer};
use proptest::collection::vec;
use proptest::prelude::*;
use std::fs::File;
use std::os::unix::fs::FileExt;

pub type Entry = (Head, Vec<u8>);

/// Bytes that do not compress, from a seed, since a strategy for each of millions would be slow.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let word = |index: u64| framelens_file::checksum_after(seed, &index.to_le_bytes()).to_le_bytes();
    (0..).flat_map(word).take(length).collect()
}

fn any_head() -> impl Strategy<Value = Head> {
    let spans = vec(any::<(u64, u64)>().prop_map(|(offset, bytes)| Span { offset, bytes }), 0..3);
    (0..9, any::<(u64, u64, u32, bool, Option<i64>)>(), spans).prop_map(
        |(kind, (a, b, thread, flag, result), spans)| match kind {
            0 => Head::Definitions,
            1 => Head::Call { thread, result, added: flag },
            2 => Head::Commands { thread, owner: a },
            3 => Head::MemoryWrite { memory: a },
            4 => Head::Readback { memory: a, spans, checksum: b },
            5 => Head::Picture(Picture { serial: a, image: b, level: thread, layer: !thread, with_next_call: flag }),
            6 => Head::Checksum { picture: a, value: b },
            7 => Head::Address { value: a },
            _ => Head::Polled,
        },
    )
}

pub fn any_entries(body_bytes: impl Strategy<Value = usize> + 'static) -> impl Strategy<Value = Vec<Entry>> {
    let body = (0..3u64, body_bytes).prop_map(|(seed, length)| noise(seed, length));
    let fact = |text| serde_json::to_vec(&Fact::Unrecorded(text)).expect("a fact is JSON");
    let entry = prop_oneof![
        5 => (any_head(), body),
        2 => any::<u64>().prop_map(|nanoseconds| (Head::FrameEnd { number: 0, nanoseconds }, Vec::new())),
        1 => any::<String>().prop_map(move |text| (Head::Fact, fact(text))),
    ];
    vec(entry, 0..16).prop_map(|mut entries| {
        let ends = entries.iter_mut().filter_map(|entry| match &mut entry.0 {
            Head::FrameEnd { number, .. } => Some(number),
            _ => None,
        });
        ends.zip(1..).for_each(|(number, next)| *number = next);
        entries
    })
}

/// What a reader should give: facts are in the outline instead.
pub fn records(entries: &[Entry]) -> Vec<Entry> {
    entries.iter().filter(|(head, _)| *head != Head::Fact).cloned().collect()
}

pub fn frames(entries: &[Entry]) -> u32 {
    entries.iter().filter(|(head, _)| matches!(head, Head::FrameEnd { .. })).count() as u32
}

pub struct Written {
    pub bytes: Vec<u8>,
    /// The file's length once each entry had been given to the writer.
    pub lengths: Vec<usize>,
}

pub fn write(entries: &[Entry]) -> Result<Written, Error> {
    let (file, mut lengths) = (tempfile::tempfile()?, Vec::new());
    let mut writer = Writer::create(file.try_clone()?)?;
    for (head, body) in entries {
        writer.write(head, body)?;
        lengths.push(file.metadata()?.len() as usize);
    }
    writer.finish()?;
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(Written { bytes, lengths })
}

pub fn file_of(bytes: &[u8]) -> Result<File, Error> {
    let file = tempfile::tempfile()?;
    file.write_all_at(bytes, 0)?;
    Ok(file)
}

/// Reading ahead must change nothing, not even an error.
pub fn read(file: &File) -> Result<(Outline, Vec<Entry>), Error> {
    let outline = Outline::read(file)?;
    let reader = || Reader::new(file.try_clone()?, &outline);
    let (plain, ahead) = (read_all(reader()?), read_all(reader()?.reading_ahead()?));
    assert!(plain.as_ref().map_err(Error::to_string) == ahead.as_ref().map_err(Error::to_string));
    Ok((outline, plain?))
}

fn read_all(mut reader: Reader) -> Result<Vec<Entry>, Error> {
    let mut entries = Vec::new();
    while let Some(record) = reader.read()? {
        entries.push((record.head, record.body.to_vec()));
    }
    Ok(entries)
}
