//! Passes that write each pixel many times.

use super::{Adviser, draws, finding};
use crate::Result;
use framelens_query::*;

const HEAVY: f64 = 4.0;
/// A smaller target gathers sums or histograms.
const FEWEST_PIXELS: f64 = 1024.0;

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let (flow, mut findings) = (adviser.flow, Vec::new());
    let places = flow.places(|event| event.kind == EventKind::Draw);
    for run in flow.runs(&places) {
        let counted = run.iter().map(|&place| flow.events[place].id).filter_map(|at| Some((adviser.samples(at)?, at)));
        let mut counted: Vec<_> = counted.filter(|&(samples, _)| samples > 0).collect();
        let Some(&(_, first)) = counted.first() else { continue };
        let targets = adviser.lab.state(first)?.targets;
        let Some(target) = targets.into_iter().find(|target| target.role == Role::ColourTarget) else { continue };
        let side = |side: u32| f64::from((side >> target.mip.min(31)).max(1));
        let pixels = side(target.shape.width) * side(target.shape.height) * f64::from(target.layers.max(1));
        let sum = |counted: &[(u64, EventId)]| counted.iter().map(|&(samples, _)| samples as f64).sum::<f64>();
        let all = pixels * f64::from(target.shape.samples.max(1));
        if sum(&counted) < HEAVY * all || pixels < FEWEST_PIXELS {
            continue;
        }
        // A draw that writes only depth or stencil shades little or nothing.
        let shades = counted.iter().map(|&(_, at)| adviser.writes_colour(at)).collect::<Result<Vec<_>>>()?;
        counted = counted.into_iter().zip(shades).filter_map(|(one, shades)| shades.then_some(one)).collect();
        let (samples, ratio) = (sum(&counted), sum(&counted) / all);
        if ratio < HEAVY {
            continue;
        }
        counted.sort_by_key(|&(samples, at)| (std::cmp::Reverse(samples), at));
        let (most, heaviest) = counted[0];
        let summary = format!("each pixel of {} is written {ratio:.1} times in one pass", target.resource.name);
        let evidence = format!(
            "{samples} samples pass in {}, for {pixels} pixels. {heaviest} has the most, {most}.",
            draws(counted.len())
        );
        let figures = [("writes_per_pixel", ratio), ("samples", samples), ("pixels", pixels)];
        let events = counted.into_iter().map(|(_, at)| at).collect();
        findings.push(Finding {
            resource: Some(target.resource),
            ..finding(FindingKind::Overdraw, events, summary, evidence, &figures)
        });
    }
    Ok(findings)
}
