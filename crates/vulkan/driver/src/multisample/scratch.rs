//! Makes and owns the objects that saving and restoring both need.

use super::Samples;
use super::band::{Band, Constants};
use crate::{Answer, Gpu};
use framelens_vulkan_api::{Dispatch, check, vk};
use std::ptr::null;

/// The type of each of the shaders' bindings.
const BINDINGS: [vk::DescriptorType; 2] = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::SAMPLED_IMAGE];

/// The objects that recorded commands use. The caller destroys it once they have run.
#[derive(Default)]
#[must_use]
pub struct Scratch {
    pub(super) layout: vk::PipelineLayout,
    pub(super) pipeline: vk::Pipeline,
    pub(super) pass: vk::RenderPass,
    pub(super) framebuffers: Vec<vk::Framebuffer>,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    modules: Vec<vk::ShaderModule>,
    views: Vec<vk::ImageView>,
}

impl Scratch {
    pub unsafe fn destroy(self, gpu: &Gpu) {
        gpu.vk.destroy_pipeline(gpu.device, self.pipeline, null());
        self.framebuffers.iter().for_each(|&one| gpu.vk.destroy_framebuffer(gpu.device, one, null()));
        gpu.vk.destroy_render_pass(gpu.device, self.pass, null());
        gpu.vk.destroy_descriptor_pool(gpu.device, self.pool, null());
        gpu.vk.destroy_pipeline_layout(gpu.device, self.layout, null());
        gpu.vk.destroy_descriptor_set_layout(gpu.device, self.set_layout, null());
        self.modules.iter().for_each(|&one| gpu.vk.destroy_shader_module(gpu.device, one, null()));
        self.views.iter().for_each(|&one| gpu.vk.destroy_image_view(gpu.device, one, null()));
    }

    /// Makes the layouts and lets `fill` make the rest. A failure leaves nothing behind.
    pub(super) unsafe fn filled_by(gpu: &Gpu, fill: impl FnOnce(&mut Self) -> Answer<()>) -> Answer<Self> {
        let mut scratch = Scratch::default();
        match scratch.make_layouts(gpu).and_then(|()| fill(&mut scratch)) {
            Ok(()) => Ok(scratch),
            Err(error) => {
                scratch.destroy(gpu);
                Err(error)
            }
        }
    }

    unsafe fn make_layouts(&mut self, gpu: &Gpu) -> Answer<()> {
        let bindings = [0, 1].map(|binding| vk::DescriptorSetLayoutBinding {
            binding,
            descriptor_type: BINDINGS[binding as usize],
            descriptor_count: 1,
            stage_flags: Constants::STAGES,
            ..Default::default()
        });
        let info =
            vk::DescriptorSetLayoutCreateInfo { binding_count: 2, bindings: bindings.as_ptr(), ..Default::default() };
        self.set_layout = gpu.make(Dispatch::create_descriptor_set_layout, &info)?;
        let constants = vk::PushConstantRange { stage_flags: Constants::STAGES, offset: 0, size: Constants::BYTES };
        let info = vk::PipelineLayoutCreateInfo {
            set_layout_count: 1,
            set_layouts: &self.set_layout,
            push_constant_range_count: 1,
            push_constant_ranges: &constants,
            ..Default::default()
        };
        self.layout = gpu.make(Dispatch::create_pipeline_layout, &info)?;
        Ok(())
    }

    pub(super) unsafe fn stage(
        &mut self,
        gpu: &Gpu,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> Answer<vk::PipelineShaderStageCreateInfo> {
        // Included bytes are not aligned.
        let words: Vec<u32> = spirv.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let info = vk::ShaderModuleCreateInfo { code_size: spirv.len(), code: words.as_ptr(), ..Default::default() };
        let module = gpu.make(Dispatch::create_shader_module, &info)?;
        self.modules.push(module);
        Ok(vk::PipelineShaderStageCreateInfo { stage, module, name: c"main".as_ptr(), ..Default::default() })
    }

    /// A view of each layer.
    pub(super) unsafe fn views(
        &mut self,
        gpu: &Gpu,
        samples: &Samples,
        aspect_mask: vk::ImageAspectFlags,
        usage: vk::ImageUsageFlags,
    ) -> Answer<Vec<vk::ImageView>> {
        // Such an image may have a usage that its own format lacks, and that a view must not inherit.
        let extended = samples.image.flags.contains(vk::ImageCreateFlags::EXTENDED_USAGE);
        let narrowed = vk::ImageViewUsageCreateInfo { usage, ..Default::default() };
        for base_array_layer in 0..samples.image.layers {
            let info = vk::ImageViewCreateInfo {
                next: if extended { (&raw const narrowed).cast() } else { null() },
                image: samples.handle,
                view_type: vk::ImageViewType::_2D,
                format: samples.image.format,
                subresource_range: vk::ImageSubresourceRange {
                    aspect_mask,
                    base_mip_level: 0,
                    level_count: 1,
                    base_array_layer,
                    layer_count: 1,
                },
                ..Default::default()
            };
            self.views.push(gpu.make(Dispatch::create_image_view, &info)?);
        }
        Ok(self.views.clone())
    }

    /// A set for each band, with its words and, if `sampled` has one, the view of its layer.
    pub(super) unsafe fn sets(
        &mut self,
        gpu: &Gpu,
        bands: &[Band],
        sampled: &[vk::ImageView],
    ) -> Answer<Vec<vk::DescriptorSet>> {
        let count = bands.len() as u32;
        let sizes = BINDINGS.map(|type_| vk::DescriptorPoolSize { type_, descriptor_count: count });
        let info = vk::DescriptorPoolCreateInfo {
            max_sets: count,
            pool_size_count: 2,
            pool_sizes: sizes.as_ptr(),
            ..Default::default()
        };
        self.pool = gpu.make(Dispatch::create_descriptor_pool, &info)?;
        let (layouts, mut sets) = (vec![self.set_layout; bands.len()], vec![Default::default(); bands.len()]);
        let info = vk::DescriptorSetAllocateInfo {
            descriptor_pool: self.pool,
            descriptor_set_count: count,
            set_layouts: layouts.as_ptr(),
            ..Default::default()
        };
        check(gpu.vk.allocate_descriptor_sets(gpu.device, &info, sets.as_mut_ptr()))?;
        for (band, &dst_set) in bands.iter().zip(&sets) {
            let write = |dst_binding: u32, buffer_info, image_info| {
                let write = vk::WriteDescriptorSet {
                    dst_set,
                    dst_binding,
                    descriptor_count: 1,
                    descriptor_type: BINDINGS[dst_binding as usize],
                    buffer_info,
                    image_info,
                    ..Default::default()
                };
                gpu.vk.update_descriptor_sets(gpu.device, 1, &write, 0, null());
            };
            write(0, &band.words, null());
            if let Some(&image_view) = sampled.get(band.layer as usize) {
                let image_layout = vk::ImageLayout::GENERAL;
                write(1, null(), &vk::DescriptorImageInfo { image_view, image_layout, ..Default::default() });
            }
        }
        Ok(sets)
    }
}
