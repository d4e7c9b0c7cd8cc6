//! Other textures and samplers, and copies of descriptor sets that hold them.

use super::{Editor, Scene};
use crate::Result;
use crate::executor::{destroy, pass};
use crate::frame::decode_record;
use framelens_schema::wire::split_call;
use framelens_schema::{Arena, First, Malformed};
use framelens_texel::Numeric;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::vk::{self, DescriptorType, ImageViewType as Shape};
use framelens_vulkan_api::{Call, Dispatch, HandleKind, Id, Raw, Typed, check, slice, slice_mut};
use framelens_vulkan_driver::Transfer;
use framelens_vulkan_driver::keyframe::{Lane, restore_image};
use framelens_vulkan_state::{DescriptorSet, Image};
use rustc_hash::FxHashMap;

const GREYS: [u8; 4] = [96, 160, 160, 96];

#[derive(Default)]
pub struct Substitutes {
    tiny: FxHashMap<Shape, vk::ImageView>,
    /// Samplers and views, by the program's and the mip. Absent where it cannot change.
    clamped: FxHashMap<(Id, u32), Option<u64>>,
    /// By the contents that were copied, and the treatment. Absent where nothing changes.
    sets: FxHashMap<(*const DescriptorSet, bool, u32), Option<vk::DescriptorSet>>,
    /// Copies of the program's pools. The last for an id is the one with room.
    pools: Vec<(Id, vk::DescriptorPool)>,
}

impl Editor {
    /// The GPU must have finished with them.
    pub unsafe fn forget_sets(&mut self) {
        self.textures.sets.clear();
        self.textures.pools.drain(..).for_each(|(_, pool)| destroy(&self.gpu, HandleKind::DescriptorPool, pool.raw()));
    }

    pub(super) unsafe fn swap_sets(
        &mut self,
        scene: &Scene,
        entry: usize,
        ids: &[vk::DescriptorSet],
        real: &mut [vk::DescriptorSet],
    ) -> Result {
        for (id, handle) in ids.iter().map(|id| id.raw()).zip(real) {
            let Some(contents) = scene.frame.descriptor_set(id, entry) else { continue };
            let key = (std::ptr::from_ref(contents), scene.treatment.tiny_textures, scene.treatment.min_mip);
            if !self.textures.sets.contains_key(&key) {
                let copy = self.copy_set(scene, id, contents)?;
                self.textures.sets.insert(key, copy);
            }
            *handle = self.textures.sets[&key].unwrap_or(*handle);
        }
        Ok(())
    }

    unsafe fn copy_set(
        &mut self,
        scene: &Scene,
        id: Id,
        contents: &DescriptorSet,
    ) -> Result<Option<vk::DescriptorSet>> {
        let (arena, state) = (Arena::new(), &scene.frame.state);
        let device = state.object(id).map_or(0, |set| set.device);
        let Some(record) = contents.refill(device, id, |id| state.object(id).is_some()) else { return Ok(None) };
        let (mut ids, mut real) = (decode_record(&record, &arena)?, scene.with_handles(&record, &arena)?);
        let (Typed::UpdateDescriptorSets(ids), Typed::UpdateDescriptorSets(a)) = (ids.typed(), real.typed()) else {
            return Ok(None);
        };
        if !self.patch_writes(
            scene,
            contents,
            slice(ids.descriptor_writes, ids.descriptor_write_count),
            a.descriptor_writes,
        )? {
            return Ok(None);
        }
        let copy = self.allocate_like(scene, id)?;
        slice_mut(a.descriptor_writes, a.descriptor_write_count).iter_mut().for_each(|write| write.dst_set = copy);
        pass(&self.gpu, &real).map(|()| Some(copy))
    }

    unsafe fn allocate_like(&mut self, scene: &Scene, id: Id) -> Result<vk::DescriptorSet> {
        let (arena, not_one) = (Arena::new(), || Malformed(format!("{id} is not a descriptor set")));
        let mut call = scene.frame.creation(id, &arena)?.0;
        let Typed::AllocateDescriptorSets(a) = call.typed() else { return Err(not_one().into()) };
        let (mut info, mut set) = (*a.allocate_info, vk::DescriptorSet::default());
        let (pool, layout) = (info.descriptor_pool.raw(), slice(info.set_layouts, 1).first().ok_or_else(not_one)?);
        info.set_layouts = arena.alloc(scene.objects.get(layout.raw())?);
        if let Some(&(_, latest)) = self.textures.pools.iter().rfind(|(own, _)| *own == pool) {
            info.descriptor_pool = latest;
            if self.gpu.vk.allocate_descriptor_sets(self.gpu.device, &info, &mut set) == vk::Result::SUCCESS {
                return Ok(set);
            }
        }
        let mut call = scene.frame.creation(pool, &arena)?.0;
        let Typed::CreateDescriptorPool(a) = call.typed() else { return Err(not_one().into()) };
        // A set may be copied for each of its versions and treatments, and some layers mind a pool that runs out.
        let roomier = |count: &mut u32| *count = count.saturating_mul(4).min((*count).max(1 << 16));
        let given = &mut *a.create_info.cast_mut();
        roomier(&mut given.max_sets);
        slice_mut(given.pool_sizes, given.pool_size_count)
            .iter_mut()
            .for_each(|size| roomier(&mut size.descriptor_count));
        info.descriptor_pool = self.gpu.make(Dispatch::create_descriptor_pool, &*given)?;
        self.textures.pools.push((pool, info.descriptor_pool));
        check(self.gpu.vk.allocate_descriptor_sets(self.gpu.device, &info, &mut set))?;
        Ok(set)
    }

    /// `real` is the same writes with handles. Gives whether any has changed.
    pub(super) unsafe fn patch_writes(
        &mut self,
        scene: &Scene,
        set: &DescriptorSet,
        ids: &[vk::WriteDescriptorSet],
        real: *const vk::WriteDescriptorSet,
    ) -> Result<bool> {
        let (mut has_changed, mip) = (false, scene.treatment.min_mip);
        for (ids, real) in ids.iter().zip(slice(real, ids.len() as u32)) {
            let is_combined = ids.descriptor_type == DescriptorType::COMBINED_IMAGE_SAMPLER;
            let (has_sampler, has_view) = (
                is_combined || ids.descriptor_type == DescriptorType::SAMPLER,
                is_combined || ids.descriptor_type == DescriptorType::SAMPLED_IMAGE,
            );
            let infos = slice(ids.image_info, ids.descriptor_count)
                .iter()
                .zip(slice_mut(real.image_info, real.descriptor_count));
            for ((ids, info), slot) in infos.zip(set.slots(ids.dst_binding, ids.dst_array_element)) {
                let (before, sampler, view) = (*info, ids.sampler.raw(), ids.image_view.raw());
                if has_view
                    && scene.treatment.tiny_textures
                    && let Some(shape) = scene.replaceable_shape(view)?
                {
                    (info.image_view, info.image_layout) = (self.tiny(shape)?, vk::ImageLayout::GENERAL);
                } else if mip > 0 && has_sampler && sampler != 0 {
                    info.sampler = self.clamped(scene, sampler, mip)?.map_or(info.sampler, Raw::of);
                } else if mip > 0 && is_combined && view != 0 {
                    // The sampler is part of the layout, so the view loses its finer mips instead.
                    let already = set.immutable_sampler(slot).map_or(Ok(0), |sampler| scene.finest_mip(sampler))?;
                    info.image_view =
                        self.clamped(scene, view, mip.saturating_sub(already))?.map_or(info.image_view, Raw::of);
                }
                has_changed |= *info != before;
            }
        }
        Ok(has_changed)
    }

    unsafe fn clamped(&mut self, scene: &Scene, id: Id, mip: u32) -> Result<Option<u64>> {
        let arena = Arena::new();
        if let Some(&known) = self.textures.clamped.get(&(id, mip)) {
            return Ok(known);
        }
        let Some((kind, record)) = scene.frame.state.creation(id) else { return Ok(None) };
        let mut call = scene.with_handles(record, &arena)?;
        let can_change = match call.typed() {
            Typed::CreateSampler(a) => {
                let info = &mut *a.create_info.cast_mut();
                (info.min_lod, info.max_lod) = (info.min_lod.max(mip as f32), info.max_lod.max(mip as f32));
                info.unnormalized_coordinates == 0
            }
            Typed::CreateImageView(a) => {
                let image = scene.frame.state.views.get(&id).and_then(|view| scene.frame.state.images.get(&view.image));
                let range = &mut (*a.create_info.cast_mut()).subresource_range;
                let count =
                    range.level_count.min(image.map_or(0, |image| image.levels.saturating_sub(range.base_mip_level)));
                let dropped = mip.min(count.saturating_sub(1));
                (range.base_mip_level, range.level_count) = (range.base_mip_level + dropped, count - dropped);
                dropped > 0
            }
            _ => false,
        };
        let made = can_change.then(|| self.remake(call, kind)).transpose()?;
        Ok(*self.textures.clamped.entry((id, mip)).or_insert(made))
    }

    unsafe fn tiny(&mut self, view_type: Shape) -> Result<vk::ImageView> {
        if let Some(&known) = self.textures.tiny.get(&view_type) {
            return Ok(known);
        }
        let (image_type, height, depth, array_layers) = match view_type {
            Shape::_1D | Shape::_1D_ARRAY => (vk::ImageType::_1D, 1, 1, 1),
            Shape::_3D => (vk::ImageType::_3D, 2, 2, 1),
            Shape::CUBE | Shape::CUBE_ARRAY => (vk::ImageType::_2D, 2, 1, 6),
            _ => (vk::ImageType::_2D, 2, 1, 1),
        };
        let format = vk::Format::R8G8B8A8_UNORM;
        let info = vk::ImageCreateInfo {
            flags: if array_layers == 6 { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() },
            image_type,
            format,
            extent: vk::Extent3D { width: 2, height, depth },
            mip_levels: 1,
            array_layers,
            samples: vk::SampleCountFlags::_1,
            usage: vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST,
            ..Default::default()
        };
        let (gpu, image) = (std::rc::Rc::clone(&self.gpu), Image::new(&info)?);
        let (handle, memory) = gpu.image_with_memory(&info)?;
        self.own.extend([(HandleKind::DeviceMemory, memory.raw()), (HandleKind::Image, handle.raw())]);
        let texels: Vec<u8> = GREYS
            .iter()
            .cycle()
            .take((2 * height * depth * array_layers) as usize)
            .flat_map(|&grey| [grey, grey, grey, 255])
            .collect();
        let mut transfer = Transfer::take(&gpu, &mut Vec::new(), self.queue.1)?;
        let mut lane = Lane { gpu: &gpu, queue: self.queue.0, transfer: &mut transfer };
        restore_image(&mut lane, handle, &image, (vk::ImageAspectFlags::COLOR.bits(), 0), true, &texels)?;
        transfer.destroy(&gpu);
        let info = vk::ImageViewCreateInfo {
            image: handle,
            view_type,
            format,
            subresource_range: image.whole(),
            ..Default::default()
        };
        let view = self.keep(HandleKind::ImageView, gpu.make(Dispatch::create_image_view, &info)?);
        Ok(*self.textures.tiny.entry(view_type).or_insert(view))
    }
}

impl Scene<'_> {
    fn with_handles<'a>(&self, record: &[u8], arena: &'a Arena) -> Result<Call<'a>, Malformed> {
        let (number, bytes) = split_call(record)?;
        Call::decode(number as u16, bytes, First::Included, &mut { self.objects }, arena)
    }

    unsafe fn finest_mip(&self, sampler: Id) -> Result<u32> {
        Ok(match self.frame.creation(sampler, &Arena::new())?.0.typed() {
            Typed::CreateSampler(a) => (*a.create_info).min_lod as u32,
            _ => 0,
        })
    }

    /// Depth, integers and single samples are data rather than pictures, and a grey would not stand for them.
    unsafe fn replaceable_shape(&self, id: Id) -> Result<Option<Shape>> {
        let state = &self.frame.state;
        let Some((view, image)) = state.views.get(&id).and_then(|view| Some((view, state.images.get(&view.image)?)))
        else {
            return Ok(None);
        };
        let is_picture = |format: &Format| {
            let is_integer = format
                .texels(vk::ImageAspectFlags::COLOR)
                .is_some_and(|texels| matches!(texels.numeric(), Numeric::Uint | Numeric::Sint));
            format.aspects() == vk::ImageAspectFlags::COLOR
                && format.plane_count() == 0
                && !format.name.contains("_422")
                && !is_integer
        };
        if image.samples != vk::SampleCountFlags::_1 || !Format::of(view.format).is_some_and(is_picture) {
            return Ok(None);
        }
        Ok(match self.frame.creation(id, &Arena::new())?.0.typed() {
            Typed::CreateImageView(a) => Some((*a.create_info).view_type),
            _ => None,
        })
    }
}
