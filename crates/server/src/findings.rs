//! Comparing captures, and advice about a frame. Each opens replay processes of its own.

use crate::api::{AdviceRequest, DiffRequest, Message, ReplayContext};
use crate::http::Client;
use crate::library::Library;
use framelens_client::{Capture, Progress, diff};
use framelens_host::{Cancel, Replayer};
use framelens_query::{Answer, Failure};
use std::path::Path;

type Answered = Result<(Message, Vec<u8>), Failure>;

fn open(path: &Path, context: ReplayContext, cancel: &Cancel, client: &Client) -> Result<Capture, Failure> {
    let mut replayer = Replayer::on(context);
    replayer.obey(cancel.clone());
    let (mut capture, tell) = (Capture::open_with(path, replayer)?, client.teller());
    capture.listen(move |progress| match progress {
        Progress::Warning(warning) => tell(&Message::Warning(warning)),
        Progress::Share(share) => tell(&Message::Share(share)),
        Progress::FrameDone(_) => {}
    });
    Ok(capture)
}

pub fn compare(library: &Library, path: &Path, asked: DiffRequest, cancel: &Cancel, client: &Client) -> Answered {
    let other =
        asked.other.map_or(Ok(path.into()), |id| library.find(&id).map(|entry| entry.path).map_err(|it| it.1))?;
    let mut context = library.contexts.of(&other);
    context.device = asked.other_device.or(context.device);
    let (mut a, mut b) =
        (open(path, library.contexts.of(path), cancel, client)?, open(&other, context, cancel, client)?);
    let found = diff::compare(&mut a, &mut b, asked.options)?;
    Ok((Message::Diff(found.diff.into()), found.picture.unwrap_or_default()))
}

pub fn advise(library: &Library, path: &Path, asked: AdviceRequest, cancel: &Cancel, client: &Client) -> Answered {
    let advice = open(path, library.contexts.of(path), cancel, client)?.advice(asked.frame, asked.rounds)?;
    Ok((Message::Answer(Answer::Advice(advice).into()), Vec::new()))
}
