//! Edits an open frame, and measures it.

use super::Inspector;
use crate::edit::{Plan, misfits};
use crate::frame::{Bound, Frame, Place, Shader};
use crate::{Result, bad_request, unsupported};
use framelens_inspect::limits::KEPT_PLANS;
use framelens_inspect::{Laboratory, Timing, Work, refusals};
use framelens_query::*;
use framelens_vulkan_api::vk;
use framelens_vulkan_measure::{Code, Program};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Arm, Qualcomm, Imagination, Apple, Broadcom and Vivante.
const TILING_VENDORS: [u32; 6] = [0x13b5, 0x5143, 0x1010, 0x106b, 0x14e4, 0x10001];

/// A listing for each shader of the frame, as some edits left it.
pub struct Listings {
    plan: Rc<Plan>,
    source: CostSource,
    all: Vec<Listing>,
}

impl Frame {
    /// The places before and after some events.
    fn span(&self, range: EventRange) -> Result<[Place; 2]> {
        let [first, last] = [range.first, range.last].map(|number| self.place(EventId { frame: range.frame, number }));
        Ok([first?, self.after(last?)].map(|place| place.max(Place::of(self.first_entry))))
    }

    fn working_entry(&self) -> Result<usize> {
        let busiest =
            self.entries.iter().rposition(|entry| matches!(entry.kind, EventKind::Draw | EventKind::Dispatch));
        busiest
            .or(self.entries.len().checked_sub(1))
            .ok_or_else(|| bad_request(format!("frame {} has no events", self.number)))
    }
}

impl Inspector<'_> {
    pub fn apply_edits(&mut self, edits: &[Edit]) -> Result {
        if self.open.plans.last().map_or(edits.is_empty(), |(current, _)| current == edits) {
            return Ok(());
        }
        let (frame, before) = (self.frame(), self.open.frame.plan());
        let plan = match self.open.plans.iter().position(|(known, _)| known == edits) {
            Some(index) => self.open.plans.remove(index).1,
            None => self.new_plan(edits).inspect_err(|_| frame.set_plan(before))?,
        };
        frame.set_plan(Rc::clone(&plan));
        self.open.plans.push((edits.to_vec(), plan));
        self.open.plans.drain(..self.open.plans.len().saturating_sub(KEPT_PLANS));
        self.open.stage.iter_mut().for_each(|stage| stage.forget_run());
        (self.open.captured, self.open.uniforms) = Default::default();
        self.open.events.take_if(|_| frame.entries.iter().any(|entry| entry.name().contains("Indirect")));
        Ok(())
    }

    fn new_plan(&mut self, edits: &[Edit]) -> Result<Rc<Plan>> {
        let (frame, mut edits) = (self.frame(), edits.to_vec());
        Plan::spell_out(&mut edits, &frame)?;
        let plan = Rc::new(Plan::new(
            edits,
            Some(FrameRange { first: frame.number, last: frame.number }),
            self.tools.compile,
        )?);
        frame.set_plan(Rc::clone(&plan));
        for (set, edited) in if plan.replaces_shaders() { frame.shader_sets()? } else { Vec::new() } {
            set.require_fit(&frame, &edited)?;

            let may_store_elsewhere =
                edited.iter().zip(&set.shaders).any(|(new, old)| !Rc::ptr_eq(new, old) && new.may_store());
            if may_store_elsewhere && !frame.has_unknown_stores.replace(true) {
                self.open.close_stage()?;
            }
        }
        Ok(plan)
    }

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

    fn find_listing(&mut self, id: ShaderId, stage: Option<Stage>, source: &CostSource) -> Result<Listing> {
        let (frame, plan) = (self.frame(), self.open.frame.plan());
        frame.shader_code(ShaderId { stage: stage.or(id.stage), ..id })?;
        if self.open.listings.as_ref().is_none_or(|known| !Rc::ptr_eq(&known.plan, &plan) || known.source != *source) {
            let mut seen = rustc_hash::FxHashSet::default();
            let code = |shader: &Rc<Shader>| Code {
                id: shader.id,
                stage: shader.stage,
                words: shader.code.to_vec(),
                entry_point: shader.entry_point.clone(),
                specialization: shader.specialization.clone(),
            };
            let mut sets = frame.shader_sets()?;
            sets.retain(|(_, edited)| {
                edited.iter().filter(|shader| seen.insert((shader.id, shader.stage))).count() > 0
            });
            let programs: Vec<_> =
                sets.iter().map(|(_, edited)| Program { shaders: edited.iter().map(code).collect() }).collect();
            let (mut name, mut tells, show) = (String::new(), false, self.tools.show);
            if matches!(source, CostSource::Best | CostSource::Driver) {
                let about = |gpu: &framelens_vulkan_driver::Gpu| {
                    (gpu.physical.describe(0).name, gpu.physical.offers("VK_KHR_pipeline_executable_properties"))
                };
                (name, tells) = self.on_bare_stage(frame.working_entry()?, |stage| Ok(about(&stage.gpu)))?;
            }
            let assembly = |code: &Code| {
                let shown =
                    show(code.id, String::new(), code.stage, &code.entry_point, &code.words, ShaderForm::Assembly);
                shown.map_or_else(
                    |failure| failure.message,
                    |shown| shown.files.into_iter().map(|file| file.text).collect(),
                )
            };
            let all = framelens_vulkan_measure::listings(&programs, source, &name, &assembly, tells)?.concat();
            self.open.listings = Some(Listings { plan, source: source.clone(), all });
        }
        let is_wanted =
            |one: &&Listing| one.id.object == id.object && stage.or(id.stage).is_none_or(|stage| stage == one.stage);
        let found = self.open.listings.iter().flat_map(|known| &known.all).find(is_wanted).cloned();
        found.ok_or_else(|| refusals::unused_shader(frame.number, id).into())
    }

    fn check_replacement(&mut self, id: ShaderId, source: &ShaderSource) -> Result<Compiled> {
        let frame = self.frame();
        let (code, entry_points) = frame.shader_code(id)?;
        let sets = frame.shader_sets()?;
        let mut users: Vec<_> = sets
            .iter()
            .filter_map(|(set, edited)| {
                let place = set.shaders.iter().position(|shader| shader.is_named(id))?;
                Some((Rc::clone(&set.shaders[place]), Some((set, edited, place))))
            })
            .collect();
        if users.is_empty() {
            let own = entry_points.into_iter().find(|(_, stage)| id.stage.is_none_or(|wanted| wanted == *stage));
            let (entry_point, stage) =
                own.ok_or_else(|| unsupported(format!("shader {id} has no entry point that can be replaced")))?;
            users.push((Rc::new(Shader::new(id, stage, code, entry_point, Vec::new())), None));
        }
        let (mut diagnostics, mut compiled) = (Vec::<Diagnostic>::new(), FxHashMap::default());
        for (original, set) in users {
            let outcome = compiled.entry(Rc::as_ptr(&original)).or_insert_with(|| {
                original.compiled_from(source, self.tools.compile).map(|(new, warnings)| (Rc::new(new), warnings))
            });
            let mut found = outcome.clone().map_or_else(|errors| errors, |(_, warnings)| warnings);
            if let (Ok((new, _)), Some((set, edited, place))) = (outcome, set) {
                let mut edited = edited.clone();
                edited[place] = Rc::clone(new);
                found.extend(misfits(&frame, set, &edited)?.into_iter().map(|text| Diagnostic {
                    line: None,
                    is_error: true,
                    text,
                }));
            }
            found.retain(|one| !diagnostics.contains(one));
            diagnostics.extend(found);
        }
        Ok(Compiled::new(diagnostics))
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
