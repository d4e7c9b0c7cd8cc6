@fragment
fn fragment(point: ScreenPoint) -> @location(0) vec4f {
    let far = frame.world_from_clip * vec4f(2.0 * point.uv.x - 1.0, 1.0 - 2.0 * point.uv.y, 1.0, 1.0);
    return vec4f(sky_colour(normalize(far.xyz / far.w - frame.camera_position)), 1.0);
}
