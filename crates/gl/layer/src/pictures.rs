//! The checksum of each frame's picture. A GPU copies it into a buffer of ours, which is read some frames later.

use crate::context::{self, Context};
use framelens_file::{Head, checksum};
use framelens_gl_api::{call, gl};
use framelens_gl_driver::PictureShape;
use framelens_gl_driver::pixels::PACK;
use framelens_texel::TexelFormat;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Once;

const MAX_IN_FLIGHT: usize = 2;

#[derive(Default)]
pub struct Pictures {
    /// Whether to read through buffers. A software driver has nothing to gain from them.
    uses_buffers: Option<bool>,
    in_flight: VecDeque<(u64, PictureShape, u32)>,
    /// Each with its size.
    spare: Vec<(u32, usize)>,
    texels: Vec<u8>,
    /// The format of the last picture, by its type.
    format: RefCell<Option<(u32, TexelFormat)>>,
}

/// It was registered after the driver's own handlers, and so runs before them.
extern "C" fn collect_at_exit() {
    // SAFETY: the window system says that the context is still current.
    context::with_current(|context| unsafe {
        context
            .filter(|context| context.is_at_rest() && context.surfaces.is_still_current())
            .into_iter()
            .for_each(|context| context.collect_pictures(0));
    });
}

impl Context {
    /// Of the drawable that is about to be presented.
    pub unsafe fn take_picture_of_window(&mut self) {
        self.last_target = Some(0);
        self.take_picture_of_last_target();
    }

    /// Whether a flush shows what has been drawn, as it does in a window with no back buffer.
    pub fn flush_presents(&self) -> bool {
        self.last_target == Some(0)
            && self.surfaces.draw.is_some_and(|draw| draw.native != 0 && !draw.described.config.double_buffered)
    }

    /// A run in which no frame ends is one frame, whose last target must be read while it is still there.
    pub unsafe fn take_picture_of_only_frame(&mut self) {
        // A window may have been destroyed behind the driver's back.
        let is_safe = self.last_target != Some(0) || self.surfaces.draw.is_some_and(|draw| draw.native == 0);
        if is_safe && self.session.record(|recorder| Ok(recorder.stream.frames())) == Some(0) {
            self.take_picture_of_last_target();
        }
    }

    pub unsafe fn take_picture_of_last_target(&mut self) {
        let Some(framebuffer) = self.last_target.take().filter(|_| self.is_at_rest() && self.keeps_calls()) else {
            return;
        };
        let shape = match framebuffer {
            0 => self.surfaces.read_as_drawn().map(|window| self.driver.window_picture(&window)),
            _ => self.driver.quietly(|| self.driver.picture_of(framebuffer, |name| self.texture_target(name))),
        };
        let Some(shape @ PictureShape { width, height, format, kind }) = shape.filter(|shape| shape.bytes() > 0) else {
            return;
        };
        let serial = self.session.record(|recorder| {
            recorder.pictures_taken += 1;
            Ok(recorder.pictures_taken)
        });
        let serial = serial.unwrap_or(0);
        self.add(&call!(AddedPicture(serial, framebuffer, width, height, format, kind)));
        self.flush();
        if self.session.settings.checksums {
            self.read(serial, framebuffer, shape);
        }
    }

    unsafe fn read(&mut self, serial: u64, framebuffer: u32, shape: PictureShape) {
        let (driver, pictures) = (&self.driver, &mut self.pictures);
        if !*pictures.uses_buffers.get_or_insert_with(|| driver.has(30, 30, &[]) && !driver.is_software()) {
            pictures.texels.resize(shape.bytes(), 0);
            driver.quietly(|| driver.read_picture(framebuffer, shape, 0, pictures.texels.as_mut_ptr().cast()));
            return self.report(serial, shape, &self.pictures.texels);
        }
        static AT_EXIT: Once = Once::new();
        AT_EXIT.call_once(|| _ = libc::atexit(collect_at_exit));
        let (mut buffer, bytes) = pictures.spare.pop().filter(|spare| self.owns(spare.0)).unwrap_or_default();
        driver.quietly(|| {
            (buffer == 0).then(|| driver.GenBuffers(1, &mut buffer));
            if bytes != shape.bytes() {
                let before = driver.unsigned(PACK.binding);
                driver.BindBuffer(PACK.buffer, buffer);
                driver.BufferData(PACK.buffer, shape.bytes() as isize, std::ptr::null(), gl::STREAM_READ);
                driver.BindBuffer(PACK.buffer, before);
            }
            driver.read_picture(framebuffer, shape, buffer, std::ptr::null_mut());
        });
        self.pictures.in_flight.push_back((serial, shape, buffer));
        self.collect_pictures(MAX_IN_FLIGHT);
    }

    /// A program may bind any name without asking for it, and the buffer is then its own.
    fn owns(&self, buffer: u32) -> bool {
        let key = self.buffer_key(buffer);
        self.session.record(|recorder| Ok(recorder.state.objects.contains_key(&key))) == Some(false)
    }

    fn report(&self, picture: u64, shape: PictureShape, texels: &[u8]) {
        let mut known = self.pictures.format.borrow_mut();
        known.take_if(|(kind, _)| *kind != shape.kind);
        let (_, format) = known.get_or_insert_with(|| (shape.kind, shape.texels()));
        let (head, signature) =
            (Head::Checksum { picture, value: checksum(texels) }, format.signature(shape.width, shape.height, texels));
        self.session.record(|recorder| {
            recorder.stream.append(&head, &signature);
            Ok(())
        });
    }

    /// Waits until no more than `in_flight` pictures lack their checksums.
    pub unsafe fn collect_pictures(&mut self, in_flight: usize) {
        while self.pictures.in_flight.len() > in_flight && !self.in_primitive {
            let Some((serial, shape, buffer)) = self.pictures.in_flight.pop_front() else { return };
            if !self.owns(buffer) {
                continue;
            }
            let driver = &self.driver;
            driver.quietly(|| {
                let before = driver.unsigned(PACK.binding);
                driver.BindBuffer(PACK.buffer, buffer);
                if let Some(start) = driver
                    .MapBufferRange(PACK.buffer, 0, shape.bytes() as isize, gl::MAP_READ_BIT)
                    .cast::<u8>()
                    .as_ref()
                {
                    self.report(serial, shape, std::slice::from_raw_parts(start, shape.bytes()));
                    driver.UnmapBuffer(PACK.buffer);
                }
                driver.BindBuffer(PACK.buffer, before);
            });
            self.pictures.spare.push((buffer, shape.bytes()));
        }
    }
}
