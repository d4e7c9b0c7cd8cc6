//! Labelled shader modules and pipelines.

/// WGSL has no includes, so a module is the named files of `shaders/` joined together.
macro_rules! shader {
    ($device:expr, $name:literal, [$($file:literal),+]) => {
        $device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(concat!($name, " shader")),
            source: wgpu::ShaderSource::Wgsl(
                concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/shaders/", $file)), "\n"),+).into(),
            ),
        })
    };
}
pub(crate) use shader;

pub const ADDITIVE: wgpu::BlendState = {
    use wgpu::{BlendComponent, BlendFactor, BlendOperation::Add};
    wgpu::BlendState {
        color: BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation: Add },
        alpha: BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::One, operation: Add },
    }
};

/// A pipeline that draws triangle lists. Its shader's entry points are `vertex` and, with a target, `fragment`.
pub struct RenderPipeline<'a> {
    pub name: &'a str,
    pub shader: &'a wgpu::ShaderModule,
    pub bind_groups: &'a [&'a wgpu::BindGroupLayout],
    pub vertices: Option<wgpu::VertexBufferLayout<'a>>,
    pub cull: Option<wgpu::Face>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub target: Option<wgpu::ColorTargetState>,
}

impl RenderPipeline<'_> {
    pub fn create(self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{} pipeline", self.name)),
            layout: Some(&layout(device, self.name, self.bind_groups)),
            vertex: wgpu::VertexState {
                module: self.shader,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: if self.vertices.is_some() { std::slice::from_ref(&self.vertices) } else { &[] },
            },
            primitive: wgpu::PrimitiveState { cull_mode: self.cull, ..Default::default() },
            depth_stencil: self.depth,
            multisample: Default::default(),
            fragment: self.target.is_some().then(|| wgpu::FragmentState {
                module: self.shader,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: std::slice::from_ref(&self.target),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub fn layout(device: &wgpu::Device, name: &str, bind_groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(&format!("{name} pipeline layout")),
        bind_group_layouts: &bind_groups.iter().copied().map(Some).collect::<Vec<_>>(),
        immediate_size: 0,
    })
}

pub fn blended(format: wgpu::TextureFormat, blend: wgpu::BlendState) -> wgpu::ColorTargetState {
    wgpu::ColorTargetState { blend: Some(blend), ..format.into() }
}

pub fn depth_test() -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: crate::targets::DEPTH_FORMAT,
        depth_write_enabled: Some(false),
        depth_compare: Some(wgpu::CompareFunction::LessEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub fn depth_test_and_write() -> wgpu::DepthStencilState {
    wgpu::DepthStencilState { depth_write_enabled: Some(true), ..depth_test() }
}
