//! Instances, and the calls made on them and on their physical devices.

use crate::ids::{Ids, Owner};
use crate::registry::Registry;
use crate::session::Session;
use crate::{device, offers};
use framelens_file::Fact;
use framelens_vulkan_api::vk::layer::{LayerFunction, LayerInstanceCreateInfo};
use framelens_vulkan_api::{Call, Command, Dispatch, Level, Raw, Returned, Typed, chain, vk};
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub static ALL: Registry<Instance> = Registry::new();

pub struct Instance {
    pub session: &'static Session,
    pub handle: vk::Instance,
    pub next_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub vk: Dispatch,
    pub ids: Ids,
}

/// Advances the loader's chain of layers past the next.
pub unsafe fn take_next_layer(info: &vk::InstanceCreateInfo) -> Option<vk::PFN_vkGetInstanceProcAddr> {
    let links =
        chain::links(info.next).filter(|&link| (*link).s_type == vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
    let mut links = links.map(|link| &mut *link.cast::<LayerInstanceCreateInfo>());
    let link = links.find(|link| link.function == LayerFunction::LAYER_LINK_INFO)?;
    let next = (*link.payload.layer_info).next_get_instance_proc_addr;
    link.payload.layer_info = (*link.payload.layer_info).next;
    Some(next)
}

pub unsafe fn create(call: &mut Call) -> i64 {
    let failed = vk::Result::ERROR_INITIALIZATION_FAILED.to_number();
    let (Typed::CreateInstance(&mut arguments), Some(session)) = (call.typed(), Session::current()) else {
        return failed;
    };
    let Some(next_proc_addr) = take_next_layer(&*arguments.create_info) else { return failed };
    let Some(function) = next_proc_addr(Raw::of(0), c"vkCreateInstance".as_ptr()) else { return failed };
    let result = framelens_vulkan_api::Arguments::pass_to(&arguments, function as _).to_number();
    if result >= 0 {
        let handle = *arguments.instance;
        let vk = Dispatch::load(|level| level == Level::Instance, |name| next_proc_addr(handle, name.as_ptr()));
        let instance = Arc::new(Instance { session, handle, next_proc_addr, vk, ids: Ids::default() });
        ALL.add(handle.raw(), &instance);
        session.record(|recorder| {
            recorder.stream.status().open_connections.fetch_add(1, Ordering::Release);
            recorder.stream.fact(&Fact::Hidden(offers::take_hidden_instance_extensions()));
            recorder.call(instance.owner(), call, Some(result))
        });
    }
    result
}

impl Instance {
    pub fn owner(&self) -> Owner<'_> {
        Owner { instance: self, device: None }
    }

    pub unsafe fn handle_call(self: &Arc<Self>, call: &mut Call) -> i64 {
        match call.command {
            Command::CreateDevice => device::create(self, call),
            Command::DestroyInstance => {
                self.session.record(|recorder| {
                    recorder.call(self.owner(), call, None)?;
                    recorder.stream.status().open_connections.fetch_sub(1, Ordering::Release);
                    Ok(())
                });
                let _last_reference = ALL.remove(call.receiver());
                self.vk.pass(call).unwrap_or(0)
            }
            _ if call.name().starts_with("vkDestroy") => {
                self.session.record(|recorder| recorder.call(self.owner(), call, None));
                self.vk.pass(call).unwrap_or(0)
            }
            _ => {
                let result = offers::answer(&self.vk, call);
                self.session.record(|recorder| recorder.call(self.owner(), call, Some(result)));
                result
            }
        }
    }
}
