//! What each line of the generated command list stands for.

use crate::{Dispatch, HandleKind, vk};
use framelens_schema::{FlatReader, FlatRoom, FlatWriter, Handles, Scalar};
use std::ffi::{c_char, c_void};

/// What a command is called on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    /// An instance, a physical device or nothing.
    Instance,
    /// A device, a queue or a command buffer as an object.
    Device,
    /// A command buffer, which records it.
    Recorded,
}

/// A command's parameters, laid out as the schema says.
pub trait Arguments: Copy {
    const COMMAND: Command;
    /// Whether a command buffer records it, and the flat functions have all its fields.
    const IS_FLAT: bool = false;
    type Output: Returned;

    /// Appends the command to a log by the short way, if it can.
    ///
    /// # Safety
    /// The arguments are valid for the command.
    unsafe fn write_flat(&self, _log: &mut Vec<u8>, _number: u16, _id: impl Fn(u16, u64) -> Option<u64>) -> Option<()> {
        None
    }

    /// The arguments after the first, from a command in a log, by the short way.
    fn read_flat(_bytes: &[u8], _handles: &mut impl Handles, _room: &mut FlatRoom) -> Option<*mut Self> {
        None
    }

    /// # Safety
    /// `function` is this command in a driver or layer, and the arguments are valid for it.
    unsafe fn pass_to(&self, function: *const c_void) -> Self::Output;
}

/// A command's return value as a number.
pub trait Returned: Copy {
    fn to_number(self) -> i64;
    fn from_number(number: i64) -> Self;
}

macro_rules! returned {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl Returned for $type {
            #[inline(always)]
            fn to_number(self) -> i64 {
                $to(self)
            }

            #[inline(always)]
            fn from_number(number: i64) -> Self {
                $from(number)
            }
        }
    )*};
}

returned! {
    (): |()| 0, |_| ();
    u32: i64::from, |number| number as u32;
    u64: u64::cast_signed, i64::cast_unsigned;
    vk::Result: |result: vk::Result| result.as_raw().into(), |number| vk::Result::from_raw(number as i32);
}

/// Receives the calls made through [`Command::entry_point`].
pub trait Intercept {
    /// `number` tells which of the command's names the program used.
    ///
    /// # Safety
    /// The arguments are valid for the command.
    unsafe fn intercept<A: Arguments>(number: u16, arguments: &mut A) -> A::Output;
}

macro_rules! commands {
    ($($name:ident $method:ident [$($number:literal),*] $level:ident ($($parameter:ident: $type:ty),*) -> $output:ty
        $([$($scalar:ident $(($kind:ident))? $field:ident $([$count:ident])?),*])?;)*) => {
        /// A command, whichever of its names it was called by.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Command { $($name),* }

        /// Every number of the built-in schema is below this.
        pub const COMMAND_NUMBERS: usize = [$($($number),*),*].len();

        /// The parameters of each command.
        pub mod args {
            use super::*;
            $(
                #[repr(C)]
                #[derive(Clone, Copy)]
                pub struct $name { $(pub $parameter: $type),* }

                impl Arguments for $name {
                    const COMMAND: Command = Command::$name;
                    type Output = $output;
                    $(
                        const IS_FLAT: bool = true;

                        #[inline(always)]
                        #[allow(unused_variables, reason = "some commands have no fields")]
                        unsafe fn write_flat(
                            &self,
                            log: &mut Vec<u8>,
                            number: u16,
                            id: impl Fn(u16, u64) -> Option<u64>,
                        ) -> Option<()> {
                            const ARRAYS: &[&str] = &[$($(stringify!($count),)?)*];
                            FlatWriter::append(log, (number, !ARRAYS.is_empty()), id, #[inline(always)] |out| {
                                $(out.field(
                                    Scalar::$scalar $((HandleKind::$kind as u16))?,
                                    (&raw const self.$field).cast(),
                                    None$(.or(Some(self.$count as usize)))?,
                                )?;)*
                                Some(())
                            })
                        }

                        #[inline]
                        #[allow(unused_variables, reason = "some commands have no fields")]
                        fn read_flat(bytes: &[u8], handles: &mut impl Handles, room: &mut FlatRoom) -> Option<*mut Self> {
                            // SAFETY: the fields are numbers, handles and pointers, in the forms that the generator states.
                            unsafe {
                                FlatReader::read(bytes, handles, room, |arguments: &mut Self, input| {
                                    $(input.field(
                                        Scalar::$scalar $((HandleKind::$kind as u16))?,
                                        (&raw mut arguments.$field).cast(),
                                        None$(.or(Some(arguments.$count as usize)))?,
                                    )?;)*
                                    Some(())
                                })
                            }
                        }
                    )?

                    #[inline(always)]
                    unsafe fn pass_to(&self, function: *const c_void) -> $output {
                        type Function = unsafe extern "system" fn($($type),*) -> $output;
                        std::mem::transmute::<*const c_void, Function>(function)($(self.$parameter),*)
                    }
                }
            )*
        }

        /// A call's arguments, for matching.
        pub enum Typed<'a> { $($name(&'a mut args::$name)),* }

        #[allow(clippy::too_many_arguments)]
        mod entry_points {
            use super::*;
            $(
                pub unsafe extern "system" fn $method<I: Intercept, const NUMBER: u16>($($parameter: $type),*) -> $output {
                    I::intercept(NUMBER, &mut args::$name { $($parameter),* })
                }
            )*
        }

        impl Command {
            /// The command that a number of the built-in schema stands for.
            #[inline]
            #[allow(clippy::manual_range_patterns)]
            pub fn from_number(number: u64) -> Option<Command> {
                match number {
                    $($($number)|* => Some(Command::$name),)*
                    _ => None,
                }
            }

            /// The numbers of all the command's names.
            #[inline]
            pub const fn numbers(self) -> &'static [u16] {
                match self { $(Command::$name => &[$($number),*]),* }
            }

            #[inline]
            pub const fn level(self) -> Level {
                match self { $(Command::$name => Level::$level),* }
            }

            /// A function with the signature of the numbered command, which calls `I`.
            pub fn entry_point<I: Intercept>(number: u16) -> *const c_void {
                match number {
                    $($($number => entry_points::$method::<I, $number> as *const c_void,)*)*
                    _ => std::ptr::null(),
                }
            }

            #[inline(always)]
            pub(crate) unsafe fn typed<'a>(self, arguments: *mut u8) -> Typed<'a> {
                match self { $(Command::$name => Typed::$name(&mut *arguments.cast())),* }
            }

            #[inline]
            pub(crate) unsafe fn pass_to(self, function: *const c_void, arguments: *const u8) -> i64 {
                match self { $(Command::$name => (*arguments.cast::<args::$name>()).pass_to(function).to_number()),* }
            }

            /// The log that a flat command gives, for comparing with the general encoder's.
            ///
            /// # Safety
            /// `arguments` are valid for the command.
            #[inline]
            pub unsafe fn flat_log(self, number: u16, arguments: *const u8) -> Option<Vec<u8>> {
                let (mut log, id) = (Vec::with_capacity(1 << 16), |_, handle| Some(handle));
                match self { $(Command::$name => (*arguments.cast::<args::$name>()).write_flat(&mut log, number, id)),* }?;
                Some(log)
            }

            #[inline(always)]
            pub(crate) fn read_flat(self, bytes: &[u8], handles: &mut impl Handles, room: &mut FlatRoom) -> Option<*mut u8> {
                match self { $(Command::$name => args::$name::read_flat(bytes, handles, room).map(<*mut _>::cast)),* }
            }

            #[cfg(test)]
            pub(crate) fn size_of_arguments(self) -> usize {
                match self { $(Command::$name => size_of::<args::$name>()),* }
            }
        }

        #[allow(clippy::too_many_arguments)]
        impl Dispatch {
            $(
                /// # Safety
                /// The driver has this command, and the arguments are valid for it.
                #[inline]
                pub unsafe fn $method(&self, $($parameter: $type),*) -> $output {
                    self.call(&args::$name { $($parameter),* })
                }
            )*
        }
    };
}

include!("generated/commands.rs");
