//! The values in an image, and pictures and files of them.

mod astc;
mod blocks;
mod difference;
mod display;
mod eac;
mod files;
mod ktx;
mod plain;
mod summary;

pub use difference::{difference_picture, distance};
pub use files::png;
pub use ktx::ktx2;

use crate::Result;
use blocks::Decoder;
use framelens_query::{Display, Failure, FailureKind, Number, Shown, TexelValue, TextureSummary};
use framelens_texel::{Encoding, Surface};
use plain::Plain;

/// One part of an image, with its contents.
pub struct Texture {
    pub shown: Shown,
    pub surface: Surface,
}

impl Texture {
    pub fn new(shown: Shown, surface: Surface) -> Self {
        Texture { shown, surface }
    }

    pub fn summary(&self) -> Result<TextureSummary> {
        Ok(TextureSummary { image: self.shown.clone(), channels: summary::channels(&self.plain()?) })
    }

    pub fn texel(&self, x: u32, y: u32) -> Result<TexelValue> {
        let Surface { width, height, .. } = self.surface;
        if x >= width || y >= height {
            let (name, mip) = (&self.shown.resource.name, self.shown.mip);
            let message = format!("pixel {x},{y} is outside {name}, which is {width}x{height} at mip {mip}");
            return Err(FailureKind::BadRequest.because(message));
        }
        let (decoder, bytes) = self.contents()?;
        let (stored, value) = decoder.texel(bytes, width, x, y);
        let bytes = stored.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(TexelValue { image: self.shown.clone(), x, y, value: value.map(Number), bytes })
    }

    /// For each pixel, in rows from the top, what [`Texture::texel`] gives.
    pub fn values(&self) -> Result<Vec<[f32; 4]>> {
        let plain = self.plain()?;
        let mut values = vec![plain.format.values(&[]).map(|absent| absent as f32); plain.pixels()];
        for component in &plain.format.components {
            let place = component.channel.place();
            plain.scan(component, |value| value as f32, values.iter_mut(), |pixel, value| pixel[place] = value);
        }
        Ok(values)
    }

    /// The pixels that hold a NaN, counted in rows from the top.
    pub fn nans(&self) -> Result<Vec<u32>> {
        let (plain, mut pixels) = (self.plain()?, Vec::new());
        for component in &plain.format.components {
            plain.scan(component, f64::is_nan, 0.., |pixel, is_nan| {
                if is_nan {
                    pixels.push(pixel)
                }
            });
        }
        pixels.sort_unstable();
        pixels.dedup();
        Ok(pixels)
    }

    pub fn rgba8(&self, display: &Display) -> Result<Vec<u8>> {
        display::Mapping::new(display).and_then(|mapping| Ok(mapping.rgba8(&self.plain()?)))
    }

    pub fn exr(&self) -> Result<Vec<u8>> {
        files::exr(self.surface.width, self.surface.height, &self.plain()?)
    }

    fn plain(&self) -> Result<Plain<'_>> {
        let (decoder, bytes) = self.contents()?;
        Ok(decoder.image(bytes, self.surface.width, self.surface.height))
    }

    /// The decoder, and exactly the bytes that it needs.
    fn contents(&self) -> Result<(Decoder, &[u8])> {
        let Surface { width, height, ref encoding, ref bytes, .. } = self.surface;
        let decoder = Decoder::new(encoding).ok_or_else(|| self.undecodable())?;
        match decoder.bytes(width, height).and_then(|needed| bytes.get(..needed)) {
            Some(bytes) if !bytes.is_empty() => Ok((decoder, bytes)),
            _ => Err(FailureKind::BadFile.because(format!(
                "{} has {} bytes, which do not make {width}x{height} texels of {}",
                self.shown.resource.name,
                bytes.len(),
                self.shown.format
            ))),
        }
    }

    fn undecodable(&self) -> Failure {
        let is_astc = matches!(self.surface.encoding, Encoding::Blocks { codec: framelens_texel::Codec::Astc, .. });
        let why = if is_astc { ", as there is no decoder for the HDR profile of ASTC" } else { "" };
        FailureKind::Unsupported
            .because(format!("{} cannot be decoded{why}; save it as .ktx2 or .raw", self.shown.format))
    }
}
