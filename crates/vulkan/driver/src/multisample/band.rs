//! Cuts an image into bands of rows, since a descriptor may reach as little as 128 MiB of a buffer.

use super::Samples;
use crate::Gpu;
use framelens_vulkan_api::vk;

/// The most that a device may demand of a storage buffer's offset.
const ALIGNMENT: u64 = 256;

/// The twin of `shaders/band.glsl`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Constants {
    /// Where the band starts within its descriptor's range.
    first_word: u32,
    top: u32,
    pub rows: u32,
    pub width: u32,
    samples: u32,
    components: u32,
    /// The sample that a draw restores.
    pub chosen: u32,
    /// The stencil bit that a draw restores.
    pub bit: u32,
}

impl Constants {
    pub const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE.union(vk::ShaderStageFlags::FRAGMENT);
    pub const BYTES: u32 = size_of::<Self>() as u32;

    pub unsafe fn push(&self, gpu: &Gpu, commands: vk::CommandBuffer, layout: vk::PipelineLayout) {
        gpu.vk.cmd_push_constants(commands, layout, Self::STAGES, 0, Self::BYTES, std::ptr::from_ref(self).cast());
    }
}

/// Some rows of one layer, and their place in the buffer.
pub struct Band {
    pub layer: u32,
    pub words: vk::DescriptorBufferInfo,
    pub constants: Constants,
}

pub fn bands(samples: &Samples, gpu: &Gpu, buffer: vk::Buffer) -> Vec<Band> {
    let (vk::Extent3D { width, height, .. }, row_bytes) = (samples.image.extent, samples.row_bytes());
    let reach = u64::from(gpu.physical.properties.limits.max_storage_buffer_range) - ALIGNMENT;
    let most_rows = (reach / row_bytes).max(1) as u32;
    let band = |layer: u32, top: u32| {
        let rows = most_rows.min(height - top);
        let start = (u64::from(layer) * u64::from(height) + u64::from(top)) * row_bytes;
        let slack = start % ALIGNMENT;
        Band {
            layer,
            words: vk::DescriptorBufferInfo {
                buffer,
                offset: start - slack,
                range: slack + u64::from(rows) * row_bytes,
            },
            constants: Constants {
                first_word: slack as u32 / 4,
                top,
                rows,
                width,
                samples: samples.count(),
                components: samples.components(),
                chosen: 0,
                bit: 0,
            },
        }
    };
    let tops = || (0..height).step_by(most_rows as usize);
    (0..samples.image.layers).flat_map(|layer| tops().map(move |top| band(layer, top))).collect()
}
