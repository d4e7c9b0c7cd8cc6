//! Saves objects as the frame found them.

use super::{Checkpoint, Extent};
use crate::Result;
use crate::executor::{Executor, context_of};
use framelens_gl_api::{Call, Kind, gl};
use framelens_gl_driver::Driver;
use framelens_gl_driver::keyframe::{IndexedTarget, Keyframe, SHADER_BUFFERS};
use framelens_gl_state::{Id, Key, Object, Storage};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Referrers {
    of: FxHashMap<Key, Vec<Key>>,
    /// They had to be described to learn what they refer to.
    described: FxHashMap<Key, Keyframe>,
}

/// Whether only the driver knows what it refers to.
fn holds_others(key: Key, object: &Object) -> bool {
    !key.kind.is_shared() && key.kind != Kind::Query || key.kind == Kind::Texture && object.target == gl::TEXTURE_BUFFER
}

impl Executor {
    /// The object that has a name of the driver's in the current context.
    pub fn recorded_key(&self, kind: Kind, real: u32) -> Key {
        self.key(kind, self.names.recorded(self.key(kind, real)).unwrap_or(0))
    }
}

impl Checkpoint {
    unsafe fn description(&self, executor: &mut Executor, key: Key, extent: Extent) -> Result<Keyframe> {
        let (mut out, before) = (Keyframe::default(), executor.current);
        let here =
            if executor.key(key.kind, key.name) == key { Some(before) } else { context_of(&executor.state, key) };
        let Some((here, context)) = here.zip(context_of(&self.start, key)) else { return Ok(out) };
        executor.make_current(here)?;
        executor.describe(&self.start, context, &mut out, |describer| {
            describer.overwrites = extent == Extent::Parameters || key.kind == Kind::Program;
            match extent {
                Extent::Whole => describer.object(key),
                Extent::Contents => describer.contents(key),
                Extent::Parameters => describer.parameters(key),
            }
        });
        (before != here && executor.state.contexts.contains_key(&before))
            .then(|| executor.make_current(before))
            .transpose()?;
        Ok(out)
    }

    pub(super) unsafe fn save(&mut self, executor: &mut Executor, key: Key, extent: Extent) -> Result {
        if self.saved.contains_key(&(key, extent))
            || self.saved.contains_key(&(key, Extent::Whole)) && extent != Extent::Contents
        {
            return Ok(());
        }
        // What is written through a view or a buffer texture lies in another object, which may be older than it.
        match executor.state.objects.get(&key).filter(|_| extent == Extent::Contents) {
            Some(&Object { storage: Storage::ViewOf(name), .. }) => {
                return self.save(executor, Key { name, ..key }, extent);
            }
            Some(Object { target: gl::TEXTURE_BUFFER, .. }) if key.kind == Kind::Texture => {
                let (driver, target) = (executor.make_current(executor.current)?, gl::TEXTURE_BUFFER);
                let ask = || {
                    Driver::ask(|out| {
                        driver.GetTexLevelParameteriv(target, 0, gl::TEXTURE_BUFFER_DATA_STORE_BINDING, out)
                    })
                };
                let buffer = driver.with_texture(target, executor.real(key.kind, key.name), ask);
                return self.save(executor, executor.recorded_key(Kind::Buffer, buffer as u32), extent);
            }
            _ => {}
        }
        let Some(object) = self.start.objects.get(&key).filter(|_| !self.saved.contains_key(&(key, Extent::Whole)))
        else {
            return Ok(());
        };
        // Deleting a program also frees the deleted shaders that it holds.
        let attached = object.program.iter().flat_map(|program| &program.attached).map(|&name| Key { name, ..key });
        let is_deleted = |key: &Key| {
            self.start
                .objects
                .get(key)
                .and_then(|object| object.shader.as_ref())
                .is_some_and(|shader| shader.is_deleted)
        };
        let mut others: Vec<_> = attached.filter(is_deleted).collect();
        // Its mipmaps may be generated.
        let original = if let Storage::ViewOf(name) = object.storage { Some(Key { name, ..key }) } else { None };
        if extent == Extent::Whole && key.kind.is_shared() && !key.kind.keeps_its_name() {
            others.extend(self.referrers(executor)?.of.remove(&key).into_iter().flatten());
        }
        let described =
            self.referrers.as_mut().filter(|_| extent == Extent::Whole).and_then(|known| known.described.remove(&key));
        let description = described.map_or_else(|| self.description(executor, key, extent), Ok)?;
        executor.warn_of(&description);
        self.saved.insert((key, extent), description);
        if extent == Extent::Whole {
            original.map(|original| self.save(executor, original, Extent::Contents)).transpose()?;
            others.into_iter().try_for_each(|other| self.save(executor, other, extent))?;
        }
        Ok(())
    }

    /// By their names in the current context.
    pub(super) unsafe fn save_all(
        &mut self,
        executor: &mut Executor,
        names: impl IntoIterator<Item = (Kind, u32)>,
        extent: Extent,
    ) -> Result {
        names.into_iter().try_for_each(|(kind, name)| self.save(executor, executor.key(kind, name), extent))
    }

    unsafe fn referrers(&mut self, executor: &mut Executor) -> Result<&mut Referrers> {
        if self.referrers.is_none() {
            let (mut found, mut objects) = (Referrers::default(), self.start.objects.iter().collect::<Vec<_>>());
            objects.sort_unstable_by_key(|(key, _)| **key);
            for (&key, object) in
                objects.into_iter().filter(|(key, _)| !self.saved.contains_key(&(**key, Extent::Whole)))
            {
                let (mut named, context) = (Vec::new(), context_of(&self.start, key).unwrap_or(0));
                let mut follow = |log: &[u8]| {
                    named.extend(Call::all_in(log).flatten().flat_map(|call| call.names().collect::<Vec<_>>()))
                };
                object.list.iter().for_each(|list| follow(&list.calls));
                if holds_others(key, object) {
                    let description = self.description(executor, key, Extent::Whole)?;
                    description.logs().for_each(|(_, log)| follow(log));
                    found.described.insert(key, description);
                }
                named.extend(
                    object.program.iter().flat_map(|program| &program.attached).map(|&shader| (Kind::Program, shader)),
                );
                named.extend(if let Storage::ViewOf(name) = object.storage {
                    Some((Kind::Texture, name))
                } else {
                    None
                });
                named.into_iter().for_each(|(kind, name)| {
                    found.of.entry(self.start.key(context, kind, name)).or_default().push(key)
                });
            }
            self.referrers = Some(found);
        }
        Ok(self.referrers.get_or_insert_default())
    }

    /// All that a context can reach. Linking again is slow, so only the end of a context saves whole programs.
    pub(super) unsafe fn save_everything(&mut self, executor: &mut Executor, context: Id, is_ending: bool) -> Result {
        let reached = self.start.objects.keys().filter(|key| **key == executor.state.key(context, key.kind, key.name));
        let group = executor.state.key(context, Kind::Texture, 0);
        let is_group_kept = is_ending
            && self.start.contexts.keys().any(|&other| {
                other != context
                    && executor.state.contexts.contains_key(&other)
                    && self.start.key(other, Kind::Texture, 0) == group
            });
        for key in reached.filter(|key| !(is_group_kept && key.kind.is_shared())).copied().collect::<Vec<_>>() {
            self.save(
                executor,
                key,
                if key.kind == Kind::Program && !is_ending { Extent::Contents } else { Extent::Whole },
            )?;
        }
        Ok(())
    }

    pub(super) unsafe fn save_targets(&mut self, executor: &mut Executor, driver: &Driver, framebuffer: Key) -> Result {
        if framebuffer.name == 0 || !self.drawn_to.insert(framebuffer) {
            return Ok(());
        }
        let attached = |to, point| {
            let ask =
                |pname| Driver::ask(|out| driver.GetFramebufferAttachmentParameteriv(to, point, pname, out)) as u32;
            let kind = Some(ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)).filter(|&kind| kind != gl::NONE)?;
            Some(executor.recorded_key(Kind::of_identifier(kind), ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)))
        };
        let images: Vec<_> = driver.with_read_framebuffer(executor.real(framebuffer.kind, framebuffer.name), |to| {
            driver.attachment_points().filter_map(|point| attached(to, point)).collect()
        });
        images.into_iter().try_for_each(|image| self.save(executor, image, Extent::Contents))
    }

    pub(super) unsafe fn save_bound_buffers(
        &mut self,
        executor: &mut Executor,
        driver: &Driver,
        &[target, count, ..]: &IndexedTarget,
    ) -> Result {
        (0..driver.unsigned(count)).try_for_each(|index| {
            self.save(
                executor,
                executor.recorded_key(Kind::Buffer, driver.bound_range(target, index).0),
                Extent::Contents,
            )
        })
    }

    /// What the current context's shaders can write to with no further call, and a program that lasts only while in use.
    pub(super) unsafe fn save_what_is_bound(&mut self, executor: &mut Executor) -> Result {
        let driver = executor.make_current(executor.current)?;
        SHADER_BUFFERS[1..].iter().try_for_each(|target| self.save_bound_buffers(executor, &driver, target))?;
        for unit in 0..driver.unsigned(gl::MAX_IMAGE_UNITS) {
            let ask = |pname| Driver::ask(|out| driver.GetIntegeri_v(pname, unit, out)) as u32;
            if ask(gl::IMAGE_BINDING_ACCESS) != gl::READ_ONLY {
                self.save(
                    executor,
                    executor.recorded_key(Kind::Texture, ask(gl::IMAGE_BINDING_NAME)),
                    Extent::Contents,
                )?;
            }
        }
        let program = executor.recorded_key(Kind::Program, driver.unsigned(gl::CURRENT_PROGRAM));
        if self.start.objects.get(&program).is_some_and(Object::is_deleted) {
            self.save(executor, program, Extent::Whole)?;
        }
        driver.drain_errors();
        Ok(())
    }
}
