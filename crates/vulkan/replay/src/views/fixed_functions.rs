//! The fixed functions in the words that every API shares.

use super::buffers::index_bytes;
use super::images::format_name;
use super::lower;
use crate::frame::{Bound, BoundRange, Fixed, Frame};
use framelens_query::*;
use framelens_vulkan_api::vk;
use serde_json::{Map, Value, json};

pub fn topology(own: vk::PrimitiveTopology) -> Topology {
    use Topology::*;
    let all = [
        Points,
        Lines,
        LineStrip,
        Triangles,
        TriangleStrip,
        TriangleFan,
        LinesWithAdjacency,
        LineStripWithAdjacency,
        TrianglesWithAdjacency,
        TriangleStripWithAdjacency,
    ];
    all.get(own.as_raw() as usize).copied().unwrap_or(Patches)
}

fn compare(own: vk::CompareOp) -> Compare {
    from_word(&lower(own)).unwrap_or(Compare::Never)
}

fn stencil(face: vk::StencilOpState, reference: u32) -> StencilTest {
    let [on_fail, on_depth_fail, on_pass] =
        [face.fail_op, face.depth_fail_op, face.pass_op].map(|own| from_word(&lower(own)).unwrap_or(StencilOp::Keep));
    StencilTest {
        compare: compare(face.compare_op),
        reference,
        compare_mask: face.compare_mask,
        write_mask: face.write_mask,
        on_fail,
        on_depth_fail,
        on_pass,
    }
}

fn blend(fixed: &Fixed, slot: usize) -> Blend {
    let (own, mask) = (fixed.blends.get(slot).copied().unwrap_or_default(), fixed.write_mask(slot).bits());
    let equation = |source, operation, destination| Equation {
        source: lower(source),
        operation: lower(operation),
        destination: lower(destination),
    };
    Blend {
        enabled: own.blend_enable != 0,
        colour: equation(own.src_color_blend_factor, own.color_blend_op, own.dst_color_blend_factor),
        alpha: equation(own.src_alpha_blend_factor, own.alpha_blend_op, own.dst_alpha_blend_factor),
        write_mask: "rgba".chars().zip(0..).filter(|(_, bit)| mask >> bit & 1 != 0).map(|(letter, _)| letter).collect(),
    }
}

fn rectangle(own: &vk::Rect2D) -> Rectangle {
    Rectangle { x: own.offset.x, y: own.offset.y, width: own.extent.width, height: own.extent.height }
}

pub fn contains(area: &vk::Rect2D, x: u32, y: u32) -> bool {
    rectangle(area).contains(x, y)
}

impl Frame {
    pub(super) fn bound_buffer(&self, range: BoundRange, format: Option<String>) -> Option<BoundBuffer> {
        let inside = self.clip(range);
        (range.buffer != 0).then(|| BoundBuffer {
            resource: self.named(range.buffer),
            offset: range.offset,
            bytes: inside.end - inside.start,
            format,
        })
    }

    fn attributes(&self, bound: &Bound) -> Vec<VertexAttribute> {
        let attribute = |one: &vk::VertexInputAttributeDescription| {
            let binding = bound.fixed.bindings.iter().find(|binding| binding.number == one.binding);
            VertexAttribute {
                location: one.location,
                name: bound.input_name(one.location),
                format: format_name(one.format),
                binding: one.binding,
                offset: one.offset,
                stride: binding.map_or(0, |binding| binding.stride),
                source: None,
                divisor: binding.and_then(|binding| binding.divisor),
                buffer: bound.vertex_buffers.get(&one.binding).and_then(|&range| self.bound_buffer(range, None)),
            }
        };
        let mut attributes: Vec<_> = bound.fixed.attributes.iter().map(attribute).collect();
        attributes.sort_by_key(|attribute| attribute.location);
        attributes
    }

    pub(super) fn graphics(&self, entry: usize, bound: &Bound) -> Graphics {
        let Bound { fixed, numbers, .. } = bound;
        let viewport = |own: &vk::Viewport| Viewport {
            x: own.x.into(),
            y: own.y.into(),
            width: own.width.into(),
            height: own.height.into(),
            depth: [own.min_depth.into(), own.max_depth.into()],
        };
        let colours = self.subpass(entry).map_or(fixed.blends.len(), |(_, subpass)| subpass.colours.len());
        Graphics {
            topology: topology(fixed.topology),
            fixed_stages: Vec::new(),
            primitive_restart: fixed.restart,
            patch_points: (fixed.topology == vk::PrimitiveTopology::PATCH_LIST).then_some(fixed.patch_points),
            indices: bound
                .indices
                .and_then(|(range, kind)| self.bound_buffer(range, Some(format!("uint{}", 8 * index_bytes(kind))))),
            attributes: self.attributes(bound),
            feedback: bound
                .feedback
                .values()
                .filter(|_| bound.feedback_active)
                .filter_map(|&range| self.bound_buffer(range, None))
                .collect(),
            clip_space: ClipSpace {
                y_is_up: numbers.viewports.first().is_some_and(|first| first.height < 0.0),
                depth_from_minus_one: fixed.negative_one_to_one,
            },
            viewports: numbers.viewports.iter().map(viewport).collect(),
            scissors: numbers.scissors.iter().map(rectangle).collect(),
            rasterizer: Rasterizer {
                discard: fixed.discard,
                polygon_mode: lower(fixed.polygon_mode),
                cull_front: fixed.cull.contains(vk::CullModeFlags::FRONT),
                cull_back: fixed.cull.contains(vk::CullModeFlags::BACK),
                front_clockwise: fixed.front_face == vk::FrontFace::CLOCKWISE,
                depth_clamp: fixed.depth_clamp,
                depth_bias: fixed.depth_bias.then(|| numbers.bias.map(Number::from)),
                line_width: numbers.line_width.into(),
            },
            multisample: Multisample {
                samples: fixed.samples.bits().max(1),
                mask: !fixed.masked_out,
                shading: fixed.sample_shading.map(|bits| f32::from_bits(bits).into()),
                alpha_to_coverage: fixed.alpha_to_coverage,
                alpha_to_one: fixed.alpha_to_one,
            },
            alpha_test: None,
            depth: DepthTest {
                test: fixed.depth_test,
                write: fixed.depth_write,
                compare: compare(fixed.depth_compare),
                bounds: fixed.depth_bounds.then(|| numbers.bounds.map(Number::from)),
            },
            stencil: fixed
                .stencil_test
                .then(|| [0, 1].map(|face| stencil(fixed.stencil[face], numbers.references[face]))),
            blends: (0..colours).map(|slot| blend(fixed, slot)).collect(),
            blend_constants: numbers.blend_constants.map(Number::from),
            logic_op: fixed.logic_op_enabled.then(|| lower(fixed.logic_op)),
            more: self.more(entry, fixed),
        }
    }

    fn more(&self, entry: usize, fixed: &Fixed) -> Map<String, Value> {
        let (mut more, scopes) = (Map::new(), self.entries[entry].scopes);
        let mut add = |name: &str, is_set: bool, value: Value| more.extend(is_set.then(|| (name.to_owned(), value)));
        if let Some((pass, subpass)) = self.subpass(entry) {
            add("render_pass", pass.object != 0, json!(self.named(pass.object)));
            add("subpass", pass.object != 0, scopes.pass.map(|(_, subpass)| subpass).into());
            add("render_area", true, json!(rectangle(&pass.area)));
            add("layers", pass.layers > 1, pass.layers.into());
            add("view_mask", subpass.view_mask != 0, subpass.view_mask.into());
        }
        let condition = scopes.condition.map(|begin| self.id(crate::frame::Place::of(begin as usize)).to_string());
        add("conditional_rendering_from", condition.is_some(), condition.into());
        add("depth_clip", fixed.depth_clip.is_some(), fixed.depth_clip.into());
        add("tessellation_origin", fixed.domain_origin != Default::default(), lower(fixed.domain_origin).into());
        add("provoking_vertex", fixed.provoking_vertex != Default::default(), lower(fixed.provoking_vertex).into());
        add("line_rasterization", fixed.line_mode != Default::default(), lower(fixed.line_mode).into());
        add("line_stipple", fixed.stippled, json!({"factor": fixed.stipple.0, "pattern": fixed.stipple.1}));
        add("conservative_rasterization", fixed.conservative != Default::default(), lower(fixed.conservative).into());
        add("rasterization_stream", fixed.stream != 0, fixed.stream.into());
        more
    }
}
