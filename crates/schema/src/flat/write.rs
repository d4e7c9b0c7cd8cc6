//! A number may be padded, so that its width is easy for a processor to predict. It decodes as any other does.

use super::{Scalar, copy_bytes};

/// The most bytes that one number takes.
const WIDEST: usize = 10;
/// For all the numbers of a command outside its arrays.
const ROOM: usize = 32 * WIDEST;
/// What a length of two bytes can state.
const LONGEST: usize = (1 << 14) - 1;

/// Writes through a bare pointer, into a log's spare capacity.
pub struct FlatWriter<F> {
    out: *mut u8,
    room_for_arrays: usize,
    id: F,
}

impl<F: Fn(u16, u64) -> Option<u64>> FlatWriter<F> {
    /// Appends a command to a log, or leaves the log as it was. `has_arrays` only chooses the width of its length.
    ///
    /// # Safety
    /// `fields` writes fewer than 32 fields.
    #[inline(always)]
    pub unsafe fn append(
        log: &mut Vec<u8>,
        (number, has_arrays): (u16, bool),
        id: F,
        fields: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let (before, prefix) = (log.len(), 1 + usize::from(has_arrays));
        let room_for_arrays = (log.capacity() - before).min(LONGEST).checked_sub(ROOM + 2 * WIDEST)?;
        let start = log.as_mut_ptr().add(before);
        let mut writer = FlatWriter { out: start.add(prefix), room_for_arrays, id };
        writer.number(number.into());
        fields(&mut writer)?;
        let length = writer.out.offset_from_unsigned(start) - prefix;
        writer.out = start;
        match length {
            _ if has_arrays => writer.two_bytes(length as u32),
            ..0x80 => *start = length as u8,
            _ => return None,
        }
        log.set_len(before + prefix + length);
        Some(())
    }

    /// Writes a value, or with a `count` the array that the field points to.
    ///
    /// # Safety
    /// The field is of that form, and valid as the API requires.
    #[inline(always)]
    pub unsafe fn field(&mut self, scalar: Scalar, field: *const u8, count: Option<usize>) -> Option<()> {
        let Some(count) = count else { return self.element(scalar, field) };
        let start = field.cast::<*const u8>().read();
        if start.is_null() {
            self.number(0);
            return Some(());
        }
        let widest = if let Scalar::Byte = scalar { 1 } else { WIDEST };
        self.room_for_arrays = self.room_for_arrays.checked_sub(count.checked_mul(widest)?)?;
        self.number(count as u64 + 1);
        if let Scalar::Byte = scalar {
            copy_bytes(start, self.out, count);
            self.out = self.out.add(count);
        } else {
            for index in 0..count {
                self.element(scalar, start.add(index * scalar.size()))?;
            }
        }
        Some(())
    }

    #[inline(always)]
    unsafe fn element(&mut self, scalar: Scalar, at: *const u8) -> Option<()> {
        match scalar {
            Scalar::Byte => self.number(at.read().into()),
            Scalar::U32 => self.number(at.cast::<u32>().read_unaligned().into()),
            Scalar::U64 => self.number(at.cast::<u64>().read_unaligned()),
            Scalar::I32 => {
                let value = i64::from(at.cast::<i32>().read_unaligned());
                self.number(((value << 1) ^ (value >> 63)) as u64);
            }
            Scalar::Handle(kind) => match at.cast::<u64>().read_unaligned() {
                0 => self.number(0),
                handle => self.padded((self.id)(kind, handle)?),
            },
        }
        Some(())
    }

    #[inline(always)]
    unsafe fn number(&mut self, value: u64) {
        if value < 0x80 {
            *self.out = value as u8;
            self.out = self.out.add(1);
        } else {
            self.padded(value);
        }
    }

    #[inline(always)]
    unsafe fn two_bytes(&mut self, value: u32) {
        self.out.cast::<u16>().write_unaligned((value & 0x7f | value << 1 & 0x7f00 | 0x80) as u16);
        self.out = self.out.add(2);
    }

    #[inline(always)]
    unsafe fn padded(&mut self, mut value: u64) {
        let narrow = value as u32;
        if value >> 14 == 0 {
            self.two_bytes(narrow);
        } else if value >> 28 == 0 {
            let spread = narrow & 0x7f | narrow << 1 & 0x7f00 | narrow << 2 & 0x7f_0000 | narrow << 3 & 0x7f00_0000;
            self.out.cast::<u32>().write_unaligned(spread | 0x80_8080);
            self.out = self.out.add(4);
        } else {
            while value >= 0x80 {
                *self.out = value as u8 | 0x80;
                (self.out, value) = (self.out.add(1), value >> 7);
            }
            *self.out = value as u8;
            self.out = self.out.add(1);
        }
    }
}
