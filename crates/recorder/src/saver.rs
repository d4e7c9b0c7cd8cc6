//! The thread that moves records from the spool into segment files.

use framelens_file::settings::Settings;
use framelens_file::spool::Spool;
use framelens_file::{Head, Writer};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::*};
use std::time::Duration;

const SAVE_INTERVAL: Duration = Duration::from_millis(20);
/// For compressing a keyframe, which also leaves half of the cores to the program.
const MAX_THREADS: usize = 8;

pub enum Order {
    /// Starts the next segment, and leaves the open one as it is.
    Open,
    /// Too large for the spool, and of no use unless all of it is saved.
    Keyframe(Vec<(Head, Vec<u8>)>),
    /// Hands the open segment to the keeper.
    Close,
    Discard,
    /// Deletes the segment before the one before the open one.
    DropOldest,
}

pub struct Shared {
    pub spool: Spool,
    pub spool_path: PathBuf,
    /// Each is carried out once the records before its position have been saved.
    pub orders: Mutex<VecDeque<(u64, Order)>>,
    pub finishing: AtomicBool,
    pub saving_keyframe: AtomicBool,
    pub segment_bytes: AtomicU64,
}

pub fn run(shared: &Shared, settings: &Settings) -> io::Result<()> {
    let (spool, status) = (&shared.spool, shared.spool.status());
    let (mut open, mut scratch): (Option<Writer>, _) = (None, Vec::new());
    let segment = |back: u32| {
        status.opened.load(Relaxed).checked_sub(back).map(|index| settings.segment(&shared.spool_path, index))
    };
    loop {
        let (finishing, position) = (shared.finishing.load(Acquire), spool.position());
        let order = shared.orders.lock().pop_front();
        if let Some(writer) = &mut open {
            spool.drain_until(order.as_ref().map_or(position, |(position, _)| *position), writer, &mut scratch)?;
            shared.segment_bytes.store(writer.file_bytes(), Relaxed);
        }
        match order.map(|(_, order)| order) {
            None if finishing => {
                return open.filter(|_| status.stopped.load(Acquire) == 0).map_or(Ok(()), Writer::finish);
            }
            None => std::thread::park_timeout(SAVE_INTERVAL),
            Some(Order::Open) => {
                open = segment(0).map(|path| File::create_new(path).and_then(Writer::create)).transpose()?;
                spool.begin_segment();
            }
            Some(Order::Keyframe(records)) => {
                let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() / 2);
                open.as_mut().map_or(Ok(()), |writer| writer.write_keyframe(records, threads.min(MAX_THREADS)))?;
                shared.saving_keyframe.store(false, Release);
            }
            Some(ending @ (Order::Close | Order::Discard)) => {
                open.take().map_or(Ok(()), Writer::finish)?;
                segment(1).filter(|_| matches!(ending, Order::Discard)).map_or(Ok(()), std::fs::remove_file)?;
                status.closed.store(status.opened.load(Relaxed), Release);
            }
            Some(Order::DropOldest) => _ = segment(3).map(std::fs::remove_file),
        }
    }
}
