//! Draws the shadow map: depth as seen from the sun.

use crate::{
    faults::Fault,
    frame::FrameUniforms,
    mesh,
    objects::Objects,
    pipeline::{self, RenderPipeline, shader},
    scene::Group,
    targets::{self, Targets},
};

pub struct Shadows {
    pipeline: wgpu::RenderPipeline,
}

impl Shadows {
    pub fn new(device: &wgpu::Device, frame: &FrameUniforms, objects: &Objects) -> Self {
        // Without a bias, lit surfaces shade themselves in stripes.
        let bias = wgpu::DepthBiasState { constant: 2, slope_scale: 2.5, clamp: 0.0 };
        let pipeline = RenderPipeline {
            name: "shadow",
            shader: &shader!(device, "shadow", ["frame.wgsl", "placement.wgsl", "shadow.wgsl"]),
            bind_groups: &[&frame.layout, &objects.placement_layout],
            vertices: Some(wgpu::VertexBufferLayout {
                attributes: &mesh::VERTEX_LAYOUT.attributes[..1],
                ..mesh::VERTEX_LAYOUT
            }),
            cull: Some(Fault::Culling.choose(wgpu::Face::Back, wgpu::Face::Front)),
            depth: Some(wgpu::DepthStencilState { bias, ..pipeline::depth_test_and_write() }),
            target: None,
        };
        Self { pipeline: pipeline.create(device) }
    }

    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameUniforms,
        objects: &Objects,
        targets: &Targets,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(targets::cleared_depth_attachment(&targets.shadow_map)),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &frame.bind_group, &[]);
        for group in Group::SHADOW_CASTERS {
            objects.draw_depth_only(&mut pass, group);
        }
    }
}
