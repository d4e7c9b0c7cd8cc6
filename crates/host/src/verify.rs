//! Judges a replay by the capture's checksums.
//!
//! When one differs, the replay is run again in fresh processes. If those disagree among themselves, the program's
//! own work is not deterministic, and no replay could match it. If they agree, the replay is wrong.
//!
//! Another driver need not give the same bytes. There, a picture passes if its signature is within a tolerance of the
//! program's, and other bytes that differ cannot be judged.

use crate::Replayer;
use framelens_query::{Check, Comparison, Failure, FrameRange, Query, Replay, Reply, ResourceId, Subject};
use serde::Serialize;
use std::path::Path;

const REPEATS: usize = 4;
/// How far the mean colour of any part of a picture may be from the program's on another driver, in levels of 255.
const TOLERANCE: u8 = 8;

#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Matches,
    /// On another driver, no picture is beyond the tolerance.
    Close,
    /// On another driver, something differs and there is no picture to judge by.
    CannotCompare,
    NothingToCompare,
    NotDeterministic,
    ReplayDiffers,
}

#[derive(Serialize, Clone, Copy, Debug, Default)]
pub struct Count {
    pub compared: u64,
    pub different: u64,
    /// Of those compared, how many differ within the tolerance.
    pub close: u64,
    /// These differ on another driver, by nobody knows how much, and do not count as compared.
    pub not_comparable: u64,
}

/// In levels of 255.
#[derive(Serialize, Clone, Copy, Debug)]
pub struct Tolerance {
    pub allowed: u8,
    pub largest: u8,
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
    /// Present if pictures from another driver were compared.
    pub tolerance: Option<Tolerance>,
}

impl Verification {
    pub fn has_passed(&self) -> bool {
        matches!(self.verdict, Verdict::Matches | Verdict::Close)
    }
}

/// The checks of one replay.
#[derive(Default)]
pub struct Tally {
    pictures: Count,
    readbacks: Count,
    first_difference: Option<Check>,
    largest_distance: Option<u8>,
}

impl Tally {
    pub fn add(&mut self, check: Check) {
        let count = if check.subject == Subject::Picture { &mut self.pictures } else { &mut self.readbacks };
        let differs = check.recorded != check.replayed;
        if let Comparison::Distance(levels) = check.comparison {
            self.largest_distance = self.largest_distance.max(Some(levels));
        }
        match check.comparison {
            _ if !differs => {}
            Comparison::Impossible => return count.not_comparable += 1,
            Comparison::Distance(..=TOLERANCE) => count.close += 1,
            Comparison::Exact | Comparison::Distance(_) => {
                count.different += 1;
                self.first_difference =
                    self.first_difference.filter(|first| first.ordinal < check.ordinal).or(Some(check));
            }
        }
        count.compared += 1;
    }

    pub fn has_difference(&self) -> bool {
        self.first_difference.is_some()
    }

    /// `frames` are those that were replayed.
    pub fn judge(self, replayer: &mut Replayer, capture: &Path, frames: FrameRange) -> Result<Verification, Failure> {
        let Tally { pictures, readbacks, .. } = self;
        let verdict = match self.first_difference {
            None if pictures.not_comparable > 0 || pictures.compared == 0 && readbacks.not_comparable > 0 => {
                Verdict::CannotCompare
            }
            None if pictures.close + readbacks.not_comparable > 0 => Verdict::Close,
            None if pictures.compared + readbacks.compared == 0 => Verdict::NothingToCompare,
            None => Verdict::Matches,
            // Another driver's rounding may differ from run to run, so a repeat would prove nothing.
            Some(first) if first.comparison != Comparison::Exact => Verdict::ReplayDiffers,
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
        let tolerance = self.largest_distance.map(|largest| Tolerance { allowed: TOLERANCE, largest });
        Ok(Verification { verdict, pictures, readbacks, first_difference, tolerance })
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
