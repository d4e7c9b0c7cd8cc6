//! Answers a question for every pixel of a target, by making draws again on a canvas.
//!
//! The fragment shader writes ones, and blending turns them into the blend constants. So one pipeline paints any value,
//! or adds it. The program's own fragment shader runs only where its discards or its depth matter.

use super::images::region;
use super::overlays::{drawn_image, painted_entries};
use super::slot::Slot;
use crate::frame::{Bound, Frame, Place, Shader};
use crate::stage::{Canvas, Change, Depth, Redraw, Region, Sheet, Stage};
use crate::{Result, unsupported};
use framelens_inspect::{Coat, Painting, Question, refusals};
use framelens_query::{ResourceId, Shown, Stage as ShaderStage};
use framelens_spirv::BindingKind;
use framelens_vulkan_api::vk;
use std::rc::Rc;

/// Every driver can blend it. With eight bits a channel, llvmpipe's fast path for rectangles ignores the constants.
const FORMAT: vk::Format = vk::Format::A2B10G10R10_UNORM_PACK32;

/// The program's fragment shader, if it can run on a canvas.
pub fn fragment_shader<'a>(frame: &Frame, entry: usize, bound: &'a Bound) -> Result<Option<&'a Rc<Shader>>> {
    let shader = bound.graphics.shader(ShaderStage::Fragment);
    let reads_inputs = |known: &framelens_spirv::Reflection| {
        known.bindings.iter().any(|one| one.used && one.kind == BindingKind::InputAttachment)
    };
    if frame.subpass(entry).is_some_and(|(pass, _)| pass.object == 0)
        && shader.is_some_and(|shader| shader.may(reads_inputs))
    {
        return Err(unsupported(
            "the fragment shader reads the attachments of dynamic rendering, which no other pass can give it",
        ));
    }
    Ok(shader)
}

/// What a canvas was begun for: a subpass, an output location, the program's depth, and its inputs.
type Purpose = (Option<(u32, u32)>, u32, bool, bool);

struct Painter<'a> {
    stage: &'a mut Stage,
    sheet: Sheet,
    slot: Slot,
    bound: Bound,
    canvas: Option<Purpose>,
}

impl Painter<'_> {
    unsafe fn prepare(
        stage: &mut Stage,
        bound: &Bound,
        entry: usize,
        samples: vk::SampleCountFlags,
        coat: Coat,
    ) -> Result<(Redraw, u32, bool)> {
        let matters = |shader: &Rc<Shader>| {
            shader.may(|known| coat.depth && known.writes_depth || coat.discards && known.discards)
        };
        let runs_own = bound.graphics.shader(ShaderStage::Fragment).is_some_and(matters);
        let own = if runs_own { fragment_shader(&stage.frame, entry, bound)? } else { None };
        let (module, mut redraw) = (stage.fragment_module(own, Change::Paint)?, stage.bare_redraw(bound, samples)?);
        let (fixed, real, location) = (&mut redraw.fixed, &bound.fixed, module.location);
        let left_out = stage.frame.subpass(entry).map(|(_, subpass)| subpass.left_out).unwrap_or_default();
        redraw.modules.push(module);
        let (source, kept) =
            (vk::BlendFactor::CONSTANT_COLOR, if coat.adds { vk::BlendFactor::ONE } else { vk::BlendFactor::ZERO });
        fixed.blends[0] = vk::PipelineColorBlendAttachmentState {
            blend_enable: vk::TRUE,
            src_color_blend_factor: source,
            dst_color_blend_factor: kept,
            ..fixed.blends[0]
        };
        redraw.numbers.blend_constants = [0, 10, 20, 30].map(|shift| (coat.value >> shift & 1023) as f32 / 1023.0);
        if coat.depth && !left_out.contains(vk::ImageAspectFlags::DEPTH) {
            (fixed.depth_test, fixed.depth_compare, fixed.depth_bounds) =
                (real.depth_test, real.depth_compare, real.depth_bounds);
        }
        if coat.stencil && !left_out.contains(vk::ImageAspectFlags::STENCIL) {
            fixed.stencil_test = real.stencil_test;
            fixed.stencil = real.stencil.map(|face| vk::StencilOpState {
                compare_op: face.compare_op,
                compare_mask: face.compare_mask,
                ..Default::default()
            });
        }
        if coat.culling {
            fixed.cull = real.cull;
        }
        if coat.scissor {
            redraw.numbers.scissors.clone_from(&bound.numbers.scissors);
        }
        if coat.edges {
            (fixed.polygon_mode, redraw.numbers.line_width) = (vk::PolygonMode::LINE, 1.0);
        }
        if !coat.culling && !coat.scissor {
            redraw.unclip(&stage.abilities);
        }
        Ok((redraw, location, runs_own))
    }

    unsafe fn paint(&mut self, run: &[Place], coat: Coat) -> Result {
        let place = run[0];
        let frame = Rc::clone(&self.stage.frame);
        self.bound.move_before(&frame, place.entry)?;
        let bound = self.bound.edited(&frame, place)?;
        let Some((pass, _)) = frame.subpass(place.entry).filter(|_| !bound.fixed.discard) else { return Ok(()) };
        let (redraw, location, has_inputs) =
            Self::prepare(self.stage, &bound, place.entry, self.sheet.image.samples, coat)?;
        let tests = coat.depth || coat.stencil;
        let wanted = Some((frame.entries[place.entry].scopes.pass, location, tests, has_inputs));
        if std::mem::replace(&mut self.canvas, wanted) != wanted {
            self.stage.end_canvas();
            let (colours, depth) = (&[(location, &self.sheet)], if tests { Depth::Program } else { Depth::None });
            self.stage.begin_canvas(&Canvas {
                entry: place.entry,
                colours,
                depth,
                has_inputs,
                area: pass.area,
                layers: self.slot.layers,
                clears: false,
            })?;
        }
        self.stage.redraw(run, &bound, &redraw)
    }

    unsafe fn seek(&mut self, place: Place) -> Result {
        self.stage.end_canvas();
        self.canvas = None;
        self.stage.seek(place)
    }

    /// Draws that share a shader and their fixed functions are painted together, against the depth that the first finds.
    unsafe fn map_shaders(&mut self, draws: &[Place], painting: &mut Painting) -> Result {
        let (frame, mut previous) = (Rc::clone(&self.stage.frame), None);
        for run in frame.runs(draws, usize::MAX) {
            let place = run[0];
            self.bound.move_before(&frame, place.entry)?;
            let id = self.bound.graphics.shader(ShaderStage::Fragment).map(|shader| shader.id);
            let key = (id, frame.entries[place.entry].scopes.pass, self.bound.fixed.clone());
            if previous.as_ref() != Some(&key) || self.bound.fixed.stencil_test {
                self.seek(place)?;
            }
            previous = Some(key);
            let known = painting.shaders.iter().position(|known| known.0 == id).unwrap_or(painting.shaders.len());
            if known == painting.shaders.len() {
                painting.shaders.push((id, id.map_or("no fragment shader".into(), |id| frame.shader_name(id))));
            }
            self.paint(run, Coat::of_shader(known))?;
        }
        Ok(())
    }
}

pub unsafe fn paint(stage: &mut Stage, place: Place, target: &Shown, question: Question) -> Result<Painting> {
    let frame = Rc::clone(&stage.frame);
    let (image, region) = drawn_image(&frame, place, target.resource.id.0, region(target));
    let at = frame.id(place);
    let mut painting =
        Painting { values: vec![0; target.width as usize * target.height as usize], shaders: Vec::new() };
    let entries = painted_entries(&frame, place, image, region, question)?;
    let Some(&last) = entries.last() else { return Ok(painting) };
    let slot = Slot::of(&frame, last, image, region).ok_or_else(|| refusals::not_drawn_to(at, ResourceId(image)))?;
    if question == Question::Edges && stage.abilities.features.fill_mode_non_solid == 0 {
        return Err(unsupported("this driver cannot draw a wireframe: it lacks fillModeNonSolid"));
    }
    let is_alike = |&entry: &usize| {
        Slot::of(&frame, entry, image, region).is_some_and(|own| (own.layer, own.layers) == (slot.layer, slot.layers))
    };
    let mut draws = stage.places(entries.into_iter().filter(is_alike), place)?;
    let sheet = stage.sheet(FORMAT, region.area.extent, slot.layers, stage.image(image)?.samples)?;
    let (commands, whole) = (stage.outside()?, sheet.image.whole());
    stage.gpu.vk.cmd_clear_color_image(
        commands,
        sheet.handle,
        vk::ImageLayout::GENERAL,
        &Default::default(),
        1,
        &whole,
    );
    let mut painter = Painter { stage, sheet, slot, bound: Bound::default(), canvas: None };
    if question == Question::Shaders {
        painter.map_shaders(&std::mem::take(&mut draws), &mut painting)?;
    }
    if question != Question::Fragments {
        draws.retain(|&draw| draw == place);
    }
    draws.first().map_or(Ok(()), |&first| painter.seek(first))?;
    for coat in question.coats() {
        frame.runs(&draws, usize::MAX).try_for_each(|run| painter.paint(run, coat))?;
    }
    let Painter { stage, sheet, slot, .. } = painter;
    stage.end_canvas();
    let sample = (sheet.image.samples != vk::SampleCountFlags::_1).then_some(region.sample.unwrap_or(0));
    let reading = stage.read_pixels(
        sheet.handle,
        &sheet.image,
        Region { level: 0, layer: slot.layer, aspect: vk::ImageAspectFlags::COLOR, sample, ..region },
    )?;
    stage.finish()?;
    painting.values =
        reading.bytes().as_chunks().0.iter().map(|&texel| u32::from_le_bytes(texel) & !(3 << 30)).collect();
    Ok(painting)
}
