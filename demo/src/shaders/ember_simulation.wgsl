// Matches `INSTANCE_LAYOUT` in embers.rs.
struct Ember {
    position: vec3f,
    radius: f32,
    colour: vec3f,
}

@group(1) @binding(0) var<storage, read_write> embers: array<Ember>;

const TAU = 6.2831853;

// Integer arithmetic, so that every driver gets the same numbers.
fn random(seed: u32) -> f32 {
    var bits = (seed + 1u) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0x2c1b3c6du;
    return f32(bits >> 16u) / 65536.0;
}

// Each path is a formula of time. Nothing carries over, so a frame does not depend on the frames before it.
@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&embers) {
        return;
    }
    let seed = 4u * id.x;
    let age = fract(random(seed) + frame.seconds * mix(0.12, 0.3, random(seed + 1u)));
    let angle = TAU * random(seed + 2u) + 4.0 * age;
    let spread = 0.4 + age * mix(0.3, 2.6, random(seed + 3u));
    let position = vec3f(spread * sin(angle), 0.6 + 4.0 * age, spread * cos(angle));
    let brightness = smoothstep(0.0, 0.1, age) * (1.0 - age);
    let colour = brightness * mix(vec3f(6.0, 3.2, 0.9), vec3f(6.0, 1.0, 0.2), age);
    embers[id.x] = Ember(position, mix(0.045, 0.025, age), colour);
}
