//! What capture and replay both ask of an OpenGL driver.
//!
//! Every `unsafe fn` here needs the [`Driver`]'s context to be current, outside `glBegin` and `glEnd`. Each takes the
//! driver's own names, and leaves the context's state as it was unless it says otherwise.
#![allow(clippy::missing_safety_doc)]

pub mod arrays;
mod blocks;
mod buffers;
mod context;
mod errors;
mod fetch;
mod formats;
mod framebuffers;
mod images;
mod interface;
pub mod keyframe;
mod pictures;
pub mod pixels;
pub mod pointers;
mod readback;
mod texels;

pub use blocks::Block;
pub use buffers::{buffer_binding, zeros_for};
pub use context::Driver;
pub use formats::{Format, texel_format};
pub use framebuffers::{Attached, texture_binding};
pub use images::{Image, Level, face_target};
pub use pictures::PictureShape;
pub use readback::readback_rows;
pub use texels::Area;
