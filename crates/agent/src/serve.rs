//! Answers one host's errands until it hangs up.

use crate::android::{self, LayerSettings};
use crate::copies::{self, Copies};
use crate::runs::Runs;
use crate::{HOSTS_TOOLS, Unpack, cannot};
use framelens_host::control::{self, Accepted};
use framelens_host::remote::errand::{Errand, Hello, Report, VERSION};
use framelens_host::rgp::{self, RgpProfile};
use framelens_host::{Cancel, folders};
use framelens_query::protocol::Channel;
use framelens_query::{EventId, Failure, FailureKind, Reply, Request};
use framelens_replay::Engine;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use serde_json::Value;
use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

/// How long an idle replay gets to end by itself.
const ENDING_PATIENCE: Duration = Duration::from_secs(1);

type HostChannel = Channel<BufReader<File>, BufWriter<File>>;

/// An engine's tools are plain functions, which find the host here.
static HOST: Mutex<Option<HostChannel>> = Mutex::new(None);

pub fn host<T>(converse: impl FnOnce(&mut HostChannel) -> io::Result<T>) -> io::Result<T> {
    converse(HOST.lock().as_mut().ok_or(io::ErrorKind::NotConnected)?)
}

fn send_reply(reply: Reply, attachment: &[u8]) -> Result<(), Failure> {
    host(|channel| channel.send(&Report::Reply(reply), attachment)).map_err(cannot("answer"))
}

/// A host cancels a request by hanging up, and a driver may never return from its call.
fn end_with(link: OwnedFd) {
    std::thread::spawn(move || {
        while poll(&mut [PollFd::new(&link, PollFlags::RDHUP)], None).is_err() {}
        std::thread::sleep(ENDING_PATIENCE);
        signal_hook::low_level::exit(0);
    });
}

struct Agent {
    engine: Engine,
    copies: Copies,
    runs: Runs,
    settings: LayerSettings,
    unpack: Unpack,
    /// Until the first long errand.
    unwatched_link: Option<OwnedFd>,
    trigger: Option<Accepted>,
}

fn plain(answer: Result<impl serde::Serialize, Failure>) -> Result<(Value, Vec<u8>), Failure> {
    with_bytes(answer.map(|answer| (answer, Vec::new())))
}

fn with_bytes(answer: Result<(impl serde::Serialize, Vec<u8>), Failure>) -> Result<(Value, Vec<u8>), Failure> {
    answer.and_then(|(answer, bytes)| Ok((serde_json::to_value(answer).map_err(cannot("answer"))?, bytes)))
}

/// A copy must keep its checksum, so the profile is made in another.
fn rgp_profile(
    copy: &Path,
    at: (u32, Option<EventId>),
    device: Option<String>,
    output: &Path,
) -> Result<RgpProfile, Failure> {
    let capture = output.with_extension("traced");
    std::fs::copy(copy, &capture).map_err(cannot("copy the capture"))?;
    let made = rgp::create(&capture, at, &device.into(), &Cancel::default(), &mut send_reply).and_then(|profile| {
        let mut output = File::create(output).map_err(cannot("write the profile"))?;
        rgp::profiles::extract(&capture, profile.frame, &mut output).map(|()| profile)
    });
    let _ = std::fs::remove_file(capture);
    made
}

impl Agent {
    fn answer(&mut self, errand: Errand, bytes: &[u8]) -> Result<(Value, Vec<u8>), Failure> {
        if matches!(errand, Errand::Ask(_) | Errand::Rgp { .. } | Errand::AwaitTrigger) {
            self.unwatched_link.take().into_iter().for_each(end_with);
        }
        match errand {
            Errand::Ask(request) => {
                if let Request::About { capture, .. } = &request {
                    self.copies.hold(capture.as_ref());
                }
                plain(self.engine.answer(request, &mut send_reply))
            }
            Errand::Rgp { capture, frame, at, device, output } => {
                plain(rgp_profile(&capture, (frame, at), device, &output))
            }

            Errand::Put { file, offset } => {
                plain(self.copies.put(file, offset, bytes).map_err(cannot("keep the capture")))
            }
            Errand::Identify { path } => plain(copies::identify(&path).map_err(cannot("read the capture"))),
            Errand::Get { path, offset } => {
                with_bytes(copies::get(&path, offset).map(|bytes| ((), bytes)).map_err(cannot("read the capture")))
            }
            Errand::Release { path, copy } => {
                let copy = copy.filter(|_| !self.runs.is_in_app);
                plain(self.copies.release(&path, copy).map_err(cannot("remove a fetched capture")))
            }

            Errand::Check(program) => plain(program.check()),
            Errand::Start(job) => plain(self.runs.start(job)),
            Errand::Follow { run, from } => with_bytes(self.runs.follow(&run, from).map_err(cannot("follow the run"))),
            Errand::Signal { run, number } => plain(self.runs.signal(&run, number).map_err(cannot("stop the run"))),
            Errand::Waiting => plain(Ok(self.runs.waiting())),
            Errand::Tidy { run } => plain(self.runs.tidy(run.as_deref()).map_err(cannot("remove a finished run"))),

            Errand::Targets => {
                let targets = control::targets().map_err(cannot("list the targets"))?;
                plain(Ok(targets.into_iter().map(|target| self.runs.as_the_host_sees(target)).collect::<Vec<_>>()))
            }
            Errand::Trigger { pid, trigger } => {
                let target = self.trigger.insert(control::trigger(pid, trigger)?).target.clone();
                plain(Ok(self.runs.as_the_host_sees(target)))
            }
            Errand::AwaitTrigger => {
                let accepted =
                    self.trigger.take().ok_or_else(|| FailureKind::BadRequest.because("no trigger waits"))?;
                let run = self.runs.of_target(&accepted.target);
                plain(accepted.wait().map(|saved| Runs::await_fetch(run, saved)))
            }

            Errand::Folder { path } => plain(folders::list(&folders::typed(&path))),
            Errand::Trial(api) => plain(crate::trial_recording(api, self.unpack)),

            Errand::Packages { recorded } => plain(android::packages(recorded)),
            Errand::CheckApp { app } => plain(android::activity_of(&app).map(drop)),
            Errand::StartApp { app, arguments, api } => {
                plain(android::start(&app, &arguments, api, &mut self.settings))
            }
            Errand::AppRuns { package } => plain(Ok(android::runs(&package))),
            Errand::StopApp { package } => plain(android::stop(&package)),
            Errand::RestoreSettings => plain(self.settings.restore()),
        }
    }
}

pub fn run(is_in_app: bool, unpack: Unpack) -> io::Result<()> {
    // SAFETY: no thread has been started.
    let engine = unsafe { framelens_replay::engine(HOSTS_TOOLS) };
    // Nothing that we start may read the link, or print on it.
    let (input, output) = (io::stdin().as_fd().try_clone_to_owned()?, framelens_host::take_standard_output()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    // The link's end is noticed as the end of its input, which leaves time to restore a device's settings.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default())?;
    let home = crate::home()?;
    let mut agent = Agent {
        engine,
        copies: Copies::open(&home)?,
        runs: Runs::open(&home, is_in_app)?,
        settings: LayerSettings::open(&home),
        unpack,
        unwatched_link: Some(input.try_clone()?),
        trigger: None,
    };
    *HOST.lock() = Some(Channel::open(BufReader::new(input.into()), BufWriter::new(output))?);
    host(|channel| channel.send(&Hello { version: VERSION.into(), home }, &[]))?;
    loop {
        let received = host(|channel| channel.receive::<Errand>().map(|(errand, bytes)| (errand, bytes.to_vec())));
        let end = match received {
            Ok((errand, bytes)) => agent.answer(errand, &bytes),
            Err(cause) if cause.kind() == io::ErrorKind::InvalidData => Err(FailureKind::Unsupported
                .because(format!("the agent is of another version than this framelens: {cause}"))),
            Err(_) => return Ok(()),
        };
        let (end, bytes) = end.map_or_else(|failure| (Err(failure), Vec::new()), |(answer, bytes)| (Ok(answer), bytes));
        if host(|channel| channel.send(&Report::End(end), &bytes)).is_err() {
            return Ok(());
        }
    }
}
