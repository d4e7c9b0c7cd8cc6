//! What a command buffer does to the state when it runs, worked out once when its recording ends.

use crate::{BufferWrite, Markers, Pass, Slot, State, Subresource};
use framelens_schema::wire::{Cursor, split_call};
use framelens_schema::{Arena, First, KeepIds, Malformed};
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::{Call, Command, Id, Level, Raw, Typed, slice, vk};
use std::sync::{Arc, LazyLock};

const MAX_NESTING: u32 = 64;
const MAX_EVENTS: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub enum Effect {
    /// With no layout, the image only passes to the queue.
    Layout {
        image: Id,
        range: vk::ImageSubresourceRange,
        layout: Option<vk::ImageLayout>,
    },
    ColourTarget(Subresource),
    Write(BufferWrite),
    ShadersWrite,
    Queries {
        pool: Id,
        first: u32,
        count: u32,
        to: Slot,
    },
    /// A wait for an event that only the host sets.
    AwaitHost(Id),
    SetEvent(Id, vk::PipelineStageFlags),
    ResetEvent(Id),
    /// The effects of a secondary.
    Execute(Arc<Recording>),
}

#[derive(Clone, Debug)]
pub struct Secondary {
    pub id: Id,
    pub recording: Arc<Recording>,
}

/// One recording of a command buffer.
#[derive(Debug, Default)]
pub struct Recording {
    /// Its calls, from `vkBeginCommandBuffer` to `vkEndCommandBuffer`.
    pub log: Vec<u8>,
    pub effects: Vec<Effect>,
    /// In the order of execution.
    pub secondaries: Vec<Secondary>,
    /// How many commands run, with those of its secondaries.
    pub events: u64,
    /// How many more event numbers they take, for calls that make several draws.
    pub further_draws: u64,
    pub markers: Markers,
    /// How deep its secondaries go.
    pub nesting: u32,
}

/// Which of a log's commands must be looked at when its recording ends.
#[derive(Default)]
pub struct Skimmed {
    /// Where each of those starts.
    notable: Vec<usize>,
    others: u64,
}

impl Skimmed {
    #[inline(always)]
    pub fn note(&mut self, command: Command, start: usize) {
        if command.level() == Level::Recorded && !has_effects(command) {
            self.others += 1;
        } else {
            self.notable.push(start);
        }
    }

    #[inline]
    pub fn note_number(&mut self, number: u64, start: usize) {
        static PLAIN: LazyLock<Vec<bool>> = LazyLock::new(|| {
            let is_plain = |one: Command| one.level() == Level::Recorded && !has_effects(one);
            (0..).map_while(Command::from_number).map(is_plain).collect()
        });
        match PLAIN.get(number as usize) {
            Some(true) => self.others += 1,
            _ => self.notable.push(start),
        }
    }
}

impl State {
    /// Takes a command buffer's finished log, whose commands have the built-in schema's numbers.
    pub fn end_recording(&mut self, owner: Id, log: &[u8], arena: &Arena) -> Result<(), Malformed> {
        let (mut skimmed, mut rest) = (Skimmed::default(), Cursor(log));
        while !rest.0.is_empty() {
            let start = log.len() - rest.0.len();
            skimmed.note_number(split_call(rest.prefixed()?)?.0, start);
        }
        self.end_skimmed(owner, log.to_vec(), &skimmed, arena)
    }

    pub fn end_skimmed(&mut self, owner: Id, log: Vec<u8>, skimmed: &Skimmed, arena: &Arena) -> Result<(), Malformed> {
        let mut recording = Recording { events: skimmed.others, ..Recording::default() };
        for &start in &skimmed.notable {
            let (number, bytes) = split_call(Cursor(&log[start..]).prefixed()?)?;
            let command =
                Command::from_number(number).ok_or_else(|| Malformed(format!("command {number} is unknown")))?;
            match command.level() {
                Level::Recorded => recording.events += 1,
                _ if matches!(command, Command::BeginCommandBuffer | Command::EndCommandBuffer) => {}
                _ => return Err(Malformed(format!("a command buffer holds vk{command:?}"))),
            }
            if has_effects(command) {
                let mut call = Call::decode(number as u16, bytes, First::Omitted, &mut KeepIds, arena)?;
                // SAFETY: the call has just been decoded.
                let is_valid = unsafe {
                    self.effects_of(&mut call, &mut recording.effects);
                    recording.further_draws += u64::from(event_numbers(&mut call) - 1);
                    recording.markers = recording.markers.or(Markers::of(&mut call));
                    self.add_secondaries(&mut call, &mut recording)?
                };
                if !is_valid {
                    self.recordings.remove(&owner);
                    return Ok(());
                }
            }
        }
        self.recordings.insert(owner, Arc::new(Recording { log, ..recording }));
        Ok(())
    }

    /// False if a secondary has been reset since, after which the recording may not be submitted.
    unsafe fn add_secondaries(&self, call: &mut Call, recording: &mut Recording) -> Result<bool, Malformed> {
        let Typed::CmdExecuteCommands(a) = call.typed() else { return Ok(true) };
        for id in slice(a.command_buffers, a.command_buffer_count).iter().map(|id| id.raw()) {
            let Some(inner) = self.recordings.get(&id) else { return Ok(false) };
            recording.events += inner.events;
            recording.further_draws += inner.further_draws;
            recording.nesting = recording.nesting.max(inner.nesting + 1);
            if recording.nesting > MAX_NESTING || recording.events > MAX_EVENTS {
                return Err(Malformed(format!(
                    "a command buffer nests deeper than {MAX_NESTING} or runs too many commands"
                )));
            }
            recording.effects.push(Effect::Execute(Arc::clone(inner)));
            recording.markers = recording.markers.or(inner.markers);
            recording.secondaries.push(Secondary { id, recording: Arc::clone(inner) });
        }
        Ok(true)
    }

    /// The effects of one command, without those of secondaries.
    pub unsafe fn effects_of(&self, call: &mut Call, effects: &mut Vec<Effect>) {
        if let Some(pass) = Pass::begun_by(call, self) {
            return self.pass_effects(&pass, effects);
        }
        effects.extend(written_image(call).map(Effect::ColourTarget));
        self.buffer_writes(call, &mut |write| effects.push(Effect::Write(write)));
        macro_rules! transitions {
            ($barriers:expr) => {
                effects.extend($barriers.iter().map(|barrier| Effect::Layout {
                    image: barrier.image.raw(),
                    range: barrier.subresource_range,
                    layout: (barrier.old_layout != barrier.new_layout).then_some(barrier.new_layout),
                }))
            };
        }
        let images_of = |info: &vk::DependencyInfo| slice(info.image_memory_barriers, info.image_memory_barrier_count);
        match call.typed() {
            Typed::CmdSetEvent(a) => effects.push(Effect::SetEvent(a.event.raw(), a.stage_mask)),
            Typed::CmdSetEvent2(a) => {
                effects.push(Effect::SetEvent(a.event.raw(), vk::PipelineStageFlags::ALL_COMMANDS))
            }
            Typed::CmdResetEvent(a) => effects.push(Effect::ResetEvent(a.event.raw())),
            Typed::CmdResetEvent2(a) => effects.push(Effect::ResetEvent(a.event.raw())),
            Typed::CmdWaitEvents(a) if a.src_stage_mask == vk::PipelineStageFlags::HOST => {
                effects.extend(slice(a.events, a.event_count).iter().map(|event| Effect::AwaitHost(event.raw())));
            }
            Typed::CmdWaitEvents2(a) => {
                let is_hosts = |info: &vk::DependencyInfo| {
                    slice(info.memory_barriers, info.memory_barrier_count)
                        .iter()
                        .any(|barrier| barrier.src_stage_mask == vk::PipelineStageFlags2::HOST)
                };
                let waits = slice(a.events, a.event_count).iter().zip(slice(a.dependency_infos, a.event_count));
                effects
                    .extend(waits.filter(|(_, info)| is_hosts(info)).map(|(event, _)| Effect::AwaitHost(event.raw())));
            }
            _ => {}
        }
        let queries = |pool: vk::QueryPool, first, count, to| Effect::Queries { pool: pool.raw(), first, count, to };
        match call.typed() {
            Typed::CmdResetQueryPool(a) => {
                effects.push(queries(a.query_pool, a.first_query, a.query_count, Slot::Empty))
            }
            Typed::CmdEndQuery(a) => effects.push(queries(a.query_pool, a.query, 1, Slot::Issued)),
            Typed::CmdEndQueryIndexedEXT(a) => effects.push(queries(a.query_pool, a.query, 1, Slot::Issued)),
            Typed::CmdWriteTimestamp(a) => effects.push(queries(a.query_pool, a.query, 1, Slot::Issued)),
            Typed::CmdWriteTimestamp2(a) => effects.push(queries(a.query_pool, a.query, 1, Slot::Issued)),
            Typed::CmdPipelineBarrier(a) => transitions!(slice(a.image_memory_barriers, a.image_memory_barrier_count)),
            Typed::CmdWaitEvents(a) => transitions!(slice(a.image_memory_barriers, a.image_memory_barrier_count)),
            Typed::CmdPipelineBarrier2(a) => transitions!(images_of(&*a.dependency_info)),
            Typed::CmdWaitEvents2(a) => {
                slice(a.dependency_infos, a.event_count).iter().for_each(|info| transitions!(images_of(info)))
            }
            Typed::CmdBindPipeline(a) if self.writers.contains(&a.pipeline.raw()) => effects.push(Effect::ShadersWrite),
            Typed::CmdBindShadersEXT(a)
                if slice(a.shaders, a.stage_count).iter().any(|one| self.writers.contains(&one.raw())) =>
            {
                effects.push(Effect::ShadersWrite);
            }
            _ => {}
        }
    }

    fn pass_effects(&self, pass: &Pass, effects: &mut Vec<Effect>) {
        for (view, attachment) in pass.views.iter().zip(&pass.form.attachments) {
            let Some((view, layouts)) = view.zip(attachment.final_layouts) else { continue };
            for (aspect_mask, layout) in
                [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::STENCIL].into_iter().zip(layouts)
            {
                let range = vk::ImageSubresourceRange { aspect_mask, ..view.range };
                effects.push(Effect::Layout { image: view.image, range, layout: Some(layout) });
            }
        }
        effects.extend(pass.result().map(|view| Effect::ColourTarget(view.target().subresource)));
    }

    /// What a command writes to buffers other than through shaders.
    pub unsafe fn buffer_writes(&self, call: &mut Call, emit: &mut dyn FnMut(BufferWrite)) {
        let mut write = |buffer: vk::Buffer, offset: u64, bytes: u64, whole: bool, source: Id| {
            emit(BufferWrite { buffer: buffer.raw(), range: offset..offset.saturating_add(bytes), whole, source });
        };
        macro_rules! from_buffer {
            ($copy:expr) => {
                for region in slice($copy.regions, $copy.region_count) {
                    write($copy.dst_buffer, region.dst_offset, region.size, true, $copy.src_buffer.raw());
                }
            };
        }
        macro_rules! from_image {
            ($copy:expr) => {
                for region in slice($copy.regions, $copy.region_count) {
                    let bytes = |pitch| {
                        self.copy_bytes($copy.src_image.raw(), &region.image_subresource, region.image_extent, pitch)
                    };
                    let span = bytes([region.buffer_row_length, region.buffer_image_height]);
                    write($copy.dst_buffer, region.buffer_offset, span, span == bytes([0, 0]), 0);
                }
            };
        }
        match call.typed() {
            Typed::CmdCopyBuffer(a) => from_buffer!(a),
            Typed::CmdCopyBuffer2(a) => from_buffer!(*a.copy_buffer_info),
            Typed::CmdCopyImageToBuffer(a) => from_image!(a),
            Typed::CmdCopyImageToBuffer2(a) => from_image!(*a.copy_image_to_buffer_info),
            Typed::CmdUpdateBuffer(a) => write(a.dst_buffer, a.dst_offset, a.data_size, true, 0),
            Typed::CmdFillBuffer(a) => write(a.dst_buffer, a.dst_offset, a.size, a.size != vk::WHOLE_SIZE, 0),
            Typed::CmdCopyQueryPoolResults(a) => {
                let bytes = a
                    .stride
                    .saturating_mul(a.query_count.saturating_sub(1).into())
                    .saturating_add(self.result_bytes(a));
                write(a.dst_buffer, a.dst_offset, bytes, false, a.query_pool.raw());
            }
            Typed::CmdBindTransformFeedbackBuffersEXT(a) => {
                for (index, (&buffer, &offset)) in
                    slice(a.buffers, a.binding_count).iter().zip(slice(a.offsets, a.binding_count)).enumerate()
                {
                    write(
                        buffer,
                        offset,
                        slice(a.sizes, a.binding_count).get(index).copied().unwrap_or(vk::WHOLE_SIZE),
                        false,
                        0,
                    );
                }
            }
            Typed::CmdEndTransformFeedbackEXT(a) => {
                for (index, &buffer) in slice(a.counter_buffers, a.counter_buffer_count).iter().enumerate() {
                    write(
                        buffer,
                        slice(a.counter_buffer_offsets, a.counter_buffer_count).get(index).copied().unwrap_or(0),
                        4,
                        false,
                        0,
                    );
                }
            }
            _ => {}
        }
    }

    /// How many bytes of memory a copy of part of an image spans. `pitch` is as in [`Format::copy_bytes`].
    pub fn copy_bytes(
        &self,
        image: Id,
        part: &vk::ImageSubresourceLayers,
        extent: vk::Extent3D,
        pitch: [u32; 2],
    ) -> u64 {
        let Some((image, format)) = self.images.get(&image).and_then(|image| Some((image, Format::of(image.format)?)))
        else {
            return 0;
        };
        format.copy_bytes(
            part.aspect_mask,
            extent,
            part.layer_count.min(image.layers.saturating_sub(part.base_array_layer)),
            pitch,
        )
    }
}

/// How many event numbers a command takes: one for each draw that it may make. So the numbers never depend on what
/// the GPU has computed.
pub fn event_numbers(call: &mut Call) -> u32 {
    const MAX_DRAWS: u32 = 1 << 24;
    let draws = match call.typed() {
        Typed::CmdDrawIndirect(a) => a.draw_count,
        Typed::CmdDrawIndexedIndirect(a) => a.draw_count,
        Typed::CmdDrawMeshTasksIndirectEXT(a) => a.draw_count,
        Typed::CmdDrawMultiEXT(a) => a.draw_count,
        Typed::CmdDrawMultiIndexedEXT(a) => a.draw_count,
        Typed::CmdDrawIndirectCount(a) => a.max_draw_count,
        Typed::CmdDrawIndexedIndirectCount(a) => a.max_draw_count,
        Typed::CmdDrawMeshTasksIndirectCountEXT(a) => a.max_draw_count,
        _ => 1,
    };
    draws.clamp(1, MAX_DRAWS)
}

/// The first subresource that a clear, copy, blit or resolve writes.
pub unsafe fn written_image(call: &mut Call) -> Option<Subresource> {
    macro_rules! destination {
        ($copy:expr, $part:ident) => {{
            let part = slice($copy.regions, $copy.region_count).first()?.$part;
            Some(Subresource { image: $copy.dst_image.raw(), level: part.mip_level, layer: part.base_array_layer })
        }};
    }
    let cleared = |image: vk::Image, ranges: &[vk::ImageSubresourceRange]| {
        ranges.first().map(|range| Subresource {
            image: image.raw(),
            level: range.base_mip_level,
            layer: range.base_array_layer,
        })
    };
    match call.typed() {
        Typed::CmdClearColorImage(a) => cleared(a.image, slice(a.ranges, a.range_count)),
        Typed::CmdClearDepthStencilImage(a) => cleared(a.image, slice(a.ranges, a.range_count)),
        Typed::CmdCopyImage(a) => destination!(a, dst_subresource),
        Typed::CmdCopyImage2(a) => destination!(*a.copy_image_info, dst_subresource),
        Typed::CmdBlitImage(a) => destination!(a, dst_subresource),
        Typed::CmdBlitImage2(a) => destination!(*a.blit_image_info, dst_subresource),
        Typed::CmdResolveImage(a) => destination!(a, dst_subresource),
        Typed::CmdResolveImage2(a) => destination!(*a.resolve_image_info, dst_subresource),
        Typed::CmdCopyBufferToImage(a) => destination!(a, image_subresource),
        Typed::CmdCopyBufferToImage2(a) => destination!(*a.copy_buffer_to_image_info, image_subresource),
        _ => None,
    }
}

/// False for the commands that fill a busy frame, which need not be decoded.
#[inline(always)]
fn has_effects(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        CmdBeginRenderPass
            | CmdBeginRenderPass2
            | CmdBeginRendering
            | CmdExecuteCommands
            | CmdDrawIndirect
            | CmdDrawIndexedIndirect
            | CmdDrawIndirectCount
            | CmdDrawIndexedIndirectCount
            | CmdDrawMeshTasksIndirectEXT
            | CmdDrawMeshTasksIndirectCountEXT
            | CmdDrawMultiEXT
            | CmdDrawMultiIndexedEXT
            | CmdResetQueryPool
            | CmdEndQuery
            | CmdEndQueryIndexedEXT
            | CmdWriteTimestamp
            | CmdWriteTimestamp2
            | CmdInsertDebugUtilsLabelEXT
            | CmdBeginDebugUtilsLabelEXT
            | CmdDebugMarkerInsertEXT
            | CmdBindPipeline
            | CmdBindShadersEXT
            | CmdPipelineBarrier
            | CmdPipelineBarrier2
            | CmdWaitEvents
            | CmdWaitEvents2
            | CmdSetEvent
            | CmdSetEvent2
            | CmdResetEvent
            | CmdResetEvent2
            | CmdClearColorImage
            | CmdCopyImage
            | CmdCopyImage2
            | CmdBlitImage
            | CmdBlitImage2
            | CmdResolveImage
            | CmdResolveImage2
            | CmdCopyBufferToImage
            | CmdCopyBufferToImage2
            | CmdCopyBuffer
            | CmdCopyBuffer2
            | CmdCopyImageToBuffer
            | CmdCopyImageToBuffer2
            | CmdUpdateBuffer
            | CmdFillBuffer
            | CmdCopyQueryPoolResults
            | CmdBindTransformFeedbackBuffersEXT
            | CmdEndTransformFeedbackEXT
    )
}
