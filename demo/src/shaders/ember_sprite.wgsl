struct SpritePoint {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) centre: vec3f,
    @location(1) radius: f32,
    @location(2) colour: vec3f,
) -> SpritePoint {
    // Corners 0 1 2 and 1 2 3 make the two triangles of a square.
    let corner = index % 3u + index / 3u;
    let offset = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u)) - 1.0;
    let world = centre + radius * (offset.x * frame.camera_right + offset.y * frame.camera_up);
    return SpritePoint(frame.clip_from_world * vec4f(world, 1.0), offset, colour);
}

@fragment
fn fragment(point: SpritePoint) -> @location(0) vec4f {
    let falloff = saturate(1.0 - dot(point.offset, point.offset));
    return vec4f(point.colour * falloff * falloff, 0.0);
}
