//! Goes through a frame once, and notes what each event is given and what it writes.
//!
//! Two runs of a program give their objects other ids and put their data at other offsets, so neither is noted: a
//! texture, a mesh or a shader is known by a checksum of its contents.

mod checksums;
mod facts;

use crate::events::tree::parents;
use crate::flow::{self, Flow};
use crate::{Laboratory, Result};
use checksums::{Checksums, of_json};
use framelens_query::*;
use std::collections::{HashMap, HashSet};

const STEPS_BETWEEN_REPORTS: usize = 256;

struct Surveyor<'a> {
    checksums: Checksums<'a>,
    /// Every element of arrays, and every part of textures.
    in_detail: bool,
    survey: Survey,
    bundles: HashMap<(u64, Vec<FactSource>), u32>,
    outputs: HashMap<Vec<Output>, u32>,
    /// Most draws have the fixed functions of the one before.
    last_graphics: Option<(Graphics, u32)>,
}

pub fn of(lab: &mut dyn Laboratory, only: Option<EventId>) -> Result<Survey> {
    let flow = Flow::of(lab)?;
    let mut places = steps(&flow);
    if let Some(at) = only {
        places.retain(|&place| flow.events[place].id == at);
        if places.is_empty() {
            return Err(FailureKind::BadRequest.because(format!("event {at} makes none of the frame's results")));
        }
    }
    if !places.is_empty() {
        // What cannot be read is passed over below, so a machine that cannot replay at all must fail here.
        lab.clock()?;
    }
    let (labels, picture) = (label_checksums(&flow.events), lab.picture()?);
    let mut surveyor = Surveyor {
        checksums: Checksums::new(lab, &flow),
        in_detail: only.is_some(),
        survey: Survey::default(),
        bundles: HashMap::new(),
        outputs: HashMap::new(),
        last_graphics: None,
    };
    for run in flow.runs(&places) {
        for &place in run {
            let (event, done) = (&flow.events[place], surveyor.survey.steps.len());
            if done % STEPS_BETWEEN_REPORTS == 0 {
                surveyor.checksums.lab.progress(done as f32 / places.len() as f32)?;
            }
            let ends_run = run.last() == Some(&place) && event.kind != EventKind::BeginPass && only.is_none();
            surveyor.add_step(event, labels[place], ends_run)?;
        }
    }
    if let Some((id, Shown { resource, mip, layer, aspect, .. })) = picture.filter(|_| only.is_none()) {
        let contents = Contents::Image { resource: resource.id, mip, layer, aspect };
        let result = surveyor.checksums.contents(id, contents)?;
        let outputs = surveyor.intern_outputs(vec![Output { slot: "picture".into(), contents }]);
        let (kind, bundles) = (EventKind::Present, Vec::new());
        surveyor.survey.steps.push(SurveyStep { id, kind, previous: None, identity: 0, bundles, outputs, result });
    }
    Ok(surveyor.survey)
}

/// The places of the events that make the frame's results. An upload counts only if it goes straight to something that
/// is drawn to or shown, or if the frame runs no shader.
fn steps(flow: &Flow) -> Vec<usize> {
    let runs_shaders = |event: &Event| matches!(event.kind, EventKind::Draw | EventKind::Dispatch);
    let only_copies = !flow.events.iter().any(runs_shaders);
    let shown = flow.uses.iter().filter(|(_, one)| one.role.is_attachment() || one.role == Role::Present);
    let targets: HashSet<_> = shown.map(|(id, _)| *id).collect();
    flow.places(|event| {
        let uses = flow.uses_at(event.id);
        let has_image = |writes| uses.iter().any(|(id, one)| one.writes == writes && flow.image(*id).is_some());
        match event.kind {
            EventKind::Draw | EventKind::Dispatch => true,
            EventKind::Present => false,
            _ if only_copies => uses.iter().any(|(_, one)| one.writes),
            EventKind::Copy => {
                has_image(true) && has_image(false) || uses.iter().any(|(id, one)| one.writes && targets.contains(id))
            }
            _ => has_image(true),
        }
    })
}

/// For each event, a checksum of the labels of the groups around it.
fn label_checksums(events: &[Event]) -> Vec<u64> {
    let mut checksums = Vec::with_capacity(events.len());
    for (event, parent) in events.iter().zip(parents(events)) {
        let outer = parent.map_or(0, |parent| checksums[parent]);
        checksums.push(event.label.as_ref().map_or(outer, |label| of_json(&(outer, label))));
    }
    checksums
}

impl Surveyor<'_> {
    fn add_step(&mut self, event: &Event, labels: u64, ends_run: bool) -> Result<()> {
        let (id, kind, flow) = (event.id, event.kind, self.checksums.flow);
        let state = self.checksums.lab.state(id)?;
        let mut outputs = flow::outputs(&state);
        if outputs.is_empty() {
            let written = flow.uses_at(id).iter().filter(|(id, one)| one.writes && flow.image(*id).is_none());
            outputs.extend(written.enumerate().filter_map(|(place, &(resource, _))| {
                let contents = Contents::Buffer { resource, offset: 0, bytes: flow.resources.get(&resource)?.bytes? };
                Some(Output { slot: format!("destination {place}"), contents })
            }));
        }
        let (mut bundles, shaders) = self.gather(&state)?;
        let previous = flow.previous(id);
        if let Some(previous) = previous.filter(|_| self.in_detail) {
            let held = outputs.iter().map(|output| {
                self.contents_fact(previous, FactKind::Target, format!("{} before", output.slot), output.contents)
            });
            let held = held.collect::<Result<_>>()?;
            bundles.extend(self.intern(held));
        }
        let mut result = None;
        if ends_run {
            let each = outputs.iter().map(|output| self.checksums.contents(id, output.contents));
            result = each.collect::<Result<Option<Vec<_>>>>()?.map(|each| of_json(&each));
        }
        let identity = of_json(&(kind, labels, shaders, event.draw.map(|draw| draw.count)));
        let outputs = self.intern_outputs(outputs);
        self.survey.steps.push(SurveyStep { id, kind, previous, identity, bundles, outputs, result });
        Ok(())
    }

    fn intern(&mut self, facts: Vec<Fact>) -> Option<u32> {
        if facts.is_empty() {
            return None;
        }
        let checksum = facts
            .iter()
            .fold(0, |sum: u64, fact| checksums::after(sum.rotate_left(7) ^ fact.checksum, fact.name.as_bytes()));
        let key = (checksum, facts.iter().filter_map(|fact| fact.source).collect());
        Some(*self.bundles.entry(key).or_insert_with(|| {
            self.survey.bundles.push(Bundle { checksum, facts });
            self.survey.bundles.len() as u32 - 1
        }))
    }

    fn intern_outputs(&mut self, outputs: Vec<Output>) -> u32 {
        *self.outputs.entry(outputs).or_insert_with_key(|outputs| {
            self.survey.outputs.push(outputs.clone());
            self.survey.outputs.len() as u32 - 1
        })
    }
}
