//! What Android's loader asks of a layer. It reads no manifest, and finds functions by their exported names.
//!
//! It also cannot be told to leave a layer out. So for an instance that is not to be recorded, such as the one with
//! which Android draws the app's views, we only lead each call to the next layer.

use crate::offers::{LAYER_NAME, give, provided};
use crate::session::{Session, serves_another_api};
use crate::{as_function, device, entry_point, instance};
use framelens_vulkan_api::vk::layer::{LayerDeviceCreateInfo, LayerFunction};
use framelens_vulkan_api::{Raw, chain, text, vk};
use parking_lot::Mutex;
use std::ffi::{CStr, c_char};
use std::mem::transmute;

/// The same layer follows us in every chain.
static NEXT_OF_INSTANCE: Mutex<Option<vk::PFN_vkGetInstanceProcAddr>> = Mutex::new(None);
static NEXT_OF_DEVICE: Mutex<Option<vk::PFN_vkGetDeviceProcAddr>> = Mutex::new(None);

const FAILED: vk::Result = vk::Result::ERROR_INITIALIZATION_FAILED;

unsafe fn is_to_be_recorded(info: &vk::InstanceCreateInfo) -> bool {
    let is_androids =
        info.application_info.as_ref().is_some_and(|about| text(about.engine_name) == "android framework");
    !is_androids && !serves_another_api() && Session::start().is_some()
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Instance,
) -> vk::Result {
    const NAME: &CStr = c"vkCreateInstance";
    let call = |function| {
        transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkCreateInstance>>(function)
            .map_or(FAILED, |create| create(info, allocator, out))
    };
    if is_to_be_recorded(&*info) {
        return call(entry_point(NAME, None, true));
    }
    let Some(next) = instance::take_next_layer(&*info) else { return FAILED };
    *NEXT_OF_INSTANCE.lock() = Some(next);
    call(next(Raw::of(0), NAME.as_ptr()))
}

unsafe extern "system" fn create_device(
    gpu: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Device,
) -> vk::Result {
    const NAME: &CStr = c"vkCreateDevice";
    let call = |function| {
        transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkCreateDevice>>(function)
            .map_or(FAILED, |create| create(gpu, info, allocator, out))
    };
    if instance::ALL.of(gpu.raw()).is_some() {
        return call(entry_point(NAME, None, true));
    }
    let links =
        chain::links((*info).next).filter(|&link| (*link).s_type == vk::StructureType::LOADER_DEVICE_CREATE_INFO);
    let mut links = links.map(|link| &mut *link.cast::<LayerDeviceCreateInfo>());
    let Some(link) = links.find(|link| link.function == LayerFunction::LAYER_LINK_INFO) else { return FAILED };
    let next = *link.payload.layer_info;
    link.payload.layer_info = next.next;
    *NEXT_OF_DEVICE.lock() = Some(next.next_get_device_proc_addr);
    call((next.next_get_instance_proc_addr)(Raw::of(0), NAME.as_ptr()))
}

#[unsafe(export_name = "VK_LAYER_FRAMELENS_captureGetInstanceProcAddr")]
unsafe extern "system" fn get_instance_proc_addr(handle: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    match CStr::from_ptr(name).to_bytes() {
        b"vkCreateInstance" => as_function(create_instance as _),
        b"vkCreateDevice" => as_function(create_device as _),
        b"vkGetInstanceProcAddr" => as_function(get_instance_proc_addr as _),
        b"vkGetDeviceProcAddr" => as_function(get_device_proc_addr as _),
        _ if instance::ALL.of(handle.raw()).is_some() => crate::get_instance_proc_addr(handle, name),
        _ => {
            let next = (*NEXT_OF_INSTANCE.lock())?;
            next(handle, name)
        }
    }
}

#[unsafe(export_name = "VK_LAYER_FRAMELENS_captureGetDeviceProcAddr")]
unsafe extern "system" fn get_device_proc_addr(handle: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    if device::ALL.of(handle.raw()).is_some() {
        return crate::get_device_proc_addr(handle, name);
    }
    let next = (*NEXT_OF_DEVICE.lock())?;
    next(handle, name)
}

/// On Linux the library is preloaded, and these names would hide the loader's own functions.
#[cfg_attr(not(target_os = "android"), allow(dead_code))]
mod manifest {
    use super::*;

    #[cfg_attr(target_os = "android", unsafe(export_name = "vkEnumerateInstanceLayerProperties"))]
    pub unsafe extern "system" fn instance_layers(count: *mut u32, out: *mut vk::LayerProperties) -> vk::Result {
        let layer = vk::LayerProperties {
            layer_name: vk::StringArray::from_bytes(LAYER_NAME.as_bytes()),
            spec_version: vk::make_version(1, 4, 0),
            implementation_version: 1,
            description: vk::StringArray::from_bytes(b"Records a program for framelens"),
        };
        give(&[layer], count, out, |slot, item| *slot = *item)
    }

    /// The loader puts a layer in devices' chains only if this gives the same bytes.
    #[cfg_attr(target_os = "android", unsafe(export_name = "vkEnumerateDeviceLayerProperties"))]
    pub unsafe extern "system" fn device_layers(
        _: vk::PhysicalDevice,
        count: *mut u32,
        out: *mut vk::LayerProperties,
    ) -> vk::Result {
        instance_layers(count, out)
    }

    #[cfg_attr(target_os = "android", unsafe(export_name = "vkEnumerateInstanceExtensionProperties"))]
    pub unsafe extern "system" fn instance_extensions(
        _: *const c_char,
        count: *mut u32,
        out: *mut vk::ExtensionProperties,
    ) -> vk::Result {
        give(&[], count, out, |slot, item| *slot = *item)
    }

    #[cfg_attr(target_os = "android", unsafe(export_name = "vkEnumerateDeviceExtensionProperties"))]
    pub unsafe extern "system" fn device_extensions(
        _: vk::PhysicalDevice,
        _: *const c_char,
        count: *mut u32,
        out: *mut vk::ExtensionProperties,
    ) -> vk::Result {
        give(&provided(), count, out, |slot, item| *slot = *item)
    }
}

#[cfg(test)]
mod tests {
    use super::manifest::*;
    use super::*;
    use framelens_vulkan_api::enumerate;

    #[test]
    fn android_is_told_what_the_manifest_tells_linux() {
        let manifest = include_str!("../manifest.json");
        // SAFETY: `enumerate` gives a count, and then room for that many.
        let (layers, of_devices, of_instances, extensions) = unsafe {
            (
                enumerate(|count, out| instance_layers(count, out)),
                enumerate(|count, out| device_layers(Raw::of(0), count, out)),
                enumerate(|count, out| instance_extensions(std::ptr::null(), count, out)),
                enumerate(|count, out| device_extensions(Raw::of(0), std::ptr::null(), count, out)),
            )
        };
        assert!(layers == of_devices && of_instances.is_empty());
        let names = layers.iter().map(|one| one.layer_name).chain(extensions.iter().map(|one| one.extension_name));
        let listed = manifest.split(r#""name": ""#).skip(1).filter_map(|rest| rest.split('"').next());
        assert_eq!(names.map(|name| name.to_string()).collect::<Vec<_>>(), listed.collect::<Vec<_>>());
    }
}
