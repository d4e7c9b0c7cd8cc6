//! A call with the program's own names, and its form on the wire.

use crate::{Command, Definition, Kind, MAX_PARAMETERS, Parameter, Type, Word};
use arrayvec::ArrayVec;
use framelens_schema::Malformed;
use framelens_schema::wire::{self, Cursor};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number as in [`Word`]. For a pointer it is an offset into a buffer, an address, or null.
    Word(u64),
    /// What a pointer held. A text ends with a zero byte, and so does each of several.
    Bytes(&'a [u8]),
    /// A pointer whose contents are not recorded.
    Omitted,
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub command: Command,
    pub values: ArrayVec<Value<'a>, MAX_PARAMETERS>,
    pub result: u64,
}

/// Appends a number of a type.
#[inline(always)]
pub fn put_word(out: &mut Vec<u8>, of: &Type, word: u64) {
    match of {
        Type::F32 => out.extend_from_slice(&(word as u32).to_le_bytes()),
        Type::F64 => out.extend_from_slice(&word.to_le_bytes()),
        _ if of.is_signed() => wire::put_signed(out, word as i64),
        _ => wire::put(out, word),
    }
}

#[inline(always)]
fn take_word(input: &mut Cursor, of: &Type) -> Result<u64, Malformed> {
    match of {
        Type::F32 | Type::F64 => Ok(element(input.bytes(of.bytes())?, of)),
        _ if of.is_signed() => Ok(narrowed(input.signed()? as u64, of)),
        _ => Ok(narrowed(input.unsigned()?, of)),
    }
}

/// What a driver would see of a number. Checks of a capture's counts rely on seeing the same.
#[inline(always)]
fn narrowed(word: u64, of: &Type) -> u64 {
    let spare = 64 - 8 * of.bytes();
    if of.is_signed() { ((word << spare) as i64 >> spare) as u64 } else { word << spare >> spare }
}

#[inline(always)]
pub(crate) fn element(bytes: &[u8], of: &Type) -> u64 {
    narrowed(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)), of)
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn put(self, out: &mut Vec<u8>, parameter: &Parameter) {
        match (self, parameter.length) {
            (Value::Word(word), None) => put_word(out, &parameter.element, word),
            (Value::Word(word), Some(_)) => {
                out.push(1);
                wire::put(out, word);
            }
            (Value::Bytes(bytes), _) => {
                wire::put(out, bytes.len() as u64 + 2);
                out.extend_from_slice(bytes);
            }
            (Value::Omitted, _) => out.push(0),
        }
    }

    /// Reads the arguments and the result of a call, by a definition with at most [`MAX_PARAMETERS`].
    #[inline]
    pub fn take_all(
        definition: &Definition,
        bytes: &'a [u8],
        values: &mut ArrayVec<Value<'a>, MAX_PARAMETERS>,
    ) -> Result<u64, Malformed> {
        let mut input = Cursor(bytes);
        for parameter in definition.parameters.iter().take(MAX_PARAMETERS) {
            values.push(match parameter.length {
                None => Value::Word(take_word(&mut input, &parameter.element)?),
                Some(_) => match input.unsigned()? {
                    0 => Value::Omitted,
                    1 => Value::Word(input.unsigned()?),
                    length => Value::Bytes(input.bytes(length as usize - 2)?),
                },
            });
        }
        definition.returns.as_ref().map_or(Ok(0), |of| take_word(&mut input, of))
    }
}

impl<'a> Call<'a> {
    /// See [`crate::call!`].
    pub fn new(command: Command, arguments: &[&dyn Argument<'a>]) -> Self {
        let parameters = &command.definition().parameters;
        assert_eq!(arguments.len(), parameters.len(), "the arguments of {command:?}");
        let values = arguments.iter().zip(parameters).map(|(argument, parameter)| argument.value(parameter)).collect();
        Call { command, values, result: 0 }
    }

    pub fn returning(self, result: u32) -> Self {
        Call { result: result.into(), ..self }
    }

    #[inline]
    pub fn decode(command: Command, bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut call = Call { command, values: ArrayVec::new(), result: 0 };
        call.result = Value::take_all(command.definition(), bytes, &mut call.values)?;
        Ok(call)
    }

    /// The calls of a log that has this build's command numbers.
    pub fn all_in(log: &'a [u8]) -> impl Iterator<Item = Result<Self, Malformed>> {
        wire::Log::new(log).map(|entry| {
            let (number, bytes) = entry?;
            Call::decode(
                Command::from_number(number).ok_or_else(|| Malformed(format!("command {number} is not defined")))?,
                bytes,
            )
        })
    }

    pub fn append_to(&self, log: &mut Vec<u8>) {
        let definition = self.command.definition();
        wire::put_prefixed(log, |out| {
            wire::put(out, self.command as u64);
            self.values.iter().zip(&definition.parameters).for_each(|(value, parameter)| value.put(out, parameter));
            definition.returns.iter().for_each(|of| put_word(out, of, self.result));
        });
    }

    /// An argument as a type. It is zero if it is not a number.
    #[inline]
    pub fn get<T: Word>(&self, place: usize) -> T {
        T::from_word(if let Some(&Value::Word(word)) = self.values.get(place) { word } else { 0 })
    }

    pub fn named<T: Word>(&self, parameter: &str) -> Option<T> {
        self.command.original().definition().place(parameter).map(|place| self.get(place))
    }

    #[inline]
    pub fn bytes(&self, place: usize) -> &'a [u8] {
        if let Some(&Value::Bytes(bytes)) = self.values.get(place) { bytes } else { &[] }
    }

    /// A pointer's elements, or else the one number.
    pub fn elements<T: Word>(&self, place: usize) -> impl Iterator<Item = T> + use<'a, T> {
        let Parameter { element: of, length, .. } = &self.command.definition().parameters[place];
        let many = self.bytes(place).chunks_exact(of.bytes()).map(|bytes| element(bytes, of));
        length.is_none().then(|| self.get(place)).into_iter().chain(many).map(T::from_word)
    }

    pub fn texts(&self, place: usize) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let all = self.bytes(place).strip_suffix(&[0]);
        all.into_iter().flat_map(|all| all.split(|&byte| byte == 0)).map(String::from_utf8_lossy)
    }

    pub fn text(&self, place: usize) -> String {
        self.texts(place).collect()
    }

    /// The kind of object that an argument names.
    #[inline]
    pub fn kind(&self, place: usize) -> Option<Kind> {
        match self.command.definition().parameters.get(place)?.element {
            Type::Name(kind) => Some(kind),
            Type::NameBy(other) => Some(Kind::of_identifier(self.get(other))),
            _ => None,
        }
    }

    /// Every object that the arguments name.
    pub fn names(&self) -> impl Iterator<Item = (Kind, u32)> {
        let kinds = (0..self.values.len()).filter_map(|place| Some((place, self.kind(place)?)));
        kinds
            .flat_map(|(place, kind)| self.elements(place).map(move |name| (kind, name)))
            .filter(|&(_, name)| name != 0)
    }
}

/// Builds a [`Call`], as in `call!(BindTexture(target, name))`. A number becomes the parameter's type, and a pointer
/// takes a slice, a `&CStr` or an offset.
#[macro_export]
macro_rules! call {
    ($command:ident($($argument:expr),* $(,)?)) => { $crate::Call::new($crate::Command::$command, &[$(&$argument),*]) };
}

pub trait Argument<'a> {
    fn value(&self, parameter: &Parameter) -> Value<'a>;
}

/// A number with no padding.
pub trait Plain: Copy + Default {}

pub fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: every byte of a number is initialised.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Plain for $type {}

        #[allow(clippy::unnecessary_cast, reason = "each type is among those that it is cast to")]
        impl<'a> Argument<'a> for $type {
            fn value(&self, parameter: &Parameter) -> Value<'a> {
                Value::Word(match (parameter.length, &parameter.element) {
                    (None, Type::F32) => (*self as f32).to_word(),
                    (None, Type::F64) => (*self as f64).to_word(),
                    (None, of) => element(&(*self as i128).to_le_bytes()[..of.bytes()], of),
                    (Some(_), _) => *self as u64,
                })
            }
        }
    )*};
}

numbers!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize f32 f64);

impl<'a> Argument<'a> for bool {
    fn value(&self, parameter: &Parameter) -> Value<'a> {
        u8::from(*self).value(parameter)
    }
}

impl<'a, T: Plain> Argument<'a> for &'a [T] {
    fn value(&self, _: &Parameter) -> Value<'a> {
        Value::Bytes(bytes_of(self))
    }
}

impl<'a> Argument<'a> for &'a std::ffi::CStr {
    fn value(&self, _: &Parameter) -> Value<'a> {
        Value::Bytes(self.to_bytes_with_nul())
    }
}

impl<'a> Argument<'a> for Value<'a> {
    fn value(&self, _: &Parameter) -> Value<'a> {
        *self
    }
}
