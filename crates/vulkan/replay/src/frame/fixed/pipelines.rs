//! The fixed functions that a pipeline holds, and what binding it leaves of the earlier ones.

use super::{Fixed, Numbers, VertexBinding, on, put, set_operations};
use framelens_vulkan_api::vk::{self, DynamicState as Dynamic};
use framelens_vulkan_api::{chain, slice};

fn set_equation(to: &mut vk::PipelineColorBlendAttachmentState, from: vk::PipelineColorBlendAttachmentState) {
    *to = vk::PipelineColorBlendAttachmentState {
        blend_enable: to.blend_enable,
        color_write_mask: to.color_write_mask,
        ..from
    };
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
}
