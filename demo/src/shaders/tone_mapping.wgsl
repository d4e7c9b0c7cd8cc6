@group(0) @binding(0) var bilinear: sampler;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var bloom: texture_2d<f32>;

const BLOOM_STRENGTH = 0.25;
const VIGNETTE_STRENGTH = 0.8;

// Narkowicz's fit of the ACES curve.
fn filmic(colour: vec3f) -> vec3f {
    return saturate(colour * (2.51 * colour + 0.03) / (colour * (2.43 * colour + 0.59) + 0.14));
}

fn encode_srgb(colour: vec3f) -> vec3f {
    return select(1.055 * pow(colour, vec3f(1.0 / 2.4)) - 0.055, 12.92 * colour, colour <= vec3f(0.0031308));
}

@fragment
fn fragment(point: ScreenPoint) -> @location(0) vec4f {
    let glow = BLOOM_STRENGTH * textureSample(bloom, bilinear, point.uv).rgb;
    let light = textureLoad(scene, vec2u(point.position.xy), 0).rgb + glow;
    let from_centre = point.uv - 0.5;
    let vignette = 1.0 - VIGNETTE_STRENGTH * dot(from_centre, from_centre);
    return vec4f(encode_srgb(filmic(EXPOSURE * vignette * light)), 1.0);
}
