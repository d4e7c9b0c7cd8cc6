//! Takes keyframes, and describes later what was out of reach at one.

use crate::buffers;
use crate::context::Context;
use crate::recorder::Recorder;
use crate::session::Session;
use framelens_file::Head;
use framelens_gl_api::{Command, Kind, gl};
use framelens_gl_driver::keyframe::{Describer, Keyframe, SameNames};
use framelens_gl_driver::pointers::Words;
use framelens_gl_state::Part;
use std::sync::atomic::Ordering::Relaxed;

/// Describes those of the awaited parts that the current context reaches.
unsafe fn describe(recorder: &mut Recorder, context: &Context, is_late: bool, out: &mut Keyframe) {
    let (driver, mut parts) = (&context.driver, recorder.state.parts_at(context.id));
    if recorder.awaited.contains(&Part::Group(context.group)) {
        recorder.awaited.insert(Part::Context(context.id));
        let of_group = recorder.mapped.buffers.iter_mut().filter(|(key, _)| key.scope == context.group);
        for mapping in of_group.filter_map(|(_, buffer)| buffer.mapping.as_mut()) {
            mapping.hid_contents = mapping.access & gl::MAP_PERSISTENT_BIT == 0;
        }
    }
    parts.retain(|part| recorder.awaited.remove(part));
    if parts.is_empty() {
        return;
    }
    let mut describer =
        Describer { driver, state: &recorder.state, context: context.id, names: &SameNames, overwrites: false, out };
    driver.quietly(|| {
        parts.into_iter().for_each(|part| if is_late { describer.late_part(part) } else { describer.part(part) });
        driver.forget_fetchers();
    });
    out.lacks.iter().for_each(|what| recorder.stream.unrecorded(what));
}

/// Every context must be locked, flushed and at rest.
pub unsafe fn take(session: &Session, recorder: &mut Recorder, current: Option<&Context>) -> Vec<(Head, Vec<u8>)> {
    recorder.awaited = recorder.state.parts().collect();
    let mut keyframe = Keyframe::start(&recorder.state);
    current.inspect(|context| describe(recorder, context, false, &mut keyframe));
    // A reader may start here.
    session.described.iter().for_each(|is_described| is_described.store(false, Relaxed));
    keyframe.into_records(recorder.stream.frames() + 1, &recorder.awaited)
}

impl Context {
    /// Comes before anything that the current context records, in case a keyframe has missed it.
    #[inline]
    pub unsafe fn catch_up(&mut self) {
        if self.may_be_awaited {
            self.describe_late();
        }
    }

    pub unsafe fn keep_upload(&self, call: Words) {
        if let Some(upload) = self.driver.upload_to_keep(call) {
            self.session.record(|recorder| {
                let key = recorder.state.key(self.id, Kind::Texture, upload.texture);
                recorder.state.objects.entry(key).and_modify(|texture| upload.keep_in(texture));
                Ok(())
            });
        }
    }

    #[cold]
    unsafe fn describe_late(&mut self) {
        let session = self.session;
        self.may_be_awaited = !self.is_at_rest();
        let is_awaited = |recorder: &mut Recorder| {
            Ok(recorder.state.parts_at(self.id).iter().any(|part| recorder.awaited.contains(part)))
        };
        if self.may_be_awaited || !session.is_recording.load(Relaxed) || session.record(is_awaited) != Some(true) {
            return;
        }
        buffers::push(self);
        self.flush();
        session.record(|recorder| {
            let mut late = Keyframe::default();
            describe(recorder, self, true, &mut late);
            late.commands()
                .into_iter()
                .filter_map(Command::from_number)
                .for_each(|command| recorder.describe(session, command));
            late.records.iter().for_each(|(head, body)| recorder.stream.append(head, body));
            Ok(())
        });
    }
}
