// Matches `Material` in scene.rs.
struct Material {
    tint: vec3f,
    opacity: f32,
    emission: vec3f,
    gloss: f32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var pattern: texture_2d<f32>;
@group(2) @binding(2) var pattern_sampler: sampler;
@group(3) @binding(0) var shadow_map: texture_depth_2d;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

const SUN_COLOUR = vec3f(1.7, 1.15, 0.72);
const LANTERN_COLOUR = vec3f(3.6, 1.7, 0.55);
const AMBIENT_FROM_SKY = vec3f(0.13, 0.18, 0.34);
const AMBIENT_FROM_GROUND = vec3f(0.1, 0.075, 0.07);

struct SurfacePoint {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) shadow_position: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> SurfacePoint {
    let world = placement.world_from_model * vec4f(position, 1.0);
    let world_normal = normalize((placement.normal_matrix * vec4f(normal, 0.0)).xyz);
    // Looking the shadow up just off the surface hides the map's texels where light grazes.
    let shadow = frame.shadow_from_world * (world + vec4f(0.02 * world_normal, 0.0));
    let shadow_position = vec3f(shadow.xy * vec2f(0.5, -0.5) + 0.5, shadow.z);
    return SurfacePoint(frame.clip_from_world * world, world.xyz, world_normal, uv, shadow_position);
}

fn sun_visibility(position: vec3f) -> f32 {
    let visibility = textureSampleCompareLevel(shadow_map, shadow_sampler, position.xy, position.z);
    let is_outside_map = any(position != saturate(position));
    return select(visibility, 1.0, is_outside_map);
}

// Blinn-Phong: the share of one light that reaches the camera.
fn reflectance(albedo: vec3f, normal: vec3f, towards_light: vec3f, towards_camera: vec3f) -> vec3f {
    let alignment = max(dot(normal, normalize(towards_light + towards_camera)), 1e-4);
    let highlight = 3.0 * material.gloss * material.gloss * pow(alignment, 8.0 + 70.0 * material.gloss);
    return (albedo + highlight) * max(dot(normal, towards_light), 0.0);
}

@fragment
fn fragment(point: SurfacePoint) -> @location(0) vec4f {
    let albedo = material.tint * textureSample(pattern, pattern_sampler, point.uv).rgb;
    let normal = normalize(point.normal);
    let to_camera = frame.camera_position - point.position;
    let towards_camera = normalize(to_camera);
    let to_lantern = frame.lantern_position - point.position;

    let sunlight = SUN_COLOUR * sun_visibility(point.shadow_position);
    let lantern_light = LANTERN_COLOUR / (1.0 + dot(to_lantern, to_lantern));
    let grazing = 1.0 - saturate(dot(normal, towards_camera));

    var colour = material.emission + albedo * mix(AMBIENT_FROM_GROUND, AMBIENT_FROM_SKY, 0.5 + 0.5 * normal.y);
    colour += sunlight * reflectance(albedo, normal, frame.towards_sun, towards_camera);
    colour += lantern_light * reflectance(albedo, normal, normalize(to_lantern), towards_camera);
    colour += material.gloss * grazing * grazing * grazing * sky_colour(reflect(-towards_camera, normal));

    let fog = 1.0 - exp(-0.0009 * dot(to_camera, to_camera));
    return vec4f(mix(colour, sky_colour(-towards_camera), fog), material.opacity);
}
