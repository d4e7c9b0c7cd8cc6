//! A launched program and the orphans of its descendants: their signals, and who has ended.

use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGINT, SIGQUIT, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::collections::HashSet;

pub struct Family {
    program: Pid,
    signals: Signals,
    pub status: Option<u8>,
    /// The processes that ended of their own accord.
    pub exited: HashSet<u32>,
    pub interrupted: bool,
    pub interrupted_after_exit: bool,
}

impl Family {
    pub fn new(program: Pid, signals: Signals) -> Self {
        Family {
            program,
            signals,
            status: None,
            exited: HashSet::new(),
            interrupted: false,
            interrupted_after_exit: false,
        }
    }

    /// Passes on signals, notes who has ended, and says whether anyone is left.
    pub fn reap(&mut self) -> bool {
        for number in self.signals.pending().filter(|&number| number != SIGXFSZ) {
            (self.interrupted, self.interrupted_after_exit) = (true, self.status.is_some());
            // A terminal has sent these to the program already.
            let in_foreground =
                rustix::termios::tcgetpgrp(std::io::stdin()).is_ok_and(|group| group == process::getpgrp());
            if self.status.is_none() && !(in_foreground && matches!(number, SIGINT | SIGQUIT)) {
                let _ = Signal::from_named_raw(number).map(|signal| process::kill_process(self.program, signal));
            }
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) => {
                    self.exited.extend(status.exit_status().map(|_| pid.as_raw_pid().cast_unsigned()));
                    if pid == self.program {
                        self.status = status
                            .exit_status()
                            .or(status.terminating_signal().map(|signal| 128 + signal))
                            .map(|code| code as u8);
                    }
                }
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }
}
