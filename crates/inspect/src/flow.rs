//! What a frame's events read and write, and the runs of events that write the same things.

use crate::{Engine, Result};
use framelens_query::*;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Of one binding. More than that is an array of which a draw uses little.
const MAX_LAYERS: u32 = 256;

pub struct Flow {
    pub events: Rc<[Event]>,
    /// In the order of events, without barriers.
    pub uses: Vec<(ResourceId, Use)>,
    pub resources: HashMap<ResourceId, Resource>,
}

/// For what may not be there to read, such as a transient image or one that nothing has used yet.
pub fn if_readable<T>(reading: Result<T>) -> Result<Option<T>> {
    match reading {
        Err(Failure { kind: FailureKind::BadRequest | FailureKind::Unsupported, .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// Each layer and aspect of one mip of a binding, with the words that tell it from the first.
pub fn slices(image: &BoundImage, mip: u32) -> impl Iterator<Item = (String, Contents)> {
    let layers = if image.shape.depth > 1 { image.layers >> (mip - image.mip).min(31) } else { image.layers };
    (0..layers.clamp(1, MAX_LAYERS)).flat_map(move |offset| {
        image.shape.aspects.iter().enumerate().map(move |(place, &aspect)| {
            let (resource, layer) = (image.resource.id, image.layer.saturating_add(offset));
            let words = [
                (mip > image.mip).then(|| format!(" mip {mip}")),
                (offset > 0).then(|| format!(" layer {layer}")),
                (place > 0).then(|| format!(" {}", word(&aspect))),
            ];
            (words.into_iter().flatten().collect(), Contents::Image { resource, mip, layer, aspect })
        })
    })
}

/// The shader's name for it, or else its numbers.
pub fn descriptor_name(descriptor: &Descriptor) -> String {
    let Descriptor { set, binding, element, name, .. } = descriptor;
    let set = set.map_or(String::new(), |set| format!("set {set} "));
    let name = if name.is_empty() { format!("{set}binding {binding}") } else { name.clone() };
    element.map_or(name.clone(), |element| format!("{name}[{element}]"))
}

pub fn used_descriptors(state: &PipelineState) -> impl Iterator<Item = &Descriptor> {
    state.shaders.iter().flat_map(|shader| &shader.descriptors).filter(|one| one.used)
}

pub fn range_of(buffer: &BoundBuffer) -> Contents {
    Contents::Buffer { resource: buffer.resource.id, offset: buffer.offset, bytes: buffer.bytes }
}

/// What an event may write. The draws of a pass all have its attachments, whatever their masks.
pub fn outputs(state: &PipelineState) -> Vec<Output> {
    let (kind, mut outputs) = (state.event.kind, Vec::<Output>::new());
    let runs_shaders = matches!(kind, EventKind::Draw | EventKind::Dispatch);
    let is_written = |target: &&BoundImage| match kind {
        EventKind::EndPass | EventKind::NextSubpass => target.role == Role::Resolve,
        EventKind::BeginPass | EventKind::Draw | EventKind::Clear => target.role != Role::Resolve,
        _ => true,
    };
    let images = state.targets.iter().filter(is_written).flat_map(|target| {
        slices(target, target.mip).map(|(words, contents)| (format!("{}{words}", target.slot), contents))
    });
    let stored = used_descriptors(state).filter(|one| runs_shaders && one.writable);
    let stored = stored.filter_map(|one| Some((descriptor_name(one), range_of(one.buffer.as_ref()?))));
    let feedback = state.graphics.iter().filter(|_| kind == EventKind::Draw).flat_map(|graphics| &graphics.feedback);
    let feedback = feedback.enumerate().map(|(place, buffer)| (format!("feedback {place}"), range_of(buffer)));
    let (mut seen, mut slots) = (std::collections::HashSet::new(), HashMap::new());
    for (slot, contents) in images.chain(stored).chain(feedback).filter(|(_, contents)| seen.insert(*contents)) {
        let repeats = *slots.entry(slot.clone()).and_modify(|count| *count += 1).or_insert(0);
        outputs.push(Output { slot: if repeats > 0 { format!("{slot} ({repeats})") } else { slot }, contents });
    }
    outputs
}

impl Flow {
    pub fn of(engine: &mut dyn Engine) -> Result<Flow> {
        let mut uses = engine.uses()?;
        uses.retain(|(_, one)| !matches!(one.role, Role::Barrier | Role::Bound));
        let resources = engine.resources()?.into_iter().map(|resource| (resource.named.id, resource)).collect();
        Ok(Flow { events: engine.events()?, uses, resources })
    }

    pub fn uses_at(&self, at: EventId) -> &[(ResourceId, Use)] {
        let rest = &self.uses[self.uses.partition_point(|(_, one)| one.event < at)..];
        &rest[..rest.partition_point(|(_, one)| one.event == at)]
    }

    pub fn image(&self, id: ResourceId) -> Option<&ImageShape> {
        self.resources.get(&id)?.image.as_ref()
    }

    pub fn named(&self, id: ResourceId) -> Option<Named> {
        self.resources.get(&id).map(|resource| resource.named.clone())
    }

    pub fn previous(&self, at: EventId) -> Option<EventId> {
        self.events[..self.events.partition_point(|event| event.id < at)].last().map(|event| event.id)
    }

    fn written_at(&self, at: EventId) -> BTreeSet<ResourceId> {
        self.uses_at(at).iter().filter(|(_, one)| one.writes || one.role.is_attachment()).map(|(id, _)| *id).collect()
    }

    /// Splits some events, given by their places, wherever a pass ends or they write other things.
    pub fn runs<'a>(&self, places: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
        places.chunk_by(move |&one, &next| {
            let ends_pass = |event: &Event| matches!(event.kind, EventKind::BeginPass | EventKind::EndPass);
            !self.events[one + 1..=next].iter().any(ends_pass)
                && self.written_at(self.events[one].id) == self.written_at(self.events[next].id)
        })
    }

    pub fn places(&self, is_wanted: impl Fn(&Event) -> bool) -> Vec<usize> {
        (0..self.events.len()).filter(|&place| is_wanted(&self.events[place])).collect()
    }
}
