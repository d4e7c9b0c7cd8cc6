//! Draws every sample from the buffer.
//!
//! A shader cannot write stencil without an extension. So stencil is cleared, and a draw for each bit sets that bit
//! wherever the shader does not discard.

use super::band::{Band, bands};
use super::{Kind, Samples, Scratch};
use crate::{Answer, Gpu};
use framelens_vulkan_api::{Dispatch, check, vk};
use std::ptr::null;
use vk::ImageAspectFlags as Aspects;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

pub unsafe fn record(
    samples: &Samples,
    kind: Kind,
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    scratch: &mut Scratch,
) -> Answer<()> {
    scratch.pass = render_pass(samples, gpu)?;
    make_pipeline(samples, kind, gpu, scratch)?;
    make_framebuffers(samples, gpu, scratch)?;
    let bands = bands(samples, gpu, buffer);
    let sets = scratch.sets(gpu, &bands, &[])?;

    let mut work = bands.iter().zip(&sets).peekable();
    for (&framebuffer, layer) in scratch.framebuffers.iter().zip(0..) {
        let zero = vk::ClearValue { depth_stencil: Default::default() };
        let begin = vk::RenderPassBeginInfo {
            render_pass: scratch.pass,
            framebuffer,
            render_area: whole_area(samples),
            clear_value_count: 1,
            clear_values: &zero,
            ..Default::default()
        };
        gpu.vk.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
        gpu.vk.cmd_bind_pipeline(commands, GRAPHICS, scratch.pipeline);
        while let Some((band, set)) = work.next_if(|(band, _)| band.layer == layer) {
            gpu.vk.cmd_bind_descriptor_sets(commands, GRAPHICS, scratch.layout, 0, 1, set, 0, null());
            draw_band(samples, band, gpu, commands, scratch.layout);
        }
        gpu.vk.cmd_end_render_pass(commands);
    }
    Ok(())
}

unsafe fn draw_band(
    samples: &Samples,
    band: &Band,
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    layout: vk::PipelineLayout,
) {
    let mut constants = band.constants;
    for place in 0..if samples.aspect == Aspects::STENCIL { u8::BITS } else { 1 } {
        constants.bit = 1 << place;
        gpu.vk.cmd_set_stencil_write_mask(commands, vk::StencilFaceFlags::FRONT_AND_BACK, constants.bit);
        for chosen in 0..samples.count() {
            constants.chosen = chosen;
            constants.push(gpu, commands, layout);
            gpu.vk.cmd_draw(commands, 3, 1, 0, 0);
        }
    }
}

fn whole_area(samples: &Samples) -> vk::Rect2D {
    let vk::Extent3D { width, height, .. } = samples.image.extent;
    vk::Rect2D { offset: Default::default(), extent: vk::Extent2D { width, height } }
}

unsafe fn render_pass(samples: &Samples, gpu: &Gpu) -> Answer<vk::RenderPass> {
    use vk::AttachmentLoadOp as Load;
    let layout = vk::ImageLayout::GENERAL;
    let attachment = vk::AttachmentDescription {
        format: samples.image.format,
        samples: samples.image.samples,
        load_op: Load::LOAD,
        store_op: vk::AttachmentStoreOp::STORE,
        stencil_load_op: if samples.aspect == Aspects::STENCIL { Load::CLEAR } else { Load::LOAD },
        stencil_store_op: vk::AttachmentStoreOp::STORE,
        initial_layout: layout,
        final_layout: layout,
        ..Default::default()
    };
    let reference = vk::AttachmentReference { attachment: 0, layout };
    let mut subpass = vk::SubpassDescription { pipeline_bind_point: GRAPHICS, ..Default::default() };
    if samples.aspect == Aspects::COLOR {
        (subpass.color_attachment_count, subpass.color_attachments) = (1, &reference);
    } else {
        subpass.depth_stencil_attachment = &reference;
    }
    let info = vk::RenderPassCreateInfo {
        attachment_count: 1,
        attachments: &attachment,
        subpass_count: 1,
        subpasses: &subpass,
        ..Default::default()
    };
    gpu.make(Dispatch::create_render_pass, &info)
}

unsafe fn make_framebuffers(samples: &Samples, gpu: &Gpu, scratch: &mut Scratch) -> Answer<()> {
    let usage = match samples.aspect {
        Aspects::COLOR => vk::ImageUsageFlags::COLOR_ATTACHMENT,
        _ => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
    };
    for view in scratch.views(gpu, samples, samples.image.aspects(), usage)? {
        let info = vk::FramebufferCreateInfo {
            render_pass: scratch.pass,
            attachment_count: 1,
            attachments: &view,
            width: samples.image.extent.width,
            height: samples.image.extent.height,
            layers: 1,
            ..Default::default()
        };
        scratch.framebuffers.push(gpu.make(Dispatch::create_framebuffer, &info)?);
    }
    Ok(())
}

fn fragment_shader(aspect: Aspects, kind: Kind) -> &'static [u8] {
    match (aspect, kind) {
        (Aspects::DEPTH, _) => include_bytes!("shaders/restore_depth.spv"),
        (Aspects::STENCIL, _) => include_bytes!("shaders/restore_stencil.spv"),
        (_, Kind::Float) => include_bytes!("shaders/restore_float.spv"),
        (_, Kind::Uint) => include_bytes!("shaders/restore_uint.spv"),
        (_, Kind::Sint) => include_bytes!("shaders/restore_sint.spv"),
    }
}

/// Tests that always pass, and that write this aspect only.
fn depth_stencil_state(aspect: Aspects) -> vk::PipelineDepthStencilStateCreateInfo {
    let set_bits = vk::StencilOpState {
        pass_op: vk::StencilOp::REPLACE,
        compare_op: vk::CompareOp::ALWAYS,
        reference: u8::MAX.into(),
        ..Default::default()
    };
    vk::PipelineDepthStencilStateCreateInfo {
        depth_test_enable: (aspect == Aspects::DEPTH).into(),
        depth_write_enable: (aspect == Aspects::DEPTH).into(),
        depth_compare_op: vk::CompareOp::ALWAYS,
        stencil_test_enable: (aspect == Aspects::STENCIL).into(),
        front: set_bits,
        back: set_bits,
        ..Default::default()
    }
}

unsafe fn make_pipeline(samples: &Samples, kind: Kind, gpu: &Gpu, scratch: &mut Scratch) -> Answer<()> {
    let stages = [
        scratch.stage(gpu, vk::ShaderStageFlags::VERTEX, include_bytes!("shaders/whole_target.spv"))?,
        scratch.stage(gpu, vk::ShaderStageFlags::FRAGMENT, fragment_shader(samples.aspect, kind))?,
    ];
    let vk::Extent3D { width, height, .. } = samples.image.extent;
    let viewport = vk::Viewport { width: width as f32, height: height as f32, max_depth: 1.0, ..Default::default() };
    let blend = vk::PipelineColorBlendAttachmentState {
        color_write_mask: vk::ColorComponentFlags::all(),
        ..Default::default()
    };
    let dynamic = [vk::DynamicState::STENCIL_WRITE_MASK];
    let info = vk::GraphicsPipelineCreateInfo {
        stage_count: stages.len() as u32,
        stages: stages.as_ptr(),
        vertex_input_state: &Default::default(),
        input_assembly_state: &vk::PipelineInputAssemblyStateCreateInfo {
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            ..Default::default()
        },
        viewport_state: &vk::PipelineViewportStateCreateInfo {
            viewport_count: 1,
            viewports: &viewport,
            scissor_count: 1,
            scissors: &whole_area(samples),
            ..Default::default()
        },
        rasterization_state: &vk::PipelineRasterizationStateCreateInfo { line_width: 1.0, ..Default::default() },
        multisample_state: &vk::PipelineMultisampleStateCreateInfo {
            rasterization_samples: samples.image.samples,
            ..Default::default()
        },
        depth_stencil_state: &depth_stencil_state(samples.aspect),
        color_blend_state: &vk::PipelineColorBlendStateCreateInfo {
            attachment_count: (samples.aspect == Aspects::COLOR).into(),
            attachments: &blend,
            ..Default::default()
        },
        dynamic_state: &vk::PipelineDynamicStateCreateInfo {
            dynamic_state_count: dynamic.len() as u32,
            dynamic_states: dynamic.as_ptr(),
            ..Default::default()
        },
        layout: scratch.layout,
        render_pass: scratch.pass,
        ..Default::default()
    };
    check(gpu.vk.create_graphics_pipelines(gpu.device, Default::default(), 1, &info, null(), &mut scratch.pipeline))
        .map(drop)
}
