//! Outlines and reads a capture. The input's first byte says which layer of the format the rest stands for.
#![no_main]

use framelens_file::{Error, Head, Outline, Reader, Writer, checksum, runs};
use rustix::fs::{MemfdFlags, memfd_create};
use std::fs::File;
use std::io::Write;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((layer, bytes)) = input.split_first() else { return };
    let mut file = File::from(memfd_create("capture", MemfdFlags::CLOEXEC).expect("there is memory"));
    match layer % 3 {
        0 => file.write_all(bytes),
        1 => write_chunks(&mut file, bytes),
        _ => write_fragments(&file, bytes),
    }
    .expect("there is memory");
    if let Err(error) = read(file) {
        assert!(!matches!(error, Error::Io(_)), "damage is reported as {error}");
    }
});

/// Each chunk is four bytes of header fields and its payload. Checksums and positions are made valid.
fn write_chunks(file: &mut File, mut bytes: &[u8]) -> std::io::Result<()> {
    const ZSTD_HEADER: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0, 0];
    file.write_all(&[b"\x89FLENS\r\n\x1a\n\0\0".as_slice(), &framelens_file::VERSION.to_le_bytes()].concat())?;
    let mut position = 0;
    while let Some(&[kind, length, raw_bytes, frame]) = bytes.split_off(..4) {
        let Some(payload) = bytes.split_off(..usize::from(length)) else { break };
        // The fuzzer cannot see into the C library, so it would not find zstd's signature.
        let payload = [if kind == 1 || kind == 5 { &ZSTD_HEADER[..] } else { &[] }, payload].concat();
        let narrow = [(kind % 10).into(), payload.len() as u32, raw_bytes.into(), frame.into()].map(u32::to_le_bytes);
        let header = [narrow.concat(), [position, checksum(&payload)].map(u64::to_le_bytes).concat()].concat();
        file.write_all(&[&header[..], &checksum(&header).to_le_bytes(), &payload].concat())?;
        position += if (1..=3).contains(&(kind % 10)) { raw_bytes.into() } else { 0 };
    }
    Ok(())
}

/// Each fragment is one byte, of two flags and a length, and its payload.
fn write_fragments(file: &File, mut bytes: &[u8]) -> std::io::Result<()> {
    let mut writer = Writer::create(file.try_clone()?)?;
    while let Some(&first) = bytes.split_off_first() {
        let Some(payload) = bytes.split_off(..usize::from(first & 63)) else { break };
        let prefix = u32::from(first >> 6) << 30 | payload.len() as u32;
        writer.write_fragments(&[&prefix.to_le_bytes(), payload].concat())?;
    }
    writer.finish()
}

fn read(file: File) -> Result<(), Error> {
    let checked = Outline::read_and_check(&file);
    let outline = Outline::read(&file).inspect_err(|_| assert!(checked.is_err()))?;
    assert!(outline.readable_bytes <= outline.file_bytes);
    for (name, bytes) in outline.attachments.list() {
        assert!(outline.attachments.read(&file, name)?.is_some_and(|found| found.len() as u64 <= bytes));
    }
    let (mut reader, mut body_bytes) = (Reader::new(file, &outline)?, 0);
    while let Some(record) = reader.read()? {
        body_bytes += record.body.len() as u64;
        assert!(body_bytes <= outline.record_bytes || outline.starts_late);
        if let Head::MemoryWrite { .. } = record.head {
            assert!(runs::read(record.body).flatten().is_sorted_by(|a, b| a.0 + a.1.len() as u64 <= b.0));
        }
    }
    Ok(())
}
