//! Procedural textures that tile, each with a full mip chain.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use wgpu::util::DeviceExt;

use crate::{faults::Fault, gpu::Gpu};

const SIDE: u32 = 256;
const MIP_LEVELS: u32 = SIDE.ilog2() + 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Tiles,
    Bricks,
    Marble,
}

impl Pattern {
    /// In declaration order, so `pattern as usize` indexes it.
    pub const ALL: [Self; 3] = [Self::Tiles, Self::Bricks, Self::Marble];

    pub fn upload(self, gpu: &Gpu) -> wgpu::TextureView {
        let (name, colour_at): (_, fn(Vec2) -> Vec3) = match self {
            Self::Tiles => ("tiles", tiles),
            Self::Bricks => ("bricks", bricks),
            Self::Marble => ("marble", marble),
        };
        let label = format!("{name} texture");
        let descriptor = wgpu::TextureDescriptor {
            label: Some(&label),
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: MIP_LEVELS,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        gpu.device
            .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &mip_chain(colour_at))
            .create_view(&wgpu::TextureViewDescriptor { label: Some(&format!("{label} view")), ..Default::default() })
    }
}

/// Averages in linear light, so that distant surfaces keep their brightness.
fn mip_chain(colour_at: fn(Vec2) -> Vec3) -> Vec<u8> {
    let mut side = SIDE as usize;
    let mut level = grid(side, |x, y| colour_at((vec2(x as f32, y as f32) + 0.5) / SIDE as f32));
    let mut bytes = Vec::new();
    while side > 0 {
        bytes.extend(level.iter().flat_map(|colour| [srgb(colour.x), srgb(colour.y), srgb(colour.z), u8::MAX]));
        level = grid(side / 2, |x, y| {
            let corner = 2 * (y * side + x);
            (level[corner] + level[corner + 1] + level[corner + side] + level[corner + side + 1]) / 4.0
        });
        side /= 2;
    }
    bytes
}

fn grid(side: usize, colour_at: impl Fn(usize, usize) -> Vec3) -> Vec<Vec3> {
    (0..side * side).map(|index| colour_at(index % side, index / side)).collect()
}

fn srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}

fn tiles(uv: Vec2) -> Vec3 {
    let position = 4.0 * uv;
    let (column, row) = (position.x as u32, position.y as u32);
    let is_grout = (position.fract() - 0.5).abs().max_element() > 0.48;
    let glaze = if (column + row).is_multiple_of(2) { vec3(0.72, 0.66, 0.58) } else { vec3(0.26, 0.31, 0.36) };
    if is_grout { Vec3::splat(0.12) } else { glaze * (0.75 + 0.15 * hash(column, row) + 0.15 * noise(uv, 32)) }
}

fn bricks(uv: Vec2) -> Vec3 {
    let row = (6.0 * uv.y) as u32;
    let position = vec2(2.0 * uv.x + 0.5 * (row % 2) as f32, 6.0 * uv.y);
    let is_mortar = position.x.fract() < 0.04 || position.y.fract() < 0.08;
    let shade = 0.6 + 0.25 * hash(position.x as u32 % 2, row) + 0.15 * noise(uv, 32);
    if is_mortar {
        Vec3::splat(0.3)
    } else {
        shade * Fault::Texels.choose(vec3(0.95, 0.8, 0.66), vec3(0.66, 0.8, 0.95))
    }
}

fn marble(uv: Vec2) -> Vec3 {
    let turbulence = noise(uv, 4) + 0.4 * noise(uv, 8) + 0.15 * noise(uv, 24);
    let distance_from_vein = (TAU * (uv.x + uv.y + 0.6 * turbulence)).sin().abs();
    vec3(0.5, 0.48, 0.5).lerp(vec3(0.95, 0.93, 0.9), distance_from_vein.powf(0.45))
}

/// Value noise that wraps after `cells` cells.
fn noise(uv: Vec2, cells: u32) -> f32 {
    let (x, y) = (uv.x * cells as f32, uv.y * cells as f32);
    let corner = |right, down| hash((x as u32 + right) % cells, (y as u32 + down) % cells);
    let ease = |from: f32, to: f32, t: f32| from + (to - from) * t * t * (3.0 - 2.0 * t);
    ease(ease(corner(0, 0), corner(1, 0), x.fract()), ease(corner(0, 1), corner(1, 1), x.fract()), y.fract())
}

fn hash(x: u32, y: u32) -> f32 {
    let mixed = (x + 1).wrapping_mul(0x9e37_79b1) ^ (y + 1).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65536.0
}
