//! Finding, adding and removing the structures of a `pNext` chain. The crate's safety contract applies.
#![allow(clippy::missing_safety_doc)]

use crate::vk;
use framelens_schema::Arena;
use std::ffi::c_void;

pub type Link = *mut vk::BaseOutStructure;

/// The `sType` of an extensible structure.
#[inline]
pub unsafe fn tag<T: Default>() -> vk::StructureType {
    std::ptr::from_ref(&T::default()).cast::<vk::StructureType>().read()
}

/// The structure at `start` and each one after it.
pub unsafe fn links(start: *const c_void) -> impl Iterator<Item = Link> {
    let present = |link: Link| (!link.is_null()).then_some(link);
    std::iter::successors(present(start.cast_mut().cast()), move |&link| present((*link).next))
}

pub unsafe fn find<'a, T: Default>(start: *const c_void) -> Option<&'a T> {
    links(start).find(|&link| (*link).s_type == tag::<T>()).map(|link| &*link.cast())
}

/// For chains in an arena, and for outputs.
pub unsafe fn find_mut<'a, T: Default>(start: *const c_void) -> Option<&'a mut T> {
    links(start).find(|&link| (*link).s_type == tag::<T>()).map(|link| &mut *link.cast())
}

/// Puts a structure at the front of the chain of `owner`.
#[allow(clippy::mut_from_ref)]
pub unsafe fn push<O, T>(owner: *const O, structure: T, arena: &Arena) -> &mut T {
    let (owner, added): (Link, *mut T) = (owner.cast_mut().cast(), arena.alloc(structure));
    (*added.cast::<vk::BaseOutStructure>()).next = std::mem::replace(&mut (*owner).next, added.cast());
    &mut *added
}

/// The structure of this type in the chain of `owner`, which is added if there is none.
#[allow(clippy::mut_from_ref)]
pub unsafe fn find_or_push<O, T: Default>(owner: *const O, arena: &Arena) -> &mut T {
    find_mut(owner.cast()).unwrap_or_else(|| push(owner, T::default(), arena))
}

pub unsafe fn retain<O>(owner: *const O, keep: impl Fn(vk::StructureType) -> bool) {
    let mut previous: Link = owner.cast_mut().cast();
    while let Some(link) = (*previous).next.as_mut() {
        if keep(link.s_type) {
            previous = link;
        } else {
            (*previous).next = link.next;
        }
    }
}

pub unsafe fn remove<O, T: Default>(owner: *const O) {
    retain(owner, |other| other != tag::<T>());
}
