//! The ordered stream of one process's records.

use crate::saver::{self, Order, Shared};
use crate::{process_generation, spawn, warn};
use framelens_file::settings::{self, KEEP_COMMAND, Keeper, Settings};
use framelens_file::spool::{CAPACITY, Spool, Status};
use framelens_file::{Fact, Head, Process, fragments};
use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::*;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

const PAUSE: Duration = Duration::from_micros(200);
/// How long the second half of the spool takes to fill, at the least.
const BRAKING_TIME: Duration = Duration::from_millis(250);

pub struct Stream {
    shared: Arc<Shared>,
    saver: Option<JoinHandle<()>>,
    is_open: bool,
    /// Every segment starts with all the facts so far.
    facts: Vec<Vec<u8>>,
    reported: HashSet<String>,
    scratch: Vec<u8>,
    /// Braking that is too short to sleep for yet.
    owed: Duration,
    started: Instant,
    frames: u32,
    generation: u32,
}

impl Stream {
    pub fn start(settings: &Settings, api: &str, tracking: &str) -> io::Result<Self> {
        let (opened, receiver) = mpsc::channel();
        let own_settings = settings.clone();
        // Even opening happens on our thread, where a file size limit gives an error rather than a fatal signal.
        let saver = spawn("framelens-save", move || match open(&own_settings) {
            Ok(shared) => {
                let _ = opened.send(Ok(Arc::clone(&shared)));
                if let Err(cause) = saver::run(&shared, &own_settings) {
                    shared.spool.status().stopped.store(1, Release);
                    warn(&format!("recording stopped, and the program runs on: cannot write the capture: {cause}"));
                }
            }
            Err(cause) => drop(opened.send(Err(cause))),
        })?;
        let mut stream = Stream {
            shared: receiver.recv().map_err(io::Error::other)??,
            saver: Some(saver),
            is_open: false,
            facts: Vec::new(),
            reported: HashSet::new(),
            scratch: Vec::new(),
            owed: Duration::ZERO,
            started: Instant::now(),
            frames: 0,
            generation: process_generation(),
        };
        stream.fact(&Fact::Process(Process {
            api: api.into(),
            command: std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(),
            pid: std::process::id(),
            recorder: env!("CARGO_PKG_VERSION").into(),
            frame_ends: settings.frame_ends,
            checksums: settings.checksums,
            tracking: tracking.into(),
        }));
        Ok(stream)
    }

    pub fn status(&self) -> &Status {
        self.shared.spool.status()
    }

    /// For use without the stream's lock. It keeps the spool for as long as the process lives.
    pub fn lasting_status(&self) -> &'static Status {
        Box::leak(Box::new(Arc::clone(&self.shared))).spool.status()
    }

    pub fn has_stopped(&self) -> bool {
        self.saver.is_none() || self.generation != process_generation() || self.status().stopped.load(Relaxed) != 0
    }

    pub fn is_recording(&self) -> bool {
        self.is_open && !self.has_stopped()
    }

    /// Waits while the queue is full. Does nothing unless a segment is being recorded.
    pub fn append(&mut self, head: &Head, body: &[u8]) {
        let (spool, Some(saver)) = (&self.shared.spool, self.saver.as_ref().filter(|_| self.is_recording())) else {
            return;
        };
        fragments(head, body, &mut self.scratch, |fragment| {
            while spool.status().stopped.load(Relaxed) == 0 && !spool.try_push(fragment) && !saver.is_finished() {
                saver.thread().unpark();
                std::thread::sleep(PAUSE);
            }
        });
        if spool.waiting_bytes() > CAPACITY / 8 {
            saver.thread().unpark();
            self.owed = slow_down(spool, self.owed + BRAKING_TIME.mul_f64(body.len() as f64 / (CAPACITY / 2) as f64));
        }
    }

    pub fn fact(&mut self, fact: &Fact) {
        let json = serde_json::to_vec(fact).unwrap_or_default();
        if !self.facts.contains(&json) {
            self.append(&Head::Fact, &json);
            self.facts.push(json);
        }
    }

    /// Tells the user once, now and in the capture, of something that the capture lacks.
    pub fn unrecorded(&mut self, what: &str) {
        if !self.reported.contains(what) {
            self.reported.insert(what.into());
            warn(&format!("not recorded: {what}"));
            self.fact(&Fact::Unrecorded(what.into()));
        }
    }

    fn order(&self, order: Order) {
        self.shared.orders.lock().push_back((self.shared.spool.position(), order));
        self.saver.iter().for_each(|saver| saver.thread().unpark());
    }

    pub(crate) fn open_segment(&mut self) {
        self.order(Order::Open);
        self.is_open = true;
        self.facts.clone().iter().for_each(|json| self.append(&Head::Fact, json));
    }

    /// `drop_oldest` leaves only this segment and the one before, once the keyframe is safe.
    pub(crate) fn keyframe(&mut self, records: Vec<(Head, Vec<u8>)>, drop_oldest: bool) {
        self.shared.saving_keyframe.store(true, Release);
        self.order(Order::Keyframe(records));
        if drop_oldest {
            self.order(Order::DropOldest);
        }
    }

    pub(crate) fn close_segment(&mut self) {
        self.order(Order::Close);
        self.is_open = false;
    }

    pub(crate) fn discard_segment(&mut self) {
        self.order(Order::Discard);
        self.is_open = false;
    }

    pub(crate) fn is_saving_keyframe(&self) -> bool {
        self.shared.saving_keyframe.load(Acquire)
    }

    pub(crate) fn segment_bytes(&self) -> u64 {
        self.shared.segment_bytes.load(Relaxed)
    }

    /// The captures that the keeper has saved so far.
    pub fn saved_captures(&self) -> Vec<PathBuf> {
        let list = std::fs::read(settings::saved_list(&self.shared.spool_path)).unwrap_or_default();
        list.split_inclusive(|&byte| byte == 0)
            .filter_map(|path| Some(OsStr::from_bytes(path.strip_suffix(&[0])?).into()))
            .collect()
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub(crate) fn end_frame(&mut self) {
        self.frames += 1;
        self.append(
            &Head::FrameEnd { number: self.frames, nanoseconds: self.started.elapsed().as_nanos() as u64 },
            &[],
        );
        self.status().frames.store(self.frames, Release);
    }

    /// Ends the recording early. What was recorded stays readable.
    pub fn stop(&mut self, reason: &str) {
        if !self.has_stopped() {
            warn(&format!("recording stopped, and the program runs on: {reason}"));
            self.fact(&Fact::Stopped(reason.into()));
            self.status().stopped.store(1, Release);
        }
    }

    /// Saves the rest, and marks the open segment as complete unless recording was stopped.
    pub fn finish(&mut self) {
        if let Some(saver) = self.saver.take() {
            self.shared.finishing.store(true, Release);
            saver.thread().unpark();
            let _ = saver.join();
        }
    }
}

/// While the saver is far behind, as after a keyframe, several frames each wait a little. Otherwise the one that found the
/// spool full would wait for it all. Gives the time that is still owed.
fn slow_down(spool: &Spool, owed: Duration) -> Duration {
    let began = Instant::now();
    while spool.waiting_bytes() > CAPACITY / 2 && spool.status().stopped.load(Relaxed) == 0 {
        match owed.saturating_sub(began.elapsed()) {
            rest if rest < PAUSE => return rest,
            _ => std::thread::sleep(PAUSE),
        }
    }
    Duration::ZERO
}

fn open(settings: &Settings) -> io::Result<Arc<Shared>> {
    // Names sort by time, and stay apart when a process id is used again.
    let name =
        format!("{:014x}-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros(), std::process::id());
    let own_folder = |parent: &Path| {
        let folder = parent.join(format!("framelens-{name}"));
        std::fs::DirBuilder::new().mode(0o700).create(&folder).map(|()| folder)
    };
    let folder = match &settings.keeper {
        Keeper::Watching(folder) => folder.clone(),
        Keeper::ToStart(_) => own_folder(Path::new("/dev/shm")).or_else(|_| own_folder(&std::env::temp_dir()))?,
    };
    let spool_path = folder.join(&name);
    let spool = Spool::create(&spool_path)
        .map_err(|cause| io::Error::other(format!("cannot write {}: {cause}", spool_path.display())))?;
    if let Keeper::ToStart(binary) = &settings.keeper {
        // The command returns once it has started the keeper, which therefore is not the program's child.
        let mut start = Command::new(binary);
        start.arg(KEEP_COMMAND).arg(&folder).env_remove("LD_PRELOAD").stdin(Stdio::null()).stdout(Stdio::null());
        let _ = start
            .spawn()
            .map_err(|cause| io::Error::other(format!("cannot run {}: {cause}", binary.display())))?
            .wait();
    }
    let (orders, finishing, saving_keyframe, segment_bytes) = Default::default();
    Ok(Arc::new(Shared { spool, spool_path, orders, finishing, saving_keyframe, segment_bytes }))
}
