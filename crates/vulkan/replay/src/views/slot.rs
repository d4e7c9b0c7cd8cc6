//! Where a subpass has a part of an image as an attachment.

use crate::frame::Frame;
use crate::stage::Region;
use framelens_vulkan_api::Id;

pub struct Slot {
    /// Absent for the depth attachment.
    pub colour: Option<usize>,
    /// Counted from the attachment's first.
    pub layer: u32,
    pub layers: u32,
}

impl Slot {
    pub fn of(frame: &Frame, entry: usize, image: Id, region: Region) -> Option<Slot> {
        let (pass, subpass) = frame.subpass(entry)?;
        let layers = if subpass.view_mask == 0 { pass.layers } else { u32::BITS - subpass.view_mask.leading_zeros() };
        let colours = subpass.colours.iter().enumerate().map(|(slot, &index)| (Some(slot), index));
        colours.chain(subpass.depth.map(|index| (None, index))).find_map(|(colour, index)| {
            let view =
                pass.view(index).filter(|view| (view.image, view.range.base_mip_level) == (image, region.level))?;
            let layer = region.layer.checked_sub(view.range.base_array_layer).filter(|&layer| layer < layers)?;
            Some(Slot { colour, layer, layers })
        })
    }
}
