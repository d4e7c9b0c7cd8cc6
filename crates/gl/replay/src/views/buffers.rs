//! The types that an event gives buffers.

use crate::frame::{DrawCall, Indirect};
use crate::stage::{Contents, Data, Held, Source, Stage};
use crate::{Result, bad_request};
use framelens_gl_api::{Value, gl};
use framelens_gl_driver::Format;
use framelens_gl_driver::pixels::type_bytes;
use framelens_gl_state::Key;
use framelens_inspect::BufferUse;
use framelens_layout::{Member, Scalar, Type};
use framelens_query::EventKind;
use framelens_texel::{Channel, Encoding};

impl Source {
    pub fn member_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("location{}", self.location))
    }
}

/// The attributes that are interleaved with the first one in a buffer, and where they start.
fn vertices(sources: &[Source], buffer: Key) -> Option<(u64, Type)> {
    let start = |source: &Source| match source.data {
        Data::Buffer(key, start) if key == buffer => Some(start.saturating_add(source.offset.into())),
        _ => None,
    };
    let mut placed: Vec<_> = sources.iter().filter_map(|source| Some((start(source)?, source))).collect();
    placed.sort_by_key(|(start, _)| *start);
    let (first, stride) = placed.first().map(|(start, source)| (*start, source.stride))?;
    let together = placed
        .into_iter()
        .filter(|(start, source)| source.stride == stride && start - first < u64::from(stride.max(1)));
    let member = |(start, source): (u64, &Source)| {
        let integers = Type::Vector(Scalar::Int { bits: 32 }, source.ty.size() as u32 / 4);
        Member {
            name: source.member_name(),
            offset: (start - first) as u32,
            ty: if source.is_fixed_point { integers } else { source.ty.clone() },
        }
    };
    Some((first, Type::rows(Type::Struct { name: "Vertex".into(), members: together.map(member).collect() }, stride)))
}

impl Stage {
    pub(super) unsafe fn buffer_use(&mut self, entry: usize, key: Key) -> Result<BufferUse> {
        self.seek_near(entry)?;
        let (named, at) = (self.frame.named(key), self.frame.id(entry));
        let bytes = self
            .buffer_size(key)?
            .ok_or_else(|| bad_request(format!("buffer {} does not exist at event {at}", named.id)))?;
        let clip = |(offset, size, ty): (u64, u64, Type)| {
            (offset.min(bytes)..if size == 0 { bytes } else { offset.saturating_add(size).min(bytes) }, ty)
        };
        Ok(BufferUse { named, bytes, bound: self.typed_range(entry, key)?.map(clip) })
    }

    /// The offset, the size or zero, and the type of the likeliest use to be meant.
    unsafe fn typed_range(&mut self, entry: usize, buffer: Key) -> Result<Option<(u64, u64, Type)>> {
        let (driver, frame, programs) = (self.driver()?, std::rc::Rc::clone(&self.frame), self.programs_at(entry)?);
        for program in &programs {
            for binding in self.bindings(program)? {
                let Held::Buffer { key, offset, bytes, contents } = binding.held else { continue };
                let ty = match contents {
                    _ if key != buffer => continue,
                    Contents::Block(block) => Type::clone(&block),
                    Contents::Texels(format) => match Format::of(format).map(|format| format.encoding(Channel::Red)) {
                        Some(Encoding::Texels(texels)) => Type::rows(Type::Texel(texels), 0),
                        _ => continue,
                    },
                };
                return Ok(Some((offset, bytes, ty)));
            }
        }
        let (call, is_dispatch) = (frame.acting_call(entry), frame.entries[entry].kind == EventKind::Dispatch);
        if !is_dispatch && let Some((offset, ty)) = vertices(&self.vertex_sources(entry, &programs)?, buffer) {
            return Ok(Some((offset, 0, ty)));
        }
        let own = DrawCall::of(&call);
        if let Some(kind) = own.and_then(|own| own.index_type)
            && self.index_buffer()? == Some(buffer)
        {
            return Ok(Some((
                0,
                0,
                Type::rows(Type::Scalar(Scalar::Uint { bits: 8 * type_bytes(kind).clamp(1, 4) as u32 }), 0),
            )));
        }
        let bound = self
            .bound_buffer(&driver, if is_dispatch { gl::DISPATCH_INDIRECT_BUFFER } else { gl::DRAW_INDIRECT_BUFFER });
        let Some(Indirect { records: Value::Word(offset), stride, fields, .. }) =
            Indirect::of(&call).filter(|_| bound == Some(buffer))
        else {
            return Ok(None);
        };
        let member = |(&name, offset): (&&str, u32)| {
            let scalar = if name == "baseVertex" { Scalar::Int { bits: 32 } } else { Scalar::Uint { bits: 32 } };
            Member { name: name.into(), offset, ty: Type::Scalar(scalar) }
        };
        let record = Type::Struct {
            name: "Arguments".into(),
            members: fields.iter().zip((0..).step_by(4)).map(member).collect(),
        };
        Ok(Some((offset, stride * u64::from(own.map_or(1, |own| own.parts())), Type::rows(record, stride as u32))))
    }
}
