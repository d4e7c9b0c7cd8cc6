//! Fills the images that no upload reaches: renderbuffers, multisampled textures and drawables.
//!
//! The texels go into a texture, which is blitted, or else drawn one sample and one bit of stencil at a time. That
//! happens in a second context that shares the program's objects, so no state of the program's is in the way.

use super::Executor;
use crate::{Result, bad_file};
use framelens_gl_api::{Call, Kind, gl};
use framelens_gl_driver::pixels::pixel_bytes;
use framelens_gl_driver::{Driver, Image, Level};
use framelens_gl_state::Id;
use framelens_texel::{Channel, Numeric};
use std::ffi::CString;

const VERTICES: &str =
    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
const TEXEL: &str = "texelFetch(image, ivec2(gl_FragCoord.xy), 0)";

pub(super) struct Filler {
    pub handle: usize,
    driver: Driver,
    /// By their fragment shaders.
    programs: Vec<(String, u32)>,
}

impl Executor {
    pub(super) unsafe fn fill(&mut self, context: Id, call: &Call) -> Result {
        let (own, target, name) = (self.make_current(context)?, call.get(0), call.get::<u64>(1));
        let (image, surface) = match (target, self.state.drawables.get(&name).zip(self.surfaces.get(&name))) {
            (gl::BACK | gl::DEPTH, Some((&drawable, &surface))) => (Image::Window(target, drawable), surface),
            (gl::RENDERBUFFER, _) => (Image::Renderbuffer(self.real(Kind::Renderbuffer, name as u32)), 0),
            _ => (Image::Texture { target, name: self.real(Kind::Texture, name as u32) }, 0),
        };
        let (transfer, texels) = ([call.get(4), call.get(5)], call.bytes(6));
        let Some(level) = own.level(image, 0) else { return Ok(()) };
        if (level.width as usize * level.height as usize).checked_mul(pixel_bytes(transfer[0], transfer[1]))
            != Some(texels.len())
            || texels.is_empty()
        {
            return Err(bad_file("the capture is malformed: an image's contents are not of its size"));
        }
        let Some((live, followed)) = self.contexts.get_mut(&context).zip(self.state.contexts.get(&context)) else {
            return Ok(());
        };
        own.Finish();
        self.driver = None;
        let filler = &mut live.fillers[usize::from(surface != 0)];
        let handle = match filler {
            Some(filler) => filler.handle,
            None => self.platform.create_context(&followed.description, live.handle)?,
        };
        self.platform.make_current(handle, surface, surface)?;
        let filler =
            filler.get_or_insert_with(|| Filler { handle, driver: self.platform.driver(), programs: Vec::new() });
        if !filler.fill(image, &level, call.get(2), u32::try_from(call.get::<i32>(3)).ok(), transfer, texels) {
            self.warn(format!(
                "this driver cannot fill an image in {} with what a keyframe holds",
                level.format.name()
            ));
        }
        self.make_current(context).map(drop)
    }
}

impl Filler {
    unsafe fn fill(
        &mut self,
        image: Image,
        level: &Level,
        layer: u32,
        sample: Option<u32>,
        transfer: [u32; 2],
        texels: &[u8],
    ) -> bool {
        let (driver, format, [width, height]) = (&self.driver, level.format, [level.width as i32, level.height as i32]);
        let (mut framebuffers, is_window) = ([0; 2], matches!(image, Image::Window(..)));
        driver.drain_errors();
        // ES always encodes for an sRGB window, so the source must decode.
        let is_encoded = matches!(image, Image::Window(gl::BACK, drawable) if driver.es && drawable.config.srgb && format.internal == gl::RGBA8);
        let source = upload(
            driver,
            if is_encoded { gl::SRGB8_ALPHA8 } else { format.internal },
            [width, height],
            transfer,
            texels,
        );
        driver.GenFramebuffers(2, framebuffers.as_mut_ptr());
        driver.BindFramebuffer(gl::DRAW_FRAMEBUFFER, if is_window { 0 } else { framebuffers[0] });
        driver.attach(gl::DRAW_FRAMEBUFFER, image, level, layer);
        driver.BindFramebuffer(gl::READ_FRAMEBUFFER, framebuffers[1]);
        driver.attach(gl::READ_FRAMEBUFFER, Image::Texture { target: gl::TEXTURE_2D, name: source }, level, 0);
        driver.Disable(gl::DITHER);
        let aspects = [
            (Channel::Red, gl::COLOR_BUFFER_BIT),
            (Channel::Depth, gl::DEPTH_BUFFER_BIT),
            (Channel::Stencil, gl::STENCIL_BUFFER_BIT),
        ];
        let aspects = aspects.into_iter().filter(|&(aspect, _)| format.has(aspect));
        let is_ready = driver.drain_errors().is_empty();
        let is_blitted = sample.is_none() && {
            let mask = aspects.clone().map(|(_, bit)| bit).sum();
            driver.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, mask, gl::NEAREST);
            driver.drain_errors().is_empty()
        };
        if !is_blitted {
            aspects.for_each(|(aspect, _)| self.draw(level, aspect, sample, transfer, texels));
        }
        let driver = &self.driver;
        driver.DeleteFramebuffers(2, framebuffers.as_ptr());
        driver.DeleteTextures(1, &source);
        driver.Finish();
        is_ready && driver.drain_errors().is_empty()
    }

    unsafe fn draw(&mut self, level: &Level, aspect: Channel, sample: Option<u32>, transfer: [u32; 2], texels: &[u8]) {
        let prefix = match level.format.numeric {
            Numeric::Uint => "u",
            Numeric::Sint => "i",
            _ => "",
        };
        let program = self.program(match aspect {
            Channel::Depth => format!("uniform highp sampler2D image; void main() {{ gl_FragDepth = {TEXEL}.r; }}"),
            Channel::Stencil => format!("uniform highp usampler2D image; uniform uint bit; void main() {{ if (({TEXEL}.r & bit) == 0u) discard; }}"),
            _ => format!("uniform highp {prefix}sampler2D image; out highp {prefix}vec4 texel; void main() {{ texel = {TEXEL}; }}"),
        });
        let (driver, size, mut array) = (&self.driver, [level.width as i32, level.height as i32], 0);
        let switches = [
            (gl::SAMPLE_MASK, sample.is_some()),
            (gl::DEPTH_TEST, aspect == Channel::Depth),
            (gl::STENCIL_TEST, aspect == Channel::Stencil),
            (gl::FRAMEBUFFER_SRGB, !driver.es && level.format.numeric == Numeric::Srgb),
        ];
        let switches = switches.into_iter().filter(|switch| switch.1).map(|switch| switch.0);
        switches.clone().for_each(|switch| driver.Enable(switch));
        sample.inspect(|&sample| driver.SampleMaski(0, 1 << (sample % 32)));
        let shows = u8::from(aspect == Channel::Red);
        driver.ColorMask(shows, shows, shows, shows);
        driver.GenVertexArrays(1, &mut array);
        driver.BindVertexArray(array);
        driver.UseProgram(program);
        driver.Viewport(0, 0, size[0], size[1]);
        driver.DepthFunc(gl::ALWAYS);
        if aspect == Channel::Stencil {
            // It is the first byte of a texel, or of a texel's second word.
            let each = pixel_bytes(transfer[0], transfer[1]);
            let stencils: Vec<u8> = texels.chunks(each).map(|texel| texel[if each == 8 { 4 } else { 0 }]).collect();
            let used = stencils.iter().fold(0, |all, one| all | one);
            let texture = upload(driver, gl::R8UI, size, [gl::RED_INTEGER, gl::UNSIGNED_BYTE], &stencils);
            driver.StencilFunc(gl::ALWAYS, 0xff, 0xff);
            // The first draw zeroes this sample, which a clear cannot do alone.
            let zeroes = self.program("void main() {}".into());
            let driver = &self.driver;
            driver.UseProgram(zeroes);
            driver.StencilOp(gl::ZERO, gl::ZERO, gl::ZERO);
            driver.DrawArrays(gl::TRIANGLES, 0, 3);
            driver.UseProgram(program);
            driver.StencilOp(gl::REPLACE, gl::REPLACE, gl::REPLACE);
            for bit in (0..8).map(|place| 1 << place).filter(|bit| used & bit != 0) {
                driver.StencilMask(bit.into());
                driver.Uniform1ui(driver.GetUniformLocation(program, c"bit".as_ptr()), bit.into());
                driver.DrawArrays(gl::TRIANGLES, 0, 3);
            }
            driver.StencilMask(0xff);
            driver.DeleteTextures(1, &texture);
        } else {
            driver.DrawArrays(gl::TRIANGLES, 0, 3);
        }
        let driver = &self.driver;
        driver.ColorMask(1, 1, 1, 1);
        driver.DeleteVertexArrays(1, &array);
        switches.for_each(|switch| driver.Disable(switch));
    }

    unsafe fn program(&mut self, fragments: String) -> u32 {
        if let Some(&(_, program)) = self.programs.iter().find(|known| known.0 == fragments) {
            return program;
        }
        let (driver, program) = (&self.driver, self.driver.CreateProgram());
        for (stage, source) in [(gl::VERTEX_SHADER, VERTICES), (gl::FRAGMENT_SHADER, &fragments)] {
            let version = if driver.es { "300 es" } else { "150" };
            let source =
                CString::new(format!("#version {version}\nprecision highp float;\n{source}")).unwrap_or_default();
            let shader = driver.CreateShader(stage);
            driver.ShaderSource(shader, 1, &source.as_ptr(), std::ptr::null());
            driver.CompileShader(shader);
            driver.AttachShader(program, shader);
            driver.DeleteShader(shader);
        }
        driver.LinkProgram(program);
        self.programs.push((fragments, program));
        program
    }
}

/// Makes a texture, and leaves it bound.
unsafe fn upload(
    driver: &Driver,
    internal: u32,
    [width, height]: [i32; 2],
    [format, kind]: [u32; 2],
    texels: &[u8],
) -> u32 {
    let mut texture = 0;
    driver.GenTextures(1, &mut texture);
    driver.BindTexture(gl::TEXTURE_2D, texture);
    driver.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST as i32);
    driver.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
    driver.PixelStorei(gl::UNPACK_ALIGNMENT, 1);
    let aligned = texels.to_vec();
    driver.TexImage2D(gl::TEXTURE_2D, 0, internal as i32, width, height, 0, format, kind, aligned.as_ptr().cast());
    texture
}
