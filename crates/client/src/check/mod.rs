//! Replays a folder of captures, and judges each by its checksums or by reference pictures, and by its time.

mod html;
mod judge;
mod junit;
mod references;

use crate::{Cancel, Replayer, Result};
use framelens_query::{FailureKind, FrameRange};
use parking_lot::{Mutex, RwLock};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use html::html;
pub use junit::junit;

/// What a capture must meet. `NAME.check.json` beside it overrides those that it has.
#[derive(Deserialize, Clone, Copy, Debug, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The largest difference in a channel that counts as none, from 0 to 1.
    pub tolerance: Option<f64>,
    /// How many pixels of a picture may differ by more.
    pub pixels: Option<u64>,
    /// The most that the GPU may take for a frame.
    pub budget_ms: Option<f64>,
    /// After this long a replay counts as hung.
    pub timeout_seconds: Option<f64>,
    /// Whether the capture may be incomplete.
    pub incomplete: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// With none, replays are compared with the captures' own checksums.
    pub references: Option<PathBuf>,
    /// Writes the reference pictures, and does not compare with them.
    pub update: bool,
    pub limits: Limits,
    pub jobs: usize,
    /// Which of how many, counted from 1.
    pub shard: (usize, usize),
}

#[derive(Serialize, JsonSchema, Clone, Debug)]
#[schemars(rename = "CheckReport")]
pub struct Report {
    pub passed: usize,
    pub failed: usize,
    /// By name.
    pub captures: Vec<Checked>,
}

#[derive(Serialize, JsonSchema, Clone, Debug)]
pub struct Checked {
    /// Its path inside the folder.
    pub name: String,
    pub outcome: Outcome,
    pub message: String,
    pub frames: Option<FrameRange>,
    /// How many pictures and readbacks were compared.
    pub compared: u64,
    pub different: u64,
    /// Of the slowest frame, where there is a budget.
    pub gpu_ms: Option<f64>,
    pub seconds: f64,
    /// A PNG of the first frame that differs: with references, that beside the replay and their difference.
    #[serde(skip)]
    pub picture: Option<Vec<u8>>,
}

#[derive(Serialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Differs,
    OverBudget,
    Crashed,
    Hung,
    /// The file is bad, the driver cannot replay it, or there is nothing to compare it with.
    Error,
}

impl Limits {
    fn or(self, other: Limits) -> Limits {
        Limits {
            tolerance: self.tolerance.or(other.tolerance),
            pixels: self.pixels.or(other.pixels),
            budget_ms: self.budget_ms.or(other.budget_ms),
            incomplete: self.incomplete.or(other.incomplete),
            timeout_seconds: self.timeout_seconds.or(other.timeout_seconds),
        }
    }

    fn checked(self) -> Result<Self, &'static str> {
        if self.tolerance.is_some_and(|tolerance| !(0.0..=1.0).contains(&tolerance)) {
            Err("the tolerance must be from 0 to 1, where one step of 255 is 0.004")
        } else if [self.budget_ms, self.timeout_seconds].iter().flatten().any(|time| !(*time > 0.0 && *time < 1e9)) {
            Err("a budget and a timeout must be more than 0, and less than 1e9")
        } else {
            Ok(self)
        }
    }

    fn beside(capture: &Path) -> Result<Limits> {
        let path = capture.with_extension("check.json");
        let wrong = |cause: &dyn std::fmt::Display| {
            FailureKind::BadFile.because(format!("cannot use {}: {cause}", path.display()))
        };
        if !path.is_file() {
            return Ok(Limits::default());
        }
        let text = std::fs::read_to_string(&path).map_err(|cause| wrong(&cause))?;
        let limits: Limits =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| wrong(&cause))?;
        limits.checked().map_err(|cause| wrong(&cause))
    }
}

/// The captures under a folder, as paths inside it. Links to folders are not followed.
fn find(root: &Path, inside: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(root.join(inside))? {
        let (entry, is_capture) =
            (entry?, |path: &Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("flens")));
        let path = inside.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            find(root, &path, found)?;
        } else if is_capture(&path) {
            found.push(path);
        }
    }
    Ok(())
}

/// Runs some work, and cancels it if it takes too long. The flag says that it did.
fn within<T>(seconds: f64, cancel: &Cancel, work: impl FnOnce() -> T) -> (T, bool) {
    std::thread::scope(|scope| {
        let (working, waiting) = mpsc::channel::<()>();
        let watch = scope.spawn(move || {
            let is_late = waiting.recv_timeout(Duration::from_secs_f64(seconds)) == Err(RecvTimeoutError::Timeout);
            is_late.then(|| cancel.cancel()).is_some()
        });
        let outcome = work();
        drop(working);
        (outcome, watch.join().unwrap_or(false))
    })
}

/// `folder` may also be one capture. Each gets a replayer of its own, and `tell` hears of each as it ends.
pub fn run(
    folder: &Path,
    options: &Options,
    replayer: impl Fn() -> Replayer + Sync,
    tell: impl Fn(&Checked) + Sync,
) -> Result<Report> {
    let (wrong, (shard, shards)) = (|message: String| FailureKind::BadRequest.because(message), options.shard);
    options.limits.checked().map_err(|cause| wrong(cause.into()))?;
    let (mut root, mut names) = (folder, Vec::new());
    match folder.parent().zip(folder.file_name()).filter(|_| folder.is_file()) {
        Some((parent, name)) => (root, names) = (parent, vec![name.into()]),
        None => find(root, "".as_ref(), &mut names)
            .map_err(|cause| wrong(format!("cannot read {}: {cause}", root.display())))?,
    }
    if names.is_empty() {
        return Err(wrong(format!("there is no .flens file in {}", folder.display())));
    } else if !(1..=shards).contains(&shard) {
        return Err(wrong(format!("there is no shard {shard} of {shards}: they count from 1")));
    }
    names.sort();
    let (waiting, done) = (Mutex::new(names.iter().skip(shard - 1).step_by(shards)), Mutex::new(Vec::new()));
    let gpu = RwLock::new(());
    let work = || {
        while let Some(name) = { waiting.lock().next() } {
            let checked =
                judge::Job { path: &root.join(name), name, options, gpu: &gpu }.run(replayer(), Instant::now());
            tell(&checked);
            done.lock().push(checked);
        }
    };
    std::thread::scope(|scope| (0..options.jobs.clamp(1, names.len())).for_each(|_| _ = scope.spawn(work)));
    let mut captures = done.into_inner();
    captures.sort_by(|one, other| one.name.cmp(&other.name));
    let passed = captures.iter().filter(|one| one.outcome == Outcome::Passed).count();
    Ok(Report { passed, failed: captures.len() - passed, captures })
}

/// Text that stays text in XML and HTML, neither of which can hold most control characters.
fn escaped(text: &str) -> String {
    let one = |symbol: char| match symbol {
        '&' | '<' | '>' | '"' | '\'' | '\n' => format!("&#{};", u32::from(symbol)),
        _ if symbol.is_control() || matches!(symbol, '\u{fffe}' | '\u{ffff}') => symbol.escape_default().to_string(),
        _ => symbol.into(),
    };
    text.chars().map(one).collect()
}
