//! A device, and what is known about the GPU behind it.

use crate::Answer;
use framelens_schema::Arena;
use framelens_vulkan_api::{Command, Dispatch, chain, check, enumerate, slice, text, vk};
use std::ffi::CStr;
use std::ptr::null;

pub struct PhysicalDevice {
    pub handle: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory_types: Vec<vk::MemoryPropertyFlags>,
    pub families: Vec<vk::QueueFamilyProperties>,
    pub extensions: Vec<String>,
}

/// How buffers get the same device addresses in a replay as they had in the program.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Addresses {
    /// The program does not use addresses, or this driver offers no way.
    Free,
    /// The driver's capture-replay feature.
    Opaque,
    /// A software driver's addresses are host pointers, so memory is imported from a place of our choice.
    HostPointers,
}

pub struct Gpu {
    pub vk: Dispatch,
    pub device: vk::Device,
    pub physical: PhysicalDevice,
    pub addresses: Addresses,
    /// Inside a layer, makes a command buffer of ours known to the layers below.
    pub adopt: Option<vk::layer::PFN_vkSetDeviceLoaderData>,
}

impl PhysicalDevice {
    pub unsafe fn query(instance: &Dispatch, handle: vk::PhysicalDevice) -> Self {
        let (mut properties, mut memory) = (Default::default(), vk::PhysicalDeviceMemoryProperties::default());
        instance.get_physical_device_properties(handle, &mut properties);
        instance.get_physical_device_memory_properties(handle, &mut memory);
        let extensions =
            enumerate(|count, out| instance.enumerate_device_extension_properties(handle, null(), count, out));
        PhysicalDevice {
            handle,
            properties,
            memory_types: memory
                .memory_types
                .iter()
                .take(memory.memory_type_count as usize)
                .map(|one| one.property_flags)
                .collect(),
            families: enumerate(|count, out| instance.get_physical_device_queue_family_properties(handle, count, out)),
            extensions: extensions.iter().map(|one: &vk::ExtensionProperties| one.extension_name.to_string()).collect(),
        }
    }

    pub fn offers(&self, extension: &str) -> bool {
        self.extensions.iter().any(|offered| offered == extension)
    }

    pub fn describe(&self, id: u64) -> framelens_file::Device {
        let version = self.properties.api_version;
        framelens_file::Device {
            id,
            name: self.properties.device_name.to_string(),
            vendor_id: self.properties.vendor_id,
            device_id: self.properties.device_id,
            driver_version: self.properties.driver_version,
            api_version: format!("{}.{}.{}", version >> 22 & 0x7f, version >> 12 & 0x3ff, version & 0xfff),
            memory_types: self.memory_types.iter().map(|flags| flags.bits()).collect(),
        }
    }

    /// Changes a copy of a device's create info so that its addresses can be repeated.
    pub unsafe fn amend_device(
        &self,
        instance: &Dispatch,
        info: &mut vk::DeviceCreateInfo,
        arena: &Arena,
    ) -> Addresses {
        let core = chain::find_mut::<vk::PhysicalDeviceVulkan12Features>(info.next)
            .filter(|core| core.buffer_device_address != 0);
        let own = chain::find_mut::<vk::PhysicalDeviceBufferDeviceAddressFeatures>(info.next)
            .filter(|own| own.buffer_device_address != 0);
        let switch = core.map(|core| &mut core.buffer_device_address_capture_replay);
        let Some(switch) = switch.or(own.map(|own| &mut own.buffer_device_address_capture_replay)) else {
            return Addresses::Free;
        };
        let mut offered = vk::PhysicalDeviceBufferDeviceAddressFeatures::default();
        if instance.has(Command::GetPhysicalDeviceFeatures2) {
            let mut features = vk::PhysicalDeviceFeatures2 { next: (&raw mut offered).cast(), ..Default::default() };
            instance.get_physical_device_features2(self.handle, &mut features);
        }
        if offered.buffer_device_address_capture_replay != 0 {
            *switch = vk::TRUE;
            Addresses::Opaque
        } else if self.properties.device_type == vk::PhysicalDeviceType::CPU
            && self.offers("VK_EXT_external_memory_host")
        {
            let added = [c"VK_KHR_external_memory", c"VK_EXT_external_memory_host"];
            edit_names(&mut info.enabled_extension_names, &mut info.enabled_extension_count, |_| true, &added, arena);
            Addresses::HostPointers
        } else {
            Addresses::Free
        }
    }
}

/// The extensions that a device's create info names.
pub unsafe fn requested_extensions(info: &vk::DeviceCreateInfo) -> Vec<String> {
    slice(info.enabled_extension_names, info.enabled_extension_count).iter().map(|&name| text(name)).collect()
}

/// Changes a list of extension or layer names in a copy of a create info.
pub unsafe fn edit_names(
    names: &mut *const *const std::ffi::c_char,
    count: &mut u32,
    keep: impl Fn(&str) -> bool,
    added: &[&'static CStr],
    arena: &Arena,
) {
    let is_added = |name: &str| added.iter().any(|added| added.to_bytes() == name.as_bytes());
    let kept = slice(*names, *count).iter().copied().filter(|&name| keep(&text(name)) && !is_added(&text(name)));
    let list: Vec<_> = kept.chain(added.iter().map(|name| name.as_ptr())).collect();
    (*names, *count) = (arena.alloc_slice_copy(&list).as_ptr(), list.len() as u32);
}

impl Gpu {
    /// Makes an object with one of the `vkCreate` or `vkAllocate` commands.
    pub unsafe fn make<I, H: Default>(
        &self,
        create: unsafe fn(&Dispatch, vk::Device, *const I, *const vk::AllocationCallbacks, *mut H) -> vk::Result,
        info: &I,
    ) -> Answer<H> {
        let mut handle = H::default();
        check(create(&self.vk, self.device, info, null(), &mut handle)).map(|_| handle)
    }

    /// Memory of ours, of the first type that has the first possible set of properties.
    pub unsafe fn allocate_for(
        &self,
        needs: vk::MemoryRequirements,
        wishes: &[vk::MemoryPropertyFlags],
    ) -> Answer<vk::DeviceMemory> {
        let types = || {
            self.physical.memory_types.iter().zip(0u32..).filter(|(_, index)| needs.memory_type_bits >> index & 1 != 0)
        };
        let chosen = wishes.iter().find_map(|&wish| types().find(|(flags, _)| flags.contains(wish)));
        let (_, memory_type_index) = chosen.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        self.make(
            Dispatch::allocate_memory,
            &vk::MemoryAllocateInfo { allocation_size: needs.size, memory_type_index, ..Default::default() },
        )
    }

    pub unsafe fn image_needs(&self, image: vk::Image) -> vk::MemoryRequirements {
        let mut needs = Default::default();
        self.vk.get_image_memory_requirements(self.device, image, &mut needs);
        needs
    }

    /// For one plane of a disjoint image.
    pub unsafe fn plane_needs(&self, image: vk::Image, plane_aspect: vk::ImageAspectFlags) -> vk::MemoryRequirements {
        let plane = vk::ImagePlaneMemoryRequirementsInfo { plane_aspect, ..Default::default() };
        let info = vk::ImageMemoryRequirementsInfo2 { image, next: (&raw const plane).cast(), ..Default::default() };
        let mut needs = vk::MemoryRequirements2::default();
        self.vk.get_image_memory_requirements2(self.device, &info, &mut needs);
        needs.memory_requirements
    }

    pub unsafe fn buffer_needs(&self, buffer: vk::Buffer) -> vk::MemoryRequirements {
        let mut needs = Default::default();
        self.vk.get_buffer_memory_requirements(self.device, buffer, &mut needs);
        needs
    }

    /// How many bytes of host memory one region of a host image copy spans.
    pub unsafe fn host_copy_bytes(
        &self,
        state: &framelens_vulkan_state::State,
        (id, image): (u64, vk::Image),
        flags: vk::HostImageCopyFlags,
        region: &vk::MemoryToImageCopy,
    ) -> u64 {
        let part = region.image_subresource;
        if !flags.contains(vk::HostImageCopyFlags::MEMCPY) {
            return state.copy_bytes(
                id,
                &part,
                region.image_extent,
                [region.memory_row_length, region.memory_image_height],
            );
        }
        let image_subresource = vk::ImageSubresource {
            aspect_mask: part.aspect_mask,
            mip_level: part.mip_level,
            array_layer: part.base_array_layer,
        };
        let mut own = vk::SubresourceHostMemcpySize::default();
        let mut layout = vk::SubresourceLayout2 { next: (&raw mut own).cast(), ..Default::default() };
        self.vk.get_image_subresource_layout2(
            self.device,
            image,
            &vk::ImageSubresource2 { image_subresource, ..Default::default() },
            &mut layout,
        );
        let layers = state.images.get(&id).map_or(0, |image| image.layers.saturating_sub(part.base_array_layer));
        own.size * u64::from(part.layer_count.min(layers))
    }

    /// An image of ours with memory of its own.
    pub unsafe fn image_with_memory(&self, info: &vk::ImageCreateInfo) -> Answer<(vk::Image, vk::DeviceMemory)> {
        let image = self.make(Dispatch::create_image, info)?;
        let wishes = [vk::MemoryPropertyFlags::DEVICE_LOCAL, vk::MemoryPropertyFlags::empty()];
        let memory = self
            .allocate_for(self.image_needs(image), &wishes)
            .inspect_err(|_| self.vk.destroy_image(self.device, image, null()))?;
        check(self.vk.bind_image_memory(self.device, image, memory, 0)).map(|_| (image, memory))
    }

    pub unsafe fn destroy_image_with_memory(&self, (image, memory): (vk::Image, vk::DeviceMemory)) {
        self.vk.destroy_image(self.device, image, null());
        self.vk.free_memory(self.device, memory, null());
    }

    pub unsafe fn command_buffer(
        &self,
        command_pool: vk::CommandPool,
        level: vk::CommandBufferLevel,
    ) -> Answer<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo { command_pool, level, command_buffer_count: 1, ..Default::default() };
        let mut commands = vk::CommandBuffer::default();
        check(self.vk.allocate_command_buffers(self.device, &info, &mut commands))?;
        if let Some(adopt) = self.adopt {
            check(adopt(self.device, vk::Handle::as_raw(commands) as *mut _))?;
        }
        Ok(commands)
    }

    /// One batch, with binary semaphores only.
    pub unsafe fn submit(
        &self,
        queue: vk::Queue,
        waits: &[vk::Semaphore],
        commands: &[vk::CommandBuffer],
        signals: &[vk::Semaphore],
        fence: vk::Fence,
    ) -> Answer<()> {
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
        let info = vk::SubmitInfo {
            wait_semaphore_count: waits.len() as u32,
            wait_semaphores: waits.as_ptr(),
            wait_dst_stage_mask: stages.as_ptr(),
            command_buffer_count: commands.len() as u32,
            command_buffers: commands.as_ptr(),
            signal_semaphore_count: signals.len() as u32,
            signal_semaphores: signals.as_ptr(),
            ..Default::default()
        };
        check(self.vk.queue_submit(queue, 1, &info, fence)).map(drop)
    }
}

/// For a shader stage, from each constant's id and bytes.
pub fn specialization<'a>(constants: &[(u32, Vec<u8>)], arena: &'a Arena) -> &'a vk::SpecializationInfo {
    let (mut data, mut entries) = (Vec::new(), Vec::new());
    for (id, bytes) in constants {
        entries.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: bytes.len() });
        data.extend_from_slice(bytes);
    }
    arena.alloc(vk::SpecializationInfo {
        map_entry_count: entries.len() as u32,
        map_entries: arena.alloc_slice_copy(&entries).as_ptr(),
        data_size: data.len(),
        data: arena.alloc_slice_copy(&data).as_ptr().cast(),
    })
}
