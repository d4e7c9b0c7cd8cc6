//! Finds our instance or device for any dispatchable handle, without a lock.

use framelens_recorder::HandleMap;
use std::marker::PhantomData;
use std::sync::Arc;

/// Keyed by the loader's dispatch table, which an instance shares with its physical devices, and a device with its
/// queues and command buffers.
pub struct Registry<T>(HandleMap, PhantomData<Arc<T>>);

unsafe fn key(handle: u64) -> Option<u64> {
    (handle as *const u64).as_ref().copied()
}

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Registry(HandleMap::new(), PhantomData)
    }

    pub unsafe fn add(&self, handle: u64, owner: &Arc<T>) {
        if let Some(key) = key(handle) {
            self.0.insert(key, Box::into_raw(Box::new(Arc::clone(owner))) as u64);
        }
    }

    /// Vulkan forbids destroying an object while another call uses it, so the reference outlasts any call.
    pub unsafe fn of<'a>(&self, handle: u64) -> Option<&'a Arc<T>> {
        (self.0.get(key(handle)?)? as *const Arc<T>).as_ref()
    }

    /// References from [`Registry::of`] are valid until the result is dropped.
    #[allow(clippy::redundant_allocation)]
    pub unsafe fn remove(&self, handle: u64) -> Option<Box<Arc<T>>> {
        Some(Box::from_raw(self.0.remove(key(handle)?)? as *mut Arc<T>))
    }
}
