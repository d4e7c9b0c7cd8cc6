//! A resource as it is just after an event.

use crate::capture::Capture;
use crate::executor::{Executor, Source, Stop};
use crate::{Result, bad_request, unsupported};
use framelens_query::{EventId, ImageInfo, Reply, ResourceId};
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::vk;
use framelens_vulkan_driver::Slice;
use framelens_vulkan_state::{Subresource, Target};

pub struct Choice {
    pub resource: Option<ResourceId>,
    pub level: Option<u32>,
    pub layer: Option<u32>,
}

/// Describes a slice that is read as `format`, or as its own format if the two differ in size.
pub fn describe(slice: &Slice, format: vk::Format) -> ImageInfo {
    let size = |format| Format::of(format).map(|format| (format.block_bytes(slice.aspect), format.block_extent));
    let format = Format::of(if size(format) == size(slice.format) { format } else { slice.format });
    ImageInfo {
        width: slice.extent.width,
        height: slice.extent.height,
        format_name: format.map_or("", |format| format.name).into(),
        texels: format.and_then(|format| format.texels(slice.aspect)),
    }
}

pub fn send(executor: &mut Executor, capture: &mut Capture, at: EventId, choice: Choice) -> Result {
    let mut answer = None;
    let bytes = executor.stop_at(capture, at, |executor, stop| {
        let (resource, source, image) = choose(executor, stop, at, &choice)?;
        answer = Some(Reply::Contents { resource, image });
        Ok(Some(source))
    })?;
    answer.map_or(Ok(()), |answer| Ok(executor.replies.send(answer, &bytes)?))
}

fn choose(
    executor: &Executor,
    stop: &Stop,
    at: EventId,
    choice: &Choice,
) -> Result<(ResourceId, Source, Option<ImageInfo>)> {
    let state = &executor.state;
    let id = choice.resource.map(|resource| resource.0).or(stop.target.map(|target| target.subresource.image));
    let id = id.ok_or_else(|| {
        bad_request(format!("event {at} ({}) has no target: name an image or a buffer with --resource", stop.name))
    })?;
    let object = state.object(id).ok_or_else(|| bad_request(format!("there is no resource {id} at event {at}")))?;
    if object.device != stop.device {
        return Err(bad_request(format!("{} {id} does not belong to the device of event {at}", object.kind.name())));
    }
    if let Some(buffer) = state.buffers.get(&id) {
        buffer.binding.ok_or_else(|| bad_request(format!("buffer {id} has no memory at event {at}")))?;
        return Ok((ResourceId(id), Source::Buffer(executor.objects.get(id)?, buffer.size), None));
    }
    let whole = |image: &framelens_vulkan_state::Image| Target {
        subresource: Subresource { image: id, level: 0, layer: 0 },
        format: image.format,
    };
    let target = stop.target.filter(|target| target.subresource.image == id);
    let target =
        target.or_else(|| state.views.get(&id).map(|view| view.target())).or_else(|| state.images.get(&id).map(whole));
    let Some((Target { mut subresource, format }, image)) =
        target.and_then(|target| Some((target, state.images.get(&target.subresource.image)?)))
    else {
        return Err(bad_request(format!("{id} is a {}, not an image or a buffer", object.kind.name())));
    };
    subresource.level = choice.level.unwrap_or(subresource.level);
    subresource.layer = choice.layer.unwrap_or(subresource.layer);
    let layers = image.layers.max(image.level_extent(subresource.level).depth);
    if subresource.level >= image.levels || subresource.layer >= layers {
        return Err(bad_request(format!("image {id} has {} levels and {layers} layers, counted from 0", image.levels)));
    }
    let slice = Slice::of(executor.gpu(stop.device)?, executor.objects.get(subresource.image)?, image, subresource);
    let slice = slice.map_err(|cause| unsupported(format!("image {id} cannot be read at event {at}: {cause}")))?;
    Ok((ResourceId(subresource.image), Source::Image(slice), Some(describe(&slice, format))))
}
