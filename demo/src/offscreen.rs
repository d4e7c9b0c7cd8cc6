//! Runs without a window. Uploads and readback travel with a frame, so submits and frames match one to one.

use crate::{
    Result, debugger,
    gpu::{self, Gpu},
    options::Options,
    renderer::Renderer,
};

pub fn run(options: &Options) -> Result<()> {
    let instance = wgpu::Instance::new(gpu::instance_descriptor(options));
    let gpu = Gpu::open(&instance, None, options)?;
    let renderer = Renderer::new(&gpu, options);
    for number in 1..=options.frames {
        debugger::capture_if(options.capture_frame == Some(number), &gpu, || {
            gpu.queue.submit([renderer.record(&gpu, number).finish()]);
        });
        // With no swapchain to hold the loop back, frames would pile up in the queue.
        gpu.wait_until_idle()?;
    }
    renderer.finish(&gpu)
}
