//! Reads texels with a compute shader, which no state of drawing can disturb.

use crate::texels::repack;
use crate::{Area, Driver, Level};
use framelens_gl_api::gl;
use framelens_texel::{Channel, Numeric, linear_to_srgb};
use std::ffi::CString;

/// Every driver can store this many texels of sixteen bytes.
const TEXELS_AT_ONCE: u32 = 1 << 20;

fn source(es_version: Option<u32>, target: u32, prefix: &str) -> Option<CString> {
    let (sampler, value) = match target {
        gl::TEXTURE_2D => ("2D", "texelFetch(image, at, 0)"),
        gl::TEXTURE_3D => ("3D", "texelFetch(image, ivec3(at, place.z), 0)"),
        gl::TEXTURE_2D_ARRAY => ("2DArray", "texelFetch(image, ivec3(at, place.z), 0)"),
        gl::TEXTURE_2D_MULTISAMPLE => ("2DMS", "texelFetch(image, at, place.w)"),
        gl::TEXTURE_2D_MULTISAMPLE_ARRAY => ("2DMSArray", "texelFetch(image, ivec3(at, place.z), place.w)"),
        gl::TEXTURE_CUBE_MAP => ("Cube", "textureLod(image, towards(at), 0.0)"),
        gl::TEXTURE_CUBE_MAP_ARRAY => ("CubeArray", "textureLod(image, vec4(towards(at), place.z / 6), 0.0)"),
        _ => return None,
    };
    let version = es_version.map_or("430".into(), |version| format!("{version}0 es"));
    let bits = if prefix.is_empty() { "floatBitsToUint" } else { "uvec4" };
    CString::new(format!(
        "#version {version}
        layout(local_size_x = 64) in;
        uniform highp {prefix}sampler{sampler} image;
        uniform ivec4 place;
        uniform ivec2 widths;
        layout(std430, binding = 0) writeonly buffer Texels {{ uvec4 texels[]; }};
        vec3 towards(ivec2 at) {{
            vec2 on = (vec2(at) + 0.5) / float(widths.y) * 2.0 - 1.0;
            float side = place.z % 2 == 0 ? 1.0 : -1.0;
            int axis = place.z % 6 / 2;
            if (axis == 0) return vec3(side, -on.y, -on.x * side);
            return axis == 1 ? vec3(on.x, side, on.y * side) : vec3(on.x * side, -on.y, side);
        }}
        void main() {{
            ivec2 own = ivec2(gl_GlobalInvocationID.xy), at = own + place.xy;
            if (own.x < widths.x) texels[own.y * widths.x + own.x] = {bits}({value});
        }}"
    ))
    .ok()
}

impl Driver {
    /// Binds a texture for a while, with one level alone, and with some parameters changed.
    pub(crate) unsafe fn at_level<T>(
        &self,
        target: u32,
        name: u32,
        mip: u32,
        more: &[(u32, u32)],
        work: impl FnOnce() -> T,
    ) -> T {
        self.with_texture(target, name, || {
            let ask = |pname| Driver::ask(|out| self.GetTexParameteriv(target, pname, out));
            let has_mips = !matches!(target, gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY);
            let levels = [(gl::TEXTURE_BASE_LEVEL, mip), (gl::TEXTURE_MAX_LEVEL, mip)];
            let wanted = levels.iter().filter(|_| has_mips).chain(more);
            let changes: Vec<_> = wanted.map(|&(pname, value)| (pname, value as i32, ask(pname))).collect();
            let changed = || changes.iter().filter(|(_, value, before)| value != before);
            changed().for_each(|&(pname, value, _)| self.TexParameteri(target, pname, value));
            let result = work();
            changed().for_each(|&(pname, _, before)| self.TexParameteri(target, pname, before));
            result
        })
    }

    /// Runs `work` with a program of ours in use.
    pub unsafe fn with_program<T>(&self, program: u32, work: impl FnOnce() -> T) -> T {
        let (before, mut holder) = (self.unsigned(gl::CURRENT_PROGRAM), 0);
        // A deleted program would go as soon as it left use.
        if before != 0 && Driver::ask(|out| self.GetProgramiv(before, gl::DELETE_STATUS, out)) != 0 {
            self.GenProgramPipelines(1, &mut holder);
            self.ActiveShaderProgram(holder, before);
        }
        let subroutines = crate::keyframe::STAGES.map(|(stage, _)| (stage, self.chosen_subroutines(stage)));
        // A program need not have every stage.
        self.drain_errors();
        let result = self.with_feedback_paused(|| {
            self.UseProgram(program);
            let result = work();
            self.UseProgram(before);
            result
        });
        for (stage, chosen) in subroutines.iter().filter(|(_, chosen)| !chosen.is_empty()) {
            self.UniformSubroutinesuiv(*stage, chosen.len() as i32, chosen.as_ptr());
        }
        (holder != 0).then(|| self.DeleteProgramPipelines(1, &holder));
        result
    }

    pub(crate) unsafe fn fetch(&self, target: u32, name: u32, level: &Level, area: Area) -> Option<Vec<u8>> {
        let format = &level.format;
        let words = |prefix, mode: Option<u32>| self.fetch_words(target, name, level, area, prefix, mode);
        if format.has(Channel::Red) {
            let prefix = match format.numeric {
                Numeric::Uint => "u",
                Numeric::Sint => "i",
                _ => "",
            };
            let is_encoded = |place| format.numeric == Numeric::Srgb && place < 3;
            return repack(format, &words(prefix, None)?, |place, value| {
                if is_encoded(place) { linear_to_srgb(value) } else { value }
            });
        }
        let firsts = |aspect, prefix, mode| match format.has(aspect) {
            true => {
                Some(words(prefix, Some(mode).filter(|_| format.channels == "ds"))?.into_iter().step_by(4).collect())
            }
            false => Some(vec![0; area.size[0] as usize * area.size[1] as usize]),
        };
        let depths: Vec<u32> = firsts(Channel::Depth, "", gl::DEPTH_COMPONENT)?;
        let stencils = firsts(Channel::Stencil, "u", gl::STENCIL_INDEX)?;
        let scaled = |depth: u32, most: u32| (f64::from(f32::from_bits(depth)) * f64::from(most)).round() as u64;
        let texel = |(depth, stencil): (u32, u32)| match format.kind {
            gl::UNSIGNED_BYTE => stencil.into(),
            gl::UNSIGNED_SHORT => scaled(depth, 0xffff),
            gl::UNSIGNED_INT => scaled(depth, u32::MAX),
            gl::UNSIGNED_INT_24_8 => scaled(depth, 0xff_ffff) << 8 | u64::from(stencil),
            _ => u64::from(stencil) << 32 | u64::from(depth),
        };
        let each = format.bytes(1, 1);
        Some(
            depths
                .into_iter()
                .zip(stencils)
                .flat_map(|pair| texel(pair).to_le_bytes().into_iter().take(each))
                .collect(),
        )
    }

    /// Deletes the programs that reading has made.
    pub unsafe fn forget_fetchers(&self) {
        self.fetchers.take().into_values().for_each(|program| self.DeleteProgram(program));
    }

    unsafe fn fetcher(&self, target: u32, prefix: &'static str) -> Option<u32> {
        self.has(43, 31, &[]).then_some(())?;
        let source = source(self.es.then_some(self.version), target, prefix)?;
        let make = || self.CreateShaderProgramv(gl::COMPUTE_SHADER, 1, &source.as_ptr());
        let program = *self.fetchers.borrow_mut().entry((target, prefix)).or_insert_with(make);
        (Driver::ask(|out| self.GetProgramiv(program, gl::LINK_STATUS, out)) != 0).then_some(program)
    }

    /// Four words for each texel. `mode` chooses between depth and stencil.
    unsafe fn fetch_words(
        &self,
        target: u32,
        name: u32,
        level: &Level,
        area: Area,
        prefix: &'static str,
        mode: Option<u32>,
    ) -> Option<Vec<u32>> {
        const STORAGE: u32 = gl::SHADER_STORAGE_BUFFER;
        let (program, unit) = (self.fetcher(target, prefix)?, self.unsigned(gl::ACTIVE_TEXTURE) - gl::TEXTURE0);
        let (mut sampler, mut buffer, [width, height]) = (0, 0, area.size);
        let [old_sampler, old_buffer] =
            [gl::SAMPLER_BINDING, gl::SHADER_STORAGE_BUFFER_BINDING].map(|it| self.unsigned(it));
        let old_range = self.bound_range(STORAGE, 0);
        self.GenSamplers(1, &mut sampler);
        self.SamplerParameteri(sampler, gl::TEXTURE_MIN_FILTER, gl::NEAREST as i32);
        self.SamplerParameteri(sampler, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
        self.BindSampler(unit, sampler);
        self.GenBuffers(1, &mut buffer);
        self.BindBufferBase(STORAGE, 0, buffer);
        let mut parameters: Vec<_> = (0..4).map(|place| (gl::TEXTURE_SWIZZLE_R + place, gl::RED + place)).collect();
        parameters.extend(mode.map(|mode| (gl::DEPTH_STENCIL_TEXTURE_MODE, mode)));
        let band = (TEXELS_AT_ONCE / width.max(1)).max(1);
        let read = |mut words: Vec<u32>, first: u32| {
            let (rows, [x, y]) = (band.min(height - first), area.origin.map(|number| number as i32));
            let count = 4 * (width * rows) as usize;
            self.BufferData(STORAGE, 4 * count as isize, std::ptr::null(), gl::STREAM_READ);
            let [image, place, widths] =
                [c"image", c"place", c"widths"].map(|it| self.GetUniformLocation(program, it.as_ptr()));
            self.Uniform1i(image, unit as i32);
            self.Uniform4i(place, x, y + first as i32, area.layer as i32, area.sample.unwrap_or(0) as i32);
            self.Uniform2i(widths, width as i32, level.width as i32);
            self.DispatchCompute(width.div_ceil(64), rows, 1);
            self.MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT);
            let mapped = self.MapBufferRange(STORAGE, 0, 4 * count as isize, gl::MAP_READ_BIT).cast::<u32>();
            (!mapped.is_null()).then(|| words.extend(std::slice::from_raw_parts(mapped, count)))?;
            self.UnmapBuffer(STORAGE);
            Some(words)
        };
        let all = || (0..height).step_by(band as usize).try_fold(Vec::new(), read);
        let words = self.at_level(target, name, level.mip, &parameters, || self.with_program(program, all));
        match old_range {
            (old, _, 0) => self.BindBufferBase(STORAGE, 0, old),
            (old, offset, bytes) => self.BindBufferRange(STORAGE, 0, old, offset as isize, bytes as isize),
        }
        self.BindBuffer(STORAGE, old_buffer);
        self.BindSampler(unit, old_sampler);
        self.DeleteBuffers(1, &buffer);
        self.DeleteSamplers(1, &sampler);
        words.filter(|_| self.drain_errors().is_empty())
    }

    /// The buffer at an index of a target, with its offset and its size, which is zero for all of it.
    pub unsafe fn bound_range(&self, target: u32, index: u32) -> (u32, u64, u64) {
        let names = match target {
            gl::UNIFORM_BUFFER => [gl::UNIFORM_BUFFER_BINDING, gl::UNIFORM_BUFFER_START, gl::UNIFORM_BUFFER_SIZE],
            gl::SHADER_STORAGE_BUFFER => {
                [gl::SHADER_STORAGE_BUFFER_BINDING, gl::SHADER_STORAGE_BUFFER_START, gl::SHADER_STORAGE_BUFFER_SIZE]
            }
            gl::ATOMIC_COUNTER_BUFFER => {
                [gl::ATOMIC_COUNTER_BUFFER_BINDING, gl::ATOMIC_COUNTER_BUFFER_START, gl::ATOMIC_COUNTER_BUFFER_SIZE]
            }
            _ => [
                gl::TRANSFORM_FEEDBACK_BUFFER_BINDING,
                gl::TRANSFORM_FEEDBACK_BUFFER_START,
                gl::TRANSFORM_FEEDBACK_BUFFER_SIZE,
            ],
        };
        let [buffer, offset, bytes] = names.map(|pname| {
            let mut value = 0;
            self.GetInteger64i_v(pname, index, &mut value);
            value.max(0) as u64
        });
        (buffer as u32, offset, bytes)
    }
}
