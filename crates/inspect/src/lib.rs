//! Builds the views of a frame from what an API's engine finds out, so that every API shows them alike.

mod engine;
mod events;
mod history;
pub mod images;
mod measure;
mod overlays;
mod recent;
mod schedule;
mod shaders;
pub mod tables;
mod views;

pub use engine::*;
pub use events::nest;
pub use measure::{is_measurement, measure};
pub use schedule::{Schedule, ShaderEdits, Treatment, named_frames, named_ranges};
pub use shaders::ShowShader;
pub use views::Views;
