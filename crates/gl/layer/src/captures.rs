//! Ends frames, and carries out the schedule.

use crate::context::Context;
use crate::loading::name_called_functions;
use crate::session::Session;
use crate::{buffers, keyframes};
use framelens_file::{FrameEnds, Marker};
use framelens_gl_api::Command;
use framelens_recorder::{Due, Moment};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// How long a call of another thread may take. After that we try again at the next chance.
const PATIENCE: Duration = Duration::from_secs(2);

thread_local!(static LENT: Cell<*mut Context> = const { Cell::new(std::ptr::null_mut()) });

/// Acts on a call's marker, or on its being a flush or a finish.
pub unsafe fn after_call(context: &mut Context, marker: Option<Marker>, submits: bool) {
    let session = context.session;
    match marker {
        _ if !context.is_at_rest() => {}
        Some(Marker::BeginCapture) => outside(context, || session.begin_capture()),
        Some(Marker::EndCapture) => outside(context, || _ = session.end_capture()),
        Some(Marker::EndFrame) => end_frame(session, Some(context)),
        None if submits && (session.settings.frame_ends == FrameEnds::Submit || context.flush_presents()) => {
            end_frame(session, Some(context))
        }
        None if submits => step(session, Some(context)),
        None => {}
    }
}

/// Runs a part of the in-application API from inside a GL call, and lets it come back for the context.
fn outside(context: &mut Context, work: impl FnOnce()) {
    LENT.set(context);
    work();
    LENT.set(std::ptr::null_mut());
}

unsafe fn or_lent(context: Option<&mut Context>) -> Option<&mut Context> {
    context.or_else(|| LENT.get().as_mut())
}

/// Ends the frame outside a swap, unless it has done no work.
pub unsafe fn end_frame(session: &Session, context: Option<&mut Context>) {
    let mut context = or_lent(context);
    context.iter_mut().for_each(|context| context.flush());
    if session.record(|recorder| Ok(recorder.schedule.has_work)) == Some(true) {
        context.iter_mut().for_each(|context| context.take_picture_of_last_target());
        finish_frame(session, context);
    }
}

/// The frame's picture has been taken.
pub unsafe fn finish_frame(session: &Session, mut context: Option<&mut Context>) {
    context.iter_mut().for_each(|context| context.flush());
    session.record(|recorder| {
        name_called_functions(&mut recorder.stream);
        recorder.schedule.end_frame(&mut recorder.stream);
        Ok(())
    });
    step(session, context);
    // Every call is an event, so the next chance for a keyframe is the next frame's start.
    session.record(|recorder| {
        recorder.schedule.has_events = true;
        Ok(())
    });
}

fn due(session: &Session, is_blocked: bool) -> Option<Due> {
    let moment = Moment { is_blocked, before_work: true, allocated_bytes: 0 };
    session.record(|recorder| Ok(recorder.schedule.due(&recorder.stream, moment))).flatten()
}

/// Does whatever is due. After a segment has closed, the next may open at once.
pub unsafe fn step(session: &Session, context: Option<&mut Context>) {
    let mut context = or_lent(context);
    while due(session, context.as_ref().is_some_and(|context| !context.is_at_rest())).is_some()
        && act(session, context.as_deref_mut()) == Some(Due::Close)
    {}
}

/// Stops every context, and then does what is still due.
unsafe fn act(session: &Session, mut current: Option<&mut Context>) -> Option<Due> {
    let (began, own) = (Instant::now(), current.as_ref().map(|context| context.id));
    let shared = session.record(|recorder| Ok(recorder.contexts.clone()))?;
    let others = shared.iter().filter(|&(&id, _)| Some(id) != own);
    let mut others = others.map(|(_, other)| other.try_lock_for(PATIENCE)).collect::<Option<Vec<_>>>()?;
    let due = due(session, false).filter(|&due| due == Due::Close || others.iter().all(|other| other.is_at_rest()))?;
    if let Some(context) = current.as_deref_mut() {
        // A replay from the last keyframe skips this one, and so needs the description too.
        context.catch_up();
        context.collect_pictures(0);
        others.iter().filter(|other| other.group == context.group).for_each(|other| await_fence(context, other));
    }
    for context in others.iter_mut().map(|other| &mut **other).chain(current.as_deref_mut()) {
        buffers::push(context);
        context.flush();
        context.may_be_awaited = true;
        context.last_target.take_if(|_| due == Due::Open);
    }
    session.record(|recorder| {
        // Another thread may have made a context while we waited.
        if !recorder.contexts.keys().eq(shared.keys()) {
            return Ok(None);
        }
        let keyframe = (due != Due::Close).then(|| keyframes::take(session, recorder, current.as_deref()));
        recorder.schedule.done(due, keyframe, began, &mut recorder.stream);
        session.is_recording.store(recorder.stream.is_recording(), Relaxed);
        Ok(Some(due))
    })?
}

/// A keyframe reads shared objects through one context, which sees another's work only once that has finished.
unsafe fn await_fence(current: &Context, other: &Context) {
    const NANOSECONDS: u64 = 200_000_000;
    let (driver, (fence, _)) = (&current.driver, other.last_fence);
    if fence != 0 && driver.invoke(Command::IsSync, &[fence]) as u8 != 0 {
        driver.invoke(Command::ClientWaitSync, &[fence, 0, NANOSECONDS]);
    }
}
