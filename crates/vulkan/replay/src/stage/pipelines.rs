//! Makes one of the program's draws again on a canvas, with other shaders or fixed functions.
//!
//! Whether the program used a pipeline, libraries or shader objects, ours is one plain pipeline, built from the state
//! that the draw found. Its shaders store nothing, so drawing again changes none of the program's resources.

use super::{Change, Module, Stage};
use crate::frame::{Bound, Drawn, Fixed, Layout, Numbers, Place, parts_of};
use crate::{Result, unsupported};
use framelens_query::Stage as ShaderStage;
use framelens_schema::Arena;
use framelens_vulkan_api::{Command, Dispatch, HandleKind, Id, Raw, Typed, check, slice, vk};
use rustc_hash::FxHashMap;
use std::ptr::null;
use std::rc::Rc;

pub struct Redraw {
    /// Its first blend serves every colour attachment.
    pub fixed: Fixed,
    pub numbers: Numbers,
    pub modules: Vec<Rc<Module>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    modules: Vec<vk::ShaderModule>,
    layout: Layout,
    fixed: Fixed,
    viewports: usize,
    pass: vk::RenderPass,
}

#[derive(Default)]
pub struct Pipelines {
    made: FxHashMap<Key, vk::Pipeline>,
    shader_layouts: FxHashMap<Id, vk::PipelineLayout>,
}

fn binds_resources(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        CmdBindDescriptorSets
            | CmdBindDescriptorSets2
            | CmdPushDescriptorSet
            | CmdPushDescriptorSet2
            | CmdPushDescriptorSetWithTemplate
            | CmdPushDescriptorSetWithTemplate2
            | CmdPushConstants
            | CmdPushConstants2
            | CmdBindIndexBuffer
            | CmdBindIndexBuffer2
    )
}

fn intersection(one: vk::Rect2D, other: vk::Rect2D) -> vk::Rect2D {
    let axis = |a: i32, a_size: u32, b: i32, b_size: u32| {
        let (start, end) = (a.max(b).max(0), (i64::from(a) + i64::from(a_size)).min(i64::from(b) + i64::from(b_size)));
        (start, (end - i64::from(start)).max(0) as u32)
    };
    let (x, width) = axis(one.offset.x, one.extent.width, other.offset.x, other.extent.width);
    let (y, height) = axis(one.offset.y, one.extent.height, other.offset.y, other.extent.height);
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } }
}

impl Redraw {
    /// Keeps what lies before the near plane or beyond the far one, where the driver can.
    pub fn unclip(&mut self, abilities: &crate::abilities::Abilities) {
        if abilities.features.depth_clamp != 0 {
            (self.fixed.depth_clamp, self.fixed.depth_clip) = (true, None);
        }
    }
}

impl Stage {
    /// A draw's geometry, with no fragment shader, no culling, no scissor and no tests.
    pub unsafe fn bare_redraw(&mut self, bound: &Bound, samples: vk::SampleCountFlags) -> Result<Redraw> {
        let geometry = bound.graphics.shaders.iter().filter(|shader| shader.stage != ShaderStage::Fragment);
        let modules = geometry.map(|shader| self.module(shader, Change::None)).collect::<Result<_>>()?;
        let (cull, masked_out, alpha_to_coverage, alpha_to_one, sample_shading, logic_op_enabled, logic_op) =
            Default::default();
        let (depth_test, depth_write, depth_compare, depth_bounds, stencil_test, stencil, colour_writes) =
            Default::default();
        let fixed = Fixed {
            cull,
            samples,
            masked_out,
            alpha_to_coverage,
            alpha_to_one,
            sample_shading,
            depth_test,
            depth_write,
            depth_compare,
            depth_bounds,
            stencil_test,
            stencil,
            logic_op_enabled,
            logic_op,
            blends: vec![vk::PipelineColorBlendAttachmentState {
                color_write_mask: vk::ColorComponentFlags::all(),
                ..Default::default()
            }],
            colour_writes,
            ..bound.fixed.clone()
        };
        Ok(Redraw { fixed, numbers: Numbers { scissors: Vec::new(), ..bound.numbers.clone() }, modules })
    }

    /// Binds all that a draw needs on the open canvas.
    pub unsafe fn bind_redraw(&mut self, place: Place, bound: &Bound, redraw: &Redraw) -> Result {
        let (entry, treatment) = (place.entry, self.frame.plan().at(self.frame.id(place)).unwrap_or_default());
        let no_canvas = || unsupported("there is no canvas");
        let (scope, open) =
            (self.frame.entries[entry].scopes.state, self.canvases.open.as_mut().ok_or_else(no_canvas)?);
        let (area, pass, colours) = (open.area, open.pass, open.colours);
        let from = open
            .bound_to
            .replace((scope, treatment, entry))
            .filter(|earlier| (earlier.0, earlier.1) == (scope, treatment))
            .map_or(0, |earlier| earlier.2);
        let layout = bound
            .graphics
            .layout
            .filter(|_| !redraw.modules.is_empty())
            .ok_or_else(|| unsupported("the draw has no shaders"))?;
        let (mut numbers, modules) =
            (redraw.numbers.clone(), redraw.modules.iter().map(|module| module.handle).collect());
        numbers
            .viewports
            .resize(numbers.viewports.len().max(1), vk::Viewport { width: 1.0, height: 1.0, ..Default::default() });
        numbers.scissors.resize(numbers.viewports.len(), area);
        numbers.scissors.iter_mut().for_each(|scissor| *scissor = intersection(*scissor, area));
        let key = Key { modules, layout, fixed: redraw.fixed.clone(), viewports: numbers.viewports.len(), pass };
        let pipeline = match self.pipelines.made.get(&key) {
            Some(&known) => known,
            None => {
                let made = self.make_pipeline(&key, &redraw.modules, colours)?;
                *self.pipelines.made.entry(key).or_insert(made)
            }
        };
        let (gpu, commands, arena) = (Rc::clone(&self.gpu), self.commands, Arena::new());
        gpu.vk.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        bound
            .setters(binds_resources)
            .into_iter()
            .filter(|&setter| setter >= from)
            .try_for_each(|setter| self.record_state(setter, treatment, &arena))?;
        for (binding, range) in redraw
            .fixed
            .bindings
            .iter()
            .filter_map(|binding| Some((binding.number, bound.vertex_buffers.get(&binding.number)?)))
        {
            let buffer = if range.buffer == 0 { Raw::of(0) } else { self.handle(range.buffer)? };
            if range.bytes == vk::WHOLE_SIZE {
                gpu.vk.cmd_bind_vertex_buffers(commands, binding, 1, &buffer, &range.offset);
            } else {
                gpu.vk.cmd_bind_vertex_buffers2(commands, binding, 1, &buffer, &range.offset, &range.bytes, null());
            }
        }
        if redraw.fixed.discard {
            return Ok(());
        }
        gpu.vk.cmd_set_viewport(commands, 0, numbers.viewports.len() as u32, numbers.viewports.as_ptr());
        gpu.vk.cmd_set_scissor(commands, 0, numbers.scissors.len() as u32, numbers.scissors.as_ptr());
        gpu.vk.cmd_set_line_width(commands, if numbers.line_width > 0.0 { numbers.line_width } else { 1.0 });
        gpu.vk.cmd_set_depth_bias(commands, numbers.bias[0], numbers.bias[1], numbers.bias[2]);
        gpu.vk.cmd_set_blend_constants(commands, numbers.blend_constants.as_ptr());
        gpu.vk.cmd_set_depth_bounds(commands, numbers.bounds[0], numbers.bounds[1]);
        gpu.vk.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::FRONT, numbers.references[0]);
        gpu.vk.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::BACK, numbers.references[1]);
        Ok(())
    }

    /// Makes draws in the place of an event and those after it, with their draw indices.
    pub unsafe fn draw_as(&mut self, place: Place, redraw: &Redraw, draws: &[Drawn]) -> Result {
        let keeps_index = redraw.modules.iter().any(|module| module.shader.may(|known| known.reads_draw_index));
        self.issue(draws, keeps_index.then_some(place.part))
    }

    /// Makes the own draws of one of [`crate::frame::Frame::runs`], with what has been bound.
    pub unsafe fn draw_again(&mut self, run: &[Place], redraw: &Redraw) -> Result {
        let (place, draws) = (run[0], self.draws(run[0].entry)?);
        self.conditionally(place.entry, |stage| {
            stage.draw_as(place, redraw, parts_of(&draws, place.part..place.part + run.len() as u32))
        })
    }

    pub unsafe fn redraw(&mut self, run: &[Place], bound: &Bound, redraw: &Redraw) -> Result {
        self.bind_redraw(run[0], bound, redraw).and_then(|()| self.draw_again(run, redraw))
    }

    unsafe fn pipeline_layout(&mut self, layout: Layout) -> Result<vk::PipelineLayout> {
        let id = match layout {
            Layout::Object(id) => return self.handle(id),
            Layout::OfShader(id) => id,
        };
        if let Some(&known) = self.pipelines.shader_layouts.get(&id) {
            return Ok(known);
        }
        let arena = Arena::new();
        let (mut call, index) = self.frame.creation(id, &arena)?;
        let given = if let Typed::CreateShadersEXT(a) = call.typed() {
            slice(a.create_infos, a.create_info_count).get(index)
        } else {
            None
        };
        let given = given.copied().unwrap_or_default();
        let sets = slice(given.set_layouts, given.set_layout_count).iter().map(|set| self.handle(set.raw()));
        let sets: Vec<vk::DescriptorSetLayout> = sets.collect::<Result<_>>()?;
        let info = vk::PipelineLayoutCreateInfo {
            set_layout_count: sets.len() as u32,
            set_layouts: sets.as_ptr(),
            push_constant_range_count: given.push_constant_range_count,
            push_constant_ranges: given.push_constant_ranges,
            ..Default::default()
        };
        let made = self.make_lasting(HandleKind::PipelineLayout, Dispatch::create_pipeline_layout, &info)?;
        Ok(*self.pipelines.shader_layouts.entry(id).or_insert(made))
    }

    unsafe fn make_pipeline(&mut self, key: &Key, modules: &[Rc<Module>], colours: usize) -> Result<vk::Pipeline> {
        let arena = Arena::new();
        let stages: Vec<_> = modules.iter().map(|module| stage_info(module, &arena)).collect();
        let mut info = vk::GraphicsPipelineCreateInfo {
            stage_count: stages.len() as u32,
            stages: stages.as_ptr(),
            layout: self.pipeline_layout(key.layout)?,
            render_pass: key.pass,
            base_pipeline_index: -1,
            ..Default::default()
        };
        let has = |stage| modules.iter().any(|module| module.shader.stage == stage);
        key.fixed.write(&mut info, key.viewports as u32, colours, &arena);
        if !has(ShaderStage::TessellationEvaluation) {
            info.tessellation_state = null();
        }
        if !has(ShaderStage::Vertex) {
            (info.vertex_input_state, info.input_assembly_state) = (null(), null());
        }
        let mut pipeline = vk::Pipeline::default();
        check(self.gpu.vk.create_graphics_pipelines(self.gpu.device, Raw::of(0), 1, &info, null(), &mut pipeline))?;
        self.lasting.push((HandleKind::Pipeline, pipeline.raw()));
        Ok(pipeline)
    }
}

fn stage_info(module: &Module, arena: &Arena) -> vk::PipelineShaderStageCreateInfo {
    vk::PipelineShaderStageCreateInfo {
        stage: module.shader.flag(),
        module: module.handle,
        name: module.shader.name_in(arena),
        specialization_info: framelens_vulkan_driver::specialization(&module.shader.specialization, arena),
        ..Default::default()
    }
}
