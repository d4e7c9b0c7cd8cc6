//! Takes only what the general decoder would take too, and gives the same arguments.

use super::{Scalar, copy_bytes};
use crate::Handles;
use crate::wire::Cursor;
use std::mem::MaybeUninit;

/// Holds one command's arguments and arrays.
pub struct FlatRoom([MaybeUninit<u64>; 256]);

impl Default for FlatRoom {
    fn default() -> Self {
        FlatRoom([MaybeUninit::uninit(); _])
    }
}

pub struct FlatReader<'a, H> {
    input: Cursor<'a>,
    room: &'a mut [MaybeUninit<u64>],
    handles: &'a mut H,
}

impl<'a, H: Handles> FlatReader<'a, H> {
    /// Gives arguments in `room`, which start as zeros and which `fields` fills.
    ///
    /// # Safety
    /// All zeros is a value of `A`, which needs no more alignment than a pointer.
    #[inline(always)]
    pub unsafe fn read<A>(
        bytes: &'a [u8],
        handles: &'a mut H,
        room: &'a mut FlatRoom,
        fields: impl FnOnce(&mut A, &mut Self) -> Option<()>,
    ) -> Option<*mut A> {
        let mut reader = FlatReader { input: Cursor(bytes), room: &mut room.0, handles };
        let arguments = reader.allocate(size_of::<A>())?.cast::<A>();
        arguments.write_bytes(0, 1);
        fields(&mut *arguments, &mut reader)?;
        reader.input.0.is_empty().then_some(arguments)
    }

    #[inline(always)]
    fn allocate(&mut self, bytes: usize) -> Option<*mut u8> {
        Some(self.room.split_off_mut(..bytes.div_ceil(8))?.as_mut_ptr().cast())
    }

    /// Reads a value, or with a `count` the array that the field is to point to.
    ///
    /// # Safety
    /// The field is of that form.
    #[inline(always)]
    pub unsafe fn field(&mut self, scalar: Scalar, field: *mut u8, count: Option<usize>) -> Option<()> {
        let Some(count) = count else { return self.element(scalar, field) };
        if self.input.number()?.saturating_sub(1) != count as u64 {
            return None;
        } else if count == 0 {
            return Some(());
        }
        let start = self.allocate(count.checked_mul(scalar.size())?)?;
        field.cast::<*mut u8>().write(start);
        if let Scalar::Byte = scalar {
            copy_bytes(self.input.0.split_off(..count)?.as_ptr(), start, count);
        } else {
            for index in 0..count {
                self.element(scalar, start.add(index * scalar.size()))?;
            }
        }
        Some(())
    }

    #[inline(always)]
    unsafe fn element(&mut self, scalar: Scalar, at: *mut u8) -> Option<()> {
        match scalar {
            Scalar::Byte => *at = *self.input.0.split_off_first()?,
            Scalar::U32 => at.cast::<u32>().write(self.input.number()? as u32),
            Scalar::U64 => at.cast::<u64>().write(self.input.number()?),
            Scalar::I32 => at.cast::<i32>().write(crate::wire::signed(self.input.number()?) as i32),
            Scalar::Handle(kind) => at.cast::<u64>().write(match self.input.number()? {
                0 => 0,
                id => self.handles.handle(kind, id).ok()?,
            }),
        }
        Some(())
    }
}
