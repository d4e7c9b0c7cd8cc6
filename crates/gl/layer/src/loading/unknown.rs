//! Functions that are newer than our registry. We cannot know their arguments, so each gets a few instructions that
//! raise a flag and jump to the driver.

use framelens_recorder::Stream;
use parking_lot::Mutex;
use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

const COUNT: usize = 1024;
const STUB_BYTES: usize = 32;

static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());
static CALLED: [AtomicBool; COUNT] = [const { AtomicBool::new(false) }; _];
static TARGETS: [AtomicPtr<c_void>; COUNT] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

#[unsafe(naked)]
unsafe extern "C" fn stubs() {
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!(
        ".set .Lstub, 0", ".rept {count}",
        "2: mov byte ptr [rip + {called} + .Lstub], 1", "jmp [rip + {targets} + 8 * .Lstub]",
        ".skip {bytes} - (. - 2b)", ".set .Lstub, .Lstub + 1", ".endr",
        count = const COUNT, bytes = const STUB_BYTES, called = sym CALLED, targets = sym TARGETS
    );
    #[cfg(target_arch = "aarch64")]
    std::arch::naked_asm!(
        ".set .Lstub, 0", ".rept {count}",
        "2: adrp x16, {called} + .Lstub", "mov w17, 1", "strb w17, [x16, :lo12:{called} + .Lstub]",
        "adrp x16, {targets} + 8 * .Lstub", "ldr x16, [x16, :lo12:{targets} + 8 * .Lstub]", "br x16",
        ".skip {bytes} - (. - 2b)", ".set .Lstub, .Lstub + 1", ".endr",
        count = const COUNT, bytes = const STUB_BYTES, called = sym CALLED, targets = sym TARGETS
    );
}

/// A function that does what `function` does, and that we can tell has been called.
pub(super) fn watched(name: &CStr, function: *mut c_void) -> *mut c_void {
    let (name, mut names) = (name.to_string_lossy(), NAMES.lock());
    if !name.starts_with("gl") || ["glX", "glGet", "glIs"].iter().any(|start| name.starts_with(start)) {
        return function;
    }
    let index = names.iter().position(|known| *known == name).unwrap_or(names.len());
    if index == names.len() && index <= COUNT {
        names.push(name.into());
    }
    TARGETS.get(index).map_or(function, |target| {
        target.store(function, Relaxed);
        (stubs as *mut c_void).wrapping_byte_add(index * STUB_BYTES)
    })
}

pub fn name_called_functions(stream: &mut Stream) {
    for (index, name) in NAMES.lock().iter().enumerate() {
        match CALLED.get(index) {
            Some(called) if called.load(Relaxed) && called.swap(false, Relaxed) => {
                stream.unrecorded(&format!("calls of {name}"))
            }
            Some(_) => {}
            None => stream
                .unrecorded(&format!("any calls of {name}, and of the unknown functions that were looked up after it")),
        }
    }
}
