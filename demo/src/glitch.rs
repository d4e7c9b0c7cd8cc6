//! The glitch: for two frames, one draw gets the wrong tint in its material uniforms.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::scene::{GOLDEN_RING, Object};

const FRAMES: RangeInclusive<u32> = 40..=41;
const WRONG_TINT: Vec3 = Vec3::new(1.0, 0.0, 1.0);

pub fn apply(frame_number: u32, objects: &mut [Object]) {
    if FRAMES.contains(&frame_number)
        && let Some(ring) = objects.iter_mut().find(|object| object.name == GOLDEN_RING)
    {
        ring.material.tint = WRONG_TINT;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene;

    #[test]
    fn only_the_ring_changes_and_only_in_frames_40_and_41() {
        let mut changes = Vec::new();
        for number in 1..=100 {
            let mut glitched = scene::objects(number);
            apply(number, &mut glitched);
            let changed = scene::objects(number).into_iter().zip(glitched).filter(|(before, after)| before != after);
            changes.extend(changed.map(|(object, _)| (number, object.name)));
        }
        assert_eq!(changes, [(40, GOLDEN_RING.to_owned()), (41, GOLDEN_RING.to_owned())]);
    }
}
