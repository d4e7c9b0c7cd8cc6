//! Shows a replay's pictures. The window is the host's, so the replay process needs no display.

use crate::picture;
use framelens_query::{Failure, FailureKind, ImageInfo};
use minifb::{Key, ScaleMode, WindowOptions};

#[derive(Default)]
pub struct Window {
    window: Option<minifb::Window>,
}

impl Window {
    pub fn is_closed(&self) -> bool {
        self.window.as_ref().is_some_and(|window| !window.is_open() || window.is_key_down(Key::Escape))
    }

    pub fn has_shown(&self) -> bool {
        self.window.is_some()
    }

    pub fn show(&mut self, frame: u32, image: &ImageInfo, texels: &[u8]) -> Result<(), Failure> {
        let failed =
            |cause| FailureKind::Unsupported.because(format!("cannot show a window (is there a display?): {cause:?}"));
        let (width, height) = (image.width as usize, image.height as usize);
        let window = match &mut self.window {
            Some(window) => window,
            none => {
                let options = WindowOptions {
                    resize: true,
                    scale_mode: ScaleMode::AspectRatioStretch,
                    ..WindowOptions::default()
                };
                let window = none.insert(minifb::Window::new("framelens", width, height, options).map_err(failed)?);
                window.set_target_fps(60);
                window
            }
        };
        let rgba = picture::to_rgba8(image, texels)?;
        let pixels: Vec<u32> = rgba.as_chunks().0.iter().map(|&pixel| u32::from_be_bytes(pixel) >> 8).collect();
        window.set_title(&format!("framelens: frame {frame}"));
        window.update_with_buffer(&pixels, width, height).map_err(failed)
    }
}
