//! Which parts of a `VkGraphicsPipelineCreateInfo` count, following "Graphics Pipelines" in the specification.

use crate::rules::Rules;
use framelens_vulkan_api::vk::{
    DynamicState as Dynamic, GraphicsPipelineLibraryFlagsEXT as Subsets, ShaderStageFlags as Stages,
};
use framelens_vulkan_api::{HandleKind, Raw, Rule, chain, slice, vk};

unsafe fn subsets(info: &vk::GraphicsPipelineCreateInfo) -> Subsets {
    if let Some(library) = chain::find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.next) {
        return library.flags;
    }
    let is_library = match chain::find::<vk::PipelineCreateFlags2CreateInfo>(info.next) {
        Some(wide) => wide.flags.contains(vk::PipelineCreateFlags2::LIBRARY_KHR),
        None => info.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR),
    };
    let links =
        chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.next).is_some_and(|linked| linked.library_count > 0);
    if is_library || links { Subsets::empty() } else { Subsets::all() }
}

/// Whether the pipeline's subpass uses colour attachments, and whether it uses depth or stencil.
unsafe fn attachments(info: &vk::GraphicsPipelineCreateInfo, rules: &Rules) -> (bool, bool) {
    if info.render_pass.raw() != 0 {
        let pass = rules
            .state
            .and_then(|state| state.render_passes.get(&rules.owner.id(HandleKind::RenderPass, info.render_pass)));
        let subpass = pass.and_then(|pass| pass.subpasses.get(info.subpass as usize));
        return subpass.map_or((false, false), |subpass| (subpass.has_colour(), subpass.depth.is_some()));
    }
    let rendering = chain::find::<vk::PipelineRenderingCreateInfo>(info.next).copied().unwrap_or_default();
    let formats = [rendering.depth_attachment_format, rendering.stencil_attachment_format];
    // A fragment shader library without the output interface cannot know, and so always has depth state.
    let unknown = !subsets(info).contains(Subsets::FRAGMENT_OUTPUT_INTERFACE);
    (rendering.color_attachment_count > 0, unknown || formats != [vk::Format::UNDEFINED; 2])
}

pub unsafe fn is_read(rule: Rule, info: &vk::GraphicsPipelineCreateInfo, rules: &Rules) -> bool {
    let subsets = subsets(info);
    let dynamic =
        info.dynamic_state.as_ref().map_or(&[][..], |list| slice(list.dynamic_states, list.dynamic_state_count));
    let fixed = |states: &[Dynamic]| !states.iter().any(|state| dynamic.contains(state));
    let geometry = subsets.contains(Subsets::PRE_RASTERIZATION_SHADERS);
    let has_stage = |stage| geometry && slice(info.stages, info.stage_count).iter().any(|one| one.stage == stage);
    let discards = geometry
        && fixed(&[Dynamic::RASTERIZER_DISCARD_ENABLE])
        && info.rasterization_state.as_ref().is_some_and(|state| state.rasterizer_discard_enable != 0);
    let vertices = subsets.contains(Subsets::VERTEX_INPUT_INTERFACE) && !has_stage(Stages::MESH_EXT);
    let shades = subsets.contains(Subsets::FRAGMENT_SHADER) && !discards;
    let outputs = subsets.contains(Subsets::FRAGMENT_OUTPUT_INTERFACE) && !discards;
    match rule {
        Rule::Stages => geometry || shades,
        Rule::VertexInput => vertices && fixed(&[Dynamic::VERTEX_INPUT_EXT]),
        Rule::InputAssembly => vertices,
        Rule::Tessellation => has_stage(Stages::TESSELLATION_CONTROL) || has_stage(Stages::TESSELLATION_EVALUATION),
        Rule::ViewportState => geometry && !discards,
        Rule::Rasterization => geometry,
        Rule::Multisample => shades || outputs,
        Rule::DepthStencil => shades && attachments(info, rules).1,
        Rule::ColourBlend => outputs && attachments(info, rules).0,
        Rule::Viewports => fixed(&[Dynamic::VIEWPORT, Dynamic::VIEWPORT_WITH_COUNT]),
        Rule::Scissors => fixed(&[Dynamic::SCISSOR, Dynamic::SCISSOR_WITH_COUNT]),
        Rule::SampleMask => fixed(&[Dynamic::SAMPLE_MASK_EXT]),
        Rule::BlendAttachments => {
            [Dynamic::COLOR_BLEND_ENABLE_EXT, Dynamic::COLOR_BLEND_EQUATION_EXT, Dynamic::COLOR_WRITE_MASK_EXT]
                .iter()
                .any(|&one| fixed(&[one]))
        }
        Rule::DiscardRectangles => geometry && fixed(&[Dynamic::DISCARD_RECTANGLE_EXT]),
        Rule::DepthClampRange => {
            let control =
                chain::find::<vk::PipelineViewportDepthClampControlCreateInfoEXT>((*info.viewport_state).next);
            fixed(&[Dynamic::DEPTH_CLAMP_RANGE_EXT])
                && control.is_some_and(|control| control.depth_clamp_mode == vk::DepthClampModeEXT::USER_DEFINED_RANGE)
        }
        Rule::RenderingFormats => info.render_pass.raw() == 0 && outputs,
        _ => unreachable!("{rule:?} is not a pipeline rule"),
    }
}
