//! What capture and replay both ask of a Vulkan driver beyond the program's own calls.
//!
//! Both must ask the same, or memory requirements and addresses would differ between them. The API crate's safety
//! contract applies, and calls here hold the driver's handles.
#![allow(clippy::missing_safety_doc)]

pub mod amend;
mod gpu;
mod host_buffer;
pub mod keyframe;
mod memory;
pub mod multisample;
mod page_sums;
mod transfer;

pub use gpu::{Addresses, Gpu, PhysicalDevice, edit_names, requested_extensions, specialization};
pub use host_buffer::HostBuffer;
pub use memory::{Allocation, HostMapping, is_pinned};
pub use page_sums::PageSums;
pub use transfer::{Slice, Transfer, full_barrier, transition};

/// A driver's answer, or its error code.
pub type Answer<T> = Result<T, framelens_vulkan_api::vk::Result>;
