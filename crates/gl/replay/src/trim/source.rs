//! The records of a range, with our own command numbers.

use crate::capture::Capture;
use crate::{Result, malformed};
use framelens_engine::CHECKSUM_LAG;
use framelens_engine::{Files, Placed};
use framelens_file::{Head, Record};
use framelens_gl_api::{Call, Command};
use framelens_gl_state::State;
use framelens_query::FrameRange;

pub struct NewKeyframe {
    /// The driver that took it, if that is not the program's.
    pub other_device: Option<String>,
    pub records: Vec<(Head, Vec<u8>)>,
    pub lacks: Vec<String>,
    /// How many of the capture's records it stands for.
    pub replaced: u64,
}

pub struct Source<'a> {
    pub files: &'a Files,
    pub frames: FrameRange,
    pub keyframe: Option<NewKeyframe>,
    /// Keep everything after the last frame.
    pub whole_tail: bool,
}

pub struct Item<'a> {
    /// It comes before the first frame, and so goes into the keyframe.
    pub is_before: bool,
    /// The object that a description's record makes or fills, or zero.
    pub about: u64,
    pub head: &'a Head,
    pub body: &'a [u8],
    /// It knows the contexts, and nothing of their objects.
    pub state: &'a State,
}

#[derive(Default)]
struct Follower {
    state: State,
    about: u64,
    kept: Vec<u8>,
}

impl Follower {
    /// Leaves out the descriptions that a replay would skip.
    fn follow(&mut self, is_before: bool, head: &Head, body: &[u8], visit: &mut impl FnMut(Item) -> Result) -> Result {
        let mut body = body;
        match *head {
            Head::Definitions | Head::KeyframeBegin { .. } | Head::KeyframeEnd => {
                self.about = if *head == Head::Definitions { self.about } else { 0 };
                return Ok(());
            }
            Head::About { object, .. } => self.about = object,
            Head::Commands { owner, .. } => {
                let mut has_skipped = false;
                self.kept.clear();
                for call in Call::all_in(body) {
                    use Command::*;
                    let call = call.map_err(malformed)?;
                    let was_skipping = self.state.is_skipping();
                    if matches!(call.command, AddedContext | AddedAwait | AddedBeginDescription | AddedEndDescription) {
                        self.state.apply(owner, &call).map_err(malformed)?;
                    }
                    let is_skipped =
                        was_skipping || self.state.is_skipping() || is_before && is_comparison(call.command);
                    has_skipped |= is_skipped;
                    if !is_skipped && self.about == 0 {
                        call.append_to(&mut self.kept);
                    }
                }
                body = if has_skipped { &self.kept } else { body };
                if body.is_empty() {
                    return Ok(());
                }
            }
            _ => {}
        }
        if self.state.is_skipping() && matches!(head, Head::About { .. }) {
            return Ok(());
        }
        visit(Item { is_before, about: self.about, head, body, state: &self.state })
    }
}

fn is_comparison(command: Command) -> bool {
    matches!(command, Command::AddedPicture | Command::AddedReadback | Command::AddedBufferReadback)
}

impl Source<'_> {
    pub fn each(&self, mut visit: impl FnMut(Item) -> Result) -> Result {
        let (mut capture, mut follower) = (Capture::at(self.files, self.frames.first)?, Follower::default());
        if let Some(NewKeyframe { records, replaced, .. }) = &self.keyframe {
            records.iter().try_for_each(|(head, body)| follower.follow(true, head, body, &mut visit))?;
            (0..*replaced).try_for_each(|_| capture.next().map(drop))?;
        }
        // What follows the capture's last frame belongs to it.
        let keeps_tail = self.whole_tail || self.frames.last >= self.files.frames().last;
        while let Some(Placed { record: Record { head, body }, frame, in_keyframe }) = capture.next()? {
            let (is_before, beyond) =
                (in_keyframe || frame < self.frames.first, frame.saturating_sub(self.frames.last));
            match head {
                // Checksums follow their pictures at a distance.
                _ if beyond > CHECKSUM_LAG => break,
                Head::FrameEnd { .. } if is_before || beyond > 0 => {}
                Head::Commands { .. } | Head::About { .. } if beyond > 0 && !keeps_tail => {}
                _ => follower.follow(is_before, &head, body, &mut visit)?,
            }
        }
        Ok(())
    }
}
