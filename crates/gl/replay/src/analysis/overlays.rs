//! Which draws each overlay paints, and with which coats.

use super::Subject;
use super::history::scissor;
use super::paint::Painter;
use crate::stage::Stage;
use crate::{Result, unsupported};
use framelens_inspect::{Coat, Question, refusals};
use framelens_query::{EventKind, ResourceId, Role, ShaderId, Shown, Stage as ShaderStage};
use std::rc::Rc;

/// The fragment shader of a draw, or else whether fixed functions do its work.
pub type Shading = std::result::Result<ShaderId, bool>;

unsafe fn coats(subject: &mut Subject, question: Question, shaders: &mut Vec<Shading>) -> Result<Vec<Coat>> {
    Ok(match question {
        Question::Edges if subject.bound.driver.es => return Err(unsupported("OpenGL ES cannot draw a wireframe")),
        Question::Shaders => {
            let program = subject.stage.programs()?.into_iter().find(|program| program.stage == ShaderStage::Fragment);
            let id =
                program.map(|program| ShaderId { object: ResourceId(program.key.id()), stage: Some(program.stage) });
            let own = id.ok_or(subject.bound.driver.compatibility);
            let place = shaders.iter().position(|&known| known == own).unwrap_or(shaders.len());
            shaders.extend((place == shaders.len()).then_some(own));
            vec![Coat::of_shader(place)]
        }
        _ => question.coats(),
    })
}

unsafe fn clears_all(stage: &mut Stage, entry: usize, target: &Shown) -> Result<bool> {
    let Some(subject) = &mut Subject::reach(stage, entry)? else { return Ok(false) };
    let [x, y, width, height] = scissor(&subject.bound.driver);
    let is_whole = x.max(y) <= 0 && x + width >= target.width.into() && y + height >= target.height.into();
    Ok(is_whole && subject.usage_of(target)?.is_some())
}

/// The draws and clears that an overlay goes by, in order.
unsafe fn actions(stage: &mut Stage, entry: usize, target: &Shown, question: Question) -> Result<Vec<usize>> {
    let (frame, survey) = (Rc::clone(&stage.frame), stage.survey()?);
    let is_draw = |entry: usize| frame.entries[entry].kind == EventKind::Draw;
    let uses = survey.uses.iter().filter(|one| one.0 as usize <= entry && one.1.id() == target.resource.id.0);
    let mut all: Vec<_> =
        uses.filter(|one| one.2.is_attachment() || one.2 == Role::Clear).map(|one| one.0 as usize).collect();
    all.dedup();
    match question {
        Question::Shaders => {}
        Question::Fragments => {
            all.retain(|&entry| is_draw(entry));
            let run = all.last().map(|&last| frame.run_start(last));
            all.retain(|&entry| Some(frame.run_start(entry)) == run);
        }
        _ if is_draw(entry) => all = vec![entry],
        _ => return Err(refusals::overlay_needs_draw(frame.id(entry), frame.entries[entry].command.name())),
    }
    Ok(all)
}

/// A value for each pixel, in rows from the top, and the shaders that the values stand for.
pub unsafe fn overlay(
    stage: &mut Stage,
    entry: usize,
    target: &Shown,
    question: Question,
) -> Result<(Vec<u32>, Vec<Shading>)> {
    let (frame, width) = (Rc::clone(&stage.frame), target.width as usize);
    let (mut values, mut shaders) = (vec![0; width * target.height as usize], Vec::new());
    let is_draw = |entry: usize| frame.entries[entry].kind == EventKind::Draw;
    let together =
        |&one: &usize, &next: &usize| is_draw(one) && is_draw(next) && frame.run_start(one) == frame.run_start(next);
    for run in actions(stage, entry, target, question)?.chunk_by(together) {
        if !is_draw(run[0]) {
            if clears_all(stage, run[0], target)? {
                values.fill(0);
                shaders.clear();
            }
            continue;
        }
        let Some((_, layer)) = Subject::at(stage, run[0])?.usage_of(target)? else {
            match question {
                Question::Shaders | Question::Fragments => continue,
                _ => return Err(refusals::not_drawn_to(frame.id(entry), target.resource.id)),
            }
        };
        let (area, mut has_stored) = ([0, 0, target.width as i32, target.height as i32], false);
        // The draws of a run have one context, which the painter's objects belong to.
        let mut painter = Painter::new(&Subject::at(stage, run[0])?, area, layer, target.sample)?;
        let outcome = run.iter().try_for_each(|&draw| {
            let Some(subject) = &mut Subject::reach(stage, draw)? else { return Ok(()) };
            has_stored |= subject.may_store()?;
            coats(subject, question, &mut shaders)?.into_iter().try_for_each(|coat| painter.paint(subject, coat))
        });
        let pairs = values.chunks_mut(width.max(1)).rev().flatten().zip(painter.finish());
        pairs.filter(|&(_, new)| new != 0).for_each(|(value, new)| *value = new);
        has_stored.then(|| stage.spoil());
        outcome?;
    }
    Ok((values, shaders))
}
