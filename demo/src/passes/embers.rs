//! Particles: a compute pass places them, and one instanced draw shows them.

use crate::{
    bindings::{self, Binding},
    faults::Fault,
    frame::FrameUniforms,
    pipeline::{self, RenderPipeline, shader},
    targets::HDR_FORMAT,
};

const EMBER_COUNT: u32 = 256;
/// Matches `@workgroup_size` in ember_simulation.wgsl.
const WORKGROUP_SIZE: u32 = 64;

/// Matches `Ember` in ember_simulation.wgsl.
const INSTANCE_LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 32,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Float32x3],
};

pub struct Embers {
    instances: wgpu::Buffer,
    simulation_bindings: wgpu::BindGroup,
    simulation: wgpu::ComputePipeline,
    sprites: wgpu::RenderPipeline,
}

impl Embers {
    pub fn new(device: &wgpu::Device, frame: &FrameUniforms) -> Self {
        let instances = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("ember instances"),
            size: u64::from(EMBER_COUNT) * INSTANCE_LAYOUT.array_stride,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::VERTEX,
            mapped_at_creation: false,
        });
        let layout = bindings::layout(device, "ember simulation", wgpu::ShaderStages::COMPUTE, &[Binding::Storage]);
        let simulation_bindings = bindings::group(device, "ember simulation", &layout, [instances.as_entire_binding()]);
        let simulation = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("ember simulation pipeline"),
            layout: Some(&pipeline::layout(device, "ember simulation", &[&frame.layout, &layout])),
            module: &shader!(device, "ember simulation", ["frame.wgsl", "ember_simulation.wgsl"]),
            entry_point: Some("simulate"),
            compilation_options: Default::default(),
            cache: None,
        });
        let compare = Fault::Depth.choose(wgpu::CompareFunction::LessEqual, wgpu::CompareFunction::Always);
        let sprites = RenderPipeline {
            name: "ember sprite",
            shader: &shader!(device, "ember sprite", ["frame.wgsl", "ember_sprite.wgsl"]),
            bind_groups: &[&frame.layout],
            vertices: Some(INSTANCE_LAYOUT),
            cull: None,
            depth: Some(wgpu::DepthStencilState { depth_compare: Some(compare), ..pipeline::depth_test() }),
            target: Some(pipeline::blended(HDR_FORMAT, pipeline::ADDITIVE)),
        };
        Self { instances, simulation_bindings, simulation, sprites: sprites.create(device) }
    }

    pub fn record_simulation(&self, encoder: &mut wgpu::CommandEncoder, frame: &FrameUniforms) {
        let descriptor = wgpu::ComputePassDescriptor { label: Some("ember simulation"), ..Default::default() };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.simulation);
        pass.set_bind_group(0, &frame.bind_group, &[]);
        pass.set_bind_group(1, &self.simulation_bindings, &[]);
        pass.dispatch_workgroups(EMBER_COUNT.div_ceil(WORKGROUP_SIZE) - Fault::Dispatch.choose(0, 1), 1, 1);
    }

    /// The frame uniforms must be bound.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.push_debug_group("embers");
        pass.set_pipeline(&self.sprites);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.draw(0..6, 0..EMBER_COUNT);
        pass.pop_debug_group();
    }
}
