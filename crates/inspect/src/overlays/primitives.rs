//! The primitives that leave a draw's last stage, for the overlays that are drawn here and not by a GPU.

use super::Canvas;
use crate::{Result, tables};
use framelens_query::{Compare, Failure, Graphics, MeshStage, Viewport};

const MAX_INSTANCES: u32 = 1 << 20;
const MAX_FRAGMENTS: u64 = 1 << 31;
/// Corners snap to this many steps a pixel, as on a GPU.
const STEPS: f64 = 256.0;

/// `draw` takes the corners in clip space, and gives the number of fragments so far.
pub fn each_primitive(
    canvas: &mut Canvas,
    refuse: &dyn Fn(&str) -> Failure,
    mut draw: impl FnMut(Vec<[f64; 4]>) -> Result<u64>,
) -> Result<()> {
    let (mut instance, mut instances) = (0, 1);
    while instance < instances {
        let mesh = canvas.engine.mesh(canvas.at, MeshStage::Output, instance)?;
        let (corners, rows) = tables::primitives(&mesh);
        let positions = tables::positions(&mesh).ok_or_else(|| refuse("its shaders give no position"))?;
        for primitive in rows.chunks_exact(corners as usize) {
            let corners = primitive.iter().filter_map(|&row| positions.get(row as usize));
            if draw(corners.map(|corner| corner.map(f64::from)).collect())? > MAX_FRAGMENTS
                || mesh.instances > MAX_INSTANCES
            {
                return Err(refuse(&format!(
                    "it has more than {MAX_INSTANCES} instances or {MAX_FRAGMENTS} fragments"
                )));
            }
        }
        (instance, instances) = (instance + 1, mesh.instances.min(MAX_INSTANCES));
    }
    Ok(())
}

pub fn edges<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

pub fn between<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

/// The part of a polygon where `height` is not negative.
fn clip(polygon: Vec<[f64; 4]>, height: fn([f64; 4]) -> f64) -> Vec<[f64; 4]> {
    if polygon.iter().all(|&corner| height(corner) >= 0.0) {
        return polygon;
    }
    let mut kept = Vec::new();
    for (from, to) in edges(&polygon) {
        let (start, end) = (height(from), height(to));
        kept.extend((start >= 0.0).then_some(from));
        kept.extend(((start >= 0.0) != (end >= 0.0)).then(|| between(from, to, start / (start - end))));
    }
    kept
}

/// The part of a polygon in front of the eye. Each corner is in pixels, with a distance that grows away from the eye also
/// where the program reverses depth.
pub fn on_screen(
    graphics: &Graphics,
    viewport: Viewport,
    mut polygon: Vec<[f64; 4]>,
    clips_depth: bool,
) -> Vec<[f64; 3]> {
    if graphics.clip_space.depth_from_minus_one {
        polygon.iter_mut().for_each(|[_, _, z, w]| *z = (*z + *w) / 2.0);
    }
    if clips_depth {
        polygon = clip(clip(polygon, |[_, _, z, _]| z), |[_, _, z, w]| w - z);
    }
    let Viewport { x: left, y: top, width, height, depth: [near, far] } = viewport;
    let is_reversed = matches!(graphics.depth.compare, Compare::Greater | Compare::GreaterOrEqual);
    let project = |[x, y, z, w]: [f64; 4]| {
        let place = |at: f64, start: f64, size: f64| ((start + (at / w + 1.0) / 2.0 * size) * STEPS).round() / STEPS;
        let (depth, down) = (near.0 + z / w * (far.0 - near.0), if graphics.clip_space.y_is_up { -y } else { y });
        let top = top.0.min(top.0 + height.0);
        [place(x, left.0, width.0), place(down, top, height.0.abs()), if is_reversed { -depth } else { depth }]
    };
    clip(polygon, |[.., w]| w - 1e-9).into_iter().map(project).collect()
}
