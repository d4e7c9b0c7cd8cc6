//! Checksums of images, buffers, meshes and shaders. Each is read once for as long as nothing writes it.

use crate::flow::{Flow, if_readable};
use crate::{Code, Laboratory, Mesh, Result};
use framelens_query::*;
use framelens_texel::Encoding;
use serde::Serialize;
use std::collections::HashMap;
use std::rc::Rc;
use twox_hash::XxHash3_64;

pub fn after(earlier: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes) ^ earlier.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

pub fn of_json(value: &impl Serialize) -> u64 {
    after(0, &serde_json::to_vec(value).unwrap_or_default())
}

/// How many events have written something, and for a buffer how many submits have let the host write it.
type Version = (usize, usize);
/// For each attribute, its name and a checksum of its values in the order of drawing.
pub type MeshChecksums = Rc<[(String, u64)]>;

pub struct Checksums<'a> {
    pub lab: &'a mut dyn Laboratory,
    pub flow: &'a Flow,
    writes: HashMap<ResourceId, Vec<EventId>>,
    submits: Vec<EventId>,
    contents: HashMap<(Contents, Version), Option<u64>>,
    meshes: HashMap<u64, MeshChecksums>,
    shaders: HashMap<(ShaderId, Stage), u64>,
}

impl<'a> Checksums<'a> {
    pub fn new(lab: &'a mut dyn Laboratory, flow: &'a Flow) -> Self {
        let mut writes = HashMap::<_, Vec<_>>::new();
        for (id, one) in flow.uses.iter().filter(|(_, one)| one.writes) {
            writes.entry(*id).or_default().push(one.event);
        }
        let submits =
            flow.events.iter().filter(|event| event.kind == EventKind::Submit).map(|event| event.id).collect();
        let (contents, meshes, shaders) = Default::default();
        Checksums { lab, flow, writes, submits, contents, meshes, shaders }
    }

    fn version(&self, at: EventId, id: ResourceId) -> Version {
        let up_to = |events: &[EventId]| events.partition_point(|&event| event <= at);
        let submits = if self.flow.image(id).is_some() { 0 } else { up_to(&self.submits) };
        (self.writes.get(&id).map_or(0, |events| up_to(events)), submits)
    }

    /// Nothing if they cannot be read.
    pub fn contents(&mut self, at: EventId, contents: Contents) -> Result<Option<u64>> {
        let key = (contents, self.version(at, contents.resource()));
        if let Some(&known) = self.contents.get(&key) {
            return Ok(known);
        }
        let bytes = if_readable(self.read(at, contents))?;
        Ok(*self.contents.entry(key).or_insert(bytes.map(|bytes| after(0, &bytes))))
    }

    fn read(&mut self, at: EventId, contents: Contents) -> Result<Vec<u8>> {
        if let Contents::Buffer { resource, offset, bytes } = contents {
            return self.lab.buffer(at, resource, offset..offset.saturating_add(bytes));
        }
        let shown = self.lab.choose(at, contents.part().unwrap_or_default())?;
        let shown = shown.ok_or_else(|| FailureKind::BadRequest.because("it is no image"))?;
        let mut surface = self.lab.image(at, &shown)?;
        // The bits that no channel has, such as those beside 24 bits of depth, may hold anything.
        if let Encoding::Texels(format) = &surface.encoding
            && let [only] = format.components[..]
            && (only.offset, only.bits, format.bytes) == (0, 24, 4)
        {
            surface.bytes.iter_mut().skip(3).step_by(4).for_each(|byte| *byte = 0);
        }
        Ok(surface.bytes)
    }

    pub fn shader(&mut self, shader: &BoundShader) -> Result<u64> {
        if let Some(&known) = self.shaders.get(&(shader.id, shader.stage)) {
            return Ok(known);
        }
        let bytes = match if_readable(self.lab.shader(shader.id, Some(shader.stage)))?.map(|found| found.code) {
            Some(Code::Spirv(words)) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Some(Code::Glsl(text) | Code::ArbAssembly(text)) => text.as_bytes().to_vec(),
            Some(Code::DriverBinary) | None => Vec::new(),
        };
        Ok(*self.shaders.entry((shader.id, shader.stage)).or_insert(after(of_json(&shader.entry_point), &bytes)))
    }

    /// Of the draw's first instance, and of what its other instances read.
    pub fn mesh(&mut self, event: &Event, graphics: &Graphics) -> Result<MeshChecksums> {
        let Some(draw) = event.draw.filter(|draw| draw.indexed || !graphics.attributes.is_empty()) else {
            return Ok(Rc::default());
        };
        let indices = draw.indexed.then_some(graphics.indices.as_ref());
        let buffers = graphics.attributes.iter().map(|one| one.buffer.as_ref()).chain(indices);
        // What lies in no buffer may be new at every draw.
        let versions: Option<Vec<_>> =
            buffers.map(|buffer| Some(self.version(event.id, buffer?.resource.id))).collect();
        let key = versions.map(|versions| of_json(&(versions, draw, &graphics.attributes, indices)));
        if let Some(known) = key.and_then(|key| self.meshes.get(&key)) {
            return Ok(Rc::clone(known));
        }
        let mesh = if_readable(self.lab.mesh(event.id, MeshStage::Input, 0))?;
        let mut each = mesh.map_or(Vec::new(), |mesh| of_attributes(&mesh, draw, graphics));
        for one in graphics.attributes.iter().filter(|one| draw.instances > 1 && one.name.is_some()) {
            let Some((buffer, divisor)) = one.buffer.as_ref().zip(one.divisor.filter(|&divisor| divisor > 0)) else {
                continue;
            };
            let name = format!("instances in binding {}", one.binding);
            let skipped = (u64::from(draw.first_instance) * u64::from(one.stride)).min(buffer.bytes);
            let bytes =
                (u64::from(draw.instances.div_ceil(divisor)) * u64::from(one.stride)).min(buffer.bytes - skipped);
            let range = Contents::Buffer { resource: buffer.resource.id, offset: buffer.offset + skipped, bytes };
            if !each.iter().any(|(known, _)| *known == name) {
                each.push((name, self.contents(event.id, range)?.unwrap_or(0)));
            }
        }
        let each = MeshChecksums::from(each);
        self.meshes.extend(key.map(|key| (key, Rc::clone(&each))));
        Ok(each)
    }
}

fn of_attributes(mesh: &Mesh, draw: Draw, graphics: &Graphics) -> Vec<(String, u64)> {
    let is_read = |name: &String| graphics.attributes.iter().any(|one| one.name.as_ref() == Some(name));
    let knows_reads = mesh.attributes.iter().any(|member| is_read(&member.name));
    let read = mesh.attributes.iter().filter(|member| !knows_reads || is_read(&member.name));
    let each = read.enumerate().map(|(place, member)| {
        let (start, mut values) = (member.offset as usize, Vec::new());
        let range = start..start + member.ty.size() as usize;
        for record in mesh.records.chunks(mesh.stride.max(1) as usize) {
            values.extend_from_slice(record.get(range.clone()).unwrap_or_default());
        }
        (if member.name.is_empty() { format!("attribute {place}") } else { member.name.clone() }, after(0, &values))
    });
    // With attributes, the indices show in the order of the values.
    let indices = (draw.indexed && mesh.attributes.is_empty()).then(|| ("indices".into(), of_json(&mesh.indices)));
    each.chain(indices).collect()
}
