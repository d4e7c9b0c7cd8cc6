//! What an API's engine must find out about a frame.

use crate::Mesh;
use framelens_layout::Type;
use framelens_query::*;
use framelens_texel::{Surface, TexelFormat};
use serde_json::{Map, Value};
use std::ops::Range;
use std::rc::Rc;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// One open frame. No call changes the answer to a later one.
pub trait Engine {
    /// Every event, in order, with its `parent` and `end`. Numbers may have gaps.
    fn events(&mut self) -> Result<Rc<[Event]>>;
    /// It must be quick, since a filter may ask for every event's.
    fn arguments(&mut self, at: EventId) -> Result<Map<String, Value>>;
    fn call(&mut self, at: EventId) -> Result<CallDetails>;
    fn state(&mut self, at: EventId) -> Result<PipelineState>;
    fn resources(&mut self) -> Result<Vec<Resource>>;
    fn resource(&mut self, id: ResourceId) -> Result<ResourceDetails>;
    /// Makes the choices that a part leaves open, and checks the others. It gives nothing for a buffer.
    fn choose(&mut self, at: EventId, part: Part) -> Result<Option<Shown>>;
    fn image(&mut self, at: EventId, part: &Shown) -> Result<Surface>;
    fn describe_buffer(&mut self, at: EventId, id: ResourceId) -> Result<BufferUse>;
    /// The range lies inside the buffer.
    fn buffer(&mut self, at: EventId, id: ResourceId, range: Range<u64>) -> Result<Vec<u8>>;
    fn mesh(&mut self, at: EventId, stage: MeshStage, instance: u32) -> Result<Mesh>;
    fn shader(&mut self, id: ShaderId, stage: Option<Stage>) -> Result<ShaderCode>;
    /// Draws again to find out something about each pixel of a target.
    fn paint(&mut self, at: EventId, target: &Shown, question: Question) -> Result<Painting>;
    /// The pixel lies inside the part, which has a sample if it is multisampled.
    fn touches(&mut self, at: EventId, part: &Shown, x: u32, y: u32) -> Result<Vec<Touch>>;
    fn messages(&mut self) -> Result<Vec<Message>>;
    /// Every use of an image or a buffer, in the order of events. Uploads count as writes, and readbacks as reads.
    /// An engine that can list them in one walk of the frame should.
    fn uses(&mut self) -> Result<Vec<(ResourceId, Use)>> {
        let mut all = Vec::new();
        for Resource { named, image, reads, writes, .. } in self.resources()? {
            if reads + writes > 0 && (image.is_some() || named.kind == "buffer") {
                all.extend(self.resource(named.id)?.uses.into_iter().map(|one| (named.id, one)));
            }
        }
        all.sort_by_key(|(_, one)| one.event);
        Ok(all)
    }
    /// The images whose whole contents are undefined, in order: from the frame's start, or from just before an event's
    /// own uses, or just after one that allocates them. Any write defines them again.
    fn undefined_images(&mut self) -> Result<Vec<(Option<EventId>, ResourceId)>> {
        Err(FailureKind::Unsupported.because("the engine does not know which contents are undefined"))
    }
    /// The events that bind what is bound already.
    fn redundant_binds(&mut self) -> Result<Vec<EventId>> {
        Err(FailureKind::Unsupported.because("the engine does not follow binds"))
    }
}

/// An open frame that can also be changed and measured.
pub trait Laboratory: Engine {
    /// The edits that every answer is given under. At first they are the request's.
    fn edits(&self) -> Vec<Edit>;
    /// It costs little to go back to edits that were set before.
    fn set_edits(&mut self, edits: &[Edit]) -> Result<()>;
    fn clock(&mut self) -> Result<Clock>;
    /// Runs the frame once, with no pass split, and times some spans of it. Spans may nest. More of them disturb it more.
    fn time(&mut self, spans: &[EventRange]) -> Result<Timing>;
    /// Runs the frame once. There is one for each draw and dispatch, in order.
    fn count(&mut self) -> Result<Vec<Work>>;
    /// Reads the hardware counters whose names hold one of these words, for spans that do not overlap or cut a pass.
    fn counters(&mut self, words: &[String], spans: &[EventRange]) -> Result<(Vec<Counter>, Vec<Vec<f64>>)>;
    /// The cost of a shader as it is after the edits, in the frame's first pipeline that has it. Fails with the reason
    /// if a source other than the best has nothing to say.
    fn listing(&mut self, id: ShaderId, stage: Option<Stage>, source: &CostSource) -> Result<Listing>;
    fn compile(&mut self, id: ShaderId, source: &ShaderSource) -> Result<Compiled>;
    /// The frame's last event, and the picture that it has then: what it presented, or else its last colour target.
    fn picture(&mut self) -> Result<Option<(EventId, Shown)>>;
    /// Tells how far a long view has come. It fails if nobody is waiting any more.
    fn progress(&mut self, share: f32) -> Result<()>;
}

/// In nanoseconds of the GPU's work, without the gaps in which it waited for the host.
pub struct Timing {
    pub frame: f64,
    /// For each span, its start and its length.
    pub spans: Vec<(f64, f64)>,
}

pub struct Work {
    pub event: EventId,
    pub counts: Counts,
    /// Each with its name. There are none if the event is disabled.
    pub shaders: Rc<[(ShaderId, Stage, String)]>,
}

/// A buffer, and how an event sees it.
pub struct BufferUse {
    pub named: Named,
    pub bytes: u64,
    /// The range that the event binds, and the type there. Vertices, indices and texels are an array with no count.
    pub bound: Option<(Range<u64>, Type)>,
}

pub struct ShaderCode {
    pub name: String,
    pub stage: Stage,
    pub entry_point: String,
    pub code: Code,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Code {
    Spirv(Rc<[u32]>),
    /// As the program gave it.
    Glsl(Rc<str>),
    /// The text of an ARB vertex or fragment program.
    ArbAssembly(Rc<str>),
    /// The program loaded a binary that only its driver can read.
    DriverBinary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// 1 where the draw's primitives lie, whatever the tests.
    Covered,
    /// 1 on their edges.
    Edges,
    /// 2 where a fragment passes this one test, and 1 where all fail it: culling, scissor, stencil or depth.
    Passes(Test),
    /// How many fragments the pass has rasterised so far, before depth and stencil tests. It may stop at 255.
    Fragments,
    /// One more than the place in [`Painting::shaders`] of the fragment shader that last drew there in the frame.
    Shaders,
}

pub struct Painting {
    /// One for each pixel, in rows from the top. Zero means untouched.
    pub values: Vec<u32>,
    /// Each with its name. Draws without a fragment shader have no id.
    pub shaders: Vec<(Option<ShaderId>, String)>,
}

/// What a pixel holds. Colour is as stored; for a depth or stencil image it is that value, then zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stored {
    pub colour: [f64; 4],
    pub depth: Option<f64>,
    pub stencil: Option<u8>,
}

/// An event that reached a pixel, with the values that were read from the GPU around it.
pub struct Touch {
    pub event: EventId,
    pub role: Role,
    pub before: Option<Stored>,
    pub after: Stored,
    /// Present for a draw to the image as an attachment.
    pub draw: Option<DrawTouch>,
    pub note: Option<String>,
}

pub struct DrawTouch {
    pub graphics: Graphics,
    /// The colour target's place among the blends, and its format. Absent for a depth or stencil image.
    pub colour: Option<(usize, TexelFormat)>,
    /// The depth and stencil tests come before the shader, so a discarded fragment still writes them.
    pub early_tests: bool,
    /// Every fragment in order, with no culling and no test. None means that all were clipped by depth. Absent if
    /// they could not be found out.
    pub fragments: Option<Vec<RawFragment>>,
}

#[derive(Clone, Copy, Debug)]
pub struct RawFragment {
    pub primitive: Option<u32>,
    pub front_facing: bool,
    pub discarded: bool,
    /// What the shader wrote as its sample mask, or all ones.
    pub sample_mask: u32,
    pub output: Option<[f64; 4]>,
    /// The alpha of the shader's first output, which alpha to coverage and the alpha test read; 1 if it has none.
    pub alpha: f64,
    /// With the precision of the depth attachment, so that it compares exactly with [`Stored::depth`].
    pub depth: f64,
}
