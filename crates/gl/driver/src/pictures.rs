//! Reads a frame's picture, in the same way in the program and in a replay.

use crate::Driver;
use crate::pixels::{PACK, pixel_bytes};
use framelens_gl_api::added::{Config, Drawable};
use framelens_gl_api::{enum_name, gl};
use framelens_texel::{Channel, Component, Numeric, TexelFormat};
use std::ffi::c_void;

/// How a picture is read. Its rows come from the bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureShape {
    pub width: u32,
    pub height: u32,
    pub format: u32,
    pub kind: u32,
}

impl PictureShape {
    pub fn bytes(&self) -> usize {
        (self.width as usize * self.height as usize).saturating_mul(pixel_bytes(self.format, self.kind))
    }

    pub fn texels(&self) -> TexelFormat {
        use Channel::*;
        let (bits, numeric) = match self.kind {
            gl::FLOAT => (32, Numeric::Float),
            gl::INT => (32, Numeric::Sint),
            gl::UNSIGNED_INT => (32, Numeric::Uint),
            _ => (8, Numeric::Unorm),
        };
        TexelFormat {
            name: format!("{} {}", enum_name("PixelFormat", self.format), enum_name("PixelType", self.kind)),
            bytes: bits / 2,
            components: [Red, Green, Blue, Alpha]
                .into_iter()
                .zip(0..)
                .map(|(channel, place)| Component { channel, offset: place * bits, bits, numeric })
                .collect(),
        }
    }
}

impl Driver {
    /// A format and a type that every driver can read colour of this component type as.
    fn picture_shape(&self, [width, height]: [u32; 2], component_type: u32) -> PictureShape {
        let (format, kind) = match component_type {
            gl::INT | gl::UNSIGNED_INT => (gl::RGBA_INTEGER, component_type),
            gl::FLOAT => (gl::RGBA, gl::FLOAT),
            _ => (gl::RGBA, gl::UNSIGNED_BYTE),
        };
        PictureShape { width, height, format, kind }
    }

    pub fn window_picture(&self, window: &Drawable) -> PictureShape {
        self.picture_shape([window.width, window.height], if window.config.float { gl::FLOAT } else { gl::NONE })
    }

    /// Nothing if a framebuffer object has no first colour attachment that can be read.
    pub unsafe fn picture_of(&self, framebuffer: u32, target_of: impl Fn(u32) -> u32) -> Option<PictureShape> {
        (self.IsFramebuffer(framebuffer) != 0).then_some(())?;
        self.with_read_framebuffer(framebuffer, |target| {
            let attached = self.attached(target, gl::COLOR_ATTACHMENT0, target_of)?;
            let pname = gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE;
            let component =
                Driver::ask(|out| self.GetFramebufferAttachmentParameteriv(target, gl::COLOR_ATTACHMENT0, pname, out));
            let is_readable = attached.samples == 0 && self.CheckFramebufferStatus(target) == gl::FRAMEBUFFER_COMPLETE;
            Some(self.picture_shape(attached.size, component as u32)).filter(|shape| is_readable && shape.bytes() > 0)
        })
    }

    /// Reads a framebuffer's first colour attachment, or the buffer that a window would present. With a `buffer`,
    /// `to` is an offset into it.
    pub unsafe fn read_picture(&self, framebuffer: u32, shape: PictureShape, buffer: u32, to: *mut c_void) {
        self.with_read_framebuffer(framebuffer, |_| {
            let wanted = match framebuffer {
                0 if self.es || self.integer(gl::DOUBLEBUFFER) != 0 => gl::BACK,
                0 => gl::FRONT,
                _ => gl::COLOR_ATTACHMENT0,
            };
            let before =
                self.has(10, 30, &[]).then(|| self.unsigned(gl::READ_BUFFER)).filter(|&before| before != wanted);
            before.inspect(|_| self.ReadBuffer(wanted));
            PACK.tightly(self, || {
                (buffer != 0).then(|| self.BindBuffer(PACK.buffer, buffer));
                self.ReadPixels(0, 0, shape.width as i32, shape.height as i32, shape.format, shape.kind, to);
                (buffer != 0).then(|| self.BindBuffer(PACK.buffer, 0));
            });
            before.inspect(|&before| self.ReadBuffer(before));
        });
    }

    /// The buffers of the drawable that is current for drawing. It may leave errors.
    pub unsafe fn window_config(&self) -> Config {
        let target = if self.has_read_framebuffer { gl::DRAW_FRAMEBUFFER } else { gl::FRAMEBUFFER };
        let before = self.unsigned(gl::FRAMEBUFFER_BINDING);
        (before != 0).then(|| self.BindFramebuffer(target, 0));
        let double_buffered = self.es || self.integer(gl::DOUBLEBUFFER) != 0;
        let colour = if self.es {
            gl::BACK
        } else if double_buffered {
            gl::BACK_LEFT
        } else {
            gl::FRONT_LEFT
        };
        let ask = |point, pname| {
            Driver::ask(|out| self.GetFramebufferAttachmentParameteriv(target, point, pname, out)) as u32
        };
        let bits =
            |older, point, pname| if self.es || self.compatibility { self.unsigned(older) } else { ask(point, pname) };
        let config = Config {
            colour: [0, 1, 2, 3]
                .map(|channel| bits(gl::RED_BITS + channel, colour, gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE + channel)),
            depth: bits(gl::DEPTH_BITS, gl::DEPTH, gl::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE),
            stencil: bits(gl::STENCIL_BITS, gl::STENCIL, gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE),
            accumulation: if self.compatibility { self.unsigned(gl::ACCUM_RED_BITS) } else { 0 },
            samples: self.unsigned(gl::SAMPLES),
            float: ask(colour, gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == gl::FLOAT,
            srgb: ask(colour, gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == gl::SRGB,
            double_buffered,
        };
        (before != 0).then(|| self.BindFramebuffer(target, before));
        config
    }
}
