//! Reads of images whose contents are undefined.

use super::{Adviser, finding};
use crate::Result;
use crate::flow::used_descriptors;
use framelens_query::*;
use std::collections::HashMap;

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let (flow, mut findings) = (adviser.flow, Vec::<Finding>::new());
    let mut losses = adviser.lab.undefined_images()?.into_iter().peekable();
    let mut undefined = HashMap::new();
    for uses in flow.uses.chunk_by(|(_, one), (_, next)| one.event == next.event) {
        let at = uses[0].1.event;
        // A call that allocates an image counts as a copy to it, and leaves it undefined.
        let is_copy = uses.iter().any(|(_, one)| one.role == Role::Copy);
        let has_come = |since: EventId| since < at || since == at && !is_copy;
        while let Some((since, id)) = losses.next_if(|(since, _)| since.is_none_or(has_come)) {
            undefined.insert(id, since);
        }
        for &(id, one) in uses {
            let is_reported = |finding: &Finding| finding.resource.as_ref().is_some_and(|named| named.id == id);
            let Some(since) = undefined.get(&id).filter(|_| !findings.iter().any(is_reported)) else { continue };
            let Some(how) = way_of_reading(adviser, id, one)? else { continue };
            let summary = format!("{at} {how} {}, which nothing has written", adviser.name(id));
            let evidence = since.map_or("Nothing has written the image since it was made.".into(), |since| {
                format!("{since} leaves its contents undefined, and nothing writes it between there and {at}.")
            });
            let events = [at].into_iter().chain(*since).collect();
            let found = finding(FindingKind::UnwrittenRead, events, summary, evidence, &[]);
            findings.push(Finding { resource: flow.named(id), ..found });
        }
        uses.iter().filter(|(_, one)| one.writes).for_each(|(id, _)| _ = undefined.remove(id));
    }
    Ok(findings)
}

/// Nothing if the use need not depend on what the image holds.
fn way_of_reading(adviser: &mut Adviser, id: ResourceId, one: Use) -> Result<Option<&'static str>> {
    if one.writes && !one.role.is_attachment() {
        return Ok(None);
    }
    let is_it = |image: &BoundImage| image.resource.id == id;
    let touches_pixels = adviser.samples(one.event) != Some(0);
    Ok(match one.role {
        Role::Present => Some("shows"),
        Role::Copy | Role::Resolve => Some("copies"),
        Role::ColourTarget if one.writes && touches_pixels => {
            let PipelineState { targets, graphics, .. } = adviser.lab.state(one.event)?;
            let colours = targets.iter().filter(|target| target.role == Role::ColourTarget);
            let mut blends = colours.zip(graphics.iter().flat_map(|graphics| &graphics.blends));
            let keeps = |blend: &Blend| blend.enabled && blend.colour.destination != "zero";
            blends.any(|(target, blend)| is_it(target) && keeps(blend)).then_some("blends with")
        }
        Role::DepthTarget => {
            let depth = adviser.lab.state(one.event)?.graphics.map(|graphics| graphics.depth);
            let has_depth = adviser.flow.image(id).is_some_and(|image| image.aspects.contains(&Aspect::Depth));
            let compares = |depth: DepthTest| depth.test && !matches!(depth.compare, Compare::Always | Compare::Never);
            (has_depth && depth.is_some_and(compares)).then_some("tests depth against")
        }
        // The spare elements of an array are filled with some image that the shader never picks.
        Role::Sampled | Role::InputAttachment | Role::Storage if touches_pixels => {
            let state = adviser.lab.state(one.event)?;
            let mut alone = used_descriptors(&state).filter(|one| one.element.is_none() && !one.writable);
            alone.any(|one| one.image.as_ref().is_some_and(is_it)).then_some("reads")
        }
        _ => None,
    })
}
