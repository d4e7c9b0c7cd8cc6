//! Reads uniform blocks a window of their buffer at a time, so that going through a pass seldom waits for the GPU.
//!
//! What a draw reads cannot have been written since the last barrier in its pass, or since the pass began.

use super::Inspector;
use crate::Result;
use crate::frame::{BoundRange, Place};
use framelens_query::EventKind;
use framelens_vulkan_api::Id;
use rustc_hash::FxHashMap;

const WINDOW_BYTES: u64 = 64 << 10;
const MAX_WINDOWS: usize = 1024;

#[derive(Default)]
pub struct Windows {
    /// The last entry that they are known to hold for.
    entry: usize,
    /// By buffer and offset.
    bytes: FxHashMap<(Id, u64), Vec<u8>>,
}

impl Windows {
    fn start_of(range: BoundRange) -> u64 {
        range.offset - range.offset % WINDOW_BYTES
    }

    fn get(&self, range: BoundRange) -> Option<&[u8]> {
        let window = self.bytes.get(&(range.buffer, Self::start_of(range)))?;
        window.get((range.offset % WINDOW_BYTES) as usize..)?.get(..range.bytes as usize)
    }
}

impl Inspector<'_> {
    /// Just after an event, which `stores` if its shaders may write memory.
    pub(super) fn read_uniforms(&mut self, place: Place, ranges: &[BoundRange], stores: bool) -> Result<Vec<Vec<u8>>> {
        let (frame, mut windows) = (self.frame(), std::mem::take(&mut self.open.uniforms));
        let is_quiet = |entry: &crate::frame::Entry| {
            entry.scopes.pass.is_some()
                && entry.scopes.pass == frame.entries[place.entry].scopes.pass
                && entry.kind != EventKind::Barrier
        };
        let still_hold =
            windows.entry <= place.entry && frame.entries[windows.entry..=place.entry].iter().all(is_quiet);
        if stores || !still_hold || windows.bytes.len() > MAX_WINDOWS {
            windows.bytes.clear();
        }
        let mut wanted = FxHashMap::<_, u64>::default();
        for &range in ranges.iter().filter(|&&range| windows.get(range).is_none()) {
            let bytes = wanted.entry((range.buffer, Windows::start_of(range))).or_insert(WINDOW_BYTES);
            *bytes = (range.offset % WINDOW_BYTES + range.bytes).max(*bytes);
        }
        if !wanted.is_empty() {
            // SAFETY: the stage is between queries.
            let readings = self.on_stage(place.entry, |stage| unsafe {
                stage.seek(frame.after(place))?;
                let read = |(&(buffer, offset), &bytes)| stage.read_buffer(BoundRange { buffer, offset, bytes });
                let readings = wanted.iter().map(read).collect::<Result<Vec<_>>>()?;
                stage.finish().map(|()| readings)
            })?;
            windows.bytes.extend(wanted.into_keys().zip(readings.into_iter().map(|reading| reading.into_bytes())));
        }
        // A block may run past its buffer's end.
        let rest = |range: BoundRange| {
            let inside = frame.clip(range);
            windows.get(BoundRange { bytes: inside.end - inside.start, ..range }).unwrap_or_default().to_vec()
        };
        let blocks = ranges.iter().copied().map(rest).collect();
        self.open.uniforms = Windows { entry: place.entry, ..windows };
        Ok(blocks)
    }
}
