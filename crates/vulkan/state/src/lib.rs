//! What Vulkan objects exist and what they hold, followed through a stream of calls.
//!
//! The layer and the replayer share it, and it never calls a driver. It is given calls that were decoded with ids
//! in the place of handles, so the API crate's safety contract holds. Their values are untrusted.
#![allow(clippy::missing_safety_doc)]

mod batch;
mod buffers;
mod calls;
mod commands;
mod descriptors;
mod images;
mod labels;
mod ledger;
mod objects;
mod passes;
mod progress;
mod queries;
mod rebuild;
mod shaders;

pub use batch::{Batch, Submit, is_queue_event};
pub use buffers::{Binding, Buffer, bindings};
pub use calls::Outcome;
pub use commands::{Effect, Recording, Secondary, Skimmed, event_numbers, written_image};
pub use descriptors::{Descriptor, DescriptorSet};
pub use images::{Image, Subresource, Target, View, range_of, swapchain_image_info};
pub use labels::{Markers, label};
pub use objects::{Object, destroyed};
pub use passes::{Pass, RenderPass, Subpass};
pub use progress::{BufferWrite, MemoryWrite, Progress, Work};
pub use queries::{QueryPool, Slot};
pub use rebuild::Records;

use framelens_vulkan_api::{HandleKind, Id, vk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Debug)]
pub struct Swapchain {
    /// What each of its images is like.
    pub prototype: Image,
    pub images: Vec<Id>,
}

#[derive(Default)]
pub struct State {
    objects: objects::Objects,
    pub buffers: FxHashMap<Id, Buffer>,
    pub images: FxHashMap<Id, Image>,
    pub views: FxHashMap<Id, View>,
    pub swapchains: FxHashMap<Id, Swapchain>,
    pub render_passes: FxHashMap<Id, passes::RenderPass>,
    /// The views of each, and its number of layers.
    framebuffers: FxHashMap<Id, (Vec<Id>, u32)>,
    /// The queue family of each queue and command pool.
    pub families: FxHashMap<Id, u32>,
    pub query_pools: FxHashMap<Id, QueryPool>,
    pub recordings: FxHashMap<Id, Arc<Recording>>,
    /// The shader modules, shader objects and pipelines that may write to resources.
    writers: FxHashSet<Id>,
    /// The events that are set, each with the stages that it followed.
    pub set_events: FxHashMap<Id, vk::PipelineStageFlags>,
    names: FxHashMap<Id, String>,
    pub progress: Progress,
    /// The colour target that was written last, until someone takes it.
    pub last_target: Option<Subresource>,
    /// The address of the object that the next call makes.
    pub next_address: Option<u64>,
    /// What keyframes are made from. Only kept where they may be wanted.
    retained: Option<(ledger::Ledger, descriptors::Descriptors)>,
    /// Counts changes to images, so that aliased ones can be restored in the order of their last use.
    image_uses: u64,
}

impl State {
    pub fn object(&self, id: Id) -> Option<&Object> {
        self.objects.get(id)
    }

    pub fn devices(&self) -> impl Iterator<Item = Id> {
        self.objects.of_kind(HandleKind::Device)
    }

    /// A state that keyframes can be made from.
    pub fn retaining() -> Self {
        State { retained: Some(Default::default()), ..State::default() }
    }

    /// Only a retaining state knows it.
    pub fn descriptor_set(&self, id: Id) -> Option<&DescriptorSet> {
        self.retained.as_ref()?.1.sets.get(&id)
    }

    /// The kind of an object, and the record of the call that made it. A retaining state knows them, also for a
    /// destroyed object that another was made from.
    pub fn creation(&self, id: Id) -> Option<(HandleKind, &[u8])> {
        let entries = &self.retained.as_ref()?.0.entries;
        let entry = entries.get(&id)?;
        let call = entry.creation.as_ref().or_else(|| entries.get(entry.needs.first()?)?.creation.as_ref())?;
        Some((entry.kind, &call.body))
    }

    /// The objects that have a [`State::creation`].
    pub fn retained_ids(&self) -> Vec<Id> {
        let mut ids: Vec<Id> = self.retained.iter().flat_map(|(ledger, _)| ledger.entries.keys().copied()).collect();
        ids.sort_unstable();
        ids
    }

    /// The retained objects that were made from one.
    pub fn made_from(&self, id: Id) -> Vec<Id> {
        let needs =
            |other: &Id| self.retained.as_ref().is_some_and(|(ledger, _)| ledger.entries[other].needs.contains(&id));
        self.retained_ids().into_iter().filter(needs).collect()
    }

    pub fn name_of(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn ids_of(&self, kind: HandleKind) -> Vec<Id> {
        let mut ids: Vec<Id> = self.objects.of_kind(kind).collect();
        ids.sort_unstable();
        ids
    }
}
