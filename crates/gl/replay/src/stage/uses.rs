//! What an event reads and writes.

use super::{Binding, Data, Held, Part, Stage, Values};
use crate::Result;
use crate::frame::{DrawCall, Indirect, texture_target, window_key};
use framelens_gl_api::{Call, Command, Effect, Kind, Length, Value, gl};
use framelens_gl_driver::{Driver, buffer_binding, texture_binding};
use framelens_gl_state::Key;
use framelens_query::{EventKind, Role};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Usage {
    /// Of anything but an image, only the key counts.
    pub part: Part,
    pub role: Role,
    pub writes: bool,
    /// The draw buffer, for colour.
    pub slot: Option<u32>,
}

#[derive(Default)]
struct Uses(Vec<Usage>);

impl Uses {
    fn parts(&mut self, parts: impl IntoIterator<Item = Part>, role: Role, writes: bool) {
        self.0.extend(parts.into_iter().map(|part| Usage { part, role, writes, slot: None }));
    }

    fn keys(&mut self, keys: impl IntoIterator<Item = Key>, role: Role, writes: bool) {
        self.parts(keys.into_iter().map(Part::first_of), role, writes);
    }

    fn bindings(&mut self, bindings: Vec<Binding>) {
        for Binding { role, writes, held, .. } in bindings {
            match held {
                Held::Nothing => {}
                Held::Texture { part, sampler, .. } => {
                    self.parts([part], role, writes);
                    self.keys(sampler, Role::Bound, false);
                }
                Held::Image(part, _) => self.parts([part], role, writes),
                Held::Buffer { key, .. } => self.keys([key], role, writes),
            }
        }
    }
}

/// Which of colour, depth and stencil some bits of a clear or a blit select.
fn of_mask(mask: u32) -> [bool; 3] {
    [gl::COLOR_BUFFER_BIT, gl::DEPTH_BUFFER_BIT, gl::STENCIL_BUFFER_BIT].map(|bit| mask & bit != 0)
}

/// The same for a pixel format, or for the name of a buffer.
fn of_format(format: u32) -> [bool; 3] {
    match format {
        gl::DEPTH | gl::DEPTH_COMPONENT => [false, true, false],
        gl::STENCIL | gl::STENCIL_INDEX => [false, false, true],
        gl::DEPTH_STENCIL => [false, true, true],
        _ => [true, false, false],
    }
}

fn chosen(sources: [Option<Part>; 3], wanted: [bool; 3]) -> impl Iterator<Item = Part> {
    sources.into_iter().zip(wanted).filter_map(|(part, is_wanted)| part.filter(|_| is_wanted))
}

impl Stage {
    pub unsafe fn bound_buffer(&self, driver: &Driver, target: u32) -> Option<Key> {
        self.key_of(Kind::Buffer, driver.unsigned(buffer_binding(target)?))
    }

    /// Of an event that the stage is next to. What it writes comes first.
    pub unsafe fn uses(&mut self, entry: usize) -> Result<Vec<Usage>> {
        let (frame, mut uses) = (Rc::clone(&self.frame), Uses::default());
        let (call, kind) = (frame.acting_call(entry), frame.entries[entry].kind);
        match (kind, call.command.effect()) {
            (EventKind::Present, _) => uses.keys(frame.entries[entry].target, Role::Present, false),
            (EventKind::Draw | EventKind::Dispatch, _) => self.work_uses(entry, &call, &mut uses)?,
            (_, Effect::Clear | Effect::Copy | Effect::Read) => self.transfer_uses(&call, kind, &mut uses)?,
            _ => {}
        }
        uses.0.sort_by_key(|usage| !usage.writes);
        Ok(uses.0)
    }

    unsafe fn target_uses(
        &mut self,
        framebuffer: Option<u32>,
        wanted: [bool; 3],
        only: Option<u32>,
        role: Role,
        uses: &mut Uses,
    ) -> Result {
        let attached = self.attachments_of(framebuffer)?;
        for (part, slot) in
            attached.colours.into_iter().zip(0..).filter(|&(_, slot)| wanted[0] && only.is_none_or(|only| only == slot))
        {
            uses.0.extend(part.map(|part| Usage { part, role, writes: true, slot: Some(slot) }));
        }
        let others =
            [None, attached.depth, attached.stencil.filter(|&stencil| !wanted[1] || attached.depth != Some(stencil))];
        uses.parts(chosen(others, wanted), if role == Role::ColourTarget { Role::DepthTarget } else { role }, true);
        Ok(())
    }

    unsafe fn work_uses(&mut self, entry: usize, call: &Call, uses: &mut Uses) -> Result {
        let (driver, programs) = (&*self.driver()?, self.programs_at(entry)?);
        let is_draw = self.frame.entries[entry].kind == EventKind::Draw;
        if is_draw {
            self.target_uses(None, [true; 3], None, Role::ColourTarget, uses)?;
            let tests_stencil = driver.is_on(gl::STENCIL_TEST);
            let masks = [gl::STENCIL_WRITEMASK, gl::STENCIL_BACK_WRITEMASK].map(|pname| driver.integer(pname));
            let writes = driver.is_on(gl::DEPTH_TEST) && driver.integer(gl::DEPTH_WRITEMASK) != 0
                || tests_stencil && masks != [0; 2];
            uses.0.iter_mut().filter(|usage| usage.role == Role::DepthTarget).for_each(|usage| usage.writes = writes);
            uses.bindings(self.fixed_textures(&programs)?);
            uses.keys(self.feedback_buffers()?.into_iter().map(|(key, ..)| key), Role::Feedback, true);
            uses.keys(
                self.key_of(Kind::Framebuffer, driver.unsigned(gl::DRAW_FRAMEBUFFER_BINDING)),
                Role::Bound,
                false,
            );
        }
        if let Some(own) = DrawCall::of(call) {
            let buffer = |source: super::Source| if let Data::Buffer(key, _) = source.data { Some(key) } else { None };
            uses.keys(self.vertex_sources(entry, &programs)?.into_iter().filter_map(buffer), Role::Vertices, false);
            uses.keys(
                self.index_buffer()?.filter(|_| own.index_type.is_some() && own.own_indices(0).is_empty()),
                Role::Indices,
                false,
            );
            uses.keys(self.key_of(Kind::VertexArray, driver.unsigned(gl::VERTEX_ARRAY_BINDING)), Role::Bound, false);
        }
        if let Some(Indirect { records: Value::Word(_), count_at, .. }) = Indirect::of(call) {
            let targets = [if is_draw { gl::DRAW_INDIRECT_BUFFER } else { gl::DISPATCH_INDIRECT_BUFFER }].into_iter();
            let buffers = targets
                .chain(count_at.map(|_| gl::PARAMETER_BUFFER))
                .filter_map(|target| self.bound_buffer(driver, target));
            uses.keys(buffers, Role::Indirect, false);
        }
        self.pixel_buffer_uses(driver, call, uses);
        for program in &programs {
            uses.bindings(self.bindings(program)?);
            uses.keys([program.key], Role::Bound, false);
        }
        Ok(())
    }

    unsafe fn pixel_buffer_uses(&self, driver: &Driver, call: &Call, uses: &mut Uses) {
        for (parameter, value) in call.command.definition().parameters.iter().zip(&call.values) {
            let target = match (parameter.length, value) {
                (Some(Length::Image | Length::Compressed), Value::Word(_)) => gl::PIXEL_UNPACK_BUFFER,
                (Some(Length::Packed), Value::Word(_)) => gl::PIXEL_PACK_BUFFER,
                (Some(Length::QueryResult), Value::Word(_)) => gl::QUERY_BUFFER,
                _ => continue,
            };
            uses.keys(self.bound_buffer(driver, target), Role::Copy, parameter.output);
        }
    }

    /// The texture that a call names, or finds bound.
    unsafe fn texture_in(&self, driver: &Driver, call: &Call) -> Option<Part> {
        let (target, face) = texture_target(call.named("target").unwrap_or(0));
        let bound = || self.texture_of(target, driver.unsigned(texture_binding(target)?));
        let key = match (call.named("texture"), call.named::<u32>("texunit")) {
            (Some(0), _) => self.texture_of(target, 0),
            (Some(name), _) => Some(self.executor.key(Kind::Texture, name)),
            (_, Some(unit)) => driver.in_unit(unit.wrapping_sub(gl::TEXTURE0), bound),
            _ => bound(),
        }?;
        let mip = call.named("level").or(call.named("lod"));
        let layer = match call.named::<u32>("depth") {
            Some(2..) => None,
            _ => call.named("zoffset").or((target == gl::TEXTURE_CUBE_MAP && mip.is_some()).then_some(face)),
        };
        Some(Part { key, mip: mip.unwrap_or(0), layer, has_mips: mip.is_none() })
    }

    unsafe fn transfer_uses(&mut self, call: &Call, kind: EventKind, uses: &mut Uses) -> Result {
        use Command::*;
        let (driver, original) = (&*self.driver()?, call.command.original());
        let role = match kind {
            EventKind::Clear => Role::Clear,
            EventKind::Resolve => Role::Resolve,
            _ => Role::Copy,
        };
        let buffer = |stage: &Stage, name, target| match call.named::<u32>(name) {
            Some(name) => Some(stage.executor.key(Kind::Buffer, name)),
            None => stage.bound_buffer(driver, call.named(target)?),
        };
        match original {
            Clear => self.target_uses(None, of_mask(call.get(0)), None, role, uses)?,
            Accum => self.target_uses(None, [call.get::<u32>(0) == gl::RETURN, false, false], None, role, uses)?,
            CopyPixels => {
                self.target_uses(None, of_format(call.get(4)), None, role, uses)?;
                uses.parts(chosen(self.sources(driver, None), of_format(call.get(4))), role, false);
            }
            BlitFramebuffer | BlitNamedFramebuffer => {
                let wanted = of_mask(call.named("mask").unwrap_or(0));
                self.target_uses(call.named("drawFramebuffer"), wanted, None, role, uses)?;
                uses.parts(chosen(self.sources(driver, call.named("readFramebuffer")), wanted), role, false);
            }
            ReadPixels | ReadnPixels => {
                uses.parts(chosen(self.sources(driver, None), of_format(call.get(4))), role, false)
            }
            CopyImageSubData | CopyImageSubDataNV => {
                for (at, writes) in [(6, true), (0, false)] {
                    let layer = (call.get::<u32>(14) <= 1).then(|| call.get(at + 5));
                    let key = call.kind(at).map(|kind| self.executor.key(kind, call.get(at)));
                    uses.parts(
                        key.map(|key| Part { key, mip: call.get(at + 2), layer, has_mips: false }),
                        role,
                        writes,
                    );
                }
            }
            _ if call.named::<u32>("drawbuffer").is_some() => {
                let wanted = of_format(call.named("buffer").unwrap_or(0));
                self.target_uses(call.named("framebuffer"), wanted, call.named("drawbuffer"), role, uses)?
            }
            _ if call.named::<u64>("readOffset").is_some() => {
                uses.keys(buffer(self, "writeBuffer", "writeTarget"), role, true);
                uses.keys(buffer(self, "readBuffer", "readTarget"), role, false);
            }
            _ => {
                let (name, writes) = (&original.definition().name, call.command.effect() != Effect::Read);
                if name.contains("Buffer") {
                    uses.keys(buffer(self, "buffer", "target"), role, writes);
                } else if let Some(part) = self.texture_in(driver, call) {
                    uses.parts([part], role, writes);
                    uses.parts(name.contains("Mipmap").then_some(part), role, false);
                    if name.starts_with("glCopy") {
                        let is_depth = self
                            .describe_image(part.key)?
                            .is_some_and(|(shape, _)| shape.aspects[0] != framelens_query::Aspect::Colour);
                        uses.parts(chosen(self.sources(driver, None), [!is_depth, is_depth, false]), role, false);
                    }
                }
            }
        }
        self.pixel_buffer_uses(driver, call, uses);
        Ok(())
    }

    /// The images of the window, which no object stands for.
    pub fn window_keys(&self) -> impl Iterator<Item = Key> {
        self.frame.drawables.keys().flat_map(|&id| [true, false].map(|is_colour| window_key(id, is_colour)))
    }
}
