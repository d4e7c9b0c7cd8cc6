//! What touched a pixel.
//!
//! The frame is run once, forwards. Before the draws of each subpass that has the image, all of them are made on a
//! canvas with no tests, each in an occlusion query and cut to the pixel. That counts the fragments that each has there.
//! The run then stops before each draw that has some, and reads the pixel. The draw is made on a canvas once for each
//! fragment, with a stencil test that lets only that fragment through, and with a fragment shader that also reports its
//! primitive, its facing and whether it would have discarded. Then the real draw runs, and the pixel is read again.
//! Any other event that writes the image is only read around.
//!
//! Which test rejected a fragment follows from these numbers, and is worked out alike for every API.

use super::fixed_functions::contains;
use super::fragments::Probes;
use super::images::{encoding, region};
use super::slot::Slot;
use crate::frame::{Bound, Place, Usage};
use crate::stage::{Reading, Region, Stage};
use crate::{Error, Result};
use framelens_inspect::limits::MAX_FRAGMENTS;
use framelens_inspect::{DrawTouch, Stored, Touch, refusals};
use framelens_query::{FailureKind, Role, Shown, Stage as ShaderStage};
use framelens_texel::{Encoding, TexelFormat};
use framelens_vulkan_api::Id;
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::vk::{self, ImageAspectFlags as Aspects};
use std::rc::Rc;

pub struct Pixel {
    image: Id,
    pub region: Region,
    texels: TexelFormat,
    pub samples: vk::SampleCountFlags,
}

/// Colour, depth and stencil on their way to the host.
type Values = [Option<(Reading, TexelFormat)>; 3];

struct Pending {
    place: Place,
    role: Role,
    before: Values,
    after: Values,
    draw: Option<(DrawTouch, Option<Probes>)>,
    note: Option<String>,
}

pub fn texels(format: vk::Format, aspect: Aspects) -> Option<TexelFormat> {
    Format::of(format)?.texels(aspect)
}

fn stored(values: &Values) -> Option<Stored> {
    let [colour, depth, stencil] =
        values.each_ref().map(|one| one.as_ref().map(|(reading, texels)| texels.values(reading.bytes())));
    Some(Stored {
        colour: colour?,
        depth: depth.map(|depth| depth[0]),
        stencil: stencil.map(|stencil| stencil[0] as u8),
    })
}

impl Pixel {
    fn is_reached_by(&self, usage: &Usage) -> bool {
        let Region { level, layer, aspect, area: vk::Rect2D { offset, .. }, .. } = self.region;
        usage.id == self.image
            && (usage.writes || usage.role.is_attachment())
            && usage.reaches(level, layer, aspect)
            && usage.area().is_none_or(|area| contains(&area, offset.x as u32, offset.y as u32))
    }

    /// With the depth and stencil that a draw tests, or else with those of the image itself.
    unsafe fn read(&self, stage: &mut Stage, draw: Option<(usize, &Slot)>) -> Result<Values> {
        let frame = Rc::clone(&stage.frame);
        let mut values: Values =
            [stage.read_image(self.image, self.region)?.map(|reading| (reading, self.texels.clone())), None, None];
        let tested = draw.and_then(|(entry, slot)| {
            let (pass, subpass) = frame.subpass(entry)?;
            let view = pass.view(subpass.depth?)?;
            Some((
                view.image,
                Region {
                    level: view.range.base_mip_level,
                    layer: view.range.base_array_layer + slot.layer,
                    ..self.region
                },
                subpass.left_out,
            ))
        });
        let (id, region, left_out) = tested.unwrap_or((self.image, self.region, Aspects::empty()));
        let image = stage.image(id)?.clone();
        for (value, aspect) in values[1..].iter_mut().zip([Aspects::DEPTH, Aspects::STENCIL]) {
            if (image.aspects() - left_out).contains(aspect)
                && framelens_vulkan_driver::amend::can_copy(&stage.gpu, image.usage)
            {
                *value = stage.read_image(id, Region { aspect, ..region })?.zip(texels(image.format, aspect));
            }
        }
        Ok(values)
    }

    unsafe fn follow_draws(
        &self,
        stage: &mut Stage,
        draws: &[Place],
        role: Role,
        pending: &mut Vec<Pending>,
    ) -> Result {
        let (frame, mut bound) = (Rc::clone(&stage.frame), Bound::default());
        let Some(slot) = Slot::of(&frame, draws[0].entry, self.image, self.region) else { return Ok(()) };
        stage.seek(draws[0])?;
        for (place, count) in self.find(stage, draws, &slot, &mut bound)? {
            stage.seek(place)?;
            bound.move_before(&frame, place.entry)?;
            let bound = bound.edited(&frame, place)?;
            let before = self.read(stage, Some((place.entry, &slot)))?;
            let (probes, note) = match self.probe(stage, place, &slot, &bound, count) {
                Err(Error(failure)) if failure.kind == FailureKind::Unsupported => {
                    (None, Some(format!("its fragments are not known: {}", failure.message)))
                }
                probes => (
                    Some(probes?),
                    (count > MAX_FRAGMENTS)
                        .then(|| format!("only the first {MAX_FRAGMENTS} of its {count} fragments are listed")),
                ),
            };
            stage.seek(frame.after(place))?;
            let fragment = bound.graphics.shader(ShaderStage::Fragment).and_then(|shader| shader.try_reflect().ok());
            let draw = DrawTouch {
                graphics: frame.graphics(place.entry, &bound),
                colour: slot.colour.map(|colour| (colour, self.texels.clone())),
                early_tests: fragment.is_some_and(|known| known.early_tests),
                fragments: None,
            };
            let after = self.read(stage, Some((place.entry, &slot)))?;
            pending.push(Pending { place, role, before, after, draw: Some((draw, probes)), note });
        }
        Ok(())
    }
}

pub unsafe fn touches(stage: &mut Stage, last: Place, shown: &Shown, x: u32, y: u32) -> Result<Vec<Touch>> {
    let (frame, image) = (Rc::clone(&stage.frame), shown.resource.id.0);
    let Encoding::Texels(texels) = encoding(shown) else {
        return Err(refusals::no_pixel_history(&shown.format).into());
    };
    let area =
        vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width: 1, height: 1 } };
    let pixel = Pixel { image, region: Region { area, ..region(shown) }, texels, samples: stage.image(image)?.samples };
    let (mut candidates, mut pending) = (Vec::<(usize, Role)>::new(), Vec::new());
    frame.walk_uses(frame.first_entry..last.entry + 1, false, |entry, usage| {
        if pixel.is_reached_by(&usage) {
            candidates.pop_if(|earlier| earlier.0 == entry);
            candidates.push((entry, usage.role));
        }
    })?;
    let together = |one: &(usize, Role), next: &(usize, Role)| {
        one.1.is_attachment()
            && one.1 == next.1
            && frame.entries[one.0].scopes.pass == frame.entries[next.0].scopes.pass
    };
    for group in candidates.chunk_by(together) {
        let (places, role) = (stage.places(group.iter().map(|&(entry, _)| entry), last)?, group[0].1);
        if role.is_attachment() && !places.is_empty() {
            pixel.follow_draws(stage, &places, role, &mut pending)?;
            continue;
        }
        for place in places.into_iter().filter(|&place| frame.plan().at(frame.id(place)).is_some()) {
            // Leaving a pass resolves it early, so the value before a pass's resolve is read before the pass.
            let pass = frame.entries[place.entry].scopes.pass.filter(|_| role == Role::Resolve);
            stage.seek(pass.map_or(place, |(pass, _)| Place::of(frame.passes[pass as usize].begin)))?;
            let before = pixel.read(stage, None)?;
            stage.seek(frame.after(place))?;
            pending.push(Pending { place, role, before, after: pixel.read(stage, None)?, draw: None, note: None });
        }
    }
    stage.finish()?;
    let touch = |Pending { place, role, before, after, draw, note }| {
        let (before, after) = (stored(&before), stored(&after)?);
        let is_elsewhere =
            draw.as_ref().is_some_and(|(_, probes)| probes.as_ref().is_some_and(Probes::is_on_another_layer));
        let draw = draw.map(|(draw, probes)| DrawTouch { fragments: probes.as_ref().map(Probes::fragments), ..draw });
        let is_unchanged =
            before.is_some_and(|before| before.colour.map(f64::to_bits) == after.colour.map(f64::to_bits));
        (!is_elsewhere && (role != Role::Storage || !is_unchanged)).then(|| Touch {
            event: frame.id(place),
            role,
            before,
            after,
            draw,
            note,
        })
    };
    Ok(pending.into_iter().filter_map(touch).collect())
}
