//! Finds what bounds each pass, by taking one kind of work away from it at a time.
//!
//! With its draws disabled, a pass only loads, clears and stores. The rest of its time is what the draws cost, and
//! each gain is judged as a share of that. The edits overlap, so they are read in order:
//!
//! 1. Tiny textures take away only the wait for texels. A flat shader takes that away too, so texturing comes first.
//! 2. A flat shader takes away fragment shading, but also lets the compiler drop the vertex outputs that fed it. A
//!    scissor leaves those, so fragment shading is the lesser of the two gains.
//! 3. What a scissor of one pixel leaves of the draws' cost is geometry.

use super::runs::{Bench, Pace, Variant};
use super::span_of;
use super::statistics::{change, spread};
use crate::events::tree::parents;
use crate::{Laboratory, Result};
use framelens_query::*;
use std::collections::HashMap;

/// No further pass is begun after this.
const SECONDS: f64 = 60.0;
const RANKING: Pace = Pace { least: 3, most: 9, seconds: 1.0 };
/// Below this, the latency of a draw outweighs any throughput.
const SHORTEST_NS: f64 = 10_000.0;
const TRIALS: [&str; 4] = ["textures_2x2", "flat_shader", "scissor_1x1", "disable"];
/// The shares of the draws' cost that make a verdict. Tiny textures are still sampled, so they win back less.
const TEXTURING: f64 = 0.3;
const SHADING: f64 = 0.4;
const GEOMETRY: f64 = 0.5;

/// The passes in the frame's order, and the fewest rounds that one was given.
pub fn search(
    lab: &mut dyn Laboratory,
    clock: &Clock,
    pace: Pace,
    notes: &mut Vec<String>,
) -> Result<(Vec<Bottleneck>, u32)> {
    let (mut passes, spans) = untried(lab)?;
    if passes.is_empty() {
        notes.push("The frame has no pass that draws.".into());
        return Ok((passes, 0));
    }
    let (mut bench, mut times) = (Bench::new(lab), vec![Vec::new(); passes.len()]);
    let plain = [Variant { edits: &[], spans: &spans }];
    bench.warm_up(&plain)?;
    bench.interleave(&plain, RANKING, 0.0..0.0, |_, timing| {
        times.iter_mut().zip(timing.spans).for_each(|(times, (_, length))| times.push(length));
    })?;
    passes.iter_mut().zip(&times).for_each(|(pass, times)| pass.gpu_ns = spread(times));

    let mut worth: Vec<_> =
        passes.iter_mut().zip(spans).filter(|(pass, _)| pass.gpu_ns.median >= SHORTEST_NS).collect();
    worth.sort_by(|(a, _), (b, _)| b.gpu_ns.median.total_cmp(&a.gpu_ns.median));
    let count = worth.len() as f64;
    let pace = Pace { seconds: pace.seconds.min(SECONDS / 4.0 / count), ..pace };
    let (mut rounds, mut skipped) = (Vec::new(), 0);
    for (place, (pass, span)) in worth.into_iter().enumerate() {
        if place > 0 && bench.seconds > SECONDS {
            pass.reason = "It was not tried, for lack of time.".into();
            skipped += 1;
            continue;
        }
        let changes = [
            Alteration::Textures2x2,
            Alteration::FlatShader,
            Alteration::Scissor1x1,
            Alteration::Disable { events: vec![span] },
        ];
        let (edits, spans) = (changes.map(|change| Edit { change, only: vec![span] }), [span]);
        let variants: Vec<_> = edits.chunks(1).chain([&[][..]]).map(|edits| Variant { edits, spans: &spans }).collect();
        let mut times = [const { Vec::new() }; 5];
        bench.warm_up(&variants)?;
        let progress = place as f64 / count..(place + 1) as f64 / count;
        rounds.push(bench.interleave(&variants, pace, progress, |variant, timing| {
            times[variant].extend(timing.spans.first().map(|(_, length)| length));
        })?);
        let [edited @ .., plain] = &times;
        let trials = edited.each_ref().map(|edited| change(plain, edited, clock));
        pass.gpu_ns = spread(plain);
        (pass.bound_by, pass.reason) = judge(&trials, &change(&edited[3], &edited[2], clock));
        pass.trials = TRIALS.into_iter().zip(trials).map(|(edit, time)| Trial { edit: edit.into(), time }).collect();
    }
    if skipped > 0 {
        notes.push(format!(
            "The search stops after {SECONDS} seconds, so it skipped the shortest passes: {skipped} of {count}. Fewer rounds reach more of them."
        ));
    }
    Ok((passes, rounds.into_iter().min().unwrap_or(0)))
}

/// The passes that draw, with their spans.
fn untried(lab: &mut dyn Laboratory) -> Result<(Vec<Bottleneck>, Vec<EventRange>)> {
    const MAX_LABELS: usize = 8;
    let events = lab.events()?;
    let parents = parents(&events);
    let names: HashMap<_, _> = lab.resources()?.into_iter().map(|it| (it.named.id, it.named.name)).collect();
    let untried = |(place, pass): (usize, &Event)| {
        let end = pass.end.filter(|_| pass.kind == EventKind::BeginPass)?;
        let mut inside = events[place..].iter().take_while(|event| event.id <= end);
        let draw = inside.find(|event| event.kind == EventKind::Draw)?;
        let around = std::iter::successors(parents[place], |&holder| parents[holder]).take(MAX_LABELS);
        let mut labels: Vec<_> = around.filter_map(|holder| events[holder].label.as_deref()).collect();
        labels.reverse();
        let target = pass.target.or(draw.target).and_then(|target| names.get(&target));
        let bottleneck = Bottleneck {
            id: pass.id,
            end,
            name: if labels.is_empty() { target.unwrap_or(&pass.name).clone() } else { labels.join(" > ") },
            gpu_ns: spread(&[]),
            bound_by: Limit::Unknown,
            reason: format!("It takes under {} µs, which is too short to tell.", SHORTEST_NS / 1000.0),
            trials: Vec::new(),
        };
        Some((bottleneck, span_of(pass)))
    };
    Ok(events.iter().enumerate().filter_map(untried).unzip())
}

/// `left` is the change from no draws to draws with the scissor.
fn judge([textures, flat, scissor, disabled]: &[TimeChange; 4], left: &TimeChange) -> (Limit, String) {
    let unknown = |reason: &str| (Limit::Unknown, reason.to_owned());
    let draws = -disabled.change_ns.median;
    let doubt = disabled.change_ns.high - disabled.change_ns.low;
    if -disabled.change_percent.low < 25.0 {
        return unknown(
            "Most of its time remains without its draws: it goes on loading, clearing and storing targets.",
        );
    } else if disabled.verdict != TimeVerdict::Faster || doubt > 2.0 * draws {
        return unknown("Its times vary too much to tell what its draws cost.");
    } else if draws < SHORTEST_NS {
        return unknown("Its draws are too short to tell.");
    }
    let share = |time: &TimeChange, verdict| {
        if time.verdict == verdict { (time.change_ns.median.abs() / draws).min(1.0) } else { 0.0 }
    };
    let gain = |time| share(time, TimeVerdict::Faster);
    let (texturing, geometry) = (gain(textures), share(left, TimeVerdict::Slower));
    let shading = gain(flat).min(gain(scissor));
    let [tiny, plain, remains] = [texturing, gain(flat), geometry].map(|share| format!("{:.0}%", 100.0 * share));
    let might_gain =
        |time: &TimeChange, share: f64| time.verdict != TimeVerdict::Faster && -time.change_ns.low >= share * draws;
    if texturing >= TEXTURING {
        (Limit::Texturing, format!("Tiny textures win back {tiny} of what its draws cost."))
    } else if shading >= SHADING && geometry < GEOMETRY && !might_gain(textures, TEXTURING) {
        let reason = format!("A flat shader wins back {plain} of what its draws cost, and tiny textures only {tiny}.");
        (Limit::FragmentShading, reason)
    } else if geometry >= GEOMETRY && !might_gain(scissor, GEOMETRY) {
        let reason = format!("With one pixel to fill, {remains} of what its draws cost remains");
        (Limit::Geometry, format!("{reason}: vertices, primitives and the overhead of each draw."))
    } else if might_gain(textures, TEXTURING) || might_gain(flat, SHADING) || might_gain(scissor, GEOMETRY) {
        unknown("Its times vary too much to tell which edit gains most.")
    } else {
        unknown(&format!(
            "Of what its draws cost, tiny textures win back {tiny}, a flat shader {plain}, and {remains} remains with one pixel to fill. It may be bound by filling, depth tests and blending, or by several things at once."
        ))
    }
}
