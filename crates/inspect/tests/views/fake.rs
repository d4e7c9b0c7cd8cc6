//! An engine that says what a test has put in it.

use framelens_inspect::*;
use framelens_query::*;
use framelens_texel::{Channel, Component, Encoding, Numeric, Surface, TexelFormat};
use serde_json::{Map, Value, json};
use std::ops::Range;
use std::rc::Rc;

/// The width and height of the one image.
pub const SIZE: u32 = 16;

#[derive(Default)]
pub struct Fake {
    pub events: Vec<Event>,
    /// For the first events, in order.
    pub arguments: Vec<Value>,
    pub graphics: Option<Graphics>,
    pub samples: u32,
    pub aspect: Option<Aspect>,
    /// The first texels. The rest are white.
    pub texels: Vec<[f32; 4]>,
    pub painting: Vec<u32>,
    /// For each instance, the corners of its triangles.
    pub corners: Vec<Vec<[f32; 4]>>,
    pub touches: Vec<Touch>,
    pub asked_arguments: Vec<u64>,
    pub questions: Vec<Question>,
    pub reads: u32,
    pub gpu: crate::gpu::Gpu,
}

pub fn id(number: u64) -> EventId {
    EventId { frame: 1, number }
}

pub fn event(name: &str, kind: EventKind, more: Value) -> Event {
    let mut event = json!({"id": "1:1", "name": name, "kind": kind});
    event.as_object_mut().expect("an object").extend(more.as_object().cloned().unwrap_or_default());
    serde_json::from_value(event).expect("an event")
}

pub fn numbered(events: impl IntoIterator<Item = Event>) -> Vec<Event> {
    let mut events: Vec<_> = events.into_iter().zip(1..).map(|(event, n)| Event { id: id(n), ..event }).collect();
    nest(&mut events);
    events
}

pub fn format(bits: u32, numeric: Numeric) -> TexelFormat {
    let component = |(channel, place)| {
        let numeric = if (channel, numeric) == (Channel::Alpha, Numeric::Srgb) { Numeric::Unorm } else { numeric };
        Component { channel, offset: place * bits, bits, numeric }
    };
    let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
    TexelFormat {
        name: "RGBA".into(),
        bytes: bits / 2,
        components: channels.into_iter().zip(0..).map(component).collect(),
    }
}

/// Triangles over the whole image, with no test and no blending.
pub fn graphics() -> Graphics {
    let copy = json!({"source": "one", "operation": "add", "destination": "zero"});
    let graphics = json!({
        "topology": "triangles", "primitive_restart": false, "attributes": [], "feedback": [],
        "clip_space": {"y_is_up": false, "depth_from_minus_one": false},
        "viewports": [{"x": 0, "y": 0, "width": SIZE, "height": SIZE, "depth": [0, 1]}],
        "scissors": [{"x": 0, "y": 0, "width": SIZE, "height": SIZE}],
        "rasterizer": {"discard": false, "polygon_mode": "fill", "cull_front": false, "cull_back": false,
            "front_clockwise": false, "depth_clamp": false, "line_width": 1},
        "multisample": {"samples": 1, "mask": u32::MAX, "alpha_to_coverage": false, "alpha_to_one": false},
        "depth": {"test": false, "write": false, "compare": "always"},
        "blends": [{"enabled": false, "colour": copy, "alpha": copy, "write_mask": "rgba"}],
        "blend_constants": [0, 0, 0, 0], "more": {},
    });
    serde_json::from_value(graphics).expect("the fixed functions")
}

fn absent<T>() -> Result<T> {
    Err(FailureKind::Unsupported.because("the fake has no such thing"))
}

impl Fake {
    pub fn ask(&mut self, view: View) -> Result<(Answer, Vec<u8>)> {
        self.ask_through(&mut Views::default(), view)
    }

    pub fn ask_through(&mut self, views: &mut Views, view: View) -> Result<(Answer, Vec<u8>)> {
        views.answer(self, view, |_, _, _, _, _, _| absent())
    }
}

impl Engine for Fake {
    fn events(&mut self) -> Result<Rc<[Event]>> {
        Ok(self.events.clone().into())
    }

    fn arguments(&mut self, at: EventId) -> Result<Map<String, Value>> {
        self.asked_arguments.push(at.number);
        Ok(self.arguments.get(at.number as usize - 1).and_then(Value::as_object).cloned().unwrap_or_default())
    }

    fn call(&mut self, _: EventId) -> Result<CallDetails> {
        absent()
    }

    fn state(&mut self, _: EventId) -> Result<PipelineState> {
        let (event, graphics) = (event("vkCmdDraw", EventKind::Draw, json!({})), self.graphics.clone());
        Ok(PipelineState { event, pipeline: None, shaders: vec![], graphics, targets: vec![], inputs: vec![] })
    }

    fn resources(&mut self) -> Result<Vec<Resource>> {
        let named = Named { id: ResourceId(12), name: "Sky Pipeline".into(), kind: "pipeline".into() };
        Ok(vec![Resource { named, bytes: None, image: None, made_by: String::new(), reads: 0, writes: 0 }])
    }

    fn resource(&mut self, _: ResourceId) -> Result<ResourceDetails> {
        absent()
    }

    fn choose(&mut self, _: EventId, part: Part) -> Result<Option<Shown>> {
        let aspect = self.aspect.unwrap_or(Aspect::Colour);
        let shown = json!({
            "resource": {"id": "7", "name": "Target", "kind": "image"},
            "shape": {"format": "RGBA", "width": SIZE, "height": SIZE, "depth": 1, "mips": 1, "layers": 1,
                "samples": self.samples.max(1), "cube": false, "aspects": [aspect]},
            "mip": 0, "layer": 0, "sample": part.sample, "aspect": aspect, "width": SIZE, "height": SIZE, "format": "RGBA",
        });
        Ok(Some(serde_json::from_value(shown).expect("a part")))
    }

    fn image(&mut self, _: EventId, _: &Shown) -> Result<Surface> {
        self.reads += 1;
        let texels = self.texels.iter().copied().chain(std::iter::repeat([1.0; 4])).take((SIZE * SIZE) as usize);
        let (encoding, bytes) =
            (Encoding::Texels(format(32, Numeric::Float)), texels.flatten().flat_map(f32::to_le_bytes));
        Ok(Surface { width: SIZE, height: SIZE, encoding, ktx_format: 0, bytes: bytes.collect() })
    }

    fn describe_buffer(&mut self, _: EventId, _: ResourceId) -> Result<BufferUse> {
        absent()
    }

    fn buffer(&mut self, _: EventId, _: ResourceId, _: Range<u64>) -> Result<Vec<u8>> {
        absent()
    }

    fn mesh(&mut self, _: EventId, _: MeshStage, instance: u32) -> Result<Mesh> {
        use framelens_layout::{Member, Scalar, Type};
        let corners = &self.corners[instance as usize];
        Ok(Mesh {
            stage: MeshStage::Vertex,
            stages: vec![MeshStage::Input, MeshStage::Vertex],
            instances: self.corners.len() as u32,
            topology: self.graphics.as_ref().map_or(Topology::Triangles, |graphics| graphics.topology),
            patch_points: 0,
            indices: (0..corners.len() as u32).map(Some).collect(),
            attributes: vec![Member {
                name: "position".into(),
                offset: 0,
                ty: Type::Vector(Scalar::Float { bits: 32 }, 4),
            }],
            clip_position: Some(0),
            stride: 16,
            records: corners.iter().flatten().flat_map(|value| value.to_le_bytes()).collect(),
        })
    }

    fn shader(&mut self, _: ShaderId, _: Option<Stage>) -> Result<ShaderCode> {
        absent()
    }

    fn paint(&mut self, _: EventId, _: &Shown, question: Question) -> Result<Painting> {
        self.questions.push(question);
        let mut values = self.painting.clone();
        values.resize((SIZE * SIZE) as usize, 0);
        let shader = |n: u32| (Some(ShaderId { object: ResourceId(n.into()), stage: None }), format!("shader {n}"));
        Ok(Painting { shaders: (1..=values.iter().copied().max().unwrap_or(0)).map(shader).collect(), values })
    }

    fn touches(&mut self, _: EventId, _: &Shown, _: u32, _: u32) -> Result<Vec<Touch>> {
        Ok(std::mem::take(&mut self.touches))
    }

    fn messages(&mut self) -> Result<Vec<Message>> {
        absent()
    }
}
