//! How much the driver reads through each pointer of a call. The layer records that, and a replay provides it.

use crate::Driver;
use crate::pixels::{PACK, Rows, UNPACK, pixel_bytes, type_bytes};
use framelens_gl_api::{Command, Length, gl};

/// No program has memory at a lower address, so such a pointer needs no query to be known as an offset.
pub const LOWEST_ADDRESS: u64 = 1 << 16;
/// The most that one pointer may hold, which keeps a call within a record.
pub const MAX_POINTER_BYTES: usize = 1000 << 20;

/// A call's arguments as the driver gets them.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub command: Command,
    pub words: &'a [u64],
}

impl Words<'_> {
    pub fn named(self, parameter: &str) -> Option<u64> {
        self.words.get(self.command.original().definition().place(parameter)?).copied()
    }

    pub fn unsigned(self, parameter: &str) -> u32 {
        self.named(parameter).unwrap_or(0) as u32
    }

    /// A negative count is an error, for which the driver reads nothing.
    pub fn count(self, parameter: &str) -> Option<usize> {
        self.named(parameter).map(|word| (word as i64).max(0) as usize)
    }

    pub(crate) fn size(self) -> [usize; 2] {
        ["width", "height"].map(|side| self.count(side).unwrap_or(1))
    }
}

/// Whether a pointer of this kind is now an offset into a buffer.
pub unsafe fn is_offset(driver: &Driver, length: Length) -> bool {
    match length {
        Length::Image | Length::Compressed | Length::PixelMap => UNPACK.has_buffer(driver),
        Length::Packed => PACK.has_buffer(driver),
        Length::Vertices => driver.integer(gl::ARRAY_BUFFER_BINDING) != 0,
        Length::Indices | Length::IndexLists => driver.integer(gl::ELEMENT_ARRAY_BUFFER_BINDING) != 0,
        Length::Indirect => {
            driver.has(40, 31, &["ARB_draw_indirect"]) && driver.integer(gl::DRAW_INDIRECT_BUFFER_BINDING) != 0
        }
        Length::QueryResult => {
            driver.has(44, 0, &["ARB_query_buffer_object"]) && driver.integer(gl::QUERY_BUFFER_BINDING) != 0
        }
        _ => false,
    }
}

fn values_of(pname: u32) -> usize {
    match pname {
        gl::TEXTURE_BORDER_COLOR
        | gl::TEXTURE_SWIZZLE_RGBA
        | gl::TEXTURE_ENV_COLOR
        | gl::TEXTURE_CROP_RECT_OES
        | gl::FOG_COLOR => 4,
        gl::AMBIENT
        | gl::DIFFUSE
        | gl::SPECULAR
        | gl::POSITION
        | gl::EMISSION
        | gl::AMBIENT_AND_DIFFUSE
        | gl::LIGHT_MODEL_AMBIENT => 4,
        gl::OBJECT_PLANE | gl::EYE_PLANE | gl::PATCH_DEFAULT_OUTER_LEVEL => 4,
        gl::SPOT_DIRECTION | gl::COLOR_INDEXES | gl::POINT_DISTANCE_ATTENUATION => 3,
        gl::PATCH_DEFAULT_INNER_LEVEL => 2,
        _ => 1,
    }
}

/// The numbers in one control point of an evaluator.
pub fn control_point_size(target: u32) -> usize {
    let place = target.checked_sub(if target >= gl::MAP2_COLOR_4 { gl::MAP2_COLOR_4 } else { gl::MAP1_COLOR_4 });
    place.and_then(|place| [4, 1, 3, 1, 2, 3, 4, 3, 4].get(place as usize).copied()).unwrap_or(0)
}

pub fn is_proxy(target: u32) -> bool {
    #[rustfmt::skip]
    const PROXIES: [u32; 8] = [
        gl::PROXY_TEXTURE_1D, gl::PROXY_TEXTURE_2D, gl::PROXY_TEXTURE_3D, gl::PROXY_TEXTURE_RECTANGLE,
        gl::PROXY_TEXTURE_1D_ARRAY, gl::PROXY_TEXTURE_2D_ARRAY, gl::PROXY_TEXTURE_CUBE_MAP, gl::PROXY_TEXTURE_CUBE_MAP_ARRAY,
    ];
    PROXIES.contains(&target)
}

/// What is read through a pointer that is not an offset. For texts it is the stated length, or nothing.
#[inline]
pub unsafe fn rows(driver: &Driver, call: Words, place: usize) -> Rows {
    let parameter = &call.command.definition().parameters[place];
    let (at, count) = (|place: usize| (call.words[place] as i64).max(0) as usize, |name| call.count(name).unwrap_or(0));
    let elements = match parameter.length.unwrap_or(Length::Omitted) {
        Length::Constant(count) => count as usize,
        Length::Count(count, times) => at(count).saturating_mul(times as usize),
        Length::Text(length) => length.map_or(0, at),
        Length::ByPname => values_of(call.unsigned("pname")),
        Length::ClearValue => {
            if call.unsigned("buffer") == gl::COLOR {
                4
            } else {
                1
            }
        }
        Length::Texel => pixel_bytes(call.unsigned("format"), call.unsigned("type")),
        Length::Lists => count("n") * type_bytes(call.unsigned("type")),
        Length::PixelMap => count("mapsize"),
        Length::Indices => count("count") * type_bytes(call.unsigned("type")),
        Length::IndexLists => count("drawcount") * size_of::<u64>(),
        Length::Retained => count("size"),
        Length::ControlPoints => {
            let steps = [("order", "stride"), ("uorder", "ustride"), ("vorder", "vstride")];
            let span = |(order, stride)| count(order).saturating_sub(1) * count(stride);
            steps.into_iter().map(span).sum::<usize>() + control_point_size(call.unsigned("target"))
        }
        Length::Indirect => {
            let record = if call.named("type").is_some() { 20 } else { 16 };
            let stride = call.count("stride").filter(|&stride| stride > 0).unwrap_or(record);
            call.count("drawcount").unwrap_or(1).checked_sub(1).map_or(0, |before| before * stride + record)
        }
        Length::Image | Length::Compressed if is_proxy(call.unsigned("target")) => 0,
        Length::Compressed => UNPACK
            .compressed_rows(driver, call.size(), call.count("depth"))
            .map_or(0, |rows| rows.end())
            .max(count("imageSize")),
        Length::Image => {
            let size = if call.command == Command::PolygonStipple { [32; 2] } else { call.size() };
            let kind = call.named("type").map_or(gl::BITMAP, |kind| kind as u32);
            return UNPACK.rows(driver, call.unsigned("format"), kind, size, call.count("depth"));
        }
        Length::Texts(_)
        | Length::Null
        | Length::Omitted
        | Length::Given
        | Length::Vertices
        | Length::Packed
        | Length::QueryResult => 0,
    };
    Rows::plain(elements.saturating_mul(parameter.element.bytes()))
}
