//! One interpreter for every call of a C graphics API.
//!
//! A [`Schema`] is built from [`Definition`]s. With it, [`encode`] turns a call's arguments into portable bytes,
//! [`decode`] turns them back into C structures in an arena, and [`view`] shows them as JSON.

mod decode;
mod definition;
mod encode;
mod flat;
mod table;
mod view;
mod walk;
pub mod wire;

pub use bumpalo::Bump as Arena;
pub use decode::{Created, Decoded, Handles, KeepIds, decode};
pub use definition::{Definition, Element, Length, Member, Shape};
pub use encode::{Scope, Source, Span, encode};
pub use flat::{FlatReader, FlatRoom, FlatWriter, Scalar};
pub use table::{Layout, Schema};
pub use view::{Names, show_bytes, show_float, show_value, view};
pub use walk::walk;

/// How deeply structures may nest, counting extension chains. Vulkan needs 6.
pub const MAX_DEPTH: usize = 16;

/// Whether a call's first argument is on the wire. A command in a log leaves it out: it is the log's owner.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum First {
    Included,
    Omitted,
}

/// Why bytes are not a call, or definitions are not a schema.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub String);

#[cold]
pub(crate) fn malformed(cause: impl Into<String>) -> Malformed {
    Malformed(cause.into())
}
