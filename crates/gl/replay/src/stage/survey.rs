//! Runs the frame once, and notes what only a driver can tell.

use super::drawing::indirect_numbers;
use super::{Numbers, Stage};
use crate::Result;
use crate::frame::{Work, default_texture};
use framelens_gl_api::{Command, Effect, Kind};
use framelens_gl_state::Key;
use framelens_query::{ImageShape, Role};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Survey {
    /// Each entry with what it uses, and whether it writes that, in order.
    pub uses: Vec<(u32, Key, Role, bool)>,
    /// By the entries of indirect calls.
    pub numbers: FxHashMap<usize, Numbers>,
    /// The bytes of each image and buffer, and an image's shape, as they were last.
    pub contents: FxHashMap<Key, (u64, Option<ImageShape>)>,
}

impl Survey {
    fn add(&mut self, entry: u32, key: Key, role: Role, writes: bool) {
        let own = (entry, key, role, writes);
        if !self.uses.iter().rev().take_while(|other| other.0 == entry).take(256).any(|other| *other == own) {
            self.uses.push(own);
        }
    }
}

impl Stage {
    /// The first call leaves the stage at the frame's end.
    pub unsafe fn survey(&mut self) -> Result<Rc<Survey>> {
        if let Some(survey) = &self.survey {
            return Ok(Rc::clone(survey));
        }
        let (frame, mut survey) = (Rc::clone(&self.frame), Survey::default());
        let mut leaving: Vec<_> = frame.last_seen.iter().map(|(&key, &position)| (position, key)).collect();
        leaving.sort_unstable_by(|one, other| other.cmp(one));
        for (position, step) in frame.steps.iter().enumerate() {
            while let Some((_, key)) = leaving.pop_if(|(last, _)| *last <= position) {
                self.seek(position).and_then(|()| self.measure(key, &mut survey))?;
            }
            let entry = step.entry as usize;
            let Some(first) = frame.calls(step.calls).next().filter(|_| entry < frame.entries.len()) else { continue };
            let key = |stage: &Stage, kind, name| stage.executor.state.key(step.context, kind, name);
            match (step.work, first.command.effect()) {
                (Work::Plain, Effect::Added)
                    if matches!(first.command, Command::AddedBufferWrite | Command::AddedBufferReadback) =>
                {
                    let writes = first.command == Command::AddedBufferWrite;
                    survey.add(step.entry, key(self, Kind::Buffer, first.get(0)), Role::Copy, writes);
                    continue;
                }
                (Work::Plain, Effect::Copy | Effect::Read) if first.command == frame.entries[entry].command => {
                    self.seek_after(entry)?
                }
                (Work::Plain, _) => {
                    let call = frame.call(entry);
                    let named = call
                        .names()
                        .filter(|(kind, _)| !matches!(kind, Kind::Texture | Kind::Buffer | Kind::Renderbuffer));
                    named.for_each(|(kind, name)| survey.add(step.entry, key(self, kind, name), Role::Bound, false));
                    continue;
                }
                _ => self.seek_near(entry)?,
            }
            if !self.executor.state.contexts.contains_key(&step.context) {
                continue;
            }
            let numbers = indirect_numbers(&*self.driver()?, &frame.acting_call(entry), step.part());
            survey.numbers.extend(numbers.map(|numbers| (entry, numbers)));
            if numbers != Some(Numbers::Absent) {
                self.uses(entry)?
                    .into_iter()
                    .for_each(|usage| survey.add(step.entry, usage.part.key, usage.role, usage.writes));
            }
        }
        self.seek(frame.steps.len())?;
        let defaults = survey.uses.iter().map(|&(_, key, ..)| key).filter(|&key| default_texture(key).is_some());
        let mut keys: Vec<_> = frame.objects.keys().copied().chain(self.window_keys()).chain(defaults).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().try_for_each(|key| self.measure(key, &mut survey))?;
        Ok(Rc::clone(self.survey.insert(Rc::new(survey))))
    }

    unsafe fn measure(&mut self, key: Key, survey: &mut Survey) -> Result {
        if key.kind == Kind::Buffer {
            survey.contents.extend(self.buffer_size(key)?.map(|bytes| (key, (bytes, None))));
        } else if let Some((shape, levels)) = self.describe_image(key)? {
            let texels = levels
                .iter()
                .map(|level| level.format.bytes(level.width, level.height) as u64 * u64::from(level.layers));
            survey.contents.insert(key, (texels.sum::<u64>() * u64::from(shape.samples), Some(shape)));
        }
        Ok(())
    }
}
