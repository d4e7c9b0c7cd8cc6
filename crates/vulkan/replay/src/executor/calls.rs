//! What a replay does with each call other than a recorded command.

use super::{Device, Executor, Purpose};
use crate::driver::Instance;
use crate::{Result, bad_file, unsupported};
use framelens_schema::{Arena, First, Malformed};
use framelens_vulkan_api::{
    Call, Command, HandleKind, Id, Level, Raw, Returned, Typed, chain, check, slice, slice_mut, vk,
};
use framelens_vulkan_driver::{Gpu, amend};
use std::ffi::c_void;
use std::ptr::null;
use std::rc::Rc;

const MAX_COLOUR_ATTACHMENTS: u32 = 64;

/// Makes a call, which must succeed.
#[inline]
pub unsafe fn pass(gpu: &Gpu, call: &Call) -> Result {
    match gpu.vk.pass(call) {
        Some(result) => Ok(check(vk::Result::from_number(result)).map(drop)?),
        None if call.name().contains("Debug") => Ok(()),
        None => Err(unsupported(format!("this driver lacks {}", call.name()))),
    }
}

/// Calls that change nothing that a replay shows, or whose work is done elsewhere.
fn is_skipped(call: &Call) -> bool {
    use Command::*;
    call.command.level() == Level::Instance
        || call.name().starts_with("vkDestroy")
        || call.name().starts_with("vkGet") && !matches!(call.command, GetDeviceQueue | GetDeviceQueue2)
        || matches!(
            call.command,
            FreeMemory
                | MapMemory
                | MapMemory2
                | UnmapMemory
                | UnmapMemory2
                | FlushMappedMemoryRanges
                | InvalidateMappedMemoryRanges
                | CreatePrivateDataSlot
                | SetPrivateData
                | SetDeviceMemoryPriorityEXT
                | SetDebugUtilsObjectNameEXT
                | SetDebugUtilsObjectTagEXT
                | DebugMarkerSetObjectNameEXT
                | DebugMarkerSetObjectTagEXT
                | MergePipelineCaches
                | SetHdrMetadataEXT
                | WaitForPresentKHR
                | WaitForPresent2KHR
                | ReleaseSwapchainImagesKHR
        )
}

/// Whether the driver is given a call's own arguments, and needs to understand them.
pub fn reaches_driver(call: &Call) -> bool {
    use Command::*;
    let is_ours = matches!(
        call.command,
        AllocateMemory | CreateSwapchainKHR | AcquireNextImageKHR | AcquireNextImage2KHR | QueuePresentKHR
    );
    !is_ours && !is_skipped(call) && !call.name().contains("Debug")
}

impl Executor<'_> {
    /// `call` holds ids, and `bytes` is what it was decoded from.
    pub(super) unsafe fn make_call(
        &mut self,
        call: &mut Call,
        bytes: &[u8],
        result: Option<i64>,
        arena: &Arena,
    ) -> Result {
        let made_nothing = call.created.iter().all(|created| created.id == 0);
        if made_nothing && (result.is_some_and(|result| result < 0) || !call.created.is_empty()) {
            return Ok(());
        }
        let is_command = call.command.level() == Level::Recorded
            || matches!(call.command, Command::BeginCommandBuffer | Command::EndCommandBuffer);
        if is_command {
            return Err(Malformed("a command is outside any command buffer".into()).into());
        }
        let device = self.device_of(call.receiver());
        self.wait_before(call, device)?;
        if matches!(call.command, Command::QueueSubmit | Command::QueueSubmit2) {
            self.forget_replaced_results();
            self.was_blocked = self.editing.is_some() && self.state.progress.is_blocked();
        }
        let address = self.state.next_address;
        let outcome = self.state.apply(call, result)?;
        // Caches, base pipelines and dedicated resources may have been destroyed before a keyframe.
        self.objects.allow_missing = self.in_keyframe
            && matches!(
                call.command,
                Command::CreateGraphicsPipelines | Command::CreateComputePipelines | Command::AllocateMemory
            );
        let id = call.created.first().map_or(0, |created| created.id);
        match call.typed() {
            Typed::CreateInstance(a) => {
                let info = &mut *a.create_info.cast_mut();
                if let Some(elsewhere) = &self.elsewhere {
                    let own = info.application_info.as_ref().copied().unwrap_or_default();
                    info.application_info =
                        arena.alloc(vk::ApplicationInfo { api_version: elsewhere.fit.api_version(), ..own });
                }
                let instance = Instance::create(info, &self.purpose, arena)?;
                self.probe = None;
                self.objects.insert(id, HandleKind::Instance, instance.handle.raw());
                self.instances.insert(id, instance);
            }
            Typed::CreateDevice(a) => {
                self.create_device(id, a.physical_device.raw(), &mut *a.create_info.cast_mut(), arena)?
            }
            Typed::CreateDescriptorUpdateTemplate(a) => {
                self.template_bind_points.insert(id, (*a.create_info).pipeline_bind_point);
                self.objects.insert_absent(call);
            }
            Typed::CreateSwapchainKHR(_) => self.create_swapchain(call, bytes),
            Typed::GetSwapchainImagesKHR(a) => self.give_swapchain_images(a.swapchain.raw(), device, arena)?,
            Typed::QueueSubmit(_) | Typed::QueueSubmit2(_) => self.submit(call, bytes, device, arena)?,
            _ => self.make_device_call(call, bytes, (result, address), device, arena)?,
        }
        self.objects.allow_missing = false;
        self.release_backlog()?;
        self.end_objects(outcome.ended)
    }

    pub(super) fn with_handles<'a>(&self, call: &Call, bytes: &[u8], arena: &'a Arena) -> Result<Call<'a>, Malformed> {
        Call::decode(call.number, bytes, First::Included, &mut &self.objects, arena)
    }

    unsafe fn make_device_call(
        &mut self,
        call: &mut Call,
        bytes: &[u8],
        (result, address): (Option<i64>, Option<u64>),
        device: Id,
        arena: &Arena,
    ) -> Result {
        use Command::*;
        let is_wait = matches!(
            call.command,
            WaitForFences
                | GetFenceStatus
                | WaitSemaphores
                | GetSemaphoreCounterValue
                | GetEventStatus
                | GetQueryPoolResults
                | QueueWaitIdle
                | DeviceWaitIdle
        );
        let pins_addresses = self.pins_addresses();
        if is_skipped(call) && !is_wait && !(call.command == GetBufferDeviceAddress && pins_addresses) {
            self.objects.insert_absent(call);
            return Ok(());
        }
        let gpu = Rc::clone(self.gpu(device)?);
        let mut real = self.with_handles(call, bytes, arena)?;
        let recorded = vk::Result::from_number(result.unwrap_or(0));
        self.adapt(call, &mut real, device)?;
        match call.command {
            _ if is_wait => return self.repeat_wait(&gpu, call, &mut real, recorded),
            AcquireNextImageKHR | AcquireNextImage2KHR => return self.acquire(call, recorded, device),
            QueuePresentKHR => return self.present(call, &mut real, device),
            AllocateMemory => return self.allocate(&mut real, address.filter(|_| pins_addresses), device, arena),
            CopyMemoryToImage | CopyImageToMemory => return self.copy_on_host(&gpu, call, &mut real),
            GetBufferDeviceAddress if gpu.vk.pass(&real) == result => return Ok(()),
            GetBufferDeviceAddress => {
                return Err(unsupported(
                    "this driver cannot give a buffer the device address that it had in the program",
                ));
            }
            BindBufferMemory | BindBufferMemory2 | BindImageMemory | BindImageMemory2 => {
                self.bind_to_swapchains(call, &mut real, device, arena)?;
                self.check_bindings(&gpu, call)?;
            }
            _ => {}
        }
        if let Typed::UpdateDescriptorSetWithTemplate(a) = real.typed() {
            let (set, writes) = (a.descriptor_set, a.data.cast::<vk::WriteDescriptorSet>());
            let writes = slice_mut(writes, real.measured[0] as u32);
            writes.iter_mut().for_each(|write| write.dst_set = set);
            gpu.vk.update_descriptor_sets(gpu.device, writes.len() as u32, writes.as_ptr(), 0, null());
            return Ok(());
        }
        if let (Typed::CreateCommandPool(a), Purpose::Validate(_)) = (real.typed(), &self.purpose) {
            (*a.create_info.cast_mut()).flags |= vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
        }
        amend::resource(&gpu, &mut real, address, arena);
        forget_the_programs_machine(&mut real, arena);
        let passed = pass(&gpu, &real);
        // Where some pipelines failed for the program, they may fail again.
        let has_all =
            || !real.created.is_empty() && real.created.iter().all(|created| created.id == 0 || *created.slot != 0);
        passed.or_else(|error| if recorded.as_raw() < 0 && has_all() { Ok(()) } else { Err(error) })?;
        self.objects.adopt(&gpu, &real);
        Ok(())
    }

    /// Puts a new, empty descriptor pool in the place of one whose sets must live on. `creation` holds ids.
    pub unsafe fn renew_pool(&mut self, id: Id, mut creation: Call) -> Result {
        let Typed::CreateDescriptorPool(a) = creation.typed() else {
            return Err(Malformed(format!("there is no descriptor pool {id}")).into());
        };
        let (old, device) = (self.objects.get::<vk::DescriptorPool>(id)?, self.device_mut(self.device_of(id))?);
        let new: vk::DescriptorPool =
            device.gpu.make(framelens_vulkan_api::Dispatch::create_descriptor_pool, &*a.create_info)?;
        device.unnamed.push((HandleKind::DescriptorPool, old.raw()));
        self.objects.insert(id, HandleKind::DescriptorPool, new.raw());
        Ok(())
    }

    unsafe fn create_device(&mut self, id: Id, physical: Id, info: &mut vk::DeviceCreateInfo, arena: &Arena) -> Result {
        let recorded = self.recorded_devices.iter().find(|device| device.id == physical).cloned();
        let instance = self.state.object(physical).and_then(|physical| self.instances.get(&physical.parent));
        let (recorded, instance) =
            recorded.zip(instance).ok_or_else(|| bad_file("the capture does not describe its device"))?;
        let chosen = instance.choose(self.device_name.as_deref(), &recorded)?;
        if let Some(elsewhere) = &mut self.elsewhere {
            elsewhere.fit.amend_device(physical, info, arena)?;
            elsewhere.queues.amend_device(id, &chosen, info, arena)?;
        }
        let pins_addresses = self.pins_addresses();
        let inspects = matches!(self.purpose, Purpose::Inspect) || self.editing.is_some();
        let (gpu, abilities) = instance.create_device(chosen, info, (inspects, pins_addresses), arena)?;
        let gpu = Rc::new(gpu);
        let (instance, mut present_queue) = (instance.handle, vk::Queue::default());
        if let Some(first) =
            slice(info.queue_create_infos, info.queue_create_info_count).iter().find(|one| one.flags.is_empty())
        {
            gpu.vk.get_device_queue(gpu.device, first.queue_family_index, 0, &mut present_queue);
        }
        self.objects.insert(id, HandleKind::Device, gpu.device.raw());
        let (spare_transfers, unnamed) = Default::default();
        self.devices.insert(
            id,
            Device { abilities, instance, workshop: None, gpu, recorded, present_queue, spare_transfers, unnamed },
        );
        Ok(())
    }
}

/// Removes what depended on the program's caches and windows, and the counts of arrays that were ignored.
pub unsafe fn forget_the_programs_machine(call: &mut Call, arena: &Arena) {
    let always_compile = |flags: &mut vk::PipelineCreateFlags, next: *const c_void| {
        flags.remove(
            vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED
                | vk::PipelineCreateFlags::EARLY_RETURN_ON_FAILURE
                | vk::PipelineCreateFlags::DERIVATIVE,
        );
        if let Some(wide) = chain::find_mut::<vk::PipelineCreateFlags2CreateInfo>(next) {
            wide.flags.remove(
                vk::PipelineCreateFlags2::FAIL_ON_PIPELINE_COMPILE_REQUIRED
                    | vk::PipelineCreateFlags2::EARLY_RETURN_ON_FAILURE
                    | vk::PipelineCreateFlags2::DERIVATIVE,
            );
        }
    };
    match call.typed() {
        Typed::CreatePipelineCache(a) => (*a.create_info.cast_mut()).initial_data_size = 0,
        Typed::CreateComputePipelines(a) => {
            slice_mut(a.create_infos, a.create_info_count)
                .iter_mut()
                .for_each(|info| always_compile(&mut info.flags, info.next));
        }
        Typed::CreateGraphicsPipelines(a) => {
            for info in slice_mut(a.create_infos, a.create_info_count) {
                always_compile(&mut info.flags, info.next);
                info.stage_count *= u32::from(!info.stages.is_null());
                if let Some(blend) =
                    info.color_blend_state.cast_mut().as_mut().filter(|blend| blend.attachments.is_null())
                {
                    // Validation wants these even where all of their state is dynamic.
                    blend.attachment_count = blend.attachment_count.min(MAX_COLOUR_ATTACHMENTS);
                    blend.attachments = arena.alloc_slice_fill_default(blend.attachment_count as usize).as_ptr();
                }
                if let Some(rendering) = chain::find_mut::<vk::PipelineRenderingCreateInfo>(info.next) {
                    rendering.color_attachment_count *= u32::from(!rendering.color_attachment_formats.is_null());
                }
            }
        }
        Typed::CreateImage(a) if chain::find::<vk::ImageSwapchainCreateInfoKHR>((*a.create_info).next).is_some() => {
            chain::remove::<_, vk::ImageSwapchainCreateInfoKHR>(a.create_info);
            (*a.create_info.cast_mut()).flags |= vk::ImageCreateFlags::ALIAS;
        }
        _ => {}
    }
}
