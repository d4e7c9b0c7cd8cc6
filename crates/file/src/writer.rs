//! Appends records to a capture. Whatever it has written is a readable file.

use crate::chunk::{self, Header, Kind};
use crate::record::Fragment;
use crate::{Error, Head, Outline, Record, checksum, fragments};
use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, PoisonError};
use zstd::stream::raw::{CParameter, Encoder, InBuffer, Operation, OutBuffer};

const CHUNK_BYTES: usize = 4 << 20;
const LEVEL: i32 = 1;
/// Consecutive frames are nearly alike, so the window should hold several.
const WINDOW_LOG: u32 = 24;
/// For files that are written once the program no longer waits for us.
const THOROUGH_LEVEL: i32 = 9;
const THOROUGH_WINDOW_LOG: u32 = 27;
/// In a keyframe, bodies of at least this size are stored as blobs of at most that size.
const BLOB_BYTES: std::ops::Range<usize> = 1 << 10..4 << 20;

pub struct Writer {
    file: File,
    length: u64,
    position: u64,
    frame: u32,
    encoder: Encoder<'static>,
    started: bool,
    waiting: Vec<u8>,
    compressed: Vec<u8>,
    in_keyframe: bool,
    /// The blobs in the file, if later keyframes may share them.
    blobs: Option<HashSet<u128>>,
}

impl Writer {
    pub fn create(file: File) -> io::Result<Self> {
        file.write_all_at(&chunk::file_header(), 0)?;
        Self::at(file, chunk::FILE_HEADER_BYTES, 0, 0)
    }

    /// Compresses harder, and stores no blobs: the file will have one keyframe at most.
    pub fn create_thorough(file: File) -> io::Result<Self> {
        let mut encoder = Encoder::new(THOROUGH_LEVEL)?;
        encoder.set_parameter(CParameter::WindowLog(THOROUGH_WINDOW_LOG))?;
        encoder.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
        Ok(Writer { encoder, blobs: None, ..Self::create(file)? })
    }

    pub fn file_bytes(&self) -> u64 {
        self.length
    }

    /// Continues after the last whole chunk of a file whose writer died.
    pub fn resume(file: File, outline: &Outline) -> Result<Self, Error> {
        file.set_len(outline.readable_bytes)?;
        Ok(Self::at(file, outline.readable_bytes, outline.record_bytes, outline.last_ended_frame)?)
    }

    fn at(file: File, length: u64, position: u64, frame: u32) -> io::Result<Self> {
        // This keeps attachments out. A file system without locks must not stop the recording.
        let _ = file.try_lock_shared();
        let mut encoder = Encoder::new(LEVEL)?;
        encoder.set_parameter(CParameter::WindowLog(WINDOW_LOG))?;
        encoder.set_parameter(CParameter::HashLog(17))?;
        Ok(Writer {
            file,
            length,
            position,
            frame,
            encoder,
            started: false,
            in_keyframe: false,
            blobs: Some(HashSet::new()),
            waiting: Vec::new(),
            compressed: Vec::new(),
        })
    }

    /// How much of the record stream is in the file.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn write(&mut self, head: &Head, body: &[u8]) -> io::Result<()> {
        match *head {
            Head::KeyframeBegin { frame } => {
                self.restart(true)?;
                self.frame = frame.saturating_sub(1);
                self.write_inline(head, body)?;
                self.flush()
            }
            Head::KeyframeEnd => {
                self.write_inline(head, body)?;
                self.restart(false)?;
                self.append(Kind::KeyframeEnd, &[], 0)
            }
            _ if self.in_keyframe && self.blobs.is_some() && body.len() >= BLOB_BYTES.start => {
                let hashes =
                    body.chunks(BLOB_BYTES.end).map(|piece| self.store_blob(piece)).collect::<io::Result<_>>()?;
                self.write_inline(&Head::Blobs(hashes), &[])?;
                self.write_inline(head, &[])
            }
            _ => self.write_inline(head, body),
        }
    }

    /// Writes a whole keyframe. Up to `threads` threads compress its contents, since later records wait behind it.
    pub fn write_keyframe(&mut self, records: Vec<(Head, Vec<u8>)>, threads: usize) -> io::Result<()> {
        let mut records = records.into_iter();
        records.next().map_or(Ok(()), |(head, body)| self.write(&head, &body))?;
        let large = records.as_slice().iter().filter(|(_, body)| body.len() >= BLOB_BYTES.start);
        let pieces: Vec<&[u8]> = large.flat_map(|(_, body)| body.chunks(BLOB_BYTES.end)).collect();
        let worthwhile = pieces.iter().map(|piece| piece.len()).sum::<usize>() / BLOB_BYTES.end;
        if let threads @ 2.. = threads.min(worthwhile) {
            self.store_blobs(&pieces, threads)?;
        }
        records.try_for_each(|(head, body)| self.write(&head, &body))
    }

    fn store_blobs(&mut self, pieces: &[&[u8]], threads: usize) -> io::Result<()> {
        let shared = Mutex::new((self, pieces.iter()));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            for bytes in std::iter::from_fn(|| lock().1.next()) {
                let hash = blob_hash(bytes);
                if lock().0.is_new_blob(hash) {
                    let payload = blob_payload(hash, bytes)?;
                    lock().0.append(Kind::Blob, &payload, bytes.len())?;
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let others: Vec<_> =
                (1..threads).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, work)).collect();
            let joined =
                others.into_iter().map(|other| other.join().map_err(|_| io::Error::other("an internal error"))?);
            std::iter::once(work()).chain(joined).fold(Ok(()), io::Result::and)
        })
    }

    /// A keyframe and the calls after it must each be readable without what came before.
    fn restart(&mut self, in_keyframe: bool) -> io::Result<()> {
        self.flush()?;
        (self.started, self.in_keyframe) = (false, in_keyframe);
        self.encoder.reinit()
    }

    fn is_new_blob(&mut self, hash: u128) -> bool {
        self.blobs.as_mut().is_some_and(|blobs| blobs.insert(hash))
    }

    fn store_blob(&mut self, bytes: &[u8]) -> io::Result<u128> {
        let hash = blob_hash(bytes);
        if self.is_new_blob(hash) {
            self.append(Kind::Blob, &blob_payload(hash, bytes)?, bytes.len())?;
        }
        Ok(hash)
    }

    fn write_inline(&mut self, head: &Head, body: &[u8]) -> io::Result<()> {
        let mut result = Ok(());
        fragments(head, body, &mut Vec::new(), |pieces| {
            if result.is_ok() {
                result = self.write_fragments(&pieces.concat());
            }
        });
        result
    }

    /// Takes whole fragments. A chunk ends with each frame, so that a cut loses no frame before it.
    pub fn write_fragments(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let fragment = Fragment::at_start_of(bytes).ok_or_else(|| io::Error::other("a record is cut short"))?;
            let whole;
            (whole, bytes) = bytes.split_at(fragment.len());
            match (fragment.is_first && fragment.is_last).then(|| Record::parse(fragment.payload)).flatten() {
                Some(Record { head: Head::Fact, body }) => {
                    self.flush()?;
                    self.append(Kind::Fact, body, whole.len())?;
                }
                Some(Record { head: Head::FrameEnd { number, .. }, .. }) => {
                    self.waiting.extend_from_slice(whole);
                    self.frame = number;
                    self.flush()?;
                }
                _ => self.waiting.extend_from_slice(whole),
            }
            if self.waiting.len() >= CHUNK_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let mut compressed = std::mem::take(&mut self.compressed);
        compressed.clear();
        compressed.reserve(zstd::zstd_safe::compress_bound(self.waiting.len()) + 1024);
        let (mut input, mut output) = (InBuffer::around(&self.waiting), OutBuffer::around(&mut compressed));
        while input.pos() < self.waiting.len() {
            self.encoder.run(&mut input, &mut output)?;
        }
        while self.encoder.flush(&mut output)? > 0 {}
        let kinds =
            if self.in_keyframe { [Kind::KeyframeStart, Kind::KeyframeMore] } else { [Kind::Start, Kind::More] };
        self.append(kinds[usize::from(self.started)], &compressed, self.waiting.len())?;
        (self.started, self.compressed) = (true, compressed);
        self.waiting.clear();
        Ok(())
    }

    /// Marks the capture as complete.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.append(Kind::End, &[], 0)?;
        // A process that the program has forked may keep the file open.
        let _ = self.file.unlock();
        Ok(())
    }

    fn append(&mut self, kind: Kind, payload: &[u8], raw_bytes: usize) -> io::Result<()> {
        let (stored_bytes, raw_bytes) = (payload.len() as u32, raw_bytes as u32);
        let header = Header {
            kind,
            stored_bytes,
            raw_bytes,
            frame: self.frame,
            position: self.position,
            checksum: checksum(payload),
        };
        let header = header.to_bytes();
        self.file.write_all_at(&header, self.length)?;
        self.file.write_all_at(payload, self.length + header.len() as u64)?;
        self.length += (header.len() + payload.len()) as u64;
        self.position += if kind.is_in_stream() { raw_bytes.into() } else { 0 };
        Ok(())
    }
}

fn blob_hash(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}

fn blob_payload(hash: u128, bytes: &[u8]) -> io::Result<Vec<u8>> {
    Ok([hash.to_le_bytes().as_slice(), &zstd::bulk::compress(bytes, LEVEL)?].concat())
}
