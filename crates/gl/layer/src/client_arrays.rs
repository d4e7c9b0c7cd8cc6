//! Records the vertices that a draw reads from the program's memory.
//!
//! A pointer call says where an array is, but only a draw says how much of it counts. So each draw is preceded by the
//! span of each array that its indices reach. In a display list, a draw also brings the arrays that are in buffers,
//! because the list keeps what they held.

use crate::context::Context;
use crate::encode::readable;
use crate::session;
use framelens_gl_api::added::ClientArray;
use framelens_gl_api::{Command, Length, call, gl};
use framelens_gl_driver::Driver;
use framelens_gl_driver::arrays::{Array, GENERIC, Slot};
use framelens_gl_driver::pixels::type_bytes;
use framelens_gl_driver::pointers::{self, LOWEST_ADDRESS, MAX_POINTER_BYTES, Words};
use std::borrow::Cow;
use std::ops::Range;

#[derive(Default)]
pub struct ClientArrays {
    /// Those that have ever been given the program's memory.
    slots: Vec<Slot>,
    /// Inside `glBegin`, where no array can be set.
    primitive: Option<Primitive>,
}

struct Primitive {
    arrays: Vec<Array>,
    /// Where its arrays belong in the log.
    start: usize,
    elements: Option<Range<i64>>,
    restart: Option<u32>,
}

impl ClientArrays {
    /// Whether something may yet be put before the log's last calls.
    #[inline]
    pub fn holds_log(&self) -> bool {
        self.primitive.is_some()
    }
}

fn cover(all: Option<Range<i64>>, more: Range<i64>) -> Option<Range<i64>> {
    if more.is_empty() {
        all
    } else {
        Some(all.map_or(more.clone(), |all| all.start.min(more.start)..all.end.max(more.end)))
    }
}

/// From the program's memory, or from the bound buffer. Nothing where the driver cannot have read them either.
unsafe fn fetch<'a>(driver: &Driver, buffer: u32, place: u64, bytes: usize) -> Option<Cow<'a, [u8]>> {
    match buffer {
        _ if bytes > MAX_POINTER_BYTES => None,
        0 => readable(place, bytes).map(Cow::from),
        _ => driver.quietly(|| driver.read_buffer(buffer, place, bytes)).map(Cow::from),
    }
}

fn index_range<const BYTES: usize>(indices: &[u8], restart: Option<u32>) -> Option<Range<i64>> {
    let index = |bytes: &[u8; BYTES]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
    let used = indices.as_chunks().0.iter().map(index).filter(|&index| Some(index) != restart);
    let (least, most) = used.fold((u32::MAX, 0), |(least, most), index| (least.min(index), most.max(index)));
    (least <= most).then(|| least.into()..i64::from(most) + 1)
}

/// The vertices that a call draws. Programs misstate the range of `glDrawRangeElements`, so the indices decide.
unsafe fn vertices(driver: &Driver, call: Words) -> Option<Range<i64>> {
    let draws = call.count("drawcount");
    let of_draw = |name, index: usize| match (call.named(name)?, draws) {
        (word, None) => Some(word as i64),
        (0, _) => None,
        (list, _) if name == "indices" => Some((list as *const i64).add(index).read_unaligned()),
        (list, _) => Some((list as *const i32).add(index).read_unaligned().into()),
    };
    let one = |index| {
        let count = of_draw("count", index)?.max(0);
        let Some(indices) = of_draw("indices", index) else {
            return of_draw("first", index).map(|first| first..first + count);
        };
        let (kind, buffer, base) = (
            call.unsigned("type"),
            driver.unsigned(gl::ELEMENT_ARRAY_BUFFER_BINDING),
            of_draw("basevertex", index).unwrap_or(0),
        );
        let (indices, restart) =
            (fetch(driver, buffer, indices as u64, count as usize * type_bytes(kind))?, driver.restart_index(kind));
        let range = match type_bytes(kind) {
            1 => index_range::<1>(&indices, restart),
            2 => index_range::<2>(&indices, restart),
            _ => index_range::<4>(&indices, restart),
        };
        range.map(|range| range.start + base..range.end + base)
    };
    (0..draws.unwrap_or(1)).filter_map(one).fold(None, cover)
}

impl Context {
    pub unsafe fn see_pointer(&mut self, call: Words) {
        use Command::*;
        let driver = &self.driver;
        let is_address =
            call.words.last().is_some_and(|&pointer| pointer >= LOWEST_ADDRESS) && (driver.es || driver.compatibility);
        if !is_address
            || call.named("buffer").map_or_else(|| pointers::is_offset(driver, Length::Vertices), |buffer| buffer != 0)
        {
            return;
        }
        let slot = match call.command.original() {
            VertexAttribPointer | VertexAttribIPointer | VertexAttribLPointer => {
                Some((GENERIC, call.words[0] as u32)).filter(|slot| slot.1 < driver.unsigned(gl::MAX_VERTEX_ATTRIBS))
            }
            _ if !driver.compatibility => None,
            VertexPointer => Some((gl::VERTEX_ARRAY, 0)),
            NormalPointer => Some((gl::NORMAL_ARRAY, 0)),
            ColorPointer => Some((gl::COLOR_ARRAY, 0)),
            TexCoordPointer => {
                Some((gl::TEXTURE_COORD_ARRAY, driver.unsigned(gl::CLIENT_ACTIVE_TEXTURE) - gl::TEXTURE0))
            }
            _ => return self.arrays.slots = driver.array_slots(),
        };
        self.arrays.slots.extend(slot.filter(|slot| !self.arrays.slots.contains(slot)));
    }

    /// The enabled arrays whose contents a draw must bring.
    unsafe fn arrays_to_record(&self) -> Vec<Array> {
        let slots = match self.compiling {
            Some(_) => self.driver.array_slots().into(),
            None => Cow::from(&self.arrays.slots),
        };
        let enabled =
            slots.iter().filter(|&&slot| self.driver.is_array_enabled(slot)).map(|&slot| self.driver.array(slot));
        enabled.filter(|array| array.buffer == 0 || self.compiling.is_some()).collect()
    }

    #[inline]
    fn may_have_arrays(&self) -> bool {
        self.compiling.is_some() || !self.arrays.slots.is_empty() && self.keeps_calls()
    }

    #[inline]
    pub unsafe fn add_client_arrays(&mut self, call: Words) {
        let arrays = if self.may_have_arrays() { self.arrays_to_record() } else { Vec::new() };
        if arrays.is_empty() {
            return;
        }
        if call.named("indirect").is_some() {
            return session::unrecorded(self.session, "the client arrays of an indirect draw".into());
        }
        let first_instance = i64::from(call.unsigned("baseinstance"));
        let instances = call.count("instancecount").unwrap_or(1);
        if let Some(vertices) = vertices(&self.driver, call).filter(|_| instances > 0) {
            self.add_spans(arrays, |divisor| match divisor {
                0 => vertices.clone(),
                _ => first_instance..first_instance + instances.div_ceil(divisor as usize) as i64,
            });
        }
    }

    /// Arrays that overlap, as interleaved ones do, share their bytes.
    unsafe fn add_spans(&mut self, arrays: Vec<Array>, elements: impl Fn(u32) -> Range<i64>) {
        let span = |array: Array| {
            let (Range { start, end }, stride) = (elements(array.divisor), array.stride() as i64);
            let at = |element: i64| array.format.origin.checked_add(element.checked_mul(stride)?);
            Some((array, at(start)?..at(end - 1)?.checked_add(array.element_bytes() as i64)?))
        };
        let mut spans: Vec<_> = arrays.into_iter().filter_map(span).collect();
        spans.sort_by_key(|(array, span)| (array.buffer, span.start));
        let (mut described, mut data, mut rest) = (Vec::new(), Vec::new(), spans.as_slice());
        while let Some((first, span)) = rest.first() {
            let (mut end, together);
            end = span.end;
            let overlaps = |(array, span): &&(Array, Range<i64>)| {
                (array.buffer == first.buffer && span.start <= end).then(|| end = end.max(span.end)).is_some()
            };
            (together, rest) = rest.split_at(rest.iter().take_while(overlaps).count().max(1));
            // An array that no shader reads may point anywhere.
            if let Some(bytes) = fetch(&self.driver, first.buffer, span.start as u64, (end - span.start) as usize) {
                data.resize(data.len().next_multiple_of(8) + span.start as usize % 8, 0);
                for (array, _) in together {
                    ClientArray { origin: array.format.origin - span.start + data.len() as i64, ..array.format }
                        .append_to(&mut described);
                }
                data.extend_from_slice(&bytes);
            }
        }
        self.add(&call!(AddedClientArrays(self.compiling.is_some(), described.as_slice(), data.as_slice())));
    }

    #[inline]
    pub unsafe fn begin_primitive(&mut self) {
        let arrays = if self.may_have_arrays() { self.arrays_to_record() } else { Vec::new() };
        self.arrays.primitive = (!arrays.is_empty()).then(|| Primitive {
            arrays,
            start: self.log.len(),
            elements: None,
            restart: self.driver.restart_index(gl::UNSIGNED_INT),
        });
    }

    pub unsafe fn see_element(&mut self, index: i32) {
        let element = index.into()..i64::from(index) + 1;
        if let Some(primitive) = &mut self.arrays.primitive {
            // The index that restarts a primitive reads nothing.
            if Some(index as u32) != primitive.restart {
                primitive.elements = cover(primitive.elements.take(), element);
            }
        } else if !self.in_primitive && self.may_have_arrays() {
            self.add_spans(self.arrays_to_record(), |_| element.clone());
        }
    }

    #[inline]
    pub unsafe fn end_primitive(&mut self) {
        self.in_primitive = false;
        if let Some(Primitive { arrays, start, elements: Some(elements), .. }) = self.arrays.primitive.take() {
            let inside = self.log.len().saturating_sub(start);
            self.add_spans(arrays, |_| elements.clone());
            let held = start.min(self.log.len());
            self.log[held..].rotate_left(inside);
        }
    }
}
