//! Checks one capture.

use super::references::References;
use super::{Checked, Limits, Options, Outcome, within};
use crate::{Cancel, Capture, Progress, Replayer, Result};
use framelens_host::{Tally, Verdict};
use framelens_inspect::images::png;
use framelens_query::{FailureKind, FrameRange, Query, Replay, Reply, Subject};
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

const TIMEOUT_SECONDS: f64 = 300.0;
/// Each frame's least time counts, since whatever else the machine does only adds to it.
const TIMED_RUNS: usize = 3;

pub struct Job<'a> {
    pub path: &'a Path,
    pub name: &'a Path,
    pub options: &'a Options,
    /// Shared by replays that are compared, and held alone by one that is timed.
    pub gpu: &'a RwLock<()>,
}

impl Job<'_> {
    pub fn run(&self, replayer: Replayer, began: Instant) -> Checked {
        let mut checked = Checked {
            name: self.name.to_string_lossy().into(),
            outcome: Outcome::Passed,
            message: String::new(),
            frames: None,
            compared: 0,
            different: 0,
            gpu_ms: None,
            seconds: 0.0,
            picture: None,
        };
        let (sender, warnings) = channel();
        if let Err(failure) = self.judge(replayer, &mut checked, sender) {
            let outcome = if failure.kind == FailureKind::Crashed { Outcome::Crashed } else { Outcome::Error };
            (checked.outcome, checked.message) = (outcome, failure.message);
        }
        let parts = [checked.message].into_iter().chain(warnings.try_iter().map(|text| format!("warning: {text}")));
        let message = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ");
        Checked { message, seconds: began.elapsed().as_secs_f64(), ..checked }
    }

    fn judge(&self, mut replayer: Replayer, checked: &mut Checked, warnings: Sender<String>) -> Result<()> {
        let (limits, cancel) = (Limits::beside(self.path)?.or(self.options.limits), Cancel::default());
        replayer.obey(cancel.clone());
        let (mut capture, seconds) =
            (Capture::open_with(self.path, replayer)?, limits.timeout_seconds.unwrap_or(TIMEOUT_SECONDS));
        checked.frames = Some(capture.summary().frames);
        if !capture.summary().complete && limits.incomplete != Some(true) {
            return Err(FailureKind::BadFile.because(
                r#"the capture is incomplete; if it should be, put {"incomplete": true} in NAME.check.json beside it"#,
            ));
        }
        capture.listen(move |progress| {
            if let Progress::Warning(warning) = progress {
                let _ = warnings.send(warning);
            }
        });
        let mut in_time = |checked: &mut Checked, work: &dyn Fn(&mut Capture, &mut Checked) -> Result<()>| {
            let (end, is_late) =
                within(seconds, &cancel, || work(&mut capture, checked).map(|()| capture.replayer.restart()));
            if is_late {
                (checked.outcome, checked.message) =
                    (Outcome::Hung, format!("the replay had not ended after {seconds} s"));
            }
            if is_late { Ok(()) } else { end }
        };
        let shared = self.gpu.read();
        in_time(checked, &|capture, checked| match &self.options.references {
            Some(folder) => {
                let references = References { folder: folder.join(self.name.with_extension("")), limits };
                if self.options.update {
                    references.update(capture, checked)
                } else {
                    references.compare(capture, checked)
                }
            }
            None => verify(capture, checked),
        })?;
        drop(shared);
        if let Some(budget) = limits.budget_ms.filter(|_| checked.outcome == Outcome::Passed && !self.options.update) {
            let _alone = self.gpu.write();
            in_time(checked, &|capture, checked| time(capture, budget, checked))?;
        }
        Ok(())
    }
}

fn verify(capture: &mut Capture, checked: &mut Checked) -> Result<()> {
    let (mut tally, frames, path) = (Tally::default(), capture.summary().frames, capture.path().to_owned());
    capture.ask(Query::Replay(Replay { frames: Some(frames), checks: true, ..Replay::default() }), |reply, _| {
        if let Reply::Check(check) = reply {
            tally.add(check);
        }
        Ok(())
    })?;
    let verification = tally.judge(&mut capture.replayer, &path, frames)?;
    let (pictures, readbacks) = (verification.pictures, verification.readbacks);
    (checked.compared, checked.different) =
        (pictures.compared + readbacks.compared, pictures.different + readbacks.different);
    let lines = verification.explain(frames).join("; ");
    match verification.verdict {
        Verdict::Matches | Verdict::Close => checked.message = lines,
        Verdict::NothingToCompare | Verdict::CannotCompare => return Err(FailureKind::BadFile.because(lines)),
        Verdict::NotDeterministic | Verdict::ReplayDiffers => {
            (checked.outcome, checked.message) = (Outcome::Differs, lines)
        }
    }
    let first = verification.first_difference.filter(|first| first.subject == Subject::Picture);
    let Some(frame) = first.and_then(|first| first.frame) else { return Ok(()) };
    let frames = Some(FrameRange { first: frame, last: frame });
    capture.ask(Query::Replay(Replay { frames, pictures: true, ..Replay::default() }), |reply, texels| {
        if let Reply::Picture { image, .. } = reply
            && let Some(format) = image.texels
        {
            checked.picture = Some(png(image.width, image.height, &format.to_rgba8(texels), true)?);
        }
        Ok(())
    })
}

fn time(capture: &mut Capture, budget: f64, checked: &mut Checked) -> Result<()> {
    let (replay, mut times) = (Replay { times: true, ..Replay::default() }, BTreeMap::<u32, f64>::new());
    for _ in 0..TIMED_RUNS {
        capture.ask(Query::Replay(replay.clone()), |reply, _| {
            if let Reply::FrameTime { frame, gpu_ns } = reply {
                times.entry(frame).and_modify(|least| *least = least.min(gpu_ns / 1e6)).or_insert(gpu_ns / 1e6);
            }
            Ok(())
        })?;
    }
    let slowest = times.into_iter().max_by(|one, other| one.1.total_cmp(&other.1));
    let (frame, milliseconds) =
        slowest.ok_or_else(|| FailureKind::Unsupported.because("no frame could be timed for the budget"))?;
    checked.gpu_ms = Some(milliseconds);
    if milliseconds > budget {
        checked.outcome = Outcome::OverBudget;
        checked.message = format!("frame {frame} takes the GPU {milliseconds:.3} ms, and the budget is {budget} ms");
    }
    Ok(())
}
