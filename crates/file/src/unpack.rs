//! Decompresses the chunks of a capture's records in order, on this thread or ahead of it.

use crate::Error;
use crate::chunk::{Chunk, Kind};
use std::fs::File;
use std::sync::mpsc::{self, Receiver, Sender};
use zstd::stream::raw::{Decoder, InBuffer, Operation, OutBuffer};

const CHUNKS_AHEAD: usize = 4;

/// A chunk's offset in the file, and its records.
pub type Unpacked = (u64, Vec<u8>);

pub struct Unpacker {
    file: File,
    end: u64,
    next_chunk: u64,
    decoder: Decoder<'static>,
    stored: Vec<u8>,
    /// Only the keyframe that reading starts at is read. Later ones repeat what the calls have built.
    in_first_keyframe: bool,
}

pub enum Chunks {
    Here(Unpacker),
    Ahead { unpacked: Receiver<Result<Unpacked, Error>>, spare: Sender<Vec<u8>> },
}

impl Unpacker {
    pub fn new(file: File, offsets: std::ops::Range<u64>, in_first_keyframe: bool) -> Result<Self, Error> {
        let (next_chunk, end) = (offsets.start, offsets.end);
        Ok(Unpacker { file, end, next_chunk, decoder: Decoder::new()?, stored: Vec::new(), in_first_keyframe })
    }

    fn next(&mut self, raw: Vec<u8>) -> Result<Option<Unpacked>, Error> {
        while let Some(chunk) = Chunk::at(&self.file, self.next_chunk, self.end)? {
            self.next_chunk = chunk.end();
            match chunk.header.kind {
                Kind::KeyframeEnd => self.in_first_keyframe = false,
                Kind::KeyframeStart | Kind::KeyframeMore if !self.in_first_keyframe => {}
                Kind::Fact | Kind::End | Kind::Blob | Kind::Attachment => {}
                Kind::Start | Kind::KeyframeStart => {
                    self.decoder.reinit()?;
                    return self.decompress(chunk, raw).map(Some);
                }
                Kind::More | Kind::KeyframeMore => return self.decompress(chunk, raw).map(Some),
            }
        }
        Ok(None)
    }

    fn decompress(&mut self, chunk: Chunk, mut raw: Vec<u8>) -> Result<Unpacked, Error> {
        chunk.read_payload(&self.file, &mut self.stored)?;
        let raw_bytes = chunk.header.raw_bytes as usize;
        raw.clear();
        raw.reserve_exact(raw_bytes + 1);
        let (mut input, mut output) = (InBuffer::around(&self.stored), OutBuffer::around(&mut raw));
        while input.pos() < self.stored.len() && output.pos() <= raw_bytes {
            self.decoder.run(&mut input, &mut output).map_err(|cause| chunk.damaged(cause))?;
        }
        if output.pos() != raw_bytes {
            return Err(chunk.damaged("a chunk does not decompress to its stated size"));
        }
        Ok((chunk.offset, raw))
    }
}

impl Chunks {
    /// The thread ends with the file, at a fault, or once nobody listens.
    pub fn ahead(self) -> Result<Self, Error> {
        let Chunks::Here(mut unpacker) = self else { return Ok(self) };
        let ((sender, unpacked), (spare, spares)) = (mpsc::sync_channel(CHUNKS_AHEAD), mpsc::channel());
        std::thread::Builder::new().name("framelens-read".into()).spawn(move || {
            while let Some(next) = unpacker.next(spares.try_recv().unwrap_or_default()).transpose() {
                let is_sound = next.is_ok();
                if sender.send(next).is_err() || !is_sound {
                    break;
                }
            }
        })?;
        Ok(Chunks::Ahead { unpacked, spare })
    }

    /// `used` only lends its memory.
    pub fn next(&mut self, used: Vec<u8>) -> Result<Option<Unpacked>, Error> {
        match self {
            Chunks::Here(unpacker) => unpacker.next(used),
            Chunks::Ahead { unpacked, spare } => {
                let _ = spare.send(used);
                unpacked.recv().ok().transpose()
            }
        }
    }
}
