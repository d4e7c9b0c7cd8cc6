//! The control sockets of the programs that run under framelens: one line of JSON each way.
//!
//! They lie in a folder that only their user may enter, and each side also checks who the other is.

use crate::Saved;
use framelens_query::{Failure, FailureKind};
use rustix::process::geteuid;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;

const MAX_LINE_BYTES: u64 = 1 << 20;
/// A keeper that is writing a large capture answers late.
const ANSWER_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    WholeRun,
    OnRequest,
    FlightRecorder,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
pub struct Target {
    pub pid: u32,
    pub command: Vec<String>,
    pub mode: Mode,
    /// How many frames have ended.
    pub frames: u32,
    pub rendering: bool,
    pub capturing: bool,
    pub output: String,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug)]
pub struct Trigger {
    pub after_seconds: f64,
    pub at_frame: Option<u32>,
    /// By default one frame, or all that a flight recorder keeps.
    pub count: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Ask {
    Status,
    Trigger(Trigger),
}

/// A trigger that is accepted gets the target, and later what was saved.
#[derive(Serialize, Deserialize)]
pub(crate) enum Answer {
    Target(Target),
    Saved(Saved),
    Refused(String),
}

/// The same for a program and for the user's shell, whatever their environments. Only tests set the variable.
pub(crate) fn folder() -> io::Result<PathBuf> {
    let user = geteuid().as_raw();
    let folder = std::env::var_os("FRAMELENS_CONTROL_FOLDER")
        .map_or_else(|| format!("/tmp/framelens-{user}").into(), PathBuf::from);
    let _ = DirBuilder::new().mode(0o700).create(&folder);
    let found = fs::symlink_metadata(&folder)?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("{} is not a folder of this user's alone", folder.display())));
    }
    Ok(folder)
}

/// A process has a socket for each API that it uses, in the order in which it began to.
fn sockets(pid: u32) -> io::Result<[PathBuf; 2]> {
    folder().map(|folder| [format!("{pid}.socket"), format!("{pid}.2.socket")].map(|name| folder.join(name)))
}

fn is_own(stream: &UnixStream) -> bool {
    rustix::net::sockopt::socket_peercred(stream).is_ok_and(|peer| peer.uid == geteuid())
}

/// The other side may have left, which is its right.
pub(crate) fn send(mut stream: &UnixStream, message: &impl Serialize) {
    let _ = serde_json::to_string(message).map(|line| stream.write_all((line + "\n").as_bytes()));
}

fn receive<T: DeserializeOwned>(input: &mut impl BufRead) -> Option<T> {
    let mut line = String::new();
    input.take(MAX_LINE_BYTES).read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}

pub(crate) struct Listener {
    socket: UnixListener,
    path: PathBuf,
}

impl Listener {
    pub fn bind(pid: u32) -> io::Result<Self> {
        let [first, second] = sockets(pid)?;
        let path = if UnixStream::connect(&first).is_ok() { second } else { first };
        let _ = fs::remove_file(&path);
        let socket = UnixListener::bind(&path)?;
        fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
        socket.set_nonblocking(true).map(|()| Listener { socket, path })
    }

    pub fn accept(&self) -> Option<(Ask, UnixStream)> {
        let (stream, _) = self.socket.accept().ok().filter(|(stream, _)| is_own(stream))?;
        stream.set_read_timeout(Some(Duration::from_secs(1))).ok()?;
        Some((receive(&mut BufReader::new(&stream))?, stream))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// A trigger that its target has accepted.
pub struct Accepted {
    pub target: Target,
    answers: BufReader<UnixStream>,
}

impl Accepted {
    pub fn wait(mut self) -> Result<Saved, Failure> {
        let _ = self.answers.get_ref().set_read_timeout(None);
        match receive(&mut self.answers) {
            Some(Answer::Saved(saved)) => Ok(saved),
            _ => Err(FailureKind::Unsupported.because("the program ended before those frames were captured")),
        }
    }
}

/// Asks about the API with which the process has drawn the most frames.
fn ask(pid: u32, ask: &Ask) -> Result<Accepted, Failure> {
    let mut sockets: Vec<_> = sockets(pid).into_iter().flatten().filter(|path| path.exists()).collect();
    sockets.sort_by_cached_key(|path| {
        ask_at(Some(path), pid, &Ask::Status).ok().map(|Accepted { target, .. }| (target.frames, target.rendering))
    });
    ask_at(sockets.last(), pid, ask)
}

fn ask_at(socket: Option<&PathBuf>, pid: u32, ask: &Ask) -> Result<Accepted, Failure> {
    let absent = || FailureKind::BadRequest.because(format!("process {pid} is not running under framelens"));
    let stream = socket.and_then(|path| UnixStream::connect(path).ok()).filter(is_own).ok_or_else(absent)?;
    let _ = stream.set_read_timeout(Some(ANSWER_PATIENCE));
    send(&stream, ask);
    let mut answers = BufReader::new(stream);
    match receive(&mut answers) {
        Some(Answer::Target(target)) => Ok(Accepted { target, answers }),
        Some(Answer::Refused(why)) => {
            Err(FailureKind::BadRequest.because(format!("process {pid} cannot be triggered: {why}")))
        }
        _ => Err(absent()),
    }
}

/// The processes that have a socket, in order. Some may have been killed since.
pub fn pids() -> io::Result<BTreeSet<u32>> {
    Ok(fs::read_dir(folder()?)?
        .flatten()
        .filter_map(|entry| entry.path().file_prefix()?.to_str()?.parse().ok())
        .collect())
}

pub fn status(pid: u32) -> Result<Target, Failure> {
    ask(pid, &Ask::Status).map(|answer| answer.target)
}

pub fn targets() -> io::Result<Vec<Target>> {
    Ok(pids()?.into_iter().filter_map(|pid| status(pid).ok()).collect())
}

pub fn trigger(pid: u32, trigger: Trigger) -> Result<Accepted, Failure> {
    ask(pid, &Ask::Trigger(trigger))
}
