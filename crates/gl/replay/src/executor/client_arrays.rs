//! Points vertex arrays at the bytes that the next draw read from the program's memory.

use super::Executor;
use crate::Result;
use framelens_gl_api::added::ClientArray;
use framelens_gl_api::{Call, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Id;

impl Executor {
    /// Isolated arrays are all that a draw in a display list reads, and the context's own come back after it.
    pub(super) unsafe fn set_client_arrays(&mut self, context: Id, call: &Call) -> Result {
        let (driver, is_isolated, data) = (self.make_current(context)?, call.get::<u8>(0) != 0, call.bytes(2));
        self.end_isolation(&driver);
        let Some(live) = self.contexts.get_mut(&context) else { return Ok(()) };
        live.client_data.resize(data.len().div_ceil(8) + 8, 0);
        let start = live.client_data.as_mut_ptr().cast::<u8>();
        start.copy_from(data.as_ptr(), data.len());
        if is_isolated && driver.compatibility {
            let indices = driver.unsigned(gl::ELEMENT_ARRAY_BUFFER_BINDING);
            let object = *live.isolated_from.insert(driver.unsigned(gl::VERTEX_ARRAY_BINDING));
            (object != 0).then(|| driver.BindVertexArray(0));
            driver.PushClientAttrib(gl::CLIENT_VERTEX_ARRAY_BIT);
            driver.BindBuffer(gl::ELEMENT_ARRAY_BUFFER, indices);
            driver.array_slots().into_iter().for_each(|slot| driver.enable_array(slot, false));
        }
        driver.with_buffer(0, |_| {
            for array in ClientArray::all_in(call.bytes(1)) {
                driver.point_array(&array, (start as u64).wrapping_add_signed(array.origin));
                is_isolated.then(|| driver.enable_array((array.array, array.index), true));
            }
        });
        Ok(())
    }

    #[inline]
    pub unsafe fn end_isolation(&mut self, driver: &Driver) {
        if let Some(object) = self.contexts.get_mut(&self.current).and_then(|live| live.isolated_from.take()) {
            driver.PopClientAttrib();
            (object != 0).then(|| driver.BindVertexArray(object));
        }
    }
}
