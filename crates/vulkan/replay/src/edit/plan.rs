//! What edits make of the shaders and the calls of a frame.

use crate::frame::{Drawn, Entry, Frame, Place, Shader};
use crate::{Result, unsupported};
use framelens_engine::Compile;
use framelens_inspect::{Schedule, ShaderEdits, Treatment, named_ranges, refusals};
use framelens_query::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::rc::Rc;

/// The original is kept so that its address stays its own.
type Edited = FxHashMap<(*const Shader, bool, u64), [Rc<Shader>; 2]>;

#[derive(Default)]
pub struct Plan {
    schedule: Schedule,
    compile: Option<Compile>,
    /// For a replay of many frames: the draws of each call that the edits treat in parts, by its first event.
    pub draws: FxHashMap<EventId, Rc<[Drawn]>>,
    shaders: RefCell<Edited>,
}

impl Deref for Plan {
    type Target = Schedule;

    fn deref(&self) -> &Schedule {
        &self.schedule
    }
}

impl Plan {
    /// Checks the events of one frame, and turns its groups and passes into ranges.
    pub fn spell_out(edits: &mut [Edit], frame: &Frame) -> Result {
        for range in named_ranges(edits).filter(|range| range.frame == frame.number) {
            *range = frame.spell_out(*range)?;
        }
        Ok(())
    }

    pub fn new(edits: Vec<Edit>, frames: Option<FrameRange>, compile: Compile) -> Result<Plan> {
        Ok(Plan { schedule: Schedule::new(edits, frames)?, compile: Some(compile), ..Plan::default() })
    }

    pub fn with_draws(self, draws: FxHashMap<EventId, Rc<[Drawn]>>) -> Plan {
        Plan { draws, ..self }
    }

    /// The first run of some of an entry's events that are treated alike.
    #[inline]
    pub(super) fn first_run(&self, frame: &Frame, entry: usize, parts: Range<u32>) -> (Range<u32>, Option<Treatment>) {
        if self.is_empty() {
            return (parts, Some(Treatment::default()));
        }
        let (first, Entry { number, .. }) = (frame.id(Place { entry, part: parts.start }), &frame.entries[entry]);
        let edge = if parts.len() > 1 { self.next_change(first) } else { None };
        (parts.start..edge.map_or(parts.end, |edge| (edge - number).min(parts.end.into()) as u32), self.at(first))
    }

    /// Those of some of an entry's events that are not disabled, in runs that are treated alike.
    #[inline]
    pub fn runs(
        &self,
        frame: &Frame,
        entry: usize,
        mut parts: Range<u32>,
    ) -> impl Iterator<Item = (Range<u32>, Treatment)> {
        let next = move || {
            (!parts.is_empty())
                .then(|| self.first_run(frame, entry, parts.clone()))
                .inspect(|run| parts.start = run.0.end)
        };
        std::iter::from_fn(next).filter_map(|(run, treatment)| Some((run, treatment?)))
    }

    /// Whether some of an entry's events may be treated unlike the others.
    pub fn splits(&self, frame: &Frame, entry: usize) -> bool {
        let parts = frame.entries[entry].parts;
        self.first_run(frame, entry, 0..parts).0.end < parts
    }

    pub fn shader(&self, original: &Rc<Shader>, treatment: Treatment) -> Result<Rc<Shader>> {
        let key = (Rc::as_ptr(original), treatment.flat, treatment.shaders);
        if !treatment.changes_shaders() {
            return Ok(Rc::clone(original));
        } else if let Some([_, edited]) = self.shaders.borrow().get(&key) {
            return Ok(Rc::clone(edited));
        }
        let ShaderEdits { source, precision, flat } = self.of_shader(treatment, original.id.object, original.stage);
        let mut shader = Rc::clone(original);
        if let Some((source, compile)) = source.zip(self.compile) {
            let errors =
                |errors: Vec<Diagnostic>| errors.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("; ");
            let refusal = |all| refusals::bad_replacement(original.id, errors(all));
            shader = Rc::new(original.compiled_from(source, compile).map_err(refusal)?.0);
        }
        let pass: Option<fn(framelens_spirv::Entry) -> _> = match precision {
            _ if flat => Some(framelens_spirv::flat),
            Some(Precision::Half | Precision::Mediump | Precision::Lowp) => Some(framelens_spirv::half_precision),
            Some(Precision::Full | Precision::Highp) => Some(framelens_spirv::full_precision),
            None => None,
        };
        if let Some(pass) = pass {
            let code = pass(shader.entry())
                .map_err(|cause| unsupported(format!("shader {} cannot be edited: {cause}", original.id)))?;
            shader = Rc::new(shader.with_code(code, shader.entry_point.clone()));
        }
        self.shaders.borrow_mut().insert(key, [Rc::clone(original), Rc::clone(&shader)]);
        Ok(shader)
    }
}

impl Shader {
    pub fn is_named(&self, wanted: ShaderId) -> bool {
        wanted.means(self.id.object, self.stage)
    }

    /// With the compiler's warnings.
    pub fn compiled_from(
        &self,
        source: &ShaderSource,
        compile: Compile,
    ) -> Result<(Shader, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (code, entry_point, warnings) =
            compile(source, self.stage, &self.entry_point, self.code.get(1).copied().unwrap_or(0))?;
        Ok((self.with_code(code, entry_point), warnings))
    }
}
