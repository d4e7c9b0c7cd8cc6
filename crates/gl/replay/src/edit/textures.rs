//! Changes what a draw samples.

use crate::scratch::Scratch;
use crate::shading::Bound;
use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::pixels::UNPACK;
use framelens_gl_driver::{Driver, texture_binding};
use framelens_gl_state::{Id, Linked};
use framelens_inspect::Treatment;
use framelens_query::Stage;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The targets that the fixed functions and assembly programs sample.
const FIXED_TARGETS: [u32; 5] =
    [gl::TEXTURE_CUBE_MAP, gl::TEXTURE_3D, gl::TEXTURE_RECTANGLE, gl::TEXTURE_2D, gl::TEXTURE_1D];
const GREY: u8 = 128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sampled {
    unit: u32,
    target: u32,
    /// Not integers, and not compared.
    is_picture: bool,
}

/// A sampler's location, its target, and whether it takes a picture.
type Sampler = (i32, u32, bool);

#[derive(Default)]
pub struct Textures {
    /// By share group and target.
    pub grey: FxHashMap<(Id, u32), u32>,
    /// Each original is kept so that its address stays its own.
    samplers: FxHashMap<*const Linked, (Arc<Linked>, Vec<Sampler>)>,
}

/// Buffers and multisampled textures have neither mips nor pictures.
fn target_of(kind: u32) -> Option<(u32, bool)> {
    use gl::*;
    let all = [
        (TEXTURE_1D, [SAMPLER_1D, SAMPLER_1D_SHADOW, INT_SAMPLER_1D, UNSIGNED_INT_SAMPLER_1D]),
        (TEXTURE_2D, [SAMPLER_2D, SAMPLER_2D_SHADOW, INT_SAMPLER_2D, UNSIGNED_INT_SAMPLER_2D]),
        (TEXTURE_3D, [SAMPLER_3D, NONE, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D]),
        (TEXTURE_CUBE_MAP, [SAMPLER_CUBE, SAMPLER_CUBE_SHADOW, INT_SAMPLER_CUBE, UNSIGNED_INT_SAMPLER_CUBE]),
        (TEXTURE_RECTANGLE, [SAMPLER_2D_RECT, NONE, NONE, NONE]),
        (
            TEXTURE_1D_ARRAY,
            [SAMPLER_1D_ARRAY, SAMPLER_1D_ARRAY_SHADOW, INT_SAMPLER_1D_ARRAY, UNSIGNED_INT_SAMPLER_1D_ARRAY],
        ),
        (
            TEXTURE_2D_ARRAY,
            [SAMPLER_2D_ARRAY, SAMPLER_2D_ARRAY_SHADOW, INT_SAMPLER_2D_ARRAY, UNSIGNED_INT_SAMPLER_2D_ARRAY],
        ),
        (
            TEXTURE_CUBE_MAP_ARRAY,
            [SAMPLER_CUBE_MAP_ARRAY, SAMPLER_CUBE_MAP_ARRAY_SHADOW, INT_SAMPLER_CUBE_MAP_ARRAY, NONE],
        ),
    ];
    all.into_iter().find(|(_, kinds)| kinds.contains(&kind)).map(|(target, kinds)| (target, kinds[0] == kind))
}

unsafe fn grey_texture(driver: &Driver, target: u32) -> u32 {
    let (mut name, texels) = (0, [[GREY, GREY, GREY, 255]; 2 * 2 * 6]);
    let (stored, format, kind, texels) = (gl::RGBA as i32, gl::RGBA, gl::UNSIGNED_BYTE, texels.as_ptr().cast());
    driver.GenTextures(1, &mut name);
    let fill = || match target {
        gl::TEXTURE_1D => driver.TexImage1D(target, 0, stored, 2, 0, format, kind, texels),
        gl::TEXTURE_3D | gl::TEXTURE_2D_ARRAY => driver.TexImage3D(target, 0, stored, 2, 2, 2, 0, format, kind, texels),
        gl::TEXTURE_CUBE_MAP_ARRAY => driver.TexImage3D(target, 0, stored, 2, 2, 6, 0, format, kind, texels),
        gl::TEXTURE_CUBE_MAP => (gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z)
            .for_each(|face| driver.TexImage2D(face, 0, stored, 2, 2, 0, format, kind, texels)),
        _ => driver.TexImage2D(target, 0, stored, 2, 2, 0, format, kind, texels),
    };
    driver.with_texture(target, name, || {
        UNPACK.tightly(driver, fill);
        driver.TexParameteri(target, gl::TEXTURE_MIN_FILTER, gl::LINEAR as i32);
        driver.TexParameteri(target, gl::TEXTURE_MAX_LEVEL, 0);
    });
    name
}

impl Textures {
    unsafe fn sampled(&mut self, bound: &Bound) -> Vec<Sampled> {
        let (driver, mut all) = (&bound.driver, Vec::new());
        for original in bound.parts.iter().filter_map(|part| part.original.as_ref()) {
            let list = || {
                let samplers = driver
                    .interface(original.name)
                    .uniforms
                    .into_iter()
                    .filter_map(|it| Some((target_of(it.kind)?, it)));
                let each = samplers.flat_map(|((target, is_picture), it)| {
                    it.locations.into_iter().map(move |at| (at, target, is_picture))
                });
                (Arc::clone(&original.linked), each.collect())
            };
            for &(location, target, is_picture) in
                &self.samplers.entry(Arc::as_ptr(&original.linked)).or_insert_with(list).1
            {
                let unit = Driver::ask(|out| driver.GetUniformiv(original.name, location, out)) as u32;
                all.push(Sampled { unit, target, is_picture });
            }
        }
        if driver.compatibility && !bound.has(Stage::Fragment) {
            let is_assembly =
                driver.has_extension("ARB_fragment_program") && driver.IsEnabled(gl::FRAGMENT_PROGRAM_ARB) != 0;
            for unit in
                0..driver.unsigned(if is_assembly { gl::MAX_TEXTURE_IMAGE_UNITS } else { gl::MAX_TEXTURE_UNITS })
            {
                driver.ActiveTexture(gl::TEXTURE0 + unit);
                let targets = FIXED_TARGETS.into_iter().filter(|&target| is_assembly || driver.IsEnabled(target) != 0);
                all.extend(targets.map(|target| Sampled { unit, target, is_picture: true }));
            }
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    pub unsafe fn apply(&mut self, scratch: &mut Scratch, bound: &Bound, treatment: Treatment) {
        let driver = &bound.driver;
        scratch.set(Gl::ActiveTexture, gl::ACTIVE_TEXTURE, gl::TEXTURE0);
        for Sampled { unit, target, is_picture } in self.sampled(bound) {
            driver.ActiveTexture(gl::TEXTURE0 + unit);
            let Some(binding) = texture_binding(target).filter(|&binding| driver.integer(binding) != 0) else {
                continue;
            };
            let face = if target == gl::TEXTURE_CUBE_MAP { gl::TEXTURE_CUBE_MAP_POSITIVE_X } else { target };
            let is_depth =
                || Driver::ask(|out| driver.GetTexLevelParameteriv(face, 0, gl::TEXTURE_DEPTH_SIZE, out)) != 0;
            if treatment.tiny_textures && is_picture && !is_depth() {
                let grey = *self.grey.entry((bound.group, target)).or_insert_with(|| grey_texture(driver, target));
                scratch.bind(Gl::BindTexture, target, binding, grey);
            } else if treatment.min_mip > 0 && target != gl::TEXTURE_RECTANGLE {
                clamp(scratch, target, treatment.min_mip as f32);
            }
            scratch.later(move |driver| driver.ActiveTexture(gl::TEXTURE0 + unit));
        }
    }
}

/// Raises the least level of detail of the active unit's sampler, or else of its texture.
unsafe fn clamp(scratch: &mut Scratch, target: u32, mip: f32) {
    let driver = &scratch.driver;
    let sampler = if driver.has(33, 30, &["ARB_sampler_objects"]) { driver.unsigned(gl::SAMPLER_BINDING) } else { 0 };
    type Parameter<T> = unsafe fn(&Gl, u32, u32, T);
    let (object, get, set): (_, Parameter<*mut f32>, Parameter<f32>) = match sampler {
        0 => (target, Gl::GetTexParameterfv, Gl::TexParameterf),
        _ => (sampler, Gl::GetSamplerParameterfv, Gl::SamplerParameterf),
    };
    let [least, most] = [gl::TEXTURE_MIN_LOD, gl::TEXTURE_MAX_LOD].map(|pname| {
        let mut value = 0.0;
        get(driver, object, pname, &mut value);
        value
    });
    set(driver, object, gl::TEXTURE_MIN_LOD, least.max(mip.min(most)));
    scratch.later(move |driver| set(driver, object, gl::TEXTURE_MIN_LOD, least));
}
