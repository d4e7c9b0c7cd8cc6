//! Finds the extent of debug groups and of passes.
//!
//! GL has no call that begins a pass, so a call that only sets state stands for one: it lies between the previous
//! run of actions and this one. Passes give way to groups. A pass begins in the innermost group that holds its whole
//! run, or else as far out as it can without taking in another run, and what is left of the run begins another.

use super::Frame;
use framelens_gl_api::Command;
use framelens_gl_state::Id;
use framelens_query::EventKind;
use rustc_hash::FxHashMap;

impl Frame {
    /// `open` has each context's groups at the frame's start, which the frame's first calls stand for.
    pub(super) fn find_groups(&mut self, mut open: FxHashMap<Id, Vec<String>>) {
        let (mut stacks, last) = (FxHashMap::<Id, Vec<usize>>::default(), self.entries.len().saturating_sub(1) as u32);
        let depths = self.entries.iter().fold(FxHashMap::<Id, (isize, isize)>::default(), |mut all, entry| {
            let (depth, least) = all.entry(entry.context).or_default();
            *depth += isize::from(entry.kind == EventKind::BeginGroup) - isize::from(entry.kind == EventKind::EndGroup);
            *least = (*depth).min(*least);
            all
        });
        for place in 0..self.entries.len() {
            let next_is_free = self.entries.get(place + 1).is_some_and(|next| next.kind == EventKind::State);
            let entry = &mut self.entries[place];
            let stack = stacks.entry(entry.context).or_default();
            if let Some(mut labels) =
                open.remove(&entry.context).filter(|all| !all.is_empty() && entry.kind == EventKind::State)
            {
                let rest = labels.split_off(if next_is_free { 1 } else { labels.len() });
                entry.kind = EventKind::BeginGroup;
                // One call cannot stand for a group that ends in the frame and for one that goes on.
                let lasting = labels.len().saturating_add_signed(depths[&entry.context].1).max(1);
                self.labels.insert(place, labels[..lasting].join(" > "));
                open.insert(entry.context, rest);
                // Of several groups in one, the outermost ends it.
                stack.extend([place].into_iter().chain(std::iter::repeat_n(usize::MAX, labels.len() - 1)));
                entry.end = Some(last);
            } else if entry.kind == EventKind::BeginGroup {
                stack.push(place);
                entry.end = Some(last);
            } else if entry.kind == EventKind::EndGroup {
                let opener = stack.pop().and_then(|opener| self.entries.get_mut(opener));
                opener.into_iter().for_each(|opener| opener.end = Some(place as u32));
            }
        }
        // The groups of different contexts need not nest.
        let mut ends: Vec<u32> = Vec::new();
        for (place, entry) in self.entries.iter_mut().enumerate() {
            while ends.pop_if(|end| (*end as usize) < place).is_some() {}
            entry.end = entry.end.map(|end| ends.last().map_or(end, |&outer| end.min(outer)));
            ends.extend(entry.end);
        }
    }

    pub(super) fn find_passes(&mut self) {
        let is_bound = |kind| matches!(kind, EventKind::Present | EventKind::Resolve);
        let marks: Vec<usize> = (0..self.entries.len())
            .filter(|&place| self.entries[place].run.is_some() || is_bound(self.entries[place].kind))
            .collect();
        let runs: Vec<&[usize]> =
            marks.chunk_by(|&one, &next| self.entries[one].run == self.entries[next].run).collect();
        let mut free = 0;
        for (index, &run) in runs.iter().enumerate() {
            let limit = runs.get(index + 1).map_or(self.entries.len(), |next| next[0]);
            for &action in run {
                if action >= free {
                    let end =
                        self.entries[action].run.and_then(|_| self.begin_pass(free, action, run[run.len() - 1], limit));
                    free = end.unwrap_or(action) + 1;
                }
            }
        }
    }

    /// Begins a pass at or after `free` that holds `first`, as much as it can up to `last`, and not `limit`. Gives its end.
    fn begin_pass(&mut self, free: usize, first: usize, last: usize, limit: usize) -> Option<usize> {
        // For each group from the outermost that holds `first`: the call in it that may begin a pass.
        let (mut choices, mut choice, mut place) = (Vec::new(), None, free);
        while place < first {
            let entry = &self.entries[place];
            match (entry.kind, entry.end.map(|end| end as usize)) {
                (_, Some(end)) if end < first => place = end,
                (_, Some(end)) => choices.extend(choice.take().filter(|_| end < limit).map(|begin| (begin, end))),
                (EventKind::EndGroup, _) => choice = None,
                (EventKind::State, _) if choice.is_none() || entry.command.original() == Command::BindFramebuffer => {
                    choice = Some(place)
                }
                _ => {}
            }
            place += 1;
        }
        choices.extend(choice.map(|begin| (begin, first)));
        // Going outwards is of use only while the group inside ends before the run does.
        let (mut begin, _) = choices.pop()?;
        while let Some((outer, _)) = choices.pop_if(|(_, inner_end)| *inner_end < last) {
            begin = outer;
        }
        let (mut end, mut place) = (first, begin + 1);
        while place <= last {
            let entry = &self.entries[place];
            let own_end = entry.end.map_or(place, |end| end as usize);
            if own_end >= limit || entry.kind == EventKind::EndGroup {
                break;
            } else if entry.run.is_some() || entry.end.is_some() {
                end = end.max(own_end);
            }
            place = own_end + 1;
        }
        let targets = self.entries[first..=end].iter().filter(|entry| entry.run.is_some());
        let target = targets.min_by_key(|entry| entry.kind != EventKind::Draw).and_then(|entry| entry.target);
        let entry = &mut self.entries[begin];
        (entry.kind, entry.end, entry.target) = (EventKind::BeginPass, Some(end as u32), target);
        Some(end)
    }
}
