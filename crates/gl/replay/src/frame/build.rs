//! Turns a frame's calls into its events and its steps.

use super::immediate::Primitive;
use super::kinds::{kind_of, label_of};
use super::lists::{Drawn, Expander, Expansion, Lists, Piece, drawn_by, spans};
use super::load::Followed;
use super::targets::Destination;
use super::{DrawCall, Entry, Frame, Span, Step, Work, window_key};
use crate::{Result, malformed, unsupported};
use framelens_gl_api::{Call, Command, Effect, Kind, call, gl};
use framelens_gl_state::{Id, Key, State};
use framelens_inspect::limits::MAX_EVENTS;
use framelens_query::EventKind;
use rustc_hash::FxHashMap;

/// A multi-draw that may make more is one event.
const MAX_PARTS: u32 = 1 << 20;

const MAX_LOG_BYTES: usize = 3 << 30;

/// What a context has under way.
#[derive(Default)]
struct Pending {
    arrays: Span,
    /// Calls that will be one step.
    held: Vec<Span>,
    primitive: Option<Primitive>,
    /// The list that is being compiled began in this frame.
    has_list: bool,
}

pub(super) struct Builder<'a> {
    pub followed: &'a mut Followed,
    pub frame: Frame,
    lists: Lists,
    pending: FxHashMap<Id, Pending>,
    /// Where the actions of the run so far go, and its first.
    run: Option<(Destination, u32)>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(followed: &'a mut Followed, number: u32) -> Self {
        let frame = Frame { number, ..Frame::default() };
        Builder { followed, frame, lists: Lists::default(), pending: FxHashMap::default(), run: None }
    }

    pub(super) fn open_groups(&self) -> FxHashMap<Id, Vec<String>> {
        self.followed.state.contexts.iter().map(|(&id, context)| (id, context.groups.clone())).collect()
    }

    pub(super) fn finish(mut self, open_groups: FxHashMap<Id, Vec<String>>) -> Frame {
        let (Followed { state, targets, .. }, frame) = (&*self.followed, &mut self.frame);
        let is_alive = |key: &Key| {
            if key.name == 0 { state.drawables.contains_key(&key.scope) } else { state.objects.contains_key(key) }
        };
        frame.last_seen.retain(|key, _| !is_alive(key));
        frame.objects.extend(state.objects.iter().map(|(&key, object)| (key, object.clone())));
        frame.drawables.extend(&state.drawables);
        frame.drawn_to = targets.drawn_to.clone();
        frame.find_groups(open_groups);
        frame.find_passes();
        self.frame
    }

    fn append(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<Span> {
        let start = self.frame.log.len() as u32;
        write(&mut self.frame.log);
        if self.frame.log.len() > MAX_LOG_BYTES || self.frame.entries.len() > MAX_EVENTS {
            return Err(unsupported(format!(
                "the frame has more than the limit of {MAX_EVENTS} events or 3 GiB of calls"
            )));
        }
        Ok(Span { log: 0, start, end: self.frame.log.len() as u32 })
    }

    pub(super) fn add_log(&mut self, context: Id, body: &[u8]) -> Result {
        let whole = self.append(|log| log.extend_from_slice(body))?;
        let mut pending = self.pending.remove(&context).unwrap_or_default();
        for one in spans(body, whole) {
            let (call, span) = one.map_err(malformed)?;
            // What a keyframe had missed is described here, by calls that are no events.
            if self.followed.state.description.is_some() {
                (!self.followed.state.skips(&call)).then(|| self.step(context, Work::Plain, Span::default(), span));
                self.followed.follow(context, &call, true)?;
                continue;
            }
            self.note_deletions(context, &call);
            self.add(context, &mut pending, &call, span)?;
        }
        self.pending.insert(context, pending);
        self.frame.groups.extend(self.followed.state.contexts.iter().map(|(&id, own)| (id, own.description.group)));
        self.append(|_| {}).map(drop)
    }

    fn note_deletions(&mut self, context: Id, call: &Call) {
        let state = &self.followed.state;
        let keys: Vec<Key> = match call.command {
            Command::AddedDestroyContext => state.objects.keys().copied().collect(),
            Command::AddedDestroyDrawable => {
                self.frame.drawables.extend(state.drawables.get_key_value(&call.get(0)));
                [true, false].map(|is_colour| window_key(call.get(0), is_colour)).into()
            }
            command if command.definition().name.starts_with("glDelete") => {
                call.names().map(|(kind, name)| state.key(context, kind, name)).collect()
            }
            _ => return,
        };
        for key in keys {
            self.frame.objects.extend(state.objects.get(&key).map(|object| (key, object.clone())));
            self.frame.last_seen.insert(key, self.frame.steps.len());
        }
    }

    fn step(&mut self, context: Id, work: Work, arrays: Span, calls: Span) {
        self.frame.steps.push(Step { context, entry: self.frame.entries.len() as u32, work, arrays, calls, whole: 0 });
    }

    /// Adds an event whose steps have been added.
    fn event(&mut self, context: Id, call: &Call, span: Span, mut kind: EventKind) -> &mut Entry {
        let (Followed { state, targets, .. }, place) = (&*self.followed, self.frame.entries.len());
        let (target, destination) =
            if kind.is_action() { targets.of_action(state, context, call) } else { (None, None) };
        let is_blit = matches!(call.command.original(), Command::BlitFramebuffer | Command::BlitNamedFramebuffer);
        if is_blit && kind == EventKind::Copy && targets.resolves(state, context, call) {
            kind = EventKind::Resolve;
        }
        match destination {
            Some(own) if self.run.is_some_and(|(so_far, _)| so_far == own) => {}
            Some(own) => self.run = Some((own, place as u32)),
            None if is_blit || kind == EventKind::Present => self.run = None,
            None => {}
        }
        if matches!(kind, EventKind::BeginGroup | EventKind::Marker) {
            self.frame.labels.insert(place, label_of(call));
        }
        let (after, run) = (self.frame.steps.len() as u32, destination.and(self.run).map(|(_, first)| first));
        let (command, mode, draw, draw_index, end) = (call.command, None, None, None, None);
        self.frame.entries.push(Entry {
            context,
            command,
            kind,
            call: span,
            after,
            target,
            mode,
            draw,
            draw_index,
            run,
            end,
        });
        &mut self.frame.entries[place]
    }

    fn draw(&mut self, context: Id, call: &Call, span: Span, work: Work, drawn: Drawn) -> &mut Entry {
        self.step(context, work, drawn.arrays, drawn.calls);
        let entry = self.event(context, call, span, EventKind::Draw);
        (entry.mode, entry.draw) = (drawn.mode, drawn.draw);
        entry
    }

    fn release(&mut self, pending: &mut Pending) -> Result<Span> {
        match std::mem::take(&mut pending.held)[..] {
            [only] => Ok(only),
            ref all => self
                .append(|log| all.iter().for_each(|one| log.extend_from_within(one.start as usize..one.end as usize))),
        }
    }

    fn expand(&mut self, context: Id, call: &Call) -> Option<Expansion> {
        let Followed { state, targets, .. } = &mut *self.followed;
        matches!(call.command.original(), Command::CallList | Command::CallLists).then(|| {
            let base = &mut targets.contexts.entry(context).or_default().list_base;
            Expander { lists: &mut self.lists, frame: &mut self.frame, state, context, base }.expand(call)
        })
    }

    fn add(&mut self, context: Id, pending: &mut Pending, call: &Call, span: Span) -> Result {
        let compiling =
            |state: &State| state.contexts.get(&context)?.compiling.as_ref().map(|list| (list.name, list.executes));
        let (before, original) = (compiling(&self.followed.state), call.command.original());
        let loss = self.followed.follow(context, call, false)?.filter(|_| call.command.effect() != Effect::Added);
        self.frame.losses.extend(loss.map(|loss| (Some(self.frame.entries.len()), loss)));
        let after = compiling(&self.followed.state);
        pending.has_list |= before.is_none() && after.is_some();
        match before.or(after) {
            Some((_, false)) if pending.has_list => {
                pending.hold(span);
                if after.is_none() {
                    let calls = self.release(pending)?;
                    self.step(context, Work::Plain, Span::default(), calls);
                }
            }
            Some((_, false)) => self.step(context, Work::Plain, Span::default(), span),
            // A list that is also executed is compiled afterwards, so that no stop is inside it.
            Some(_) if before.is_none() => {}
            Some((name, _)) if pending.has_list && after.is_none() => self.compile(context, name)?,
            _ => return self.add_executed(context, pending, call, span, original),
        }
        pending.has_list &= after.is_some();
        if call.command.effect() != Effect::Added {
            self.event(context, call, span, EventKind::State);
        }
        Ok(())
    }

    fn compile(&mut self, context: Id, name: u32) -> Result {
        let list = self.followed.state.object(context, Kind::List, name).and_then(|object| object.list.clone());
        let calls = self.append(|log| {
            call!(PushClientAttrib(gl::CLIENT_ALL_ATTRIB_BITS)).append_to(log);
            call!(NewList(name, gl::COMPILE)).append_to(log);
            list.iter().for_each(|list| log.extend_from_slice(&list.calls));
            [call!(EndList()), call!(PopClientAttrib())].iter().for_each(|call| call.append_to(log));
        })?;
        self.step(context, Work::Plain, Span::default(), calls);
        Ok(())
    }

    fn add_executed(
        &mut self,
        context: Id,
        pending: &mut Pending,
        call: &Call,
        span: Span,
        original: Command,
    ) -> Result {
        let (expansion, is_added) = (self.expand(context, call), call.command.effect() == Effect::Added);
        let opens = match original {
            Command::Begin => {
                self.followed.state.contexts.get(&context).is_some_and(|own| own.in_primitive).then_some(true)
            }
            Command::End => Some(false),
            _ => expansion.as_ref().and_then(|expansion| expansion.opens),
        };
        if pending.primitive.is_none() && opens == Some(true) {
            pending.primitive =
                Some(if original == Command::Begin { Primitive::begin(call.get(0)) } else { Primitive::default() });
        }
        if let Some(primitive) = &mut pending.primitive {
            primitive.add(call);
            let (mode, draw) = (primitive.mode, primitive.draw());
            pending.hold(span);
            if opens == Some(false) {
                let (calls, arrays) = (self.release(pending)?, std::mem::take(&mut pending.arrays));
                pending.primitive = None;
                self.draw(context, call, span, Work::Action, Drawn { arrays, calls, mode, draw });
            } else if !is_added {
                self.event(context, call, span, EventKind::State);
            }
            return Ok(());
        }
        let kind =
            if expansion.as_ref().is_some_and(|expansion| !expansion.draws) { EventKind::State } else { kind_of(call) };
        match expansion.filter(|expansion| expansion.draws && !expansion.is_sealed) {
            _ if original == Command::AddedClientArrays => pending.arrays = span,
            _ if is_added => self.step(context, Work::Plain, Span::default(), span),
            Some(expansion) => self.add_list(context, call, span, expansion),
            None if kind == EventKind::Draw => {
                self.add_draws(context, call, span, std::mem::take(&mut pending.arrays))?
            }
            None => {
                let arrays = std::mem::take(&mut pending.arrays);
                self.step(context, if kind.is_action() { Work::Action } else { Work::Plain }, arrays, span);
                self.event(context, call, span, kind);
            }
        }
        Ok(())
    }

    fn add_list(&mut self, context: Id, call: &Call, span: Span, Expansion { pieces, .. }: Expansion) {
        let (first, mut drawn) = (self.frame.steps.len(), 0);
        let is_several = pieces.iter().filter(|piece| matches!(piece, Piece::Draw(_))).count() > 1;
        for &piece in &pieces {
            if let Piece::Plain(calls) = piece {
                self.step(context, Work::Plain, Span::default(), calls);
            } else if let Piece::Draw(own) = piece {
                self.draw(context, call, span, Work::Action, own).draw_index = is_several.then_some(drawn);
                drawn += 1;
            }
        }
        self.frame.steps[first].whole = pieces.len() as u32;
    }

    fn add_draws(&mut self, context: Id, call: &Call, span: Span, arrays: Span) -> Result {
        let (drawn, first) = (drawn_by(call, arrays, span), self.frame.steps.len());
        let Some(multiple) = DrawCall::of(call).filter(|own| (2..=MAX_PARTS).contains(&own.parts())) else {
            self.draw(context, call, span, Work::Action, drawn);
            return Ok(());
        };
        for part in 0..multiple.parts() {
            self.draw(context, call, span, Work::Part(part), Drawn { draw: multiple.draw(part), ..drawn }).draw_index =
                Some(part);
        }
        self.frame.steps[first].whole = multiple.parts();
        self.append(|_| {}).map(drop)
    }
}

impl Pending {
    fn hold(&mut self, span: Span) {
        match self.held.last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => self.held.push(span),
        }
    }
}
