//! Turns the HDR target into the final picture: bloom, tone mapping, then antialiasing.

use wgpu::FilterMode::Linear;

use super::{
    bloom::Bloom,
    filter::{Filter, FilterPass},
};
use crate::{
    faults::Fault,
    pipeline::shader,
    targets::{DISPLAY_FORMAT, Targets},
};

pub struct PostProcessing {
    bloom: Bloom,
    tone_mapping: FilterPass,
    antialiasing: FilterPass,
}

impl PostProcessing {
    pub fn new(device: &wgpu::Device, targets: &Targets) -> Self {
        let shader = if Fault::Shader.is_planted() {
            shader!(device, "tone mapping", ["fullscreen.wgsl", "long_exposure.wgsl", "tone_mapping.wgsl"])
        } else {
            shader!(device, "tone mapping", ["fullscreen.wgsl", "exposure.wgsl", "tone_mapping.wgsl"])
        };
        let filter = Filter::new(device, "tone mapping", &shader, Linear, DISPLAY_FORMAT.into());
        let tone_mapping = filter.reading(device, "tone mapping", [&targets.hdr, &targets.bloom[0]]);

        let shader = shader!(device, "antialiasing", ["fullscreen.wgsl", "antialiasing.wgsl"]);
        let filter = Filter::new(device, "antialiasing", &shader, Linear, DISPLAY_FORMAT.into());
        let antialiasing = filter.reading(device, "antialiasing", [&targets.tone_mapped]);

        Self { bloom: Bloom::new(device, targets), tone_mapping, antialiasing }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        encoder.push_debug_group("post-processing");
        self.bloom.record(encoder);
        self.tone_mapping.record(encoder, &targets.tone_mapped);
        self.antialiasing.record(encoder, &targets.final_picture);
        encoder.pop_debug_group();
    }
}
