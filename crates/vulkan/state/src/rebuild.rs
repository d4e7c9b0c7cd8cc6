//! The calls of a keyframe: those that make every object again, as it is now. No work may be unfinished.

use crate::ledger::{Entry, Retained};
use crate::{Recording, State};
use framelens_file::Head;
use framelens_schema::wire::split_call;
use framelens_schema::{Arena, First, KeepIds, Malformed};
use framelens_vulkan_api::{Arguments, Call, HandleKind, Id, Raw, Typed, args, chain, schema, vk};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A keyframe as it is being built.
#[derive(Default)]
pub struct Records {
    pub list: Vec<(Head, Vec<u8>)>,
    /// The objects that it makes.
    made: FxHashSet<Id>,
}

impl Records {
    pub fn about(&mut self, object: Id, contents: bool) {
        self.list.push((Head::About { object, contents }, Vec::new()));
    }

    pub fn has(&self, id: Id) -> bool {
        self.made.contains(&id)
    }

    fn add_body(&mut self, body: Vec<u8>, result: Option<i64>) {
        self.list.push((Head::Call { thread: 0, result, added: true }, body));
    }

    fn add_retained(&mut self, call: &Retained) {
        self.add_body(call.body.clone(), call.result);
    }

    pub unsafe fn add_call<A: Arguments>(&mut self, mut arguments: A) {
        self.add_body(Call::of(&mut arguments).to_record().0, None);
    }
}

impl State {
    /// Makes every object, and binds it. Contents go between this and [`State::rebuild_uses`].
    pub unsafe fn rebuild_objects(&self, records: &mut Records) -> Result<(), Malformed> {
        use HandleKind::*;
        let (ledger, _) = self.retained.as_ref().ok_or_else(|| Malformed("keyframes were not prepared for".into()))?;
        let mut entries: Vec<(Id, &Entry)> = ledger.entries.iter().map(|(&id, entry)| (id, entry)).collect();
        // An object is younger than what it is made from, but views must also come after binds.
        let is_view = |entry: &Entry| matches!(entry.kind, ImageView | BufferView | Framebuffer);
        entries.sort_unstable_by_key(|&(id, entry)| (is_view(entry), id));
        let (others, views) = entries.split_at(entries.partition_point(|(_, entry)| !is_view(entry)));
        let (mut made, mut unbound) = (FxHashSet::default(), FxHashSet::default());
        for &(id, entry) in others {
            self.rebuild_object(id, entry, &mut made, records)?;
        }
        for &(id, entry) in others.iter().filter(|(id, entry)| !entry.binds.is_empty() && made.contains(id)) {
            if entry.binds.iter().all(|(memory, _)| *memory == 0 || made.contains(memory)) {
                records.about(id, false);
                entry.binds.iter().for_each(|(_, bind)| records.add_retained(bind));
                // Shaders can reach a buffer whose address is known without any call naming it.
                entry.address_query.iter().for_each(|query| {
                    records.about(0, false);
                    records.add_retained(query);
                });
            } else {
                unbound.insert(id);
            }
        }
        for &(id, entry) in views.iter().filter(|(_, entry)| !entry.needs.iter().any(|need| unbound.contains(need))) {
            self.rebuild_object(id, entry, &mut made, records)?;
        }
        for (id, name) in entries
            .iter()
            .filter(|(id, _)| made.contains(id))
            .filter_map(|(id, entry)| Some((*id, entry.name.as_ref()?)))
        {
            records.about(id, false);
            records.add_retained(name);
        }
        made.retain(|id| !unbound.contains(id));
        records.made = made;
        Ok(())
    }

    unsafe fn rebuild_object(
        &self,
        id: Id,
        entry: &Entry,
        made: &mut FxHashSet<Id>,
        records: &mut Records,
    ) -> Result<(), Malformed> {
        use HandleKind::*;
        let Some(creation) = entry.creation.as_ref().filter(|_| entry.needs.iter().all(|need| made.contains(need)))
        else {
            return Ok(());
        };
        // These cost nothing, and some calls reach them without naming them.
        let is_always_needed = matches!(entry.kind, Instance | PhysicalDevice | Device | Queue | SwapchainKHR)
            || self.object(id).is_some_and(|image| self.swapchains.contains_key(&image.parent));
        records.about(if is_always_needed { 0 } else { id }, false);
        made.extend(&entry.made_together);
        entry.address.inspect(|&value| records.list.push((Head::Address { value }, Vec::new())));
        let body = if matches!(entry.kind, Fence | Semaphore) {
            self.with_present_signal(id, &creation.body)?
        } else {
            creation.body.clone()
        };
        let references =
            self.object(id).filter(|_| entry.made_together.len() == 1).map_or(1, |object| object.references);
        (0..references).for_each(|_| records.add_body(body.clone(), creation.result));
        for (&(aspect_mask, mip_level, array_layer), layout) in
            self.images.get(&id).iter().flat_map(|image| &image.linear_layouts)
        {
            records.add_call(args::GetImageSubresourceLayout {
                device: Raw::of(self.object(id).map_or(0, |image| image.device)),
                image: Raw::of(id),
                subresource: &vk::ImageSubresource { aspect_mask, mip_level, array_layer },
                layout: &mut { *layout },
            });
        }
        Ok(())
    }

    /// Fences and timelines are made in the state that they have now.
    unsafe fn with_present_signal(&self, id: Id, body: &[u8]) -> Result<Vec<u8>, Malformed> {
        let ((number, bytes), arena) = (split_call(body)?, Arena::new());
        let mut call = Call::decode(number as u16, bytes, First::Included, &mut KeepIds, &arena)?;
        match call.typed() {
            Typed::CreateFence(a) => {
                (*a.create_info.cast_mut()).flags.set(vk::FenceCreateFlags::SIGNALED, self.progress.will_signal(id))
            }
            Typed::CreateSemaphore(a) => {
                let kind = chain::find_mut::<vk::SemaphoreTypeCreateInfo>((*a.create_info).next);
                kind.zip(self.progress.timeline_value(id))
                    .into_iter()
                    .for_each(|(kind, value)| kind.initial_value = value);
            }
            _ => {}
        }
        Ok(call.to_record().0)
    }

    /// Fills descriptor sets and command buffers, signals semaphores, and destroys what was made only for others.
    pub unsafe fn rebuild_uses(&self, records: &mut Records) {
        let Some((ledger, descriptors)) = &self.retained else { return };
        let device_of = |id| self.object(id).map_or(0, |object| object.device);
        for set in self.ids_of(HandleKind::DescriptorSet) {
            let exists = |id| records.has(id) && self.object(id).is_some();
            let contents = descriptors.sets.get(&set).filter(|_| records.has(set));
            if let Some(body) = contents.and_then(|contents| contents.refill(device_of(set), set, exists)) {
                records.about(set, true);
                records.add_body(body, None);
            }
        }
        let mut recordings: Vec<_> =
            self.recordings.iter().filter(|(_, recording)| self.has_current_secondaries(recording)).collect();
        recordings.sort_unstable_by_key(|&(id, recording)| (recording.nesting, id));
        for (&owner, recording) in recordings {
            records.about(owner, true);
            records.list.push((Head::Commands { thread: 0, owner }, recording.log.clone()));
        }
        let queues = self.ids_of(HandleKind::Queue);
        for id in self.ids_of(HandleKind::Semaphore).into_iter().filter(|&id| self.progress.is_signalled(id)) {
            if let Some(&queue) = queues.iter().find(|&&queue| device_of(queue) == device_of(id)) {
                let semaphore = Raw::of(id);
                let info =
                    vk::SubmitInfo { signal_semaphore_count: 1, signal_semaphores: &semaphore, ..Default::default() };
                records.about(id, false);
                records.add_call(args::QueueSubmit {
                    queue: Raw::of(queue),
                    submit_count: 1,
                    submits: &info,
                    fence: Raw::of(0),
                });
            }
        }
        let mut dead: Vec<Id> = records.made.iter().copied().filter(|&id| self.object(id).is_none()).collect();
        dead.sort_unstable();
        let groups = ledger.entries.values().filter(|entry| entry.made_together.len() > 1);
        let group_of = |id| groups.clone().find(|entry| entry.made_together.contains(&id));
        for id in dead {
            let entry = ledger.entries.get(&id).or_else(|| group_of(id));
            if let Some(body) = entry.and_then(|entry| destruction(entry.kind, self.device_that_made(entry)?, id)) {
                records.about(id, false);
                records.add_body(body, None);
            }
        }
    }

    fn has_current_secondaries(&self, recording: &Recording) -> bool {
        recording
            .secondaries
            .iter()
            .all(|inner| self.recordings.get(&inner.id).is_some_and(|now| Arc::ptr_eq(now, &inner.recording)))
    }

    fn device_that_made(&self, entry: &Entry) -> Option<Id> {
        let first = *entry.needs.first()?;
        if entry.creation.is_some() {
            Some(first)
        } else {
            self.device_that_made(self.retained.as_ref()?.0.entries.get(&first)?)
        }
    }
}

/// Every `vkDestroy` command of a device takes the device and the object.
fn destruction(kind: HandleKind, device: Id, id: Id) -> Option<Vec<u8>> {
    let number = schema().named(&format!("vkDestroy{kind:?}"))?.definition.command?;
    let mut body = Vec::new();
    [number.into(), device, id].into_iter().for_each(|value| framelens_schema::wire::put(&mut body, value));
    Some(body)
}
