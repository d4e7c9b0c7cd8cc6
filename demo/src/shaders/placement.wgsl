// Matches `Placement` in objects.rs.
struct Placement {
    world_from_model: mat4x4f,
    normal_matrix: mat4x4f,
}

@group(1) @binding(0) var<uniform> placement: Placement;
