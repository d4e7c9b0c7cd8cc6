//! RenderDoc's settings, which have no effect here but are kept for their getters.

use super::{Tool, c_string, contained};
use parking_lot::Mutex;
use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// By option number. Vertical sync, full screen, saving initial contents and muted debug output start switched on.
static OPTIONS: Mutex<[u32; 14]> = Mutex::new([1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0]);
/// The debugger delay, the vendor and the memory limit; the other options are switches.
const NUMERIC_OPTIONS: [u32; 3] = [5, 12, 13];

fn option(number: u32) -> Option<u32> {
    OPTIONS.lock().get(number as usize).copied()
}

pub(super) extern "C" fn set_capture_option_u32(number: u32, value: u32) -> c_int {
    let mut options = OPTIONS.lock();
    let Some(option) = options.get_mut(number as usize) else { return 0 };
    *option = if NUMERIC_OPTIONS.contains(&number) { value } else { value.min(1) };
    1
}

pub(super) extern "C" fn set_capture_option_f32(number: u32, value: f32) -> c_int {
    let whole = if NUMERIC_OPTIONS.contains(&number) { value as u32 } else { (value != 0.0).into() };
    set_capture_option_u32(number, whole)
}

pub(super) extern "C" fn get_capture_option_u32(number: u32) -> u32 {
    option(number).unwrap_or(u32::MAX)
}

pub(super) extern "C" fn get_capture_option_f32(number: u32) -> f32 {
    option(number).map_or(f32::MIN, |value| value as f32)
}

static OVERLAY_BITS: AtomicU32 = AtomicU32::new(0xf);

pub(super) extern "C" fn get_overlay_bits() -> u32 {
    OVERLAY_BITS.load(Relaxed)
}

pub(super) extern "C" fn mask_overlay_bits(and: u32, or: u32) {
    OVERLAY_BITS.fetch_and(and, Relaxed);
    OVERLAY_BITS.fetch_or(or, Relaxed);
}

static TEMPLATE: Mutex<&CStr> = Mutex::new(c"framelens");
/// The `renderdoc` crate 0.10 gives `GetCapture` a buffer this much longer than the template, without asking.
const ROOM_AFTER_TEMPLATE: usize = 128;

/// Clients keep the pointers that they got, so no template is ever freed.
fn kept(text: &CStr) -> &'static CStr {
    static KEPT: Mutex<Vec<&CStr>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock();
    kept.iter().copied().find(|known| *known == text).unwrap_or_else(|| {
        let new: &CStr = Box::leak(text.into());
        kept.push(new);
        new
    })
}

pub(super) unsafe extern "C" fn set_capture_file_path_template(template: *const c_char) {
    if !template.is_null() {
        *TEMPLATE.lock() = kept(CStr::from_ptr(template));
    }
}

/// Our paths do not come from the template. One that would overrun a buffer sized by it is given in its place.
pub(super) extern "C" fn get_capture_file_path_template<T: Tool>() -> *const c_char {
    let template = *TEMPLATE.lock();
    let longest = contained(|| {
        (0..T::capture_count())
            .filter_map(|index| c_string(&T::capture(index)?.0))
            .max_by_key(|path| path.count_bytes())
    });
    match longest {
        Some(path) if path.count_bytes() >= template.count_bytes() + ROOM_AFTER_TEMPLATE => kept(&path).as_ptr(),
        _ => template.as_ptr(),
    }
}
