//! Assembles vertices into primitives.

use crate::Mesh;
use framelens_query::Topology;

/// How many corners a primitive has, and the row of each corner of each primitive. Adjacent vertices are left out.
/// A patch of two points is a line, of three a triangle, of four two triangles, and any other is its points.
/// A quad is two triangles, and a polygon a fan.
pub fn primitives(mesh: &Mesh) -> (u32, Vec<u32>) {
    // A primitive starts every `step` vertices and spans `span`. These are its corners, at even and odd places.
    let (step, span, even, odd): (u32, u32, &[u32], &[u32]) = match (mesh.topology, mesh.patch_points) {
        (Topology::Lines, _) | (Topology::Patches, 2) => (2, 2, &[0, 1], &[0, 1]),
        (Topology::Triangles, _) | (Topology::Patches, 3) => (3, 3, &[0, 1, 2], &[0, 1, 2]),
        (Topology::Quads, _) | (Topology::Patches, 4) => (4, 4, &[0, 1, 2, 0, 2, 3], &[0, 1, 2, 0, 2, 3]),
        (Topology::Points | Topology::Patches, _) => (1, 1, &[0], &[0]),
        (Topology::LineStrip | Topology::LineLoop, _) => (1, 2, &[0, 1], &[0, 1]),
        (Topology::TriangleStrip, _) => (1, 3, &[0, 1, 2], &[0, 2, 1]),
        (Topology::QuadStrip, _) => (2, 4, &[0, 1, 3, 0, 3, 2], &[0, 1, 3, 0, 3, 2]),
        (Topology::TriangleFan | Topology::Polygon, _) => (1, 3, &[1, 2, 0], &[1, 2, 0]),
        (Topology::LinesWithAdjacency, _) => (4, 4, &[1, 2], &[1, 2]),
        (Topology::LineStripWithAdjacency, _) => (1, 4, &[1, 2], &[1, 2]),
        (Topology::TrianglesWithAdjacency, _) => (6, 6, &[0, 2, 4], &[0, 2, 4]),
        (Topology::TriangleStripWithAdjacency, _) => (2, 6, &[0, 2, 4], &[0, 4, 2]),
    };
    let (mut rows, mut first) = (Vec::new(), 0);
    for run in mesh.indices.split(Option::is_none) {
        let length = run.len() as u32;
        for place in 0..length.checked_sub(span).map_or(0, |spare| spare / step + 1) {
            let row = |&corner: &u32| match (mesh.topology, corner) {
                (Topology::TriangleFan | Topology::Polygon, 0) => first,
                _ => first + place * step + corner,
            };
            rows.extend(if place % 2 == 0 { even } else { odd }.iter().map(row));
        }
        if mesh.topology == Topology::LineLoop && length > 1 {
            rows.extend([first + length - 1, first]);
        }
        first += length + 1;
    }
    (even.len().min(3) as u32, rows)
}
