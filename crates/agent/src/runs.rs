//! Runs as a link sees them. Each is a folder that a detached process writes, and that any agent can read.

use crate::recording::{AWAIT_APP, Folder, RECORD};
use crate::{android, cannot, entries, lock, private_folder, read_json, replace_json};
use framelens_host::control::Target;
use framelens_host::remote::errand::{AGENT_COMMAND, Cursor, Entry, Job, Kept, News};
use framelens_host::remote::transfer::piece;
use framelens_host::{Saved, folders};
use framelens_query::{Failure, FailureKind};
use rustix::fs::FlockOperation::{LockExclusive, LockShared};
use rustix::process::{Pid, Signal, kill_process};
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const GLANCE: Duration = Duration::from_millis(40);

pub struct Runs {
    folder: PathBuf,
    pub is_in_app: bool,
    /// A lock that says that this link's host is following a run.
    following: Option<File>,
}

/// rustix's getpgid is unsound for the kernel's threads, whose group is zero.
fn group_of(pid: Pid) -> Option<Pid> {
    let status = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
    Pid::from_raw(status.rsplit_once(')')?.1.split_whitespace().nth(2)?.parse().ok().filter(|&group| group > 0)?)
}

impl Runs {
    pub fn open(home: &Path, is_in_app: bool) -> io::Result<Self> {
        Ok(Runs { folder: private_folder(home.join("runs"))?, is_in_app, following: None })
    }

    fn named(&self, name: &str) -> Folder {
        Folder(self.folder.join(name))
    }

    fn all(&self) -> impl Iterator<Item = Folder> {
        entries(&self.folder).into_iter().map(Folder)
    }

    pub fn start(&mut self, job: Job) -> Result<(), Failure> {
        let run = self.named(&job.run);
        if run.keeper().exists() {
            return Ok(());
        } else if !self.is_in_app {
            job.program.check()?;
        }
        let prepare = || {
            private_folder(run.captures())?;
            File::create(run.journal())?;
            replace_json(&run.job(), &job)?;
            lock(&run.job(), LockShared)
        };
        self.following = Some(prepare().map_err(cannot("make a folder for the run"))?);
        let mut command = Command::new(std::env::current_exe().map_err(cannot("find itself"))?);
        if self.is_in_app {
            android::install_layer(&run.settings(job.options.clone())?).map_err(cannot("install the layer"))?;
            command.args([AGENT_COMMAND, AWAIT_APP]);
        } else {
            command
                .args([AGENT_COMMAND, RECORD])
                .current_dir(job.program.working_folder())
                .envs(&job.program.environment);
        }
        // SAFETY: setsid is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        let mut spawn = || {
            // The run's processes hold this empty file as their input, and with it the lock.
            File::create(run.alive())?;
            command.arg(&run.0).stdin(lock(&run.alive(), LockExclusive)?);
            let mut keeper = command.stdout(File::create(run.output())?).stderr(File::create(run.errors())?).spawn()?;
            replace_json(&run.keeper(), &keeper.id())?;
            std::thread::spawn(move || keeper.wait());
            io::Result::Ok(())
        };
        spawn().map_err(cannot("start the run"))
    }

    /// Waits a moment if nothing has happened.
    pub fn follow(&mut self, name: &str, from: Cursor) -> io::Result<(News, Vec<u8>)> {
        let run = self.named(name);
        if self.following.is_none() {
            self.following = Some(lock(&run.job(), LockShared)?);
        }
        // In this order, whatever came before the end is read with it.
        let is_alive = run.is_alive();
        let (mut entries, mut journal) = run.entries(from.journal)?;
        let output = piece(&File::open(run.output())?, from.output, u64::MAX)?;
        let errors = piece(&File::open(run.errors())?, from.errors, u64::MAX)?;
        let has_printed = !output.is_empty() || !errors.is_empty();
        if has_printed && matches!(entries.last(), Some(Entry::Ended(_))) {
            (entries, journal) = (Vec::new(), from.journal);
        } else if entries.is_empty() && !has_printed {
            if !is_alive {
                let advice = "the run's keeper was killed; `framelens fetch` gets what it had recorded";
                entries.push(Entry::Ended(Err(FailureKind::Unsupported.because(advice))));
            }
            std::thread::sleep(GLANCE);
        }
        let next =
            Cursor { journal, output: from.output + output.len() as u64, errors: from.errors + errors.len() as u64 };
        Ok((News { entries, progress: read_json(&run.progress()).ok(), next }, [output, errors].concat()))
    }

    /// As a terminal does, it reaches the whole group. The keeper is left to save the captures, unless it is alone.
    pub fn signal(&self, name: &str, number: i32) -> io::Result<()> {
        let run = self.named(name);
        let keeper = Pid::from_raw(read_json(&run.keeper())?).filter(|_| run.is_alive());
        let (Some(keeper), Some(signal)) = (keeper, Signal::from_named_raw(number)) else { return Ok(()) };
        let processes = entries("/proc".as_ref());
        let pids = processes.iter().filter_map(|path| Pid::from_raw(path.file_name()?.to_str()?.parse().ok()?));
        // The keeper's own replay processes are this same file.
        let is_ours = |pid: Pid| {
            let program = |pid: Pid| fs::read_link(format!("/proc/{}/exe", pid.as_raw_pid())).ok();
            program(pid) == program(keeper)
        };
        let programs: Vec<_> = pids.filter(|&pid| group_of(pid) == Some(keeper) && !is_ours(pid)).collect();
        if programs.is_empty() {
            let _ = kill_process(keeper, Signal::TERM);
        }
        programs.into_iter().for_each(|program| _ = kill_process(program, signal));
        Ok(())
    }

    pub fn waiting(&self) -> Vec<Saved> {
        self.all().filter(|run| !run.is_being_fetched()).flat_map(|run| run.finished_captures()).collect()
    }

    pub fn tidy(&mut self, name: Option<&str>) -> io::Result<()> {
        self.following = None;
        let runs = self.all().filter(|run| name.is_none_or(|name| run.0.ends_with(name)) && !run.is_followed());
        // A capture that this version cannot read is not ours to delete.
        let is_empty = |file: &PathBuf| file.metadata().is_ok_and(|about| about.len() == 0);
        let mut spent = runs.filter(|run| run.is_over() && entries(&run.captures()).iter().all(is_empty));
        spent.try_for_each(|run| fs::remove_dir_all(run.0))
    }

    pub fn of_target(&self, target: &Target) -> Option<Folder> {
        self.all().find(|run| Path::new(&target.output).starts_with(&run.0))
    }

    /// Its output is where its captures will be fetched to.
    pub fn as_the_host_sees(&self, target: Target) -> Target {
        let job = self.of_target(&target).and_then(|run| run.read_job().ok()).filter(|job| job.fetches);
        Target { output: job.map_or(target.output, |job| folders::text(&job.options.output)), ..target }
    }

    pub fn await_fetch(run: Option<Folder>, saved: Saved) -> Kept {
        let job = run.as_ref().and_then(|run| run.read_job().ok());
        // Once it has been fetched, the run's folder may go at any moment.
        while saved.path.exists() && run.as_ref().is_some_and(Folder::is_being_fetched) {
            std::thread::sleep(GLANCE);
        }
        match (job.filter(|job| job.fetches && !saved.path.exists()), saved.path.file_name()) {
            (Some(job), Some(name)) => {
                Kept { saved: Saved { path: job.options.output.with_file_name(name), ..saved }, fetched: true }
            }
            _ => Kept { saved, fetched: false },
        }
    }
}
