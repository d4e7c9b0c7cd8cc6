//! Devices: how they begin and end.

use crate::ids::{Ids, Owner};
use crate::instance::Instance;
use crate::offers;
use crate::pictures::{self, Pictures};
use crate::registry::Registry;
use crate::rules::Rules;
use crate::session::Session;
use crate::templates::Templates;
use framelens_file::Fact;
use framelens_recorder::warn;
use framelens_schema::Arena;
use framelens_vulkan_api::vk::layer::{LayerDeviceCreateInfo, LayerFunction};
use framelens_vulkan_api::{
    Arguments, COMMAND_NUMBERS, Call, Dispatch, HandleKind, Level, Raw, Returned, Typed, chain, is_provided, vk,
};
use framelens_vulkan_driver::{Gpu, PhysicalDevice, edit_names, requested_extensions};
use parking_lot::RwLock;
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr};

pub static ALL: Registry<Device> = Registry::new();

pub struct Device {
    pub instance: Arc<Instance>,
    pub gpu: Gpu,
    pub next_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    pub has_markers: bool,
    pub ids: Ids,
    /// The next layer's function for each command whose definition the stream has, and else null.
    pub flat_functions: [AtomicPtr<std::ffi::c_void>; COMMAND_NUMBERS],
    pub templates: Templates,
    pub pictures: Pictures,
    /// Shared by the program's calls on any queue. We take it whole to submit at a time of our own choosing.
    pub queues: RwLock<()>,
    pub is_lost: AtomicBool,
}

impl Device {
    #[inline(always)]
    pub fn owner(&self) -> Owner<'_> {
        Owner { instance: &self.instance, device: Some(self) }
    }

    pub fn session(&self) -> &'static Session {
        self.instance.session
    }

    pub fn id(&self) -> u64 {
        self.owner().id(HandleKind::Device, self.gpu.device)
    }

    /// A command that only we provide succeeds.
    pub unsafe fn pass(&self, call: &Call) -> i64 {
        self.gpu.vk.pass(call).unwrap_or(0)
    }
}

/// Every live device.
pub fn all(session: &Session) -> Vec<Arc<Device>> {
    let list = |recorder: &mut crate::recorder::Recorder| {
        let handles = recorder.state.devices().map(|id| recorder.handles.get::<vk::Device>(id).raw());
        // SAFETY: a device leaves the state, under this lock, before it is destroyed.
        Ok(handles.filter_map(|handle| unsafe { ALL.of(handle) }.cloned()).collect())
    };
    session.record(list).unwrap_or_default()
}

/// A copy of a call that can be amended, unless the call is too malformed to copy.
pub unsafe fn amendable<'a>(owner: Owner, call: &Call, arena: &'a Arena) -> Option<Call<'a>> {
    let rules = Rules { owner, state: None, in_secondary: false, arena };
    call.copy(|rule, scope, declared| rules.apply(rule, scope, declared), arena).ok()
}

pub unsafe fn create(instance: &Arc<Instance>, call: &mut Call) -> i64 {
    let (failed, arena) = (vk::Result::ERROR_INITIALIZATION_FAILED.to_number(), Arena::new());
    let Typed::CreateDevice(&mut original) = call.typed() else { return failed };
    let physical = PhysicalDevice::query(&instance.vk, original.physical_device);
    let requested = requested_extensions(&*original.create_info);
    if let Some(name) = requested.iter().find(|name| physical.offers(name) && !offers::is_recorded(name)) {
        warn(&format!("the program asked for {name}, which framelens cannot record and did not offer"));
        return vk::Result::ERROR_EXTENSION_NOT_PRESENT.to_number();
    }
    let Some(mut copy) = amendable(instance.owner(), call, &arena) else { return failed };
    let Typed::CreateDevice(amended) = copy.typed() else { return failed };
    let info = &mut *amended.create_info.cast_mut();
    let Some((next, adopt)) = take_loader_links(&*original.create_info, info, &arena) else { return failed };
    let is_only_ours = |name: &str| is_provided(name) && !physical.offers(name);
    edit_names(
        &mut info.enabled_extension_names,
        &mut info.enabled_extension_count,
        |name| !is_only_ours(name),
        &[],
        &arena,
    );
    chain::remove::<_, vk::PhysicalDeviceFrameBoundaryFeaturesEXT>(info);
    info.enabled_layer_count = 0;
    let addresses = physical.amend_device(&instance.vk, info, &arena);
    let Some(function) = (next.next_get_instance_proc_addr)(instance.handle, c"vkCreateDevice".as_ptr()) else {
        return failed;
    };
    let result = amended.pass_to(function as _).to_number();
    let mut description = physical.describe(instance.owner().id(HandleKind::PhysicalDevice, physical.handle));
    let hidden = physical.extensions.iter().filter(|name| !offers::is_recorded(name)).cloned().collect();
    if result >= 0 {
        let (handle, markers_are_ours) = (*original.device, is_only_ours("VK_EXT_debug_marker"));
        let find = |name: &CStr| {
            (next.next_get_device_proc_addr)(handle, name.as_ptr())
                .filter(|_| !(markers_are_ours && offers::is_marker_command(name)))
        };
        let gpu = Gpu {
            vk: Dispatch::load(|level| level != Level::Instance, find),
            device: handle,
            physical,
            addresses,
            adopt,
        };
        let device = Device {
            instance: Arc::clone(instance),
            gpu,
            next_proc_addr: next.next_get_device_proc_addr,
            has_markers: requested.iter().any(|name| name == "VK_EXT_debug_marker"),
            ids: Ids::default(),
            flat_functions: [const { AtomicPtr::new(std::ptr::null_mut()) }; _],
            templates: Templates::default(),
            pictures: Pictures::default(),
            queues: RwLock::new(()),
            is_lost: AtomicBool::new(false),
        };
        ALL.add(handle.raw(), &Arc::new(device));
    }
    instance.session.record(|recorder| {
        recorder.stream.fact(&Fact::Device(std::mem::take(&mut description)));
        recorder.stream.fact(&Fact::Hidden(hidden));
        for name in requested.iter().filter(|name| !offers::is_recorded(name)) {
            recorder.stream.unrecorded(&format!("the use of {name}, which another layer provides"));
        }
        recorder.call(instance.owner(), call, Some(result))
    });
    result
}

/// Gives the copy the loader's structures, advanced to the next layer, and returns what they hold for us.
unsafe fn take_loader_links(
    original: &vk::DeviceCreateInfo,
    copy: &mut vk::DeviceCreateInfo,
    arena: &Arena,
) -> Option<(vk::layer::LayerDeviceLink, Option<vk::layer::PFN_vkSetDeviceLoaderData>)> {
    let (mut next, mut adopt) = (None, None);
    for link in
        chain::links(original.next).filter(|&link| (*link).s_type == vk::StructureType::LOADER_DEVICE_CREATE_INFO)
    {
        let link = chain::push(copy, *link.cast::<LayerDeviceCreateInfo>(), arena);
        if link.function == LayerFunction::LAYER_LINK_INFO {
            next = Some(*link.payload.layer_info);
            link.payload.layer_info = (*link.payload.layer_info).next;
        } else if link.function == LayerFunction::LOADER_DATA_CALLBACK {
            adopt = Some(link.payload.set_device_loader_data);
        }
    }
    Some((next?, adopt))
}

pub unsafe fn destroy(device: &Arc<Device>, call: &Call) -> i64 {
    pictures::take_before_end(device, |_| true);
    device.pictures.release(&device.gpu);
    let _freed_after_the_device = device.session().record(|recorder| {
        let allocations = recorder.mapped.remove_all_of(device);
        recorder.call(device.owner(), call, None).map(|()| allocations)
    });
    let _last_reference = ALL.remove(call.receiver());
    device.pass(call)
}
