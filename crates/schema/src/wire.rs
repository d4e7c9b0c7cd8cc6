//! LEB128 integers, and the length prefixes that separate the calls of a command log.

use crate::{Malformed, malformed};

#[inline(always)]
pub fn put(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline(always)]
pub fn put_signed(out: &mut Vec<u8>, value: i64) {
    put(out, ((value << 1) ^ (value >> 63)) as u64);
}

#[inline(always)]
pub(crate) fn signed(stored: u64) -> i64 {
    (stored >> 1) as i64 ^ -((stored & 1) as i64)
}

/// Appends what `write` writes, behind its length.
#[inline(always)]
pub fn put_prefixed(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.push(0);
    write(out);
    let length = out.len() - start - 1;
    if length < 0x80 {
        out[start] = length as u8;
    } else {
        widen_prefix(out, start, length);
    }
}

fn widen_prefix(out: &mut Vec<u8>, start: usize, length: usize) {
    let end = out.len();
    put(out, length as u64);
    let width = out.len() - end;
    out[start..].rotate_right(width);
    out.remove(start + width);
}

/// Bytes that are read from the front.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(crate) fn number(&mut self) -> Option<u64> {
        let mut value = 0;
        for (position, &byte) in self.0.iter().enumerate().take(10) {
            value |= u64::from(byte & 0x7f) << (7 * position);
            if byte < 0x80 {
                self.0 = &self.0[position + 1..];
                return Some(value);
            }
        }
        None
    }

    #[inline(always)]
    pub fn unsigned(&mut self) -> Result<u64, Malformed> {
        self.number().ok_or_else(|| malformed("a number is cut short or too long"))
    }

    #[inline(always)]
    pub fn signed(&mut self) -> Result<i64, Malformed> {
        self.unsigned().map(signed)
    }

    #[inline(always)]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..count).ok_or_else(|| malformed("an array is longer than the call that holds it"))
    }

    #[inline(always)]
    pub fn prefixed(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.unsigned()?;
        self.bytes(length as usize)
    }

    /// A length stored as one more than itself, with zero for a null pointer.
    #[inline(always)]
    pub(crate) fn nullable_length(&mut self) -> Result<Option<usize>, Malformed> {
        Ok((self.unsigned()? as usize).checked_sub(1))
    }
}

/// The calls of a command log.
#[derive(Clone, Debug)]
pub struct Log<'a>(Cursor<'a>);

impl<'a> Log<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Log(Cursor(bytes))
    }
}

impl<'a> Iterator for Log<'a> {
    /// A command's number and its arguments.
    type Item = Result<(u64, &'a [u8]), Malformed>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.0.is_empty()).then(|| self.0.prefixed().and_then(split_call).inspect_err(|_| self.0.0 = &[]))
    }
}

/// Splits a call into its command's number and its arguments.
#[inline]
pub fn split_call(call: &[u8]) -> Result<(u64, &[u8]), Malformed> {
    let mut cursor = Cursor(call);
    Ok((cursor.unsigned()?, cursor.0))
}
