//! The one library that is loaded into a program. It exports the entry points of every API's layer.

use framelens_gl_layer as _;
use framelens_vulkan_layer as _;
use std::ffi::{c_int, c_void};

/// # Safety
/// `out` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn RENDERDOC_GetAPI(version: c_int, out: *mut *const c_void) -> c_int {
    framelens_recorder::renderdoc::get_api::<framelens_recorder::EverySession>(version, out)
}
