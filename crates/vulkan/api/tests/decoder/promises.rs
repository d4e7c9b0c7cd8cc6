//! Walks a decoded call as typed code would, and panics where it breaks a promise of the decoder.

use framelens_schema::{Arena, Decoded, Element, Layout, Length, Member, Shape};
use framelens_vulkan_api::schema;
use std::ops::Range;

pub fn check(command: &Layout, decoded: &Decoded, arena: &Arena) {
    let mut walk = Walk { unclaimed: used_by(arena), measured: &decoded.measured };
    walk.claim(decoded.arguments as usize, command.size);
    walk.structure(command, decoded.arguments as usize, false);
    assert!(walk.measured.is_empty(), "a length was measured for no array");
}

/// Holds whether the call was refused or not.
pub fn check_memory(arena: &Arena, wire_bytes: usize) {
    let used: usize = used_by(arena).iter().map(Range::len).sum();
    // Beyond its budget, the decoder may round one allocation for each byte up to a word.
    assert!(used <= (16 << 20) + (64 + 8) * wire_bytes, "{wire_bytes} bytes took {used} bytes of memory");
}

fn used_by(arena: &Arena) -> Vec<Range<usize>> {
    // SAFETY: nothing is allocated while the chunks are listed, and none is read here.
    unsafe { arena.iter_allocated_chunks_raw() }.map(|(start, bytes)| start as usize..start as usize + bytes).collect()
}

struct Walk<'a> {
    /// The arena's bytes that no pointer has led to yet. An array that is too short runs into another's.
    unclaimed: Vec<Range<usize>>,
    measured: &'a [usize],
}

impl Walk<'_> {
    fn claim(&mut self, start: usize, bytes: usize) {
        let free = self.unclaimed.iter().rposition(|free| free.start <= start && start + bytes <= free.end);
        let free = self.unclaimed.swap_remove(free.expect("a pointer leads to fewer bytes than the call states"));
        self.unclaimed.extend([free.start..start, start + bytes..free.end].into_iter().filter(|rest| rest.len() >= 8));
        assert!(start.is_multiple_of(8), "a pointer is misaligned");
    }

    fn structure(&mut self, layout: &Layout, base: usize, chained: bool) {
        let mut members: Vec<_> = layout.definition.members.iter().enumerate().collect();
        members.sort_by_key(|(_, member)| matches!(member.shape, Shape::Pointer { .. }));
        for (index, member) in members.into_iter().filter(|(_, one)| !(chained && one.element == Element::Chain)) {
            let at = base + layout.offset_of(index).expect("each member has a place");
            let size = size_of_element(&member.element);
            let (start, count, step) = match &member.shape {
                Shape::One => (at, 1, size),
                // The elements past those in use are zeros, and hold no pointers in Vulkan.
                Shape::Array { .. } => continue,
                Shape::Pointer { length, stride } => {
                    let (start, count) = (read(at, 8), self.length(layout, base, length));
                    if start == 0 {
                        let may_be_null = count == 0 || member.optional || member.output || member.rule.is_some();
                        assert!(may_be_null, "{}.{} is null", layout.definition.name, member.name);
                        continue;
                    }
                    let step = stride.as_ref().filter(|_| count > 1).map_or(size, |name| value(layout, base, name));
                    assert!(count > 0 && step >= size);
                    self.claim(start, (count - 1) * step + size);
                    (start, count, step)
                }
            };
            (0..count).for_each(|index| self.element(layout, member, start + index * step));
        }
    }

    fn length(&mut self, layout: &Layout, base: usize, length: &Length) -> usize {
        match length {
            Length::Constant(count) => *count as usize,
            Length::Member(name) => value(layout, base, name),
            Length::Bits(name) => value(layout, base, name).div_ceil(32),
            Length::Rule => *self.measured.split_off_first().expect("each such array is measured"),
            Length::Field(name, inner) => match (place(layout, base, name), inner) {
                ((Member { element: Element::Struct(target), .. }, at), inner) if at != 0 => {
                    value(named(target), at, inner)
                }
                _ => 0,
            },
        }
    }

    fn element(&mut self, layout: &Layout, member: &Member, at: usize) {
        match &member.element {
            Element::Struct(name) => self.structure(named(name), at, false),
            Element::Tag => assert_eq!(read(at, 4), layout.definition.tag.unwrap_or(0) as usize),
            Element::Address => assert_eq!(read(at, 8), 0),
            Element::Text if read(at, 8) == 0 => {
                assert!(member.shape == Shape::One, "{}.{} holds a null string", layout.definition.name, member.name);
            }
            Element::Text => {
                let start = read(at, 8);
                let free = self.unclaimed.iter().rfind(|free| free.contains(&start)).expect("a string is in the arena");
                let length = (start..free.end).position(|at| read(at, 1) == 0).expect("a string has an end");
                self.claim(start, length + 1);
            }
            Element::Chain => {
                let mut link = read(at, 8);
                while link != 0 {
                    self.claim(link, 16);
                    let layout = schema().tagged(read(link, 4) as u32).expect("a chain holds known structures");
                    if layout.size > 16 {
                        self.claim(link + 16, layout.size - 16);
                    }
                    self.structure(layout, link, true);
                    link = read(link + 8, 8);
                }
            }
            _ => {}
        }
    }
}

fn read(address: usize, bytes: usize) -> usize {
    // SAFETY: the walk reads only what it has found to be inside the arena.
    let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, bytes) };
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

fn named(name: &str) -> &'static Layout {
    schema().named(name).expect("the structure is built in")
}

/// Where a member's value is: in the structure, or behind a pointer that may be null.
fn place<'a>(layout: &'a Layout, base: usize, name: &str) -> (&'a Member, usize) {
    let index = layout.definition.members.iter().position(|member| member.name == name).expect("the member exists");
    let (member, at) = (&layout.definition.members[index], base + layout.offset_of(index).expect("it has a place"));
    (member, if member.shape == Shape::One { at } else { read(at, 8) })
}

fn value(layout: &Layout, base: usize, name: &str) -> usize {
    let (member, at) = place(layout, base, name);
    if at == 0 { 0 } else { read(at, size_of_element(&member.element)) }
}

fn size_of_element(element: &Element) -> usize {
    use Element::*;
    match element {
        Byte | Char => 1,
        U16 => 2,
        U32 | I32 | F32 | Word | Enum(_) | Flags(_) | Tag => 4,
        U64 | I64 | Flags64(_) | Handle(_) | AnyHandle(_) | Address | Text | Chain => 8,
        Struct(name) => named(name).size,
    }
}

/// Whether the short way reads a command of a log. If so, it must agree with the decoder.
pub fn check_flat(number: u16, bytes: &[u8]) -> bool {
    use framelens_schema::{First, FlatRoom, KeepIds};
    use framelens_vulkan_api::Call;
    let (mut room, arena) = (FlatRoom::default(), Arena::new());
    let Some(flat) = Call::decode_flat(number, bytes, &mut KeepIds, &mut room) else { return false };
    let general = Call::decode(number, bytes, First::Omitted, &mut KeepIds, &arena).expect("the short way read it");
    // SAFETY: both have just been decoded.
    unsafe { assert_eq!(flat.to_record(), general.to_record(), "{}", flat.name()) };
    true
}
