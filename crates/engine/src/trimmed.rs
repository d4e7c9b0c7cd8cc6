//! The file that `trim` writes.

use crate::Result;
use framelens_file::{Fact, Head, Outline, Writer};
use framelens_query::{Failure, FailureKind};
use std::fs::File;
use std::path::Path;

/// A picture's checksum is recorded at most this many frames after the picture.
pub const CHECKSUM_LAG: u32 = 64;

pub struct TrimmedFile {
    writer: Writer,
    first_frame: u32,
    in_keyframe: bool,
    is_complete: bool,
}

fn failed(cause: std::io::Error) -> Failure {
    FailureKind::BadRequest.because(format!("cannot write the capture: {cause}"))
}

impl TrimmedFile {
    /// It has the facts of `source`, and those of `added` that are new. `whole_tail` keeps what follows the last frame.
    pub fn create(
        path: &Path,
        source: &Outline,
        first_frame: u32,
        whole_tail: bool,
        added: impl Iterator<Item = Fact>,
    ) -> Result<Self> {
        let writer = File::create(path).and_then(Writer::create_thorough).map_err(failed)?;
        let mut file =
            TrimmedFile { writer, first_frame, in_keyframe: false, is_complete: source.complete || !whole_tail };
        let kept = source.facts.iter().filter(|fact| whole_tail || !matches!(fact, Fact::Stopped(_))).cloned();
        for fact in kept.chain(added.filter(|fact| !source.facts.contains(fact))) {
            file.write(&Head::Fact, &serde_json::to_vec(&fact).unwrap_or_default())?;
        }
        Ok(file)
    }

    pub fn write(&mut self, head: &Head, body: &[u8]) -> Result {
        self.writer.write(head, body).map_err(failed)
    }

    /// Says whether the next records belong to the keyframe.
    pub fn enter_keyframe(&mut self, inside: bool) -> Result {
        match (std::mem::replace(&mut self.in_keyframe, inside), inside) {
            (false, true) => self.write(&Head::KeyframeBegin { frame: self.first_frame }, &[]),
            (true, false) => self.write(&Head::KeyframeEnd, &[]),
            _ => Ok(()),
        }
    }

    pub fn finish(mut self) -> Result {
        self.enter_keyframe(false)?;
        if self.is_complete { self.writer.finish() } else { self.writer.flush() }.map_err(failed)
    }
}
