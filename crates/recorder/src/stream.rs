//! The ordered stream of one process's records, and the thread that saves it.

use crate::{threads, warn};
use framelens_file::settings::Settings;
use framelens_file::spool::{CAPACITY, Spool, Status};
use framelens_file::{Fact, Head, Process, Writer, fragments};
use framelens_schema::{Definition, Layout, Schema};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::*};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

const SAVE_INTERVAL: Duration = Duration::from_millis(20);

struct Shared {
    spool: Spool,
    finishing: AtomicBool,
}

pub struct Stream {
    shared: Arc<Shared>,
    saver: Option<JoinHandle<()>>,
    scratch: Vec<u8>,
    started: Instant,
    frames: u32,
    generation: u32,
}

impl Stream {
    pub fn start(settings: &Settings, api: &str, tracking: &str) -> io::Result<Self> {
        let (opened, receiver) = mpsc::channel();
        let own_settings = settings.clone();
        // Even opening happens on our thread, where a file size limit gives an error rather than a fatal signal.
        let saver = threads::spawn("framelens-save", move || match open(&own_settings) {
            Ok((shared, writer)) => {
                let _ = opened.send(Ok(Arc::clone(&shared)));
                if let Err(cause) = save(&shared, writer) {
                    shared.spool.status().stopped.store(1, Release);
                    warn(&format!("recording stopped, and the program runs on: cannot write the capture: {cause}"));
                }
            }
            Err(cause) => drop(opened.send(Err(cause))),
        })?;
        let shared = receiver.recv().map_err(io::Error::other)??;
        let mut stream = Stream {
            shared,
            saver: Some(saver),
            scratch: Vec::new(),
            started: Instant::now(),
            frames: 0,
            generation: threads::process_generation(),
        };
        stream.fact(&Fact::Process(Process {
            api: api.into(),
            command: std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(),
            pid: std::process::id(),
            recorder: env!("CARGO_PKG_VERSION").into(),
            frame_ends: settings.frame_ends,
            tracking: tracking.into(),
        }));
        Ok(stream)
    }

    pub fn status(&self) -> &Status {
        self.shared.spool.status()
    }

    pub fn is_recording(&self) -> bool {
        self.saver.is_some()
            && self.generation == threads::process_generation()
            && self.status().stopped.load(Relaxed) == 0
    }

    /// Waits while the queue is full. Does nothing once recording has stopped.
    pub fn append(&mut self, head: &Head, body: &[u8]) {
        let (spool, Some(saver)) = (&self.shared.spool, self.saver.as_ref().filter(|_| self.is_recording())) else {
            return;
        };
        fragments(head, body, &mut self.scratch, |fragment| {
            while spool.status().stopped.load(Relaxed) == 0 && !spool.try_push(fragment) && !saver.is_finished() {
                saver.thread().unpark();
                std::thread::sleep(Duration::from_micros(200));
            }
        });
        if spool.waiting_bytes() > CAPACITY / 4 {
            saver.thread().unpark();
        }
    }

    pub fn fact(&mut self, fact: &Fact) {
        self.append(&Head::Fact, &serde_json::to_vec(fact).unwrap_or_default());
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub fn end_frame(&mut self) {
        self.frames += 1;
        self.append(
            &Head::FrameEnd { number: self.frames, nanoseconds: self.started.elapsed().as_nanos() as u64 },
            &[],
        );
        self.status().frames.store(self.frames, Relaxed);
    }

    /// Ends the recording early. What was recorded stays readable.
    pub fn stop(&mut self, reason: &str) {
        if self.is_recording() {
            warn(&format!("recording stopped, and the program runs on: {reason}"));
            self.fact(&Fact::Stopped(reason.into()));
            self.status().stopped.store(1, Release);
        }
    }

    /// Saves the rest, and marks the capture as complete unless it was stopped.
    pub fn finish(&mut self) {
        if let Some(saver) = self.saver.take() {
            self.shared.finishing.store(true, Release);
            saver.thread().unpark();
            let _ = saver.join();
        }
    }
}

fn open(settings: &Settings) -> io::Result<(Arc<Shared>, Writer)> {
    // Names sort by time, and stay apart when a process id is used again.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let path = settings.spools.join(format!("{now:014x}-{}", std::process::id()));
    let capture = settings.unfinished_capture(&path);
    let cannot_write = |path: &Path, cause| io::Error::other(format!("cannot write {}: {cause}", path.display()));
    let spool = Spool::create(&path).map_err(|cause| cannot_write(&path, cause))?;
    let writer = File::create_new(&capture).and_then(Writer::create).map_err(|cause| cannot_write(&capture, cause))?;
    Ok((Arc::new(Shared { spool, finishing: AtomicBool::new(false) }), writer))
}

fn save(shared: &Shared, mut writer: Writer) -> io::Result<()> {
    let mut scratch = Vec::new();
    loop {
        let finishing = shared.finishing.load(Acquire);
        shared.spool.drain(&mut writer, &mut scratch)?;
        if finishing {
            return if shared.spool.status().stopped.load(Acquire) == 0 { writer.finish() } else { Ok(()) };
        }
        std::thread::park_timeout(SAVE_INTERVAL);
    }
}

/// Which of a schema's definitions the stream already holds. Any thread may ask, without a lock.
pub struct Described(Box<[AtomicBool]>);

impl Described {
    pub fn new(schema: &Schema) -> Self {
        Described(schema.layouts().iter().map(|_| AtomicBool::new(false)).collect())
    }

    #[inline(always)]
    pub fn contains(&self, layout: &Layout) -> bool {
        self.0[layout.index].load(Relaxed)
    }

    /// Appends the definitions with these indices and those that they need, unless the stream has them.
    pub fn describe(&self, schema: &Schema, indices: impl IntoIterator<Item = usize>, stream: &mut Stream) {
        let mut definitions = Vec::new();
        for index in indices {
            self.collect(schema, &schema.layouts()[index], &mut definitions);
        }
        if !definitions.is_empty() {
            stream.append(&Head::Definitions, &serde_json::to_vec(&definitions).unwrap_or_default());
        }
    }

    fn collect<'a>(&self, schema: &'a Schema, layout: &'a Layout, definitions: &mut Vec<&'a Definition>) {
        if !self.0[layout.index].swap(true, Relaxed) {
            schema.dependencies(layout).for_each(|inner| self.collect(schema, inner, definitions));
            definitions.push(&layout.definition);
        }
    }
}
