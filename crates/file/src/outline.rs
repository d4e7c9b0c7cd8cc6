//! What a capture holds, rebuilt from its chunk headers without decompressing anything.

use crate::chunk::{self, Chunk, Kind};
use crate::{Attachments, Device, Error, Fact, Process};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

const MAX_FACT_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Keyframe {
    /// The frame that starts from it.
    pub frame: u32,
    pub(crate) offset: u64,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub keyframes: Vec<Keyframe>,
    /// The capture starts at its first keyframe rather than at the program's first call.
    pub starts_late: bool,
    pub(crate) blobs: Arc<HashMap<u128, u64>>,
    pub version: u32,
    pub facts: Vec<Fact>,
    /// Whether the recording ran to the program's end and the file has all of it.
    pub complete: bool,
    pub last_ended_frame: u32,
    pub file_bytes: u64,
    /// The length of the file up to the end of its last whole chunk, attachments aside.
    pub readable_bytes: u64,
    /// The size of the records before compression.
    pub record_bytes: u64,
    pub attachments: Attachments,
}

impl Outline {
    pub fn read(file: &File) -> Result<Self, Error> {
        Self::scan(file, false)
    }

    /// Also checks every chunk against its checksum.
    pub fn read_and_check(file: &File) -> Result<Self, Error> {
        Self::scan(file, true)
    }

    fn scan(file: &File, check_all: bool) -> Result<Self, Error> {
        let mut outline = Outline {
            version: chunk::read_version(file)?,
            file_bytes: file.metadata()?.len(),
            readable_bytes: chunk::FILE_HEADER_BYTES,
            ..Outline::default()
        };
        let (mut payload, mut fact_bytes) = (Vec::new(), 0);
        let (mut offset, mut open_keyframe, mut has_calls) = (outline.readable_bytes, None, false);
        while !outline.complete
            && let Some(chunk) = Chunk::at(file, offset, outline.file_bytes)?
            && chunk.header.kind != Kind::Attachment
        {
            let header = chunk.header;
            if header.position != outline.record_bytes || header.frame < outline.last_ended_frame {
                return Err(chunk.damaged("a chunk is missing or out of order"));
            }
            if check_all || header.kind == Kind::Fact {
                chunk.read_payload(file, &mut payload)?;
            }
            if header.kind == Kind::Fact {
                fact_bytes += u64::from(header.stored_bytes);
                if fact_bytes > MAX_FACT_BYTES {
                    return Err(chunk.damaged("its facts are larger than the limit of 16 MiB"));
                }
                outline.facts.push(serde_json::from_slice(&payload).map_err(|cause| chunk.damaged(cause))?);
            }
            match (header.kind, open_keyframe) {
                (Kind::KeyframeStart, None) => {
                    open_keyframe = Some(Keyframe { frame: header.frame.saturating_add(1), offset })
                }
                (Kind::KeyframeEnd, Some(keyframe)) => {
                    outline.starts_late |= !has_calls;
                    outline.keyframes.push(keyframe);
                    open_keyframe = None;
                }
                (Kind::Blob, Some(_)) => _ = Arc::make_mut(&mut outline.blobs).insert(chunk.blob_hash(file)?, offset),
                (Kind::Start | Kind::More, None) => has_calls = true,
                (Kind::KeyframeMore, Some(_)) | (Kind::Fact | Kind::End, None) => {}
                _ => return Err(chunk.damaged("a keyframe's chunk is missing or out of order")),
            }
            offset = chunk.end();
            // A keyframe counts only when all of it is there.
            if open_keyframe.is_none() {
                outline.complete = header.kind == Kind::End;
                outline.last_ended_frame = header.frame;
                outline.record_bytes += if header.kind.is_in_stream() { header.raw_bytes.into() } else { 0 };
                outline.readable_bytes = offset;
            }
        }
        outline.attachments = match open_keyframe {
            None => Attachments::scan(file, outline.readable_bytes, outline.file_bytes, check_all)?,
            Some(_) => Attachments::none(outline.readable_bytes),
        };
        Ok(outline)
    }

    /// The finished frames. A run in which no frame ends is one frame.
    pub fn frames(&self) -> Frames {
        let first = self.keyframes.first().filter(|_| self.starts_late).map_or(1, |keyframe| keyframe.frame);
        Frames { first, last: self.last_ended_frame.max(first) }
    }

    pub fn has_frame_end(&self) -> bool {
        self.last_ended_frame >= self.frames().first
    }

    /// The last keyframe that a frame can be reached from. With none, reading starts at the program's first call.
    pub fn keyframe_for(&self, frame: u32) -> Option<Keyframe> {
        let usable = self.keyframes.iter().rfind(|keyframe| keyframe.frame <= frame);
        usable.or(self.keyframes.first().filter(|_| self.starts_late)).copied()
    }

    pub fn process(&self) -> Option<&Process> {
        self.facts.iter().find_map(|fact| if let Fact::Process(process) = fact { Some(process) } else { None })
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.facts.iter().filter_map(|fact| if let Fact::Device(device) = fact { Some(device) } else { None })
    }

    pub fn unrecorded(&self) -> impl Iterator<Item = &str> {
        self.facts.iter().filter_map(|fact| if let Fact::Unrecorded(what) = fact { Some(what.as_str()) } else { None })
    }

    pub fn stopped(&self) -> Option<&str> {
        self.facts.iter().find_map(|fact| if let Fact::Stopped(why) = fact { Some(why.as_str()) } else { None })
    }

    pub fn trimmed_on(&self) -> Option<&str> {
        self.facts.iter().find_map(|fact| if let Fact::TrimmedOn(name) = fact { Some(name.as_str()) } else { None })
    }

    pub fn hidden_extensions(&self) -> Vec<&str> {
        let lists =
            self.facts.iter().filter_map(|fact| if let Fact::Hidden(names) = fact { Some(names) } else { None });
        lists.flatten().map(String::as_str).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
