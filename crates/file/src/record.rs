//! The records of a capture, and the fragments that carry them.

use serde::{Deserialize, Serialize};

pub const MAX_FRAGMENT_BYTES: usize = 1 << 20;
const CONTINUES: u32 = 1 << 31;
const CONTINUED: u32 = 1 << 30;

/// A record's kind and fixed fields. The order of the variants is part of the format.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Head {
    /// The body is a [`crate::Fact`] as JSON.
    Fact,
    /// The body is a JSON array of the schema definitions that later records need.
    Definitions,
    /// The body is one call. It has no result if it was recorded before the driver saw it. An `added` call is ours.
    Call {
        thread: u32,
        result: Option<i64>,
        added: bool,
    },
    /// The body is everything that one command buffer recorded.
    Commands {
        thread: u32,
        owner: u64,
    },
    /// The body is [`crate::runs`] of bytes that the CPU wrote.
    MemoryWrite {
        memory: u64,
    },
    /// Memory that the GPU wrote has become visible to the program.
    Readback {
        memory: u64,
        spans: Vec<Span>,
        checksum: u64,
    },
    Picture(Picture),
    /// The checksum of an earlier picture, which follows when the GPU has finished it. The body is the picture's
    /// signature, or empty.
    Checksum {
        picture: u64,
        value: u64,
    },
    /// The address that the next call's new object must have.
    Address {
        value: u64,
    },
    FrameEnd {
        number: u32,
        nanoseconds: u64,
    },
    /// The program may have seen unfinished work's writes without a call, so a replay lets the GPU catch up.
    Polled,
    /// A range that an image has left is filled with zeros, because its bytes were the driver's own.
    MemoryClear {
        memory: u64,
        span: Span,
    },
    /// The records up to the end of the keyframe rebuild the state in which `frame` starts.
    KeyframeBegin {
        frame: u32,
    },
    KeyframeEnd,
    /// In a keyframe: the next records make this object, or else fill it. With no object, they are always needed.
    About {
        object: u64,
        contents: bool,
    },
    /// In a keyframe: the body is some of a buffer's bytes.
    BufferContents {
        buffer: u64,
        queue: u64,
        offset: u64,
    },
    /// In a keyframe: the body is every layer of one level. Unless `planes` is zero it has been [`crate::filter`]ed.
    ImageContents {
        image: u64,
        queue: u64,
        aspect: u32,
        level: u32,
        planes: u8,
    },
    /// In a keyframe, after an image's contents: the layouts that it is left in, and the queue that owns it.
    ImageLayouts {
        image: u64,
        queue: u64,
        runs: Vec<LayoutRun>,
    },
    /// In a keyframe: the queries of a pool that have results. Where a result is one number, the body holds
    /// them all, in 64 bits each.
    Queries {
        pool: u64,
        queue: u64,
        available: Vec<u32>,
    },
    /// The next record's body is these blobs. The reader resolves it, so its users never see this.
    Blobs(Vec<u128>),
    /// In a keyframe: an event that the GPU has set, after these pipeline stages.
    Event {
        event: u64,
        queue: u64,
        stages: u32,
    },
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub offset: u64,
    pub bytes: u64,
}

/// Neighbouring layers of one level that share their layouts: of colour or depth, and of stencil.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutRun {
    pub level: u32,
    pub first_layer: u32,
    pub layers: u32,
    pub layouts: [i32; 2],
}

/// An image was copied in order to be checksummed.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture {
    pub serial: u64,
    pub image: u64,
    pub level: u32,
    pub layer: u32,
    /// The copy was made as part of the next call, a submit or a present, rather than here.
    pub with_next_call: bool,
}

#[derive(Debug, PartialEq)]
pub struct Record<'a> {
    pub head: Head,
    pub body: &'a [u8],
}

/// Cuts a record into fragments, and gives each as its pieces in order. `scratch` saves an allocation.
pub fn fragments(head: &Head, mut body: &[u8], scratch: &mut Vec<u8>, mut emit: impl FnMut([&[u8]; 3])) {
    scratch.clear();
    // Writing these types to a vector cannot fail.
    let _ = postcard::to_io(head, &mut *scratch);
    let (mut head, mut flags) = (scratch.as_slice(), 0);
    loop {
        let (from_head, from_body);
        (from_head, head) = head.split_at(head.len().min(MAX_FRAGMENT_BYTES));
        (from_body, body) = body.split_at(body.len().min(MAX_FRAGMENT_BYTES - from_head.len()));
        let last = head.is_empty() && body.is_empty();
        let prefix = (from_head.len() + from_body.len()) as u32 | flags | if last { 0 } else { CONTINUES };
        emit([&prefix.to_le_bytes(), from_head, from_body]);
        if last {
            return;
        }
        flags = CONTINUED;
    }
}

pub(crate) struct Fragment<'a> {
    pub is_first: bool,
    pub is_last: bool,
    pub payload: &'a [u8],
}

impl<'a> Fragment<'a> {
    pub fn at_start_of(bytes: &'a [u8]) -> Option<Self> {
        let (prefix, rest) = bytes.split_first_chunk()?;
        let prefix = u32::from_le_bytes(*prefix);
        let payload = rest.get(..(prefix & !(CONTINUES | CONTINUED)) as usize)?;
        Some(Fragment { is_first: prefix & CONTINUED == 0, is_last: prefix & CONTINUES == 0, payload })
    }

    pub fn len(&self) -> usize {
        4 + self.payload.len()
    }
}

impl<'a> Record<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Option<Self> {
        postcard::take_from_bytes(bytes).ok().map(|(head, body)| Record { head, body })
    }
}
