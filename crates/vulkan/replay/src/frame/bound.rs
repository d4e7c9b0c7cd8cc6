//! What a command buffer has bound at an entry.

use super::{Fixed, Frame, Layout, Numbers, Place, SetChange, SetCommand, Shader};
use crate::Result;
use framelens_query::{EventKind, Stage};
use framelens_schema::Arena;
use framelens_spirv::Binding;
use framelens_vulkan_api::{Call, Command, Id, Raw, Typed, slice, vk};
use framelens_vulkan_measure::STAGES;
use framelens_vulkan_state::{Descriptor, DescriptorSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// No driver offers more bytes of push constants.
const MAX_CONSTANTS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct BoundRange {
    pub buffer: Id,
    pub offset: u64,
    /// It may pass the buffer's end.
    pub bytes: u64,
}

#[derive(Clone)]
enum Set {
    Object(Id, Vec<u32>),
    Pushed(Id, DescriptorSet),
}

/// What is bound for drawing, or for dispatching.
#[derive(Clone, Default)]
pub struct Point {
    /// Zero with shader objects.
    pub pipeline: Id,
    pub shaders: Vec<std::rc::Rc<Shader>>,
    pub layout: Option<Layout>,
    sets: FxHashMap<u32, Set>,
}

/// One element of a binding, with its dynamic offset added.
pub struct Held {
    pub element: u32,
    pub kind: vk::DescriptorType,
    pub descriptor: Descriptor,
}

#[derive(Clone, Default)]
pub struct Bound {
    /// The entries from `scope` up to `next` have been followed.
    scope: usize,
    next: usize,
    pub graphics: Point,
    pub compute: Point,
    last_bound_compute: bool,
    pub fixed: Fixed,
    pub numbers: Numbers,
    pub vertex_buffers: BTreeMap<u32, BoundRange>,
    strides: FxHashMap<u32, u32>,
    has_dynamic_strides: bool,
    pub indices: Option<(BoundRange, vk::IndexType)>,
    pub feedback: BTreeMap<u32, BoundRange>,
    pub feedback_active: bool,
    /// For each stage, since ranges of different stages may overlap.
    constants: [Vec<u8>; STAGES.len()],
    /// The shader's location for each colour attachment, where a command has changed them.
    pub locations: Vec<u32>,
    /// The last entry to set each piece of state. Running them again, in order, rebuilds all of it.
    setters: FxHashMap<(Command, u64, u64), usize>,
}

unsafe fn ranges(
    buffers: *const vk::Buffer,
    offsets: *const u64,
    sizes: *const u64,
    count: u32,
) -> impl Iterator<Item = BoundRange> {
    let sizes = slice(sizes, count).iter().copied().chain(std::iter::repeat(vk::WHOLE_SIZE));
    let places = slice(buffers, count).iter().zip(slice(offsets, count)).zip(sizes);
    places.map(|((buffer, &offset), bytes)| BoundRange { buffer: buffer.raw(), offset, bytes })
}

pub(super) fn stages_of(point: vk::PipelineBindPoint) -> vk::ShaderStageFlags {
    if point == vk::PipelineBindPoint::COMPUTE { vk::ShaderStageFlags::COMPUTE } else { vk::ShaderStageFlags::VERTEX }
}

impl BoundRange {
    /// As much of a part of it as lies inside it.
    pub fn part(self, offset: u64, bytes: u64) -> Self {
        BoundRange {
            offset: self.offset.saturating_add(offset),
            bytes: bytes.min(self.bytes.saturating_sub(offset)),
            ..self
        }
    }
}

impl Held {
    pub fn sampler(&self) -> Option<Id> {
        match (self.descriptor, self.kind) {
            (Descriptor::Image(info), vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER) => {
                Some(info.sampler.raw()).filter(|&id| id != 0)
            }
            _ => None,
        }
    }
}

impl Point {
    pub fn shader(&self, stage: Stage) -> Option<&std::rc::Rc<Shader>> {
        self.shaders.iter().find(|shader| shader.stage == stage)
    }

    /// What an entry finds in one of a shader's bindings.
    pub fn held(&self, frame: &Frame, entry: usize, binding: &Binding) -> Vec<Held> {
        let (set, offsets) = match self.sets.get(&binding.set) {
            Some(Set::Object(id, offsets)) => (frame.descriptor_set(*id, entry), offsets.as_slice()),
            Some(Set::Pushed(_, set)) => (Some(set), &[][..]),
            None => (None, &[][..]),
        };
        let Some(set) = set else { return Vec::new() };
        let held = |(element, kind, mut descriptor)| {
            if let (
                Descriptor::Buffer(info),
                vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC | vk::DescriptorType::STORAGE_BUFFER_DYNAMIC,
            ) = (&mut descriptor, kind)
            {
                let added = offsets.get(set.dynamic_before(binding.binding) + element as usize);
                info.offset = info.offset.saturating_add(added.copied().unwrap_or(0).into());
            }
            Held { element, kind, descriptor }
        };
        set.binding(binding.binding, binding.count.unwrap_or(u32::MAX)).into_iter().map(held).collect()
    }
}

impl Bound {
    /// It costs little to move a short way forward.
    pub fn move_before(&mut self, frame: &Frame, entry: usize) -> Result {
        self.move_within(frame, frame.entries[entry].scopes.state, entry)
    }

    pub fn move_after(&mut self, frame: &Frame, entry: usize) -> Result {
        self.move_within(frame, frame.entries[entry].scopes.state, entry + 1)
    }

    fn move_within(&mut self, frame: &Frame, scope: usize, end: usize) -> Result {
        if scope != self.scope || end < self.next {
            *self = Bound { scope, next: scope, ..Bound::default() };
        }
        let mut arena = Arena::new();
        for (index, entry) in (self.next..).zip(&frame.entries[self.next..end]) {
            if entry.kind == EventKind::State {
                arena.reset();
                let mut call = entry.call(&arena)?;
                // SAFETY: the call has just been decoded.
                if let Some((first, second)) = unsafe { self.follow(frame, index, &mut call)? } {
                    self.setters.insert((call.command, first, second), index);
                }
            } else if entry.kind == EventKind::EndPass {
                self.locations.clear();
                self.setters.remove(&(Command::CmdSetRenderingAttachmentLocations, 0, 0));
                self.setters.remove(&(Command::CmdSetRenderingInputAttachmentIndices, 0, 0));
            }
            self.next = index + 1;
        }
        Ok(())
    }

    /// As the frame's edits leave it for an event. A disabled draw has nothing rasterised.
    pub fn edited(&self, frame: &Frame, place: Place) -> Result<Cow<'_, Bound>> {
        let plan = frame.plan();
        let treatment = plan.at(frame.id(place));
        if treatment == Some(Default::default()) {
            return Ok(Cow::Borrowed(self));
        }
        let mut edited = self.clone();
        edited.fixed.discard |= treatment.is_none();
        for shader in edited.graphics.shaders.iter_mut().chain(&mut edited.compute.shaders) {
            *shader = plan.shader(shader, treatment.unwrap_or_default())?;
        }
        if treatment.is_some_and(|treatment| treatment.tiny_scissor) {
            crate::edit::shrink(&mut edited.numbers.scissors);
        }
        Ok(Cow::Owned(edited))
    }

    /// The entries that rebuild the state, in order.
    pub fn setters(&self, wanted: impl Fn(Command) -> bool) -> Vec<usize> {
        let mut entries: Vec<usize> =
            self.setters.iter().filter(|(key, _)| wanted(key.0)).map(|(_, &entry)| entry).collect();
        entries.sort_unstable();
        entries
    }

    pub fn point(&self, kind: EventKind) -> &Point {
        if kind == EventKind::Dispatch { &self.compute } else { &self.graphics }
    }

    /// The one that matters most at any kind of entry.
    pub fn shown_point(&self, entry: &super::Entry) -> &Point {
        let computes = entry.kind == EventKind::Dispatch || entry.scopes.pass.is_none() && self.last_bound_compute;
        if computes { &self.compute } else { &self.graphics }
    }

    pub fn push_constants(&self, stage: Stage) -> &[u8] {
        &self.constants[stage as usize]
    }

    fn points(&mut self, stages: vk::ShaderStageFlags) -> impl Iterator<Item = &mut Point> {
        let compute = vk::ShaderStageFlags::COMPUTE;
        [(&mut self.graphics, stages != compute), (&mut self.compute, stages.contains(compute))]
            .into_iter()
            .filter_map(|(point, is_named)| is_named.then_some(point))
    }

    /// Gives what tells this command's piece of state from those of others like it, if it can be run again.
    unsafe fn follow(&mut self, frame: &Frame, index: usize, call: &mut Call) -> Result<Option<(u64, u64)>> {
        let pair = |first: u32, second: u32| u64::from(first) << 32 | u64::from(second);
        if let Some(command) = SetCommand::of(call) {
            let stages = command.stages(frame)?;
            return Ok(Some(match command.change {
                SetChange::Bind { first, sets, offsets } => self.bind_sets(frame, index, stages, first, sets, offsets),
                SetChange::Push { layout, set, writes } => self.push_set(frame, stages, layout, set, writes)?,
            }));
        }
        Ok(Some(match call.typed() {
            Typed::CmdBindPipeline(a) => {
                let program = frame.program(a.pipeline.raw())?;
                self.last_bound_compute = a.pipeline_bind_point == vk::PipelineBindPoint::COMPUTE;
                if !self.last_bound_compute {
                    self.fixed.bind(&mut self.numbers, &program.fixed, &program.numbers, &program.dynamic);
                    self.has_dynamic_strides =
                        [vk::DynamicState::VERTEX_INPUT_BINDING_STRIDE, vk::DynamicState::VERTEX_INPUT_EXT]
                            .iter()
                            .any(|state| program.dynamic.contains(state));
                    self.apply_strides();
                }
                for point in self.points(stages_of(a.pipeline_bind_point)) {
                    (point.pipeline, point.layout) = (a.pipeline.raw(), Some(program.layout));
                    point.shaders.clone_from(&program.shaders);
                }
                (self.last_bound_compute.into(), 0)
            }
            Typed::CmdBindShadersEXT(a) => {
                let stages = slice(a.stages, a.stage_count);
                for (place, &stage) in stages.iter().enumerate() {
                    let id = slice(a.shaders, a.stage_count).get(place).map(|id| id.raw()).filter(|&id| id != 0);
                    let program = id.map(|id| frame.program(id)).transpose()?;
                    self.last_bound_compute = stage == vk::ShaderStageFlags::COMPUTE;
                    self.has_dynamic_strides |= !self.last_bound_compute;
                    for point in self.points(stage) {
                        let had_pipeline = std::mem::take(&mut point.pipeline) != 0;
                        point.shaders.retain(|shader| shader.flag() != stage && !had_pipeline);
                        point.shaders.extend(program.iter().flat_map(|program| program.shaders.clone()));
                        point.shaders.sort_by_key(|shader| shader.stage);
                        point.layout = program.as_ref().map(|program| program.layout).or(point.layout);
                    }
                }
                (FxBuildHasher.hash_one(stages), 0)
            }
            Typed::CmdPushConstants(a) => self.push(a.stage_flags, a.offset, slice(a.values.cast(), a.size)),
            Typed::CmdPushConstants2(a) => {
                let a = &*a.push_constants_info;
                self.push(a.stage_flags, a.offset, slice(a.values.cast(), a.size))
            }
            Typed::CmdBindVertexBuffers(a) => {
                self.vertex_buffers.extend((a.first_binding..=u32::MAX).zip(ranges(
                    a.buffers,
                    a.offsets,
                    std::ptr::null(),
                    a.binding_count,
                )));
                (pair(a.first_binding, a.binding_count), 0)
            }
            Typed::CmdBindVertexBuffers2(a) => {
                self.vertex_buffers.extend((a.first_binding..=u32::MAX).zip(ranges(
                    a.buffers,
                    a.offsets,
                    a.sizes,
                    a.binding_count,
                )));
                self.strides.extend(
                    (a.first_binding..=u32::MAX)
                        .zip(slice(a.strides, a.binding_count).iter().map(|&stride| stride as u32)),
                );
                self.apply_strides();
                (pair(a.first_binding, a.binding_count), a.strides.is_null().into())
            }
            Typed::CmdBindIndexBuffer(a) => {
                self.indices = Some((
                    BoundRange { buffer: a.buffer.raw(), offset: a.offset, bytes: vk::WHOLE_SIZE },
                    a.index_type,
                ));
                (0, 0)
            }
            Typed::CmdBindIndexBuffer2(a) => {
                self.indices =
                    Some((BoundRange { buffer: a.buffer.raw(), offset: a.offset, bytes: a.size }, a.index_type));
                (0, 0)
            }
            Typed::CmdBindTransformFeedbackBuffersEXT(a) => {
                self.feedback.extend((a.first_binding..=u32::MAX).zip(ranges(
                    a.buffers,
                    a.offsets,
                    a.sizes,
                    a.binding_count,
                )));
                (pair(a.first_binding, a.binding_count), 0)
            }
            Typed::CmdSetRenderingAttachmentLocations(a) => {
                self.locations =
                    slice((*a.location_info).color_attachment_locations, (*a.location_info).color_attachment_count)
                        .to_vec();
                (0, 0)
            }
            Typed::CmdBeginTransformFeedbackEXT(_) | Typed::CmdEndTransformFeedbackEXT(_) => {
                self.feedback_active = call.command == Command::CmdBeginTransformFeedbackEXT;
                return Ok(None);
            }
            Typed::CmdBeginConditionalRenderingEXT(_) | Typed::CmdEndConditionalRenderingEXT(_) => return Ok(None),
            _ => {
                if call.command == Command::CmdSetVertexInputEXT {
                    self.strides.clear();
                }
                let (first, count) = self.fixed.set(&mut self.numbers, call);
                (pair(first, count), 0)
            }
        }))
    }

    fn apply_strides(&mut self) {
        for binding in self.fixed.bindings.iter_mut().filter(|_| self.has_dynamic_strides) {
            binding.stride = self.strides.get(&binding.number).copied().unwrap_or(binding.stride);
        }
    }

    fn bind_sets(
        &mut self,
        frame: &Frame,
        entry: usize,
        stages: vk::ShaderStageFlags,
        first: u32,
        sets: &[vk::DescriptorSet],
        mut offsets: &[u32],
    ) -> (u64, u64) {
        for (number, id) in (first..=u32::MAX).zip(sets.iter().map(|set| set.raw())).filter(|&(_, id)| id != 0) {
            let count = if offsets.is_empty() {
                0
            } else {
                frame.descriptor_set(id, entry).map_or(0, |set| set.dynamic_before(u32::MAX))
            };
            let own = offsets.split_off(..count).unwrap_or_default();
            self.points(stages).for_each(|point| drop(point.sets.insert(number, Set::Object(id, own.to_vec()))));
        }
        // With independent sets, some may be null and leave what was there.
        let present = sets.iter().fold(1u64, |bits, set| bits << 1 | u64::from(set.raw() != 0));
        (u64::from(stages.bits()) << 32 | u64::from(first), present)
    }

    unsafe fn push_set(
        &mut self,
        frame: &Frame,
        stages: vk::ShaderStageFlags,
        layout: vk::PipelineLayout,
        number: u32,
        writes: &[vk::WriteDescriptorSet],
    ) -> Result<(u64, u64)> {
        for point in self.points(stages) {
            let mut set = match point.sets.remove(&number) {
                Some(Set::Pushed(earlier, set)) if earlier == layout.raw() => set,
                Some(Set::Pushed(_, earlier)) => frame.empty_set(layout.raw(), number)?.filled_from(earlier),
                _ => frame.empty_set(layout.raw(), number)?,
            };
            writes.iter().for_each(|write| set.write(write));
            point.sets.insert(number, Set::Pushed(layout.raw(), set));
        }
        let slots: Vec<_> =
            writes.iter().map(|write| (write.dst_binding, write.dst_array_element, write.descriptor_count)).collect();
        Ok((u64::from(stages.bits()) << 32 | u64::from(number), FxBuildHasher.hash_one(slots)))
    }

    fn push(&mut self, stages: vk::ShaderStageFlags, offset: u32, values: &[u8]) -> (u64, u64) {
        let range = offset as usize..offset as usize + values.len();
        for (constants, _) in self
            .constants
            .iter_mut()
            .zip(STAGES)
            .filter(|(_, known)| stages.contains(known.0) && range.end <= MAX_CONSTANTS)
        {
            constants.resize(constants.len().max(range.end), 0);
            constants[range.clone()].copy_from_slice(values);
        }
        (u64::from(stages.bits()) << 32 | u64::from(offset), values.len() as u64)
    }
}
