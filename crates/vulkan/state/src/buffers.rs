//! Buffers, and where they and images lie in memory.

use framelens_vulkan_api::{Call, Id, Raw, Typed, slice, vk};

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub memory: Id,
    pub offset: u64,
}

#[derive(Debug)]
pub struct Buffer {
    pub size: u64,
    pub usage: vk::BufferUsageFlags,
    pub binding: Option<Binding>,
    /// Query results that differ from run to run, such as times, have been copied into it.
    pub unrepeatable: bool,
}

impl Buffer {
    pub fn shaders_may_write(&self) -> bool {
        use vk::BufferUsageFlags as Usage;
        self.usage.intersects(Usage::STORAGE_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::SHADER_DEVICE_ADDRESS)
    }

    /// By the GPU.
    pub fn may_be_written(&self) -> bool {
        use vk::BufferUsageFlags as Usage;
        let named =
            Usage::TRANSFER_DST | Usage::TRANSFORM_FEEDBACK_BUFFER_EXT | Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT;
        self.shaders_may_write() || self.usage.intersects(named)
    }
}

/// The resources that a call binds to memory.
pub unsafe fn bindings(call: &mut Call) -> Vec<(Id, Binding)> {
    let at = |memory: vk::DeviceMemory, offset| Binding { memory: memory.raw(), offset };
    match call.typed() {
        Typed::BindBufferMemory(a) => vec![(a.buffer.raw(), at(a.memory, a.memory_offset))],
        Typed::BindImageMemory(a) => vec![(a.image.raw(), at(a.memory, a.memory_offset))],
        Typed::BindBufferMemory2(a) => slice(a.bind_infos, a.bind_info_count)
            .iter()
            .map(|one| (one.buffer.raw(), at(one.memory, one.memory_offset)))
            .collect(),
        Typed::BindImageMemory2(a) => slice(a.bind_infos, a.bind_info_count)
            .iter()
            .map(|one| (one.image.raw(), at(one.memory, one.memory_offset)))
            .collect(),
        _ => Vec::new(),
    }
}
