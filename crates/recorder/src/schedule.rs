//! Decides when recording starts and stops, and when keyframes are taken.

use crate::{Stream, warn};
use framelens_file::settings::{Settings, When};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::time::{Duration, Instant};

/// Keyframes that nobody asked for take at most one part in this many of the program's time.
const KEYFRAME_SHARE: u32 = 10;
const SMALL_KEYFRAME: usize = 8 << 20;
/// A run's first keyframe repeats all that the program has loaded, and so doubles a short file. Past this size it waits
/// for several intervals.
const LARGE_START: u64 = 16 << 20;
const LARGE_START_INTERVALS: u32 = 4;
const SAVE_PATIENCE: Duration = Duration::from_secs(2);
/// A guess at the first keyframe's cost.
const BYTES_A_SECOND: f64 = 2e9;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Due {
    /// A segment that starts with a keyframe.
    Open,
    /// Another keyframe in the open segment.
    Keyframe,
    /// The flight recorder's next segment.
    Rotate,
    Close,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Recording {
        last: Option<u32>,
    },
    /// The last frame has ended. What the program reads back before its next work still belongs to it.
    Closing,
}

/// What the API's side knows at a moment when the schedule may act.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The GPU waits for the program, so the program cannot be made to wait for the GPU.
    pub is_blocked: bool,
    /// The program is about to submit work or present, or has gone quiet.
    pub before_work: bool,
    pub allocated_bytes: u64,
}

pub struct Schedule {
    when: When,
    interval: u32,
    phase: Phase,
    /// Triggers as first frame and count. A first frame of zero is the next one.
    triggers: Vec<(u32, u32)>,
    timer: Option<(Instant, u32)>,
    /// Between the program's own begin and end.
    pub in_application: bool,
    /// The current frame has had an event, so a keyframe would be inside it.
    pub has_events: bool,
    /// It has submitted commands.
    pub has_work: bool,
    frame_began: Instant,
    keyframe_frame: u32,
    keyframe_ended: Instant,
    keyframe_cost: Option<Duration>,
    save_after_frame: Option<u32>,
    has_warned: bool,
}

impl Schedule {
    pub fn new(settings: &Settings, stream: &mut Stream) -> Self {
        let now = Instant::now();
        let (phase, triggers, timer) = match settings.when {
            When::Always | When::Last { .. } => (Phase::Recording { last: None }, None, None),
            When::Frames { first: 1, last } => (Phase::Recording { last: Some(last) }, None, None),
            When::Frames { first, last } => (Phase::Idle, Some((first, last.saturating_sub(first) + 1)), None),
            When::After { seconds, count } => (
                Phase::Idle,
                None,
                Duration::try_from_secs_f64(seconds).ok().and_then(|delay| Some((now.checked_add(delay)?, count))),
            ),
            When::OnRequest => (Phase::Idle, None, None),
        };
        if phase != Phase::Idle {
            stream.open_segment();
        }
        Schedule {
            when: settings.when,
            interval: settings.keyframe_interval,
            phase,
            triggers: triggers.into_iter().collect(),
            timer,
            in_application: false,
            has_events: false,
            has_work: false,
            frame_began: now,
            keyframe_frame: 1,
            keyframe_ended: now,
            keyframe_cost: None,
            save_after_frame: None,
            has_warned: false,
        }
    }

    pub fn is_capturing(&self) -> bool {
        self.in_application || self.when.is_triggered() && matches!(self.phase, Phase::Recording { .. })
    }

    pub fn trigger(&mut self, first: u32, count: u32, stream: &Stream) {
        if self.when.is_triggered() {
            self.triggers.push((first, count));
        } else {
            stream.status().save.store(1, Release);
        }
    }

    pub fn due(&mut self, stream: &Stream, moment: Moment) -> Option<Due> {
        if let request @ 1.. = stream.status().trigger.swap(0, AcqRel) {
            self.trigger((request >> 32) as u32, request as u32, stream);
        }
        if let Some((_, count)) = self.timer.take_if(|(time, _)| *time <= Instant::now()) {
            self.triggers.push((0, count));
        }
        let frame = stream.frames() + 1;
        let is_wanted =
            self.in_application || !self.has_events && self.triggers.iter().any(|&(first, _)| first <= frame);
        let cost =
            self.keyframe_cost.unwrap_or(Duration::from_secs_f64(moment.allocated_bytes as f64 / BYTES_A_SECOND));
        let is_ripe = |frames: u32| {
            !self.has_events
                && frame - self.keyframe_frame >= frames
                && self.keyframe_ended.elapsed() >= cost * KEYFRAME_SHARE
        };
        let due = match (self.phase, self.when) {
            _ if stream.has_stopped() => None,
            (Phase::Idle, _) => is_wanted.then_some(Due::Open),
            (Phase::Closing, _) => (moment.before_work || is_wanted && self.in_application).then_some(Due::Close),
            _ if stream.is_saving_keyframe() => None,
            (_, When::Last { frames, budget_bytes, .. }) => {
                let is_full = stream.segment_bytes() > budget_bytes / 2 && self.keyframe_ended.elapsed() >= cost * 2;
                if is_full && frame - self.keyframe_frame < frames && !std::mem::replace(&mut self.has_warned, true) {
                    warn(&format!(
                        "{frames} frames do not fit the flight recorder's budget, so it keeps fewer: raise --budget"
                    ));
                }
                // The frames that the keeper has been asked to save must stay until it has them.
                let is_held = stream.status().save.load(Acquire) != 0;
                (is_ripe(frames) && !is_held
                    || is_full
                        && (!self.has_events
                            || frame == self.keyframe_frame
                            || stream.segment_bytes() > budget_bytes / 4 * 3))
                    .then_some(Due::Rotate)
            }
            (_, When::Always) => {
                let is_large = self.keyframe_cost.is_none() && stream.segment_bytes() > LARGE_START;
                let frames = self.interval.saturating_mul(if is_large { LARGE_START_INTERVALS } else { 1 });
                (frames > 0 && is_ripe(frames)).then_some(Due::Keyframe)
            }
            _ => None,
        };
        if due == Some(Due::Open)
            && moment.is_blocked
            && moment.before_work
            && !std::mem::replace(&mut self.has_warned, true)
        {
            warn(&format!(
                "the capture cannot start at frame {frame}, where the GPU waits for a later signal; it starts as soon as it can"
            ));
        }
        due.filter(|_| !moment.is_blocked)
    }

    /// Carries out what was due. All but `Close` come with a keyframe, unless taking it failed.
    pub fn done(
        &mut self,
        due: Due,
        keyframe: Option<Vec<(framelens_file::Head, Vec<u8>)>>,
        began: Instant,
        stream: &mut Stream,
    ) {
        let frame = stream.frames() + 1;
        if due == Due::Open {
            let lasts = self
                .triggers
                .extract_if(.., |(first, _)| *first <= frame)
                .map(|(first, count)| if first == 0 { frame } else { first }.saturating_add(count.max(1) - 1));
            let last = lasts.max().filter(|_| !self.in_application);
            self.in_application &= keyframe.is_some();
            self.phase = if keyframe.is_some() { Phase::Recording { last } } else { Phase::Idle };
        } else if due == Due::Close {
            stream.close_segment();
            self.phase = Phase::Idle;
        }
        if let Some(records) = keyframe {
            if due != Due::Keyframe {
                stream.open_segment();
            }
            let bytes: usize = records.iter().map(|(_, body)| body.len()).sum();
            stream.keyframe(records, due == Due::Rotate);
            // Until it is saved, a crash would take the whole capture with it. A small one is worth waiting for.
            while due == Due::Open
                && bytes < SMALL_KEYFRAME
                && stream.is_saving_keyframe()
                && !stream.has_stopped()
                && began.elapsed() < SAVE_PATIENCE
            {
                std::thread::sleep(Duration::from_micros(500));
            }
        }
        stream.status().capturing.store(u32::from(self.phase != Phase::Idle), Release);
        if due != Due::Close {
            (self.keyframe_frame, self.keyframe_ended, self.keyframe_cost) =
                (frame, Instant::now(), Some(began.elapsed()));
        }
        // Our own stall is not the program's slow frame.
        self.frame_began += began.elapsed();
    }

    pub fn end_frame(&mut self, stream: &mut Stream) {
        stream.end_frame();
        let (frame, took) = (stream.frames(), std::mem::replace(&mut self.frame_began, Instant::now()).elapsed());
        (self.has_events, self.has_work) = (false, false);
        if matches!(self.phase, Phase::Recording { last: Some(last) } if last <= frame) && !self.in_application {
            self.phase = Phase::Closing;
        }
        // The first frame holds the program's start, and is always slow.
        if let When::Last { frames, slower_than_ms: Some(limit), .. } = self.when
            && frame > 1
            && took.as_secs_f64() * 1e3 > limit
            && self.save_after_frame.is_none()
        {
            warn(&format!("frame {frame} took {:.1} ms", took.as_secs_f64() * 1e3));
            self.save_after_frame = Some(frame.saturating_add(frames / 2));
            stream.status().save_at_exit.store(1, Release);
        }
        if self.save_after_frame.take_if(|last| *last <= frame).is_some() {
            stream.status().save.store(1, Release);
            stream.status().save_at_exit.store(0, Release);
        }
    }

    /// The program has ended its own capture. False if none could start.
    pub fn end_in_application(&mut self, keep: bool, stream: &mut Stream) -> bool {
        self.in_application = false;
        match self.phase {
            Phase::Idle => return false,
            _ if !self.when.is_triggered() => stream.status().save.store(keep.into(), Release),
            _ if keep => self.phase = Phase::Closing,
            _ => {
                stream.discard_segment();
                self.phase = Phase::Idle;
            }
        }
        true
    }
}
