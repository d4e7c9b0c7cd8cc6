//! Large textures that have one mip, and are drawn smaller than they are.
//!
//! Size alone would also blame atlases, tables and backgrounds, which are drawn texel for pixel. So the triangles of a
//! draw are measured twice: on the screen, and in the texture, by the draw's texture coordinates.

use super::{Adviser, draws, finding};
use crate::flow::if_readable;
use crate::{Mesh, Result, tables};
use framelens_query::*;
use std::collections::{BTreeMap, HashSet};

const FEWEST_TEXELS: f64 = 512.0 * 512.0;
/// At this many texels to a pixel, the second mip would be read in the place of the first.
const MINIFIED: f64 = 4.0;
/// Of a texture's draws, those with the most samples.
const MAX_MEASURED: usize = 4;

pub fn find(adviser: &mut Adviser) -> Result<Vec<Finding>> {
    let (flow, mut readers, mut findings) = (adviser.flow, BTreeMap::<_, Vec<_>>::new(), Vec::new());
    let written: HashSet<_> = flow
        .uses
        .iter()
        .filter(|(_, one)| one.writes)
        .filter(|(_, one)| one.role != Role::Copy)
        .map(|(id, _)| *id)
        .collect();
    let texels = |shape: &ImageShape| f64::from(shape.width) * f64::from(shape.height);
    let is_large_and_flat = |shape: &ImageShape| {
        (shape.mips, shape.depth, shape.samples, shape.cube) == (1, 1, 1, false)
            && shape.aspects == [Aspect::Colour]
            && texels(shape) >= FEWEST_TEXELS
    };
    for (id, one) in flow.uses.iter().filter(|(id, one)| one.role == Role::Sampled && !written.contains(id)) {
        if flow.image(*id).is_some_and(is_large_and_flat)
            && let Some(samples) = adviser.samples(one.event).filter(|&samples| samples > 0)
        {
            readers.entry(*id).or_default().push((std::cmp::Reverse(samples), one.event));
        }
    }
    for (id, mut users) in readers {
        let Some(shape) = flow.image(id) else { continue };
        users.sort_unstable();
        users.dedup();
        let mut worst: Option<(f64, EventId)> = None;
        for &(_, at) in users.iter().take(MAX_MEASURED) {
            let ratio = share_per_pixel(adviser, at, id)?.map(|share| share * texels(shape));
            worst = ratio
                .filter(|&ratio| ratio >= worst.map_or(MINIFIED, |(most, _)| most))
                .map(|ratio| (ratio, at))
                .or(worst);
        }
        let Some((ratio, at)) = worst else { continue };
        let summary = format!("{} is {}x{} and has no mips", adviser.name(id), shape.width, shape.height);
        let evidence = format!(
            "It is sampled by {}. By its texture coordinates, {at} puts {ratio:.0} texels in each pixel, which \
             shimmers and misses the cache.",
            draws(users.len())
        );
        let events =
            [at].into_iter().chain(users.iter().map(|&(_, other)| other).filter(|&other| other != at)).collect();
        let found = finding(FindingKind::NoMips, events, summary, evidence, &[("texels_per_pixel", ratio)]);
        findings.push(Finding { resource: flow.named(id), ..found });
    }
    Ok(findings)
}

/// The share of a texture that falls in one pixel of a draw, if the draw has texture coordinates.
fn share_per_pixel(adviser: &mut Adviser, at: EventId, id: ResourceId) -> Result<Option<f64>> {
    let state = adviser.lab.state(at)?;
    // What a vertex shader reads is a table, and which element of an array is read is not known.
    let fragment = state.shaders.iter().filter(|shader| shader.stage == Stage::Fragment);
    let is_it =
        |one: &Descriptor| one.element.is_none() && one.image.as_ref().is_some_and(|image| image.resource.id == id);
    let is_read = fragment.clone().next().is_none() || fragment.flat_map(|shader| &shader.descriptors).any(is_it);
    let viewport = state.graphics.and_then(|graphics| graphics.viewports.first().copied()).filter(|_| is_read);
    let Some((viewport, mesh)) = viewport.zip(if_readable(adviser.lab.mesh(at, MeshStage::Output, 0))?) else {
        return Ok(None);
    };
    Ok(share_per_view(&mesh)
        .map(|share| share / (viewport.width.0 * viewport.height.0).abs())
        .filter(|share| share.is_finite()))
}

/// Over the triangles that are in front of the eye and reach into the view, with the view's area as 1.
fn share_per_view(mesh: &Mesh) -> Option<f64> {
    let ((3, rows), positions) = (tables::primitives(mesh), tables::positions(mesh)?) else { return None };
    let coordinates = tables::texture_coordinates(mesh)?;
    let area = |[a, b, c]: [[f64; 2]; 3]| ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])).abs() / 2.0;
    let (mut in_texture, mut in_view) = (0.0, 0.0);
    for triangle in rows.as_chunks::<3>().0 {
        let corners = triangle.map(|row| positions[row as usize].map(f64::from));
        let shown = corners.map(|[x, y, _, w]| [x / w / 2.0, y / w / 2.0]);
        let is_outside =
            |axis: usize| [-1.0, 1.0].iter().any(|side| shown.iter().all(|corner| corner[axis] * side > 0.5));
        let areas = (area(triangle.map(|row| coordinates[row as usize])), area(shown));
        if corners.iter().all(|corner| corner[3] > 0.0)
            && !is_outside(0)
            && !is_outside(1)
            && (areas.0 + areas.1).is_finite()
        {
            (in_texture, in_view) = (in_texture + areas.0, in_view + areas.1);
        }
    }
    // Coordinates that run far past 1 count texels, and are not shares.
    let counts_texels =
        coordinates.iter().flatten().all(|value| value.fract() == 0.0 || value.is_nan()) && in_texture > 1024.0;
    (in_view > 0.0 && !counts_texels).then(|| in_texture / in_view)
}
