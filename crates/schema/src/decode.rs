//! From untrusted bytes to C structures in an arena.
//!
//! Whatever the bytes, a decoded call keeps these promises, on which typed code relies: each pointer is null or
//! points to as many elements as its length says, and an input is null only if it is optional or has a rule. A
//! string may be null too, unless it is one of a list.

use crate::table::{CHAIN_OFFSET, Count, Field, Form, Kind};
use crate::wire::Cursor;
use crate::{Arena, First, Layout, MAX_DEPTH, Malformed, Schema, malformed};

/// A call may take this much memory, plus `GROWTH` times its size on the wire.
const BASE_BUDGET: usize = 16 << 20;
const GROWTH: usize = 64;

/// Turns ids into what a decoded call should hold.
pub trait Handles {
    /// The value for an id that is not zero.
    fn handle(&mut self, kind: u16, id: u64) -> Result<u64, Malformed>;

    /// Told of each structure that is found in a chain.
    fn chained(&mut self, _layout: &Layout) {}
}

/// Leaves ids in the place of handles.
pub struct KeepIds;

impl Handles for KeepIds {
    fn handle(&mut self, _kind: u16, id: u64) -> Result<u64, Malformed> {
        Ok(id)
    }
}

/// A handle that a call produced. Its slot holds the id until a driver overwrites it.
#[derive(Clone, Copy, Debug)]
pub struct Created {
    pub kind: u16,
    pub id: u64,
    pub slot: *mut u64,
}

#[derive(Debug)]
pub struct Decoded {
    /// A structure laid out as the command. It lives as long as the arena's contents.
    pub arguments: *mut u8,
    pub created: Vec<Created>,
    /// The lengths of the arrays that only a rule could measure, in wire order.
    pub measured: Vec<usize>,
}

/// Decodes the arguments of a call.
#[inline]
pub fn decode<H: Handles>(
    schema: &Schema,
    command: &Layout,
    bytes: &[u8],
    first: First,
    handles: &mut H,
    arena: &Arena,
) -> Result<Decoded, Malformed> {
    let mut decoder = Decoder {
        schema,
        arena,
        handles,
        input: Cursor(bytes),
        budget: BASE_BUDGET + GROWTH * bytes.len(),
        depth: 0,
        in_output: false,
        decoded: Decoded { arguments: std::ptr::null_mut(), created: Vec::new(), measured: Vec::new() },
    };
    let arguments = decoder.allocate(command.size)?;
    for field in &command.fields[usize::from(first == First::Omitted)..] {
        decoder.in_output = field.output;
        // SAFETY: `arguments` is zeroed memory of the command's size.
        unsafe { decoder.field(command, field, arguments) }.map_err(|cause| within(command, field, cause))?;
    }
    if !decoder.input.0.is_empty() {
        return Err(malformed(format!("{} has bytes left over", command.definition.name)));
    }
    Ok(Decoded { arguments, ..decoder.decoded })
}

#[cold]
fn within(layout: &Layout, field: &Field, cause: Malformed) -> Malformed {
    malformed(format!("{}.{}: {cause}", layout.definition.name, layout.definition.members[field.member].name))
}

struct Decoder<'a, H> {
    schema: &'a Schema,
    arena: &'a Arena,
    handles: &'a mut H,
    input: Cursor<'a>,
    budget: usize,
    depth: usize,
    in_output: bool,
    decoded: Decoded,
}

impl<H: Handles> Decoder<'_, H> {
    #[inline(always)]
    fn allocate(&mut self, bytes: usize) -> Result<*mut u8, Malformed> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| malformed("the call needs too much memory"))?;
        Ok(self.arena.alloc_slice_fill_copy(bytes.div_ceil(8), 0u64).as_mut_ptr().cast())
    }

    #[inline(always)]
    unsafe fn field(&mut self, layout: &Layout, field: &Field, base: *mut u8) -> Result<(), Malformed> {
        match field.form {
            Form::One => self.element(layout, field.kind, base.add(field.offset)),
            _ => self.sequence(layout, field, base),
        }
    }

    unsafe fn sequence(&mut self, layout: &Layout, field: &Field, base: *mut u8) -> Result<(), Malformed> {
        let (mut start, mut step) = (base.add(field.offset), field.element_size);
        let stored = self.input.nullable_length()?;
        let count = stored.unwrap_or(0);
        let fits = match field.form {
            Form::One => false,
            Form::Chars { capacity } => count < capacity as usize,
            Form::Array { capacity, .. } => count <= capacity as usize,
            Form::Pointer { count: Count::Rule, .. } => {
                self.decoded.measured.push(count);
                true
            }
            Form::Pointer { count: declared, .. } => {
                count == declared.read(base)
                    || stored.is_none() && (field.optional || field.output || field.rule.is_some())
            }
        };
        if !fits {
            return Err(malformed("an array does not have the length that the call states"));
        }
        if let Form::Pointer { stride, .. } = field.form {
            if count == 0 {
                return Ok(());
            }
            if count > 1 {
                step = stride.map_or(step, |stride| stride.read(base));
            }
            if step < field.element_size || !step.is_multiple_of(field.element_size.min(4)) && stride.is_some() {
                return Err(malformed("an array's stride does not fit its elements"));
            }
            let elements = self.allocate(count.saturating_mul(step))?;
            start.cast::<*mut u8>().write_unaligned(elements);
            start = elements;
        }
        if field.kind == Kind::Byte {
            start.copy_from_nonoverlapping(self.input.bytes(count)?.as_ptr(), count);
            return Ok(());
        }
        (0..count).try_for_each(|index| self.element(layout, field.kind, start.add(index * step)))?;
        let is_null = |index: usize| start.add(index * step).cast::<*const u8>().read_unaligned().is_null();
        if field.kind == Kind::Text && (0..count).any(is_null) {
            return Err(malformed("a list holds a null string"));
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn element(&mut self, layout: &Layout, kind: Kind, at: *mut u8) -> Result<(), Malformed> {
        match kind {
            Kind::U32 => at.cast::<u32>().write_unaligned(self.input.unsigned()? as u32),
            Kind::U64 | Kind::AnyHandle { .. } => at.cast::<u64>().write_unaligned(self.input.unsigned()?),
            Kind::I32 => at.cast::<i32>().write_unaligned(self.input.signed()? as i32),
            Kind::Raw32 => at.copy_from_nonoverlapping(self.input.bytes(4)?.as_ptr(), 4),
            Kind::Handle(kind) => {
                let value = match self.input.unsigned()? {
                    id if self.in_output => {
                        self.decoded.created.push(Created { kind, id, slot: at.cast() });
                        id
                    }
                    0 => 0,
                    id => self.handles.handle(kind, id)?,
                };
                at.cast::<u64>().write_unaligned(value);
            }
            Kind::Tag => at.cast::<u32>().write_unaligned(layout.definition.tag.unwrap_or(0)),
            Kind::Address => {}
            _ => return self.rarer_element(layout, kind, at),
        }
        Ok(())
    }

    #[inline(never)]
    unsafe fn rarer_element(&mut self, layout: &Layout, kind: Kind, at: *mut u8) -> Result<(), Malformed> {
        match kind {
            Kind::Byte => *at = self.input.bytes(1)?[0],
            Kind::U16 => at.cast::<u16>().write_unaligned(self.input.unsigned()? as u16),
            Kind::I64 => at.cast::<i64>().write_unaligned(self.input.signed()?),
            Kind::Text => {
                if let Some(length) = self.input.nullable_length()? {
                    let text = self.input.bytes(length)?;
                    let copy = self.allocate(length + 1)?;
                    copy.copy_from_nonoverlapping(text.as_ptr(), length);
                    at.cast::<*mut u8>().write_unaligned(copy);
                }
            }
            Kind::Struct(index) => self.structure(&self.schema.layouts()[usize::from(index)], at, false)?,
            Kind::Chain => {
                let mut link = at;
                while let Some(tag) = self.input.nullable_length()? {
                    let layout = self.schema.tagged(tag as u32);
                    let layout = layout.ok_or_else(|| malformed(format!("structure type {tag} is unknown")))?;
                    self.handles.chained(layout);
                    let structure = self.allocate(layout.size)?;
                    self.structure(layout, structure, true)?;
                    link.cast::<*mut u8>().write_unaligned(structure);
                    link = structure.add(CHAIN_OFFSET);
                }
            }
            _ => return self.element(layout, kind, at),
        }
        Ok(())
    }

    unsafe fn structure(&mut self, layout: &Layout, base: *mut u8, chained: bool) -> Result<(), Malformed> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(malformed(format!("structures nest deeper than {MAX_DEPTH}")));
        }
        for field in layout.fields.iter().filter(|field| !(chained && field.kind == Kind::Chain)) {
            self.field(layout, field, base).map_err(|cause| within(layout, field, cause))?;
        }
        self.depth -= 1;
        Ok(())
    }
}
