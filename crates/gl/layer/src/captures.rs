//! Ends frames, and carries out the schedule.

use crate::context::Context;
use crate::loading::name_called_functions;
use crate::session::Session;
use framelens_recorder::{Due, Moment};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

thread_local!(static LENT: Cell<*mut Context> = const { Cell::new(std::ptr::null_mut()) });

/// Runs a part of the in-application API from inside a GL call, and lets it come back for the context.
pub fn outside(context: &mut Context, work: impl FnOnce()) {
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

/// Does whatever is due.
pub unsafe fn step(session: &Session, context: Option<&mut Context>) {
    let (began, context) = (Instant::now(), or_lent(context));
    let moment = Moment {
        is_blocked: context.as_ref().is_some_and(|context| !context.is_at_rest()),
        before_work: true,
        allocated_bytes: 0,
    };
    let Some(due) = session.record(|recorder| Ok(recorder.schedule.due(&recorder.stream, moment))).flatten() else {
        return;
    };
    if let Some(context) = context.filter(|_| due == Due::Close) {
        context.collect_pictures(0);
        context.flush();
    }
    session.record(|recorder| {
        recorder.schedule.done(due, None, began, &mut recorder.stream);
        session.is_recording.store(recorder.stream.is_recording(), Relaxed);
        Ok(())
    });
}
