//! The first run of a frame, which notes what only the GPU knows: the numbers of indirect draws, and the results of
//! queries. Later runs leave the program's queries out and copy the noted results, so that stopping inside a query
//! changes nothing, and ours never nest in the program's.

use super::{Reading, Stage};
use crate::Result;
use crate::frame::{BoundRange, Drawn, Indirect, Place, Span};
use framelens_query::EventKind;
use framelens_schema::Arena;
use framelens_vulkan_api::{Command, Raw, Typed, vk};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default, PartialEq)]
enum Progress {
    #[default]
    NotBegun,
    Running,
    Done,
}

#[derive(Default)]
pub struct Survey {
    progress: Progress,
    pub runs_queries: bool,
    has_results: bool,
    /// By entry.
    draws: FxHashMap<usize, Rc<[Drawn]>>,
    results: FxHashMap<usize, Vec<u8>>,
}

impl Survey {
    pub fn is_running(&self) -> bool {
        self.progress == Progress::Running
    }

    pub fn has_begun(&self) -> bool {
        self.progress != Progress::NotBegun
    }

    pub fn is_done(&self) -> bool {
        self.progress == Progress::Done
    }

    pub fn abandon(&mut self) {
        if self.is_running() {
            (self.progress, self.runs_queries) = (Progress::NotBegun, false);
        }
    }

    /// Edits may change what the GPU computes for indirect calls.
    pub fn forget_draws(&mut self) {
        (self.progress, self.draws) = Default::default();
    }
}

fn copies_results(entry: &crate::frame::Entry) -> bool {
    entry.is(|command| command == Command::CmdCopyQueryPoolResults)
}

impl Stage {
    pub unsafe fn survey(&mut self) -> Result {
        let (frame, plan) = (Rc::clone(&self.frame), self.frame.plan());
        if !self.survey.has_results && frame.entries.iter().any(copies_results) {
            // The program's queries can be run only once, so they are run as the program had them.
            frame.set_plan(Rc::default());
            let outcome = self.run_survey(true);
            frame.set_plan(Rc::clone(&plan));
            if !plan.is_empty() {
                self.forget_run();
            }
            outcome?;
        }
        self.survey.has_results = true;
        if self.survey.is_done() { Ok(()) } else { self.run_survey(false) }
    }

    unsafe fn run_survey(&mut self, runs_queries: bool) -> Result {
        let (frame, device) = (Rc::clone(&self.frame), self.device);
        let own =
            || frame.entries.iter().enumerate().skip(frame.first_entry).filter(|(_, entry)| entry.device == device);
        self.seek(Place::of(frame.first_entry))?;
        (self.survey.progress, self.survey.runs_queries) = (Progress::Running, runs_queries);
        let (mut draws, mut results) = (Vec::new(), Vec::new());
        for (index, entry) in own() {
            if runs_queries && copies_results(entry) {
                self.advance(Place::of(index + 1))?;
                if let Some(Span::Buffer(range)) = frame.uses_of(index)?.first().map(|usage| usage.span) {
                    results.push((index, self.read_buffer(range)?));
                }
            } else if matches!(entry.kind, EventKind::Draw | EventKind::Dispatch)
                && entry.name().contains("Indirect")
                && let Some(indirect) = Indirect::of(&mut entry.call(&Arena::new())?)
            {
                self.advance(Place::of(
                    entry.scopes.pass.map_or(index, |(pass, _)| frame.passes[pass as usize].begin),
                ))?;
                self.run_host_steps()?;
                let numbers = self.read_buffer(BoundRange {
                    buffer: indirect.buffer,
                    offset: indirect.offset,
                    bytes: indirect.bytes(),
                })?;
                let count = indirect
                    .count
                    .map(|(buffer, offset)| self.read_buffer(BoundRange { buffer, offset, bytes: 4 }))
                    .transpose()?;
                draws.push((index, indirect, numbers, count));
                if frame.plan().splits(&frame, index) {
                    self.resolve_draws(&mut draws)?;
                }
            }
        }
        if self.survey.runs_queries {
            self.advance(Place::of(frame.entries.len()))?;
        } else if !draws.is_empty() || !self.survey.draws.is_empty() {
            // The host's steps before this entry have been taken, so the cursor must not stay before it.
            self.advance(frame.after(self.cursor))?;
        }
        self.resolve_draws(&mut draws)?;
        self.survey.results.extend(results.iter().map(|(index, read)| (*index, read.bytes().to_vec())));
        (self.survey.progress, self.survey.runs_queries) = (Progress::Done, false);
        Ok(())
    }

    unsafe fn resolve_draws(&mut self, read: &mut Vec<(usize, Indirect, Reading, Option<Reading>)>) -> Result {
        self.finish()?;
        for (index, indirect, numbers, count) in read.drain(..) {
            self.survey
                .draws
                .insert(index, indirect.resolve(numbers.bytes(), count.as_ref().map(Reading::bytes)).into());
        }
        Ok(())
    }

    /// The draws or the dispatch that an entry makes.
    pub unsafe fn draws(&mut self, index: usize) -> Result<Rc<[Drawn]>> {
        if let Some(known) = self.survey.draws.get(&index) {
            return Ok(Rc::clone(known));
        }
        let listed: Rc<[Drawn]> = Drawn::listed_in(&mut self.frame.entries[index].call(&Arena::new())?).into();
        if listed.len() > 1 {
            self.survey.draws.insert(index, Rc::clone(&listed));
        }
        Ok(listed)
    }

    /// The events of some entries, up to and with `last`.
    pub unsafe fn places(&mut self, entries: impl Iterator<Item = usize>, last: Place) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        for entry in entries {
            let parts = if self.frame.entries[entry].parts > 1 { self.draws(entry)?.len() as u32 } else { 1 };
            places.extend((0..parts).map(|part| Place { entry, part }).take_while(|&place| place <= last));
        }
        Ok(places)
    }

    pub(super) unsafe fn copy_results(&mut self, index: usize, arena: &Arena) -> Result {
        if self.survey.runs_queries {
            self.executor.forget_replaced_results();
            return self.record(index, arena);
        }
        let (mut call, noted) = (self.frame.entries[index].call(arena)?, self.survey.results.get(&index).cloned());
        if let (Typed::CmdCopyQueryPoolResults(a), Some(bytes)) =
            (call.typed(), noted.filter(|bytes| !bytes.is_empty()))
        {
            let ((source, start), size) = (self.upload(&bytes)?, self.frame.state.result_bytes(a));
            let offsets = (0..a.query_count.into())
                .map(|query| a.stride.saturating_mul(query))
                .take_while(|offset| offset.saturating_add(size) <= bytes.len() as u64);
            let regions: Vec<_> = offsets
                .map(|offset| vk::BufferCopy { src_offset: start + offset, dst_offset: a.dst_offset + offset, size })
                .collect();
            self.barrier(&[]);
            self.gpu.vk.cmd_copy_buffer(
                self.commands,
                source,
                self.handle(a.dst_buffer.raw())?,
                regions.len() as u32,
                regions.as_ptr(),
            );
            self.barrier(&[]);
        }
        Ok(())
    }
}
