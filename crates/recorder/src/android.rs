//! An Android app has no variables of ours, and no standard error.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The agent leaves it under this library's name.
pub fn settings_file() -> Option<OsString> {
    // SAFETY: zeros are a valid `Dl_info`, and the name that dladdr gives lasts as long as this library.
    let library = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(settings_file as *const _, &mut found);
        CStr::from_ptr(found.dli_fname.as_ref()?)
    };
    let file = Path::new(OsStr::from_bytes(library.to_bytes())).with_extension("settings");
    file.exists().then(|| file.into())
}

#[cfg(target_os = "android")]
pub fn log(message: &str) {
    use std::ffi::{CString, c_char, c_int};

    const WARNING: c_int = 5;
    #[link(name = "log")]
    unsafe extern "C" {
        fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
    }
    if let Ok(text) = CString::new(message) {
        // SAFETY: both strings are terminated.
        unsafe { __android_log_write(WARNING, c"framelens".as_ptr(), text.as_ptr()) };
    }
}
