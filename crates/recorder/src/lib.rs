//! What recording inside a program needs, whatever the graphics API.

mod handle_map;
mod mirror;
mod pages;
mod ranges;
pub mod renderdoc;
mod stream;
mod threads;

pub use handle_map::HandleMap;
pub use mirror::{DeviceView, Mirror};
pub use pages::PageWatcher;
pub use ranges::Ranges;
pub use stream::{Described, Stream};
pub use threads::{process_generation, spawn, thread_number};

use framelens_file::settings::{self, Settings};

/// The settings that the host left in the environment.
pub fn settings() -> Result<Settings, String> {
    let text = std::env::var(settings::VARIABLE).map_err(|cause| format!("{}: {cause}", settings::VARIABLE))?;
    serde_json::from_str(&text).map_err(|cause| format!("{}: {cause}", settings::VARIABLE))
}

/// Tells the user, on the program's standard error. Unlike `eprintln!`, it cannot panic.
pub fn warn(message: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("framelens: {message}\n").as_bytes());
}
