//! A heat map of the areas of a draw's triangles.
//!
//! The triangles that leave the last stage before rasterisation are drawn here, since a GPU can tell a fragment its
//! triangle's area only through a geometry shader. Each is clipped to a convex polygon in front of the eye, and filled
//! row by row. A pixel is inside if its centre is, or lies on a top or left edge.

use super::heat::HEAT;
use super::viewport::pixels_in;
use super::{Backdrop, Canvas, Marks, entry};
use crate::{Result, tables};
use framelens_query::{Compare, FailureKind, Graphics, MeshStage, Viewport};
use std::ops::Range;

/// The least area of each bucket, in pixels, from cheap to costly.
const AREAS: [f64; 8] = [4096.0, 1024.0, 256.0, 64.0, 16.0, 4.0, 1.0, 0.0];
const MOST_INSTANCES: u32 = 1 << 20;
const MOST_FRAGMENTS: u64 = 1 << 31;
/// Corners snap to this many steps a pixel, as on a GPU.
const STEPS: f64 = 256.0;

pub fn marks(canvas: &mut Canvas) -> Result<Marks> {
    let (at, graphics) = (canvas.at, canvas.graphics()?);
    let refuse = |why: &str| FailureKind::BadRequest.because(format!("event {at} has no triangle sizes: {why}"));
    let viewport = *graphics.viewports.first().ok_or_else(|| refuse("it has no viewport"))?;
    let mut raster = Raster::new(&graphics, viewport, [canvas.target.width, canvas.target.height]);
    let (mut instance, mut instances) = (0, 1);
    while instance < instances {
        let mesh = canvas.engine.mesh(at, MeshStage::Output, instance)?;
        let (corners, rows) = tables::primitives(&mesh);
        if corners != 3 {
            return Err(refuse("it draws points or lines"));
        }
        let positions = tables::positions(&mesh).ok_or_else(|| refuse("its shaders give no position"))?;
        for triangle in rows.chunks_exact(3) {
            let corners = triangle.iter().filter_map(|&row| positions.get(row as usize));
            raster.draw(corners.map(|corner| corner.map(f64::from)).collect());
            if raster.fragments > MOST_FRAGMENTS || mesh.instances > MOST_INSTANCES {
                let limits = format!("{MOST_INSTANCES} instances or {MOST_FRAGMENTS} fragments");
                return Err(refuse(&format!("it has more than {limits}")));
            }
        }
        (instance, instances) = (instance + 1, mesh.instances.min(MOST_INSTANCES));
    }
    let meaning = |bucket: usize| match bucket {
        0 => format!("triangles of {} pixels or more", AREAS[0]),
        _ if AREAS[bucket] == 0.0 => "triangles under 1 pixel".into(),
        _ => format!("triangles of {} to {} pixels", AREAS[bucket], AREAS[bucket - 1]),
    };
    let legend = HEAT.iter().enumerate().map(|(bucket, &colour)| entry(colour, meaning(bucket))).collect();
    Ok(Marks { entries: raster.entries, legend, backdrop: Backdrop::Dimmed })
}

struct Raster<'a> {
    graphics: &'a Graphics,
    viewport: Viewport,
    width: usize,
    columns: Range<i64>,
    rows: Range<i64>,
    entries: Vec<u32>,
    distances: Vec<f32>,
    fragments: u64,
}

fn edges<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

fn between<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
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

/// The pixels whose centres lie from `start` up to `end`.
fn centres(start: f64, end: f64, within: &Range<i64>) -> Range<i64> {
    ((start - 0.5).ceil() as i64).max(within.start)..((end - 0.5).ceil() as i64).min(within.end)
}

impl<'a> Raster<'a> {
    fn new(graphics: &'a Graphics, viewport: Viewport, [width, height]: [u32; 2]) -> Self {
        let ([columns, rows], pixels) = (pixels_in(&viewport), width as usize * height as usize);
        Raster {
            graphics,
            viewport,
            width: width as usize,
            columns: columns.start.max(0)..columns.end.min(width.into()),
            rows: rows.start.max(0)..rows.end.min(height.into()),
            entries: vec![0; pixels],
            distances: vec![f32::INFINITY; pixels],
            fragments: 0,
        }
    }

    fn draw(&mut self, mut polygon: Vec<[f64; 4]>) {
        let rasterizer = &self.graphics.rasterizer;
        if self.graphics.clip_space.depth_from_minus_one {
            polygon.iter_mut().for_each(|[_, _, z, w]| *z = (*z + *w) / 2.0);
        }
        if !rasterizer.depth_clamp {
            polygon = clip(clip(polygon, |[_, _, z, _]| z), |[_, _, z, w]| w - z);
        }
        let polygon: Vec<_> =
            clip(polygon, |[.., w]| w - 1e-9).into_iter().map(|corner| self.project(corner)).collect();
        // It is positive for an anticlockwise polygon, with y running down.
        let area = -0.5 * edges(&polygon).map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<f64>();
        let faces_front = (area > 0.0) != rasterizer.front_clockwise;
        let is_culled = if faces_front { rasterizer.cull_front } else { rasterizer.cull_back };
        if area.is_normal() && !is_culled {
            self.fill(&polygon, AREAS.partition_point(|&least| least > area.abs()) as u32 + 1);
        }
    }

    /// To pixels, and a distance that grows away from the eye also where the program reverses depth.
    fn project(&self, [x, y, z, w]: [f64; 4]) -> [f64; 3] {
        let Viewport { x: left, y: top, width, height, depth: [near, far] } = self.viewport;
        let place = |at: f64, start: f64, size: f64| ((start + (at / w + 1.0) / 2.0 * size) * STEPS).round() / STEPS;
        let depth = near.0 + z / w * (far.0 - near.0);
        let is_reversed = matches!(self.graphics.depth.compare, Compare::Greater | Compare::GreaterOrEqual);
        let down = if self.graphics.clip_space.y_is_up { -y } else { y };
        let top = top.0.min(top.0 + height.0);
        [place(x, left.0, width.0), place(down, top, height.0.abs()), if is_reversed { -depth } else { depth }]
    }

    fn fill(&mut self, polygon: &[[f64; 3]], entry: u32) {
        let heights = || polygon.iter().map(|corner| corner[1]);
        for row in centres(heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max), &self.rows) {
            let y = row as f64 + 0.5;
            // An edge is followed downwards, so that the triangles on its two sides get the same crossing.
            let downwards = edges(polygon).map(|(a, b)| if a[1] <= b[1] { (a, b) } else { (b, a) });
            let crossed = downwards.filter(|(top, bottom)| (top[1]..bottom[1]).contains(&y));
            let mut crossings = crossed.map(|(top, bottom)| between(top, bottom, (y - top[1]) / (bottom[1] - top[1])));
            let Some((a, b)) = crossings.next().zip(crossings.next()) else { continue };
            let (left, right) = if a[0] <= b[0] { (a, b) } else { (b, a) };
            let slope = (right[2] - left[2]) / (right[0] - left[0]);
            self.fragments += 1;
            for column in centres(left[0], right[0], &self.columns) {
                let pixel = row as usize * self.width + column as usize;
                let distance = (left[2] + (column as f64 + 0.5 - left[0]) * slope) as f32;
                if distance <= self.distances[pixel] {
                    (self.distances[pixel], self.entries[pixel]) = (distance, entry);
                }
                self.fragments += 1;
            }
        }
    }
}
