//! Which objects exist, and which end with which.

use framelens_schema::{Element, Malformed, Shape};
use framelens_vulkan_api::{Call, Command, HandleKind, Id, Raw, Typed, slice};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub kind: HandleKind,
    /// The object whose end is this one's end too.
    pub parent: Id,
    /// The device that it belongs to, which for a device is itself. Zero for an instance's objects.
    pub device: Id,
    /// A driver may give one handle for several equal objects. It lives until each has been destroyed.
    pub references: u32,
}

#[derive(Default)]
pub struct Objects {
    all: FxHashMap<Id, Object>,
    children: FxHashMap<Id, FxHashSet<Id>>,
}

impl Objects {
    pub fn get(&self, id: Id) -> Option<&Object> {
        self.all.get(&id)
    }

    pub fn of_kind(&self, kind: HandleKind) -> impl Iterator<Item = Id> {
        self.all.iter().filter(move |(_, object)| object.kind == kind).map(|(&id, _)| id)
    }

    pub fn children(&self, parent: Id) -> impl Iterator<Item = Id> {
        self.children.get(&parent).into_iter().flatten().copied()
    }

    pub unsafe fn create(&mut self, call: &mut Call) -> Result<(), Malformed> {
        if call.created.is_empty() {
            return Ok(());
        }
        let receiver = call.receiver();
        let parent = match call.typed() {
            Typed::CreateInstance(_) => 0,
            Typed::AllocateCommandBuffers(a) => (*a.allocate_info).command_pool.raw(),
            Typed::AllocateDescriptorSets(a) => (*a.allocate_info).descriptor_pool.raw(),
            Typed::GetSwapchainImagesKHR(a) => a.swapchain.raw(),
            _ => receiver,
        };
        let owner = self.all.get(&parent).copied();
        for created in call.created.iter().filter(|created| created.id != 0) {
            let kind = HandleKind::ALL[usize::from(created.kind)];
            let retrieved = matches!(kind, HandleKind::PhysicalDevice | HandleKind::Queue)
                || call.command == Command::GetSwapchainImagesKHR;
            if !owner.map_or(kind == HandleKind::Instance, |owner| can_own(owner.kind, kind)) {
                return Err(Malformed(format!("{} makes an object for {parent}, which cannot own it", call.name())));
            }
            let device = if kind == HandleKind::Device { created.id } else { owner.map_or(0, |owner| owner.device) };
            let object = self.all.entry(created.id).or_insert(Object { kind, parent, device, references: 0 });
            if (object.kind, object.parent) != (kind, parent) {
                return Err(Malformed(format!("{} reuses the id {}", call.name(), created.id)));
            }
            object.references = if retrieved { 1 } else { object.references.saturating_add(1) };
            self.children.entry(parent).or_default().insert(created.id);
        }
        Ok(())
    }

    pub unsafe fn end(&mut self, call: &mut Call) -> Vec<(Id, Object)> {
        let mut ended = Vec::new();
        if let Typed::ResetDescriptorPool(a) = call.typed() {
            self.end_children(a.descriptor_pool.raw(), &mut ended);
        }
        for id in destroyed(call) {
            match self.all.get_mut(&id) {
                Some(object) if object.references > 1 => object.references -= 1,
                _ => self.remove(id, &mut ended),
            }
        }
        ended
    }

    pub fn end_children(&mut self, parent: Id, ended: &mut Vec<(Id, Object)>) {
        self.children.remove(&parent).into_iter().flatten().for_each(|child| self.remove(child, ended));
    }

    fn remove(&mut self, id: Id, ended: &mut Vec<(Id, Object)>) {
        if let Some(object) = self.all.remove(&id) {
            self.end_children(id, ended);
            self.children.get_mut(&object.parent).map(|siblings| siblings.remove(&id));
            ended.push((id, object));
        }
    }
}

/// Also keeps the tree shallow, whatever a capture says.
fn can_own(owner: HandleKind, kind: HandleKind) -> bool {
    use HandleKind::*;
    match (owner, kind) {
        (_, Device) => owner == PhysicalDevice,
        (_, CommandBuffer) => owner == CommandPool,
        (_, DescriptorSet) => owner == DescriptorPool,
        (SwapchainKHR, Image) => true,
        _ => owner == if kind.belongs_to_instance() { Instance } else { Device },
    }
}

/// The objects that a call names in order to destroy or free them: its last handle parameter.
pub unsafe fn destroyed(call: &mut Call) -> Vec<Id> {
    match call.typed() {
        Typed::FreeCommandBuffers(a) => {
            return slice(a.command_buffers, a.command_buffer_count).iter().map(|id| id.raw()).collect();
        }
        Typed::FreeDescriptorSets(a) => {
            return slice(a.descriptor_sets, a.descriptor_set_count).iter().map(|id| id.raw()).collect();
        }
        _ => {}
    }
    if !(call.name().starts_with("vkDestroy") || call.command == Command::FreeMemory) {
        return Vec::new();
    }
    let layout = call.layout();
    let last = layout
        .definition
        .members
        .iter()
        .rposition(|member| matches!(member.element, Element::Handle(_)) && member.shape == Shape::One);
    last.and_then(|member| layout.offset_of(member))
        .map(|offset| call.arguments.add(offset).cast::<Id>().read())
        .into_iter()
        .collect()
}
