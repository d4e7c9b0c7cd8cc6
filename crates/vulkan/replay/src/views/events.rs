//! The list of events, and their calls.

use super::Inspector;
use crate::Result;
use crate::events::presented;
use crate::frame::{Drawn, Frame, Place};
use framelens_inspect::limits::MAX_EVENTS;
use framelens_query::{CallDetails, Event, EventId, EventKind, EventRange, ResourceId};
use framelens_schema::{Arena, First, view};
use framelens_vulkan_api::{VulkanNames, schema};
use framelens_vulkan_state::{Target, label, written_image};
use serde_json::{Map, Value};
use std::rc::Rc;

impl Frame {
    /// The first image that an entry writes as an attachment or a copy's destination, or presents.
    pub(super) fn target(&self, index: usize) -> Result<Option<Target>> {
        let entry = &self.entries[index];
        if let Some((pass, subpass)) = entry.scopes.pass {
            return Ok(self.passes[pass as usize].pass.first_target(subpass as usize).map(|view| view.target()));
        } else if !entry.kind.is_action() {
            return Ok(None);
        }
        let arena = Arena::new();
        let mut call = entry.call(&arena)?;
        // SAFETY: the call has just been decoded.
        let subresource = unsafe { written_image(&mut call).or_else(|| presented(&mut call, &self.state).next()) };
        Ok(subresource.and_then(|subresource| {
            Some(Target { subresource, format: self.state.images.get(&subresource.image)?.format })
        }))
    }

    /// An entry's first event, without its place in the tree and its draw.
    fn bare_event(&self, index: usize) -> Result<Event> {
        let entry = &self.entries[index];
        let is_named = matches!(entry.kind, EventKind::BeginGroup | EventKind::Marker);
        let has_target = entry.kind.is_action() || entry.kind == EventKind::BeginPass;
        Ok(Event {
            id: self.id(Place::of(index)),
            name: entry.name().into(),
            kind: entry.kind,
            // SAFETY: the call has just been decoded.
            label: if is_named { unsafe { label(&mut entry.call(&Arena::new())?) } } else { None },
            target: if has_target {
                self.target(index)?.map(|target| ResourceId(target.subresource.image))
            } else {
                None
            },
            parent: None,
            end: None,
            draw: None,
            groups: None,
            draw_index: None,
            context: false,
        })
    }

    /// Checks that some events exist. A group or a pass alone stands for all that it holds.
    pub fn spell_out(&self, range: EventRange) -> Result<EventRange> {
        let Place { entry, .. } = self.place(EventId { frame: range.frame, number: range.last })?;
        if range.first != range.last
            || !matches!(self.entries[entry].kind, EventKind::BeginGroup | EventKind::BeginPass)
        {
            return Ok(range);
        }
        let mut events = (0..self.entries.len()).map(|index| self.bare_event(index)).collect::<Result<Vec<_>>>()?;
        framelens_inspect::nest(&mut events);
        let last = &self.entries[self.place(events[entry].end.unwrap_or(events[entry].id))?.entry];
        Ok(EventRange { last: last.number + u64::from(last.parts) - 1, ..range })
    }

    pub(super) fn arguments(&self, index: usize) -> Result<Map<String, Value>> {
        let entry = &self.entries[index];
        let Some(layout) = schema().command(entry.command.into()) else { return Ok(Map::new()) };
        let mut arguments = view(schema(), layout, entry.bytes(), entry.first(), &VulkanNames)?;
        if entry.first() == First::Omitted {
            arguments.shift_insert(0, layout.definition.members[0].name.clone(), entry.owner.to_string().into());
        }
        Ok(arguments)
    }
}

impl Inspector<'_> {
    /// The draws or the dispatch of an entry.
    pub fn known_draws(&mut self, index: usize) -> Result<Rc<[Drawn]>> {
        let frame = self.frame();
        if !frame.entries[index].name().contains("Indirect") {
            // SAFETY: the call has just been decoded.
            return Ok(unsafe { Drawn::listed_in(&mut frame.entries[index].call(&Arena::new())?) }.into());
        }
        // SAFETY: the stage is between queries.
        self.on_stage(index, |stage| unsafe { stage.draws(index) })
    }

    /// The same, unless only a GPU knows them and there is none.
    pub fn draws(&mut self, index: usize) -> Result<Option<Rc<[Drawn]>>> {
        let draws = self.known_draws(index);
        self.if_possible("the numbers of indirect calls", draws)
    }

    pub(super) fn list_events(&mut self) -> Result<Rc<[Event]>> {
        if let Some(events) = &self.open.events {
            return Ok(Rc::clone(events));
        }
        let (frame, mut events, mut can_replay) = (self.frame(), Vec::new(), true);
        for (index, entry) in frame.entries.iter().enumerate() {
            let event = frame.bare_event(index)?;
            let mut draws = None;
            if matches!(entry.kind, EventKind::Draw | EventKind::Dispatch)
                && (can_replay || !entry.name().contains("Indirect"))
            {
                draws = self.draws(index)?;
                can_replay &= draws.is_some();
            }
            match draws.as_deref().unwrap_or_default() {
                [] => events.push(event),
                draws => events.extend((0..entry.parts).zip(draws).map(|(part, drawn)| {
                    let (draw, groups) = match *drawn {
                        Drawn::Vertices(draw) => (Some(draw), None),
                        Drawn::Groups(groups) => (None, Some(groups)),
                    };
                    Event {
                        id: frame.id(Place { entry: index, part }),
                        draw,
                        groups,
                        draw_index: (entry.parts > 1).then_some(part),
                        ..event.clone()
                    }
                })),
            }
            if events.len() > MAX_EVENTS {
                return Err(crate::unsupported(format!("the frame has more than the limit of {MAX_EVENTS} events")));
            }
        }
        framelens_inspect::nest(&mut events);
        Ok(Rc::clone(self.open.events.insert(events.into())))
    }

    pub(super) fn event(&mut self, at: EventId) -> Result<(Place, Event)> {
        let (place, events) = (self.place(at)?, self.list_events()?);
        let listed = events.partition_point(|event| event.id <= at).saturating_sub(1);
        Ok((place, Event { id: at, ..events[listed].clone() }))
    }

    pub(super) fn describe_call(&mut self, at: EventId) -> Result<CallDetails> {
        let ((place, event), frame) = (self.event(at)?, self.frame());
        let entry = &frame.entries[place.entry];
        let mut resources = frame.named_by(&entry.call(&Arena::new())?);
        resources.extend((entry.owner != 0).then(|| frame.named(entry.owner)));
        Ok(CallDetails { event, arguments: frame.arguments(place.entry)?, resources })
    }
}
