//! Two aligned frames as one list, with the outputs that can be compared after each entry.

use super::align::{Alignment, Key, align};
use super::{Pairing, Relation};
use framelens_query::{Contents, EventId, EventKind, Fact, Output, ResourceId, Survey, SurveyStep};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The same output on both sides.
#[derive(Clone, Debug, PartialEq)]
pub struct Twins {
    pub slot: String,
    pub contents: [Contents; 2],
}

/// An event of one side or of both. One that moved has an entry at each of its places.
pub struct Entry {
    pub relation: Relation,
    /// Places among the surveys' steps.
    pub steps: [Option<usize>; 2],
    /// Whether the two are given different things.
    pub has_changes: bool,
    /// How many steps each side has run after it.
    pub done: [usize; 2],
    pub outputs: Rc<[Twins]>,
    pub is_clear: bool,
    /// No event that writes its outputs has run on one side and is still to come on the other.
    pub is_settled: bool,
}

pub struct Script {
    pub entries: Vec<Entry>,
}

pub fn outputs_of<'a>(survey: &'a Survey, step: &SurveyStep) -> &'a [Output] {
    &survey.outputs[step.outputs as usize]
}

/// The facts that differ between two steps, each as both sides have it.
pub fn changes(surveys: [&Survey; 2], steps: [usize; 2]) -> Vec<[Option<&Fact>; 2]> {
    let bundles = |side: usize| {
        surveys[side].steps[steps[side]].bundles.iter().map(move |&place| &surveys[side].bundles[place as usize])
    };
    let [own, others] = [0, 1].map(|side| {
        let unshared = bundles(side).filter(|own| bundles(1 - side).all(|other| other.checksum != own.checksum));
        let mut seen = HashSet::new();
        unshared
            .flat_map(|bundle| &bundle.facts)
            .filter(|fact| seen.insert((fact.kind, &fact.name)))
            .collect::<Vec<_>>()
    });
    let mut unpaired: HashMap<_, _> = others.iter().map(|&fact| ((fact.kind, &fact.name), fact)).collect();
    let mut found: Vec<_> =
        own.into_iter().map(|fact| [Some(fact), unpaired.remove(&(fact.kind, &fact.name))]).collect();
    found.retain(|[own, other]| own.map(|fact| fact.checksum) != other.map(|fact| fact.checksum));
    found.extend(
        others
            .into_iter()
            .filter(|fact| unpaired.contains_key(&(fact.kind, &fact.name)))
            .map(|fact| [None, Some(fact)]),
    );
    found
}

fn by_slot(surveys: [&Survey; 2], lists: [u32; 2]) -> Rc<[Twins]> {
    let [own, others] = [0, 1].map(|side| &surveys[side].outputs[lists[side] as usize]);
    let others: HashMap<_, _> = others.iter().map(|other| (&other.slot, other.contents)).collect();
    let twins =
        |one: &Output| Some(Twins { slot: one.slot.clone(), contents: [one.contents, *others.get(&one.slot)?] });
    own.iter().filter_map(twins).collect()
}

impl Script {
    pub fn new(surveys: [&Survey; 2]) -> Self {
        let keys = surveys.map(Key::all_of);
        let Alignment { in_order, moved } = align([&keys[0], &keys[1]]);
        let step = |side: usize, place: usize| &surveys[side].steps[place];
        let lists = |pair: [usize; 2]| [0, 1].map(|side| step(side, pair[side]).outputs);
        // An output of one side stands for the one that the first paired event to write it has on the other.
        let (mut paired, mut counterparts) = (HashMap::new(), [HashMap::new(), HashMap::new()]);
        for &pair in in_order.iter().chain(&moved) {
            paired.entry(lists(pair)).or_insert_with_key(|&lists| {
                let twins = by_slot(surveys, lists);
                for (one, side) in twins.iter().flat_map(|one| [(one, 0), (one, 1)]) {
                    counterparts[side].entry(one.contents[side]).or_insert(one.contents);
                }
                twins
            });
        }
        let mut alone = HashMap::new();
        let mut outputs_alone = |side: usize, place: usize| {
            let twins = |one: &Output| {
                Some(Twins { slot: one.slot.clone(), contents: *counterparts[side].get(&one.contents)? })
            };
            let list = || outputs_of(surveys[side], step(side, place)).iter().filter_map(twins).collect::<Rc<[_]>>();
            Rc::clone(alone.entry((side, step(side, place).outputs)).or_insert_with(list))
        };
        let moves = [0, 1].map(|side| moved.iter().map(|&pair| (pair[side], pair)).collect::<HashMap<_, _>>());
        let (mut entries, mut done, mut open) = (Vec::new(), [0, 0], HashMap::<ResourceId, usize>::new());
        let differ = |[a, b]: [usize; 2]| keys[0][a].facts != keys[1][b].facts;
        let is_clear = |side, place| matches!(step(side, place).kind, EventKind::Clear | EventKind::BeginPass);
        let is_settled = |open: &HashMap<ResourceId, usize>, outputs: &[Twins]| {
            outputs.iter().all(|one| open.get(&one.contents[0].resource()).is_none_or(|&count| count == 0))
        };
        let ends = surveys.map(|survey| survey.steps.len());
        for &next in in_order.iter().chain([&ends]) {
            for (side, place) in
                [0, 1].map(|side| (done[side]..next[side]).map(move |place| (side, place))).into_iter().flatten()
            {
                let (pair, outputs, mut steps) =
                    (moves[side].get(&place).copied(), outputs_alone(side, place), [None; 2]);
                (steps[side], done[side]) = (Some(place), place + 1);
                if let Some(pair) = pair {
                    for one in outputs_of(surveys[0], step(0, pair[0])) {
                        let count = open.entry(one.contents.resource()).or_default();
                        if done[1 - side] > pair[1 - side] { *count -= 1 } else { *count += 1 }
                    }
                }
                entries.push(Entry {
                    relation: pair.map_or([Relation::OnlyInA, Relation::OnlyInB][side], |_| Relation::Moved),
                    steps: pair.map_or(steps, |pair| pair.map(Some)),
                    has_changes: pair.is_some_and(differ),
                    done,
                    is_clear: is_clear(side, place),
                    is_settled: is_settled(&open, &outputs),
                    outputs,
                });
            }
            if next != ends {
                let outputs = Rc::clone(&paired[&lists(next)]);
                done = next.map(|place| place + 1);
                entries.push(Entry {
                    relation: if differ(next) { Relation::Changed } else { Relation::Same },
                    steps: next.map(Some),
                    has_changes: differ(next),
                    done,
                    is_clear: is_clear(0, next[0]),
                    is_settled: is_settled(&open, &outputs),
                    outputs,
                });
            }
        }
        Script { entries }
    }

    /// Each event once.
    pub fn pairings(&self, surveys: [&Survey; 2]) -> Vec<Pairing> {
        let mut seen = HashSet::new();
        let once = self.entries.iter().filter(|entry| entry.relation != Relation::Moved || seen.insert(entry.steps));
        let pairing = |entry: &Entry| {
            let [a, b] = entry.events(surveys);
            Pairing { a, b, relation: entry.relation }
        };
        once.map(pairing).collect()
    }
}

impl Entry {
    pub fn events(&self, surveys: [&Survey; 2]) -> [Option<EventId>; 2] {
        [0, 1].map(|side| self.steps[side].map(|place| surveys[side].steps[place].id))
    }

    pub fn pair(&self) -> Option<[usize; 2]> {
        Some([self.steps[0]?, self.steps[1]?])
    }
}
