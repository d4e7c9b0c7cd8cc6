//! Renderbuffers, drawables and multisampled textures, whose contents no upload can give.

use super::Describer;
use crate::{Area, Image, Level};

use framelens_gl_api::{Kind, call, gl};
use framelens_gl_state::{Id, Key};
use framelens_texel::Channel;

impl Describer<'_> {
    /// A replay draws them. Samples that are all alike come once.
    pub(super) unsafe fn drawn_contents(&mut self, key: Key, target: u32, image: Image, level: &Level) {
        let driver = self.driver;
        for layer in 0..level.layers {
            let read = |sample| driver.read_texels(image, level, Area { sample, ..Area::whole(level, layer) });
            let samples: Option<Vec<_>> = (0..level.samples).map(|sample| read(Some(sample))).collect();
            let is_colour = level.format.has(Channel::Red);
            let Some(mut samples) = samples.filter(|all| !all.is_empty()).or_else(|| Some(vec![read(None)?])) else {
                let what = if is_colour { "colour" } else { "depth and stencil" };
                let of = if matches!(image, Image::Window(..)) {
                    "a window".into()
                } else {
                    format!("an image in {}", level.format.name())
                };
                return self.lack(&format!("the {what} of {of}"));
            };
            if samples.len() < level.samples as usize && !matches!(image, Image::Window(..)) {
                self.lack("the separate samples of an image");
            }
            let are_alike = samples.iter().all(|one| *one == samples[0]);
            samples.truncate(if are_alike { 1 } else { samples.len() });
            let name = if matches!(image, Image::Window(..)) { key.scope } else { key.name.into() };
            let [format, kind] = [level.format.pixel_format(), level.format.kind];
            for (texels, sample) in samples.iter().zip(0..) {
                let sample = if are_alike { -1 } else { sample };
                self.put_alone(key, call!(AddedTexels(target, name, layer, sample, format, kind, texels.as_slice())));
            }
        }
    }

    pub(super) unsafe fn renderbuffer(&mut self, name: u32) {
        self.put(call!(BindRenderbuffer(gl::RENDERBUFFER, name)));
        let image = Image::Renderbuffer(self.names.to_driver(Kind::Renderbuffer, name));
        let Some(Level { width, height, samples, format, .. }) = self.driver.level(image, 0) else { return };
        self.put(match samples {
            0 => call!(RenderbufferStorage(gl::RENDERBUFFER, format.internal, width, height)),
            _ => call!(RenderbufferStorageMultisample(gl::RENDERBUFFER, samples, format.internal, width, height)),
        });
        self.renderbuffer_contents(name);
    }

    pub(super) unsafe fn renderbuffer_contents(&mut self, name: u32) {
        let image = Image::Renderbuffer(self.names.to_driver(Kind::Renderbuffer, name));
        if let Some(level) = self.driver.level(image, 0) {
            self.drawn_contents(self.key(Kind::Renderbuffer, name), gl::RENDERBUFFER, image, &level);
        }
    }

    pub(super) unsafe fn drawable(&mut self, id: Id) {
        let Some(&drawable) = self.state.drawables.get(&id) else { return };
        for (buffer, kind) in [(gl::BACK, Kind::Renderbuffer), (gl::DEPTH, Kind::Texture)] {
            let image = Image::Window(buffer, drawable);
            if let Some(level) = self.driver.level(image, 0) {
                self.drawn_contents(Key { scope: id, kind, name: 0 }, buffer, image, &level);
            }
        }
    }
}
