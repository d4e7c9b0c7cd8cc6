struct ScreenPoint {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle covers the screen. It lies on the far plane, so that the sky stays behind everything.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> ScreenPoint {
    let uv = vec2f(f32((index << 1u) & 2u), f32(index & 2u));
    return ScreenPoint(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 1.0, 1.0), uv);
}
