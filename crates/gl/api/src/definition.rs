//! The description of a command, as the generator writes it and a capture carries it.

use crate::{COMMAND_COUNT, Command, Kind};
use serde::Deserialize;
use std::sync::{LazyLock, OnceLock};

pub const MAX_PARAMETERS: usize = 16;

#[derive(Deserialize, Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    pub effect: Effect,
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    same_as: Option<String>,
}

#[derive(Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    State,
    /// Also `glEnd`, and calls of display lists.
    Draw,
    Dispatch,
    Clear,
    /// Fills an image or a buffer, from the program's memory or from another.
    Copy,
    /// Copies to the program's memory, or into a bound buffer.
    Read,
    /// A query, a fence, a mapping or a marker. A replay leaves it out.
    Ask,
    /// A call of GLX or EGL. A replay follows our added calls in its place.
    Window,
    Present,
    Added,
    Unrecorded,
}

#[derive(Deserialize, Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// For a pointer, of its elements.
    #[serde(rename = "type")]
    pub element: Type,
    /// Present for a pointer.
    pub length: Option<Length>,
    #[serde(default)]
    pub output: bool,
}

#[derive(Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    I8,
    U8,
    Char,
    Boolean,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    /// With the registry's group.
    Enum(String),
    Bits(String),
    Name(Kind),
    /// A name whose kind the parameter in this place gives.
    NameBy(usize),
    /// Of a uniform.
    Location,
    /// It means nothing outside the program.
    Address,
}

/// How many elements a pointer has. The numbers are places of parameters.
#[derive(Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Length {
    Constant(u32),
    /// A parameter's value, times a constant.
    Count(usize, u32),
    /// It ends with a zero byte, unless a length that is not negative is given.
    Text(Option<usize>),
    Texts(usize),
    /// The lengths of texts, which are recorded with zero bytes in their place.
    Null,
    /// It is not recorded.
    Omitted,
    /// In a call of ours.
    Given,
    ByPname,
    ClearValue,
    Texel,
    Lists,
    ControlPoints,
    /// An offset or an address, which draws follow.
    Vertices,
    /// The driver keeps the pointer, and writes there later.
    Retained,
    // Each of the rest is an offset if a buffer is bound for it.
    Image,
    Compressed,
    PixelMap,
    Indices,
    IndexLists,
    Indirect,
    Packed,
    QueryResult,
}

impl Type {
    pub fn bytes(&self) -> usize {
        match self {
            Type::I8 | Type::U8 | Type::Char | Type::Boolean => 1,
            Type::I16 | Type::U16 => 2,
            Type::I64 | Type::U64 | Type::F64 | Type::Address => 8,
            _ => 4,
        }
    }

    #[inline]
    pub fn is_signed(&self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::Location)
    }

    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }
}

impl Definition {
    pub fn place(&self, parameter: &str) -> Option<usize> {
        self.parameters.iter().position(|one| one.name == parameter)
    }

    /// Whether calls of the two have the same form on the wire.
    pub fn reads_same_bytes(&self, other: &Definition) -> bool {
        let form = |of: &Type| (of.bytes(), of.is_signed(), of.is_float());
        let forms = |of: &Definition| -> Vec<_> {
            of.parameters.iter().map(|one| (form(&one.element), one.length.is_some())).collect()
        };
        forms(self) == forms(other) && self.returns.as_ref().map(form) == other.returns.as_ref().map(form)
    }
}

/// One line for each command, in the order of their names. A program uses few, so each is parsed when it is needed.
static LINES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    include_str!("generated/definitions.json")
        .lines()
        .skip(1)
        .take(COMMAND_COUNT)
        .map(|line| line.trim_end_matches(','))
        .collect()
});

struct Parsed {
    definition: Definition,
    original: Command,
    floats: u16,
}

static PARSED: [OnceLock<Box<Parsed>>; COMMAND_COUNT] = [const { OnceLock::new() }; _];

fn name_in(line: &str) -> &str {
    let rest = &line[r#"{"name":""#.len()..];
    &rest[..rest.bytes().position(|byte| byte == b'"').unwrap_or(0)]
}

impl Command {
    #[inline]
    pub fn from_number(number: u64) -> Option<Command> {
        // SAFETY: the variants are numbered from zero with no gap.
        (number < COMMAND_COUNT as u64).then(|| unsafe { std::mem::transmute::<u16, Command>(number as u16) })
    }

    pub fn named(name: &str) -> Option<Command> {
        Command::from_number(LINES.binary_search_by_key(&name, |line| name_in(line)).ok()? as u64)
    }

    pub fn name(self) -> &'static str {
        name_in(self.json())
    }

    /// Its definition, as a capture carries it.
    pub fn json(self) -> &'static str {
        LINES[self as usize]
    }

    #[inline]
    fn parsed(self) -> &'static Parsed {
        PARSED[self as usize].get_or_init(|| {
            let definition: Definition = serde_json::from_str(self.json()).expect("a test parses every definition");
            let is_float = |one: &Parameter| one.length.is_none() && one.element.is_float();
            Box::new(Parsed {
                original: definition.same_as.as_deref().and_then(Command::named).unwrap_or(self),
                floats: definition.parameters.iter().rev().fold(0, |all, one| all << 1 | u16::from(is_float(one))),
                definition,
            })
        })
    }

    #[inline]
    pub fn definition(self) -> &'static Definition {
        &self.parsed().definition
    }

    #[inline]
    pub fn effect(self) -> Effect {
        self.definition().effect
    }

    /// The command that it is an alias of, or else itself. Match on this.
    #[inline]
    pub fn original(self) -> Command {
        self.parsed().original
    }

    /// One bit for each parameter that is passed as a float, and what comes back.
    #[inline]
    pub(crate) fn passing(self) -> (u16, Option<&'static Type>) {
        let parsed = self.parsed();
        (parsed.floats, parsed.definition.returns.as_ref())
    }
}

/// The body of a record that defines commands.
pub fn definitions(commands: impl IntoIterator<Item = Command>) -> Vec<u8> {
    let entries: Vec<_> = commands.into_iter().map(|one| format!("[{},{}]", one as u16, one.json())).collect();
    format!("[{}]", entries.join(",")).into()
}

impl std::fmt::Debug for Command {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_found_by_name_and_fits_a_raw_call() {
        for command in (0..).map_while(Command::from_number) {
            assert_eq!(Command::named(&command.definition().name), Some(command));
            assert!(command.definition().parameters.len() <= MAX_PARAMETERS && command.passing().0.count_ones() <= 8);
            let original = command.original();
            assert!(original.original() == original && command.definition().reads_same_bytes(original.definition()));
        }
        assert_eq!((Command::DrawArrays.name(), Command::GlxSwapBuffers.name()), ("glDrawArrays", "glXSwapBuffers"));
    }
}
