//! Keeps the program's copy of its mapped memory and the GPU's copy in step (see [`framelens_recorder::Mirror`]).
//!
//! The CPU's writes are pushed whenever the GPU may start to depend on them: at a submit, a present, a host signal
//! and an unmap. The GPU's writes are pulled whenever the program learns that work has finished.

mod polling;
mod tracked;

use crate::device::Device;
use crate::ids::Handles;
use framelens_recorder::{PageWatcher, Ranges, Stream};
use framelens_vulkan_api::{HandleKind, Id, vk};
use framelens_vulkan_driver::{Allocation, PageSums};
use framelens_vulkan_state::{Outcome, State, Work};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::Arc;
use tracked::{Tracked, Writer};

pub struct Mapped {
    watcher: Option<Arc<PageWatcher>>,
    allocations: FxHashMap<Id, Tracked>,
    /// The allocations that the program can reach now, in the order of their records.
    open: BTreeSet<Id>,
    /// The allocation of each resource in host-visible memory.
    homes: FxHashMap<Id, Id>,
    polling: polling::Polling,
    allocated_bytes: u64,
}

impl Mapped {
    pub fn new(watcher: Option<Arc<PageWatcher>>) -> Self {
        Mapped {
            watcher,
            allocations: Default::default(),
            open: Default::default(),
            homes: Default::default(),
            polling: Default::default(),
            allocated_bytes: 0,
        }
    }

    /// `imported` is the program's own memory, which it reaches without mapping it.
    pub unsafe fn add(&mut self, id: Id, device: &Arc<Device>, allocation: Allocation, imported: Option<*mut u8>) {
        self.allocated_bytes += allocation.bytes;
        let tracked = Tracked::new(id, device, allocation, imported);
        self.open.extend(imported.map(|_| id));
        self.allocations.insert(id, tracked);
    }

    pub fn remove(&mut self, id: Id) -> Option<Tracked> {
        self.open.remove(&id);
        self.allocations.remove(&id).inspect(|tracked| self.allocated_bytes -= tracked.bytes())
    }

    pub fn remove_all_of(&mut self, device: &Device) -> Vec<Tracked> {
        let ids: Vec<Id> =
            self.allocations.iter().filter(|(_, one)| one.belongs_to(device)).map(|(&id, _)| id).collect();
        ids.into_iter().filter_map(|id| self.remove(id)).collect()
    }

    pub unsafe fn map(
        &mut self,
        id: Id,
        offset: u64,
        size: u64,
        state: &State,
        stream: &mut Stream,
    ) -> Option<*mut u8> {
        let tracked = self.allocations.get_mut(&id)?;
        let pointer = tracked.map(offset, size, self.watcher.as_ref())?;
        self.open.insert(id);
        tracked.settle(state, stream);
        Some(pointer)
    }

    pub unsafe fn unmap(&mut self, id: Id, state: &State, stream: &mut Stream) {
        if let Some(tracked) = self.allocations.get_mut(&id) {
            tracked.push(state, stream);
            if !tracked.is_imported() {
                self.open.remove(&id);
            }
        }
    }

    fn open_allocations(&mut self, mut visit: impl FnMut(&mut Tracked)) {
        self.open.iter().for_each(|id| self.allocations.get_mut(id).into_iter().for_each(&mut visit));
    }

    /// Hands the CPU's writes to the GPU, and records them.
    pub unsafe fn push(&mut self, device: &Device, state: &State, stream: &mut Stream) {
        self.open_allocations(|tracked| {
            if tracked.belongs_to(device) {
                tracked.push(state, stream);
            }
        });
        self.polling.note_activity(device.session());
    }

    pub unsafe fn follow(&mut self, outcome: &Outcome, state: &State, handles: &Handles, stream: &mut Stream) {
        let mut changed = FxHashSet::default();
        for &(resource, binding) in &outcome.bound {
            if let Some(tracked) = self.allocations.get_mut(&binding.memory).filter(|tracked| tracked.is_host_visible())
            {
                let (bytes, writer) = match (state.buffers.get(&resource), state.images.get(&resource)) {
                    (Some(buffer), _) => (buffer.size, Writer::of_buffer(buffer)),
                    (_, Some(image)) => {
                        (tracked.image_bytes(handles.get::<vk::Image>(resource), image), Writer::of_image(image))
                    }
                    _ => continue,
                };
                tracked.bind(resource, binding.offset..binding.offset.saturating_add(bytes), writer, stream);
                self.homes.insert(resource, binding.memory);
            }
        }
        for (id, _) in
            outcome.ended.iter().filter(|(_, object)| matches!(object.kind, HandleKind::Buffer | HandleKind::Image))
        {
            if let Some((home, tracked)) =
                self.homes.remove(id).and_then(|home| Some((home, self.allocations.get_mut(&home)?)))
            {
                tracked.unbind(*id, state, stream);
                changed.insert(home);
            }
        }
        if outcome.finished.iter().any(|work| work.has_commands) {
            self.note_finished(&outcome.finished);
            self.open_allocations(|tracked| tracked.settle(state, stream));
        } else {
            changed
                .iter()
                .filter(|id| self.open.contains(id))
                .for_each(|id| self.allocations.get_mut(id).into_iter().for_each(|one| one.settle(state, stream)));
        }
    }

    fn note_finished(&mut self, finished: &[Work]) {
        for write in finished.iter().flat_map(|work| &work.writes) {
            self.allocations.get_mut(&write.memory).into_iter().for_each(|tracked| tracked.note_write(write));
        }
        let shaders_wrote = finished.iter().any(|work| work.shaders_write);
        self.allocations.values_mut().for_each(|tracked| tracked.note_work(shaders_wrote));
        self.polling.note_progress();
    }

    /// Shows the program what unfinished work has written so far, and says whether that was anything.
    pub unsafe fn pull_unfinished(&mut self, state: &State) -> bool {
        let mut changed = false;
        if state.progress.unfinished().iter().any(|work| work.has_commands) {
            self.open_allocations(|tracked| {
                let busy = tracked.busy(state);
                changed |= tracked.pull(&busy, false);
            });
        }
        changed
    }

    /// Shows the program what a host image copy has written.
    pub unsafe fn pull_images(&mut self) {
        self.allocations.values_mut().for_each(|tracked| tracked.note_work(false));
        self.open_allocations(|tracked| {
            let images: Ranges = tracked.writable().by_any_work.clone();
            tracked.pull(&images, false);
        });
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.allocated_bytes
    }

    /// Brings even unmapped memory up to date, as a keyframe needs.
    pub unsafe fn settle_all(&mut self, state: &State, stream: &mut Stream) {
        self.allocations
            .values_mut()
            .filter(|tracked| tracked.has_mirror())
            .for_each(|tracked| tracked.settle(state, stream));
    }

    pub unsafe fn host_bytes(&self, id: Id) -> Option<&[u8]> {
        self.allocations.get(&id)?.host_bytes()
    }

    pub fn page_sums(&self, id: Id) -> Option<&PageSums> {
        self.allocations.get(&id)?.page_sums()
    }

    pub fn stop_polling(&mut self) {
        self.polling.stop();
    }
}
