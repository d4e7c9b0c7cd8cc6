//! Counts the events that read and write a resource.

/// An entry of a frame counts once as a reader and once as a writer, however often it uses the resource.
#[derive(Clone, Copy, Default)]
pub struct UseCount {
    /// Of reads, and of writes.
    pub totals: [u64; 2],
    last_entries: [Option<usize>; 2],
}

impl UseCount {
    /// Entries come in order, each with the number of events that it is.
    pub fn add(&mut self, entry: usize, events: u32, writes: bool) {
        let side = usize::from(writes);
        if self.last_entries[side].replace(entry) != Some(entry) {
            self.totals[side] += u64::from(events);
        }
    }
}
