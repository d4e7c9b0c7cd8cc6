//! What each descriptor set holds.

use framelens_vulkan_api::{Call, HandleKind, Id, Raw, Typed, args, chain, slice, vk};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ptr::{from_ref, null};
use std::sync::Arc;

#[derive(Clone, Copy)]
struct Binding {
    count: u32,
    /// Inline blocks count bytes, and are kept as words.
    step: u32,
    has_immutable_samplers: bool,
}

type Layout = BTreeMap<u32, Binding>;

#[derive(Clone, Copy)]
enum Value {
    Image(vk::DescriptorImageInfo),
    Buffer(vk::DescriptorBufferInfo),
    Texels(vk::BufferView),
    Word([u8; 4]),
}

struct Set {
    layout: Arc<Layout>,
    /// By binding and element.
    slots: FxHashMap<(u32, u32), (vk::DescriptorType, Value)>,
}

#[derive(Default)]
pub struct Descriptors {
    layouts: FxHashMap<Id, Arc<Layout>>,
    sets: FxHashMap<Id, Set>,
}

/// The slots from a binding and an element on. An update that passes a binding's end goes on in the next.
fn slots_from(layout: &Layout, binding: u32, mut element: u32) -> impl Iterator<Item = (u32, u32)> {
    layout.range(binding..).flat_map(move |(&number, binding)| {
        let first = element;
        element = element.saturating_sub(binding.count);
        (first..binding.count).step_by(binding.step as usize).map(move |element| (number, element))
    })
}

impl Descriptors {
    pub unsafe fn follow(&mut self, call: &mut Call) {
        let (created, measured) = (call.created.first().map_or(0, |made| made.id), call.measured.first().copied());
        match call.typed() {
            Typed::CreateDescriptorSetLayout(a) => {
                let bindings = slice((*a.create_info).bindings, (*a.create_info).binding_count).iter().map(|one| {
                    let step = if one.descriptor_type == vk::DescriptorType::INLINE_UNIFORM_BLOCK { 4 } else { 1 };
                    (
                        one.binding,
                        Binding {
                            count: one.descriptor_count,
                            step,
                            has_immutable_samplers: !one.immutable_samplers.is_null(),
                        },
                    )
                });
                self.layouts.insert(created, Arc::new(bindings.collect()));
            }
            Typed::AllocateDescriptorSets(a) => {
                let info = &*a.allocate_info;
                for (set, layout) in slice(a.descriptor_sets, info.descriptor_set_count)
                    .iter()
                    .zip(slice(info.set_layouts, info.descriptor_set_count))
                {
                    let layout = self.layouts.get(&layout.raw()).cloned().unwrap_or_default();
                    self.sets.insert(set.raw(), Set { layout, slots: Default::default() });
                }
            }
            Typed::UpdateDescriptorSets(a) => {
                slice(a.descriptor_writes, a.descriptor_write_count).iter().for_each(|write| self.write(write));
                slice(a.descriptor_copies, a.descriptor_copy_count).iter().for_each(|copy| self.copy(copy));
            }
            Typed::UpdateDescriptorSetWithTemplate(a) => {
                slice(a.data.cast(), measured.unwrap_or(0) as u32).iter().for_each(|write| self.write(write))
            }
            _ => {}
        }
    }

    pub fn forget(&mut self, id: Id, kind: HandleKind) {
        match kind {
            HandleKind::DescriptorSet => drop(self.sets.remove(&id)),
            HandleKind::DescriptorSetLayout => drop(self.layouts.remove(&id)),
            _ => {}
        }
    }

    unsafe fn write(&mut self, write: &vk::WriteDescriptorSet) {
        let Some(set) = self.sets.get_mut(&write.dst_set.raw()) else { return };
        let inline = chain::find::<vk::WriteDescriptorSetInlineUniformBlock>(write.next)
            .filter(|_| write.descriptor_type == vk::DescriptorType::INLINE_UNIFORM_BLOCK);
        let words = inline.map_or(&[][..], |block| slice(block.data.cast::<u8>(), block.data_size).as_chunks().0);
        // Only the array of the write's own type was recorded.
        let values = (slice(write.image_info, write.descriptor_count).iter().copied().map(Value::Image))
            .chain(slice(write.buffer_info, write.descriptor_count).iter().copied().map(Value::Buffer))
            .chain(slice(write.texel_buffer_view, write.descriptor_count).iter().copied().map(Value::Texels))
            .chain(words.iter().copied().map(Value::Word));
        let slots = slots_from(&set.layout, write.dst_binding, write.dst_array_element);
        set.slots.extend(slots.zip(values.map(|value| (write.descriptor_type, value))));
    }

    fn copy(&mut self, copy: &vk::CopyDescriptorSet) {
        const MAX_COPIED: u32 = 1 << 22;
        let Some(source) = self.sets.get(&copy.src_set.raw()) else { return };
        let count = copy.descriptor_count.min(MAX_COPIED)
            / source.layout.get(&copy.src_binding).map_or(1, |binding| binding.step);
        let from = slots_from(&source.layout, copy.src_binding, copy.src_array_element).take(count as usize);
        let values: Vec<_> = from.map(|slot| source.slots.get(&slot).copied()).collect();
        let Some(set) = self.sets.get_mut(&copy.dst_set.raw()) else { return };
        for (slot, value) in slots_from(&set.layout, copy.dst_binding, copy.dst_array_element).zip(values) {
            match value {
                Some(value) => set.slots.insert(slot, value),
                None => set.slots.remove(&slot),
            };
        }
    }

    /// A call that fills a new set as this one is filled, without the descriptors of objects that are gone.
    pub unsafe fn refill(&self, device: Id, id: Id, exists: impl Fn(Id) -> bool) -> Option<Vec<u8>> {
        let (set, arena) = (self.sets.get(&id)?, framelens_schema::Arena::new());
        let mut slots: Vec<_> = set.slots.iter().collect();
        slots.sort_unstable_by_key(|(slot, _)| **slot);
        let write = |(&(dst_binding, dst_array_element), &(descriptor_type, value)): (
            &(u32, u32),
            &(vk::DescriptorType, Value),
        )| {
            let mut write = vk::WriteDescriptorSet {
                dst_set: Raw::of(id),
                dst_binding,
                dst_array_element,
                descriptor_count: 1,
                descriptor_type,
                ..Default::default()
            };
            let mut named = [0; 2];
            match value {
                Value::Image(mut info) => {
                    let takes_sampler = matches!(
                        descriptor_type,
                        vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER
                    );
                    if !takes_sampler || set.layout.get(&dst_binding)?.has_immutable_samplers {
                        info.sampler = Raw::of(0);
                    }
                    if descriptor_type == vk::DescriptorType::SAMPLER {
                        info.image_view = Some(Raw::of(0)).filter(|_| info.sampler.raw() != 0)?;
                    }
                    (named, write.image_info) = ([info.sampler.raw(), info.image_view.raw()], arena.alloc(info));
                }
                Value::Buffer(info) => (named[0], write.buffer_info) = (info.buffer.raw(), arena.alloc(info)),
                Value::Texels(view) => (named[0], write.texel_buffer_view) = (view.raw(), arena.alloc(view)),
                Value::Word(word) => {
                    let block = vk::WriteDescriptorSetInlineUniformBlock {
                        data_size: 4,
                        data: arena.alloc(word).as_ptr().cast(),
                        ..Default::default()
                    };
                    (write.descriptor_count, write.next) = (4, from_ref(arena.alloc(block)).cast());
                }
            }
            named.into_iter().all(|id| id == 0 || exists(id)).then_some(write)
        };
        let writes: Vec<_> = slots.into_iter().filter_map(write).collect();
        let mut update = args::UpdateDescriptorSets {
            device: Raw::of(device),
            descriptor_write_count: writes.len() as u32,
            descriptor_writes: writes.as_ptr(),
            descriptor_copy_count: 0,
            descriptor_copies: null(),
        };
        (!writes.is_empty()).then(|| Call::of(&mut update).to_record().0)
    }
}
