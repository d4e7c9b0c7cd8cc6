//! Makes valid wire bytes from definitions alone, so that it shares no mistake with the encoder or the decoder.

use framelens_schema::wire::put;
use framelens_schema::{Element, Layout, Length, Member, Shape};
use framelens_vulkan_api::{HandleKind, schema};
use std::collections::HashMap;

/// Deeper structures get no chain, which keeps a call within the nesting limit.
const DEEPEST_CHAIN: usize = 4;
const EDGES: [u64; 8] = [16, 32, 37, 1 << 16, 1 << 31, u32::MAX as u64, 1 << 63, u64::MAX];

/// The integers of one structure, by member and by the member of what that points to.
type Values<'a> = HashMap<(&'a str, Option<&'a str>), u64>;

pub struct Generator<'a> {
    /// Each choice takes a byte. Past the end all are zero, so a shorter tape gives a simpler call.
    pub tape: &'a [u8],
    /// The structures that chains are made of.
    pub links: &'a [&'static Layout],
}

/// Each kind has few ids, so that calls often name what earlier calls made.
pub fn id_of(kind: &str, which: usize) -> u64 {
    let only_one = matches!(kind, "VkInstance" | "VkPhysicalDevice" | "VkDevice");
    let kind = HandleKind::NAMES.iter().position(|name| *name == kind).expect("the kind is built in");
    (1 + 2 * kind + if only_one { 0 } else { which }) as u64
}

impl Generator<'_> {
    pub fn below(&mut self, limit: usize) -> usize {
        let bytes = if limit > 256 { 2 } else { 1 };
        (0..bytes).fold(0, |value, _| value << 8 | usize::from(*self.tape.split_off_first().unwrap_or(&0))) % limit
    }

    /// The arguments of a call, without its first `skipped` members.
    pub fn call(&mut self, command: &'static Layout, skipped: usize) -> Vec<u8> {
        let mut out = Vec::new();
        self.members(&command.definition.members[skipped..], &[], 0, &mut out);
        out
    }

    /// `outer_lengths` are the members that the structure around this one takes lengths from.
    fn members(
        &mut self,
        members: impl IntoIterator<Item = &'static Member>,
        outer_lengths: &[&str],
        depth: usize,
        out: &mut Vec<u8>,
    ) -> Values<'static> {
        let mut members: Vec<&Member> = members.into_iter().collect();
        members.sort_by_key(|member| matches!(member.shape, Shape::Pointer { .. }));
        let mut values = Values::new();
        for &member in &members {
            let name = member.name.as_str();
            let inner_lengths: Vec<&str> = members.iter().filter_map(|other| length_inside(other, name)).collect();
            for _ in 0..self.count(member, &values, out) {
                if let Element::Struct(inner) = &member.element {
                    let inner = &schema().named(inner).expect("it is defined").definition.members;
                    let inner = self.members(inner, &inner_lengths, depth + 1, out);
                    let direct = inner.into_iter().filter(|(key, _)| key.1.is_none());
                    values.extend(direct.map(|(key, value)| ((name, Some(key.0)), value)));
                } else {
                    let value = match members.iter().find_map(|other| self.measure(other, name)) {
                        Some(value) => value,
                        None if outer_lengths.contains(&name) => self.below(4) as u64,
                        None => self.number(),
                    };
                    values.insert((name, None), value);
                    self.element(member, value, depth, out);
                }
            }
        }
        values
    }

    /// A value for the member `name`, if it is the length or the stride of `array`.
    fn measure(&mut self, array: &Member, name: &str) -> Option<u64> {
        let value = match (&array.shape, &array.element) {
            (Shape::Array { capacity, used: Some(used) }, _) if used == name => self.below(*capacity as usize + 1),
            (Shape::Pointer { length: Length::Member(length), .. }, _) if length == name => self.below(4),
            (Shape::Pointer { length: Length::Bits(length), .. }, _) if length == name => self.below(70),
            (Shape::Pointer { stride: Some(stride), .. }, Element::Struct(element)) if stride == name => {
                schema().named(element)?.size + 4 * self.below(3)
            }
            _ => return None,
        };
        Some(value as u64)
    }

    /// Chooses how many elements a member has, and writes that.
    fn count(&mut self, member: &Member, values: &Values, out: &mut Vec<u8>) -> u64 {
        let value = |name: &str, inner: Option<&str>| values.get(&(name, inner)).copied().unwrap_or(0);
        let count = match &member.shape {
            Shape::One => return 1,
            Shape::Array { capacity, .. } if member.element == Element::Char => self.below(*capacity as usize) as u64,
            Shape::Array { capacity, used } => used.as_ref().map_or((*capacity).into(), |used| value(used, None)),
            Shape::Pointer { .. } if (member.optional || member.output || member.rule.is_some()) && self.rarely() => 0,
            Shape::Pointer { length, .. } => match length {
                Length::Constant(count) => (*count).into(),
                Length::Member(name) => value(name, None),
                Length::Field(name, inner) => value(name, Some(inner)),
                Length::Bits(name) => value(name, None).div_ceil(32),
                Length::Rule => self.below(4) as u64,
            },
        };
        put(out, if count == 0 && matches!(member.shape, Shape::Pointer { .. }) { 0 } else { count + 1 });
        count
    }

    fn rarely(&mut self) -> bool {
        self.below(8) == 7
    }

    fn number(&mut self) -> u64 {
        match self.below(8) {
            0..5 => self.below(4) as u64,
            5 | 6 => EDGES[self.below(EDGES.len())],
            _ => (0..8).fold(0, |value, _| value << 8 | self.below(256) as u64),
        }
    }

    fn element(&mut self, member: &Member, value: u64, depth: usize, out: &mut Vec<u8>) {
        let zigzag = |value: i64| ((value << 1) ^ (value >> 63)) as u64;
        match &member.element {
            Element::Byte => out.push(value as u8),
            Element::Char => out.push((value as u8).max(1)),
            Element::U16 => put(out, (value as u16).into()),
            Element::U32 | Element::Flags(_) => put(out, (value as u32).into()),
            Element::U64 | Element::Flags64(_) | Element::AnyHandle(_) => put(out, value),
            Element::I32 | Element::Enum(_) => put(out, zigzag((value as i32).into())),
            Element::I64 => put(out, zigzag(value as i64)),
            Element::F32 | Element::Word => out.extend((value as u32).to_le_bytes()),
            Element::Handle(_) if self.rarely() && self.rarely() => put(out, value),
            Element::Handle(kind) => put(out, id_of(kind, self.below(2))),
            Element::Text if member.shape == Shape::One && self.rarely() => out.push(0),
            Element::Text => {
                let length = self.below(6);
                put(out, length as u64 + 1);
                out.extend((0..length).map(|_| 1 + self.below(255) as u8));
            }
            Element::Chain => {
                while depth <= DEEPEST_CHAIN && self.below(4) == 3 {
                    let link = &self.links[self.below(self.links.len())].definition;
                    put(out, u64::from(link.tag.expect("a link has a tag")) + 1);
                    let members = link.members.iter().filter(|member| member.element != Element::Chain);
                    self.members(members, &[], depth + 1, out);
                }
                out.push(0);
            }
            Element::Address | Element::Tag | Element::Struct(_) => {}
        }
    }
}

/// The member of the structure behind `pointer` that is the length of `array`.
fn length_inside<'a>(array: &'a Member, pointer: &str) -> Option<&'a str> {
    match &array.shape {
        Shape::Pointer { length: Length::Field(outer, inner), .. } if outer == pointer => Some(inner),
        _ => None,
    }
}
