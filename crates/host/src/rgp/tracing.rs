//! Makes a profile by replaying under RADV's tracing.
//!
//! RADV's triggers for a frame act at a present, and a replay presents nothing. So every submit is traced. RADV writes
//! each to `/tmp/PROCESS_DATE.rgp`, where the process's name is ours to choose, slashes included. It names a private
//! folder that exists only while the wanted events run, so nothing is written for the submits that lead up to them.
//!
//! A replay that runs from one event to another joins the program's submits into one, unless the host acts between
//! them. Then there are several profiles, which cannot be merged, and one of the program's submits is traced alone.
//! Two profiles of one second may have one name, so it is the writes that are counted, and not the files.

use super::{RgpProfile, events_of, private_folder, profiles};
use crate::{Cancel, ReplayContext, Replayer, open_capture};
use framelens_file::{Attacher, Outline};
use framelens_query::{Answer, Event, EventId, EventKind, EventRange, Failure, FailureKind};
use framelens_query::{Query, Replies, Reply, Request};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// RADV does not heed TMPDIR.
const RADV_FOLDER: &str = "/tmp";
const BUFFER_VARIABLE: &str = "RADV_THREAD_TRACE_BUFFER_SIZE";
/// Four times RADV's own, which it does not enlarge when it traces submits.
const BUFFER_BYTES: u32 = 128 << 20;

struct Submit {
    events: EventRange,
    /// How many draws and dispatches.
    work: usize,
}

fn unsupported(message: impl ToString) -> Failure {
    FailureKind::Unsupported.because(message)
}

/// Those with a draw or a dispatch.
fn submits(events: &[Event]) -> Vec<Submit> {
    let runs = events.chunk_by(|_, next| !matches!(next.kind, EventKind::Submit | EventKind::Present));
    let submit = |run: &[Event]| {
        let (first, last) = (run.first()?.id, run.last()?.id);
        let work = run.iter().filter(|event| matches!(event.kind, EventKind::Draw | EventKind::Dispatch)).count();
        let events = EventRange { frame: first.frame, first: first.number, last: last.number };
        (work > 0).then_some(Submit { events, work })
    };
    runs.filter_map(submit).collect()
}

/// RADV puts its own name in its devices'.
fn find_radv(named: Option<&str>, cancel: &Cancel) -> Result<String, Failure> {
    let (mut replayer, mut names) = (Replayer::default(), Vec::new());
    replayer.obey(cancel.clone());
    let listed = replayer.request(&Request::Devices, &mut |reply, _: &[u8]| {
        if let Reply::Device(device) = reply
            && device.api == framelens_file::settings::Api::Vulkan.name()
        {
            names.push(device.name);
        }
        Ok(())
    });
    cancel.check()?;
    let is_named = |name: &&String| named.is_none_or(|part| name.to_lowercase().contains(&part.to_lowercase()));
    names.iter().filter(is_named).find(|name| name.contains("RADV")).cloned().ok_or_else(|| {
        let called = named.map(|part| format!(" called {part:?}")).unwrap_or_default();
        let here = match listed {
            Err(failure) => failure.message,
            Ok(()) if names.is_empty() => "Vulkan finds no device here".into(),
            Ok(()) => format!("this machine has: {}", names.join(", ")),
        };
        unsupported(format!(
            "an RGP profile needs an AMD GPU{called} with Mesa's RADV driver, and there is none; {here}. \
             `framelens rgp attach` adds a profile that was made elsewhere"
        ))
    })
}

struct Tracer<'a> {
    capture: &'a Path,
    replayer: Replayer,
    folder: TempDir,
}

impl Tracer<'_> {
    fn run_to(&mut self, frame: u32, number: u64, replies: &mut dyn Replies) -> Result<(), Failure> {
        self.replayer.ask_once(self.capture, Query::RunTo { at: EventId { frame, number } }, replies)
    }

    /// Gives the profiles in the order of their writing. The first event is a submit, and so no work.
    fn trace(&mut self, events: EventRange, replies: &mut dyn Replies) -> Result<Vec<PathBuf>, Failure> {
        let cannot = |cause: std::io::Error| unsupported(format!("cannot watch for RADV's profile: {cause}"));
        let open = self.folder.path().join("open");
        let _ = std::fs::remove_dir_all(&open);
        self.run_to(events.frame, events.first, replies)?;
        std::fs::create_dir(&open).map_err(cannot)?;
        let watcher =
            inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).map_err(|cause| cannot(cause.into()))?;
        // The openings keep two like closings from being reported as one.
        inotify::add_watch(&watcher, &open, WatchFlags::OPEN | WatchFlags::CLOSE_WRITE)
            .map_err(|cause| cannot(cause.into()))?;
        self.run_to(events.frame, events.last, replies)?;
        let (mut buffer, mut written) = ([MaybeUninit::uninit(); 4096], Vec::new());
        let mut changes = inotify::Reader::new(&watcher, &mut buffer);
        while let Ok(change) = changes.next() {
            let name = change.file_name().filter(|_| change.events().contains(ReadFlags::CLOSE_WRITE));
            written.extend(name.map(|name| open.join(OsStr::from_bytes(name.to_bytes()))));
        }
        Ok(written)
    }
}

/// Embeds a profile of a frame, or of the submit that holds `at`.
pub fn create(
    capture: &Path,
    (frame, at): (u32, Option<EventId>),
    context: &ReplayContext,
    cancel: &Cancel,
    replies: &mut dyn Replies,
) -> Result<RgpProfile, Failure> {
    let wrong = |message: String| FailureKind::BadRequest.because(message);
    profiles::require_frame(&open_capture(capture, Outline::read)?.1, frame)?;
    if !context.on.is_local() {
        return crate::remote::create_rgp_profile(capture, (frame, at), context, cancel, replies);
    }
    let mut replayer = Replayer::on(Some(find_radv(context.device.as_deref(), cancel)?));
    Attacher::open(capture)
        .map_err(|cause| wrong(format!("cannot save a profile in {}: {cause}", capture.display())))?;
    replayer.obey(cancel.clone());
    let mut submits = Vec::new();
    replayer.ask(capture, Query::View(events_of(frame)), &mut |reply, _: &[u8]| {
        let Reply::Answer(Answer::Events(list)) = reply else { return replies.send(reply, &[]) };
        submits = self::submits(&list.events);
        Ok(())
    })?;
    let holds = |submit: &&Submit| {
        at.is_none_or(|at| at.frame == frame && (submit.events.first..=submit.events.last).contains(&at.number))
    };
    let chosen = submits.iter().rev().filter(holds).max_by_key(|submit| submit.work).ok_or_else(|| match at {
        Some(at) => wrong(format!("event {at} is in no submit of frame {frame} that draws or dispatches")),
        None => wrong(format!("frame {frame} has no draw or dispatch to profile")),
    })?;

    let folder = private_folder(RADV_FOLDER.as_ref())?;
    let name = Path::new(folder.path().file_name().unwrap_or_default()).join("open/framelens");
    replayer.restart();
    replayer.environment = vec![
        ("MESA_VK_TRACE", "rgp".into()),
        ("MESA_VK_TRACE_PER_SUBMIT", "1".into()),
        ("MESA_PROCESS_NAME", name.into()),
        (BUFFER_VARIABLE, std::env::var_os(BUFFER_VARIABLE).unwrap_or_else(|| BUFFER_BYTES.to_string().into())),
    ];
    let mut tracer = Tracer { capture, replayer, folder };
    if at.is_none()
        && let [first, .., last] = submits.as_slice()
    {
        if let [whole] = tracer.trace(EventRange { last: last.events.last, ..first.events }, replies)?.as_slice() {
            return profiles::attach(capture, whole, frame, None);
        }
        let warning =
            format!("frame {frame} does not fit one profile, so only its busiest submit is traced: {}", chosen.events);
        replies.send(Reply::Warning(warning), &[])?;
    }
    let written = tracer.trace(chosen.events, replies)?;
    let profile = match written.as_slice() {
        [profile] => profile,
        [] => {
            return Err(unsupported(format!(
                "RADV wrote no profile. It must be new enough to have MESA_VK_TRACE_PER_SUBMIT, RGP must support the \
                 GPU, and the trace must fit in {BUFFER_VARIABLE} bytes, which is 128 MiB unless it is set"
            )));
        }
        _ => {
            return Err(unsupported(format!(
                "events {} do not fit one profile: the host acts among them",
                chosen.events
            )));
        }
    };
    profiles::attach(capture, profile, frame, (submits.len() > 1).then_some(chosen.events))
}
