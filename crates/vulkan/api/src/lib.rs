//! Vulkan as tables: every recorded command and structure, typed views of calls, and the image formats.
//!
//! # Safety
//! The `unsafe` functions of the Vulkan crates share one contract: the structures that they are given are valid,
//! either because a program passed them to Vulkan or because [`Call::decode`] made them.

mod call;
pub mod chain;
mod commands;
mod dispatch;
pub mod format;
mod lists;
mod names;
mod providers;

pub use call::{Call, DEFINITIONS, schema};
pub use commands::{Arguments, COMMAND_NUMBERS, Command, Intercept, Level, Returned, Typed, args};
pub use dispatch::Dispatch;
pub use lists::{EXTENSIONS, HandleKind, PROVIDED, Rule, is_provided};
pub use names::VulkanNames;
pub use providers::{is_provider, providers};
pub use vulkanalia_sys as vk;

/// The number that stands for an object in a capture. Zero is no object.
pub type Id = u64;

/// A handle as a number, whatever its type. In a call decoded with ids, that number is the object's id.
pub trait Raw: Copy {
    fn raw(self) -> u64;
    fn of(value: u64) -> Self;
}

impl<H: vk::Handle<Repr: TryFrom<u64> + TryInto<u64>>> Raw for H {
    #[inline(always)]
    fn raw(self) -> u64 {
        self.as_raw().try_into().unwrap_or(0)
    }

    #[inline(always)]
    fn of(value: u64) -> Self {
        value.try_into().map_or(H::null(), H::from_raw)
    }
}

/// An array that a Vulkan structure points to. A null pointer is an empty array.
///
/// # Safety
/// A pointer that is not null points to `count` elements that outlive the slice.
#[inline]
pub unsafe fn slice<'a, T>(start: *const T, count: u32) -> &'a [T] {
    if start.is_null() || count == 0 { &[] } else { std::slice::from_raw_parts(start, count as usize) }
}

/// The same, for changing a decoded call.
///
/// # Safety
/// As for [`slice`], and the elements are in an arena.
#[inline]
pub unsafe fn slice_mut<'a, T>(start: *const T, count: u32) -> &'a mut [T] {
    if start.is_null() || count == 0 {
        &mut []
    } else {
        std::slice::from_raw_parts_mut(start.cast_mut(), count as usize)
    }
}

/// A string that a Vulkan structure points to. A null pointer is an empty string.
///
/// # Safety
/// A pointer that is not null points to a zero-terminated string.
pub unsafe fn text(start: *const std::ffi::c_char) -> String {
    if start.is_null() { String::new() } else { std::ffi::CStr::from_ptr(start).to_string_lossy().into_owned() }
}

/// Turns Vulkan's error codes into `Err`.
pub fn check(result: vk::Result) -> Result<vk::Result, vk::Result> {
    if result.as_raw() < 0 { Err(result) } else { Ok(result) }
}

/// Runs one of Vulkan's "ask for the count, then for the elements" queries.
pub fn enumerate<T: Default + Clone, R>(mut query: impl FnMut(*mut u32, *mut T) -> R) -> Vec<T> {
    let mut count = 0;
    query(&mut count, std::ptr::null_mut());
    let mut elements = vec![T::default(); count as usize];
    query(&mut count, elements.as_mut_ptr());
    elements.truncate(count as usize);
    elements
}
