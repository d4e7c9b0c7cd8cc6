//! Our threads in someone else's program.

pub mod crew;

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

/// Starts a thread that takes none of the program's signals.
pub fn spawn<T: Send + 'static>(
    name: &str,
    run: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<JoinHandle<T>> {
    // SAFETY: the sets are plain data, and the caller's mask is restored once the new thread has inherited ours.
    unsafe {
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let thread = std::thread::Builder::new().name(name.into()).spawn(run);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        thread
    }
}

/// Numbers threads from 1 as they first ask.
pub fn thread_number() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    thread_local!(static NUMBER: u32 = COUNT.fetch_add(1, Ordering::Relaxed) + 1);
    NUMBER.with(|number| *number)
}

/// Changes in the child of a `fork`, which has none of our threads.
pub fn process_generation() -> u32 {
    static FORKS: AtomicU32 = AtomicU32::new(0);
    static WATCH: std::sync::Once = std::sync::Once::new();
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    // SAFETY: the handler only changes an atomic, and the library is never unloaded.
    WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    FORKS.load(Ordering::Relaxed)
}
