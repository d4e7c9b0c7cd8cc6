//! Holds a batch back until the signals that it waits for have been submitted.
//!
//! A program may submit a wait on one queue and its signal later on another. On one queue, that would wait for ever.

use framelens_vulkan_api::{Call, Id, Raw, Typed, args};
use framelens_vulkan_state::{Batch, State, Submit};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Held<T> {
    pub queue: Id,
    batch: Batch,
    /// A submit of that batch alone, with handles.
    pub record: Vec<u8>,
    /// What is to follow the submit's last batch.
    pub sequel: Option<T>,
}

pub struct Backlog<T> {
    held: Vec<Held<T>>,
    /// The highest value of each timeline that the driver has been given.
    given: FxHashMap<Id, u64>,
}

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Backlog { held: Vec::new(), given: Default::default() }
    }
}

impl<T> Backlog<T> {
    /// Notes a new timeline or a signal from the host. The call holds ids, and the state has followed it.
    pub unsafe fn follow(&mut self, call: &mut Call, created: Id, state: &State) {
        match call.typed() {
            Typed::CreateSemaphore(_) => {
                self.given.extend(state.progress.timeline_value(created).map(|at| (created, at)))
            }
            Typed::SignalSemaphore(a) => self.reach((*a.signal_info).semaphore.raw(), (*a.signal_info).value),
            _ => {}
        }
    }

    fn reach(&mut self, semaphore: Id, value: u64) {
        self.given.entry(semaphore).and_modify(|given| *given = value.max(*given));
    }

    /// `submit` holds the ids of `real`.
    pub unsafe fn add(&mut self, submit: Submit, real: &mut Call, sequel: T) {
        let (Submit { queue, mut batches, .. }, number, mut sequel) = (submit, real.number, Some(sequel));
        let submit_count = batches.len().min(1) as u32;
        batches.resize_with(batches.len().max(1), Batch::default);
        let last = batches.len() - 1;
        for (index, batch) in batches.into_iter().enumerate() {
            macro_rules! alone {
                ($command:ident, $all:expr) => {{
                    let fence = if index == last { $all.fence } else { Raw::of(0) };
                    let mut one = args::$command { submit_count, submits: $all.submits.add(index), fence, ..*$all };
                    Call::new(number, &mut one).to_record().0
                }};
            }
            let record = match real.typed() {
                Typed::QueueSubmit(all) => alone!(QueueSubmit, all),
                Typed::QueueSubmit2(all) => alone!(QueueSubmit2, all),
                _ => return,
            };
            self.held.push(Held { queue, batch, record, sequel: sequel.take_if(|_| index == last) });
        }
    }

    /// The first batch that can run. The caller submits it.
    pub fn next_ready(&mut self) -> Option<Held<T>> {
        let (mut waiting_queues, mut unsignalled) = (FxHashSet::default(), FxHashSet::default());
        let index = self.held.iter().position(|Held { queue, batch, .. }| {
            let is_given = |(semaphore, value): &(Id, u64)| {
                self.given.get(semaphore).map_or(!unsignalled.contains(semaphore), |given| given >= value)
            };
            let is_ready = waiting_queues.insert(*queue) && batch.waits.iter().all(is_given);
            unsignalled.extend(batch.signals.iter().map(|signal| signal.0));
            is_ready
        })?;
        let next = self.held.remove(index);
        next.batch.signals.iter().for_each(|&(semaphore, value)| self.reach(semaphore, value));
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_goes_after_its_signal_and_holds_up_only_its_own_queue() {
        let mut backlog = Backlog { given: [(9, 0)].into_iter().collect(), ..Backlog::default() };
        let batches =
            [(1, vec![(9, 2)], vec![]), (1, vec![], vec![]), (2, vec![], vec![(9, 1)]), (2, vec![], vec![(9, 2)])];
        let mut order = Vec::new();
        for (number, (queue, waits, signals)) in batches.into_iter().enumerate() {
            let batch = Batch { waits, signals, ..Batch::default() };
            backlog.held.push(Held { queue, batch, record: Vec::new(), sequel: Some(number) });
            order.extend(std::iter::from_fn(|| backlog.next_ready()?.sequel));
        }
        assert_eq!(order, [2, 3, 0, 1]);
    }
}
