//! The description of commands and structures, as the generator writes it and a capture carries it.

use serde::{Deserialize, Serialize};

/// A structure, or a command seen as the structure of its parameters.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
pub struct Definition {
    pub name: String,
    /// The number that stands for a command on the wire.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<u16>,
    /// The value that identifies a structure in an extension chain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returns: Option<Element>,
    pub members: Vec<Member>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    #[serde(rename = "type")]
    pub element: Element,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: Shape,
    /// A pointer that may be null although its length is not zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// A parameter that the callee writes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: bool,
    /// Names the code that decides what a pointer holds. It affects recording only, never the wire form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    Byte,
    Char,
    U16,
    U32,
    U64,
    I32,
    I64,
    F32,
    /// 32 bits of a union that holds floats or integers.
    Word,
    Enum(String),
    Flags(String),
    Flags64(String),
    Handle(String),
    /// A handle whose type is the value of the named member.
    AnyHandle(String),
    /// A pointer that means nothing outside the program, and is not recorded.
    Address,
    /// A pointer to a zero-terminated string.
    Text,
    Struct(String),
    /// The member that holds the structure's tag.
    Tag,
    /// The pointer to the next structure of an extension chain.
    Chain,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    #[default]
    One,
    /// An array inside the structure, of which only `used` elements may be valid.
    Array {
        capacity: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        used: Option<String>,
    },
    Pointer {
        length: Length,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stride: Option<String>,
    },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Length {
    Constant(u32),
    /// The value of a member, or the value that it points to.
    Member(String),
    /// A member of the structure that another member points to.
    Field(String, String),
    /// As many 32-bit words as hold a member's number of bits.
    Bits(String),
    /// Known only to the member's rule.
    Rule,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
