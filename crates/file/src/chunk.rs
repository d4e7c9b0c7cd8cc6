//! The file's header and the headers of its chunks.

use crate::{Error, VERSION, checksum};
use std::fs::File;
use std::os::unix::fs::FileExt;

/// The high bit and the line ends show when a transfer has treated the file as text.
const MAGIC: &[u8; 12] = b"\x89FLENS\r\n\x1a\n\0\0";
pub const FILE_HEADER_BYTES: u64 = 16;
const HEADER_BYTES: usize = 40;
pub const MAX_CHUNK_BYTES: usize = 32 << 20;

pub fn file_header() -> Vec<u8> {
    [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat()
}

/// Checks the file's header, and gives its version.
pub fn read_version(file: &File) -> Result<u32, Error> {
    let mut header = [0; FILE_HEADER_BYTES as usize];
    let length = file.read_at(&mut header, 0)?;
    let start = &header[..length];
    match start.strip_prefix(MAGIC) {
        Some(&[a, b, c, d]) => match u32::from_le_bytes([a, b, c, d]) {
            0 => Err(Error::Damaged { offset: 12, cause: "its format version is zero".into() }),
            version if version > VERSION => Err(Error::Newer(version)),
            version => Ok(version),
        },
        _ => Err(Error::Foreign(describe_other(start))),
    }
}

fn describe_other(start: &[u8]) -> &'static str {
    match start {
        [] => "it is empty",
        _ if start.starts_with(MAGIC) || MAGIC.starts_with(start) => "it ends inside its header",
        _ if start.windows(5).any(|word| word == b"FLENS") => "its header was changed, as by a transfer in text mode",
        _ if start.starts_with(b"GFXR") => "it is a GFXReconstruct file, which `framelens import` converts",
        _ if start.starts_with(b"RDOC") => "it is a RenderDoc file",
        _ if start.starts_with(b"\x89PNG") => "it is a PNG picture",
        _ => "it does not start with a capture's signature",
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Compressed records that can be read without earlier chunks.
    Start = 1,
    /// Compressed records that continue the compression of the chunk before.
    More = 2,
    Fact = 3,
    End = 4,
    /// As `Start` and `More`, for the records of a keyframe, which are outside the record stream.
    KeyframeStart = 5,
    KeyframeMore = 6,
    KeyframeEnd = 7,
    /// A content hash, and the compressed bytes that have it.
    Blob = 8,
    /// A name behind its length, and compressed bytes. Only others of its kind may follow.
    Attachment = 9,
}

impl Kind {
    pub fn is_in_stream(self) -> bool {
        matches!(self, Kind::Start | Kind::More | Kind::Fact)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub kind: Kind,
    pub stored_bytes: u32,
    /// How much of the record stream the chunk holds.
    pub raw_bytes: u32,
    /// The number of the last frame that has ended by the end of this chunk.
    pub frame: u32,
    /// Where in the record stream the chunk starts.
    pub position: u64,
    pub checksum: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub offset: u64,
    pub header: Header,
}

impl Header {
    pub fn to_bytes(self) -> Vec<u8> {
        let narrow = [self.kind as u32, self.stored_bytes, self.raw_bytes, self.frame].map(u32::to_le_bytes).concat();
        let fields = [narrow, [self.position, self.checksum].map(u64::to_le_bytes).concat()].concat();
        [fields.as_slice(), &checksum(&fields).to_le_bytes()].concat()
    }
}

impl Chunk {
    /// The chunk at `offset`, or nothing if the file ends before the chunk does.
    pub fn at(file: &File, offset: u64, file_bytes: u64) -> Result<Option<Chunk>, Error> {
        let mut bytes = [0; HEADER_BYTES];
        if offset + HEADER_BYTES as u64 > file_bytes {
            return Ok(None);
        }
        file.read_exact_at(&mut bytes, offset)?;
        let narrow = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        let wide = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let damaged = |cause: &str| Error::Damaged { offset, cause: cause.into() };
        if checksum(&bytes[..32]) != wide(4) {
            return Err(damaged("a chunk's header does not match its checksum"));
        }
        use Kind::*;
        let kinds = [Start, More, Fact, End, KeyframeStart, KeyframeMore, KeyframeEnd, Blob, Attachment];
        let kind = kinds.into_iter().find(|&kind| kind as u32 == narrow(0));
        let header = Header {
            kind: kind.ok_or_else(|| damaged("a chunk is of an unknown kind"))?,
            stored_bytes: narrow(1),
            raw_bytes: narrow(2),
            frame: narrow(3),
            position: wide(2),
            checksum: wide(3),
        };
        if header.stored_bytes.max(header.raw_bytes) as usize > MAX_CHUNK_BYTES {
            return Err(damaged("a chunk is larger than the limit of 32 MiB"));
        }
        let chunk = Chunk { offset, header };
        Ok((chunk.end() <= file_bytes).then_some(chunk))
    }

    pub fn end(&self) -> u64 {
        self.offset + HEADER_BYTES as u64 + u64::from(self.header.stored_bytes)
    }

    pub fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { offset: self.offset, cause: cause.to_string() }
    }

    pub fn blob_hash(&self, file: &File) -> Result<u128, Error> {
        let mut hash = [0; 16];
        file.read_exact_at(&mut hash, self.offset + HEADER_BYTES as u64).map_err(|cause| self.damaged(cause))?;
        Ok(u128::from_le_bytes(hash))
    }

    pub fn attachment_name(&self, file: &File) -> Result<String, Error> {
        let mut start = vec![0; self.header.stored_bytes.min(256) as usize];
        file.read_exact_at(&mut start, self.offset + HEADER_BYTES as u64)?;
        let name = start.split_first().and_then(|(&length, rest)| rest.get(..length.into()));
        Ok(String::from_utf8_lossy(name.unwrap_or_default()).into())
    }

    pub fn read_payload(&self, file: &File, payload: &mut Vec<u8>) -> Result<(), Error> {
        payload.resize(self.header.stored_bytes as usize, 0);
        file.read_exact_at(payload, self.offset + HEADER_BYTES as u64)?;
        if checksum(payload) != self.header.checksum {
            return Err(self.damaged("a chunk does not match its checksum"));
        }
        Ok(())
    }
}
