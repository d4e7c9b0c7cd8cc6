//! Turns a query's answer into the call that sets it.
//!
//! A query that the context lacks writes nothing. So no table says which version has which state, or how many numbers
//! a piece of state holds: the answer's room is filled with a mark, and what is no longer the mark is the answer.

use super::Describer;
use crate::Driver;
use framelens_gl_api::{Argument, Call, Command, Type, Value, Word};

/// A NaN that no arithmetic gives.
const MARK: u64 = 0x7ff5_a5a5_7fc5_a5a5;
const ROOM: usize = 16;

impl Driver {
    /// The bytes that a query writes, whose last parameter is for at most 16 numbers.
    pub(crate) unsafe fn answer_bytes(&self, query: Command, arguments: &[u32]) -> Vec<u8> {
        let (mut room, mut words) = ([MARK; ROOM], [0; 8]);
        words.iter_mut().zip(arguments).for_each(|(word, &argument)| *word = argument.into());
        words[arguments.len()] = room.as_mut_ptr() as u64;
        self.invoke(query, &words[..=arguments.len()]);
        let size = element_of(query).bytes();
        let (bytes, marks) = (framelens_gl_api::bytes_of(&room), framelens_gl_api::bytes_of(&[MARK; ROOM]));
        let written = bytes.chunks(size).zip(marks.chunks(size)).rposition(|(one, mark)| one != mark);
        bytes[..written.map_or(0, |last| (last + 1) * size)].to_vec()
    }

    /// The same as numbers. Each that GL keeps fits a double exactly.
    pub(crate) unsafe fn answer(&self, query: Command, arguments: &[u32]) -> Vec<f64> {
        let (bytes, of) = (self.answer_bytes(query, arguments), element_of(query));
        let number = |bytes: &[u8]| {
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            match of {
                Type::F32 => f32::from_word(word).into(),
                Type::F64 => f64::from_word(word),
                _ if bytes.len() == 8 => word as i64 as f64,
                Type::U32 => word as f64,
                _ => (word as i32).into(),
            }
        };
        bytes.chunks(of.bytes()).map(number).collect()
    }

    /// The first number of an answer, or zero.
    pub(crate) unsafe fn first(&self, query: Command, arguments: &[u32]) -> u32 {
        self.answer(query, arguments).first().map_or(0, |&number| number as i64 as u32)
    }
}

fn element_of(command: Command) -> &'static Type {
    command.definition().parameters.last().map_or(&Type::I32, |last| &last.element)
}

pub(super) fn numbers(constants: &[u32]) -> Vec<f64> {
    constants.iter().map(|&constant| constant.into()).collect()
}

impl Describer<'_> {
    /// Writes a call from a flat list of numbers. A pointer takes all that are left.
    pub(super) fn put_numbers(&mut self, command: Command, numbers: &[f64]) {
        let (parameters, mut bytes) = (&command.definition().parameters, Vec::new());
        let scalars = parameters.iter().take_while(|one| one.length.is_none()).count();
        if numbers.len() < parameters.len() {
            return;
        }
        for &number in &numbers[scalars..] {
            match element_of(command) {
                Type::F32 => bytes.extend((number as f32).to_le_bytes()),
                Type::F64 => bytes.extend(number.to_le_bytes()),
                of => bytes.extend(&(number as i64).to_le_bytes()[..of.bytes()]),
            }
        }
        let values = parameters.iter().zip(numbers).map(|(parameter, number)| match parameter.length {
            None => number.value(parameter),
            Some(_) => Value::Bytes(&bytes),
        });
        self.put(Call { command, values: values.collect(), result: 0 });
    }

    /// Copies state whose query and whose setter start with the same arguments.
    pub(super) unsafe fn copy(&mut self, query: Command, setter: Command, arguments: &[u32]) {
        let answer = self.driver.answer(query, arguments);
        self.put_numbers(setter, &[numbers(arguments), answer].concat());
    }

    /// The same, but a new object needs no call for what it starts with.
    pub(super) unsafe fn copy_unless(&mut self, query: Command, setter: Command, arguments: &[u32], initial: &[f64]) {
        let answer = self.driver.answer(query, arguments);
        if self.overwrites || answer != initial {
            self.put_numbers(setter, &[numbers(arguments), answer].concat());
        }
    }

    /// Copies four numbers that were given as floats or as integers. No query says which, but drivers keep the bits,
    /// and the integers that programs use are no floats that they use.
    pub(super) unsafe fn copy_untyped(
        &mut self,
        floats: [Command; 2],
        integers: [Command; 2],
        asked: &[u32],
        set: &[u32],
    ) {
        let bits = self.driver.answer_bytes(floats[0], asked);
        let is_odd = |bytes: &[u8; 4]| f32::from_le_bytes(*bytes).is_subnormal() || f32::from_le_bytes(*bytes).is_nan();
        let [query, setter] = if bits.as_chunks().0.iter().any(is_odd) { integers } else { floats };
        let answer = self.driver.answer(query, asked);
        self.put_numbers(setter, &[numbers(set), answer].concat());
    }
}
