//! The accumulation buffers of windows, which EGL does not have. They are kept here, in 16 bits as drivers keep them.

use super::Executor;
use framelens_gl_api::{Call, Command, gl};
use framelens_gl_driver::Driver;
use framelens_gl_driver::pixels::{PACK, UNPACK};
use framelens_texel::{linear_to_srgb, srgb_to_linear};
use std::ops::Range;

const ONE: f32 = i16::MAX as f32;

#[derive(Default, Clone)]
pub struct Accumulation {
    size: [usize; 2],
    pixels: Vec<[i16; 4]>,
}

/// The columns and rows that the scissor leaves.
unsafe fn area(driver: &Driver, size: [usize; 2]) -> [Range<usize>; 2] {
    let mut scissor = [0, 0, i32::MAX, i32::MAX];
    if driver.IsEnabled(gl::SCISSOR_TEST) != 0 {
        driver.GetIntegerv(gl::SCISSOR_BOX, scissor.as_mut_ptr());
    }
    let clip = |side: usize, at: i32| (at.max(0) as usize).min(size[side]);
    [0, 1].map(|side| clip(side, scissor[side])..clip(side, scissor[side].saturating_add(scissor[side + 2])))
}

unsafe fn read_colours(driver: &Driver, [width, height]: [usize; 2]) -> Vec<[f32; 4]> {
    let mut colours = vec![[0.0; 4]; width * height];
    PACK.tightly(driver, || {
        driver.ReadPixels(0, 0, width as i32, height as i32, gl::RGBA, gl::FLOAT, colours.as_mut_ptr().cast())
    });
    colours
}

/// A blit is clipped by the scissor and passes no other test, like the operation that it stands for.
unsafe fn write_colours(driver: &Driver, size: [usize; 2], colours: &[[f32; 4]]) {
    let ([width, height], mut texture, mut framebuffer) = (size.map(|side| side as i32), 0, 0);
    driver.GenTextures(1, &mut texture);
    driver.GenFramebuffers(1, &mut framebuffer);
    let upload = || {
        driver.TexImage2D(
            gl::TEXTURE_2D,
            0,
            gl::RGBA32F as i32,
            width,
            height,
            0,
            gl::RGBA,
            gl::FLOAT,
            colours.as_ptr().cast(),
        )
    };
    driver.with_texture(gl::TEXTURE_2D, texture, || UNPACK.tightly(driver, upload));
    driver.with_read_framebuffer(framebuffer, |target| {
        driver.FramebufferTexture2D(target, gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, texture, 0);
        driver.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, gl::COLOR_BUFFER_BIT, gl::NEAREST);
    });
    driver.DeleteFramebuffers(1, &framebuffer);
    driver.DeleteTextures(1, &texture);
}

impl Executor {
    /// Does what a `glAccum` or a `glClear` asks of the accumulation buffer, and says whether that is all it asks.
    pub(super) unsafe fn accumulate(&mut self, driver: &Driver, call: &Call) -> bool {
        let is_clear = call.command == Command::Clear;
        let context = self
            .state
            .contexts
            .get(&self.current)
            .filter(|_| !is_clear || call.get::<u32>(0) & gl::ACCUM_BUFFER_BIT != 0);
        let found = context
            .filter(|one| one.draw_framebuffer == 0 && !one.in_primitive)
            .and_then(|one| Some((one, self.state.drawables.get(&one.draw)?)));
        let Some((context, window)) = found.filter(|(_, window)| window.config.accumulation > 0) else { return false };
        let (id, size, operation) = (context.draw, [window.width as usize, window.height as usize], call.get::<u32>(0));
        let is_srgb = window.config.srgb;
        if context.compiling.is_some() {
            self.warn(
                "a display list uses the accumulation buffer, which a replay cannot follow, so its pictures are wrong"
                    .into(),
            );
            return false;
        }
        if !is_clear && operation != gl::LOAD && !self.accumulations.contains_key(&id) {
            self.warn("the accumulation buffer is used before it is filled, and a keyframe does not hold it".into());
        }
        let buffer = self.accumulations.entry(id).or_default();
        if buffer.size != size {
            *buffer = Accumulation { size, pixels: vec![[0; 4]; size[0] * size[1]] };
        }
        let (value, mut cleared, mut written) = (call.get::<f32>(1), [0.0f32; 4], [1u8; 4]);
        driver.GetFloatv(gl::ACCUM_CLEAR_VALUE, cleared.as_mut_ptr());
        driver.GetBooleanv(gl::COLOR_WRITEMASK, written.as_mut_ptr());
        let (mut colours, [columns, rows]) = (read_colours(driver, size), area(driver, size));
        for place in rows.flat_map(|row| columns.clone().map(move |column| row * size[0] + column)) {
            for (channel, (sum, colour)) in buffer.pixels[place].iter_mut().zip(&mut colours[place]).enumerate() {
                // Drivers sum linear light, whether or not sRGB is switched on.
                let is_encoded = is_srgb && channel < 3;
                let light = if is_encoded { srgb_to_linear((*colour).into()) as f32 } else { *colour };
                match operation {
                    _ if is_clear => *sum = (cleared[channel] * ONE) as i16,
                    gl::LOAD => *sum = (light * (value * ONE)) as i16,
                    gl::ACCUM => *sum = sum.wrapping_add((light * (value * ONE)) as i16),
                    gl::ADD => *sum = sum.wrapping_add((value * ONE) as i16),
                    gl::MULT => *sum = (f32::from(*sum) * value) as i16,
                    gl::RETURN if written[channel] != 0 => {
                        let light = (f32::from(*sum) * (value / ONE)).clamp(0.0, 1.0);
                        *colour = if is_encoded { linear_to_srgb(light.into()) as f32 } else { light };
                    }
                    _ => {}
                }
            }
        }
        if !is_clear && operation == gl::RETURN {
            write_colours(driver, size, &colours);
        }
        !is_clear
    }
}
