//! Keeps the compressed blocks that a program uploads, where its driver cannot give them back.
//!
//! ES reads blocks only by copying them to a texture of integers. That needs version 3.2, and leaves out ETC1.

use crate::pixels::UNPACK;
use crate::pointers::Words;
use crate::{Driver, Format};
use framelens_gl_api::{Command, gl};
use framelens_gl_state::Object;
use std::sync::Arc;

pub struct Upload {
    /// The driver's name.
    pub texture: u32,
    /// The face and the level.
    place: (u32, u32),
    level_bytes: usize,
    /// In bytes: where it starts in the level, and the length of a row of blocks there and here.
    start: usize,
    rows: [usize; 2],
    blocks: Vec<u8>,
}

impl Driver {
    /// Comes after any call that the driver has had.
    #[inline]
    pub unsafe fn upload_to_keep(&self, call: Words) -> Option<Upload> {
        let is_compressed =
            || matches!(call.command.original(), Command::CompressedTexImage2D | Command::CompressedTexSubImage2D);
        (self.es && is_compressed()).then(|| self.compressed_upload(call))?
    }

    unsafe fn compressed_upload(&self, call: Words) -> Option<Upload> {
        let format = Format::of(call.named("internalformat").or(call.named("format"))? as u32)?;
        let is_copied = self.has(0, 32, &["EXT_copy_image", "OES_copy_image"]) && format.internal != gl::ETC1_RGB8_OES;
        format.block.filter(|_| !is_copied)?;
        let [face, level, x, y, width, height] =
            ["target", "level", "xoffset", "yoffset", "width", "height"].map(|name| call.unsigned(name));
        let (bytes, data) =
            (call.count("imageSize").filter(|&bytes| bytes == format.bytes(width, height))?, call.named("data")?);
        self.quietly(|| {
            let side = |pname| Driver::ask(|out| self.GetTexLevelParameteriv(face, level as i32, pname, out)) as u32;
            let [across, down] = [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT].map(side);
            (x.checked_add(width)? <= across && y.checked_add(height)? <= down && bytes > 0).then_some(())?;
            Some(Upload {
                texture: self.unsigned(if face == gl::TEXTURE_2D {
                    gl::TEXTURE_BINDING_2D
                } else {
                    gl::TEXTURE_BINDING_CUBE_MAP
                }),
                place: (face, level),
                level_bytes: format.bytes(across, down),
                start: format.bytes(across, y) + format.bytes(x, 1),
                rows: [across, width].map(|side| format.bytes(side, 1)),
                blocks: match data {
                    _ if UNPACK.has_buffer(self) => self.read_buffer(self.unsigned(UNPACK.binding), data, bytes)?,
                    0 => vec![0; bytes],
                    _ => std::slice::from_raw_parts(data as *const u8, bytes).to_vec(),
                },
            })
        })
    }
}

impl Upload {
    pub fn keep_in(&self, texture: &mut Object) {
        let level = Arc::make_mut(texture.uploads.entry(self.place).or_default());
        level.resize(self.level_bytes, 0);
        let rows = level.get_mut(self.start..).unwrap_or_default().chunks_mut(self.rows[0]);
        for (row, new) in rows.zip(self.blocks.chunks(self.rows[1])) {
            row.iter_mut().zip(new).for_each(|(byte, new)| *byte = *new);
        }
    }
}
