//! Looks for faults and waste in a frame, one kind to a file.

mod binds;
mod idle_draws;
mod mips;
mod nans;
mod overdraw;
mod unread;
mod unwritten;

use crate::flow::Flow;
use crate::measure::{difference, experiment, optional};
use crate::{Laboratory, Result};
use framelens_query::*;
use std::collections::HashMap;

struct Adviser<'a> {
    lab: &'a mut dyn Laboratory,
    flow: &'a Flow,
    /// Of each draw and dispatch, where the driver gives them.
    counts: HashMap<EventId, Counts>,
}

type Search = fn(&mut Adviser) -> Result<Vec<Finding>>;

const SEARCHES: [(&str, Search); 7] = [
    ("NaNs", nans::find),
    ("Reads of unwritten images", unwritten::find),
    ("Draws that touch no pixel", idle_draws::find),
    ("Unread targets", unread::find),
    ("Redundant binds", binds::find),
    ("Layers of overdraw", overdraw::find),
    ("Textures without mips", mips::find),
];
/// Timing takes seconds for each.
const MAX_TIMED: usize = 8;

pub fn of(lab: &mut dyn Laboratory, frame: u32, rounds: Option<u32>) -> Result<Advice> {
    if !lab.edits().is_empty() {
        return Err(
            FailureKind::BadRequest.because("advice is about the frame as it was recorded, so it takes no edits")
        );
    }
    let advice = search(lab, frame, rounds);
    let restored = lab.set_edits(&[]);
    advice.and_then(|advice| restored.map(|()| advice))
}

fn search(lab: &mut dyn Laboratory, frame: u32, rounds: Option<u32>) -> Result<Advice> {
    let (flow, mut notes, mut findings) = (Flow::of(lab)?, Vec::new(), Vec::new());
    if flow.uses.is_empty() {
        return Ok(Advice { frame, findings, notes });
    }
    // A machine that cannot replay must fail, and not find nothing.
    lab.clock()?;
    let work = optional(lab.count(), "Draws were not counted", &mut notes)?.unwrap_or_default();
    let counts: HashMap<_, _> = work.into_iter().map(|work| (work.event, work.counts)).collect();
    let is_uncounted = |event: &&Event| counts.get(&event.id).is_none_or(|counts| counts.samples_passed.is_none());
    let uncounted = flow.events.iter().filter(|event| event.kind == EventKind::Draw).filter(is_uncounted).count();
    if uncounted > 0 {
        notes.push(format!("The samples of {} could not be counted, so waste there is not seen.", draws(uncounted)));
    }
    let mut adviser = Adviser { lab, flow: &flow, counts };
    for (place, (what, search)) in SEARCHES.into_iter().enumerate() {
        adviser.lab.progress(place as f32 / SEARCHES.len() as f32)?;
        let found = optional(search(&mut adviser), &format!("{what} were not looked for"), &mut notes)?;
        adviser.lab.set_edits(&[])?;
        findings.extend(found.unwrap_or_default());
    }
    let mut timed: Vec<_> = findings.iter_mut().filter(|finding| finding.edit.is_some() && rounds != Some(0)).collect();
    if timed.len() > MAX_TIMED {
        notes.push(format!("Only the first {MAX_TIMED} gains were measured; `experiment` measures any edit."));
        timed.truncate(MAX_TIMED);
    }
    for finding in timed {
        let run = experiment::run(lab, finding.edit.as_slice(), rounds);
        if let Some((experiment, _)) = optional(run, "A gain was not measured", &mut notes)? {
            finding.gain = experiment.time;
            notes.extend(experiment.notes.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
        }
    }
    Ok(Advice { frame, findings, notes })
}

fn draws(count: usize) -> String {
    format!("{count} draw{}", if count == 1 { "" } else { "s" })
}

fn finding(
    kind: FindingKind,
    events: Vec<EventId>,
    summary: String,
    evidence: String,
    figures: &[(&str, f64)],
) -> Finding {
    let figures = figures.iter().map(|&(name, figure)| (name.into(), figure)).collect();
    Finding { kind, events, resource: None, summary, evidence, figures, edit: None, gain: None }
}

impl Adviser<'_> {
    fn samples(&self, at: EventId) -> Option<u64> {
        self.counts.get(&at)?.samples_passed
    }

    fn name(&self, id: ResourceId) -> String {
        self.flow.named(id).map_or(format!("image {id}"), |named| named.name)
    }

    /// Whether a draw has a colour target that its masks let it write.
    fn writes_colour(&mut self, at: EventId) -> Result<bool> {
        let has_target = self.flow.uses_at(at).iter().any(|(_, one)| one.writes && one.role == Role::ColourTarget);
        let is_open = |graphics: Graphics| graphics.blends.iter().any(|blend| !blend.write_mask.is_empty());
        Ok(has_target && self.lab.state(at)?.graphics.is_none_or(is_open))
    }

    /// The edit that leaves some events out, unless the picture is then another.
    fn harmless_removal(&mut self, events: &[EventId]) -> Result<Option<Edit>> {
        let events = events.iter().map(|&event| event.into()).collect();
        let edit = Edit { change: Alteration::Disable { events }, only: Vec::new() };
        if self.lab.picture()?.is_none() {
            return Ok(Some(edit));
        }
        let change = difference::of(self.lab, std::slice::from_ref(&edit));
        self.lab.set_edits(&[])?;
        Ok((change?.0.changed_pixels == 0).then_some(edit))
    }
}
