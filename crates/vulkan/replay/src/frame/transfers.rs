//! What copies, clears and barriers read and write.

use super::{BoundRange, Span, Usage};
use crate::events::presented;
use framelens_query::Role;
use framelens_vulkan_api::{Call, Command, Raw, Typed, slice, vk};
use framelens_vulkan_state::{BufferWrite, State};

/// The image barriers of any barrier command, in the older form and without their access masks.
pub unsafe fn image_barriers(call: &mut Call) -> Vec<vk::ImageMemoryBarrier> {
    let newer = |infos: &[vk::DependencyInfo]| {
        let barriers = infos.iter().flat_map(|info| slice(info.image_memory_barriers, info.image_memory_barrier_count));
        let older = |one: &vk::ImageMemoryBarrier2| vk::ImageMemoryBarrier {
            old_layout: one.old_layout,
            new_layout: one.new_layout,
            src_queue_family_index: one.src_queue_family_index,
            dst_queue_family_index: one.dst_queue_family_index,
            image: one.image,
            subresource_range: one.subresource_range,
            ..Default::default()
        };
        barriers.map(older).collect()
    };
    match call.typed() {
        Typed::CmdPipelineBarrier(a) => slice(a.image_memory_barriers, a.image_memory_barrier_count).to_vec(),
        Typed::CmdWaitEvents(a) => slice(a.image_memory_barriers, a.image_memory_barrier_count).to_vec(),
        Typed::CmdPipelineBarrier2(a) => newer(slice(a.dependency_info, 1)),
        Typed::CmdWaitEvents2(a) => newer(slice(a.dependency_infos, a.event_count)),
        _ => Vec::new(),
    }
}

/// Part of one level, between two corners.
fn region(state: &State, image: vk::Image, part: vk::ImageSubresourceLayers, [from, to]: [vk::Offset3D; 2]) -> Span {
    let is_volume = state.images.get(&image.raw()).is_some_and(|image| image.is_volume());
    let (base_array_layer, layer_count) = if is_volume {
        (from.z.min(to.z) as u32, from.z.abs_diff(to.z))
    } else {
        (part.base_array_layer, part.layer_count)
    };
    let range = vk::ImageSubresourceRange {
        aspect_mask: part.aspect_mask,
        base_mip_level: part.mip_level,
        level_count: 1,
        base_array_layer,
        layer_count,
    };
    let offset = vk::Offset2D { x: from.x.min(to.x), y: from.y.min(to.y) };
    let extent = vk::Extent2D { width: from.x.abs_diff(to.x), height: from.y.abs_diff(to.y) };
    Span::Image { range, view: None, area: Some(vk::Rect2D { offset, extent }) }
}

fn corners(from: vk::Offset3D, size: vk::Extent3D) -> [vk::Offset3D; 2] {
    let (x, y, z) = (
        from.x.saturating_add_unsigned(size.width),
        from.y.saturating_add_unsigned(size.height),
        from.z.saturating_add_unsigned(size.depth),
    );
    [from, vk::Offset3D { x, y, z }]
}

/// The uses of a call that needs no bound state and no pass. It may also be a copy on the host.
pub unsafe fn transfer_uses(call: &mut Call, state: &State, emit: &mut dyn FnMut(Usage)) {
    let read = |buffer: vk::Buffer, offset, bytes, role| {
        Usage::of_buffer(BoundRange { buffer: buffer.raw(), offset, bytes }, role, false)
    };
    let image = |image: vk::Image, part, corners, role, writes| Usage {
        id: image.raw(),
        role,
        writes,
        span: region(state, image, part, corners),
    };
    let ranged = |image: vk::Image, mut range: vk::ImageSubresourceRange, role, writes| {
        if state.images.get(&image.raw()).is_some_and(|image| image.is_volume()) {
            (range.base_array_layer, range.layer_count) = (0, u32::MAX);
        }
        Usage { id: image.raw(), role, writes, span: Span::Image { range, view: None, area: None } }
    };
    macro_rules! each {
        ($copy:expr, |$a:ident, $one:ident| $uses:expr) => {{
            let $a = &$copy;
            slice($a.regions, $a.region_count).iter().flat_map(|$one| $uses).for_each(&mut *emit)
        }};
    }
    macro_rules! buffers {
        ($copy:expr) => {
            each!($copy, |a, one| [read(a.src_buffer, one.src_offset, one.size, Role::Copy)])
        };
    }
    macro_rules! images {
        ($copy:expr, $role:expr) => {
            each!($copy, |a, one| [
                image(a.src_image, one.src_subresource, corners(one.src_offset, one.extent), $role, false),
                image(a.dst_image, one.dst_subresource, corners(one.dst_offset, one.extent), $role, true)
            ])
        };
    }
    macro_rules! blit {
        ($copy:expr) => {
            each!($copy, |a, one| [
                image(a.src_image, one.src_subresource, one.src_offsets, Role::Copy, false),
                image(a.dst_image, one.dst_subresource, one.dst_offsets, Role::Copy, true)
            ])
        };
    }
    macro_rules! texels {
        ($image:expr, $one:ident, $writes:expr) => {
            image($image, $one.image_subresource, corners($one.image_offset, $one.image_extent), Role::Copy, $writes)
        };
    }
    macro_rules! upload {
        ($copy:expr) => {
            each!($copy, |a, one| {
                let pitch = [one.buffer_row_length, one.buffer_image_height];
                let bytes = state.copy_bytes(a.dst_image.raw(), &one.image_subresource, one.image_extent, pitch);
                [read(a.src_buffer, one.buffer_offset, bytes, Role::Copy), texels!(a.dst_image, one, true)]
            })
        };
    }
    match call.typed() {
        Typed::CmdCopyBuffer(a) => buffers!(a),
        Typed::CmdCopyBuffer2(a) => buffers!(*a.copy_buffer_info),
        Typed::CmdCopyImage(a) => images!(a, Role::Copy),
        Typed::CmdCopyImage2(a) => images!(*a.copy_image_info, Role::Copy),
        Typed::CopyImageToImage(a) => images!(*a.copy_image_to_image_info, Role::Copy),
        Typed::CmdResolveImage(a) => images!(a, Role::Resolve),
        Typed::CmdResolveImage2(a) => images!(*a.resolve_image_info, Role::Resolve),
        Typed::CmdBlitImage(a) => blit!(a),
        Typed::CmdBlitImage2(a) => blit!(*a.blit_image_info),
        Typed::CmdCopyBufferToImage(a) => upload!(a),
        Typed::CmdCopyBufferToImage2(a) => upload!(*a.copy_buffer_to_image_info),
        Typed::CmdCopyImageToBuffer(a) => each!(a, |a, one| [texels!(a.src_image, one, false)]),
        Typed::CmdCopyImageToBuffer2(a) => {
            each!(*a.copy_image_to_buffer_info, |a, one| [texels!(a.src_image, one, false)])
        }
        Typed::CopyMemoryToImage(a) => each!(*a.copy_memory_to_image_info, |a, one| [texels!(a.dst_image, one, true)]),
        Typed::CmdClearColorImage(a) => {
            slice(a.ranges, a.range_count).iter().for_each(|&range| emit(ranged(a.image, range, Role::Clear, true)))
        }
        Typed::CmdClearDepthStencilImage(a) => {
            slice(a.ranges, a.range_count).iter().for_each(|&range| emit(ranged(a.image, range, Role::Clear, true)))
        }
        Typed::CmdBeginTransformFeedbackEXT(a) => slice(a.counter_buffers, a.counter_buffer_count)
            .iter()
            .for_each(|&one| emit(read(one, 0, vk::WHOLE_SIZE, Role::Feedback))),
        Typed::CmdBeginConditionalRenderingEXT(a) => {
            let info = &*a.conditional_rendering_begin;
            emit(read(info.buffer, info.offset, 4, Role::Condition))
        }
        Typed::TransitionImageLayout(a) => slice(a.transitions, a.transition_count)
            .iter()
            .for_each(|one| emit(ranged(one.image, one.subresource_range, Role::Barrier, false))),
        Typed::QueuePresentKHR(_) => {
            for shown in presented(call, state) {
                emit(ranged(
                    Raw::of(shown.image),
                    state.images.get(&shown.image).map(|image| image.whole()).unwrap_or_default(),
                    Role::Present,
                    false,
                ));
            }
        }
        _ => image_barriers(call)
            .iter()
            .for_each(|one| emit(ranged(one.image, one.subresource_range, Role::Barrier, false))),
    }
    let role = match call.command {
        // The draws that follow are what write these.
        Command::CmdBindTransformFeedbackBuffersEXT => return,
        Command::CmdEndTransformFeedbackEXT => Role::Feedback,
        Command::CmdFillBuffer => Role::Clear,
        _ => Role::Copy,
    };
    state.buffer_writes(call, &mut |BufferWrite { buffer, range, .. }| {
        emit(Usage::of_buffer(BoundRange { buffer, offset: range.start, bytes: range.end - range.start }, role, true))
    });
}
