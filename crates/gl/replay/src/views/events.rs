//! The list of events, and their calls.

use super::Inspector;
use crate::frame::{Frame, Indirect};
use crate::stage::{Numbers, Survey};
use crate::{Result, bad_request};
use framelens_engine::if_possible;
use framelens_gl_api::{Call, Command, enum_name, show_arguments, show_word};
use framelens_gl_state::Key;
use framelens_query::{CallDetails, Event, EventId, ResourceId};
use serde_json::{Map, Value, json};
use std::rc::Rc;

fn shown(call: &Call) -> Map<String, Value> {
    let definition = call.command.definition();
    let mut arguments = show_arguments(definition, &call.values);
    arguments.extend(definition.returns.as_ref().map(|of| ("result".into(), show_word(of, call.result))));
    arguments
}

impl Frame {
    pub(super) fn arguments(&self, entry: usize) -> Map<String, Value> {
        let (call, acting) = (self.call(entry), self.acting_call(entry));
        let mut arguments = shown(&call);
        if let Some(mode) = self.entries[entry].mode {
            arguments.entry("mode").or_insert_with(|| enum_name("PrimitiveType", mode).into());
        }
        if acting.command != call.command {
            arguments.insert("in_list".into(), json!({acting.command.name(): shown(&acting)}));
        }
        arguments
    }

    fn events(&self, survey: Option<&Survey>) -> Vec<Event> {
        let (mut events, mut holders) = (Vec::with_capacity(self.entries.len()), Vec::<(usize, usize)>::new());
        for (place, entry) in self.entries.iter().enumerate() {
            while holders.pop_if(|(_, end)| *end < place).is_some() {}
            let parent = holders.last().map(|&(holder, _)| self.id(holder));
            holders.extend(entry.end.map(|end| (place, end as usize)));
            let (draw, groups) = match survey.and_then(|survey| survey.numbers.get(&place)) {
                Some(Numbers::Absent) if entry.draw_index.is_some_and(|index| index > 0) => continue,
                Some(&Numbers::Draw(draw)) => (Some(draw), None),
                Some(&Numbers::Groups(groups)) => (None, Some(groups)),
                _ if entry.command == Command::DispatchCompute => {
                    (None, Some([0, 1, 2].map(|axis| self.call(place).get(axis))))
                }
                _ => (entry.draw, None),
            };
            events.push(Event {
                id: self.id(place),
                name: entry.command.definition().name.clone(),
                kind: entry.kind,
                label: self.labels.get(&place).cloned(),
                target: entry.target.map(|key| ResourceId(key.id())),
                parent,
                end: entry.end.map(|end| self.id(end as usize)),
                draw,
                groups,
                draw_index: entry.draw_index,
                context: false,
            });
        }
        // A pass may end at a draw that its count leaves out.
        for place in (0..events.len()).filter(|_| survey.is_some()) {
            let listed = |end| events[events.partition_point(|event: &Event| event.id <= end) - 1].id;
            events[place].end = events[place].end.map(listed);
        }
        events
    }
}

impl Inspector<'_> {
    pub(super) fn survey(&mut self) -> Result<Rc<Survey>> {
        // SAFETY: the stage is between queries.
        self.on_stage(|stage| unsafe { stage.survey() })
    }

    pub(super) fn list_events(&mut self) -> Result<Rc<[Event]>> {
        if let Some(events) = &self.open.events {
            return Ok(Rc::clone(events));
        }
        let frame = self.frame();
        let is_indirect = |entry: &crate::frame::Entry| {
            entry.kind.is_action() && entry.command.definition().place("indirect").is_some()
        };
        let survey = frame.entries.iter().any(is_indirect).then(|| self.survey()).transpose();
        let survey = if_possible("the numbers of indirect calls", survey, self.job.replies)?.flatten();
        Ok(Rc::clone(self.open.events.insert(frame.events(survey.as_deref()).into())))
    }

    /// A call whose count is in a buffer reserves more numbers than it may use.
    pub fn entry(&mut self, at: EventId) -> Result<usize> {
        let (frame, entry) = (self.frame(), self.open.frame.entry_at(at)?);
        if Indirect::of(&frame.call(entry)).is_some_and(|indirect| indirect.count_at.is_some()) {
            self.event(at)?;
        }
        Ok(entry)
    }

    pub fn event(&mut self, at: EventId) -> Result<(usize, Event)> {
        let (entry, events) = (self.open.frame.entry_at(at)?, self.list_events()?);
        let listed = events.binary_search_by_key(&at, |event| event.id);
        let absent = |_| bad_request(format!("there is no event {at}: its call made fewer draws than it might have"));
        Ok((entry, events[listed.map_err(absent)?].clone()))
    }

    pub(super) fn describe_call(&mut self, at: EventId) -> Result<CallDetails> {
        let ((entry, event), frame) = (self.event(at)?, self.frame());
        let context = frame.entries[entry].context;
        let mut keys: Vec<Key> =
            frame.call(entry).names().map(|(kind, name)| frame.key_in(context, kind, name)).collect();
        keys.retain(|key| frame.objects.contains_key(key));
        keys.sort_unstable();
        keys.dedup();
        Ok(CallDetails {
            event,
            arguments: frame.arguments(entry),
            resources: keys.into_iter().map(|key| frame.named(key)).collect(),
        })
    }
}
