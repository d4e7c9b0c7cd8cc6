//! Records a program on another machine, and fetches its captures.
//!
//! The run is the agent's, and goes on without us. A capture leaves that machine only once it is safely here.

use super::errand::{Cursor, Entry, Errand, Job, News};
use super::transfer::download;
use super::{Link, adb, unsupported};
use crate::control::{Target, Trigger};
use crate::keeper::{HotKey, Names};
use crate::run::writable_output;
use crate::{Machine, Notice, Options, Program, Progress, Recorded, Saved};
use framelens_file::EXTENSION;
use framelens_query::{Failure, FailureKind};
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use signal_hook::iterator::Signals;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

const APP_GLANCE: Duration = Duration::from_secs(1);
/// How long an app may take to get a process.
const APP_PATIENCE: Duration = Duration::from_secs(20);

pub enum Happening {
    Notice(Notice),
    Progress(Progress),
    Fetching {
        done: u64,
        bytes: u64,
    },
    /// A capture that stays on the other machine.
    Left(Saved),
}

/// Names sort by time, and differ between processes.
pub(super) fn fresh_name() -> String {
    format!("{:016x}-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos(), std::process::id())
}

/// Gives nothing if somebody else has fetched it.
fn fetch(
    link: &mut Link,
    there: &Path,
    names: &mut Names,
    tell: &mut dyn FnMut(Happening),
) -> Result<Option<Saved>, Failure> {
    let mut report = |done, bytes| tell(Happening::Fetching { done, bytes });
    let Some((file, identity)) = download(link, there, names.folder(), &mut report)? else { return Ok(None) };
    let saved = names.publish(&file).map_err(|cause| {
        FailureKind::BadFile.because(format!("cannot save a capture in {}: {cause}", names.folder().display()))
    })?;
    link.ask::<()>(&Errand::Release { path: there.into(), copy: Some(identity) })?;
    Ok(Some(saved))
}

/// The app of a run, as adb's own user sees it.
struct App {
    device: Link,
    package: String,
    started: Instant,
    last_glance: Instant,
    has_run: bool,
}

impl App {
    fn stop(&mut self) -> Result<(), Failure> {
        self.device.ask(&Errand::StopApp { package: self.package.clone() })
    }

    fn has_ended(&mut self) -> Result<bool, Failure> {
        if self.last_glance.elapsed() < APP_GLANCE {
            return Ok(false);
        }
        let runs = self.device.ask(&Errand::AppRuns { package: self.package.clone() })?;
        (self.last_glance, self.has_run) = (Instant::now(), self.has_run || runs);
        Ok(!runs && (self.has_run || self.started.elapsed() > APP_PATIENCE))
    }
}

struct Run<'a> {
    link: Link,
    job: Job,
    app: Option<App>,
    names: Names<'a>,
    /// A phone has no keyboard, so its key is on this machine's.
    presses: Option<mpsc::Receiver<()>>,
    interruptions: u32,
}

fn watch_key(symbol: u32) -> Option<mpsc::Receiver<()>> {
    let (mut key, (pressed, presses)) = (HotKey::watch(symbol)?, mpsc::channel());
    std::thread::spawn(move || {
        while !key.was_pressed() || pressed.send(()).is_ok() {
            std::thread::sleep(crate::keeper::POLL);
        }
    });
    Some(presses)
}

impl Run<'_> {
    fn signal(&mut self, number: i32) -> Result<(), Failure> {
        self.link.ask(&Errand::Signal { run: self.job.run.clone(), number })
    }

    /// The first is passed on, the second kills the program, and at the third we leave.
    fn interrupt(&mut self, number: i32) -> Result<(), Failure> {
        self.interruptions += 1;
        if self.interruptions > 2 {
            return Err(unsupported("it was interrupted"));
        }
        self.app.as_mut().map_or(Ok(()), App::stop)?;
        self.signal(if self.interruptions == 1 { number } else { SIGKILL })
    }

    fn trigger(&mut self) -> Result<(), Failure> {
        let trigger = Trigger { after_seconds: 0.0, at_frame: None, count: None };
        for target in self.link.ask::<Vec<Target>>(&Errand::Targets)?.iter().filter(|target| target.rendering) {
            let _ = self.link.ask_once::<Target>(&Errand::Trigger { pid: target.pid, trigger });
        }
        Ok(())
    }

    /// The inner failure is the run's own.
    fn follow(
        &mut self,
        signals: &mut Signals,
        tell: &mut dyn FnMut(Happening),
    ) -> Result<Result<Recorded, Failure>, Failure> {
        let mut from = Cursor::default();
        loop {
            signals.pending().try_for_each(|number| self.interrupt(number))?;
            if self.app.as_mut().map_or(Ok(false), App::has_ended)? {
                self.signal(SIGTERM)?;
            }
            if self.presses.as_ref().is_some_and(|presses| presses.try_recv().is_ok()) {
                self.trigger()?;
            }
            let (news, printed): (News, _) =
                self.link.carry(&Errand::Follow { run: self.job.run.clone(), from }, &[])?;
            let output_bytes = news.next.output.saturating_sub(from.output).min(printed.len() as u64);
            let (output, errors) = printed.split_at(output_bytes as usize);
            let _ = std::io::stdout().write_all(output).and_then(|()| std::io::stdout().flush());
            let _ = std::io::stderr().write_all(errors);
            from = news.next;
            news.progress.into_iter().for_each(|progress| tell(Happening::Progress(progress)));
            for entry in news.entries {
                match entry {
                    Entry::Ended(end) => return Ok(end),
                    Entry::Notice(Notice::Saved(saved)) if !self.job.fetches => tell(Happening::Left(saved)),
                    Entry::Notice(Notice::Saved(saved)) => {
                        let fetched = fetch(&mut self.link, &saved.path, &mut self.names, tell)?;
                        tell(Happening::Notice(fetched.map_or_else(
                            || Notice::Message(format!("warning: {} has been fetched already", saved.path.display())),
                            Notice::Saved,
                        )));
                    }
                    Entry::Notice(notice) => tell(Happening::Notice(notice)),
                }
            }
        }
    }

    fn start(&mut self) -> Result<(), Failure> {
        self.link.ask::<()>(&Errand::Start(self.job.clone()))?;
        let (Some(app), Some((name, arguments))) = (&mut self.app, self.job.program.command.split_first()) else {
            return Ok(());
        };
        let (name, arguments) = (name.to_string_lossy().into(), arguments.into());
        app.started = Instant::now();
        let started = app.device.ask(&Errand::StartApp { app: name, arguments, api: self.job.options.api });
        started.inspect_err(|_| drop(self.signal(SIGTERM)))
    }
}

/// As `Options::record`. Unless it `fetches`, the captures wait for `fetch_waiting`.
pub fn record(
    machine: &Machine,
    (mut options, program): (Options, Program),
    fetches: bool,
    tell: &mut dyn FnMut(Happening),
) -> Result<Recorded, Failure> {
    let output = if fetches { writable_output(&options.output)? } else { options.output.clone() };
    options.output = output.to_string_lossy().into_owned().into();
    let (mut app, mut presses) = (None, None);
    if machine.is_android() {
        let name = program.command.first().map(|name| name.to_string_lossy()).unwrap_or_default();
        let (package, mut device, now) = (adb::package_of(&name)?.into(), Link::open(machine)?, Instant::now());
        device.check(&program)?;
        app.insert(App { device, package, started: now, last_glance: now, has_run: false }).stop()?;
        presses = options.hot_key.take().and_then(watch_key);
    }
    let link = Link::open_as(machine, app.as_ref().map(|app| app.package.as_str()))?;
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP]).map_err(unsupported)?;
    let job = Job { run: fresh_name(), options, program, fetches };
    let mut run = Run { link, job, app, names: Names::new(&output, true), presses, interruptions: 0 };
    run.start()?;
    let recorded = run.follow(&mut signals, tell).unwrap_or_else(|Failure { kind, message }| {
        Err(kind.because(format!("{message}; `framelens fetch --on {machine}` gets the captures that are still there")))
    });
    let has_failed = recorded.as_ref().is_ok_and(|recorded| recorded.status != 0) || recorded.is_err();
    run.names.finish(has_failed, &mut |notice| tell(Happening::Notice(notice)));
    if recorded.is_ok() {
        run.app.map_or(Ok(()), |mut app| app.device.ask(&Errand::RestoreSettings))?;
    }
    let _ = run.link.connection.is_some().then(|| run.link.ask_once::<()>(&Errand::Tidy { run: Some(run.job.run) }));
    recorded
}

/// The captures that wait on a machine, with their paths there.
pub fn list_waiting(machine: &Machine) -> Result<Vec<Saved>, Failure> {
    let lists = Link::open_all(machine)?.into_iter().map(|mut link| link.ask(&Errand::Waiting));
    Ok(lists.collect::<Result<Vec<Vec<Saved>>, _>>()?.concat())
}

/// Moves the captures that wait on a machine into a folder, where they replace nothing.
pub fn fetch_waiting(machine: &Machine, folder: &Path, tell: &mut dyn FnMut(Happening)) -> Result<(), Failure> {
    for mut link in Link::open_all(machine)? {
        for waiting in link.ask::<Vec<Saved>>(&Errand::Waiting)? {
            // The other machine chooses no more than a visible name that ends as captures do.
            let stem = waiting.path.file_stem().unwrap_or_default().to_string_lossy();
            let output = writable_output(&folder.join(format!("{}.{EXTENSION}", stem.trim_start_matches('.'))))?;
            let fetched = fetch(&mut link, &waiting.path, &mut Names::new(&output, false), tell)?;
            fetched.into_iter().for_each(|saved| tell(Happening::Notice(Notice::Saved(saved))));
        }
        link.ask::<()>(&Errand::Tidy { run: None })?;
    }
    Ok(())
}
