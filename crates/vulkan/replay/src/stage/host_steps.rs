//! Runs what the host does in an open frame, and makes the frame's objects ahead of it.

use crate::Result;
use crate::executor::Executor;
use crate::frame::{Frame, HostStep, decode_record};
use framelens_file::Head;
use framelens_schema::Arena;
use framelens_vulkan_api::{Raw, Typed};
use rustc_hash::FxHashSet;

impl Executor<'_> {
    /// Makes the objects that a frame makes. None of its sets is ever freed, so they come from fresh copies of its pools.
    pub(super) unsafe fn make_all(&mut self, frame: &Frame) -> Result {
        let mut has_room = FxHashSet::default();
        for step in &frame.creations {
            let arena = Arena::new();
            let call = matches!(step.head, Head::Call { .. }).then(|| decode_record(&step.body, &arena)).transpose()?;
            let pool = match call {
                Some(mut call) => match call.typed() {
                    Typed::ResetDescriptorPool(a) => {
                        has_room.remove(&a.descriptor_pool.raw());
                        continue;
                    }
                    Typed::AllocateDescriptorSets(a) => Some((*a.allocate_info).descriptor_pool.raw()),
                    _ => None,
                },
                None => None,
            };
            if let Some(pool) = pool {
                if !has_room.insert(pool) && self.run_host_step(step).is_ok() {
                    continue;
                }
                self.renew_pool(pool, frame.creation(pool, &arena)?.0)?;
            }
            self.run_host_step(step)?;
        }
        Ok(())
    }

    pub(super) unsafe fn run_host_step(&mut self, step: &HostStep) -> Result {
        match step.head {
            Head::Call { result, .. } => {
                let (number, bytes) = framelens_schema::wire::split_call(&step.body)?;
                self.execute_call((number as u16, bytes), result, &Arena::new())
            }
            Head::MemoryWrite { memory } => self.write_memory(memory, &step.body),
            Head::MemoryClear { memory, span } => self.clear_memory(memory, span),
            Head::Address { value } => {
                self.state.next_address = Some(value);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
