//! Bloom. The bright parts of the scene are blurred down a chain of ever smaller images; then each image is added
//! to the next larger one. Level 0 ends up with a tight glow inside a wide one, for the cost of a few small blurs.

use wgpu::FilterMode::Linear;

use super::filter::{Filter, FilterPass};
use crate::{
    pipeline::{self, shader},
    targets::{HDR_FORMAT, Targets},
};

pub struct Bloom {
    /// Each pass with the image it writes.
    steps: Vec<(FilterPass, wgpu::TextureView)>,
}

impl Bloom {
    pub fn new(device: &wgpu::Device, targets: &Targets) -> Self {
        let threshold_shader = shader!(device, "bloom threshold", ["fullscreen.wgsl", "bloom_threshold.wgsl"]);
        let blur_shader = shader!(device, "bloom blur", ["fullscreen.wgsl", "bloom_blur.wgsl"]);
        let additive = pipeline::blended(HDR_FORMAT, pipeline::ADDITIVE);
        let threshold = Filter::new(device, "bloom threshold", &threshold_shader, Linear, HDR_FORMAT.into());
        let downsample = Filter::new(device, "bloom downsample", &blur_shader, Linear, HDR_FORMAT.into());
        let upsample = Filter::new(device, "bloom upsample", &blur_shader, Linear, additive);

        let levels = &targets.bloom;
        let mut steps = vec![(threshold.reading(device, "threshold", [&targets.hdr]), levels[0].clone())];
        for level in 1..levels.len() {
            let pass = downsample.reading(device, &format!("downsample to level {level}"), [&levels[level - 1]]);
            steps.push((pass, levels[level].clone()));
        }
        for level in (0..levels.len() - 1).rev() {
            let pass = upsample.reading(device, &format!("upsample to level {level}"), [&levels[level + 1]]);
            steps.push((pass, levels[level].clone()));
        }
        Self { steps }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.push_debug_group("bloom");
        for (pass, output) in &self.steps {
            pass.record(encoder, output);
        }
        encoder.pop_debug_group();
    }
}
