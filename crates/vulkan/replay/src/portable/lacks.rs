//! Holds what a capture uses against what a device offers.

use super::features::{IMPLIED, is_needless, is_unseen, is_watched};
use super::formats::stand_ins_for;
use super::idle::may_be_idle;
use super::limits::ImageKind;
use super::offer::{Offer, holds_features};
use super::uses::Uses;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Dispatch, providers, schema, vk};
use framelens_vulkan_driver::is_pinned;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Findings {
    pub lacks: Vec<String>,
    pub warnings: Vec<String>,
    pub stand_ins: Vec<[vk::Format; 2]>,
}

pub unsafe fn find(uses: &Uses, recorded: &framelens_file::Device, offer: &Offer, instance: &Dispatch) -> Findings {
    let mut findings = Findings { lacks: lacking_names(uses, recorded, offer), ..Findings::default() };
    let (demands, lacks) = (&uses.demands, &mut findings.lacks);
    for (name, needed, limit) in demands.beyond(&offer.physical.properties.limits) {
        let lack = format!("a {name} of {needed} (it has {limit})");
        // A processor reads a vector from any such offset, whatever its driver asks for.
        if offer.is_software() && name.ends_with("Alignment") && needed >= 16 {
            findings.warnings.push(format!("{} lacks {lack}, which a software driver does not mind", offer.name));
        } else {
            lacks.push(lack);
        }
    }
    lacks.extend(demands.private.iter().map(|what| format!("a way to use {what}")));
    let newest_spirv = [0, 3, 5, 6, 6][offer.minor_version as usize].max(u32::from(offer.has("VK_KHR_spirv_1_4")) * 4);
    if demands.spirv_version >> 8 & 0xff > newest_spirv {
        lacks.push(format!("SPIR-V 1.{}", demands.spirv_version >> 8 & 0xff));
    }
    if uses.has_addresses() && !can_repeat_addresses(uses, recorded, offer) {
        lacks.push("a way to give buffers the device addresses that they had, which shaders use".into());
    }
    for &(format, able) in &demands.buffer_formats {
        let mut properties = vk::FormatProperties::default();
        if offer.knows(name_of(format)) && Format::of(format).is_some() {
            instance.get_physical_device_format_properties(offer.physical.handle, format, &mut properties);
        }
        if !properties.buffer_features.contains(able) {
            let what = if able == vk::FormatFeatureFlags::VERTEX_BUFFER { "vertices" } else { "texel buffers" };
            lacks.push(format!("{} for {what}", name_of(format)));
        }
    }
    findings.judge_images(uses, offer, instance);
    let unsure: Vec<&str> = uses.enabled.iter().map(String::as_str).filter(|name| is_unsure(name, offer)).collect();
    if !unsure.is_empty() {
        findings.warnings.push(format!(
            "{} lacks {}, which the program enabled, and its calls do not show whether it relies on that",
            offer.name,
            unsure.join(", ")
        ));
    }
    findings
}

fn name_of(format: vk::Format) -> &'static str {
    Format::of(format).map_or("an unknown format", |format| format.name)
}

/// A name counts only if the program could use it, since ignored members may hold any value.
fn lacking_names(uses: &Uses, recorded: &framelens_file::Device, offer: &Offer) -> Vec<String> {
    let could_use = |provider: &str| match provider.strip_prefix("Vulkan ") {
        Some(version) => version <= recorded.api_version.as_str(),
        None => uses.enabled.contains(provider) || provider.contains('&'),
    };
    let mut lacking: BTreeMap<&str, &str> = BTreeMap::new();
    for name in uses.names.iter().filter(|name| !offer.knows(name) && !may_be_idle(name)) {
        let all = providers(name);
        let provider = all.iter().rfind(|provider| could_use(provider));
        if let Some(provider) = provider.filter(|_| !all.iter().any(|provider| is_needless(provider))) {
            lacking.entry(provider.split(" & ").next().unwrap_or(provider)).or_insert(name);
        }
    }
    for (feature, sign) in &uses.features {
        let has_extension = IMPLIED.iter().any(|pair| pair.1 == feature && offer.has(pair.0));
        if could_use(feature) && !offer.has(feature) && !has_extension && offer.knows(sign) {
            lacking.entry(feature).or_insert(sign);
        }
    }
    lacking.into_iter().map(|(provider, sign)| format!("{provider}, for {sign}")).collect()
}

/// Whether something enabled is dropped although nothing would have shown its use. The names of a missing extension
/// speak for its features too.
fn is_unsure(name: &str, offer: &Offer) -> bool {
    let is_refused = || {
        let known = schema().layouts().iter().filter(|one| holds_features(one) && offer.knows(&one.definition.name));
        known.flat_map(|layout| &layout.definition.members).any(|member| member.name == name)
    };
    !offer.has(name) && (is_unseen(name) || !is_needless(name) && !is_watched(name) && is_refused())
}

/// Software drivers all use host memory, whose place we choose. An opaque address means something only to its own GPU.
fn can_repeat_addresses(uses: &Uses, recorded: &framelens_file::Device, offer: &Offer) -> bool {
    let here = &offer.physical.properties;
    if offer.has("bufferDeviceAddressCaptureReplay") {
        (here.vendor_id, here.device_id) == (recorded.vendor_id, recorded.device_id)
    } else {
        offer.is_software() && uses.addresses.iter().all(|&address| is_pinned(address))
    }
}

/// What a device lacks to make some images, if anything.
unsafe fn misfit(kind: ImageKind, size: [u32; 5], offer: &Offer, instance: &Dispatch) -> Option<String> {
    let ImageKind { format, shape, tiling, usage, flags, samples } = kind;
    let (name, mut most) = (name_of(format), vk::ImageFormatProperties::default());
    let can_make = Format::of(format).is_some()
        && offer.knows(name)
        && instance.get_physical_device_image_format_properties(
            offer.physical.handle,
            format,
            shape,
            tiling,
            usage,
            flags,
            &mut most,
        ) == vk::Result::SUCCESS;
    let (extent, linear) = (most.max_extent, if tiling == vk::ImageTiling::LINEAR { "linear " } else { "" });
    let largest = [extent.width, extent.height, extent.depth, most.max_mip_levels, most.max_array_layers];
    let axes = ["texels across", "texels down", "texels in depth", "levels", "layers"];
    if !can_make {
        Some(format!("{linear}images of {name}"))
    } else if !most.sample_counts.contains(samples) {
        Some(format!("{linear}images of {name} with {} samples", samples.bits()))
    } else {
        let axis = (0..size.len()).find(|&axis| size[axis] > largest[axis])?;
        Some(format!("{linear}images of {name} with {} {}", size[axis], axes[axis]))
    }
}

impl Findings {
    unsafe fn judge_images(&mut self, uses: &Uses, offer: &Offer, instance: &Dispatch) {
        let images: Vec<_> = uses.demands.images.iter().collect();
        for alike in images.chunk_by(|one, other| one.0.format == other.0.format) {
            let own = alike[0].0.format;
            let misfit_as = |format| {
                alike.iter().find_map(|&(&kind, &size)| misfit(ImageKind { format, ..kind }, size, offer, instance))
            };
            let Some(lack) = misfit_as(own) else { continue };
            let candidates = if uses.demands.exact_formats.contains(&own) { &[] } else { stand_ins_for(own) };
            match candidates.iter().find(|&&format| misfit_as(format).is_none()) {
                Some(&format) => {
                    self.warnings.push(format!("{} lacks {lack}, so {} stands in", offer.name, name_of(format)));
                    self.stand_ins.push([own, format]);
                }
                None => self.lacks.push(lack),
            }
        }
    }
}
