//! What kind of event each call is.

use framelens_gl_api::{Call, Command, Effect};
use framelens_query::EventKind;

/// Whether it fills a buffer from the program's memory, which is no more an action than a write to a mapping is.
fn uploads_buffer(command: Command) -> bool {
    use Command::*;
    matches!(
        command.original(),
        BufferData | BufferStorage | BufferSubData | NamedBufferData | NamedBufferStorage | NamedBufferSubData
    )
}

/// Whether it draws to or clears the images of a framebuffer.
pub fn uses_framebuffer(command: Command) -> bool {
    use Command::*;
    command.effect() == Effect::Draw
        || matches!(
            command.original(),
            Clear
                | ClearBufferfi
                | ClearBufferfv
                | ClearBufferiv
                | ClearBufferuiv
                | ClearNamedFramebufferfi
                | ClearNamedFramebufferfv
                | ClearNamedFramebufferiv
                | ClearNamedFramebufferuiv
                | CopyPixels
                | Accum
        )
}

/// As far as the call alone tells.
pub fn kind_of(call: &Call) -> EventKind {
    use Command::*;
    let (original, name) = (call.command.original(), &call.command.definition().name);
    match (original, call.command.effect()) {
        (Bitmap, _) if call.get::<i32>(0) == 0 => EventKind::State,
        (_, Effect::Draw) => EventKind::Draw,
        (_, Effect::Dispatch) => EventKind::Dispatch,
        (_, Effect::Clear) => EventKind::Clear,
        (_, Effect::Present) => EventKind::Present,
        (_, Effect::Copy | Effect::Read) if name.contains("Query") => EventKind::Query,
        (InvalidateBufferData | InvalidateBufferSubData, _) => EventKind::State,
        (_, Effect::Copy) if uploads_buffer(original) => EventKind::State,
        (_, Effect::Copy) if call.named("target").is_some_and(framelens_gl_driver::pointers::is_proxy) => {
            EventKind::State
        }
        (_, Effect::Copy) => EventKind::Copy,
        (_, Effect::Read) if name.contains("Pixels") || name.contains("Image") => EventKind::Copy,
        (PushDebugGroup | PushGroupMarkerEXT, _) => EventKind::BeginGroup,
        (PopDebugGroup | PopGroupMarkerEXT, _) => EventKind::EndGroup,
        (DebugMessageInsert | InsertEventMarkerEXT | StringMarkerGREMEDY, _) => EventKind::Marker,
        (Flush | Finish, _) => EventKind::Submit,
        (MemoryBarrier | MemoryBarrierByRegion | TextureBarrier | TextureBarrierNV | BlendBarrier, _) => {
            EventKind::Barrier
        }
        (BeginQuery | BeginQueryIndexed | EndQuery | EndQueryIndexed | QueryCounter, _) => EventKind::Query,
        _ => EventKind::State,
    }
}

/// The text of a group or a marker, which is always the last argument.
pub fn label_of(call: &Call) -> String {
    let bytes = call.bytes(call.values.len().saturating_sub(1));
    String::from_utf8_lossy(bytes.strip_suffix(&[0]).unwrap_or(bytes)).into_owned()
}
