@group(0) @binding(0) var nearest: sampler;
@group(0) @binding(1) var picture: texture_2d<f32>;

@fragment
fn fragment(point: ScreenPoint) -> @location(0) vec4f {
    return textureSample(picture, nearest, point.uv);
}
