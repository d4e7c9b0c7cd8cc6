//! Requests that time the GPU. They run one at a time, and with the passes for thumbnails stopped.

use crate::api::{GpuTime, GpuTimes, GpuTimesRequest, Message};
use crate::http::Client;
use crate::lane::Lane;
use crate::machines::Contexts;
use crate::wrong;
use framelens_host::{Cancel, Paused};
use framelens_query::{Failure, Query, Replay, Reply};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Weak};

#[derive(Default)]
struct Passes {
    all: Vec<Weak<Cancel>>,
    /// Present during a measurement.
    pauses: Option<Vec<Paused>>,
}

/// The replays that nobody is waiting for, of all captures.
#[derive(Default)]
pub struct Background(Mutex<Passes>);

struct Quiet<'a>(&'a Background);

impl Drop for Quiet<'_> {
    fn drop(&mut self) {
        self.0.0.lock().pauses = None;
    }
}

impl Background {
    /// Gives what a new one is to obey.
    pub fn enrol(&self) -> Arc<Cancel> {
        let (cancel, mut passes) = (Arc::new(Cancel::default()), self.0.lock());
        passes.all.retain(|pass| pass.strong_count() > 0);
        passes.all.push(Arc::downgrade(&cancel));
        passes.pauses.iter_mut().for_each(|pauses| pauses.push(cancel.pause()));
        cancel
    }

    fn quieten(&self) -> Quiet<'_> {
        let mut passes = self.0.lock();
        passes.pauses = Some(passes.all.iter().filter_map(Weak::upgrade).map(|pass| pass.pause()).collect());
        Quiet(self)
    }
}

pub struct Measurements {
    pub lane: Lane,
    pub background: Arc<Background>,
}

impl Measurements {
    pub fn on(contexts: &Arc<Contexts>) -> Self {
        Measurements { lane: Lane::on(contexts), background: Arc::default() }
    }

    pub fn alone<T>(
        &self,
        capture: &Path,
        client: &Client,
        work: impl FnOnce(&Cancel) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.lane.in_turn(capture, None, client, |cancel| {
            let _quiet = self.background.quieten();
            work(cancel)
        })
    }

    pub fn gpu_times(&self, capture: &Path, request: GpuTimesRequest, client: &Client) -> Result<GpuTimes, Failure> {
        if request.frames.is_some_and(|frames| frames.first > frames.last) {
            return Err(wrong("the range ends before it starts"));
        }
        let query = Query::Replay(Replay { frames: request.frames, times: true, ..Replay::default() });
        let mut times = BTreeMap::new();
        self.alone(capture, client, |cancel| {
            self.lane.converse(capture, (query, request.edits), cancel, client, |reply, _| {
                if let Reply::FrameTime { frame, gpu_ns } = reply {
                    client.tell(&Message::GpuTime(GpuTime { frame, gpu_ns }));
                    times.insert(frame, GpuTime { frame, gpu_ns });
                }
                Ok(())
            })
        })?;
        Ok(GpuTimes { frames: times.into_values().collect() })
    }
}
