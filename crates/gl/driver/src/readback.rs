//! What a call that reads back writes into the program's memory.

use crate::Driver;
use crate::pixels::{PACK, Rows};
use crate::pointers::Words;
use framelens_gl_api::{Command, gl};

/// Nothing for a call whose result we do not compare. `target` is that of a texture that the call names.
pub unsafe fn readback_rows(driver: &Driver, call: Words, target: u32) -> Option<Rows> {
    use Command::*;
    let (command, target) = (call.command.original(), call.named("target").map_or(target, |stated| stated as u32));
    let (format, kind) = (call.unsigned("format"), call.unsigned("type"));
    let level = call.named("level").or(call.named("lod")).unwrap_or(0) as i32;
    let of_level = |pname| {
        let (texture, unit) = (call.named("texture"), call.named("texunit"));
        Driver::ask(|out| match (texture, unit) {
            (Some(name), _) if call.named("target").is_some() => {
                driver.GetTextureLevelParameterivEXT(name as u32, target, level, pname, out)
            }
            (Some(name), _) => driver.GetTextureLevelParameteriv(name as u32, level, pname, out),
            (_, Some(unit)) => driver.GetMultiTexLevelParameterivEXT(unit as u32, target, level, pname, out),
            _ => driver.GetTexLevelParameteriv(target, level, pname, out),
        }) as usize
    };
    let has_depth =
        matches!(target, gl::TEXTURE_3D | gl::TEXTURE_2D_ARRAY | gl::TEXTURE_CUBE_MAP | gl::TEXTURE_CUBE_MAP_ARRAY);
    let faces = if target == gl::TEXTURE_CUBE_MAP { 6 } else { 1 };
    match command {
        // Bits share their bytes with the program's own.
        _ if kind == gl::BITMAP => None,
        GetBufferSubData | GetNamedBufferSubData => call.count("size").map(Rows::plain),
        ReadPixels | ReadnPixels => Some(PACK.rows(driver, format, kind, call.size(), None)),
        GetTextureSubImage => {
            Some(PACK.rows(driver, format, kind, call.size(), call.count("depth").filter(|_| has_depth)))
        }
        GetTexImage | GetnTexImage | GetnTexImageARB | GetTextureImage | GetTextureImageEXT | GetMultiTexImageEXT => {
            let depth = has_depth.then(|| of_level(gl::TEXTURE_DEPTH) * faces);
            Some(PACK.rows(driver, format, kind, [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT].map(of_level), depth))
        }
        GetCompressedTexImage
        | GetnCompressedTexImage
        | GetnCompressedTexImageARB
        | GetCompressedTextureImageEXT
        | GetCompressedMultiTexImageEXT => PACK
            .compressed_rows(driver, [1; 2], None)
            .is_none()
            .then(|| Rows::plain(of_level(gl::TEXTURE_COMPRESSED_IMAGE_SIZE) * faces)),
        _ => None,
    }
}
