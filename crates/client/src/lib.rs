//! Asks questions about captures from Rust: all that the command line can, with typed answers.
//!
//! Replays run in a `framelens` process, so a driver's crash is an `Err` here. [`Capture::open`] takes the binary from
//! the `PATH`. This example, `examples/brightest.rs`, names the last event to colour a frame's brightest pixel:
//!
//! ```no_run
#![doc = include_str!("../examples/brightest.rs")]
//! ```
//!
//! [`diff::compare`] compares two captures, and [`check::run`] checks a folder of them.

mod capture;
pub mod check;
pub mod diff;

pub use capture::{Capture, Progress};
pub use framelens_host::{Cancel, Replayer, Summary};
pub use framelens_inspect::images::Texture;
/// The questions and their answers.
pub use framelens_query as query;

pub type Result<T, E = query::Failure> = std::result::Result<T, E>;
