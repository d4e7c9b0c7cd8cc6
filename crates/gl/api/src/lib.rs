//! OpenGL, OpenGL ES, GLX and EGL as tables, and their calls on the wire.
//!
//! # Safety
//! An `unsafe fn` that takes a [`Gl`] needs a current context on this thread, and pointers that are valid for the
//! commands that they are given to. The crates above state only what they need beyond that.

#[rustfmt::skip]
#[allow(non_camel_case_types)]
#[macro_use]
#[path = "generated/commands.rs"]
mod commands;

pub mod added;
mod call;
mod definition;
mod dispatch;
mod kind;
mod names;
mod providers;
mod show;

#[rustfmt::skip]
#[allow(non_upper_case_globals)]
#[path = "generated/egl.rs"]
pub mod egl;
#[rustfmt::skip]
#[allow(non_upper_case_globals)]
#[path = "generated/gl.rs"]
pub mod gl;
#[rustfmt::skip]
#[allow(non_upper_case_globals)]
#[path = "generated/glx.rs"]
pub mod glx;

pub use call::{Argument, Call, Plain, Value, bytes_of, put_word};
pub use commands::{COMMAND_COUNT, Command};
pub use definition::{Definition, Effect, Length, MAX_PARAMETERS, Parameter, Type, definitions};
pub use dispatch::{Gl, Word};
pub use kind::Kind;
pub use names::{enum_name, is_hidden};
pub use providers::Providers;
pub use show::{show_arguments, show_word};
