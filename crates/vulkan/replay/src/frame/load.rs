//! Reads a frame's records.

use super::{BegunPass, Entry, Frame, HostStep, ProgramCache, Scopes};
use crate::capture::{Capture, Step};
use crate::events::kind_of;
use crate::{Result, unsupported};
use framelens_file::Head;
use framelens_query::EventKind;
use framelens_schema::wire::{self, Log};
use framelens_schema::{Arena, First, KeepIds};
use framelens_vulkan_api::{Call, Command, Id, Raw, Typed, slice, vk};
use framelens_vulkan_state::{
    Batch, Effect, Image, Pass, Recording, State, Submit, bindings, destroyed, event_numbers,
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A frame of a million draws has about three million.
const MAX_ENTRIES: usize = 1 << 25;

/// A call on a queue, or one batch of it, that has not joined the list yet.
struct Queued {
    queue: Id,
    call: Option<(u16, Vec<u8>)>,
    batch: Batch,
    recordings: Vec<(Id, Arc<Recording>)>,
}

struct Loader {
    frame: Frame,
    scopes: Scopes,
    next_number: u64,
    queued: Vec<Queued>,
    in_prelude: bool,
}

impl Frame {
    fn empty(number: u32, state: State, programs: ProgramCache) -> Frame {
        let (entries, passes, creations, host_steps, earlier_sets, plan, has_unknown_stores) = Default::default();
        Frame {
            number,
            state,
            entries,
            passes,
            prelude: 0,
            first_entry: 0,
            creations,
            host_steps,
            ends_blocked: false,
            earlier_sets,
            unwritten: Default::default(),
            programs,
            plan,
            has_unknown_stores,
        }
    }

    /// The commands of one submit in a state that is lent, with the entry at which each batch ends.
    pub fn of_submit(
        state: State,
        programs: ProgramCache,
        number: u32,
        first_event: u64,
        submit: &Submit,
    ) -> Result<(Frame, Vec<usize>)> {
        let (mut loader, mut ends) = (Loader::new(Frame::empty(number, state, programs), first_event), Vec::new());
        for batch in &submit.batches {
            let recordings = loader.recordings(batch);
            loader.queued.push(Queued { queue: submit.queue, call: None, batch: Batch::default(), recordings });
            loader.release()?;
            ends.push(loader.frame.entries.len());
        }
        Ok((loader.frame, ends))
    }

    pub fn into_parts(self) -> (State, ProgramCache) {
        (self.state, self.programs)
    }

    pub fn load(capture: &mut Capture, number: u32) -> Result<Frame> {
        let mut loader = Loader::new(Frame::empty(number, State::retaining(), Default::default()), 1);
        let mut arena = Arena::new();
        while let Some(step) = capture.next()?.filter(|step| step.frame <= number) {
            arena.reset();
            // SAFETY: every call is decoded just before its use.
            unsafe { loader.read(&step, &arena)? };
        }
        loader.frame.ends_blocked = loader.frame.state.progress.is_blocked();
        loader.release()?;
        Ok(loader.frame)
    }
}

/// What a call on the host does to contents, as opposed to objects.
fn changes_contents(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        UpdateDescriptorSets
            | UpdateDescriptorSetWithTemplate
            | CopyMemoryToImage
            | CopyImageToImage
            | TransitionImageLayout
            | ResetQueryPool
    )
}

fn is_written_only_by_copies(image: &Image) -> bool {
    use vk::ImageUsageFlags as Usage;
    image.is_private()
        && image.aspects() == vk::ImageAspectFlags::COLOR
        && (Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST).contains(image.usage)
}

impl Loader {
    fn new(frame: Frame, next_number: u64) -> Self {
        Loader { frame, scopes: Scopes::default(), next_number, queued: Vec::new(), in_prelude: true }
    }

    fn recordings(&self, batch: &Batch) -> Vec<(Id, Arc<Recording>)> {
        batch
            .command_buffers
            .iter()
            .filter_map(|id| Some((*id, Arc::clone(self.frame.state.recordings.get(id)?))))
            .collect()
    }

    unsafe fn read(&mut self, step: &Step, arena: &Arena) -> Result {
        let (head, body) = (&step.record.head, step.record.body);
        let is_inside = step.frame == self.frame.number && !step.in_keyframe;
        self.in_prelude &= !is_inside || self.frame.state.progress.is_blocked();
        self.frame.prelude += u64::from(self.in_prelude);
        let keep = |frame: &Frame, body: Vec<u8>| HostStep { before: frame.entries.len(), head: head.clone(), body };
        match *head {
            Head::Commands { owner, .. } => {
                self.frame.state.end_recording(owner, &step.schema.log(body)?, arena)?;
                for effect in self.frame.state.recordings.get(&owner).iter().flat_map(|recording| &recording.effects) {
                    if let Effect::ColourTarget(written) = effect {
                        self.frame.unwritten.remove(&written.image);
                    }
                }
            }
            Head::ImageLayouts { image, queue, ref runs } => self.frame.state.restore_layouts(image, queue, runs),
            Head::Event { event, stages, .. } => {
                self.frame.state.set_events.insert(event, vk::PipelineStageFlags::from_bits_truncate(stages));
            }
            Head::MemoryWrite { .. } | Head::MemoryClear { .. } if !self.in_prelude => {
                self.frame.host_steps.push(keep(&self.frame, body.to_vec()))
            }
            Head::Address { .. } if !self.in_prelude => self.frame.creations.push(keep(&self.frame, Vec::new())),
            Head::Call { result, .. } => {
                let (number, bytes) = step.schema.call(body)?;
                let mut call = Call::decode(number, bytes, First::Included, &mut KeepIds, arena)?;
                let empties_pool = call.command == Command::ResetDescriptorPool;
                if !self.in_prelude {
                    let record = || {
                        let mut record = Vec::new();
                        wire::put(&mut record, number.into());
                        keep(&self.frame, [&record, bytes].concat())
                    };
                    if changes_contents(call.command) {
                        self.frame.host_steps.push(record());
                        self.keep_sets(&mut call);
                    } else if empties_pool
                        || call.command == Command::GetImageSubresourceLayout
                        || !call.created.is_empty()
                        || !bindings(&mut call).is_empty()
                    {
                        self.frame.creations.push(record());
                    }
                }
                if self.in_prelude || !empties_pool && destroyed(&mut call).is_empty() {
                    self.frame.state.apply(&mut call, result)?;
                }
                if call.command == Command::CreateImage && !step.in_keyframe {
                    let Frame { state, unwritten, .. } = &mut self.frame;
                    let made = call.created.iter().map(|made| made.id);
                    unwritten.extend(made.filter(|id| state.images.get(id).is_some_and(is_written_only_by_copies)));
                }
                if is_inside && kind_of(number).is_some() {
                    self.queue(&mut call, bytes);
                }
                if self.in_prelude || !self.frame.state.progress.is_blocked() {
                    self.release()?;
                }
                if self.in_prelude {
                    self.frame.first_entry = self.frame.entries.len();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Copies the sets that a call is about to change, where an earlier entry may have used them.
    unsafe fn keep_sets(&mut self, call: &mut Call) {
        let changed: Vec<vk::DescriptorSet> = match call.typed() {
            Typed::UpdateDescriptorSets(a) => {
                (slice(a.descriptor_writes, a.descriptor_write_count).iter().map(|write| write.dst_set))
                    .chain(slice(a.descriptor_copies, a.descriptor_copy_count).iter().map(|copy| copy.dst_set))
                    .collect()
            }
            Typed::UpdateDescriptorSetWithTemplate(a) => vec![a.descriptor_set],
            _ => return,
        };
        let Frame { entries, first_entry, state, earlier_sets, .. } = &mut self.frame;
        for id in changed.into_iter().map(Raw::raw).filter(|_| entries.len() > *first_entry) {
            let versions = earlier_sets.entry(id).or_default();
            if versions.last().is_none_or(|(before, _)| *before < entries.len()) {
                versions.extend(state.descriptor_set(id).map(|set| (entries.len(), set.clone())));
            }
        }
    }

    unsafe fn queue(&mut self, call: &mut Call, bytes: &[u8]) {
        let (queue, mut own) = (call.receiver(), Some((call.number, bytes.to_vec())));
        let mut batches = Submit::of(call).map_or(Vec::new(), |submit| submit.batches);
        batches.resize_with(batches.len().max(1), Batch::default);
        for batch in batches {
            let recordings = self.recordings(&batch);
            self.queued.push(Queued { queue, call: own.take(), batch, recordings });
        }
    }

    /// Adds what is queued. A batch that was submitted before the signal that it waits for comes after that signal.
    fn release(&mut self) -> Result {
        let mut reached: FxHashMap<Id, u64> = FxHashMap::default();
        while !self.queued.is_empty() {
            let is_ready = |&index: &usize| {
                let Queued { queue, batch, .. } = &self.queued[index];
                let comes_later = |&(semaphore, value): &(Id, u64)| {
                    let others = self.queued.iter().filter(|other| other.queue != *queue);
                    reached.get(&semaphore).is_none_or(|&reached| reached < value)
                        && others
                            .flat_map(|other| &other.batch.signals)
                            .any(|signal| signal.0 == semaphore && signal.1 >= value)
                };
                self.queued[..index].iter().all(|earlier| earlier.queue != *queue)
                    && !batch.waits.iter().any(comes_later)
            };
            let next = self.queued.remove((0..self.queued.len()).find(is_ready).unwrap_or(0));
            reached.extend(next.batch.signals.iter().copied());
            let device = self.frame.state.object(next.queue).map_or(0, |queue| queue.device);
            if let Some((command, log)) = next.call {
                self.scopes = Scopes { state: self.frame.entries.len(), ..Scopes::default() };
                let bytes = 0..log.len();
                self.add(command, &Arc::new(Recording { log, ..Recording::default() }), bytes, (0, device))?;
            }
            for (owner, recording) in &next.recordings {
                self.scopes = Scopes::default();
                self.add_recording(recording, (*owner, device))?;
            }
        }
        Ok(())
    }

    fn add_recording(&mut self, recording: &Arc<Recording>, owners: (Id, Id)) -> Result {
        let mut secondaries = recording.secondaries.iter();
        self.scopes.state = self.frame.entries.len();
        for logged in Log::new(&recording.log) {
            let (command, bytes) = logged?;
            let start = bytes.as_ptr() as usize - recording.log.as_ptr() as usize;
            let executed = self.add(command as u16, recording, start..start + bytes.len(), owners)?;
            for inner in secondaries.by_ref().take(executed) {
                self.add_recording(&inner.recording, (inner.id, owners.1))?;
                self.scopes.state = self.frame.entries.len();
            }
        }
        Ok(())
    }

    /// Gives how many secondaries the command runs.
    fn add(
        &mut self,
        command: u16,
        source: &Arc<Recording>,
        bytes: std::ops::Range<usize>,
        (owner, device): (Id, Id),
    ) -> Result<usize> {
        let Some(kind) = kind_of(command) else { return Ok(0) };
        let (index, mut executed) = (self.frame.entries.len(), 0);
        if index == MAX_ENTRIES {
            return Err(unsupported(format!("the frame has more than the limit of {MAX_ENTRIES} commands")));
        }
        let (number, source) = (self.next_number, Arc::clone(source));
        let mut entry = Entry { number, parts: 1, command, kind, owner, device, scopes: self.scopes, source, bytes };
        let arena = Arena::new();
        match kind {
            EventKind::Draw if !entry.is(|command| matches!(command, Command::CmdDraw | Command::CmdDrawIndexed)) => {
                entry.parts = event_numbers(&mut entry.call(&arena)?)
            }
            EventKind::BeginPass => {
                // SAFETY: the call has just been decoded.
                let pass = unsafe { Pass::begun_by(&mut entry.call(&arena)?, &self.frame.state) };
                self.scopes.pass = Some((self.frame.passes.len() as u32, 0));
                self.frame.passes.push(BegunPass { pass: pass.unwrap_or_default(), begin: index });
            }
            EventKind::NextSubpass => self.scopes.pass = self.scopes.pass.map(|(pass, subpass)| (pass, subpass + 1)),
            EventKind::Execute => {
                if let Typed::CmdExecuteCommands(a) = entry.call(&arena)?.typed() {
                    executed = a.command_buffer_count as usize;
                }
            }
            _ if entry.is(|command| command == Command::CmdBeginConditionalRenderingEXT) => {
                self.scopes.condition = Some(index as u32)
            }
            _ if entry.is(|command| command == Command::CmdEndConditionalRenderingEXT) => self.scopes.condition = None,
            _ => {}
        }
        entry.scopes = self.scopes;
        self.scopes.pass.take_if(|_| kind == EventKind::EndPass);
        self.next_number += u64::from(entry.parts);
        self.frame.entries.push(entry);
        Ok(executed)
    }
}
