//! The list of a frame's events.

mod filter;
pub(crate) mod tree;

pub use filter::Filter;
pub use tree::nest;
pub(crate) use tree::place_of;

use crate::{Engine, Result};
use framelens_query::{Event, EventKind, EventList};

pub(crate) fn list(engine: &mut dyn Engine, filter: Option<&str>, all: bool) -> Result<EventList> {
    let filter = Filter::parse(filter.unwrap_or_default())?;
    let events = engine.events()?;
    let parents = tree::parents(&events);
    let by_default = |kind: EventKind| all || kind.is_action() || tree::opens(kind) || kind == EventKind::Marker;
    let matches = match filter {
        Some(filter) => filter.matches(engine, &events, &parents)?,
        None => events.iter().map(|event| by_default(event.kind)).collect(),
    };
    let mut listed = matches.clone();
    for (place, parent) in parents.iter().enumerate().rev() {
        if let Some(parent) = *parent {
            listed[parent] |= listed[place];
        }
    }
    let places = (0..events.len()).filter(|&place| listed[place]);
    Ok(EventList {
        events: places.map(|place| Event { context: !matches[place], ..events[place].clone() }).collect(),
        last: events.last().map(|event| event.id),
    })
}
