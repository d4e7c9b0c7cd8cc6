@group(0) @binding(0) var bilinear: sampler;
@group(0) @binding(1) var source: texture_2d<f32>;

// Bilinear filtering lets four taps cover up to sixteen texels.
@fragment
fn fragment(point: ScreenPoint) -> @location(0) vec4f {
    let reach = 0.8 / vec2f(textureDimensions(source));
    let sum = textureSample(source, bilinear, point.uv + reach)
        + textureSample(source, bilinear, point.uv - reach)
        + textureSample(source, bilinear, point.uv + vec2f(reach.x, -reach.y))
        + textureSample(source, bilinear, point.uv + vec2f(-reach.x, reach.y));
    return sum / 4.0;
}
