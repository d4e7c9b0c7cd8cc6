//! The six commands that bind or push descriptor sets, in one form. It holds ids or handles, as the call does.

use super::Frame;
use super::bound::stages_of;
use crate::Result;
use framelens_schema::Arena;
use framelens_vulkan_api::{Call, Raw, Typed, slice, slice_mut, vk};

pub enum SetChange<'a> {
    Bind { first: u32, sets: &'a mut [vk::DescriptorSet], offsets: &'a [u32] },
    Push { layout: vk::PipelineLayout, set: u32, writes: &'a [vk::WriteDescriptorSet] },
}

enum Target {
    Stages(vk::ShaderStageFlags),
    AsTemplateSays(vk::DescriptorUpdateTemplate),
}

pub struct SetCommand<'a> {
    pub change: SetChange<'a>,
    target: Target,
}

impl<'a> SetCommand<'a> {
    #[inline]
    pub unsafe fn of(call: &mut Call<'a>) -> Option<Self> {
        let templated = call.measured.first().map_or(0, |&count| count as u32);
        macro_rules! bind {
            ($a:expr, $stages:expr) => {{
                let sets = slice_mut($a.descriptor_sets, $a.descriptor_set_count);
                let offsets = slice($a.dynamic_offsets, $a.dynamic_offset_count);
                (SetChange::Bind { first: $a.first_set, sets, offsets }, Target::Stages($stages))
            }};
        }
        macro_rules! push {
            ($a:expr, $stages:expr) => {{
                let writes = slice($a.descriptor_writes, $a.descriptor_write_count);
                (SetChange::Push { layout: $a.layout, set: $a.set, writes }, Target::Stages($stages))
            }};
            ($a:expr) => {{
                let change =
                    SetChange::Push { layout: $a.layout, set: $a.set, writes: slice($a.data.cast(), templated) };
                (change, Target::AsTemplateSays($a.descriptor_update_template))
            }};
        }
        let (change, target) = match call.typed() {
            Typed::CmdBindDescriptorSets(a) => bind!(a, stages_of(a.pipeline_bind_point)),
            Typed::CmdBindDescriptorSets2(a) => {
                bind!(*a.bind_descriptor_sets_info, (*a.bind_descriptor_sets_info).stage_flags)
            }
            Typed::CmdPushDescriptorSet(a) => push!(a, stages_of(a.pipeline_bind_point)),
            Typed::CmdPushDescriptorSet2(a) => {
                push!(*a.push_descriptor_set_info, (*a.push_descriptor_set_info).stage_flags)
            }
            Typed::CmdPushDescriptorSetWithTemplate(a) => push!(a),
            Typed::CmdPushDescriptorSetWithTemplate2(a) => push!(*a.push_descriptor_set_with_template_info),
            _ => return None,
        };
        Some(SetCommand { change, target })
    }

    /// For a command that holds ids.
    pub unsafe fn stages(&self, frame: &Frame) -> Result<vk::ShaderStageFlags> {
        Ok(match self.target {
            Target::Stages(stages) => stages,
            Target::AsTemplateSays(template) => match frame.creation(template.raw(), &Arena::new())?.0.typed() {
                Typed::CreateDescriptorUpdateTemplate(a) => stages_of((*a.create_info).pipeline_bind_point),
                _ => vk::ShaderStageFlags::VERTEX,
            },
        })
    }
}
