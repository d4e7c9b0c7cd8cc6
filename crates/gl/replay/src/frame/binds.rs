//! Finds the binds that repeat what an earlier call of the frame has bound.

use super::Frame;
use framelens_gl_api::{Call, Command, gl};
use framelens_query::EventId;
use rustc_hash::FxHashMap;

/// The command that stands for a kind of binding, a target, and a unit or an index.
type Slot = (Command, u32, Option<u32>);

/// The bindings that a call sets, each with what it puts there. Nothing if it is no bind that is followed.
fn sets(call: &Call, unit: Option<u32>) -> Option<Vec<(Slot, [u64; 3])>> {
    use Command::*;
    let (original, word) = (call.command.original(), |place| call.get::<u32>(place));
    let name = |place| [word(place).into(), 0, 0];
    Some(match original {
        UseProgram | BindVertexArray | BindProgramPipeline => vec![((original, 0, None), name(0))],
        BindTexture => vec![((original, word(0), unit), name(1))],
        BindFramebuffer if word(0) == gl::FRAMEBUFFER => {
            [gl::DRAW_FRAMEBUFFER, gl::READ_FRAMEBUFFER].map(|target| ((original, target, None), name(1))).into()
        }
        BindBuffer | BindFramebuffer | BindRenderbuffer | BindSampler => vec![((original, word(0), None), name(1))],
        BindBufferBase | BindBufferRange => {
            let range = if original == BindBufferRange { [word(2).into(), call.get(3), call.get(4)] } else { name(2) };
            vec![((BindBufferRange, word(0), Some(word(1))), range), ((BindBuffer, word(0), None), name(2))]
        }
        _ => return None,
    })
}

/// Whether it may change bindings in a way that is not followed.
fn disturbs(command: Command) -> bool {
    let name = &command.definition().name;
    ["glBind", "glDelete", "glCallList", "glPopAttrib", "glPopClient", "glEndList", "glVertexArrayElement", "glUse"]
        .iter()
        .any(|start| name.starts_with(start))
}

impl Frame {
    pub fn redundant_binds(&self) -> Vec<EventId> {
        let (mut bound, mut redundant) = (FxHashMap::<Slot, [u64; 3]>::default(), Vec::new());
        let (mut context, mut unit, mut is_compiling) = (None, None, false);
        for (place, entry) in self.entries.iter().enumerate() {
            let (call, original) = (self.call(place), entry.command.original());
            // Binding again is also how a context comes to see what another has changed.
            if context.replace(entry.context) != Some(entry.context) {
                bound.clear();
                unit = None;
            }
            is_compiling = original == Command::NewList || is_compiling && original != Command::EndList;
            let own = sets(&call, unit).filter(|_| !is_compiling);
            match own {
                Some(own) if own.iter().all(|(slot, value)| bound.get(slot) == Some(value)) => {
                    redundant.push(self.id(place))
                }
                Some(own) => {
                    if original == Command::BindVertexArray {
                        bound.remove(&(Command::BindBuffer, gl::ELEMENT_ARRAY_BUFFER, None));
                    }
                    bound.extend(own);
                }
                None if is_compiling || disturbs(entry.command) => {
                    bound.clear();
                    unit = None;
                }
                // The unit that was active until now may be this one.
                None if original == Command::ActiveTexture && unit.replace(call.get(0)).is_none() => {
                    bound.retain(|slot, _| slot.0 != Command::BindTexture)
                }
                None => {}
            }
        }
        redundant
    }
}
