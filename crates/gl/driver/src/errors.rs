//! Keeps our calls out of what `glGetError` and the debug output tell the program.

use crate::Driver;
use framelens_gl_api::gl;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

/// GL has this many error codes. A lost context may report for ever.
const CODES: usize = 8;

#[derive(Default)]
pub(crate) struct Errors {
    /// The program's, which we took from the driver.
    taken: RefCell<VecDeque<u32>>,
    /// Whether the driver forgets errors that follow an unread one.
    keeps_only_first: Cell<Option<bool>>,
    is_quiet: Cell<bool>,
}

impl Driver {
    /// Takes all of the driver's errors.
    pub unsafe fn drain_errors(&self) -> Vec<u32> {
        (0..CODES).map(|_| self.GetError()).take_while(|&error| error != gl::NO_ERROR).collect()
    }

    unsafe fn muted<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_on = self.has_debug_output && self.IsEnabled(gl::DEBUG_OUTPUT) != 0;
        was_on.then(|| self.Disable(gl::DEBUG_OUTPUT));
        let result = work();
        was_on.then(|| self.Enable(gl::DEBUG_OUTPUT));
        result
    }

    /// Keeps the driver's errors for the program, and says whether there were any.
    pub unsafe fn keep_errors(&self) -> bool {
        let new = self.drain_errors();
        if !new.is_empty() && self.errors.keeps_only_first.get().is_none() {
            let count = self.muted(|| {
                self.integer(gl::NONE);
                self.GenTextures(-1, std::ptr::null_mut());
                self.drain_errors().len()
            });
            self.errors.keeps_only_first.set(Some(count < 2));
        }
        let mut taken = self.errors.taken.borrow_mut();
        for &error in &new {
            if taken.is_empty() || !taken.contains(&error) && self.errors.keeps_only_first.get() == Some(false) {
                taken.push_back(error);
            }
        }
        !new.is_empty()
    }

    /// Runs calls of ours, whose errors and messages the program never learns of.
    pub unsafe fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.errors.is_quiet.replace(true) {
            return work();
        }
        self.keep_errors();
        let result = self.muted(work);
        self.drain_errors();
        self.errors.is_quiet.set(false);
        result
    }

    /// What `glGetError` would have given without us.
    #[inline]
    pub unsafe fn program_error(&self) -> u32 {
        if self.errors.taken.borrow().is_empty() {
            return self.GetError();
        }
        self.keep_errors();
        self.errors.taken.borrow_mut().pop_front().unwrap_or(gl::NO_ERROR)
    }
}
