//! Reads a capture's records in order, holding one chunk at a time.

use crate::chunk::{self, Chunk, Kind};
use crate::record::Fragment;
use crate::{Error, Outline, Record};
use std::fs::File;
use zstd::stream::raw::{Decoder, InBuffer, Operation, OutBuffer};

const MAX_RECORD_BYTES: usize = 1 << 30;

pub struct Reader {
    file: File,
    end: u64,
    next_chunk: u64,
    chunk_offset: u64,
    decoder: Decoder<'static>,
    stored: Vec<u8>,
    raw: Vec<u8>,
    consumed: usize,
    joined: Vec<u8>,
}

impl Reader {
    pub fn new(file: File, outline: &Outline) -> Result<Self, Error> {
        Ok(Reader {
            file,
            end: outline.readable_bytes,
            next_chunk: chunk::FILE_HEADER_BYTES,
            chunk_offset: 0,
            decoder: Decoder::new()?,
            stored: Vec::new(),
            raw: Vec::new(),
            consumed: 0,
            joined: Vec::new(),
        })
    }

    /// The next record other than a fact. A record that the file's end cuts short is left out.
    pub fn read(&mut self) -> Result<Option<Record<'_>>, Error> {
        self.joined.clear();
        let lone = loop {
            while self.consumed == self.raw.len() {
                if !self.load_chunk()? {
                    return Ok(None);
                }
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
        Record::parse(bytes).map(Some).ok_or_else(|| self.damaged("a record is of an unknown kind"))
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { offset: self.chunk_offset, cause: cause.to_string() }
    }

    fn load_chunk(&mut self) -> Result<bool, Error> {
        let Some(chunk) = Chunk::at(&self.file, self.next_chunk, self.end)? else { return Ok(false) };
        (self.chunk_offset, self.next_chunk, self.consumed) = (chunk.offset, chunk.end(), 0);
        self.raw.clear();
        match chunk.header.kind {
            Kind::Fact | Kind::End => return Ok(true),
            Kind::Start => self.decoder.reinit()?,
            Kind::More => {}
        }
        chunk.read_payload(&self.file, &mut self.stored)?;
        let raw_bytes = chunk.header.raw_bytes as usize;
        self.raw.reserve_exact(raw_bytes + 1);
        let (mut input, mut output) = (InBuffer::around(&self.stored), OutBuffer::around(&mut self.raw));
        while input.pos() < self.stored.len() && output.pos() <= raw_bytes {
            self.decoder.run(&mut input, &mut output).map_err(|cause| chunk.damaged(cause))?;
        }
        if output.pos() != raw_bytes {
            return Err(chunk.damaged("a chunk does not decompress to its stated size"));
        }
        Ok(true)
    }
}
