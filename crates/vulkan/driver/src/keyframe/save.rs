//! Reads buffers and images from the GPU, many to a submit.

use super::World;
use super::images::{self, is_initial, is_multisampled};
use crate::multisample::Samples;
use crate::{Answer, Gpu, Transfer, amend, full_barrier};
use framelens_file::Head;
use framelens_threads::crew;
use framelens_vulkan_api::{Id, Raw, vk};
use framelens_vulkan_state::{Image, Records, State};
use std::collections::BTreeSet;
use std::ops::Range;

const BATCH_BYTES: u64 = 16 << 20;
/// A multiple of every texel block's size.
const ALIGNMENT: u64 = 96;

/// Records whose bodies are on their way, all on one queue.
struct Batch<'a> {
    gpu: &'a Gpu,
    state: &'a State,
    world: &'a dyn World,
    /// The allocations that have been saved whole.
    on_host: &'a BTreeSet<Id>,
    spare: Vec<Transfer>,
    open: Option<(Id, Transfer)>,
    used: u64,
    waiting: Vec<(Head, Range<u64>)>,
    records: &'a mut Records,
}

/// Gives what could not be saved.
pub unsafe fn contents(
    state: &State,
    world: &dyn World,
    gpu: &Gpu,
    queue: Id,
    (buffers, on_host): (&[Id], &BTreeSet<Id>),
    images: &[Id],
    records: &mut Records,
) -> Answer<Vec<String>> {
    let mut batch =
        Batch { gpu, state, world, on_host, spare: Vec::new(), open: None, used: 0, waiting: Vec::new(), records };
    let mut images: Vec<_> = images.iter().filter_map(|&id| Some((id, state.images.get(&id)?))).collect();
    // Of images that share memory, the one used last holds it.
    images.sort_by_key(|(_, image)| image.last_use);
    let mut lacks = Vec::new();
    let mut save_all = || {
        buffers.iter().try_for_each(|&id| batch.add_buffer(id, queue))?;
        for &(id, image) in &images {
            match batch.add_image(id, image, if image.queue == 0 { queue } else { image.queue }) {
                Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => {
                    lacks.push(format!("the contents of image {id}, which this driver cannot read"))
                }
                other => other?,
            }
        }
        batch.finish()
    };
    let saved = save_all();
    batch.spare.into_iter().chain(batch.open.map(|(_, transfer)| transfer)).for_each(|transfer| transfer.destroy(gpu));
    saved.map(|()| lacks)
}

impl Batch<'_> {
    /// Room for `bytes` more, as the command buffer and the buffer to copy to.
    unsafe fn room(&mut self, queue: Id, bytes: u64) -> Answer<(vk::CommandBuffer, vk::Buffer)> {
        if self.open.as_ref().is_some_and(|(open, _)| *open != queue || self.used + bytes > BATCH_BYTES) {
            self.finish()?;
        }
        let (_, transfer) = match &mut self.open {
            Some(open) => open,
            none => {
                let family = self.state.families.get(&queue).copied().unwrap_or(0);
                let open = none.insert((queue, Transfer::take(self.gpu, &mut self.spare, family)?));
                open.1.begin(self.gpu, bytes.max(BATCH_BYTES))?;
                full_barrier(self.gpu, open.1.commands, &[]);
                open
            }
        };
        Ok((transfer.commands, transfer.host.handle))
    }

    /// Gives the offset of the record's body.
    fn expect(&mut self, head: Head, bytes: u64) -> u64 {
        let offset = self.used;
        self.waiting.push((head, offset..offset + bytes));
        self.used += bytes.next_multiple_of(ALIGNMENT);
        offset
    }

    unsafe fn finish(&mut self) -> Answer<()> {
        let Some((queue, transfer)) = &self.open else { return Ok(()) };
        let bytes = transfer.run(self.gpu, Raw::of(self.world.handle(*queue)))?;
        let waiting = &self.waiting;
        let bodies = crew::share(waiting.len(), |place| {
            let (_, range) = &waiting[place];
            bytes[range.start as usize..range.end as usize].to_vec()
        });
        self.records.list.extend(self.waiting.drain(..).map(|(head, _)| head).zip(bodies));
        self.spare.extend(self.open.take().map(|(_, transfer)| transfer));
        self.used = 0;
        Ok(())
    }

    unsafe fn add_buffer(&mut self, buffer: Id, queue: Id) -> Answer<()> {
        let Some(about) = self.state.buffers.get(&buffer).filter(|_| self.records.has(buffer)) else { return Ok(()) };
        if about.binding.is_none_or(|binding| self.on_host.contains(&binding.memory)) {
            return Ok(());
        }
        for offset in (0..about.size).step_by(BATCH_BYTES as usize) {
            let size = BATCH_BYTES.min(about.size - offset);
            let (commands, staging) = self.room(queue, size)?;
            self.expect(Head::About { object: buffer, contents: true }, 0);
            let dst_offset = self.expect(Head::BufferContents { buffer, queue, offset }, size);
            self.gpu.vk.cmd_copy_buffer(
                commands,
                Raw::of(self.world.handle(buffer)),
                staging,
                1,
                &vk::BufferCopy { src_offset: offset, dst_offset, size },
            );
        }
        Ok(())
    }

    unsafe fn add_image(&mut self, id: Id, image: &Image, queue: Id) -> Answer<()> {
        let (gpu, handle, runs) = (self.gpu, Raw::of(self.world.handle(id)), image.layout_runs());
        let is_unused =
            runs.iter().flat_map(|run| run.layouts).all(|layout| is_initial(vk::ImageLayout::from_raw(layout)));
        if is_unused || !self.records.has(id) {
            return Ok(());
        }
        let is_readable = amend::can_copy(gpu, image.usage) && !image.flags.contains(vk::ImageCreateFlags::PROTECTED);
        let parts = if is_readable { images::parts(handle, image) } else { Vec::new() };
        let mut outcome = Ok(());
        // Shaders read multisampled images, into the start of a buffer that they have to themselves.
        for group in parts.chunks(if is_multisampled(image) { 1 } else { parts.len().max(1) }) {
            if is_multisampled(image) {
                self.finish()?;
            }
            let (commands, staging) =
                self.room(queue, group.iter().map(|part| part.bytes.next_multiple_of(ALIGNMENT)).sum())?;
            images::change_layouts(gpu, commands, handle, image, &runs, false);
            let scratch = is_multisampled(image)
                .then(|| Samples { handle, image, aspect: group[0].aspect }.save(gpu, commands, staging))
                .transpose();
            for part in group.iter().filter(|_| scratch.is_ok()) {
                self.expect(Head::About { object: id, contents: true }, 0);
                let offset = self.expect(
                    Head::ImageContents { image: id, queue, aspect: part.aspect.bits(), level: part.level, planes: 0 },
                    part.bytes,
                );
                if !is_multisampled(image) {
                    gpu.vk.cmd_copy_image_to_buffer(
                        commands,
                        handle,
                        vk::ImageLayout::GENERAL,
                        staging,
                        1,
                        &part.region(offset),
                    );
                }
            }
            images::change_layouts(gpu, commands, handle, image, &runs, true);
            match scratch {
                Ok(Some(scratch)) => self.finish().map(|()| scratch.destroy(gpu))?,
                other => outcome = other.map(drop),
            }
        }
        self.room(queue, 0)?;
        self.expect(Head::About { object: id, contents: true }, 0);
        self.expect(Head::ImageLayouts { image: id, queue, runs }, 0);
        outcome
    }
}
