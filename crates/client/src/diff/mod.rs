//! Finds the first event whose output differs between two frames, and why.
//!
//! Each side is surveyed once, in its own replay process. `align` pairs the events by what they are given, `search`
//! reads their outputs to find the first that differs, and `causes` lists what differs in what that one is given.

mod align;
mod causes;
mod contents;
mod frames;
mod report;
mod routine;
mod script;
mod search;

pub(crate) use contents::side_by_side;
pub use report::*;

use crate::{Capture, Result};
use framelens_query::*;
use routine::Routine;
use schemars::JsonSchema;
use script::Script;
use search::{Culprit, Search};
use serde::Deserialize;

const MAX_PAIRINGS: usize = 1000;

#[derive(Deserialize, JsonSchema, Clone, Copy, Debug, Default)]
#[serde(default)]
#[schemars(rename = "DiffOptions")]
pub struct Options {
    /// By default, each frame that both captures have, up to the first that differs.
    pub frame: Option<u32>,
    /// The second side's frame, if it is another.
    pub against: Option<u32>,
    /// The largest difference in a channel that counts as none. Colours run from 0 to 1.
    pub tolerance: f64,
    /// In two frames of one capture, do not pass over what changes in every frame.
    pub exact: bool,
}

pub struct Comparison {
    pub diff: Diff,
    /// A PNG of three equal parts: the first side's output, the second's, and their difference.
    pub picture: Option<Vec<u8>>,
}

/// A capture, and the survey of one of its frames.
struct Side<'a> {
    capture: &'a mut Capture,
    frame: u32,
    survey: Survey,
    /// It is not among the survey's steps.
    picture: Option<SurveyStep>,
}

impl<'a> Side<'a> {
    fn new(capture: &'a mut Capture, frame: u32) -> Result<Self> {
        let mut survey = capture.survey(frame, None)?;
        let picture = survey.steps.pop_if(|step| step.kind == EventKind::Present);
        Ok(Side { capture, frame, survey, picture })
    }
}

/// For two frames of one capture, or one capture on two devices, open it twice.
pub fn compare(a: &mut Capture, b: &mut Capture, options: Options) -> Result<Comparison> {
    if !(options.tolerance >= 0.0 && options.tolerance.is_finite()) {
        return Err(
            FailureKind::BadRequest.because(format!("the tolerance must be 0 or more, not {}", options.tolerance))
        );
    }
    match (options.frame, options.against) {
        (Some(frame), against) => frames::compare_one([a, b], [frame, against.unwrap_or(frame)], options),
        (None, Some(against)) => {
            let first = a.summary().frames.first;
            frames::compare_one([a, b], [first, against], options)
        }
        (None, None) => frames::compare_all([a, b], options),
    }
}

fn is_one_file(a: &Capture, b: &Capture) -> bool {
    a.path().canonicalize().is_ok_and(|a| b.path().canonicalize().is_ok_and(|b| a == b))
}

fn compare_frames([a, b]: [&mut Capture; 2], frames: [u32; 2], options: Options) -> Result<Comparison> {
    for (capture, frame) in [(&a, frames[0]), (&b, frames[1])] {
        let (held, path) = (capture.summary().frames, capture.path().display());
        if !held.contains(frame) {
            return Err(
                FailureKind::BadRequest.because(format!("there is no frame {frame} in {path}, which has {held}"))
            );
        }
    }
    let has_routine = !options.exact && frames[0] != frames[1] && is_one_file(a, b);
    let neighbours = if has_routine { routine::neighbours([&mut *a, &mut *b], frames)? } else { [None, None] };
    let mut sides = [Side::new(a, frames[0])?, Side::new(b, frames[1])?];
    let surveys = sides.each_ref().map(|side| &side.survey);
    let (script, routine) = (Script::new(surveys), Routine::new(surveys, neighbours, frames[0].abs_diff(frames[1])));
    let mut pairings = script.pairings(surveys);
    let (all, mut notes) = (pairings.len() as u64, Vec::new());
    pairings.retain(|pairing| pairing.relation != Relation::Same);
    let unlike = pairings.len() as u64;
    pairings.truncate(MAX_PAIRINGS);

    let mut search = Search::new(&mut sides, &script, options.tolerance);
    let unusual = routine.as_ref().map_or(Ok(None), |routine| search.first_unusual(routine))?;
    let is_routine = routine.is_some() && unusual.is_none();
    let culprit = if unusual.is_some() { unusual } else { search.first()? };
    let pictures = search.pictures()?;
    if search.unread > 0 {
        notes.push(format!("Outputs that could not be read were passed over {} times.", search.unread));
        // A link that has dropped refuses every read, which must not pass for agreement.
        sides.iter_mut().try_for_each(|side| side.capture.resources(side.frame).map(drop))?;
    }
    let picture = pictures.as_ref().map(|found| found.change());
    let (mut first_difference, mut file) = (None, None);
    if let Some(culprit) = culprit.or(pictures.map(|found| Culprit { entry: None, found })) {
        file = culprit.found.picture()?;
        let difference =
            causes::explain(&mut sides, &script, &culprit, routine.as_ref(), options.tolerance, &mut notes)?;
        first_difference = Some(Difference { routine: is_routine, ..difference });
    }
    if has_routine && routine.is_none() {
        notes.push("The capture has no frames beside these, so animation cannot be told from a glitch.".into());
    }
    let frames = frames.map(|frame| FrameRange { first: frame, last: frame }).into();
    let (same, unexplained) = (all - unlike, None);
    let diff = Diff { frames, first_difference, unexplained, picture, same, unlike, alignment: pairings, notes };
    Ok(Comparison { diff, picture: file })
}
