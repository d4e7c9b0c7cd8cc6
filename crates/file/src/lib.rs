//! The capture file: a stream of records in checksummed chunks. docs/format.md describes every byte.

mod attachments;
mod chunk;
mod fact;
pub mod filter;
mod marker;
mod outline;
mod reader;
mod record;
pub mod runs;
pub mod settings;
pub mod spool;
mod unpack;
mod writer;

pub use attachments::{Attacher, Attachments, MAX_ATTACHMENT_BYTES};
pub use fact::{Device, Fact, FrameEnds, Process};
pub use marker::Marker;
pub use outline::{Frames, Keyframe, Outline};
pub use reader::Reader;
pub use record::{Head, LayoutRun, Picture, Record, Span, fragments};
pub use writer::Writer;

/// The newest format that this build reads, and the one that it writes.
pub const VERSION: u32 = 1;
pub const EXTENSION: &str = "flens";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is not a framelens capture: {0}")]
    Foreign(&'static str),
    #[error("it has format version {0}, and this framelens reads up to version {VERSION}: update framelens")]
    Newer(u32),
    #[error("it is damaged at byte {offset}: {cause}")]
    Damaged { offset: u64, cause: String },
}

/// The checksum of chunks, pictures and read-back memory.
pub fn checksum(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes)
}

/// Extends a checksum of several pieces by one piece. The first piece extends zero.
pub fn checksum_after(earlier: u64, bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot_with_seed(earlier, bytes)
}
