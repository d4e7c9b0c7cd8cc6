//! The table as a client calls it, over a fake tool.

use super::*;
use std::cell::{Cell, RefCell};
use std::ffi::CStr;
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
