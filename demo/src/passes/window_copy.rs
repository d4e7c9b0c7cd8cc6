//! Copies the final picture to the window. It takes a draw, because a GL surface can only be a render target.

use super::filter::{Filter, FilterPass};
use crate::pipeline::shader;

pub struct WindowCopy(FilterPass);

impl WindowCopy {
    pub fn new(device: &wgpu::Device, picture: &wgpu::TextureView, window_format: wgpu::TextureFormat) -> Self {
        let shader = shader!(device, "copy to window", ["fullscreen.wgsl", "window_copy.wgsl"]);
        // Nearest sampling keeps every byte as it is.
        let filter = Filter::new(device, "copy to window", &shader, wgpu::FilterMode::Nearest, window_format.into());
        Self(filter.reading(device, "copy to window", [picture]))
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, window: &wgpu::TextureView) {
        self.0.record(encoder, window);
    }
}
