//! Times a frame, and spans of it.

use crate::stage::Stage;
use crate::stopwatch::{Stamp, architecture};
use crate::{Result, bad_request};
use framelens_inspect::Timing;
use framelens_query::{Clock, EventId, EventKind, EventRange};
use std::rc::Rc;

/// The positions before the first action that the GPU works on, and after the last.
fn extent(stage: &Stage) -> Result<[usize; 2]> {
    let frame = &stage.frame;
    let works =
        |&entry: &usize| frame.entries[entry].kind.is_action() && frame.entries[entry].kind != EventKind::Present;
    let mut actions = (0..frame.entries.len()).filter(works);
    let first =
        actions.next().ok_or_else(|| bad_request(format!("frame {} gives the GPU nothing to do", frame.number)))?;
    Ok([frame.before(first), frame.after(actions.next_back().unwrap_or(first))])
}

pub unsafe fn clock(stage: &mut Stage) -> Result<Clock> {
    if stage.driver().is_err() {
        stage.seek(extent(stage)?[0])?;
    }
    let driver = stage.driver()?;
    // No query tells the step of GL's timestamps, which are in nanoseconds.
    Ok(Clock {
        device: driver.string(framelens_gl_api::gl::RENDERER),
        architecture: architecture(&driver),
        resolution_ns: 1.0,
    })
}

pub unsafe fn time(stage: &mut Stage, spans: &[EventRange]) -> Result<Timing> {
    stage.survey()?;
    let (frame, [first, last], architecture) = (Rc::clone(&stage.frame), extent(stage)?, clock(stage)?.architecture);
    let edges = |span: &EventRange| {
        let [start, end] = [span.first, span.last].map(|number| frame.entry_at(EventId { frame: span.frame, number }));
        Ok([frame.before(start?), frame.after(end?)].map(|position| position.clamp(first, last)))
    };
    let spans = spans.iter().map(edges).collect::<Result<Vec<_>>>()?;
    let mut positions = [spans.concat(), vec![first, last]].concat();
    positions.sort_unstable();
    positions.dedup();
    let mut stamps = Vec::new();
    for &position in &positions {
        stage.seek(position)?;
        // What restored the frame's start must not run into its time.
        (position == first).then(|| stage.finish());
        stamps.push((stage.executor.current, Stamp::take(&stage.driver()?, architecture)?));
    }
    let read = |(context, stamp): (_, Stamp)| stage.executor.make_current(context).map(|_| stamp.read());
    let times = stamps.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let time =
        |position| positions.binary_search(&position).map_or(0.0, |place| times[place].saturating_sub(times[0]) as f64);
    let spans = spans.into_iter().map(|span| span.map(time)).map(|[start, end]| (start, (end - start).max(0.0)));
    Ok(Timing { frame: time(last), spans: spans.collect() })
}
