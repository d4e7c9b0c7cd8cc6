//! Finds the objects that a range's frames can reach of its keyframe.
//!
//! What the frames name is reached, and so is what the contexts start with bound. The calls that make a reached
//! object name others in turn.

use super::source;
use crate::{Result, malformed};
use framelens_engine::Excerpt;
use framelens_file::Head;
use framelens_gl_api::{Call, Command, Effect, Kind};
use framelens_gl_state::Key;
use rustc_hash::{FxHashMap, FxHashSet};

/// Calls that only ask about an object, or end it, need no object.
fn is_passive(command: Command) -> bool {
    command.effect() == Effect::Ask || command.definition().name.starts_with("glDelete")
}

/// The objects' ids, with zero for what is always needed.
pub fn of(excerpt: &Excerpt) -> Result<FxHashSet<u64>> {
    let mut edges: FxHashMap<u64, FxHashSet<u64>> = FxHashMap::default();
    source::each(excerpt, |item| {
        let (&Head::Commands { owner, .. }, described) = (item.head, Key::of_id(item.about)) else { return Ok(()) };
        let id = |(kind, name)| item.state.key(owner, kind, name).id();
        match described {
            // A drawable, or a context's own texture.
            Some(Key { name: 0, .. }) => _ = edges.entry(0).or_default().insert(item.about),
            // List zero stands for all, since `glCallLists` adds a base that we do not follow.
            Some(Key { kind: Kind::List, .. }) => _ = edges.entry(id((Kind::List, 0))).or_default().insert(item.about),
            _ => {}
        }
        let named = edges.entry(item.about).or_default();
        for call in Call::all_in(item.body) {
            let call = call.map_err(malformed)?;
            match call.command {
                Command::CallLists => _ = named.insert(id((Kind::List, 0))),
                Command::AddedBufferWrite | Command::AddedBufferReadback => {
                    _ = named.insert(id((Kind::Buffer, call.get(0))))
                }
                Command::AddedPicture => _ = named.insert(id((Kind::Framebuffer, call.get(1)))),
                // Its binary may be loaded into another program.
                command if is_passive(command) && command.original() != Command::GetProgramBinary => {}
                _ => named.extend(call.names().map(id)),
            }
        }
        Ok(())
    })?;
    let (mut reached, mut waiting) = (FxHashSet::default(), vec![0]);
    while let Some(object) = waiting.pop() {
        reached.insert(object).then(|| waiting.extend(edges.remove(&object).into_iter().flatten()));
    }
    Ok(reached)
}
