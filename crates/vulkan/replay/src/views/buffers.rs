//! Buffers, and the types that an event gives them.

use super::Inspector;
use crate::frame::{Bound, BoundRange, Frame, Indirect, Place, Span};
use crate::{Result, bad_request};
use framelens_inspect::BufferUse;
use framelens_layout::{Member, Scalar, Type};
use framelens_query::{EventId, EventKind, Stage};
use framelens_schema::Arena;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Id, Raw, vk};
use framelens_vulkan_state::Descriptor;
use std::ops::Range;

pub fn index_bytes(kind: vk::IndexType) -> u32 {
    match kind {
        vk::IndexType::UINT16 => 2,
        vk::IndexType::UINT8 => 1,
        _ => 4,
    }
}

pub fn texel_type(format: vk::Format) -> Option<Type> {
    Format::of(format)?.texels(vk::ImageAspectFlags::COLOR).map(Type::Texel)
}

impl Bound {
    /// The vertex shader's name for a location, if it reads it.
    pub fn input_name(&self, location: u32) -> Option<String> {
        let inputs = &self.graphics.shader(Stage::Vertex)?.try_reflect().ok()?.inputs;
        let input = inputs
            .iter()
            .find(|input| (input.location..input.location.saturating_add(input.locations)).contains(&location))?;
        Some(if input.locations > 1 {
            format!("{}_{}", input.name, location - input.location)
        } else {
            input.name.clone()
        })
    }

    /// The vertex attributes by location, each with its binding. A member's offset is within that binding.
    pub fn attribute_members(&self) -> Vec<(u32, Member)> {
        let mut attributes = self.fixed.attributes.clone();
        attributes.sort_by_key(|attribute| attribute.location);
        let member = |one: vk::VertexInputAttributeDescription| {
            let name = self.input_name(one.location).unwrap_or_else(|| format!("location{}", one.location));
            Some((one.binding, Member { name, offset: one.offset, ty: texel_type(one.format)? }))
        };
        attributes.into_iter().filter_map(member).collect()
    }
}

impl Frame {
    pub(super) fn buffer_use(&self, place: Place, id: Id) -> Result<BufferUse> {
        self.require_resource(place, id)?;
        let not_one = || self.is_not(id, "a buffer");
        let (bytes, mut bound) = (self.state.buffers.get(&id).ok_or_else(not_one)?.size, Bound::default());
        bound.move_after(self, place.entry)?;
        let found = self.typed_ranges(place.entry, &bound)?.into_iter().find(|(range, _)| range.buffer == id);
        Ok(BufferUse { named: self.named(id), bytes, bound: found.map(|(range, ty)| (self.clip(range), ty)) })
    }

    /// Every range that an entry gives a type, the likeliest to be meant first.
    fn typed_ranges(&self, index: usize, bound: &Bound) -> Result<Vec<(BoundRange, Type)>> {
        let (entry, mut ranges) = (&self.entries[index], Vec::new());
        let point = bound.shown_point(entry);
        let mut bindings: Vec<_> = point
            .shaders
            .iter()
            .filter_map(|shader| shader.try_reflect().ok())
            .flat_map(|known| &known.bindings)
            .collect();
        bindings.sort_by_key(|binding| !binding.used);
        for (binding, held) in bindings
            .into_iter()
            .flat_map(|binding| point.held(self, index, binding).into_iter().map(move |held| (binding, held)))
        {
            if let Descriptor::Texels(view) = held.descriptor {
                ranges.extend(
                    self.texel_buffer(view.raw())
                        .and_then(|(range, format)| Some((range, Type::rows(texel_type(format)?, 0)))),
                );
            } else if let Some(Span::Buffer(range)) = self.descriptor_use(&held, false).map(|usage| usage.span) {
                ranges.extend(binding.block.clone().map(|block| (range, block)));
            }
        }
        if entry.kind != EventKind::Dispatch {
            let attributes = bound.attribute_members();
            for (binding, &range) in bound
                .fixed
                .bindings
                .iter()
                .filter_map(|binding| Some((binding, bound.vertex_buffers.get(&binding.number)?)))
            {
                let members: Vec<_> = attributes
                    .iter()
                    .filter(|(own, _)| *own == binding.number)
                    .map(|(_, member)| member.clone())
                    .collect();
                ranges.extend(
                    (!members.is_empty())
                        .then(|| (range, Type::rows(Type::Struct { name: "Vertex".into(), members }, binding.stride))),
                );
            }
            ranges.extend(bound.indices.map(|(range, kind)| {
                (range, Type::rows(Type::Scalar(Scalar::Uint { bits: 8 * index_bytes(kind) }), 0))
            }));
        }
        if let Some(indirect) = Indirect::of(&mut entry.call(&Arena::new())?) {
            let member = |(&name, offset): (&&str, u32)| {
                let scalar = if name == "vertexOffset" { Scalar::Int { bits: 32 } } else { Scalar::Uint { bits: 32 } };
                Member { name: name.into(), offset, ty: Type::Scalar(scalar) }
            };
            let members = indirect.fields().iter().zip((0..).step_by(4)).map(member).collect();
            let range = BoundRange { buffer: indirect.buffer, offset: indirect.offset, bytes: indirect.bytes() };
            ranges.push((range, Type::rows(Type::Struct { name: "Arguments".into(), members }, indirect.stride())));
        }
        Ok(ranges)
    }
}

impl Inspector<'_> {
    pub(super) fn read_bytes(&mut self, at: EventId, buffer: Id, range: Range<u64>) -> Result<Vec<u8>> {
        let place = self.place(at)?;
        if self.open.frame.state.buffers.get(&buffer).is_none_or(|buffer| buffer.binding.is_none()) {
            return Err(bad_request(format!("buffer {buffer} has no memory at event {at}")));
        }
        // SAFETY: the stage is between queries.
        self.on_stage(place.entry, |stage| unsafe {
            stage.seek(stage.frame.after(place))?;
            let reading =
                stage.read_buffer(BoundRange { buffer, offset: range.start, bytes: range.end - range.start })?;
            stage.finish().map(|()| reading.into_bytes())
        })
    }
}
