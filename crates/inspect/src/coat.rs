//! An engine answers a [`Question`] by making draws again on a canvas. Each time is a coat of paint, which later ones cover.

use crate::Question;
use framelens_query::Test;

/// The value that a draw paints, and the tests that it is subject to.
#[derive(Clone, Copy)]
pub struct Coat {
    pub value: u32,
    pub adds: bool,
    pub edges: bool,
    pub culling: bool,
    pub scissor: bool,
    pub stencil: bool,
    pub depth: bool,
    pub discards: bool,
    /// Depth and stencil are written, to a copy. No question needs that, so an engine need not offer it.
    pub writes: bool,
}

impl Coat {
    const PLAIN: Coat = Coat {
        value: 1,
        adds: false,
        edges: false,
        culling: false,
        scissor: false,
        stencil: false,
        depth: false,
        discards: false,
        writes: false,
    };
    pub const VISIBLE: Coat = Coat { culling: true, scissor: true, ..Coat::PLAIN };
    pub const TESTED: Coat = Coat { stencil: true, depth: true, discards: true, ..Coat::VISIBLE };
    pub const COUNTED: Coat = Coat { adds: true, ..Coat::PLAIN };

    /// For [`Question::Shaders`], with the place of the draw's shader in the painting's list.
    pub fn of_shader(place: usize) -> Coat {
        Coat { value: place as u32 + 1, ..Coat::TESTED }
    }
}

impl Question {
    /// In order. [`Question::Shaders`] has none that serve every draw: see [`Coat::of_shader`].
    pub fn coats(self) -> Vec<Coat> {
        let passing = Coat { value: 2, ..Coat::VISIBLE };
        match self {
            Question::Covered => vec![Coat::PLAIN],
            Question::Edges => vec![Coat { edges: true, ..Coat::PLAIN }],
            Question::Passes(Test::Culling) => vec![Coat { culling: false, ..Coat::VISIBLE }, passing],
            Question::Passes(Test::Scissor) => vec![Coat { scissor: false, ..Coat::VISIBLE }, passing],
            Question::Passes(Test::Stencil) => vec![Coat::VISIBLE, Coat { stencil: true, ..passing }],
            Question::Passes(_) => vec![Coat::VISIBLE, Coat { depth: true, ..passing }],
            Question::Fragments => vec![Coat { adds: true, ..Coat::VISIBLE }],
            Question::Shaders => Vec::new(),
        }
    }
}
