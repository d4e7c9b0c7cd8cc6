//! A shorter way for the commands that fill a frame, whose arguments are only numbers, handles and arrays of them.
//!
//! Each command's fields are constants in code of its own, so the compiler makes straight code of them, with no calls.
//! Whatever is unusual gives `None`, and the general encoder or decoder then takes the command.

mod read;
mod write;

pub use read::{FlatReader, FlatRoom};
pub use write::FlatWriter;

#[derive(Clone, Copy)]
pub enum Scalar {
    Byte,
    U32,
    U64,
    I32,
    Handle(u16),
}

impl Scalar {
    #[inline(always)]
    fn size(self) -> usize {
        match self {
            Scalar::Byte => 1,
            Scalar::U32 | Scalar::I32 => 4,
            Scalar::U64 | Scalar::Handle(_) => 8,
        }
    }
}

/// For a few push constants, calling `memcpy` would take longer than all the rest.
#[inline(always)]
unsafe fn copy_bytes(from: *const u8, to: *mut u8, count: usize) {
    #[inline(always)]
    unsafe fn in_steps<const STEP: usize>(from: *const u8, to: *mut u8, count: usize) {
        let (mut offset, last) = (0, count - STEP);
        while offset < last {
            to.add(offset).cast::<[u8; STEP]>().write(from.add(offset).cast::<[u8; STEP]>().read());
            // Hiding the offset keeps the compiler from making a call of this loop after all.
            offset = std::hint::black_box(offset + STEP);
        }
        to.add(last).cast::<[u8; STEP]>().write(from.add(last).cast::<[u8; STEP]>().read());
    }
    match count {
        0 => {}
        1..4 => in_steps::<1>(from, to, count),
        4..16 => in_steps::<4>(from, to, count),
        _ => in_steps::<16>(from, to, count),
    }
}
