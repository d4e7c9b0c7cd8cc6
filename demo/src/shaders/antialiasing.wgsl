@group(0) @binding(0) var bilinear: sampler;
@group(0) @binding(1) var source: texture_2d<f32>;

const LEAST_CONTRAST = 0.06;

fn colour_at(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv, 0.0).rgb;
}

fn luma_at(uv: vec2f) -> f32 {
    return dot(colour_at(uv), vec3f(0.299, 0.587, 0.114));
}

// In the manner of FXAA: find an edge from the luma at the pixel's corners, and blur along it, never across it.
@fragment
fn fragment(point: ScreenPoint) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    let falling = luma_at(point.uv + 0.5 * texel) - luma_at(point.uv - 0.5 * texel);
    let rising = luma_at(point.uv + vec2f(0.5, -0.5) * texel) - luma_at(point.uv + vec2f(-0.5, 0.5) * texel);
    let edge = vec2f(rising - falling, rising + falling);
    if length(edge) < LEAST_CONTRAST {
        return textureLoad(source, vec2u(point.position.xy), 0);
    }
    let reach = 0.7 * texel * normalize(edge);
    return vec4f((colour_at(point.uv - reach) + colour_at(point.uv + reach)) / 2.0, 1.0);
}
