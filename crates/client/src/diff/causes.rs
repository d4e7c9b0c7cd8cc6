//! Says what differs at the event that the search has found.

use super::routine::Routine;
use super::script::{Script, changes};
use super::search::Culprit;
use super::{Cause, Difference, Relation, Side};
use crate::Result;
use framelens_query::*;
use serde_json::Value;
use std::collections::HashSet;

const MAX_CAUSES: usize = 64;
/// Of contents, which must be read to be described.
const MAX_READ: usize = 8;
const MAX_LINES: usize = 8;

fn bare(kind: FactKind, name: &str, [a, b]: [Value; 2]) -> Cause {
    Cause { kind, name: name.into(), a, b, details: Vec::new(), routine: false }
}

pub(super) fn explain(
    sides: &mut [Side; 2],
    script: &Script,
    Culprit { entry, found }: &Culprit,
    routine: Option<&Routine>,
    tolerance: f64,
    notes: &mut Vec<String>,
) -> Result<Difference> {
    let (entry, surveys) = (entry.map(|entry| &script.entries[entry]), sides.each_ref().map(|side| &side.survey));
    let (relation, events) =
        entry.map_or((Relation::Same, found.at.map(Some)), |entry| (entry.relation, entry.events(surveys)));
    let pair = entry.and_then(|entry| entry.pair());
    let unusual = routine.zip(pair).map(|(routine, pair)| {
        routine.unusual(surveys, pair).into_iter().map(|(_, kind, name)| (kind, name.to_owned())).collect::<Vec<_>>()
    });
    let at = [0, 1].map(|side| events[side].unwrap_or(found.at[side]));
    let ids = events.map(|event| event.map_or(Value::Null, |event| event.to_string().into()));
    let moved = pair.filter(|_| relation == Relation::Moved);
    let order = moved.map(|pair| Cause {
        details: predecessors(script, surveys, pair),
        ..bare(FactKind::Order, "event", ids.clone())
    });
    let mut causes = match (entry, pair) {
        (None, _) => {
            vec![bare(FactKind::Target, "picture before the frame", [0, 1].map(|_| found.name.as_str().into()))]
        }
        (_, None) => vec![bare(FactKind::Missing, "event", ids)],
        _ => differing_facts(sides, at, tolerance, relation == Relation::Moved)?,
    };
    for cause in &mut causes {
        let is_it = |(kind, name): &(FactKind, String)| {
            *kind == cause.kind
                && cause.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', ' ']))
        };
        cause.routine = unusual.as_ref().is_some_and(|unusual| !unusual.iter().any(is_it));
    }
    causes.extend(order);
    causes.sort_by_key(|cause| (cause.routine, cause.kind));
    if causes.len() > MAX_CAUSES {
        notes.push(format!("Only the first {MAX_CAUSES} of {} causes are listed.", causes.len()));
        causes.truncate(MAX_CAUSES);
    } else if causes.is_empty() {
        notes.push(
            "The two events are given the same. So the drivers compute differently, the work is not deterministic, or \
             it reads memory by address. A tolerance passes over small differences."
                .into(),
        );
    }
    let side = usize::from(events[0].is_none());
    let (event, mut groups) = (sides[side].capture.call(at[side])?.event, Vec::new());
    let mut parent = event.parent;
    while let Some(holder) = parent.map(|at| sides[side].capture.call(at)).transpose()? {
        parent = holder.event.parent;
        groups.extend(holder.event.label);
    }
    groups.reverse();
    Ok(Difference { a: at[0], b: at[1], relation, event, groups, output: found.change(), causes, routine: false })
}

/// What an event that moved follows on each side.
fn predecessors(script: &Script, surveys: [&Survey; 2], pair: [usize; 2]) -> Vec<String> {
    let describe = |(side, [own, other]): (usize, [&str; 2])| {
        let before = Some(pair[side].checked_sub(1)?);
        let events = script.entries.iter().find(|entry| entry.steps[side] == before)?.events(surveys);
        let there = events[1 - side].map_or("not".into(), |event| event.to_string());
        Some(format!("in {own} it follows {}, which is {there} in {other}", events[side]?))
    };
    [["A", "B"], ["B", "A"]].into_iter().enumerate().filter_map(describe).collect()
}

fn differing_facts(sides: &mut [Side; 2], at: [EventId; 2], tolerance: f64, has_moved: bool) -> Result<Vec<Cause>> {
    let [a, b] =
        [sides[0].capture.survey(at[0].frame, Some(at[0]))?, sides[1].capture.survey(at[1].frame, Some(at[1]))?];
    let before = [&a, &b].map(|survey| survey.steps.first().and_then(|step| step.previous));
    let mut changed = changes([&a, &b], [0, 0]);
    let is_leftover = |facts: &[Option<&Fact>; 2]| {
        facts.iter().flatten().any(|fact| fact.kind == FactKind::Target && fact.source.is_some())
    };
    changed.sort_by_key(is_leftover);
    let (mut causes, mut described) = (Vec::new(), HashSet::new());
    for facts in changed {
        let Some(fact) = facts[0].or(facts[1]) else { continue };
        let mut cause =
            bare(fact.kind, &fact.name, facts.map(|fact| fact.map_or(Value::Null, |fact| fact.value.clone())));
        match facts.map(|fact| fact?.source) {
            // Most draws cover what their targets held, so that is blamed only for want of anything else.
            _ if is_leftover(&facts) && (has_moved || !causes.is_empty()) => break,
            [Some(FactSource::Shader(own)), Some(FactSource::Shader(other))] => {
                cause.details = differing_lines(sides, [own, other], from_word(&fact.name.replace(' ', "_")).ok())?
            }
            [Some(FactSource::Contents(own)), Some(FactSource::Contents(other))] => {
                let (resources, read_at) =
                    ([own.resource(), other.resource()], if is_leftover(&facts) { before } else { at.map(Some) });
                if described.contains(&resources) {
                    continue;
                } else if let ([Some(a), Some(b)], true) = (read_at, described.len() < MAX_READ) {
                    let Some(details) = differing_contents(sides, [a, b], [own, other], tolerance)? else { continue };
                    cause.details = details;
                }
                described.insert(resources);
            }
            _ => {}
        }
        causes.push(cause);
    }
    Ok(causes)
}

/// Nothing if they are the same within the tolerance.
fn differing_contents(
    sides: &mut [Side; 2],
    at: [EventId; 2],
    contents: [Contents; 2],
    tolerance: f64,
) -> Result<Option<Vec<String>>> {
    let readings = [sides[0].read(at[0], contents[0])?, sides[1].read(at[1], contents[1])?];
    let [Some(a), Some(b)] = readings else { return Ok(Some(vec!["one side has nothing there to read".into()])) };
    let (spots, noun) = (a.differences(&b, tolerance), if contents[0].part().is_some() { "texels" } else { "words" });
    if spots.is_empty() && a.units() == b.units() {
        return Ok(None);
    }
    let largest = spots.iter().map(|spot| spot.1).fold(0.0, f32::max);
    let mut details = vec![match a.is_shaped_like(&b) && a.units() == b.units() {
        true if largest.is_finite() => format!("{} of {} {noun} differ, by up to {largest}", spots.len(), a.units()),
        true => format!("{} of {} {noun} differ", spots.len(), a.units()),
        false => format!("the sizes differ: {} and {} {noun}", a.units(), b.units()),
    }];
    for (side, letter) in ["A", "B"].into_iter().enumerate() {
        let uses = sides[side].capture.resource(at[side].frame, contents[side].resource())?.uses;
        let writer = uses.iter().rfind(|one| one.writes && one.event <= at[side]);
        details.extend(writer.map(|one| format!("in {letter} it was last written by {}", one.event)));
    }
    Ok(Some(details))
}

/// The first lines that each side has and the other lacks.
fn differing_lines(sides: &mut [Side; 2], ids: [ShaderId; 2], stage: Option<Stage>) -> Result<Vec<String>> {
    let mut texts = [String::new(), String::new()];
    for (side, text) in texts.iter_mut().enumerate() {
        match sides[side].capture.shader(sides[side].frame, ids[side], stage) {
            Ok(shader) => *text = shader.files.into_iter().map(|file| file.text + "\n").collect(),
            Err(failure) if failure.kind == FailureKind::Crashed => return Err(failure),
            Err(failure) => return Ok(vec![failure.message]),
        }
    }
    let own_lines = |(side, sign): (usize, char)| {
        let others: HashSet<_> = texts[1 - side].lines().map(str::trim).collect();
        let own = texts[side].lines().map(str::trim).zip(1..).filter(move |(line, _)| !others.contains(line));
        own.take(MAX_LINES)
            .map(move |(line, number)| format!("{sign} {number}: {}", &line[..line.floor_char_boundary(200)]))
    };
    Ok([(0, '-'), (1, '+')].into_iter().flat_map(own_lines).collect())
}
