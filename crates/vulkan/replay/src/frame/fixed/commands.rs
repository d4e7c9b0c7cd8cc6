//! The commands that set dynamic state.

use super::{Fixed, Numbers, VertexBinding, on, put, set_operations};
use framelens_vulkan_api::vk;
use framelens_vulkan_api::{Call, Typed, slice};

fn faces(mask: vk::StencilFaceFlags) -> impl Iterator<Item = usize> {
    (0..2).filter(move |face| mask.bits() >> face & 1 != 0)
}

impl Fixed {
    /// Follows a command that sets dynamic state. Gives the slots or faces that it sets, where it has a choice.
    pub unsafe fn set(&mut self, numbers: &mut Numbers, call: &mut Call) -> (u32, u32) {
        macro_rules! slots {
            ($list:expr, $first:expr, $count:expr, $values:expr, $change:expr) => {{
                put(&mut $list, $first, slice($values, $count), $change);
                return ($first, $count);
            }};
        }
        macro_rules! by_face {
            ($a:expr, $change:expr) => {{
                faces($a.face_mask).for_each($change);
                return ($a.face_mask.bits(), 0);
            }};
        }
        match call.typed() {
            Typed::CmdSetViewport(a) => {
                slots!(numbers.viewports, a.first_viewport, a.viewport_count, a.viewports, |to, from| *to = *from)
            }
            Typed::CmdSetScissor(a) => {
                slots!(numbers.scissors, a.first_scissor, a.scissor_count, a.scissors, |to, from| *to = *from)
            }
            Typed::CmdSetViewportWithCount(a) => numbers.viewports = slice(a.viewports, a.viewport_count).to_vec(),
            Typed::CmdSetScissorWithCount(a) => numbers.scissors = slice(a.scissors, a.scissor_count).to_vec(),
            Typed::CmdSetLineWidth(a) => numbers.line_width = a.line_width,
            Typed::CmdSetDepthBias(a) => {
                numbers.bias = [a.depth_bias_constant_factor, a.depth_bias_clamp, a.depth_bias_slope_factor]
            }
            Typed::CmdSetDepthBias2EXT(a) => {
                let info = &*a.depth_bias_info;
                numbers.bias = [info.depth_bias_constant_factor, info.depth_bias_clamp, info.depth_bias_slope_factor];
            }
            Typed::CmdSetBlendConstants(a) => {
                numbers.blend_constants = slice(a.blend_constants, 4).try_into().unwrap_or_default()
            }
            Typed::CmdSetDepthBounds(a) => numbers.bounds = [a.min_depth_bounds, a.max_depth_bounds],
            Typed::CmdSetStencilReference(a) => by_face!(a, |face| numbers.references[face] = a.reference),
            Typed::CmdSetStencilCompareMask(a) => by_face!(a, |face| self.stencil[face].compare_mask = a.compare_mask),
            Typed::CmdSetStencilWriteMask(a) => by_face!(a, |face| self.stencil[face].write_mask = a.write_mask),
            Typed::CmdSetStencilOp(a) => {
                let (fail_op, pass_op, depth_fail_op, compare_op) =
                    (a.fail_op, a.pass_op, a.depth_fail_op, a.compare_op);
                let given = vk::StencilOpState { fail_op, pass_op, depth_fail_op, compare_op, ..Default::default() };
                by_face!(a, |face| set_operations(&mut self.stencil[face], given))
            }
            Typed::CmdSetCullMode(a) => self.cull = a.cull_mode,
            Typed::CmdSetFrontFace(a) => self.front_face = a.front_face,
            Typed::CmdSetPrimitiveTopology(a) => self.topology = a.primitive_topology,
            Typed::CmdSetDepthTestEnable(a) => self.depth_test = on(a.depth_test_enable),
            Typed::CmdSetDepthWriteEnable(a) => self.depth_write = on(a.depth_write_enable),
            Typed::CmdSetDepthCompareOp(a) => self.depth_compare = a.depth_compare_op,
            Typed::CmdSetDepthBoundsTestEnable(a) => self.depth_bounds = on(a.depth_bounds_test_enable),
            Typed::CmdSetStencilTestEnable(a) => self.stencil_test = on(a.stencil_test_enable),
            Typed::CmdSetRasterizerDiscardEnable(a) => self.discard = on(a.rasterizer_discard_enable),
            Typed::CmdSetDepthBiasEnable(a) => self.depth_bias = on(a.depth_bias_enable),
            Typed::CmdSetPrimitiveRestartEnable(a) => self.restart = on(a.primitive_restart_enable),
            Typed::CmdSetLineStipple(a) => self.stipple = (a.line_stipple_factor, a.line_stipple_pattern),
            Typed::CmdSetVertexInputEXT(a) => {
                let binding = |one: &vk::VertexInputBindingDescription2EXT| {
                    let divisor = (one.input_rate == vk::VertexInputRate::INSTANCE).then_some(one.divisor);
                    VertexBinding { number: one.binding, stride: one.stride, divisor }
                };
                let attribute =
                    |&vk::VertexInputAttributeDescription2EXT { location, binding, format, offset, .. }: &_| {
                        vk::VertexInputAttributeDescription { location, binding, format, offset }
                    };
                self.bindings = slice(a.vertex_binding_descriptions, a.vertex_binding_description_count)
                    .iter()
                    .map(binding)
                    .collect();
                self.attributes = slice(a.vertex_attribute_descriptions, a.vertex_attribute_description_count)
                    .iter()
                    .map(attribute)
                    .collect();
            }
            Typed::CmdSetPatchControlPointsEXT(a) => self.patch_points = a.patch_control_points,
            Typed::CmdSetLogicOpEXT(a) => self.logic_op = a.logic_op,
            Typed::CmdSetColorWriteEnableEXT(a) => {
                self.colour_writes =
                    slice(a.color_write_enables, a.attachment_count).iter().map(|&one| on(one)).collect()
            }
            Typed::CmdSetDepthClampEnableEXT(a) => self.depth_clamp = on(a.depth_clamp_enable),
            Typed::CmdSetPolygonModeEXT(a) => self.polygon_mode = a.polygon_mode,
            Typed::CmdSetRasterizationSamplesEXT(a) => self.samples = a.rasterization_samples,
            Typed::CmdSetSampleMaskEXT(a) => self.masked_out = a.sample_mask.as_ref().map_or(0, |mask| !mask),
            Typed::CmdSetAlphaToCoverageEnableEXT(a) => self.alpha_to_coverage = on(a.alpha_to_coverage_enable),
            Typed::CmdSetAlphaToOneEnableEXT(a) => self.alpha_to_one = on(a.alpha_to_one_enable),
            Typed::CmdSetLogicOpEnableEXT(a) => self.logic_op_enabled = on(a.logic_op_enable),
            Typed::CmdSetColorBlendEnableEXT(a) => {
                slots!(self.blends, a.first_attachment, a.attachment_count, a.color_blend_enables, |to, from| to
                    .blend_enable =
                    *from)
            }
            Typed::CmdSetColorWriteMaskEXT(a) => {
                slots!(self.blends, a.first_attachment, a.attachment_count, a.color_write_masks, |to, from| to
                    .color_write_mask =
                    *from)
            }
            Typed::CmdSetColorBlendEquationEXT(a) => {
                slots!(self.blends, a.first_attachment, a.attachment_count, a.color_blend_equations, |to, from| {
                    (to.src_color_blend_factor, to.dst_color_blend_factor) =
                        (from.src_color_blend_factor, from.dst_color_blend_factor);
                    (to.src_alpha_blend_factor, to.dst_alpha_blend_factor) =
                        (from.src_alpha_blend_factor, from.dst_alpha_blend_factor);
                    (to.color_blend_op, to.alpha_blend_op) = (from.color_blend_op, from.alpha_blend_op);
                })
            }
            Typed::CmdSetColorBlendAdvancedEXT(a) => {
                slots!(self.blends, a.first_attachment, a.attachment_count, a.color_blend_advanced, |to, from| {
                    (to.color_blend_op, to.alpha_blend_op) = (from.advanced_blend_op, from.advanced_blend_op)
                })
            }
            Typed::CmdSetDiscardRectangleEXT(a) => return (a.first_discard_rectangle, a.discard_rectangle_count),
            Typed::CmdSetTessellationDomainOriginEXT(a) => self.domain_origin = a.domain_origin,
            Typed::CmdSetRasterizationStreamEXT(a) => self.stream = a.rasterization_stream,
            Typed::CmdSetConservativeRasterizationModeEXT(a) => self.conservative = a.conservative_rasterization_mode,
            Typed::CmdSetExtraPrimitiveOverestimationSizeEXT(a) => {
                self.overestimation = a.extra_primitive_overestimation_size.to_bits()
            }
            Typed::CmdSetDepthClipEnableEXT(a) => self.depth_clip = Some(on(a.depth_clip_enable)),
            Typed::CmdSetProvokingVertexModeEXT(a) => self.provoking_vertex = a.provoking_vertex_mode,
            Typed::CmdSetLineRasterizationModeEXT(a) => self.line_mode = a.line_rasterization_mode,
            Typed::CmdSetLineStippleEnableEXT(a) => self.stippled = on(a.stippled_line_enable),
            Typed::CmdSetDepthClipNegativeOneToOneEXT(a) => self.negative_one_to_one = on(a.negative_one_to_one),
            _ => {}
        }
        (0, 0)
    }
}
