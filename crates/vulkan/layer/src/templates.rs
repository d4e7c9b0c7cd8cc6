//! Descriptor update templates. Their data has the program's own layout, so it is recorded as plain writes.

use crate::rules::array_of;
use framelens_recorder::HandleMap;
use framelens_schema::Arena;
use framelens_vulkan_api::{Raw, Rule, slice, vk};
use std::ptr::from_ref;

pub struct Template(Vec<vk::DescriptorUpdateTemplateEntry>);

/// Read without a lock, because pushing descriptors is a command.
#[derive(Default)]
pub struct Templates(HandleMap);

impl Templates {
    pub unsafe fn add(&self, handle: vk::DescriptorUpdateTemplate, info: &vk::DescriptorUpdateTemplateCreateInfo) {
        let entries = slice(info.descriptor_update_entries, info.descriptor_update_entry_count).to_vec();
        if self.get(handle).is_none() {
            self.0.insert(handle.raw(), Box::into_raw(Box::new(Template(entries))) as u64);
        }
    }

    pub unsafe fn get(&self, handle: vk::DescriptorUpdateTemplate) -> Option<&Template> {
        (self.0.get(handle.raw())? as *const Template).as_ref()
    }

    pub unsafe fn remove(&self, handle: u64) {
        drop(self.0.remove(handle).map(|template| Box::from_raw(template as *mut Template)));
    }
}

unsafe fn gather<T: Copy>(entry: &vk::DescriptorUpdateTemplateEntry, data: *const u8, arena: &Arena) -> *const T {
    let element = |index| data.add(entry.offset + index * entry.stride).cast::<T>().read_unaligned();
    arena.alloc_slice_fill_with(entry.descriptor_count as usize, element).as_ptr()
}

impl Template {
    pub unsafe fn writes<'a>(
        &self,
        set: vk::DescriptorSet,
        data: *const u8,
        arena: &'a Arena,
    ) -> &'a [vk::WriteDescriptorSet] {
        arena.alloc_slice_fill_iter(self.0.iter().map(|entry| {
            let mut write = vk::WriteDescriptorSet {
                dst_set: set,
                dst_binding: entry.dst_binding,
                dst_array_element: entry.dst_array_element,
                descriptor_count: entry.descriptor_count,
                descriptor_type: entry.descriptor_type,
                ..Default::default()
            };
            match array_of(entry.descriptor_type) {
                Some(Rule::ImageDescriptors) => write.image_info = gather(entry, data, arena),
                Some(Rule::BufferDescriptors) => write.buffer_info = gather(entry, data, arena),
                Some(_) => write.texel_buffer_view = gather(entry, data, arena),
                None => {
                    let (data_size, data) = (entry.descriptor_count, data.add(entry.offset).cast());
                    let block = vk::WriteDescriptorSetInlineUniformBlock { data_size, data, ..Default::default() };
                    write.next = from_ref(arena.alloc(block)).cast();
                }
            }
            write
        }))
    }
}
