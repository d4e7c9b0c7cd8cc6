@group(0) @binding(0) var bilinear: sampler;
@group(0) @binding(1) var scene: texture_2d<f32>;

const THRESHOLD = 1.2;

@fragment
fn fragment(point: ScreenPoint) -> @location(0) vec4f {
    let colour = textureSample(scene, bilinear, point.uv).rgb;
    let peak = max(max(colour.r, colour.g), max(colour.b, THRESHOLD));
    // Scaling all channels alike keeps the hue.
    return vec4f(colour * (1.0 - THRESHOLD / peak), 1.0);
}
