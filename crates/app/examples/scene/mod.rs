//! `scene.h` for Rust. The library is loaded at run time, so that Cargo builds the examples without it.

use libloading::{Error, Library};

pub struct Scene(Library);

impl Scene {
    pub fn open() -> Result<Self, Error> {
        // SAFETY: the library is our own, and has no initialisers.
        let scene = Self(unsafe { Library::new("libscene.so") }?);
        // SAFETY: the type is that of scene.h.
        unsafe { scene.0.get::<unsafe extern "C" fn()>(b"scene_open")?() };
        Ok(scene)
    }

    pub fn draw(&self, background: u32) -> Result<(), Error> {
        // SAFETY: the type is that of scene.h, and the scene is open.
        unsafe { self.0.get::<unsafe extern "C" fn(u32)>(b"scene_draw")?(background) };
        Ok(())
    }

    pub fn close(self) -> Result<(), Error> {
        // SAFETY: the type is that of scene.h, and the scene is open.
        unsafe { self.0.get::<unsafe extern "C" fn()>(b"scene_close")?() };
        Ok(())
    }
}
