//! Pairs the events of two frames, in time close to linear.
//!
//! Events that are given exactly the same are paired first, wherever they are, and then those whose identity is unique.
//! The longest chain of these pairs that is in order on both sides is the spine; the other pairs have moved. In each
//! gap of the spine, a bundle of facts that one event alone has on each side pairs them, and that splits the gap again.
//! What is left has nothing to tell it apart, and is aligned for the most shared bundles, near the diagonal.

use framelens_query::{EventKind, Survey};
use std::collections::{BTreeMap, HashMap};

/// How far from the diagonal a gap's best alignment is looked for, and how many cells that may take for each event.
const BAND: usize = 32;
const CELLS_PER_EVENT: usize = 256;
const DEEPEST: u32 = 8;

#[derive(Clone, Debug)]
pub struct Key {
    pub kind: EventKind,
    pub identity: u64,
    /// Checksums, in rising order.
    pub bundles: Vec<u64>,
    /// Of the kind and all the bundles.
    pub facts: u64,
}

impl Key {
    pub fn new(kind: EventKind, identity: u64, mut bundles: Vec<u64>) -> Self {
        bundles.sort_unstable();
        let facts = bundles
            .iter()
            .fold(kind as u64, |sum, bundle| (sum.rotate_left(23) ^ bundle).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Key { kind, identity, bundles, facts }
    }

    pub fn all_of(survey: &Survey) -> Vec<Key> {
        let checksums = |places: &[u32]| places.iter().map(|&place| survey.bundles[place as usize].checksum).collect();
        survey.steps.iter().map(|step| Key::new(step.kind, step.identity, checksums(&step.bundles))).collect()
    }

    fn exact(&self) -> u64 {
        self.facts ^ self.identity
    }

    /// Nothing if they cannot be one event.
    fn likeness(&self, other: &Key) -> Option<u32> {
        let shared = self.bundles.iter().filter(|bundle| other.bundles.binary_search(bundle).is_ok()).count() as u32;
        (self.kind == other.kind).then(|| 1 + shared + 4 * u32::from(self.identity == other.identity))
    }
}

pub type Pair = [usize; 2];

pub struct Alignment {
    /// Rising on both sides.
    pub in_order: Vec<Pair>,
    pub moved: Vec<Pair>,
}

/// The places of the events that have each key, on each side.
fn grouped<I: IntoIterator<Item = u64>>(
    keys: [&[Key]; 2],
    places: [&[usize]; 2],
    key: impl Fn(&Key) -> I,
) -> HashMap<u64, [Vec<usize>; 2]> {
    let mut groups = HashMap::<_, [Vec<_>; 2]>::new();
    for side in 0..2 {
        for &place in places[side] {
            key(&keys[side][place]).into_iter().for_each(|key| groups.entry(key).or_default()[side].push(place));
        }
    }
    groups
}

fn in_turn([a, b]: [Vec<usize>; 2]) -> impl Iterator<Item = Pair> {
    a.into_iter().zip(b).map(Pair::from)
}

/// Splits pairs into the longest chain that rises on both sides, and the rest.
fn longest_chain(mut pairs: Vec<Pair>) -> (Vec<Pair>, Vec<Pair>) {
    pairs.sort_unstable_by_key(|&[a, b]| (a, std::cmp::Reverse(b)));
    // For each length, the chain that ends lowest; and for each pair, the one before it in its chain.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (place, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end][1] < pair[1]);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(place) } else { ends[length] = place }
    }
    let mut is_in = vec![false; pairs.len()];
    std::iter::successors(ends.last().copied(), |&place| before[place]).for_each(|place| is_in[place] = true);
    let mut is_in = is_in.into_iter();
    pairs.into_iter().partition(|_| is_in.next() == Some(true))
}

pub fn align(keys: [&[Key]; 2]) -> Alignment {
    let all = keys.map(|keys| Vec::from_iter(0..keys.len()));
    let pairs_by = |key: fn(&Key) -> u64, most: usize| {
        let groups = grouped(keys, [&all[0], &all[1]], |own| [key(own)]).into_values();
        groups.filter(move |[a, b]| a.len() == b.len() && a.len() <= most).flat_map(in_turn)
    };
    let (mut is_free, mut pairs) = (keys.map(|keys| vec![true; keys.len()]), Vec::new());
    for [a, b] in pairs_by(Key::exact, usize::MAX).chain(pairs_by(|key| key.identity, 1)) {
        if is_free[0][a] && is_free[1][b] {
            (is_free[0][a], is_free[1][b]) = (false, false);
            pairs.push([a, b]);
        }
    }
    let free = [0, 1].map(|side| Vec::from_iter(all[side].iter().copied().filter(|&place| is_free[side][place])));
    let (spine, moved) = longest_chain(pairs);
    let mut gaps = Gaps { keys, pairs: Vec::new() };
    gaps.around(&spine, [&free[0], &free[1]], 0);
    gaps.pairs.sort_unstable();
    Alignment { in_order: gaps.pairs, moved }
}

struct Gaps<'a> {
    keys: [&'a [Key]; 2],
    pairs: Vec<Pair>,
}

impl Gaps<'_> {
    /// Takes a chain of pairs, and aligns the free events between them.
    fn around(&mut self, chain: &[Pair], mut free: [&[usize]; 2], depth: u32) {
        for &pair in chain {
            let ends = [0, 1].map(|side| free[side].partition_point(|&place| place < pair[side]));
            self.fill([0, 1].map(|side| &free[side][..ends[side]]), depth);
            free = [0, 1].map(|side| &free[side][ends[side]..]);
            free = [0, 1].map(|side| free[side].strip_prefix(&[pair[side]]).unwrap_or(free[side]));
            self.pairs.push(pair);
        }
        self.fill(free, depth);
    }

    fn fill(&mut self, [mut a, mut b]: [&[usize]; 2], depth: u32) {
        let [own, other] = self.keys;
        while let ([one, rest @ ..], [two, others @ ..]) = (a, b)
            && own[*one].exact() == other[*two].exact()
        {
            self.pairs.push([*one, *two]);
            (a, b) = (rest, others);
        }
        while let ([rest @ .., one], [others @ .., two]) = (a, b)
            && own[*one].exact() == other[*two].exact()
        {
            self.pairs.push([*one, *two]);
            (a, b) = (rest, others);
        }
        if a.is_empty() || b.is_empty() {
            return;
        }
        let width = (a.len().abs_diff(b.len()) + 2 * BAND).min(b.len());
        let is_small = a.len().max(b.len()) <= BAND;
        let anchors = if is_small || depth >= DEEPEST { Vec::new() } else { self.anchors([a, b]) };
        if !anchors.is_empty() {
            self.around(&anchors, [a, b], depth + 1);
        } else if a.len() * width <= CELLS_PER_EVENT * (a.len() + b.len()) {
            self.near_diagonal(a, b);
        } else {
            let alike = grouped(self.keys, [a, b], |key| [key.identity]).into_values().flat_map(in_turn);
            self.pairs.extend(longest_chain(alike.collect()).0);
        }
    }

    /// Each event with the one that it shares the most bundles with that no other has.
    fn anchors(&self, free: [&[usize]; 2]) -> Vec<Pair> {
        let marks = |key: &Key| key.bundles.iter().copied().chain([key.identity]).collect::<Vec<_>>();
        let mut votes = BTreeMap::<usize, BTreeMap<usize, u32>>::new();
        for [a, b] in grouped(self.keys, free, marks).into_values().filter(|[a, b]| (a.len(), b.len()) == (1, 1)) {
            *votes.entry(a[0]).or_default().entry(b[0]).or_default() += 1;
        }
        let best = votes.into_iter().filter_map(|(a, others)| {
            let likeness = |b: usize| self.keys[0][a].likeness(&self.keys[1][b]);
            let (b, _) = others.into_iter().max_by_key(|&(b, votes)| (votes, likeness(b)))?;
            likeness(b).map(|_| [a, b])
        });
        longest_chain(best.collect()).0
    }

    fn near_diagonal(&mut self, a: &[usize], b: &[usize]) {
        let (below, above) = (a.len().saturating_sub(b.len()) + BAND, b.len().saturating_sub(a.len()) + BAND);
        let columns = |row: usize| row.saturating_sub(below)..(row + above + 1).min(b.len());
        let likeness = |row: usize, column: usize| self.keys[0][a[row]].likeness(&self.keys[1][b[column]]);
        // The best score for what remains from each cell on. Outside the band, nothing more is paired.
        let mut scores = vec![Vec::<u32>::new(); a.len()];
        let score = |scores: &[Vec<u32>], row: usize, column: usize| {
            let place = column.checked_sub(row.saturating_sub(below));
            place.and_then(|place| scores.get(row)?.get(place).copied()).unwrap_or(0)
        };
        let paired =
            |scores: &[Vec<u32>], row, column| Some(likeness(row, column)? + score(scores, row + 1, column + 1));
        for row in (0..a.len()).rev() {
            scores[row] = vec![0; columns(row).len()];
            for (place, column) in columns(row).enumerate().rev() {
                let skipped = score(&scores, row + 1, column).max(score(&scores, row, column + 1));
                scores[row][place] = paired(&scores, row, column).unwrap_or(0).max(skipped);
            }
        }
        let (mut row, mut column, mut found) = (0, 0, Vec::new());
        while let best @ 1.. = score(&scores, row, column) {
            if paired(&scores, row, column) == Some(best) {
                found.push([a[row], b[column]]);
                (row, column) = (row + 1, column + 1);
            } else if score(&scores, row + 1, column) == best {
                row += 1;
            } else {
                column += 1;
            }
        }
        self.pairs.extend(found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All have one identity and one shared bundle. `own` tells them apart, and `time` changes them all.
    fn draw(own: u64, time: u64) -> Key {
        let spread = |number: u64| fastrand::Rng::with_seed(number).u64(..);
        Key::new(EventKind::Draw, 1, vec![7, spread(own), spread(!time)])
    }

    #[test]
    fn draws_are_paired_by_what_they_are_given_although_all_change() {
        let mut random = fastrand::Rng::with_seed(9);
        for round in 0..60 {
            let count = [5, 30, 2000][round % 3];
            let [a, b] = [(); 2].map(|()| Vec::from_iter((0..count).filter(|_| random.u8(..) > 25)));
            let time = round as u64 % 2;
            let keys = [(&a, 0), (&b, time)].map(|(own, time)| Vec::from_iter(own.iter().map(|&own| draw(own, time))));
            let Alignment { in_order, moved } = align([&keys[0], &keys[1]]);
            let paired: Vec<_> =
                in_order.iter().filter(|[one, two]| a[*one] == b[*two]).map(|[one, _]| a[*one]).collect();
            let common: Vec<_> = a.iter().copied().filter(|own| b.contains(own)).collect();
            assert!(in_order.is_sorted_by(|one, next| one[0] < next[0] && one[1] < next[1]));
            // In a short gap where all has changed, pairing more unlike draws may score as well.
            if time == 0 || count > 1000 {
                assert_eq!((paired, moved), (common, Vec::new()), "round {round}");
            }
        }
    }

    #[test]
    fn only_the_draw_that_moved_is_called_moved() {
        let a: Vec<_> = (0..500).map(|own| draw(own, 0)).collect();
        let mut b = a.clone();
        b[20..=400].rotate_left(1);
        let Alignment { in_order, moved } = align([&a, &b]);
        assert_eq!((in_order.len(), moved), (499, vec![[20, 400]]));
    }

    #[test]
    fn draws_that_nothing_tells_apart_are_paired_in_turn() {
        for (fewer, more) in [(10, 12), (3000, 3001), (3000, 6000)] {
            let (a, b) = (vec![draw(1, 0); fewer], vec![draw(1, 1); more]);
            assert_eq!(align([&a, &b]).in_order, Vec::from_iter((0..fewer).map(|place| [place; 2])));
        }
    }
}
