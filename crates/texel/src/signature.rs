//! A few hundred bytes that say what a picture looks like, so that pictures from two drivers can be compared.
//!
//! The picture is cut into a grid of cells, and the signature is each cell's mean red, green and blue. Drivers differ
//! in rounding, in filtering and along edges, which hardly moves a mean. A missing or miscoloured object does. The
//! means are of a fixed number of samples, so that a large picture costs no more than a small one.

use crate::{Component, Numeric, TexelFormat};

const MAX_CELLS_ACROSS: usize = 16;
/// In a narrower cell, one edge would weigh too much.
const MIN_CELL_WIDTH: usize = 16;
const SAMPLES: usize = 128;
/// About `SAMPLES` over the square of the golden ratio. The samples then lie evenly, and share no row or column.
const LATTICE_STEP: usize = 49;

impl TexelFormat {
    /// Empty if `texels` are not the tightly packed rows of a picture of this size.
    pub fn signature(&self, width: u32, height: u32, texels: &[u8]) -> Vec<u8> {
        let (size, bytes) = ([width as usize, height as usize], self.bytes as usize);
        if texels.is_empty() || (size[0] * size[1]).checked_mul(bytes) != Some(texels.len()) {
            return Vec::new();
        }
        let byte_of = |place: usize| {
            let is_byte = |one: &&Component| {
                (one.channel as usize, one.bits, one.offset % 8) == (place, 8, 0)
                    && one.offset / 8 < self.bytes
                    && matches!(one.numeric, Numeric::Unorm | Numeric::Srgb)
            };
            self.components.iter().find(is_byte).map(|one| one.offset as usize / 8)
        };
        if let [Some(red), Some(green), Some(blue)] = [0, 1, 2].map(byte_of) {
            return cell_means(size, |index| {
                let at = index * bytes;
                [texels[at + red], texels[at + green], texels[at + blue]]
            });
        }
        let scale = if matches!(self.numeric(), Numeric::Uint | Numeric::Sint) { 1.0 } else { 255.0 };
        cell_means(size, |index| {
            let [red, green, blue, _] = self.decode(&texels[index * bytes..][..bytes]);
            [red, green, blue].map(|value| (value * scale).round() as u8)
        })
    }
}

fn cell_means(size: [usize; 2], colour: impl Fn(usize) -> [u8; 3]) -> Vec<u8> {
    let [columns, rows] = size.map(|side| (side / MIN_CELL_WIDTH).clamp(1, MAX_CELLS_ACROSS));
    let xs: Vec<usize> = (0..columns * SAMPLES).map(|step| step * size[0] / (columns * SAMPLES)).collect();
    let mut sums = vec![[0u32; 3]; columns * rows];
    for step in 0..rows * SAMPLES {
        let (row_start, across) = (step * size[1] / (rows * SAMPLES) * size[0], step * LATTICE_STEP % SAMPLES);
        for (sum, xs) in sums[step / SAMPLES * columns..].iter_mut().zip(xs.as_chunks::<SAMPLES>().0) {
            let [red, green, blue] = colour(row_start + xs[across]);
            *sum = [sum[0] + u32::from(red), sum[1] + u32::from(green), sum[2] + u32::from(blue)];
        }
    }
    sums.as_flattened().iter().map(|&sum| ((sum as usize + SAMPLES / 2) / SAMPLES) as u8).collect()
}

/// The largest difference between two signatures' means, in levels of 255, if the two can be compared.
pub fn signature_distance(one: &[u8], other: &[u8]) -> Option<u8> {
    one.iter().zip(other).map(|(one, other)| one.abs_diff(*other)).max().filter(|_| one.len() == other.len())
}
