//! Counts the fragments that draws have at a pixel, and reads each one.

use super::history::{Pixel, texels};
use super::paint::fragment_shader;
use super::slot::Slot;
use crate::frame::{Bound, Place};
use crate::stage::{Canvas, Change, Depth, Module, Reading, Redraw, Region, Stage};
use crate::{Result, unsupported};
use framelens_inspect::RawFragment;
use framelens_inspect::limits::MAX_FRAGMENTS;
use framelens_layout::Scalar;
use framelens_query::Stage as ShaderStage;
use framelens_texel::TexelFormat;
use framelens_vulkan_api::vk::{self, ImageAspectFlags as Aspects};
use std::rc::Rc;

const RUNS_IN_A_CALL: usize = 64;
/// How many are looked for where queries do not count exactly.
const GUESSED_FRAGMENTS: u32 = 16;

/// A fragment's report, output and depth on their way.
pub struct Probes {
    readings: Vec<(Reading, Option<Reading>, Reading)>,
    /// With several layers, whether this one has any fragment before depth clipping.
    unclipped: Option<Reading>,
    output: Option<framelens_spirv::Output>,
    has_primitive: bool,
    /// Of our depth attachment, and of the program's.
    depths: (TexelFormat, Option<TexelFormat>),
}

impl Pixel {
    /// Large enough to hold the pixel where it is, since shaders see its coordinates.
    fn canvas_size(&self) -> vk::Extent2D {
        vk::Extent2D { width: self.region.area.offset.x as u32 + 1, height: self.region.area.offset.y as u32 + 1 }
    }

    /// The draws of one subpass that have fragments here, each with how many at most. A call's many draws are searched
    /// in ever shorter runs.
    pub unsafe fn find(
        &self,
        stage: &mut Stage,
        draws: &[Place],
        slot: &Slot,
        bound: &mut Bound,
    ) -> Result<Vec<(Place, u32)>> {
        let (frame, mut suspects) = (Rc::clone(&stage.frame), draws.to_vec());
        let mut longest = frame.runs(draws, usize::MAX).map(<[Place]>::len).max().unwrap_or(0);
        while !suspects.is_empty() {
            longest = longest.div_ceil(RUNS_IN_A_CALL);
            let runs: Vec<_> = frame.runs(&suspects, longest).collect();
            let hits = runs.iter().zip(self.count(stage, &runs, slot, bound)?).filter(|(_, count)| *count > 0);
            if longest == 1 {
                return Ok(hits.map(|(run, count)| (run[0], count)).collect());
            }
            suspects = hits.flat_map(|(run, _)| run.iter().copied()).collect();
        }
        Ok(Vec::new())
    }

    unsafe fn count(&self, stage: &mut Stage, draws: &[&[Place]], slot: &Slot, bound: &mut Bound) -> Result<Vec<u32>> {
        let (gpu, frame) = (Rc::clone(&stage.gpu), Rc::clone(&stage.frame));
        let views = frame.subpass(draws[0][0].entry).map_or(1, |(_, subpass)| subpass.view_mask.count_ones().max(1));
        let pool = stage.query_pool(vk::QueryType::OCCLUSION, draws.len() as u32 * views, Default::default())?;
        let commands = stage.outside()?;
        let sheet = stage.sheet(vk::Format::R8_UNORM, self.canvas_size(), slot.layers, self.samples)?;
        let (area, layers) = (self.region.area, slot.layers);
        stage.begin_canvas(&Canvas {
            entry: draws[0][0].entry,
            colours: &[(0, &sheet)],
            depth: Depth::None,
            has_inputs: false,
            area,
            layers,
            clears: true,
        })?;
        let (mut counts, mut asked) = (vec![0; draws.len()], Vec::new());
        let is_precise = stage.abilities.features.occlusion_query_precise != 0;
        for (index, run) in draws.iter().enumerate() {
            let place = run[0];
            bound.move_before(&frame, place.entry)?;
            let bound = &*bound.edited(&frame, place)?;
            let redraw = stage.bare_redraw(bound, self.samples).map(|mut redraw| {
                redraw.fixed.masked_out = !(1 << self.region.sample.unwrap_or(0));
                redraw.fixed.blends.clear();
                redraw.unclip(&stage.abilities);
                redraw
            });
            match redraw {
                _ if bound.fixed.discard => {}
                // It may have reached the pixel, so it is listed, with a note that says why no more is known.
                Err(_) => counts[index] = 1,
                Ok(redraw) => {
                    // lavapipe 22 can crash if a query begins before any pipeline is bound.
                    stage.bind_redraw(place, bound, &redraw)?;
                    let query = asked.len() as u32 * views;
                    gpu.vk.cmd_begin_query(
                        commands,
                        pool,
                        query,
                        if is_precise { vk::QueryControlFlags::PRECISE } else { Default::default() },
                    );
                    stage.draw_again(run, &redraw)?;
                    gpu.vk.cmd_end_query(commands, pool, query);
                    asked.push(index);
                }
            }
        }
        stage.end_canvas();
        stage.finish()?;
        for (index, views) in
            asked.iter().zip(stage.read_queries(pool, asked.len() as u32 * views, 1)?.chunks(views as usize))
        {
            let count = u32::try_from(views.iter().sum::<u64>()).unwrap_or(u32::MAX);
            counts[*index] = if is_precise || count == 0 { count } else { GUESSED_FRAGMENTS };
        }
        Ok(counts)
    }

    pub unsafe fn probe(
        &self,
        stage: &mut Stage,
        place: Place,
        slot: &Slot,
        bound: &Bound,
        count: u32,
    ) -> Result<Probes> {
        let source = bound.graphics.shader(ShaderStage::Geometry).or(bound.graphics.shader(ShaderStage::Mesh));
        let has_primitive = stage.abilities.features.geometry_shader != 0
            && source.is_none_or(|shader| shader.may(|known| known.writes_primitive_id));
        let own = fragment_shader(&stage.frame, place.entry, bound)?;
        let module: Rc<Module> = stage.fragment_module(own, Change::Probe { primitive: has_primitive })?;
        let location = slot.colour.map(|colour| bound.locations.get(colour).copied().unwrap_or(colour as u32));
        let output = module.outputs.iter().find(|output| Some(output.location) == location).copied();
        let depth = stage
            .frame
            .subpass(place.entry)
            .and_then(|(pass, subpass)| pass.view(subpass.depth?))
            .map(|view| view.format);
        let depth_format = stage.abilities.stencil_format_like(depth);
        let (size, area, layers) = (self.canvas_size(), self.region.area, slot.layers);
        let report = stage.shared_sheet(0, vk::Format::R32G32B32A32_UINT, size, layers, self.samples)?;
        let depths = stage.shared_sheet(0, depth_format, size, layers, self.samples)?;
        let colour = output
            .map(|output| stage.shared_sheet(1, output_format(output.scalar), size, layers, self.samples))
            .transpose()?;
        let colours: Vec<_> =
            [(module.location, &*report)].into_iter().chain(location.zip(colour.as_deref())).collect();

        let mut redraw = stage.bare_redraw(bound, self.samples)?;
        redraw.modules.push(module);
        if depth == Some(vk::Format::D16_UNORM) && depth_format != vk::Format::D16_UNORM_S8_UINT {
            // A constant bias counts the format's own steps.
            redraw.numbers.bias[0] *= 256.0;
        }
        let (step, fixed) = (vk::StencilOp::INCREMENT_AND_CLAMP, &mut redraw.fixed);
        fixed.stencil = [vk::StencilOpState {
            fail_op: step,
            pass_op: step,
            depth_fail_op: step,
            compare_op: vk::CompareOp::EQUAL,
            compare_mask: 0xff,
            write_mask: 0xff,
            reference: 0,
        }; 2];
        (fixed.stencil_test, fixed.depth_test, fixed.depth_write, fixed.depth_compare) =
            (true, true, true, vk::CompareOp::ALWAYS);
        fixed.sample_shading = bound.fixed.sample_shading;
        let (mut readings, at) =
            (Vec::new(), Region { level: 0, layer: slot.layer, aspect: Aspects::COLOR, ..self.region });
        let canvas = Canvas {
            entry: place.entry,
            colours: &colours,
            depth: Depth::Own(&depths),
            has_inputs: true,
            area,
            layers,
            clears: true,
        };
        let draw = |stage: &mut Stage, redraw: &mut Redraw, fragment| {
            redraw.numbers.references = [fragment; 2];
            stage.begin_canvas(&canvas)?;
            let drawn = stage.redraw(&[place], bound, redraw);
            stage.end_canvas();
            drawn.and_then(|()| stage.read_pixels(report.handle, &report.image, at))
        };
        for fragment in 0..count.min(MAX_FRAGMENTS) {
            readings.push((
                draw(stage, &mut redraw, fragment)?,
                colour.as_ref().map(|colour| stage.read_pixels(colour.handle, &colour.image, at)).transpose()?,
                stage.read_pixels(depths.handle, &depths.image, Region { aspect: Aspects::DEPTH, ..at })?,
            ));
        }
        redraw.unclip(&stage.abilities);
        let unclipped = (layers > 1).then(|| draw(stage, &mut redraw, 0)).transpose()?;
        let own = texels(depth_format, Aspects::DEPTH)
            .ok_or_else(|| unsupported("this driver has no depth and stencil format"))?;
        Ok(Probes {
            readings,
            unclipped,
            output,
            has_primitive,
            depths: (own, depth.and_then(|format| texels(format, Aspects::DEPTH))),
        })
    }
}

fn output_format(scalar: Scalar) -> vk::Format {
    match scalar {
        Scalar::Int { .. } => vk::Format::R32G32B32A32_SINT,
        Scalar::Uint { .. } => vk::Format::R32G32B32A32_UINT,
        _ => vk::Format::R32G32B32A32_SFLOAT,
    }
}

impl Probes {
    pub fn is_on_another_layer(&self) -> bool {
        self.unclipped.as_ref().is_some_and(|report| report.bytes().iter().all(|&byte| byte == 0))
    }

    pub fn fragments(&self) -> Vec<RawFragment> {
        let fragment = |(report, colour, depth): &(Reading, Option<Reading>, Reading)| {
            let words = report.bytes().as_chunks().0.first_chunk()?;
            let [primitive, flags, sample_mask, alpha] = words.map(u32::from_le_bytes);
            let output = self.output.zip(colour.as_ref()).and_then(|(output, colour)| {
                let values = texels(output_format(output.scalar), Aspects::COLOR)?.values(colour.bytes());
                Some(std::array::from_fn(|channel| {
                    if channel < output.components as usize {
                        values[channel]
                    } else {
                        f64::from(u8::from(channel == 3))
                    }
                }))
            });
            let exact = self.depths.0.values(depth.bytes());
            (flags & 1 != 0).then(|| RawFragment {
                primitive: self.has_primitive.then_some(primitive),
                front_facing: flags & 2 != 0,
                discarded: flags & 4 != 0,
                sample_mask,
                output,
                alpha: f32::from_bits(alpha).into(),
                depth: self.depths.1.as_ref().map_or(exact, |own| own.values(&own.encode(exact)))[0],
            })
        };
        self.readings.iter().filter_map(fragment).collect()
    }
}
