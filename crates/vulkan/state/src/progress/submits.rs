//! What submitted commands do to the state, and the work that they become.

use super::{MemoryWrite, Work};
use crate::{Batch, Effect, State, Submit};
use framelens_schema::Malformed;
use framelens_vulkan_api::vk;

impl State {
    pub(crate) fn submit(&mut self, submit: &Submit) -> Result<Vec<Work>, Malformed> {
        let device = self.object(submit.queue).map_or(0, |queue| queue.device);
        let fence_only = [Batch::default()];
        for batch in if submit.batches.is_empty() { &fence_only[..] } else { &submit.batches } {
            let mut work = Work {
                device,
                queue: submit.queue,
                has_commands: !batch.command_buffers.is_empty(),
                ..Work::default()
            };
            for id in &batch.command_buffers {
                let recording = self.recordings.get(id).cloned();
                let recording = recording
                    .ok_or_else(|| Malformed(format!("command buffer {id} is submitted but was not recorded")))?;
                recording.effects.iter().for_each(|effect| self.take_effect(effect, &mut work));
            }
            self.progress.add(work, batch);
        }
        Ok(self.progress.end_submit(submit.fence))
    }

    /// Does to the state what a command does when it runs as part of `work`.
    pub fn take_effect(&mut self, effect: &Effect, work: &mut Work) {
        self.image_uses += 1;
        match effect {
            Effect::Layout { image, range, layout } => {
                if let Some(image) = self.images.get_mut(image) {
                    layout.inspect(|&layout| image.set_layout(range, layout));
                    (image.queue, image.last_use) = (work.queue, self.image_uses);
                }
            }
            Effect::ColourTarget(target) => {
                let is_picture = |image: &&mut crate::Image| {
                    image.usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT)
                        && image.samples == vk::SampleCountFlags::_1
                };
                if let Some(image) = self.images.get_mut(&target.image).filter(is_picture) {
                    (image.queue, image.last_use) = (work.queue, self.image_uses);
                    self.last_target = Some(*target);
                }
            }
            Effect::Execute(inner) => inner.effects.iter().for_each(|effect| self.take_effect(effect, work)),
            &Effect::Queries { pool, first, count, to } => self.set_queries(pool, first, count, to),
            Effect::AwaitHost(event) => {
                work.awaited_events.extend(Some(*event).filter(|event| !self.set_events.contains_key(event)))
            }
            &Effect::SetEvent(event, stages) => _ = self.set_events.insert(event, stages),
            Effect::ResetEvent(event) => _ = self.set_events.remove(event),
            Effect::ShadersWrite => work.shaders_write = true,
            Effect::Write(write) => {
                let repeatable = !self.buffers.get(&write.source).is_some_and(|source| source.unrepeatable)
                    && self.query_pools.get(&write.source).is_none_or(|pool| pool.kind == vk::QueryType::OCCLUSION);
                let Some(buffer) = self.buffers.get_mut(&write.buffer) else { return };
                buffer.unrepeatable |= !repeatable;
                if let Some(binding) = buffer.binding {
                    let place = |offset: u64| binding.offset.saturating_add(offset.min(buffer.size));
                    let range = place(write.range.start)..place(write.range.end);
                    work.writes.push(MemoryWrite { memory: binding.memory, range, whole: write.whole, repeatable });
                }
            }
        }
    }
}
