//! Asks what the linker chose for a program.

use crate::Driver;
use framelens_gl_api::added::{Interface, Variable};
use framelens_gl_api::gl;
use std::ffi::{CStr, CString, c_char};

/// GLSL ES allows names of 1,024 bytes, and a member's is made of several.
const NAME_BYTES: usize = 4096;

fn name_from(write: impl FnOnce(i32, *mut c_char)) -> CString {
    let mut bytes = [0u8; NAME_BYTES];
    write(NAME_BYTES as i32, bytes.as_mut_ptr().cast());
    CStr::from_bytes_until_nul(&bytes).unwrap_or_default().into()
}

impl Driver {
    /// Their indices, and perhaps others. Mesa takes longer over each uniform the more there are, and arrays of
    /// structures make thousands. It lists a block's members together, so we try jumping over each block.
    unsafe fn uniforms_outside_blocks(&self, program: u32, blocks: std::ops::Range<u32>) -> Vec<u32> {
        let all = Driver::ask(|out| self.GetProgramiv(program, gl::ACTIVE_UNIFORMS, out)) as u32;
        let members = |block| {
            Driver::ask(|out| self.GetActiveUniformBlockiv(program, block, gl::UNIFORM_BLOCK_ACTIVE_UNIFORMS, out))
                as u32
        };
        let sizes: Vec<u32> = blocks.map(members).collect();
        let (mut index, mut outside) = (0, Vec::new());
        while index < all && !sizes.is_empty() {
            let block = Driver::ask(|out| self.GetActiveUniformsiv(program, 1, &index, gl::UNIFORM_BLOCK_INDEX, out));
            outside.extend((block < 0).then_some(index));
            index += sizes.get(block as usize).map_or(1, |&size| size.max(1));
        }
        if index == all && outside.len() as u32 + sizes.iter().sum::<u32>() == all {
            outside
        } else {
            (0..all).collect()
        }
    }

    pub unsafe fn interface(&self, program: u32) -> Interface {
        let count = |pname| 0..Driver::ask(|out| self.GetProgramiv(program, pname, out)) as u32;
        if count(gl::LINK_STATUS).is_empty() {
            return Interface::default();
        }
        let (none, text) = (std::ptr::null_mut(), |name: &CString| name.to_string_lossy().into_owned());
        let uniform = |index| {
            let (mut size, mut kind) = (0, 0);
            let name =
                name_from(|room, out| self.GetActiveUniform(program, index, room, none, &mut size, &mut kind, out));
            let mut variable = Variable { name: text(&name), kind, locations: Vec::new() };
            let first = match name.is_empty() {
                // SPIR-V need not name its uniforms.
                true => Driver::ask(|out| {
                    self.GetProgramResourceiv(program, gl::UNIFORM, index, 1, &gl::LOCATION, 1, none, out)
                }),
                false => self.GetUniformLocation(program, name.as_ptr()),
            };
            let location = |element: i32| match CString::new(variable.element_name(element as usize)) {
                Ok(element) if !name.is_empty() => self.GetUniformLocation(program, element.as_ptr()),
                _ => first + element,
            };
            variable.locations = (first >= 0).then(|| [first].into_iter().chain((1..size).map(location)).collect())?;
            Some(variable)
        };
        let attribute = |index| {
            let (mut size, mut kind) = (0, 0);
            let name =
                name_from(|room, out| self.GetActiveAttrib(program, index, room, none, &mut size, &mut kind, out));
            Variable { name: text(&name), kind, locations: vec![self.GetAttribLocation(program, name.as_ptr())] }
        };
        let has_resources = self.has(43, 31, &["ARB_program_interface_query"]);
        let resources = |list| {
            let count = has_resources
                .then(|| Driver::ask(|out| self.GetProgramInterfaceiv(program, list, gl::ACTIVE_RESOURCES, out)));
            (0..count.unwrap_or(0) as u32).map(move |index| {
                text(&name_from(|room, out| self.GetProgramResourceName(program, list, index, room, none, out)))
            })
        };
        let output = |(name, index)| {
            let ask = |property| {
                Driver::ask(|out| {
                    self.GetProgramResourceiv(program, gl::PROGRAM_OUTPUT, index, 1, &property, 1, none, out)
                })
            };
            let locations = vec![ask(gl::LOCATION), if self.es { 0 } else { ask(gl::LOCATION_INDEX) }];
            (ask(gl::REFERENCED_BY_FRAGMENT_SHADER) != 0).then(|| Variable {
                name,
                kind: ask(gl::TYPE) as u32,
                locations,
            })
        };
        let blocks =
            if self.has(31, 30, &["ARB_uniform_buffer_object"]) { count(gl::ACTIVE_UNIFORM_BLOCKS) } else { 0..0 };
        Interface {
            linked: true,
            uniforms: self.uniforms_outside_blocks(program, blocks.clone()).into_iter().filter_map(uniform).collect(),
            attributes: count(gl::ACTIVE_ATTRIBUTES).map(attribute).collect(),
            outputs: resources(gl::PROGRAM_OUTPUT).zip(0..).filter_map(output).collect(),
            uniform_blocks: blocks
                .map(|index| {
                    text(&name_from(|room, out| self.GetActiveUniformBlockName(program, index, room, none, out)))
                })
                .collect(),
            storage_blocks: resources(gl::SHADER_STORAGE_BLOCK).collect(),
        }
    }

    /// Asks that the next link put attributes and outputs where an interface has them.
    pub unsafe fn bind_interface(&self, program: u32, interface: &Interface) {
        let placed = |one: &Variable| {
            let name = CString::new(one.name.strip_suffix("[0]").unwrap_or(&one.name))
                .ok()
                .filter(|name| !name.as_bytes().starts_with(b"gl_"))?;
            Some((
                name,
                u32::try_from(*one.locations.first()?).ok()?,
                one.locations.get(1).map_or(0, |&index| index.max(0) as u32),
            ))
        };
        for (name, location, _) in interface.attributes.iter().filter_map(placed) {
            self.BindAttribLocation(program, location, name.as_ptr());
        }
        for (name, location, index) in interface.outputs.iter().filter_map(placed).filter(|_| self.has(33, 0, &[])) {
            self.BindFragDataLocationIndexed(program, location, index, name.as_ptr());
        }
    }
}
