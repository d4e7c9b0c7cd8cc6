//! Edits, which change commands on their way to the driver.
//!
//! An edit changes what is bound, not the draw: a bind gets a variant of its pipeline, a copy of its descriptor set or a
//! smaller scissor. So an edited frame makes as many calls as the program did, and its time can be compared. Where the
//! treatment changes between two draws, everything that is bound is bound again.

mod interface;
mod pipelines;
mod plan;
mod textures;

pub use framelens_inspect::Treatment;
pub use interface::{ShaderSet, misfits};
pub use plan::Plan;

use crate::Result;
use crate::executor::{Executor, destroy};
use crate::frame::Frame;
use framelens_schema::Arena;
use framelens_vulkan_api::{HandleKind, Raw, Typed, slice, slice_mut, vk};
use framelens_vulkan_driver::Gpu;
use std::rc::Rc;

/// The objects that one device's edits have needed.
pub struct Editor {
    gpu: Rc<Gpu>,
    /// For filling a texture, with its family.
    queue: (vk::Queue, u32),
    pipelines: pipelines::Variants,
    textures: textures::Substitutes,
    own: Vec<(HandleKind, u64)>,
}

pub fn shrink(scissors: &mut [vk::Rect2D]) {
    scissors
        .iter_mut()
        .for_each(|one| one.extent = vk::Extent2D { width: one.extent.width.min(1), height: one.extent.height.min(1) });
}

impl Editor {
    pub fn new(gpu: Rc<Gpu>, queue: (vk::Queue, u32)) -> Self {
        Editor { gpu, queue, pipelines: Default::default(), textures: Default::default(), own: Vec::new() }
    }

    /// Records an entry that sets state, as a treatment has it.
    pub unsafe fn record(
        &mut self,
        executor: &mut Executor,
        frame: &Frame,
        index: usize,
        treatment: Treatment,
        commands: vk::CommandBuffer,
        arena: &Arena,
    ) -> Result {
        let (entry, objects) = (&frame.entries[index], &executor.objects);
        let mut real = executor.decode_command(entry.command, entry.bytes(), commands, arena)?;
        if treatment != Treatment::default() {
            let (mut ids, templated) = (entry.call(arena)?, real.measured.first().map_or(0, |&count| count as u32));
            let scene = Scene { frame, objects, treatment };
            let computes = |point| point == vk::PipelineBindPoint::COMPUTE;
            match (ids.typed(), real.typed()) {
                (Typed::CmdBindPipeline(ids), Typed::CmdBindPipeline(a)) => {
                    a.pipeline = self.pipeline(&scene, ids.pipeline.raw())?
                }
                (Typed::CmdBindShadersEXT(ids), Typed::CmdBindShadersEXT(a)) => {
                    for (id, shader) in slice(ids.shaders, ids.stage_count)
                        .iter()
                        .zip(slice_mut(a.shaders, a.stage_count))
                        .filter(|(id, _)| id.raw() != 0)
                    {
                        *shader = self.shader_object(&scene, id.raw())?;
                    }
                }
                (_, Typed::CmdSetScissor(a)) if treatment.tiny_scissor => {
                    shrink(slice_mut(a.scissors, a.scissor_count))
                }
                (_, Typed::CmdSetScissorWithCount(a)) if treatment.tiny_scissor => {
                    shrink(slice_mut(a.scissors, a.scissor_count))
                }
                _ if !treatment.changes_textures() => {}
                (Typed::CmdBindDescriptorSets(ids), Typed::CmdBindDescriptorSets(a))
                    if !computes(a.pipeline_bind_point) =>
                {
                    self.swap_sets(
                        &scene,
                        index,
                        slice(ids.descriptor_sets, ids.descriptor_set_count),
                        a.descriptor_sets,
                    )?
                }
                (Typed::CmdBindDescriptorSets2(ids), Typed::CmdBindDescriptorSets2(a)) => {
                    let (ids, a) = (&*ids.bind_descriptor_sets_info, &*a.bind_descriptor_sets_info);
                    if a.stage_flags != vk::ShaderStageFlags::COMPUTE {
                        self.swap_sets(
                            &scene,
                            index,
                            slice(ids.descriptor_sets, ids.descriptor_set_count),
                            a.descriptor_sets,
                        )?
                    }
                }
                (Typed::CmdPushDescriptorSet(ids), Typed::CmdPushDescriptorSet(a))
                    if !computes(a.pipeline_bind_point) =>
                {
                    self.patch_writes(
                        &scene,
                        &frame.empty_set(ids.layout.raw(), ids.set)?,
                        slice(ids.descriptor_writes, ids.descriptor_write_count),
                        a.descriptor_writes,
                    )?;
                }
                (Typed::CmdPushDescriptorSet2(ids), Typed::CmdPushDescriptorSet2(a)) => {
                    let (ids, a) = (&*ids.push_descriptor_set_info, &*a.push_descriptor_set_info);
                    if a.stage_flags != vk::ShaderStageFlags::COMPUTE {
                        self.patch_writes(
                            &scene,
                            &frame.empty_set(ids.layout.raw(), ids.set)?,
                            slice(ids.descriptor_writes, ids.descriptor_write_count),
                            a.descriptor_writes,
                        )?;
                    }
                }
                (Typed::CmdPushDescriptorSetWithTemplate(ids), Typed::CmdPushDescriptorSetWithTemplate(a))
                    if !frame.template_computes(ids.descriptor_update_template)? =>
                {
                    self.patch_writes(
                        &scene,
                        &frame.empty_set(ids.layout.raw(), ids.set)?,
                        slice(ids.data.cast(), templated),
                        a.data.cast(),
                    )?;
                }
                (Typed::CmdPushDescriptorSetWithTemplate2(ids), Typed::CmdPushDescriptorSetWithTemplate2(a)) => {
                    let (ids, a) =
                        (&*ids.push_descriptor_set_with_template_info, &*a.push_descriptor_set_with_template_info);
                    if !frame.template_computes(ids.descriptor_update_template)? {
                        self.patch_writes(
                            &scene,
                            &frame.empty_set(ids.layout.raw(), ids.set)?,
                            slice(ids.data.cast(), templated),
                            a.data.cast(),
                        )?;
                    }
                }
                _ => {}
            }
        }
        executor.record_command(&self.gpu, &mut real, entry.bytes(), arena)
    }

    pub unsafe fn destroy(mut self) {
        self.forget_sets();
        self.own.into_iter().rev().for_each(|(kind, handle)| destroy(&self.gpu, kind, handle));
    }

    fn keep<H: Raw>(&mut self, kind: HandleKind, handle: H) -> H {
        self.own.push((kind, handle.raw()));
        handle
    }
}

/// What an edited object is made from.
struct Scene<'a> {
    frame: &'a Frame,
    objects: &'a crate::executor::Objects,
    treatment: Treatment,
}
