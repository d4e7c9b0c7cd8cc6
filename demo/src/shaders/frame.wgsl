// Matches `Values` in frame.rs.
struct Frame {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    shadow_from_world: mat4x4f,
    camera_right: vec3f,
    camera_up: vec3f,
    towards_sun: vec3f,
    lantern_position: vec3f,
    camera_position: vec3f,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
