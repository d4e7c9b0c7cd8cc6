//! Copies of what a frame changes, as it was at the frame's start. They stay on the GPU.

use super::Stage;
use crate::Result;
use crate::frame::Place;
use framelens_file::Head;
use framelens_schema::Arena;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::vk::{self, ImageLayout as Layout};
use framelens_vulkan_api::{Dispatch, HandleKind, Id, Raw, check};
use framelens_vulkan_driver::keyframe::images::{is_initial, layout_changes, parts};
use framelens_vulkan_driver::{amend, transition};
use framelens_vulkan_state::Image;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Twin(vk::Image),
    /// It had none. Clearing it keeps one run's leftovers from showing in the next.
    Zeros,
    Unreadable,
}

struct KeptImage {
    id: Id,
    start: Image,
    contents: Contents,
    /// The first entry that changes it.
    first: usize,
}

struct KeptBuffer {
    handle: vk::Buffer,
    twin: vk::Buffer,
    range: Range<u64>,
    first: usize,
}

#[derive(Default)]
pub struct Checkpoint {
    images: Vec<KeptImage>,
    buffers: Vec<KeptBuffer>,
    first_host_step: usize,
    /// For each host step that writes memory: its place, the memory, and the runs of bytes that it replaces.
    memory: Vec<(usize, Id, Vec<u8>)>,
}

impl Stage {
    pub(super) unsafe fn take_checkpoint(&mut self) -> Result {
        let mut changed = self.find_changes()?;
        self.add_aliases(&mut changed)?;
        let mut kept = Checkpoint { first_host_step: self.next_host_step, ..Checkpoint::default() };
        for (index, step) in self.frame.host_steps.iter().enumerate().skip(self.next_host_step) {
            if let Head::MemoryWrite { memory } | Head::MemoryClear { memory, .. } = step.head {
                kept.memory.push((index, memory, self.executor.replaced_bytes(memory, &step.head, &step.body)?));
            }
        }
        self.recording()?;
        let (state, device) = (&self.executor.state, self.device);
        let is_own = |id| state.object(id).is_some_and(|object| object.device == device);
        changed
            .buffers
            .retain(|&id, _| is_own(id) && state.buffers.get(&id).is_some_and(|buffer| buffer.binding.is_some()));
        let has_memory = |id, image: &Image| {
            image.binding.is_some() || state.object(id).is_some_and(|object| object.parent != device)
        };
        let images =
            changed.images.into_iter().filter_map(|(id, first)| Some((id, state.images.get(&id)?.clone(), first)));
        let mut images: Vec<_> = images.filter(|(id, image, _)| is_own(*id) && has_memory(*id, image)).collect();
        // Of images that share memory, the one used last holds it.
        images.sort_by_key(|(_, image, _)| image.last_use);
        for (id, (first, range)) in changed.buffers {
            kept.buffers.push(self.keep_buffer(id, range, first)?);
        }
        for (id, mut start, first) in images.into_iter().rev() {
            let contents = self.keep_image(id, &mut start)?;
            self.executor.state.images.insert(id, start.clone());
            kept.images.push(KeptImage { id, start, contents, first });
        }
        kept.images.reverse();
        self.checkpoint = kept;
        // What was cleared may share memory with something else, so that must be put back.
        self.restore_contents(|first, is_cleared| is_cleared || first == 0)?;
        self.flush()
    }

    unsafe fn keep_buffer(&mut self, id: Id, range: Range<u64>, first: usize) -> Result<KeptBuffer> {
        let (size, usage) =
            (range.end - range.start, vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST);
        let twin = self.make_lasting(
            HandleKind::Buffer,
            Dispatch::create_buffer,
            &vk::BufferCreateInfo { size, usage, ..Default::default() },
        )?;
        let (gpu, handle) = (&self.gpu, self.handle(id)?);
        let memory =
            gpu.allocate_for(gpu.buffer_needs(twin), &[vk::MemoryPropertyFlags::DEVICE_LOCAL, Default::default()])?;
        self.lasting.push((HandleKind::DeviceMemory, memory.raw()));
        check(gpu.vk.bind_buffer_memory(gpu.device, twin, memory, 0))?;
        gpu.vk.cmd_copy_buffer(
            self.commands,
            handle,
            twin,
            1,
            &vk::BufferCopy { src_offset: range.start, dst_offset: 0, size },
        );
        Ok(KeptBuffer { handle, twin, range, first })
    }

    unsafe fn keep_image(&mut self, id: Id, image: &mut Image) -> Result<Contents> {
        let (handle, runs) = (self.handle(id)?, image.layout_runs());
        let layouts = || {
            runs.iter()
                .map(|run| Layout::from_raw(run.layouts[usize::from(image.aspects() == vk::ImageAspectFlags::STENCIL)]))
        };
        let can_be_cleared =
            Format::of(image.format).is_some_and(|format| format.texels(vk::ImageAspectFlags::COLOR).is_some());
        if !amend::can_copy(&self.gpu, image.usage) || image.flags.contains(vk::ImageCreateFlags::PROTECTED) {
            return Ok(Contents::Unreadable);
        } else if layouts().all(is_initial) && image.tiling == vk::ImageTiling::OPTIMAL && can_be_cleared {
            return Ok(Contents::Zeros);
        }
        let was_preinitialized = layouts().all(|layout| layout == Layout::PREINITIALIZED);
        let (twin, memory) = self.gpu.image_with_memory(&vk::ImageCreateInfo {
            image_type: image.kind,
            format: image.format,
            extent: image.extent,
            mip_levels: image.levels,
            array_layers: image.layers,
            samples: image.samples,
            tiling: image.tiling,
            usage: vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST,
            ..Default::default()
        })?;
        self.lasting.extend([(HandleKind::DeviceMemory, memory.raw()), (HandleKind::Image, twin.raw())]);
        let mut before = layout_changes(handle, image, &runs, Layout::GENERAL, false);
        before.push(transition(twin, image.whole(), Layout::UNDEFINED, Layout::GENERAL));
        self.barrier(&before);
        self.copy_whole(handle, twin, image);
        self.barrier(&layout_changes(handle, image, &runs, Layout::GENERAL, true));
        if was_preinitialized {
            // Nothing can go back to that layout.
            image.set_layout(&image.whole(), Layout::GENERAL);
        }
        Ok(Contents::Twin(twin))
    }

    unsafe fn copy_whole(&self, from: vk::Image, to: vk::Image, image: &Image) {
        for part in parts(from, image) {
            let layers = part.region(0).image_subresource;
            let region = vk::ImageCopy {
                src_subresource: layers,
                dst_subresource: layers,
                extent: part.extent,
                ..Default::default()
            };
            self.gpu.vk.cmd_copy_image(self.commands, from, Layout::GENERAL, to, Layout::GENERAL, 1, &region);
        }
    }

    /// `wanted` is given the first entry that changes a resource, and whether it is restored by clearing.
    unsafe fn restore_contents(&mut self, wanted: impl Fn(usize, bool) -> bool) -> Result {
        let (commands, gpu) = (self.recording()?, Rc::clone(&self.gpu));
        let restore_image = |stage: &Stage, KeptImage { id, start, contents, .. }: &KeptImage| -> Result {
            let (handle, whole) = (stage.handle(*id)?, start.whole());
            stage.barrier(&[transition(handle, whole, Layout::UNDEFINED, Layout::GENERAL)]);
            match *contents {
                Contents::Twin(twin) => stage.copy_whole(twin, handle, start),
                Contents::Zeros if start.aspects() == vk::ImageAspectFlags::COLOR => {
                    gpu.vk.cmd_clear_color_image(commands, handle, Layout::GENERAL, &Default::default(), 1, &whole)
                }
                Contents::Zeros => gpu.vk.cmd_clear_depth_stencil_image(
                    commands,
                    handle,
                    Layout::GENERAL,
                    &Default::default(),
                    1,
                    &whole,
                ),
                Contents::Unreadable => {}
            }
            stage.barrier(&layout_changes(handle, start, &start.layout_runs(), Layout::GENERAL, true));
            Ok(())
        };
        let images = self.checkpoint.images.iter().filter(|kept| wanted(kept.first, kept.contents == Contents::Zeros));
        let (cleared, copied): (Vec<_>, Vec<_>) = images.partition(|kept| kept.contents == Contents::Zeros);
        cleared.iter().try_for_each(|kept| restore_image(self, kept))?;
        for KeptBuffer { handle, twin, range, .. } in
            self.checkpoint.buffers.iter().filter(|kept| wanted(kept.first, false))
        {
            self.barrier(&[]);
            gpu.vk.cmd_copy_buffer(
                commands,
                *twin,
                *handle,
                1,
                &vk::BufferCopy { src_offset: 0, dst_offset: range.start, size: range.end - range.start },
            );
        }
        copied.iter().try_for_each(|kept| restore_image(self, kept))?;
        self.barrier(&[]);
        self.executor.state.images.extend(cleared.iter().chain(&copied).map(|kept| (kept.id, kept.start.clone())));
        Ok(())
    }

    pub(super) unsafe fn rewind(&mut self) -> Result {
        self.flush()?;
        let (frame, reached) = (Rc::clone(&self.frame), self.cursor.entry);
        for (_, memory, runs) in self.checkpoint.memory.iter().filter(|(step, ..)| *step < self.next_host_step) {
            self.executor.write_memory(*memory, runs)?;
        }
        for (&id, (_, set)) in frame
            .earlier_sets
            .iter()
            .filter_map(|(id, versions)| Some((id, versions.first().filter(|first| first.0 <= reached)?)))
        {
            let exists = |id| self.executor.state.object(id).is_some();
            if let Some(record) = set.refill(self.executor.device_of(id), id, exists) {
                let (number, bytes) = framelens_schema::wire::split_call(&record)?;
                self.executor.execute_call((number as u16, bytes), None, &Arena::new())?;
            }
        }
        self.restore_contents(|first, _| first <= reached)?;
        (self.cursor, self.next_host_step) = (Place::of(frame.first_entry), self.checkpoint.first_host_step);
        (self.feedback, self.is_stale) = (None, true);
        Ok(())
    }
}
