//! The entry points of a GLES layer. Android's loader shows us each function, and calls what we give in its place.
//!
//! Whatever its GetProcAddress functions give leads back here. So the only safe way to the driver is the function
//! that it showed us, and looking one up serves just to make it show it.

use super::{command_named, entry_point, unknown};
use framelens_gl_api::{COMMAND_COUNT, Command};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

type LookUp = unsafe extern "C" fn(layer: *mut c_void, name: *const c_char) -> *mut c_void;

static LOADER: OnceLock<(AtomicPtr<c_void>, LookUp)> = OnceLock::new();
static SHOWN: [AtomicPtr<c_void>; COMMAND_COUNT] = [const { AtomicPtr::new(null_mut()) }; _];

#[unsafe(export_name = "AndroidGLESLayer_Initialize")]
extern "C" fn initialise(layer: *mut c_void, look_up: LookUp) {
    let _ = LOADER.set((layer.into(), look_up));
}

#[unsafe(export_name = "AndroidGLESLayer_GetProcAddress")]
unsafe extern "C" fn replace(name: *const c_char, next: *mut c_void) -> *mut c_void {
    match command_named(name) {
        _ if next.is_null() => next,
        Some(command) => {
            let _ = SHOWN[command as usize].compare_exchange(null_mut(), next, Relaxed, Relaxed);
            entry_point(command)
        }
        None => unknown::watched(CStr::from_ptr(name), next),
    }
}

pub(super) fn is_a_layer() -> bool {
    LOADER.get().is_some()
}

/// The next layer's function or the driver's, which may be null. Nothing unless we are a layer.
pub(super) fn next_function(command: Command, name: &CStr) -> Option<*mut c_void> {
    let ((layer, look_up), shown) = (LOADER.get()?, &SHOWN[command as usize]);
    if shown.load(Relaxed).is_null() {
        // SAFETY: the loader gave us both, and the name is terminated.
        unsafe { look_up(layer.load(Relaxed), name.as_ptr()) };
    }
    Some(shown.load(Relaxed))
}
