//! A reversible filter that makes texels compress better.
//!
//! The bytes are split into one plane for each byte of a texel. With three or four planes, the second (green) is
//! subtracted from the first and third. Each byte is then replaced by its difference from the one before.

/// The length of `texels` is a multiple of `count`.
pub fn apply(texels: &[u8], count: usize) -> Vec<u8> {
    let mut planes: Vec<u8> = (0..count).flat_map(|plane| texels.iter().skip(plane).step_by(count)).copied().collect();
    if matches!(count, 3 | 4) {
        let texels = planes.len() / count;
        for index in 0..texels {
            let green = planes[texels + index];
            [index, 2 * texels + index].into_iter().for_each(|other| planes[other] = planes[other].wrapping_sub(green));
        }
    }
    let mut before = 0;
    planes.iter_mut().for_each(|byte| *byte = byte.wrapping_sub(std::mem::replace(&mut before, *byte)));
    planes
}

pub fn undo(filtered: &[u8], count: usize) -> Option<Vec<u8>> {
    filtered.len().checked_rem(count).filter(|&rest| rest == 0)?;
    // Most texels have four bytes, and knowing that keeps the sums in registers.
    Some(if count == 4 { join_planes(filtered, &mut [0; 4]) } else { join_planes(filtered, &mut vec![0; count]) })
}

/// Goes through all planes at once, with a running sum for each.
#[inline(always)]
fn join_planes(filtered: &[u8], sums: &mut [u8]) -> Vec<u8> {
    let (count, texels) = (sums.len(), filtered.len() / sums.len());
    for plane in 1..count {
        sums[plane] =
            filtered[(plane - 1) * texels..][..texels].iter().copied().fold(sums[plane - 1], u8::wrapping_add);
    }
    let mut plain = vec![0; filtered.len()];
    for (index, texel) in plain.chunks_exact_mut(count).enumerate() {
        for plane in 0..count {
            sums[plane] = sums[plane].wrapping_add(filtered[plane * texels + index]);
            texel[plane] = sums[plane];
        }
        if matches!(count, 3 | 4) {
            (texel[0], texel[2]) = (sums[0].wrapping_add(sums[1]), sums[2].wrapping_add(sums[1]));
        }
    }
    plain
}

/// Whether filtering helps, judged by compressing quickly. It does not for flat drawings or repeated tiles.
pub fn helps(texels: &[u8], filtered: &[u8]) -> bool {
    let size = |bytes| zstd::bulk::compress(bytes, 1).map_or(usize::MAX, |compressed| compressed.len());
    size(filtered) < size(texels)
}

#[cfg(test)]
mod tests {
    #[test]
    fn undoing_gives_the_texels_back() {
        let texels: Vec<u8> = (0..240u32).map(|index| (index * index / 7) as u8).collect();
        for count in [1, 2, 3, 4, 8, 16] {
            assert_eq!(super::undo(&super::apply(&texels, count), count), Some(texels.clone()));
        }
        assert_eq!(super::undo(&texels, 7), None);
    }
}
