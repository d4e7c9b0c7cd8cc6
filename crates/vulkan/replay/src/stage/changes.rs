//! Finds the images and buffers that a frame may change, which going back must restore.

use super::Stage;
use crate::Result;
use crate::frame::{Span, Usage};
use framelens_query::Role;
use framelens_vulkan_api::vk;
use framelens_vulkan_api::{HandleKind, Id};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;

/// Each with the first entry that changes it.
#[derive(Default)]
pub(super) struct Changed {
    pub images: BTreeMap<Id, usize>,
    pub buffers: BTreeMap<Id, (usize, Range<u64>)>,
}

impl Changed {
    fn add_image(&mut self, id: Id, entry: usize) {
        self.images.entry(id).and_modify(|first| *first = entry.min(*first)).or_insert(entry);
    }

    fn add_buffer(&mut self, id: Id, entry: usize, range: Range<u64>) {
        if !range.is_empty() {
            let (first, all) = self.buffers.entry(id).or_insert((entry, range.clone()));
            (*first, *all) = (entry.min(*first), all.start.min(range.start)..all.end.max(range.end));
        }
    }
}

impl Stage {
    pub(super) fn find_changes(&self) -> Result<Changed> {
        let (frame, state) = (&self.frame, &self.executor.state);
        let (mut changed, mut programs) = (Changed::default(), FxHashSet::default());
        let mut note = |entry: usize, usage: Usage| match usage.span {
            Span::Image { .. } if usage.writes || usage.role == Role::Barrier => changed.add_image(usage.id, entry),
            Span::Buffer(range) if usage.writes => changed.add_buffer(usage.id, entry, frame.clip(range)),
            Span::Object => drop(programs.insert(usage.id)),
            _ => {}
        };
        frame.walk_uses(frame.first_entry..frame.entries.len(), false, &mut note)?;
        frame.host_steps[self.next_host_step..]
            .iter()
            .try_for_each(|step| frame.host_uses(step, &mut |usage| note(0, usage)))?;
        for begun in &frame.passes {
            begun.pass.views.iter().flatten().for_each(|view| changed.add_image(view.image, begun.begin));
        }
        programs.retain(|&id| {
            state.object(id).is_some_and(|one| matches!(one.kind, HandleKind::Pipeline | HandleKind::ShaderEXT))
        });
        let programs = programs.into_iter().map(|id| frame.program(id)).collect::<Result<Vec<_>>>()?;
        let shaders = || programs.iter().flat_map(|program| &program.shaders);
        let mut reachable = vk::BufferUsageFlags::empty();
        reachable.set(
            vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS,
            shaders().any(|shader| shader.may(|known| known.writes_addresses)),
        );
        if frame.has_unknown_stores.get() || shaders().any(|shader| shader.try_reflect().is_err()) {
            reachable |= vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
            reachable |= vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER;
            let storage = state.images.iter().filter(|(_, image)| image.usage.contains(vk::ImageUsageFlags::STORAGE));
            storage.for_each(|(&id, _)| changed.add_image(id, 0));
        }
        for (&id, buffer) in state.buffers.iter().filter(|(_, buffer)| buffer.usage.intersects(reachable)) {
            changed.add_buffer(id, 0, 0..buffer.size);
        }
        Ok(changed)
    }

    /// Whatever shares memory with something that changes is kept too, and the two are always restored together.
    pub(super) unsafe fn add_aliases(&self, changed: &mut Changed) -> Result {
        let (state, mut by_memory) = (&self.executor.state, BTreeMap::<Id, Vec<(Id, Range<u64>)>>::new());
        let is_own = |id| self.executor.device_of(id) == self.device;
        for (&id, image) in state
            .images
            .iter()
            .filter(|(id, image)| is_own(**id) && !image.flags.contains(vk::ImageCreateFlags::DISJOINT))
        {
            if let Some(binding) = image.binding.filter(|binding| binding.memory != 0) {
                let bytes = self.gpu.image_needs(self.handle(id)?).size;
                by_memory
                    .entry(binding.memory)
                    .or_default()
                    .push((id, binding.offset..binding.offset.saturating_add(bytes)));
            }
        }
        for (&id, buffer, binding) in
            state.buffers.iter().filter_map(|(id, buffer)| Some((id, buffer, buffer.binding?)))
        {
            by_memory
                .entry(binding.memory)
                .and_modify(|list| list.push((id, binding.offset..binding.offset.saturating_add(buffer.size))));
        }
        let is_changed = |id: &Id| changed.images.contains_key(id) || changed.buffers.contains_key(id);
        let mut shared = Vec::new();
        by_memory.values_mut().for_each(|list| list.sort_unstable_by_key(|(_, range)| range.start));
        for rest in by_memory.values().flat_map(|list| (0..list.len()).map(move |first| &list[first..])) {
            let (id, range) = &rest[0];
            for (other, theirs) in rest[1..].iter().take_while(|(_, theirs)| theirs.start < range.end) {
                if [id, other].into_iter().any(is_changed) && [id, other].iter().any(|id| state.images.contains_key(id))
                {
                    let end = range.end.min(theirs.end);
                    shared.extend([
                        (*id, theirs.start - range.start..end - range.start),
                        (*other, 0..end - theirs.start),
                    ]);
                }
            }
        }
        for (id, range) in shared {
            if state.images.contains_key(&id) { changed.add_image(id, 0) } else { changed.add_buffer(id, 0, range) }
        }
        Ok(())
    }
}
