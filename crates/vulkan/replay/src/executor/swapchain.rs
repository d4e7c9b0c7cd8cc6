//! Virtual swapchains: ordinary images, so that a replay needs no display.

use super::Executor;
use crate::Result;
use framelens_schema::{Arena, First, KeepIds, Malformed};
use framelens_vulkan_api::{Call, Command, HandleKind, Id, Raw, Typed, chain, slice, slice_mut, vk};
use framelens_vulkan_driver::amend;
use framelens_vulkan_state::swapchain_image_info;
use std::rc::Rc;

const MAX_IMAGES: usize = 64;

pub struct Swapchain {
    create_call: Vec<u8>,
    images: Vec<(vk::Image, vk::DeviceMemory)>,
}

impl Executor<'_> {
    pub(super) fn create_swapchain(&mut self, call: &Call, bytes: &[u8]) {
        self.objects.insert_absent(call);
        for created in &call.created {
            self.swapchains.entry(created.id).or_insert(Swapchain { create_call: bytes.to_vec(), images: Vec::new() });
        }
    }

    /// Images are made as they are asked for, since only the program's driver knew how many there would be.
    unsafe fn swapchain_image(
        &mut self,
        id: Id,
        index: usize,
        device: Id,
        arena: &Arena,
    ) -> Result<(vk::Image, vk::DeviceMemory)> {
        let gpu = Rc::clone(self.gpu(device)?);
        let swapchain = self.swapchains.get_mut(&id).filter(|_| index < MAX_IMAGES);
        let swapchain =
            swapchain.ok_or_else(|| Malformed(format!("there is no swapchain {id} with an image {index}")))?;
        let mut call = Call::decode(
            Command::CreateSwapchainKHR.numbers()[0],
            &swapchain.create_call,
            First::Included,
            &mut KeepIds,
            arena,
        )?;
        amend::resource(&gpu, &mut call, None, arena);
        if let Typed::CreateSwapchainKHR(a) = call.typed() {
            let mut info = swapchain_image_info(&*a.create_info);
            if self.elsewhere.is_some() {
                info.sharing_mode = vk::SharingMode::EXCLUSIVE;
            }
            if let Some(&formats) = chain::find::<vk::ImageFormatListCreateInfo>((*a.create_info).next) {
                chain::push(&raw mut info, formats, arena);
            }
            while swapchain.images.len() <= index {
                swapchain.images.push(gpu.image_with_memory(&info)?);
            }
        }
        Ok(swapchain.images[index])
    }

    pub(super) unsafe fn give_swapchain_images(&mut self, swapchain: Id, device: Id, arena: &Arena) -> Result {
        let ids = self.state.swapchains.get(&swapchain).map(|swapchain| swapchain.images.clone());
        for (index, id) in ids.into_iter().flatten().enumerate() {
            let (image, _) = self.swapchain_image(swapchain, index, device, arena)?;
            self.objects.insert(id, HandleKind::Image, image.raw());
        }
        Ok(())
    }

    /// An image that the program bound to a swapchain shares the memory of ours.
    pub(super) unsafe fn bind_to_swapchains(
        &mut self,
        call: &mut Call,
        real: &mut Call,
        device: Id,
        arena: &Arena,
    ) -> Result {
        let (Typed::BindImageMemory2(ids), Typed::BindImageMemory2(real)) = (call.typed(), real.typed()) else {
            return Ok(());
        };
        for (ids, real) in
            slice(ids.bind_infos, ids.bind_info_count).iter().zip(slice_mut(real.bind_infos, real.bind_info_count))
        {
            if let Some(own) = chain::find::<vk::BindImageMemorySwapchainInfoKHR>(ids.next) {
                (real.memory, real.memory_offset) =
                    (self.swapchain_image(own.swapchain.raw(), own.image_index as usize, device, arena)?.1, 0);
                chain::remove::<_, vk::BindImageMemorySwapchainInfoKHR>(real);
            }
        }
        Ok(())
    }

    pub(super) unsafe fn end_swapchain(&mut self, id: Id, device: Id) -> Result {
        self.collect_pictures(0)?;
        for image in self.swapchains.remove(&id).into_iter().flat_map(|swapchain| swapchain.images) {
            self.gpu(device)?.destroy_image_with_memory(image);
        }
        Ok(())
    }
}
