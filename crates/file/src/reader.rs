//! Reads a capture's records in order.

use crate::chunk::{self, Chunk};
use crate::record::Fragment;
use crate::unpack::{Chunks, Unpacker};
use crate::{Error, Head, Keyframe, Outline, Record};
use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

const MAX_RECORD_BYTES: usize = 1 << 30;

pub struct Reader {
    file: File,
    end: u64,
    chunks: Chunks,
    chunk_offset: u64,
    stored: Vec<u8>,
    raw: Vec<u8>,
    consumed: usize,
    joined: Vec<u8>,
    blobs: Arc<HashMap<u128, u64>>,
    from_blobs: Vec<u8>,
    /// Leaves out the bodies of contents that are stored as blobs.
    pub skips_contents: bool,
}

impl Reader {
    /// Reads from the capture's start.
    pub fn new(file: File, outline: &Outline) -> Result<Self, Error> {
        Self::from_keyframe(file, outline, outline.keyframe_for(0))
    }

    /// With no keyframe, reads the calls alone.
    pub fn from_keyframe(file: File, outline: &Outline, keyframe: Option<Keyframe>) -> Result<Self, Error> {
        let start = keyframe.map_or(chunk::FILE_HEADER_BYTES, |keyframe| keyframe.offset);
        Ok(Reader {
            chunks: Chunks::Here(Unpacker::new(file.try_clone()?, start..outline.readable_bytes, keyframe.is_some())?),
            blobs: Arc::clone(&outline.blobs),
            from_blobs: Vec::new(),
            skips_contents: false,
            file,
            end: outline.readable_bytes,
            chunk_offset: 0,
            stored: Vec::new(),
            raw: Vec::new(),
            consumed: 0,
            joined: Vec::new(),
        })
    }

    /// Has another thread decompress the next few chunks meanwhile.
    pub fn reading_ahead(self) -> Result<Self, Error> {
        Ok(Reader { chunks: self.chunks.ahead()?, ..self })
    }

    /// The next record other than a fact. A record that the file's end cuts short is left out.
    pub fn read(&mut self) -> Result<Option<Record<'_>>, Error> {
        let Some((head, body)) = self.read_stored()? else { return Ok(None) };
        let Head::Blobs(hashes) = head else { return Ok(Some(Record { head, body: self.body(body) })) };
        self.from_blobs.clear();
        let Some((head, _)) = self.read_stored()? else { return Ok(None) };
        let is_contents =
            matches!(head, Head::BufferContents { .. } | Head::ImageContents { .. } | Head::MemoryWrite { .. });
        if !(is_contents && self.skips_contents) {
            hashes.into_iter().try_for_each(|hash| self.append_blob(hash))?;
        }
        Ok(Some(Record { head, body: &self.from_blobs }))
    }

    /// Whether a record is left.
    pub fn has_more(&mut self) -> Result<bool, Error> {
        while self.consumed == self.raw.len() {
            self.consumed = 0;
            let Some(next) = self.chunks.next(std::mem::take(&mut self.raw))? else { return Ok(false) };
            (self.chunk_offset, self.raw) = next;
        }
        Ok(true)
    }

    /// A record's body is the last bytes of what was joined, or else of what was consumed.
    fn body(&self, length: usize) -> &[u8] {
        let bytes = if self.joined.is_empty() { &self.raw[..self.consumed] } else { &self.joined };
        &bytes[bytes.len() - length..]
    }

    fn append_blob(&mut self, hash: u128) -> Result<(), Error> {
        let chunk = self.blobs.get(&hash).map(|&offset| Chunk::at(&self.file, offset, self.end)).transpose()?.flatten();
        let chunk = chunk.ok_or_else(|| self.damaged("a keyframe names a blob that the file lacks"))?;
        if self.from_blobs.len() + chunk.header.raw_bytes as usize > MAX_RECORD_BYTES {
            return Err(self.damaged("a record is larger than the limit of 1 GiB"));
        }
        chunk.read_payload(&self.file, &mut self.stored)?;
        let (start, stored) = (self.from_blobs.len(), self.stored.get(size_of::<u128>()..).unwrap_or_default());
        self.from_blobs.resize(start + chunk.header.raw_bytes as usize, 0);
        let bytes = zstd::bulk::decompress_to_buffer(stored, &mut self.from_blobs[start..]);
        self.from_blobs.truncate(start + bytes.map_err(|cause| chunk.damaged(cause))?);
        Ok(())
    }

    /// Gives a head and the length of its body.
    fn read_stored(&mut self) -> Result<Option<(Head, usize)>, Error> {
        self.joined.clear();
        let lone = loop {
            if !self.has_more()? {
                return Ok(None);
            }
            let fragment = Fragment::at_start_of(&self.raw[self.consumed..])
                .filter(|fragment| fragment.is_first == self.joined.is_empty())
                .ok_or_else(|| self.damaged("a record does not fit its chunk"))?;
            self.consumed += fragment.len();
            if fragment.is_first && fragment.is_last {
                break Some(self.consumed - fragment.payload.len()..self.consumed);
            }
            if self.joined.len() + fragment.payload.len() > MAX_RECORD_BYTES {
                return Err(self.damaged("a record is larger than the limit of 1 GiB"));
            }
            self.joined.extend_from_slice(fragment.payload);
            if fragment.is_last {
                break None;
            }
        };
        let bytes = lone.map_or(self.joined.as_slice(), |range| &self.raw[range]);
        Record::parse(bytes)
            .map(|record| Some((record.head, record.body.len())))
            .ok_or_else(|| self.damaged("a record is of an unknown kind"))
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { offset: self.chunk_offset, cause: cause.to_string() }
    }
}
