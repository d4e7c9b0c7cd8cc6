//! What each call other than a recorded command does to the state.

use crate::{
    Binding, Buffer, Image, Object, QueryPool, RenderPass, Slot, State, Submit, Swapchain, View, Work, bindings,
    swapchain_image_info,
};
use framelens_schema::Malformed;
use framelens_vulkan_api::{Call, Command, HandleKind, Id, Raw, Typed, chain, slice, text, vk};

/// What a call led to.
#[derive(Default)]
pub struct Outcome {
    /// The objects that ended, children before their parents.
    pub ended: Vec<(Id, Object)>,
    /// The submitted work that is now known to have finished.
    pub finished: Vec<Work>,
    /// The resources that were bound to memory.
    pub bound: Vec<(Id, Binding)>,
}

impl State {
    /// False for frequent commands that [`State::apply`] ignores, which saves decoding them.
    pub fn follows(&self, command: Command) -> bool {
        match command {
            Command::UpdateDescriptorSets | Command::UpdateDescriptorSetWithTemplate => self.retained.is_some(),
            other => other != Command::CopyMemoryToImage,
        }
    }

    /// Follows a call other than a recorded command. It has no result if it has not been made yet.
    pub unsafe fn apply(&mut self, call: &mut Call, result: Option<i64>) -> Result<Outcome, Malformed> {
        let mut outcome = Outcome::default();
        // A failed call may still have made some of its pipelines.
        self.objects.create(call)?;
        self.note_writers(call);
        let (address, failed) = (self.next_address.take(), result.is_some_and(|result| result < 0));
        if let Some((ledger, descriptors)) = self.retained.as_mut().filter(|_| !failed || !call.created.is_empty()) {
            ledger.follow(call, result, address);
            descriptors.follow(call);
        }
        if failed {
            return Ok(outcome);
        }
        self.describe_created(call)?;
        self.change(call, &mut outcome);
        if let Some(submit) = Submit::of(call) {
            outcome.finished = self.submit(&submit)?;
        }
        if result.is_none_or(|result| {
            result == 0 || call.command == Command::AcquireNextImageKHR || call.command == Command::AcquireNextImage2KHR
        }) {
            outcome.finished.extend(self.progress.apply(call));
        }
        outcome.ended = self.objects.end(call);
        for (id, object) in &outcome.ended {
            self.forget(*id, object.kind);
        }
        Ok(outcome)
    }

    /// Ends every object, as if the program had destroyed its instances.
    pub fn end_all(&mut self) -> Vec<(Id, Object)> {
        let mut ended = Vec::new();
        std::mem::take(self).objects.end_children(0, &mut ended);
        ended
    }

    unsafe fn describe_created(&mut self, call: &mut Call) -> Result<(), Malformed> {
        let created: Vec<Id> = call.created.iter().map(|created| created.id).collect();
        let Some(&id) = created.first() else { return Ok(()) };
        match call.typed() {
            Typed::CreateBuffer(a) => {
                let info = &*a.create_info;
                let wide = chain::find::<vk::BufferUsageFlags2CreateInfo>(info.next);
                let usage =
                    wide.map_or(info.usage, |wide| vk::BufferUsageFlags::from_bits_truncate(wide.usage.bits() as u32));
                self.buffers.insert(id, Buffer { size: info.size, usage, binding: None, unrepeatable: false });
            }
            Typed::CreateImage(a) => drop(self.images.insert(id, Image::new(&*a.create_info)?)),
            Typed::CreateImageView(a) => drop(self.views.insert(id, View::new(id, &*a.create_info))),
            Typed::CreateSwapchainKHR(a) => {
                let prototype = Image::new(&swapchain_image_info(&*a.create_info))?;
                self.swapchains.insert(id, Swapchain { prototype, images: Vec::new() });
            }
            Typed::GetSwapchainImagesKHR(a) => {
                if let Some(swapchain) = self.swapchains.get_mut(&a.swapchain.raw()) {
                    for &image in created.iter().skip(swapchain.images.len()) {
                        self.images.insert(image, swapchain.prototype.clone());
                        swapchain.images.push(image);
                    }
                }
            }
            Typed::CreateRenderPass(a) => drop(self.render_passes.insert(id, RenderPass::new(&*a.create_info))),
            Typed::CreateRenderPass2(a) => drop(self.render_passes.insert(id, RenderPass::new2(&*a.create_info))),
            Typed::CreateFramebuffer(a) => {
                let views = slice((*a.create_info).attachments, (*a.create_info).attachment_count);
                self.framebuffers.insert(id, (views.iter().map(|view| view.raw()).collect(), (*a.create_info).layers));
            }
            Typed::GetDeviceQueue(a) => drop(self.families.insert(id, a.queue_family_index)),
            Typed::GetDeviceQueue2(a) => drop(self.families.insert(id, (*a.queue_info).queue_family_index)),
            Typed::CreateCommandPool(a) => drop(self.families.insert(id, (*a.create_info).queue_family_index)),
            Typed::CreateQueryPool(a) => drop(self.query_pools.insert(id, QueryPool::new(&*a.create_info)?)),
            _ => {}
        }
        Ok(())
    }

    unsafe fn change(&mut self, call: &mut Call, outcome: &mut Outcome) {
        outcome.bound = bindings(call);
        match call.typed() {
            Typed::TransitionImageLayout(a) => {
                for transition in slice(a.transitions, a.transition_count) {
                    if let Some(image) = self.images.get_mut(&transition.image.raw()) {
                        image.set_layout(&transition.subresource_range, transition.new_layout);
                    }
                }
            }
            Typed::GetImageSubresourceLayout(a) => {
                if let Some((image, &layout)) = self.images.get_mut(&a.image.raw()).zip(a.layout.as_ref()) {
                    let vk::ImageSubresource { aspect_mask, mip_level, array_layer } = *a.subresource;
                    image.linear_layouts.insert((aspect_mask, mip_level, array_layer), layout);
                }
            }
            Typed::ResetQueryPool(a) => self.set_queries(a.query_pool.raw(), a.first_query, a.query_count, Slot::Empty),
            Typed::SetEvent(a) => _ = self.set_events.insert(a.event.raw(), vk::PipelineStageFlags::HOST),
            Typed::ResetEvent(a) => _ = self.set_events.remove(&a.event.raw()),
            Typed::ResetCommandBuffer(a) => drop(self.recordings.remove(&a.command_buffer.raw())),
            Typed::ResetCommandPool(a) => {
                self.objects.children(a.command_pool.raw()).for_each(|id| drop(self.recordings.remove(&id)))
            }
            Typed::SetDebugUtilsObjectNameEXT(a) => {
                self.name((*a.name_info).object_handle, text((*a.name_info).object_name))
            }
            Typed::DebugMarkerSetObjectNameEXT(a) => self.name((*a.name_info).object, text((*a.name_info).object_name)),
            _ => {}
        }
        for &(resource, binding) in &outcome.bound {
            if let Some(buffer) = self.buffers.get_mut(&resource) {
                buffer.binding = Some(binding);
            } else if let Some(image) = self.images.get_mut(&resource) {
                image.binding = Some(binding);
            }
        }
    }

    fn name(&mut self, id: Id, name: String) {
        if self.objects.get(id).is_some() {
            self.names.insert(id, name);
        }
    }

    fn forget(&mut self, id: Id, kind: HandleKind) {
        // A shader module is often destroyed as soon as its pipelines have been made.
        if kind != HandleKind::ShaderModule || self.retained.as_ref().is_none_or(|(ledger, _)| !ledger.is_held(id)) {
            self.names.remove(&id);
        }
        if let Some((ledger, descriptors)) = &mut self.retained {
            ledger.end(id, &mut |released| drop(self.names.remove(&released)));
            descriptors.forget(id, kind);
        }
        match kind {
            HandleKind::Buffer => drop(self.buffers.remove(&id)),
            HandleKind::Image => drop(self.images.remove(&id)),
            HandleKind::ImageView => drop(self.views.remove(&id)),
            HandleKind::SwapchainKHR => drop(self.swapchains.remove(&id)),
            HandleKind::RenderPass => drop(self.render_passes.remove(&id)),
            HandleKind::Framebuffer => drop(self.framebuffers.remove(&id)),
            HandleKind::Queue | HandleKind::CommandPool => drop(self.families.remove(&id)),
            HandleKind::Event => {
                self.set_events.remove(&id);
                self.progress.forget(id);
            }
            HandleKind::QueryPool => drop(self.query_pools.remove(&id)),
            HandleKind::CommandBuffer => drop(self.recordings.remove(&id)),
            HandleKind::ShaderModule | HandleKind::ShaderEXT | HandleKind::Pipeline => drop(self.writers.remove(&id)),
            HandleKind::Fence | HandleKind::Semaphore | HandleKind::Device => self.progress.forget(id),
            _ => {}
        }
    }
}
