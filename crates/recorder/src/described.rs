//! Puts each definition into the stream before its first use.

use crate::Stream;
use framelens_file::Head;
use framelens_schema::{Layout, Schema};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Which of a schema's definitions the stream already holds. Any thread may ask, without a lock.
pub struct Described(Box<[AtomicBool]>);

impl Described {
    pub fn new(schema: &Schema) -> Self {
        Described(schema.layouts().iter().map(|_| AtomicBool::new(false)).collect())
    }

    #[inline(always)]
    pub fn contains(&self, layout: &Layout) -> bool {
        self.0[layout.index].load(Relaxed)
    }

    /// Appends the definitions with these indices and those that they need, unless the stream has them.
    pub fn describe(&self, schema: &Schema, indices: impl IntoIterator<Item = usize>, stream: &mut Stream) {
        let mut definitions = Vec::new();
        for index in indices {
            schema.collect(index, &mut |index| !self.0[index].swap(true, Relaxed), &mut definitions);
        }
        if !definitions.is_empty() {
            stream.append(&Head::Definitions, &serde_json::to_vec(&definitions).unwrap_or_default());
        }
    }
}
