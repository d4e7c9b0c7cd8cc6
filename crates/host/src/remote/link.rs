//! Errands to an agent, over a connection that is made again when it drops.

use super::connection::Connection;
use super::errand::{Errand, Report};
use super::unsupported;
use crate::{Machine, Program};
use framelens_query::{Failure, FailureKind};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_secs(1);

pub struct Link {
    pub machine: Machine,
    package: Option<String>,
    pub(super) home: PathBuf,
    pub(super) connection: Option<Connection>,
}

fn exchange(
    connection: &mut Connection,
    errand: &Errand,
    bytes: &[u8],
) -> io::Result<Result<(Value, Vec<u8>), Failure>> {
    connection.channel.send(errand, bytes)?;
    loop {
        if let (Report::End(end), attachment) = connection.channel.receive()? {
            return Ok(end.map(|answer| (answer, attachment.into())));
        }
    }
}

/// Agents of one version may still come from different sources.
pub(super) fn misunderstood(machine: &Machine, cause: impl std::fmt::Display) -> Failure {
    unsupported(format!("the agent on {machine} is of another version than this framelens: {cause}"))
}

impl Link {
    pub fn open(machine: &Machine) -> Result<Self, Failure> {
        Link::open_as(machine, None)
    }

    /// On Android, an app's recordings and captures can be reached only as that app.
    pub(super) fn open_as(machine: &Machine, package: Option<&str>) -> Result<Self, Failure> {
        let connection = Connection::open(machine, package)?;
        let (package, home) = (package.map(Into::into), connection.home.clone());
        Ok(Link { machine: machine.clone(), package, home, connection: Some(connection) })
    }

    /// One for each place where the machine may have runs.
    pub(super) fn open_all(machine: &Machine) -> Result<Vec<Self>, Failure> {
        let mut link = Link::open(machine)?;
        if !machine.is_android() {
            return Ok(vec![link]);
        }
        let packages: Vec<String> = link.ask(&Errand::Packages { recorded: true })?;
        packages.iter().map(|package| Link::open_as(machine, Some(package))).collect()
    }

    pub(super) fn connect(&mut self) -> Result<&mut Connection, Failure> {
        let connection = self.connection.take();
        let connection = connection.map_or_else(|| Connection::open(&self.machine, self.package.as_deref()), Ok)?;
        Ok(self.connection.insert(connection))
    }

    pub(super) fn dropped(&self) -> Failure {
        unsupported(format!("the link to {} has dropped", self.machine))
    }

    pub fn ask<T: DeserializeOwned>(&mut self, errand: &Errand) -> Result<T, Failure> {
        self.carry(errand, &[]).map(|(answer, _)| answer)
    }

    /// Fails if a program, or on Android an app, is not there to be recorded.
    pub fn check(&mut self, program: &Program) -> Result<(), Failure> {
        if !self.machine.is_android() {
            return self.ask(&Errand::Check(program.clone()));
        } else if program.folder.is_some() || !program.environment.is_empty() {
            return Err(FailureKind::BadRequest.because("Android gives an app no working folder and no variables"));
        }
        let app = program.command.first().map(|app| app.to_string_lossy().into()).unwrap_or_default();
        self.ask(&Errand::CheckApp { app })
    }

    pub fn packages(&mut self) -> Result<Vec<String>, Failure> {
        if !self.machine.is_android() {
            return Err(FailureKind::BadRequest.because(format!("{} is not an Android device", self.machine)));
        }
        self.ask(&Errand::Packages { recorded: false })
    }

    /// For an errand that must not be done twice.
    pub(super) fn ask_once<T: DeserializeOwned>(&mut self, errand: &Errand) -> Result<T, Failure> {
        self.attempt(errand, &[])?.map(|(answer, _)| answer)
    }

    /// The outer failure is the link's.
    fn attempt<T: DeserializeOwned>(
        &mut self,
        errand: &Errand,
        bytes: &[u8],
    ) -> Result<Result<(T, Vec<u8>), Failure>, Failure> {
        let end = match exchange(self.connect()?, errand, bytes) {
            Ok(end) => end,
            Err(cause) => {
                self.connection = None;
                if cause.kind() != io::ErrorKind::InvalidData {
                    return Err(self.dropped());
                }
                Err(misunderstood(&self.machine, cause))
            }
        };
        Ok(end.and_then(|(answer, bytes)| {
            Ok((serde_json::from_value(answer).map_err(|cause| misunderstood(&self.machine, cause))?, bytes))
        }))
    }

    /// Sends an errand with its attachment until it is answered, or the machine has been gone for long.
    pub(super) fn carry<T: DeserializeOwned>(
        &mut self,
        errand: &Errand,
        bytes: &[u8],
    ) -> Result<(T, Vec<u8>), Failure> {
        let mut lost = None;
        loop {
            match (self.attempt(errand, bytes), lost) {
                (Ok(end), _) => return end,
                (Err(_), None) => lost = Some(Instant::now()),
                (Err(_), Some(lost)) if lost.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
                (Err(last), _) => return Err(unsupported(format!("the link dropped and did not come back: {last}"))),
            }
        }
    }
}
