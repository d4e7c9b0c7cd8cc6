//! The passes of a frame. `renderer` gives their order.

mod bloom;
pub mod embers;
mod filter;
pub mod lighting;
pub mod post_processing;
pub mod shadows;
pub mod window_copy;
