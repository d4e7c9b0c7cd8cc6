//! Judges a replay by the capture's checksums.
//!
//! When one differs, the replay is run again in fresh processes. If those disagree among themselves, the program's
//! own work is not deterministic, and no replay could match it. If they agree, the replay is wrong.

use crate::Replayer;
use framelens_query::{Check, Failure, FrameRange, Query, Replay, Reply, ResourceId, Subject};
use serde::Serialize;
use std::path::Path;

const REPEATS: usize = 4;

#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Matches,
    NothingToCompare,
    NotDeterministic,
    ReplayDiffers,
}

#[derive(Serialize, Clone, Copy, Debug, Default)]
pub struct Count {
    pub compared: u64,
    pub different: u64,
}

#[derive(Serialize, Clone, Copy, Debug)]
pub struct Difference {
    /// Absent after the last frame.
    pub frame: Option<u32>,
    pub subject: Subject,
    pub resource: ResourceId,
}

#[derive(Serialize, Debug)]
pub struct Verification {
    pub verdict: Verdict,
    pub pictures: Count,
    pub readbacks: Count,
    pub first_difference: Option<Difference>,
}

/// The checks of one replay.
#[derive(Default)]
pub struct Tally {
    pictures: Count,
    readbacks: Count,
    first_difference: Option<Check>,
}

impl Tally {
    pub fn add(&mut self, check: Check) {
        let count = if check.subject == Subject::Picture { &mut self.pictures } else { &mut self.readbacks };
        count.compared += 1;
        if check.recorded != check.replayed {
            count.different += 1;
            self.first_difference = self.first_difference.filter(|first| first.ordinal < check.ordinal).or(Some(check));
        }
    }

    pub fn has_difference(&self) -> bool {
        self.first_difference.is_some()
    }

    /// `frames` are those that were replayed.
    pub fn judge(self, replayer: &mut Replayer, capture: &Path, frames: FrameRange) -> Result<Verification, Failure> {
        let verdict = match self.first_difference {
            None if self.pictures.compared + self.readbacks.compared == 0 => Verdict::NothingToCompare,
            None => Verdict::Matches,
            Some(first)
                if repeats(
                    replayer,
                    capture,
                    FrameRange { last: first.frame.unwrap_or(frames.last), ..frames },
                    first,
                )? =>
            {
                Verdict::ReplayDiffers
            }
            Some(_) => Verdict::NotDeterministic,
        };
        let first_difference =
            self.first_difference.map(|Check { frame, subject, resource, .. }| Difference { frame, subject, resource });
        Ok(Verification { verdict, pictures: self.pictures, readbacks: self.readbacks, first_difference })
    }
}

fn repeats(replayer: &mut Replayer, capture: &Path, frames: FrameRange, first: Check) -> Result<bool, Failure> {
    let query = Query::Replay(Replay { frames: Some(frames), checks: true, ..Replay::default() });
    for _ in 0..REPEATS {
        let mut is_same = false;
        replayer.restart();
        replayer.ask(capture, query.clone(), &mut |reply, _: &[u8]| {
            is_same |= matches!(reply, Reply::Check(check) if check == first);
            Ok(())
        })?;
        if !is_same {
            return Ok(false);
        }
    }
    Ok(true)
}
