//! Counts the work of each draw and dispatch, with queries around it.
//!
//! OpenGL ES only tells whether any sample passed. There the draw is also made on a canvas, against a copy of its depth
//! and stencil, and its fragments are added up.

use super::Subject;
use super::paint::Painter;
use crate::scratch::{Scratch, integers, without_query_buffer};
use crate::stage::Stage;
use framelens_engine::Result;
use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::Driver;
use framelens_inspect::Coat;
use framelens_query::{Counts, EventKind, FailureKind};

type Field = fn(&mut Counts) -> &mut Option<u64>;

const STATISTICS: [(u32, Field); 9] = [
    (gl::VERTICES_SUBMITTED, |it| &mut it.vertices),
    (gl::PRIMITIVES_SUBMITTED, |it| &mut it.primitives),
    (gl::CLIPPING_OUTPUT_PRIMITIVES, |it| &mut it.rasterized_primitives),
    (gl::VERTEX_SHADER_INVOCATIONS, |it| &mut it.vertex_invocations),
    (gl::TESS_CONTROL_SHADER_PATCHES, |it| &mut it.tessellation_patches),
    (gl::TESS_EVALUATION_SHADER_INVOCATIONS, |it| &mut it.tessellation_invocations),
    (gl::GEOMETRY_SHADER_INVOCATIONS, |it| &mut it.geometry_invocations),
    (gl::FRAGMENT_SHADER_INVOCATIONS, |it| &mut it.fragment_invocations),
    (gl::COMPUTE_SHADER_INVOCATIONS, |it| &mut it.compute_invocations),
];

unsafe fn painted_samples(subject: &mut Subject) -> Result<Option<u64>> {
    let (attached, mut size) = (subject.stage.attachments()?, None);
    for part in attached.colours.into_iter().chain([attached.depth, attached.stencil]).flatten() {
        let level =
            subject.stage.describe_image(part.key)?.and_then(|(_, levels)| levels.into_iter().nth(part.mip as usize));
        size = size
            .into_iter()
            .chain(level.map(|it| [it.width, it.height]))
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]);
    }
    let (driver, Some(size)) = (&subject.bound.driver, size) else { return Ok(None) };
    // ES cannot copy the samples of a depth buffer.
    if driver.integer(gl::SAMPLES) > 1 || super::canvas::is_layered(driver) {
        return Ok(None);
    }
    let ([x, y, width, height], size) = (integers(driver, gl::VIEWPORT), size.map(|length| length as i32));
    let (start, end) =
        ([x, y].map(|edge| edge.max(0)), [x.saturating_add(width).min(size[0]), y.saturating_add(height).min(size[1])]);
    if start[0] >= end[0] || start[1] >= end[1] {
        return Ok(Some(0));
    }
    let paint = |subject: &mut Subject| {
        let mut painter = Painter::new(subject, [start[0], start[1], end[0] - start[0], end[1] - start[1]], 0, None)?;
        painter.paint(subject, Coat { adds: true, writes: true, ..Coat::TESTED })?;
        Ok(painter.finish().into_iter().map(u64::from).sum())
    };
    let samples: Result<u64> = paint(subject);
    subject.may_store()?.then(|| subject.stage.spoil());
    samples.map(Some).or_else(|failure| if failure.kind == FailureKind::Unsupported { Ok(None) } else { Err(failure) })
}

/// Of a draw or a dispatch. It leaves the stage just after it.
pub unsafe fn count(stage: &mut Stage, entry: usize) -> Result<Counts> {
    let (mut counts, is_draw) = (Counts::default(), stage.frame.entries[entry].kind == EventKind::Draw);
    if is_draw && Subject::at(stage, entry)?.bound.driver.es {
        counts.samples_passed =
            Subject::reach(stage, entry)?.as_mut().map_or(Ok(Some(0)), |subject| painted_samples(subject))?;
    }
    let (driver, mut queries) = (Subject::at(stage, entry)?.bound.driver, Vec::<(u32, Field)>::new());
    if driver.has(46, 0, &["ARB_pipeline_statistics_query"]) {
        queries.extend(STATISTICS);
    } else if is_draw {
        let is_made = stage.treatment(entry).is_some();
        counts.vertices = stage
            .draw_numbers(entry)?
            .map(|draw| u64::from(draw.count) * u64::from(draw.instances) * u64::from(is_made));
        queries
            .extend(driver.has(30, 32, &[]).then_some((gl::PRIMITIVES_GENERATED, (|it| &mut it.primitives) as Field)));
    }
    if is_draw && !driver.es {
        queries.push((gl::SAMPLES_PASSED, |it| &mut it.samples_passed));
    }
    let mut scratch = Scratch::new(&driver);
    let names: Vec<_> = queries.iter().map(|_| scratch.make(Gl::GenQueries, Gl::DeleteQueries)).collect();
    queries.iter().zip(&names).for_each(|(&(target, _), &name)| driver.BeginQuery(target, name));
    let outcome = stage.seek_after(entry);
    queries.iter().for_each(|&(target, _)| driver.EndQuery(target));
    let _direct = without_query_buffer(&driver);
    for (&(_, field), name) in queries.iter().zip(names).filter(|&(_, name)| driver.IsQuery(name) != 0) {
        let mut count = 0;
        match driver.has(33, 0, &["ARB_timer_query"]) {
            true => driver.GetQueryObjectui64v(name, gl::QUERY_RESULT, &mut count),
            false => {
                count = (Driver::ask(|out| driver.GetQueryObjectuiv(name, gl::QUERY_RESULT, out.cast())) as u32).into()
            }
        }
        *field(&mut counts) = Some(count);
    }
    outcome.map(|()| counts)
}
