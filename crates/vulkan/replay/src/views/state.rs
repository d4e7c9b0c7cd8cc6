//! The shaders at an event, with their descriptors and constants, and its images.

use super::images::{format_name, shape};
use super::{Inspector, lower};
use crate::Result;
use crate::frame::{Bound, BoundRange, Frame, Held, Point, Shader, Span, Usage};
use framelens_inspect::limits::MAX_UNIFORM_BYTES;
use framelens_layout::{Type, Variable, variables};
use framelens_query::*;
use framelens_spirv::{Binding, BindingKind};
use framelens_vulkan_api::{Raw, vk};
use framelens_vulkan_state::Descriptor as Contents;
use rustc_hash::FxHashSet;

/// Of one array of descriptors, and of one array of uniform blocks.
const MAX_ELEMENTS: usize = 1 << 14;
const MAX_DECODED: u32 = 64;

/// A uniform block whose bytes the GPU has: the shader's place, the descriptor's, and the block.
struct Unread<'a>(usize, usize, BoundRange, &'a Type);

impl Frame {
    fn bound_image(&self, usage: &Usage, slot: String) -> Option<BoundImage> {
        let (Span::Image { range, view, .. }, image) = (usage.span, self.state.images.get(&usage.id)?) else {
            return None;
        };
        Some(BoundImage {
            role: usage.role,
            slot,
            resource: self.named(usage.id),
            view: view.map(|view| self.named(view.id)),
            shape: shape(image),
            format: format_name(view.map_or(image.format, |view| view.format)),
            mip: range.base_mip_level,
            mips: range.level_count.min(image.levels.saturating_sub(range.base_mip_level)),
            layer: range.base_array_layer,
            layers: range.layer_count.min(image.slices(range.base_mip_level).saturating_sub(range.base_array_layer)),
        })
    }

    fn attachments(&self, entry: usize) -> Vec<BoundImage> {
        let Some((pass, subpass)) = self.subpass(entry) else { return Vec::new() };
        let numbered = |list: &[u32], role, word: &str| {
            list.iter().enumerate().map(|(slot, &index)| (index, role, format!("{word} {slot}"))).collect::<Vec<_>>()
        };
        let slots = (numbered(&subpass.colours, Role::ColourTarget, "colour").into_iter())
            .chain(subpass.depth.map(|index| (index, Role::DepthTarget, "depth".into())))
            .chain(numbered(&subpass.resolves, Role::Resolve, "resolve"))
            .chain(subpass.depth_resolve.map(|index| (index, Role::Resolve, "depth resolve".into())));
        slots
            .filter_map(|(index, role, slot)| {
                self.bound_image(&Usage::of_view(pass.view(index)?, role, true, None), slot)
            })
            .collect()
    }

    fn descriptor(&self, binding: &Binding, held: Option<&Held>) -> Result<Descriptor> {
        let element = held.map(|held| held.element).filter(|_| binding.is_array);
        let mut descriptor = Descriptor {
            set: Some(binding.set),
            binding: binding.binding,
            element,
            name: binding.name.clone(),
            kind: held.map_or("unbound".into(), |held| lower(held.kind)),
            used: binding.used,
            writable: binding.written,
            image: None,
            sampler: None,
            buffer: None,
            values: Vec::new(),
        };
        let Some(held) = held else { return Ok(descriptor) };
        match self.descriptor_use(held, binding.written) {
            Some(Usage { span: Span::Buffer(range), .. }) => {
                let texels =
                    if let Contents::Texels(view) = held.descriptor { self.texel_buffer(view.raw()) } else { None };
                descriptor.buffer = self.bound_buffer(range, texels.map(|(_, format)| format_name(format)));
            }
            Some(usage) => {
                descriptor.image = self.bound_image(
                    &usage,
                    element.map_or(binding.name.clone(), |element| format!("{}[{element}]", binding.name)),
                )
            }
            None => {}
        }
        if let Some(id) = held.sampler() {
            let settings = self.creation_arguments(id)?.get("pCreateInfo").and_then(|info| info.as_object().cloned());
            descriptor.sampler =
                Some(BoundSampler { resource: self.named(id), settings: settings.unwrap_or_default() });
        }
        Ok(descriptor)
    }

    fn bound_shader<'a>(
        &self,
        entry: usize,
        (bound, point): (&Bound, &Point),
        (place, shader): (usize, &'a Shader),
        unread: &mut Vec<Unread<'a>>,
    ) -> Result<BoundShader> {
        let (mut descriptors, known) = (Vec::new(), shader.try_reflect().ok());
        for binding in known.iter().flat_map(|known| &known.bindings) {
            let all = point.held(self, entry, binding);
            if all.first().is_none_or(|first| first.kind == vk::DescriptorType::INLINE_UNIFORM_BLOCK) {
                let mut bytes = Vec::new();
                for held in &all {
                    bytes.resize(held.element as usize, 0);
                    bytes.extend(if let Contents::Word(word) = held.descriptor { word } else { [0; 4] });
                }
                let values = binding
                    .block
                    .iter()
                    .filter(|_| !all.is_empty())
                    .flat_map(|block| variables(block, &bytes))
                    .collect();
                descriptors.extend(
                    (binding.used || !all.is_empty())
                        .then_some(Descriptor { values, ..self.descriptor(binding, all.first())? }),
                );
                continue;
            }
            for held in all.iter().take(MAX_ELEMENTS) {
                let block = binding
                    .block
                    .as_ref()
                    .filter(|_| binding.kind == BindingKind::UniformBuffer && held.element < MAX_DECODED);
                if let (Some(block), Some(Span::Buffer(range))) =
                    (block, self.descriptor_use(held, false).map(|usage| usage.span))
                {
                    let bytes = range.bytes.min(block.size()).min(MAX_UNIFORM_BYTES);
                    unread.push(Unread(place, descriptors.len(), BoundRange { bytes, ..range }, block));
                }
                descriptors.push(self.descriptor(binding, Some(held))?);
            }
        }
        let constant = |one: &framelens_spirv::Constant| {
            variables(&one.ty, &one.bytes).pop().map(|value| Variable { name: one.name.clone(), ..value })
        };
        Ok(BoundShader {
            stage: shader.stage,
            id: shader.id,
            name: self.shader_name(shader.id),
            entry_point: shader.entry_point.clone(),
            descriptors,
            uniforms: Vec::new(),
            push_constants: known
                .iter()
                .flat_map(|known| &known.push_constants)
                .flat_map(|block| variables(block, bound.push_constants(shader.stage)))
                .collect(),
            specialization: known.iter().flat_map(|known| &known.constants).filter_map(constant).collect(),
        })
    }
}

impl Inspector<'_> {
    pub(super) fn pipeline_state(&mut self, at: EventId) -> Result<PipelineState> {
        let ((place, event), frame, mut unread) = (self.event(at)?, self.frame(), Vec::new());
        let bound = self.bound_at(place)?;
        let bound = if frame.plan().at(at).is_some() { bound.edited(&frame, place)?.into_owned() } else { bound };
        let point = bound.shown_point(&frame.entries[place.entry]);
        let shaders = point
            .shaders
            .iter()
            .map(|shader| &**shader)
            .enumerate()
            .map(|shader| frame.bound_shader(place.entry, (&bound, point), shader, &mut unread));
        let mut shaders = shaders.collect::<Result<Vec<_>>>()?;
        for (shader, cause) in point.shaders.iter().filter_map(|shader| Some((shader, shader.try_reflect().err()?))) {
            self.replies
                .send(Reply::Warning(format!("the descriptors of shader {} are left out: {cause}", shader.id)), &[])?;
        }
        if !unread.is_empty() {
            let stores = point.shaders.iter().any(|shader| shader.may_store());
            let blocks = self.read_uniforms(place, &unread.iter().map(|one| one.2).collect::<Vec<_>>(), stores);
            for (&Unread(shader, descriptor, _, block), bytes) in
                unread.iter().zip(self.if_possible("uniform values", blocks)?.unwrap_or_default())
            {
                shaders[shader].descriptors[descriptor].values = variables(block, &bytes);
            }
        }
        let (mut targets, mut inputs, mut seen) = (frame.attachments(place.entry), Vec::new(), FxHashSet::default());
        let described = shaders
            .iter()
            .flat_map(|shader| &shader.descriptors)
            .filter(|one| one.used)
            .filter_map(|one| Some((one.image.clone()?, one.writable)));
        let mut others: Vec<_> = described.collect();
        if targets.is_empty() && !matches!(event.kind, EventKind::Dispatch | EventKind::State) {
            let slot = |usage: &Usage| {
                if usage.writes {
                    "destination".into()
                } else if usage.role == Role::Copy {
                    "source".into()
                } else {
                    word(&usage.role)
                }
            };
            let image = |usage: &Usage| {
                Some((frame.bound_image(usage, slot(usage))?, usage.writes || usage.role == Role::Present))
            };
            others = frame.uses_of(place.entry)?.iter().filter_map(image).collect();
        }
        for (image, writes) in others
            .into_iter()
            .filter(|(image, writes)| seen.insert((image.resource.id, image.mip, image.layer, *writes)))
        {
            if writes { targets.push(image) } else { inputs.push(image) }
        }
        let draws = std::ptr::eq(point, &bound.graphics) && !point.shaders.is_empty();
        let pipeline = (point.pipeline != 0).then(|| frame.named(point.pipeline));
        Ok(PipelineState {
            event,
            pipeline,
            shaders,
            graphics: draws.then(|| frame.graphics(place.entry, &bound)),
            targets,
            inputs,
        })
    }
}
