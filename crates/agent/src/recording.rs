//! A run's folder, and the detached process that keeps its recording.

use crate::{Unpack, android, entries, lock, private_folder, read_json, replace_json};
use framelens_file::Outline;
use framelens_file::settings::{self, Settings};
use framelens_file::spool::Spool;
use framelens_host::remote::errand::{Entry, Job};
use framelens_host::{Keeper, Notice, Options, Progress, Recorded, Saved, folders};
use framelens_query::Failure;
use rustix::fs::FlockOperation::{self, NonBlockingLockExclusive, NonBlockingLockShared};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub const RECORD: &str = "record";
pub const AWAIT_APP: &str = "await-app";

const POLL: Duration = Duration::from_millis(10);
const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// For an app that never renders, when no host is there to say that it has ended.
const FIRST_RENDERER_PATIENCE: Duration = Duration::from_secs(3600);
const NEXT_RENDERER_PATIENCE: Duration = Duration::from_secs(1);

pub struct Folder(pub PathBuf);

macro_rules! files {
    ($($name:ident)*) => {
        $(pub fn $name(&self) -> PathBuf {
            self.0.join(stringify!($name))
        })*
    };
}

fn is_locked(path: &Path, probe: FlockOperation) -> bool {
    lock(path, probe).is_err_and(|cause| cause.kind() == io::ErrorKind::WouldBlock)
}

impl Folder {
    files!(job alive keeper journal progress output errors captures spools);

    pub fn read_job(&self) -> io::Result<Job> {
        read_json(&self.job())
    }

    pub fn is_alive(&self) -> bool {
        let is_written = |spool: &PathBuf| {
            spool.extension().is_none() && Spool::open(spool).is_ok_and(|spool| !spool.is_abandoned())
        };
        is_locked(&self.alive(), NonBlockingLockShared) || entries(&self.spools()).iter().any(is_written)
    }

    pub fn is_over(&self) -> bool {
        self.entries(0).is_ok_and(|(entries, _)| matches!(entries.last(), Some(Entry::Ended(_)))) || !self.is_alive()
    }

    pub fn is_followed(&self) -> bool {
        is_locked(&self.job(), NonBlockingLockExclusive)
    }

    pub fn is_being_fetched(&self) -> bool {
        self.is_followed() && self.read_job().is_ok_and(|job| job.fetches)
    }

    /// The journal's whole lines from an offset, and where they end.
    pub fn entries(&self, from: u64) -> io::Result<(Vec<Entry>, u64)> {
        let journal = std::fs::read(self.journal())?;
        let lines = journal.get(from as usize..).unwrap_or_default().split_inclusive(|&byte| byte == b'\n');
        let lines: Vec<_> = lines.filter(|line| line.ends_with(b"\n")).collect();
        let entries = lines.iter().filter_map(|line| serde_json::from_slice(line).ok());
        Ok((entries.collect(), from + lines.iter().map(|line| line.len() as u64).sum::<u64>()))
    }

    /// After a keeper's death, that is every file that can be read as a capture.
    pub fn finished_captures(&self) -> Vec<Saved> {
        let noted = self.entries(0).unwrap_or_default().0.into_iter().filter_map(|entry| match entry {
            Entry::Notice(Notice::Saved(saved)) => Some(saved.path),
            _ => None,
        });
        let mut paths: Vec<_> = noted.collect();
        if self.is_over() {
            let others: Vec<_> = entries(&self.captures()).into_iter().filter(|path| !paths.contains(path)).collect();
            paths.extend(others);
        }
        let describe =
            |path: PathBuf| Some(Saved::of(&framelens_host::open_capture(&path, Outline::read).ok()?.1, path));
        paths.into_iter().filter_map(describe).collect()
    }

    fn note(&self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(entry)? + "\n";
        File::options().append(true).open(self.journal())?.write_all(line.as_bytes())
    }

    fn notifier(&self) -> impl FnMut(Notice) {
        |notice| drop(self.note(&Entry::Notice(notice)))
    }

    fn reporter(&self) -> impl FnMut(Progress) {
        let mut reported = Instant::now();
        move |progress| {
            if reported.elapsed() > PROGRESS_PERIOD {
                (reported, _) = (Instant::now(), replace_json(&self.progress(), &progress));
            }
        }
    }

    fn own_options(&self, options: Options) -> Options {
        Options { output: self.captures().join(options.output.file_name().unwrap_or_default()), ..options }
    }

    /// For an app, which Android starts.
    pub fn settings(&self, options: Options) -> Result<Settings, Failure> {
        let spools = private_folder(self.spools()).map_err(crate::cannot("make a folder for the run"))?;
        self.own_options(options).settings(settings::Keeper::Watching(spools))
    }
}

pub fn record(run: &Path, unpack: Unpack) -> io::Result<()> {
    let run = Folder(run.into());
    let Job { options, program: framelens_host::Program { mut command, .. }, .. } = run.read_job()?;
    command.iter_mut().take(1).for_each(|program| *program = folders::expand_home(&*program).into());
    let recorded = run.own_options(options).record(&command, unpack, run.reporter(), &mut run.notifier());
    run.note(&Entry::Ended(recorded))
}

/// Keeps an app's recordings until its last renderer has ended.
pub fn await_app(run: &Path) -> io::Result<()> {
    let (run, is_told_to_end) = (Folder(run.into()), Arc::new(AtomicBool::new(false)));
    signal_hook::flag::register(signal_hook::consts::SIGTERM, Arc::clone(&is_told_to_end))?;
    let (settings, spools) = (run.settings(run.read_job()?.options).map_err(io::Error::other)?, run.spools());
    let (mut keeper, mut last_busy) = (Keeper::new(&settings, &spools), Instant::now());
    let (mut report, mut notify) = (run.reporter(), run.notifier());
    loop {
        keeper.tend(&mut notify);
        let patience = if keeper.has_rendered() { NEXT_RENDERER_PATIENCE } else { FIRST_RENDERER_PATIENCE };
        if keeper.is_being_written() {
            last_busy = Instant::now();
        } else if is_told_to_end.load(Ordering::Relaxed) || last_busy.elapsed() > patience {
            break;
        }
        report(Progress { frames: keeper.frames(), bytes: keeper.bytes(), awaiting_children: false });
        std::thread::sleep(POLL);
    }
    android::withdraw_settings(&settings);
    // Android does not say how an app ended.
    let recorded = Recorded { status: 0, was_attached: keeper.has_processes(), frames: keeper.frames() };
    keeper.finish(false, &|_| false, &mut notify);
    let _ = std::fs::remove_dir_all(spools);
    run.note(&Entry::Ended(Ok(recorded)))
}
