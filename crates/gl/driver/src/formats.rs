//! Internal formats: the pixel format and type that carry each one unchanged, and how to read those bytes.
//!
//! An uncompressed format's name spells out its channels, bits and kind of number, so no table lists them.

use crate::blocks::Block;
use crate::pixels::{pixel_bytes, type_bytes};
use framelens_gl_api::{enum_name, gl};
use framelens_texel::{Channel, Component, Encoding, Numeric, TexelFormat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub internal: u32,
    /// Some of `rgba`, or `l` for luminance, `i` for intensity, `d` for depth and `s` for stencil, in memory's order.
    pub channels: &'static str,
    pub numeric: Numeric,
    /// The type that transfers it. It is zero if transfers are of blocks.
    pub kind: u32,
    /// The bits that count of a depth in a wider type.
    depth_bits: u32,
    pub block: Option<Block>,
}

/// The bits of a packed type's components in their order, and whether the first is the lowest.
fn packing(kind: u32) -> Option<(&'static [u32], bool)> {
    Some(match kind {
        gl::UNSIGNED_BYTE_3_3_2 => (&[3, 3, 2], false),
        gl::UNSIGNED_SHORT_5_6_5 => (&[5, 6, 5], false),
        gl::UNSIGNED_SHORT_4_4_4_4 => (&[4; 4], false),
        gl::UNSIGNED_SHORT_5_5_5_1 => (&[5, 5, 5, 1], false),
        gl::UNSIGNED_INT_2_10_10_10_REV | gl::INT_2_10_10_10_REV => (&[10, 10, 10, 2], true),
        gl::UNSIGNED_INT_10F_11F_11F_REV => (&[11, 11, 10], true),
        gl::UNSIGNED_INT_5_9_9_9_REV => (&[9; 3], true),
        _ => return None,
    })
}

/// Texels or vertex attributes of a type. `channels` is as in [`Format::channels`], for colour.
pub fn texel_format(name: String, channels: &str, kind: u32, numeric: Numeric) -> TexelFormat {
    use Channel::*;
    let size = type_bytes(kind) as u32;
    let (mut components, mut before) = (Vec::new(), 0);
    for (place, letter) in channels.chars().enumerate() {
        let bits = packing(kind).map_or(8 * size, |(all, _)| all.get(place).copied().unwrap_or(0));
        let offset = if matches!(packing(kind), Some((_, false))) { 8 * size - before - bits } else { before };
        let numeric = if letter == 'a' && numeric == Numeric::Srgb { Numeric::Unorm } else { numeric };
        let filled: &[Channel] = match letter {
            _ if bits == 0 => &[],
            'r' => &[Red],
            'g' => &[Green],
            'b' => &[Blue],
            'a' => &[Alpha],
            'l' => &[Red, Green, Blue],
            _ => &[Red, Green, Blue, Alpha],
        };
        components.extend(filled.iter().map(|&channel| Component { channel, offset, bits, numeric }));
        before += bits;
    }
    TexelFormat { name, bytes: before.div_ceil(8).max(size), components }
}

fn channels_in(name: &str) -> Option<&'static str> {
    #[rustfmt::skip]
    const STARTS: [(&str, &str); 16] = [
        ("DEPTH", "d"), ("STENCIL_INDEX", "s"), ("LUMINANCE", "l"), ("SLUMINANCE", "l"), ("INTENSITY", "i"),
        ("ALPHA", "a"), ("BGRA", "bgra"), ("RGBA", "rgba"), ("RGB", "rgb"), ("SRGB", "rgb"), ("RG", "rg"), ("SRG", "rg"),
        ("RED", "r"), ("SR8", "r"), ("R8", "r"), ("R", "r"),
    ];
    let (start, channels) = STARTS.into_iter().find(|(start, _)| name.starts_with(start))?;
    let rest = &name[start.len()..];
    let words = ["ALPHA", "COMPONENT", "STENCIL", "SNORM", "UI", "I", "F", "A"];
    let is_word = |word: &str| word.is_empty() || words.contains(&word);
    rest.split(|symbol: char| !symbol.is_ascii_uppercase()).all(is_word).then_some(match channels {
        "d" if rest.contains("STENCIL") => "ds",
        "l" if rest.contains("_A") => "la",
        "rgb" if rest.contains("_A") => "rgba",
        plain => plain,
    })
}

impl Format {
    /// As its name describes it. Nothing for a format that we do not know, or whose compression the driver chooses.
    pub fn of(internal: u32) -> Option<Format> {
        use Numeric::*;
        let plain = |channels, numeric, kind| Format { internal, channels, numeric, kind, depth_bits: 0, block: None };
        if let Some((block, numeric)) = Block::of(internal) {
            return Some(Format { block: Some(block), ..plain("rgba", numeric, 0) });
        }
        match internal {
            1..=4 => return Some(plain(["l", "la", "rgb", "rgba"][internal as usize - 1], Unorm, gl::UNSIGNED_BYTE)),
            gl::R3_G3_B2 => return Some(plain("rgb", Unorm, gl::UNSIGNED_BYTE_3_3_2)),
            gl::RGB565 => return Some(plain("rgb", Unorm, gl::UNSIGNED_SHORT_5_6_5)),
            gl::RGBA4 => return Some(plain("rgba", Unorm, gl::UNSIGNED_SHORT_4_4_4_4)),
            gl::RGB5_A1 => return Some(plain("rgba", Unorm, gl::UNSIGNED_SHORT_5_5_5_1)),
            gl::RGB10_A2 => return Some(plain("rgba", Unorm, gl::UNSIGNED_INT_2_10_10_10_REV)),
            gl::RGB10_A2UI => return Some(plain("rgba", Uint, gl::UNSIGNED_INT_2_10_10_10_REV)),
            gl::R11F_G11F_B10F => return Some(plain("rgb", Ufloat, gl::UNSIGNED_INT_10F_11F_11F_REV)),
            gl::RGB9_E5 => return Some(plain("rgb", SharedExponent, gl::UNSIGNED_INT_5_9_9_9_REV)),
            _ => {}
        }
        let name = enum_name("InternalFormat", internal);
        let vendors = ["_EXT", "_ARB", "_OES", "_NV"];
        let name = vendors.iter().fold(name.strip_prefix("GL_")?, |name, vendor| name.trim_end_matches(vendor));
        let channels = channels_in(name)?;
        let bits = name.split(|symbol: char| !symbol.is_ascii_digit()).find_map(|digits| digits.parse().ok());
        let marks =
            [("_SNORM", Snorm), ("UI", Uint), ("8I", Sint), ("6I", Sint), ("2I", Sint), ("6F", Float), ("2F", Float)];
        let numeric = match marks.into_iter().find(|(mark, _)| name.contains(mark)) {
            _ if channels == "s" => Uint,
            Some((_, numeric)) => numeric,
            None if name.starts_with('S') => Srgb,
            None => Unorm,
        };
        Some(plain(channels, numeric, 0).with_bits(bits.unwrap_or(if channels.starts_with('d') { 24 } else { 8 })))
    }

    fn with_bits(self, bits: u32) -> Format {
        use Numeric::*;
        let kind = match (self.channels, self.numeric, bits) {
            ("ds", Float, _) => gl::FLOAT_32_UNSIGNED_INT_24_8_REV,
            ("ds", ..) => gl::UNSIGNED_INT_24_8,
            ("s", ..) => gl::UNSIGNED_BYTE,
            (_, Float, ..=16) => gl::HALF_FLOAT,
            (_, Float, _) => gl::FLOAT,
            (_, Snorm | Sint, ..=8) => gl::BYTE,
            (_, Snorm | Sint, ..=16) => gl::SHORT,
            (_, Snorm | Sint, _) => gl::INT,
            (_, _, ..=8) => gl::UNSIGNED_BYTE,
            (_, _, ..=16) => gl::UNSIGNED_SHORT,
            _ => gl::UNSIGNED_INT,
        };
        Format { kind, depth_bits: if self.has(Channel::Depth) { bits } else { 0 }, ..self }
    }

    /// A driver may keep other bits than a name says. `bits` are of its channels, in order.
    pub fn stored_with(self, bits: &[u32], is_float: bool) -> Format {
        let widest = if self.has(Channel::Depth) { bits.first() } else { bits.iter().max() }.copied().unwrap_or(0);
        if self.block.is_some() || self.numeric != Numeric::Unorm || widest == 0 {
            return self;
        }
        let kinds = [
            gl::UNSIGNED_BYTE_3_3_2,
            gl::UNSIGNED_SHORT_5_6_5,
            gl::UNSIGNED_SHORT_4_4_4_4,
            gl::UNSIGNED_SHORT_5_5_5_1,
            gl::UNSIGNED_INT_2_10_10_10_REV,
        ];
        match kinds.into_iter().find(|&kind| packing(kind).is_some_and(|(own, _)| own == bits)) {
            Some(kind) => Format { kind, ..self },
            None => Format { numeric: if is_float { Numeric::Float } else { self.numeric }, ..self }.with_bits(widest),
        }
    }

    /// The values that a shader would read of an image whose own bytes cannot be had.
    pub fn decoded(internal: u32) -> Format {
        let numeric = Format::of(internal).map_or(Numeric::Unorm, |own| own.numeric);
        let (numeric, bits) = match numeric {
            Numeric::Unorm | Numeric::Srgb => (numeric, 8),
            _ => (Numeric::Float, 32),
        };
        Format { internal, channels: "rgba", numeric, kind: 0, depth_bits: 0, block: None }.with_bits(bits)
    }

    pub fn name(&self) -> String {
        match self.internal {
            count @ 1..=4 => ["GL_LUMINANCE", "GL_LUMINANCE_ALPHA", "GL_RGB", "GL_RGBA"][count as usize - 1].into(),
            other => enum_name("InternalFormat", other),
        }
    }

    /// Ask for [`Channel::Red`] to learn whether it has colour.
    pub fn has(&self, aspect: Channel) -> bool {
        match aspect {
            Channel::Depth => self.channels.starts_with('d'),
            Channel::Stencil => self.channels.ends_with('s'),
            _ => !self.has(Channel::Depth) && !self.has(Channel::Stencil),
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    /// The pixel format that transfers it.
    pub fn pixel_format(&self) -> u32 {
        let [plain, integer] = match self.channels {
            "d" => [gl::DEPTH_COMPONENT; 2],
            "s" => [gl::STENCIL_INDEX; 2],
            "ds" => [gl::DEPTH_STENCIL; 2],
            "l" | "i" => [gl::LUMINANCE, gl::LUMINANCE_INTEGER_EXT],
            "la" => [gl::LUMINANCE_ALPHA, gl::LUMINANCE_ALPHA_INTEGER_EXT],
            "a" => [gl::ALPHA, gl::ALPHA_INTEGER],
            "r" => [gl::RED, gl::RED_INTEGER],
            "rg" => [gl::RG, gl::RG_INTEGER],
            "rgb" => [gl::RGB, gl::RGB_INTEGER],
            "bgra" => [gl::BGRA, gl::BGRA_INTEGER],
            _ => [gl::RGBA, gl::RGBA_INTEGER],
        };
        if self.is_integer() { integer } else { plain }
    }

    /// Of one layer, tightly packed.
    pub fn bytes(&self, width: u32, height: u32) -> usize {
        let ([across, down], each) = match self.block {
            Some(block) => (block.size, block.bytes as usize),
            None => ([1; 2], pixel_bytes(self.pixel_format(), self.kind)),
        };
        (width.div_ceil(across) as usize * height.div_ceil(down) as usize).saturating_mul(each)
    }

    /// Of what [`Format::extract`] gives.
    pub fn encoding(&self, aspect: Channel) -> Encoding {
        let alone = |bits: u32, numeric| {
            let components = vec![Component { channel: aspect, offset: 0, bits, numeric }];
            Encoding::Texels(TexelFormat { name: self.name(), bytes: bits.next_power_of_two() / 8, components })
        };
        match (self.block, aspect) {
            (Some(Block { codec: Some(codec), size: [width, height], .. }), _) => {
                Encoding::Blocks { codec, numeric: self.numeric, width, height }
            }
            (Some(_), _) => Encoding::Unknown,
            (_, Channel::Stencil) => alone(8, Numeric::Uint),
            (_, Channel::Depth) if self.kind == gl::UNSIGNED_INT_24_8 => alone(24, self.numeric),
            (_, Channel::Depth) => alone(self.depth_bits.clamp(16, 32).next_multiple_of(8), self.numeric),
            _ => Encoding::Texels(texel_format(self.name(), self.channels, self.kind, self.numeric)),
        }
    }

    /// One aspect of transferred texels. A depth of 24 bits moves to the low end of its word.
    pub fn extract(&self, aspect: Channel, texels: Vec<u8>) -> Vec<u8> {
        let words = texels.as_chunks::<4>().0.iter().map(|&word| u32::from_le_bytes(word));
        let rounded = |word: u32| ((u64::from(word) * 0xff_ffff + (1 << 31)) / u64::from(u32::MAX)) as u32;
        match (self.kind, aspect) {
            (gl::UNSIGNED_INT_24_8, Channel::Depth) => words.flat_map(|word| (word >> 8).to_le_bytes()).collect(),
            (gl::UNSIGNED_INT_24_8, _) => words.map(|word| word as u8).collect(),
            (gl::FLOAT_32_UNSIGNED_INT_24_8_REV, Channel::Depth) => {
                words.step_by(2).flat_map(u32::to_le_bytes).collect()
            }
            (gl::FLOAT_32_UNSIGNED_INT_24_8_REV, _) => words.skip(1).step_by(2).map(|word| word as u8).collect(),
            (gl::UNSIGNED_INT, Channel::Depth) if self.depth_bits <= 24 => {
                words.flat_map(|word| rounded(word).to_le_bytes()).collect()
            }
            _ => texels,
        }
    }

    /// The number that KTX 2 has for what [`Format::extract`] gives, or zero. Luminance and alpha count as red and green.
    pub fn ktx_format(&self, aspect: Channel) -> u32 {
        use Numeric::*;
        let count = self.channels.len() as u32;
        let place = [Unorm, Snorm, Uint, Sint].iter().position(|&one| one == self.numeric);
        let step = place.map_or(6, |place| [0, 1, 4, 5][place]);
        match (self.block, aspect, self.kind) {
            (Some(block), ..) => block.ktx_format,
            (_, Channel::Stencil, _) => 127,
            (_, Channel::Depth, _) if self.numeric == Float => 126,
            (_, Channel::Depth, gl::UNSIGNED_SHORT) => 124,
            (_, Channel::Depth, _) => 125 * u32::from(self.depth_bits <= 24),
            (.., gl::UNSIGNED_SHORT_4_4_4_4) => 2,
            (.., gl::UNSIGNED_SHORT_5_6_5) => 4,
            (.., gl::UNSIGNED_SHORT_5_5_5_1) => 6,
            (.., gl::UNSIGNED_INT_2_10_10_10_REV) => 64 + step,
            (.., gl::UNSIGNED_INT_10F_11F_11F_REV) => 122,
            (.., gl::UNSIGNED_INT_5_9_9_9_REV) => 123,
            (.., gl::BYTE | gl::UNSIGNED_BYTE) if self.channels == "bgra" => 44 + step,
            (.., gl::BYTE | gl::UNSIGNED_BYTE) => [9, 16, 23, 37][count as usize - 1] + step,
            (.., gl::SHORT | gl::UNSIGNED_SHORT | gl::HALF_FLOAT) => 63 + 7 * count + step,
            (.., gl::INT | gl::UNSIGNED_INT | gl::FLOAT) if step >= 4 => 91 + 3 * count + step,
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_the_transfers_of_the_specification_and_the_numbers_of_ktx() {
        for (internal, format, kind, ktx) in [
            (gl::RGBA8, gl::RGBA, gl::UNSIGNED_BYTE, 37),
            (gl::SRGB8_ALPHA8, gl::RGBA, gl::UNSIGNED_BYTE, 43),
            (gl::RG16_SNORM, gl::RG, gl::SHORT, 78),
            (gl::RGB16F, gl::RGB, gl::HALF_FLOAT, 90),
            (gl::R32UI, gl::RED_INTEGER, gl::UNSIGNED_INT, 98),
            (gl::RGBA32F, gl::RGBA, gl::FLOAT, 109),
            (gl::RG8I, gl::RG_INTEGER, gl::BYTE, 21),
            (gl::RGB10_A2UI, gl::RGBA_INTEGER, gl::UNSIGNED_INT_2_10_10_10_REV, 68),
            (gl::LUMINANCE16_ALPHA16, gl::LUMINANCE_ALPHA, gl::UNSIGNED_SHORT, 77),
            (gl::DEPTH32F_STENCIL8, gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV, 126),
            (gl::DEPTH_COMPONENT24, gl::DEPTH_COMPONENT, gl::UNSIGNED_INT, 125),
            (gl::COMPRESSED_SRGB8_ALPHA8_ASTC_10x5, gl::RGBA, 0, 174),
        ] {
            let found = Format::of(internal).expect("a format");
            let aspect = if found.has(Channel::Depth) { Channel::Depth } else { Channel::Red };
            assert_eq!((found.pixel_format(), found.kind, found.ktx_format(aspect)), (format, kind, ktx), "{found:?}");
        }
        assert_eq!([gl::RGBA_MODE, gl::DEPTH_TEST, gl::REPEAT, gl::COMPRESSED_RGBA].map(Format::of), [None; 4]);
    }
}
