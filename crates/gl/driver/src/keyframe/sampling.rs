//! The parameters of samplers and textures.

use super::Describer;
use super::ask::numbers;
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::{Kind, gl};

/// Stands for a first value that depends on the target or the profile, so that the parameter is always written.
const VARIES: f64 = f64::NAN;

/// The parameters that samplers have too, with their first values.
#[rustfmt::skip]
const SAMPLING: [(u32, f64); 14] = [
    (gl::TEXTURE_MIN_FILTER, VARIES), (gl::TEXTURE_MAG_FILTER, gl::LINEAR as f64),
    (gl::TEXTURE_WRAP_S, VARIES), (gl::TEXTURE_WRAP_T, VARIES), (gl::TEXTURE_WRAP_R, gl::REPEAT as f64),
    (gl::TEXTURE_MIN_LOD, -1000.0), (gl::TEXTURE_MAX_LOD, 1000.0), (gl::TEXTURE_LOD_BIAS, 0.0),
    (gl::TEXTURE_COMPARE_MODE, 0.0), (gl::TEXTURE_COMPARE_FUNC, gl::LEQUAL as f64), (gl::TEXTURE_MAX_ANISOTROPY, 1.0),
    (gl::TEXTURE_SRGB_DECODE_EXT, gl::DECODE_EXT as f64), (gl::TEXTURE_CUBE_MAP_SEAMLESS, 0.0),
    (gl::TEXTURE_REDUCTION_MODE_ARB, gl::WEIGHTED_AVERAGE_ARB as f64),
];

#[rustfmt::skip]
const OWN: [(u32, f64); 9] = [
    (gl::TEXTURE_BASE_LEVEL, 0.0), (gl::TEXTURE_MAX_LEVEL, 1000.0), (gl::DEPTH_STENCIL_TEXTURE_MODE, gl::DEPTH_COMPONENT as f64),
    (gl::TEXTURE_SWIZZLE_R, gl::RED as f64), (gl::TEXTURE_SWIZZLE_G, gl::GREEN as f64),
    (gl::TEXTURE_SWIZZLE_B, gl::BLUE as f64), (gl::TEXTURE_SWIZZLE_A, gl::ALPHA as f64),
    (gl::DEPTH_TEXTURE_MODE, gl::LUMINANCE as f64), (gl::GENERATE_MIPMAP, 0.0),
];

impl Describer<'_> {
    unsafe fn sampling(&mut self, floats: [Command; 2], integers: [Command; 2], of: u32, written_as: u32) {
        let driver = self.driver;
        for (pname, initial) in SAMPLING {
            let answer = driver.answer(floats[0], &[of, pname]);
            if self.overwrites || answer != [initial] {
                self.put_numbers(floats[1], &[numbers(&[written_as, pname]), answer].concat());
            }
        }
        let asked = [of, gl::TEXTURE_BORDER_COLOR];
        driver.unclamped(|| {
            if self.overwrites || driver.answer(floats[0], &asked) != [0.0; 4] {
                self.copy_untyped(floats, integers, &asked, &[written_as, gl::TEXTURE_BORDER_COLOR]);
            }
        });
    }

    pub(super) unsafe fn sampler(&mut self, name: u32) {
        let sampler = self.names.to_driver(Kind::Sampler, name);
        self.sampling(
            [GetSamplerParameterfv, SamplerParameterfv],
            [GetSamplerParameterIiv, SamplerParameterIiv],
            sampler,
            name,
        );
    }

    /// Those of the bound texture.
    pub(super) unsafe fn texture_parameters(&mut self, target: u32) {
        match target {
            gl::TEXTURE_BUFFER => return,
            gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY => {}
            _ => self.sampling(
                [GetTexParameterfv, TexParameterfv],
                [GetTexParameterIiv, TexParameterIiv],
                target,
                target,
            ),
        }
        for (pname, initial) in OWN.into_iter().take(if self.driver.compatibility { OWN.len() } else { OWN.len() - 2 })
        {
            self.copy_unless(GetTexParameteriv, TexParameteriv, &[target, pname], &[initial]);
        }
    }
}
