//! The records of a range, with our own command numbers.

use crate::capture::Capture;
use crate::{Result, malformed};
use framelens_engine::{CHECKSUM_LAG, Excerpt, NewKeyframe, Placed};
use framelens_file::{Head, Record};
use framelens_gl_api::{Call, Command};
use framelens_gl_state::State;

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

pub fn each(excerpt: &Excerpt, mut visit: impl FnMut(Item) -> Result) -> Result {
    let (mut capture, mut follower) = (Capture::at(excerpt.files, excerpt.frames.first)?, Follower::default());
    if let Some(NewKeyframe { records, replaced, .. }) = &excerpt.keyframe {
        records.iter().try_for_each(|(head, body)| follower.follow(true, head, body, &mut visit))?;
        (0..*replaced).try_for_each(|_| capture.next().map(drop))?;
    }
    // What follows the capture's last frame belongs to it.
    let keeps_tail = excerpt.whole_tail || excerpt.frames.last >= excerpt.files.frames().last;
    while let Some(Placed { record: Record { head, body }, frame, in_keyframe }) = capture.next()? {
        let (is_before, beyond) =
            (in_keyframe || frame < excerpt.frames.first, frame.saturating_sub(excerpt.frames.last));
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
