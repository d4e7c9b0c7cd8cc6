//! Turns the state at an event into named facts.

use super::Surveyor;
use super::checksums::of_json;
use crate::Result;
use crate::flow::{descriptor_name, range_of, slices, used_descriptors};
use framelens_layout::Variable;
use framelens_query::*;
use serde_json::{Value, json};

/// A longer array is one fact, unless the event is looked at in detail.
const LONGEST_ARRAY: usize = 8;
/// A larger buffer, and the later layers of a texture, are read only when the event is looked at in detail.
const LARGEST_BUFFER: u64 = 16 << 20;
const MAX_SLICES: usize = 6;
const MAX_ARGUMENTS: usize = 256;

fn plain(kind: FactKind, name: String, value: Value) -> Fact {
    Fact { kind, name, checksum: of_json(&value), value, source: None }
}

fn joined(path: &str, name: &str) -> String {
    if path.is_empty() || name.starts_with('[') { format!("{path}{name}") } else { format!("{path}.{name}") }
}

/// A fact for each plain value or list of them. What names an object or an event is left out.
fn flatten(facts: &mut Vec<Fact>, kind: FactKind, path: String, value: Value) {
    let is_id = |text: &str| text.parse::<u64>().is_ok() || text.parse::<EventId>().is_ok();
    match value {
        Value::String(text) if is_id(&text) => {}
        Value::Object(members) if members.contains_key("id") && members.contains_key("kind") => {}
        Value::Object(members) => {
            members.into_iter().for_each(|(name, member)| flatten(facts, kind, joined(&path, &name), member))
        }
        Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_string()) => {
            (0..).zip(items).for_each(|(place, item)| flatten(facts, kind, format!("{path}[{place}]"), item))
        }
        value => facts.push(plain(kind, path, value)),
    }
}

fn flattened(kind: FactKind, path: &str, value: Value) -> Vec<Fact> {
    let mut facts = Vec::new();
    flatten(&mut facts, kind, path.into(), value);
    facts
}

fn add_variables(facts: &mut Vec<Fact>, path: &str, variables: &[Variable], in_detail: bool) {
    for variable in variables {
        let (name, members) = (joined(path, &variable.name), &variable.members);
        match &variable.value {
            Some(value) => facts.push(plain(FactKind::Uniform, name, value.clone())),
            None if !in_detail && members.len() > LONGEST_ARRAY && members[0].name.starts_with('[') => {
                facts.push(Fact { checksum: of_json(members), ..plain(FactKind::Uniform, name, Value::Null) })
            }
            None => add_variables(facts, &name, members, in_detail),
        }
    }
}

/// Without what cannot matter, and what shows in the mesh.
fn fixed_functions(graphics: &Graphics) -> Graphics {
    let mut own = Graphics { indices: None, attributes: Vec::new(), feedback: Vec::new(), ..graphics.clone() };
    let copy = Equation { source: "one".into(), operation: "add".into(), destination: "zero".into() };
    for blend in own.blends.iter_mut().filter(|blend| !blend.enabled) {
        (blend.colour, blend.alpha) = (copy.clone(), copy.clone());
    }
    if !own.depth.test {
        (own.depth.write, own.depth.compare) = (false, Compare::Always);
    }
    own
}

fn shape_text(image: &BoundImage) -> String {
    let size = |side: u32| (side >> image.mip.min(31)).max(1);
    format!("{}x{} {}", size(image.shape.width), size(image.shape.height), image.format)
}

impl Surveyor<'_> {
    /// An event's bundles, and the checksums of its shaders.
    pub(super) fn gather(&mut self, state: &PipelineState) -> Result<(Vec<u32>, Vec<u64>)> {
        let (event, mut lists, mut shaders) = (&state.event, Vec::new(), Vec::new());
        let targets = state.targets.iter().map(|target| {
            let text = format!("{}, {} samples", shape_text(target), target.shape.samples);
            plain(FactKind::Target, target.slot.clone(), text.trim_end_matches(", 1 samples").into())
        });
        lists.push(targets.collect());
        let mut fixed = None;
        if matches!(event.kind, EventKind::Draw | EventKind::Dispatch) {
            let numbers = event.draw.map_or(json!({"groups": event.groups}), |draw| json!(draw));
            lists.push(flattened(FactKind::Argument, "", numbers));
            shaders = self.add_shaders(state, &mut lists)?;
            if let Some(graphics) = state.graphics.as_ref().filter(|_| event.kind == EventKind::Draw) {
                fixed = self.fixed_bundle(graphics);
                lists.push(self.vertex_facts(event, graphics)?);
            }
        } else {
            let mut arguments = flattened(FactKind::Argument, "", self.checksums.lab.arguments(event.id)?.into());
            arguments.truncate(MAX_ARGUMENTS);
            let mut sources = Vec::new();
            for image in state.inputs.iter().filter(|image| matches!(image.role, Role::Copy | Role::Resolve)) {
                self.add_texture(&mut sources, event.id, &image.slot, image)?;
            }
            lists.extend([arguments, sources]);
        }
        let mut bundles: Vec<_> = lists.into_iter().filter_map(|facts| self.intern(facts)).chain(fixed).collect();
        // Several stages may have the same block.
        let mut seen = std::collections::HashSet::new();
        bundles.retain(|&bundle| seen.insert(bundle));
        Ok((bundles, shaders))
    }

    fn fixed_bundle(&mut self, graphics: &Graphics) -> Option<u32> {
        let own = fixed_functions(graphics);
        if self.last_graphics.as_ref().is_none_or(|(last, _)| *last != own) {
            let bundle = self.intern(flattened(FactKind::State, "", json!(own)))?;
            self.last_graphics = Some((own, bundle));
        }
        self.last_graphics.as_ref().map(|(_, bundle)| *bundle)
    }

    fn vertex_facts(&mut self, event: &Event, graphics: &Graphics) -> Result<Vec<Fact>> {
        let fact = |(name, checksum): &(String, u64)| {
            let own = graphics.attributes.iter().find(|one| one.name.as_ref() == Some(name));
            let format = own.map(|one| one.format.as_str());
            let holder = own.and_then(|one| one.buffer.as_ref()).map(|buffer| buffer.resource.name.as_str());
            let value = holder.zip(format).map(|(holder, format)| format!("{holder} ({format})")).into();
            let checksum = checksum ^ of_json(&format);
            Fact { kind: FactKind::Vertices, name: name.clone(), value, checksum, source: None }
        };
        Ok(self.checksums.mesh(event, graphics)?.iter().map(fact).collect())
    }

    fn add_shaders(&mut self, state: &PipelineState, lists: &mut Vec<Vec<Fact>>) -> Result<Vec<u64>> {
        let (at, in_detail, mut code, mut bound) = (state.event.id, self.in_detail, Vec::new(), Vec::new());
        let mut add_block = |path: &str, variables: &[Variable]| {
            let mut facts = Vec::new();
            add_variables(&mut facts, path, variables, in_detail);
            lists.push(facts);
        };
        for shader in &state.shaders {
            code.push(Fact {
                kind: FactKind::Shader,
                name: word(&shader.stage).replace('_', " "),
                value: shader.name.as_str().into(),
                checksum: self.checksums.shader(shader)?,
                source: Some(FactSource::Shader(shader.id)),
            });
            add_block("", &shader.uniforms);
            add_block("", &shader.push_constants);
            add_block("", &shader.specialization);
        }
        for descriptor in used_descriptors(state) {
            let name = descriptor_name(descriptor);
            add_block(&name, &descriptor.values);
            if let Some(sampler) = &descriptor.sampler {
                flatten(&mut bound, FactKind::Sampler, name.clone(), sampler.settings.clone().into());
            }
            if let Some(image) = descriptor.image.as_ref().filter(|_| !descriptor.writable) {
                self.add_texture(&mut bound, at, &name, image)?;
            }
            if let Some(buffer) = &descriptor.buffer
                && !descriptor.writable
                && descriptor.values.is_empty()
                && (in_detail || buffer.bytes <= LARGEST_BUFFER)
            {
                bound.push(self.contents_fact(at, FactKind::Buffer, name, range_of(buffer))?);
            }
        }
        let checksums = code.iter().map(|fact| fact.checksum).collect();
        lists.extend([code, bound]);
        Ok(checksums)
    }

    fn add_texture(&mut self, facts: &mut Vec<Fact>, at: EventId, name: &str, image: &BoundImage) -> Result<()> {
        let shape = json!(format!("{}, {} mips", shape_text(image), image.mips).trim_end_matches(", 1 mips"));
        facts.push(plain(FactKind::Texture, format!("{name} shape"), shape));
        // What a draw reads while it is also drawn to would have to be read again for every draw.
        let is_target = |(id, one): &(ResourceId, Use)| *id == image.resource.id && one.writes;
        if !self.in_detail && self.checksums.flow.uses_at(at).iter().any(is_target) {
            return Ok(());
        }
        let (mips, most) = if self.in_detail { (image.mips.clamp(1, 32), usize::MAX) } else { (1, MAX_SLICES) };
        let mips = image.mip..image.mip.saturating_add(mips);
        for (words, contents) in mips.flat_map(|mip| slices(image, mip)).take(most) {
            facts.push(self.contents_fact(at, FactKind::Texture, format!("{name}{words}"), contents)?);
        }
        Ok(())
    }

    pub(super) fn contents_fact(&mut self, at: EventId, kind: FactKind, name: String, own: Contents) -> Result<Fact> {
        let checksum = self.checksums.contents(at, own)?.unwrap_or(0);
        let value = self.checksums.flow.named(own.resource()).map(|named| named.name).into();
        Ok(Fact { kind, name, value, checksum, source: Some(FactSource::Contents(own)) })
    }
}
