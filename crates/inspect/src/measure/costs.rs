//! What each shader of a frame costs.

use crate::{Laboratory, Result, Work};
use framelens_query::*;
use std::collections::BTreeMap;

pub type Costs = BTreeMap<(ShaderId, Stage), ShaderCost>;

fn invocations(counts: &Counts, stage: Stage) -> Option<u64> {
    match stage {
        Stage::Vertex => counts.vertex_invocations,
        Stage::TessellationControl => counts.tessellation_patches,
        Stage::TessellationEvaluation => counts.tessellation_invocations,
        Stage::Geometry => counts.geometry_invocations,
        Stage::Task => counts.task_invocations,
        Stage::Mesh => counts.mesh_invocations,
        Stage::Fragment => counts.fragment_invocations,
        Stage::Compute => counts.compute_invocations,
    }
}

/// The cost of one invocation of each shader. It fails if a source that was asked for by name knows none of them.
pub fn of_one(lab: &mut dyn Laboratory, work: &[Work], source: &CostSource, notes: &mut Vec<String>) -> Result<Costs> {
    let shaders = work.iter().flat_map(|work| work.shaders.iter());
    let names: BTreeMap<_, _> = shaders.map(|(id, stage, name)| ((*id, *stage), name)).collect();
    let (mut costs, mut failures) = (Costs::new(), Vec::new());
    for ((id, stage), name) in names {
        lab.progress(0.0)?;
        match lab.listing(id, Some(stage), source) {
            Ok(Listing { cost, .. }) => {
                let name = name.clone();
                let unused =
                    ShaderCost { id, name, stage, events: 0, invocations: None, gpu_ns: 0.0, cost, total: None };
                costs.insert((id, stage), unused);
            }
            Err(failure) if failure.kind == FailureKind::Crashed => return Err(failure),
            Err(failure) => failures.push((id, failure)),
        }
    }
    if let Some((_, failure)) = failures.first().filter(|_| costs.is_empty() && *source != CostSource::Best) {
        return Err(failure.clone());
    }
    notes.extend(
        failures.iter().map(|(id, failure)| format!("Shader {id} is left out, for want of a cost: {failure}.")),
    );
    if costs.values().any(|shader| shader.cost.estimate) {
        notes.push("A cost marked as an estimate is a count of operations, not a compiler's figure.".into());
    }
    Ok(costs)
}

/// The costliest first. `events` are in order.
pub fn totals(mut costs: Costs, work: &[Work], events: &[Measured]) -> Vec<ShaderCost> {
    for work in work {
        let place = events.binary_search_by_key(&work.event, |event| event.id);
        for (id, stage, _) in work.shaders.iter() {
            let Some(shader) = costs.get_mut(&(*id, *stage)) else { continue };
            shader.events += 1;
            shader.gpu_ns += place.map_or(0.0, |place| events[place].metrics.gpu_ns.median);
            let both = shader.invocations.into_iter().chain(invocations(&work.counts, *stage));
            shader.invocations = both.reduce(u64::saturating_add);
            shader.total = shader.invocations.map(|invocations| invocations as f64 * shader.cost.value);
        }
    }
    let mut shaders: Vec<_> = costs.into_values().collect();
    let total = |shader: &ShaderCost| shader.total.unwrap_or(-1.0);
    shaders.sort_by(|a, b| total(b).total_cmp(&total(a)).then(b.gpu_ns.total_cmp(&a.gpu_ns)));
    shaders
}
