//! A framebuffer of ours, on which the program's draws are made again.
//!
//! A multisampled sheet is drawn to in one sample only. Its average is then that sample's value over their number, which
//! every driver can read.

use crate::scratch::Scratch;
use framelens_engine::Result;
use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::Driver;
use framelens_gl_driver::pixels::PACK;
use framelens_query::FailureKind;
use std::rc::Rc;

const MAX_TEXELS: u64 = 1 << 28;

/// What the canvas tests depth and stencil against.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    None,
    /// The program's own, which must not be written.
    Program,
    Copy,
    /// A stencil buffer to count in.
    Counter,
}

/// Of the framebuffer that the program draws to.
pub unsafe fn attachment(driver: &Driver, point: u32, pname: u32) -> u32 {
    let point = match (driver.unsigned(gl::DRAW_FRAMEBUFFER_BINDING), point) {
        (0, gl::DEPTH_ATTACHMENT) => gl::DEPTH,
        (0, gl::STENCIL_ATTACHMENT) => gl::STENCIL,
        (0, _) => return 0,
        _ => point,
    };
    let ask =
        |pname| Driver::ask(|out| driver.GetFramebufferAttachmentParameteriv(gl::DRAW_FRAMEBUFFER, point, pname, out));
    if ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == 0 { 0 } else { ask(pname) as u32 }
}

/// The bits of the program's depth buffer, and whether they are a float.
pub unsafe fn depth_bits(driver: &Driver) -> (u32, bool) {
    let ask = |pname| attachment(driver, gl::DEPTH_ATTACHMENT, pname);
    (ask(gl::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE), ask(gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == gl::FLOAT)
}

/// The format and the attachment point for a copy of the program's depth and stencil.
unsafe fn depth_format(driver: &Driver) -> Option<(u32, u32)> {
    let has_stencil = attachment(driver, gl::STENCIL_ATTACHMENT, gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    Some(match (depth_bits(driver), has_stencil) {
        ((0, _), false) => return None,
        ((0, _), true) => (gl::STENCIL_INDEX8, gl::STENCIL_ATTACHMENT),
        ((_, true), true) => (gl::DEPTH32F_STENCIL8, gl::DEPTH_STENCIL_ATTACHMENT),
        (_, true) => (gl::DEPTH24_STENCIL8, gl::DEPTH_STENCIL_ATTACHMENT),
        ((_, true), _) => (gl::DEPTH_COMPONENT32F, gl::DEPTH_ATTACHMENT),
        ((16, _), _) => (gl::DEPTH_COMPONENT16, gl::DEPTH_ATTACHMENT),
        ((24, _), _) => (gl::DEPTH_COMPONENT24, gl::DEPTH_ATTACHMENT),
        _ => (gl::DEPTH_COMPONENT32, gl::DEPTH_ATTACHMENT),
    })
}

/// Whether the program's shaders choose the layer that they draw to.
pub unsafe fn is_layered(driver: &Driver) -> bool {
    let is_at = |point| {
        attachment(driver, point, gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == gl::TEXTURE
            && attachment(driver, point, gl::FRAMEBUFFER_ATTACHMENT_LAYERED) != 0
    };
    driver.has(32, 32, &[]) && (is_at(gl::COLOR_ATTACHMENT0) || is_at(gl::DEPTH_ATTACHMENT))
}

/// Gives `to` the image that `from` has at a point.
unsafe fn share_attachment(driver: &Driver, [from, to]: [u32; 2], point: u32, is_layered: bool) {
    use gl::*;
    driver.BindFramebuffer(DRAW_FRAMEBUFFER, from);
    let ask = |pname| attachment(driver, point, pname);
    let (kind, name) = (ask(FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE), ask(FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
    let parts = [
        FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL,
        FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE,
        FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER,
    ];
    let [level, face, layer] = parts.map(|pname| if kind == TEXTURE { ask(pname) as i32 } else { 0 });
    driver.BindFramebuffer(DRAW_FRAMEBUFFER, to);
    match kind {
        RENDERBUFFER => driver.FramebufferRenderbuffer(DRAW_FRAMEBUFFER, point, RENDERBUFFER, name),
        TEXTURE if is_layered => driver.FramebufferTexture(DRAW_FRAMEBUFFER, point, name, level),
        TEXTURE if face != 0 => driver.FramebufferTexture2D(DRAW_FRAMEBUFFER, point, face as u32, name, level),
        // No query tells a texture's target, and only the call that suits it has any effect.
        TEXTURE => {
            driver.FramebufferTextureLayer(DRAW_FRAMEBUFFER, point, name, level, layer);
            for target in [TEXTURE_2D, TEXTURE_2D_MULTISAMPLE, TEXTURE_RECTANGLE] {
                driver.FramebufferTexture2D(DRAW_FRAMEBUFFER, point, target, name, level);
            }
        }
        _ => {}
    }
}

unsafe fn renderbuffer(scratch: &mut Scratch, format: u32, [width, height]: [i32; 2], samples: i32) -> u32 {
    let (name, driver) = (scratch.make(Gl::GenRenderbuffers, Gl::DeleteRenderbuffers), &scratch.driver);
    driver.with_renderbuffer(name, || {
        driver.RenderbufferStorageMultisample(gl::RENDERBUFFER, samples, format, width, height)
    });
    name
}

/// Binds a new framebuffer to draw to.
unsafe fn framebuffer(scratch: &mut Scratch) -> u32 {
    let name = scratch.make(Gl::GenFramebuffers, Gl::DeleteFramebuffers);
    scratch.bind(Gl::BindFramebuffer, gl::DRAW_FRAMEBUFFER, gl::DRAW_FRAMEBUFFER_BINDING, name);
    name
}

/// Lets clears and copies reach an area, or else everything.
unsafe fn unhindered(driver: &Rc<Driver>, area: Option<[i32; 4]>) -> Scratch {
    let mut scratch = Scratch::new(driver);
    scratch.scissors(|_| area);
    scratch.switch(gl::RASTERIZER_DISCARD, false);
    scratch.write_every_channel();
    scratch
}

/// Floats, with as many samples as the program's framebuffer has. It starts at the same corner, the bottom left.
pub struct Sheet {
    objects: Scratch,
    name: u32,
    format: u32,
    pub size: [i32; 2],
    pub samples: i32,
    /// The one that is read, if shaders choose among layers.
    layer: Option<i32>,
}

impl Sheet {
    pub unsafe fn new(driver: &Rc<Driver>, format: u32, size: [u32; 2], layer: u32) -> Result<Sheet> {
        let refuse = |why: &str| Err(FailureKind::Unsupported.because(format!("the draw cannot be made again: {why}")));
        if !driver.has(30, 32, &["EXT_color_buffer_float"]) {
            return refuse("that needs OpenGL 3.0, or ES 3.0 with EXT_color_buffer_float");
        }
        let layer = is_layered(driver).then_some(layer as i32);
        // ES cannot copy a window's depth into a multisampled buffer.
        let samples = if driver.es && driver.integer(gl::DRAW_FRAMEBUFFER_BINDING) == 0 {
            0
        } else {
            driver.integer(gl::SAMPLES)
        };
        // What goes to a later layer than there is may land in the last.
        let (layers, mut objects) = (layer.map_or(1, |layer| layer + 2), Scratch::new(driver));
        if u64::from(size[0]) * u64::from(size[1]) * layers as u64 > MAX_TEXELS {
            return refuse(&format!("its target has more than {MAX_TEXELS} pixels"));
        } else if samples > 1 && (layer.is_some() || !driver.has(32, 31, &["ARB_texture_multisample"])) {
            return refuse("its target is multisampled, and is layered or has no sample mask");
        }
        let size = size.map(|length| length as i32);
        let name = if layer.is_some() {
            Self::array(&mut objects, format, size, layers)
        } else {
            renderbuffer(&mut objects, format, size, samples)
        };
        Ok(Sheet { objects, name, format, size, samples: samples.max(1), layer })
    }

    unsafe fn array(scratch: &mut Scratch, format: u32, [width, height]: [i32; 2], layers: i32) -> u32 {
        let (name, driver) = (scratch.make(Gl::GenTextures, Gl::DeleteTextures), &scratch.driver);
        driver.with_texture(gl::TEXTURE_2D_ARRAY, name, || {
            driver.TexStorage3D(gl::TEXTURE_2D_ARRAY, 1, format, width, height, layers)
        });
        name
    }

    /// Binds a framebuffer with the layer that is read.
    unsafe fn alone(&self, scratch: &mut Scratch) -> u32 {
        let (name, driver) = (framebuffer(scratch), &self.objects.driver);
        match self.layer {
            Some(layer) => {
                driver.FramebufferTextureLayer(gl::DRAW_FRAMEBUFFER, gl::COLOR_ATTACHMENT0, self.name, 0, layer)
            }
            None => {
                driver.FramebufferRenderbuffer(gl::DRAW_FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, self.name)
            }
        }
        name
    }

    pub unsafe fn fill(&self, area: [i32; 4], value: f32) {
        let mut scratch = unhindered(&self.objects.driver, Some(area));
        self.alone(&mut scratch);
        scratch.driver.ClearBufferfv(gl::COLOR, 0, [value; 4].as_ptr());
    }

    /// The averages of the samples, in rows from the bottom.
    pub unsafe fn read(&self, [x, y, width, height]: [i32; 4]) -> Vec<[f32; 4]> {
        let (driver, mut scratch) = (&self.objects.driver, unhindered(&self.objects.driver, None));
        let mut source = self.alone(&mut scratch);
        if self.samples > 1 {
            scratch.bind(Gl::BindFramebuffer, gl::READ_FRAMEBUFFER, gl::READ_FRAMEBUFFER_BINDING, source);
            source = framebuffer(&mut scratch);
            let resolved = renderbuffer(&mut scratch, self.format, self.size, 0);
            driver.FramebufferRenderbuffer(gl::DRAW_FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, resolved);
            let (right, top) = (x + width, y + height);
            driver.BlitFramebuffer(x, y, right, top, x, y, right, top, gl::COLOR_BUFFER_BIT, gl::NEAREST);
        }
        if !driver.es {
            let clamp = |driver: &Gl, clamps| driver.ClampColor(gl::CLAMP_READ_COLOR, clamps);
            scratch.set(clamp, gl::CLAMP_READ_COLOR, gl::FALSE);
        }
        let mut texels = vec![[0.0; 4]; width as usize * height as usize];
        let read = || driver.ReadPixels(x, y, width, height, gl::RGBA, gl::FLOAT, texels.as_mut_ptr().cast());
        driver.with_read_framebuffer(source, |_| PACK.tightly(driver, read));
        texels
    }

    /// Draws go to the sheet until `scratch` is dropped: to one sample, or else to all. What would change a fragment's
    /// colour or coverage after the shader is off, and the tests are as the program has them.
    pub unsafe fn begin(&self, scratch: &mut Scratch, depth: Depth, sample: Option<u32>) -> Result {
        let (driver, [width, height]) = (&self.objects.driver, self.size);
        let (program, is_layered) = (driver.unsigned(gl::DRAW_FRAMEBUFFER_BINDING), self.layer.is_some());
        let depth = if depth == Depth::Program && program == 0 { Depth::Copy } else { depth };
        // The step of a depth bias follows the format.
        let counter = if depth_bits(driver).1 { gl::DEPTH32F_STENCIL8 } else { gl::DEPTH24_STENCIL8 };
        let own = match depth {
            Depth::Copy => depth_format(driver),
            _ => (depth == Depth::Counter).then_some((counter, gl::DEPTH_STENCIL_ATTACHMENT)),
        };
        let canvas = self.alone(scratch);
        is_layered.then(|| driver.FramebufferTexture(gl::DRAW_FRAMEBUFFER, gl::COLOR_ATTACHMENT0, self.name, 0));
        match (own, self.layer) {
            (Some((format, point)), Some(layer)) => {
                driver.FramebufferTexture(
                    gl::DRAW_FRAMEBUFFER,
                    point,
                    Self::array(scratch, format, self.size, layer + 2),
                    0,
                );
            }
            (Some((format, point)), None) => {
                let name = renderbuffer(scratch, format, self.size, if self.samples > 1 { self.samples } else { 0 });
                driver.FramebufferRenderbuffer(gl::DRAW_FRAMEBUFFER, point, gl::RENDERBUFFER, name);
            }
            _ if depth == Depth::Program => [gl::DEPTH_ATTACHMENT, gl::STENCIL_ATTACHMENT]
                .into_iter()
                .for_each(|point| share_attachment(driver, [program, canvas], point, is_layered)),
            _ => {}
        }
        driver.drain_errors();
        if own.is_some() && depth == Depth::Copy {
            let (_free, both) = (unhindered(driver, None), gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT);
            let copy = |_| driver.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, both, gl::NEAREST);
            driver.with_read_framebuffer(program, copy);
        }
        if driver.CheckFramebufferStatus(gl::DRAW_FRAMEBUFFER) != gl::FRAMEBUFFER_COMPLETE
            || !driver.drain_errors().is_empty()
        {
            let why = "the draw cannot be made again: the driver cannot put a float target with its depth and samples";
            return Err(FailureKind::Unsupported.because(why));
        }
        scratch.pause_feedback();
        [gl::SAMPLE_ALPHA_TO_COVERAGE, gl::SAMPLE_COVERAGE, gl::DITHER]
            .into_iter()
            .for_each(|it| scratch.switch(it, false));
        if !driver.es {
            [gl::SAMPLE_ALPHA_TO_ONE, gl::COLOR_LOGIC_OP].into_iter().for_each(|it| scratch.switch(it, false));
        }
        if driver.compatibility {
            let clamp = |driver: &Gl, clamps| driver.ClampColor(gl::CLAMP_FRAGMENT_COLOR, clamps);
            scratch.set(clamp, gl::CLAMP_FRAGMENT_COLOR, gl::FALSE);
        }
        if self.samples > 1 {
            let before = Driver::ask(|out| driver.GetIntegeri_v(gl::SAMPLE_MASK_VALUE, 0, out)) as u32;
            scratch.later(move |driver| driver.SampleMaski(0, before));
            scratch.switch(gl::SAMPLE_MASK, true);
            driver.SampleMaski(0, sample.map_or(u32::MAX, |sample| 1 << (sample % 32)));
        }
        Ok(())
    }

    /// What the average must be multiplied by to give the one sample that was drawn to.
    pub unsafe fn gain(&self) -> f32 {
        let driver = &self.objects.driver;
        // Without multisampling, the mask has no effect.
        if driver.es || driver.IsEnabled(gl::MULTISAMPLE) != 0 { self.samples as f32 } else { 1.0 }
    }
}

pub unsafe fn clear_stencil(driver: &Rc<Driver>, area: [i32; 4]) {
    let _free = unhindered(driver, Some(area));
    driver.ClearBufferiv(gl::STENCIL, 0, &0);
}
