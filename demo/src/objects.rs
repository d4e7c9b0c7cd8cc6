//! The scene's objects on the GPU: one draw, and one pair of uniform buffers, for each.

use bytemuck::{Pod, Zeroable};
use glam::Mat4;
use wgpu::{BindingResource, ShaderStages};

use crate::{
    bindings::{self, Binding},
    faults::Fault,
    gpu::Gpu,
    mesh::{Mesh, Shape},
    patterns::Pattern,
    scene::{Group, Material, Object},
};

const PLACEMENT_SLOT: u32 = 1;
const MATERIAL_SLOT: u32 = 2;

/// Matches `Placement` in placement.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Placement {
    world_from_model: Mat4,
    normal_matrix: Mat4,
}

struct Drawable {
    name: String,
    group: Group,
    mesh: Mesh,
    placement: wgpu::Buffer,
    placement_bindings: wgpu::BindGroup,
    // Apart from the placement, so that a wrong material reaches one draw and not its shadow draw too.
    material: wgpu::Buffer,
    material_bindings: wgpu::BindGroup,
}

pub struct Objects {
    pub placement_layout: wgpu::BindGroupLayout,
    pub material_layout: wgpu::BindGroupLayout,
    drawables: Vec<Drawable>,
}

impl Objects {
    pub fn new(gpu: &Gpu, objects: &[Object]) -> Self {
        let device = &gpu.device;
        let placement_layout = bindings::layout(device, "placement", ShaderStages::VERTEX, &[Binding::Uniforms]);
        let material_kinds = [Binding::Uniforms, Binding::Texture, Binding::Sampler];
        let material_layout = bindings::layout(device, "material", ShaderStages::FRAGMENT, &material_kinds);
        let meshes = Shape::ALL.map(|shape| Mesh::new(device, shape));
        let textures = Pattern::ALL.map(|pattern| pattern.upload(gpu));
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("trilinear repeat sampler"),
            address_mode_u: Fault::Sampler.choose(wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge),
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });

        let drawable = |object: &Object| {
            let placement_name = format!("{} placement", object.name);
            let placement = bindings::uniform_buffer::<Placement>(device, &placement_name);
            let placement_resources = [placement.as_entire_binding()];
            let material_name = format!("{} material", object.name);
            let material = bindings::uniform_buffer::<Material>(device, &material_name);
            let material_resources = [
                material.as_entire_binding(),
                BindingResource::TextureView(&textures[object.pattern as usize]),
                BindingResource::Sampler(&sampler),
            ];
            Drawable {
                name: object.name.clone(),
                group: object.group,
                mesh: meshes[object.shape as usize].clone(),
                placement_bindings: bindings::group(device, &placement_name, &placement_layout, placement_resources),
                placement,
                material_bindings: bindings::group(device, &material_name, &material_layout, material_resources),
                material,
            }
        };
        let drawables = objects.iter().map(drawable).collect();
        Self { placement_layout, material_layout, drawables }
    }

    /// `objects` must be in the order that `new` saw.
    pub fn upload(&self, queue: &wgpu::Queue, objects: &[Object]) {
        for (drawable, Object { world_from_model, material, .. }) in self.drawables.iter().zip(objects) {
            let normal_matrix = world_from_model.inverse().transpose();
            let placement = Placement { world_from_model: *world_from_model, normal_matrix };
            queue.write_buffer(&drawable.placement, 0, bytemuck::bytes_of(&placement));
            queue.write_buffer(&drawable.material, 0, bytemuck::bytes_of(material));
        }
    }

    pub fn draw_shaded(&self, pass: &mut wgpu::RenderPass, group: Group) {
        let mut drawables = self.of(group);
        drawables.retain(|drawable| !(Fault::MissingDraw.is_planted() && drawable.name == "pillar 3"));
        if Fault::ExtraDraw.is_planted() && group == Group::Glass {
            drawables.insert(1, drawables[1]);
        }
        if Fault::Order.is_planted() && group == Group::Glass {
            drawables.reverse();
        }
        Self::draw(pass, group, drawables, |pass, drawable| {
            pass.set_bind_group(MATERIAL_SLOT, &drawable.material_bindings, &[])
        });
    }

    pub fn draw_depth_only(&self, pass: &mut wgpu::RenderPass, group: Group) {
        Self::draw(pass, group, self.of(group), |_, _| {});
    }

    fn of(&self, group: Group) -> Vec<&Drawable> {
        self.drawables.iter().filter(|drawable| drawable.group == group).collect()
    }

    fn draw(
        pass: &mut wgpu::RenderPass,
        group: Group,
        drawables: Vec<&Drawable>,
        bind_more: impl Fn(&mut wgpu::RenderPass, &Drawable),
    ) {
        pass.push_debug_group(group.label());
        for drawable in drawables {
            pass.push_debug_group(&drawable.name);
            pass.set_bind_group(PLACEMENT_SLOT, &drawable.placement_bindings, &[]);
            bind_more(pass, drawable);
            drawable.mesh.draw(pass);
            pass.pop_debug_group();
        }
        pass.pop_debug_group();
    }
}
