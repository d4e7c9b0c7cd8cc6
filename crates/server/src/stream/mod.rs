//! Frames' pictures, for the filmstrip and for playing.

mod player;
mod replies;
mod shrink;
mod thumbnails;

use player::Player;
pub use replies::{picture_reply, thumbnails_reply};
pub use shrink::to_png;
use thumbnails::Thumbnails;

use crate::api::Summary;
use crate::edit_keys::KeyedEdits;
use crate::measurements::Background;
use framelens_host::{Cancel, Paused, ReplayContext, Replayer};
use framelens_query::{Failure, FrameRange, Query, Replay};
use hyper::body::Bytes;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The one before the latest is kept, so that undoing an edit shows at once. They share one stream's memory.
const EDITED_STREAMS: usize = 2;

/// A capture's pictures under one list of edits.
pub struct Stream {
    source: Arc<Source>,
    thumbnails: Thumbnails,
    player: Player,
}

impl Stream {
    fn of(source: Source, background: &Background) -> Arc<Self> {
        let source = Arc::new(source);
        let thumbnails = Thumbnails::of(Arc::clone(&source), background.enrol());
        Arc::new(Stream { thumbnails, player: Player::of(Arc::clone(&source)), source })
    }

    fn close(&self) {
        self.thumbnails.close();
        self.player.close();
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.close();
    }
}

pub struct Streams {
    unedited: Arc<Stream>,
    /// The least recently used first. Only the last goes on making thumbnails.
    edited: Mutex<Vec<(Arc<Stream>, Option<Paused>)>>,
    background: Arc<Background>,
}

impl Streams {
    pub fn of(source: Source, background: Arc<Background>) -> Self {
        Streams { unedited: Stream::of(source, &background), edited: Mutex::default(), background }
    }

    pub fn under(&self, edits: KeyedEdits) -> Arc<Stream> {
        if edits.edits.is_empty() {
            return Arc::clone(&self.unedited);
        }
        let mut edited = self.edited.lock();
        let found = edited.extract_if(.., |(one, _)| one.source.edits.key == edits.key).next().map(|(one, _)| one);
        let stream = found
            .unwrap_or_else(|| Stream::of(Source { edits, ..Source::clone(&self.unedited.source) }, &self.background));
        for (earlier, pause) in edited.iter_mut() {
            pause.get_or_insert_with(|| earlier.thumbnails.pause());
        }
        let oldest = (edited.len() == EDITED_STREAMS).then(|| edited.remove(0));
        edited.push((Arc::clone(&stream), None));
        // In this order, the wait for its processes holds nobody else up.
        drop(edited);
        drop(oldest);
        stream
    }

    pub fn close(&self) {
        self.unedited.close();
        self.edited.lock().drain(..).for_each(|(stream, _)| stream.close());
    }
}

#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    edits: KeyedEdits,
    frames: FrameRange,
    keyframes: Vec<u32>,
    context: ReplayContext,
}

impl Source {
    pub fn new(path: &Path, summary: &Summary, context: ReplayContext) -> Self {
        Source {
            path: path.into(),
            edits: KeyedEdits::default(),
            frames: summary.frames,
            keyframes: summary.keyframes.clone(),
            context,
        }
    }

    pub fn require(&self, frame: u32) -> Result<(), Failure> {
        let missing = || crate::wrong(format!("there is no frame {frame}: the capture holds {}", self.frames));
        self.frames.contains(frame).then_some(()).ok_or_else(missing)
    }

    /// Where a replay that is to reach a frame starts.
    fn start_for(&self, frame: u32) -> u32 {
        self.keyframes.iter().copied().rfind(|&keyframe| keyframe <= frame).unwrap_or(self.frames.first)
    }

    /// This stream's part of a budget.
    fn share_of(&self, bytes: usize) -> usize {
        if self.edits.edits.is_empty() { bytes } else { bytes / EDITED_STREAMS }
    }

    fn replayer(&self, cancel: &Cancel) -> Replayer {
        let mut replayer = Replayer::on(self.context.clone());
        replayer.obey(cancel.clone());
        replayer.edits = self.edits.edits.to_vec();
        replayer
    }
}

pub fn pictures_of(first: u32, last: u32) -> Query {
    Query::Replay(Replay { frames: Some(FrameRange { first, last }), pictures: true, ..Replay::default() })
}

/// A frame that shows the program at work and is cheap to reach. The first often shows only that it is loading.
pub fn cover_frame(summary: &Summary) -> u32 {
    const WORTH_REPLAYING: u32 = 30;
    let start = summary.keyframes.get(summary.keyframes.len() / 2).copied().unwrap_or(summary.frames.first);
    start.saturating_add(WORTH_REPLAYING).min(summary.frames.last)
}

/// Empty entries are frames with no picture.
fn nearest(pictures: &BTreeMap<u32, Bytes>, frame: u32) -> Option<(u32, Bytes)> {
    let has_picture = |(_, png): &(&u32, &Bytes)| !png.is_empty();
    let sides = [pictures.range(..=frame).rfind(has_picture), pictures.range(frame..).find(has_picture)];
    sides.into_iter().flatten().min_by_key(|(near, _)| near.abs_diff(frame)).map(|(&near, png)| (near, png.clone()))
}
