//! What a device offers, under the names that the registry uses.

use framelens_schema::{Arena, Element, Layout, walk};
use framelens_vulkan_api::{Dispatch, EXTENSIONS, providers, schema, vk};
use framelens_vulkan_driver::PhysicalDevice;
use rustc_hash::FxHashMap;

pub struct Offer {
    pub physical: PhysicalDevice,
    pub name: String,
    pub minor_version: u32,
    /// Each feature that it has, with the structures that can enable it.
    pub features: FxHashMap<&'static str, Vec<&'static Layout>>,
    properties: FxHashMap<&'static str, u32>,
}

pub fn holds_features(layout: &Layout) -> bool {
    layout.definition.name.starts_with("VkPhysicalDevice") && layout.definition.name.contains("Features")
}

/// A structure with its tag, and otherwise zeros.
pub fn blank(layout: &Layout, arena: &Arena) -> *mut u8 {
    let words = arena.alloc_slice_fill_copy(layout.size.div_ceil(8), 0u64);
    words[0] = layout.definition.tag.unwrap_or(0).into();
    words.as_mut_ptr().cast()
}

/// Visits the features that a structure and those chained to it hold, each with its name and its own structure.
pub unsafe fn each_feature(
    layout: &'static Layout,
    base: *mut u8,
    mut visit: impl FnMut(&'static Layout, &'static str, &mut u32),
) {
    walk(schema(), layout, base, &mut |owner, member, at| {
        if member.element == Element::U32 && holds_features(owner) {
            visit(owner, &member.name, &mut *at.cast());
        }
    });
}

impl Offer {
    pub unsafe fn query(instance: &Dispatch, physical: PhysicalDevice) -> Offer {
        let (handle, name) = (physical.handle, physical.describe(0).name);
        let minor_version = vk::version_minor(physical.properties.api_version).min(4);
        let (mut features, mut properties, arena) = (FxHashMap::default(), FxHashMap::default(), Arena::new());
        let mut offer =
            Offer { physical, name, minor_version, features: features.clone(), properties: properties.clone() };
        for layout in schema().layouts().iter().filter(|layout| offer.knows(&layout.definition.name)) {
            let name = layout.definition.name.as_str();
            if holds_features(layout) && name != "VkPhysicalDeviceFeatures2" {
                let own = blank(layout, &arena);
                if layout.definition.tag.is_some() {
                    let mut all = vk::PhysicalDeviceFeatures2 { next: own.cast(), ..Default::default() };
                    instance.get_physical_device_features2(handle, &mut all);
                } else {
                    instance.get_physical_device_features(handle, own.cast());
                }
                each_feature(layout, own, |_, name, &mut value| {
                    if value != 0 {
                        Vec::push(features.entry(name).or_default(), layout);
                    }
                });
            } else if matches!(name, "VkPhysicalDeviceVulkan11Properties" | "VkPhysicalDeviceVulkan12Properties") {
                let own = blank(layout, &arena);
                let mut all = vk::PhysicalDeviceProperties2 { next: own.cast(), ..Default::default() };
                instance.get_physical_device_properties2(handle, &mut all);
                walk(schema(), layout, own, &mut |_, member, at| {
                    if matches!(member.element, Element::U32 | Element::Flags(_)) {
                        properties.insert(member.name.as_str(), *at.cast());
                    }
                });
            }
        }
        (offer.features, offer.properties) = (features, properties);
        offer
    }

    pub fn is_software(&self) -> bool {
        self.physical.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Whether it has a version, an extension, a feature or a property, written as [`providers`] does.
    pub fn has(&self, provider: &str) -> bool {
        if let Some(minor) = provider.strip_prefix("Vulkan 1.") {
            minor.parse().is_ok_and(|minor: u32| minor <= self.minor_version)
        } else if let Some((member, bits)) = provider.split_once(" & ") {
            self.properties.get(member).zip(bits.parse::<u32>().ok()).is_none_or(|(value, bits)| value & bits == bits)
        } else {
            self.features.contains_key(provider) || EXTENSIONS.contains(&provider) && self.physical.offers(provider)
        }
    }

    /// Whether a command, a structure, an enumerant or a capability can be used.
    pub fn knows(&self, name: &str) -> bool {
        providers(name).is_empty() || providers(name).iter().any(|provider| self.has(provider))
    }
}
