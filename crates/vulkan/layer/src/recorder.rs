//! Puts calls into the stream, and keeps the state in step with them.

use crate::commands;
use crate::ids::{Findings, Handles, Owner, Reading};
use crate::mapped::Mapped;
use crate::rules::Rules;
use framelens_file::Head;
use framelens_file::settings::{Settings, When};
use framelens_recorder::{PageWatcher, Schedule, Stream, thread_number};
use framelens_schema::{Arena, First, KeepIds, Malformed, Source, wire};
use framelens_vulkan_api::{Call, Command, HandleKind, VulkanNames, schema};
use framelens_vulkan_state::{Outcome, State, is_queue_event};
use std::sync::Arc;

pub struct Recorder {
    pub stream: Stream,
    pub schedule: Schedule,
    pub state: State,
    pub handles: Handles,
    pub mapped: Mapped,
    pub pictures_taken: u64,
    pub arena: Arena,
    encoded: Vec<u8>,
    findings: Findings,
}

/// A call that the state has followed, and that is not in the stream yet.
#[must_use]
pub struct Staged {
    result: Option<i64>,
    pub added: bool,
    outcome: Outcome,
}

impl Recorder {
    pub fn new(settings: &Settings, mut stream: Stream, watcher: Option<Arc<PageWatcher>>) -> Self {
        let takes_keyframes = settings.when != When::Always || settings.keyframe_interval > 0;
        Recorder {
            schedule: Schedule::new(settings, &mut stream),
            stream,
            state: if takes_keyframes { State::retaining() } else { State::default() },
            handles: Handles::default(),
            mapped: Mapped::new(watcher),
            pictures_taken: 0,
            arena: Arena::new(),
            encoded: Vec::new(),
            findings: Findings::default(),
        }
    }

    /// Records a call. It has no result if the driver has not seen it yet.
    pub unsafe fn call(&mut self, owner: Owner, call: &Call, result: Option<i64>) -> Result<(), Malformed> {
        let staged = self.stage(owner, call, result)?;
        self.commit(owner, staged);
        Ok(())
    }

    /// Records a successful call that the program did not make, but that a replay must.
    pub unsafe fn added_call(&mut self, owner: Owner, call: &Call) -> Result<(), Malformed> {
        let staged = self.stage(owner, call, Some(0))?;
        self.commit(owner, Staged { added: true, ..staged });
        Ok(())
    }

    pub unsafe fn stage(&mut self, owner: Owner, call: &Call, result: Option<i64>) -> Result<Staged, Malformed> {
        use Command::{CreateComputePipelines, CreateGraphicsPipelines, CreateShadersEXT};
        let may_fail_in_part =
            matches!(call.command, CreateGraphicsPipelines | CreateComputePipelines | CreateShadersEXT);
        let has_outputs = result.is_some_and(|result| result >= 0 || may_fail_in_part);
        self.arena.reset();
        self.encoded.clear();
        let mut reading = Reading {
            rules: Rules { owner, state: Some(&self.state), in_secondary: false, arena: &self.arena },
            findings: &mut self.findings,
            handles: has_outputs.then_some(&mut self.handles),
        };
        reading.chained(call.layout());
        wire::put(&mut self.encoded, call.number.into());
        let start = self.encoded.len();
        framelens_schema::encode(
            schema(),
            call.layout(),
            call.arguments,
            First::Included,
            &mut reading,
            &mut self.encoded,
        );
        let mut outcome = Outcome::default();
        self.schedule.has_events |= is_queue_event(call.command);
        if self.state.follows(call.command) {
            let mut with_ids =
                Call::decode(call.number, &self.encoded[start..], First::Included, &mut KeepIds, &self.arena)?;
            outcome = self.state.apply(&mut with_ids, result)?;
        }
        let mut findings = std::mem::take(&mut self.findings);
        self.report(owner, &mut findings);
        Ok(Staged { result, added: false, outcome })
    }

    pub unsafe fn commit(&mut self, owner: Owner, Staged { result, added, outcome }: Staged) {
        self.stream.append(&Head::Call { thread: thread_number(), result, added }, &self.encoded);
        self.mapped.follow(&outcome, &self.state, &self.handles, &mut self.stream);
        for (id, object) in outcome.ended {
            match (self.handles.retire(id, owner.map(object.kind)), object.kind, owner.device) {
                (Some(handle), HandleKind::CommandBuffer, _) => commands::forget(handle),
                (Some(handle), HandleKind::DescriptorUpdateTemplate, Some(device)) => device.templates.remove(handle),
                _ => {}
            }
        }
    }

    /// Says what address the next call's object has.
    pub fn address(&mut self, address: Option<u64>) {
        address.inspect(|&value| self.stream.append(&Head::Address { value }, &[]));
        self.state.next_address = address;
    }

    pub fn end_frame(&mut self) {
        self.state.last_target = None;
        self.schedule.end_frame(&mut self.stream);
    }

    pub fn report(&mut self, owner: Owner, findings: &mut Findings) {
        owner.instance.session.described.describe(schema(), findings.undescribed.drain(..), &mut self.stream);
        for tag in findings.unknown_tags.drain(..) {
            let name =
                VulkanNames::of("VkStructureType", tag.into()).map_or_else(|| format!("of type {tag}"), String::from);
            self.stream.unrecorded(&format!("the structure {name} in a pNext chain"));
        }
    }
}
