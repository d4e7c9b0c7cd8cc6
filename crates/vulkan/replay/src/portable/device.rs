//! Asks a device only for what it has, and takes the rest from wherever it has it.

use super::Fit;
use super::offer::{Offer, blank, each_feature, holds_features};
use crate::{Result, bad_file};
use framelens_schema::{Arena, Layout};
use framelens_vulkan_api::{Id, chain, providers, schema, vk};
use framelens_vulkan_driver::requested_extensions;
use std::collections::BTreeSet;

impl Fit {
    /// Changes a copy of a device's create info.
    pub unsafe fn amend_device(&self, physical: Id, info: &mut vk::DeviceCreateInfo, arena: &Arena) -> Result {
        let offer = self.offers.get(&physical).ok_or_else(|| bad_file("the capture does not describe its device"))?;
        let mut extensions: BTreeSet<String> = requested_extensions(info).into_iter().collect();
        extensions.retain(|name| offer.has(name));
        let structures = enable_features(offer, info, arena);
        let names = structures.iter().map(|layout| layout.definition.name.as_str());
        for name in names.chain(self.uses.names.iter().map(String::as_str)) {
            let mut offered = providers(name).iter().filter(|provider| offer.has(provider));
            if offered.clone().all(|provider| provider.starts_with("VK_") && !extensions.contains(*provider)) {
                extensions.extend(offered.next().map(|extension| extension.to_string()));
            }
        }
        let terminated = |name: &String| arena.alloc_slice_copy(&[name.as_bytes(), &[0]].concat()).as_ptr().cast();
        info.enabled_extension_names =
            arena.alloc_slice_copy(&extensions.iter().map(terminated).collect::<Vec<_>>()).as_ptr();
        info.enabled_extension_count = extensions.len() as u32;
        Ok(())
    }
}

/// A feature whose structure is unknown to the device moves to one that is known. Gives the structures that enable some.
unsafe fn enable_features(offer: &Offer, info: &mut vk::DeviceCreateInfo, arena: &Arena) -> Vec<&'static Layout> {
    let Some(whole) = schema().named("VkDeviceCreateInfo") else { return Vec::new() };
    let (mut homeless, mut structures) = (Vec::new(), Vec::new());
    each_feature(whole, std::ptr::from_mut(info).cast(), |owner, name, value| match offer.features.get(name) {
        _ if *value == 0 => {}
        Some(_) if offer.knows(&owner.definition.name) => structures.push(owner),
        Some(others) => homeless.push((name, others[0])),
        None => *value = 0,
    });
    let is_kept = |layout: &Layout| {
        offer.knows(&layout.definition.name)
            && (!holds_features(layout)
                || layout.definition.name == "VkPhysicalDeviceFeatures2"
                || structures.iter().any(|one| one.index == layout.index))
    };
    chain::retain(info, |tag| schema().tagged(tag.as_raw() as u32).is_some_and(is_kept));
    for (feature, layout) in homeless {
        let is_it = |link: &chain::Link| Some((**link).s_type.as_raw() as u32) == layout.definition.tag;
        let link = chain::links(info.next).find(is_it).unwrap_or_else(|| {
            let link: chain::Link = blank(layout, arena).cast();
            (*link).next = std::mem::replace(&mut info.next, link.cast()).cast_mut().cast();
            link
        });
        each_feature(layout, link.cast(), |owner, name, value| {
            *value |= u32::from(owner.index == layout.index && name == feature)
        });
        structures.push(layout);
    }
    structures
}
