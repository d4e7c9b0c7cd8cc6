//! Turns texels into pictures for people.

use anyhow::Result;
use framelens_query::{Failure, FailureKind, ImageInfo};

pub fn to_rgba8(image: &ImageInfo, texels: &[u8]) -> Result<Vec<u8>, Failure> {
    let cannot = || {
        FailureKind::Unsupported.because(format!("{} cannot be shown as a picture; save it as .raw", image.format_name))
    };
    image.texels.as_ref().map(|format| format.to_rgba8(texels)).ok_or_else(cannot)
}

/// `opaque` leaves alpha out, as a window does.
pub fn to_png(image: &ImageInfo, texels: &[u8], opaque: bool) -> Result<Vec<u8>> {
    let (mut pixels, mut png) = (to_rgba8(image, texels)?, Vec::new());
    if opaque {
        pixels = pixels.as_chunks::<4>().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    }
    let mut encoder = png::Encoder::new(&mut png, image.width, image.height);
    encoder.set_color(if opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(png)
}
