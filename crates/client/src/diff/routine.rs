//! Tells a glitch from animation, by what changes between each of two frames and its neighbour on the far side.

use super::align::{Key, align};
use super::script::{Entry, changes};
use super::{Relation, Side};
use crate::{Capture, Result};
use framelens_query::{Fact, FactKind, Survey};
use serde_json::Value;

/// A value jumps if it moves this many times as far in a frame as it does beside these frames.
const JUMP: f64 = 20.0;

/// How far a change stands out. The first is the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    SteadyOnBothSides,
    SteadyOnOneSide,
    Jump,
}

struct Neighbour {
    /// The side that it is next to.
    side: usize,
    survey: Survey,
    /// For each step of that side.
    partners: Vec<Option<usize>>,
    has_other_events: bool,
}

pub struct Routine {
    neighbours: Vec<Neighbour>,
    frames_apart: u32,
}

pub fn neighbours(captures: [&mut Capture; 2], frames: [u32; 2]) -> Result<[Option<Survey>; 2]> {
    let mut found = [None, None];
    for (side, capture) in captures.into_iter().enumerate() {
        let frame =
            if frames[side] < frames[1 - side] { frames[side].checked_sub(1) } else { frames[side].checked_add(1) };
        if let Some(frame) = frame.filter(|&frame| capture.summary().frames.contains(frame)) {
            found[side] = Some(Side::new(capture, frame)?.survey);
        }
    }
    Ok(found)
}

/// The most that any number in a value moves.
fn movement(a: &Value, b: &Value) -> Option<f64> {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.iter().zip(b).try_fold(0.0, |most, (a, b)| Some(movement(a, b)?.max(most)))
        }
        _ => Some((a.as_f64()? - b.as_f64()?).abs()),
    }
}

fn movement_of([a, b]: [Option<&Fact>; 2]) -> Option<f64> {
    movement(&a?.value, &b?.value)
}

impl Routine {
    pub fn new(surveys: [&Survey; 2], neighbours: [Option<Survey>; 2], frames_apart: u32) -> Option<Self> {
        let neighbour = |(side, survey): (usize, Option<Survey>)| {
            let (survey, mut partners) = (survey?, vec![None; surveys[side].steps.len()]);
            let alignment = align([&Key::all_of(surveys[side]), &Key::all_of(&survey)]);
            alignment.in_order.iter().chain(&alignment.moved).for_each(|&[own, other]| partners[own] = Some(other));
            let has_other_events = partners.contains(&None) || partners.len() != survey.steps.len();
            Some(Neighbour { side, survey, partners, has_other_events })
        };
        let neighbours: Vec<_> = neighbours.into_iter().enumerate().filter_map(neighbour).collect();
        (!neighbours.is_empty()).then_some(Routine { neighbours, frames_apart })
    }

    fn steadiness(steady: usize, all: usize) -> Option<Rank> {
        (steady > 0).then_some(if steady == all { Rank::SteadyOnBothSides } else { Rank::SteadyOnOneSide })
    }

    /// The facts of two steps that change in a way that stands out.
    pub fn unusual<'a>(&self, surveys: [&'a Survey; 2], pair: [usize; 2]) -> Vec<(Rank, FactKind, &'a str)> {
        let beside = self.neighbours.iter().filter_map(|Neighbour { side, survey, partners, .. }| {
            Some(changes([surveys[*side], survey], [pair[*side], partners[pair[*side]]?]))
        });
        let beside: Vec<_> = beside.collect();
        let rank = |change: [Option<&'a Fact>; 2]| {
            let Fact { kind, name, .. } = change[0].or(change[1])?;
            let is_it = |other: &&[Option<&Fact>; 2]| {
                other[0].or(other[1]).is_some_and(|other| (other.kind, &other.name) == (*kind, name))
            };
            let usual: Vec<_> = beside.iter().filter_map(|changes| changes.iter().find(is_it)).collect();
            let least = usual.iter().filter_map(|&&change| movement_of(change)).reduce(f64::min);
            let jumps = least
                .zip(movement_of(change))
                .is_some_and(|(least, own)| own > JUMP * least * f64::from(self.frames_apart));
            let rank = Self::steadiness(beside.len() - usual.len(), beside.len()).or(jumps.then_some(Rank::Jump))?;
            Some((rank, *kind, name.as_str()))
        };
        changes(surveys, pair).into_iter().filter_map(rank).collect()
    }

    /// Nothing if the entry changes as the neighbours do.
    pub fn rank(&self, surveys: [&Survey; 2], entry: &Entry) -> Option<Rank> {
        match (entry.relation, entry.pair()) {
            (Relation::Same, _) => None,
            (_, Some(pair)) => self.unusual(surveys, pair).into_iter().map(|(rank, ..)| rank).min(),
            (_, None) => Self::steadiness(
                self.neighbours.iter().filter(|one| !one.has_other_events).count(),
                self.neighbours.len(),
            ),
        }
    }
}
