//! The vertex arrays of the bound vertex array object, fixed and generic alike.

use crate::Driver;
use crate::pixels::element_bytes;
use framelens_gl_api::added::ClientArray;
use framelens_gl_api::{Call, call, gl};

/// A place for an array: what [`ClientArray::array`] and [`ClientArray::index`] hold.
pub type Slot = (u32, u32);

pub const GENERIC: u32 = gl::VERTEX_ATTRIB_ARRAY_ENABLED;

/// Each fixed array, and the state that holds its size, type, stride, pointer and buffer. Values below 5 are constants.
#[rustfmt::skip]
const FIXED: [[u32; 6]; 8] = [
    [gl::VERTEX_ARRAY, gl::VERTEX_ARRAY_SIZE, gl::VERTEX_ARRAY_TYPE, gl::VERTEX_ARRAY_STRIDE, gl::VERTEX_ARRAY_POINTER, gl::VERTEX_ARRAY_BUFFER_BINDING],
    [gl::NORMAL_ARRAY, 3, gl::NORMAL_ARRAY_TYPE, gl::NORMAL_ARRAY_STRIDE, gl::NORMAL_ARRAY_POINTER, gl::NORMAL_ARRAY_BUFFER_BINDING],
    [gl::COLOR_ARRAY, gl::COLOR_ARRAY_SIZE, gl::COLOR_ARRAY_TYPE, gl::COLOR_ARRAY_STRIDE, gl::COLOR_ARRAY_POINTER, gl::COLOR_ARRAY_BUFFER_BINDING],
    [gl::SECONDARY_COLOR_ARRAY, gl::SECONDARY_COLOR_ARRAY_SIZE, gl::SECONDARY_COLOR_ARRAY_TYPE, gl::SECONDARY_COLOR_ARRAY_STRIDE, gl::SECONDARY_COLOR_ARRAY_POINTER, gl::SECONDARY_COLOR_ARRAY_BUFFER_BINDING],
    [gl::FOG_COORD_ARRAY, 1, gl::FOG_COORD_ARRAY_TYPE, gl::FOG_COORD_ARRAY_STRIDE, gl::FOG_COORD_ARRAY_POINTER, gl::FOG_COORD_ARRAY_BUFFER_BINDING],
    [gl::INDEX_ARRAY, 1, gl::INDEX_ARRAY_TYPE, gl::INDEX_ARRAY_STRIDE, gl::INDEX_ARRAY_POINTER, gl::INDEX_ARRAY_BUFFER_BINDING],
    [gl::EDGE_FLAG_ARRAY, 1, 0, gl::EDGE_FLAG_ARRAY_STRIDE, gl::EDGE_FLAG_ARRAY_POINTER, gl::EDGE_FLAG_ARRAY_BUFFER_BINDING],
    [gl::TEXTURE_COORD_ARRAY, gl::TEXTURE_COORD_ARRAY_SIZE, gl::TEXTURE_COORD_ARRAY_TYPE, gl::TEXTURE_COORD_ARRAY_STRIDE, gl::TEXTURE_COORD_ARRAY_POINTER, gl::TEXTURE_COORD_ARRAY_BUFFER_BINDING],
];

#[derive(Clone, Copy, Debug)]
pub struct Array {
    /// Its `origin` is the offset into the buffer, or else the address.
    pub format: ClientArray,
    pub buffer: u32,
    pub divisor: u32,
}

impl Array {
    pub fn element_bytes(&self) -> usize {
        element_bytes(if self.format.size as u32 == gl::BGRA { 4 } else { self.format.size as usize }, self.format.kind)
    }

    pub fn stride(&self) -> usize {
        if self.format.stride > 0 { self.format.stride as usize } else { self.element_bytes() }
    }
}

/// The call that sets an array to a pointer. That of texture coordinates acts on the client's active unit.
pub fn pointer_call(array: &ClientArray, pointer: u64) -> Call<'static> {
    let &ClientArray { index, size, kind, stride, .. } = array;
    match (array.array, array.reading) {
        (gl::VERTEX_ARRAY, _) => call!(VertexPointer(size, kind, stride, pointer)),
        (gl::NORMAL_ARRAY, _) => call!(NormalPointer(kind, stride, pointer)),
        (gl::COLOR_ARRAY, _) => call!(ColorPointer(size, kind, stride, pointer)),
        (gl::SECONDARY_COLOR_ARRAY, _) => call!(SecondaryColorPointer(size, kind, stride, pointer)),
        (gl::FOG_COORD_ARRAY, _) => call!(FogCoordPointer(kind, stride, pointer)),
        (gl::INDEX_ARRAY, _) => call!(IndexPointer(kind, stride, pointer)),
        (gl::EDGE_FLAG_ARRAY, _) => call!(EdgeFlagPointer(stride, pointer)),
        (gl::TEXTURE_COORD_ARRAY, _) => call!(TexCoordPointer(size, kind, stride, pointer)),
        (_, ClientArray::INTEGER) => call!(VertexAttribIPointer(index, size, kind, stride, pointer)),
        (_, ClientArray::LONG) => call!(VertexAttribLPointer(index, size, kind, stride, pointer)),
        (_, reading) => call!(VertexAttribPointer(index, size, kind, reading != 0, stride, pointer)),
    }
}

impl Driver {
    /// Every slot that the context has.
    pub unsafe fn array_slots(&self) -> Vec<Slot> {
        let fixed = FIXED.iter().filter(|_| self.compatibility).flat_map(|&[array, ..]| {
            (0..if array == gl::TEXTURE_COORD_ARRAY { self.unsigned(gl::MAX_TEXTURE_COORDS) } else { 1 })
                .map(move |unit| (array, unit))
        });
        fixed.chain((0..self.unsigned(gl::MAX_VERTEX_ATTRIBS)).map(|index| (GENERIC, index))).collect()
    }

    unsafe fn in_slot<T>(&self, (array, unit): Slot, work: impl FnOnce() -> T) -> T {
        let before = (array == gl::TEXTURE_COORD_ARRAY).then(|| self.unsigned(gl::CLIENT_ACTIVE_TEXTURE));
        before.inspect(|_| self.ClientActiveTexture(gl::TEXTURE0.wrapping_add(unit)));
        let result = work();
        before.inspect(|&before| self.ClientActiveTexture(before));
        result
    }

    pub unsafe fn is_array_enabled(&self, slot @ (array, index): Slot) -> bool {
        match array {
            GENERIC => Driver::ask(|out| self.GetVertexAttribiv(index, GENERIC, out)) != 0,
            _ => self.in_slot(slot, || self.IsEnabled(array) != 0),
        }
    }

    pub unsafe fn enable_array(&self, slot @ (array, index): Slot, is_on: bool) {
        self.in_slot(slot, || match (array, is_on) {
            (GENERIC, true) => self.EnableVertexAttribArray(index),
            (GENERIC, false) => self.DisableVertexAttribArray(index),
            (_, true) => self.EnableClientState(array),
            (_, false) => self.DisableClientState(array),
        });
    }

    /// As it was set by a pointer call. It does not show what `glVertexAttribFormat` and `glBindVertexBuffer` add.
    pub unsafe fn array(&self, slot @ (array, index): Slot) -> Array {
        let mut pointer = std::ptr::null_mut();
        let [size, kind, stride, buffer, reading, divisor] = match FIXED.iter().find(|row| row[0] == array) {
            Some(&[_, size, kind, stride, address, buffer]) => self.in_slot(slot, || {
                self.GetPointerv(address, &mut pointer);
                let kind = if kind == 0 { gl::UNSIGNED_BYTE } else { self.unsigned(kind) };
                [
                    if size < 5 { size } else { self.unsigned(size) },
                    kind,
                    self.unsigned(stride),
                    self.unsigned(buffer),
                    0,
                    0,
                ]
            }),
            None => {
                self.GetVertexAttribPointerv(index, gl::VERTEX_ATTRIB_ARRAY_POINTER, &mut pointer);
                let ask = |pname| Driver::ask(|out| self.GetVertexAttribiv(index, pname, out)) as u32;
                let (kind, has_divisor) = (
                    ask(gl::VERTEX_ATTRIB_ARRAY_TYPE),
                    self.has(33, 30, &["ARB_instanced_arrays", "EXT_instanced_arrays"]),
                );
                let reading = if self.has(30, 30, &["EXT_gpu_shader4"]) && ask(gl::VERTEX_ATTRIB_ARRAY_INTEGER) != 0 {
                    ClientArray::INTEGER
                } else if kind == gl::DOUBLE && self.has(43, 0, &[]) && ask(gl::VERTEX_ATTRIB_ARRAY_LONG) != 0 {
                    ClientArray::LONG
                } else {
                    ask(gl::VERTEX_ATTRIB_ARRAY_NORMALIZED)
                };
                let [size, stride, buffer] = [
                    gl::VERTEX_ATTRIB_ARRAY_SIZE,
                    gl::VERTEX_ATTRIB_ARRAY_STRIDE,
                    gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING,
                ]
                .map(ask);
                [
                    size,
                    kind,
                    stride,
                    buffer,
                    reading,
                    if has_divisor { ask(gl::VERTEX_ATTRIB_ARRAY_DIVISOR) } else { 0 },
                ]
            }
        };
        let format = ClientArray {
            array,
            index,
            size: size as i32,
            kind,
            reading,
            stride: stride as i32,
            origin: pointer as i64,
        };
        Array { format, buffer, divisor }
    }

    /// Sets an array to a pointer, or to an offset into the bound array buffer.
    pub unsafe fn point_array(&self, array: &ClientArray, pointer: u64) {
        let call = pointer_call(array, pointer);
        let words: [u64; 6] = std::array::from_fn(|place| call.get(place));
        self.in_slot((array.array, array.index), || self.invoke(call.command, &words));
    }

    /// The index that restarts a primitive, for indices of a type.
    pub unsafe fn restart_index(&self, kind: u32) -> Option<u32> {
        if self.has(43, 30, &["ARB_ES3_compatibility"]) && self.IsEnabled(gl::PRIMITIVE_RESTART_FIXED_INDEX) != 0 {
            return Some(u32::MAX >> (32 - 8 * element_bytes(1, kind).clamp(1, 4)));
        }
        (self.has(31, 0, &[]) && self.IsEnabled(gl::PRIMITIVE_RESTART) != 0)
            .then(|| self.unsigned(gl::PRIMITIVE_RESTART_INDEX))
    }
}
