//! Answers each view from what the engine finds out.

use crate::images::{self, Texture};
use crate::overlays::Marks;
use crate::recent::Recent;
use crate::{Engine, Mesh, Result, ShowShader, events, history, shaders, tables};
use framelens_query::*;
use std::rc::Rc;

/// The views of one open frame. It keeps what was last read, so that hovering, paging and changing a range cost no replay.
#[derive(Default)]
pub struct Views {
    textures: Recent<(EventId, Shown), Texture>,
    overlays: Recent<(EventId, Shown, Overlay), Marks>,
    meshes: Recent<(EventId, MeshStage, u32), Mesh>,
}

fn is_a_buffer(part: Part, consequence: &str) -> Failure {
    let name = part.resource.map_or("the event's target".into(), |id| format!("resource {id}"));
    FailureKind::BadRequest.because(format!("{name} is a buffer, {consequence}"))
}

fn choose_image(engine: &mut dyn Engine, at: EventId, part: Part) -> Result<Shown> {
    engine.choose(at, part)?.ok_or_else(|| is_a_buffer(part, "and this needs an image"))
}

impl Views {
    /// The answer, and its attachment.
    pub fn answer(
        &mut self,
        engine: &mut dyn Engine,
        view: View,
        show_shader: ShowShader,
    ) -> Result<(Answer, Vec<u8>)> {
        let plain = |answer| (answer, Vec::new());
        Ok(match view {
            View::Events { filter, all, .. } => plain(Answer::Events(events::list(engine, filter.as_deref(), all)?)),
            View::Call { at } => plain(Answer::Call(engine.call(at)?)),
            View::State { at } => plain(Answer::State(Box::new(engine.state(at)?))),
            View::Resources { .. } => plain(Answer::Resources(ResourceList { resources: engine.resources()? })),
            View::Resource { id, .. } => plain(Answer::Resource(engine.resource(id)?)),
            View::Messages { .. } => plain(Answer::Messages(MessageList { messages: engine.messages()? })),
            View::Texture { at, part } => {
                let shown = choose_image(engine, at, part)?;
                plain(Answer::Texture(self.texture(engine, at, &shown)?.summary()?))
            }
            View::Texel { at, part, x, y } => {
                let shown = choose_image(engine, at, part)?;
                plain(Answer::Texel(self.texture(engine, at, &shown)?.texel(x, y)?))
            }
            View::Pixel { at, part, x, y } => {
                let shown = choose_image(engine, at, part)?;
                plain(Answer::Pixel(history::of(engine, at, shown, x, y)?))
            }
            View::Save { at, part, format, display, overlay } => {
                let (saved, file) = self.save(engine, at, part, format, &display, overlay)?;
                (Answer::Save(saved), file)
            }
            View::Buffer { at, resource, offset, bytes, layout, rows, format } => {
                let (table, file) =
                    tables::buffer(engine, at, resource, offset, bytes, layout.as_deref(), rows, format)?;
                (Answer::Buffer(table), file)
            }
            View::Mesh { at, stage, instance, rows, format } => {
                let bytes = |mesh: &Mesh| mesh.records.len() + size_of_val(&mesh.indices[..]);
                let mesh = self.meshes.get((at, stage, instance), || engine.mesh(at, stage, instance), bytes)?;
                let is_model = matches!(format, MeshFormat::Gltf | MeshFormat::Glb) && mesh.clip_position.is_some();
                let graphics = if is_model { engine.state(at)?.graphics } else { None };
                let y_is_up = graphics.is_some_and(|it| it.clip_space.y_is_up);
                let (table, file) = tables::mesh(&mesh, instance, rows, format, y_is_up)?;
                (Answer::Mesh(table), file)
            }
            View::Shader { id, stage, form, .. } => {
                let (text, binary) = shaders::show(id, engine.shader(id, stage)?, form, show_shader)?;
                (Answer::Shader(text), binary)
            }
            View::Texels { at, part } => {
                let image = choose_image(engine, at, part)?;
                let surface = engine.image(at, &image)?;
                (Answer::Texels(Texels { image, encoding: surface.encoding }), surface.bytes)
            }
            _ => return Err(FailureKind::Unsupported.because("this engine cannot measure a frame")),
        })
    }

    fn texture(&mut self, engine: &mut dyn Engine, at: EventId, shown: &Shown) -> Result<Rc<Texture>> {
        let read = || Ok(Texture::new(shown.clone(), engine.image(at, shown)?));
        self.textures.get((at, shown.clone()), read, |texture| texture.surface.bytes.len())
    }

    fn save(
        &mut self,
        engine: &mut dyn Engine,
        at: EventId,
        part: Part,
        format: FileFormat,
        display: &Display,
        overlay: Option<Overlay>,
    ) -> Result<(Saved, Vec<u8>)> {
        if overlay.is_some() && !matches!(format, FileFormat::Png | FileFormat::Rgba8) {
            return Err(FailureKind::BadRequest.because("an overlay is a picture, which can be saved only as a PNG"));
        }
        let Some(shown) = engine.choose(at, part)? else {
            let id = part.resource.filter(|_| format == FileFormat::Raw);
            let id = id.ok_or_else(|| is_a_buffer(part, "which can be saved only as .raw, .bin or .csv"))?;
            let buffer = engine.describe_buffer(at, id)?;
            let saved = Saved { event: at, resource: buffer.named.id, image: None, legend: Vec::new() };
            return Ok((saved, engine.buffer(at, id, 0..buffer.bytes)?));
        };
        let mut legend = Vec::new();
        let file = match format {
            FileFormat::Ktx2 => images::ktx2(engine, at, part, &shown)?,
            FileFormat::Exr => self.texture(engine, at, &shown)?.exr()?,
            FileFormat::Raw => self.texture(engine, at, &shown)?.surface.bytes.clone(),
            FileFormat::Png | FileFormat::Rgba8 => {
                let texture = self.texture(engine, at, &shown)?;
                let mut pixels = texture.rgba8(display)?;
                if let Some(overlay) = overlay {
                    let find = || Marks::find(engine, at, &texture, overlay);
                    let marks = self.overlays.get((at, shown.clone(), overlay), find, Marks::bytes)?;
                    marks.draw_over(&mut pixels);
                    legend.clone_from(&marks.legend);
                }
                if format == FileFormat::Png { images::png(shown.width, shown.height, &pixels, false)? } else { pixels }
            }
        };
        Ok((Saved { event: at, resource: shown.resource.id, image: Some(shown), legend }, file))
    }
}
