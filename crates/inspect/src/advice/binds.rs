//! Binds of what is bound already.

use super::{Adviser, finding};
use crate::Result;
use crate::events::place_of;
use framelens_query::{Finding, FindingKind};
use std::collections::BTreeMap;

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let (events, mut by_call) = (&adviser.flow.events, BTreeMap::<&str, Vec<_>>::new());
    for at in adviser.lab.redundant_binds()? {
        place_of(events, at).into_iter().for_each(|place| by_call.entry(&events[place].name).or_default().push(at));
    }
    let each = by_call.into_iter().map(|(call, redundant)| {
        let (count, all) = (redundant.len(), events.iter().filter(|event| event.name == call).count());
        let summary = format!("{count} of {all} calls of {call} bind what is bound already");
        let evidence = "Each repeats an earlier call, and nothing in between changes that binding. They cost time on \
                        the CPU, which a replay cannot measure.";
        let figures = [("redundant", count as f64), ("calls", all as f64)];
        finding(FindingKind::RedundantBinds, redundant, summary, evidence.into(), &figures)
    });
    Ok(each.collect())
}
