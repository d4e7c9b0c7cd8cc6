//! A shorter way for the commands that fill a frame, whose arguments are only numbers, handles and arrays of them.
//!
//! It writes the same bytes as the general encoder, through a bare pointer into room that it has reserved.

use crate::table::{Count, Field, Form, Kind, Place};

/// The most bytes that one number takes.
const WIDEST: usize = 10;

#[derive(Clone, Copy, Debug)]
struct Step {
    kind: Kind,
    offset: u16,
    /// For a pointer: where its length is.
    count: Option<Place>,
}

/// The arguments after the first.
#[derive(Clone, Debug)]
pub struct Flat(Box<[Step]>);

#[inline(always)]
unsafe fn put(mut out: *mut u8, mut value: u64) -> *mut u8 {
    while value >= 0x80 {
        *out = value as u8 | 0x80;
        (out, value) = (out.add(1), value >> 7);
    }
    *out = value as u8;
    out.add(1)
}

#[inline(always)]
unsafe fn element(out: *mut u8, kind: Kind, start: *const u8, index: usize, id: &impl Fn(u16, u64) -> u64) -> *mut u8 {
    let value = if kind == Kind::U32 {
        start.cast::<u32>().add(index).read_unaligned().into()
    } else if let Kind::Handle(kind) = kind {
        id(kind, start.cast::<u64>().add(index).read_unaligned())
    } else if kind == Kind::I32 {
        let value = i64::from(start.cast::<i32>().add(index).read_unaligned());
        ((value << 1) ^ (value >> 63)) as u64
    } else {
        start.cast::<u64>().add(index).read_unaligned()
    };
    put(out, value)
}

impl Flat {
    pub(crate) fn of(fields: &[Field]) -> Option<Self> {
        let step = |field: &Field| {
            let count = match field.form {
                Form::One if field.kind != Kind::Byte => None,
                Form::Pointer { count: Count::Value(place), stride: None } if field.rule.is_none() && !field.output => {
                    Some(place)
                }
                _ => return None,
            };
            let is_plain = matches!(field.kind, Kind::Byte | Kind::U32 | Kind::U64 | Kind::I32 | Kind::Handle(_));
            is_plain.then_some(Step { kind: field.kind, offset: field.offset as u16, count })
        };
        fields.iter().skip(1).map(step).collect::<Option<_>>().map(Flat)
    }

    /// Appends a command's number and its arguments after the first. `id` gives zero for a null handle.
    ///
    /// # Safety
    /// As for [`crate::encode`].
    #[inline(always)]
    pub unsafe fn encode(&self, number: u16, arguments: *const u8, id: impl Fn(u16, u64) -> u64, bytes: &mut Vec<u8>) {
        let fixed = WIDEST * (self.0.len() + 1);
        bytes.reserve(fixed);
        let mut out = put(bytes.as_mut_ptr().add(bytes.len()), number.into());
        for step in &self.0 {
            let at = arguments.add(step.offset.into());
            let Some(count) = step.count else {
                out = element(out, step.kind, at, 0, &id);
                continue;
            };
            let start = at.cast::<*const u8>().read();
            let count = if start.is_null() { 0 } else { count.read(arguments) };
            bytes.set_len(out.offset_from_unsigned(bytes.as_ptr()));
            bytes.reserve(fixed + count * WIDEST);
            out = put(bytes.as_mut_ptr().add(bytes.len()), count as u64 + u64::from(!start.is_null()));
            for index in 0..count {
                out = if step.kind == Kind::Byte {
                    *out = *start.add(index);
                    out.add(1)
                } else {
                    element(out, step.kind, start, index, &id)
                };
            }
        }
        bytes.set_len(out.offset_from_unsigned(bytes.as_ptr()));
    }
}
