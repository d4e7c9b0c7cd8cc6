//! The records of a range, with our own command numbers, and what each call names.

use crate::Result;
use crate::capture::Capture;
use framelens_engine::{Excerpt, NewKeyframe};
use framelens_file::Head;
use framelens_schema::wire::{self, Log};
use framelens_schema::{Arena, First, Handles, Layout, Malformed};
use framelens_vulkan_api::{Call, Command, Id};

use framelens_vulkan_state::{State, is_queue_event};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Keyframe,
    /// Between the keyframe and the first frame, where no keyframe could be taken. It becomes part of the keyframe.
    Before,
    Frames,
}

/// What a call or a log names.
#[derive(Default)]
pub struct Mentions {
    pub inputs: Vec<Id>,
    pub created: Vec<Id>,
    /// The schema's definitions that it needs.
    pub layouts: Vec<usize>,
}

impl Handles for Mentions {
    fn handle(&mut self, _kind: u16, id: u64) -> Result<u64, Malformed> {
        self.inputs.push(id);
        Ok(id)
    }

    fn chained(&mut self, layout: &Layout) {
        self.layouts.push(layout.index);
    }
}

pub struct Item<'a> {
    pub part: Part,
    pub head: &'a Head,
    pub body: &'a [u8],
    pub command: Option<Command>,
    pub mentions: Mentions,
}

/// Visits each record after the state has followed it.
pub fn each(excerpt: &Excerpt, mut visit: impl FnMut(Item, &State) -> Result) -> Result {
    let (mut capture, mut state, mut arena) =
        (Capture::at(excerpt.files, excerpt.frames.first)?, State::default(), Arena::new());
    if let Some(NewKeyframe { records, replaced, .. }) = &excerpt.keyframe {
        for (head, body) in records {
            visit(follow(Part::Keyframe, head, body, &mut state, &mut arena)?, &state)?;
        }
        (0..*replaced).try_for_each(|_| capture.next().map(drop))?;
    }
    let (mut in_keyframe, mut is_past) = (false, false);
    while let Some(step) = capture.next()? {
        let (head, mut renumbered) = (&step.record.head, Vec::new());
        in_keyframe |= matches!(head, Head::KeyframeBegin { .. });
        let part = if in_keyframe {
            Part::Keyframe
        } else if step.frame < excerpt.frames.first {
            Part::Before
        } else {
            Part::Frames
        };
        in_keyframe &= *head != Head::KeyframeEnd;
        let body = match head {
            Head::Call { .. } => {
                let (number, arguments) = step.schema.call(step.record.body)?;
                let is_work = Command::from_number(number.into()).is_some_and(is_queue_event);
                is_past |=
                    step.frame > excerpt.frames.last && is_work && !excerpt.whole_tail && !state.progress.is_blocked();
                wire::put(&mut renumbered, number.into());
                renumbered.extend_from_slice(arguments);
                renumbered.into()
            }
            Head::Commands { .. } => step.schema.log(step.record.body)?,
            _ => step.record.body.into(),
        };
        // Checksums follow their pictures at a distance.
        if is_past && step.frame - excerpt.frames.last > framelens_engine::CHECKSUM_LAG {
            break;
        }
        let is_beyond = step.frame > excerpt.frames.last && matches!(head, Head::FrameEnd { .. } | Head::Picture(_));
        if matches!(head, Head::Checksum { .. }) || !is_past && !is_beyond {
            visit(follow(part, head, &body, &mut state, &mut arena)?, &state)?;
        }
    }
    Ok(())
}

fn follow<'a>(part: Part, head: &'a Head, body: &'a [u8], state: &mut State, arena: &mut Arena) -> Result<Item<'a>> {
    let (mut mentions, mut command) = (Mentions::default(), None);
    arena.reset();
    match *head {
        Head::Call { result, .. } => {
            let (number, bytes) = wire::split_call(body)?;
            let mut call = Call::decode(number as u16, bytes, First::Included, &mut mentions, arena)?;
            mentions.layouts.push(call.layout().index);
            mentions.created.extend(call.created.iter().map(|created| created.id));
            command = Some(call.command);
            // SAFETY: the call has just been decoded.
            unsafe { state.apply(&mut call, result) }?;
        }
        Head::Commands { owner, .. } => {
            state.end_recording(owner, body, arena)?;
            for entry in Log::new(body) {
                arena.reset();
                let (number, bytes) = entry?;
                let layout = Call::decode(number as u16, bytes, First::Omitted, &mut mentions, arena)?.layout();
                mentions.layouts.push(layout.index);
            }
        }
        Head::MemoryWrite { memory } | Head::Readback { memory, .. } | Head::MemoryClear { memory, .. } => {
            mentions.inputs.push(memory)
        }
        Head::Picture(picture) => mentions.inputs.push(picture.image),
        _ => {}
    }
    for list in [&mut mentions.inputs, &mut mentions.created] {
        list.sort_unstable();
        list.dedup();
    }
    Ok(Item { part, head, body, command, mentions })
}
