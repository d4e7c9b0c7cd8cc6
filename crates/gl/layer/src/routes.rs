//! What each command needs of the layer, worked out when it is first called.

use framelens_gl_api::{COMMAND_COUNT, Command, Definition, Effect, Length};
use framelens_gl_state::State;
use std::sync::OnceLock;

pub struct Route {
    pub definition: &'static Definition,
    pub original: Command,
    /// It only needs appending to the log.
    pub is_plain: bool,
    pub is_followed: bool,
    pub is_work: bool,
    /// It draws from vertex arrays.
    pub reads_arrays: bool,
    pub sets_array: bool,
    pub unpacks: bool,
    pub deletes: bool,
}

#[inline]
pub fn of(command: Command) -> &'static Route {
    static ROUTES: [OnceLock<Box<Route>>; COMMAND_COUNT] = [const { OnceLock::new() }; _];
    ROUTES[command as usize].get_or_init(|| Box::new(work_out(command)))
}

fn work_out(command: Command) -> Route {
    use Command::*;
    let (definition, original) = (command.definition(), command.original());
    let (name, effect) = (original.name(), definition.effect);
    let has = |wanted: &[Length]| {
        definition.parameters.iter().any(|one| one.length.is_some_and(|length| wanted.contains(&length)))
    };
    // The layer keeps track of primitives itself, and takes no keyframe inside one.
    let is_followed = State::follows(command) && !matches!(original, Begin | End);
    let sets_array = has(&[Length::Vertices]) || name.ends_with("OffsetEXT");
    let unpacks = has(&[Length::Image, Length::Compressed, Length::PixelMap]);
    let is_special = crate::buffers::concerns(original)
        || crate::offers::concerns(original)
        || matches!(
            original,
            Begin
                | ArrayElement
                | Flush
                | Finish
                | MemoryBarrier
                | FenceSync
                | ClientWaitSync
                | GetSynciv
                | GetError
                | DebugMessageInsert
                | InsertEventMarkerEXT
                | StringMarkerGREMEDY
                | FrameTerminatorGREMEDY
                | Viewport
        );
    Route {
        definition,
        original,
        is_plain: matches!(effect, Effect::State | Effect::Ask)
            && !(is_followed || sets_array || unpacks || is_special),
        is_followed,
        is_work: matches!(effect, Effect::Draw | Effect::Dispatch | Effect::Clear | Effect::Copy),
        reads_arrays: effect == Effect::Draw && (name.contains("Arrays") || name.contains("Elements")),
        sets_array,
        unpacks,
        deletes: name.starts_with("glDelete"),
    }
}
