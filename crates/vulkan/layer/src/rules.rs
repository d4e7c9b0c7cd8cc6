//! The rules of annotations.toml: which pointers the specification ignores, and how long the others are.

use crate::ids::Owner;
use crate::pipeline_rules;
use framelens_schema::{Arena, Scope, Span};
use framelens_vulkan_api::{HandleKind, Raw, Rule, args, chain, vk};
use framelens_vulkan_state::State;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub owner: Owner<'a>,
    /// Absent on the path of a command, which takes no lock.
    pub state: Option<&'a State>,
    pub in_secondary: bool,
    pub arena: &'a Arena,
}

/// The nearest structure of this type, from the one being encoded outwards.
pub unsafe fn enclosing<'a, T: Default>(scope: &Scope) -> Option<&'a T> {
    let tag = Some(chain::tag::<T>().as_raw() as u32);
    scope.outwards().find(|scope| scope.layout.definition.tag == tag).map(|scope| &*scope.base.cast())
}

unsafe fn this<'a, T>(scope: &Scope) -> &'a T {
    &*scope.base.cast()
}

/// Which array of a `VkWriteDescriptorSet` holds descriptors of this type.
pub fn array_of(kind: vk::DescriptorType) -> Option<Rule> {
    use vk::DescriptorType as Type;
    match kind {
        Type::SAMPLER
        | Type::COMBINED_IMAGE_SAMPLER
        | Type::SAMPLED_IMAGE
        | Type::STORAGE_IMAGE
        | Type::INPUT_ATTACHMENT => Some(Rule::ImageDescriptors),
        Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER | Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC => {
            Some(Rule::BufferDescriptors)
        }
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => Some(Rule::TexelDescriptors),
        _ => None,
    }
}

impl Rules<'_> {
    pub unsafe fn apply(&self, rule: Rule, scope: &Scope, declared: Span) -> Span {
        let is_read = match rule {
            Rule::ImageDescriptors | Rule::BufferDescriptors | Rule::TexelDescriptors => {
                array_of(this::<vk::WriteDescriptorSet>(scope).descriptor_type) == Some(rule)
            }
            Rule::ImmutableSamplers => matches!(
                this::<vk::DescriptorSetLayoutBinding>(scope).descriptor_type,
                vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER
            ),
            Rule::BufferFamilies => this::<vk::BufferCreateInfo>(scope).sharing_mode == vk::SharingMode::CONCURRENT,
            Rule::ImageFamilies => this::<vk::ImageCreateInfo>(scope).sharing_mode == vk::SharingMode::CONCURRENT,
            Rule::SwapchainFamilies => {
                this::<vk::SwapchainCreateInfoKHR>(scope).image_sharing_mode == vk::SharingMode::CONCURRENT
            }
            Rule::FramebufferAttachments => {
                !this::<vk::FramebufferCreateInfo>(scope).flags.contains(vk::FramebufferCreateFlags::IMAGELESS)
            }
            Rule::Inheritance => self.in_secondary,
            Rule::InheritedFormats => enclosing::<vk::CommandBufferBeginInfo>(scope).is_some_and(|begin| {
                begin.flags.contains(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE)
                    && (*begin.inheritance_info).render_pass.raw() == 0
            }),
            Rule::TexelsToImage | Rule::TexelsFromImage => {
                return Span { count: self.texel_bytes(scope) as usize, ..declared };
            }
            Rule::UpdateTemplate => {
                let call = this::<args::UpdateDescriptorSetWithTemplate>(scope);
                return self.writes_of(call.descriptor_update_template, call.descriptor_set, declared);
            }
            Rule::PushTemplate => {
                let template = this::<args::CmdPushDescriptorSetWithTemplate>(scope).descriptor_update_template;
                return self.writes_of(template, Raw::of(0), declared);
            }
            Rule::PushTemplateInfo => {
                let template = this::<vk::PushDescriptorSetWithTemplateInfo>(scope).descriptor_update_template;
                return self.writes_of(template, Raw::of(0), declared);
            }
            _ => enclosing(scope).is_none_or(|pipeline| pipeline_rules::is_read(rule, pipeline, self)),
        };
        if is_read { declared } else { Span::NULL }
    }

    unsafe fn writes_of(&self, template: vk::DescriptorUpdateTemplate, set: vk::DescriptorSet, data: Span) -> Span {
        let template = self.owner.device.and_then(|device| device.templates.get(template));
        let writes = template.map_or(&[][..], |template| template.writes(set, data.start, self.arena));
        Span { start: writes.as_ptr().cast(), count: writes.len() }
    }

    unsafe fn texel_bytes(&self, scope: &Scope) -> u64 {
        let into = enclosing::<vk::CopyMemoryToImageInfo>(scope).map(|copy| (copy.dst_image, copy.flags));
        let copy =
            into.or_else(|| enclosing::<vk::CopyImageToMemoryInfo>(scope).map(|copy| (copy.src_image, copy.flags)));
        let (Some((image, flags)), Some(state), Some(device)) = (copy, self.state, self.owner.device) else { return 0 };
        // The regions of the two directions have the same layout.
        let region = this::<vk::MemoryToImageCopy>(scope);
        device.gpu.host_copy_bytes(state, (self.owner.id(HandleKind::Image, image), image), flags, region)
    }
}
