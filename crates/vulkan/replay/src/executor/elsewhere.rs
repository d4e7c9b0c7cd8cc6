//! What the executor does differently on a driver other than the program's.

use super::calls::pass;
use super::proof::Copy;
use super::{Executor, Purpose};
use crate::frame::decode_record;
use crate::portable::{Backlog, Fit, Memory, Newcomer, Queues};
use crate::{Result, unsupported};
use framelens_query::Reply;
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Id, Raw, Typed, chain, slice_mut, vk};
use framelens_vulkan_driver::Gpu;
use framelens_vulkan_state::bindings;

pub struct Elsewhere {
    pub fit: Fit,
    pub memory: Memory,
    pub queues: Queues,
    pub backlog: Backlog<Vec<Copy>>,
    has_warned_of_aliases: bool,
}

impl Elsewhere {
    pub fn new(fit: Fit) -> Self {
        let (memory, queues, backlog) = Default::default();
        Elsewhere { fit, memory, queues, backlog, has_warned_of_aliases: false }
    }
}

impl Executor<'_> {
    /// On another driver, that is tried only where shaders use them.
    pub(super) fn pins_addresses(&self) -> bool {
        self.elsewhere.as_ref().is_none_or(|elsewhere| elsewhere.fit.needs_addresses())
    }

    /// Changes a call on a device. `call` holds ids, and `real` handles.
    pub(super) unsafe fn adapt(&mut self, call: &mut Call, real: &mut Call, device: Id) -> Result {
        let Some(elsewhere) = &mut self.elsewhere else { return Ok(()) };
        elsewhere.fit.drop_idle_bits(real);
        elsewhere.queues.amend_call(real, device, &mut self.state);
        let id = call.created.first().map_or(0, |made| made.id);
        elsewhere.backlog.follow(call, id, &self.state);
        let null = std::ptr::null();
        // Each with its resource's handle and its chain.
        let binds: Vec<(u64, _, &mut vk::DeviceMemory, &mut u64)> = match real.typed() {
            // Memory that the program imported is ours here.
            Typed::CreateBuffer(a) => {
                chain::remove::<_, vk::ExternalMemoryBufferCreateInfo>(a.create_info);
                return Ok(());
            }
            Typed::CreateImage(a) => {
                chain::remove::<_, vk::ExternalMemoryImageCreateInfo>(a.create_info);
                return Ok(());
            }
            Typed::BindBufferMemory(a) => vec![(a.buffer.raw(), null, &mut a.memory, &mut a.memory_offset)],
            Typed::BindImageMemory(a) => vec![(a.image.raw(), null, &mut a.memory, &mut a.memory_offset)],
            Typed::BindBufferMemory2(a) => (slice_mut(a.bind_infos, a.bind_info_count).iter_mut())
                .map(|one| (one.buffer.raw(), one.next, &mut one.memory, &mut one.memory_offset))
                .collect(),
            Typed::BindImageMemory2(a) => (slice_mut(a.bind_infos, a.bind_info_count).iter_mut())
                .map(|one| (one.image.raw(), one.next, &mut one.memory, &mut one.memory_offset))
                .collect(),
            _ => return Ok(()),
        };
        let all = bindings(call).into_iter().zip(binds).filter(|((_, binding), _)| binding.memory != 0);
        for ((id, binding), (handle, next, memory, offset)) in all {
            let plane = chain::find::<vk::BindImagePlaneMemoryInfo>(next).map(|own| own.plane_aspect);
            let placed = elsewhere.memory.place(Newcomer { id, handle, plane, binding }, &self.state)?;
            (*memory, *offset) = (placed.memory, placed.offset);
            let Some(other) = placed.parted_from else { continue };
            let cause = format!("resources {other} and {id} share memory in a way that this driver cannot repeat");
            // An open frame destroys nothing, so its resources may only seem to overlap.
            if !matches!(self.purpose, Purpose::Inspect) {
                return Err(unsupported(cause));
            } else if !std::mem::replace(&mut elsewhere.has_warned_of_aliases, true) {
                self.replies.send(Reply::Warning(format!("{cause}, so their contents may be wrong")), &[])?;
            }
        }
        Ok(())
    }

    /// Submits the batches that need wait no longer.
    pub(super) unsafe fn release_backlog(&mut self) -> Result {
        while let Some(held) = self.elsewhere.as_mut().and_then(|elsewhere| elsewhere.backlog.next_ready()) {
            let arena = Arena::new();
            let (real, gpu): (_, &Gpu) = (decode_record(&held.record, &arena)?, self.gpu(self.device_of(held.queue))?);
            pass(gpu, &real)?;
            self.follow_copies(held.sequel.unwrap_or_default(), Raw::of(real.receiver()))?;
        }
        Ok(())
    }
}
