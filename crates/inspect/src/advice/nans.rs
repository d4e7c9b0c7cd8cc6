//! The first draw or dispatch to write a NaN to an image.
//!
//! Each run of events with the same targets is read at a few even steps, going forward. The step in which a new NaN
//! appears is split up in the same way, until it is one event.

use super::{Adviser, finding};
use crate::Result;
use crate::flow::{if_readable, outputs};
use crate::images::Texture;
use framelens_query::*;
use framelens_texel::{Encoding, Numeric};

const STEPS: usize = 16;

/// For each part, the pixels that hold a NaN, in order. Nothing if the part can hold none.
type Nans = Vec<Option<Vec<u32>>>;

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let flow = adviser.flow;
    let places = flow.places(|event| matches!(event.kind, EventKind::Draw | EventKind::Dispatch));
    for run in flow.runs(&places) {
        let (run, mut parts) = (run.iter().map(|&place| flow.events[place].id).collect::<Vec<_>>(), Vec::new());
        for part in outputs(&adviser.lab.state(run[0])?).iter().filter_map(|output| output.contents.part()) {
            parts.extend(if_readable(adviser.lab.choose(run[0], part))?.flatten());
        }
        parts.retain(|part| part.aspect == Aspect::Colour);
        if let Some(found) = search(adviser, &run, parts)? {
            return Ok(vec![found]);
        }
    }
    Ok(Vec::new())
}

fn search(adviser: &mut Adviser, mut run: &[EventId], mut parts: Vec<Shown>) -> Result<Option<Finding>> {
    let mut may_hold = read(adviser, run[0], &parts)?.into_iter();
    parts.retain(|_| may_hold.next().flatten().is_some());
    'narrowing: loop {
        let mut before = None;
        for step in run.chunks(run.len().div_ceil(STEPS)) {
            let after = read(adviser, step[step.len() - 1], &parts)?;
            // Going back costs a replay, so what came before the run is read only once there is a NaN to explain.
            if before.is_none() && after.iter().flatten().any(|pixels| !pixels.is_empty()) {
                before = adviser.flow.previous(step[0]).map(|at| read(adviser, at, &parts)).transpose()?;
            }
            match first_new(before.as_ref(), &after) {
                Some((part, pixels)) if step.len() == 1 => {
                    return Ok(Some(describe(adviser, step[0], &parts[part], &pixels)));
                }
                Some(_) => {
                    run = step;
                    continue 'narrowing;
                }
                None => before = Some(after),
            }
        }
        return Ok(None);
    }
}

fn first_new(before: Option<&Nans>, after: &Nans) -> Option<(usize, Vec<u32>)> {
    after.iter().enumerate().find_map(|(part, pixels)| {
        let old = before.and_then(|before| before[part].as_deref()).unwrap_or_default();
        let new: Vec<_> = pixels.iter().flatten().copied().filter(|pixel| old.binary_search(pixel).is_err()).collect();
        (!new.is_empty()).then_some((part, new))
    })
}

fn read(adviser: &mut Adviser, at: EventId, parts: &[Shown]) -> Result<Nans> {
    let one = |part: &Shown| {
        let is_float = |encoding: &Encoding| matches!(encoding, Encoding::Texels(format) if matches!(format.numeric(), Numeric::Float | Numeric::Ufloat));
        let surface = if_readable(adviser.lab.image(at, part))?.filter(|surface| is_float(&surface.encoding));
        surface.map(|surface| Texture::new(part.clone(), surface).nans()).transpose()
    };
    parts.iter().map(one).collect()
}

fn describe(adviser: &Adviser, at: EventId, part: &Shown, pixels: &[u32]) -> Finding {
    let (count, x, y) = (pixels.len(), pixels[0] % part.width.max(1), pixels[0] / part.width.max(1));
    let summary = format!("{at} is the first to write a NaN, to {}", adviser.name(part.resource.id));
    let evidence = format!("Pixels that hold a NaN after it and held none before: {count}. The first is {x},{y}.");
    let figures = [
        ("pixels", count as f64),
        ("x", x.into()),
        ("y", y.into()),
        ("mip", part.mip.into()),
        ("layer", part.layer.into()),
    ];
    Finding {
        resource: Some(part.resource.clone()),
        ..finding(FindingKind::Nan, vec![at], summary, evidence, &figures)
    }
}
