//! Which draws each overlay paints, and which image they draw to.

use super::slot::Slot;
use crate::Result;
use crate::frame::{Frame, Place};
use crate::stage::Region;
use framelens_inspect::{Question, refusals};
use framelens_query::{EventKind, Role};
use framelens_vulkan_api::Id;

/// The entries that have drawn to a part of an image since it was last cleared whole.
fn draws_since_clear(frame: &Frame, last: Place, image: Id, region: Region) -> Result<Vec<usize>> {
    let mut draws = Vec::new();
    frame.walk_uses(frame.first_entry..last.entry + 1, false, |entry, usage| match usage.role {
        _ if usage.id != image || !usage.writes => {}
        Role::ColourTarget | Role::DepthTarget if Slot::of(frame, entry, image, region).is_some() => draws.push(entry),
        Role::Clear
            if usage.reaches(region.level, region.layer, region.aspect)
                && usage.area().is_none_or(|area| area == region.area) =>
        {
            draws.clear()
        }
        _ => {}
    })?;
    Ok(draws)
}

/// A multisampled pass's draws are shown over the image that it resolves to, unless something has drawn there since.
pub(super) fn drawn_image(frame: &Frame, place: Place, image: Id, region: Region) -> (Id, Region) {
    let source = |index: usize| {
        let (pass, subpass) = frame.subpass(index)?;
        let is_it = |&index: &u32| pass.view(index).is_some_and(|view| view.image == image);
        let Some(slot) = subpass.resolves.iter().position(is_it) else {
            return subpass.colours.iter().any(is_it).then_some((image, region));
        };
        let (from, to) = (pass.view(*subpass.colours.get(slot)?)?.range, pass.view(subpass.resolves[slot])?.range);
        let layer = from.base_array_layer + region.layer.checked_sub(to.base_array_layer)?;
        Some((pass.view(subpass.colours[slot])?.image, Region { level: from.base_mip_level, layer, ..region }))
    };
    (0..=place.entry)
        .rev()
        .filter(|&index| frame.entries[index].kind == EventKind::Draw)
        .find_map(source)
        .unwrap_or((image, region))
}

pub(super) fn painted_entries(
    frame: &Frame,
    place: Place,
    image: Id,
    region: Region,
    question: Question,
) -> Result<Vec<usize>> {
    let (entry, at) = (&frame.entries[place.entry], frame.id(place));
    Ok(match (question, entry.scopes.pass) {
        (Question::Shaders, _) => draws_since_clear(frame, place, image, region)?,
        (Question::Fragments, _) => {
            let drawn = |&index: &usize| {
                frame.entries[index].kind == EventKind::Draw && Slot::of(frame, index, image, region).is_some()
            };
            let last =
                (frame.first_entry..=place.entry).rev().find(drawn).and_then(|index| frame.entries[index].scopes.pass);
            let pass = entry.scopes.pass.or(last).map(|(pass, _)| pass);
            let in_pass = |&index: &usize| frame.entries[index].scopes.pass.is_some_and(|(own, _)| Some(own) == pass);
            (pass.map_or(place.entry, |pass| frame.passes[pass as usize].begin)..=place.entry)
                .take_while(in_pass)
                .filter(drawn)
                .collect()
        }
        _ if entry.kind == EventKind::Draw => vec![place.entry],
        _ => return Err(refusals::overlay_needs_draw(at, entry.name()).into()),
    })
}
