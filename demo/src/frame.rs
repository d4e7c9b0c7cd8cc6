//! The uniforms that all draws of a frame share: camera, lights and time.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::{
    bindings::{self, Binding},
    options::Size,
    scene,
};

/// Matches `Frame` in frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Values {
    clip_from_world: Mat4,
    world_from_clip: Mat4,
    shadow_from_world: Mat4,
    camera_right: Vec4,
    camera_up: Vec4,
    towards_sun: Vec4,
    lantern_position: Vec4,
    camera_position: Vec3,
    seconds: f32,
}

pub struct FrameUniforms {
    pub layout: wgpu::BindGroupLayout,
    pub bind_group: wgpu::BindGroup,
    buffer: wgpu::Buffer,
    aspect_ratio: f32,
}

impl FrameUniforms {
    pub fn new(device: &wgpu::Device, size: Size) -> Self {
        let buffer = bindings::uniform_buffer::<Values>(device, "frame uniforms");
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let layout = bindings::layout(device, "frame", stages, &[Binding::Uniforms]);
        let bind_group = bindings::group(device, "frame", &layout, [buffer.as_entire_binding()]);
        Self { layout, bind_group, buffer, aspect_ratio: size.width as f32 / size.height as f32 }
    }

    pub fn upload(&self, queue: &wgpu::Queue, frame_number: u32) {
        let camera_position = scene::camera_position(frame_number);
        let view = Mat4::look_at_rh(camera_position, scene::CAMERA_TARGET, Vec3::Y);
        let clip_from_world = Mat4::perspective_rh(0.72, self.aspect_ratio, 0.5, 150.0) * view;
        let towards_sun = scene::TOWARDS_SUN.normalize();
        // Just large enough for the colonnade and its long shadows.
        let sun_projection = Mat4::orthographic_rh(-6.0, 6.0, -4.0, 7.0, 1.0, 30.0);
        let values = Values {
            clip_from_world,
            world_from_clip: clip_from_world.inverse(),
            shadow_from_world: sun_projection * Mat4::look_at_rh(12.0 * towards_sun, Vec3::ZERO, Vec3::Y),
            camera_right: view.row(0).with_w(0.0),
            camera_up: view.row(1).with_w(0.0),
            towards_sun: towards_sun.extend(0.0),
            lantern_position: scene::LANTERN_POSITION.extend(1.0),
            camera_position,
            seconds: scene::seconds(frame_number),
        };
        queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&values));
    }
}
