//! A reversible filter that makes texels compress better.
//!
//! The bytes are split into one plane for each byte of a texel. With three or four planes, the second (green) is
//! subtracted from the first and third. Each byte is then replaced by its difference from the one before.

fn decorrelate(planes: &mut [u8], count: usize, change: fn(u8, u8) -> u8) {
    if matches!(count, 3 | 4) {
        let texels = planes.len() / count;
        for index in 0..texels {
            let green = planes[texels + index];
            [index, 2 * texels + index].into_iter().for_each(|other| planes[other] = change(planes[other], green));
        }
    }
}

/// The length of `texels` is a multiple of `count`.
pub fn apply(texels: &[u8], count: usize) -> Vec<u8> {
    let mut planes: Vec<u8> = (0..count).flat_map(|plane| texels.iter().skip(plane).step_by(count)).copied().collect();
    decorrelate(&mut planes, count, u8::wrapping_sub);
    let mut before = 0;
    planes.iter_mut().for_each(|byte| *byte = byte.wrapping_sub(std::mem::replace(&mut before, *byte)));
    planes
}

pub fn undo(filtered: &[u8], count: usize) -> Option<Vec<u8>> {
    let texels = filtered.len().checked_div(count).filter(|texels| texels * count == filtered.len())?;
    let mut sum = 0u8;
    let add = |&byte: &u8| {
        sum = sum.wrapping_add(byte);
        sum
    };
    let (mut planes, mut plain): (Vec<u8>, _) = (filtered.iter().map(add).collect(), vec![0; filtered.len()]);
    decorrelate(&mut planes, count, u8::wrapping_add);
    for (plane, bytes) in planes.chunks(texels.max(1)).enumerate() {
        plain.iter_mut().skip(plane).step_by(count).zip(bytes).for_each(|(to, &byte)| *to = byte);
    }
    Some(plain)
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
