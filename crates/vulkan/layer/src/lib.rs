//! The Vulkan layer that records a program.
//!
//! Every function here is reached from the loader, so the API crate's safety contract holds for what it is given.
//! Our own work runs inside [`session::Session::record`], which turns a panic into the end of the recording.

mod android;
mod calls;
mod captures;
mod commands;
mod device;
mod ids;
mod instance;
mod mapped;
mod offers;
mod pictures;
mod pipeline_rules;
mod queue;
mod recorder;
mod registry;
mod rules;
mod session;
mod templates;

use framelens_vulkan_api::{Arguments, Call, Command, Intercept, Level, Raw, Returned, schema, vk};
use std::ffi::{CStr, c_char, c_void};

struct Layer;

impl Intercept for Layer {
    #[inline(always)]
    unsafe fn intercept<A: Arguments>(number: u16, arguments: &mut A) -> A::Output {
        if A::COMMAND.level() == Level::Recorded {
            return commands::record(number, arguments);
        }
        Returned::from_number(route(&mut Call::new(number, arguments)))
    }
}

unsafe fn route(call: &mut Call) -> i64 {
    let answer = match (call.command, call.command.level()) {
        (Command::CreateInstance, _) => Some(instance::create(call)),
        (_, Level::Instance) => instance::ALL.of(call.receiver()).map(|instance| instance.handle_call(call)),
        _ => device::ALL.of(call.receiver()).map(|device| calls::handle(device, call)),
    };
    answer.unwrap_or(vk::Result::ERROR_INITIALIZATION_FAILED.to_number())
}

#[repr(C)]
pub struct Negotiation {
    kind: u32,
    next: *mut c_void,
    version: u32,
    get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    get_physical_device_proc_addr: Option<vk::layer::PFN_vkGetPhysicalDeviceProcAddr>,
}

/// The loader asks for each instance. Failing makes it leave the layer out, so a program that cannot be recorded runs as it would.
///
/// # Safety
/// `negotiation` is the loader's `VkNegotiateLayerInterface`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkNegotiateLoaderLayerInterfaceVersion(negotiation: *mut Negotiation) -> vk::Result {
    const VERSION: u32 = 2;
    let negotiation = &mut *negotiation;
    if negotiation.version < VERSION || session::serves_another_api() || session::Session::start().is_none() {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    }
    negotiation.version = VERSION;
    negotiation.get_instance_proc_addr = Some(get_instance_proc_addr);
    negotiation.get_device_proc_addr = Some(get_device_proc_addr);
    negotiation.get_physical_device_proc_addr = None;
    vk::Result::SUCCESS
}

unsafe fn as_function(pointer: *const c_void) -> vk::PFN_vkVoidFunction {
    std::mem::transmute::<*const c_void, vk::PFN_vkVoidFunction>(pointer)
}

/// Our function for a command that the next layer has, or that we provide ourselves.
unsafe fn entry_point(name: &CStr, next: vk::PFN_vkVoidFunction, provided: bool) -> vk::PFN_vkVoidFunction {
    match name.to_str().unwrap_or_default() {
        "vkGetInstanceProcAddr" => as_function(get_instance_proc_addr as _),
        "vkGetDeviceProcAddr" => as_function(get_device_proc_addr as _),
        name => match schema().named(name).and_then(|layout| layout.definition.command) {
            Some(number) if next.is_some() || provided => as_function(Command::entry_point::<Layer>(number)),
            _ => next,
        },
    }
}

unsafe extern "system" fn get_instance_proc_addr(handle: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    let next = instance::ALL.of(handle.raw()).and_then(|instance| (instance.next_proc_addr)(handle, name));
    let name = CStr::from_ptr(name);
    let provided = [c"vkCreateInstance", c"vkCreateDevice", c"vkGetPhysicalDeviceToolPropertiesEXT"].contains(&name);
    entry_point(name, next, provided || offers::is_marker_command(name))
}

unsafe extern "system" fn get_device_proc_addr(handle: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    let device = device::ALL.of(handle.raw())?;
    let next = (device.next_proc_addr)(handle, name);
    let name = CStr::from_ptr(name);
    entry_point(name, next, device.has_markers && offers::is_marker_command(name))
}
