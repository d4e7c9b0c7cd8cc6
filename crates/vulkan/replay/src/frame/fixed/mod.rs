//! The fixed functions in one form, whether a pipeline or a command set them.

mod commands;
mod pipelines;

use framelens_vulkan_api::vk;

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

fn set_operations(to: &mut vk::StencilOpState, from: vk::StencilOpState) {
    *to = vk::StencilOpState { compare_mask: to.compare_mask, write_mask: to.write_mask, reference: 0, ..from };
}

impl Fixed {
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
