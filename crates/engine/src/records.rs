//! Reads a capture's records in order, and knows which frame each belongs to.

use crate::{Files, Result, malformed, unreadable};
use framelens_file::{Head, Outline, Reader, Record};
use framelens_schema::Malformed;
use std::fs::File;

/// A place in a capture.
pub struct Records<'a> {
    pub files: &'a Files,
    pub from_keyframe: bool,
    /// The one being read is last.
    readers: Vec<Reader>,
    in_keyframe: bool,
    frame: u32,
}

pub struct Placed<'a> {
    pub record: Record<'a>,
    pub frame: u32,
    pub in_keyframe: bool,
}

impl<'a> Records<'a> {
    /// Starts at the last keyframe from which a frame can be reached.
    pub fn at(files: &'a Files, frame: u32) -> Result<Self> {
        let keyframe = files.outlined[0].1.keyframe_for(frame);
        let reader = |(index, (file, outline)): (usize, &(File, Outline))| {
            Reader::from_keyframe(file.try_clone()?, outline, keyframe.filter(|_| index == 0))?.reading_ahead()
        };
        let readers =
            files.outlined.iter().enumerate().rev().map(reader).collect::<Result<_, _>>().map_err(unreadable)?;
        let frame = keyframe.map_or(1, |keyframe| keyframe.frame);
        Ok(Records { files, from_keyframe: keyframe.is_some(), readers, in_keyframe: false, frame })
    }

    /// Skips the work of reading the large contents of the keyframe's buffers, images and memory.
    pub fn without_contents(mut self) -> Self {
        self.readers.iter_mut().for_each(|reader| reader.skips_contents = true);
        self
    }

    /// The frame that the next record belongs to.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    pub fn read(&mut self) -> Result<Option<Placed<'_>>> {
        while self.readers.last_mut().map(Reader::has_more).transpose().map_err(unreadable)? == Some(false) {
            self.readers.pop();
        }
        let Some(record) = self.readers.last_mut().map(Reader::read).transpose().map_err(unreadable)?.flatten() else {
            return Ok(None);
        };
        let frame = self.frame;
        match record.head {
            Head::KeyframeBegin { .. } | Head::KeyframeEnd => self.in_keyframe = record.head != Head::KeyframeEnd,
            Head::FrameEnd { number, .. } if number == frame && frame < u32::MAX => self.frame += 1,
            Head::FrameEnd { number, .. } => {
                return Err(malformed(Malformed(format!("frame {number} ends where frame {frame} should"))));
            }
            _ => {}
        }
        Ok(Some(Placed { record, frame, in_keyframe: self.in_keyframe }))
    }
}
