//! The views that run a frame again and again, or ask a compiler about it.

mod bottleneck;
mod costs;
mod counts;
mod csv;
pub(crate) mod difference;
pub(crate) mod experiment;
mod profile;
mod runs;
mod selection;
mod statistics;
mod trace;

use crate::{Laboratory, Result};
use framelens_query::*;

/// Whether [`measure`] answers the view, and not [`crate::Views`].
pub fn is_measurement(view: &View) -> bool {
    matches!(view, View::Profile { .. } | View::Listing { .. } | View::Compile { .. } | View::Experiment { .. })
        || matches!(view, View::Advice { .. } | View::Survey { .. })
}

/// The answer, and its attachment. The laboratory is left with the edits that it had.
pub fn measure(lab: &mut dyn Laboratory, view: View) -> Result<(Answer, Vec<u8>)> {
    Ok(match view {
        View::Profile { frame, repeats, selection, counters, cost, format } => {
            let profile = profile::of(lab, repeats, &selection, &counters, &cost)?;
            let file = match format {
                ProfileFormat::Table => Vec::new(),
                ProfileFormat::Csv => csv::of(&profile),
                ProfileFormat::Trace => trace::of(&profile, frame),
            };
            (Answer::Profile(Box::new(profile)), file)
        }
        View::Listing { id, stage, cost, .. } => (Answer::Listing(lab.listing(id, stage, &cost)?), Vec::new()),
        View::Compile { id, source, .. } => (Answer::Compile(lab.compile(id, &source)?), Vec::new()),
        View::Experiment { rounds, .. } => {
            let edits = lab.edits();
            let outcome = experiment::run(lab, &edits, rounds);
            let restored = lab.set_edits(&edits);
            let (experiment, difference) = outcome?;
            restored?;
            (Answer::Experiment(Box::new(experiment)), difference)
        }
        View::Advice { frame, rounds } => (Answer::Advice(crate::advice::of(lab, frame, rounds)?), Vec::new()),
        View::Survey { only, .. } => (Answer::Survey(crate::survey::of(lab, only)?), Vec::new()),
        _ => return Err(FailureKind::BadRequest.because("this view is not a measurement")),
    })
}

/// An event, with all that it holds.
fn span_of(event: &Event) -> EventRange {
    EventRange { last: event.end.unwrap_or(event.id).number, ..event.id.into() }
}

fn caveat(clock: &Clock) -> Option<String> {
    let why = match clock.architecture {
        Architecture::Immediate => return None,
        Architecture::TileBased => "shades a whole pass tile by tile, so a part of a pass has no time of its own",
        Architecture::Software => "is a software driver, whose times say little about a GPU's",
    };
    Some(format!("{} {why}.", clock.device))
}

/// Turns what the driver cannot do into a note, for a part of an answer that the rest can do without.
pub(crate) fn optional<T>(part: Result<T>, missing: &str, notes: &mut Vec<String>) -> Result<Option<T>> {
    match part {
        Err(Failure { kind: FailureKind::Unsupported, message }) => {
            notes.push(format!("{missing}: {message}."));
            Ok(None)
        }
        other => other.map(Some),
    }
}
