//! Which edits apply to each event.

use crate::Result;
use framelens_query::*;

/// A treatment has one bit for each.
const MAX_EDITS: usize = 64;

/// What the edits make of the state that an event finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Treatment {
    pub tiny_textures: bool,
    pub tiny_scissor: bool,
    pub flat: bool,
    pub min_mip: u32,
    /// The edits of single shaders that apply, by their places.
    pub shaders: u64,
}

impl Treatment {
    pub fn changes_textures(&self) -> bool {
        self.tiny_textures || self.min_mip > 0
    }

    pub fn changes_shaders(&self) -> bool {
        self.flat || self.shaders != 0
    }
}

/// What a treatment does to one shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShaderEdits<'a> {
    pub source: Option<&'a ShaderSource>,
    pub precision: Option<Precision>,
    /// It outranks the precision.
    pub flat: bool,
}

#[derive(Default)]
pub struct Schedule {
    /// With every group and pass spelled out, and each list sorted and merged.
    edits: Vec<Edit>,
    /// Where the edits that name no events apply.
    frames: Option<FrameRange>,
}

fn lists(edit: &mut Edit) -> impl Iterator<Item = &mut Vec<EventRange>> {
    let disabled = if let Alteration::Disable { events } = &mut edit.change { Some(events) } else { None };
    [&mut edit.only].into_iter().chain(disabled)
}

fn ranges(edit: &Edit) -> impl Iterator<Item = &EventRange> {
    let disabled = if let Alteration::Disable { events } = &edit.change { events.as_slice() } else { &[] };
    edit.only.iter().chain(disabled)
}

/// The events that some edits name, so that an engine can turn groups and passes into ranges.
pub fn named_ranges(edits: &mut [Edit]) -> impl Iterator<Item = &mut EventRange> {
    edits.iter_mut().flat_map(lists).flatten()
}

/// The frames in which some edits name events, in order.
pub fn named_frames(edits: &[Edit]) -> Vec<u32> {
    let mut frames: Vec<u32> = edits.iter().flat_map(ranges).map(|range| range.frame).collect();
    frames.sort_unstable();
    frames.dedup();
    frames
}

fn holds(ranges: &[EventRange], id: EventId) -> bool {
    ranges
        .get(ranges.partition_point(|range| (range.frame, range.last) < (id.frame, id.number)))
        .is_some_and(|range| range.contains(id))
}

impl Schedule {
    pub fn new(mut edits: Vec<Edit>, frames: Option<FrameRange>) -> Result<Schedule> {
        if edits.len() > MAX_EDITS {
            return Err(FailureKind::BadRequest.because(format!("there are more than the limit of {MAX_EDITS} edits")));
        }
        for list in edits.iter_mut().flat_map(lists) {
            list.sort_unstable();
            list.dedup_by(|next, kept| {
                let touches = next.frame == kept.frame && next.first <= kept.last;
                kept.last = if touches { kept.last.max(next.last) } else { kept.last };
                touches
            });
        }
        Ok(Schedule { edits, frames })
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn concerns(&self, frame: u32) -> bool {
        let in_frame = |ranges: &[EventRange]| ranges.iter().any(|range| range.frame == frame);
        self.edits.iter().any(|edit| match &edit.change {
            Alteration::Disable { events } => in_frame(events),
            _ => {
                in_frame(&edit.only) || edit.only.is_empty() && self.frames.is_some_and(|frames| frames.contains(frame))
            }
        })
    }

    /// Gives nothing for a disabled event.
    pub fn at(&self, id: EventId) -> Option<Treatment> {
        let mut treatment = Treatment::default();
        for (place, Edit { change, only }) in
            self.edits.iter().enumerate().filter(|(_, edit)| edit.only.is_empty() || holds(&edit.only, id))
        {
            match change {
                Alteration::Disable { events } if holds(events, id) => return None,
                _ if only.is_empty() && self.frames.is_none_or(|frames| !frames.contains(id.frame)) => {}
                Alteration::Disable { .. } => {}
                Alteration::Textures2x2 => treatment.tiny_textures = true,
                Alteration::ClampMip { mip } => treatment.min_mip = *mip,
                Alteration::FlatShader => treatment.flat = true,
                Alteration::Scissor1x1 => treatment.tiny_scissor = true,
                Alteration::Precision { .. } | Alteration::ReplaceShader { .. } => treatment.shaders |= 1 << place,
            }
        }
        Some(treatment)
    }

    /// The number of the next event of a frame that may be treated otherwise than this one.
    pub fn next_change(&self, after: EventId) -> Option<u64> {
        let ranges = self.edits.iter().flat_map(ranges).filter(|range| range.frame == after.frame);
        ranges.flat_map(|range| [range.first, range.last.saturating_add(1)]).filter(|&edge| edge > after.number).min()
    }

    pub fn of_shader(&self, treatment: Treatment, object: ResourceId, stage: Stage) -> ShaderEdits<'_> {
        let mut edits = ShaderEdits { flat: treatment.flat && stage == Stage::Fragment, ..ShaderEdits::default() };
        for (_, edit) in self.edits.iter().enumerate().filter(|(place, _)| treatment.shaders >> place & 1 != 0) {
            match &edit.change {
                Alteration::ReplaceShader { shader, source } if shader.means(object, stage) => {
                    edits.source = Some(source)
                }
                Alteration::Precision { shader, precision } if shader.means(object, stage) => {
                    edits.precision = Some(*precision)
                }
                _ => {}
            }
        }
        edits
    }

    pub fn replaces_shaders(&self) -> bool {
        self.edits.iter().any(|edit| matches!(edit.change, Alteration::ReplaceShader { .. }))
    }
}
