//! Reads any part of a texture, a renderbuffer or a window. It may leave errors, so the layer calls it quietly.
//!
//! Desktop GL copies a texture out, and both read what a framebuffer can hold. The rest goes through a temporary
//! texture: samples are resolved or copied by a blit, ES's blocks are copied as integers, and whatever no framebuffer
//! gives (one sample, and on ES depth, stencil and formats that cannot be drawn to) is fetched by a shader.

use crate::images::face_target;
use crate::pixels::PACK;
use crate::{Driver, Format, Image, Level};
use framelens_gl_api::gl;
use framelens_texel::{Channel, Encoding, Numeric};

/// As much as one call of a capture can hold.
const MAX_BYTES: usize = crate::pointers::MAX_POINTER_BYTES;

/// A rectangle of one layer, counted from the first row in memory. Blocks are read only as whole layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub layer: u32,
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// Without one, colour is resolved, and the rest give their first.
    pub sample: Option<u32>,
}

impl Area {
    pub fn whole(level: &Level, layer: u32) -> Self {
        Area { layer, origin: [0; 2], size: [level.width, level.height], sample: None }
    }

    fn signed(&self) -> [i32; 4] {
        [self.origin[0], self.origin[1], self.size[0], self.size[1]].map(|number| number as i32)
    }
}

/// The attachment point, and the bits of a blit.
fn attachment(format: &Format) -> (u32, u32) {
    match format.channels {
        "d" => (gl::DEPTH_ATTACHMENT, gl::DEPTH_BUFFER_BIT),
        "s" => (gl::STENCIL_ATTACHMENT, gl::STENCIL_BUFFER_BIT),
        "ds" => (gl::DEPTH_STENCIL_ATTACHMENT, gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT),
        _ => (gl::COLOR_ATTACHMENT0, gl::COLOR_BUFFER_BIT),
    }
}

fn room(format: &Format, [width, height]: [u32; 2], layers: u32) -> Option<Vec<u8>> {
    format
        .bytes(width, height)
        .checked_mul(layers as usize)
        .filter(|&bytes| bytes <= MAX_BYTES)
        .map(|bytes| vec![0; bytes])
}

/// Packs four 32-bit values for each texel, which are floats unless the format has integers.
pub(crate) fn repack(format: &Format, words: &[u32], each: impl Fn(usize, f64) -> f64) -> Option<Vec<u8>> {
    let Encoding::Texels(texels) = format.encoding(Channel::Red) else { return None };
    let value = |word: u32| match format.numeric {
        Numeric::Uint => f64::from(word),
        Numeric::Sint => f64::from(word as i32),
        _ => f64::from(f32::from_bits(word)),
    };
    let encode = |texel: &[u32; 4]| texels.encode(std::array::from_fn(|place| each(place, value(texel[place]))));
    Some(words.as_chunks().0.iter().flat_map(encode).collect())
}

impl Driver {
    /// Tightly packed rows of `level.format`, in the order that an upload takes them. With [`Format::decoded`] as
    /// that format, a compressed texture gives its values. Nothing if this driver has no way to read them.
    pub unsafe fn read_texels(&self, image: Image, level: &Level, area: Area) -> Option<Vec<u8>> {
        let fits = |axis: usize, side| area.origin[axis].checked_add(area.size[axis]).is_some_and(|end| end <= side);
        (fits(0, level.width) && fits(1, level.height) && area.layer < level.layers).then_some(())?;
        self.drain_errors();
        PACK.tightly(self, || self.read_area(image, level, area))
    }

    /// Every layer of a level, one after another.
    pub unsafe fn read_level(&self, image: Image, level: &Level, sample: Option<u32>) -> Option<Vec<u8>> {
        self.drain_errors();
        PACK.tightly(self, || match image {
            Image::Texture { target, name } if !self.es && level.samples == 0 && target != gl::TEXTURE_CUBE_MAP => {
                self.copy_out(target, name, level, 0)
            }
            _ => (0..level.layers).try_fold(Vec::new(), |mut all, layer| {
                all.extend(self.read_area(image, level, Area { sample, ..Area::whole(level, layer) })?);
                (all.len() <= MAX_BYTES).then_some(all)
            }),
        })
    }

    unsafe fn read_area(&self, image: Image, level: &Level, area: Area) -> Option<Vec<u8>> {
        let (format, is_multisampled) = (&level.format, level.samples > 0);
        let is_blended = format.has(Channel::Red) && !format.is_integer();
        let sample = area.sample.or((!is_blended).then_some(0)).filter(|_| is_multisampled);
        let copied = |samples| {
            self.with_copy(image, level, area, samples, |copy, level, area| self.read_area(copy, level, area))
        };
        match (image, sample) {
            (Image::Texture { target, name }, Some(_)) => self
                .fetch(target, name, level, Area { sample, ..area })
                .or_else(|| copied(0).filter(|_| area.sample.is_none())),
            (_, Some(_)) if area.sample.is_some() => copied(level.samples),
            (Image::Window(..), _) if !self.es || format.has(Channel::Red) => self.read_attached(image, level, area),
            _ if is_multisampled => copied(0),
            (Image::Texture { target, name }, _) if !self.es => self.copy_area_out(target, name, level, area),
            (Image::Texture { target, name }, _) if format.block.is_some() => {
                self.read_blocks(target, name, level, area)
            }
            (Image::Texture { target, name }, _) => {
                let attached = format.has(Channel::Red).then(|| self.read_attached(image, level, area));
                attached.flatten().or_else(|| self.fetch(target, name, level, area))
            }
            _ if self.es && !format.has(Channel::Red) => copied(0),
            _ => self.read_attached(image, level, area),
        }
    }

    unsafe fn unless_failed<T>(&self, value: T) -> Option<T> {
        self.drain_errors().is_empty().then_some(value)
    }

    /// A whole level, or one face of a cube map.
    unsafe fn copy_out(&self, target: u32, name: u32, level: &Level, face: u32) -> Option<Vec<u8>> {
        let Level { mip, width, height, ref format, .. } = *level;
        let layers = if target == gl::TEXTURE_CUBE_MAP { 1 } else { level.layers };
        let (mut bytes, images) = (room(format, [width, height], layers)?, face_target(target, face));
        self.with_texture(target, name, || {
            let ask = |pname| Driver::ask(|out| self.GetTexLevelParameteriv(images, mip as i32, pname, out)) as usize;
            // The faces of a cube map that is not complete may differ.
            let texels = [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT, gl::TEXTURE_DEPTH].map(ask).iter().product::<usize>();
            (texels == width as usize * height as usize * layers as usize).then_some(())?;
            match format.block {
                Some(_) if ask(gl::TEXTURE_COMPRESSED_IMAGE_SIZE) > bytes.len() => return None,
                Some(_) => self.GetCompressedTexImage(images, mip as i32, bytes.as_mut_ptr().cast()),
                None => {
                    self.GetTexImage(images, mip as i32, format.pixel_format(), format.kind, bytes.as_mut_ptr().cast())
                }
            }
            self.unless_failed(bytes)
        })
    }

    unsafe fn copy_area_out(&self, target: u32, name: u32, level: &Level, area: Area) -> Option<Vec<u8>> {
        let (format, is_cube) = (&level.format, target == gl::TEXTURE_CUBE_MAP);
        if format.block.is_none() && !is_cube && self.has(45, 0, &["ARB_get_texture_sub_image"]) {
            let (mut bytes, [x, y, width, height], layer) =
                (room(format, area.size, 1)?, area.signed(), area.layer as i32);
            let (y, z) = if target == gl::TEXTURE_1D_ARRAY { (layer, 0) } else { (y, layer) };
            let (mip, pixels, size, to) =
                (level.mip as i32, format.pixel_format(), bytes.len() as i32, bytes.as_mut_ptr());
            self.GetTextureSubImage(name, mip, x, y, z, width, height, 1, pixels, format.kind, size, to.cast());
            return self.unless_failed(bytes);
        }
        let all = self.copy_out(target, name, level, area.layer)?;
        let layer =
            all.chunks(format.bytes(level.width, level.height)).nth(if is_cube { 0 } else { area.layer as usize })?;
        if format.block.is_some() {
            return Some(layer.to_vec());
        }
        let rows = layer.chunks(format.bytes(level.width, 1)).skip(area.origin[1] as usize).take(area.size[1] as usize);
        Some(
            rows.flat_map(|row| &row[format.bytes(area.origin[0], 1)..][..format.bytes(area.size[0], 1)])
                .copied()
                .collect(),
        )
    }

    /// Attaches one layer to the framebuffer that is bound to `to`.
    pub unsafe fn attach(&self, to: u32, image: Image, level: &Level, layer: u32) {
        let (point, mip) = (attachment(&level.format).0, level.mip as i32);
        match image {
            Image::Window(..) => {}
            Image::Renderbuffer(name) => self.FramebufferRenderbuffer(to, point, gl::RENDERBUFFER, name),
            Image::Texture { target: target @ gl::TEXTURE_1D, name } => {
                self.FramebufferTexture1D(to, point, target, name, mip)
            }
            Image::Texture { target, name } => match target {
                gl::TEXTURE_2D | gl::TEXTURE_RECTANGLE | gl::TEXTURE_CUBE_MAP | gl::TEXTURE_2D_MULTISAMPLE => {
                    self.FramebufferTexture2D(to, point, face_target(target, layer), name, mip)
                }
                _ => self.FramebufferTextureLayer(to, point, name, mip, layer as i32),
            },
        }
    }

    /// Makes an image what is read from, for a while.
    unsafe fn reading<T>(
        &self,
        image: Image,
        level: &Level,
        layer: u32,
        work: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let (mut framebuffer, is_colour) = (0, level.format.has(Channel::Red));
        if !matches!(image, Image::Window(..)) {
            self.GenFramebuffers(1, &mut framebuffer);
        }
        let result = self.with_read_framebuffer(framebuffer, |target| match image {
            Image::Window(buffer, _) if is_colour && !self.es => {
                let before = self.unsigned(gl::READ_BUFFER);
                self.ReadBuffer(if self.integer(gl::DOUBLEBUFFER) == 0 && before == gl::FRONT {
                    before
                } else {
                    buffer
                });
                let result = work();
                self.ReadBuffer(before);
                result
            }
            Image::Window(..) => work(),
            _ => {
                self.attach(target, image, level, layer);
                (!is_colour).then(|| self.ReadBuffer(gl::NONE));
                let is_complete = self.CheckFramebufferStatus(target) == gl::FRAMEBUFFER_COMPLETE;
                self.unless_failed(()).filter(|()| is_complete).and_then(|()| work())
            }
        });
        (framebuffer != 0).then(|| self.DeleteFramebuffers(1, &framebuffer));
        result
    }

    /// Turns off for a while whatever would change or drop the pixels of a blit or a read.
    unsafe fn unchanged<T>(&self, work: impl FnOnce() -> T) -> T {
        let switches = [
            (gl::SCISSOR_TEST, !self.has(41, 0, &[])),
            (gl::RASTERIZER_DISCARD, self.version >= 30),
            (gl::FRAMEBUFFER_SRGB, self.has(30, 0, &["EXT_sRGB_write_control"])),
        ];
        let on: Vec<_> = switches.into_iter().filter(|&(switch, has)| has && self.IsEnabled(switch) != 0).collect();
        let first_scissor = self.has(41, 0, &[]) && self.IsEnabledi(gl::SCISSOR_TEST, 0) != 0;
        let clamp = self.has(30, 0, &[]).then(|| self.unsigned(gl::CLAMP_READ_COLOR));
        on.iter().for_each(|&(switch, _)| self.Disable(switch));
        first_scissor.then(|| self.Disablei(gl::SCISSOR_TEST, 0));
        clamp.inspect(|_| self.ClampColor(gl::CLAMP_READ_COLOR, 0));
        let result = work();
        clamp.inspect(|&before| self.ClampColor(gl::CLAMP_READ_COLOR, before));
        first_scissor.then(|| self.Enablei(gl::SCISSOR_TEST, 0));
        on.iter().for_each(|&(switch, _)| self.Enable(switch));
        result
    }

    unsafe fn read_attached(&self, image: Image, level: &Level, area: Area) -> Option<Vec<u8>> {
        let (format, [x, y, width, height]) = (&level.format, area.signed());
        let read = |(pixels, kind), to| self.unchanged(|| self.ReadPixels(x, y, width, height, pixels, kind, to));
        self.reading(image, level, area.layer, || {
            let (mut bytes, own) = (room(format, area.size, 1)?, (format.pixel_format(), format.kind));
            let offered = || {
                [gl::IMPLEMENTATION_COLOR_READ_FORMAT, gl::IMPLEMENTATION_COLOR_READ_TYPE].map(|it| self.unsigned(it))
            };
            // Luminance would be read as the sum of red, green and blue.
            let is_grey = format.channels.starts_with(['l', 'i']);
            if !is_grey && (!self.es || own == (gl::RGBA, gl::UNSIGNED_BYTE) || own == offered().into()) {
                read(own, bytes.as_mut_ptr().cast());
                return self.unless_failed(bytes);
            }
            let mut words = vec![0u32; 4 * area.size[0] as usize * area.size[1] as usize];
            let wide = match format.numeric {
                Numeric::Uint => (gl::RGBA_INTEGER, gl::UNSIGNED_INT),
                Numeric::Sint => (gl::RGBA_INTEGER, gl::INT),
                Numeric::Unorm | Numeric::Srgb if format.bytes(1, 1) <= format.channels.len() => {
                    (gl::RGBA, gl::UNSIGNED_BYTE)
                }
                _ => (gl::RGBA, gl::FLOAT),
            };
            read(wide, words.as_mut_ptr().cast());
            self.unless_failed(())?;
            if wide.1 != gl::UNSIGNED_BYTE {
                return repack(format, &words, |_, value| value);
            }
            let texels = words[..words.len() / 4].iter().map(|word| word.to_le_bytes());
            if format.kind != gl::UNSIGNED_BYTE {
                let floats: Vec<_> = texels.flatten().map(|byte| (f32::from(byte) / 255.0).to_bits()).collect();
                return repack(format, &floats, |_, value| value);
            }
            let places: Vec<_> = format.channels.chars().map(|letter| "rgba".find(letter).unwrap_or(0)).collect();
            Some(texels.flat_map(|texel| places.iter().map(move |&place| texel[place])).collect())
        })
    }

    unsafe fn with_new_texture<T>(&self, level: &Level, work: impl FnOnce(u32, u32) -> Option<T>) -> Option<T> {
        let target = if level.samples > 0 { gl::TEXTURE_2D_MULTISAMPLE } else { gl::TEXTURE_2D };
        let (mut name, format) = (0, &level.format);
        let [samples, width, height] = [level.samples, level.width, level.height].map(|number| number as i32);
        self.GenTextures(1, &mut name);
        self.with_texture(target, name, || match samples {
            0 if self.es => self.TexStorage2D(target, 1, format.internal, width, height),
            0 => crate::pixels::UNPACK.tightly(self, || {
                let (internal, none) = (format.internal as i32, std::ptr::null());
                self.TexImage2D(target, 0, internal, width, height, 0, format.pixel_format(), format.kind, none)
            }),
            _ if self.es => self.TexStorage2DMultisample(target, samples, format.internal, width, height, 1),
            _ => self.TexImage2DMultisample(target, samples, format.internal, width, height, 1),
        });
        let result = self.unless_failed(()).and_then(|()| work(target, name));
        self.DeleteTextures(1, &name);
        result
    }

    /// Copies an area to the same place of a texture with as many samples, or with none.
    unsafe fn with_copy<T>(
        &self,
        image: Image,
        level: &Level,
        area: Area,
        samples: u32,
        work: impl FnOnce(Image, &Level, Area) -> Option<T>,
    ) -> Option<T> {
        let (own, [x, y, width, height]) = (Level { mip: 0, layers: 1, samples, ..*level }, area.signed());
        self.with_new_texture(&own, |target, name| {
            let copy = Image::Texture { target, name };
            match image {
                // ES cannot blit to samples.
                Image::Renderbuffer(from) if self.es && samples > 0 => self.CopyImageSubData(
                    from,
                    gl::RENDERBUFFER,
                    0,
                    x,
                    y,
                    0,
                    name,
                    target,
                    0,
                    x,
                    y,
                    0,
                    width,
                    height,
                    1,
                ),
                _ => self.reading(image, level, area.layer, || {
                    let (mut framebuffer, before) = (0, self.unsigned(gl::DRAW_FRAMEBUFFER_BINDING));
                    self.GenFramebuffers(1, &mut framebuffer);
                    self.BindFramebuffer(gl::DRAW_FRAMEBUFFER, framebuffer);
                    self.attach(gl::DRAW_FRAMEBUFFER, copy, &own, 0);
                    (!own.format.has(Channel::Red)).then(|| self.DrawBuffers(1, &gl::NONE));
                    let (right, top, mask) = (x + width, y + height, attachment(&own.format).1);
                    self.unchanged(|| self.BlitFramebuffer(x, y, right, top, x, y, right, top, mask, gl::NEAREST));
                    self.BindFramebuffer(gl::DRAW_FRAMEBUFFER, before);
                    self.DeleteFramebuffers(1, &framebuffer);
                    Some(())
                })?,
            }
            self.unless_failed(()).and_then(|()| work(copy, &own, Area { layer: 0, ..area }))
        })
    }

    unsafe fn read_blocks(&self, from_target: u32, from: u32, level: &Level, area: Area) -> Option<Vec<u8>> {
        let block = level.format.block.filter(|_| self.has(43, 32, &["EXT_copy_image", "OES_copy_image"]))?;
        let format = Format::of(if block.bytes == 8 { gl::RG32UI } else { gl::RGBA32UI })?;
        let (width, height) = (level.width.div_ceil(block.size[0]), level.height.div_ceil(block.size[1]));
        let own = Level { mip: 0, width, height, layers: 1, samples: 0, format };
        let [mip, layer, width, height] =
            [level.mip, area.layer, level.width, level.height].map(|number| number as i32);
        self.with_new_texture(&own, |target, name| {
            // Only a complete texture can be copied.
            self.at_level(from_target, from, level.mip, &[], || {
                self.CopyImageSubData(from, from_target, mip, 0, 0, layer, name, target, 0, 0, 0, 0, width, height, 1)
            });
            self.unless_failed(())?;
            self.read_attached(Image::Texture { target, name }, &own, Area::whole(&own, 0))
        })
    }
}
