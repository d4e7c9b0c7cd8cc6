//! The state that only OpenGL has, in its own words: matrices, lights, fog and texture environments among it.

use super::state::{known, texture_settings};
use crate::Result;
use crate::stage::{Binding, Held, Program, Stage, Values};
use framelens_gl_api::{Kind, enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_query::Stage as ShaderStage;
use serde_json::{Map, Value, json};

#[rustfmt::skip]
const SWITCHES: [u32; 20] = [
    gl::DITHER, gl::FRAMEBUFFER_SRGB, gl::MULTISAMPLE, gl::SAMPLE_COVERAGE, gl::PROGRAM_POINT_SIZE, gl::LINE_SMOOTH,
    gl::POLYGON_SMOOTH, gl::TEXTURE_CUBE_MAP_SEAMLESS, gl::POINT_SMOOTH, gl::POINT_SPRITE, gl::LINE_STIPPLE,
    gl::POLYGON_STIPPLE, gl::LIGHTING, gl::COLOR_MATERIAL, gl::COLOR_SUM, gl::NORMALIZE, gl::RESCALE_NORMAL, gl::FOG,
    gl::AUTO_NORMAL, gl::VERTEX_PROGRAM_TWO_SIDE,
];

// Each name comes with its count of numbers, as `Values::shown` takes it.
#[rustfmt::skip]
const LIGHT: [(u32, usize); 10] = [
    (gl::POSITION, 4), (gl::AMBIENT, 4), (gl::DIFFUSE, 4), (gl::SPECULAR, 4), (gl::SPOT_DIRECTION, 3),
    (gl::SPOT_EXPONENT, 1), (gl::SPOT_CUTOFF, 1), (gl::CONSTANT_ATTENUATION, 1), (gl::LINEAR_ATTENUATION, 1),
    (gl::QUADRATIC_ATTENUATION, 1),
];
#[rustfmt::skip]
const LIGHT_MODEL: [(u32, usize); 6] = [
    (gl::LIGHT_MODEL_AMBIENT, 4), (gl::LIGHT_MODEL_LOCAL_VIEWER, 1), (gl::LIGHT_MODEL_TWO_SIDE, 1),
    (gl::LIGHT_MODEL_COLOR_CONTROL, 0), (gl::COLOR_MATERIAL_FACE, 0), (gl::COLOR_MATERIAL_PARAMETER, 0),
];
const MATERIAL: [(u32, usize); 5] =
    [(gl::AMBIENT, 4), (gl::DIFFUSE, 4), (gl::SPECULAR, 4), (gl::EMISSION, 4), (gl::SHININESS, 1)];
const FOG: [(u32, usize); 5] =
    [(gl::FOG_MODE, 0), (gl::FOG_COLOR, 4), (gl::FOG_DENSITY, 1), (gl::FOG_START, 1), (gl::FOG_END, 1)];
#[rustfmt::skip]
const COMBINER: [(u32, usize); 16] = [
    (gl::COMBINE_RGB, 0), (gl::SRC0_RGB, 0), (gl::OPERAND0_RGB, 0), (gl::SRC1_RGB, 0), (gl::OPERAND1_RGB, 0),
    (gl::SRC2_RGB, 0), (gl::OPERAND2_RGB, 0), (gl::RGB_SCALE, 1), (gl::COMBINE_ALPHA, 0), (gl::SRC0_ALPHA, 0),
    (gl::OPERAND0_ALPHA, 0), (gl::SRC1_ALPHA, 0), (gl::OPERAND1_ALPHA, 0), (gl::SRC2_ALPHA, 0),
    (gl::OPERAND2_ALPHA, 0), (gl::ALPHA_SCALE, 1),
];

unsafe fn plain(driver: &Driver, names: &[(u32, usize)]) -> Map<String, Value> {
    known(driver, names, |pname, out| driver.GetFloatv(pname, out))
}

unsafe fn lighting(driver: &Driver) -> Map<String, Value> {
    let mut all = plain(driver, &LIGHT_MODEL);
    for face in
        [gl::FRONT, gl::BACK].into_iter().take(if driver.integer(gl::LIGHT_MODEL_TWO_SIDE) != 0 { 2 } else { 1 })
    {
        let material = known(driver, &MATERIAL, |pname, out| driver.GetMaterialfv(face, pname, out));
        all.insert(if face == gl::FRONT { "material" } else { "back_material" }.into(), material.into());
    }
    for light in (gl::LIGHT0..=gl::LIGHT7).filter(|&light| driver.is_on(light)) {
        all.insert(
            enum_name("LightName", light),
            known(driver, &LIGHT, |pname, out| driver.GetLightfv(light, pname, out)).into(),
        );
    }
    all
}

/// Of the active unit.
unsafe fn texturing(driver: &Driver, target: u32, sampler: Option<u32>) -> Map<String, Value> {
    let environment = |pname, out| driver.GetTexEnvfv(gl::TEXTURE_ENV, pname, out);
    let mut all = Map::from_iter([("target".into(), enum_name("TextureTarget", target).into())]);
    all.extend(known(driver, &[(gl::TEXTURE_ENV_MODE, 0), (gl::TEXTURE_ENV_COLOR, 4)], environment));
    if Driver::ask_floats::<1>(|out| environment(gl::TEXTURE_ENV_MODE, out))[0] as u32 == gl::COMBINE {
        all.extend(known(driver, &COMBINER, environment));
    }
    all.extend(plain(driver, &[(gl::TEXTURE_MATRIX, 16)]));
    for axis in (0..4).filter(|axis| driver.is_on(gl::TEXTURE_GEN_S + axis)) {
        let names = [(gl::TEXTURE_GEN_MODE, 0), (gl::OBJECT_PLANE, 4), (gl::EYE_PLANE, 4)];
        let generation = known(driver, &names, |pname, out| driver.GetTexGenfv(gl::S + axis, pname, out));
        all.insert(enum_name("EnableCap", gl::TEXTURE_GEN_S + axis), generation.into());
    }
    all.insert("sampler".into(), texture_settings(driver, target, sampler).into());
    all
}

impl Stage {
    pub(super) unsafe fn more_state(&mut self, programs: &[Program]) -> Result<Map<String, Value>> {
        let (driver, mut more) = (&*self.driver()?, Map::new());
        let named = |kind, pname| self.key_of(kind, driver.unsigned(pname)).map(|key| self.frame.named(key).name);
        more.extend((self.executor.state.contexts.len() > 1).then(|| ("context".into(), self.executor.current.into())));
        more.extend(
            named(Kind::Framebuffer, gl::DRAW_FRAMEBUFFER_BINDING).map(|name| ("framebuffer".into(), name.into())),
        );
        more.extend(
            named(Kind::VertexArray, gl::VERTEX_ARRAY_BINDING).map(|name| ("vertex_array".into(), name.into())),
        );
        let planes = (0..driver.unsigned(gl::MAX_CLIP_DISTANCES).min(8)).map(|plane| gl::CLIP_DISTANCE0 + plane);
        let enabled = SWITCHES.into_iter().chain(planes.clone()).filter(|&switch| driver.is_on(switch));
        more.insert("enabled".into(), enabled.map(|switch| enum_name("EnableCap", switch)).collect());
        more.extend(plain(driver, &[(gl::POINT_SIZE, 1)]).into_iter().filter(|(_, size)| size.as_f64() != Some(1.0)));
        // A shader of a compatibility context may read any of this.
        let is_fixed = |stage| {
            programs.iter().all(|program| {
                program.stage != stage || program.reflection.reads_fixed_state || program.key.kind != Kind::Program
            })
        };
        if !driver.compatibility || !is_fixed(ShaderStage::Vertex) && !is_fixed(ShaderStage::Fragment) {
            return Ok(more);
        }
        more.extend(plain(driver, &[(gl::MODELVIEW_MATRIX, 16), (gl::PROJECTION_MATRIX, 16), (gl::SHADE_MODEL, 0)]));
        more.extend(driver.is_on(gl::LIGHTING).then(|| ("lighting".into(), lighting(driver).into())));
        more.extend(driver.is_on(gl::FOG).then(|| ("fog".into(), plain(driver, &FOG).into())));
        for plane in planes.filter(|&plane| driver.is_on(plane)) {
            let mut equation = [0.0; 4];
            driver.GetClipPlane(plane, equation.as_mut_ptr());
            more.insert(format!("GL_CLIP_PLANE{}", plane - gl::CLIP_DISTANCE0), json!(equation));
        }
        for Binding { index, held, .. } in self.fixed_textures(programs)? {
            if let Held::Texture { part, target, sampler } = held {
                let mut unit = Map::from_iter([("texture".into(), self.frame.named(part.key).name.into())]);
                unit.extend(driver.in_unit(index, || {
                    texturing(driver, target, sampler.and_then(|key| self.executor.names.real(key)))
                }));
                more.insert(format!("GL_TEXTURE{index}"), unit.into());
            }
        }
        Ok(more)
    }
}
