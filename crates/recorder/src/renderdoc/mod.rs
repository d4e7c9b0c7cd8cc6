//! Our answer to RenderDoc's in-application API, so that engines which support RenderDoc need no change.
//!
//! The slots that capture go to a [`Tool`].

mod settings;
#[cfg(test)]
mod tests;

use settings::{
    get_capture_file_path_template, get_capture_option_f32, get_capture_option_u32, get_overlay_bits,
    mask_overlay_bits, set_capture_file_path_template, set_capture_option_f32, set_capture_option_u32,
};
use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

/// What captures. Any thread may call it, also before the program has touched a graphics API.
pub trait Tool {
    fn begin();
    /// Whether a capture was made.
    fn end() -> bool;
    /// Whether there was a capture to throw away.
    fn discard() -> bool;
    fn is_capturing() -> bool;
    /// Asks for the next `frames` frames, at least one.
    fn trigger(frames: u32);
    fn capture_count() -> u32;
    /// A capture's absolute path, and its time in Unix seconds.
    fn capture(index: u32) -> Option<(PathBuf, u64)>;
}

const VERSIONS: [c_int; 14] =
    [10000, 10001, 10002, 10100, 10101, 10102, 10200, 10300, 10400, 10401, 10402, 10500, 10600, 10700];

/// `RENDERDOC_GetAPI`. Every version gets the newest table, which only ever grew: some clients copy it whole.
///
/// # Safety
/// `out` is null or writable.
pub unsafe fn get_api<T: Tool>(version: c_int, out: *mut *const c_void) -> c_int {
    if out.is_null() || !VERSIONS.contains(&version) {
        return 0;
    }
    let table: &'static Table = const { &Table::of::<T>() };
    out.write(std::ptr::from_ref(table).cast());
    1
}

/// A device, a window or another pointer that we never follow.
type Opaque = *const c_void;

#[repr(C)]
struct Table {
    get_api_version: unsafe extern "C" fn(*mut c_int, *mut c_int, *mut c_int),
    set_capture_option_u32: extern "C" fn(u32, u32) -> c_int,
    set_capture_option_f32: extern "C" fn(u32, f32) -> c_int,
    get_capture_option_u32: extern "C" fn(u32) -> u32,
    get_capture_option_f32: extern "C" fn(u32) -> f32,
    set_focus_toggle_keys: extern "C" fn(Opaque, c_int),
    set_capture_keys: extern "C" fn(Opaque, c_int),
    get_overlay_bits: extern "C" fn() -> u32,
    mask_overlay_bits: extern "C" fn(u32, u32),
    remove_hooks: extern "C" fn(),
    unload_crash_handler: extern "C" fn(),
    set_capture_file_path_template: unsafe extern "C" fn(*const c_char),
    get_capture_file_path_template: extern "C" fn() -> *const c_char,
    get_num_captures: extern "C" fn() -> u32,
    get_capture: unsafe extern "C" fn(u32, *mut c_char, *mut u32, *mut u64) -> u32,
    trigger_capture: extern "C" fn(),
    is_target_control_connected: extern "C" fn() -> u32,
    launch_replay_ui: extern "C" fn(u32, Opaque) -> u32,
    set_active_window: extern "C" fn(Opaque, Opaque),
    start_frame_capture: extern "C" fn(Opaque, Opaque),
    is_frame_capturing: extern "C" fn() -> u32,
    end_frame_capture: extern "C" fn(Opaque, Opaque) -> u32,
    trigger_multi_frame_capture: extern "C" fn(u32),
    set_capture_file_comments: extern "C" fn(Opaque, Opaque),
    discard_frame_capture: extern "C" fn(Opaque, Opaque) -> u32,
    show_replay_ui: extern "C" fn() -> u32,
    set_capture_title: extern "C" fn(Opaque),
    set_object_annotation: extern "C" fn(Opaque, Opaque, Opaque, u32, u32, Opaque) -> u32,
    set_command_annotation: extern "C" fn(Opaque, Opaque, Opaque, u32, u32, Opaque) -> u32,
}

impl Table {
    const fn of<T: Tool>() -> Self {
        Self {
            get_api_version,
            set_capture_option_u32,
            set_capture_option_f32,
            get_capture_option_u32,
            get_capture_option_f32,
            set_focus_toggle_keys: ignore_keys,
            set_capture_keys: ignore_keys,
            get_overlay_bits,
            mask_overlay_bits,
            remove_hooks: ignore,
            unload_crash_handler: ignore,
            set_capture_file_path_template,
            get_capture_file_path_template: get_capture_file_path_template::<T>,
            get_num_captures: get_num_captures::<T>,
            get_capture: get_capture::<T>,
            trigger_capture: trigger_capture::<T>,
            is_target_control_connected: no_window,
            launch_replay_ui: no_window_to_launch,
            set_active_window: ignore_two,
            start_frame_capture: start_frame_capture::<T>,
            is_frame_capturing: is_frame_capturing::<T>,
            end_frame_capture: end_frame_capture::<T>,
            trigger_multi_frame_capture: trigger_multi_frame_capture::<T>,
            set_capture_file_comments: ignore_two,
            discard_frame_capture: discard_frame_capture::<T>,
            show_replay_ui: no_window,
            set_capture_title: ignore_one,
            set_object_annotation: decline_annotation,
            set_command_annotation: decline_annotation,
        }
    }
}

/// A panic that reached the program's C frames would abort it, so it reads as "no" instead.
fn contained<R: Default>(work: impl FnOnce() -> R + std::panic::UnwindSafe) -> R {
    catch_unwind(work).unwrap_or_default()
}

/// `to` is null or writable.
unsafe fn give<V>(to: *mut V, value: V) {
    if !to.is_null() {
        to.write(value);
    }
}

unsafe extern "C" fn get_api_version(major: *mut c_int, minor: *mut c_int, patch: *mut c_int) {
    let [.., newest] = VERSIONS;
    give(major, newest / 10000);
    give(minor, newest / 100 % 100);
    give(patch, newest % 100);
}

extern "C" fn start_frame_capture<T: Tool>(_device: Opaque, _window: Opaque) {
    contained(T::begin);
}

extern "C" fn end_frame_capture<T: Tool>(_device: Opaque, _window: Opaque) -> u32 {
    contained(T::end).into()
}

extern "C" fn discard_frame_capture<T: Tool>(_device: Opaque, _window: Opaque) -> u32 {
    contained(T::discard).into()
}

extern "C" fn is_frame_capturing<T: Tool>() -> u32 {
    contained(T::is_capturing).into()
}

extern "C" fn trigger_capture<T: Tool>() {
    trigger_multi_frame_capture::<T>(1);
}

extern "C" fn trigger_multi_frame_capture<T: Tool>(frames: u32) {
    if frames > 0 {
        contained(|| T::trigger(frames));
    }
}

extern "C" fn get_num_captures<T: Tool>() -> u32 {
    contained(T::capture_count)
}

/// `length` is only an output, and counts the terminator: a client asks once with a null `name` to size its buffer.
unsafe extern "C" fn get_capture<T: Tool>(index: u32, name: *mut c_char, length: *mut u32, time: *mut u64) -> u32 {
    let Some((path, seconds)) = contained(|| T::capture(index)) else { return 0 };
    let Some(path) = c_string(&path) else { return 0 };
    let size = path.as_bytes_with_nul().len();
    if !name.is_null() {
        name.copy_from_nonoverlapping(path.as_ptr(), size);
    }
    give(length, size as u32);
    give(time, seconds);
    1
}

fn c_string(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_bytes()).ok()
}

extern "C" fn ignore() {}
extern "C" fn ignore_one(_: Opaque) {}
extern "C" fn ignore_two(_: Opaque, _: Opaque) {}
extern "C" fn ignore_keys(_keys: Opaque, _count: c_int) {}

extern "C" fn no_window() -> u32 {
    0
}

extern "C" fn no_window_to_launch(_connect: u32, _arguments: Opaque) -> u32 {
    0
}

extern "C" fn decline_annotation(_: Opaque, _: Opaque, _: Opaque, _: u32, _: u32, _: Opaque) -> u32 {
    const NOT_SUPPORTED: u32 = 2;
    NOT_SUPPORTED
}
