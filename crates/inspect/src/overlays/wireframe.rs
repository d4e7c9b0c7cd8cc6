//! The edges of a draw's primitives. OpenGL ES and some Vulkan drivers can only fill, so then they are drawn here.

use super::Canvas;
use super::primitives::{between, each_primitive, edges, on_screen};
use super::viewport::pixels_in;
use crate::{Question, Result};
use framelens_query::FailureKind;

/// 1 on an edge, for each pixel.
pub fn values(canvas: &mut Canvas) -> Result<Vec<u32>> {
    match canvas.paint(Question::Edges) {
        Err(failure) if failure.kind == FailureKind::Unsupported => {}
        painted => return Ok(painted?.values),
    }
    let (at, graphics, width) = (canvas.at, canvas.graphics()?, i64::from(canvas.target.width));
    let refuse = |why: &str| FailureKind::BadRequest.because(format!("event {at} has no wireframe: {why}"));
    let viewport = *graphics.viewports.first().ok_or_else(|| refuse("it has no viewport"))?;
    let ([columns, rows], height) = (pixels_in(&viewport), i64::from(canvas.target.height));
    let within = [columns.start.max(0)..columns.end.min(width), rows.start.max(0)..rows.end.min(height)];
    let (mut values, mut fragments) = (vec![0; (width * height) as usize], 0);
    each_primitive(canvas, &refuse, |corners| {
        for (from, to) in edges(&on_screen(&graphics, viewport, corners, false)) {
            // One pixel for each step along the longer axis.
            let axis = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
            let (low, high) = (from[axis].min(to[axis]).floor() as i64, from[axis].max(to[axis]).floor() as i64);
            for step in low.max(within[axis].start)..=high.min(within[axis].end - 1) {
                let share = if low == high { 0.0 } else { (step as f64 + 0.5 - from[axis]) / (to[axis] - from[axis]) };
                let [x, y, _] = between(from, to, share.clamp(0.0, 1.0)).map(f64::floor);
                if x.is_finite() && y.is_finite() && within[0].contains(&(x as i64)) && within[1].contains(&(y as i64))
                {
                    values[(y as i64 * width + x as i64) as usize] = 1;
                }
                fragments += 1;
            }
        }
        Ok(fragments)
    })?;
    Ok(values)
}
