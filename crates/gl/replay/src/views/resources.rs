//! Objects: their settings, and the events that use them.

use super::Inspector;
use super::state::{known, sampler_settings, texture_settings};
use crate::Result;
use crate::frame::{Frame, Loss, default_texture};
use crate::stage::{Stage, Survey};
use framelens_gl_api::{Call, Kind, enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Key;
use framelens_inspect::UseCount;
use framelens_query::{EventId, Resource, ResourceDetails, ResourceId, Role, Use};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

impl Frame {
    fn resource(&self, survey: &Survey, key: Key, [reads, writes]: [u64; 2]) -> Resource {
        let contents = survey.contents.get(&key);
        let outside = if default_texture(key).is_some() { "the context" } else { "the window system" };
        Resource {
            named: self.named(key),
            bytes: contents.map(|(bytes, _)| *bytes),
            image: contents.and_then(|(_, shape)| shape.clone()),
            made_by: self.objects.get(&key).map_or(outside, |object| object.made_by.name()).into(),
            reads,
            writes,
        }
    }

    /// The shaders that a program was linked from.
    fn shaders_of(&self, program: Key) -> impl Iterator<Item = Key> {
        let linked = self.objects.get(&program).and_then(|object| object.program.as_ref()?.linked.as_ref());
        let keys = linked
            .into_iter()
            .flat_map(|linked| &linked.stages)
            .map(move |stage| Key { name: stage.shader, ..program });
        keys.filter(|key| self.objects.get(key).is_some_and(|object| object.shader.is_some()))
    }
}

/// How many events read and write each object.
fn tallies(survey: &Survey) -> FxHashMap<Key, [u64; 2]> {
    let mut all: FxHashMap<Key, UseCount> = FxHashMap::default();
    for &(entry, key, _, writes) in &survey.uses {
        all.entry(key).or_default().add(entry as usize, 1, writes);
    }
    all.into_iter().map(|(key, count)| (key, count.totals)).collect()
}

impl Stage {
    /// Stops at the last position at which an object exists.
    pub(super) unsafe fn seek_last(&mut self, key: Key) -> Result {
        self.seek(self.frame.last_seen.get(&key).copied().unwrap_or(self.frame.steps.len()))
    }

    /// What the driver says of an object, and the objects that it holds.
    unsafe fn settings(&mut self, driver: &Driver, key: Key, real: u32) -> Result<(Map<String, Value>, Vec<Key>)> {
        let target = default_texture(key).or(self.frame.objects.get(&key).map(|object| object.target)).unwrap_or(0);
        let (mut settings, mut held) = (Map::new(), Vec::new());
        settings.extend((target != 0).then(|| ("target".into(), enum_name("", target).into())));
        match key.kind {
            Kind::Texture if target != 0 => {
                settings.extend(driver.with_texture(target, real, || texture_settings(driver, target, None)))
            }
            Kind::Sampler => settings.extend(sampler_settings(driver, real)),
            Kind::Buffer if driver.IsBuffer(real) != 0 => {
                let names = [(gl::BUFFER_USAGE, 0), (gl::BUFFER_IMMUTABLE_STORAGE, 1)];
                settings.extend(known(driver, &names, |pname, out| *out = driver.buffer_parameter(real, pname) as f32))
            }
            Kind::Framebuffer if driver.IsFramebuffer(real) != 0 => driver.with_read_framebuffer(real, |target| {
                let colours = (0..driver.unsigned(gl::MAX_COLOR_ATTACHMENTS).clamp(1, 32))
                    .map(|slot| gl::COLOR_ATTACHMENT0 + slot);
                for point in colours.chain([gl::DEPTH_ATTACHMENT, gl::STENCIL_ATTACHMENT]) {
                    let Some(part) = self.attached(driver, target, point) else { continue };
                    settings.insert(enum_name("FramebufferAttachment", point), part.key.id().to_string().into());
                    held.extend((!held.contains(&part.key)).then_some(part.key));
                }
            }),
            _ => {}
        }
        Ok((settings, held))
    }
}

impl Inspector<'_> {
    pub(super) fn list_uses(&mut self) -> Result<Vec<(ResourceId, Use)>> {
        let (frame, survey) = (self.frame(), self.survey()?);
        let of_contents =
            survey.uses.iter().filter(|&&(_, key, role, _)| role != Role::Bound && survey.contents.contains_key(&key));
        Ok(of_contents
            .map(|&(entry, key, role, writes)| {
                (ResourceId(key.id()), Use { event: frame.id(entry as usize), role, writes })
            })
            .collect())
    }

    pub(super) fn list_losses(&mut self) -> Result<Vec<(Option<EventId>, ResourceId)>> {
        let (frame, survey, mut all) = (self.frame(), self.survey()?, Vec::new());
        let is_one_slice = |key: &&Key| {
            let shape = survey.contents.get(key).and_then(|(_, shape)| shape.as_ref());
            shape.is_some_and(|shape| (shape.mips, shape.layers, shape.depth) == (1, 1, 1))
        };
        for (entry, loss) in &frame.losses {
            let keys = match loss {
                Loss::Allocated(key) => vec![key],
                Loss::Invalidated(keys) => keys.iter().filter(is_one_slice).collect(),
            };
            all.extend(keys.into_iter().map(|key| (entry.map(|entry| frame.id(entry)), ResourceId(key.id()))));
        }
        Ok(all)
    }

    pub(super) fn list_resources(&mut self) -> Result<Vec<Resource>> {
        let (frame, survey) = (self.frame(), self.survey()?);
        let tallies = tallies(&survey);
        // Names that are only reserved for lists may be very many, and deleted programs are remembered.
        let is_listed = |(key, object): &(&Key, &framelens_gl_state::Object)| {
            let is_deleted = object.shader.as_ref().is_some_and(|it| it.is_deleted)
                || object.program.as_ref().is_some_and(|it| it.is_deleted);
            tallies.contains_key(key) || !is_deleted && (key.kind != Kind::List || object.list.is_some())
        };
        let mut keys: Vec<Key> =
            frame.objects.iter().filter(is_listed).map(|(key, _)| key).chain(survey.contents.keys()).copied().collect();
        keys.sort_unstable_by_key(|key| key.id());
        keys.dedup();
        Ok(keys
            .into_iter()
            .map(|key| frame.resource(&survey, key, tallies.get(&key).copied().unwrap_or_default()))
            .collect())
    }

    pub(super) fn describe_resource(&mut self, id: ResourceId) -> Result<ResourceDetails> {
        let (frame, key) = (self.frame(), self.open.frame.key(id)?);
        let (survey, object) = (self.survey()?, frame.objects.get(&key));
        let mut arguments = Map::from_iter(object.map(|_| ("name".into(), key.name.into())));
        // SAFETY: the stage is between queries.
        let found = self.on_stage(|stage| unsafe {
            stage.seek_last(key)?;
            stage.with_object(key, |stage, driver, real| stage.settings(driver, key, real))?.transpose()
        });
        let (settings, mut related) = found?.unwrap_or_default();
        arguments.extend(settings);
        arguments.extend(
            object
                .and_then(|it| it.shader.as_ref())
                .map(|shader| ("type".into(), enum_name("ShaderType", shader.stage).into())),
        );
        arguments.extend(
            object
                .and_then(|it| it.list.as_ref())
                .map(|list| ("calls".into(), Call::all_in(&list.calls).count().into())),
        );
        related.extend(frame.shaders_of(key));
        let mut programs: Vec<_> = frame
            .objects
            .keys()
            .copied()
            .filter(|&other| frame.shaders_of(other).any(|shader| shader == key))
            .collect();
        programs.sort_unstable();
        let own = survey.uses.iter().filter(|one| one.1 == key);
        Ok(ResourceDetails {
            resource: frame.resource(&survey, key, tallies(&survey).get(&key).copied().unwrap_or_default()),
            arguments,
            related: related.into_iter().chain(programs).map(|key| frame.named(key)).collect(),
            uses: own.map(|&(entry, _, role, writes)| Use { event: frame.id(entry as usize), role, writes }).collect(),
        })
    }
}
