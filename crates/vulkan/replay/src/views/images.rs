//! Which part of which image is meant, and its texels.

use super::Inspector;
use crate::frame::{Frame, Place, Span};
use crate::stage::Region;
use crate::{Result, bad_request};
use framelens_inspect::refusals;
use framelens_query::{Aspect, EventId, EventKind, ImageShape, Part, ResourceId, Role, Shown};
use framelens_texel::{Encoding, Numeric, Surface};
use framelens_vulkan_api::format::Format;
use framelens_vulkan_api::vk::{self, ImageAspectFlags as Aspects};
use framelens_vulkan_api::{Id, Raw};
use framelens_vulkan_driver::keyframe::images::{is_multisampled, parts};
use framelens_vulkan_state::{Image, Subresource, Target};

const ASPECTS: [(Aspect, Aspects); 6] = [
    (Aspect::Colour, Aspects::COLOR),
    (Aspect::Depth, Aspects::DEPTH),
    (Aspect::Stencil, Aspects::STENCIL),
    (Aspect::Plane0, Aspects::PLANE_0),
    (Aspect::Plane1, Aspects::PLANE_1),
    (Aspect::Plane2, Aspects::PLANE_2),
];

pub fn format_name(format: vk::Format) -> String {
    Format::of(format).map_or_else(|| format!("VkFormat {}", format.as_raw()), |known| known.name.into())
}

pub fn shape(image: &Image) -> ImageShape {
    let planes = Format::of(image.format).map_or(0, Format::plane_count);
    let has = |&&(_, flag): &&(Aspect, Aspects)| image.aspects().contains(flag);
    let aspects =
        if planes > 0 { ASPECTS[3..][..planes].to_vec() } else { ASPECTS.iter().filter(has).copied().collect() };
    ImageShape {
        format: format_name(image.format),
        width: image.extent.width,
        height: image.extent.height,
        depth: image.extent.depth,
        mips: image.levels,
        layers: image.layers,
        samples: image.samples.bits(),
        cube: image.flags.contains(vk::ImageCreateFlags::CUBE_COMPATIBLE) && image.layers.is_multiple_of(6),
        aspects: aspects.into_iter().map(|(aspect, _)| aspect).collect(),
    }
}

/// All of a part.
pub fn region(shown: &Shown) -> Region {
    let area = vk::Rect2D { extent: vk::Extent2D { width: shown.width, height: shown.height }, ..Default::default() };
    Region {
        level: shown.mip,
        layer: shown.layer,
        aspect: ASPECTS[shown.aspect as usize].1,
        sample: shown.sample,
        area,
    }
}

pub fn encoding(shown: &Shown) -> Encoding {
    Format::named(&shown.format).map_or(Encoding::Unknown, |format| format.encoding(region(shown).aspect))
}

impl Frame {
    /// How an entry uses an image, or else the image that it writes or reads first.
    fn used_image(&self, entry: usize, wanted: Option<Id>) -> Result<Option<Target>> {
        let own = self.target(entry)?.filter(|target| wanted.is_none_or(|id| id == target.subresource.image));
        if own.is_some() || !self.entries[entry].kind.is_action() {
            return Ok(own);
        }
        let mut uses = self.uses_of(entry)?;
        uses.retain(|usage| wanted.map_or(usage.writes || usage.role == Role::Copy, |id| id == usage.id));
        uses.sort_by_key(|usage| !usage.writes);
        Ok(uses.iter().find_map(|usage| {
            let Span::Image { range, view, .. } = usage.span else { return None };
            let subresource =
                Subresource { image: usage.id, level: range.base_mip_level, layer: range.base_array_layer };
            Some(Target {
                subresource,
                format: view.map(|view| view.format).or(self.state.images.get(&usage.id).map(|image| image.format))?,
            })
        }))
    }

    /// An event that has no image of its own shows that of the last one before it that has.
    fn default_target(&self, place: Place) -> Result<Target> {
        let mut stores = None;
        for (index, entry) in self.entries[..=place.entry].iter().enumerate().rev() {
            let is_searched = entry.kind != EventKind::Dispatch || index == place.entry || {
                if stores.is_none() {
                    let last = stores.insert(None);
                    self.walk_uses(0..index + 1, false, |entry, usage| {
                        if usage.writes && usage.role == Role::Storage && usage.view().is_some() {
                            *last = Some(entry);
                        }
                    })?;
                }
                stores == Some(Some(index))
            };
            if is_searched
                && entry.device == self.entries[place.entry].device
                && let Some(target) = self.used_image(index, None)?
            {
                return Ok(target);
            }
        }
        Err(refusals::no_target(self.id(place), self.entries[place.entry].name()).into())
    }

    /// Checks that an object belongs where an event runs.
    pub(super) fn require_resource(&self, place: Place, id: Id) -> Result {
        let at = self.id(place);
        let object =
            self.state.object(id).ok_or_else(|| bad_request(format!("there is no resource {id} at event {at}")))?;
        if object.device != self.entries[place.entry].device {
            return Err(bad_request(format!(
                "{} {id} does not belong to the device of event {at}",
                object.kind.name()
            )));
        }
        Ok(())
    }

    pub(super) fn choose(&self, place: Place, part: Part) -> Result<Option<Shown>> {
        let (state, mut named) = (&self.state, part.resource.map(|id| id.0));
        if named.is_none() && matches!(part.aspect, Some(Aspect::Depth | Aspect::Stencil)) {
            named =
                self.uses_of(place.entry)?.iter().find(|usage| usage.role == Role::DepthTarget).map(|usage| usage.id);
        }
        named.map_or(Ok(()), |id| self.require_resource(place, id))?;
        let view = named.and_then(|id| state.views.get(&id));
        let Target { subresource, format } = match (named, view) {
            (None, _) => self.default_target(place)?,
            (_, Some(view)) => view.target(),
            (Some(id), _) if state.buffers.contains_key(&id) => return Ok(None),
            (Some(id), _) => {
                let other = || self.is_not(id, "an image or a buffer");
                let whole = Target {
                    subresource: Subresource { image: id, level: 0, layer: 0 },
                    format: state.images.get(&id).ok_or_else(other)?.format,
                };
                self.used_image(place.entry, named)?.unwrap_or(whole)
            }
        };
        let id = subresource.image;
        let image = state.images.get(&id).ok_or_else(|| bad_request(format!("image {id} has been destroyed")))?;
        let (shape, mip, layer) =
            (shape(image), part.mip.unwrap_or(subresource.level), part.layer.unwrap_or(subresource.layer));
        refusals::require_part(ResourceId(id), "mip", mip, image.levels)?;
        refusals::require_part(ResourceId(id), "layer", layer, image.slices(mip))?;
        refusals::require_part(ResourceId(id), "sample", part.sample.unwrap_or(0), shape.samples)?;
        let viewed = shape
            .aspects
            .iter()
            .find(|&&aspect| view.is_some_and(|view| view.range.aspect_mask.contains(ASPECTS[aspect as usize].1)));
        let aspect = part.aspect.unwrap_or(*viewed.unwrap_or(&shape.aspects[0]));
        let flag = ASPECTS[aspect as usize].1;
        let Some(found) = parts(Raw::of(0), image).into_iter().find(|one| (one.aspect, one.level) == (flag, mip))
        else {
            return Err(refusals::no_such_aspect(ResourceId(id), &shape, aspect).into());
        };
        let (own, size) = (Format::of(image.format), |format: &Format| (format.block_bytes(flag), format.block_extent));
        let format = own.and_then(|own| own.plane(flag)).unwrap_or(if Format::of(format).map(size) == own.map(size) {
            format
        } else {
            image.format
        });
        let is_integer = own
            .and_then(|own| own.texels(flag))
            .is_some_and(|texels| matches!(texels.numeric(), Numeric::Uint | Numeric::Sint));
        let sample =
            part.sample.or((aspect != Aspect::Colour || is_integer).then_some(0)).filter(|_| is_multisampled(image));
        let (width, height) = (found.extent.width, found.extent.height);
        Ok(Some(Shown {
            resource: self.named(id),
            shape,
            mip,
            layer,
            sample,
            aspect,
            width,
            height,
            format: format_name(format),
        }))
    }
}

impl Inspector<'_> {
    pub(super) fn read_surface(&mut self, at: EventId, shown: &Shown) -> Result<Surface> {
        let (place, id) = (self.place(at)?, shown.resource.id.0);
        // SAFETY: the stage is between queries, and the part has been checked.
        let reading = self.on_stage(place.entry, |stage| unsafe {
            stage.seek(stage.frame.after(place))?;
            let reading = stage.read_image(id, region(shown))?;
            stage.finish().map(|()| reading)
        })?;
        let reading = reading.ok_or_else(|| {
            bad_request(format!("image {id} cannot be read at event {at}: the GPU has not used it yet"))
        })?;
        let ktx_format =
            Format::named(&shown.format).map_or(0, |format| format.of_aspect(region(shown).aspect).as_raw() as u32);
        Ok(Surface {
            width: shown.width,
            height: shown.height,
            encoding: encoding(shown),
            ktx_format,
            bytes: reading.into_bytes(),
        })
    }
}
