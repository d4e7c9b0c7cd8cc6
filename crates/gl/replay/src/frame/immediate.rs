//! The vertices that calls give one by one.

use framelens_gl_api::{Call, Command, Type, Word, gl};
use framelens_gl_driver::arrays::{GENERIC, Slot};
use framelens_query::Draw;
use framelens_texel::{Channel, Component, Numeric};
use std::sync::LazyLock;

pub const POSITION: Slot = (gl::VERTEX_ARRAY, 0);

#[derive(Clone, Copy)]
struct Setter {
    array: u32,
    /// Its first argument is a texture unit or a generic index.
    is_indexed: bool,
    normalises: bool,
    is_half: bool,
}

fn setter(name: &str) -> Option<Setter> {
    const STEMS: [(&str, u32); 10] = [
        ("glVertexAttribI", GENERIC),
        ("glVertexAttribL", GENERIC),
        ("glVertexAttrib", GENERIC),
        ("glVertex", gl::VERTEX_ARRAY),
        ("glNormal", gl::NORMAL_ARRAY),
        ("glColor", gl::COLOR_ARRAY),
        ("glSecondaryColor", gl::SECONDARY_COLOR_ARRAY),
        ("glTexCoord", gl::TEXTURE_COORD_ARRAY),
        ("glMultiTexCoord", gl::TEXTURE_COORD_ARRAY),
        ("glFogCoord", gl::FOG_COORD_ARRAY),
    ];
    let (stem, array) = STEMS.into_iter().find(|(stem, _)| name.starts_with(stem))?;
    let rest = &name[stem.len()..];
    let kind =
        rest.strip_prefix(['1', '2', '3', '4']).or(Some(rest).filter(|rest| rest.starts_with(['f', 'd', 'h'])))?;
    Some(Setter {
        array,
        is_indexed: array == GENERIC || stem == "glMultiTexCoord",
        normalises: kind.starts_with('N')
            || matches!(array, gl::NORMAL_ARRAY | gl::COLOR_ARRAY | gl::SECONDARY_COLOR_ARRAY),
        is_half: kind.starts_with('h'),
    })
}

static SETTERS: LazyLock<Vec<Option<Setter>>> =
    LazyLock::new(|| (0..).map_while(Command::from_number).map(|command| setter(command.name())).collect());

/// The attribute that a call sets. Setting [`POSITION`] makes a vertex.
pub fn slot_of(call: &Call) -> Option<Slot> {
    let Setter { array, is_indexed, .. } = SETTERS[call.command as usize]?;
    Some(match (array, if is_indexed { call.get::<u32>(0) } else { 0 }) {
        (GENERIC, 0) => POSITION,
        (gl::TEXTURE_COORD_ARRAY, unit) => (array, unit.saturating_sub(gl::TEXTURE0)),
        slot => slot,
    })
}

fn numbers<'a>(call: &'a Call, first: usize) -> impl Iterator<Item = (&'static Type, f64)> + 'a {
    let parameters = call.command.definition().parameters.iter().enumerate().skip(first);
    let words = parameters.flat_map(|(place, one)| call.elements::<u64>(place).map(move |word| (&one.element, word)));
    words.map(|(of, word)| match of {
        Type::F32 => (of, f32::from_word(word).into()),
        Type::F64 => (of, f64::from_word(word)),
        _ if of.is_signed() => (of, word as i64 as f64),
        _ => (of, word as f64),
    })
}

/// What a call that has a [`slot_of`] sets it to.
pub fn value_of(call: &Call) -> [f32; 4] {
    let mut value = [0.0, 0.0, 0.0, 1.0];
    let Some(Setter { is_indexed, normalises, is_half, .. }) = SETTERS[call.command as usize] else { return value };
    for (own, (of, number)) in value.iter_mut().zip(numbers(call, is_indexed.into())) {
        let half = Component { channel: Channel::Red, offset: 0, bits: 16, numeric: Numeric::Float };
        let most = (u64::MAX >> (64 - 8 * of.bytes() + usize::from(of.is_signed()))) as f64;
        *own = match () {
            _ if is_half => half.value(&(number as u16).to_le_bytes()),
            _ if normalises && !of.is_float() => (number / most).max(-1.0),
            _ => number,
        } as f32;
    }
    value
}

/// The corners of a `glRect` call.
pub fn rectangle(call: &Call) -> Option<[[f32; 4]; 4]> {
    call.command.definition().name.starts_with("glRect").then_some(())?;
    let [left, bottom, right, top] =
        numbers(call, 0).map(|(_, number)| number as f32).collect::<Vec<_>>().try_into().ok()?;
    Some([[left, bottom], [right, bottom], [right, top], [left, top]].map(|[x, y]| [x, y, 0.0, 1.0]))
}

/// Whether a call may make vertices whose values are not its arguments.
pub fn hides_vertices(call: &Call) -> bool {
    let name = &call.command.definition().name;
    SETTERS[call.command as usize].is_none()
        && ["glArrayElement", "glEval", "glCallList", "glVertexP", "glVertexAttrib"]
            .iter()
            .any(|stem| name.starts_with(stem))
}

pub fn plain_draw(count: u32) -> Draw {
    Draw { count, instances: 1, ..Draw::default() }
}

/// Follows the calls from a `glBegin`.
#[derive(Clone, Copy, Default)]
pub struct Primitive {
    pub mode: Option<u32>,
    count: Option<u32>,
}

impl Primitive {
    pub fn begin(mode: u32) -> Self {
        Primitive { mode: Some(mode), count: Some(0) }
    }

    pub fn add(&mut self, call: &Call) {
        self.count = match call.command.original() {
            Command::CallList | Command::CallLists => None,
            _ if slot_of(call) == Some(POSITION) || hides_vertices(call) => {
                self.count.map(|count| count.saturating_add(1))
            }
            _ => self.count,
        };
    }

    pub fn draw(&self) -> Option<Draw> {
        self.count.map(plain_draw)
    }
}
