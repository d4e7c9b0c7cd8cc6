//! Visits the values of a decoded call.

use crate::table::{CHAIN_OFFSET, Form, Kind};
use crate::{Layout, Member, Schema};

/// Gives `visit` each single value with the structure and the member that hold it. A structure's tag is such a
/// value. Bytes, and arrays that only a rule can measure, are left out.
///
/// # Safety
/// `base` is laid out as `layout`, and [`crate::decode`] made it.
pub unsafe fn walk<'a>(
    schema: &'a Schema,
    layout: &'a Layout,
    base: *mut u8,
    visit: &mut dyn FnMut(&'a Layout, &'a Member, *mut u8),
) {
    for field in layout.fields.iter().filter(|field| field.kind != Kind::Byte) {
        let at = base.add(field.offset);
        let (start, count, stride) = match field.form {
            Form::One => (at, 1, None),
            Form::Chars { capacity } | Form::Array { capacity, .. } => (at, capacity as usize, None),
            Form::Pointer { count, stride } => (at.cast::<*mut u8>().read_unaligned(), count.read(base), stride),
        };
        let step = stride.map_or(field.element_size, |stride| stride.read(base));
        for element in (0..if start.is_null() { 0 } else { count }).map(|index| start.add(index * step)) {
            match field.kind {
                Kind::Struct(index) => walk(schema, &schema.layouts()[usize::from(index)], element, visit),
                Kind::Chain => walk_chain(schema, element, visit),
                _ => visit(layout, &layout.definition.members[field.member], element),
            }
        }
    }
}

/// A chain may be as long as its call, so each link is cut off from the rest while it is walked.
unsafe fn walk_chain<'a>(schema: &'a Schema, head: *mut u8, visit: &mut dyn FnMut(&'a Layout, &'a Member, *mut u8)) {
    let mut link = head.cast::<*mut u8>().read();
    while let Some(layout) = link.cast::<u32>().as_ref().and_then(|&tag| schema.tagged(tag)) {
        let slot = link.add(CHAIN_OFFSET).cast::<*mut u8>();
        let next = slot.replace(std::ptr::null_mut());
        walk(schema, layout, link, visit);
        slot.write(next);
        link = next;
    }
}
