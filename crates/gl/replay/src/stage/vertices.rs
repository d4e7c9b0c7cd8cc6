//! Where each of a draw's vertex attributes comes from.

use super::{Program, Stage, Values};
use crate::Result;
use crate::frame::immediate::{POSITION, rectangle, slot_of};
use framelens_gl_api::added::ClientArray;
use framelens_gl_api::{Command, Kind, bytes_of, enum_name, gl};
use framelens_gl_driver::arrays::{Array, GENERIC, Slot};
use framelens_gl_driver::{Driver, texel_format};
use framelens_gl_state::Key;
use framelens_layout::{Scalar, Type};
use framelens_query::Stage as ShaderStage;
use framelens_texel::Numeric;
use std::rc::Rc;

pub type Currents = Vec<(Slot, [f32; 4])>;

pub struct Source {
    pub slot: Slot,
    /// That of a fixed array is the generic one that it is known to alias.
    pub location: u32,
    /// Absent if the shader does not read it.
    pub name: Option<String>,
    pub format: String,
    pub ty: Type,
    /// Its numbers are integers with sixteen bits of fraction.
    pub is_fixed_point: bool,
    pub binding: u32,
    /// Within an element of its binding.
    pub offset: u32,
    pub stride: u32,
    pub divisor: u32,
    pub data: Data,
}

pub enum Data {
    /// With the binding's offset.
    Buffer(Key, u64),
    /// With where vertex zero would be in the draw's own bytes.
    Client(i64),
    /// The context's current value.
    Constant(Vec<u8>),
    /// Calls between `glBegin` and `glEnd`.
    Calls,
    Nothing,
}

/// The name, the location, the state that holds the current value, and the size of that.
fn fixed((array, unit): Slot) -> Option<(String, u32, u32, u32)> {
    Some(match array {
        gl::VERTEX_ARRAY => ("gl_Vertex".into(), 0, 0, 4),
        gl::NORMAL_ARRAY => ("gl_Normal".into(), 2, gl::CURRENT_NORMAL, 3),
        gl::COLOR_ARRAY => ("gl_Color".into(), 3, gl::CURRENT_COLOR, 4),
        gl::SECONDARY_COLOR_ARRAY => ("gl_SecondaryColor".into(), 4, gl::CURRENT_SECONDARY_COLOR, 3),
        gl::FOG_COORD_ARRAY => ("gl_FogCoord".into(), 5, gl::CURRENT_FOG_COORD, 1),
        gl::TEXTURE_COORD_ARRAY => {
            (format!("gl_MultiTexCoord{unit}"), unit.saturating_add(8), gl::CURRENT_TEXTURE_COORDS, 4)
        }
        _ => return None,
    })
}

unsafe fn current(driver: &Driver, slot @ (array, index): Slot) -> [f32; 4] {
    match fixed(slot) {
        Some((.., 0, _)) => [0.0, 0.0, 0.0, 1.0],
        Some((.., pname, _)) if array == gl::TEXTURE_COORD_ARRAY => driver.in_unit(index, || driver.floats(pname)),
        Some((.., pname, _)) => driver.floats(pname),
        None => Driver::ask_floats(|out| driver.GetVertexAttribfv(index, gl::CURRENT_VERTEX_ATTRIB, out)),
    }
}

fn array_type(array: &ClientArray) -> (String, Type) {
    let is_bgra = array.size as u32 == gl::BGRA;
    let count = if is_bgra { 4 } else { array.size.clamp(1, 4) as usize };
    let normalises = is_bgra
        || array.array == GENERIC && array.reading == ClientArray::NORMALISED
        || matches!(array.array, gl::NORMAL_ARRAY | gl::COLOR_ARRAY | gl::SECONDARY_COLOR_ARRAY);
    let numeric = match (array.kind, normalises) {
        (gl::FLOAT | gl::HALF_FLOAT | gl::HALF_FLOAT_OES | gl::DOUBLE | gl::FIXED, _) => Numeric::Float,
        (gl::UNSIGNED_INT_10F_11F_11F_REV, _) => Numeric::Ufloat,
        (gl::BYTE | gl::SHORT | gl::INT | gl::INT_2_10_10_10_REV, true) => Numeric::Snorm,
        (gl::BYTE | gl::SHORT | gl::INT | gl::INT_2_10_10_10_REV, false) => Numeric::Sint,
        (_, true) => Numeric::Unorm,
        (_, false) => Numeric::Uint,
    };
    let size = if is_bgra { "GL_BGRA".into() } else { count.to_string() };
    let ending = if matches!(numeric, Numeric::Snorm | Numeric::Unorm) { ", normalised" } else { "" };
    let name = format!("{size} x {}{ending}", enum_name("VertexAttribType", array.kind));
    let channels = if is_bgra { "bgra" } else { &"rgba"[..count] };
    (name.clone(), Type::Texel(texel_format(name, channels, array.kind, numeric)))
}

impl Source {
    fn unplaced(slot: Slot, name: Option<String>, (format, ty): (String, Type), data: Data) -> Source {
        let location = fixed(slot).map_or(slot.1, |(_, location, ..)| location);
        Source {
            slot,
            location,
            name,
            format,
            ty,
            is_fixed_point: false,
            binding: location,
            offset: 0,
            stride: 0,
            divisor: 0,
            data,
        }
    }
}

fn floats(count: u32) -> (String, Type) {
    (format!("{count} x GL_FLOAT"), Type::Vector(Scalar::Float { bits: 32 }, count))
}

impl Stage {
    /// The slots that the calls of an immediate draw set, the position first.
    fn set_slots(&self, entry: usize) -> Option<Vec<Slot>> {
        let (step, last) = (self.frame.step(entry)?, self.frame.acting_call(entry));
        (last.command == Command::End || rectangle(&last).is_some()).then_some(())?;
        let mut slots = vec![POSITION];
        for slot in self.frame.calls(step.calls).filter_map(|call| slot_of(&call)).filter(|slot| slot.1 < 64) {
            slots.extend((!slots.contains(&slot)).then_some(slot));
        }
        Some(slots)
    }

    pub(super) unsafe fn note_inherited(&mut self, position: usize) -> Result {
        let step = self.frame.steps[position];
        if let Some(slots) = self.set_slots(step.entry as usize) {
            let driver = self.executor.make_current(step.context)?;
            self.inherited = Some((position, slots.into_iter().map(|slot| (slot, current(&driver, slot))).collect()));
        }
        Ok(())
    }

    /// What the attributes that an immediate draw sets were before it. It may move the stage to just before the draw.
    pub unsafe fn inherited(&mut self, entry: usize) -> Result<Currents> {
        let position = self.frame.before(entry);
        if self.inherited.as_ref().is_none_or(|(known, _)| *known != position) {
            self.seek(position).and_then(|()| self.note_inherited(position))?;
        }
        Ok(self.inherited.as_ref().map(|(_, values)| values.clone()).unwrap_or_default())
    }

    /// For an event that the stage is next to, by location.
    pub unsafe fn vertex_sources(&mut self, entry: usize, programs: &[Program]) -> Result<Vec<Source>> {
        let (driver, frame, set) = (&*self.driver()?, Rc::clone(&self.frame), self.set_slots(entry));
        let shader = programs.iter().find(|program| program.stage == ShaderStage::Vertex);
        let inputs =
            shader.filter(|program| program.key.kind == Kind::Program).map(|program| &program.reflection.inputs);
        let given = frame.step(entry).and_then(|step| frame.calls(step.arrays).next());
        let is_isolated = given.as_ref().is_some_and(|call| call.get::<u8>(0) != 0);
        let given: Vec<_> = given.iter().flat_map(|call| ClientArray::all_in(call.bytes(1))).collect();
        let mut sources = Vec::new();
        for slot in driver.array_slots().into_iter().filter(|&slot| slot.0 == GENERIC || fixed(slot).is_some()) {
            let built_in = fixed(slot);
            // Generic attribute 0 and the fixed position are one.
            let is_it = |input: &&super::reflection::Input| match &built_in {
                Some((name, ..)) => {
                    input.name == *name || slot == POSITION && input.location == Some(0) && set.is_some()
                }
                None => input.location == Some(slot.1) && (slot.1 != 0 || set.is_none()),
            };
            let input = inputs.and_then(|inputs| inputs.iter().find(is_it));
            let name = match inputs {
                Some(_) => input.map(|input| input.name.clone()),
                None if built_in.is_some() => built_in.as_ref().map(|(name, ..)| name.clone()),
                None => (shader.is_some() || slot.1 == 0).then(|| format!("attribute{}", slot.1)),
            };
            let own = given.iter().find(|array| (array.array, array.index) == slot);
            let count = built_in.as_ref().map_or(4, |(.., count)| *count);
            if set.as_ref().is_some_and(|set| set.contains(&slot)) {
                sources.push(Source::unplaced(slot, name, floats(count), Data::Calls));
            } else if set.is_none() && (own.is_some() || !is_isolated && driver.is_array_enabled(slot)) {
                sources.push(self.array_source(driver, slot, name, own));
            } else if input.is_some() || shader.is_none() && matches!(slot.0, gl::COLOR_ARRAY | gl::NORMAL_ARRAY) {
                let ty = input.map_or(floats(count).1, |input| input.ty.clone());
                let mut words = current(driver, slot).map(f32::to_bits);
                let described = match ty {
                    Type::Scalar(scalar) | Type::Vector(scalar, _) if !matches!(scalar, Scalar::Float { .. }) => {
                        driver.GetVertexAttribIuiv(slot.1, gl::CURRENT_VERTEX_ATTRIB, words.as_mut_ptr());
                        (format!("{} x GL_INT", ty.size() / 4), ty)
                    }
                    Type::Vector(_, count) => floats(count),
                    _ => floats(1),
                };
                let is_read = slot.0 != gl::NORMAL_ARRAY || shader.is_some() || driver.is_on(gl::LIGHTING);
                sources.extend(
                    is_read.then(|| Source::unplaced(slot, name, described, Data::Constant(bytes_of(&words).into()))),
                );
            }
        }
        sources.sort_by_key(|source| source.location);
        Ok(sources)
    }

    unsafe fn array_source(
        &self,
        driver: &Driver,
        slot: Slot,
        name: Option<String>,
        given: Option<&ClientArray>,
    ) -> Source {
        let mut array = driver.array(slot);
        if let Some(&format) = given {
            array = Array { format, buffer: 0, ..array };
        }
        let data = match self.key_of(Kind::Buffer, array.buffer) {
            Some(key) => Data::Buffer(key, array.format.origin as u64),
            None => given.map_or(Data::Nothing, |given| Data::Client(given.origin)),
        };
        let (is_fixed_point, stride) = (array.format.kind == gl::FIXED, array.stride() as u32);
        let mut source = Source {
            is_fixed_point,
            stride,
            divisor: array.divisor,
            ..Source::unplaced(slot, name, array_type(&array.format), data)
        };
        if let Data::Buffer(_, start) = &mut source.data
            && slot.0 == GENERIC
            && driver.has(43, 31, &["ARB_vertex_attrib_binding"])
        {
            let ask = |pname| Driver::ask(|out| driver.GetVertexAttribiv(slot.1, pname, out)) as u32;
            (source.binding, source.offset) = (ask(gl::VERTEX_ATTRIB_BINDING), ask(gl::VERTEX_ATTRIB_RELATIVE_OFFSET));
            [source.stride, source.divisor] = [gl::VERTEX_BINDING_STRIDE, gl::VERTEX_BINDING_DIVISOR]
                .map(|pname| driver.indexed(pname, source.binding));
            driver.GetInteger64i_v(gl::VERTEX_BINDING_OFFSET, source.binding, std::ptr::from_mut(start).cast());
        }
        source
    }

    pub unsafe fn index_buffer(&mut self) -> Result<Option<Key>> {
        let real = self.driver()?.unsigned(gl::ELEMENT_ARRAY_BUFFER_BINDING);
        Ok(self.key_of(Kind::Buffer, real))
    }
}
