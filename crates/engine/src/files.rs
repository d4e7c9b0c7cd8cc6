//! The files of one capture.

use crate::{Result, unreadable};
use framelens_file::Outline;
use framelens_query::{FailureKind, FrameRange};
use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::os::unix::fs::MetadataExt;

/// A capture's file, and any that continue it. They may be growing: only what their outlines saw is read.
pub struct Files {
    pub(crate) outlined: Vec<(File, Outline)>,
    stand_ins: RefCell<Vec<[i32; 2]>>,
}

impl Files {
    pub fn open<'a>(paths: impl IntoIterator<Item = &'a OsString>) -> Result<Self> {
        let open = |path| {
            let file = File::open(path).map_err(framelens_file::Error::Io)?;
            Outline::read(&file).map(|outline| (file, outline))
        };
        let mut outlined: Vec<(File, Outline)> =
            paths.into_iter().map(open).collect::<Result<_, _>>().map_err(unreadable)?;
        // A continuation that had only just been opened adds nothing.
        outlined.truncate(1 + outlined.iter().skip(1).take_while(|(_, outline)| outline.process().is_some()).count());
        if outlined.first().and_then(|(_, outline)| outline.process()).is_none() {
            return Err(FailureKind::BadFile.because("the capture is cut short before its first call"));
        }
        Ok(Files { outlined, stand_ins: RefCell::default() })
    }

    pub fn api(&self) -> &str {
        self.outlined[0].1.process().map_or("", |process| &process.api)
    }

    /// The outline that has all the facts.
    pub fn last(&self) -> &Outline {
        &self.outlined[self.outlined.len() - 1].1
    }

    /// What to tell whoever replays the capture of the things that it lacks.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.last().unrecorded().map(|what| format!("the replay may be wrong, because the capture lacks {what}"))
    }

    pub fn frames(&self) -> FrameRange {
        let first = self.outlined[0].1.frames().first;
        FrameRange {
            first,
            last: self.outlined.iter().map(|(_, outline)| outline.last_ended_frame).fold(first, u32::max),
        }
    }

    /// Whether the files differ at most in their attachments, which are added in place.
    pub(crate) fn has_records_of(&self, other: &Files) -> bool {
        let identity = |(file, outline): &(File, Outline)| {
            (file.metadata().ok().map(|file| file.ino()), outline.readable_bytes, outline.facts.clone())
        };
        self.outlined.iter().map(identity).eq(other.outlined.iter().map(identity))
    }

    /// Image formats that the device lacks, each with the one that is read in its place, by the API's numbers.
    pub fn stand_ins(&self) -> Vec<[i32; 2]> {
        self.stand_ins.borrow().clone()
    }

    /// Says whether any is new. What has been read so far is then stale: the request must fail, and is made again.
    pub fn add_stand_ins(&self, pairs: impl IntoIterator<Item = [i32; 2]>) -> bool {
        let known = self.stand_ins();
        self.stand_ins
            .borrow_mut()
            .extend(pairs.into_iter().filter(|pair| known.iter().all(|known| known[0] != pair[0])));
        self.stand_ins.borrow().len() > known.len()
    }

    pub fn require(&self, wanted: FrameRange) -> Result {
        let frames = self.frames();
        if frames.contains(wanted.first) && frames.contains(wanted.last) {
            return Ok(());
        }
        Err(FailureKind::BadRequest.because(format!("the capture holds {frames}, not {wanted}")))
    }
}
