//! Vertex array objects.

use super::Describer;
use crate::arrays::{Array, GENERIC, pointer_call};
use framelens_gl_api::Command::{GetInteger64i_v, GetIntegeri_v, GetVertexAttribiv};
use framelens_gl_api::added::ClientArray;
use framelens_gl_api::{Kind, call, gl};

/// The buffer, offset, stride and divisor of a binding point.
type Binding = [u64; 4];

const INITIAL: Binding = [0, 0, 16, 0];

impl Describer<'_> {
    pub(super) fn has_vertex_arrays(&self) -> bool {
        self.driver.has(30, 30, &["ARB_vertex_array_object", "OES_vertex_array_object"])
    }

    pub(super) unsafe fn vertex_array(&mut self, name: u32) {
        let (driver, has_objects) = (self.driver, self.has_vertex_arrays());
        let before = has_objects.then(|| driver.unsigned(gl::VERTEX_ARRAY_BINDING));
        if has_objects {
            driver.BindVertexArray(self.names.to_driver(Kind::VertexArray, name));
            self.put(call!(BindVertexArray(name)));
        }
        if name != 0 || driver.es || driver.compatibility {
            self.arrays(name);
        }
        before.inspect(|&before| driver.BindVertexArray(before));
    }

    /// Those of the bound object. Pointer calls come first, and then what the newer calls have made of them.
    pub(super) unsafe fn arrays(&mut self, object: u32) {
        let driver = self.driver;
        let has_bindings = driver.has(43, 31, &["ARB_vertex_attrib_binding"]) && (object != 0 || !driver.es);
        let mut bindings =
            vec![INITIAL; if has_bindings { driver.unsigned(gl::MAX_VERTEX_ATTRIB_BINDINGS) } else { 0 } as usize];
        for slot @ (kind, index) in driver.array_slots() {
            let (array @ Array { format, divisor, .. }, is_on) = (driver.array(slot), driver.is_array_enabled(slot));
            let ask = |pname| driver.first(GetVertexAttribiv, &[index, pname]);
            let place = match has_bindings && kind == GENERIC {
                true => [gl::VERTEX_ATTRIB_BINDING, gl::VERTEX_ATTRIB_RELATIVE_OFFSET].map(ask),
                false => [index, 0],
            };
            let is_plain =
                kind != GENERIC || (format.size, format.kind, format.reading, place) == (4, gl::FLOAT, 0, [index, 0]);
            if !self.overwrites && is_plain && !is_on && array.buffer | divisor == 0 && format.origin == 0 {
                continue;
            }
            let buffer = self.name(Kind::Buffer, array.buffer);
            let pointer = if buffer == 0 && (object != 0 || array.buffer != 0) { 0 } else { format.origin as u64 };
            (kind == gl::TEXTURE_COORD_ARRAY).then(|| self.put(call!(ClientActiveTexture(gl::TEXTURE0 + index))));
            self.put(call!(BindBuffer(gl::ARRAY_BUFFER, buffer)));
            self.put(pointer_call(&format, pointer));
            self.put(match (kind, is_on) {
                (GENERIC, true) => call!(EnableVertexAttribArray(index)),
                (GENERIC, false) => call!(DisableVertexAttribArray(index)),
                (_, true) => call!(EnableClientState(kind)),
                (_, false) => call!(DisableClientState(kind)),
            });
            if kind != GENERIC {
                continue;
            }
            if divisor != 0 || self.overwrites && driver.has(33, 30, &["ARB_instanced_arrays", "EXT_instanced_arrays"])
            {
                self.put(call!(VertexAttribDivisor(index, divisor)));
            }
            if let Some(binding) = bindings.get_mut(index as usize) {
                *binding =
                    [buffer.into(), if buffer == 0 { 0 } else { pointer }, array.stride() as u64, divisor.into()];
            }
            if place != [index, 0] {
                self.place_attribute(&format, place);
            }
        }
        bindings.into_iter().zip(0..).for_each(|(given, index)| self.binding_point(index, given));
        let indices = self.bound(Kind::Buffer, gl::ELEMENT_ARRAY_BUFFER_BINDING);
        self.put(call!(BindBuffer(gl::ELEMENT_ARRAY_BUFFER, indices)));
    }

    fn place_attribute(
        &mut self,
        &ClientArray { index, size, kind, reading, .. }: &ClientArray,
        [binding, offset]: [u32; 2],
    ) {
        self.put(match reading {
            ClientArray::INTEGER => call!(VertexAttribIFormat(index, size, kind, offset)),
            ClientArray::LONG => call!(VertexAttribLFormat(index, size, kind, offset)),
            _ => call!(VertexAttribFormat(index, size, kind, reading != 0, offset)),
        });
        self.put(call!(VertexAttribBinding(index, binding)));
    }

    unsafe fn binding_point(&mut self, index: u32, given: Binding) {
        let driver = self.driver;
        let ask = |pname| driver.first(GetIntegeri_v, &[pname, index]);
        // Only 4.4 can ask for this. Before it, the attribute of the same number is the best guess.
        let buffer = driver.answer(GetIntegeri_v, &[gl::VERTEX_BINDING_BUFFER, index]).first().map(|&name| name as u32);
        let buffer = buffer.map_or(given[0], |buffer| self.name(Kind::Buffer, buffer).into());
        let offset = driver
            .answer(GetInteger64i_v, &[gl::VERTEX_BINDING_OFFSET, index])
            .first()
            .map_or(0, |&offset| offset as u64);
        let (stride, divisor) = (ask(gl::VERTEX_BINDING_STRIDE), ask(gl::VERTEX_BINDING_DIVISOR));
        if buffer | given[0] != 0 && [buffer, offset, stride.into()] != given[..3] {
            self.put(call!(BindVertexBuffer(index, buffer, offset, stride)));
        }
        if u64::from(divisor) != given[3] {
            self.put(call!(VertexBindingDivisor(index, divisor)));
        }
    }
}
