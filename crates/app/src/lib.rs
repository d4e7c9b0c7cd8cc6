//! Lets a program say which of its GPU work to capture.
//!
//! It drives whichever tool is already in the process, framelens or RenderDoc, and never loads one. With no tool,
//! and on systems other than Linux, every call does nothing.
//!
//! ```
//! # fn submit_the_suspect_work() {}
//! framelens_app::begin_capture();
//! submit_the_suspect_work();
//! let captured = framelens_app::end_capture();
//! assert!(framelens_app::is_attached() || !captured);
//! ```

use std::ffi::c_void;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};

/// Whether a tool is in the process. One that comes as a Vulkan layer is there only once an instance exists.
pub fn is_attached() -> bool {
    tool().is_some()
}

/// Begins a capture. Call it after the graphics device has been created.
pub fn begin_capture() {
    if let Some(tool) = tool() {
        // SAFETY: the tool stays loaded, and null stands for any device and any window.
        unsafe { (tool.begin)(null(), null()) }
    }
}

/// Ends the capture, and says whether the tool made one.
pub fn end_capture() -> bool {
    // SAFETY: the tool stays loaded, and null stands for any device and any window.
    tool().is_some_and(|tool| unsafe { (tool.end)(null(), null()) } == 1)
}

/// The table of version 1.0.0 of RenderDoc's in-application API.
#[derive(Clone, Copy)]
#[repr(C)]
struct Table {
    _earlier_slots: [usize; 19],
    begin: unsafe extern "C" fn(device: *const c_void, window: *const c_void),
    _is_capturing: usize,
    end: unsafe extern "C" fn(device: *const c_void, window: *const c_void) -> u32,
}

fn tool() -> Option<Table> {
    // A lock, because RenderDoc's entry point is for one thread at a time.
    static FOUND: Mutex<Option<Table>> = Mutex::new(None);
    let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    // Absence is not remembered: a tool may arrive later, as a layer.
    *found = found.or_else(find_tool);
    *found
}

#[cfg(any(target_os = "linux", all(target_os = "android", target_pointer_width = "64")))]
fn find_tool() -> Option<Table> {
    use std::ffi::{c_char, c_int};

    type GetApi = unsafe extern "C" fn(version: c_int, table: *mut *const Table) -> c_int;
    unsafe extern "C" {
        fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
        fn dlclose(library: *mut c_void) -> c_int;
    }
    const RTLD_NOW: c_int = 2;
    const GLIBC_ON_MIPS: bool = cfg!(all(target_env = "gnu", any(target_arch = "mips", target_arch = "mips64")));
    const RTLD_NOLOAD: c_int = if GLIBC_ON_MIPS { 8 } else { 4 };
    let name = if cfg!(target_os = "android") { c"libVkLayer_GLES_RenderDoc.so" } else { c"librenderdoc.so" };

    // SAFETY: the names are terminated, and RTLD_NOLOAD loads nothing. The symbol and the table have the types that
    // RenderDoc's API gives them. A library that answers is never closed, so the table's functions stay valid.
    unsafe {
        let library = dlopen(name.as_ptr(), RTLD_NOW | RTLD_NOLOAD);
        if library.is_null() {
            return None;
        }
        let get_api = std::mem::transmute::<*mut c_void, Option<GetApi>>(dlsym(library, c"RENDERDOC_GetAPI".as_ptr()));
        let mut table = null();
        if get_api.is_some_and(|get_api| get_api(10000, &mut table) == 1) {
            return table.as_ref().copied();
        }
        dlclose(library);
        None
    }
}

#[cfg(not(any(target_os = "linux", all(target_os = "android", target_pointer_width = "64"))))]
fn find_tool() -> Option<Table> {
    None
}
