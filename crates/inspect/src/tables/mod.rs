//! Buffers and meshes as tables and as files.

mod attributes;
mod buffer;
mod gltf;
mod mesh;
mod page;
mod topology;

pub use attributes::{positions, texture_coordinates};
pub use buffer::buffer;
pub use mesh::mesh;
pub use topology::primitives;
