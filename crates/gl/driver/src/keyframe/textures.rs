//! The storage and the contents of textures.

use super::Describer;

use crate::{Area, Image, Level, face_target};
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::{Call, Kind, Value, call, gl};
use framelens_gl_state::{Key, Object, Storage};

#[rustfmt::skip]
pub(super) const TARGETS: [u32; 12] = [
    gl::TEXTURE_1D, gl::TEXTURE_2D, gl::TEXTURE_3D, gl::TEXTURE_1D_ARRAY, gl::TEXTURE_2D_ARRAY, gl::TEXTURE_RECTANGLE,
    gl::TEXTURE_BUFFER, gl::TEXTURE_CUBE_MAP, gl::TEXTURE_CUBE_MAP_ARRAY, gl::TEXTURE_2D_MULTISAMPLE,
    gl::TEXTURE_2D_MULTISAMPLE_ARRAY, gl::TEXTURE_EXTERNAL_OES,
];

/// The sides of a level as its target's commands take them.
fn sides(target: u32, level: &Level) -> Vec<u32> {
    match target {
        gl::TEXTURE_1D => vec![level.width],
        gl::TEXTURE_1D_ARRAY => vec![level.width, level.layers],
        gl::TEXTURE_3D | gl::TEXTURE_2D_ARRAY | gl::TEXTURE_CUBE_MAP_ARRAY | gl::TEXTURE_2D_MULTISAMPLE_ARRAY => {
            vec![level.width, level.height, level.layers]
        }
        _ => vec![level.width, level.height],
    }
}

/// A call of whole numbers, and perhaps a pointer after them.
fn call_of<'a>(command: Command, numbers: &[&[u32]], pointer: Option<Value<'a>>) -> Call<'a> {
    Call {
        command,
        values: numbers.concat().into_iter().map(|number| Value::Word(number.into())).chain(pointer).collect(),
        result: 0,
    }
}

impl Describer<'_> {
    unsafe fn with_bound(&mut self, target: u32, name: u32, work: impl FnOnce(&mut Self, Image)) {
        let texture = self.names.to_driver(Kind::Texture, name);
        self.put(call!(BindTexture(target, name)));
        self.driver.with_texture(target, texture, || work(self, Image::Texture { target, name: texture }));
    }

    /// Sets the parameters of a texture that exists.
    pub unsafe fn parameters(&mut self, key: Key) {
        if let Some(target @ 1..) = self.state.objects.get(&key).map(|texture| texture.target) {
            self.with_bound(target, key.name, |this, _| this.texture_parameters(target));
        }
    }

    pub(super) unsafe fn texture(&mut self, name: u32, &Object { target, storage, .. }: &Object) {
        match storage {
            _ if target == 0 => return,
            Storage::ViewOf(original) => self.view(name, target, original),
            Storage::Orphaned => self.lack("the sharing of texels between views of a deleted texture"),
            _ => {}
        }
        self.with_bound(target, name, |this, image| {
            if !matches!(storage, Storage::ViewOf(_)) {
                let levels = this.storage(target, name, image);
                levels.iter().for_each(|level| this.level_contents(name, image, level));
            }
            this.texture_parameters(target);
        });
    }

    pub(super) unsafe fn default_texture(&mut self, target: u32) {
        self.with_bound(target, 0, |this, image| {
            let levels = this.storage(target, 0, image);
            levels.iter().for_each(|level| this.level_contents(0, image, level));
            if this.overwrites && levels.is_empty() && target == gl::TEXTURE_2D {
                this.put(call!(TexImage2D(target, 0, gl::RGBA, 0, 0, 0, gl::RGBA, gl::UNSIGNED_BYTE, Value::Word(0))));
            }
            this.texture_parameters(target);
        });
    }

    pub(super) unsafe fn texture_contents(&mut self, name: u32, &Object { target, .. }: &Object) {
        if target != 0 {
            self.with_bound(target, name, |this, image| {
                this.driver.levels(image).iter().for_each(|level| this.level_contents(name, image, level))
            });
        }
    }

    unsafe fn view(&mut self, name: u32, target: u32, original: u32) {
        let driver = self.driver;
        let range = |name, target| {
            let names = [
                gl::TEXTURE_VIEW_MIN_LEVEL,
                gl::TEXTURE_VIEW_NUM_LEVELS,
                gl::TEXTURE_VIEW_MIN_LAYER,
                gl::TEXTURE_VIEW_NUM_LAYERS,
            ];
            driver.with_texture(target, self.names.to_driver(Kind::Texture, name), || {
                names.map(|pname| driver.first(GetTexParameteriv, &[target, pname]))
            })
        };
        let its_target = self.state.object(self.context, Kind::Texture, original).map_or(0, |texture| texture.target);
        let ([level, levels, layer, layers], [base_level, _, base_layer, _]) =
            (range(name, target), range(original, its_target));
        if let Some(first) = driver.level(Image::Texture { target, name: self.names.to_driver(Kind::Texture, name) }, 0)
        {
            let (level, layer) = (level.saturating_sub(base_level), layer.saturating_sub(base_layer));
            self.put(call!(TextureView(name, target, original, first.format.internal, level, levels, layer, layers)));
        }
    }

    unsafe fn buffer_texture(&mut self) {
        let (driver, target) = (self.driver, gl::TEXTURE_BUFFER);
        let ask = |pname| driver.first(GetTexLevelParameteriv, &[target, 0, pname]);
        let (buffer, format) = (ask(gl::TEXTURE_BUFFER_DATA_STORE_BINDING), ask(gl::TEXTURE_INTERNAL_FORMAT));
        let (name, offset, size) =
            (self.name(Kind::Buffer, buffer), ask(gl::TEXTURE_BUFFER_OFFSET), ask(gl::TEXTURE_BUFFER_SIZE));
        if name != 0 && size > 0 && u64::from(size) != driver.buffer_parameter(buffer, gl::BUFFER_SIZE) {
            self.put(call!(TexBufferRange(target, format, name, offset, size)));
        } else if name != 0 {
            self.put(call!(TexBuffer(target, format, name)));
        }
    }

    /// Each target that the bound texture has an image of a level at, with that image's size.
    unsafe fn faces(&self, target: u32, level: &Level) -> Vec<(u32, Level)> {
        let face = |face| {
            let width =
                self.driver.first(GetTexLevelParameteriv, &[face_target(target, face), level.mip, gl::TEXTURE_WIDTH]);
            (width > 0).then_some((face_target(target, face), Level { width, height: width, ..*level }))
        };
        if target == gl::TEXTURE_CUBE_MAP { (0..6).filter_map(face).collect() } else { vec![(target, *level)] }
    }

    /// The pixel format and type of a level's uploads.
    fn transfer(&self, level: &Level) -> [u32; 2] {
        let (format, kind) = (level.format.pixel_format(), level.format.kind);
        [
            format,
            if self.driver.es && kind == gl::HALF_FLOAT && level.format.internal == format {
                gl::HALF_FLOAT_OES
            } else {
                kind
            },
        ]
    }

    /// Gives the bound texture its levels, and returns them.
    unsafe fn storage(&mut self, target: u32, name: u32, image: Image) -> Vec<Level> {
        let (driver, levels) = (self.driver, self.driver.levels(image));
        match target {
            gl::TEXTURE_BUFFER => self.buffer_texture(),
            _ if name != 0 && !driver.has(10, 31, &[]) => {
                self.lack("the textures of a context older than OpenGL ES 3.1")
            }
            _ => {}
        }
        let Some(first) = levels.first() else { return levels };
        let is_immutable = driver.first(GetTexParameteriv, &[target, gl::TEXTURE_IMMUTABLE_FORMAT]) != 0;
        let (size, internal) = (sides(target, first), first.format.internal);
        if matches!(target, gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY) {
            let commands = if is_immutable {
                [TexStorage2DMultisample, TexStorage3DMultisample]
            } else {
                [TexImage2DMultisample, TexImage3DMultisample]
            };
            let is_fixed = driver.first(GetTexLevelParameteriv, &[target, 0, gl::TEXTURE_FIXED_SAMPLE_LOCATIONS]);
            self.put(call_of(
                commands[size.len() - 2],
                &[&[target, first.samples, internal], &size, &[is_fixed]],
                None,
            ));
        } else if is_immutable {
            self.put(call_of(
                [TexStorage1D, TexStorage2D, TexStorage3D][size.len() - 1],
                &[&[target, levels.len() as u32, internal], &size],
                None,
            ));
        } else {
            // Compressed levels are made by their contents.
            for (face, level) in levels
                .iter()
                .filter(|level| level.format.block.is_none())
                .flat_map(|level| self.faces(target, level))
                .collect::<Vec<_>>()
            {
                let internal = match level.format.internal {
                    // Its bits were chosen by the type of the first upload.
                    gl::DEPTH_COMPONENT if !driver.es => {
                        match driver.first(GetTexLevelParameteriv, &[face, level.mip, gl::TEXTURE_DEPTH_SIZE]) {
                            _ if level.format.kind == gl::FLOAT => gl::DEPTH_COMPONENT32F,
                            ..=16 => gl::DEPTH_COMPONENT16,
                            17..=24 => gl::DEPTH_COMPONENT24,
                            _ => gl::DEPTH_COMPONENT32,
                        }
                    }
                    internal => internal,
                };
                let numbers = [&[face, level.mip, internal][..], &sides(target, &level), &[0], &self.transfer(&level)];
                self.put(call_of([TexImage1D, TexImage2D, TexImage3D][size.len() - 1], &numbers, Some(Value::Word(0))));
            }
        }
        levels
    }

    unsafe fn level_contents(&mut self, name: u32, image: Image, level: &Level) {
        let (driver, Image::Texture { target, .. }) = (self.driver, image) else { return };
        let key = self.key(Kind::Texture, name);
        if level.samples > 0 {
            return self.drawn_contents(key, target, image, level);
        }
        let is_immutable = driver.first(GetTexParameteriv, &[target, gl::TEXTURE_IMMUTABLE_FORMAT]) != 0;
        for (face, level) in self.faces(target, level) {
            let kept = self.state.objects.get(&key).and_then(|texture| texture.uploads.get(&(face, level.mip)));
            let read = || match target {
                gl::TEXTURE_CUBE_MAP => {
                    driver.read_texels(image, &level, Area::whole(&level, face - gl::TEXTURE_CUBE_MAP_POSITIVE_X))
                }
                _ => driver.read_level(image, &level, None),
            };
            let kept = kept.filter(|blocks| {
                level.format.block.is_some() && blocks.len() == level.format.bytes(level.width, level.height)
            });
            let Some(texels) = kept.map(|blocks| blocks.to_vec()).or_else(read) else {
                self.lack(&format!("the contents of a texture in {}", level.format.name()));
                continue;
            };
            let (size, data) = (sides(target, &level), Some(Value::Bytes(&texels)));
            let (at, origin, place) = ([face, level.mip], &[0; 3][..size.len()], size.len() - 1);
            let (internal, bytes) = (level.format.internal, texels.len() as u32);
            let call = match level.format.block {
                None => call_of(
                    [TexSubImage1D, TexSubImage2D, TexSubImage3D][place],
                    &[&at, origin, &size, &self.transfer(&level)],
                    data,
                ),
                Some(_) if is_immutable => call_of(
                    [CompressedTexSubImage1D, CompressedTexSubImage2D, CompressedTexSubImage3D][place],
                    &[&at, origin, &size, &[internal, bytes]],
                    data,
                ),
                Some(_) => call_of(
                    [CompressedTexImage1D, CompressedTexImage2D, CompressedTexImage3D][place],
                    &[&at, &[internal], &size, &[0, bytes]],
                    data,
                ),
            };
            self.put_alone(key, call);
        }
    }
}
