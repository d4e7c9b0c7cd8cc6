//! A full-screen pass that reads some images and writes another.

use wgpu::BindingResource;

use crate::{
    bindings::{self, Binding},
    pipeline::RenderPipeline,
    targets,
};

/// The pipeline of a filter. Its shader has a sampler at binding 0, and its input images after that.
pub struct Filter<const INPUTS: usize> {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    load: wgpu::LoadOp<wgpu::Color>,
}

/// A filter with its inputs bound.
pub struct FilterPass {
    label: String,
    pipeline: wgpu::RenderPipeline,
    inputs: wgpu::BindGroup,
    load: wgpu::LoadOp<wgpu::Color>,
}

impl<const INPUTS: usize> Filter<INPUTS> {
    pub fn new(
        device: &wgpu::Device,
        name: &str,
        shader: &wgpu::ShaderModule,
        sampling: wgpu::FilterMode,
        target: wgpu::ColorTargetState,
    ) -> Self {
        let kinds = [&[Binding::Sampler][..], &[Binding::Texture; INPUTS]].concat();
        let layout = bindings::layout(device, name, wgpu::ShaderStages::FRAGMENT, &kinds);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(&format!("{name} sampler")),
            mag_filter: sampling,
            min_filter: sampling,
            ..Default::default()
        });
        // Only a filter that blends needs what the target held.
        let load = if target.blend.is_some() { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::BLACK) };
        let pipeline = RenderPipeline {
            name,
            shader,
            bind_groups: &[&layout],
            vertices: None,
            cull: None,
            depth: None,
            target: Some(target),
        };
        Self { pipeline: pipeline.create(device), layout, sampler, load }
    }

    pub fn reading(&self, device: &wgpu::Device, label: &str, images: [&wgpu::TextureView; INPUTS]) -> FilterPass {
        let resources =
            [BindingResource::Sampler(&self.sampler)].into_iter().chain(images.map(BindingResource::TextureView));
        let inputs = bindings::group(device, label, &self.layout, resources);
        FilterPass { label: label.into(), pipeline: self.pipeline.clone(), inputs, load: self.load }
    }
}

impl FilterPass {
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, output: &wgpu::TextureView) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&self.label),
            color_attachments: &[Some(targets::colour_attachment(output, self.load))],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.inputs, &[]);
        pass.draw(0..3, 0..1);
    }
}
