//! The driver's names and uniform locations for the program's.

use framelens_gl_api::added::Interface;
use framelens_gl_api::{Kind, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Key;
use rustc_hash::FxHashMap;
use std::ffi::CString;

#[derive(Default)]
pub struct Names {
    real: FxHashMap<Key, u32>,
    /// Keyed by the driver's names.
    recorded: FxHashMap<Key, u32>,
    /// Only for programs in which something has moved.
    places: FxHashMap<Key, Places>,
}

/// Where the driver has a program's uniforms and blocks, by where the capture has them.
struct Places {
    locations: FxHashMap<i32, i32>,
    blocks: [Vec<u32>; 2],
}

impl Names {
    #[inline]
    pub fn real(&self, key: Key) -> Option<u32> {
        if key.kind.keeps_its_name() { Some(key.name) } else { self.real.get(&key).copied() }
    }

    /// `real` has the driver's name.
    pub fn recorded(&self, real: Key) -> Option<u32> {
        if real.kind.keeps_its_name() { Some(real.name) } else { self.recorded.get(&real).copied() }
    }

    pub fn insert(&mut self, key: Key, real: u32) {
        self.remove(key);
        // The driver may have freed a deleted program's name at any time since.
        if let Some(name) = self.recorded.insert(Key { name: real, ..key }, key.name) {
            self.real.remove(&Key { name, ..key });
        }
        self.real.insert(key, real);
    }

    pub fn remove(&mut self, key: Key) {
        self.places.remove(&key);
        if let Some(name) = self.real.remove(&key) {
            self.recorded.remove(&Key { name, ..key });
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&Key) -> bool) {
        self.real.retain(|key, _| keep(key));
        self.recorded.retain(|key, _| keep(key));
        self.places.retain(|key, _| keep(key));
    }

    /// Whether any program's uniforms are not where the capture has them.
    #[inline]
    pub fn any_moved(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn location(&self, program: Key, recorded: i32) -> i32 {
        self.places.get(&program).map_or(recorded, |places| places.locations.get(&recorded).copied().unwrap_or(-1))
    }

    pub fn block(&self, program: Key, is_storage: bool, recorded: u32) -> u32 {
        let moved = |places: &Places| places.blocks[usize::from(is_storage)].get(recorded as usize).copied();
        self.places.get(&program).and_then(moved).unwrap_or(recorded)
    }

    /// Finds a recorded interface in the driver's program that `key` now stands for.
    pub unsafe fn locate(&mut self, driver: &Driver, key: Key, interface: &Interface) {
        let program = self.real(key).unwrap_or(0);
        // SPIR-V need not name things, and states their places itself.
        let named =
            |name: &str| CString::new(name).ok().filter(|name| !name.is_empty() && !name.as_bytes().starts_with(b"["));
        let mut locations = FxHashMap::default();
        for uniform in &interface.uniforms {
            for (index, &recorded) in uniform.locations.iter().enumerate().filter(|(_, recorded)| **recorded >= 0) {
                let name = named(&uniform.element_name(index));
                locations
                    .insert(recorded, name.map_or(recorded, |name| driver.GetUniformLocation(program, name.as_ptr())));
            }
        }
        let indices = |names: &[String], find: &dyn Fn(&CString) -> u32| -> Vec<u32> {
            names.iter().zip(0..).map(|(name, recorded)| named(name).map_or(recorded, |name| find(&name))).collect()
        };
        let blocks = [
            indices(&interface.uniform_blocks, &|name| driver.GetUniformBlockIndex(program, name.as_ptr())),
            indices(&interface.storage_blocks, &|name| {
                driver.GetProgramResourceIndex(program, gl::SHADER_STORAGE_BLOCK, name.as_ptr())
            }),
        ];
        self.places.remove(&key);
        if locations.iter().any(|(recorded, real)| recorded != real)
            || blocks.iter().any(|list| !list.iter().copied().eq(0..list.len() as u32))
        {
            self.places.insert(key, Places { locations, blocks });
        }
    }

    /// Reserves a name for one that the program chose itself, where its context allows that.
    pub(super) unsafe fn adopt(&mut self, driver: &Driver, key: Key) -> Option<u32> {
        let mut real = 0;
        match key.kind {
            _ if !driver.compatibility && !driver.es && driver.version > 30 => return None,
            Kind::Texture => driver.GenTextures(1, &mut real),
            Kind::Buffer => driver.GenBuffers(1, &mut real),
            Kind::Framebuffer => driver.GenFramebuffers(1, &mut real),
            Kind::Renderbuffer => driver.GenRenderbuffers(1, &mut real),
            Kind::Query if !driver.es => driver.GenQueries(1, &mut real),
            _ => return None,
        }
        (real != 0).then(|| self.insert(key, real)).map(|()| real)
    }
}
