//! What the program is told that it can use: only what we record, and a few extensions of our own.

use framelens_vulkan_api::{
    Call, Command, Dispatch, EXTENSIONS, PROVIDED, Returned, Typed, chain, enumerate, is_provided, schema, slice_mut,
    text, vk,
};
use parking_lot::Mutex;
use std::ffi::{CStr, c_char, c_void};

pub const LAYER_NAME: &str = "VK_LAYER_FRAMELENS_capture";

static HIDDEN_INSTANCE_EXTENSIONS: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn take_hidden_instance_extensions() -> Vec<String> {
    std::mem::take(&mut HIDDEN_INSTANCE_EXTENSIONS.lock())
}

pub fn provided() -> [vk::ExtensionProperties; PROVIDED.len()] {
    PROVIDED.map(|(name, spec_version)| vk::ExtensionProperties {
        extension_name: vk::StringArray::from_bytes(name.as_bytes()),
        spec_version,
    })
}

pub fn is_recorded(extension: &str) -> bool {
    EXTENSIONS.contains(&extension)
}

pub fn is_marker_command(name: &CStr) -> bool {
    name.to_bytes().starts_with(b"vkDebugMarker") || name.to_bytes().starts_with(b"vkCmdDebugMarker")
}

/// The loader's `VkEnumerateInstanceExtensionPropertiesChain`.
#[repr(C)]
pub struct ExtensionChain {
    header: [u32; 3],
    next_layer:
        unsafe extern "system" fn(*const c_void, *const c_char, *mut u32, *mut vk::ExtensionProperties) -> vk::Result,
    next_link: *const c_void,
}

/// The manifest names this function, which the loader calls before any instance exists.
///
/// # Safety
/// The arguments are the loader's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn framelens_enumerate_instance_extensions(
    chain: *const ExtensionChain,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    let next = |count, out| ((*chain).next_layer)((*chain).next_link, layer, count, out);
    if !layer.is_null() || crate::session::serves_another_api() {
        return next(count, out);
    }
    let (shown, hidden): (Vec<_>, Vec<_>) =
        enumerate(next).into_iter().partition(|one| is_recorded(&one.extension_name.to_string()));
    *HIDDEN_INSTANCE_EXTENSIONS.lock() = hidden.iter().map(|one| one.extension_name.to_string()).collect();
    give(&shown, count, out, |slot, item| *slot = *item)
}

/// Answers a "count, then elements" query.
pub unsafe fn give<T>(items: &[T], count: *mut u32, out: *mut T, store: impl Fn(&mut T, &T)) -> vk::Result {
    *count = if out.is_null() { items.len() as u32 } else { (*count).min(items.len() as u32) };
    slice_mut(out, *count).iter_mut().zip(items).for_each(|(slot, item)| store(slot, item));
    if (*count as usize) < items.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
}

/// Makes a call on an instance or a physical device, and edits the answer.
pub unsafe fn answer(next: &Dispatch, call: &mut Call) -> i64 {
    match call.typed() {
        Typed::EnumerateDeviceExtensionProperties(a) if ["", LAYER_NAME].contains(&text(a.layer_name).as_str()) => {
            let mut shown = Vec::new();
            if text(a.layer_name).is_empty() {
                shown = enumerate(|count, out| {
                    next.enumerate_device_extension_properties(a.physical_device, a.layer_name, count, out)
                });
            }
            shown.retain(|one| {
                is_recorded(&one.extension_name.to_string()) && !is_provided(&one.extension_name.to_string())
            });
            shown.extend(provided());
            return give(&shown, a.property_count, a.properties, |slot, item| *slot = *item).to_number();
        }
        Typed::GetPhysicalDeviceToolProperties(a) => {
            let mut tools = vec![tool()];
            if next.has(Command::GetPhysicalDeviceToolProperties) {
                tools.extend(enumerate(|count, out| {
                    next.get_physical_device_tool_properties(a.physical_device, count, out)
                }));
            }
            let store = |slot: &mut vk::PhysicalDeviceToolProperties, item: &_| {
                *slot = vk::PhysicalDeviceToolProperties { next: slot.next, ..*item }
            };
            return give(&tools, a.tool_count, a.tool_properties, store).to_number();
        }
        Typed::GetPhysicalDeviceFeatures2(a) => {
            recorded_features(next, a.physical_device, &mut *a.features);
            return 0;
        }
        _ => {}
    }
    let result = next.pass(call).unwrap_or(vk::Result::ERROR_EXTENSION_NOT_PRESENT.to_number());
    match call.typed() {
        Typed::GetPhysicalDeviceFeatures(a) => hide_sparse(&mut *a.features),
        Typed::GetPhysicalDeviceQueueFamilyProperties(a) => {
            slice_mut(a.queue_family_properties, *a.queue_family_property_count).iter_mut().for_each(hide_queue_uses);
        }
        Typed::GetPhysicalDeviceQueueFamilyProperties2(a) => {
            let families = slice_mut(a.queue_family_properties, *a.queue_family_property_count);
            families.iter_mut().for_each(|family| hide_queue_uses(&mut family.queue_family_properties));
        }
        _ => {}
    }
    result
}

/// The structures of hidden extensions are left as they are, as by a driver that does not know them.
unsafe fn recorded_features(next: &Dispatch, device: vk::PhysicalDevice, features: &mut vk::PhysicalDeviceFeatures2) {
    let links: Vec<_> = chain::links(std::ptr::from_mut(features).cast()).map(|link| (link, (*link).next)).collect();
    chain::retain(features, |tag| schema().tagged(tag.as_raw() as u32).is_some());
    next.get_physical_device_features2(device, features);
    links.into_iter().for_each(|(link, next)| (*link).next = next);
    hide_sparse(&mut features.features);
    if let Some(own) = chain::find_mut::<vk::PhysicalDeviceFrameBoundaryFeaturesEXT>(features.next) {
        own.frame_boundary = vk::TRUE;
    }
}

fn hide_sparse(features: &mut vk::PhysicalDeviceFeatures) {
    *features = vk::PhysicalDeviceFeatures {
        shader_resource_residency: vk::FALSE,
        sparse_binding: vk::FALSE,
        sparse_residency_buffer: vk::FALSE,
        sparse_residency_image_2d: vk::FALSE,
        sparse_residency_image_3d: vk::FALSE,
        sparse_residency2_samples: vk::FALSE,
        sparse_residency4_samples: vk::FALSE,
        sparse_residency8_samples: vk::FALSE,
        sparse_residency16_samples: vk::FALSE,
        sparse_residency_aliased: vk::FALSE,
        ..*features
    };
}

fn hide_queue_uses(family: &mut vk::QueueFamilyProperties) {
    family.queue_flags &=
        vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE | vk::QueueFlags::TRANSFER | vk::QueueFlags::PROTECTED;
}

fn tool() -> vk::PhysicalDeviceToolProperties {
    vk::PhysicalDeviceToolProperties {
        name: vk::StringArray::from_bytes(b"framelens"),
        version: vk::StringArray::from_bytes(env!("CARGO_PKG_VERSION").as_bytes()),
        purposes: vk::ToolPurposeFlags::TRACING
            | vk::ToolPurposeFlags::DEBUG_MARKERS_EXT
            | vk::ToolPurposeFlags::MODIFYING_FEATURES,
        description: vk::StringArray::from_bytes(b"GPU frame debugger and profiler"),
        layer: vk::StringArray::from_bytes(LAYER_NAME.as_bytes()),
        ..Default::default()
    }
}
