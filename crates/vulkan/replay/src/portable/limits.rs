//! What calls ask of a device's limits and formats.

use crate::frame::{SetChange, SetCommand};
use framelens_vulkan_api::vk::{self, DescriptorType as Descriptor, FormatFeatureFlags as Able, StructureType as Tag};
use framelens_vulkan_api::{Call, Id, Raw, Typed, chain, slice};
use framelens_vulkan_state::swapchain_image_info;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// All that decides whether a driver can make an image, but its size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImageKind {
    pub format: vk::Format,
    pub shape: vk::ImageType,
    pub tiling: vk::ImageTiling,
    pub usage: vk::ImageUsageFlags,
    pub flags: vk::ImageCreateFlags,
    pub samples: vk::SampleCountFlags,
}

#[derive(Default)]
pub struct Demands {
    /// With the largest width, height, depth, levels and layers.
    pub images: BTreeMap<ImageKind, [u32; 5]>,
    pub buffer_formats: BTreeSet<(vk::Format, Able)>,
    /// The image formats whose bits the program relies on.
    pub exact_formats: FxHashSet<vk::Format>,
    pub features: BTreeMap<String, String>,
    /// What only the recording driver understands.
    pub private: BTreeSet<&'static str>,
    pub spirv_version: u32,
    sets: u64,
    push_constant_bytes: u64,
    colour_attachments: u64,
    vertex_attributes: u64,
    uniform_bytes: u64,
    /// The bits of every offset into uniform, storage and texel buffers.
    offsets: [u64; 3],
    formats: FxHashMap<Id, vk::Format>,
    /// For each set layout and each set, which of `offsets` its dynamic offsets belong to, in runs.
    dynamic: FxHashMap<Id, std::rc::Rc<[(usize, u32)]>>,
}

fn raise(largest: &mut u64, value: impl Into<u64>) {
    *largest = value.into().max(*largest);
}

fn offset_kind(kind: Descriptor) -> usize {
    usize::from(matches!(kind, Descriptor::STORAGE_BUFFER | Descriptor::STORAGE_BUFFER_DYNAMIC))
}

impl Demands {
    /// Each limit that is passed, with what the capture needs and what the device has.
    pub fn beyond(&self, limits: &vk::PhysicalDeviceLimits) -> Vec<(&'static str, u64, u64)> {
        let sizes = [
            ("maxBoundDescriptorSets", self.sets, limits.max_bound_descriptor_sets),
            ("maxPushConstantsSize", self.push_constant_bytes, limits.max_push_constants_size),
            ("maxColorAttachments", self.colour_attachments, limits.max_color_attachments),
            ("maxVertexInputAttributes", self.vertex_attributes, limits.max_vertex_input_attributes),
            ("maxUniformBufferRange", self.uniform_bytes, limits.max_uniform_buffer_range),
        ];
        let alignments = [
            ("minUniformBufferOffsetAlignment", self.offsets[0], limits.min_uniform_buffer_offset_alignment),
            ("minStorageBufferOffsetAlignment", self.offsets[1], limits.min_storage_buffer_offset_alignment),
            ("minTexelBufferOffsetAlignment", self.offsets[2], limits.min_texel_buffer_offset_alignment),
        ];
        let sizes = sizes.map(|(name, needed, limit)| (name, needed, u64::from(limit)));
        let alignments = alignments.map(|(name, bits, limit)| (name, bits & bits.wrapping_neg(), limit));
        let too_large = sizes.into_iter().filter(|(_, needed, limit)| needed > limit);
        too_large.chain(alignments.into_iter().filter(|(_, needed, limit)| (1..*limit).contains(needed))).collect()
    }

    fn need(&mut self, feature: &str, sign: &str) {
        self.features.entry(feature.into()).or_insert_with(|| sign.into());
    }

    fn add_image(&mut self, id: Id, info: &vk::ImageCreateInfo) {
        let &vk::ImageCreateInfo { format, image_type: shape, tiling, usage, flags, samples, extent, .. } = info;
        let largest = self.images.entry(ImageKind { format, shape, tiling, usage, flags, samples }).or_default();
        let size = [extent.width, extent.height, extent.depth, info.mip_levels, info.array_layers];
        *largest = std::array::from_fn(|index| largest[index].max(size[index]));
        self.formats.insert(id, format);
        if tiling == vk::ImageTiling::LINEAR || usage.contains(vk::ImageUsageFlags::STORAGE) {
            self.exact_formats.insert(format);
        }
    }

    fn format_of(&self, image: impl Raw) -> vk::Format {
        self.formats.get(&image.raw()).copied().unwrap_or_default()
    }

    /// Notes that the bits of one format are read as those of another, or as plain bytes.
    fn reinterpret(&mut self, formats: [vk::Format; 2]) {
        if formats[0] != formats[1] {
            self.exact_formats.extend(formats);
        }
    }

    pub unsafe fn note_call(&mut self, call: &mut Call) {
        match SetCommand::of(call).map(|command| command.change) {
            Some(SetChange::Bind { sets, offsets, .. }) => {
                let runs = sets.iter().filter_map(|set| self.dynamic.get(&set.raw())).flat_map(|runs| runs.iter());
                let kinds = runs.flat_map(|&(kind, count)| std::iter::repeat_n(kind, count as usize));
                offsets.iter().zip(kinds).for_each(|(&offset, kind)| self.offsets[kind] |= u64::from(offset));
            }
            Some(SetChange::Push { writes, .. }) => self.note_writes(writes),
            None => {}
        }
        let created: Vec<Id> = call.created.iter().map(|made| made.id).collect();
        let (id, measured) = (created.first().copied().unwrap_or(0), call.measured.first().copied().unwrap_or(0));
        macro_rules! bytes {
            ($copy:expr, $image:ident) => {{
                let mut regions = slice($copy.regions, $copy.region_count).iter();
                if regions.any(|one| one.image_subresource.aspect_mask != vk::ImageAspectFlags::STENCIL) {
                    self.exact_formats.insert(self.format_of($copy.$image));
                }
            }};
        }
        macro_rules! images {
            ($copy:expr) => {
                self.reinterpret([self.format_of($copy.src_image), self.format_of($copy.dst_image)])
            };
        }
        match call.typed() {
            Typed::CreateImage(a) => self.add_image(id, &*a.create_info),
            Typed::CreateSwapchainKHR(a) => self.add_image(id, &swapchain_image_info(&*a.create_info)),
            Typed::GetSwapchainImagesKHR(a) => {
                let format = self.format_of(a.swapchain);
                self.formats.extend(created.iter().map(|&image| (image, format)));
            }
            Typed::CreateImageView(a) => {
                self.reinterpret([self.format_of((*a.create_info).image), (*a.create_info).format])
            }
            Typed::CreateBufferView(a) => {
                self.offsets[2] |= (*a.create_info).offset;
                self.buffer_formats.insert(((*a.create_info).format, Able::UNIFORM_TEXEL_BUFFER));
            }
            Typed::CreateDescriptorSetLayout(a) => self.note_set_layout(id, &*a.create_info),
            Typed::AllocateDescriptorSets(a) => {
                let layouts = slice((*a.allocate_info).set_layouts, (*a.allocate_info).descriptor_set_count);
                for (&set, layout) in created.iter().zip(layouts) {
                    let runs = self.dynamic.get(&layout.raw()).cloned();
                    self.dynamic.extend(runs.map(|runs| (set, runs)));
                }
            }
            Typed::UpdateDescriptorSets(a) => self.note_writes(slice(a.descriptor_writes, a.descriptor_write_count)),
            Typed::UpdateDescriptorSetWithTemplate(a) => self.note_writes(slice(a.data.cast(), measured as u32)),
            Typed::CmdBindVertexBuffers(a) => self.note_present(slice(a.buffers, a.binding_count)),
            Typed::CmdBindVertexBuffers2(a) => self.note_present(slice(a.buffers, a.binding_count)),
            Typed::CmdCopyBufferToImage(a) => bytes!(a, dst_image),
            Typed::CmdCopyBufferToImage2(a) => bytes!(*a.copy_buffer_to_image_info, dst_image),
            Typed::CmdCopyImageToBuffer(a) => bytes!(a, src_image),
            Typed::CmdCopyImageToBuffer2(a) => bytes!(*a.copy_image_to_buffer_info, src_image),
            Typed::CopyMemoryToImage(a) => bytes!(*a.copy_memory_to_image_info, dst_image),
            Typed::CopyImageToMemory(a) => bytes!(*a.copy_image_to_memory_info, src_image),
            Typed::CmdCopyImage(a) => images!(a),
            Typed::CmdCopyImage2(a) => images!(*a.copy_image_info),
            Typed::CopyImageToImage(a) => images!(*a.copy_image_to_image_info),
            _ => {}
        }
    }

    fn note_present<H: Raw>(&mut self, handles: &[H]) {
        if handles.iter().any(|handle| handle.raw() == 0) {
            self.need("nullDescriptor", "a null buffer or view");
        }
    }

    unsafe fn note_writes(&mut self, writes: &[vk::WriteDescriptorSet]) {
        for write in writes {
            for info in slice(write.buffer_info, write.descriptor_count) {
                let kind = offset_kind(write.descriptor_type);
                self.offsets[kind] |= info.offset;
                raise(&mut self.uniform_bytes, if kind == 0 && info.range != vk::WHOLE_SIZE { info.range } else { 0 });
                self.note_present(&[info.buffer]);
            }
            if write.descriptor_type != Descriptor::SAMPLER {
                slice(write.image_info, write.descriptor_count)
                    .iter()
                    .for_each(|one| self.note_present(&[one.image_view]));
            }
            self.note_present(slice(write.texel_buffer_view, write.descriptor_count));
        }
    }

    unsafe fn note_set_layout(&mut self, id: Id, info: &vk::DescriptorSetLayoutCreateInfo) {
        let mut bindings = slice(info.bindings, info.binding_count).to_vec();
        let flags = chain::find::<vk::DescriptorSetLayoutBindingFlagsCreateInfo>(info.next);
        for (binding, flags) in
            bindings.iter().zip(flags.map_or(&[][..], |own| slice(own.binding_flags, own.binding_count)))
        {
            let kind = match binding.descriptor_type {
                _ if !flags.contains(vk::DescriptorBindingFlags::UPDATE_AFTER_BIND) => continue,
                Descriptor::UNIFORM_BUFFER => "UniformBuffer",
                Descriptor::STORAGE_BUFFER => "StorageBuffer",
                Descriptor::STORAGE_IMAGE => "StorageImage",
                Descriptor::UNIFORM_TEXEL_BUFFER => "UniformTexelBuffer",
                Descriptor::STORAGE_TEXEL_BUFFER => "StorageTexelBuffer",
                Descriptor::INLINE_UNIFORM_BLOCK => "InlineUniformBlock",
                _ => "SampledImage",
            };
            self.need(&format!("descriptorBinding{kind}UpdateAfterBind"), "a descriptor set layout");
        }
        bindings.retain(|one| {
            matches!(one.descriptor_type, Descriptor::UNIFORM_BUFFER_DYNAMIC | Descriptor::STORAGE_BUFFER_DYNAMIC)
        });
        bindings.sort_by_key(|one| one.binding);
        if !bindings.is_empty() {
            let runs = bindings.iter().map(|one| (offset_kind(one.descriptor_type), one.descriptor_count));
            self.dynamic.insert(id, runs.collect());
        }
    }

    /// `base` is any structure with a tag.
    pub unsafe fn note_structure(&mut self, base: *mut u8) {
        let mut layout = |sets: u32, ranges: &[vk::PushConstantRange]| {
            raise(&mut self.sets, sets);
            ranges.iter().for_each(|one| raise(&mut self.push_constant_bytes, one.offset.saturating_add(one.size)));
        };
        match *base.cast() {
            Tag::PIPELINE_LAYOUT_CREATE_INFO => {
                let info = &*base.cast::<vk::PipelineLayoutCreateInfo>();
                layout(info.set_layout_count, slice(info.push_constant_ranges, info.push_constant_range_count));
            }
            Tag::SHADER_CREATE_INFO_EXT => {
                let info = &*base.cast::<vk::ShaderCreateInfoEXT>();
                layout(info.set_layout_count, slice(info.push_constant_ranges, info.push_constant_range_count));
                if info.code_type == vk::ShaderCodeTypeEXT::BINARY {
                    self.private.insert("shaders that another driver compiled");
                }
            }
            Tag::PIPELINE_COLOR_BLEND_STATE_CREATE_INFO => {
                let info = &*base.cast::<vk::PipelineColorBlendStateCreateInfo>();
                raise(&mut self.colour_attachments, slice(info.attachments, info.attachment_count).len() as u64);
            }
            Tag::PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO => {
                let info = &*base.cast::<vk::PipelineVertexInputStateCreateInfo>();
                let attributes = slice(info.vertex_attribute_descriptions, info.vertex_attribute_description_count);
                attributes.iter().for_each(|one| self.note_attribute(one.location, one.format));
            }
            Tag::VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT => {
                let one = &*base.cast::<vk::VertexInputAttributeDescription2EXT>();
                self.note_attribute(one.location, one.format);
            }
            // The two directions start alike.
            Tag::COPY_MEMORY_TO_IMAGE_INFO | Tag::COPY_IMAGE_TO_MEMORY_INFO
                if (*base.cast::<vk::CopyMemoryToImageInfo>()).flags.contains(vk::HostImageCopyFlags::MEMCPY) =>
            {
                self.private.insert("texels in another driver's own layout");
            }
            _ => {}
        }
    }

    fn note_attribute(&mut self, location: u32, format: vk::Format) {
        raise(&mut self.vertex_attributes, u64::from(location) + 1);
        self.buffer_formats.insert((format, Able::VERTEX_BUFFER));
    }
}
