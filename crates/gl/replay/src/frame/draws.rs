//! The numbers of the calls that draw from arrays.

use framelens_gl_api::{Call, Command, Value, Word};
use framelens_gl_driver::pixels::type_bytes;
use framelens_query::Draw;

/// A call that draws from vertex arrays.
#[derive(Clone, Copy)]
pub struct DrawCall<'a> {
    pub call: &'a Call<'a>,
    pub mode: u32,
    /// As in `GL_UNSIGNED_SHORT`.
    pub index_type: Option<u32>,
}

/// Where a call finds its numbers.
#[derive(Clone, Copy)]
pub struct Indirect<'a> {
    /// An offset into the bound buffer, or the records themselves.
    pub records: Value<'a>,
    pub stride: u64,
    pub fields: &'static [&'static str],
    /// The offset of the count of draws in the parameter buffer.
    pub count_at: Option<u64>,
}

fn place(call: &Call, parameter: &str) -> Option<usize> {
    call.command.original().definition().place(parameter)
}

impl<'a> Indirect<'a> {
    pub fn of(call: &Call<'a>) -> Option<Self> {
        let records = *call.values.get(place(call, "indirect")?)?;
        let fields: &[&str] = match (call.command.original(), place(call, "type")) {
            (Command::DispatchComputeIndirect, _) => &["num_groups_x", "num_groups_y", "num_groups_z"],
            (_, Some(_)) => &["count", "instanceCount", "firstIndex", "baseVertex", "baseInstance"],
            (_, None) => &["count", "instanceCount", "first", "baseInstance"],
        };
        let stride =
            call.named::<i32>("stride").filter(|&stride| stride > 0).map_or(4 * fields.len() as u64, |it| it as u64);
        Some(Indirect { records, stride, fields, count_at: place(call, "maxdrawcount").and(call.named("drawcount")) })
    }

    pub fn draw(record: &[u32]) -> Option<Draw> {
        let (count, instances, first, base_vertex, first_instance) = match *record {
            [count, instances, first, instance] => (count, instances, first, 0, instance),
            [count, instances, first, base, instance] => (count, instances, first, base as i32, instance),
            _ => return None,
        };
        Some(Draw { indexed: record.len() == 5, count, first, base_vertex, instances, first_instance })
    }
}

impl<'a> DrawCall<'a> {
    pub fn of(call: &'a Call<'a>) -> Option<Self> {
        let name = &call.command.original().definition().name;
        let mode = call.named("mode").filter(|_| name.starts_with("glDraw") || name.starts_with("glMultiDraw"))?;
        Some(DrawCall { call, mode, index_type: call.named("type") })
    }

    fn is_multiple(&self) -> bool {
        place(self.call, "drawcount").is_some()
    }

    /// How many draws it may make.
    pub fn parts(&self) -> u32 {
        self.call.named::<i32>("maxdrawcount").or(self.call.named("drawcount")).map_or(1, |count| count.max(0) as u32)
    }

    /// A number that is given once, or once for each draw.
    pub fn number<T: Word>(&self, parameter: &str, part: u32) -> Option<T> {
        let place = place(self.call, parameter)?;
        let size = if parameter == "indices" { 8 } else { 4 };
        match self.call.values[place] {
            Value::Word(word) => Some(T::from_word(word)),
            Value::Bytes(bytes) if self.is_multiple() => {
                let own = bytes.get(part as usize * size..)?.get(..size)?;
                Some(T::from_word(own.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))))
            }
            _ => None,
        }
    }

    /// Nothing where only the GPU knows.
    pub fn draw(&self, part: u32) -> Option<Draw> {
        let counted =
            |parameter, absent: u32| self.number::<i32>(parameter, part).map_or(absent, |it| it.max(0) as u32);
        place(self.call, "count")?;
        let first = match self.index_type {
            Some(kind) => (self.number::<u64>("indices", part).unwrap_or(0) / type_bytes(kind).max(1) as u64) as u32,
            None => counted("first", 0),
        };
        Some(Draw {
            indexed: self.index_type.is_some(),
            count: counted("count", 0),
            first,
            base_vertex: self.number("basevertex", part).unwrap_or(0),
            instances: counted("instancecount", 1),
            first_instance: self.number("baseinstance", part).unwrap_or(0),
        })
    }

    /// The indices from a draw's first, where the call brings them with it.
    pub fn own_indices(&self, part: u32) -> &'a [u8] {
        let bytes = place(self.call, "indices").map_or(&[][..], |place| self.call.bytes(place));
        if !self.is_multiple() {
            return bytes;
        }
        let start =
            self.number::<usize>("indices", part).and_then(|offset| offset.checked_add(8 * self.parts() as usize));
        start.and_then(|start| bytes.get(start..)).unwrap_or_default()
    }
}
