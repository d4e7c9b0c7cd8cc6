//! What touched a pixel.
//!
//! The frame is run once, forwards. Each draw to the image is first made on a canvas with no tests, which counts the
//! fragments that it has at the pixel. If it has some they are listed, and the pixel is read before and after the real
//! draw. Any other event that writes the image is only read around.
//!
//! Which test rejected a fragment follows from these numbers, and is worked out alike for every API.

use super::Subject;
use super::fragments::{self, Spot};
use super::paint::Painter;
use crate::Result;
use crate::scratch::integers;
use crate::stage::{Part, Stage};
use framelens_gl_api::{Call, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Key;
use framelens_inspect::limits::MAX_FRAGMENTS;
use framelens_inspect::{Coat, DrawTouch, Stored, Touch, refusals};
use framelens_query::{Aspect, EventKind, FailureKind, Named, ResourceId, Role, Shown, Stage as ShaderStage};
use framelens_texel::{Encoding, Numeric, TexelFormat};
use std::rc::Rc;

/// All of the plane if the test is off.
pub(super) unsafe fn scissor(driver: &Driver) -> [i64; 4] {
    let is_on = driver.IsEnabled(gl::SCISSOR_TEST) != 0;
    if is_on { integers(driver, gl::SCISSOR_BOX) } else { [0, 0, i32::MAX, i32::MAX] }.map(i64::from)
}

/// It counts as the API does, from the first row that is stored.
struct Pixel<'a> {
    part: &'a Shown,
    x: u32,
    y: u32,
}

/// The images that a draw's depth and stencil tests use.
type Tested = [Option<Part>; 2];

impl Pixel<'_> {
    fn is_in(&self, [x, y, width, height]: [i64; 4]) -> bool {
        (x..x + width).contains(&self.x.into()) && (y..y + height).contains(&self.y.into())
    }

    /// Nothing if the image has no such pixel now.
    unsafe fn texel(&self, stage: &mut Stage, part: Part, aspect: Aspect) -> Result<Option<([f64; 4], TexelFormat)>> {
        let Some((shape, levels)) = stage.describe_image(part.key)? else { return Ok(None) };
        let (layer, level) = (part.layer.unwrap_or(self.part.layer), levels.get(part.mip as usize));
        let level = level.filter(|it| {
            self.x < it.width && self.y < it.height && layer < it.layers && shape.aspects.contains(&aspect)
        });
        let Some(level) = level else { return Ok(None) };
        let row = if stage.frame.is_bottom_up(part.key) { level.height - 1 - self.y } else { self.y };
        let resource = Named { id: ResourceId(part.key.id()), ..self.part.resource.clone() };
        let sample = self.part.sample.filter(|_| shape.samples > 1);
        let shown = Shown { resource, shape, mip: part.mip, layer, sample, aspect, ..self.part.clone() };
        let surface = stage.read(&shown, Some([self.x, row, 1, 1]))?;
        let Encoding::Texels(texels) = surface.encoding else {
            return Err(refusals::no_pixel_history(&shown.format));
        };
        Ok(Some((texels.values(&surface.bytes), texels)))
    }

    fn own_part(&self) -> Option<Part> {
        Some(Part {
            key: Key::of_id(self.part.resource.id.0)?,
            mip: self.part.mip,
            layer: Some(self.part.layer),
            has_mips: false,
        })
    }

    unsafe fn read(&self, stage: &mut Stage, [depth, stencil]: Tested) -> Result<Option<(Stored, TexelFormat)>> {
        let mut read = |part: Option<Part>, aspect| part.map_or(Ok(None), |part| self.texel(stage, part, aspect));
        let depth = read(depth, Aspect::Depth)?.map(|(values, _)| values[0]);
        let stencil = read(stencil, Aspect::Stencil)?.map(|(values, _)| values[0] as u8);
        Ok(read(self.own_part(), self.part.aspect)?.map(|(colour, texels)| (Stored { colour, depth, stencil }, texels)))
    }

    unsafe fn draw(&self, subject: &mut Subject, role: Role) -> Result<Option<Touch>> {
        let Some((usage, layer)) = subject.usage_of(self.part)? else { return Ok(None) };
        let (entry, may_store, driver) = (subject.entry, subject.may_store()?, Rc::clone(&subject.bound.driver));
        let attached = subject.stage.attachments()?;
        let (tested, [x, y]) = ([attached.depth, attached.stencil], [self.x, self.y].map(|at| at as i32));
        let mut painter = Painter::new(subject, [x, y, 1, 1], layer, self.part.sample)?;
        let painted = painter.paint(subject, Coat::COUNTED);
        let count = painter.finish()[0];
        may_store.then(|| subject.stage.spoil());
        // A driver may store a window upside down, and then settle ties at edges the other way than on the canvas.
        if painted.map(|()| count)? == 0 && driver.unsigned(gl::DRAW_FRAMEBUFFER_BINDING) != 0 {
            return Ok(None);
        }
        let subject = &mut Subject::at(subject.stage, entry)?;
        if count == 0 {
            let note = "its fragments are not listed: the driver covers this pixel only when it draws to the window";
            return Ok(self.other(subject, role)?.map(|touch| Touch { note: Some(note.into()), ..touch }));
        }
        let Some((before, mut texels)) = self.read(subject.stage, tested)? else { return Ok(None) };
        let graphics = {
            let mut scratch = subject.scratch();
            crate::edit::shrink_scissors(&mut scratch, subject.treatment);
            subject.stage.graphics(entry)?
        };
        let colour = usage.slot.map(|slot| (slot, texels.numeric()));
        let listed = fragments::list(subject, Spot { x, y, layer, sample: self.part.sample, colour }, count);
        let early_tests = subject.units(ShaderStage::Fragment).iter().flatten().any(|unit| unit.has_early_tests());
        if driver.has(30, 0, &["EXT_sRGB_write_control"]) && driver.IsEnabled(gl::FRAMEBUFFER_SRGB) == 0 {
            texels
                .components
                .iter_mut()
                .filter(|it| it.numeric == Numeric::Srgb)
                .for_each(|it| it.numeric = Numeric::Unorm);
        }
        may_store.then(|| subject.stage.spoil());
        let (fragments, note) = match listed {
            Err(failure) if failure.kind == FailureKind::Unsupported => (None, Some(failure.message)),
            listed => (
                Some(listed?),
                (count > MAX_FRAGMENTS).then(|| format!("only the first {MAX_FRAGMENTS} of its fragments are listed")),
            ),
        };
        subject.stage.seek_after(entry)?;
        let draw = Some(DrawTouch {
            graphics,
            colour: usage.slot.map(|slot| (slot as usize, texels)),
            early_tests,
            fragments,
        });
        let (event, after) = (subject.stage.frame.id(entry), self.read(subject.stage, tested)?);
        Ok(after.map(|(after, _)| Touch { event, role, before: Some(before), after, draw, note }))
    }

    /// Whether a call that is no draw is known to write the pixel.
    fn is_reached_by(&self, call: &Call, scissor: [i64; 4]) -> bool {
        let numbers = |names: [&str; 4]| {
            names.iter().map(|name| call.named::<i32>(name).map(i64::from)).collect::<Option<Vec<_>>>()
        };
        let name = call.command.name();
        let is_inside = match (
            numbers(["dstX0", "dstY0", "dstX1", "dstY1"]).as_deref(),
            numbers(["xoffset", "yoffset", "width", "height"]).as_deref(),
        ) {
            (Some(&[x0, y0, x1, y1]), _) => self.is_in([x0.min(x1), y0.min(y1), (x1 - x0).abs(), (y1 - y0).abs()]),
            (_, Some(&[x, y, width, height])) => self.is_in([x, y, width, height]),
            _ => name.contains("Clear"),
        };
        is_inside && (name.contains("Tex") || self.is_in(scissor))
    }

    unsafe fn other(&self, subject: &mut Subject, role: Role) -> Result<Option<Touch>> {
        let (frame, entry, tested) = (Rc::clone(&subject.stage.frame), subject.entry, [self.own_part(); 2]);
        let is_reached = self.is_reached_by(&frame.acting_call(entry), scissor(&subject.bound.driver))
            && subject.usage_of(self.part)?.is_some();
        let before = self.read(subject.stage, tested)?.map(|(before, _)| before);
        subject.stage.seek_after(entry)?;
        let Some((after, _)) = self.read(subject.stage, tested)? else { return Ok(None) };
        let has_changed = before.is_none_or(|before| before.colour.map(f64::to_bits) != after.colour.map(f64::to_bits));
        Ok((has_changed || is_reached).then_some(Touch {
            event: frame.id(entry),
            role,
            before,
            after,
            draw: None,
            note: None,
        }))
    }
}

pub unsafe fn touches(stage: &mut Stage, last: usize, part: &Shown, x: u32, y: u32) -> Result<Vec<Touch>> {
    let (frame, mut uses, mut touches) = (Rc::clone(&stage.frame), stage.survey()?.uses.clone(), Vec::new());
    let is_flipped = Key::of_id(part.resource.id.0).is_some_and(|key| frame.is_bottom_up(key));
    let pixel = Pixel { part, x, y: if is_flipped { part.height - 1 - y } else { y } };
    uses.retain(|&(entry, key, role, writes)| {
        entry as usize <= last && key.id() == part.resource.id.0 && (writes || role.is_attachment())
    });
    uses.dedup_by_key(|one| one.0);
    for (entry, _, role, _) in uses {
        let Some(subject) = &mut Subject::reach(stage, entry as usize)? else { continue };
        let is_draw = role.is_attachment() && frame.entries[entry as usize].kind == EventKind::Draw;
        touches.extend(if is_draw { pixel.draw(subject, role) } else { pixel.other(subject, role) }?);
    }
    Ok(touches)
}
