//! Our answer to RenderDoc's in-application API, so that engines which support RenderDoc need no change.
//!
//! The slots that capture go to a [`Tool`]. The settings have no effect, but are kept for their getters.

use parking_lot::Mutex;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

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

/// By option number. Vertical sync, full screen, saving initial contents and muted debug output start switched on.
static OPTIONS: Mutex<[u32; 14]> = Mutex::new([1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0]);
/// The debugger delay, the vendor and the memory limit; the other options are switches.
const NUMERIC_OPTIONS: [u32; 3] = [5, 12, 13];

fn option(number: u32) -> Option<u32> {
    OPTIONS.lock().get(number as usize).copied()
}

extern "C" fn set_capture_option_u32(number: u32, value: u32) -> c_int {
    let mut options = OPTIONS.lock();
    let Some(option) = options.get_mut(number as usize) else { return 0 };
    *option = if NUMERIC_OPTIONS.contains(&number) { value } else { value.min(1) };
    1
}

extern "C" fn set_capture_option_f32(number: u32, value: f32) -> c_int {
    let whole = if NUMERIC_OPTIONS.contains(&number) { value as u32 } else { (value != 0.0).into() };
    set_capture_option_u32(number, whole)
}

extern "C" fn get_capture_option_u32(number: u32) -> u32 {
    option(number).unwrap_or(u32::MAX)
}

extern "C" fn get_capture_option_f32(number: u32) -> f32 {
    option(number).map_or(f32::MIN, |value| value as f32)
}

static OVERLAY_BITS: AtomicU32 = AtomicU32::new(0xf);

extern "C" fn get_overlay_bits() -> u32 {
    OVERLAY_BITS.load(Relaxed)
}

extern "C" fn mask_overlay_bits(and: u32, or: u32) {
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

unsafe extern "C" fn set_capture_file_path_template(template: *const c_char) {
    if !template.is_null() {
        *TEMPLATE.lock() = kept(CStr::from_ptr(template));
    }
}

/// Our paths do not come from the template. One that would overrun a buffer sized by it is given in its place.
extern "C" fn get_capture_file_path_template<T: Tool>() -> *const c_char {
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

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::{Cell, RefCell};
    use std::mem::offset_of;
    use std::ptr::{null, null_mut};

    thread_local! {
        static CAPTURING: Cell<bool> = const { Cell::new(false) };
        static TRIGGERS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
        static CAPTURES: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
    }

    struct Fake<const PANICS: bool = false>;

    impl<const PANICS: bool> Tool for Fake<PANICS> {
        fn begin() {
            CAPTURING.set(!Self::is_capturing());
        }
        fn end() -> bool {
            let made = Self::discard();
            CAPTURES.with_borrow_mut(|captures| captures.extend(made.then(|| "/a.flens".into())));
            made
        }
        fn discard() -> bool {
            Self::is_capturing() && CAPTURING.replace(false)
        }
        fn is_capturing() -> bool {
            if PANICS { panic!("the tool fails") } else { CAPTURING.get() }
        }
        fn trigger(frames: u32) {
            Self::is_capturing();
            TRIGGERS.with_borrow_mut(|triggers| triggers.push(frames));
        }
        fn capture_count() -> u32 {
            Self::is_capturing();
            CAPTURES.with_borrow(Vec::len) as u32
        }
        fn capture(index: u32) -> Option<(PathBuf, u64)> {
            Self::is_capturing();
            CAPTURES.with_borrow(|captures| Some((captures.get(index as usize)?.clone(), 77)))
        }
    }

    fn table<T: Tool>(version: c_int) -> Option<&'static Table> {
        let mut out = null();
        // SAFETY: `out` is writable, and then null or a static table.
        let (result, table) = unsafe { (get_api::<T>(version, &mut out), out.cast::<Table>().as_ref()) };
        assert_eq!(result, c_int::from(table.is_some()));
        table
    }

    fn api() -> &'static Table {
        table::<Fake>(10700).unwrap()
    }

    #[test]
    fn slots_are_where_clients_look() {
        let offsets = [
            offset_of!(Table, get_overlay_bits),
            offset_of!(Table, get_capture),
            offset_of!(Table, start_frame_capture),
            offset_of!(Table, end_frame_capture),
            offset_of!(Table, discard_frame_capture),
            size_of::<Table>(),
        ];
        assert_eq!(offsets.map(|offset| offset / size_of::<usize>()), [7, 14, 19, 21, 24, 29]);
    }

    #[test]
    fn only_known_versions_get_a_table() {
        assert!(VERSIONS.iter().all(|&version| table::<Fake>(version).is_some()));
        assert!([-1, 0, 10003, 10800, 20000].iter().all(|&version| table::<Fake>(version).is_none()));
        let (mut major, mut minor) = (0, 0);
        // SAFETY: each pointer is null or writable.
        unsafe {
            assert_eq!(get_api::<Fake>(10000, null_mut()), 0);
            (api().get_api_version)(&mut major, &mut minor, null_mut());
        }
        assert_eq!((major, minor), (1, 7));
    }

    #[test]
    fn captures_reach_the_tool_and_are_listed() {
        let api = api();
        assert_eq!((api.end_frame_capture)(null(), null()), 0);
        for finish in [api.discard_frame_capture, api.end_frame_capture] {
            (api.start_frame_capture)(null(), null());
            assert_eq!([(api.is_frame_capturing)(), finish(null(), null()), (api.is_frame_capturing)()], [1, 1, 0]);
        }
        assert_eq!((api.get_num_captures)(), 1);
        let (mut name, mut length, mut time) = ([b'x'; 10], 0, 0);
        // SAFETY: each pointer is null or writable, and `name` is longer than the path.
        unsafe {
            assert_eq!((api.get_capture)(0, null_mut(), &mut length, null_mut()), 1);
            assert_eq!((api.get_capture)(0, name.as_mut_ptr().cast(), null_mut(), &mut time), 1);
            assert_eq!((api.get_capture)(1, name.as_mut_ptr().cast(), &mut length, &mut time), 0);
        }
        assert_eq!((&name, length, time), (b"/a.flens\0x", 9, 77));
    }

    #[test]
    fn triggers_reach_the_tool() {
        (api().trigger_capture)();
        (api().trigger_multi_frame_capture)(0);
        (api().trigger_multi_frame_capture)(5);
        assert_eq!(TRIGGERS.take(), [1, 5]);
    }

    #[test]
    fn options_and_overlay_bits_read_back() {
        let api = api();
        let (set, get) = (api.set_capture_option_u32, api.get_capture_option_u32);
        assert_eq!([set(2, 7), set(5, 7), set(14, 1), (api.set_capture_option_f32)(3, 0.5)], [1, 1, 0, 1]);
        assert_eq!([0, 2, 3, 4, 5, 14].map(|number| get(number)), [1, 1, 1, 0, 7, u32::MAX]);
        assert_eq!([5, 14].map(|number| (api.get_capture_option_f32)(number)), [7.0, -f32::MAX]);
        (api.mask_overlay_bits)(0x3, 0x8);
        assert_eq!((api.get_overlay_bits)(), 0xb);
    }

    #[test]
    fn the_template_reads_back_unless_a_path_would_overrun_it() {
        let api = api();
        let long = "/folder".repeat(40);
        // SAFETY: the templates are null or terminated, and those that come back are never freed.
        unsafe {
            (api.set_capture_file_path_template)(c"shots/a".as_ptr());
            (api.set_capture_file_path_template)(null());
            let first = CStr::from_ptr((api.get_capture_file_path_template)());
            CAPTURES.set(vec![long.clone().into(), "/a".into()]);
            let second = CStr::from_ptr((api.get_capture_file_path_template)());
            assert_eq!((first, second.to_bytes()), (c"shots/a", long.as_bytes()));
        }
    }

    #[test]
    fn a_panic_in_the_tool_reads_as_no() {
        let api = table::<Fake<true>>(10000).unwrap();
        (api.start_frame_capture)(null(), null());
        (api.trigger_capture)();
        assert_eq!([(api.end_frame_capture)(null(), null()), (api.discard_frame_capture)(null(), null())], [0, 0]);
        assert_eq!([(api.is_frame_capturing)(), (api.get_num_captures)()], [0, 0]);
        assert!(!(api.get_capture_file_path_template)().is_null());
        // SAFETY: null outputs are skipped.
        assert_eq!(unsafe { (api.get_capture)(0, null_mut(), null_mut(), null_mut()) }, 0);
    }
}
