//! A heat map of the areas of a draw's triangles.
//!
//! The triangles that leave the last stage before rasterisation are drawn here, since a GPU can tell a fragment its
//! triangle's area only through a geometry shader. Each is clipped to a convex polygon in front of the eye, and filled
//! row by row. A pixel is inside if its centre is, or lies on a top or left edge.

use super::heat::HEAT;
use super::primitives::{between, each_primitive, edges, on_screen};
use super::viewport::pixels_in;
use super::{Backdrop, Canvas, Marks, entry};
use crate::Result;
use framelens_query::{FailureKind, Graphics, Viewport};
use std::ops::Range;

/// The least area of each bucket, in pixels, from cheap to costly.
const AREAS: [f64; 8] = [4096.0, 1024.0, 256.0, 64.0, 16.0, 4.0, 1.0, 0.0];

pub fn marks(canvas: &mut Canvas) -> Result<Marks> {
    let (at, graphics) = (canvas.at, canvas.graphics()?);
    let refuse = |why: &str| FailureKind::BadRequest.because(format!("event {at} has no triangle sizes: {why}"));
    let viewport = *graphics.viewports.first().ok_or_else(|| refuse("it has no viewport"))?;
    let mut raster = Raster::new(&graphics, viewport, [canvas.target.width, canvas.target.height]);
    each_primitive(canvas, &refuse, |corners| {
        if corners.len() != 3 {
            return Err(refuse("it draws points or lines"));
        }
        raster.draw(corners);
        Ok(raster.fragments)
    })?;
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

    fn draw(&mut self, polygon: Vec<[f64; 4]>) {
        let rasterizer = &self.graphics.rasterizer;
        let polygon = on_screen(self.graphics, self.viewport, polygon, !rasterizer.depth_clamp);
        // It is positive for an anticlockwise polygon, with y running down.
        let area = -0.5 * edges(&polygon).map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<f64>();
        let faces_front = (area > 0.0) != rasterizer.front_clockwise;
        let is_culled = if faces_front { rasterizer.cull_front } else { rasterizer.cull_back };
        if area.is_normal() && !is_culled {
            self.fill(&polygon, AREAS.partition_point(|&least| least > area.abs()) as u32 + 1);
        }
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
