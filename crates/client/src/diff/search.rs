//! Finds the first entry of a script whose output differs.
//!
//! The script is cut into runs that write the same outputs. These are compared after each entry that is given something
//! else, and at the run's end, which also catches what no fact shows. From a difference the search narrows down to one
//! entry, in even steps forward, since going back costs a replay.
//!
//! A target may hold different leftovers before a run. So a pixel counts only if the run has changed it on one side.
//! A still scene draws the same wrong pixel over its own leftover, though, and there the pixel's history decides. It
//! also decides among entries that moved, between whose two places nothing can be compared.

use super::contents::{Found, Reading};
use super::routine::Routine;
use super::script::{Entry, Script, Twins, changes, outputs_of};
use super::{Relation, Side};
use crate::Result;
use framelens_query::{EventId, FailureKind, Survey};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

const STEPS: usize = 16;
/// After so many entries that change in one way to no effect, more of them are left to the comparison at the run's end.
const MAX_HARMLESS: u32 = 16;
const MAX_UNUSUAL: usize = 64;

pub struct Culprit {
    /// Absent if only the frames' pictures differ.
    pub entry: Option<usize>,
    pub found: Found,
}

pub struct Search<'a, 'b> {
    sides: &'a mut [Side<'b>; 2],
    entries: &'a [Entry],
    tolerance: f64,
    /// How often an output could not be read.
    pub unread: u64,
}

/// A run, and what each of its outputs held before it on each side, once that has been needed.
struct Run {
    entries: Range<usize>,
    leftovers: Option<Vec<[Option<Reading>; 2]>>,
}

enum Verdict {
    Same,
    /// Only where the run has changed nothing.
    Stale(Found),
    Differs(Found),
}

impl<'a, 'b> Search<'a, 'b> {
    pub(super) fn new(sides: &'a mut [Side<'b>; 2], script: &'a Script, tolerance: f64) -> Self {
        Search { sides, entries: &script.entries, tolerance, unread: 0 }
    }

    fn surveys(&self) -> [&Survey; 2] {
        self.sides.each_ref().map(|side| &side.survey)
    }

    pub fn first(&mut self) -> Result<Option<Culprit>> {
        let (mut start, mut harmless) = (0, HashMap::<Vec<String>, u32>::new());
        for entries in self.entries.chunk_by(|one, next| !one.is_clear && !next.is_clear && one.outputs == next.outputs)
        {
            let mut run = Run { entries: start..start + entries.len(), leftovers: None };
            let last = entries.iter().rposition(|entry| entry.is_settled).map(|offset| start + offset);
            let mut unchecked = start;
            for (place, entry) in (start..).zip(entries).filter(|(_, entry)| entry.is_settled) {
                let is_suspect = entry.relation != Relation::Same && {
                    let changed = entry.pair().map_or(Vec::new(), |pair| changes(self.surveys(), pair));
                    let names = changed.iter().filter_map(|[a, b]| Some(a.or(*b)?.name.clone()));
                    *harmless.entry(names.collect()).and_modify(|count| *count += 1).or_insert(1) <= MAX_HARMLESS
                };
                let is_end = Some(place) == last && !(entry.is_clear && entry.relation == Relation::Same);
                if !is_suspect && !is_end {
                    continue;
                }
                match self.compare(&mut run, place)? {
                    Verdict::Differs(found) => return self.narrow(&mut run, unchecked..place + 1, found).map(Some),
                    Verdict::Stale(found) if is_end => {
                        if let Some(entry) = self.blame(run.entries.clone(), &found)? {
                            return Ok(Some(Culprit { entry: Some(entry), found }));
                        }
                    }
                    _ => unchecked = place + 1,
                }
            }
            start = run.entries.end;
        }
        Ok(None)
    }

    /// Among the entries that change as those of the neighbouring frames do not.
    pub fn first_unusual(&mut self, routine: &Routine) -> Result<Option<Culprit>> {
        let ranked = self
            .entries
            .iter()
            .enumerate()
            .filter_map(|(place, entry)| Some((routine.rank(self.surveys(), entry)?, place)));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        for (_, place) in ranked.into_iter().take(MAX_UNUSUAL) {
            match self.compare(&mut Run { entries: place..place + 1, leftovers: None }, place)? {
                Verdict::Differs(found) => return Ok(Some(Culprit { entry: Some(place), found })),
                Verdict::Stale(found) if self.blame(place..place + 1, &found)?.is_some() => {
                    return Ok(Some(Culprit { entry: Some(place), found }));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub fn pictures(&mut self) -> Result<Option<Found>> {
        let [Some(a), Some(b)] = self.sides.each_ref().map(|side| side.picture.as_ref()) else { return Ok(None) };
        let contents =
            [(0, a), (1, b)].map(|(side, step)| outputs_of(self.surveys()[side], step).first().map(|one| one.contents));
        let ([Some(own), Some(other)], at) = (contents, [a.id, b.id]) else { return Ok(None) };
        if a.result.is_some() && a.result == b.result {
            return Ok(None);
        }
        self.read(&Twins { slot: "picture".into(), contents: [own, other] }, at)
    }

    /// Gives nothing if they are the same.
    fn read(&mut self, twins: &Twins, at: [EventId; 2]) -> Result<Option<Found>> {
        let readings = [self.sides[0].read(at[0], twins.contents[0])?, self.sides[1].read(at[1], twins.contents[1])?];
        self.unread += u64::from(readings.iter().any(Option::is_none));
        let [Some(a), Some(b)] = readings else { return Ok(None) };
        let spots = a.differences(&b, self.tolerance);
        let name = match &a {
            _ if spots.is_empty() => return Ok(None),
            Reading::Image(texture) => texture.shown.resource.name.clone(),
            Reading::Buffer(_) => {
                self.sides[0].capture.resource(at[0].frame, twins.contents[0].resource())?.resource.named.name
            }
        };
        Ok(Some(Found { twins: twins.clone(), at, readings: [a, b], spots, name }))
    }

    /// The event of a side at which it has run so many steps.
    fn after(&self, side: usize, done: usize) -> Option<EventId> {
        let steps = &self.sides[side].survey.steps;
        done.checked_sub(1).map_or(steps.first()?.previous, |last| Some(steps[last].id))
    }

    fn compare(&mut self, run: &mut Run, place: usize) -> Result<Verdict> {
        let (entry, mut verdict) = (&self.entries[place], Verdict::Same);
        let results = entry.pair().filter(|_| entry.relation != Relation::Moved);
        let results = results.map(|pair| [0, 1].map(|side| self.sides[side].survey.steps[pair[side]].result));
        let [Some(a), Some(b)] = [0, 1].map(|side| self.after(side, entry.done[side])) else { return Ok(verdict) };
        if results.is_some_and(|[a, b]| a.is_some() && a == b) {
            return Ok(verdict);
        }
        for (output, twins) in entry.outputs.iter().enumerate() {
            let Some(found) = self.read(twins, [a, b])? else { continue };
            let before = &self.leftovers(run)?[output];
            let has_changed = |&(spot, _): &(u32, f32)| {
                let is_kept = |side: usize| {
                    before[side]
                        .as_ref()
                        .and_then(|old| old.unit(spot))
                        .is_some_and(|old| found.readings[side].unit(spot) == Some(old))
                };
                !(is_kept(0) && is_kept(1))
            };
            let written: Vec<_> = found.spots.iter().copied().filter(has_changed).collect();
            if !found.readings[0].is_shaped_like(&found.readings[1]) {
                return Ok(Verdict::Differs(found));
            } else if !written.is_empty() {
                return Ok(Verdict::Differs(Found { spots: written, ..found }));
            } else if matches!(verdict, Verdict::Same) {
                verdict = Verdict::Stale(found);
            }
        }
        Ok(verdict)
    }

    fn leftovers<'r>(&mut self, run: &'r mut Run) -> Result<&'r [[Option<Reading>; 2]]> {
        if run.leftovers.is_none() {
            let (entries, mut all) = (self.entries, Vec::new());
            let done = run.entries.start.checked_sub(1).map_or([0; 2], |before| entries[before].done);
            let at = [0, 1].map(|side| match entries[run.entries.end - 1].done[side] > done[side] {
                true => self.sides[side].survey.steps[done[side]].previous,
                false => self.after(side, done[side]),
            });
            for twins in entries[run.entries.start].outputs.iter() {
                let mut read =
                    |side: usize| at[side].map_or(Ok(None), |at| self.sides[side].read(at, twins.contents[side]));
                all.push([read(0)?, read(1)?]);
            }
            run.leftovers = Some(all);
        }
        Ok(run.leftovers.as_deref().unwrap_or_default())
    }

    /// The outputs are the same before the suspects, and differ after them as `found` says.
    fn narrow(&mut self, run: &mut Run, mut suspects: Range<usize>, mut found: Found) -> Result<Culprit> {
        loop {
            let stops: Vec<_> =
                (suspects.start..suspects.end - 1).filter(|&place| self.entries[place].is_settled).collect();
            if stops.is_empty() {
                let blamed = if suspects.len() > 1 { self.blame(suspects.clone(), &found)? } else { None };
                return Ok(Culprit { entry: Some(blamed.unwrap_or(suspects.end - 1)), found });
            }
            for stop in stops.chunks(stops.len().div_ceil(STEPS)).map(|step| step[step.len() - 1]) {
                if let Verdict::Differs(earlier) = self.compare(run, stop)? {
                    (suspects.end, found) = (stop + 1, earlier);
                    break;
                }
                suspects.start = stop + 1;
            }
        }
    }

    /// The likeliest of the suspects that write a pixel which differs. Nothing if none writes one.
    fn blame(&mut self, suspects: Range<usize>, found: &Found) -> Result<Option<usize>> {
        let innocence = |&place: &usize| match &self.entries[place] {
            Entry { relation: Relation::Same, .. } => (2, usize::MAX - place),
            Entry { relation: Relation::Moved, has_changes: false, .. } => (1, place),
            _ => (0, place),
        };
        let likeliest = suspects.clone().min_by_key(innocence).filter(|place| innocence(place).0 < 2);
        let (count, mut writers) = (found.spots.len(), [HashSet::new(), HashSet::new()]);
        let mut spots = vec![count / 2, 0, count - 1];
        spots.dedup();
        for spot in spots {
            let Some([x, y]) = found.pixel(found.spots[spot].0) else { return Ok(likeliest) };
            for (side, writers) in writers.iter_mut().enumerate() {
                let part = found.twins.contents[side].part().unwrap_or_default();
                match self.sides[side].capture.pixel(found.at[side], part, x, y) {
                    Ok(pixel) => writers.extend(pixel.history.iter().filter(|step| step.passed).map(|step| step.event)),
                    Err(failure) if failure.kind == FailureKind::Crashed => return Err(failure),
                    Err(_) => return Ok(likeliest),
                }
            }
            let writes = |&place: &usize| {
                let events = self.entries[place].events(self.surveys());
                events.iter().zip(&writers).any(|(event, writers)| event.is_some_and(|event| writers.contains(&event)))
            };
            if let Some(place) = suspects.clone().filter(writes).min_by_key(innocence) {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }
}
