//! A driver's functions.

use crate::{COMMAND_COUNT, Command, MAX_PARAMETERS};
use std::ffi::{c_char, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// An argument or a result as 64 bits: a signed number extended, and a float as its bits.
pub trait Word {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($([$($generic:ident)?] $type:ty, |$value:ident| $to:expr, |$word:ident| $from:expr;)*) => {$(
        impl<$($generic)?> Word for $type {
            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }

            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }
        }
    )*};
    ($($integer:ty)*) => { words! { $([] $integer, |value| value as u64, |word| word as Self;)* } };
}

words!(i8 u8 i16 u16 i32 u32 i64 isize usize);
words! {
    [] u64, |value| value, |word| word;
    [] (), |_nothing| 0, |_word| {};
    [] f32, |value| value.to_bits().into(), |word| f32::from_bits(word as u32);
    [] f64, |value| value.to_bits(), |word| f64::from_bits(word);
    [T] *const T, |value| value as u64, |word| word as Self;
    [T] *mut T, |value| value as u64, |word| word as Self;
}

/// Every function of GL, GLX and EGL. Each is looked up when it is first called.
pub struct Gl {
    functions: [AtomicPtr<c_void>; COMMAND_COUNT],
    find: fn(Command) -> *mut c_void,
}

/// Stands in for a function that the driver lacks, as the drivers' own dispatchers do.
extern "C" fn nothing() -> u64 {
    0
}

impl Gl {
    pub const fn new(find: fn(Command) -> *mut c_void) -> Self {
        Gl { functions: [const { AtomicPtr::new(std::ptr::null_mut()) }; _], find }
    }

    /// Takes this address for a command, unless it has one.
    pub fn offer(&self, command: Command, function: *mut c_void) {
        let _ = self.functions[command as usize].compare_exchange(std::ptr::null_mut(), function, Relaxed, Relaxed);
    }

    #[inline(always)]
    pub fn function(&self, command: Command) -> *const c_void {
        match self.functions[command as usize].load(Relaxed) {
            unknown if unknown.is_null() => self.look_up(command),
            known => known,
        }
    }

    #[cold]
    fn look_up(&self, command: Command) -> *const c_void {
        let found = (self.find)(command);
        self.offer(command, found);
        if found.is_null() { nothing as *const c_void } else { found }
    }

    /// Calls any recorded command.
    ///
    /// On x86-64 and arm64, integers and floats fill separate registers in order, further integers take eight bytes
    /// of stack each, and the caller removes them. So one type serves every function with at most eight floats.
    ///
    /// # Safety
    /// See the crate's contract.
    #[inline(always)]
    pub unsafe fn invoke(&self, command: Command, words: &[u64]) -> u64 {
        type Short = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64;
        let (function, (floats, returns)) = (self.function(command), command.passing());
        let at = |place| words.get(place).copied().unwrap_or(0);
        let result = match words.len() {
            ..=6 if floats == 0 => {
                transmute::<*const c_void, Short>(function)(at(0), at(1), at(2), at(3), at(4), at(5))
            }
            _ => Self::invoke_any(function, floats, words),
        };
        // The register's other bits hold junk.
        match returns {
            None => 0,
            Some(of) if of.is_signed() && of.bytes() == 4 => (result as i32).to_word(),
            Some(of) => result & u64::MAX >> (64 - 8 * of.bytes()),
        }
    }

    unsafe fn invoke_any(function: *const c_void, float_places: u16, words: &[u64]) -> u64 {
        type W = u64;
        type F = f64;
        #[rustfmt::skip]
        type Any = unsafe extern "C" fn(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, F, F, F, F, F, F, F, F) -> W;
        let (mut w, mut f) = ([0; MAX_PARAMETERS], [0.0; 8]);
        let (mut integers, mut floats) = (0, 0);
        for (place, &word) in words.iter().enumerate() {
            if float_places >> place & 1 == 0 {
                w[integers % MAX_PARAMETERS] = word;
                integers += 1;
            } else {
                f[floats % 8] = f64::from_bits(word);
                floats += 1;
            }
        }
        #[rustfmt::skip]
        let result = transmute::<*const c_void, Any>(function)(
            w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15],
            f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7],
        );
        result
    }
}

macro_rules! methods {
    ($($variant:ident $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::missing_safety_doc, clippy::unused_unit)]
        impl Gl {$(
            #[inline]
            pub unsafe fn $variant(&self, $($parameter: $type),*) -> $result {
                transmute::<*const c_void, unsafe extern "C" fn($($type),*) -> $result>(self.function(Command::$variant))($($parameter),*)
            }
        )*}
    };
}

recorded_commands!(methods);
