//! Tells the program's own calls from those that a driver makes to serve them, as Zink and ANGLE do with Vulkan.

use std::cell::Cell;
use std::marker::PhantomData;

thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });

/// This thread is inside a call of the program's, for as long as this lives.
pub struct GraphicsCall(PhantomData<*const ()>);

impl GraphicsCall {
    /// Nothing if the thread is inside one already.
    #[inline]
    pub fn enter() -> Option<Self> {
        (!IS_INSIDE.replace(true)).then(|| GraphicsCall(PhantomData))
    }

    #[inline]
    pub fn is_under_way() -> bool {
        IS_INSIDE.get()
    }
}

impl Drop for GraphicsCall {
    #[inline]
    fn drop(&mut self) {
        IS_INSIDE.set(false);
    }
}
