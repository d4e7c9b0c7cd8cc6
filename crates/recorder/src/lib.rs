//! What recording inside a program needs, whatever the graphics API.

mod android;
mod application;
mod described;
mod differences;
mod graphics_call;
mod handle_map;
mod mirror;
mod pages;
mod ranges;
pub mod renderdoc;
mod saver;
mod schedule;
mod session;
mod stream;

pub use application::EverySession;
pub use described::Described;
pub use framelens_threads::{process_generation, spawn, thread_number};
pub use graphics_call::GraphicsCall;
pub use handle_map::HandleMap;
pub use mirror::{DeviceView, Mirror};
pub use pages::PageWatcher;
pub use ranges::Ranges;
pub use schedule::{Due, Moment, Schedule};
pub use session::{Layer, Session, Slot};
pub use stream::Stream;

use framelens_file::settings::{self, Settings};

/// The settings that the host left in the environment, or for an Android app beside this library.
pub fn settings() -> Result<Settings, String> {
    let path = std::env::var_os(settings::VARIABLE).or_else(android::settings_file);
    let path = path.ok_or_else(|| format!("{} is not set", settings::VARIABLE))?;
    Settings::read(path.as_ref()).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
}

/// Tells the user, on the program's standard error. Unlike `eprintln!`, it cannot panic.
pub fn warn(message: &str) {
    #[cfg(target_os = "android")]
    android::log(message);
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("framelens: {message}\n").as_bytes());
}
