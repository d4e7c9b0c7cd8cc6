//! Where pixels lie in the program's memory.

use crate::Driver;
use framelens_gl_api::gl;
use std::ops::Range;

/// The bytes of one component, or of a whole pixel for a packed type. Zero for an unknown type.
pub fn type_bytes(kind: u32) -> usize {
    match kind {
        gl::BYTE | gl::UNSIGNED_BYTE => 1,
        gl::SHORT | gl::UNSIGNED_SHORT | gl::HALF_FLOAT | gl::HALF_FLOAT_OES | gl::_2_BYTES => 2,
        gl::_3_BYTES => 3,
        gl::INT | gl::UNSIGNED_INT | gl::FLOAT | gl::FIXED | gl::_4_BYTES => 4,
        gl::DOUBLE | gl::INT64_ARB | gl::UNSIGNED_INT64_ARB => 8,
        _ => packed_bytes(kind).unwrap_or(0),
    }
}

fn packed_bytes(kind: u32) -> Option<usize> {
    Some(match kind {
        gl::UNSIGNED_BYTE_3_3_2 | gl::UNSIGNED_BYTE_2_3_3_REV => 1,
        gl::UNSIGNED_SHORT_4_4_4_4
        | gl::UNSIGNED_SHORT_5_5_5_1
        | gl::UNSIGNED_SHORT_5_6_5..=gl::UNSIGNED_SHORT_1_5_5_5_REV => 2,
        gl::UNSIGNED_SHORT_8_8_MESA | gl::UNSIGNED_SHORT_8_8_REV_MESA => 2,
        gl::UNSIGNED_INT_8_8_8_8
        | gl::UNSIGNED_INT_10_10_10_2
        | gl::UNSIGNED_INT_8_8_8_8_REV
        | gl::UNSIGNED_INT_2_10_10_10_REV => 4,
        gl::UNSIGNED_INT_24_8
        | gl::UNSIGNED_INT_10F_11F_11F_REV
        | gl::UNSIGNED_INT_5_9_9_9_REV
        | gl::INT_2_10_10_10_REV => 4,
        gl::UNSIGNED_INT_10_10_10_2_OES | gl::INT_10_10_10_2_OES => 4,
        gl::FLOAT_32_UNSIGNED_INT_24_8_REV => 8,
        _ => return None,
    })
}

/// The bytes of a pixel or a vertex attribute.
pub fn element_bytes(components: usize, kind: u32) -> usize {
    packed_bytes(kind).unwrap_or(components * type_bytes(kind))
}

pub fn pixel_bytes(format: u32, kind: u32) -> usize {
    let components = match format {
        gl::RGBA | gl::BGRA | gl::RGBA_INTEGER | gl::BGRA_INTEGER | gl::ABGR_EXT | gl::SRGB_ALPHA => 4,
        gl::RGB | gl::BGR | gl::RGB_INTEGER | gl::BGR_INTEGER | gl::SRGB => 3,
        gl::RG
        | gl::RG_INTEGER
        | gl::LUMINANCE_ALPHA
        | gl::LUMINANCE_ALPHA_INTEGER_EXT
        | gl::DEPTH_STENCIL
        | gl::HILO_NV
        | gl::DSDT_NV => 2,
        _ => 1,
    };
    element_bytes(components, kind)
}

/// Rows of bytes behind a pointer. The numbers saturate, so that an absurd size stays absurd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows {
    first: usize,
    row_bytes: usize,
    /// The count and the stride of rows, and then of images.
    steps: [(usize, usize); 2],
}

impl Rows {
    pub fn plain(bytes: usize) -> Self {
        Rows { first: 0, row_bytes: bytes, steps: [(1, bytes); 2] }
    }

    /// The end of the last row.
    pub fn end(&self) -> usize {
        let last = |sum: usize, &(count, stride): &(usize, usize)| {
            Some(sum.saturating_add(count.checked_sub(1)?.saturating_mul(stride)))
        };
        let end = self.steps.iter().try_fold(self.first.saturating_add(self.row_bytes), last);
        end.filter(|_| self.row_bytes > 0).unwrap_or(0)
    }

    /// Whether most of the bytes up to the end are in rows.
    pub fn is_dense(&self) -> bool {
        self.steps.iter().fold(self.row_bytes, |bytes, step| bytes.saturating_mul(step.0)) >= self.end() / 4 * 3
            && self.first == 0
    }

    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let Rows { first, row_bytes, steps: [(rows, row_stride), (images, image_stride)] } = *self;
        let starts = (0..images * usize::from(self.end() > 0))
            .flat_map(move |image| (0..rows).map(move |row| first + image * image_stride + row * row_stride));
        starts.map(move |start| start..start + row_bytes)
    }

    pub fn checksum(&self, bytes: &[u8]) -> u64 {
        self.spans().fold(0, |sum, span| framelens_file::checksum_after(sum, &bytes[span]))
    }
}

/// The names of the pixel-store state of one direction.
pub struct Store {
    alignment: u32,
    /// The row length and the image height, and then the pixels, rows and images to skip.
    layout: [u32; 5],
    /// Swapping bytes, the order of bits, and the width, height, depth and bytes of compressed blocks.
    desktop: [u32; 6],
    pub buffer: u32,
    pub binding: u32,
}

pub const UNPACK: Store = Store {
    alignment: gl::UNPACK_ALIGNMENT,
    layout: [
        gl::UNPACK_ROW_LENGTH,
        gl::UNPACK_IMAGE_HEIGHT,
        gl::UNPACK_SKIP_PIXELS,
        gl::UNPACK_SKIP_ROWS,
        gl::UNPACK_SKIP_IMAGES,
    ],
    desktop: [
        gl::UNPACK_SWAP_BYTES,
        gl::UNPACK_LSB_FIRST,
        gl::UNPACK_COMPRESSED_BLOCK_WIDTH,
        gl::UNPACK_COMPRESSED_BLOCK_HEIGHT,
        gl::UNPACK_COMPRESSED_BLOCK_DEPTH,
        gl::UNPACK_COMPRESSED_BLOCK_SIZE,
    ],
    buffer: gl::PIXEL_UNPACK_BUFFER,
    binding: gl::PIXEL_UNPACK_BUFFER_BINDING,
};

pub const PACK: Store = Store {
    alignment: gl::PACK_ALIGNMENT,
    layout: [
        gl::PACK_ROW_LENGTH,
        gl::PACK_IMAGE_HEIGHT,
        gl::PACK_SKIP_PIXELS,
        gl::PACK_SKIP_ROWS,
        gl::PACK_SKIP_IMAGES,
    ],
    desktop: [
        gl::PACK_SWAP_BYTES,
        gl::PACK_LSB_FIRST,
        gl::PACK_COMPRESSED_BLOCK_WIDTH,
        gl::PACK_COMPRESSED_BLOCK_HEIGHT,
        gl::PACK_COMPRESSED_BLOCK_DEPTH,
        gl::PACK_COMPRESSED_BLOCK_SIZE,
    ],
    buffer: gl::PIXEL_PACK_BUFFER,
    binding: gl::PIXEL_PACK_BUFFER_BINDING,
};

/// The pixel-transfer state of a compatibility context, with the values that change nothing.
#[rustfmt::skip]
pub(crate) const TRANSFER: [(u32, f32); 14] = [
    (gl::MAP_COLOR, 0.0), (gl::MAP_STENCIL, 0.0), (gl::INDEX_SHIFT, 0.0), (gl::INDEX_OFFSET, 0.0),
    (gl::RED_SCALE, 1.0), (gl::GREEN_SCALE, 1.0), (gl::BLUE_SCALE, 1.0), (gl::ALPHA_SCALE, 1.0), (gl::DEPTH_SCALE, 1.0),
    (gl::RED_BIAS, 0.0), (gl::GREEN_BIAS, 0.0), (gl::BLUE_BIAS, 0.0), (gl::ALPHA_BIAS, 0.0), (gl::DEPTH_BIAS, 0.0),
];

impl Store {
    fn has(&self, driver: &Driver, pname: u32) -> bool {
        match pname {
            gl::UNPACK_COMPRESSED_BLOCK_WIDTH..=gl::PACK_COMPRESSED_BLOCK_SIZE => {
                driver.has(42, 0, &["ARB_compressed_texture_pixel_storage"])
            }
            _ if !driver.es || pname == self.alignment => true,
            gl::UNPACK_ROW_LENGTH..=gl::UNPACK_SKIP_PIXELS => driver.has(0, 30, &["EXT_unpack_subimage"]),
            gl::PACK_ROW_LENGTH..=gl::PACK_SKIP_PIXELS => driver.has(0, 30, &["NV_pack_subimage"]),
            gl::UNPACK_IMAGE_HEIGHT | gl::UNPACK_SKIP_IMAGES => driver.version >= 30,
            _ => false,
        }
    }

    unsafe fn value(&self, driver: &Driver, pname: u32) -> usize {
        if self.has(driver, pname) { driver.unsigned(pname) as usize } else { 0 }
    }

    /// Each piece that the context has, with its value.
    pub unsafe fn values(&self, driver: &Driver) -> Vec<(u32, i32)> {
        let is_pack = self.buffer == gl::PIXEL_PACK_BUFFER;
        let flips = [
            ("MESA_pack_invert", gl::PACK_INVERT_MESA),
            ("ANGLE_pack_reverse_row_order", gl::PACK_REVERSE_ROW_ORDER_ANGLE),
        ];
        let flips = flips.into_iter().filter(|flip| is_pack && driver.has_extension(flip.0)).map(|flip| flip.1).take(1);
        let names = [self.alignment]
            .into_iter()
            .chain(self.layout)
            .chain(self.desktop)
            .filter(|&pname| self.has(driver, pname));
        names.chain(flips).map(|pname| (pname, driver.integer(pname))).collect()
    }

    pub unsafe fn has_buffer(&self, driver: &Driver) -> bool {
        driver.has_pixel_buffers && driver.integer(self.binding) != 0
    }

    /// A depth makes the image three-dimensional.
    pub unsafe fn rows(&self, driver: &Driver, format: u32, kind: u32, size: [usize; 2], depth: Option<usize>) -> Rows {
        let bits = if kind == gl::BITMAP { 1 } else { 8 * pixel_bytes(format, kind) };
        self.layout_of(driver, bits, [1; 3], self.value(driver, self.alignment), size, depth)
    }

    /// Nothing unless the program has described its blocks, since the other state then has no effect.
    pub unsafe fn compressed_rows(&self, driver: &Driver, size: [usize; 2], depth: Option<usize>) -> Option<Rows> {
        let bytes = Some(self.value(driver, self.desktop[5])).filter(|&bytes| bytes > 0)?;
        let block = [2, 3, 4].map(|place| self.value(driver, self.desktop[place]));
        (block[0] > 0 && block[1] > 0)
            .then(|| self.layout_of(driver, 8 * bytes, block.map(|side| side.max(1)), 1, size, depth))
    }

    unsafe fn layout_of(
        &self,
        driver: &Driver,
        bits: usize,
        block: [usize; 3],
        alignment: usize,
        [width, height]: [usize; 2],
        depth: Option<usize>,
    ) -> Rows {
        let [row_length, image_height, skip_pixels, skip_rows, skip_images] =
            self.layout.map(|pname| self.value(driver, pname));
        let or = |stated: usize, own| if stated > 0 { stated } else { own };
        let row_bits = |pixels: usize| pixels.div_ceil(block[0]).saturating_mul(bits);
        let row_stride = row_bits(or(row_length, width)).div_ceil(8).next_multiple_of(alignment.max(1));
        let image_stride = row_stride.saturating_mul(or(image_height, height).div_ceil(block[1]));
        let skipped = [(skip_rows / block[1], row_stride), (depth.map_or(0, |_| skip_images / block[2]), image_stride)];
        Rows {
            first: skipped.iter().fold(row_bits(skip_pixels) / 8, |sum, (count, stride)| {
                sum.saturating_add(count.saturating_mul(*stride))
            }),
            row_bytes: if width == 0 {
                0
            } else {
                row_bits(width).saturating_add(row_bits(skip_pixels) % 8).div_ceil(8)
            },
            steps: [(height.div_ceil(block[1]), row_stride), (depth.unwrap_or(1).div_ceil(block[2]), image_stride)],
        }
    }

    /// Runs transfers of tightly packed and unchanged pixels, with no buffer bound.
    pub unsafe fn tightly<T>(&self, driver: &Driver, work: impl FnOnce() -> T) -> T {
        let tight = |pname| i32::from(pname == self.alignment);
        let mut store = self.values(driver);
        store.retain(|&(pname, value)| value != tight(pname));
        let found = TRANSFER.iter().filter(|_| driver.compatibility).map(|&(pname, plain)| {
            let mut value = plain;
            driver.GetFloatv(pname, &mut value);
            (pname, plain, value)
        });
        let transfer: Vec<_> = found.filter(|(_, plain, value)| plain != value).collect();
        let buffer = Some(self.binding)
            .filter(|_| driver.has_pixel_buffers)
            .map(|binding| driver.unsigned(binding))
            .filter(|&name| name != 0);
        store.iter().for_each(|&(pname, _)| driver.PixelStorei(pname, tight(pname)));
        transfer.iter().for_each(|&(pname, plain, _)| driver.PixelTransferf(pname, plain));
        buffer.inspect(|_| driver.BindBuffer(self.buffer, 0));
        let result = work();
        buffer.inspect(|&name| driver.BindBuffer(self.buffer, name));
        transfer.iter().for_each(|&(pname, _, value)| driver.PixelTransferf(pname, value));
        store.iter().for_each(|&(pname, value)| driver.PixelStorei(pname, value));
        result
    }
}
