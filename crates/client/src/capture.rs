//! A capture, and the replay process that answers for it.

use crate::{Result, Texture};
use framelens_file::Outline;
use framelens_host::{Replayer, Summary, open_capture};
use framelens_query::*;
use framelens_texel::Surface;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How many frames after one are searched for a read of its targets.
const LATER_FRAMES: u32 = 3;

/// What a replay says on its way to an answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// Each is given once.
    Warning(String),
    FrameDone(u32),
    /// From 0 to 1.
    Share(f32),
}

/// It keeps the frame that was last asked about open, so questions are quickest in the order of events.
pub struct Capture {
    path: PathBuf,
    summary: Summary,
    /// It holds the device and the edits that questions are asked under.
    pub replayer: Replayer,
    listener: Box<dyn FnMut(Progress) + Send>,
    warnings: HashSet<String>,
}

fn no_answer() -> Failure {
    FailureKind::Unsupported.because("the replay process did not answer the question")
}

macro_rules! ask {
    ($capture:expr, $name:ident $fields:tt) => {
        match $capture.view(View::$name $fields)? {
            (Answer::$name(answer), attachment) => (answer, attachment),
            _ => return Err(no_answer()),
        }
    };
}

impl Capture {
    /// Replays it with the `framelens` on the `PATH`, on the device that recorded it.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Self::open_with(path, Replayer::default().run_by("framelens"))
    }

    pub fn open_with(path: impl Into<PathBuf>, replayer: Replayer) -> Result<Self> {
        let path = path.into();
        let summary = Summary::of(&open_capture(&path, Outline::read)?.1);
        Ok(Capture { path, summary, replayer, listener: Box::new(drop), warnings: HashSet::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn listen(&mut self, listener: impl FnMut(Progress) + Send + 'static) {
        self.listener = Box::new(listener);
    }

    /// Gives `take` each reply, with its attachment. An error from it ends the query.
    pub fn ask(&mut self, query: Query, mut take: impl FnMut(Reply, &[u8]) -> Result<()>) -> Result<()> {
        self.replayer.ask(&self.path, query, &mut |reply, attachment: &[u8]| {
            match reply {
                Reply::Warning(warning) if !self.warnings.insert(warning.clone()) => {}
                Reply::Warning(warning) => (self.listener)(Progress::Warning(warning)),
                Reply::FrameDone(frame) => (self.listener)(Progress::FrameDone(frame)),
                Reply::Progress(share) => (self.listener)(Progress::Share(share)),
                other => take(other, attachment)?,
            }
            Ok(())
        })
    }

    /// Any view: its answer, and its attachment. The methods below are short for some.
    pub fn view(&mut self, view: View) -> Result<(Answer, Vec<u8>)> {
        let mut found = None;
        self.ask(Query::View(view), |reply, attachment| {
            if let Reply::Answer(answer) = reply {
                found = Some((answer, attachment.to_vec()));
            }
            Ok(())
        })?;
        found.ok_or_else(no_answer)
    }

    /// With no filter, the actions, passes and groups.
    pub fn events(&mut self, frame: u32, filter: Option<&str>) -> Result<Vec<Event>> {
        Ok(ask!(self, Events { frame, filter: filter.map(String::from), all: false }).0.events)
    }

    pub fn call(&mut self, at: EventId) -> Result<CallDetails> {
        Ok(ask!(self, Call { at }).0)
    }

    pub fn state(&mut self, at: EventId) -> Result<PipelineState> {
        Ok(*ask!(self, State { at }).0)
    }

    pub fn resources(&mut self, frame: u32) -> Result<Vec<Resource>> {
        Ok(ask!(self, Resources { frame }).0.resources)
    }

    pub fn resource(&mut self, frame: u32, id: ResourceId) -> Result<ResourceDetails> {
        Ok(ask!(self, Resource { frame, id }).0)
    }

    /// A part of an image just after an event.
    pub fn texture(&mut self, at: EventId, part: Part) -> Result<Texture> {
        let (Texels { image, encoding }, bytes) = ask!(self, Texels { at, part });
        let surface = Surface { width: image.width, height: image.height, encoding, ktx_format: 0, bytes };
        Ok(Texture::new(image, surface))
    }

    pub fn buffer(&mut self, at: EventId, resource: ResourceId, range: Range<u64>) -> Result<Vec<u8>> {
        let (offset, bytes) = (Some(range.start), Some(range.end.saturating_sub(range.start)));
        let (rows, format) = (Rows::default(), BufferFormat::Raw);
        Ok(ask!(self, Buffer { at, resource, offset, bytes, layout: Some("uint word;".into()), rows, format }).1)
    }

    pub fn shader(&mut self, frame: u32, id: ShaderId, stage: Option<Stage>) -> Result<ShaderText> {
        Ok(ask!(self, Shader { frame, id, stage, form: ShaderForm::Best }).0)
    }

    /// A pixel's history from the start of the frame.
    pub fn pixel(&mut self, at: EventId, part: Part, x: u32, y: u32) -> Result<PixelHistory> {
        Ok(ask!(self, Pixel { at, part, x, y }).0)
    }

    pub(crate) fn survey(&mut self, frame: u32, only: Option<EventId>) -> Result<Survey> {
        Ok(ask!(self, Survey { frame, only }).0)
    }

    /// A frame's faults and waste. Unlike [`View::Advice`], it also looks for reads of its targets in the next frames.
    pub fn advice(&mut self, frame: u32, rounds: Option<u32>) -> Result<Advice> {
        let mut advice = ask!(self, Advice { frame, rounds }).0;
        let is_unread = |finding: &Finding| finding.kind == FindingKind::UnreadTarget;
        let last = self.summary.frames.last.min(frame.saturating_add(LATER_FRAMES));
        for later in (frame..=last).skip(1) {
            let mut kept = Vec::new();
            for finding in std::mem::take(&mut advice.findings) {
                let target = finding.resource.as_ref().filter(|_| is_unread(&finding));
                if !target.map_or(Ok(false), |target| self.reads(later, target.id))? {
                    kept.push(finding);
                }
            }
            advice.findings = kept;
        }
        for finding in advice.findings.iter_mut().filter(|finding| is_unread(finding)) {
            finding.evidence += &match last > frame {
                true => format!(" Nor does one of {}.", FrameRange { first: frame + 1, last }),
                false => " The capture has no later frame, which might.".into(),
            };
        }
        Ok(advice)
    }

    fn reads(&mut self, frame: u32, id: ResourceId) -> Result<bool> {
        let is_read = |one: &Use| !one.writes && !matches!(one.role, Role::Barrier | Role::ColourTarget | Role::Bound);
        match self.resource(frame, id) {
            Err(gone) if gone.kind == FailureKind::BadRequest => Ok(false),
            found => Ok(found?.uses.iter().any(is_read)),
        }
    }
}
