//! Builds the views of a frame from what an API's engine finds out, so that every API shows them alike.

mod advice;
mod coat;
mod engine;
mod events;
mod flow;
mod history;
pub mod images;
pub mod limits;
mod measure;
mod mesh;
mod overlays;
mod recent;
pub mod refusals;
mod schedule;
mod shaders;
mod survey;
pub mod tables;
mod use_count;
mod views;

pub use coat::Coat;
pub use engine::*;
pub use events::{Filter, nest};
pub use measure::{is_measurement, measure};
pub use mesh::Mesh;
pub use schedule::{Schedule, ShaderEdits, Treatment, named_frames, named_ranges};
pub use shaders::ShowShader;
pub use use_count::UseCount;
pub use views::Views;
