//! Objects: their names, what made them, and the events that use them.

use super::Inspector;
use super::images::shape;
use crate::frame::{Frame, Place};
use crate::{Result, bad_request};
use framelens_inspect::{UseCount, refusals};
use framelens_query::{Named, Resource, ResourceDetails, ResourceId, ShaderId, Use};
use framelens_schema::wire::split_call;
use framelens_schema::{Arena, First, view};
use framelens_vulkan_api::{Call, HandleKind, Id, Raw, Typed, VulkanNames, schema};
use framelens_vulkan_driver::keyframe::images::parts;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

/// `ImageView` as `image_view`.
fn kind_word(kind: HandleKind) -> String {
    if matches!(kind, HandleKind::ShaderModule | HandleKind::ShaderEXT) {
        return "shader".into();
    }
    let name = kind.name()["Vk".len()..].trim_end_matches("KHR").trim_end_matches("EXT");
    let lowered =
        name.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()));
    lowered.skip(1).collect()
}

impl Frame {
    pub(super) fn named(&self, id: Id) -> Named {
        let kind = self.state.creation(id).map_or("object".into(), |(kind, _)| kind_word(kind));
        let is_presentable =
            self.state.object(id).is_some_and(|object| self.state.swapchains.contains_key(&object.parent));
        let unnamed = || format!("{}{} {id}", if is_presentable { "swapchain " } else { "" }, kind.replace('_', " "));
        Named { id: ResourceId(id), name: self.state.name_of(id).map_or_else(unnamed, String::from), kind }
    }

    pub fn is_not(&self, id: Id, wanted: &str) -> crate::Error {
        refusals::wrong_kind(&self.named(id), wanted).into()
    }

    pub(super) fn shader_name(&self, id: ShaderId) -> String {
        id.name(self.named(id.object.0).name)
    }

    /// The objects that a call with ids takes.
    pub(super) fn named_by(&self, call: &Call) -> Vec<Named> {
        // SAFETY: a call with ids has been decoded.
        let mut ids: Vec<Id> =
            unsafe { call.to_record() }.1.into_iter().map(|(_, id)| id).filter(|&id| id != 0).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| self.named(id)).collect()
    }

    pub(super) fn creation_arguments(&self, id: Id) -> Result<Map<String, Value>> {
        let Some((_, record)) = self.state.creation(id) else { return Ok(Map::new()) };
        let (number, bytes) = split_call(record)?;
        schema()
            .command(number)
            .map_or(Ok(Map::new()), |layout| Ok(view(schema(), layout, bytes, First::Included, &VulkanNames)?))
    }

    fn resource(&self, id: Id, [reads, writes]: [u64; 2]) -> Result<Resource> {
        let (arena, image) = (Arena::new(), self.state.images.get(&id));
        let mut call = self.creation(id, &arena)?.0;
        // SAFETY: the call has just been decoded.
        let bytes = unsafe {
            match call.typed() {
                Typed::CreateBuffer(a) => Some((*a.create_info).size),
                Typed::AllocateMemory(a) => Some((*a.allocate_info).allocation_size),
                Typed::CreateShaderModule(a) => Some((*a.create_info).code_size as u64),
                _ => image.map(|image| {
                    let mut single = image.clone();
                    single.samples = framelens_vulkan_api::vk::SampleCountFlags::_1;
                    let bytes =
                        parts(Raw::of(0), &single).iter().fold(0u64, |sum, part| sum.saturating_add(part.bytes));
                    bytes.saturating_mul(image.samples.bits().into())
                }),
            }
        };
        Ok(Resource {
            named: self.named(id),
            bytes,
            image: image.map(shape),
            made_by: call.name().into(),
            reads,
            writes,
        })
    }
}

impl Inspector<'_> {
    /// How many events each entry is.
    pub(super) fn event_counts(&mut self) -> Result<impl Fn(usize) -> u32 + use<>> {
        let (frame, mut counts) = (self.frame(), FxHashMap::default());
        if frame.entries.iter().any(|entry| entry.parts > 1) {
            for event in self.list_events()?.iter().filter(|event| event.draw_index.is_some()) {
                *counts.entry(frame.place(event.id)?.entry).or_insert(0) += 1;
            }
        }
        Ok(move |entry| counts.get(&entry).copied().unwrap_or(1))
    }

    pub(super) fn list_resources(&mut self) -> Result<Vec<Resource>> {
        let (frame, events_of) = (self.frame(), self.event_counts()?);
        let mut tallies: FxHashMap<Id, UseCount> = FxHashMap::default();
        frame.walk_uses(0..frame.entries.len(), true, |entry, usage| {
            for id in [usage.id]
                .into_iter()
                .chain(usage.view().map(|view| view.id))
                .filter(|_| usage.role != framelens_query::Role::Barrier)
            {
                tallies.entry(id).or_default().add(entry, events_of(entry), usage.writes);
            }
        })?;
        let is_listed = |&id: &Id| {
            frame.state.object(id).is_some()
                || frame.state.creation(id).is_some_and(|(kind, _)| kind == HandleKind::ShaderModule)
        };
        let ids = frame.state.retained_ids().into_iter().filter(is_listed);
        ids.map(|id| frame.resource(id, tallies.get(&id).map_or([0; 2], |count| count.totals))).collect()
    }

    pub(super) fn describe_resource(&mut self, id: Id) -> Result<ResourceDetails> {
        let frame = self.frame();
        frame
            .state
            .creation(id)
            .ok_or_else(|| bad_request(format!("there is no resource {id} in frame {}", frame.number)))?;
        let (events_of, mut found) = (self.event_counts()?, Vec::new());
        frame.walk_uses(0..frame.entries.len(), true, |entry, usage| {
            let own = (entry, usage.role, usage.writes);
            let is_new =
                || !found.iter().rev().take_while(|other: &&(usize, _, _)| other.0 == entry).any(|other| *other == own);
            if (usage.id == id || usage.view().is_some_and(|view| view.id == id)) && is_new() {
                found.push(own);
            }
        })?;
        let each = |(entry, role, writes)| (0..events_of(entry)).map(move |part| (Place { entry, part }, role, writes));
        let mut uses: Vec<Use> = found
            .into_iter()
            .flat_map(each)
            .map(|(place, role, writes)| Use { event: frame.id(place), role, writes })
            .collect();
        uses.sort_by_key(|one| one.event);
        let counts = [false, true].map(|writes| {
            let counted = |one: &Use| one.writes == writes && one.role != framelens_query::Role::Barrier;
            uses.chunk_by(|one, next| one.event == next.event).filter(|event| event.iter().any(counted)).count() as u64
        });
        let mut related = frame.named_by(&frame.creation(id, &Arena::new())?.0);
        let memory = frame.state.images.get(&id).and_then(|image| image.binding).or(frame
            .state
            .buffers
            .get(&id)
            .and_then(|buffer| buffer.binding));
        related.extend(
            memory.map(|binding| binding.memory).filter(|&memory| memory != 0).map(|memory| frame.named(memory)),
        );
        related.extend(frame.state.made_from(id).into_iter().map(|other| frame.named(other)));
        Ok(ResourceDetails {
            resource: frame.resource(id, counts)?,
            arguments: frame.creation_arguments(id)?,
            related,
            uses,
        })
    }
}
