//! Fetches every sample into the buffer.

use super::band::bands;
use super::{Kind, Samples, Scratch};
use crate::{Answer, Gpu};
use framelens_vulkan_api::{check, vk};
use std::ptr::null;

/// As in `shaders/save.comp`.
const GROUP_SIDE: u32 = 8;

pub unsafe fn record(
    samples: &Samples,
    kind: Kind,
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    scratch: &mut Scratch,
) -> Answer<()> {
    const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
    let shader: &[u8] = match kind {
        _ if is_lavapipe_24_bit_depth(samples, gpu) => include_bytes!("shaders/save_lavapipe_depth.spv"),
        Kind::Float => include_bytes!("shaders/save_float.spv"),
        Kind::Uint => include_bytes!("shaders/save_uint.spv"),
        Kind::Sint => include_bytes!("shaders/save_sint.spv"),
    };
    let stage = scratch.stage(gpu, vk::ShaderStageFlags::COMPUTE, shader)?;
    let info = vk::ComputePipelineCreateInfo { stage, layout: scratch.layout, ..Default::default() };
    check(gpu.vk.create_compute_pipelines(gpu.device, Default::default(), 1, &info, null(), &mut scratch.pipeline))?;
    let views = scratch.views(gpu, samples, samples.aspect, vk::ImageUsageFlags::SAMPLED)?;
    let bands = bands(samples, gpu, buffer);
    let sets = scratch.sets(gpu, &bands, &views)?;

    gpu.vk.cmd_bind_pipeline(commands, COMPUTE, scratch.pipeline);
    for (band, set) in bands.iter().zip(&sets) {
        gpu.vk.cmd_bind_descriptor_sets(commands, COMPUTE, scratch.layout, 0, 1, set, 0, null());
        band.constants.push(gpu, commands, scratch.layout);
        let [across, down] = [band.constants.width, band.constants.rows].map(|size| size.div_ceil(GROUP_SIDE));
        gpu.vk.cmd_dispatch(commands, across, down, 1);
    }
    Ok(())
}

/// See `exact_depth` in the shader.
fn is_lavapipe_24_bit_depth(samples: &Samples, gpu: &Gpu) -> bool {
    samples.aspect == vk::ImageAspectFlags::DEPTH
        && matches!(samples.image.format, vk::Format::D24_UNORM_S8_UINT | vk::Format::X8_D24_UNORM_PACK32)
        && gpu.physical.properties.device_name.to_string().starts_with("llvmpipe")
}
