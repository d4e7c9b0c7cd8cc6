//! From a program's arguments to bytes. This runs on every recorded call, so it neither locks nor allocates.

use crate::table::{CHAIN_OFFSET, Field, Form, Kind};
use crate::wire::{put, put_signed};
use crate::{First, Layout, Schema};
use std::ffi::{CStr, c_char};

/// What a pointer member holds.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: *const u8,
    pub count: usize,
}

impl Span {
    pub const NULL: Span = Span { start: std::ptr::null(), count: 0 };
}

/// A structure that is being encoded, and the ones that led to it.
pub struct Scope<'a> {
    pub layout: &'a Layout,
    pub base: *const u8,
    pub outer: Option<&'a Scope<'a>>,
}

impl<'a> Scope<'a> {
    /// This scope, then each one around it, ending with the call's arguments.
    pub fn outwards(&'a self) -> impl Iterator<Item = &'a Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }
}

/// What the encoder cannot know from the schema.
pub trait Source {
    /// The id of a handle that is not null. `created` says that the call produced it.
    fn id(&mut self, kind: u16, handle: u64, created: bool) -> u64;

    /// The same for a handle whose type is one of the API's own numbers.
    fn any_id(&mut self, object_type: u32, handle: u64) -> u64;

    /// Decides what a pointer with a rule holds, given what the schema declares.
    ///
    /// # Safety
    /// `scope` leads to valid arguments of a call.
    unsafe fn rule(&mut self, rule: u16, scope: &Scope, declared: Span) -> Span;

    /// Told of each structure that is found in a chain.
    fn chained(&mut self, layout: &Layout);

    /// Told of each input structure in a chain that the schema lacks, and that is left out.
    fn unknown_tag(&mut self, tag: u32);

    /// Whether the call's outputs have been written.
    fn has_outputs(&self) -> bool;
}

/// Appends the arguments of a call.
///
/// # Safety
/// `arguments` points to a structure laid out as `command`, whose pointers are valid as the API requires.
#[inline]
pub unsafe fn encode<S: Source>(
    schema: &Schema,
    command: &Layout,
    arguments: *const u8,
    first: First,
    source: &mut S,
    out: &mut Vec<u8>,
) {
    let scope = Scope { layout: command, base: arguments, outer: None };
    let mut encoder = Encoder { schema, source, out, in_output: false };
    for field in &command.fields[usize::from(first == First::Omitted)..] {
        encoder.in_output = field.output;
        encoder.field(field, &scope);
    }
}

struct Encoder<'a, S> {
    schema: &'a Schema,
    source: &'a mut S,
    out: &'a mut Vec<u8>,
    in_output: bool,
}

impl<S: Source> Encoder<'_, S> {
    #[inline(always)]
    unsafe fn field(&mut self, field: &Field, scope: &Scope) {
        let at = scope.base.add(field.offset);
        match field.form {
            Form::One => self.element(field.kind, at, scope),
            _ => self.sequence(field, at, scope),
        }
    }

    unsafe fn sequence(&mut self, field: &Field, at: *const u8, scope: &Scope) {
        let mut step = field.element_size;
        let span = match field.form {
            Form::One => Span { start: at, count: 1 },
            Form::Chars { capacity } => {
                let count = (0..capacity.saturating_sub(1) as usize).take_while(|&i| *at.add(i) != 0).count();
                Span { start: at, count }
            }
            Form::Array { capacity, used } => {
                let count = used.map_or(usize::MAX, |used| used.read(scope.base)).min(capacity as usize);
                Span { start: at, count }
            }
            Form::Pointer { .. } if field.output && !self.source.has_outputs() => Span::NULL,
            Form::Pointer { count, stride } => {
                step = stride.map_or(step, |stride| stride.read(scope.base));
                let declared = Span { start: at.cast::<*const u8>().read_unaligned(), count: count.read(scope.base) };
                match field.rule {
                    Some(rule) => self.source.rule(rule, scope, declared),
                    None => declared,
                }
            }
        };
        if span.start.is_null() {
            return self.out.push(0);
        }
        put(self.out, span.count as u64 + 1);
        if field.kind != Kind::Byte {
            for index in 0..span.count {
                self.element(field.kind, span.start.add(index * step), scope);
            }
        } else if span.count > 0 {
            self.out.extend_from_slice(std::slice::from_raw_parts(span.start, span.count));
        }
    }

    #[inline(always)]
    unsafe fn element(&mut self, kind: Kind, at: *const u8, scope: &Scope) {
        match kind {
            Kind::U32 => put(self.out, at.cast::<u32>().read_unaligned().into()),
            Kind::U64 => put(self.out, at.cast::<u64>().read_unaligned()),
            Kind::I32 => put_signed(self.out, at.cast::<i32>().read_unaligned().into()),
            Kind::Handle(kind) => match at.cast::<u64>().read_unaligned() {
                0 => self.out.push(0),
                handle => put(self.out, self.source.id(kind, handle, self.in_output)),
            },
            Kind::Raw32 => self.out.extend_from_slice(&at.cast::<[u8; 4]>().read()),
            Kind::Address | Kind::Tag => {}
            _ => self.rarer_element(kind, at, scope),
        }
    }

    #[inline(never)]
    unsafe fn rarer_element(&mut self, kind: Kind, at: *const u8, scope: &Scope) {
        match kind {
            Kind::Byte => self.out.push(*at),
            Kind::U16 => put(self.out, at.cast::<u16>().read_unaligned().into()),
            Kind::I64 => put_signed(self.out, at.cast::<i64>().read_unaligned()),
            Kind::AnyHandle { type_offset } => {
                let object_type = scope.base.add(type_offset.into()).cast::<u32>().read();
                put(self.out, self.source.any_id(object_type, at.cast::<u64>().read()));
            }
            Kind::Text => match at.cast::<*const c_char>().read() {
                text if text.is_null() => self.out.push(0),
                text => {
                    let text = CStr::from_ptr(text).to_bytes();
                    put(self.out, text.len() as u64 + 1);
                    self.out.extend_from_slice(text);
                }
            },
            Kind::Struct(index) => {
                let layout = &self.schema.layouts()[usize::from(index)];
                let inner = Scope { layout, base: at, outer: Some(scope) };
                for field in &layout.fields {
                    self.field(field, &inner);
                }
            }
            Kind::Chain => self.chain(at.cast::<*const u8>().read(), scope),
            _ => self.element(kind, at, scope),
        }
    }

    /// A chain is a flat list, so that its length does not count as nesting.
    unsafe fn chain(&mut self, mut link: *const u8, scope: &Scope) {
        while !link.is_null() {
            let tag = link.cast::<u32>().read();
            if let Some(layout) = self.schema.tagged(tag) {
                self.source.chained(layout);
                put(self.out, u64::from(tag) + 1);
                let inner = Scope { layout, base: link, outer: Some(scope) };
                for field in layout.fields.iter().filter(|field| field.kind != Kind::Chain) {
                    self.field(field, &inner);
                }
            } else if !self.in_output {
                self.source.unknown_tag(tag);
            }
            link = link.add(CHAIN_OFFSET).cast::<*const u8>().read();
        }
        self.out.push(0);
    }
}
