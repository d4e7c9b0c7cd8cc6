//! Reads a frame back and saves it as a PNG file.

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
};

use crate::{Result, gpu::Gpu, options::Size};

const BYTES_PER_PIXEL: u32 = 4;

pub struct Picture {
    path: PathBuf,
    size: Size,
    padded_row_bytes: u32,
    readback: wgpu::Buffer,
}

impl Picture {
    pub fn new(device: &wgpu::Device, path: &Path, size: Size) -> Self {
        let padded_row_bytes = (size.width * BYTES_PER_PIXEL).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture readback"),
            size: u64::from(padded_row_bytes) * u64::from(size.height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        Self { path: path.to_owned(), size, padded_row_bytes, readback }
    }

    pub fn record_copy(&self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Texture) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.padded_row_bytes), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout };
        // No debug group here. wgpu spreads a frame over many Vulkan command buffers, and lavapipe 22 crashes if one
        // of them opens a label after closing a label that an earlier one opened, as post-processing just has.
        encoder.copy_texture_to_buffer(source.as_image_copy(), destination, source.size());
    }

    /// The copy must have been submitted.
    pub fn save(&self, gpu: &Gpu) -> Result<()> {
        let (sender, receiver) = mpsc::channel();
        self.readback.map_async(wgpu::MapMode::Read, .., move |mapped| _ = sender.send(mapped));
        gpu.wait_until_idle()?;
        receiver.recv()??;

        let mut pixels = Vec::new();
        for row in self.readback.get_mapped_range(..)?.chunks(self.padded_row_bytes as usize) {
            pixels.extend_from_slice(&row[..(self.size.width * BYTES_PER_PIXEL) as usize]);
        }
        self.readback.unmap();

        std::fs::write(&self.path, encode_png(&pixels, self.size)?)
            .map_err(|error| format!("cannot write {}: {error}", self.path.display()).into())
    }
}

fn encode_png(pixels: &[u8], size: Size) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(file)
}
