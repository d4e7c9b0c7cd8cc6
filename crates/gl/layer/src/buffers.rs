//! The calls that make, map and write buffers.

use crate::calls::Passing;
use crate::context::Context;
use crate::mapped::{Buffer, Mapped};
use framelens_file::checksum;
use framelens_file::runs::RunWriter;
use framelens_gl_api::{Command, Kind, Type, call, gl};
use framelens_gl_driver::pointers::Words;
use framelens_gl_driver::{buffer_binding, zeros_for};
use framelens_gl_state::Key;
use framelens_schema::Malformed;
use std::sync::atomic::Ordering::Relaxed;

pub fn concerns(original: Command) -> bool {
    use Command::*;
    may_let_write(original)
        || matches!(
            original,
            BufferData
                | NamedBufferData
                | BufferStorage
                | NamedBufferStorage
                | DeleteBuffers
                | MapBuffer
                | MapBufferRange
                | MapNamedBuffer
                | MapNamedBufferRange
                | FlushMappedBufferRange
                | FlushMappedNamedBufferRange
                | UnmapBuffer
                | UnmapNamedBuffer
                | GetBufferPointerv
                | GetNamedBufferPointerv
        )
}

/// Whether the command may write a buffer, or bind one where the GPU can.
fn may_let_write(original: Command) -> bool {
    use Command::*;
    matches!(
        original,
        BindBuffer
            | BindBufferBase
            | BindBufferRange
            | BindBufferOffsetEXT
            | BindBuffersBase
            | BindBuffersRange
            | TransformFeedbackBufferBase
            | TransformFeedbackBufferRange
            | TexBuffer
            | TexBufferRange
            | TextureBuffer
            | TextureBufferRange
            | TextureBufferEXT
            | TextureBufferRangeEXT
            | MultiTexBufferEXT
            | BufferSubData
            | NamedBufferSubData
            | CopyBufferSubData
            | CopyNamedBufferSubData
            | NamedCopyBufferSubDataEXT
            | ClearBufferData
            | ClearBufferSubData
            | ClearNamedBufferData
            | ClearNamedBufferSubData
            | ClearNamedBufferDataEXT
            | ClearNamedBufferSubDataEXT
            | GetQueryBufferObjectiv
            | GetQueryBufferObjectuiv
            | GetQueryBufferObjecti64v
            | GetQueryBufferObjectui64v
    )
}

fn with_mapped<T>(context: &Context, work: impl FnOnce(&mut Mapped) -> T) -> Option<T> {
    context.session.record(|recorder| {
        let result = work(&mut recorder.mapped);
        context.session.mirrors.store(recorder.mapped.mirrors(), Relaxed);
        Ok(result)
    })
}

/// The buffer that an argument names, or that is bound to the target that it names.
pub unsafe fn buffer_at(context: &Context, call: Words, place: usize) -> Option<Key> {
    let (word, driver) = (call.words[place] as u32, &context.driver);
    let name = match call.command.definition().parameters[place].element {
        Type::Name(_) => word,
        _ if matches!(word, gl::ARRAY_BUFFER | gl::ELEMENT_ARRAY_BUFFER) => driver.unsigned(buffer_binding(word)?),
        _ => driver.quietly(|| Some(driver.unsigned(buffer_binding(word)?)))?,
    };
    (name != 0).then(|| context.buffer_key(name))
}

unsafe fn names_at<'a>(call: Words, count: usize, place: usize) -> &'a [u32] {
    let (count, names) = ((call.words[count] as i32).max(0) as usize, call.words[place] as *const u32);
    if names.is_null() { &[] } else { std::slice::from_raw_parts(names, count) }
}

unsafe fn note_writes(context: &Context, call: Words) {
    use Command::*;
    let (original, parameters) = (call.command.original(), &call.command.definition().parameters);
    let written: Vec<Key> = match original {
        BindBuffer | BindBufferBase | BindBufferRange | BindBuffersBase | BindBuffersRange
            if !matches!(
                call.words[0] as u32,
                gl::SHADER_STORAGE_BUFFER
                    | gl::ATOMIC_COUNTER_BUFFER
                    | gl::TRANSFORM_FEEDBACK_BUFFER
                    | gl::PIXEL_PACK_BUFFER
                    | gl::QUERY_BUFFER
            ) =>
        {
            return;
        }
        BindBuffersBase | BindBuffersRange => {
            names_at(call, 2, 3).iter().map(|&name| context.buffer_key(name)).collect()
        }
        CopyBufferSubData => buffer_at(context, call, 1).into_iter().collect(),
        // Unless it is mapped now, mapping it will read it.
        BufferSubData | ClearBufferData | ClearBufferSubData if context.session.mirrors.load(Relaxed) == 0 => {
            return with_mapped(context, Mapped::forget_freshness).unwrap_or_default();
        }
        BufferSubData | ClearBufferData | ClearBufferSubData => buffer_at(context, call, 0).into_iter().collect(),
        _ => parameters
            .iter()
            .rposition(|one| one.element == Type::Name(Kind::Buffer))
            .and_then(|place| buffer_at(context, call, place))
            .into_iter()
            .collect(),
    };
    with_mapped(context, |mapped| {
        written.into_iter().for_each(|key| mapped.buffers.entry(key).or_default().is_written = true)
    });
}

pub unsafe fn pass(context: &mut Context, call: &mut Passing) {
    use Command::*;
    let original = call.command.original();
    if may_let_write(original) {
        return note_writes(context, call.view());
    }
    if original == DeleteBuffers {
        let keys = names_at(call.view(), 0, 1).iter().map(|&name| context.buffer_key(name));
        return with_mapped(context, |mapped| {
            keys.for_each(|key| _ = (mapped.unmap(key), mapped.buffers.remove(&key)))
        })
        .unwrap_or_default();
    }
    let Some(key) = buffer_at(context, call.view(), 0) else { return };
    match original {
        BufferData | NamedBufferData | BufferStorage | NamedBufferStorage => allocate(context, call, key),
        FlushMappedBufferRange | FlushMappedNamedBufferRange => {
            push(context);
            record_part(context, key, |_| Some(call.words[1]..call.words[1].saturating_add(call.words[2])));
        }
        UnmapBuffer | UnmapNamedBuffer => unmap(context, call, key),
        GetBufferPointerv | GetNamedBufferPointerv => {
            call.pass();
            let addresses = with_mapped(context, |mapped| {
                mapped.buffers.get(&key)?.mapping.as_ref().map(|one| (one.address, one.program_address()))
            });
            if let Some(((drivers, programs), out)) = addresses.flatten().zip((call.words[2] as *mut u64).as_mut()) {
                *out = if *out == drivers { programs } else { *out };
            }
        }
        _ => map(context, call, key),
    }
}

unsafe fn allocate(context: &Context, call: &mut Passing, key: Key) {
    let (zeros, data) = (zeros_for(call.view()).map(|bytes| vec![0u8; bytes]), call.words[2]);
    call.words[2] = zeros.as_ref().map_or(data, |zeros| zeros.as_ptr() as u64);
    call.pass();
    call.words[2] = data;
    with_mapped(context, |mapped| {
        let buffer = mapped.buffers.entry(key).or_default();
        // Storage that is mapped persistently cannot be replaced.
        if buffer.mapping.as_ref().is_none_or(|mapping| mapping.access & gl::MAP_PERSISTENT_BIT == 0) {
            *buffer = Buffer { mapping: None, is_defined: data != 0 || zeros.is_some(), is_written: buffer.is_written };
            mapped.set_fresh(key, zeros.is_some());
        }
    });
}

unsafe fn map(context: &mut Context, call: &mut Passing, key: Key) {
    let address @ 1.. = call.pass() else { return };
    let (range, access) = match *call.words {
        [_, offset, length, access] => (offset..offset + length, access as u32),
        _ => {
            let (reads, writes) = (call.words[1] as u32 != gl::WRITE_ONLY, call.words[1] as u32 != gl::READ_ONLY);
            (
                0..context.driver.buffer_parameter(key.name, gl::BUFFER_SIZE),
                u32::from(reads) * gl::MAP_READ_BIT + u32::from(writes) * gl::MAP_WRITE_BIT,
            )
        }
    };
    let is_software = access & gl::MAP_PERSISTENT_BIT != 0 && context.driver.is_software();
    let mapped = context.session.record(|recorder| {
        let given = recorder.mapped.map(key, address, range.clone(), access, is_software);
        context.session.mirrors.store(recorder.mapped.mirrors(), Relaxed);
        let given = given.map_err(|cause| Malformed(format!("there is no memory to follow a mapping in: {cause}")))?;
        Ok((given, recorder.mapped.buffers[&key].is_defined))
    });
    let Some((given, is_defined)) = mapped else { return };
    call.answer(given);
    let is_read = access & (gl::MAP_READ_BIT | gl::MAP_PERSISTENT_BIT) == gl::MAP_READ_BIT;
    if is_read && is_defined && context.session.settings.checksums && context.keeps_calls() {
        let bytes = std::slice::from_raw_parts(address as *const u8, (range.end - range.start) as usize);
        context.add(&call!(AddedBufferReadback(key.name, range.start, bytes.len(), checksum(bytes))));
    }
}

unsafe fn record_part(
    context: &mut Context,
    key: Key,
    part: impl FnOnce(&crate::mapped::Mapping) -> Option<std::ops::Range<u64>>,
) {
    let find = |mapped: &mut Mapped| {
        mapped.buffers.get(&key)?.mapping.as_ref().and_then(|mapping| mapping.runs(part(mapping)?))
    };
    if let Some(runs) = context.keeps_calls().then(|| with_mapped(context, find)).flatten().flatten() {
        context.add(&call!(AddedBufferWrite(key.name, runs.as_slice())));
    }
}

unsafe fn unmap(context: &mut Context, call: &mut Passing, key: Key) {
    push(context);
    record_part(context, key, |mapping| {
        (mapping.access & gl::MAP_FLUSH_EXPLICIT_BIT == 0).then(|| 0..mapping.range.end - mapping.range.start)
    });
    let mapping = with_mapped(context, |mapped| mapped.unmap(key)).flatten();
    call.pass();
    if mapping.is_some_and(|mapping| mapping.hid_contents) && context.keeps_calls() {
        let (driver, mut runs) = (&context.driver, RunWriter::default());
        let contents = driver
            .quietly(|| driver.read_buffer(key.name, 0, driver.buffer_parameter(key.name, gl::BUFFER_SIZE) as usize));
        runs.push(0, &contents.unwrap_or_default());
        context.add(&call!(AddedBufferWrite(key.name, runs.bytes())));
    }
}

/// Shows the driver and the capture what the program has written to persistent mappings.
#[inline]
pub fn push(context: &mut Context) {
    if context.session.mirrors.load(Relaxed) > 0 {
        let (mut writes, group, is_kept) = (Vec::new(), context.group, context.keeps_calls());
        with_mapped(context, |mapped| {
            mapped.push(group, |name, runs| writes.extend(is_kept.then(|| (name, runs.to_vec()))))
        });
        writes.iter().for_each(|(name, runs)| context.add(&call!(AddedBufferWrite(*name, runs.as_slice()))));
    }
}

/// Shows the program what the GPU has written there. It is compared in a replay only if the GPU has finished.
pub fn pull(context: &mut Context, has_finished: bool) {
    if context.session.mirrors.load(Relaxed) > 0 {
        let is_compared =
            has_finished && context.session.settings.checksums && !context.session.has_several_contexts.load(Relaxed);
        let (mut spans, group) = (Vec::new(), context.group);
        with_mapped(context, |mapped| {
            mapped.pull(group, |name, offset, bytes| {
                spans.extend(is_compared.then(|| (name, offset, bytes.len(), checksum(bytes))))
            })
        });
        spans
            .into_iter()
            .for_each(|(name, offset, bytes, sum)| context.add(&call!(AddedBufferReadback(name, offset, bytes, sum))));
    }
}
