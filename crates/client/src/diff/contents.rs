//! Reads an output on both sides, and finds where the two differ.

use super::script::Twins;
use super::{OutputChange, Side};
use crate::{Result, Texture};
use framelens_inspect::images::{difference_picture, distance, png};
use framelens_query::{Contents, Display, EventId, FailureKind, Number};
use framelens_texel::{Encoding, Numeric, TexelFormat};

const WORD: usize = 4;

pub enum Reading {
    Image(Box<Texture>),
    Buffer(Vec<u8>),
}

/// The pixels or words that differ, in order, each with how much.
pub type Spots = Vec<(u32, f32)>;

impl Side<'_> {
    /// Nothing if it cannot be read there, as before its first use.
    pub(super) fn read(&mut self, at: EventId, contents: Contents) -> Result<Option<Reading>> {
        let reading = match contents {
            Contents::Buffer { resource, offset, bytes } => {
                self.capture.buffer(at, resource, offset..offset.saturating_add(bytes)).map(Reading::Buffer)
            }
            image => {
                self.capture.texture(at, image.part().unwrap_or_default()).map(|texture| Reading::Image(texture.into()))
            }
        };
        self.capture.replayer.cancel().check()?;
        match reading {
            Err(failure) if matches!(failure.kind, FailureKind::BadRequest | FailureKind::Unsupported) => Ok(None),
            other => other.map(Some),
        }
    }
}

fn plain(texture: &Texture) -> Option<&TexelFormat> {
    if let Encoding::Texels(format) = &texture.surface.encoding {
        Some(format).filter(|format| format.bytes > 0)
    } else {
        None
    }
}

fn farthest(a: [f64; 4], b: [f64; 4]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| distance(a, b)).fold(0.0, f64::max)
}

/// Words that are not both ordinary floats may be integers, which no tolerance excuses.
fn word_distance(a: &[u8], b: &[u8]) -> f64 {
    let float = |word: &[u8]| word.try_into().map(f32::from_le_bytes).ok().filter(|it| it.is_normal() || *it == 0.0);
    float(a).zip(float(b)).map_or(f64::INFINITY, |(a, b)| distance(a.into(), b.into()))
}

fn spots(a: &[u8], b: &[u8], unit: usize, tolerance: f64, measure: impl Fn(&[u8], &[u8]) -> f64) -> Spots {
    const STRETCH: usize = 256;
    let stretches = a.chunks(unit * STRETCH).zip(b.chunks(unit * STRETCH)).zip((0..).step_by(STRETCH));
    let units = stretches
        .filter(|((a, b), _)| a != b)
        .flat_map(|((a, b), first)| a.chunks(unit).zip(b.chunks(unit)).zip(first..));
    let measured = units.filter(|((a, b), _)| a != b).map(|((a, b), place)| (place, measure(a, b)));
    measured.filter(|&(_, distance)| distance > tolerance).map(|(place, distance)| (place, distance as f32)).collect()
}

impl Reading {
    pub fn units(&self) -> u64 {
        match self {
            Reading::Image(texture) => u64::from(texture.shown.width) * u64::from(texture.shown.height),
            Reading::Buffer(bytes) => bytes.len().div_ceil(WORD) as u64,
        }
    }

    /// The bytes of one pixel or word, unless they are compressed.
    pub fn unit(&self, place: u32) -> Option<&[u8]> {
        let (bytes, size) = match self {
            Reading::Image(texture) => (&texture.surface.bytes, plain(texture)?.bytes as usize),
            Reading::Buffer(bytes) => (bytes, WORD),
        };
        bytes.chunks(size).nth(place as usize)
    }

    pub fn is_shaped_like(&self, other: &Reading) -> bool {
        match (self, other) {
            (Reading::Image(a), Reading::Image(b)) => {
                (a.shown.width, a.shown.height) == (b.shown.width, b.shown.height)
            }
            (Reading::Buffer(a), Reading::Buffer(b)) => a.len() == b.len(),
            _ => false,
        }
    }

    pub fn differences(&self, other: &Reading, tolerance: f64) -> Spots {
        let everywhere = || (0..self.units() as u32).map(|place| (place, f32::INFINITY)).collect();
        match (self, other) {
            (Reading::Buffer(a), Reading::Buffer(b)) => {
                let excess = self.units().min(other.units())..self.units().max(other.units());
                let mut spots = spots(a, b, WORD, tolerance, word_distance);
                spots.extend(excess.map(|place| (place as u32, f32::INFINITY)));
                spots
            }
            (Reading::Image(a), Reading::Image(b)) if self.is_shaped_like(other) => match (plain(a), plain(b)) {
                (Some(format), Some(same)) if format == same => {
                    let measure = |a: &[u8], b: &[u8]| farthest(format.values(a), format.values(b));
                    spots(&a.surface.bytes, &b.surface.bytes, format.bytes as usize, tolerance, measure)
                }
                _ if (&a.surface.encoding, &a.surface.bytes) == (&b.surface.encoding, &b.surface.bytes) => Vec::new(),
                _ => a.values().and_then(|a| Ok((a, b.values()?))).map_or_else(
                    |_| everywhere(),
                    |(a, b)| {
                        let each = a.into_iter().zip(b).map(|(a, b)| farthest(a.map(f64::from), b.map(f64::from)));
                        (0..)
                            .zip(each)
                            .filter(|&(_, far)| far > tolerance)
                            .map(|(place, far)| (place, far as f32))
                            .collect()
                    },
                ),
            },
            _ => everywhere(),
        }
    }
}

/// An output that differs.
pub struct Found {
    pub twins: Twins,
    pub at: [EventId; 2],
    pub readings: [Reading; 2],
    pub spots: Spots,
    pub name: String,
}

impl Found {
    pub fn pixel(&self, place: u32) -> Option<[u32; 2]> {
        let Reading::Image(texture) = &self.readings[0] else { return None };
        Some([place % texture.shown.width.max(1), place / texture.shown.width.max(1)])
    }

    pub fn change(&self) -> OutputChange {
        let first = self.spots.first().map_or(0, |spot| spot.0);
        OutputChange {
            slot: self.twins.slot.clone(),
            name: self.name.clone(),
            contents: self.twins.contents.into(),
            at: self.at.into(),
            different: self.spots.len() as u64,
            total: self.readings[0].units(),
            largest: Number::from(self.spots.iter().map(|spot| spot.1).fold(0.0, f32::max)),
            pixel: self.pixel(first),
            offset: self.pixel(first).is_none().then_some(u64::from(first) * WORD as u64),
        }
    }

    pub fn picture(&self) -> Result<Option<Vec<u8>>> {
        let [Reading::Image(a), Reading::Image(b)] = &self.readings else { return Ok(None) };
        let shown = |texture: &Texture| {
            let is_linear =
                plain(texture).is_some_and(|format| matches!(format.numeric(), Numeric::Float | Numeric::Ufloat));
            let gamma = is_linear && texture.shown.aspect == framelens_query::Aspect::Colour;
            let pixels = texture.rgba8(&Display { gamma, ..Display::default() }).ok()?;
            Some(([texture.shown.width, texture.shown.height], pixels))
        };
        shown(a).zip(shown(b)).map(|(a, b)| side_by_side([(a.0, &a.1), (b.0, &b.1)], &self.spots)).transpose()
    }
}

/// A PNG of two pictures, each with its size, and then the spots of the first that differ.
pub(crate) fn side_by_side(pictures: [([u32; 2], &[u8]); 2], spots: &[(u32, f32)]) -> Result<Vec<u8>> {
    let ([own_width, own_height], [other_width, other_height]) = (pictures[0].0, pictures[1].0);
    let (width, height) = (own_width.max(other_width), own_height.max(other_height));
    let mut distances = vec![[0.0; 4]; own_width as usize * own_height as usize];
    for &(place, distance) in spots {
        distances[place as usize] = [if distance.is_finite() { distance.into() } else { 1.0 }; 4];
    }
    let difference = difference_picture(distances.iter().copied());
    let mut pixels = Vec::new();
    for row in 0..height as usize {
        for ([own, _], part) in [pictures[0], pictures[1], (pictures[0].0, &difference)] {
            let end = pixels.len() + 4 * width as usize;
            pixels.extend_from_slice(part.chunks(4 * own.max(1) as usize).nth(row).unwrap_or_default());
            pixels.resize(end, 0);
        }
    }
    png(3 * width, height, &pixels, true)
}
