//! The ids of the driver's handles, and everything else that the encoder asks while it reads a call.

use crate::device::Device;
use crate::instance::Instance;
use crate::rules::Rules;
use framelens_recorder::HandleMap;
use framelens_schema::{Layout, Scope, Source, Span};
use framelens_vulkan_api::{HandleKind, Id, Raw, Rule, vk};
use rustc_hash::FxHashMap;

/// One map for each kind of handle. Two kinds, or two devices, may use the same values.
pub struct Ids([HandleMap; HandleKind::ALL.len()]);

impl Default for Ids {
    fn default() -> Self {
        Ids([const { HandleMap::new() }; _])
    }
}

impl Ids {
    /// For commands, which name only their device's objects.
    #[inline(always)]
    pub fn try_get(&self, kind: u16, handle: u64) -> Option<Id> {
        self.0.get(usize::from(kind))?.try_get(handle)
    }
}

/// The instance, and the device if any, that a call is made on.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub instance: &'a Instance,
    pub device: Option<&'a Device>,
}

impl<'a> Owner<'a> {
    #[inline(always)]
    pub fn map(self, kind: HandleKind) -> &'a HandleMap {
        let ids = self.device.filter(|_| !kind.belongs_to_instance()).map_or(&self.instance.ids, |device| &device.ids);
        &ids.0[kind as usize]
    }

    /// Zero for a handle that was never made, as an ignored member may hold.
    #[inline(always)]
    pub fn id(self, kind: HandleKind, handle: impl Raw) -> Id {
        self.map(kind).get(handle.raw()).unwrap_or(0)
    }
}

/// The handle of each live id.
#[derive(Default)]
pub struct Handles {
    last_id: Id,
    by_id: FxHashMap<Id, u64>,
}

impl Handles {
    pub fn get<H: Raw>(&self, id: Id) -> H {
        H::of(self.by_id.get(&id).copied().unwrap_or(0))
    }

    pub fn retire(&mut self, id: Id, map: &HandleMap) -> Option<u64> {
        self.by_id.remove(&id).inspect(|&handle| _ = map.remove(handle))
    }
}

/// What the encoder met that must go into the stream before the call does.
#[derive(Default)]
pub struct Findings {
    pub undescribed: Vec<usize>,
    pub unknown_tags: Vec<u32>,
}

#[cold]
fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

pub struct Reading<'a> {
    pub rules: Rules<'a>,
    pub findings: &'a mut Findings,
    /// Present where a call's outputs are valid, and so may name new objects.
    pub handles: Option<&'a mut Handles>,
}

impl Source for Reading<'_> {
    #[inline(always)]
    fn id(&mut self, kind: u16, handle: u64, created: bool) -> u64 {
        let map = self.rules.owner.map(HandleKind::ALL[usize::from(kind)]);
        map.get(handle).unwrap_or_else(|| match self.handles.as_mut().filter(|_| created) {
            Some(handles) => {
                handles.last_id += 1;
                handles.by_id.insert(handles.last_id, handle);
                map.insert(handle, handles.last_id);
                handles.last_id
            }
            None => 0,
        })
    }

    fn any_id(&mut self, object_type: u32, handle: u64) -> u64 {
        HandleKind::of_object_type(object_type).and_then(|kind| self.rules.owner.map(kind).get(handle)).unwrap_or(0)
    }

    unsafe fn rule(&mut self, rule: u16, scope: &Scope, declared: Span) -> Span {
        self.rules.apply(Rule::ALL[usize::from(rule)], scope, declared)
    }

    #[inline(always)]
    fn chained(&mut self, layout: &Layout) {
        if !self.rules.owner.instance.session.described.contains(layout) {
            add_once(&mut self.findings.undescribed, layout.index);
        }
    }

    fn unknown_tag(&mut self, tag: u32) {
        let loaders = [vk::StructureType::LOADER_INSTANCE_CREATE_INFO, vk::StructureType::LOADER_DEVICE_CREATE_INFO];
        if !loaders.contains(&vk::StructureType::from_raw(tag as i32)) {
            add_once(&mut self.findings.unknown_tags, tag);
        }
    }

    fn has_outputs(&self) -> bool {
        self.handles.is_some()
    }
}
