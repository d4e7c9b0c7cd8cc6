//! The compressed formats.

use framelens_gl_api::gl;
use framelens_texel::{Codec, Numeric};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// Absent if only the driver can decode it.
    pub codec: Option<Codec>,
    pub size: [u32; 2],
    pub bytes: u32,
    pub ktx_format: u32,
}

#[rustfmt::skip]
const ASTC_SIZES: [[u32; 2]; 14] = [
    [4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8], [10, 5], [10, 6], [10, 8], [10, 10], [12, 10], [12, 12],
];

/// Each linear or unsigned format, the other of its pair and that one's kind of number, and the first's KTX number.
#[rustfmt::skip]
const PAIRS: [(u32, u32, Numeric, Codec, u32); 14] = [
    (gl::COMPRESSED_RGB_S3TC_DXT1_EXT, gl::COMPRESSED_SRGB_S3TC_DXT1_EXT, Numeric::Srgb, Codec::Bc1Rgb, 131),
    (gl::COMPRESSED_RGBA_S3TC_DXT1_EXT, gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, Numeric::Srgb, Codec::Bc1Rgba, 133),
    (gl::COMPRESSED_RGBA_S3TC_DXT3_EXT, gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, Numeric::Srgb, Codec::Bc2, 135),
    (gl::COMPRESSED_RGBA_S3TC_DXT5_EXT, gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, Numeric::Srgb, Codec::Bc3, 137),
    (gl::COMPRESSED_RED_RGTC1, gl::COMPRESSED_SIGNED_RED_RGTC1, Numeric::Snorm, Codec::Bc4, 139),
    (gl::COMPRESSED_RG_RGTC2, gl::COMPRESSED_SIGNED_RG_RGTC2, Numeric::Snorm, Codec::Bc5, 141),
    (gl::COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, gl::COMPRESSED_RGB_BPTC_SIGNED_FLOAT, Numeric::Float, Codec::Bc6h, 143),
    (gl::COMPRESSED_RGBA_BPTC_UNORM, gl::COMPRESSED_SRGB_ALPHA_BPTC_UNORM, Numeric::Srgb, Codec::Bc7, 145),
    (gl::COMPRESSED_RGB8_ETC2, gl::COMPRESSED_SRGB8_ETC2, Numeric::Srgb, Codec::Etc2Rgb, 147),
    (gl::ETC1_RGB8_OES, gl::ETC1_SRGB8_NV, Numeric::Srgb, Codec::Etc2Rgb, 147),
    (gl::COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, gl::COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, Numeric::Srgb, Codec::Etc2RgbA1, 149),
    (gl::COMPRESSED_RGBA8_ETC2_EAC, gl::COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, Numeric::Srgb, Codec::Etc2Rgba, 151),
    (gl::COMPRESSED_R11_EAC, gl::COMPRESSED_SIGNED_R11_EAC, Numeric::Snorm, Codec::EacR, 153),
    (gl::COMPRESSED_RG11_EAC, gl::COMPRESSED_SIGNED_RG11_EAC, Numeric::Snorm, Codec::EacRg, 155),
];

impl Block {
    pub(crate) fn of(internal: u32) -> Option<(Block, Numeric)> {
        use Codec::*;
        let astc =
            [(gl::COMPRESSED_RGBA_ASTC_4x4, Numeric::Unorm), (gl::COMPRESSED_SRGB8_ALPHA8_ASTC_4x4, Numeric::Srgb)];
        for ((first, numeric), second) in astc.into_iter().zip(0..) {
            let place = internal.wrapping_sub(first);
            if let Some(&size) = ASTC_SIZES.get(place as usize) {
                return Some((
                    Block { codec: Some(Astc), size, bytes: 16, ktx_format: 157 + 2 * place + second },
                    numeric,
                ));
            }
        }
        let other = |size, bytes, numeric| Some((Block { codec: None, size, bytes, ktx_format: 0 }, numeric));
        match internal {
            gl::COMPRESSED_RGB_FXT1_3DFX | gl::COMPRESSED_RGBA_FXT1_3DFX => return other([8, 4], 16, Numeric::Unorm),
            gl::COMPRESSED_LUMINANCE_LATC1_EXT => return other([4; 2], 8, Numeric::Unorm),
            gl::COMPRESSED_SIGNED_LUMINANCE_LATC1_EXT => return other([4; 2], 8, Numeric::Snorm),
            gl::COMPRESSED_SIGNED_LUMINANCE_ALPHA_LATC2_EXT => return other([4; 2], 16, Numeric::Snorm),
            gl::COMPRESSED_LUMINANCE_ALPHA_LATC2_EXT | gl::COMPRESSED_LUMINANCE_ALPHA_3DC_ATI => {
                return other([4; 2], 16, Numeric::Unorm);
            }
            _ => {}
        }
        let (first, _, numeric, codec, ktx) = PAIRS.into_iter().find(|row| row.0 == internal || row.1 == internal)?;
        let numeric = match codec {
            _ if first != internal => numeric,
            Bc6h => Numeric::Ufloat,
            _ => Numeric::Unorm,
        };
        let bytes = if matches!(codec, Bc1Rgb | Bc1Rgba | Bc4 | Etc2Rgb | Etc2RgbA1 | EacR) { 8 } else { 16 };
        Some((
            Block { codec: Some(codec), size: [4; 2], bytes, ktx_format: ktx + u32::from(first != internal) },
            numeric,
        ))
    }
}
