//! Takes called display lists apart into their draws.
//!
//! A list's calls are then made one by one. That gives the same result unless they read pixels or buffers when the
//! list was compiled, so such a list stays whole.

use super::immediate::{Primitive, plain_draw, rectangle};
use super::{DrawCall, Frame, Span};
use framelens_gl_api::{Call, Command, Effect, Kind, Length, gl};
use framelens_gl_driver::pixels::type_bytes;
use framelens_gl_state::{Id, List, State};
use framelens_query::Draw;
use framelens_schema::wire::Log;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

/// As deep as drivers go.
const MAX_NESTING: u32 = 64;
/// Of all the lists that a frame calls. Later lists stay whole.
const MAX_PIECES: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct Drawn {
    pub arrays: Span,
    pub calls: Span,
    pub mode: Option<u32>,
    pub draw: Option<Draw>,
}

#[derive(Clone, Copy)]
pub enum Piece {
    Plain(Span),
    Draw(Drawn),
    /// It calls lists, or changes how `glCallLists` finds them.
    Calling(Span),
    /// A `glBegin`, or a `glEnd`, whose partner is outside the list.
    Edge {
        opens: bool,
    },
    /// It must be run by the driver's own list.
    Sealed {
        draws: bool,
    },
}

/// What a call of lists comes to.
#[derive(Default)]
pub struct Expansion {
    /// Only plain pieces and draws.
    pub pieces: Vec<Piece>,
    pub is_sealed: bool,
    pub draws: bool,
    /// Whether it leaves a primitive open, if it changes that.
    pub opens: Option<bool>,
}

#[derive(Default)]
pub struct Lists {
    /// By the list's address, which the frame keeps in use.
    known: FxHashMap<*const List, Rc<[Piece]>>,
    visited: usize,
}

/// The calls of some bytes of a log, each with its span.
pub fn spans(bytes: &[u8], whole: Span) -> impl Iterator<Item = Result<(Call<'_>, Span), framelens_schema::Malformed>> {
    let mut start = whole.start;
    Log::new(bytes).map(move |entry| {
        let (number, arguments) = entry?;
        let end = whole.start + (arguments.as_ptr_range().end.addr() - bytes.as_ptr().addr()) as u32;
        let command = Command::from_number(number);
        let command = command.ok_or_else(|| framelens_schema::Malformed(format!("command {number} is not defined")))?;
        Ok((Call::decode(command, arguments)?, Span { log: whole.log, start: std::mem::replace(&mut start, end), end }))
    })
}

/// A draw that is one call.
pub fn drawn_by(call: &Call, arrays: Span, calls: Span) -> Drawn {
    let (mode, draw) = match DrawCall::of(call) {
        Some(from_arrays) => (Some(from_arrays.mode), from_arrays.draw(0).filter(|_| from_arrays.parts() == 1)),
        None => rectangle(call).map(|_| (gl::POLYGON, plain_draw(4))).unzip(),
    };
    Drawn { arrays, calls, mode, draw }
}

fn take_apart(list: &List, log: u32) -> Vec<Piece> {
    use Command::*;
    let (mut pieces, mut arrays, mut open) = (Vec::new(), Span::default(), None::<(Primitive, Span)>);
    if list.read_buffers || u32::try_from(list.calls.len()).is_err() {
        return vec![Piece::Sealed { draws: true }];
    }
    for (call, span) in spans(&list.calls, Span { log, start: 0, end: 0 }).map_while(Result::ok) {
        let takes_pixels = || {
            let mut lengths = call.command.definition().parameters.iter().map(|one| one.length);
            lengths.any(|length| matches!(length, Some(Length::Image | Length::Compressed | Length::PixelMap)))
        };
        let piece = match (call.command.original(), call.command.effect(), &mut open) {
            (End, _, Some((primitive, first))) => {
                let (calls, mode, draw) = (Span { end: span.end, ..*first }, primitive.mode, primitive.draw());
                open = None;
                Piece::Draw(Drawn { arrays: std::mem::take(&mut arrays), calls, mode, draw })
            }
            (.., Some((primitive, _))) => {
                primitive.add(&call);
                continue;
            }
            (Begin, ..) => {
                open = Some((Primitive::begin(call.get(0)), span));
                continue;
            }
            (AddedClientArrays, ..) => {
                arrays = span;
                continue;
            }
            (PixelStorei, ..) | (_, Effect::Added, _) => continue,
            (End, ..) => Piece::Edge { opens: false },
            (CallList | CallLists | ListBase, ..) => Piece::Calling(span),
            (_, effect, _) if takes_pixels() => Piece::Sealed { draws: effect == Effect::Draw },
            (_, Effect::Draw, _) => Piece::Draw(drawn_by(&call, std::mem::take(&mut arrays), span)),
            (_, Effect::Clear | Effect::Copy | Effect::Dispatch, _) => Piece::Sealed { draws: true },
            _ => Piece::Plain(span),
        };
        match (pieces.last_mut(), piece) {
            (Some(Piece::Plain(last)), Piece::Plain(next)) if last.end == next.start => last.end = next.end,
            _ => pieces.push(piece),
        }
    }
    pieces.extend(open.map(|_| Piece::Edge { opens: true }));
    pieces
}

fn names_in(call: &Call, base: u32) -> Vec<u32> {
    if call.command.original() == Command::CallList {
        return vec![call.get(0)];
    }
    let kind = call.get(1);
    let name = |bytes: &[u8]| {
        let fold = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
        let little = bytes.iter().rev().fold(0, fold);
        base.wrapping_add(match kind {
            gl::BYTE => little as i8 as u32,
            gl::SHORT => little as i16 as u32,
            gl::FLOAT => f32::from_bits(little) as i32 as u32,
            gl::_2_BYTES | gl::_3_BYTES | gl::_4_BYTES => bytes.iter().fold(0, fold),
            _ => little,
        })
    };
    call.bytes(2).chunks_exact(type_bytes(kind).max(1)).take(MAX_PIECES).map(name).collect()
}

pub struct Expander<'a> {
    pub lists: &'a mut Lists,
    pub frame: &'a mut Frame,
    pub state: &'a State,
    pub context: Id,
    /// The value of `GL_LIST_BASE`.
    pub base: &'a mut u32,
}

impl Expander<'_> {
    pub fn expand(mut self, call: &Call) -> Expansion {
        let mut expansion = Expansion::default();
        self.add_all(names_in(call, *self.base), 0, &mut expansion);
        expansion
    }

    fn add_all(&mut self, names: Vec<u32>, depth: u32, out: &mut Expansion) {
        for name in names.into_iter().filter(|_| depth < MAX_NESTING) {
            self.lists.visited += 1;
            if self.lists.visited > MAX_PIECES {
                (out.is_sealed, out.draws) = (true, true);
                return;
            }
            let Some(list) = self.state.object(self.context, Kind::List, name).and_then(|one| one.list.as_ref()) else {
                continue;
            };
            let pieces = Rc::clone(self.lists.known.entry(Arc::as_ptr(list)).or_insert_with(|| {
                self.frame.lists.push(Arc::clone(list));
                take_apart(list, self.frame.lists.len() as u32).into()
            }));
            self.lists.visited += pieces.len();
            pieces.iter().for_each(|&piece| self.add(piece, depth, out));
        }
    }

    fn add(&mut self, piece: Piece, depth: u32, out: &mut Expansion) {
        match piece {
            Piece::Plain(_) | Piece::Draw(_) => {
                out.draws |= matches!(piece, Piece::Draw(_));
                out.pieces.push(piece);
            }
            Piece::Sealed { draws } => (out.is_sealed, out.draws) = (true, out.draws || draws),
            Piece::Edge { opens } => (out.is_sealed, out.draws, out.opens) = (true, out.draws || !opens, Some(opens)),
            Piece::Calling(span) => {
                let Some(call) = self.frame.calls(span).next() else { return };
                if call.command == Command::ListBase {
                    *self.base = call.get(0);
                    out.pieces.push(Piece::Plain(span));
                } else {
                    let names = names_in(&call, *self.base);
                    drop(call);
                    self.add_all(names, depth + 1, out);
                }
            }
        }
    }
}
