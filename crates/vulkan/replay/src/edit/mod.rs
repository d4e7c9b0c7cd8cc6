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
use crate::frame::{Bound, Frame, SetChange, SetCommand};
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
            let (mut ids, scene) = (entry.call(arena)?, Scene { frame, objects, treatment });
            if treatment.changes_textures()
                && let Some((ids, real)) = SetCommand::of(&mut ids).zip(SetCommand::of(&mut real))
                && ids.stages(frame)? != vk::ShaderStageFlags::COMPUTE
            {
                match (ids.change, real.change) {
                    (SetChange::Bind { sets, .. }, SetChange::Bind { sets: real, .. }) => {
                        self.swap_sets(&scene, index, sets, real)?
                    }
                    (SetChange::Push { layout, set, writes }, SetChange::Push { writes: real, .. }) => {
                        self.patch_writes(&scene, &frame.empty_set(layout.raw(), set)?, writes, real.as_ptr())?;
                    }
                    _ => {}
                }
            }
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
                _ => {}
            }
        }
        executor.record_command(&self.gpu, &mut real, entry.bytes(), arena)
    }

    /// Records again all that is bound, as a treatment has it.
    pub unsafe fn rebind(
        &mut self,
        executor: &mut Executor,
        frame: &Frame,
        bound: &Bound,
        treatment: Treatment,
        commands: vk::CommandBuffer,
    ) -> Result {
        let (setters, arena) = (bound.setters(|_| true), Arena::new());
        setters.into_iter().try_for_each(|setter| self.record(executor, frame, setter, treatment, commands, &arena))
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
