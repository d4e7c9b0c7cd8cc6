//! What a linked program holds: its uniforms' values, and its blocks' bindings.

use super::Describer;
use super::objects::text;
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::added::Variable;
use framelens_gl_api::{Call, Kind, call, gl};

/// A query, and the setters of the types that it reads.
#[rustfmt::skip]
const TYPES: [(Command, &[(u32, Command)]); 6] = [
    (GetUniformfv, &[
        (gl::FLOAT, Uniform1fv), (gl::FLOAT_VEC2, Uniform2fv), (gl::FLOAT_VEC3, Uniform3fv), (gl::FLOAT_VEC4, Uniform4fv),
        (gl::FLOAT_MAT2, UniformMatrix2fv), (gl::FLOAT_MAT2x3, UniformMatrix2x3fv), (gl::FLOAT_MAT2x4, UniformMatrix2x4fv),
        (gl::FLOAT_MAT3x2, UniformMatrix3x2fv), (gl::FLOAT_MAT3, UniformMatrix3fv), (gl::FLOAT_MAT3x4, UniformMatrix3x4fv),
        (gl::FLOAT_MAT4x2, UniformMatrix4x2fv), (gl::FLOAT_MAT4x3, UniformMatrix4x3fv), (gl::FLOAT_MAT4, UniformMatrix4fv),
    ]),
    (GetUniformdv, &[
        (gl::DOUBLE, Uniform1dv), (gl::DOUBLE_VEC2, Uniform2dv), (gl::DOUBLE_VEC3, Uniform3dv), (gl::DOUBLE_VEC4, Uniform4dv),
        (gl::DOUBLE_MAT2, UniformMatrix2dv), (gl::DOUBLE_MAT2x3, UniformMatrix2x3dv), (gl::DOUBLE_MAT2x4, UniformMatrix2x4dv),
        (gl::DOUBLE_MAT3x2, UniformMatrix3x2dv), (gl::DOUBLE_MAT3, UniformMatrix3dv), (gl::DOUBLE_MAT3x4, UniformMatrix3x4dv),
        (gl::DOUBLE_MAT4x2, UniformMatrix4x2dv), (gl::DOUBLE_MAT4x3, UniformMatrix4x3dv), (gl::DOUBLE_MAT4, UniformMatrix4dv),
    ]),
    (GetUniformiv, &[
        (gl::INT_VEC2, Uniform2iv), (gl::INT_VEC3, Uniform3iv), (gl::INT_VEC4, Uniform4iv),
        (gl::BOOL_VEC2, Uniform2iv), (gl::BOOL_VEC3, Uniform3iv), (gl::BOOL_VEC4, Uniform4iv),
    ]),
    (GetUniformuiv, &[
        (gl::UNSIGNED_INT, Uniform1uiv), (gl::UNSIGNED_INT_VEC2, Uniform2uiv),
        (gl::UNSIGNED_INT_VEC3, Uniform3uiv), (gl::UNSIGNED_INT_VEC4, Uniform4uiv),
    ]),
    (GetUniformi64vARB, &[
        (gl::INT64_ARB, Uniform1i64vARB), (gl::INT64_VEC2_ARB, Uniform2i64vARB),
        (gl::INT64_VEC3_ARB, Uniform3i64vARB), (gl::INT64_VEC4_ARB, Uniform4i64vARB),
    ]),
    (GetUniformui64vARB, &[
        (gl::UNSIGNED_INT64_ARB, Uniform1ui64vARB), (gl::UNSIGNED_INT64_VEC2_ARB, Uniform2ui64vARB),
        (gl::UNSIGNED_INT64_VEC3_ARB, Uniform3ui64vARB), (gl::UNSIGNED_INT64_VEC4_ARB, Uniform4ui64vARB),
    ]),
];

/// Any other type is one integer, as samplers and images are.
fn commands(kind: u32) -> (Command, Command) {
    let find =
        |&(query, setters): &(Command, &[(u32, Command)])| Some((query, setters.iter().find(|row| row.0 == kind)?.1));
    TYPES.iter().find_map(find).unwrap_or((GetUniformiv, Uniform1iv))
}

impl Describer<'_> {
    /// It leaves the program in use.
    pub(super) unsafe fn uniforms(&mut self, name: u32) {
        let Some(linked) = self.state.linked(self.context, name) else { return };
        let (driver, program, interface) = (self.driver, self.names.to_driver(Kind::Program, name), &linked.interface);
        if driver.first(GetProgramiv, &[program, gl::LINK_STATUS]) == 0 {
            if self.state.contexts.values().any(|context| context.program == name) {
                self.lack("the uniforms of a program that is in use after a link that failed");
            }
            return;
        }
        self.put(call!(UseProgram(name)));
        interface.uniforms.iter().for_each(|variable| self.uniform(program, variable));
        for (block, index) in interface.uniform_blocks.iter().zip(0..) {
            let own = if block.is_empty() { index } else { driver.GetUniformBlockIndex(program, text(block).as_ptr()) };
            for binding in driver.answer(GetActiveUniformBlockiv, &[program, own, gl::UNIFORM_BLOCK_BINDING]) {
                self.put(call!(UniformBlockBinding(name, index, binding)));
            }
        }
        // In ES only the shader sets these.
        for (block, index) in interface.storage_blocks.iter().zip(0..).filter(|_| !driver.es) {
            let (list, none, mut binding) = (gl::SHADER_STORAGE_BLOCK, std::ptr::null_mut(), -1);
            let own = if block.is_empty() {
                index
            } else {
                driver.GetProgramResourceIndex(program, list, text(block).as_ptr())
            };
            driver.GetProgramResourceiv(program, list, own, 1, &gl::BUFFER_BINDING, 1, none, &mut binding);
            (binding >= 0).then(|| self.put(call!(ShaderStorageBlockBinding(name, index, binding))));
        }
    }

    unsafe fn uniform(&mut self, program: u32, variable: &Variable) {
        let (driver, (query, setter)) = (self.driver, commands(variable.kind));
        let is_image = (gl::IMAGE_1D..=gl::UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY).contains(&variable.kind);
        let Some(&first) = variable.locations.first().filter(|_| !(is_image && driver.es)) else { return };
        let element = |(index, &location): (usize, &i32)| {
            let own = match variable.name.is_empty() {
                true => location,
                false => driver.GetUniformLocation(program, text(&variable.element_name(index)).as_ptr()),
            };
            Some(driver.answer_bytes(query, &[program, u32::try_from(own).ok()?])).filter(|bytes| !bytes.is_empty())
        };
        let elements: Vec<_> = variable.locations.iter().enumerate().map_while(element).collect();
        let (count, bytes) = (elements.len(), elements.concat());
        match setter.definition().parameters.len() {
            _ if count == 0 => {}
            3 => self.put(Call::new(setter, &[&first, &count, &bytes.as_slice()])),
            _ => self.put(Call::new(setter, &[&first, &count, &false, &bytes.as_slice()])),
        }
    }
}
