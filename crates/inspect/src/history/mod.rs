//! Pixel history.
//!
//! The engine reads the pixel around each event that reaches it, and lists a draw's fragments with every test off. The
//! fixed functions are then run here over those fragments, from the value before the draw, to learn which test
//! stopped each and what it left. That needs no replay for each fragment or test. Where this arithmetic and the GPU
//! disagree, the GPU is right.

mod blend;
mod draw;
mod fragment;

use crate::events::place_of;
use crate::{Engine, Result, Stored, Touch};
use framelens_query::{Change, Event, EventId, EventKind, FailureKind, Number, PixelEvent, PixelHistory, Shown};

const MAX_GROUPS: usize = 256;

pub(crate) fn of(engine: &mut dyn Engine, at: EventId, mut image: Shown, x: u32, y: u32) -> Result<PixelHistory> {
    let Shown { width, height, .. } = image;
    if x >= width || y >= height {
        let name = &image.resource.name;
        let problem = format!("there is no pixel ({x}, {y}) in {name}, which is {width}x{height} and counts from 0");
        return Err(FailureKind::BadRequest.because(problem));
    }
    image.sample = image.sample.or((image.shape.samples > 1).then_some(0));
    let (touches, events) = (engine.touches(at, &image, x, y)?, engine.events()?);
    let explain = |touch: &Touch| {
        let unknown = || FailureKind::Crashed.because(format!("the unknown event {} touched the pixel", touch.event));
        let event = &events[place_of(&events, touch.event).ok_or_else(unknown)?];
        let verdict = touch.draw.as_ref().map(|drawn| draw::judge(touch, drawn, &image, [x, y]));
        let draw::Verdict { passed, rejected_by, fragments, notes } = verdict.unwrap_or_else(draw::Verdict::passed);
        let notes: Vec<_> = touch.note.iter().map(String::as_str).chain(notes).collect();
        Ok(PixelEvent {
            event: event.id,
            name: event.name.clone(),
            kind: event.kind,
            groups: groups_around(&events, event),
            role: touch.role,
            passed,
            rejected_by,
            change: change(touch.before, touch.after),
            fragments,
            note: (!notes.is_empty()).then(|| notes.join("; ")),
        })
    };
    let history = touches.iter().map(explain).collect::<Result<_>>()?;
    Ok(PixelHistory { image, x, y, history })
}

fn groups_around(events: &[Event], event: &Event) -> Vec<String> {
    let parent_of = |event: &Event| Some(&events[place_of(events, event.parent?)?]);
    let holders = std::iter::successors(parent_of(event), |holder| parent_of(holder)).take(MAX_GROUPS);
    let groups = holders.filter(|holder| holder.kind == EventKind::BeginGroup);
    let mut labels: Vec<_> = groups.map(|group| group.label.clone().unwrap_or_default()).collect();
    labels.reverse();
    labels
}

fn change(before: Option<Stored>, after: Stored) -> Change {
    let (depth, stencil) = before.map_or((None, None), |before| (before.depth, before.stencil));
    Change {
        before: before.map(|before| before.colour.map(Number)),
        after: after.colour.map(Number),
        depth: depth.zip(after.depth).map(|pair| <[f64; 2]>::from(pair).map(Number)),
        stencil: stencil.zip(after.stencil).map(Into::into),
    }
}
