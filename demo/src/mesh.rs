//! Procedural meshes. Each is made of patches: grids over the unit square, bent into shape.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2, vec3};
use wgpu::util::DeviceExt;

use crate::faults::Fault;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Floor,
    Cube,
    Cylinder,
    Sphere,
    Torus,
}

impl Shape {
    /// In declaration order, so `shape as usize` indexes it.
    pub const ALL: [Self; 5] = [Self::Floor, Self::Cube, Self::Cylinder, Self::Sphere, Self::Torus];
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

pub const VERTEX_LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
};

#[derive(Clone)]
pub struct Mesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
}

impl Mesh {
    pub fn new(device: &wgpu::Device, shape: Shape) -> Self {
        let (name, geometry) = match shape {
            Shape::Floor => ("floor", floor()),
            Shape::Cube => ("cube", cube()),
            Shape::Cylinder => ("cylinder", cylinder()),
            Shape::Sphere => ("sphere", sphere()),
            Shape::Torus => ("torus", torus()),
        };
        let buffer = |role, contents, usage| {
            let label = format!("{name} {role}");
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(&label), contents, usage })
        };
        Self {
            vertices: buffer("vertices", bytemuck::cast_slice(&geometry.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer("indices", bytemuck::cast_slice(&geometry.indices), wgpu::BufferUsages::INDEX),
            index_count: geometry.indices.len() as u32,
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..self.index_count, 0, 0..1);
    }
}

#[derive(Default)]
struct Geometry {
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

impl Geometry {
    /// The front is the side from which u runs right and v runs up.
    fn with_patch(mut self, columns: u16, rows: u16, vertex_at: impl Fn(f32, f32) -> Vertex) -> Self {
        for row in 0..=rows {
            for column in 0..=columns {
                if row < rows && column < columns {
                    let here = self.vertices.len() as u16;
                    let above = here + columns + 1;
                    self.indices.extend([here, here + 1, above + 1, here, above + 1, above]);
                }
                self.vertices.push(vertex_at(f32::from(column) / f32::from(columns), f32::from(row) / f32::from(rows)));
            }
        }
        self
    }
}

fn outwards(turns: f32) -> Vec3 {
    vec3((TAU * turns).sin(), 0.0, (TAU * turns).cos())
}

fn floor() -> Geometry {
    Geometry::default().with_patch(1, 1, |u, v| {
        let position = 160.0 * vec3(u - 0.5, 0.0, 0.5 - v);
        Vertex { position, normal: Vec3::Y, uv: vec2(position.x, position.z) / 4.0 }
    })
}

fn cube() -> Geometry {
    let normals = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    normals.into_iter().fold(Geometry::default(), |geometry, normal| {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
        let right = up.cross(normal);
        geometry.with_patch(1, 1, |u, v| Vertex {
            position: 0.5 * normal + (u - 0.5) * right + (v - 0.5) * up,
            normal,
            uv: vec2(u, v),
        })
    })
}

/// Open at the bottom, where it stands on something.
fn cylinder() -> Geometry {
    let wall = |u, v| Vertex {
        position: 0.5 * outwards(u) + (v - 0.5) * Vec3::Y,
        normal: outwards(u),
        uv: vec2(2.0 * u, 2.0 * v),
    };
    let lid = |u, v: f32| {
        let position = 0.5 * ((1.0 - v) * outwards(u) + Vec3::Y);
        Vertex { position, normal: Vec3::Y, uv: 2.0 * vec2(position.x, position.z) }
    };
    Geometry::default().with_patch(40, 1, wall).with_patch(40, 1, lid)
}

fn sphere() -> Geometry {
    Geometry::default().with_patch(28, 14, |u, v| {
        let normal = (PI * v).sin() * outwards(u) - (PI * v).cos() * Vec3::Y;
        Vertex { position: 0.5 * normal, normal, uv: vec2(u, v) }
    })
}

fn torus() -> Geometry {
    Geometry::default().with_patch(56, 16, |u, v| {
        let normal = (TAU * v).cos() * outwards(u) + (TAU * v).sin() * Vec3::Y;
        Vertex { position: outwards(u) + Fault::Vertices.choose(0.19, 0.3) * normal, normal, uv: vec2(3.0 * u, v) }
    })
}
