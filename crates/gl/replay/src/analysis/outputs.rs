//! What a draw's stages give, through transform feedback.
//!
//! For the vertex stage the draw is made with points, which gives one record for each vertex in the order of the input.
//! Later stages give whole primitives. Instances come one after the other, so the wanted one starts where a draw of
//! those before it ends.

use super::Subject;
use crate::edit::assembly_of;
use crate::shading::Purpose;
use framelens_engine::Result;
use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::Driver;
use framelens_glsl::{Numbers, Output, Unit};
use framelens_inspect::Mesh;
use framelens_layout::{Member, Scalar, Type};
use framelens_query::{Failure, FailureKind, MeshStage, Stage, Topology};

const FIRST_BYTES: u64 = 4 << 20;
/// Every driver captures this many components at once.
const COMPONENTS_AT_ONCE: u32 = 64;

fn words(output: &Output) -> u32 {
    output.components << u8::from(output.numbers == Numbers::Double)
}

fn member(output: &Output, offset: u32) -> Member {
    let scalar = match output.numbers {
        Numbers::Float => Scalar::Float { bits: 32 },
        Numbers::Double => Scalar::Float { bits: 64 },
        Numbers::Int => Scalar::Int { bits: 32 },
        Numbers::Uint | Numbers::Bool => Scalar::Uint { bits: 32 },
    };
    let ty = match output.components {
        1 => Type::Scalar(scalar),
        count @ ..=4 => Type::Vector(scalar, count),
        count => Type::Array { element: Box::new(Type::Scalar(scalar)), count: Some(count), stride: scalar.bytes() },
    };
    Member { name: output.name.clone(), offset, ty }
}

fn position(name: &str) -> Output {
    Output { name: name.into(), type_name: "vec4".into(), numbers: Numbers::Float, components: 4 }
}

/// The mode of what a stage gives, its topology and its corners.
fn primitive(stage: Stage, units: &[Unit]) -> (u32, Topology, u32) {
    let has = |word| units.iter().any(|unit| unit.mentions(word));
    match stage {
        Stage::Geometry if has("triangle_strip") => (gl::TRIANGLES, Topology::Triangles, 3),
        Stage::Geometry if has("line_strip") => (gl::LINES, Topology::Lines, 2),
        Stage::TessellationEvaluation if !has("point_mode") && has("isolines") => (gl::LINES, Topology::Lines, 2),
        Stage::TessellationEvaluation if !has("point_mode") => (gl::TRIANGLES, Topology::Triangles, 3),
        _ => (gl::POINTS, Topology::Points, 1),
    }
}

struct Capture {
    stage: Stage,
    mode: u32,
    corners: u32,
    instance: u32,
    /// For the vertex stage.
    vertices: Option<u64>,
}

impl Capture {
    /// The records of the instance.
    unsafe fn run(&self, subject: &mut Subject, outputs: &[Output]) -> Result<Vec<u8>> {
        let (driver, mut scratch) = (std::rc::Rc::clone(&subject.bound.driver), subject.scratch());
        let refuse = |why: &str| {
            FailureKind::Unsupported.because(format!("the outputs of event {} cannot be captured: {why}", subject.id()))
        };
        let (too_large, refused) =
            (refuse("they take more than 1 GiB"), refuse("the driver refuses to draw with transform feedback"));
        scratch.pause_feedback();
        let feedback = scratch.make(Gl::GenTransformFeedbacks, Gl::DeleteTransformFeedbacks);
        subject
            .dress(&mut scratch, &Purpose::Capture(self.stage, outputs.iter().map(|it| it.name.clone()).collect()))?;
        let (buffer, query) =
            (scratch.make(Gl::GenBuffers, Gl::DeleteBuffers), scratch.make(Gl::GenQueries, Gl::DeleteQueries));
        scratch.bind(Gl::BindBuffer, gl::TRANSFORM_FEEDBACK_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING, buffer);
        scratch.bind(Gl::BindTransformFeedback, gl::TRANSFORM_FEEDBACK, gl::TRANSFORM_FEEDBACK_BINDING, feedback);
        scratch.switch(gl::RASTERIZER_DISCARD, true);
        let bytes = u64::from(4 * self.corners * outputs.iter().map(words).sum::<u32>());
        let mut fill = |instances: u32, room: u64| -> Result<u64> {
            driver.BindBufferBase(gl::TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
            driver.BufferData(gl::TRANSFORM_FEEDBACK_BUFFER, room as isize, std::ptr::null(), gl::STREAM_READ);
            driver.BeginQuery(gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
            driver.BeginTransformFeedback(self.mode);
            let is_on = driver.drain_errors().is_empty();
            let drawn = subject.draw(self.vertices.map(|_| gl::POINTS), Some(instances));
            driver.EndTransformFeedback();
            driver.EndQuery(gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
            let written = Driver::ask(|out| driver.GetQueryObjectuiv(query, gl::QUERY_RESULT, out.cast())) as u32;
            if drawn? && is_on { Ok(u64::from(written) * bytes) } else { Err(refused.clone()) }
        };
        let instances = u64::from(self.instance) + 1;
        let mut room = self.vertices.map_or(FIRST_BYTES, |vertices| (vertices * instances + 1).saturating_mul(bytes));
        let end = loop {
            match fill(
                self.instance + 1,
                Some(room).filter(|&room| room <= Mesh::MAX_BYTES).ok_or_else(|| too_large.clone())?,
            )? {
                end if end + bytes <= room => break end,
                _ => room *= 4,
            }
        };
        let (start, mut all) = (self.vertices.map(|_| end / instances * (instances - 1)), None);
        let start = match start {
            None if self.instance > 0 => {
                all = driver.read_buffer(buffer, 0, end as usize);
                fill(self.instance, room)?.min(end)
            }
            start => start.unwrap_or(0),
        };
        let records = all.map(|mut all| all.split_off(start as usize));
        records.or_else(|| driver.read_buffer(buffer, start, (end - start) as usize)).ok_or(refused)
    }
}

unsafe fn capture(subject: &mut Subject, stage: Stage, instance: u32, mesh: &mut Mesh) -> Result {
    let refuse = |why: &str| -> Failure {
        FailureKind::Unsupported.because(format!("event {} has no mesh after its input: {why}", subject.id()))
    };
    if !subject.bound.driver.has(40, 32, &["ARB_transform_feedback2", "OES_geometry_shader"]) {
        return Err(refuse("that needs the transform feedback of OpenGL 4.0 or ES 3.2"));
    } else if assembly_of(&subject.bound, Stage::Vertex).is_some() {
        return Err(refuse("the outputs of an ARB vertex program cannot be captured"));
    }
    let units = subject.units(stage)?;
    let mut outputs = vec![position("gl_Position")];
    outputs.extend(units.is_empty().then(|| position("eye_position")));
    for output in units.iter().flat_map(Unit::varyings) {
        (!outputs.contains(&output)).then(|| outputs.push(output));
    }
    let has_position = units.is_empty() || units.iter().any(|unit| unit.mentions("gl_Position"));
    outputs.drain(..usize::from(!has_position));
    let (mode, topology, corners) = primitive(stage, &units);
    let vertices = (stage == Stage::Vertex).then(|| mesh.indices.iter().flatten().count() as u64);
    let (capture, mut sum) = (Capture { stage, mode, corners, instance, vertices }, 0);
    let fit = |one: &Output, next: &Output| {
        sum += words(one);
        // A double must be aligned, which it is at the start.
        let fits = sum + words(next) <= COMPONENTS_AT_ONCE
            && next.numbers != Numbers::Double
            && one.numbers != Numbers::Double;
        sum *= u32::from(fits);
        fits
    };
    let (mut pending, mut columns): (Vec<_>, _) = (outputs.chunk_by(fit).collect(), Vec::new());
    pending.reverse();
    (mesh.attributes, mesh.stride) = (Vec::new(), 0);
    while let Some(group) = pending.pop() {
        let (records, start) = match capture.run(subject, group) {
            Ok(records) => (records, mesh.stride),
            // A driver may not know an output that nothing writes.
            Err(failure) if failure.kind == FailureKind::Unsupported && (group.len() > 1 || !columns.is_empty()) => {
                pending.extend(group.chunks(1).rev().filter(|_| group.len() > 1));
                continue;
            }
            Err(failure) => return Err(failure),
        };
        for output in group {
            mesh.attributes.push(member(output, mesh.stride));
            mesh.stride += 4 * words(output);
        }
        columns.push((records, (mesh.stride - start) as usize));
    }
    let count = columns
        .iter()
        .map(|(records, stride)| records.len() / stride)
        .min()
        .or(vertices.map(|it| it as usize))
        .unwrap_or(0);
    if vertices.is_none() {
        (mesh.topology, mesh.indices) = (topology, (0..count as u32).map(Some).collect());
    } else if vertices != Some(count as u64) {
        let why =
            format!("the driver gave {count} vertices for event {}, which has {}", subject.id(), vertices.unwrap_or(0));
        return Err(FailureKind::Unsupported.because(why));
    }
    let mut next = 0;
    for index in &mesh.indices {
        match index {
            Some(_) => {
                columns.iter().for_each(|(records, stride)| mesh.records.extend(&records[next * stride..][..*stride]))
            }
            None => mesh.records.resize(mesh.records.len() + mesh.stride as usize, 0),
        }
        next += usize::from(index.is_some());
    }
    mesh.clip_position = has_position.then_some(0);
    Ok(())
}

/// Fills in a mesh of a stage after the input.
pub unsafe fn mesh(frame: &mut crate::stage::Stage, entry: usize, instance: u32, mesh: &mut Mesh) -> Result {
    let (subject, stage) = (
        &mut Subject::at(frame, entry)?,
        match mesh.stage {
            MeshStage::Tessellation => Stage::TessellationEvaluation,
            MeshStage::Geometry => Stage::Geometry,
            _ => Stage::Vertex,
        },
    );
    let draw = subject.stage.draw_numbers(entry)?.unwrap_or_default();
    mesh.indices = subject.stage.indices(entry, draw)?;
    let outcome = if mesh.indices.is_empty() { Ok(()) } else { capture(subject, stage, instance, mesh) };
    subject.may_store()?.then(|| subject.stage.spoil());
    outcome
}
