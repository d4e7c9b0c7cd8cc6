//! The faults that `--fault` plants. Each is one slip that a programmer might make, and lasts for the whole run.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Uniform,
    Blend,
    Texture,
    Texels,
    Shader,
    MissingDraw,
    ExtraDraw,
    Order,
    Depth,
    Culling,
    Sampler,
    Vertices,
    Dispatch,
    Nan,
}

/// Each with its name, and what it does.
pub const ALL: [(Fault, &str, &str); 14] = [
    (Fault::Uniform, "uniform", "The jade moon is not glossy"),
    (Fault::Blend, "blend", "The glass adds its light, and hides nothing"),
    (Fault::Texture, "texture", "The upper step is made of bricks"),
    (Fault::Texels, "texels", "The bricks have red and blue swapped"),
    (Fault::Shader, "shader", "Tone mapping has a longer exposure"),
    (Fault::MissingDraw, "missing-draw", "Pillar 3 has only its shadow"),
    (Fault::ExtraDraw, "extra-draw", "The blue pane is drawn twice"),
    (Fault::Order, "order", "The glass is drawn from front to back"),
    (Fault::Depth, "depth", "The embers show through everything"),
    (Fault::Culling, "culling", "Shadows are cast by back faces"),
    (Fault::Sampler, "sampler", "Patterns are not repeated"),
    (Fault::Vertices, "vertices", "The ring is too thick"),
    (Fault::Dispatch, "dispatch", "The last embers are not simulated"),
    (Fault::Nan, "nan", "The coral moon emits NaN"),
];

static PLANTED: OnceLock<Fault> = OnceLock::new();

pub fn plant(fault: Fault) {
    PLANTED.get_or_init(|| fault);
}

impl Fault {
    pub fn is_planted(self) -> bool {
        PLANTED.get() == Some(&self)
    }

    pub fn choose<T>(self, right: T, wrong: T) -> T {
        if self.is_planted() { wrong } else { right }
    }
}
