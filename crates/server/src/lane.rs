//! One replay process, and the queue of requests for it.
//!
//! A request whose client has left is dropped from the queue. If it is already running it may finish, because killing
//! the process would lose the frame that it has open. It is killed only when it keeps the lane for seconds, and not
//! even then if it is opening a frame that a waiting request also needs.

use crate::api::Message;
use crate::http::Client;
use crate::machines::Contexts;
use crate::wrong;
use framelens_host::{Cancel, Replayer};
use framelens_query::{Edit, Failure, Query, Reply};
use parking_lot::{Condvar, Mutex};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const ABANDONED_PATIENCE: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(50);

struct Job {
    capture: PathBuf,
    frame: Option<u32>,
    cancel: Cancel,
}

#[derive(Default)]
struct Queue {
    /// By ticket. The first has the process.
    jobs: BTreeMap<u64, Job>,
    tickets: u64,
    open_frame: Option<u32>,
    is_closed: bool,
}

pub struct Lane {
    queue: Mutex<Queue>,
    moved: Condvar,
    contexts: Arc<Contexts>,
    replayer: Mutex<Replayer>,
}

/// A place in the queue, for as long as it is held.
struct Ticket<'a>(&'a Lane, u64);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.queue.lock().jobs.remove(&self.1);
        self.0.moved.notify_all();
    }
}

/// Tells the client that its work has started, and then of progress and warnings. Other replies go to `take`.
pub fn reporting(
    client: &Client,
    mut take: impl FnMut(Reply, &[u8]) -> Result<(), Failure>,
) -> impl FnMut(Reply, &[u8]) -> Result<(), Failure> {
    client.tell(&Message::Started {});
    let (mut warnings, mut last_told) = (HashSet::new(), [None::<Instant>; 2]);
    move |reply, attachment: &[u8]| {
        let (message, told) = match reply {
            Reply::FrameDone(frame) => (Message::Progress { frame }, &mut last_told[0]),
            Reply::Progress(share) => (Message::Share(share), &mut last_told[1]),
            Reply::Warning(warning) if warnings.insert(warning.clone()) => (Message::Warning(warning), &mut None),
            other => return take(other, attachment),
        };
        if told.is_none_or(|told| told.elapsed() > GLANCE) {
            client.tell(&message);
            *told = Some(Instant::now());
        }
        Ok(())
    }
}

impl Lane {
    pub fn on(contexts: &Arc<Contexts>) -> Self {
        Lane {
            queue: Mutex::default(),
            moved: Condvar::new(),
            contexts: Arc::clone(contexts),
            replayer: Mutex::default(),
        }
    }

    /// Tells the client of progress and warnings, and gives the other replies to `take`.
    pub fn ask(
        &self,
        capture: &Path,
        (query, edits): (Query, Vec<Edit>),
        client: &Client,
        take: impl FnMut(Reply, &[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let frame = if let Query::View(view) = &query { Some(view.frame()) } else { None };
        self.in_turn(capture, frame, client, |cancel| self.converse(capture, (query, edits), cancel, client, take))
    }

    /// `frame` is the one that the work leaves open.
    pub fn in_turn<T>(
        &self,
        capture: &Path,
        frame: Option<u32>,
        client: &Client,
        work: impl FnOnce(&Cancel) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let cancel = Cancel::default();
        let _turn = self.wait_for_turn(Job { capture: capture.into(), frame, cancel: cancel.clone() }, client)?;
        let end = std::thread::scope(|scope| {
            let (_working, working) = mpsc::channel::<()>();
            scope.spawn(|| self.stop_if_abandoned(frame, client, &cancel, working));
            work(&cancel)
        });
        self.queue.lock().open_frame = frame.filter(|_| end.is_ok());
        end
    }

    /// As `ask`, for a caller whose turn it is.
    pub fn converse(
        &self,
        capture: &Path,
        (query, edits): (Query, Vec<Edit>),
        cancel: &Cancel,
        client: &Client,
        take: impl FnMut(Reply, &[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (mut replayer, is_view) = (self.replayer.lock(), matches!(query, Query::View(_)));
        replayer.move_to(self.contexts.of(capture));
        replayer.obey(cancel.clone());
        replayer.edits = edits;
        let end = replayer.ask(capture, query, &mut reporting(client, take));
        // Only a view leaves anything that is worth a process and its GPU memory.
        if !is_view {
            replayer.restart();
        }
        end
    }

    fn wait_for_turn(&self, job: Job, client: &Client) -> Result<Ticket<'_>, Failure> {
        let cancel = job.cancel.clone();
        let ticket = {
            let mut queue = self.queue.lock();
            queue.tickets += 1;
            let number = queue.tickets;
            queue.jobs.insert(number, job);
            Ticket(self, number)
        };
        let mut queue = self.queue.lock();
        loop {
            cancel.check()?;
            if client.has_left() || queue.is_closed {
                return Err(wrong("it was abandoned"));
            } else if queue.jobs.keys().next() == Some(&ticket.1) {
                return Ok(ticket);
            }
            self.moved.wait_for(&mut queue, GLANCE);
        }
    }

    /// Returns when `work` hangs up.
    fn stop_if_abandoned(&self, frame: Option<u32>, client: &Client, cancel: &Cancel, work: mpsc::Receiver<()>) {
        let mut last_wanted = Instant::now();
        while work.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
            let queue = self.queue.lock();
            let is_opening = frame.is_some() && frame != queue.open_frame;
            if !client.has_left() || is_opening && queue.jobs.values().skip(1).any(|job| job.frame == frame) {
                last_wanted = Instant::now();
            } else if last_wanted.elapsed() > ABANDONED_PATIENCE {
                cancel.cancel();
            }
        }
    }

    pub fn cancel(&self, capture: &Path) {
        self.queue.lock().jobs.values().filter(|job| job.capture == capture).for_each(|job| job.cancel.cancel());
        self.moved.notify_all();
    }

    /// Returns when the process has ended.
    pub fn close(&self) {
        let mut queue = self.queue.lock();
        queue.is_closed = true;
        queue.jobs.values().for_each(|job| job.cancel.cancel());
        drop(queue);
        self.replayer.lock().restart();
    }
}
