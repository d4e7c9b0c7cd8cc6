//! The engine of a replay process, with every API's backend.

pub use framelens_engine::{Engine, Tools};

/// # Safety
/// The process has only one thread so far, since backends set variables for their drivers.
pub unsafe fn engine(tools: Tools) -> Engine {
    Engine::new(tools, vec![Box::new(framelens_vulkan_replay::Vulkan::new()), Box::new(framelens_gl_replay::OpenGl)])
}
