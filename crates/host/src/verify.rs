//! Judges a replay by the capture's checksums.
//!
//! When one differs, the replay is run again in fresh processes. If those disagree among themselves, the program's
//! own work is not deterministic, and no replay could match it. If they agree, the replay is wrong.
//!
//! Another driver need not give the same bytes. There, a picture passes if its signature is within a tolerance of the
//! program's, and other bytes that differ cannot be judged.

use crate::Replayer;
use framelens_query::{Check, Comparison, Failure, FrameRange, Query, Replay, Reply, ResourceId, Subject};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

const REPEATS: usize = 4;
/// How far the mean colour of any part of a picture may be from the program's on another driver, in levels of 255.
const TOLERANCE: u8 = 8;

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, Default)]
pub struct Count {
    pub compared: u64,
    pub different: u64,
    /// Of those compared, how many differ within the tolerance.
    pub close: u64,
    /// These differ on another driver, by nobody knows how much, and do not count as compared.
    pub not_comparable: u64,
}

/// In levels of 255.
#[derive(Serialize, JsonSchema, Clone, Copy, Debug)]
pub struct Tolerance {
    pub allowed: u8,
    pub largest: u8,
}

#[derive(Serialize, JsonSchema, Clone, Copy, Debug)]
pub struct Difference {
    /// Absent after the last frame.
    pub frame: Option<u32>,
    pub subject: Subject,
    pub resource: ResourceId,
}

#[derive(Serialize, JsonSchema, Debug)]
pub struct Verification {
    pub verdict: Verdict,
    pub pictures: Count,
    pub readbacks: Count,
    pub first_difference: Option<Difference>,
    /// Present if pictures from another driver were compared.
    pub tolerance: Option<Tolerance>,
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Verification {
    /// The verdict in sentences.
    pub fn explain(&self, frames: FrameRange) -> Vec<String> {
        let Verification { verdict, pictures, readbacks, first_difference, tolerance } = self;
        let compared = [counted(pictures.compared, "picture"), counted(readbacks.compared, "readback")];
        let distance = tolerance.map_or(String::new(), |tolerance| {
        format!(
            "on this other driver, the mean colour of a part of a picture is up to {} of 255 levels from the program's; the tolerance is {}",
            tolerance.largest, tolerance.allowed
        )
    });
        let unjudged =
            [(pictures, "picture"), (readbacks, "readback")].into_iter().filter(|(count, _)| count.not_comparable > 0);
        let unjudged = unjudged.map(|(count, what)| {
            format!(
                "cannot compare {}: the bytes differ, and the capture has only their checksum",
                counted(count.not_comparable, what)
            )
        });
        let Some(first) = first_difference else {
            let summary = match verdict {
                Verdict::Matches => {
                    format!("verified {frames}: {} and {} match the program's", compared[0], compared[1])
                }
                Verdict::Close => format!("verified {frames} within a tolerance: {} compared", compared[0]),
                Verdict::CannotCompare => format!("not verified: {frames} cannot be judged on another driver"),
                _ => format!(
                    "not verified: there is nothing to compare in {frames}, because the program showed and read back nothing, or was recorded with --no-checksums"
                ),
            };
            return [summary]
                .into_iter()
                .chain((*verdict == Verdict::Close).then_some(distance))
                .chain(unjudged)
                .collect();
        };
        let place =
            first.frame.map_or(format!("the work after frame {}", frames.last), |frame| format!("frame {frame}"));
        let what = match first.subject {
            Subject::Picture => format!("its picture (image {})", first.resource),
            Subject::Answers => "the errors and statuses that the driver reported".into(),
            Subject::Readback => format!("what the program read back (from object {})", first.resource),
        };
        let cause = match verdict {
            Verdict::NotDeterministic => {
                "the program is not deterministic: replays of the same calls differ from each other there"
            }
            _ if tolerance.is_some() => &distance,
            _ => "the replay is wrong, or this driver computes differently: every replay gives the same other result",
        };
        let totals =
            format!("{} of {} and {} of {} differ", pictures.different, compared[0], readbacks.different, compared[1]);
        let summary = format!("not verified: {place} is the first to differ, in {what}");
        [summary, cause.into(), totals].into_iter().chain(unjudged).collect()
    }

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
