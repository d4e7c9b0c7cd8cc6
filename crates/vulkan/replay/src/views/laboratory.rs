//! Measures an open frame.

use super::Inspector;
use crate::frame::{Bound, Frame, Place};
use crate::{Result, bad_request};
use framelens_inspect::{Laboratory, Timing, Work};
use framelens_query::*;
use framelens_vulkan_api::vk;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Arm, Qualcomm, Imagination, Apple, Broadcom and Vivante.
const TILING_VENDORS: [u32; 6] = [0x13b5, 0x5143, 0x1010, 0x106b, 0x14e4, 0x10001];

impl Frame {
    /// The places before and after some events.
    fn span(&self, range: EventRange) -> Result<[Place; 2]> {
        let [first, last] = [range.first, range.last].map(|number| self.place(EventId { frame: range.frame, number }));
        Ok([first?, self.after(last?)].map(|place| place.max(Place::of(self.first_entry))))
    }

    pub(super) fn working_entry(&self) -> Result<usize> {
        let busiest =
            self.entries.iter().rposition(|entry| matches!(entry.kind, EventKind::Draw | EventKind::Dispatch));
        busiest
            .or(self.entries.len().checked_sub(1))
            .ok_or_else(|| bad_request(format!("frame {} has no events", self.number)))
    }
}

impl Inspector<'_> {
    fn time_spans(&mut self, ranges: &[EventRange]) -> Result<Timing> {
        let frame = self.frame();
        let spans = ranges.iter().map(|&range| frame.span(range)).collect::<Result<Vec<_>>>()?;
        let mut places = spans.concat();
        places.sort_unstable();
        places.dedup();
        // SAFETY: the stage is between queries.
        let (total, times) = self.on_stage(frame.working_entry()?, |stage| unsafe { stage.time(&places) })?;
        let time =
            |place: &Place| places.binary_search(place).ok().and_then(|index| times.get(index)).copied().unwrap_or(0.0);
        Ok(Timing {
            frame: total,
            spans: spans.iter().map(|[start, end]| (time(start), time(end) - time(start))).collect(),
        })
    }

    fn count_work(&mut self) -> Result<Vec<Work>> {
        let frame = self.frame();
        let (device, events) = (frame.entries[frame.working_entry()?].device, self.list_events()?);
        let works = events.iter().filter(|event| matches!(event.kind, EventKind::Draw | EventKind::Dispatch));
        let mut places = works.map(|event| frame.place(event.id)).collect::<Result<Vec<_>>>()?;
        places.retain(|place| place.entry >= frame.first_entry && frame.entries[place.entry].device == device);
        // SAFETY: the stage is between queries.
        let counts = self.on_stage(frame.working_entry()?, |stage| unsafe { stage.count(&places) })?;
        let (mut bound, mut lists, plan) = (Bound::default(), FxHashMap::default(), frame.plan());
        let work = |(place, counts): (Place, Counts)| {
            bound.move_before(&frame, place.entry)?;
            let event = frame.id(place);
            let shaders = if plan.at(event).is_some() {
                bound.point(frame.entries[place.entry].kind).shaders.as_slice()
            } else {
                &[]
            };
            let list =
                || shaders.iter().map(|shader| (shader.id, shader.stage, frame.shader_name(shader.id))).collect();
            Ok(Work {
                event,
                counts,
                shaders: Rc::clone(
                    lists.entry(shaders.iter().map(Rc::as_ptr).collect::<Vec<_>>()).or_insert_with(list),
                ),
            })
        };
        places.into_iter().zip(counts).map(work).collect()
    }

    fn last_picture(&mut self) -> Result<Option<(EventId, Shown)>> {
        let (frame, Some(last)) = (self.frame(), self.list_events()?.last().map(|event| event.id)) else {
            return Ok(None);
        };
        for (index, entry) in frame.entries.iter().enumerate().rev() {
            let target = match entry.kind {
                EventKind::EndPass => {
                    frame.subpass(index).and_then(|(pass, _)| pass.result()).map(|view| view.target())
                }
                kind if kind.is_action() && entry.scopes.pass.is_none() => frame.target(index)?,
                _ => None,
            };
            let is_picture = |id| {
                frame
                    .state
                    .images
                    .get(&id)
                    .is_some_and(|image| image.usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT))
            };
            if let Some(part) = target
                .map(|target| target.subresource)
                .filter(|part| entry.kind == EventKind::Present || is_picture(part.image))
            {
                let part = Part {
                    resource: Some(ResourceId(part.image)),
                    mip: Some(part.level),
                    layer: Some(part.layer),
                    ..Part::default()
                };
                return Ok(frame
                    .choose(Place::of(index), part)?
                    .map(|shown| (last.min(frame.id(Place::of(index))), shown)));
            }
        }
        Ok(None)
    }
}

impl Laboratory for Inspector<'_> {
    fn edits(&self) -> Vec<Edit> {
        self.open.plans.last().map(|(edits, _)| edits.clone()).unwrap_or_default()
    }

    fn set_edits(&mut self, edits: &[Edit]) -> Result<(), Failure> {
        Ok(self.apply_edits(edits)?)
    }

    fn clock(&mut self) -> Result<Clock, Failure> {
        let properties =
            self.on_bare_stage(self.open.frame.working_entry()?, |stage| Ok(stage.gpu.physical.properties))?;
        let architecture = match properties.device_type {
            vk::PhysicalDeviceType::CPU => Architecture::Software,
            _ if TILING_VENDORS.contains(&properties.vendor_id) => Architecture::TileBased,
            _ => Architecture::Immediate,
        };
        Ok(Clock {
            device: properties.device_name.to_string(),
            architecture,
            resolution_ns: properties.limits.timestamp_period.into(),
        })
    }

    fn time(&mut self, spans: &[EventRange]) -> Result<Timing, Failure> {
        Ok(self.time_spans(spans)?)
    }

    fn count(&mut self) -> Result<Vec<Work>, Failure> {
        Ok(self.count_work()?)
    }

    fn counters(&mut self, words: &[String], ranges: &[EventRange]) -> Result<(Vec<Counter>, Vec<Vec<f64>>), Failure> {
        let frame = self.frame();
        let mut spans = ranges
            .iter()
            .zip(0..)
            .map(|(&range, index)| Ok((frame.span(range)?, index)))
            .collect::<Result<Vec<(_, usize)>>>()?;
        spans.sort_unstable();
        let places: Vec<_> = spans.iter().map(|(span, _)| *span).collect();
        // SAFETY: the stage is between queries.
        let (counters, values) =
            self.on_stage(frame.working_entry()?, |stage| unsafe { stage.read_counters(words, &places) })?;
        let mut values: Vec<_> = spans.iter().map(|(_, index)| *index).zip(values).collect();
        values.sort_unstable_by_key(|(index, _)| *index);
        Ok((counters, values.into_iter().map(|(_, values)| values).collect()))
    }

    fn listing(&mut self, id: ShaderId, stage: Option<Stage>, source: &CostSource) -> Result<Listing, Failure> {
        Ok(self.find_listing(id, stage, source)?)
    }

    fn compile(&mut self, id: ShaderId, source: &ShaderSource) -> Result<Compiled, Failure> {
        Ok(self.check_replacement(id, source)?)
    }

    fn picture(&mut self) -> Result<Option<(EventId, Shown)>, Failure> {
        Ok(self.last_picture()?)
    }

    fn progress(&mut self, share: f32) -> Result<(), Failure> {
        self.replies.send(Reply::Progress(share), &[])
    }
}
