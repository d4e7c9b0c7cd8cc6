//! Leads the program to our functions, and us to the driver's, however either was loaded.
//!
//! We export every function, which serves programs that link GL. For the others we answer `dlsym` and the
//! GetProcAddress functions. `dlopen` is left alone, since what it finds depends on who calls it.

mod android;
#[cfg(not(target_os = "android"))]
mod dlsym;
mod exports;
mod unknown;

pub use unknown::name_called_functions;

#[cfg(not(target_os = "android"))]
use dlsym::real_dlsym;
use exports::entry_point;
use framelens_gl_api::{Command, Effect, Gl};
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;

/// Where a function may be if the program opened its library with local scope.
const LIBRARIES: [&CStr; 6] =
    [c"libGL.so.1", c"libOpenGL.so.0", c"libGLX.so.0", c"libEGL.so.1", c"libGLESv2.so.2", c"libGLESv1_CM.so.1"];

/// The driver's functions.
pub static GL: Gl = Gl::new(find);

/// There we are a layer, and leave `dlsym` alone.
#[cfg(target_os = "android")]
unsafe fn real_dlsym() -> unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void {
    libc::dlsym
}

/// A function that some library after ours exports.
unsafe fn exported(name: &CStr) -> Option<*mut c_void> {
    let open = |library: &&CStr| {
        Some(libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD)).filter(|handle| !handle.is_null())
    };
    let handles = [libc::RTLD_NEXT].into_iter().chain(LIBRARIES.iter().filter_map(open));
    let found = handles.map(|handle| real_dlsym()(handle, name.as_ptr())).find(|function| !function.is_null());
    // The program may ask `dlerror` about a call of its own.
    libc::dlerror();
    found.inspect(|&function| _ = pin_library_of(function))
}

fn find(command: Command) -> *mut c_void {
    let name = CString::new(command.name()).unwrap_or_default();
    if let Some(function) = android::next_function(command, &name) {
        return function;
    }
    let askers = [Command::GlxGetProcAddressARB, Command::EglGetProcAddress];
    // SAFETY: the names end with zero bytes, and both functions take only a name.
    unsafe {
        let ask = |asker| GL.invoke(asker, &[name.as_ptr() as u64]) as *mut c_void;
        // Each answers any name, but only those of GL and its own with a function that works.
        let is_foreign = |asker: &Command| command.name().starts_with(if *asker == askers[0] { "egl" } else { "glX" });
        let asked = askers.into_iter().filter(|asker| !askers.contains(&command) && !is_foreign(asker)).map(ask);
        exported(&name)
            .into_iter()
            .chain(asked)
            .find(|&one| !one.is_null() && one != entry_point(command))
            .unwrap_or(null_mut())
    }
}

/// Keeps a library loaded, since we keep its addresses, and gives its file.
unsafe fn pin_library_of<'a>(function: *const c_void) -> Option<&'a CStr> {
    let file = library_of(function)?;
    libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
    Some(file)
}

unsafe fn library_of<'a>(function: *const c_void) -> Option<&'a CStr> {
    let mut info: libc::Dl_info = std::mem::zeroed();
    (libc::dladdr(function, &mut info) != 0 && !info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname))
}

unsafe fn command_named(name: *const c_char) -> Option<Command> {
    let name = name.as_ref().and_then(|name| CStr::from_ptr(name).to_str().ok())?;
    (name.starts_with("gl") || name.starts_with("egl")).then(|| Command::named(name))?
}

/// What a GetProcAddress function is to give, where the driver's gave `found`.
pub unsafe fn proc_address(name: *const c_char, found: *mut c_void) -> *mut c_void {
    match command_named(name) {
        Some(command @ Command::FrameTerminatorGREMEDY) => entry_point(command),
        _ if found.is_null() || android::is_a_layer() => found,
        Some(command) => {
            // A window system's library may answer with whatever the name is bound to, which may be ahead of us.
            if !matches!(command.effect(), Effect::Window | Effect::Present) && found != entry_point(command) {
                GL.offer(command, found);
            }
            entry_point(command)
        }
        None if name.is_null() => found,
        None => unknown::watched(CStr::from_ptr(name), found),
    }
}
