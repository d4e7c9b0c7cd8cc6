//! Describes and reads any of the program's images and buffers, in whichever context has it.

use super::Stage;
use crate::frame::default_texture;
use crate::{Result, bad_request, unsupported};
use framelens_gl_api::{Kind, gl};
use framelens_gl_driver::{Area, Driver, Format, Image, Level};
use framelens_gl_state::Key;
use framelens_query::{Aspect, ImageShape, Shown};
use framelens_texel::{Channel, Encoding, Surface};

/// Some layers of some levels of an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub key: Key,
    pub mip: u32,
    /// Absent for all.
    pub layer: Option<u32>,
    /// It is used with every level from `mip`.
    pub has_mips: bool,
}

impl Part {
    pub fn first_of(key: Key) -> Self {
        Part { key, mip: 0, layer: None, has_mips: false }
    }
}

fn aspect_channel(aspect: Aspect) -> Channel {
    match aspect {
        Aspect::Depth => Channel::Depth,
        Aspect::Stencil => Channel::Stencil,
        _ => Channel::Red,
    }
}

fn shape(image: Image, levels: &[Level]) -> Option<ImageShape> {
    let (first, last) = levels.first().zip(levels.last())?;
    let target = if let Image::Texture { target, .. } = image { target } else { 0 };
    let (is_volume, is_flat) = (target == gl::TEXTURE_3D, matches!(target, gl::TEXTURE_1D | gl::TEXTURE_1D_ARRAY));
    let aspects = [Aspect::Colour, Aspect::Depth, Aspect::Stencil].into_iter();
    Some(ImageShape {
        format: first.format.name(),
        width: first.width << first.mip,
        height: if is_flat { 1 } else { first.height << first.mip },
        depth: if is_volume { first.layers << first.mip } else { 1 },
        mips: last.mip + 1,
        layers: if is_volume { 1 } else { first.layers },
        samples: first.samples.max(1),
        cube: matches!(target, gl::TEXTURE_CUBE_MAP | gl::TEXTURE_CUBE_MAP_ARRAY),
        aspects: aspects.filter(|&aspect| first.format.has(aspect_channel(aspect))).collect(),
    })
}

impl Stage {
    /// Runs `work` in a context that has an object, with the driver's name for it. Nothing if it does not exist now.
    pub unsafe fn with_object<T>(
        &mut self,
        key: Key,
        work: impl FnOnce(&mut Stage, &Driver, u32) -> T,
    ) -> Result<Option<T>> {
        let (state, before, is_default) = (&self.executor.state, self.executor.current, default_texture(key).is_some());
        let has_it = |id: &u64| {
            state.contexts.contains_key(id)
                && key.scope == if is_default { *id } else { state.key(*id, key.kind, 0).scope }
        };
        let context = [before].into_iter().chain(state.contexts.keys().copied()).find(has_it);
        let real = if is_default {
            Some(0)
        } else {
            self.executor.names.real(key).filter(|_| state.objects.contains_key(&key))
        };
        let Some((context, real)) = context.zip(real) else { return Ok(None) };
        let driver = self.executor.make_current(context)?;
        let result = work(self, &driver, real);
        if self.executor.state.contexts.contains_key(&before) {
            self.executor.make_current(before)?;
        }
        Ok(Some(result))
    }

    /// Nothing if there is no such image now.
    unsafe fn with_image<T>(&mut self, key: Key, work: impl FnOnce(&Driver, Image) -> T) -> Result<Option<T>> {
        let target = default_texture(key).or(self.executor.state.objects.get(&key).map(|object| object.target));
        match (key.kind, key.name, target) {
            (Kind::Texture | Kind::Renderbuffer, 0, _) => self.with_window(key, work),
            (Kind::Texture, _, Some(target @ 1..)) => {
                self.with_object(key, |_, driver, name| work(driver, Image::Texture { target, name }))
            }
            (Kind::Renderbuffer, ..) => {
                // Binding a name that is only reserved would make the object.
                let made = self.with_object(key, |_, driver, name| {
                    (driver.IsRenderbuffer(name) != 0).then(|| work(driver, Image::Renderbuffer(name)))
                });
                Ok(made?.flatten())
            }
            _ => Ok(None),
        }
    }

    unsafe fn with_window<T>(&mut self, key: Key, work: impl FnOnce(&Driver, Image) -> T) -> Result<Option<T>> {
        let (state, before) = (&mut self.executor.state, self.executor.current);
        let closeness =
            |(&id, own): (&u64, &framelens_gl_state::Context)| (own.read == key.scope, own.draw != 0, id == before, id);
        let context = state.contexts.iter().map(closeness).max().map(|(.., id)| id);
        let Some((context, &drawable)) = context.zip(state.drawables.get(&key.scope)) else { return Ok(None) };
        let image = Image::Window(if key.kind == Kind::Renderbuffer { gl::BACK } else { gl::DEPTH }, drawable);
        let old = state.contexts.get(&context).map_or((0, 0), |own| (own.draw, own.read));
        let mut point = |(draw, read)| {
            self.executor.execute(context, &framelens_gl_api::call!(AddedMakeCurrent(draw, read)))?;
            self.executor.make_current(context)
        };
        let result = work(&*point(if old.1 == key.scope { old } else { (key.scope, key.scope) })?, image);
        point(old)?;
        if old.0 == 0 {
            // A context takes its first viewport from its first drawable.
            self.spoil();
        }
        if self.executor.state.contexts.contains_key(&before) {
            self.executor.make_current(before)?;
        }
        Ok(Some(result))
    }

    /// Nothing if the image has no storage now.
    pub unsafe fn describe_image(&mut self, key: Key) -> Result<Option<(ImageShape, Vec<Level>)>> {
        let describe = |image, levels: Vec<Level>| Some((shape(image, &levels)?, levels));
        if key.name == 0 && matches!(key.kind, Kind::Texture | Kind::Renderbuffer) {
            let buffer = if key.kind == Kind::Renderbuffer { gl::BACK } else { gl::DEPTH };
            let of = |&drawable| {
                describe(Image::Window(buffer, drawable), Vec::from_iter(Level::of_window(buffer, drawable)))
            };
            return Ok(self.executor.state.drawables.get(&key.scope).and_then(of));
        }
        Ok(self.with_image(key, |driver, image| describe(image, driver.levels(image)))?.flatten())
    }

    /// All of a part, or the pixels of an area given as x, y, width and height. Both count from the top left as shown.
    pub unsafe fn read(&mut self, shown: &Shown, area: Option<[u32; 4]>) -> Result<Surface> {
        let gone = || bad_request(format!("{} has no mip {} at this event", shown.resource.name, shown.mip));
        let (key, channel) = (Key::of_id(shown.resource.id.0).ok_or_else(gone)?, aspect_channel(shown.aspect));
        let (is_flipped, mut has_ended_condition) = (self.frame.is_bottom_up(key), false);
        let read = |driver: &Driver, image| {
            let level = driver.level(image, shown.mip).ok_or_else(gone)?;
            let [x, y, width, height] = area.unwrap_or([0, 0, level.width, level.height]);
            let y = if is_flipped { level.height.checked_sub(y.saturating_add(height)).ok_or_else(gone)? } else { y };
            let own = Area { layer: shown.layer, origin: [x, y], size: [width, height], sample: shown.sample };
            // A condition would drop the blits that reading needs.
            if level.samples > 0 && driver.has(30, 0, &[]) {
                driver.drain_errors();
                driver.EndConditionalRender();
                has_ended_condition = driver.drain_errors().is_empty();
            }
            let is_plain = level.format.block.is_none();
            let is_usable =
                is_plain || area.is_none() && !is_flipped && level.format.encoding(channel) != Encoding::Unknown;
            let decoded = Level { format: Format::decoded(level.format.internal), ..level };
            let mut ways = is_usable.then_some(level).into_iter().chain((!is_plain).then_some(decoded));
            let found = ways.find_map(|level| Some((level.format, driver.read_texels(image, &level, own)?)));
            let cannot = || {
                unsupported(format!(
                    "this driver gives no way to read {}, which is {}",
                    shown.resource.name, shown.format
                ))
            };
            found.map(|(format, texels)| (format, texels, width, height)).ok_or_else(cannot)
        };
        let (format, texels, width, height) = self.with_image(key, read)?.ok_or_else(gone)??;
        has_ended_condition.then(|| self.spoil());
        let mut bytes = format.extract(channel, texels);
        if is_flipped && !bytes.is_empty() {
            bytes = bytes.rchunks(bytes.len() / height as usize).collect::<Vec<_>>().concat();
        }
        Ok(Surface { width, height, encoding: format.encoding(channel), ktx_format: format.ktx_format(channel), bytes })
    }

    /// Nothing if there is no such buffer now.
    pub unsafe fn buffer_size(&mut self, key: Key) -> Result<Option<u64>> {
        self.with_object(key, |_, driver, real| {
            if driver.IsBuffer(real) != 0 { driver.buffer_parameter(real, gl::BUFFER_SIZE) } else { 0 }
        })
    }

    /// As much of a range as lies inside the buffer.
    pub unsafe fn read_buffer(&mut self, key: Key, offset: u64, bytes: u64) -> Result<Vec<u8>> {
        let bytes = self.buffer_size(key)?.unwrap_or(0).saturating_sub(offset).min(bytes) as usize;
        if bytes == 0 {
            return Ok(Vec::new());
        }
        let read = self.with_object(key, |_, driver, real| driver.read_buffer(real, offset, bytes))?.flatten();
        read.ok_or_else(|| unsupported(format!("this driver gives no way to read buffer {}", key.id())))
    }
}
