//! Definitions resolved into offsets and indices, laid out as a 64-bit C compiler would.

use crate::{Definition, Element, Length, Malformed, Member, Shape, malformed};
use rustc_hash::FxHashMap;

const _: () = assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"));

const MAX_DEFINITIONS: usize = 16_384;
const MAX_MEMBERS: usize = 256;
/// A view repeats names for each element, so long ones would turn a few bytes into gigabytes.
const MAX_NAME_BYTES: usize = 128;
const MAX_STRUCT_BYTES: usize = 64 << 10;
/// Where every extensible structure keeps its chain pointer.
pub(crate) const CHAIN_OFFSET: usize = 8;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Kind {
    Byte,
    U16,
    U32,
    U64,
    I32,
    I64,
    Raw32,
    Handle(u16),
    AnyHandle { type_offset: u16 },
    Address,
    Text,
    Struct(u16),
    Tag,
    Chain,
}

/// An unsigned integer in a structure.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Place {
    offset: u16,
    wide: bool,
}

impl Place {
    #[inline(always)]
    pub(crate) unsafe fn read(self, base: *const u8) -> usize {
        let at = base.add(self.offset.into());
        if self.wide { at.cast::<usize>().read_unaligned() } else { at.cast::<u32>().read_unaligned() as usize }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Count {
    Constant(u32),
    Value(Place),
    Behind { pointer: u16, place: Place },
    Bits(Place),
    Rule,
}

impl Count {
    #[inline(always)]
    pub(crate) unsafe fn read(self, base: *const u8) -> usize {
        match self {
            Count::Constant(count) => count as usize,
            Count::Value(place) => place.read(base),
            Count::Behind { pointer, place } => {
                let target = base.add(pointer.into()).cast::<*const u8>().read();
                if target.is_null() { 0 } else { place.read(target) }
            }
            Count::Bits(place) => place.read(base).div_ceil(32),
            Count::Rule => 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Form {
    One,
    Chars { capacity: u32 },
    Array { capacity: u32, used: Option<Place> },
    Pointer { count: Count, stride: Option<Place> },
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub kind: Kind,
    pub form: Form,
    pub offset: usize,
    pub element_size: usize,
    pub member: usize,
    pub rule: Option<u16>,
    pub optional: bool,
    pub output: bool,
}

impl Field {
    pub(crate) fn is_single_pointer(&self) -> bool {
        matches!(self.form, Form::Pointer { count: Count::Constant(1), .. })
    }
}

/// A definition with its size and its fields in wire order: values first, then pointers.
#[derive(Clone, Debug)]
pub struct Layout {
    pub definition: Definition,
    pub index: usize,
    pub size: usize,
    align: usize,
    pub(crate) fields: Vec<Field>,
}

impl Layout {
    pub fn offset_of(&self, member: usize) -> Option<usize> {
        self.fields.iter().find(|field| field.member == member).map(|field| field.offset)
    }
}

#[derive(Default, Debug)]
pub struct Schema {
    layouts: Vec<Layout>,
    by_name: FxHashMap<String, usize>,
    by_tag: FxHashMap<u32, usize>,
    by_command: Vec<Option<usize>>,
    handle_kinds: Vec<String>,
    rules: Vec<String>,
}

impl Schema {
    /// An empty schema that numbers handle kinds and rules by their places in these lists.
    pub fn numbering(handle_kinds: &[&str], rules: &[&str]) -> Self {
        let owned = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        Schema { handle_kinds: owned(handle_kinds), rules: owned(rules), ..Schema::default() }
    }

    pub fn layouts(&self) -> &[Layout] {
        &self.layouts
    }

    pub fn named(&self, name: &str) -> Option<&Layout> {
        self.by_name.get(name).map(|&index| &self.layouts[index])
    }

    pub fn tagged(&self, tag: u32) -> Option<&Layout> {
        self.by_tag.get(&tag).map(|&index| &self.layouts[index])
    }

    #[inline]
    pub fn command(&self, number: u64) -> Option<&Layout> {
        self.by_command.get(number as usize).copied().flatten().map(|index| &self.layouts[index])
    }

    /// The structures that `layout` holds or points to directly.
    pub fn dependencies<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = &'a Layout> {
        layout.fields.iter().filter_map(|field| match field.kind {
            Kind::Struct(index) => Some(&self.layouts[usize::from(index)]),
            _ => None,
        })
    }

    /// Adds a definition to a list after those that it needs, leaving out any that is not new.
    pub fn collect<'a>(&'a self, index: usize, is_new: &mut dyn FnMut(usize) -> bool, list: &mut Vec<&'a Definition>) {
        if is_new(index) {
            self.dependencies(&self.layouts[index]).for_each(|inner| self.collect(inner.index, is_new, list));
            list.push(&self.layouts[index].definition);
        }
    }

    /// Whether bytes written for `theirs` can be read as `ours`. Names do not matter: registries rename things.
    pub fn reads_same_bytes(&self, ours: &Layout, other: &Schema, theirs: &Layout) -> bool {
        ours.fields.len() == theirs.fields.len()
            && ours.fields.iter().zip(&theirs.fields).all(|(a, b)| {
                (a.form, a.offset) == (b.form, b.offset)
                    && match (a.kind, b.kind) {
                        (Kind::Handle(_), Kind::Handle(_)) => true,
                        (Kind::Struct(a), Kind::Struct(b)) => {
                            self.reads_same_bytes(&self.layouts[usize::from(a)], other, &other.layouts[usize::from(b)])
                        }
                        (a, b) => a == b,
                    }
            })
    }

    /// Adds a definition. Those that it names must have been added before, which rules out cycles.
    pub fn add(&mut self, definition: Definition) -> Result<&Layout, Malformed> {
        let index = self.layouts.len();
        let members = definition.members.iter().map(|member| &member.name);
        if members.chain([&definition.name]).any(|name| name.len() > MAX_NAME_BYTES) {
            return Err(malformed(format!("a definition has a name longer than {MAX_NAME_BYTES} bytes")));
        }
        let name = definition.name.clone();
        let layout =
            self.lay_out(definition).map_err(|cause| malformed(format!("the definition of {name} {cause}")))?;
        if let Some(tag) = layout.definition.tag {
            self.by_tag.insert(tag, index);
        }
        if let Some(number) = layout.definition.command.map(usize::from) {
            self.by_command.resize(self.by_command.len().max(number + 1), None);
            self.by_command[number] = Some(index);
        }
        self.by_name.insert(name, index);
        self.layouts.push(layout);
        Ok(&self.layouts[index])
    }

    fn lay_out(&mut self, definition: Definition) -> Result<Layout, String> {
        if self.layouts.len() >= MAX_DEFINITIONS {
            return Err(format!("is past the limit of {MAX_DEFINITIONS} definitions"));
        }
        if !(1..=MAX_MEMBERS).contains(&definition.members.len()) {
            return Err(format!("does not have 1 to {MAX_MEMBERS} members"));
        }
        let (mut fields, mut size, mut align) = (Vec::new(), 0usize, 1);
        for (position, member) in definition.members.iter().enumerate() {
            let (kind, element_size, element_align) = self.kind_of(&member.element)?;
            let (field_size, field_align) = match member.shape {
                Shape::One => (element_size, element_align),
                Shape::Array { capacity, .. } => (element_size * capacity.max(1) as usize, element_align),
                Shape::Pointer { .. } => (8, 8),
            };
            let offset = size.next_multiple_of(field_align);
            (size, align) = (offset + field_size, align.max(field_align));
            if size >= MAX_STRUCT_BYTES {
                return Err(format!("is larger than {MAX_STRUCT_BYTES} bytes"));
            }
            let rule = member.rule.as_deref().map(|rule| intern(&mut self.rules, rule));
            let (optional, output) = (member.optional, member.output);
            fields.push(Field {
                kind,
                form: Form::One,
                offset,
                element_size,
                member: position,
                rule,
                optional,
                output,
            });
        }
        let mut layout =
            Layout { definition, index: self.layouts.len(), size: size.next_multiple_of(align), align, fields };
        for position in 0..layout.fields.len() {
            let member = &layout.definition.members[position];
            layout.fields[position].form = self.form_of(&layout, member)?;
            if let Element::AnyHandle(selector) = &member.element {
                layout.fields[position].kind = Kind::AnyHandle { type_offset: place_of(&layout, selector)?.offset };
            }
        }
        let header_at = |kind, offset| layout.fields.iter().any(|field| (field.kind, field.offset) == (kind, offset));
        if layout.definition.tag.is_some() && !(header_at(Kind::Tag, 0) && header_at(Kind::Chain, CHAIN_OFFSET)) {
            return Err("has a tag but does not start with a tag and a chain".into());
        }
        layout.fields.sort_by_key(|field| matches!(field.form, Form::Pointer { .. }));
        Ok(layout)
    }

    fn kind_of(&mut self, element: &Element) -> Result<(Kind, usize, usize), String> {
        let (kind, size) = match element {
            Element::Byte | Element::Char => (Kind::Byte, 1),
            Element::U16 => (Kind::U16, 2),
            Element::U32 | Element::Flags(_) => (Kind::U32, 4),
            Element::U64 | Element::Flags64(_) | Element::AnyHandle(_) => (Kind::U64, 8),
            Element::I32 | Element::Enum(_) => (Kind::I32, 4),
            Element::I64 => (Kind::I64, 8),
            Element::F32 | Element::Word => (Kind::Raw32, 4),
            Element::Handle(name) => (Kind::Handle(intern(&mut self.handle_kinds, name)), 8),
            Element::Address => (Kind::Address, 8),
            Element::Text => (Kind::Text, 8),
            Element::Tag => (Kind::Tag, 4),
            Element::Chain => (Kind::Chain, 8),
            Element::Struct(name) => {
                let inner = self.named(name).ok_or_else(|| format!("uses {name}, which is not defined"))?;
                return Ok((Kind::Struct(inner.index as u16), inner.size, inner.align));
            }
        };
        Ok((kind, size, size))
    }

    fn form_of(&self, layout: &Layout, member: &Member) -> Result<Form, String> {
        let place = |name: &Option<String>| name.as_deref().map(|name| place_of(layout, name)).transpose();
        if member.shape != Shape::One
            && matches!(member.element, Element::Address | Element::Tag | Element::Chain | Element::AnyHandle(_))
        {
            return Err(format!("makes an array of {}", member.name));
        }
        Ok(match &member.shape {
            Shape::One => Form::One,
            Shape::Array { capacity, .. } if member.element == Element::Char => Form::Chars { capacity: *capacity },
            Shape::Array { capacity, used } => Form::Array { capacity: *capacity, used: place(used)? },
            Shape::Pointer { length, stride } => {
                Form::Pointer { count: self.count_of(layout, length)?, stride: place(stride)? }
            }
        })
    }

    fn count_of(&self, layout: &Layout, length: &Length) -> Result<Count, String> {
        let single = Shape::Pointer { length: Length::Constant(1), stride: None };
        Ok(match length {
            Length::Constant(count) => Count::Constant(*count),
            Length::Rule => Count::Rule,
            Length::Bits(name) => Count::Bits(place_of(layout, name)?),
            Length::Member(name) => match find(layout, name)? {
                (member, field) if member.shape == single => {
                    Count::Behind { pointer: field.offset as u16, place: Place { offset: 0, wide: is_wide(field)? } }
                }
                _ => Count::Value(place_of(layout, name)?),
            },
            Length::Field(name, inner) => match find(layout, name)? {
                (member, &Field { kind: Kind::Struct(index), offset, .. }) if member.shape == single => {
                    Count::Behind { pointer: offset as u16, place: place_of(&self.layouts[usize::from(index)], inner)? }
                }
                _ => return Err(format!("takes a length from {name}, which does not point to a structure")),
            },
        })
    }
}

fn intern(names: &mut Vec<String>, name: &str) -> u16 {
    let known = names.iter().position(|known| known == name);
    if known.is_none() && names.len() < MAX_MEMBERS {
        names.push(name.into());
    }
    known.unwrap_or(names.len() - 1) as u16
}

fn find<'a>(layout: &'a Layout, name: &str) -> Result<(&'a Member, &'a Field), String> {
    let mut pairs = layout.fields.iter().map(|field| (&layout.definition.members[field.member], field));
    pairs.find(|(member, _)| member.name == name).ok_or_else(|| format!("has no member {name}"))
}

fn is_wide(field: &Field) -> Result<bool, String> {
    match field.kind {
        Kind::U32 | Kind::I32 => Ok(false),
        Kind::U64 => Ok(true),
        _ => Err("takes a length from a member that is not an integer".into()),
    }
}

fn place_of(layout: &Layout, name: &str) -> Result<Place, String> {
    let (member, field) = find(layout, name)?;
    if member.shape != Shape::One {
        return Err(format!("takes a length from the array {name}"));
    }
    Ok(Place { offset: field.offset as u16, wide: is_wide(field)? })
}
