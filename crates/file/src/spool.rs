//! The bounded queue between a program's threads and the thread that compresses its records.
//!
//! It is a ring in a shared file. A record leaves the ring only once it is in the capture, so when the program is
//! killed, another process can finish the capture from what the ring still holds.

use crate::record::Fragment;
use crate::{Error, Head, Outline, Writer};
use memmap2::{MmapOptions, MmapRaw};
use rustix::fs::{FallocateFlags, FlockOperation};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, Ordering::*};

pub const CAPACITY: usize = 16 << 20;
/// More than any fragment.
const SLICE: usize = 2 << 20;
/// A value of [`Status::save`]: the unfinished frame matters too, because the device was lost in it.
pub const SAVE_WITH_TAIL: u32 = 2;
const STATUS_BYTES: usize = 4096;

/// Shared with whoever watches the recording. All zeros is its first state.
#[repr(C)]
pub struct Status {
    written: AtomicU64,
    saved: AtomicU64,
    pub frames: AtomicU32,
    /// How many submits carried work.
    pub submits: AtomicU64,
    /// How many instances or contexts are alive. With none, the program is finished with the API.
    pub open_connections: AtomicU32,
    /// Not zero once the capture can no longer be complete.
    pub stopped: AtomicU32,
    /// A recording is a series of segments, each a capture file. These count the opened and the closed ones.
    pub opened: AtomicU32,
    pub closed: AtomicU32,
    /// Where in the ring's stream the open segment starts.
    base: AtomicU64,
    /// A trigger for the program: the first frame in the high half, and how many in the low. Zero for none.
    pub trigger: AtomicU64,
    /// Not zero while a triggered capture is being recorded.
    pub capturing: AtomicU32,
    /// Not zero when the program wants its flight recorder saved.
    pub save: AtomicU32,
    /// Not zero while the flight recorder holds something that must be saved if the program ends now.
    pub save_at_exit: AtomicU32,
    pub tail: Tail,
}

const _: () = assert!(size_of::<Status>() <= STATUS_BYTES);

/// A copy of the calls that one thread has gathered and not yet pushed, which is far cheaper to keep up than the
/// ring. If the driver crashes, the call that did it is here.
#[repr(C)]
pub struct Tail {
    owner: AtomicU64,
    thread: AtomicU32,
    length: AtomicU32,
    bytes: [AtomicU8; 3840],
}

impl Tail {
    /// `log` is what it was last given and more, unless it has been cleared since. False if that does not fit.
    #[inline]
    pub fn extend_to(&self, log: &[u8], identify: impl FnOnce() -> (u32, u64)) -> bool {
        let known = self.length.load(Relaxed) as usize;
        let Some((to, new)) = self.bytes.get(known..log.len()).zip(log.get(known..)) else { return false };
        if known == 0 {
            let (thread, owner) = identify();
            self.thread.store(thread, Relaxed);
            self.owner.store(owner, Relaxed);
        }
        // SAFETY: atomics may be written through a shared reference, and are read only once this process has ended.
        unsafe { to.as_ptr().cast::<u8>().cast_mut().copy_from_nonoverlapping(new.as_ptr(), new.len()) };
        self.length.store(log.len() as u32, Release);
        true
    }

    pub fn clear(&self) {
        self.length.store(0, Release);
    }
}

pub struct Spool {
    status: MmapRaw,
    ring: MmapRaw,
    /// The ring is in the file too, and so outlives its process.
    shared: bool,
    file: File,
}

impl Spool {
    /// Holds a lock on the file for as long as this process lives. Where there is no room for the ring in the file,
    /// it is private, and only the rescue of a killed program's last moments is lost.
    pub fn create(path: &Path) -> io::Result<Self> {
        let unready = path.with_extension("new");
        let file = File::options().read(true).write(true).create_new(true).open(&unready)?;
        rustix::fs::fcntl_lock(&file, FlockOperation::LockExclusive)?;
        // Allocating now keeps a full disk from raising SIGBUS in the program later.
        let allocate = |bytes: usize| rustix::fs::fallocate(&file, FallocateFlags::empty(), 0, bytes as u64);
        allocate(STATUS_BYTES)?;
        if allocate(STATUS_BYTES + CAPACITY).is_err() {
            file.set_len(STATUS_BYTES as u64)?;
        }
        std::fs::rename(unready, path)?;
        Self::map(file)
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        Self::map(File::options().read(true).write(true).open(path)?)
    }

    fn map(file: File) -> io::Result<Self> {
        let shared = file.metadata()?.len() == (STATUS_BYTES + CAPACITY) as u64;
        let mut ring = MmapOptions::new();
        ring.len(CAPACITY);
        let ring = if shared { ring.offset(STATUS_BYTES as u64).map_raw(&file)? } else { ring.map_anon()?.into() };
        Ok(Spool { status: MmapOptions::new().len(STATUS_BYTES).map_raw(&file)?, ring, shared, file })
    }

    /// Whether the process that created an opened spool has ended.
    pub fn is_abandoned(&self) -> bool {
        rustix::fs::fcntl_lock(&self.file, FlockOperation::NonBlockingLockShared).is_ok()
    }

    pub fn status(&self) -> &Status {
        // SAFETY: the map starts on a page, and any bits are a valid `Status`, which holds only atomics.
        unsafe { &*self.status.as_ptr().cast() }
    }

    pub fn waiting_bytes(&self) -> usize {
        (self.status().written.load(Acquire) - self.status().saved.load(Acquire)) as usize
    }

    /// Where `length` bytes at a position of the stream lie in the ring: in two pieces, since it wraps.
    fn pieces(&self, position: u64, length: usize) -> [(*mut u8, usize); 2] {
        let (ring, start) = (self.ring.as_mut_ptr(), position as usize % CAPACITY);
        let first = length.min(CAPACITY - start);
        [(ring.wrapping_add(start), first), (ring, length - first)]
    }

    /// Appends one fragment if there is room. Only one thread at a time may call this.
    pub fn try_push(&self, fragment: [&[u8]; 3]) -> bool {
        if self.waiting_bytes() + fragment.iter().map(|piece| piece.len()).sum::<usize>() > CAPACITY {
            return false;
        }
        let mut position = self.status().written.load(Relaxed);
        for mut bytes in fragment {
            for (to, length) in self.pieces(position, bytes.len()) {
                // SAFETY: the piece is inside the ring, in the part that the reader has released.
                unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), length) };
                (bytes, position) = (&bytes[length..], position + length as u64);
            }
        }
        self.status().written.store(position, Release);
        true
    }

    /// How many bytes have ever been pushed.
    pub fn position(&self) -> u64 {
        self.status().written.load(Acquire)
    }

    /// Says that a new file continues the stream from what has been saved.
    pub fn begin_segment(&self) {
        self.status().base.store(self.status().saved.load(Acquire), Release);
        self.status().opened.fetch_add(1, Release);
    }

    /// Moves everything that the writer lacks into its file.
    pub fn drain(&self, writer: &mut Writer, scratch: &mut Vec<u8>) -> io::Result<()> {
        self.drain_until(self.position(), writer, scratch)
    }

    /// Room comes free a slice at a time, so that a program which waits for it never waits for all.
    pub fn drain_until(&self, end: u64, writer: &mut Writer, scratch: &mut Vec<u8>) -> io::Result<()> {
        loop {
            let start = self.status().base.load(Acquire) + writer.position();
            let missing = end.checked_sub(start).filter(|&bytes| bytes <= CAPACITY as u64);
            let missing = missing.ok_or_else(|| io::Error::other("the spool does not continue the capture"))?;
            self.status().saved.store(start, Release);
            if missing == 0 {
                return Ok(());
            }
            scratch.clear();
            for (from, length) in self.pieces(start, SLICE.min(missing as usize)) {
                // SAFETY: the piece is inside the ring, in the part that is written and not yet released.
                scratch.extend_from_slice(unsafe { std::slice::from_raw_parts(from, length) });
            }
            let mut whole = 0;
            while let Some(fragment) = Fragment::at_start_of(&scratch[whole..]) {
                whole += fragment.len();
            }
            // With no whole fragment, the writer names the fault.
            writer.write_fragments(if whole == 0 { scratch } else { &scratch[..whole] })?;
            writer.flush()?;
        }
    }

    /// Finishes the capture of a process that has ended. `exited` says that it ended of its own accord.
    pub fn recover(&self, capture: File, exited: bool) -> Result<(), Error> {
        let outline = Outline::read(&capture)?;
        if outline.complete || !self.shared {
            return Ok(());
        }
        let mut writer = Writer::resume(capture, &outline)?;
        self.drain(&mut writer, &mut Vec::new())?;
        let (status, tail) = (self.status(), &self.status().tail);
        let log: Vec<u8> =
            tail.bytes.iter().take(tail.length.load(Acquire) as usize).map(|byte| byte.load(Relaxed)).collect();
        if !log.is_empty() && status.stopped.load(Acquire) == 0 {
            writer
                .write(&Head::Commands { thread: tail.thread.load(Relaxed), owner: tail.owner.load(Relaxed) }, &log)?;
            writer.flush()?;
            tail.clear();
        }
        if status.stopped.load(Acquire) == 0 && (exited || status.open_connections.load(Acquire) == 0) {
            writer.finish()?;
        }
        Ok(())
    }
}
