//! What the validation layer says while a frame is replayed with the program's own command buffers and synchronisation.

use crate::Result;
use crate::capture::{Capture, Files};
use crate::executor::{Executor, Purpose, lend};
use crate::frame::{Frame, Place};
use crate::listener::{Heard, Listener, Origin};
use framelens_file::Head;
use framelens_inspect::limits::MAX_MESSAGES;
use framelens_query::{EventId, Message, Replies};
use framelens_schema::Arena;
use framelens_vulkan_api::Id;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub fn collect(
    files: &Files,
    frame: &Frame,
    device_name: Option<String>,
    replies: &mut dyn Replies,
) -> Result<Vec<Message>> {
    let (mut capture, mut arena, listener) =
        (Capture::at(files, frame.number)?, Arena::new(), Arc::new(Listener::default()));
    let mut executor =
        Executor::new(&capture, frame.number, device_name, Purpose::Validate(Arc::clone(&listener)), lend(replies))?;
    let mut commands: FxHashMap<(Id, usize), Vec<usize>> = FxHashMap::default();
    frame
        .entries
        .iter()
        .enumerate()
        .for_each(|(index, entry)| commands.entry((entry.owner, entry.offset())).or_default().push(index));
    let (mut messages, mut has_begun) = (Vec::new(), false);
    while let Some(step) = capture.next()?.filter(|step| step.frame <= frame.number) {
        let is_inside = step.frame == frame.number && !step.in_keyframe;
        if is_inside && !std::mem::replace(&mut has_begun, true) {
            // SAFETY: the executor is between records.
            unsafe { executor.record_afresh()? };
        }
        let outcome = executor.execute(&step, &mut arena);
        for heard in listener
            .take()
            .into_iter()
            .filter(|_| is_inside || step.in_keyframe && matches!(step.record.head, Head::Call { .. }))
            .take(MAX_MESSAGES - messages.len())
        {
            let Origin { event, command, .. } = heard.origin;
            let later = |index: &&usize| Some(frame.entries[**index].number) > event;
            let recorded = command
                .and_then(|command| commands.get(&command)?.iter().find(later))
                .map(|&index| frame.id(Place::of(index)));
            let event = recorded.or(event.map(|number| EventId { frame: frame.number, number })).filter(|_| is_inside);
            messages.push(with_ids(heard, event, frame, &executor));
        }
        outcome?;
    }
    // SAFETY: as above.
    unsafe { executor.shut_down()? };
    messages.sort_by_key(|message| message.event);
    Ok(messages)
}

/// This replay's handles mean nothing to the user, and differ from run to run.
fn with_ids(
    Heard { origin, severity, rule, mut text, handles }: Heard,
    event: Option<EventId>,
    frame: &Frame,
    executor: &Executor,
) -> Message {
    let mut resources = Vec::new();
    for (handle, named) in handles
        .into_iter()
        .filter_map(|(kind, handle)| Some((handle, frame.named(executor.objects.id_of(kind, handle)?))))
    {
        text = text
            .replace(&format!("{handle:#x}[]"), &format!("{}[{}]", named.id, named.name))
            .replace(&format!("{handle:#x}"), &named.id.to_string());
        resources.push(named);
    }
    Message { event, call: origin.call.into(), severity, rule, text, resources }
}
