//! The interposer that records a program's OpenGL, GLX and EGL.
//!
//! Every `unsafe fn` here runs inside one of the program's calls, whose arguments are as valid as the driver needs
//! them to be, and a [`context::Context`] that it is given is current. A context is locked before the session.

mod buffers;
mod calls;
mod captures;
mod client_arrays;
mod context;
mod drawables;
mod encode;
mod fonts;
mod keyframes;
mod loading;
mod mapped;
mod offers;
mod pictures;
mod readbacks;
mod recorder;
mod routes;
mod session;
mod window_system;
