//! Our `dlsym`. With `RTLD_NEXT` or `RTLD_DEFAULT` the real one looks at who called it, so we jump to it.

use super::{GL, command_named, entry_point, exported, library_of, pin_library_of};
use crate::session::Session;
use framelens_gl_api::Command;
use framelens_recorder::GraphicsCall;
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// It takes no lock and no memory, since an allocator may call it as it starts.
pub(super) unsafe fn real_dlsym() -> Dlsym {
    static REAL: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
    let first_version = if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };
    if REAL.load(Relaxed).is_null() {
        REAL.store(libc::dlvsym(libc::RTLD_NEXT, c"dlsym".as_ptr(), first_version.as_ptr()), Relaxed);
    }
    std::mem::transmute::<*mut c_void, Dlsym>(REAL.load(Relaxed))
}

/// It comes back in two registers.
#[repr(C)]
struct Decision {
    address: *mut c_void,
    /// The address is the answer, rather than where to jump.
    is_answer: usize,
}

unsafe extern "C" fn decide(handle: *mut c_void, name: *const c_char) -> Decision {
    // A driver's own lookups, and those of other interposers, must not lead back here.
    let is_ours = handle != libc::RTLD_NEXT && command_named(name).is_some() && !GraphicsCall::is_under_way();
    match is_ours.then(|| answer(handle, name)).flatten() {
        Some(address) => Decision { address, is_answer: 1 },
        None => Decision { address: real_dlsym() as *mut c_void, is_answer: 0 },
    }
}

unsafe fn answer(handle: *mut c_void, name: *const c_char) -> Option<*mut c_void> {
    let (command, found) = (command_named(name)?, real_dlsym()(handle, name));
    if found == entry_point(command) {
        // Our exports must not make it seem that GL is there.
        return Some(exported(CStr::from_ptr(name)).map_or_else(|| real_dlsym()(libc::RTLD_NEXT, name), |_| found));
    }
    let file = library_of(found)?.to_bytes().rsplit(|&byte| byte == b'/').next()?;
    ["libGL", "libEGL", "libOpenGL", "libmali", "libMali"].iter().find(|start| file.starts_with(start.as_bytes()))?;
    pin_library_of(found);
    GL.offer(command, found);
    if command == Command::EglGetProcAddress && library_of(GL.function(command)) != library_of(found) {
        Session::current()
            .inspect(|session| crate::session::unrecorded(session, "the calls to a second EGL library".into()));
        return None;
    }
    Some(entry_point(command))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!(
        "push rdi", "push rsi", "push rax", "call {decide}", "pop rcx", "pop rsi", "pop rdi",
        "test rdx, rdx", "jnz 2f", "jmp rax", "2: ret",
        decide = sym decide
    );
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!(
        "stp x29, x30, [sp, -32]!", "stp x0, x1, [sp, 16]", "bl {decide}", "cbnz x1, 2f",
        "mov x16, x0", "ldp x0, x1, [sp, 16]", "ldp x29, x30, [sp], 32", "br x16",
        "2: ldp x29, x30, [sp], 32", "ret",
        decide = sym decide
    );
}
