@vertex
fn vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return frame.shadow_from_world * (placement.world_from_model * vec4f(position, 1.0));
}
