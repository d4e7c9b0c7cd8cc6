//! A replay process: this binary again, so that a driver's crash ends only that.

use crate::remote::RemoteReplay;
use crate::{Cancel, ReplayContext};
use framelens_query::protocol::{Channel, Response};
use framelens_query::{DeviceInfo, Failure, FailureKind, FrameRange, Query, Replies, Reply, Request};
use rustix::process::Pid;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// The hidden command that makes the binary a replay process.
pub const REPLAY_COMMAND: &str = "replay-process";

/// Drivers and layers print to standard output, which must not reach the protocol.
pub fn take_standard_output() -> io::Result<File> {
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    Ok(rustix::stdio::dup2_stdout(io::stderr()).map(|()| output)?)
}

/// The replay process's side.
pub fn serve_standard_streams(answer: impl FnMut(Request, &mut dyn Replies) -> Result<(), Failure>) -> io::Result<()> {
    Channel::open(io::stdin().lock(), BufWriter::new(take_standard_output()?))?.serve(answer)
}

pub(crate) enum Ending<T = ()> {
    Answered(Result<T, Failure>),
    /// The process is in the middle of its answer.
    Interrupted(Failure),
}

pub(crate) type ChildChannel = Channel<BufReader<ChildStdout>, BufWriter<ChildStdin>>;

pub(crate) struct Process {
    child: Child,
    channel: Option<ChildChannel>,
}

impl Process {
    pub fn start(command: &str, environment: &[(&str, OsString)]) -> io::Result<Self> {
        Self::start_of(&std::env::current_exe()?, command, environment)
    }

    fn start_of(binary: &Path, command: &str, environment: &[(&str, OsString)]) -> io::Result<Self> {
        let mut child = Command::new(binary)
            .arg(command)
            .envs(environment.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdout.take().zip(child.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Process { child, channel: Some(Channel::open(BufReader::new(input), BufWriter::new(output))?) })
    }

    pub fn channel(&mut self) -> io::Result<&mut ChildChannel> {
        Ok(self.channel.as_mut().ok_or(io::ErrorKind::BrokenPipe)?)
    }

    fn converse(&mut self, request: &Request, replies: &mut dyn Replies) -> io::Result<Ending> {
        let channel = self.channel()?;
        channel.send(request, &[])?;
        loop {
            match channel.receive()? {
                (Response::End(end), _) => return Ok(Ending::Answered(end)),
                (Response::Reply(reply), attachment) => {
                    if let Err(failure) = replies.send(reply, attachment) {
                        return Ok(Ending::Interrupted(failure));
                    }
                }
            }
        }
    }

    /// Hanging up lets the process exit.
    fn wait(&mut self) -> io::Result<std::process::ExitStatus> {
        self.channel = None;
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}

/// Asks questions of a replay process, and starts a new one after a failure that may have harmed it.
#[derive(Default)]
pub struct Replayer {
    context: ReplayContext,
    /// What every question about a capture is asked under.
    pub edits: Vec<framelens_query::Edit>,
    /// Added to ours, for the processes that start from now on.
    pub(crate) environment: Vec<(&'static str, OsString)>,
    /// By default, this one.
    binary: Option<PathBuf>,
    process: Option<Process>,
    agent: Option<RemoteReplay>,
    cancel: Cancel,
}

impl Replayer {
    pub fn on(context: impl Into<ReplayContext>) -> Self {
        Replayer { context: context.into(), ..Replayer::default() }
    }

    pub fn move_to(&mut self, context: ReplayContext) {
        if context != self.context {
            self.restart();
            self.context = context;
        }
    }

    /// Also gives why an API has none.
    pub fn devices(&mut self) -> Result<(Vec<DeviceInfo>, Vec<String>), Failure> {
        let (mut devices, mut warnings) = (Vec::new(), Vec::new());
        self.request(&Request::Devices, &mut |reply, _: &[u8]| {
            match reply {
                Reply::Device(device) => devices.push(device),
                Reply::Warning(warning) => warnings.push(warning),
                _ => {}
            }
            Ok(())
        })?;
        Ok((devices, warnings))
    }

    /// Lets another thread stop the requests that follow.
    pub fn obey(&mut self, cancel: Cancel) {
        self.cancel = cancel;
    }

    /// For a program other than framelens itself: the binary that replay processes run.
    pub fn run_by(self, binary: impl Into<PathBuf>) -> Self {
        Replayer { binary: Some(binary.into()), ..self }
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// Makes the next request start from a fresh driver.
    pub fn restart(&mut self) {
        (self.process, self.agent) = (None, None);
    }

    /// A failure of `replies` cancels the request.
    pub fn request(&mut self, request: &Request, replies: &mut dyn Replies) -> Result<(), Failure> {
        self.cancel.check()?;
        // A view that is refused leaves its frame open for the next.
        let is_harmless = |failure: &Failure| {
            matches!(request, Request::About { query: Query::View(_), .. })
                && matches!(failure.kind, FailureKind::BadRequest | FailureKind::Unsupported)
        };
        if !self.context.on.is_local() {
            let mut agent = self.agent.take().map_or_else(|| RemoteReplay::open(&self.context.on), Ok)?;
            let end = agent.request(request, &self.cancel, replies);
            self.agent = Some(agent).filter(|_| end.as_ref().err().is_none_or(is_harmless));
            return end;
        }
        let started = self.process.take().map_or_else(
            || match &self.binary {
                Some(binary) => Process::start_of(binary, REPLAY_COMMAND, &self.environment),
                None => Process::start(REPLAY_COMMAND, &self.environment),
            },
            Ok,
        );
        let mut process = started
            .map_err(|cause| FailureKind::Unsupported.because(format!("cannot start a replay process: {cause}")))?;
        self.cancel.watch(Some(Pid::from_child(&process.child)))?;
        let ending = process.converse(request, replies);
        match self.cancel.watch(None).map_or_else(|cancelled| Ok(Ending::Interrupted(cancelled)), |()| ending) {
            Ok(Ending::Answered(end)) if end.as_ref().err().is_none_or(is_harmless) => {
                self.process = Some(process);
                end
            }
            Ok(Ending::Answered(end)) => {
                let _ = process.child.kill();
                end
            }
            Ok(Ending::Interrupted(failure)) => {
                let _ = process.child.kill();
                Err(failure)
            }
            Err(cause) => {
                let end = process.wait().map_or(cause.to_string(), |status| status.to_string());
                Err(FailureKind::Crashed.because(format!("the replay process ended with {end}")))
            }
        }
    }

    /// As `ask`, without the search for a crash.
    pub fn ask_once(&mut self, capture: &Path, query: Query, replies: &mut dyn Replies) -> Result<(), Failure> {
        self.request(
            &Request::About {
                capture: capture.into(),
                device: self.context.device.clone(),
                edits: self.edits.clone(),
                query,
            },
            replies,
        )
    }

    /// Asks about a capture. If the driver crashes, the failure names the event that makes it.
    pub fn ask(&mut self, capture: &Path, query: Query, replies: &mut dyn Replies) -> Result<(), Failure> {
        let one = |frame| Some(Some(FrameRange { first: frame, last: frame }));
        let frames = match &query {
            Query::Replay(replay) => Some(replay.frames),
            Query::RunTo { at } => one(at.frame),
            Query::View(view) => one(view.frame()),
            Query::Trim(trim) => trim.frames.and_then(|frames| one(frames.first.max(2) - 1)),
            Query::Calls { .. } => None,
        };
        match (self.ask_once(capture, query, replies), frames) {
            (Err(crash), Some(frames)) if crash.kind == FailureKind::Crashed => {
                let located = crate::crash::locate(self, capture, frames, crash, replies);
                self.cancel.check().and(Err(located))
            }
            (answer, _) => answer,
        }
    }
}
