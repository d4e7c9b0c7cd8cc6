//! The state of a context that is plain numbers and switches.

use super::Describer;
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::{Call, Type, gl};

/// A command, its first arguments, and the state that gives the rest.
pub(super) type Row = (Command, &'static [u32], &'static [u32]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (BlendColor, &[], &[gl::BLEND_COLOR]),
    (ClearColor, &[], &[gl::COLOR_CLEAR_VALUE]),
    (ClearStencil, &[], &[gl::STENCIL_CLEAR_VALUE]),
    (CullFace, &[], &[gl::CULL_FACE_MODE]),
    (DepthFunc, &[], &[gl::DEPTH_FUNC]),
    (DepthMask, &[], &[gl::DEPTH_WRITEMASK]),
    (FrontFace, &[], &[gl::FRONT_FACE]),
    (LineWidth, &[], &[gl::LINE_WIDTH]),
    (PolygonOffset, &[], &[gl::POLYGON_OFFSET_FACTOR, gl::POLYGON_OFFSET_UNITS]),
    (SampleCoverage, &[], &[gl::SAMPLE_COVERAGE_VALUE, gl::SAMPLE_COVERAGE_INVERT]),
];

/// Another driver may lack these, so they are left out while they end with the values that GL starts with.
#[rustfmt::skip]
const RARE: &[(Row, &[f64])] = &[
    ((ClipControl, &[], &[gl::CLIP_ORIGIN, gl::CLIP_DEPTH_MODE]), &[gl::LOWER_LEFT as f64, gl::NEGATIVE_ONE_TO_ONE as f64]),
    ((DepthBoundsEXT, &[], &[gl::DEPTH_BOUNDS_EXT]), &[0.0, 1.0]),
    ((MinSampleShading, &[], &[gl::MIN_SAMPLE_SHADING_VALUE]), &[0.0]),
    ((PatchParameteri, &[gl::PATCH_VERTICES], &[gl::PATCH_VERTICES]), &[3.0]),
    ((PatchParameterfv, &[gl::PATCH_DEFAULT_OUTER_LEVEL], &[gl::PATCH_DEFAULT_OUTER_LEVEL]), &[1.0; 4]),
    ((PatchParameterfv, &[gl::PATCH_DEFAULT_INNER_LEVEL], &[gl::PATCH_DEFAULT_INNER_LEVEL]), &[1.0; 2]),
    ((PolygonOffsetClamp, &[], &[gl::POLYGON_OFFSET_FACTOR, gl::POLYGON_OFFSET_UNITS, gl::POLYGON_OFFSET_CLAMP]), &[0.0]),
];

#[rustfmt::skip]
const STENCIL: &[Row] = &[
    (StencilFuncSeparate, &[gl::FRONT], &[gl::STENCIL_FUNC, gl::STENCIL_REF, gl::STENCIL_VALUE_MASK]),
    (StencilFuncSeparate, &[gl::BACK], &[gl::STENCIL_BACK_FUNC, gl::STENCIL_BACK_REF, gl::STENCIL_BACK_VALUE_MASK]),
    (StencilOpSeparate, &[gl::FRONT], &[gl::STENCIL_FAIL, gl::STENCIL_PASS_DEPTH_FAIL, gl::STENCIL_PASS_DEPTH_PASS]),
    (StencilOpSeparate, &[gl::BACK], &[gl::STENCIL_BACK_FAIL, gl::STENCIL_BACK_PASS_DEPTH_FAIL, gl::STENCIL_BACK_PASS_DEPTH_PASS]),
    (StencilMaskSeparate, &[gl::FRONT], &[gl::STENCIL_WRITEMASK]),
    (StencilMaskSeparate, &[gl::BACK], &[gl::STENCIL_BACK_WRITEMASK]),
];

/// Of the face that EXT_stencil_two_side has made active.
#[rustfmt::skip]
const ACTIVE_STENCIL: &[Row] = &[
    (StencilFunc, &[], &[gl::STENCIL_FUNC, gl::STENCIL_REF, gl::STENCIL_VALUE_MASK]),
    (StencilOp, &[], &[gl::STENCIL_FAIL, gl::STENCIL_PASS_DEPTH_FAIL, gl::STENCIL_PASS_DEPTH_PASS]),
    (StencilMask, &[], &[gl::STENCIL_WRITEMASK]),
];

#[rustfmt::skip]
const ES: &[Row] = &[
    (ClearDepthf, &[], &[gl::DEPTH_CLEAR_VALUE]),
    (PrimitiveBoundingBox, &[], &[gl::PRIMITIVE_BOUNDING_BOX]),
];

#[rustfmt::skip]
const DESKTOP: &[Row] = &[
    (ClearDepth, &[], &[gl::DEPTH_CLEAR_VALUE]),
    (LogicOp, &[], &[gl::LOGIC_OP_MODE]),
    (PointParameterf, &[gl::POINT_FADE_THRESHOLD_SIZE], &[gl::POINT_FADE_THRESHOLD_SIZE]),
    (PointParameteri, &[gl::POINT_SPRITE_COORD_ORIGIN], &[gl::POINT_SPRITE_COORD_ORIGIN]),
    (PointSize, &[], &[gl::POINT_SIZE]),
    (PrimitiveRestartIndex, &[], &[gl::PRIMITIVE_RESTART_INDEX]),
    (ProvokingVertex, &[], &[gl::PROVOKING_VERTEX]),
    (ClampColor, &[gl::CLAMP_READ_COLOR], &[gl::CLAMP_READ_COLOR]),
];

/// The command that sets all of some indexed state, the one that sets one, the state that counts them, and the state.
#[rustfmt::skip]
const INDEXED: [(Command, Command, u32, &[u32]); 5] = [
    (Viewport, ViewportIndexedf, gl::MAX_VIEWPORTS, &[gl::VIEWPORT]),
    (Scissor, ScissorIndexed, gl::MAX_VIEWPORTS, &[gl::SCISSOR_BOX]),
    (ColorMask, ColorMaski, gl::MAX_DRAW_BUFFERS, &[gl::COLOR_WRITEMASK]),
    (BlendFuncSeparate, BlendFuncSeparatei, gl::MAX_DRAW_BUFFERS, &[gl::BLEND_SRC_RGB, gl::BLEND_DST_RGB, gl::BLEND_SRC_ALPHA, gl::BLEND_DST_ALPHA]),
    (BlendEquationSeparate, BlendEquationSeparatei, gl::MAX_DRAW_BUFFERS, &[gl::BLEND_EQUATION_RGB, gl::BLEND_EQUATION_ALPHA]),
];

#[rustfmt::skip]
const HINTS: [u32; 8] = [
    gl::LINE_SMOOTH_HINT, gl::POLYGON_SMOOTH_HINT, gl::TEXTURE_COMPRESSION_HINT, gl::FRAGMENT_SHADER_DERIVATIVE_HINT,
    gl::GENERATE_MIPMAP_HINT, gl::PERSPECTIVE_CORRECTION_HINT, gl::POINT_SMOOTH_HINT, gl::FOG_HINT,
];

#[rustfmt::skip]
const SWITCHES: &[u32] = &[
    gl::BLEND, gl::BLEND_ADVANCED_COHERENT_KHR, gl::COLOR_LOGIC_OP, gl::CULL_FACE, gl::DEPTH_BOUNDS_TEST_EXT, gl::DEPTH_CLAMP,
    gl::DEPTH_CLAMP_NEAR_AMD, gl::DEPTH_CLAMP_FAR_AMD, gl::DEPTH_TEST, gl::DITHER, gl::FRAMEBUFFER_SRGB, gl::LINE_SMOOTH,
    gl::MULTISAMPLE, gl::POLYGON_OFFSET_FILL, gl::POLYGON_OFFSET_LINE, gl::POLYGON_OFFSET_POINT, gl::POLYGON_SMOOTH,
    gl::PRIMITIVE_RESTART, gl::PRIMITIVE_RESTART_FIXED_INDEX, gl::PROGRAM_POINT_SIZE, gl::RASTERIZER_DISCARD,
    gl::SAMPLE_ALPHA_TO_COVERAGE, gl::SAMPLE_ALPHA_TO_ONE, gl::SAMPLE_COVERAGE, gl::SAMPLE_MASK, gl::SAMPLE_SHADING,
    gl::SCISSOR_TEST, gl::STENCIL_TEST, gl::TEXTURE_CUBE_MAP_SEAMLESS, gl::CONSERVATIVE_RASTERIZATION_INTEL,
    gl::BLACKHOLE_RENDER_INTEL, gl::FETCH_PER_SAMPLE_ARM, gl::REPRESENTATIVE_FRAGMENT_TEST_NV,
];

/// These may start as on, so they are always written.
const ON_AT_FIRST: [u32; 4] = [gl::DITHER, gl::MULTISAMPLE, gl::FRAMEBUFFER_SRGB, gl::BLEND_ADVANCED_COHERENT_KHR];

impl crate::Driver {
    /// Nothing if the context has no such switch.
    pub(crate) unsafe fn switch(&self, switch: u32) -> Option<bool> {
        self.drain_errors();
        let is_on = self.IsEnabled(switch) != 0;
        (self.GetError() == gl::NO_ERROR).then_some(is_on)
    }

    /// The values of some state, or of one index of it, as exactly as a setter takes them.
    unsafe fn values_for(&self, setter: Command, pnames: &[u32], index: Option<u32>) -> Option<Vec<f64>> {
        let takes = |of: Type| setter.definition().parameters.iter().any(|one| one.element == of);
        let [whole, indexed] = match () {
            _ if takes(Type::F64) => [GetDoublev, GetDoublei_v],
            _ if takes(Type::F32) => [GetFloatv, GetFloati_v],
            // An unsigned number may not fit a signed one.
            _ if setter == PrimitiveRestartIndex && self.has(32, 30, &[]) => [GetInteger64v; 2],
            _ => [GetIntegerv, GetIntegeri_v],
        };
        let ask = |&pname: &u32| {
            let answer =
                index.map_or_else(|| self.answer(whole, &[pname]), |index| self.answer(indexed, &[pname, index]));
            (!answer.is_empty()).then_some(answer)
        };
        Some(pnames.iter().map(ask).collect::<Option<Vec<_>>>()?.concat())
    }
}

impl Describer<'_> {
    pub(super) unsafe fn row(&mut self, setter: Command, constants: &[u32], pnames: &[u32]) {
        if let Some(values) = self.driver.values_for(setter, pnames, None) {
            self.put_numbers(setter, &[super::ask::numbers(constants), values].concat());
        }
    }

    pub(super) unsafe fn rows(&mut self, rows: &[Row]) {
        rows.iter().for_each(|&(setter, constants, pnames)| self.row(setter, constants, pnames));
    }

    pub(super) unsafe fn switches(&mut self, switches: impl IntoIterator<Item = u32>) {
        for switch in switches {
            match self.driver.switch(switch) {
                Some(true) => self.put(Call::new(Enable, &[&switch])),
                Some(false) if self.overwrites || ON_AT_FIRST.contains(&switch) => {
                    self.put(Call::new(Disable, &[&switch]))
                }
                _ => {}
            }
        }
    }

    unsafe fn indexed(&mut self, (all, one, count, pnames): (Command, Command, u32, &[u32])) {
        let driver = self.driver;
        let Some(first) = driver.values_for(all, pnames, None) else { return };
        // Only the command that takes one equation takes an advanced one.
        let joined = |setter, values: &[f64]| match (setter, values) {
            (BlendEquationSeparate, [colour, alpha]) if colour == alpha => BlendEquation,
            (BlendEquationSeparatei, [colour, alpha]) if colour == alpha => BlendEquationi,
            _ => setter,
        };
        self.put_numbers(joined(all, &first), &first);
        for index in (0..driver.unsigned(count)).filter(|_| driver.has(30, 30, &[])) {
            if let Some(values) = driver.values_for(one, pnames, Some(index)).filter(|values| *values != first) {
                self.put_numbers(joined(one, &values), &[&[index.into()], &values[..]].concat());
            }
        }
    }

    pub(super) unsafe fn settings_of_all(&mut self) {
        let driver = self.driver;
        self.rows(ROWS);
        for &((setter, constants, pnames), initial) in RARE {
            // Mesa starts with both bounds at zero.
            let is_set = |now: Vec<f64>| !now.ends_with(initial) && (setter != DepthBoundsEXT || now != [0.0; 2]);
            if self.overwrites || driver.values_for(setter, pnames, None).is_some_and(is_set) {
                self.row(setter, constants, pnames);
            }
        }
        self.rows(if driver.es { ES } else { DESKTOP });
        self.stencil();
        INDEXED.into_iter().for_each(|row| self.indexed(row));
        let [all, one] = if driver.es { [DepthRangef, DepthRangeIndexedfOES] } else { [DepthRange, DepthRangeIndexed] };
        self.indexed((all, one, gl::MAX_VIEWPORTS, &[gl::DEPTH_RANGE]));
        HINTS.into_iter().for_each(|hint| self.copy_unless(GetIntegerv, Hint, &[hint], &[gl::DONT_CARE.into()]));
        self.switches(
            SWITCHES
                .iter()
                .copied()
                .chain((0..driver.unsigned(gl::MAX_CLIP_DISTANCES)).map(|index| gl::CLIP_DISTANCE0 + index)),
        );
        let has_indexed = driver.has(30, 32, &["EXT_draw_buffers2", "EXT_draw_buffers_indexed", "OES_viewport_array"]);
        for (switch, count) in [(gl::BLEND, gl::MAX_DRAW_BUFFERS), (gl::SCISSOR_TEST, gl::MAX_VIEWPORTS)] {
            let first = driver.IsEnabled(switch);
            for index in
                (1..driver.unsigned(count)).filter(|&index| has_indexed && driver.IsEnabledi(switch, index) != first)
            {
                self.put(Call::new(if first == 0 { Enablei } else { Disablei }, &[&switch, &index]));
            }
        }
        for word in 0..driver.unsigned(gl::MAX_SAMPLE_MASK_WORDS) {
            self.put(Call::new(SampleMaski, &[&word, &driver.first(GetIntegeri_v, &[gl::SAMPLE_MASK_VALUE, word])]));
        }
        match driver.answer(GetIntegerv, &[gl::POLYGON_MODE])[..] {
            [front, back] if front != back && driver.compatibility => {
                self.put_numbers(PolygonMode, &[gl::FRONT.into(), front]);
                self.put_numbers(PolygonMode, &[gl::BACK.into(), back]);
            }
            [both, ..] => self.put_numbers(PolygonMode, &[gl::FRONT_AND_BACK.into(), both]),
            [] => {}
        }
    }

    unsafe fn stencil(&mut self) {
        let driver = self.driver;
        // A reference is given as clamped to the bits of the bound stencil buffer, so one is bound.
        driver.with_one_pixel(gl::STENCIL_INDEX8, gl::STENCIL_ATTACHMENT, || {
            let active = (driver.compatibility && driver.has_extension("EXT_stencil_two_side"))
                .then(|| driver.unsigned(gl::ACTIVE_STENCIL_FACE_EXT));
            let choose = |this: &mut Self, face: u32| {
                driver.ActiveStencilFaceEXT(face);
                this.put(Call::new(ActiveStencilFaceEXT, &[&face]));
            };
            if active.is_some() {
                choose(self, gl::BACK);
                self.rows(ACTIVE_STENCIL);
                choose(self, gl::FRONT);
            }
            self.rows(STENCIL);
            active.inspect(|&face| choose(self, face));
        });
    }
}
