//! Describes textures, renderbuffers and windows. Any of these may leave errors, so the layer calls them quietly.

use crate::{Driver, Format};
use framelens_gl_api::{added, gl};
use framelens_texel::Channel;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Image {
    Texture {
        target: u32,
        name: u32,
    },
    Renderbuffer(u32),
    /// Of the drawable that is current for reading: `GL_BACK`, `GL_FRONT`, or `GL_DEPTH` for depth and stencil.
    Window(u32, added::Drawable),
}

/// One mip level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    pub mip: u32,
    pub width: u32,
    /// It is 1 for an array of one-dimensional images.
    pub height: u32,
    /// Array layers, faces or slices.
    pub layers: u32,
    /// Zero unless it is multisampled.
    pub samples: u32,
    pub format: Format,
}

impl Level {
    /// Nothing if the drawable lacks that buffer.
    pub fn of_window(buffer: u32, added::Drawable { width, height, config }: added::Drawable) -> Option<Level> {
        let internal = match (buffer, config.colour, config.depth, config.stencil) {
            (gl::DEPTH, _, 0, 0) => return None,
            (gl::DEPTH, _, 0, _) => gl::STENCIL_INDEX8,
            (gl::DEPTH, _, ..=16, 0) => gl::DEPTH_COMPONENT16,
            (gl::DEPTH, _, ..=24, 0) => gl::DEPTH_COMPONENT24,
            (gl::DEPTH, _, _, 0) => gl::DEPTH_COMPONENT32,
            (gl::DEPTH, ..) => gl::DEPTH24_STENCIL8,
            _ if config.float => gl::RGBA16F,
            (_, [5, 6, 5, 0], ..) => gl::RGB565,
            (_, [10, ..], ..) => gl::RGB10_A2,
            (_, [.., 0], ..) => gl::RGB8,
            _ => gl::RGBA8,
        };
        Some(Level { mip: 0, width, height, layers: 1, samples: config.samples, format: Format::of(internal)? })
    }
}

/// The target that has a texture's images. For a cube map it is that of a face.
pub fn face_target(target: u32, face: u32) -> u32 {
    if target == gl::TEXTURE_CUBE_MAP { gl::TEXTURE_CUBE_MAP_POSITIVE_X + face % 6 } else { target }
}

/// What a texture and a renderbuffer call the bits of a channel.
fn size_names(letter: char) -> [u32; 2] {
    match letter {
        'r' => [gl::TEXTURE_RED_SIZE, gl::RENDERBUFFER_RED_SIZE],
        'g' => [gl::TEXTURE_GREEN_SIZE, gl::RENDERBUFFER_GREEN_SIZE],
        'b' => [gl::TEXTURE_BLUE_SIZE, gl::RENDERBUFFER_BLUE_SIZE],
        'a' => [gl::TEXTURE_ALPHA_SIZE, gl::RENDERBUFFER_ALPHA_SIZE],
        'l' => [gl::TEXTURE_LUMINANCE_SIZE, gl::RENDERBUFFER_RED_SIZE],
        'i' => [gl::TEXTURE_INTENSITY_SIZE, gl::RENDERBUFFER_RED_SIZE],
        'd' => [gl::TEXTURE_DEPTH_SIZE, gl::RENDERBUFFER_DEPTH_SIZE],
        _ => [gl::TEXTURE_STENCIL_SIZE, gl::RENDERBUFFER_STENCIL_SIZE],
    }
}

impl Driver {
    /// Nothing if there is no such level, or for a buffer texture. On ES, a texture needs version 3.1.
    pub unsafe fn level(&self, image: Image, mip: u32) -> Option<Level> {
        let level = match image {
            Image::Texture { target: gl::TEXTURE_BUFFER, .. } => return None,
            Image::Texture { target, name } => self.with_texture(target, name, || self.bound_level(target, mip)),
            _ if mip > 0 => return None,
            Image::Window(buffer, drawable) => Level::of_window(buffer, drawable),
            Image::Renderbuffer(name) => self.with_renderbuffer(name, || {
                let ask =
                    |pname| Driver::ask(|out| self.GetRenderbufferParameteriv(gl::RENDERBUFFER, pname, out)) as u32;
                let named = Format::of(ask(gl::RENDERBUFFER_INTERNAL_FORMAT))?;
                let bits: Vec<_> = named.channels.chars().map(|letter| ask(size_names(letter)[1])).collect();
                let [width, height, samples] =
                    [gl::RENDERBUFFER_WIDTH, gl::RENDERBUFFER_HEIGHT, gl::RENDERBUFFER_SAMPLES].map(ask);
                Some(Level { mip, width, height, layers: 1, samples, format: named.stored_with(&bits, false) })
            }),
        };
        level.filter(|level| level.width > 0 && level.height > 0 && level.layers > 0)
    }

    unsafe fn bound_level(&self, target: u32, mip: u32) -> Option<Level> {
        let of_face = |face, pname| {
            Driver::ask(|out| self.GetTexLevelParameteriv(face_target(target, face), mip as i32, pname, out)) as u32
        };
        let faces = if target == gl::TEXTURE_CUBE_MAP { 6 } else { 1 };
        let face = (0..faces).find(|&face| of_face(face, gl::TEXTURE_WIDTH) > 0)?;
        let ask = |pname| of_face(face, pname);
        let [width, height, depth, internal] =
            [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT, gl::TEXTURE_DEPTH, gl::TEXTURE_INTERNAL_FORMAT].map(ask);
        let format = Format::of(internal).map_or(Format::decoded(internal), |named| {
            let letters = named.channels.chars().filter(|&letter| !self.es || letter != 'l');
            let bits: Vec<_> = letters.map(|letter| ask(size_names(letter)[0])).collect();
            let kind = if named.has(Channel::Depth) { gl::TEXTURE_DEPTH_TYPE } else { gl::TEXTURE_RED_TYPE };
            named.stored_with(&bits, self.version >= 30 && ask(kind) == gl::FLOAT)
        });
        let is_multisampled = matches!(target, gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY);
        let samples = if is_multisampled { ask(gl::TEXTURE_SAMPLES) } else { 0 };
        let (height, layers) = if target == gl::TEXTURE_1D_ARRAY { (1, height) } else { (height, depth.max(faces)) };
        Some(Level { mip, width, height, layers, samples, format })
    }

    /// Every level that an image has. A texture may lack some between others.
    pub unsafe fn levels(&self, image: Image) -> Vec<Level> {
        let Image::Texture { target, name } = image else { return self.level(image, 0).into_iter().collect() };
        let most = match target {
            gl::TEXTURE_BUFFER => 0,
            gl::TEXTURE_RECTANGLE | gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY => 1,
            _ => self.unsigned(gl::MAX_TEXTURE_SIZE).max(1).ilog2() + 1,
        };
        self.with_texture(target, name, || (0..most).filter_map(|mip| self.bound_level(target, mip)).collect())
    }
}
