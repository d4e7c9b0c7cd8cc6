//! An agent as a replay process. It gets copies of the captures, and hands its shader work back to this machine.

use super::errand::{Errand, Report};
use super::link::misunderstood;
use super::transfer::{download, upload};
use super::{Link, unsupported};
use crate::replayer::{Ending, Process};
use crate::rgp::{RgpProfile, profiles};
use crate::{Cancel, Machine, ReplayContext};
use framelens_query::{EventId, Failure, FailureKind, Query, Replies, Request};
use rustix::process::Pid;
use serde_json::Value;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The hidden command that makes the binary run its shader compilers for an agent.
pub const SHADER_COMMAND: &str = "shader-process";

/// A file's path, inode, length and time of change.
type Stamp = (PathBuf, Option<(u64, u64, i64, i64)>);

pub struct RemoteReplay {
    link: Link,
    /// The capture that was last asked about, and its copy.
    copy: Option<(Stamp, PathBuf)>,
    compilers: Option<Process>,
}

impl RemoteReplay {
    pub fn open(machine: &Machine) -> Result<Self, Failure> {
        Ok(RemoteReplay { link: Link::open(machine)?, copy: None, compilers: None })
    }

    fn copy_of(&mut self, capture: &Path, cancel: &Cancel) -> Result<PathBuf, Failure> {
        let found = capture.metadata().ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        let stamp = (capture.into(), found);
        let known = self.copy.take().filter(|(known, _)| *known == stamp).map(|(_, copy)| copy);
        let copy = known.map_or_else(|| upload(&mut self.link, capture, cancel), Ok)?;
        Ok(self.copy.insert((stamp, copy)).1.clone())
    }

    /// A name on the other machine for a file that is to be brought here.
    fn scratch(&self) -> PathBuf {
        self.link.home.join("copies").join(super::run::fresh_name()).with_extension("scratch")
    }

    fn bring(&mut self, there: &Path, here: &Path) -> Result<(), Failure> {
        let folder = here.parent().unwrap_or(here);
        let (file, _) = download(&mut self.link, there, folder, &mut |_, _| ())?.ok_or_else(|| self.link.dropped())?;
        std::fs::rename(file, here)
            .map_err(|cause| FailureKind::BadRequest.because(format!("cannot write {}: {cause}", here.display())))?;
        self.link.ask(&Errand::Release { path: there.into(), copy: None })
    }

    pub fn request(&mut self, request: &Request, cancel: &Cancel, replies: &mut dyn Replies) -> Result<(), Failure> {
        let (mut request, mut names, mut written) = (request.clone(), None, None);
        if let Request::About { capture, query, .. } = &mut request {
            let copy = self.copy_of(capture.as_ref(), cancel)?;
            names = Some((copy.display().to_string(), std::mem::replace(capture, copy.into())));
            if let Query::Trim(trim) = query {
                let scratch = self.scratch();
                written = Some((scratch.clone(), std::mem::replace(&mut trim.output, scratch.into())));
            }
        }
        self.converse(&Errand::Ask(request), cancel, replies).map_err(|failure| match names {
            Some((copy, own)) => failure.kind.because(failure.message.replace(&copy, &own.to_string_lossy())),
            None => failure,
        })?;
        written.map_or(Ok(()), |(there, here)| self.bring(&there, here.as_ref()))
    }

    /// A link that had dropped while it was idle is made again.
    fn converse(&mut self, errand: &Errand, cancel: &Cancel, replies: &mut dyn Replies) -> Result<Value, Failure> {
        let mut has_replied = false;
        for _ in 0..2 {
            cancel.watch(Some(Pid::from_child(&self.link.connect()?.carrier.child)))?;
            let ending = self.relay(errand, &mut |reply, bytes: &[u8]| {
                has_replied = true;
                replies.send(reply, bytes)
            });
            cancel.watch(None).inspect_err(|_| self.link.connection = None)?;
            let cause = match ending {
                Ok(Ending::Answered(end)) => return end,
                Ok(Ending::Interrupted(failure)) => {
                    self.link.connection.take().into_iter().for_each(|mut gone| _ = gone.carrier.child.kill());
                    return Err(failure);
                }
                Err(cause) => cause,
            };
            if let Some(signal) = self.link.connection.take().and_then(|connection| connection.close()) {
                let machine = &self.link.machine;
                return Err(FailureKind::Crashed.because(format!("the agent on {machine} ended with signal {signal}")));
            } else if cause.kind() == io::ErrorKind::InvalidData {
                return Err(misunderstood(&self.link.machine, cause));
            } else if has_replied {
                break;
            }
        }
        Err(self.link.dropped())
    }

    fn relay(&mut self, errand: &Errand, replies: &mut dyn Replies) -> io::Result<Ending<Value>> {
        let connection = self.link.connection.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        connection.channel.send(errand, &[])?;
        loop {
            match connection.channel.receive()? {
                (Report::End(end), _) => return Ok(Ending::Answered(end)),
                (Report::Reply(reply), attachment) => {
                    if let Err(failure) = replies.send(reply, attachment) {
                        return Ok(Ending::Interrupted(failure));
                    }
                }
                (Report::Shader(work), code) => {
                    let done = compile(&mut self.compilers, &work, code);
                    let done = done.map_err(|cause| unsupported(format!("the shader compiler has crashed: {cause}")));
                    connection.channel.send(&done, &[])?;
                }
            }
        }
    }
}

/// The compilers are given untrusted code, so they too have a process of their own.
fn compile(compilers: &mut Option<Process>, work: &Value, code: &[u8]) -> io::Result<Value> {
    let mut process = compilers.take().map_or_else(|| Process::start(SHADER_COMMAND, &[]), Ok)?;
    let channel = process.channel()?;
    channel.send(work, code)?;
    let done = channel.receive()?.0;
    *compilers = Some(process);
    Ok(done)
}

/// As `rgp::create`, on another machine.
pub fn create_rgp_profile(
    capture: &Path,
    (frame, at): (u32, Option<EventId>),
    context: &ReplayContext,
    cancel: &Cancel,
    replies: &mut dyn Replies,
) -> Result<RgpProfile, Failure> {
    let mut remote = RemoteReplay::open(&context.on)?;
    let (copy, output) = (remote.copy_of(capture, cancel)?, remote.scratch());
    let errand = Errand::Rgp { capture: copy, frame, at, device: context.device.clone(), output: output.clone() };
    let made = serde_json::from_value(remote.converse(&errand, cancel, replies)?);
    let made: RgpProfile = made.map_err(|cause| misunderstood(&context.on, cause))?;
    let here = tempfile::NamedTempFile::new().map_err(unsupported)?;
    remote.bring(&output, here.path())?;
    profiles::attach(capture, here.path(), frame, made.events)
}
