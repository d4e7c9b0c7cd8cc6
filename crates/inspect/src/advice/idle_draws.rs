//! Draws that touch no pixel, and do nothing else.

use super::{Adviser, draws, finding};
use crate::Result;
use framelens_query::*;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Empty,
    NoFragments,
}

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let (flow, mut by_reason) = (adviser.flow, BTreeMap::<_, Vec<&Event>>::new());
    let all = flow.events.iter().filter(|event| event.kind == EventKind::Draw);
    for event in all.clone() {
        if adviser.samples(event.id) == Some(0) && !has_other_purpose(adviser, event.id)? {
            let is_empty = event.draw.is_some_and(|draw| draw.count == 0 || draw.instances == 0);
            by_reason.entry(if is_empty { Reason::Empty } else { Reason::NoFragments }).or_default().push(event);
        }
    }
    let mut findings = Vec::new();
    for (reason, mut idle) in by_reason {
        let vertices = |event: &Event| event.draw.map_or(0, |draw| u64::from(draw.count) * u64::from(draw.instances));
        idle.sort_by_key(|event| std::cmp::Reverse(vertices(event)));
        let ids: Vec<_> = idle.iter().map(|event| event.id).collect();
        let Some(edit) = adviser.harmless_removal(&ids)? else { continue };
        let (wasted, total) = (idle.iter().map(|event| vertices(event) as f64).sum::<f64>(), all.clone().count());
        let (what, evidence) = match reason {
            Reason::Empty => ("nothing to draw", "Each has no vertices or no instances.".into()),
            Reason::NoFragments => (
                "no sample that passes",
                format!(
                    "{wasted} vertices are shaded, and all that they make is out of view, culled, hidden or discarded."
                ),
            ),
        };
        let summary =
            format!("{} of {} {} {what}", ids.len(), draws(total), if ids.len() == 1 { "has" } else { "have" });
        let figures = [("idle_draws", ids.len() as f64), ("draws", total as f64), ("vertices", wasted)];
        findings.push(Finding { edit: Some(edit), ..finding(FindingKind::NoPixels, ids, summary, evidence, &figures) });
    }
    Ok(findings)
}

/// It stores or captures vertices, tests visibility with every write off, or changes stencil where it fails.
fn has_other_purpose(adviser: &mut Adviser, at: EventId) -> Result<bool> {
    let roles = || adviser.flow.uses_at(at).iter().filter(|(_, one)| one.writes).map(|(_, one)| one.role);
    let (stores, writes_depth) = (!roles().all(Role::is_attachment), roles().any(|role| role == Role::DepthTarget));
    if stores || !writes_depth && !adviser.writes_colour(at)? {
        return Ok(true);
    }
    let has_stencil = |(id, _): &(ResourceId, Use)| {
        adviser.flow.image(*id).is_some_and(|image| image.aspects.contains(&Aspect::Stencil))
    };
    if !adviser.flow.uses_at(at).iter().any(has_stencil) {
        return Ok(false);
    }
    let faces = adviser.lab.state(at)?.graphics.and_then(|graphics| graphics.stencil);
    Ok(faces.iter().flatten().any(|face| [face.on_fail, face.on_depth_fail] != [StencilOp::Keep; 2]))
}
