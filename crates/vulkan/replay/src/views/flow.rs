//! What all of a frame's events use, which images they leave undefined, and which binds change nothing.

use super::Inspector;
use crate::Result;
use crate::frame::{Bound, Frame, Place, image_barriers};
use framelens_query::{EventId, EventKind, ResourceId, Role, Use};
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Id, Raw, Typed, vk};
use std::ops::Range;

impl Inspector<'_> {
    pub(super) fn list_uses(&mut self) -> Result<Vec<(ResourceId, Use)>> {
        let (frame, events_of, mut found) = (self.frame(), self.event_counts()?, Vec::new());
        frame.walk_uses(frame.first_entry..frame.entries.len(), true, |entry, usage| {
            found.extend((usage.role != Role::Bound).then_some((entry, usage.id, usage.role, usage.writes)))
        })?;
        let mut uses = Vec::new();
        for own in found.chunk_by_mut(|one, next| one.0 == next.0) {
            own.sort_unstable_by_key(|&(_, id, role, writes)| (id, role as u8, writes));
            for event in (0..events_of(own[0].0)).map(|part| frame.id(Place { entry: own[0].0, part })) {
                let distinct = own.chunk_by(PartialEq::eq).map(|same| same[0]);
                uses.extend(distinct.map(|(_, id, role, writes)| (ResourceId(id), Use { event, role, writes })));
            }
        }
        Ok(uses)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Shaders,
    Sets,
    Vertices,
    Indices,
}

/// What a bind replaces. With no bind point it may reach both.
struct Reach {
    family: Family,
    point: Option<vk::PipelineBindPoint>,
    slots: Range<u32>,
    /// Sets that are bound with another layout may disturb all the others.
    layout: Id,
    /// The call's arguments say all that it does, so that an equal call does nothing more.
    is_plain: bool,
}

impl Reach {
    fn of(call: &mut Call) -> Option<Reach> {
        let all = |family| Reach { family, point: None, slots: 0..u32::MAX, layout: 0, is_plain: false };
        let plain = |family| Reach { is_plain: true, ..all(family) };
        let (name, slots) = (call.name(), |first: u32, count| first..first.saturating_add(count));
        Some(match call.typed() {
            Typed::CmdBindPipeline(a) => Reach { point: Some(a.pipeline_bind_point), ..plain(Family::Shaders) },
            Typed::CmdBindShadersEXT(_) => plain(Family::Shaders),
            Typed::CmdBindDescriptorSets(a) => Reach {
                point: Some(a.pipeline_bind_point),
                slots: slots(a.first_set, a.descriptor_set_count),
                layout: a.layout.raw(),
                ..plain(Family::Sets)
            },
            Typed::CmdBindDescriptorSets2(_) => plain(Family::Sets),
            Typed::CmdBindVertexBuffers(a) => {
                Reach { slots: slots(a.first_binding, a.binding_count), ..plain(Family::Vertices) }
            }
            Typed::CmdBindVertexBuffers2(a) => Reach {
                slots: slots(a.first_binding, a.binding_count),
                is_plain: a.strides.is_null(),
                ..all(Family::Vertices)
            },
            Typed::CmdBindIndexBuffer(_) | Typed::CmdBindIndexBuffer2(_) => plain(Family::Indices),
            _ if name.contains("PushDescriptorSet") => all(Family::Sets),
            _ => return None,
        })
    }

    fn disturbs(&self, other: &Reach) -> bool {
        self.family == other.family
            && self.point.zip(other.point).is_none_or(|(own, other)| own == other)
            && (self.layout != other.layout || self.slots.start < other.slots.end && other.slots.start < self.slots.end)
    }
}

impl Frame {
    pub(super) fn redundant_binds(&self) -> Result<Vec<EventId>> {
        let (mut standing, mut redundant) = (Vec::<(usize, Reach)>::new(), Vec::new());
        let (mut bound, mut arena) = (Bound::default(), Arena::new());
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.kind == EventKind::State) {
            arena.reset();
            let Some(reach) = Reach::of(&mut entry.call(&arena)?) else { continue };
            standing.retain(|&(earlier, _)| earlier >= entry.scopes.state);
            let is_same = |&(earlier, _): &(usize, Reach)| {
                (self.entries[earlier].command, self.entries[earlier].bytes()) == (entry.command, entry.bytes())
            };
            let mut repeats = reach.is_plain && standing.iter().any(is_same);
            if repeats && reach.family == Family::Shaders {
                // A pipeline also puts back its fixed state, which commands may have changed since.
                bound.move_before(self, index)?;
                let before = (bound.fixed.clone(), bound.numbers.clone());
                bound.move_after(self, index)?;
                repeats = before.0 == bound.fixed && before.1 == bound.numbers;
            }
            if repeats {
                redundant.push(self.id(Place::of(index)));
            } else {
                standing.retain(|(_, other)| !reach.disturbs(other));
                standing.push((index, reach));
            }
        }
        Ok(redundant)
    }

    /// Whether a range is all of an image that only the GPU can write.
    fn is_whole(&self, id: Id, range: vk::ImageSubresourceRange) -> bool {
        self.state.images.get(&id).is_some_and(|image| {
            image.is_private()
                && (range.base_mip_level, range.base_array_layer) == (0, 0)
                && range.level_count >= image.levels
                && range.layer_count >= image.layers
                && range.aspect_mask.contains(image.aspects())
        })
    }

    pub(super) fn undefined_images(&self) -> Result<Vec<(Option<EventId>, ResourceId)>> {
        let mut undefined: Vec<_> = self.unwritten.iter().map(|&id| (None, ResourceId(id))).collect();
        for (index, entry) in self.entries.iter().enumerate().skip(self.first_entry) {
            let mut add = |id| undefined.push((Some(self.id(Place::of(index))), ResourceId(id)));
            match (entry.kind, self.subpass(index)) {
                (EventKind::Barrier, _) => {
                    // SAFETY: the call has just been decoded.
                    let barriers = unsafe { image_barriers(&mut entry.call(&Arena::new())?) };
                    let discards = barriers.iter().filter(|one| one.old_layout == vk::ImageLayout::UNDEFINED);
                    let whole = discards.filter(|one| self.is_whole(one.image.raw(), one.subresource_range));
                    whole.filter(|one| one.new_layout != one.old_layout).for_each(|one| add(one.image.raw()));
                }
                (EventKind::BeginPass, Some((pass, _))) => {
                    let unloaded = pass.views.iter().zip(&pass.form.attachments).filter(|(_, one)| one.discarded);
                    for view in unloaded.filter_map(|(view, _)| *view) {
                        let range =
                            vk::ImageSubresourceRange { aspect_mask: vk::ImageAspectFlags::all(), ..view.range };
                        let size = self.state.images.get(&view.image).map(|image| image.extent).unwrap_or_default();
                        let area = pass.area.extent;
                        if self.is_whole(view.image, range) && (area.width, area.height) == (size.width, size.height) {
                            add(view.image);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(undefined)
    }
}
