//! Overlays: each gives some pixels of a picture the colour of an entry in its legend.

mod heat;
mod primitives;
mod shaders;
mod triangle_size;
mod viewport;
mod wireframe;

use crate::images::Texture;
use crate::{Engine, Painting, Question, Result};
use framelens_query::{EventId, FailureKind, Graphics, LegendEntry, Overlay, Shown, Test};

type Rgb = [u8; 3];

const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];
const BLUE: Rgb = [0, 0, 255];
const MAGENTA: Rgb = [204, 26, 204];
const LIME: Rgb = [200, 255, 0];

/// How the picture shows where nothing is marked.
#[derive(Clone, Copy)]
enum Backdrop {
    Plain,
    Dimmed,
    Grey,
}

/// An overlay, apart from the picture that it goes over.
pub(crate) struct Marks {
    /// For each pixel, one more than its place in the legend, or 0.
    entries: Vec<u32>,
    pub legend: Vec<LegendEntry>,
    backdrop: Backdrop,
}

fn entry(colour: Rgb, meaning: impl ToString) -> LegendEntry {
    LegendEntry { colour, meaning: meaning.to_string(), pixels: 0, shader: None }
}

/// An event's target.
struct Canvas<'a> {
    engine: &'a mut dyn Engine,
    at: EventId,
    target: &'a Shown,
}

impl Canvas<'_> {
    fn paint(&mut self, question: Question) -> Result<Painting> {
        self.engine.paint(self.at, self.target, question)
    }

    fn graphics(&mut self) -> Result<Graphics> {
        let state = self.engine.state(self.at)?;
        let no_draw = format!("event {} ({}) is no draw, and this overlay needs one", self.at, state.event.name);
        state.graphics.ok_or_else(|| FailureKind::BadRequest.because(no_draw))
    }

    fn test(&mut self, test: Test, name: &str) -> Result<Marks> {
        let legend = vec![entry(RED, format!("fails {name}")), entry(GREEN, format!("passes {name}"))];
        Ok(Marks { entries: self.paint(Question::Passes(test))?.values, legend, backdrop: Backdrop::Plain })
    }
}

fn not_finite(texture: &Texture) -> Result<Marks> {
    let tests: [fn(f32) -> bool; 3] = [f32::is_nan, |value| value == f32::INFINITY, |value| value == f32::NEG_INFINITY];
    let entry_of =
        |texel: &[f32; 4]| (1..).zip(tests).find(|(_, is)| texel.iter().copied().any(is)).map_or(0, |it| it.0);
    Ok(Marks {
        entries: texture.values()?.iter().map(entry_of).collect(),
        legend: vec![entry(RED, "NaN"), entry(GREEN, "positive infinity"), entry(BLUE, "negative infinity")],
        backdrop: Backdrop::Grey,
    })
}

impl Marks {
    pub fn find(engine: &mut dyn Engine, at: EventId, texture: &Texture, overlay: Overlay) -> Result<Marks> {
        let canvas = &mut Canvas { engine, at, target: &texture.shown };
        let mut marks = match overlay {
            Overlay::Highlight => Ok(Marks {
                entries: canvas.paint(Question::Covered)?.values,
                legend: vec![entry(MAGENTA, "the draw")],
                backdrop: Backdrop::Dimmed,
            }),
            Overlay::Wireframe => Ok(Marks {
                entries: wireframe::values(canvas)?,
                legend: vec![entry(LIME, "the draw's edges")],
                backdrop: Backdrop::Plain,
            }),
            Overlay::Depth => canvas.test(Test::Depth, "the depth test"),
            Overlay::Stencil => canvas.test(Test::Stencil, "the stencil test"),
            Overlay::Backface => canvas.test(Test::Culling, "culling"),
            Overlay::Viewport => viewport::marks(canvas),
            Overlay::Nan => not_finite(texture),
            Overlay::Overdraw => heat::overdraw(canvas),
            Overlay::TriangleSize => triangle_size::marks(canvas),
            Overlay::Shaders => shaders::marks(canvas),
        }?;
        for &entry in &marks.entries {
            if let Some(entry) = marks.legend.get_mut((entry as usize).wrapping_sub(1)) {
                entry.pixels += 1;
            }
        }
        Ok(marks)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// The result is opaque, and a marked pixel has exactly its entry's colour.
    pub fn draw_over(&self, rgba8: &mut [u8]) {
        for (pixel, &entry) in rgba8.as_chunks_mut::<4>().0.iter_mut().zip(&self.entries) {
            let [red, green, blue, _] = *pixel;
            let [red, green, blue] = match (self.legend.get((entry as usize).wrapping_sub(1)), self.backdrop) {
                (Some(entry), _) => entry.colour,
                (None, Backdrop::Plain) => [red, green, blue],
                (None, Backdrop::Dimmed) => [red / 3, green / 3, blue / 3],
                (None, Backdrop::Grey) => {
                    [((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8) as u8; 3]
                }
            };
            *pixel = [red, green, blue, 255];
        }
    }
}
