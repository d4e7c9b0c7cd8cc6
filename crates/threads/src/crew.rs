//! Threads that share large jobs with one that would be waiting for them anyway.

use crate::{process_generation, spawn};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

const MAX_HELPERS: usize = 11;
/// Waking a thread is worth it only for this many pieces.
const PIECES_FOR_A_HELPER: usize = 3;

/// It starts when it is first needed. There is none on one core, or in the child of a `fork`.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<(ThreadPool, u32)>> = LazyLock::new(|| {
        let helpers = std::thread::available_parallelism().ok()?.get().checked_sub(1).filter(|&count| count > 0)?;
        let builder = ThreadPoolBuilder::new().num_threads(helpers.min(MAX_HELPERS));
        let pool = builder.spawn_handler(|thread| spawn("framelens-crew", || thread.run()).map(drop)).build();
        Some((pool.ok()?, process_generation()))
    });
    POOL.as_ref().filter(|(_, generation)| *generation == process_generation()).map(|(pool, _)| pool)
}

/// Makes the pieces `0..count`, and gives them in that order.
pub fn share<T: Send + Sync>(count: usize, make: impl Fn(usize) -> T + Sync) -> Vec<T> {
    with_helpers(count.saturating_sub(1) / PIECES_FOR_A_HELPER, count, make)
}

/// As [`share`], for pieces that are each worth a thread.
pub fn spread<T: Send + Sync>(count: usize, make: impl Fn(usize) -> T + Sync) -> Vec<T> {
    with_helpers(count.saturating_sub(1), count, make)
}

fn with_helpers<T: Send + Sync>(wanted: usize, count: usize, make: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let Some(pool) = (wanted > 0).then(pool).flatten() else { return (0..count).map(make).collect() };
    let (pieces, next) = ((0..count).map(|_| OnceLock::new()).collect::<Vec<_>>(), AtomicUsize::new(0));
    let work = || {
        for place in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&place| place < count) {
            let _ = pieces[place].set(make(place));
        }
    };
    pool.in_place_scope(|scope| {
        (0..wanted.min(pool.current_num_threads())).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    pieces.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Does two things at once, the second on this thread.
pub fn beside<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    let Some(pool) = pool() else { return (first(), second()) };
    let mut made = None;
    let own = pool.in_place_scope(|scope| {
        scope.spawn(|_| made = Some(first()));
        second()
    });
    (made.expect("a scope waits for what it has started"), own)
}

/// Starts work that only saves time later, and so need not be done at all.
pub fn ahead(work: impl FnOnce() + Send + 'static) {
    if let Some(pool) = pool() {
        pool.spawn(work);
    }
}
