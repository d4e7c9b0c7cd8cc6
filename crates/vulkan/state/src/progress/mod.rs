//! Which submitted work the program knows to have finished, from the waits and polls that it has made.

mod submits;

use crate::Batch;
use framelens_vulkan_api::{Call, Id, Raw, Typed, chain, slice, vk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Each time this many batches are unfinished, those that the program cannot wait for by themselves are merged.
const MERGE_AT: usize = 4096;
/// Work this far behind the newest counts as finished, for programs that signal without ever waiting.
const MAX_UNFINISHED: usize = 1 << 17;

/// A command's write to a buffer.
#[derive(Clone, Debug)]
pub struct BufferWrite {
    pub buffer: Id,
    pub range: Range<u64>,
    /// Every byte of the range is written.
    pub whole: bool,
    /// The buffer or query pool that the bytes come from, if any.
    pub source: Id,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MemoryWrite {
    pub memory: Id,
    pub range: Range<u64>,
    pub whole: bool,
    /// Another run would write the same bytes.
    pub repeatable: bool,
}

/// One batch of a submit.
#[derive(Debug, Default)]
pub struct Work {
    serial: u64,
    pub device: Id,
    queue: Id,
    fence: Id,
    /// The batches whose binary semaphores it waits for.
    after: Vec<u64>,
    timeline_waits: Vec<(Id, u64)>,
    timeline_signals: Vec<(Id, u64)>,
    awaited_events: Vec<Id>,
    pub has_commands: bool,
    pub writes: Vec<MemoryWrite>,
    /// Shaders may write any storage buffer.
    pub shaders_write: bool,
}

impl Work {
    pub fn on(queue: Id) -> Self {
        Work { queue, ..Work::default() }
    }
}

#[derive(Clone, Copy, Default)]
struct Timeline {
    reached: u64,
    /// The highest value that has been signalled or submitted for signalling.
    promised: u64,
}

#[derive(Default)]
pub struct Progress {
    unfinished: Vec<Work>,
    after_merge: usize,
    serial: u64,
    /// The fences that are signalled or will be.
    armed: FxHashSet<Id>,

    timelines: FxHashMap<Id, Timeline>,
    /// The batch that last signalled each binary semaphore.
    signallers: FxHashMap<Id, u64>,
}

impl Progress {
    pub fn unfinished(&self) -> &[Work] {
        &self.unfinished
    }

    /// Whether some work waits for a signal that has not been submitted yet.
    pub fn is_blocked(&self) -> bool {
        self.unfinished.iter().any(|work| !work.awaited_events.is_empty())
            || self
                .unfinished
                .iter()
                .flat_map(|work| &work.timeline_waits)
                .any(|&(semaphore, value)| !self.will_reach(semaphore, value))
    }

    /// Work is numbered as it is submitted.
    pub fn latest(&self) -> u64 {
        self.serial
    }

    pub fn oldest_unfinished(&self) -> u64 {
        self.unfinished.first().map_or(self.serial + 1, |work| work.serial)
    }

    pub fn will_signal(&self, fence: Id) -> bool {
        self.armed.contains(&fence)
    }

    pub fn will_reach(&self, semaphore: Id, value: u64) -> bool {
        self.timelines.get(&semaphore).is_none_or(|timeline| timeline.promised >= value)
    }

    /// The value that a timeline has once all submitted work is done.
    pub fn timeline_value(&self, semaphore: Id) -> Option<u64> {
        self.timelines.get(&semaphore).map(|timeline| timeline.promised)
    }

    pub(crate) fn is_signalled(&self, binary_semaphore: Id) -> bool {
        self.signallers.contains_key(&binary_semaphore)
    }

    fn acquire(&mut self, semaphore: vk::Semaphore, fence: vk::Fence) {
        self.armed.insert(fence.raw());
        self.signallers.insert(semaphore.raw(), 0);
    }

    pub(crate) fn forget(&mut self, id: Id) {
        self.armed.remove(&id);

        self.timelines.remove(&id);
        self.signallers.remove(&id);
        self.unfinished.retain(|work| work.device != id);
    }

    fn add(&mut self, mut work: Work, batch: &Batch) {
        self.serial += 1;
        work.serial = self.serial;
        for &(semaphore, value) in &batch.waits {
            if self.timelines.contains_key(&semaphore) {
                work.timeline_waits.push((semaphore, value));
            }
            work.after.extend(self.signallers.remove(&semaphore));
        }
        for &(semaphore, value) in &batch.signals {
            if let Some(timeline) = self.timelines.get_mut(&semaphore) {
                timeline.promised = timeline.promised.max(value);
                work.timeline_signals.push((semaphore, value));
            } else {
                self.signallers.insert(semaphore, work.serial);
            }
        }
        self.unfinished.push(work);
    }

    fn end_submit(&mut self, fence: Id) -> Vec<Work> {
        if let Some(last) = self.unfinished.last_mut() {
            last.fence = fence;
        }
        self.armed.insert(fence);
        if self.unfinished.len() >= self.after_merge + MERGE_AT {
            self.merge();
        }
        let overdue = if self.unfinished.len() > MAX_UNFINISHED { self.serial - MAX_UNFINISHED as u64 / 2 } else { 0 };
        if overdue == 0 { Vec::new() } else { self.finish(&|work| work.serial <= overdue) }
    }

    /// A batch with no fence and no timeline signal is known to have finished only when a later one has.
    fn merge(&mut self) {
        let (mut kept, mut next_of_queue): (Vec<Work>, FxHashMap<Id, usize>) = Default::default();
        for mut work in std::mem::take(&mut self.unfinished).into_iter().rev() {
            match next_of_queue.get(&work.queue).filter(|_| work.fence == 0 && work.timeline_signals.is_empty()) {
                Some(&index) => {
                    let later = &mut kept[index];
                    later.writes.append(&mut work.writes);
                    later.timeline_waits.append(&mut work.timeline_waits);
                    later.awaited_events.append(&mut work.awaited_events);
                    later.has_commands |= work.has_commands;
                    later.shaders_write |= work.shaders_write;
                }
                None => {
                    next_of_queue.insert(work.queue, kept.len());
                    kept.push(work);
                }
            }
        }
        for work in &mut kept {
            work.writes.sort_unstable_by_key(|write| (write.memory, write.range.start, write.range.end));
            work.writes.dedup();
            work.timeline_waits.sort_unstable_by_key(|&wait| std::cmp::Reverse(wait));
            work.timeline_waits.dedup_by_key(|wait| wait.0);
        }
        kept.reverse();
        (self.after_merge, self.unfinished) = (kept.len(), kept);
    }

    /// Follows a call that succeeded, and gives the work that it shows to have finished.
    pub(crate) unsafe fn apply(&mut self, call: &mut Call) -> Vec<Work> {
        let created = call.created.first().map_or(0, |created| created.id);
        match call.typed() {
            Typed::CreateFence(a) if (*a.create_info).flags.contains(vk::FenceCreateFlags::SIGNALED) => {
                self.armed.insert(created);
            }
            Typed::CreateSemaphore(a) => {
                let kind = chain::find::<vk::SemaphoreTypeCreateInfo>((*a.create_info).next);
                if let Some(kind) = kind.filter(|kind| kind.semaphore_type == vk::SemaphoreType::TIMELINE) {
                    self.timelines
                        .insert(created, Timeline { reached: kind.initial_value, promised: kind.initial_value });
                }
            }
            Typed::AcquireNextImageKHR(a) => self.acquire(a.semaphore, a.fence),
            Typed::AcquireNextImage2KHR(a) => self.acquire((*a.acquire_info).semaphore, (*a.acquire_info).fence),
            Typed::QueuePresentKHR(a) => {
                for semaphore in slice((*a.present_info).wait_semaphores, (*a.present_info).wait_semaphore_count) {
                    self.signallers.remove(&semaphore.raw());
                }
                if let Some(info) = chain::find::<vk::SwapchainPresentFenceInfoKHR>((*a.present_info).next) {
                    self.armed.extend(slice(info.fences, info.swapchain_count).iter().map(|fence| fence.raw()));
                }
            }
            Typed::ResetFences(a) => {
                // Only a fence whose work has finished may be reset.
                let fences = slice(a.fences, a.fence_count);
                for fence in fences {
                    self.armed.remove(&fence.raw());
                }
                return self.finish(&|work| fences.contains(&Raw::of(work.fence)));
            }
            Typed::WaitForFences(a) if a.wait_all != 0 || a.fence_count == 1 => {
                return self.finish(&|work| slice(a.fences, a.fence_count).contains(&Raw::of(work.fence)));
            }
            Typed::GetFenceStatus(a) => return self.finish(&|work| work.fence == a.fence.raw()),
            Typed::QueueWaitIdle(a) => return self.finish(&|work| work.queue == a.queue.raw()),
            Typed::DeviceWaitIdle(a) => return self.finish(&|work| work.device == a.device.raw()),

            Typed::SetEvent(a) => {
                self.unfinished.iter_mut().for_each(|work| work.awaited_events.retain(|&event| event != a.event.raw()));
            }
            Typed::SignalSemaphore(a) => {
                let info = &*a.signal_info;
                if let Some(timeline) = self.timelines.get_mut(&info.semaphore.raw()) {
                    *timeline = Timeline { reached: info.value, promised: timeline.promised.max(info.value) };
                }
            }
            Typed::WaitSemaphores(a) => {
                let info = &*a.wait_info;
                if info.semaphore_count == 1 || !info.flags.contains(vk::SemaphoreWaitFlags::ANY) {
                    let pairs = slice(info.semaphores, info.semaphore_count)
                        .iter()
                        .zip(slice(info.values, info.semaphore_count));
                    return pairs.flat_map(|(semaphore, &value)| self.observe(semaphore.raw(), value)).collect();
                }
            }
            Typed::GetSemaphoreCounterValue(a) => {
                return self.observe(a.semaphore.raw(), a.value.as_ref().copied().unwrap_or(0));
            }
            _ => {}
        }
        Vec::new()
    }

    /// A counter at or above a value means that the first signal to reach that value has happened.
    fn observe(&mut self, semaphore: Id, value: u64) -> Vec<Work> {
        let Some(timeline) = self.timelines.get_mut(&semaphore) else { return Vec::new() };
        if timeline.reached < value {
            let signals = self.unfinished.iter().flat_map(|work| &work.timeline_signals);
            let reaching = signals.filter(|signal| signal.0 == semaphore && signal.1 >= value).map(|signal| signal.1);
            timeline.reached = reaching.min().unwrap_or(value);
        }
        let reached = timeline.reached;
        self.finish(&|work| work.timeline_signals.iter().any(|signal| signal.0 == semaphore && signal.1 <= reached))
    }

    /// Removes the chosen work, what was before it in its queue, and what it waited for.
    fn finish(&mut self, chosen: &dyn Fn(&Work) -> bool) -> Vec<Work> {
        let newest: FxHashMap<Id, u64> =
            self.unfinished.iter().filter(|work| chosen(work)).map(|work| (work.queue, work.serial)).collect();
        if newest.is_empty() {
            return Vec::new();
        }
        let is_behind = |work: &mut Work| newest.get(&work.queue).is_some_and(|&serial| work.serial <= serial);
        let mut finished: Vec<Work> = self.unfinished.extract_if(.., is_behind).collect();
        for &(semaphore, value) in finished.iter().flat_map(|work| &work.timeline_signals) {
            self.timelines.entry(semaphore).and_modify(|timeline| timeline.reached = timeline.reached.max(value));
        }
        let after: FxHashSet<u64> = finished.iter().flat_map(|work| &work.after).copied().collect();
        let waits: Vec<(Id, u64)> = finished.iter().flat_map(|work| &work.timeline_waits).copied().collect();
        finished.extend(self.finish(&|work| after.contains(&work.serial)));
        finished.extend(waits.into_iter().flat_map(|(semaphore, value)| self.observe(semaphore, value)));
        finished
    }
}
