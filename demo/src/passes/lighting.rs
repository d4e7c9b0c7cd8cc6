//! Draws the lit scene into the HDR target: opaque objects, the sky, then whatever blends.

use wgpu::BindingResource;

use super::embers::Embers;
use crate::{
    bindings::{self, Binding},
    faults::Fault,
    frame::FrameUniforms,
    mesh,
    objects::Objects,
    pipeline::{self, RenderPipeline, shader},
    scene::Group,
    targets::{self, HDR_FORMAT, Targets},
};

const SHADOW_SLOT: u32 = 3;

pub struct Lighting {
    opaque: wgpu::RenderPipeline,
    glass: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
    shadow_bindings: wgpu::BindGroup,
}

impl Lighting {
    pub fn new(device: &wgpu::Device, frame: &FrameUniforms, objects: &Objects, targets: &Targets) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("shadow comparison sampler"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let kinds = [Binding::DepthTexture, Binding::ComparisonSampler];
        let shadow_layout = bindings::layout(device, "shadow map", wgpu::ShaderStages::FRAGMENT, &kinds);
        let resources = [BindingResource::TextureView(&targets.shadow_map), BindingResource::Sampler(&sampler)];
        let shadow_bindings = bindings::group(device, "shadow map", &shadow_layout, resources);

        let shader = shader!(device, "surface", ["frame.wgsl", "placement.wgsl", "atmosphere.wgsl", "surface.wgsl"]);
        let bind_groups = [&frame.layout, &objects.placement_layout, &objects.material_layout, &shadow_layout];
        let surface = |name, depth, target| RenderPipeline {
            name,
            shader: &shader,
            bind_groups: &bind_groups,
            vertices: Some(mesh::VERTEX_LAYOUT),
            cull: Some(wgpu::Face::Back),
            depth: Some(depth),
            target: Some(target),
        };
        let sky = RenderPipeline {
            name: "sky",
            shader: &shader!(device, "sky", ["frame.wgsl", "fullscreen.wgsl", "atmosphere.wgsl", "sky.wgsl"]),
            bind_groups: &[&frame.layout],
            vertices: None,
            cull: None,
            depth: Some(pipeline::depth_test()),
            target: Some(HDR_FORMAT.into()),
        };
        let blend = Fault::Blend.choose(wgpu::BlendState::ALPHA_BLENDING, pipeline::ADDITIVE);
        let alpha_blended = pipeline::blended(HDR_FORMAT, blend);
        Self {
            opaque: surface("opaque", pipeline::depth_test_and_write(), HDR_FORMAT.into()).create(device),
            glass: surface("glass", pipeline::depth_test(), alpha_blended).create(device),
            sky: sky.create(device),
            shadow_bindings,
        }
    }

    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameUniforms,
        objects: &Objects,
        embers: &Embers,
        targets: &Targets,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("lighting"),
            color_attachments: &[Some(targets::colour_attachment(
                &targets.hdr,
                wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            ))],
            depth_stencil_attachment: Some(targets::cleared_depth_attachment(&targets.depth)),
            ..Default::default()
        });
        pass.set_bind_group(0, &frame.bind_group, &[]);
        pass.set_bind_group(SHADOW_SLOT, &self.shadow_bindings, &[]);

        pass.push_debug_group("opaque");
        pass.set_pipeline(&self.opaque);
        for group in Group::OPAQUE {
            objects.draw_shaded(&mut pass, group);
        }
        pass.pop_debug_group();

        // After the opaque objects, so that the depth test spares the pixels they cover.
        pass.push_debug_group("sky");
        pass.set_pipeline(&self.sky);
        pass.draw(0..3, 0..1);
        pass.pop_debug_group();

        pass.push_debug_group("transparent");
        embers.draw(&mut pass);
        pass.set_pipeline(&self.glass);
        objects.draw_shaded(&mut pass, Group::Glass);
        pass.pop_debug_group();
    }
}
