//! Puts edits in force in an open frame, and checks a replacement for a shader.

use super::Inspector;
use crate::edit::{Plan, misfits};
use crate::frame::Shader;
use crate::{Result, unsupported};

use framelens_inspect::limits::KEPT_PLANS;
use framelens_query::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

impl Inspector<'_> {
    pub fn apply_edits(&mut self, edits: &[Edit]) -> Result {
        if self.open.plans.last().map_or(edits.is_empty(), |(current, _)| current == edits) {
            return Ok(());
        }
        let (frame, before) = (self.frame(), self.open.frame.plan());
        let plan = match self.open.plans.iter().position(|(known, _)| known == edits) {
            Some(index) => self.open.plans.remove(index).1,
            None => self.new_plan(edits).inspect_err(|_| frame.set_plan(before))?,
        };
        frame.set_plan(Rc::clone(&plan));
        self.open.plans.push((edits.to_vec(), plan));
        self.open.plans.drain(..self.open.plans.len().saturating_sub(KEPT_PLANS));
        self.open.stage.iter_mut().for_each(|stage| stage.forget_run());
        (self.open.captured, self.open.uniforms) = Default::default();
        self.open.events.take_if(|_| frame.entries.iter().any(|entry| entry.name().contains("Indirect")));
        Ok(())
    }

    fn new_plan(&mut self, edits: &[Edit]) -> Result<Rc<Plan>> {
        let (frame, mut edits) = (self.frame(), edits.to_vec());
        Plan::spell_out(&mut edits, &frame)?;
        let plan = Rc::new(Plan::new(
            edits,
            Some(FrameRange { first: frame.number, last: frame.number }),
            self.tools.compile,
        )?);
        frame.set_plan(Rc::clone(&plan));
        for (set, edited) in if plan.replaces_shaders() { frame.shader_sets()? } else { Vec::new() } {
            set.require_fit(&frame, &edited)?;

            let may_store_elsewhere =
                edited.iter().zip(&set.shaders).any(|(new, old)| !Rc::ptr_eq(new, old) && new.may_store());
            if may_store_elsewhere && !frame.has_unknown_stores.replace(true) {
                self.open.close_stage()?;
            }
        }
        Ok(plan)
    }

    pub(super) fn check_replacement(&mut self, id: ShaderId, source: &ShaderSource) -> Result<Compiled> {
        let frame = self.frame();
        let (code, entry_points) = frame.shader_code(id)?;
        let sets = frame.shader_sets()?;
        let mut users: Vec<_> = sets
            .iter()
            .filter_map(|(set, edited)| {
                let place = set.shaders.iter().position(|shader| shader.is_named(id))?;
                Some((Rc::clone(&set.shaders[place]), Some((set, edited, place))))
            })
            .collect();
        if users.is_empty() {
            let own = entry_points.into_iter().find(|(_, stage)| id.stage.is_none_or(|wanted| wanted == *stage));
            let (entry_point, stage) =
                own.ok_or_else(|| unsupported(format!("shader {id} has no entry point that can be replaced")))?;
            users.push((Rc::new(Shader::new(id, stage, code, entry_point, Vec::new())), None));
        }
        let (mut diagnostics, mut compiled) = (Vec::<Diagnostic>::new(), FxHashMap::default());
        for (original, set) in users {
            let outcome = compiled.entry(Rc::as_ptr(&original)).or_insert_with(|| {
                original.compiled_from(source, self.tools.compile).map(|(new, warnings)| (Rc::new(new), warnings))
            });
            let mut found = outcome.clone().map_or_else(|errors| errors, |(_, warnings)| warnings);
            if let (Ok((new, _)), Some((set, edited, place))) = (outcome, set) {
                let mut edited = edited.clone();
                edited[place] = Rc::clone(new);
                found.extend(misfits(&frame, set, &edited)?.into_iter().map(|text| Diagnostic {
                    line: None,
                    is_error: true,
                    text,
                }));
            }
            found.retain(|one| !diagnostics.contains(one));
            diagnostics.extend(found);
        }
        Ok(Compiled::new(diagnostics))
    }
}
