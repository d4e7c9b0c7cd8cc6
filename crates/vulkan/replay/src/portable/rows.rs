//! Where the bytes of a buffer or a linear image were in the program's allocation, and where they are here.

use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::vk;
use framelens_vulkan_driver::Gpu;
use framelens_vulkan_driver::keyframe::images::parts;
use framelens_vulkan_state::Image;
use std::ops::Range;

/// Equal rows. Each pair of numbers is as recorded and as here, and offsets count from the start of the resource.
#[derive(Clone, Copy, PartialEq)]
pub struct Rows {
    offsets: [u64; 2],
    pitches: [u64; 2],
    bytes: u64,
    count: u64,
}

impl Rows {
    pub fn of_buffer(bytes: u64) -> Self {
        Rows { offsets: [0; 2], pitches: [bytes; 2], bytes, count: 1 }
    }

    /// One for each slice, of one plane if that is given. There are none if the capture lacks the image's layout.
    pub unsafe fn of_image(
        gpu: &Gpu,
        handle: vk::Image,
        image: &Image,
        plane: Option<vk::ImageAspectFlags>,
    ) -> Option<Vec<Self>> {
        let (format, mut all) = (Format::of(image.format)?, Vec::new());
        for part in parts(handle, image).into_iter().filter(|part| plane.is_none_or(|plane| plane == part.aspect)) {
            let bytes = format.copy_bytes(part.aspect, vk::Extent3D { height: 1, depth: 1, ..part.extent }, 1, [0, 0]);
            let count = part.extent.height.div_ceil(format.block_extent[1]).into();
            for array_layer in 0..image.layers {
                let which = vk::ImageSubresource { aspect_mask: part.aspect, mip_level: part.level, array_layer };
                let mut layouts = [*image.linear_layouts.get(&(part.aspect, part.level, array_layer))?; 2];
                gpu.vk.get_image_subresource_layout(gpu.device, handle, &which, &mut layouts[1]);
                all.extend((0..part.extent.depth.into()).map(|depth| Rows {
                    offsets: layouts.map(|one| one.offset.saturating_add(one.depth_pitch.saturating_mul(depth))),
                    pitches: layouts.map(|one| one.row_pitch),
                    bytes,
                    count,
                }));
            }
        }
        Some(all)
    }

    pub fn is_unmoved(&self) -> bool {
        self.offsets[0] == self.offsets[1] && (self.count == 1 || self.pitches[0] == self.pitches[1])
    }

    pub fn recorded_end(&self) -> u64 {
        self.start(self.count.saturating_sub(1), 0).saturating_add(self.bytes)
    }

    fn start(&self, row: u64, side: usize) -> u64 {
        self.offsets[side].saturating_add(self.pitches[side].saturating_mul(row))
    }

    /// The parts of a recorded range that lie in rows, each with where it starts here.
    pub fn pieces(&self, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, u64)> {
        let first = range.start.saturating_sub(self.offsets[0]) / self.pitches[0].max(1);
        let rows = (first..self.count).map(|row| (self.start(row, 0), self.start(row, 1)));
        rows.take_while(move |row| row.0 < range.end).filter_map(move |(then, now)| {
            let piece = then.max(range.start)..then.saturating_add(self.bytes).min(range.end);
            (!piece.is_empty()).then(|| (piece.clone(), now + (piece.start - then)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Rows;

    #[test]
    fn a_range_is_cut_at_the_padding_between_rows() {
        let rows = Rows { offsets: [100, 0], pitches: [16, 64], bytes: 12, count: 3 };
        assert_eq!(rows.pieces(104..134).collect::<Vec<_>>(), [(104..112, 4), (116..128, 64), (132..134, 128)]);
        assert_eq!(rows.pieces(112..116).chain(rows.pieces(0..100)).chain(rows.pieces(144..999)).count(), 0);
        assert_eq!(rows.recorded_end(), 144);
    }
}
