//! An exported function for each command.
#![allow(non_snake_case, clippy::too_many_arguments, clippy::unused_unit)]

use crate::calls::{intercept, unrecorded};
use framelens_gl_api::{Command, Word};
use std::ffi::{c_char, c_void};

macro_rules! addresses {
    ($function:ident $($variant:ident $name:ident)*) => {
        fn $function(command: Command) -> Option<*mut c_void> {
            match command {
                $(Command::$variant => Some($name as *mut c_void),)*
                _ => None,
            }
        }
    };
}

macro_rules! recorded {
    ($($variant:ident $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
                Word::from_word(intercept(Command::$variant, &mut [$($parameter.to_word()),*]))
            }
        )*
        addresses!(of_recorded $($variant $name)*);
    };
}

macro_rules! passed_on {
    ($($variant:ident $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
                let (function, _inside) = unrecorded(Command::$variant);
                std::mem::transmute::<*const c_void, unsafe extern "C" fn($($type),*) -> $result>(function)($($parameter),*)
            }
        )*
        addresses!(of_unrecorded $($variant $name)*);
    };
}

framelens_gl_api::recorded_commands!(recorded);
framelens_gl_api::unrecorded_commands!(passed_on);

pub fn entry_point(command: Command) -> *mut c_void {
    of_recorded(command).or_else(|| of_unrecorded(command)).unwrap_or_default()
}
