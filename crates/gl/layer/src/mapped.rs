//! The buffers that the program has mapped.
//!
//! A plain mapping is the driver's own, and is recorded when it is flushed or unmapped. A persistent one may be
//! written at any time, so the program gets a [`Mirror`] in its place, which is pushed before any work.

use framelens_file::runs::RunWriter;
use framelens_gl_api::gl;
use framelens_gl_state::{Id, Key};
use framelens_recorder::{DeviceView, Mirror, PageWatcher, Ranges};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Arc;

/// A mapping's address, less its offset, is a multiple of this.
const ALIGNMENT: u64 = 64;

pub struct Mapping {
    /// The driver's, of the first byte of `range`.
    pub address: u64,
    pub range: Range<u64>,
    pub access: u32,
    /// It starts this many bytes before the range, to keep the alignment.
    mirror: Option<(Mirror, u64)>,
    /// A keyframe could not read the buffer, so all of it is recorded at the unmap.
    pub hid_contents: bool,
}

#[derive(Default)]
pub struct Buffer {
    pub mapping: Option<Mapping>,
    /// It was made with data or with zeros, so every byte is the same in a replay.
    pub is_defined: bool,
    /// Something other than a mapping may write it.
    pub is_written: bool,
}

pub struct Mapped {
    pub buffers: FxHashMap<Key, Buffer>,
    mirrored: Vec<Key>,
    /// Buffers that still hold the zeros they were made with, which saves reading them when they are mapped.
    fresh: FxHashSet<Key>,
    watcher: Option<Arc<PageWatcher>>,
}

impl Mapping {
    /// The address that the program was given.
    pub fn program_address(&self) -> u64 {
        self.mirror.as_ref().map_or(self.address, |(mirror, lead)| mirror.program_view() as u64 + lead)
    }

    /// Part of a mapping that is the driver's own, as runs. The part counts from the mapping's start.
    pub unsafe fn runs(&self, part: Range<u64>) -> Option<Vec<u8>> {
        let is_valid = part.start < part.end
            && part.end <= self.range.end - self.range.start
            && self.access & gl::MAP_WRITE_BIT != 0;
        let mut runs = RunWriter::default();
        (is_valid && self.mirror.is_none()).then(|| {
            runs.push(
                self.range.start + part.start,
                std::slice::from_raw_parts((self.address + part.start) as *const u8, (part.end - part.start) as usize),
            );
            runs.into_bytes()
        })
    }
}

impl Mapped {
    pub fn new(watcher: Option<Arc<PageWatcher>>) -> Self {
        Mapped { buffers: FxHashMap::default(), mirrored: Vec::new(), fresh: FxHashSet::default(), watcher }
    }

    pub fn mirrors(&self) -> usize {
        self.mirrored.len()
    }

    pub fn set_fresh(&mut self, key: Key, is_fresh: bool) {
        _ = if is_fresh { self.fresh.insert(key) } else { self.fresh.remove(&key) };
    }

    pub fn forget_freshness(&mut self) {
        self.fresh.clear();
    }

    /// Gives the address for the program.
    pub unsafe fn map(
        &mut self,
        key: Key,
        address: u64,
        range: Range<u64>,
        access: u32,
        is_software: bool,
    ) -> std::io::Result<u64> {
        self.unmap(key);
        let buffer = self.buffers.entry(key).or_default();
        let says_every_write = access & (gl::MAP_FLUSH_EXPLICIT_BIT | gl::MAP_COHERENT_BIT | gl::MAP_READ_BIT)
            == gl::MAP_FLUSH_EXPLICIT_BIT;
        let (is_fresh, mut mirror) = (self.fresh.remove(&key) && !buffer.is_written, None);
        if access & gl::MAP_PERSISTENT_BIT != 0 && !says_every_write {
            let lead = (address % ALIGNMENT).min(range.start);
            let (device, bytes) = (
                DeviceView { start: (address - lead) as *mut u8, uncached: !is_software, is_lazy: is_software },
                lead + range.end - range.start,
            );
            let (made, _) = mirror.insert((Mirror::new(device, bytes, self.watcher.as_ref())?, lead));
            (!is_fresh).then(|| made.pull(0..bytes, true, drop));
            self.mirrored.push(key);
        }
        Ok(buffer.mapping.insert(Mapping { address, range, access, mirror, hid_contents: false }).program_address())
    }

    pub fn unmap(&mut self, key: Key) -> Option<Mapping> {
        self.mirrored.retain(|&other| other != key);
        self.buffers.get_mut(&key)?.mapping.take()
    }

    pub fn forget_group(&mut self, group: Id) {
        self.mirrored.retain(|key| key.scope != group);
        self.buffers.retain(|key, _| key.scope != group);
    }

    fn each_mirror(&mut self, group: Id, mut visit: impl FnMut(u32, bool, u32, &mut Mirror, u64)) {
        for key in self.mirrored.iter().filter(|key| key.scope == group) {
            if let Some(Buffer {
                mapping: Some(Mapping { mirror: Some((mirror, lead)), range, access, .. }),
                is_written,
                ..
            }) = self.buffers.get_mut(key)
            {
                visit(key.name, *is_written, *access, mirror, range.start - *lead);
            }
        }
    }

    /// Hands the program's writes to the driver, and gives them as each buffer's runs.
    pub fn push(&mut self, group: Id, mut report: impl FnMut(u32, &[u8])) {
        let mut runs = RunWriter::default();
        self.each_mirror(group, |name, is_written, access, mirror, start| {
            let mut busy = Ranges::default();
            busy.extend(is_written.then_some(0..u64::MAX));
            if access & gl::MAP_WRITE_BIT != 0 {
                mirror.push(0..u64::MAX, &busy, Some(&mut |found| runs.append(found, start)));
            }
            (!runs.bytes().is_empty()).then(|| report(name, runs.bytes()));
            runs.clear();
        });
    }

    /// Hands the GPU's writes to the program, and gives each span that has changed in a buffer that it may read.
    pub fn pull(&mut self, group: Id, mut report: impl FnMut(u32, u64, &[u8])) {
        self.each_mirror(group, |name, is_written, access, mirror, start| {
            let mut changed = Ranges::default();
            is_written.then(|| mirror.pull(0..u64::MAX, false, |span| changed.insert(span)));
            for span in changed.iter().filter(|_| access & gl::MAP_READ_BIT != 0) {
                report(name, start + span.start, mirror.agreed(span));
            }
        });
    }
}
