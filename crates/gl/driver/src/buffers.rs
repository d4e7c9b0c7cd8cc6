//! Reads and writes buffers.

use crate::Driver;
use crate::pointers::Words;
use framelens_gl_api::gl;

/// The state that says which buffer is bound to a target.
pub fn buffer_binding(target: u32) -> Option<u32> {
    Some(match target {
        gl::ARRAY_BUFFER => gl::ARRAY_BUFFER_BINDING,
        gl::ELEMENT_ARRAY_BUFFER => gl::ELEMENT_ARRAY_BUFFER_BINDING,
        gl::PIXEL_PACK_BUFFER => gl::PIXEL_PACK_BUFFER_BINDING,
        gl::PIXEL_UNPACK_BUFFER => gl::PIXEL_UNPACK_BUFFER_BINDING,
        gl::UNIFORM_BUFFER => gl::UNIFORM_BUFFER_BINDING,
        gl::TRANSFORM_FEEDBACK_BUFFER => gl::TRANSFORM_FEEDBACK_BUFFER_BINDING,
        gl::SHADER_STORAGE_BUFFER => gl::SHADER_STORAGE_BUFFER_BINDING,
        gl::ATOMIC_COUNTER_BUFFER => gl::ATOMIC_COUNTER_BUFFER_BINDING,
        gl::DRAW_INDIRECT_BUFFER => gl::DRAW_INDIRECT_BUFFER_BINDING,
        gl::DISPATCH_INDIRECT_BUFFER => gl::DISPATCH_INDIRECT_BUFFER_BINDING,
        gl::PARAMETER_BUFFER => gl::PARAMETER_BUFFER_BINDING,
        gl::QUERY_BUFFER => gl::QUERY_BUFFER_BINDING,
        gl::TEXTURE_BUFFER | gl::COPY_READ_BUFFER | gl::COPY_WRITE_BUFFER => target,
        _ => return None,
    })
}

impl Driver {
    /// Binds a buffer for a while, to the target that `work` is given.
    pub unsafe fn with_buffer<T>(&self, buffer: u32, work: impl FnOnce(u32) -> T) -> T {
        let before = self.unsigned(gl::ARRAY_BUFFER_BINDING);
        self.BindBuffer(gl::ARRAY_BUFFER, buffer);
        let result = work(gl::ARRAY_BUFFER);
        self.BindBuffer(gl::ARRAY_BUFFER, before);
        result
    }

    pub unsafe fn buffer_parameter(&self, buffer: u32, pname: u32) -> u64 {
        self.with_buffer(buffer, |target| {
            let mut value = 0;
            if self.has(32, 30, &[]) {
                self.GetBufferParameteri64v(target, pname, &mut value);
            } else {
                value = Driver::ask(|out| self.GetBufferParameteriv(target, pname, out)).into();
            }
            value as u64
        })
    }

    /// Nothing if the range is outside the buffer, or a mapping is in the way. That leaves an error.
    pub unsafe fn read_buffer(&self, buffer: u32, offset: u64, bytes: usize) -> Option<Vec<u8>> {
        offset.checked_add(bytes as u64).filter(|&end| end <= self.buffer_parameter(buffer, gl::BUFFER_SIZE))?;
        let is_mapped = self.buffer_parameter(buffer, gl::BUFFER_MAPPED) != 0;
        if is_mapped && self.buffer_parameter(buffer, gl::BUFFER_ACCESS_FLAGS) as u32 & gl::MAP_PERSISTENT_BIT == 0 {
            return None;
        }
        let mut contents = vec![0u8; bytes];
        let (offset, size) = (offset as isize, bytes as isize);
        self.with_buffer(buffer, |target| {
            if !self.es || bytes == 0 {
                (bytes > 0).then(|| self.GetBufferSubData(target, offset, size, contents.as_mut_ptr().cast()));
                return Some(());
            }
            // ES reads only through a mapping, which immutable storage may forbid.
            let (mut copy, before) = (0, self.unsigned(gl::COPY_WRITE_BUFFER));
            self.GenBuffers(1, &mut copy);
            self.BindBuffer(gl::COPY_WRITE_BUFFER, copy);
            self.BufferData(gl::COPY_WRITE_BUFFER, size, std::ptr::null(), gl::STREAM_READ);
            self.CopyBufferSubData(target, gl::COPY_WRITE_BUFFER, offset, 0, size);
            let mapped = self.MapBufferRange(gl::COPY_WRITE_BUFFER, 0, size, gl::MAP_READ_BIT);
            let copied = (!mapped.is_null()).then(|| contents.as_mut_ptr().copy_from(mapped.cast(), bytes));
            self.BindBuffer(gl::COPY_WRITE_BUFFER, before);
            self.DeleteBuffers(1, &copy);
            copied
        })?;
        Some(contents)
    }
}

/// Larger buffers are left as the driver gives them.
const MAX_ZEROS: usize = 256 << 20;

/// How many zeros to fill a buffer with, if a call makes one with no data and the program may read it back. The layer
/// and a replay both do so, since junk would differ between them.
pub fn zeros_for(call: Words) -> Option<usize> {
    let is_read_back = call.named("usage").is_none_or(|usage| {
        !matches!(usage as u32, gl::STREAM_DRAW | gl::STATIC_DRAW | gl::DYNAMIC_DRAW)
            || !matches!(
                call.unsigned("target"),
                0 | gl::ARRAY_BUFFER | gl::ELEMENT_ARRAY_BUFFER | gl::UNIFORM_BUFFER | gl::PIXEL_UNPACK_BUFFER
            )
    });
    call.count("size").filter(|size| (1..=MAX_ZEROS).contains(size) && is_read_back && call.named("data") == Some(0))
}
