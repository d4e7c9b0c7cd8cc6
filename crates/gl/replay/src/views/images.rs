//! Which part of which image is meant.

use crate::stage::{Part as Used, Stage};
use crate::{Result, bad_request};
use framelens_gl_api::Kind;
use framelens_gl_state::Key;
use framelens_inspect::refusals;
use framelens_query::{Aspect, EventKind, Part, Role, Shown};

fn is_image(key: Key) -> bool {
    matches!(key.kind, Kind::Texture | Kind::Renderbuffer)
}

impl Stage {
    /// How an event that the stage is next to uses an image, or else the image that it writes or copies first.
    unsafe fn used_image(&mut self, entry: usize, wanted: Option<Key>) -> Result<Option<Used>> {
        let own = self.frame.entries[entry];
        if !self.executor.state.contexts.contains_key(&own.context) {
            return Ok(None);
        }
        let mut parts = Vec::new();
        if own.kind.is_action() && own.kind != EventKind::Draw {
            let is_shown = |role, writes| wanted.is_some() || writes || matches!(role, Role::Copy | Role::Present);
            parts
                .extend(self.uses(entry)?.into_iter().filter(|one| is_shown(one.role, one.writes)).map(|one| one.part));
        } else {
            let attached = self.attachments()?;
            parts.extend(attached.colours.into_iter().chain([attached.depth, attached.stencil]).flatten());
            // Other events show what is attached only if that is the image that is meant.
            parts.retain(|part| own.kind == EventKind::Draw || wanted.or(own.target) == Some(part.key));
            if own.kind == EventKind::Draw
                && (parts.is_empty() || wanted.is_some_and(|key| parts.iter().all(|part| part.key != key)))
            {
                parts.extend(
                    self.uses(entry)?.into_iter().filter(|one| wanted.is_some() || one.writes).map(|one| one.part),
                );
            }
        }
        Ok(parts.into_iter().find(|part| is_image(part.key) && wanted.is_none_or(|key| key == part.key)))
    }

    /// An event that has no image of its own shows that of the last one before it that has.
    unsafe fn earlier_target(&mut self, entry: usize) -> Result<Key> {
        let frame = std::rc::Rc::clone(&self.frame);
        let is_candidate =
            |place: &usize| frame.entries[*place].target.is_some() || frame.entries[*place].kind == EventKind::Dispatch;
        for place in (0..=entry).rev().filter(is_candidate) {
            let found = match frame.entries[place].target {
                None => {
                    let survey = self.survey()?;
                    let own = survey.uses[survey.uses.partition_point(|one| (one.0 as usize) < place)..].iter();
                    own.take_while(|one| one.0 as usize == place).find(|one| one.3 && is_image(one.1)).map(|one| one.1)
                }
                target => target,
            };
            if let Some(key) =
                found.filter(|key| frame.last_seen.get(key).is_none_or(|&last| last >= frame.after(entry)))
            {
                return Ok(key);
            }
        }
        Err(refusals::no_target(frame.id(entry), frame.entries[entry].command.name()))
    }

    pub unsafe fn choose(&mut self, entry: usize, part: Part) -> Result<Option<Shown>> {
        let wanted = part.resource.map(|id| self.frame.key(id)).transpose()?;
        match wanted {
            Some(key) if key.kind == Kind::Buffer => return Ok(None),
            Some(key) if !is_image(key) => return Err(self.frame.is_not(key, "an image or a buffer")),
            _ => self.seek_near(entry)?,
        }
        let mut used = match (self.used_image(entry, wanted)?, wanted) {
            (Some(used), _) => used,
            (None, Some(key)) => Used::first_of(key),
            (None, None) => {
                let key = self.earlier_target(entry)?;
                self.seek_near(entry)?;
                self.used_image(entry, Some(key))?.unwrap_or(Used::first_of(key))
            }
        };
        // GL keeps depth and stencil in images of their own, so an aspect alone may choose among the attachments.
        if let Some(aspect @ (Aspect::Depth | Aspect::Stencil)) = part.aspect.filter(|_| wanted.is_none())
            && self.describe_image(used.key)?.is_none_or(|(shape, _)| !shape.aspects.contains(&aspect))
        {
            let attached = self.attachments()?;
            used = if aspect == Aspect::Depth { attached.depth } else { attached.stencil }.unwrap_or(used);
        }
        let (resource, at) = (self.frame.named(used.key), self.frame.id(entry));
        let id = resource.id;
        let (shape, levels) = self
            .describe_image(used.key)?
            .ok_or_else(|| bad_request(format!("image {id} has no contents at event {at}")))?;
        let mip =
            part.mip.unwrap_or(if levels.iter().any(|level| level.mip == used.mip) { used.mip } else { levels[0].mip });
        let level = levels.iter().find(|level| level.mip == mip).ok_or_else(|| match mip < shape.mips {
            true => bad_request(format!("mip {mip} of image {id} has no contents at event {at}")),
            false => refusals::no_such_part(id, "mip", mip, shape.mips),
        })?;
        let layer = part.layer.or(used.layer.filter(|&layer| layer < level.layers)).unwrap_or(0);
        refusals::require_part(id, "layer", layer, level.layers)?;
        refusals::require_part(id, "sample", part.sample.unwrap_or(0), shape.samples)?;
        let aspect = part.aspect.unwrap_or(shape.aspects[0]);
        if !shape.aspects.contains(&aspect) {
            return Err(refusals::no_such_aspect(id, &shape, aspect));
        }
        let is_resolved = aspect == Aspect::Colour && !level.format.is_integer();
        let sample = part.sample.or((!is_resolved).then_some(0)).filter(|_| shape.samples > 1);
        Ok(Some(Shown {
            resource,
            shape,
            mip,
            layer,
            sample,
            aspect,
            width: level.width,
            height: level.height,
            format: level.format.name(),
        }))
    }
}
