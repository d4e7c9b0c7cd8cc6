//! Puts the passes of a frame in order.

use crate::{
    Result,
    frame::FrameUniforms,
    glitch,
    gpu::Gpu,
    objects::Objects,
    options::Options,
    passes::{embers::Embers, lighting::Lighting, post_processing::PostProcessing, shadows::Shadows},
    picture::Picture,
    scene,
    targets::Targets,
};

pub struct Renderer {
    frame: FrameUniforms,
    objects: Objects,
    targets: Targets,
    embers: Embers,
    shadows: Shadows,
    lighting: Lighting,
    post_processing: PostProcessing,
    picture: Option<Picture>,
    last_frame_number: u32,
    glitch: bool,
}

impl Renderer {
    pub fn new(gpu: &Gpu, options: &Options) -> Self {
        let device = &gpu.device;
        let frame = FrameUniforms::new(device, options.size);
        let objects = Objects::new(gpu, &scene::objects(1));
        let targets = Targets::new(device, options.size);
        Self {
            embers: Embers::new(device, &frame),
            shadows: Shadows::new(device, &frame, &objects),
            lighting: Lighting::new(device, &frame, &objects, &targets),
            post_processing: PostProcessing::new(device, &targets),
            picture: options.picture.as_ref().map(|path| Picture::new(device, path, options.size)),
            last_frame_number: options.frames,
            glitch: options.glitch,
            frame,
            objects,
            targets,
        }
    }

    pub fn final_picture(&self) -> &wgpu::TextureView {
        &self.targets.final_picture
    }

    /// Leaves the encoder open, so the caller can add to it and still submit only once.
    pub fn record(&self, gpu: &Gpu, frame_number: u32) -> wgpu::CommandEncoder {
        let mut objects = scene::objects(frame_number);
        if self.glitch {
            glitch::apply(frame_number, &mut objects);
        }
        self.frame.upload(&gpu.queue, frame_number);
        self.objects.upload(&gpu.queue, &objects);

        let mut encoder =
            gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame commands") });
        self.embers.record_simulation(&mut encoder, &self.frame);
        self.shadows.record(&mut encoder, &self.frame, &self.objects, &self.targets);
        self.lighting.record(&mut encoder, &self.frame, &self.objects, &self.embers, &self.targets);
        self.post_processing.record(&mut encoder, &self.targets);
        if frame_number == self.last_frame_number
            && let Some(picture) = &self.picture
        {
            picture.record_copy(&mut encoder, self.final_picture().texture());
        }
        encoder
    }

    /// Waits for the last frame, and saves it if a picture was asked for.
    pub fn finish(&self, gpu: &Gpu) -> Result<()> {
        match &self.picture {
            Some(picture) => picture.save(gpu),
            None => gpu.wait_until_idle(),
        }
    }
}
