//! Lists and triggers the programs that run under framelens on any machine.

use super::errand::{Errand, Kept};
use super::{Link, adb, unsupported};
use crate::Machine;
use crate::control::{self, Accepted, Target, Trigger};
use framelens_query::{Failure, FailureKind};

pub struct Control {
    machine: Machine,
    /// None for this machine.
    links: Vec<Link>,
}

enum Answering {
    Keeper(Accepted),
    Agent(Link),
}

/// A trigger that its target has accepted.
pub struct Triggered {
    pub target: Target,
    answering: Answering,
}

impl Control {
    pub fn of(machine: &Machine) -> Result<Self, Failure> {
        let links = if machine.is_local() { Vec::new() } else { Link::open_all(machine)? };
        Ok(Control { machine: machine.clone(), links })
    }

    /// On Android it sees only that app, which need not have been recorded yet.
    pub fn of_program(machine: &Machine, program: &str) -> Result<Self, Failure> {
        if !machine.is_android() {
            return Control::of(machine);
        }
        Ok(Control { machine: machine.clone(), links: vec![Link::open_as(machine, Some(adb::package_of(program)?))?] })
    }

    pub fn targets(&mut self) -> Result<Vec<Target>, Failure> {
        if self.machine.is_local() {
            return control::targets().map_err(|cause| unsupported(format!("cannot list the targets: {cause}")));
        }
        let lists = self.links.iter_mut().map(|link| link.ask(&Errand::Targets));
        Ok(lists.collect::<Result<Vec<Vec<Target>>, _>>()?.concat())
    }

    pub fn trigger(self, pid: u32, trigger: Trigger) -> Result<Triggered, Failure> {
        if self.machine.is_local() {
            let accepted = control::trigger(pid, trigger)?;
            return Ok(Triggered { target: accepted.target.clone(), answering: Answering::Keeper(accepted) });
        }
        for mut link in self.links {
            if link.ask::<Vec<Target>>(&Errand::Targets)?.iter().any(|target| target.pid == pid) {
                let target = link.ask_once(&Errand::Trigger { pid, trigger })?;
                return Ok(Triggered { target, answering: Answering::Agent(link) });
            }
        }
        let machine = self.machine;
        Err(FailureKind::BadRequest.because(format!("process {pid} is not running under framelens on {machine}")))
    }
}

impl Triggered {
    pub fn wait(self) -> Result<Kept, Failure> {
        match self.answering {
            Answering::Keeper(accepted) => accepted.wait().map(|saved| Kept { saved, fetched: true }),
            Answering::Agent(mut link) => link.ask_once(&Errand::AwaitTrigger),
        }
    }
}
