//! A shorter way for the commands that fill a frame, whose arguments are only numbers, handles and arrays of them.
//!
//! Each command's fields are constants in its own entry point, so the compiler makes straight code of them. A number
//! may be padded, so that its width is easy for a processor to predict; it decodes as the general encoder's does.

use crate::wire::put_prefixed;

/// The most bytes that one number takes.
const WIDEST: usize = 10;
/// For all the numbers of a command.
const ROOM: usize = 32 * WIDEST;

#[derive(Clone, Copy)]
pub enum Scalar {
    Byte,
    U32,
    U64,
    I32,
    Handle(u16),
}

/// Writes through a bare pointer, into room that it has reserved.
pub struct Flat<'a, F> {
    log: &'a mut Vec<u8>,
    out: *mut u8,
    id: F,
}

impl<F: Fn(u16, u64) -> u64> Flat<'_, F> {
    /// Appends a command to a log. `id` gives zero for a null handle.
    ///
    /// # Safety
    /// `fields` writes fewer than 32 fields.
    #[inline(always)]
    pub unsafe fn append(log: &mut Vec<u8>, number: u16, id: F, fields: impl FnOnce(&mut Flat<F>)) {
        put_prefixed(log, |log| {
            log.reserve(ROOM);
            let mut flat = Flat { out: log.as_mut_ptr().add(log.len()), log, id };
            flat.number(number.into());
            fields(&mut flat);
            flat.settle();
        });
    }

    /// Writes a value, or with a `count` the array that the field points to.
    ///
    /// # Safety
    /// The field is of that form, and valid as the API requires.
    #[inline(always)]
    pub unsafe fn field(&mut self, scalar: Scalar, field: *const u8, count: Option<usize>) {
        let Some(count) = count else { return self.element(scalar, field, 0) };
        let start = field.cast::<*const u8>().read();
        if start.is_null() {
            return self.number(0);
        }
        self.settle();
        self.log.reserve(ROOM + count * WIDEST);
        self.out = self.log.as_mut_ptr().add(self.log.len());
        self.number(count as u64 + 1);
        if let Scalar::Byte = scalar {
            // For a few push constants, calling `memcpy` takes longer than all the rest.
            match count {
                4..=8 => self.copy_ends::<4>(start, count),
                9..=16 => self.copy_ends::<8>(start, count),
                _ => self.out.copy_from_nonoverlapping(start, count),
            }
            self.out = self.out.add(count);
        } else {
            for index in 0..count {
                self.element(scalar, start, index);
            }
        }
    }

    #[inline(always)]
    unsafe fn copy_ends<const BYTES: usize>(&mut self, start: *const u8, count: usize) {
        self.out.copy_from_nonoverlapping(start, BYTES);
        self.out.add(count - BYTES).copy_from_nonoverlapping(start.add(count - BYTES), BYTES);
    }

    #[inline(always)]
    unsafe fn settle(&mut self) {
        self.log.set_len(self.out.offset_from_unsigned(self.log.as_ptr()));
    }

    #[inline(always)]
    unsafe fn element(&mut self, scalar: Scalar, start: *const u8, index: usize) {
        match scalar {
            Scalar::Byte => self.number(start.add(index).read().into()),
            Scalar::U32 => self.number(start.cast::<u32>().add(index).read_unaligned().into()),
            Scalar::U64 => self.number(start.cast::<u64>().add(index).read_unaligned()),
            Scalar::I32 => {
                let value = i64::from(start.cast::<i32>().add(index).read_unaligned());
                self.number(((value << 1) ^ (value >> 63)) as u64);
            }
            Scalar::Handle(kind) => self.padded((self.id)(kind, start.cast::<u64>().add(index).read_unaligned())),
        }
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
    unsafe fn padded(&mut self, value: u64) {
        let low = value as u32 & 0x7f | (value as u32) << 1 & 0x7f00;
        if value >> 14 == 0 {
            self.out.cast::<u16>().write_unaligned(low as u16 | 0x80);
            self.out = self.out.add(2);
        } else if value >> 28 == 0 {
            let high = (value as u32) << 2 & 0x7f_0000 | (value as u32) << 3 & 0x7f00_0000;
            self.out.cast::<u32>().write_unaligned(low | high | 0x80_8080);
            self.out = self.out.add(4);
        } else {
            self.out = wide(self.out, value);
        }
    }
}

#[inline(never)]
unsafe fn wide(mut out: *mut u8, mut value: u64) -> *mut u8 {
    while value >= 0x80 {
        *out = value as u8 | 0x80;
        (out, value) = (out.add(1), value >> 7);
    }
    *out = value as u8;
    out.add(1)
}
