//! The system's Vulkan loader.

use crate::unsupported;
use framelens_query::Failure;
use framelens_vulkan_api::vk;
use std::sync::OnceLock;

const FILE: &str = if cfg!(target_os = "android") { "libvulkan.so" } else { "libvulkan.so.1" };

pub fn loader() -> Result<vk::PFN_vkGetInstanceProcAddr, Failure> {
    static LOADER: OnceLock<Result<libloading::Library, libloading::Error>> = OnceLock::new();
    // SAFETY: this is the system's Vulkan loader, which stays loaded, and the symbol has this type.
    unsafe {
        let library = LOADER.get_or_init(|| libloading::Library::new(FILE)).as_ref();
        let missing = |cause: &libloading::Error| {
            unsupported(format!("cannot load Vulkan (install libvulkan1 and a driver): {cause}"))
        };
        Ok(*library.map_err(missing)?.get(b"vkGetInstanceProcAddr\0").map_err(|cause| missing(&cause))?)
    }
}

/// Gives a function that was looked up by name its type, `F`.
pub unsafe fn typed<F: Copy>(found: vk::PFN_vkVoidFunction) -> Result<F, Failure> {
    let found = found.ok_or_else(|| unsupported("the driver lacks a function of an extension that it offers"))?;
    Ok(std::mem::transmute_copy(&found))
}
