//! The state of the fixed functions, in a compatibility context.

use super::Describer;
use super::ask::numbers;
use super::settings::Row;
use crate::pixels::{PACK, TRANSFER};
use crate::pointers::control_point_size;
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::{call, gl};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (AlphaFunc, &[], &[gl::ALPHA_TEST_FUNC, gl::ALPHA_TEST_REF]),
    (ClampColor, &[gl::CLAMP_VERTEX_COLOR], &[gl::CLAMP_VERTEX_COLOR]),
    (ClearAccum, &[], &[gl::ACCUM_CLEAR_VALUE]),
    (ClearIndex, &[], &[gl::INDEX_CLEAR_VALUE]),
    (ColorMaterial, &[], &[gl::COLOR_MATERIAL_FACE, gl::COLOR_MATERIAL_PARAMETER]),
    (IndexMask, &[], &[gl::INDEX_WRITEMASK]),
    (LineStipple, &[], &[gl::LINE_STIPPLE_REPEAT, gl::LINE_STIPPLE_PATTERN]),
    (ListBase, &[], &[gl::LIST_BASE]),
    (MapGrid1f, &[], &[gl::MAP1_GRID_SEGMENTS, gl::MAP1_GRID_DOMAIN]),
    (PixelZoom, &[], &[gl::ZOOM_X, gl::ZOOM_Y]),
    (ShadeModel, &[], &[gl::SHADE_MODEL]),
];

#[rustfmt::skip]
const CURRENT: &[Row] = &[
    (Color4f, &[], &[gl::CURRENT_COLOR]),
    (SecondaryColor3f, &[], &[gl::CURRENT_SECONDARY_COLOR]),
    (Normal3f, &[], &[gl::CURRENT_NORMAL]),
    (FogCoordf, &[], &[gl::CURRENT_FOG_COORD]),
    (Indexf, &[], &[gl::CURRENT_INDEX]),
    (EdgeFlag, &[], &[gl::EDGE_FLAG]),
];

/// What `glWindowPos` copies into the raster position.
#[rustfmt::skip]
const RASTER: &[Row] = &[
    (Color4f, &[], &[gl::CURRENT_RASTER_COLOR]),
    (SecondaryColor3f, &[], &[gl::CURRENT_RASTER_SECONDARY_COLOR]),
    (FogCoordf, &[], &[gl::CURRENT_RASTER_DISTANCE]),
];

/// Commands that take the name of the state that they set.
#[rustfmt::skip]
const NAMED: [(Command, &[u32]); 3] = [
    (Fogfv, &[gl::FOG_MODE, gl::FOG_DENSITY, gl::FOG_START, gl::FOG_END, gl::FOG_INDEX, gl::FOG_COLOR, gl::FOG_COORD_SRC, gl::FOG_DISTANCE_MODE_NV]),
    (LightModelfv, &[gl::LIGHT_MODEL_AMBIENT, gl::LIGHT_MODEL_COLOR_CONTROL, gl::LIGHT_MODEL_LOCAL_VIEWER, gl::LIGHT_MODEL_TWO_SIDE]),
    (PointParameterfv, &[gl::POINT_SIZE_MIN, gl::POINT_SIZE_MAX, gl::POINT_DISTANCE_ATTENUATION]),
];

const MATERIAL: [u32; 6] = [gl::AMBIENT, gl::DIFFUSE, gl::SPECULAR, gl::EMISSION, gl::SHININESS, gl::COLOR_INDEXES];

#[rustfmt::skip]
const ENVIRONMENT: &[u32] = &[
    gl::TEXTURE_ENV_MODE, gl::TEXTURE_ENV_COLOR, gl::COMBINE_RGB, gl::COMBINE_ALPHA, gl::RGB_SCALE, gl::ALPHA_SCALE,
    gl::SRC0_RGB, gl::SRC1_RGB, gl::SRC2_RGB, gl::SOURCE3_RGB_NV, gl::SRC0_ALPHA, gl::SRC1_ALPHA, gl::SRC2_ALPHA, gl::SOURCE3_ALPHA_NV,
    gl::OPERAND0_RGB, gl::OPERAND1_RGB, gl::OPERAND2_RGB, gl::OPERAND3_RGB_NV,
    gl::OPERAND0_ALPHA, gl::OPERAND1_ALPHA, gl::OPERAND2_ALPHA, gl::OPERAND3_ALPHA_NV,
];

#[rustfmt::skip]
const SWITCHES: &[u32] = &[
    gl::ALPHA_TEST, gl::AUTO_NORMAL, gl::COLOR_MATERIAL, gl::COLOR_SUM, gl::FOG, gl::INDEX_LOGIC_OP, gl::LIGHTING, gl::LINE_STIPPLE,
    gl::NORMALIZE, gl::POINT_SMOOTH, gl::POINT_SPRITE, gl::POLYGON_STIPPLE, gl::RESCALE_NORMAL, gl::VERTEX_PROGRAM_TWO_SIDE,
    gl::VERTEX_PROGRAM_ARB, gl::FRAGMENT_PROGRAM_ARB, gl::STENCIL_TEST_TWO_SIDE_EXT, gl::RASTER_POSITION_UNCLIPPED_IBM,
    gl::FRAGMENT_SHADER_ATI,
];

#[rustfmt::skip]
const UNIT_SWITCHES: [u32; 9] = [
    gl::TEXTURE_1D, gl::TEXTURE_2D, gl::TEXTURE_3D, gl::TEXTURE_CUBE_MAP, gl::TEXTURE_RECTANGLE,
    gl::TEXTURE_GEN_S, gl::TEXTURE_GEN_T, gl::TEXTURE_GEN_R, gl::TEXTURE_GEN_Q,
];

impl Describer<'_> {
    /// Runs `work` with each of some texture units active.
    pub(super) unsafe fn in_units(&mut self, count: u32, mut work: impl FnMut(&mut Self, u32)) {
        let before = self.driver.unsigned(gl::ACTIVE_TEXTURE);
        for unit in gl::TEXTURE0..gl::TEXTURE0 + self.driver.unsigned(count) {
            self.driver.ActiveTexture(unit);
            work(self, unit);
        }
        self.driver.ActiveTexture(before);
    }

    /// It needs identity matrices, since GL keeps positions and planes as they were transformed.
    pub(super) unsafe fn fixed_functions(&mut self) {
        let driver = self.driver;
        self.put(call!(Disable(gl::COLOR_MATERIAL)));
        self.raster_position();
        self.current_values(CURRENT, gl::CURRENT_TEXTURE_COORDS);
        self.rows(ROWS);
        for (setter, pnames) in NAMED {
            pnames.iter().for_each(|&pname| self.copy(GetFloatv, setter, &[pname]));
        }
        TRANSFER.iter().for_each(|&(pname, _)| self.copy(GetFloatv, PixelTransferf, &[pname]));
        let lights = gl::LIGHT0..gl::LIGHT0 + driver.unsigned(gl::MAX_LIGHTS);
        for light in lights.clone() {
            (gl::AMBIENT..=gl::QUADRATIC_ATTENUATION).for_each(|pname| self.copy(GetLightfv, Lightfv, &[light, pname]));
        }
        for face in [gl::FRONT, gl::BACK] {
            MATERIAL.into_iter().for_each(|pname| self.copy(GetMaterialfv, Materialfv, &[face, pname]));
        }
        for plane in 0..driver.unsigned(gl::MAX_CLIP_PLANES) {
            self.copy_unless(GetClipPlane, ClipPlane, &[gl::CLIP_PLANE0 + plane], &[0.0; 4]);
        }
        if let (&[columns, rows], &[u1, u2, v1, v2]) = (
            &driver.answer(GetFloatv, &[gl::MAP2_GRID_SEGMENTS])[..],
            &driver.answer(GetFloatv, &[gl::MAP2_GRID_DOMAIN])[..],
        ) {
            self.put_numbers(MapGrid2f, &[columns, u1, u2, rows, v1, v2]);
        }
        self.texture_units();
        let mut stipple = [0u8; 128];
        PACK.tightly(driver, || driver.GetPolygonStipple(stipple.as_mut_ptr()));
        self.put(call!(PolygonStipple(stipple.as_slice())));
        self.switches(SWITCHES.iter().copied().chain(lights).chain(evaluators()));
    }

    unsafe fn current_values(&mut self, rows: &[Row], coordinates: u32) {
        self.rows(rows);
        self.in_units(gl::MAX_TEXTURE_COORDS, |this, unit| this.row(MultiTexCoord4f, &[unit], &[coordinates]));
    }

    unsafe fn raster_position(&mut self) {
        self.current_values(RASTER, gl::CURRENT_RASTER_TEXTURE_COORDS);
        self.put(call!(DepthRange(0, 1)));
        self.put(call!(Fogi(gl::FOG_COORD_SRC, gl::FOG_COORD)));
        self.row(WindowPos3f, &[], &[gl::CURRENT_RASTER_POSITION]);
        if self.driver.integer(gl::CURRENT_RASTER_POSITION_VALID) == 0 {
            self.put(call!(RasterPos4f(2, 2, 2, -1)));
        }
    }

    unsafe fn texture_units(&mut self) {
        self.in_units(gl::MAX_TEXTURE_COORDS, |this, unit| {
            this.put(call!(ActiveTexture(unit)));
            ENVIRONMENT.iter().for_each(|&pname| this.copy(GetTexEnvfv, TexEnvfv, &[gl::TEXTURE_ENV, pname]));
            this.copy(GetTexEnvfv, TexEnvfv, &[gl::TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS]);
            this.copy(GetTexEnviv, TexEnviv, &[gl::POINT_SPRITE, gl::COORD_REPLACE]);
            for coordinate in gl::S..=gl::Q {
                (gl::TEXTURE_GEN_MODE..=gl::EYE_PLANE)
                    .for_each(|pname| this.copy(GetTexGenfv, TexGenfv, &[coordinate, pname]));
            }
            this.switches(UNIT_SWITCHES);
        });
    }

    /// The state that no attribute stack holds: pixel maps, evaluators, assembly programs and selection.
    pub(super) unsafe fn fixed_tables(&mut self) {
        let driver = self.driver;
        for map in gl::PIXEL_MAP_I_TO_I..=gl::PIXEL_MAP_A_TO_A {
            let mut values =
                vec![0f32; driver.unsigned(map - gl::PIXEL_MAP_I_TO_I + gl::PIXEL_MAP_I_TO_I_SIZE) as usize];
            PACK.tightly(driver, || driver.GetPixelMapfv(map, values.as_mut_ptr()));
            (self.overwrites || values != [0.0])
                .then(|| self.put(call!(PixelMapfv(map, values.len(), values.as_slice()))));
        }
        evaluators().for_each(|target| self.evaluator(target));
        for (target, extension) in
            [(gl::VERTEX_PROGRAM_ARB, "ARB_vertex_program"), (gl::FRAGMENT_PROGRAM_ARB, "ARB_fragment_program")]
        {
            if driver.has_extension(extension) {
                self.assembly_program(0, target);
                self.put(call!(BindProgramARB(
                    target,
                    driver.first(GetProgramivARB, &[target, gl::PROGRAM_BINDING_ARB])
                )));
                for index in 0..driver.first(GetProgramivARB, &[target, gl::MAX_PROGRAM_ENV_PARAMETERS_ARB]) {
                    self.copy_unless(
                        GetProgramEnvParameterfvARB,
                        ProgramEnvParameter4fvARB,
                        &[target, index],
                        &[0.0; 4],
                    );
                }
            }
        }
        if driver.has_extension("NV_primitive_restart") && driver.IsEnabled(gl::PRIMITIVE_RESTART_NV) != 0 {
            self.put(call!(EnableClientState(gl::PRIMITIVE_RESTART_NV)));
        }
        self.selection();
    }

    unsafe fn selection(&mut self) {
        let (driver, room) = (self.driver, framelens_gl_api::Value::Omitted);
        if let size @ 1.. = driver.integer(gl::SELECTION_BUFFER_SIZE) {
            self.put(call!(SelectBuffer(size, room)));
        }
        if let size @ 1.. = driver.integer(gl::FEEDBACK_BUFFER_SIZE) {
            self.put(call!(FeedbackBuffer(size, driver.unsigned(gl::FEEDBACK_BUFFER_TYPE), room)));
        }
        // What it has gathered so far goes only to the program.
        self.put(call!(RenderMode(driver.unsigned(gl::RENDER_MODE))));
    }

    unsafe fn evaluator(&mut self, target: u32) {
        let (driver, size) = (self.driver, control_point_size(target) as f64);
        let (order, domain) =
            (driver.answer(GetMapfv, &[target, gl::ORDER]), driver.answer(GetMapfv, &[target, gl::DOMAIN]));
        let (setter, shape) = match (&order[..], &domain[..]) {
            (&[count], &[from, to]) => (Map1f, vec![from, to, size, count]),
            (&[columns, rows], &[u1, u2, v1, v2]) => (Map2f, vec![u1, u2, size * rows, columns, v1, v2, size, rows]),
            _ => return,
        };
        let mut points = vec![0f32; (order.iter().product::<f64>() * size) as usize];
        driver.GetMapfv(target, gl::COEFF, points.as_mut_ptr());
        self.put_numbers(setter, &[numbers(&[target]), shape, points.into_iter().map(f64::from).collect()].concat());
    }
}

fn evaluators() -> impl Iterator<Item = u32> {
    (gl::MAP1_COLOR_4..=gl::MAP1_VERTEX_4).chain(gl::MAP2_COLOR_4..=gl::MAP2_VERTEX_4)
}
