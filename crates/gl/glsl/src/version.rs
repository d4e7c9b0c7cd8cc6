//! Versions of the language.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub number: u32,
    pub is_es: bool,
    /// It names the compatibility profile.
    pub is_compatible: bool,
}

impl Version {
    /// That of a shader which names none.
    pub fn oldest(is_es: bool) -> Version {
        Version { number: if is_es { 100 } else { 110 }, is_es, is_compatible: false }
    }

    pub fn at_least(self, desktop: u32, es: u32) -> bool {
        self.number >= if self.is_es { es } else { desktop }
    }

    /// The nearest version whose fragment shaders have `gl_PrimitiveID`, and which keeps what this one has.
    pub fn with_primitive_id(self, has_compatibility: bool) -> Option<Version> {
        match self {
            _ if self.at_least(150, 320) => Some(self),
            Version { is_es: true, number, .. } => (number >= 300).then_some(Version { number: 320, ..self }),
            _ => Some(Version { number: 150, is_es: false, is_compatible: has_compatibility }),
        }
    }

    /// What goes before a type for it to have 32 bits.
    pub(crate) fn highp(self) -> &'static str {
        if self.is_es { "highp " } else { "" }
    }
}

/// As a directive, with no line end.
impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let profile = match self {
            Version { is_es: true, number: 300.., .. } => " es",
            Version { is_compatible: true, .. } => " compatibility",
            _ => "",
        };
        write!(out, "#version {}{profile}", self.number)
    }
}
