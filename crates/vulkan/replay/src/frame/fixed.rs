//! The fixed functions in one form, whether a pipeline or a command set them.

use framelens_vulkan_api::vk::{self, DynamicState as Dynamic};
use framelens_vulkan_api::{Call, Typed, chain, slice};

/// No driver has more viewports or colour attachments.
const MAX_SLOTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexBinding {
    pub number: u32,
    pub stride: u32,
    /// Absent if it goes by vertex.
    pub divisor: Option<u32>,
}

/// What a pipeline of ours is made from. Floats are kept as bits, and state of extensions is absent unless it was set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fixed {
    pub bindings: Vec<VertexBinding>,
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
    pub topology: vk::PrimitiveTopology,
    pub restart: bool,
    pub patch_points: u32,
    pub domain_origin: vk::TessellationDomainOrigin,
    pub negative_one_to_one: bool,
    pub discard: bool,
    pub depth_clamp: bool,
    pub depth_clip: Option<bool>,
    pub polygon_mode: vk::PolygonMode,
    pub cull: vk::CullModeFlags,
    pub front_face: vk::FrontFace,
    pub depth_bias: bool,
    pub provoking_vertex: vk::ProvokingVertexModeEXT,
    pub line_mode: vk::LineRasterizationMode,
    pub stippled: bool,
    pub stipple: (u32, u16),
    pub conservative: vk::ConservativeRasterizationModeEXT,
    pub overestimation: u32,
    pub stream: u32,
    pub samples: vk::SampleCountFlags,
    pub sample_shading: Option<u32>,
    /// The samples that the mask leaves out.
    pub masked_out: u32,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
    pub depth_test: bool,
    pub depth_write: bool,
    pub depth_compare: vk::CompareOp,
    pub depth_bounds: bool,
    pub stencil_test: bool,
    /// For front and back faces. The references are among the [`Numbers`].
    pub stencil: [vk::StencilOpState; 2],
    pub logic_op_enabled: bool,
    pub logic_op: vk::LogicOp,
    pub blends: Vec<vk::PipelineColorBlendAttachmentState>,
    /// For each attachment. Where it has no entry, writes are on.
    pub colour_writes: Vec<bool>,
}

/// What our pipelines always take from commands, so that few of them are needed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    pub viewports: Vec<vk::Viewport>,
    pub scissors: Vec<vk::Rect2D>,
    pub line_width: f32,
    pub bias: [f32; 3],
    pub blend_constants: [f32; 4],
    pub bounds: [f32; 2],
    pub references: [u32; 2],
}

fn on(value: vk::Bool32) -> bool {
    value != 0
}

/// Changes some slots of a list, which grows to hold them.
fn put<T: Default, V>(list: &mut Vec<T>, first: u32, values: &[V], change: impl Fn(&mut T, &V)) {
    list.resize_with(list.len().max((first as usize + values.len()).min(MAX_SLOTS)), T::default);
    list.iter_mut().skip(first as usize).zip(values).for_each(|(slot, value)| change(slot, value));
}

fn faces(mask: vk::StencilFaceFlags) -> impl Iterator<Item = usize> {
    (0..2).filter(move |face| mask.bits() >> face & 1 != 0)
}

fn set_equation(to: &mut vk::PipelineColorBlendAttachmentState, from: vk::PipelineColorBlendAttachmentState) {
    *to = vk::PipelineColorBlendAttachmentState {
        blend_enable: to.blend_enable,
        color_write_mask: to.color_write_mask,
        ..from
    };
}

fn set_operations(to: &mut vk::StencilOpState, from: vk::StencilOpState) {
    *to = vk::StencilOpState { compare_mask: to.compare_mask, write_mask: to.write_mask, reference: 0, ..from };
}

impl Fixed {
    /// Takes the parts that a pipeline or a library has. The capture holds none of those that Vulkan ignores.
    pub unsafe fn read(&mut self, numbers: &mut Numbers, info: &vk::GraphicsPipelineCreateInfo) {
        if let Some(input) = info.vertex_input_state.as_ref() {
            let divisors = chain::find::<vk::PipelineVertexInputDivisorStateCreateInfo>(input.next);
            let divisors =
                divisors.map_or(&[][..], |own| slice(own.vertex_binding_divisors, own.vertex_binding_divisor_count));
            let binding = |one: &vk::VertexInputBindingDescription| {
                let divisor = divisors.iter().find(|own| own.binding == one.binding).map_or(1, |own| own.divisor);
                let divisor = (one.input_rate == vk::VertexInputRate::INSTANCE).then_some(divisor);
                VertexBinding { number: one.binding, stride: one.stride, divisor }
            };
            self.bindings = slice(input.vertex_binding_descriptions, input.vertex_binding_description_count)
                .iter()
                .map(binding)
                .collect();
            self.attributes =
                slice(input.vertex_attribute_descriptions, input.vertex_attribute_description_count).to_vec();
        }
        if let Some(assembly) = info.input_assembly_state.as_ref() {
            (self.topology, self.restart) = (assembly.topology, on(assembly.primitive_restart_enable));
        }
        if let Some(tessellation) = info.tessellation_state.as_ref() {
            let origin = chain::find::<vk::PipelineTessellationDomainOriginStateCreateInfo>(tessellation.next);
            (self.patch_points, self.domain_origin) =
                (tessellation.patch_control_points, origin.map(|own| own.domain_origin).unwrap_or_default());
        }
        if let Some(view) = info.viewport_state.as_ref() {
            numbers.viewports = slice(view.viewports, view.viewport_count).to_vec();
            numbers.scissors = slice(view.scissors, view.scissor_count).to_vec();
            self.negative_one_to_one = chain::find::<vk::PipelineViewportDepthClipControlCreateInfoEXT>(view.next)
                .is_some_and(|own| on(own.negative_one_to_one));
        }
        if let Some(raster) = info.rasterization_state.as_ref() {
            self.read_rasterization(numbers, raster);
        }
        if let Some(multi) = info.multisample_state.as_ref() {
            (self.samples, self.masked_out) =
                (multi.rasterization_samples, multi.sample_mask.as_ref().map_or(0, |mask| !mask));
            self.sample_shading = on(multi.sample_shading_enable).then_some(multi.min_sample_shading.to_bits());
            (self.alpha_to_coverage, self.alpha_to_one) =
                (on(multi.alpha_to_coverage_enable), on(multi.alpha_to_one_enable));
        }
        if let Some(depth) = info.depth_stencil_state.as_ref() {
            (self.depth_test, self.depth_write) = (on(depth.depth_test_enable), on(depth.depth_write_enable));
            (self.depth_bounds, self.stencil_test) =
                (on(depth.depth_bounds_test_enable), on(depth.stencil_test_enable));
            self.depth_compare = depth.depth_compare_op;
            self.stencil = [depth.front, depth.back].map(|face| vk::StencilOpState { reference: 0, ..face });
            (numbers.bounds, numbers.references) =
                ([depth.min_depth_bounds, depth.max_depth_bounds], [depth.front.reference, depth.back.reference]);
        }
        if let Some(blend) = info.color_blend_state.as_ref() {
            (self.logic_op_enabled, self.logic_op, numbers.blend_constants) =
                (on(blend.logic_op_enable), blend.logic_op, blend.blend_constants);
            self.blends = slice(blend.attachments, blend.attachment_count).to_vec();
            let writes = chain::find::<vk::PipelineColorWriteCreateInfoEXT>(blend.next);
            self.colour_writes = writes
                .iter()
                .flat_map(|own| slice(own.color_write_enables, own.attachment_count))
                .map(|&one| on(one))
                .collect();
        }
    }

    unsafe fn read_rasterization(&mut self, numbers: &mut Numbers, raster: &vk::PipelineRasterizationStateCreateInfo) {
        unsafe fn extension<T: Default + Copy>(raster: &vk::PipelineRasterizationStateCreateInfo) -> T {
            chain::find(raster.next).copied().unwrap_or_default()
        }
        (self.discard, self.depth_clamp) = (on(raster.rasterizer_discard_enable), on(raster.depth_clamp_enable));
        (self.polygon_mode, self.cull, self.front_face) = (raster.polygon_mode, raster.cull_mode, raster.front_face);
        (self.depth_bias, numbers.line_width) = (on(raster.depth_bias_enable), raster.line_width);
        numbers.bias = [raster.depth_bias_constant_factor, raster.depth_bias_clamp, raster.depth_bias_slope_factor];
        self.depth_clip = chain::find::<vk::PipelineRasterizationDepthClipStateCreateInfoEXT>(raster.next)
            .map(|own| on(own.depth_clip_enable));
        self.provoking_vertex =
            extension::<vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT>(raster).provoking_vertex_mode;
        self.stream = extension::<vk::PipelineRasterizationStateStreamCreateInfoEXT>(raster).rasterization_stream;
        let lines = extension::<vk::PipelineRasterizationLineStateCreateInfo>(raster);
        (self.line_mode, self.stippled) = (lines.line_rasterization_mode, on(lines.stippled_line_enable));
        self.stipple = (lines.line_stipple_factor, lines.line_stipple_pattern);
        let conservative = extension::<vk::PipelineRasterizationConservativeStateCreateInfoEXT>(raster);
        self.conservative = conservative.conservative_rasterization_mode;
        self.overestimation = conservative.extra_primitive_overestimation_size.to_bits();
    }

    /// Binds a pipeline: takes all of its state that is not dynamic.
    pub fn bind(&mut self, numbers: &mut Numbers, own: &Fixed, own_numbers: &Numbers, dynamic: &[Dynamic]) {
        let (old, old_numbers) =
            (std::mem::replace(self, own.clone()), std::mem::replace(numbers, own_numbers.clone()));
        macro_rules! keep {
            ($($field:ident),*) => {{ $(self.$field.clone_from(&old.$field);)* }};
        }
        let stencils = |new: &mut Fixed, change: fn(&mut vk::StencilOpState, vk::StencilOpState)| {
            new.stencil.iter_mut().zip(old.stencil).for_each(|(new, old)| change(new, old))
        };
        for &state in dynamic {
            match state {
                Dynamic::VIEWPORT | Dynamic::VIEWPORT_WITH_COUNT => {
                    numbers.viewports.clone_from(&old_numbers.viewports)
                }
                Dynamic::SCISSOR | Dynamic::SCISSOR_WITH_COUNT => numbers.scissors.clone_from(&old_numbers.scissors),
                Dynamic::LINE_WIDTH => numbers.line_width = old_numbers.line_width,
                Dynamic::DEPTH_BIAS => numbers.bias = old_numbers.bias,
                Dynamic::BLEND_CONSTANTS => numbers.blend_constants = old_numbers.blend_constants,
                Dynamic::DEPTH_BOUNDS => numbers.bounds = old_numbers.bounds,
                Dynamic::STENCIL_REFERENCE => numbers.references = old_numbers.references,
                Dynamic::STENCIL_COMPARE_MASK => stencils(self, |new, old| new.compare_mask = old.compare_mask),
                Dynamic::STENCIL_WRITE_MASK => stencils(self, |new, old| new.write_mask = old.write_mask),
                Dynamic::STENCIL_OP => stencils(self, set_operations),
                Dynamic::CULL_MODE => keep!(cull),
                Dynamic::FRONT_FACE => keep!(front_face),
                Dynamic::PRIMITIVE_TOPOLOGY => keep!(topology),
                Dynamic::DEPTH_TEST_ENABLE => keep!(depth_test),
                Dynamic::DEPTH_WRITE_ENABLE => keep!(depth_write),
                Dynamic::DEPTH_COMPARE_OP => keep!(depth_compare),
                Dynamic::DEPTH_BOUNDS_TEST_ENABLE => keep!(depth_bounds),
                Dynamic::STENCIL_TEST_ENABLE => keep!(stencil_test),
                Dynamic::RASTERIZER_DISCARD_ENABLE => keep!(discard),
                Dynamic::DEPTH_BIAS_ENABLE => keep!(depth_bias),
                Dynamic::PRIMITIVE_RESTART_ENABLE => keep!(restart),
                Dynamic::LINE_STIPPLE => keep!(stipple),
                Dynamic::VERTEX_INPUT_EXT => keep!(bindings, attributes),
                Dynamic::PATCH_CONTROL_POINTS_EXT => keep!(patch_points),
                Dynamic::LOGIC_OP_EXT => keep!(logic_op),
                Dynamic::COLOR_WRITE_ENABLE_EXT => keep!(colour_writes),
                Dynamic::DEPTH_CLAMP_ENABLE_EXT => keep!(depth_clamp),
                Dynamic::POLYGON_MODE_EXT => keep!(polygon_mode),
                Dynamic::RASTERIZATION_SAMPLES_EXT => keep!(samples),
                Dynamic::SAMPLE_MASK_EXT => keep!(masked_out),
                Dynamic::ALPHA_TO_COVERAGE_ENABLE_EXT => keep!(alpha_to_coverage),
                Dynamic::ALPHA_TO_ONE_ENABLE_EXT => keep!(alpha_to_one),
                Dynamic::LOGIC_OP_ENABLE_EXT => keep!(logic_op_enabled),
                Dynamic::COLOR_BLEND_ENABLE_EXT => {
                    put(&mut self.blends, 0, &old.blends, |new, old| new.blend_enable = old.blend_enable)
                }
                Dynamic::COLOR_BLEND_EQUATION_EXT | Dynamic::COLOR_BLEND_ADVANCED_EXT => {
                    put(&mut self.blends, 0, &old.blends, |new, old| set_equation(new, *old))
                }
                Dynamic::COLOR_WRITE_MASK_EXT => {
                    put(&mut self.blends, 0, &old.blends, |new, old| new.color_write_mask = old.color_write_mask)
                }
                Dynamic::TESSELLATION_DOMAIN_ORIGIN_EXT => keep!(domain_origin),
                Dynamic::RASTERIZATION_STREAM_EXT => keep!(stream),
                Dynamic::CONSERVATIVE_RASTERIZATION_MODE_EXT => keep!(conservative),
                Dynamic::EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT => keep!(overestimation),
                Dynamic::DEPTH_CLIP_ENABLE_EXT => keep!(depth_clip),
                Dynamic::PROVOKING_VERTEX_MODE_EXT => keep!(provoking_vertex),
                Dynamic::LINE_RASTERIZATION_MODE_EXT => keep!(line_mode),
                Dynamic::LINE_STIPPLE_ENABLE_EXT => keep!(stippled),
                Dynamic::DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT => keep!(negative_one_to_one),
                _ => {}
            }
        }
    }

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

    /// The same vertices, going no further than the last shader before the rasterizer.
    pub fn without_rasterization(self) -> Fixed {
        let Fixed { bindings, attributes, topology, restart, patch_points, domain_origin, provoking_vertex, .. } = self;
        let samples = vk::SampleCountFlags::_1;
        Fixed {
            bindings,
            attributes,
            topology,
            restart,
            patch_points,
            domain_origin,
            provoking_vertex,
            discard: true,
            samples,
            ..Fixed::default()
        }
    }

    /// The components that reach a colour attachment.
    pub fn write_mask(&self, slot: usize) -> vk::ColorComponentFlags {
        let blend = self.blends.get(slot).filter(|_| self.colour_writes.get(slot) != Some(&false));
        blend.map(|blend| blend.color_write_mask).unwrap_or_default()
    }

    pub fn writes_depth_or_stencil(&self) -> bool {
        let changes = |face: &vk::StencilOpState| {
            face.write_mask != 0 && [face.fail_op, face.pass_op, face.depth_fail_op] != [vk::StencilOp::KEEP; 3]
        };
        self.depth_test && self.depth_write || self.stencil_test && self.stencil.iter().any(changes)
    }
}
