//! Programs give buffers every usage, and barriers every stage, of the extensions that they have enabled. Those bits
//! alone are no use of an extension, and are taken out where it is missing.

use super::Fit;
use framelens_schema::{Element, walk};
use framelens_vulkan_api::{Call, VulkanNames, schema, vk};

pub fn may_be_idle(name: &str) -> bool {
    ["VK_BUFFER_USAGE_", "VK_PIPELINE_STAGE_", "VK_ACCESS_"].iter().any(|start| name.starts_with(start))
}

impl Fit {
    #[inline]
    pub unsafe fn drop_idle_bits(&self, call: &Call) {
        if self.idle.is_empty() {
            return;
        }
        walk(schema(), call.layout(), call.arguments, &mut |_, member, at| {
            let (group, width) = match &member.element {
                Element::Flags(group) => (group, 4),
                Element::Flags64(group) => (group, 8),
                _ => return,
            };
            let (stored, mut all) = (std::slice::from_raw_parts_mut(at, width), [0; 8]);
            all[..width].copy_from_slice(stored);
            let value = i64::from_le_bytes(all);
            let is_idle =
                |&bit: &i64| bit != 0 && VulkanNames::of(group, bit).is_some_and(|name| self.idle.contains(name));
            let idle = (0..64).map(|bit| value & 1 << bit).filter(is_idle).fold(0, |all, bit| all | bit);
            // A barrier must keep some stage.
            let is_stage = idle != 0 && group.starts_with("VkPipelineStage");
            let wider = if is_stage { vk::PipelineStageFlags::ALL_COMMANDS.bits().into() } else { 0 };
            stored.copy_from_slice(&(value & !idle | wider).to_le_bytes()[..width]);
        });
    }
}
