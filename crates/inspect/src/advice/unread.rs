//! Targets that are drawn to and never read.
//!
//! A frame is taken as one turn of a loop, so a read anywhere in it counts, also one that comes before the write.

use super::{Adviser, draws, finding};
use crate::Result;
use crate::events::place_of;
use framelens_query::*;
use std::collections::{BTreeMap, HashSet};

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let (flow, mut images) = (adviser.flow, BTreeMap::<_, Vec<Use>>::new());
    for (id, one) in flow.uses.iter().filter(|(id, _)| flow.image(*id).is_some()) {
        images.entry(*id).or_default().push(*one);
    }
    let reads = |one: &Use| !one.writes && !one.role.is_attachment();
    let is_drawn = |one: &Use| one.writes && one.role.is_attachment();
    // Two images that take turns have one shape: in each frame one is only written, and the other only read.
    let only_read = images.iter().filter(|(_, uses)| uses.iter().all(reads));
    let twins: Vec<_> = only_read.filter_map(|(id, _)| flow.image(*id)).collect();
    let picture = adviser.lab.picture()?.map(|(_, shown)| shown.resource.id);
    let is_unread = |(id, uses): &(&ResourceId, &Vec<Use>)| {
        uses.iter().any(is_drawn)
            && !uses.iter().any(|one| reads(one) || one.role == Role::Storage)
            && Some(**id) != picture
            && flow.image(**id).is_some_and(|shape| !twins.contains(&shape))
    };
    let unread: HashSet<_> = images.iter().filter(is_unread).map(|(id, _)| *id).collect();
    let mut findings = Vec::new();
    for (&id, uses) in images.iter().filter(|(id, _)| unread.contains(id)) {
        let is_draw =
            |at: &EventId| place_of(&flow.events, *at).is_some_and(|place| flow.events[place].kind == EventKind::Draw);
        let mut users: Vec<_> =
            uses.iter().filter(|one| one.role.is_attachment()).map(|one| one.event).filter(is_draw).collect();
        users.dedup();
        let serves_others = |&at: &EventId| flow.uses_at(at).iter().any(|(id, one)| one.writes && !unread.contains(id));
        let (is_depth, is_shared) =
            (uses.iter().any(|one| one.role == Role::DepthTarget), users.iter().any(serves_others));
        let has_colour = |&at: &EventId| flow.uses_at(at).iter().any(|(_, one)| one.role == Role::ColourTarget);
        let only_tests = |&at: &EventId| flow.uses_at(at).iter().all(|(_, one)| !one.writes);
        // A depth buffer is read by its own tests.
        if users.is_empty() || is_depth && (is_shared || users.iter().any(has_colour) || users.iter().any(only_tests)) {
            continue;
        }
        let edit = if is_shared { None } else { adviser.harmless_removal(&users)? };
        if edit.is_none() && !is_shared {
            continue;
        }
        let samples: f64 = users.iter().filter_map(|&at| adviser.samples(at)).map(|samples| samples as f64).sum();
        let summary = format!("{} is drawn to and never read", adviser.name(id));
        let others = if is_shared { " The same draws write other targets, which are read." } else { "" };
        let evidence = format!(
            "It gets {samples} samples from {}, and no event of the frame samples, copies or shows it.{others}",
            draws(users.len())
        );
        let figures = [("draws", users.len() as f64), ("samples", samples)];
        let found = finding(FindingKind::UnreadTarget, users, summary, evidence, &figures);
        findings.push(Finding { resource: flow.named(id), edit, ..found });
    }
    Ok(findings)
}
