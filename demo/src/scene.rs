//! What each frame shows. Everything here is a function of the frame number, counted from 1.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, vec3};

use crate::{faults::Fault, mesh::Shape, patterns::Pattern};

pub const GOLDEN_RING: &str = "golden ring";
pub const CAMERA_TARGET: Vec3 = vec3(0.0, 1.55, 0.0);
pub const LANTERN_POSITION: Vec3 = vec3(0.0, 2.15, 0.0);
pub const TOWARDS_SUN: Vec3 = vec3(-0.8, 0.52, 0.3);

const FRAMES_PER_SECOND: f32 = 60.0;
const PILLAR_COUNT: u32 = 6;

/// Objects of one group are drawn together, inside one debug group.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Ground,
    Colonnade,
    Sculpture,
    Glass,
}

impl Group {
    pub const OPAQUE: [Self; 3] = [Self::Ground, Self::Colonnade, Self::Sculpture];
    /// The ground has nothing below it to shade.
    pub const SHADOW_CASTERS: [Self; 2] = [Self::Colonnade, Self::Sculpture];

    pub fn label(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Colonnade => "colonnade",
            Self::Sculpture => "sculpture",
            Self::Glass => "glass",
        }
    }
}

/// Matches `Material` in surface.wgsl.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Material {
    pub tint: Vec3,
    pub opacity: f32,
    pub emission: Vec3,
    pub gloss: f32,
}

impl Material {
    fn solid(tint: Vec3, gloss: f32) -> Self {
        Self { tint, opacity: 1.0, emission: Vec3::ZERO, gloss }
    }
}

#[derive(PartialEq)]
pub struct Object {
    pub name: String,
    pub group: Group,
    pub shape: Shape,
    pub pattern: Pattern,
    pub material: Material,
    pub world_from_model: Mat4,
}

pub fn seconds(frame_number: u32) -> f32 {
    frame_number as f32 / FRAMES_PER_SECOND
}

/// The camera sways but stays in front, so the glass panes never need sorting again.
pub fn camera_position(frame_number: u32) -> Vec3 {
    on_circle(0.3 * (0.4 * seconds(frame_number)).sin(), 8.6, 2.9)
}

/// Every frame has the same objects in the same order.
pub fn objects(frame_number: u32) -> Vec<Object> {
    let mut objects = vec![Object {
        name: "floor".into(),
        group: Group::Ground,
        shape: Shape::Floor,
        pattern: Pattern::Tiles,
        material: Material::solid(vec3(0.62, 0.56, 0.52), 0.25),
        world_from_model: Mat4::IDENTITY,
    }];
    objects.extend((0..PILLAR_COUNT).flat_map(pillar));
    objects.extend(sculpture(seconds(frame_number)));
    objects.extend(glass_panes());
    for object in &mut objects {
        match object.name.as_str() {
            "jade moon" if Fault::Uniform.is_planted() => object.material.gloss = 0.0,
            "coral moon" if Fault::Nan.is_planted() => object.material.emission.x = f32::NAN,
            "upper step" if Fault::Texture.is_planted() => object.pattern = Pattern::Bricks,
            _ => {}
        }
    }
    objects
}

fn pillar(index: u32) -> [Object; 2] {
    let angle = TAU * (0.235 + 0.53 * index as f32 / (PILLAR_COUNT - 1) as f32);
    let part = |name, shape, pattern, scale, height| Object {
        name: format!("{name} {}", index + 1),
        group: Group::Colonnade,
        shape,
        pattern,
        material: Material::solid(vec3(0.85, 0.74, 0.62), 0.05),
        world_from_model: place(scale, Quat::from_rotation_y(angle), on_circle(angle, 4.6, height)),
    };
    [
        part("pillar", Shape::Cylinder, Pattern::Bricks, vec3(0.66, 3.4, 0.66), 1.7),
        part("capital", Shape::Cube, Pattern::Marble, vec3(0.95, 0.24, 0.95), 3.52),
    ]
}

fn sculpture(seconds: f32) -> [Object; 7] {
    let part = |name: &str, shape, pattern, material, world_from_model| Object {
        name: name.into(),
        group: Group::Sculpture,
        shape,
        pattern,
        material,
        world_from_model,
    };
    let step = |name, width, height| {
        let placement = place(vec3(width, 0.3, width), Quat::IDENTITY, Vec3::Y * height);
        part(name, Shape::Cylinder, Pattern::Marble, Material::solid(vec3(0.7, 0.7, 0.75), 0.3), placement)
    };
    let moon = |name, tint, phase: f32| {
        let angle = TAU * phase + 0.8 * seconds;
        let position = on_circle(angle, 2.1, 1.5 + 0.3 * (2.0 * angle).sin());
        let placement = place(Vec3::splat(0.66), Quat::from_rotation_y(2.0 * angle), position);
        part(name, Shape::Sphere, Pattern::Marble, Material::solid(tint, 0.7), placement)
    };
    let gold = Material::solid(vec3(1.0, 0.6, 0.13), 0.9);
    let ring_turn = Quat::from_rotation_y(0.9 * seconds - 0.9) * Quat::from_rotation_x(1.15);
    let flame = Material { emission: vec3(9.0, 4.2, 1.3), ..Material::solid(Vec3::ZERO, 0.0) };
    let lantern = place(Vec3::splat(0.7), Quat::IDENTITY, LANTERN_POSITION);
    [
        step("lower step", 3.2, 0.15),
        step("upper step", 2.2, 0.45),
        part(GOLDEN_RING, Shape::Torus, Pattern::Marble, gold, place(Vec3::splat(1.1), ring_turn, LANTERN_POSITION)),
        part("lantern", Shape::Sphere, Pattern::Marble, flame, lantern),
        moon("jade moon", vec3(0.08, 0.6, 0.35), 0.13),
        moon("coral moon", vec3(0.9, 0.14, 0.08), 0.46),
        moon("lapis moon", vec3(0.08, 0.22, 0.9), 0.79),
    ]
}

/// Back to front, as blending needs.
fn glass_panes() -> [Object; 3] {
    let pane = |name: &str, tint: Vec3, turn, position| Object {
        name: name.into(),
        group: Group::Glass,
        shape: Shape::Cube,
        pattern: Pattern::Marble,
        material: Material { tint, opacity: 0.42, emission: 0.2 * tint, gloss: 0.9 },
        world_from_model: place(vec3(1.15, 1.6, 0.06), Quat::from_rotation_y(turn), position),
    };
    [
        pane("amber pane", vec3(1.0, 0.45, 0.05), -0.5, vec3(3.3, 0.8, 1.3)),
        pane("blue pane", vec3(0.1, 0.35, 1.0), 0.5, vec3(-2.9, 0.8, 1.5)),
        pane("teal pane", vec3(0.05, 0.9, 0.7), 0.3, vec3(-2.0, 0.8, 2.3)),
    ]
}

fn place(scale: Vec3, rotation: Quat, position: Vec3) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale, rotation, position)
}

fn on_circle(angle: f32, radius: f32, height: f32) -> Vec3 {
    vec3(radius * angle.sin(), height, radius * angle.cos())
}
