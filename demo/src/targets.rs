//! The images that passes draw into and hand to each other.

use crate::options::Size;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Holds sRGB-encoded values. Tone mapping does the encoding, because antialiasing wants to read them encoded.
pub const DISPLAY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

const SHADOW_MAP_SIZE: Size = Size { width: 1024, height: 1024 };
const BLOOM_LEVELS: usize = 4;

pub struct Targets {
    pub shadow_map: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub hdr: wgpu::TextureView,
    /// From half size downwards.
    pub bloom: [wgpu::TextureView; BLOOM_LEVELS],
    pub tone_mapped: wgpu::TextureView,
    pub final_picture: wgpu::TextureView,
}

impl Targets {
    pub fn new(device: &wgpu::Device, size: Size) -> Self {
        let sampled = wgpu::TextureUsages::TEXTURE_BINDING;
        let bloom = std::array::from_fn(|level| {
            let divisor = 2 << level;
            let size = Size { width: size.width.div_ceil(divisor), height: size.height.div_ceil(divisor) };
            target(device, &format!("bloom level {level}"), size, HDR_FORMAT, sampled)
        });
        Self {
            shadow_map: target(device, "shadow map", SHADOW_MAP_SIZE, DEPTH_FORMAT, sampled),
            depth: target(device, "scene depth", size, DEPTH_FORMAT, wgpu::TextureUsages::empty()),
            hdr: target(device, "scene HDR colour", size, HDR_FORMAT, sampled),
            bloom,
            tone_mapped: target(device, "tone-mapped colour", size, DISPLAY_FORMAT, sampled),
            final_picture: target(
                device,
                "final picture",
                size,
                DISPLAY_FORMAT,
                sampled | wgpu::TextureUsages::COPY_SRC,
            ),
        }
    }
}

fn target(
    device: &wgpu::Device,
    label: &str,
    size: Size,
    format: wgpu::TextureFormat,
    other_usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | other_usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(&format!("{label} view")), ..Default::default() })
}

pub fn colour_attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

pub fn cleared_depth_attachment(view: &wgpu::TextureView) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store };
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(ops), stencil_ops: None }
}
