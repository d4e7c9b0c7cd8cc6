//! The vertices that a draw is given.

use super::graphics::topology;
use crate::frame::DrawCall;
use crate::frame::immediate::{POSITION, hides_vertices, rectangle, slot_of, value_of};
use crate::stage::{Data, Source, Stage};
use crate::{Result, unsupported};
use framelens_gl_api::{Command, bytes_of, gl};
use framelens_gl_driver::pixels::type_bytes;
use framelens_inspect::{Mesh, refusals};
use framelens_query::{Draw, EventKind, MeshStage, Stage as ShaderStage};
use std::rc::Rc;

const STAGES: [(MeshStage, ShaderStage); 2] =
    [(MeshStage::Tessellation, ShaderStage::TessellationEvaluation), (MeshStage::Geometry, ShaderStage::Geometry)];

impl Stage {
    /// Checks a request, and gives the mesh without its vertices. The stage is left next to the draw.
    pub unsafe fn empty_mesh(&mut self, entry: usize, wanted: MeshStage, instance: u32) -> Result<Mesh> {
        let (own, at) = (self.frame.entries[entry], self.frame.id(entry));
        if own.kind != EventKind::Draw {
            return Err(refusals::no_mesh(at, own.command.name()));
        }
        self.seek_near(entry)?;
        let (mode, draw) = own.mode.zip(self.draw_numbers(entry)?).ok_or_else(|| {
            unsupported(format!(
                "event {at} ({}) has no mesh to show: only the driver knows its vertices",
                own.command.name()
            ))
        })?;
        let programs = self.programs()?;
        let shaded = STAGES.iter().filter(|(_, stage)| programs.iter().any(|program| program.stage == *stage));
        let stages: Vec<_> =
            [MeshStage::Input, MeshStage::Vertex].into_iter().chain(shaded.map(|&(stage, _)| stage)).collect();
        let patch_points = if mode == gl::PATCHES { self.driver()?.unsigned(gl::PATCH_VERTICES) } else { 0 };
        Mesh::empty(at, draw, (wanted, instance), stages, (topology(mode), patch_points))
    }

    /// Of a draw that the stage is next to: with the base vertex added, and nothing at a restart.
    pub unsafe fn indices(&mut self, entry: usize, draw: Draw) -> Result<Vec<Option<u32>>> {
        let (frame, count) = (Rc::clone(&self.frame), if draw.instances == 0 { 0 } else { draw.count });
        let (call, draw) = (frame.acting_call(entry), Draw { count, ..draw });
        let Some((own, kind)) = DrawCall::of(&call).and_then(|own| Some((own, own.index_type?))) else {
            return Ok(Mesh::counted_indices(draw));
        };
        let (size, restart) = (type_bytes(kind).clamp(1, 4) as u64, self.driver()?.restart_index(kind));
        let bytes = match (own.own_indices(frame.step(entry).map_or(0, |step| step.part())), self.index_buffer()?) {
            ([], Some(key)) => self.read_buffer(key, u64::from(draw.first) * size, u64::from(count) * size)?,
            (bytes, _) => bytes.iter().take(count as usize * size as usize).copied().collect(),
        };
        Ok(Mesh::read_indices(draw, &bytes, size as usize, restart))
    }

    pub unsafe fn gather_inputs(&mut self, entry: usize, instance: u32, mesh: &mut Mesh) -> Result {
        let frame = Rc::clone(&self.frame);
        if self.uses(entry)?.iter().any(|usage| usage.writes && usage.part.key.kind == framelens_gl_api::Kind::Buffer) {
            self.seek(frame.before(entry))?;
        }
        let (programs, draw) = (self.programs_at(entry)?, self.draw_numbers(entry)?.unwrap_or_default());
        let mut sources = self.vertex_sources(entry, &programs)?;
        sources.retain(|source| !matches!(source.data, Data::Nothing));
        sources.iter().for_each(|source| mesh.add_attribute(source.member_name(), source.ty.clone()));
        mesh.require_room_for(draw.count)?;
        mesh.indices = self.indices(entry, draw)?;
        if DrawCall::of(&frame.acting_call(entry)).is_none() {
            return self.gather_calls(entry, &sources, mesh);
        }
        let given = frame.step(entry).and_then(|step| frame.calls(step.arrays).next());
        let vertices = mesh.lowest_and_highest_index();
        mesh.records = vec![0; mesh.stride as usize * mesh.indices.len()];
        for (source, member) in sources.iter().zip(&mesh.attributes) {
            let shared = instance.checked_div(source.divisor).map(|step| draw.first_instance.wrapping_add(step));
            let ((lowest, highest), stride, size) =
                (shared.map_or(vertices, |index| (index, index)), u64::from(source.stride), source.ty.size());
            let (skipped, length) = (u64::from(lowest) * stride, u64::from(highest - lowest) * stride + size);
            let bytes = match source.data {
                Data::Buffer(key, start) => {
                    self.read_buffer(key, start.saturating_add(skipped).saturating_add(source.offset.into()), length)?
                }
                Data::Client(origin) => {
                    let all = given
                        .as_ref()
                        .and_then(|call| call.bytes(2).get(skipped.checked_add_signed(origin)? as usize..));
                    all.map(|all| all[..all.len().min(length as usize)].to_vec()).unwrap_or_default()
                }
                Data::Constant(ref bytes) => bytes.clone(),
                Data::Calls | Data::Nothing => continue,
            };
            for (index, record) in mesh.indices.iter().zip(mesh.records.chunks_mut(mesh.stride as usize)) {
                let found = index.and_then(|index| {
                    bytes.get((shared.unwrap_or(index) - lowest) as usize * stride as usize..)?.get(..size as usize)
                });
                let Some((found, own)) =
                    found.map(|found| (found, &mut record[member.offset as usize..][..size as usize]))
                else {
                    continue;
                };
                own.copy_from_slice(found);
                for word in own.as_chunks_mut().0.iter_mut().filter(|_| source.is_fixed_point) {
                    *word = (i32::from_le_bytes(*word) as f32 / 65536.0).to_le_bytes();
                }
            }
        }
        Ok(())
    }

    unsafe fn gather_calls(&mut self, entry: usize, sources: &[Source], mesh: &mut Mesh) -> Result {
        let (frame, mut currents) = (Rc::clone(&self.frame), self.inherited(entry)?);
        for call in frame.step(entry).into_iter().flat_map(|step| frame.calls(step.calls)) {
            let values = match (slot_of(&call), rectangle(&call)) {
                (Some(slot), _) => vec![(slot, value_of(&call))],
                (_, Some(corners)) => corners.map(|corner| (POSITION, corner)).into(),
                _ if hides_vertices(&call) || call.command == Command::AddedClientArrays => {
                    let (at, name) = (frame.id(entry), call.command.name());
                    return Err(unsupported(format!("event {at} has no mesh to show: it makes vertices with {name}")));
                }
                _ => continue,
            };
            for (slot, value) in values {
                currents.iter_mut().filter(|(own, _)| *own == slot).for_each(|(_, own)| *own = value);
                for source in sources.iter().filter(|_| slot == POSITION) {
                    let bytes = match (&source.data, currents.iter().find(|(own, _)| *own == source.slot)) {
                        (Data::Constant(bytes), _) => &bytes[..],
                        (_, found) => found.map_or(&[][..], |(_, value)| bytes_of(value)),
                    };
                    mesh.records.extend(bytes.iter().chain(std::iter::repeat(&0)).take(source.ty.size() as usize));
                }
            }
        }
        Ok(())
    }
}
