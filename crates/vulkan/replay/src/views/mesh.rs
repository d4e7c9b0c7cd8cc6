//! A draw's vertices, before its shaders and after each of them.
//!
//! Inputs are gathered from the bound buffers. Outputs are captured by transform feedback from a copy of the stage's
//! shader, with the later stages left out. For the vertex stage the vertices are drawn as points, which gives one record
//! for each, whatever the topology.

use super::Inspector;
use super::buffers::index_bytes;
use super::fixed_functions::topology;
use crate::frame::{Bound, Drawn, Place};
use crate::stage::{Canvas, Change, Depth, Module, Reading, Redraw, Stage};
use crate::{Result, unsupported};
use framelens_inspect::{Mesh, refusals};
use framelens_query::{Draw, EventId, EventKind, MeshStage, Stage as ShaderStage, Topology};
use framelens_vulkan_api::vk;
use std::rc::Rc;

/// Up to this size all instances are captured at once, since a view may ask for each in turn.
const MAX_SHARED_BYTES: u64 = 128 << 20;
const FIRST_GUESS_BYTES: u64 = 4 << 20;

const STAGES: [(MeshStage, ShaderStage); 3] = [
    (MeshStage::Vertex, ShaderStage::Vertex),
    (MeshStage::Tessellation, ShaderStage::TessellationEvaluation),
    (MeshStage::Geometry, ShaderStage::Geometry),
];

/// The vertex stage's output for a draw's first instances.
pub struct Captured {
    place: Place,
    instances: u32,
    indices: Vec<Option<u32>>,
    module: Rc<Module>,
    records: Vec<u8>,
}

struct Subject<'a> {
    place: Place,
    bound: &'a Bound,
    draw: Draw,
    instance: u32,
}

impl Subject<'_> {
    /// With the base vertex added, and nothing at a restart.
    unsafe fn indices(&self, stage: &mut Stage) -> Result<Vec<Option<u32>>> {
        let Draw { count, first, .. } = self.draw;
        let Some((range, kind)) = self.bound.indices.filter(|_| self.draw.indexed) else {
            return Ok(Mesh::counted_indices(self.draw));
        };
        let size = index_bytes(kind) as usize;
        let reading = stage.read_buffer(range.part(u64::from(first) * size as u64, u64::from(count) * size as u64))?;
        stage.finish()?;
        let restart = self.bound.fixed.restart.then_some(u32::MAX >> (32 - 8 * size));
        Ok(Mesh::read_indices(self.draw, reading.bytes(), size, restart))
    }

    unsafe fn gather_inputs(&self, stage: &mut Stage, mesh: &mut Mesh) -> Result {
        mesh.indices = self.indices(stage)?;
        let vertices = mesh.lowest_and_highest_index();
        let mut sources = Vec::new();
        for (number, member) in self.bound.attribute_members() {
            let Some((binding, range)) = self
                .bound
                .fixed
                .bindings
                .iter()
                .find(|one| one.number == number)
                .zip(self.bound.vertex_buffers.get(&number))
            else {
                continue;
            };
            let shared = binding
                .divisor
                .map(|divisor| self.draw.first_instance.wrapping_add(self.instance.checked_div(divisor).unwrap_or(0)));
            let ((lowest, highest), stride, size) =
                (shared.map_or(vertices, |index| (index, index)), u64::from(binding.stride), member.ty.size());
            let offset = u64::from(member.offset) + u64::from(lowest) * stride;
            let reading = stage.read_buffer(range.part(offset, u64::from(highest - lowest) * stride + size))?;
            sources.push((reading, shared, lowest, stride as usize, size as usize));
            mesh.add_attribute(member.name, member.ty);
        }
        stage.finish()?;
        mesh.require_room_for(self.draw.count)?;
        for (index, (reading, shared, lowest, stride, size)) in
            mesh.indices.iter().flat_map(|index| sources.iter().map(move |source| (index, source)))
        {
            let bytes = index.and_then(|index| {
                reading.bytes().get((shared.unwrap_or(index) - lowest) as usize * stride..)?.get(..*size)
            });
            let end = mesh.records.len() + size;
            mesh.records.extend_from_slice(bytes.unwrap_or_default());
            mesh.records.resize(end, 0);
        }
        Ok(())
    }

    /// The stages up to the wanted one, whose outputs are captured.
    unsafe fn feedback_redraw(&self, stage: &mut Stage, last: ShaderStage) -> Result<(Redraw, Rc<Module>)> {
        if !stage.abilities.feedback {
            return Err(unsupported(
                "this driver cannot show a shader's output vertices: it lacks VK_EXT_transform_feedback",
            ));
        }
        let mut redraw = stage.bare_redraw(self.bound, vk::SampleCountFlags::_1)?;
        redraw.modules.retain(|module| module.shader.stage <= last);
        let plain = redraw.modules.pop().ok_or_else(|| unsupported("the draw has no shaders"))?;
        let module = stage.module(&plain.shader, Change::Feedback)?;
        redraw.modules.push(Rc::clone(&module));
        redraw.fixed = redraw.fixed.without_rasterization();
        redraw.numbers.viewports.clear();
        Ok((redraw, module))
    }

    /// Gives the captured bytes, and how many the driver wrote.
    unsafe fn capture(
        &self,
        stage: &mut Stage,
        redraw: &Redraw,
        mut draw: Draw,
        own_indices: Option<&[u8]>,
        bytes: u64,
    ) -> Result<(Reading, u64)> {
        let (gpu, room, counter) = (Rc::clone(&stage.gpu), stage.room(bytes)?, stage.upload(&[0; 4])?);
        let indices = own_indices.map(|indices| stage.upload(indices)).transpose()?;
        let area = vk::Rect2D { extent: vk::Extent2D { width: 1, height: 1 }, ..Default::default() };
        let commands = stage.outside()?;
        stage.begin_canvas(&Canvas {
            entry: self.place.entry,
            colours: &[],
            depth: Depth::None,
            has_inputs: false,
            area,
            layers: 0,
            clears: false,
        })?;
        stage.bind_redraw(self.place, self.bound, redraw)?;
        if let Some((buffer, offset)) = indices {
            // lavapipe 22 ignores the offset of the binding in an indirect draw.
            gpu.vk.cmd_bind_index_buffer(commands, buffer, 0, vk::IndexType::UINT32);
            draw.first = offset as u32 / 4;
        }
        gpu.vk.cmd_bind_transform_feedback_buffers_ext(commands, 0, 1, &room.0, &room.1, &bytes);
        gpu.vk.cmd_begin_transform_feedback_ext(commands, 0, 0, std::ptr::null(), std::ptr::null());
        stage.draw_as(self.place, redraw, &[Drawn::Vertices(draw)])?;
        gpu.vk.cmd_end_transform_feedback_ext(commands, 0, 1, &counter.0, &counter.1);
        stage.end_canvas();
        let (records, written) = (stage.read_room(room, bytes), stage.read_room(counter, 4));
        stage.finish()?;
        Ok((records, written.bytes().first_chunk().map_or(0, |&word| u32::from_le_bytes(word)).into()))
    }

    /// Shaders may see the draw's first instance, so an instance is always drawn with those before it.
    unsafe fn capture_vertices(&self, stage: &mut Stage) -> Result<Captured> {
        let (indices, (mut redraw, module)) = (self.indices(stage)?, self.feedback_redraw(stage, ShaderStage::Vertex)?);
        (redraw.fixed.topology, redraw.fixed.restart) = (vk::PrimitiveTopology::POINT_LIST, false);
        let raw = |index: &u32| index.wrapping_add_signed(self.draw.base_vertex.wrapping_neg()).to_le_bytes();
        let own: Vec<u8> = indices.iter().flatten().flat_map(raw).collect();
        let count = own.len() as u32 / 4;
        let each = u64::from(count) * u64::from(module.stride);
        let instances = if each.saturating_mul(self.draw.instances.into()) <= MAX_SHARED_BYTES {
            self.draw.instances
        } else {
            self.instance + 1
        };
        let bytes =
            each.checked_mul(instances.into()).filter(|&bytes| bytes <= Mesh::MAX_BYTES).ok_or_else(Mesh::too_large)?;
        let draw = Draw { count, instances, ..self.draw };
        let records = if bytes == 0 {
            Vec::new()
        } else {
            self.capture(stage, &redraw, draw, draw.indexed.then_some(&own), bytes)?.0.into_bytes()
        };
        Ok(Captured { place: self.place, instances, indices, module, records })
    }

    /// Nobody knows how much these stages make, so the room grows until some is left.
    unsafe fn capture_primitives(&self, stage: &mut Stage, last: ShaderStage, mesh: &mut Mesh) -> Result {
        let (redraw, module) = self.feedback_redraw(stage, last)?;
        let (stride, mut bytes) = (u64::from(module.stride), FIRST_GUESS_BYTES);
        let (records, end) = loop {
            let (records, end) =
                self.capture(stage, &redraw, Draw { instances: self.instance + 1, ..self.draw }, None, bytes)?;
            if end + 3 * stride <= bytes {
                break (records, end);
            }
            bytes = Some(bytes * 4).filter(|&bytes| bytes <= Mesh::MAX_BYTES).ok_or_else(Mesh::too_large)?;
        };
        let start = if self.instance == 0 {
            0
        } else {
            self.capture(stage, &redraw, Draw { instances: self.instance, ..self.draw }, None, bytes)?.1
        };
        mesh.records = records.bytes()[start.min(end) as usize..end as usize].to_vec();
        mesh.indices = (0..(mesh.records.len() as u64 / stride.max(1)) as u32).map(Some).collect();
        let corners = redraw.modules.iter().rev().filter_map(|module| module.shader.try_reflect().ok()?.output_corners);
        let corners = if last == ShaderStage::Geometry { corners.take(1).min() } else { corners.min() };
        mesh.topology = [Topology::Points, Topology::Lines]
            .get(corners.unwrap_or(3) as usize - 1)
            .copied()
            .unwrap_or(Topology::Triangles);
        (mesh.attributes, mesh.clip_position, mesh.stride) = (module.members.clone(), module.position, module.stride);
        Ok(())
    }
}

impl Captured {
    fn fill(&self, instance: u32, mesh: &mut Mesh) {
        let (module, stride) = (&self.module, self.module.stride as usize);
        let mut records =
            self.records.chunks(stride.max(1)).skip(instance as usize * self.indices.iter().flatten().count());
        for (row, index) in self.indices.iter().enumerate() {
            mesh.records.extend_from_slice(index.and_then(|_| records.next()).unwrap_or_default());
            mesh.records.resize((row + 1) * stride, 0);
        }
        (mesh.indices, mesh.attributes, mesh.clip_position, mesh.stride) =
            (self.indices.clone(), module.members.clone(), module.position, module.stride);
    }
}

impl Inspector<'_> {
    pub(super) fn find_mesh(&mut self, at: EventId, wanted: MeshStage, instance: u32) -> Result<Mesh> {
        let ((place, event), frame) = (self.event(at)?, self.frame());
        if event.kind != EventKind::Draw {
            return Err(refusals::no_mesh(at, &event.name).into());
        } else if event.groups.is_some() {
            return Err(unsupported(format!(
                "event {at} draws with a mesh shader, whose output transform feedback cannot capture"
            )));
        }
        let (bound, draw) =
            (&self.bound_at(place)?.edited(&frame, place)?.into_owned(), event.draw.unwrap_or_default());
        let shaded =
            STAGES.iter().filter(|(_, shader)| bound.graphics.shader(*shader).is_some()).map(|&(stage, _)| stage);
        let stages: Vec<_> = [MeshStage::Input].into_iter().chain(shaded).collect();
        let shape = (topology(bound.fixed.topology), bound.fixed.patch_points);
        let mut mesh = Mesh::empty(at, draw, (wanted, instance), stages, shape)?;
        let (wanted, instances) = (mesh.stage, mesh.instances);
        let subject = Subject {
            place,
            bound,
            draw: Draw { count: if instances == 0 { 0 } else { draw.count }, ..draw },
            instance,
        };
        let mut captured = self
            .open
            .captured
            .take()
            .filter(|known| wanted == MeshStage::Vertex && known.place == place && instance < known.instances);
        if captured.is_none() {
            // SAFETY: the stage is between queries.
            self.on_stage(place.entry, |stage| unsafe {
                // What a draw reads is the same just after it, which is where the other views leave the stage.
                let rewrites = bound.graphics.shaders.iter().any(|shader| shader.may_store());
                stage.seek(if rewrites { place } else { frame.after(place) })?;
                match STAGES.iter().find(|(own, _)| *own == wanted) {
                    None => subject.gather_inputs(stage, &mut mesh),
                    Some((MeshStage::Vertex, _)) => subject.capture_vertices(stage).map(|fresh| captured = Some(fresh)),
                    Some(&(_, last)) => subject.capture_primitives(stage, last, &mut mesh),
                }
            })?;
        }
        captured.iter().for_each(|captured| captured.fill(instance, &mut mesh));
        self.open.captured = captured;
        Ok(mesh)
    }
}
