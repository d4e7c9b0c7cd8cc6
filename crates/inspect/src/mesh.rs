//! A draw's vertices, as an engine gathers them.

use crate::Result;
use framelens_layout::{Member, Type};
use framelens_query::{Draw, EventId, Failure, FailureKind, MeshStage, Topology, word};

/// One instance of a draw at one stage, with a record for each vertex in the order of drawing.
pub struct Mesh {
    /// Never [`MeshStage::Output`].
    pub stage: MeshStage,
    pub stages: Vec<MeshStage>,
    pub instances: u32,
    pub topology: Topology,
    /// The size of a patch.
    pub patch_points: u32,
    /// For each record, the vertex's index with the base added, or nothing at a restart.
    pub indices: Vec<Option<u32>>,
    pub attributes: Vec<Member>,
    /// Which attribute is the position in clip space. Inputs have none.
    pub clip_position: Option<usize>,
    pub stride: u32,
    pub records: Vec<u8>,
}

impl Mesh {
    pub const MAX_BYTES: u64 = 1 << 30;
    const MAX_VERTICES: u32 = 1 << 25;

    pub fn too_large() -> Failure {
        let (vertices, mebibytes) = (Mesh::MAX_VERTICES, Mesh::MAX_BYTES >> 20);
        FailureKind::Unsupported
            .because(format!("the mesh is larger than the limit of {vertices} vertices or {mebibytes} MiB"))
    }

    /// One with no vertices yet, if the draw has that stage and that instance. `stages` starts with the input.
    pub fn empty(
        at: EventId,
        draw: Draw,
        (wanted, instance): (MeshStage, u32),
        stages: Vec<MeshStage>,
        (topology, patch_points): (Topology, u32),
    ) -> Result<Mesh> {
        let (stage, instances) =
            (if wanted == MeshStage::Output { stages[stages.len() - 1] } else { wanted }, draw.instances);
        let refuse = |what: String| Err(FailureKind::BadRequest.because(format!("event {at} has no {what}")));
        if !stages.contains(&stage) {
            let has: Vec<_> = stages.iter().map(word).collect();
            return refuse(format!("{} stage, only {}", word(&stage), has.join(", ")));
        } else if instance >= instances.max(1) {
            return refuse(format!("instance {instance}: it draws {instances}, counted from 0"));
        } else if draw.count > Mesh::MAX_VERTICES {
            return Err(Mesh::too_large());
        }
        let (indices, attributes, clip_position, stride, records) = Default::default();
        Ok(Mesh {
            stage,
            stages,
            instances,
            topology,
            patch_points,
            indices,
            attributes,
            clip_position,
            stride,
            records,
        })
    }

    /// Makes room at the end of each record.
    pub fn add_attribute(&mut self, name: String, ty: Type) {
        let size = ty.size() as u32;
        self.attributes.push(Member { name, offset: self.stride, ty });
        self.stride += size;
    }

    pub fn require_room_for(&self, vertices: u32) -> Result<()> {
        if u64::from(self.stride) * u64::from(vertices) > Mesh::MAX_BYTES { Err(Mesh::too_large()) } else { Ok(()) }
    }

    pub fn lowest_and_highest_index(&self) -> (u32, u32) {
        let present = || self.indices.iter().flatten().copied();
        (present().min().unwrap_or(0), present().max().unwrap_or(0))
    }

    /// The [`Mesh::indices`] of a draw that has no index buffer.
    pub fn counted_indices(draw: Draw) -> Vec<Option<u32>> {
        (0..draw.count).map(|index| Some(draw.first.wrapping_add(index))).collect()
    }

    /// The [`Mesh::indices`] of a draw whose own, of `size` bytes each, start `bytes`. Those past the end read as zero.
    pub fn read_indices(draw: Draw, bytes: &[u8], size: usize, restart: Option<u32>) -> Vec<Option<u32>> {
        let values = bytes
            .chunks_exact(size)
            .map(|bytes| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)));
        let index = |value: u32| (Some(value) != restart).then(|| value.wrapping_add_signed(draw.base_vertex));
        values.chain(std::iter::repeat(0)).take(draw.count as usize).map(index).collect()
    }
}
