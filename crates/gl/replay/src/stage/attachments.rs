//! The images of framebuffers.

use super::{Part, Stage};
use crate::Result;
use crate::frame::{texture_target, window_key};
use framelens_gl_api::{Kind, gl};
use framelens_gl_driver::Driver;

#[derive(Clone, Default)]
pub struct Attachments {
    /// One for each draw buffer, up to the last that has an image.
    pub colours: Vec<Option<Part>>,
    pub depth: Option<Part>,
    pub stencil: Option<Part>,
}

impl Stage {
    /// Of the framebuffer that is bound to `target`. For a window, any colour buffer is its one image.
    pub unsafe fn attached(&self, driver: &Driver, target: u32, point: u32) -> Option<Part> {
        let is_read = target == gl::READ_FRAMEBUFFER;
        (point != gl::NONE).then_some(())?;
        if driver.integer(if is_read { gl::READ_FRAMEBUFFER_BINDING } else { gl::DRAW_FRAMEBUFFER_BINDING }) == 0 {
            let own = self.executor.state.contexts.get(&self.executor.current)?;
            let drawable = if is_read { own.read } else { own.draw };
            let config = self.executor.state.drawables.get(&drawable)?.config;
            return match point {
                gl::DEPTH_ATTACHMENT => (config.depth > 0).then(|| Part::first_of(window_key(drawable, false))),
                gl::STENCIL_ATTACHMENT => (config.stencil > 0).then(|| Part::first_of(window_key(drawable, false))),
                _ => Some(Part::first_of(window_key(drawable, true))),
            };
        }
        let target = if driver.has_read_framebuffer { target } else { gl::FRAMEBUFFER };
        let ask =
            |pname| Driver::ask(|out| driver.GetFramebufferAttachmentParameteriv(target, point, pname, out)) as u32;
        match ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) {
            gl::RENDERBUFFER => {
                self.key_of(Kind::Renderbuffer, ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)).map(Part::first_of)
            }
            gl::TEXTURE => {
                let key = self.key_of(Kind::Texture, ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME))?;
                let face = texture_target(ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE)).1;
                let is_layered = driver.has(32, 32, &[]) && ask(gl::FRAMEBUFFER_ATTACHMENT_LAYERED) != 0;
                let layer = (!is_layered).then(|| face.max(ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER)));
                Some(Part { key, mip: ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL), layer, has_mips: false })
            }
            _ => None,
        }
    }

    /// Of the framebuffer that is bound for drawing.
    pub unsafe fn attachments(&mut self) -> Result<Attachments> {
        let driver = self.driver()?;
        let at = |point| self.attached(&driver, gl::DRAW_FRAMEBUFFER, point);
        let mut colours: Vec<_> = match driver.unsigned(gl::MAX_DRAW_BUFFERS).min(16) {
            0 => vec![at(gl::COLOR_ATTACHMENT0)],
            count => (0..count).map(|place| at(driver.unsigned(gl::DRAW_BUFFER0 + place))).collect(),
        };
        while colours.pop_if(|last| last.is_none()).is_some() {}
        Ok(Attachments { colours, depth: at(gl::DEPTH_ATTACHMENT), stencil: at(gl::STENCIL_ATTACHMENT) })
    }

    /// Of a framebuffer that has this name in the program, or else of the bound one.
    pub unsafe fn attachments_of(&mut self, framebuffer: Option<u32>) -> Result<Attachments> {
        let Some(name) = framebuffer else { return self.attachments() };
        let driver = self.driver()?;
        let before = driver.unsigned(gl::DRAW_FRAMEBUFFER_BINDING);
        driver.BindFramebuffer(gl::DRAW_FRAMEBUFFER, self.executor.real(Kind::Framebuffer, name));
        let attachments = self.attachments();
        driver.BindFramebuffer(gl::DRAW_FRAMEBUFFER, before);
        attachments
    }

    /// What reading a framebuffer's colour, depth and stencil gives.
    pub(super) unsafe fn sources(&self, driver: &Driver, framebuffer: Option<u32>) -> [Option<Part>; 3] {
        let real = framebuffer.map_or(driver.read_framebuffer().1, |name| self.executor.real(Kind::Framebuffer, name));
        driver.with_read_framebuffer(real, |target| {
            let colour = if driver.has(10, 30, &[]) { driver.unsigned(gl::READ_BUFFER) } else { gl::COLOR_ATTACHMENT0 };
            [colour, gl::DEPTH_ATTACHMENT, gl::STENCIL_ATTACHMENT].map(|point| self.attached(driver, target, point))
        })
    }
}
