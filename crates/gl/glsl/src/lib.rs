//! Reads and changes GLSL text, of any desktop or ES version.
//!
//! Text is preprocessed, and then parsed only as far as its brackets. That finds functions, outputs and arithmetic, and
//! lets through whatever a later version or an extension adds. The driver remains the judge of what is valid.

mod arithmetic;
mod constants;
mod estimate;
mod fragment;
mod half;
mod log;
mod macros;
mod outputs;
mod preprocess;
mod qualifiers;
mod tokens;
mod tree;
mod unit;
mod version;

pub use estimate::{Estimate, estimate};
pub use fragment::{ASK_UNIFORM, Ask, Probe, flat, paint, probe};
pub use half::half_precision;
pub use log::{Remark, remarks, without_line_directives};
pub use outputs::{Numbers, Output};
pub use preprocess::Compiler;
pub use qualifiers::with_qualifier;
pub use unit::Unit;
pub use version::Version;

/// The error says what is wrong with the text.
pub type Result<T> = std::result::Result<T, String>;
