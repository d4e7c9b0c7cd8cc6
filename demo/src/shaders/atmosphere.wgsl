// Also colours fog and reflections, so that the floor meets the sky without a seam.
fn sky_colour(direction: vec3f) -> vec3f {
    let height = max(direction.y, 0.0);
    let sunward = 0.5 + 0.5 * dot(direction, frame.towards_sun);
    let horizon = mix(vec3f(0.22, 0.15, 0.24), vec3f(1.5, 0.55, 0.2), sunward * sunward);
    return mix(vec3f(0.02, 0.05, 0.16), horizon, exp(-9.0 * height));
}
