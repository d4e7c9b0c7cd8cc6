//! This machine's Vulkan: the loader, instances, and the choice of a GPU.

use crate::abilities::Abilities;
use crate::executor::Purpose;
use crate::listener::Listener;
use crate::{Result, bad_request, unsupported};
use framelens_query::{DeviceInfo, Replies, Reply};
use framelens_schema::Arena;
use framelens_vulkan_api::{Dispatch, EXTENSIONS, Level, Raw, chain, check, enumerate, is_provided, vk};
use framelens_vulkan_driver::{Addresses, Gpu, PhysicalDevice, edit_names};
use framelens_vulkan_measure::loader;
use std::ptr::null;
use std::sync::Arc;

pub struct Instance {
    pub handle: vk::Instance,
    pub vk: Dispatch,
    messenger: Option<(vk::DebugUtilsMessengerEXT, Arc<Listener>)>,
}

impl Instance {
    /// Makes an instance like the program's, without its layers and callbacks, or the window systems that we lack.
    pub unsafe fn create(info: &mut vk::InstanceCreateInfo, purpose: &Purpose, arena: &Arena) -> Result<Self> {
        let find = loader()?;
        let global = Dispatch::load(
            |level| level == Level::Instance,
            |name| (name == c"vkCreateInstance").then(|| find(Raw::of(0), name.as_ptr()))?,
        );
        let list = find(Raw::of(0), c"vkEnumerateInstanceExtensionProperties".as_ptr())
            .ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let list =
            std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkEnumerateInstanceExtensionProperties>(list);
        let offered = enumerate(|count, out| list(null(), count, out));
        let keep =
            |name: &str| EXTENSIONS.contains(&name) && offered.iter().any(|one| one.extension_name.to_string() == name);
        // Some programs use labels without enabling them, and transform feedback needs the second.
        let mut added = vec![c"VK_EXT_debug_utils", c"VK_KHR_get_physical_device_properties2"];
        added.retain(|name| keep(&name.to_string_lossy()));
        edit_names(&mut info.enabled_extension_names, &mut info.enabled_extension_count, keep, &added, arena);
        chain::retain(info, |_| false);
        let listener = if let Purpose::Validate(listener) = purpose { Some(listener) } else { None };
        (info.enabled_layer_names, info.enabled_layer_count) =
            (arena.alloc(c"VK_LAYER_KHRONOS_validation".as_ptr()), listener.is_some().into());
        let mut handle = vk::Instance::default();
        if global.create_instance(info, null(), &mut handle) == vk::Result::ERROR_LAYER_NOT_PRESENT {
            return Err(unsupported(
                "the Khronos validation layer is not installed: install vulkan-validationlayers or the Vulkan SDK",
            ));
        } else if handle.raw() == 0 {
            return Err(unsupported(
                "there is no Vulkan driver that works here: install your GPU's driver, or mesa-vulkan-drivers for a software one",
            ));
        }
        let mut instance = Instance {
            handle,
            vk: Dispatch::load(|level| level == Level::Instance, |name| find(handle, name.as_ptr())),
            messenger: None,
        };
        if let Some(listener) = listener {
            let mut messenger = Default::default();
            check(instance.vk.create_debug_utils_messenger_ext(
                handle,
                &listener.messenger_info(),
                null(),
                &mut messenger,
            ))?;
            instance.messenger = Some((messenger, Arc::clone(listener)));
        }
        Ok(instance)
    }

    unsafe fn physical_devices(&self) -> Vec<PhysicalDevice> {
        let handles = enumerate(|count, out| self.vk.enumerate_physical_devices(self.handle, count, out));
        handles.into_iter().map(|handle| PhysicalDevice::query(&self.vk, handle)).collect()
    }

    /// The GPU that the user named, or else the one most like the recorded one.
    pub unsafe fn choose(&self, named: Option<&str>, recorded: &framelens_file::Device) -> Result<PhysicalDevice> {
        let mut devices = self.physical_devices();
        let names: Vec<String> = devices.iter().map(|device| device.describe(0).name).collect();
        if names.is_empty() {
            return Err(unsupported(
                "Vulkan finds no device here: install your GPU's driver, or mesa-vulkan-drivers for a software one",
            ));
        }
        if let Some(named) = named {
            devices.retain(|device| device.describe(0).name.to_lowercase().contains(&named.to_lowercase()));
        }
        let unlikeness = |device: &PhysicalDevice| {
            let here = device.describe(0);
            let is_software = device.properties.device_type == vk::PhysicalDeviceType::CPU;
            (
                here.name != recorded.name,
                here.driver_version != recorded.driver_version,
                here.vendor_id != recorded.vendor_id,
                is_software,
            )
        };
        let chosen = devices.into_iter().min_by_key(unlikeness);
        chosen.ok_or_else(|| {
            bad_request(format!(
                "no device is called {:?}; this machine has: {}",
                named.unwrap_or_default(),
                names.join(", ")
            ))
        })
    }

    pub unsafe fn create_device(
        &self,
        physical: PhysicalDevice,
        info: &mut vk::DeviceCreateInfo,
        (inspects, pins_addresses): (bool, bool),
        arena: &Arena,
    ) -> Result<(Gpu, Abilities)> {
        edit_names(
            &mut info.enabled_extension_names,
            &mut info.enabled_extension_count,
            |name| EXTENSIONS.contains(&name) && !is_provided(name),
            &[],
            arena,
        );
        chain::retain(info, |tag| {
            tag != chain::tag::<vk::PhysicalDeviceFrameBoundaryFeaturesEXT>()
                && tag != chain::tag::<vk::DeviceGroupDeviceCreateInfo>()
        });
        info.enabled_layer_count = 0;
        let name = physical.describe(0).name;
        let mut missing = framelens_vulkan_driver::requested_extensions(info);
        missing.retain(|extension| !physical.offers(extension));
        if !missing.is_empty() {
            return Err(unsupported(format!("{name} lacks extensions that the capture uses: {}", missing.join(", "))));
        }
        let abilities =
            if inspects { Abilities::enable(&self.vk, &physical, info, arena) } else { Abilities::default() };
        let addresses = if pins_addresses { physical.amend_device(&self.vk, info, arena) } else { Addresses::Free };
        let mut device = vk::Device::default();
        check(self.vk.create_device(physical.handle, info, null(), &mut device)).map_err(|result| match result {
            vk::Result::ERROR_FEATURE_NOT_PRESENT => {
                unsupported(format!("{name} lacks a feature that the capture enables"))
            }
            other => other.into(),
        })?;
        let find =
            loader()?(self.handle, c"vkGetDeviceProcAddr".as_ptr()).ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let find = std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkGetDeviceProcAddr>(find);
        let own = |name: &std::ffi::CStr| {
            find(device, name.as_ptr()).filter(|_| !name.to_string_lossy().contains("DebugMarker"))
        };
        Ok((
            Gpu { vk: Dispatch::load(|level| level != Level::Instance, own), device, physical, addresses, adopt: None },
            abilities,
        ))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the executor drops an instance after its devices.
        unsafe {
            self.messenger
                .iter()
                .for_each(|(messenger, _)| self.vk.destroy_debug_utils_messenger_ext(self.handle, *messenger, null()));
            self.vk.destroy_instance(self.handle, null())
        }
    }
}

pub fn list_devices(replies: &mut dyn Replies) -> Result {
    // SAFETY: the create info is empty, and the devices are this instance's.
    let devices =
        unsafe { Instance::create(&mut Default::default(), &Purpose::Quiet, &Arena::new())?.physical_devices() };
    for device in devices {
        let framelens_file::Device { name, api_version, .. } = device.describe(0);
        let software = device.properties.device_type == vk::PhysicalDeviceType::CPU;
        let hidden_extensions =
            device.extensions.into_iter().filter(|name| !EXTENSIONS.contains(&name.as_str())).collect();
        replies.send(
            Reply::Device(DeviceInfo { api: "vulkan".into(), name, api_version, software, hidden_extensions }),
            &[],
        )?;
    }
    Ok(())
}
