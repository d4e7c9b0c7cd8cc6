//! Looks into framebuffers.

use crate::Driver;
use framelens_gl_api::gl;

/// The state that says which texture is bound to a target.
pub fn texture_binding(target: u32) -> Option<u32> {
    Some(match target {
        gl::TEXTURE_1D => gl::TEXTURE_BINDING_1D,
        gl::TEXTURE_2D => gl::TEXTURE_BINDING_2D,
        gl::TEXTURE_3D => gl::TEXTURE_BINDING_3D,
        gl::TEXTURE_1D_ARRAY => gl::TEXTURE_BINDING_1D_ARRAY,
        gl::TEXTURE_2D_ARRAY => gl::TEXTURE_BINDING_2D_ARRAY,
        gl::TEXTURE_RECTANGLE => gl::TEXTURE_BINDING_RECTANGLE,
        gl::TEXTURE_BUFFER => gl::TEXTURE_BINDING_BUFFER,
        gl::TEXTURE_CUBE_MAP => gl::TEXTURE_BINDING_CUBE_MAP,
        gl::TEXTURE_CUBE_MAP_ARRAY => gl::TEXTURE_BINDING_CUBE_MAP_ARRAY,
        gl::TEXTURE_2D_MULTISAMPLE => gl::TEXTURE_BINDING_2D_MULTISAMPLE,
        gl::TEXTURE_2D_MULTISAMPLE_ARRAY => gl::TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
        gl::TEXTURE_EXTERNAL_OES => gl::TEXTURE_BINDING_EXTERNAL_OES,
        _ => return None,
    })
}

/// The image at an attachment point of a framebuffer object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attached {
    pub is_texture: bool,
    pub name: u32,
    /// Zero where the driver cannot tell.
    pub size: [u32; 2],
    pub samples: u32,
}

impl Driver {
    pub unsafe fn with_texture<T>(&self, target: u32, texture: u32, work: impl FnOnce() -> T) -> T {
        let before = texture_binding(target).map_or(0, |binding| self.unsigned(binding));
        self.BindTexture(target, texture);
        let result = work();
        self.BindTexture(target, before);
        result
    }

    pub unsafe fn with_renderbuffer<T>(&self, renderbuffer: u32, work: impl FnOnce() -> T) -> T {
        let before = self.unsigned(gl::RENDERBUFFER_BINDING);
        self.BindRenderbuffer(gl::RENDERBUFFER, renderbuffer);
        let result = work();
        self.BindRenderbuffer(gl::RENDERBUFFER, before);
        result
    }

    /// The target that framebuffers are read through, and the framebuffer there.
    pub unsafe fn read_framebuffer(&self) -> (u32, u32) {
        match self.has_read_framebuffer {
            true => (gl::READ_FRAMEBUFFER, self.unsigned(gl::READ_FRAMEBUFFER_BINDING)),
            false => (gl::FRAMEBUFFER, self.unsigned(gl::FRAMEBUFFER_BINDING)),
        }
    }

    /// Binds a framebuffer for reading, to the target that `work` is given.
    pub unsafe fn with_read_framebuffer<T>(&self, framebuffer: u32, work: impl FnOnce(u32) -> T) -> T {
        let (target, before) = self.read_framebuffer();
        (before != framebuffer).then(|| self.BindFramebuffer(target, framebuffer));
        let result = work(target);
        (before != framebuffer).then(|| self.BindFramebuffer(target, before));
        result
    }

    /// Of the framebuffer object that is bound to `target`. `target_of` gives a texture's target.
    pub unsafe fn attached(&self, target: u32, point: u32, target_of: impl Fn(u32) -> u32) -> Option<Attached> {
        let ask = |pname| Driver::ask(|out| self.GetFramebufferAttachmentParameteriv(target, point, pname, out)) as u32;
        let is_texture =
            Some(ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)).filter(|&kind| kind != gl::NONE)? == gl::TEXTURE;
        let name = ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
        let [width, height, samples] = if is_texture {
            let (target, level) = (target_of(name), ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL) as i32);
            let face = if target == gl::TEXTURE_CUBE_MAP { gl::TEXTURE_CUBE_MAP_POSITIVE_X } else { target };
            let of_level = |pname| Driver::ask(|out| self.GetTexLevelParameteriv(face, level, pname, out)) as u32;
            let [width, height, samples] = self.with_texture(target, name, || {
                [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT, gl::TEXTURE_SAMPLES].map(of_level)
            });
            [width, if target == gl::TEXTURE_1D_ARRAY { 1 } else { height }, samples]
        } else {
            let ask = |pname| Driver::ask(|out| self.GetRenderbufferParameteriv(gl::RENDERBUFFER, pname, out)) as u32;
            self.with_renderbuffer(name, || {
                [gl::RENDERBUFFER_WIDTH, gl::RENDERBUFFER_HEIGHT, gl::RENDERBUFFER_SAMPLES].map(ask)
            })
        };
        Some(Attached { is_texture, name, size: [width, height], samples })
    }
}
