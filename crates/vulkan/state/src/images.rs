//! Images, their views, and the layout that each subresource is in.

use crate::Binding;
use framelens_file::LayoutRun;
use framelens_schema::Malformed;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Id, Raw, vk};
use std::collections::BTreeMap;

const MAX_LEVELS: u32 = 32;
const MAX_SUBRESOURCES: u64 = 1 << 17;

#[derive(Clone, Debug)]
pub struct Image {
    pub flags: vk::ImageCreateFlags,
    pub kind: vk::ImageType,
    pub format: vk::Format,
    pub extent: vk::Extent3D,
    pub levels: u32,
    pub layers: u32,
    pub samples: vk::SampleCountFlags,
    pub tiling: vk::ImageTiling,
    /// As the program asked for it.
    pub usage: vk::ImageUsageFlags,
    pub binding: Option<Binding>,
    /// The queue that last changed a layout of it or drew to it, and so may use it.
    pub queue: Id,
    pub last_use: u64,
    /// Where the program's driver put a linear image's texels, by aspect, level and layer.
    pub linear_layouts: BTreeMap<(vk::ImageAspectFlags, u32, u32), vk::SubresourceLayout>,
    /// For each level and layer: the layout of the colour or depth aspect, and of the stencil aspect. One entry
    /// stands for all.
    layouts: Vec<[vk::ImageLayout; 2]>,
}

/// One two-dimensional slice of an image. For a volume, `layer` is the depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subresource {
    pub image: Id,
    pub level: u32,
    pub layer: u32,
}

/// A subresource, and the format that it is written as.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub subresource: Subresource,
    pub format: vk::Format,
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub id: Id,
    pub image: Id,
    pub format: vk::Format,
    pub range: vk::ImageSubresourceRange,
}

impl View {
    pub fn new(id: Id, info: &vk::ImageViewCreateInfo) -> Self {
        View { id, image: info.image.raw(), format: info.format, range: info.subresource_range }
    }

    pub fn target(&self) -> Target {
        let subresource =
            Subresource { image: self.image, level: self.range.base_mip_level, layer: self.range.base_array_layer };
        Target { subresource, format: self.format }
    }
}

/// What the specification says that a swapchain's images are like. The result has no chain.
pub fn swapchain_image_info(info: &vk::SwapchainCreateInfoKHR) -> vk::ImageCreateInfo {
    let mut flags = vk::ImageCreateFlags::empty();
    flags.set(
        vk::ImageCreateFlags::MUTABLE_FORMAT | vk::ImageCreateFlags::EXTENDED_USAGE,
        info.flags.contains(vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT),
    );
    flags.set(vk::ImageCreateFlags::PROTECTED, info.flags.contains(vk::SwapchainCreateFlagsKHR::PROTECTED));
    vk::ImageCreateInfo {
        flags,
        image_type: vk::ImageType::_2D,
        format: info.image_format,
        extent: vk::Extent3D { width: info.image_extent.width, height: info.image_extent.height, depth: 1 },
        mip_levels: 1,
        array_layers: info.image_array_layers,
        samples: vk::SampleCountFlags::_1,
        usage: info.image_usage,
        sharing_mode: info.image_sharing_mode,
        queue_family_index_count: info.queue_family_index_count,
        queue_family_indices: info.queue_family_indices,
        ..Default::default()
    }
}

impl Image {
    pub fn new(info: &vk::ImageCreateInfo) -> Result<Self, Malformed> {
        if info.mip_levels > MAX_LEVELS
            || u64::from(info.array_layers) * u64::from(info.mip_levels.max(1)) > MAX_SUBRESOURCES
        {
            return Err(Malformed(format!(
                "an image has more than {MAX_LEVELS} levels or {MAX_SUBRESOURCES} subresources"
            )));
        }
        Ok(Image {
            flags: info.flags,
            kind: info.image_type,
            format: info.format,
            extent: info.extent,
            levels: info.mip_levels,
            layers: info.array_layers,
            samples: info.samples,
            tiling: info.tiling,
            usage: info.usage,
            binding: None,
            queue: 0,
            last_use: 0,
            linear_layouts: BTreeMap::new(),
            layouts: vec![[info.initial_layout; 2]],
        })
    }

    pub fn aspects(&self) -> vk::ImageAspectFlags {
        Format::of(self.format).map_or(vk::ImageAspectFlags::COLOR, Format::aspects)
    }

    /// By the GPU.
    pub fn may_be_written(&self) -> bool {
        !(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC).contains(self.usage)
    }

    pub fn is_volume(&self) -> bool {
        self.kind == vk::ImageType::_3D
    }

    pub fn level_extent(&self, level: u32) -> vk::Extent3D {
        let shrink = |size: u32| size.unbounded_shr(level).max(1);
        vk::Extent3D {
            width: shrink(self.extent.width),
            height: shrink(self.extent.height),
            depth: shrink(self.extent.depth),
        }
    }

    /// How many layers a level has, or how many slices if it is a volume's.
    pub fn slices(&self, level: u32) -> u32 {
        self.layers.max(self.level_extent(level).depth)
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: self.aspects(),
            level_count: self.levels,
            layer_count: self.layers,
            ..Default::default()
        }
    }

    /// Whether only commands that name it can give it contents: not the host, nor another image in its memory.
    pub fn is_private(&self) -> bool {
        self.tiling == vk::ImageTiling::OPTIMAL
            && !self.flags.contains(vk::ImageCreateFlags::ALIAS)
            && !self.usage.contains(vk::ImageUsageFlags::HOST_TRANSFER)
    }

    pub fn layout(&self, level: u32, layer: u32, aspect: vk::ImageAspectFlags) -> vk::ImageLayout {
        let index = level as usize * self.layers as usize + if self.is_volume() { 0 } else { layer as usize };
        self.layouts.get(index).unwrap_or(&self.layouts[0])[usize::from(aspect == vk::ImageAspectFlags::STENCIL)]
    }

    pub fn layout_runs(&self) -> Vec<LayoutRun> {
        let mut runs: Vec<LayoutRun> = Vec::new();
        for (level, layer) in (0..self.levels).flat_map(|level| (0..self.layers).map(move |layer| (level, layer))) {
            let layouts = [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::STENCIL]
                .map(|aspect| self.layout(level, layer, aspect).as_raw());
            match runs.last_mut() {
                Some(run) if (run.level, run.layouts) == (level, layouts) => run.layers += 1,
                _ => runs.push(LayoutRun { level, first_layer: layer, layers: 1, layouts }),
            }
        }
        runs
    }

    pub fn set_layout(&mut self, range: &vk::ImageSubresourceRange, layout: vk::ImageLayout) {
        let clip = |first: u32, count: u32, all: u32| first.min(all)..first.saturating_add(count).min(all);
        let levels = clip(range.base_mip_level, range.level_count, self.levels);
        let layers = if self.is_volume() {
            0..self.layers
        } else {
            clip(range.base_array_layer, range.layer_count, self.layers)
        };
        let stencil = vk::ImageAspectFlags::STENCIL;
        let set = |layouts: &mut [vk::ImageLayout; 2]| {
            if range.aspect_mask != stencil {
                layouts[0] = layout;
            }
            if range.aspect_mask.contains(stencil) {
                layouts[1] = layout;
            }
        };
        if levels == (0..self.levels) && layers == (0..self.layers) {
            return self.layouts.iter_mut().for_each(set);
        }
        self.layouts.resize((self.levels * self.layers).max(1) as usize, self.layouts[0]);
        for level in levels {
            let start = (level * self.layers) as usize;
            self.layouts[start + layers.start as usize..start + layers.end as usize].iter_mut().for_each(set);
        }
    }
}

pub fn range_of(run: &LayoutRun, aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask,
        base_mip_level: run.level,
        level_count: 1,
        base_array_layer: run.first_layer,
        layer_count: run.layers,
    }
}

impl crate::State {
    pub fn restore_layouts(&mut self, image: Id, queue: Id, runs: &[LayoutRun]) {
        self.image_uses += 1;
        let Some(image) = self.images.get_mut(&image) else { return };
        (image.queue, image.last_use) = (queue, self.image_uses);
        for run in runs {
            for (aspect_mask, layout) in
                [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::STENCIL].into_iter().zip(run.layouts)
            {
                image.set_layout(&range_of(run, aspect_mask), vk::ImageLayout::from_raw(layout));
            }
        }
    }
}
