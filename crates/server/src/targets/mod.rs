//! The programs that were launched here, and those that run under framelens elsewhere.

mod launch;
mod watched;

use crate::api::{Launch, Target, TargetStatus};
use crate::folders::text;
use crate::http::Refusal;
use crate::library::Library;
use crate::{cannot, wrong};
use framelens_host::control;
use framelens_query::Failure;
use launch::Launched;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};
use watched::{Watched, blank};

/// How long a program gets to end when asked, and then its keeper to save what it recorded.
const ENDING_PATIENCE: [Duration; 3] = [Duration::from_secs(5), Duration::from_secs(120), Duration::from_secs(5)];
const GLANCE: Duration = Duration::from_millis(20);

pub struct Targets {
    library: Arc<Library>,
    watched: Mutex<Vec<Arc<Watched>>>,
    launches: AtomicU32,
}

/// A program that was started elsewhere has its process's id.
fn foreign(live: &control::Target) -> Target {
    Target {
        pid: Some(live.pid),
        status: TargetStatus::Running,
        frames: live.frames,
        capturing: live.capturing,
        ..blank(live.pid.to_string(), live.command.clone(), live.mode)
    }
}

impl Targets {
    pub fn new(library: Arc<Library>) -> Self {
        Targets { library, watched: Mutex::default(), launches: AtomicU32::new(1) }
    }

    pub fn launch(&self, launch: Launch) -> Result<Target, Failure> {
        let launched = Launched::start(&launch, &self.library.captures_folder)?;
        let id = format!("run-{}", self.launches.fetch_add(1, Ordering::Relaxed));
        let command = [vec![launch.program], launch.arguments].concat();
        let target = Target { launched: true, on: launch.on, ..blank(id, command, launch.mode) };
        let watched = Watched::start(target, launched.capture.clone(), Some(launched), Arc::clone(&self.library));
        self.watched.lock().push(Arc::clone(&watched));
        Ok(watched.describe())
    }

    pub fn list(&self) -> Result<Vec<Target>, Failure> {
        let watched = self.watched.lock().clone();
        let running = || watched.iter().filter(|one| !one.has_ended());
        let pids = control::pids().map_err(cannot("list the running programs"))?;
        let others = pids.into_iter().filter(|&pid| running().all(|one| !one.on.is_local() || one.pid() != Some(pid)));
        let others = others.filter_map(|pid| control::status(pid).ok());
        let others = others.filter(|live| !running().any(|one| one.is_launched() && text(&one.output) == live.output));
        let described = watched.iter().map(|one| Target { output: String::new(), ..one.describe() });
        Ok(described.chain(others.map(|live| foreign(&live))).collect())
    }

    /// Attaches to a program that is not watched yet.
    pub fn find(&self, id: &str) -> Result<Arc<Watched>, Refusal> {
        let among = |watched: &[Arc<Watched>]| watched.iter().find(|one| one.id == id).cloned();
        if let Some(known) = among(&self.watched.lock()) {
            return Ok(known);
        }
        let live = id.parse().ok().and_then(|pid| control::status(pid).ok()).filter(|live| live.pid.to_string() == id);
        let live = live.ok_or_else(|| Refusal::not_found(format!("there is no target {id}")))?;
        let mut watched = self.watched.lock();
        Ok(among(&watched).unwrap_or_else(|| {
            let attached = Watched::start(foreign(&live), live.output.into(), None, Arc::clone(&self.library));
            watched.push(Arc::clone(&attached));
            attached
        }))
    }

    pub fn forget(&self, id: &str) -> Result<(), Refusal> {
        let target = self.find(id)?;
        if target.is_launched() && !target.has_ended() {
            return Err(wrong("the program is still running: stop it first").into());
        }
        self.watched.lock().retain(|one| one.id != id);
        Ok(())
    }

    /// Ends the programs that were launched here, with more force each time that patience runs out.
    pub fn close(&self, mut is_impatient: impl FnMut() -> bool) {
        let watched = self.watched.lock().clone();
        let running = || watched.iter().filter(|one| one.is_launched() && !one.has_ended());
        for patience in ENDING_PATIENCE {
            running().for_each(|one| drop(one.stop()));
            let began = Instant::now();
            while running().next().is_some() && began.elapsed() < patience && !is_impatient() {
                std::thread::sleep(GLANCE);
            }
        }
    }
}
