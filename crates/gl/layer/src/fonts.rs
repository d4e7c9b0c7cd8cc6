//! `glXUseXFont` fills display lists behind our back. Each holds one bitmap, which we find by drawing it.

use crate::context::Context;
use framelens_gl_api::{call, gl};
use framelens_gl_driver::Driver;
use framelens_gl_driver::pixels::{PACK, UNPACK};
use std::ops::Range;

/// A glyph is drawn at the middle of a square of this side.
const SIDE: usize = 256;

#[rustfmt::skip]
const TESTS: [u32; 10] = [
    gl::ALPHA_TEST, gl::BLEND, gl::COLOR_LOGIC_OP, gl::SCISSOR_TEST, gl::FOG, gl::COLOR_SUM, gl::RASTERIZER_DISCARD,
    gl::FRAGMENT_PROGRAM_ARB, gl::DITHER, gl::LIGHTING,
];

struct Glyph {
    size: [usize; 2],
    origin: [f32; 2],
    advance: [f32; 2],
    /// Rows of whole bytes, from the bottom.
    bits: Vec<u8>,
}

unsafe fn draw_glyph(driver: &Driver, list: u32) -> Glyph {
    let (middle, mut pixels, mut after) = (SIDE as f32 / 2.0, vec![0u8; SIDE * SIDE], [0.0f32; 4]);
    driver.Clear(gl::COLOR_BUFFER_BIT);
    driver.WindowPos2f(middle, middle);
    driver.CallList(list);
    driver.GetFloatv(gl::CURRENT_RASTER_POSITION, after.as_mut_ptr());
    PACK.tightly(driver, || {
        driver.ReadPixels(0, 0, SIDE as i32, SIDE as i32, gl::RED, gl::UNSIGNED_BYTE, pixels.as_mut_ptr().cast())
    });
    let set = || (0..pixels.len()).filter(|&place| pixels[place] != 0).map(|place| [place % SIDE, place / SIDE]);
    let [columns, rows] =
        [0, 1].map(|side| set().map(|at| at[side]).min().unwrap_or(0)..set().map(|at| at[side] + 1).max().unwrap_or(0));
    let row_bytes = columns.len().div_ceil(8);
    let mut bits = vec![0; row_bytes * rows.len()];
    for [x, y] in set().map(|[x, y]| [x - columns.start, y - rows.start]) {
        bits[y * row_bytes + x / 8] |= 0x80 >> (x % 8);
    }
    Glyph {
        size: [columns.len(), rows.len()],
        origin: [columns.start, rows.start].map(|start| middle - start as f32),
        advance: [after[0] - middle, after[1] - middle],
        bits,
    }
}

unsafe fn draw_glyphs(driver: &Driver, lists: Range<u32>) -> Vec<Glyph> {
    let (mut renderbuffer, mut framebuffer) = (0, 0);
    let [draw, read, program] = [gl::DRAW_FRAMEBUFFER_BINDING, gl::READ_FRAMEBUFFER_BINDING, gl::CURRENT_PROGRAM]
        .map(|pname| driver.unsigned(pname));
    driver.PushAttrib(gl::ENABLE_BIT | gl::CURRENT_BIT | gl::COLOR_BUFFER_BIT | gl::TEXTURE_BIT);
    driver.GenRenderbuffers(1, &mut renderbuffer);
    driver.with_renderbuffer(renderbuffer, || {
        driver.RenderbufferStorage(gl::RENDERBUFFER, gl::RGBA8, SIDE as i32, SIDE as i32)
    });
    driver.GenFramebuffers(1, &mut framebuffer);
    driver.BindFramebuffer(gl::FRAMEBUFFER, framebuffer);
    driver.FramebufferRenderbuffer(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, renderbuffer);
    driver.UseProgram(0);
    TESTS.into_iter().for_each(|test| driver.Disable(test));
    for unit in 0..driver.unsigned(gl::MAX_TEXTURE_UNITS) {
        driver.ActiveTexture(gl::TEXTURE0 + unit);
        [gl::TEXTURE_1D, gl::TEXTURE_2D, gl::TEXTURE_3D, gl::TEXTURE_CUBE_MAP, gl::TEXTURE_RECTANGLE]
            .into_iter()
            .for_each(|target| driver.Disable(target));
    }
    driver.ColorMask(1, 1, 1, 1);
    driver.ClearColor(0.0, 0.0, 0.0, 0.0);
    driver.Color4f(1.0, 1.0, 1.0, 1.0);
    let glyphs = lists.map(|list| draw_glyph(driver, list)).collect();
    driver.UseProgram(program);
    driver.BindFramebuffer(gl::DRAW_FRAMEBUFFER, draw);
    driver.BindFramebuffer(gl::READ_FRAMEBUFFER, read);
    driver.PopAttrib();
    driver.DeleteFramebuffers(1, &framebuffer);
    driver.DeleteRenderbuffers(1, &renderbuffer);
    glyphs
}

impl Context {
    /// Records the calls that would have made these lists.
    pub unsafe fn record_font(&mut self, lists: Range<u32>) {
        if !self.driver.compatibility || self.driver.version < 30 || !self.is_at_rest() {
            return crate::session::unrecorded(self.session, "calls of glXUseXFont".into());
        }
        let glyphs = self.driver.quietly(|| draw_glyphs(&self.driver, lists.clone()));
        let (own, tight) = (UNPACK.values(&self.driver), UNPACK.tightly(&self.driver, || UNPACK.values(&self.driver)));
        self.flush();
        self.session.record(|recorder| {
            let mut add = |call| recorder.add(self.session, self.id, &call);
            for (list, Glyph { size, origin, advance, bits }) in lists.zip(&glyphs) {
                add(call!(NewList(list, gl::COMPILE)))?;
                tight.iter().try_for_each(|&(pname, value)| add(call!(AddedPixelStore(pname, value))))?;
                add(call!(Bitmap(size[0], size[1], origin[0], origin[1], advance[0], advance[1], bits.as_slice())))?;
                add(call!(EndList()))?;
            }
            own.iter().try_for_each(|&(pname, value)| add(call!(AddedPixelStore(pname, value))))
        });
    }
}
