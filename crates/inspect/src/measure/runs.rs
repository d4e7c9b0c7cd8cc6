//! Runs several variants of a frame in turn, so that a drifting clock treats them all alike.
//!
//! A round runs each variant once. Rounds come in blocks, which hold every rotation of one shuffled order, so each
//! variant comes first, second and so on equally often. The seed is fixed: the order only has to be unrelated to
//! whatever else the machine does.

use crate::{Laboratory, Result, Timing};
use framelens_query::{Edit, EventRange, FailureKind};
use std::ops::Range;
use std::time::Instant;

const MAX_ROUNDS: u32 = 1000;
/// Long enough for an idle GPU's clocks to rise.
const WARM_UP: Pace = Pace { least: 0, most: 5000, seconds: 0.3 };

pub struct Variant<'a> {
    pub edits: &'a [Edit],
    pub spans: &'a [EventRange],
}

/// Between `least` and `most`, rounds go on while the time lasts.
#[derive(Clone, Copy)]
pub struct Pace {
    pub least: u32,
    pub most: u32,
    pub seconds: f64,
}

impl Pace {
    pub fn exactly(rounds: u32, noun: &str) -> Result<Self> {
        if !(1..=MAX_ROUNDS).contains(&rounds) {
            return Err(FailureKind::BadRequest.because(format!("{noun} must be 1 to {MAX_ROUNDS}, not {rounds}")));
        }
        Ok(Pace { least: rounds, most: rounds, seconds: 0.0 })
    }

    /// At 1 it is time to stop.
    fn share_done(&self, rounds: u32, seconds: f64) -> f64 {
        let share = |of: u32| if rounds >= of { 1.0 } else { f64::from(rounds) / f64::from(of) };
        let of_time = if seconds >= self.seconds { 1.0 } else { seconds / self.seconds };
        share(self.most).max(share(self.least).min(of_time))
    }
}

pub struct Bench<'a> {
    pub lab: &'a mut dyn Laboratory,
    edits: Vec<Edit>,
    random: fastrand::Rng,
    /// Spent in runs so far.
    pub seconds: f64,
}

impl<'a> Bench<'a> {
    pub fn new(lab: &'a mut dyn Laboratory) -> Self {
        Bench { edits: lab.edits(), lab, random: fastrand::Rng::with_seed(1), seconds: 0.0 }
    }

    fn run(&mut self, variant: &Variant) -> Result<Timing> {
        let start = Instant::now();
        if self.edits != variant.edits {
            self.lab.set_edits(variant.edits)?;
            self.edits = variant.edits.to_vec();
        }
        let timing = self.lab.time(variant.spans)?;
        self.seconds += start.elapsed().as_secs_f64().max(timing.frame * 1e-9);
        Ok(timing)
    }

    pub fn warm_up(&mut self, variants: &[Variant]) -> Result<()> {
        // A first run may compile pipelines while the GPU idles, so only the GPU's share of it counts.
        let mut busy = 0.0;
        for variant in variants {
            busy += self.run(variant)?.frame * 1e-9;
        }
        let start = self.seconds - busy;
        for (variant, runs) in variants.iter().cycle().zip(0..) {
            if WARM_UP.share_done(runs, self.seconds - start) >= 1.0 {
                break;
            }
            self.run(variant)?;
        }
        Ok(())
    }

    /// Gives `take` each run, with its variant's place, and returns the number of rounds. They fill a part of the
    /// view's `progress`.
    pub fn interleave(
        &mut self,
        variants: &[Variant],
        pace: Pace,
        progress: Range<f64>,
        mut take: impl FnMut(usize, Timing),
    ) -> Result<u32> {
        let (start, mut rounds) = (self.seconds, 0);
        let mut order = Vec::from_iter(0..variants.len());
        let mut rotations = Vec::new();
        loop {
            let done = pace.share_done(rounds, self.seconds - start);
            self.lab.progress((progress.start + done * (progress.end - progress.start)) as f32)?;
            if done >= 1.0 {
                return Ok(rounds);
            }
            if rotations.is_empty() {
                rotations.extend(0..variants.len());
                self.random.shuffle(&mut rotations);
                self.random.shuffle(&mut order);
            }
            for &place in order.iter().cycle().skip(rotations.pop().unwrap_or(0)).take(variants.len()) {
                take(place, self.run(&variants[place])?);
            }
            rounds += 1;
        }
    }
}
