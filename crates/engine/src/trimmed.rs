//! What `trim` starts from, and the file that it writes.

use crate::{Files, Result};
use framelens_file::{Fact, Head, Writer};
use framelens_query::{Failure, FailureKind, FrameRange};
use std::fs::File;
use std::path::Path;

/// A picture's checksum is recorded at most this many frames after the picture.
pub const CHECKSUM_LAG: u32 = 64;

/// A range of a capture's frames.
pub struct Excerpt<'a> {
    pub files: &'a Files,
    pub frames: FrameRange,
    /// Without one, the range starts from the capture's own keyframe before it.
    pub keyframe: Option<NewKeyframe>,
    /// Keep everything after the last frame.
    pub whole_tail: bool,
}

/// A keyframe that a replay took at the start of a range.
pub struct NewKeyframe {
    pub records: Vec<(Head, Vec<u8>)>,
    /// What could not be saved.
    pub lacks: Vec<String>,
    /// How many of the capture's records it stands for.
    pub replaced: u64,
    /// The device that took it, if its driver is not the program's.
    pub other_device: Option<String>,
}

impl NewKeyframe {
    fn facts(&self) -> impl Iterator<Item = Fact> {
        self.lacks.iter().cloned().map(Fact::Unrecorded).chain(self.other_device.clone().map(Fact::TrimmedOn))
    }
}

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
    /// It starts with the capture's facts, and those that a new keyframe adds.
    pub fn create(path: &Path, excerpt: &Excerpt) -> Result<Self> {
        let (source, first_frame, whole_tail) = (excerpt.files.last(), excerpt.frames.first, excerpt.whole_tail);
        let added = excerpt.keyframe.iter().flat_map(NewKeyframe::facts);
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
