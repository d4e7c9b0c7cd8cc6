//! Turns a recorded call's arguments into the driver's.

use super::Executor;
use crate::{Result, bad_file, unsupported};
use arrayvec::ArrayVec;
use framelens_gl_api::{Call, Command, Kind, Length, MAX_PARAMETERS, Type, Value, Word, gl};
use framelens_gl_driver::pointers::{self, LOWEST_ADDRESS, MAX_POINTER_BYTES, Words};
use framelens_gl_driver::{Driver, zeros_for};
use framelens_schema::Arena;
use std::alloc::Layout;

/// Stands for a name that the program never made, so that the call fails as it did.
const NO_SUCH_NAME: u32 = 0x7fff_fff1;
/// Spare zeros after every array, for a parameter that takes more values than we know of.
const SPARE_BYTES: usize = 64;
const MAX_KEPT_BYTES: usize = 16 << 20;

pub type Arguments = ArrayVec<u64, MAX_PARAMETERS>;

/// An aligned copy, followed by zeros up to `least`.
#[expect(clippy::mut_from_ref, reason = "each call gives new memory")]
fn copy<'a>(arena: &'a Arena, bytes: &[u8], least: usize) -> &'a mut [u8] {
    let size = bytes.len().max(least) + SPARE_BYTES;
    // SAFETY: sizes are far below the limit of a layout, and every byte is written before the slice is made.
    unsafe {
        let start = arena.alloc_layout(Layout::from_size_align_unchecked(size, 16)).as_ptr();
        start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        start.add(bytes.len()).write_bytes(0, size - bytes.len());
        std::slice::from_raw_parts_mut(start, size)
    }
}

fn deletes(command: Command) -> bool {
    command.definition().name.starts_with("glDelete")
}

/// A pbuffer may have only a front buffer, which then stands for both of a window's.
fn in_front(buffer: u32) -> u32 {
    match buffer {
        gl::BACK => gl::FRONT,
        gl::BACK_LEFT => gl::FRONT_LEFT,
        other => other,
    }
}

impl Executor {
    unsafe fn name(&mut self, driver: &Driver, command: Command, kind: Kind, name: u32) -> u32 {
        if name == 0 {
            return 0;
        }
        let key = self.key(kind, name);
        self.names
            .real(key)
            .or_else(|| (!deletes(command)).then(|| self.names.adopt(driver, key))?)
            .unwrap_or(NO_SUCH_NAME)
    }

    /// Makes a call in the current context without following it, and gives the driver's result.
    pub unsafe fn issue(&mut self, driver: &Driver, call: &Call) -> Result<u64> {
        let Some(words) = self.translate(driver, call)? else { return Ok(0) };
        let (result, definition) = (driver.invoke(call.command, &words), call.command.definition());
        if let Some(upload) = driver.upload_to_keep(Words { command: call.command, words: &words }) {
            let key = self.recorded_key(Kind::Texture, upload.texture);
            self.state.objects.entry(key).and_modify(|texture| upload.keep_in(texture));
        }
        if definition.returns == Some(Type::Name(Kind::Program)) && call.result != 0 {
            self.names.insert(self.key(Kind::Program, call.result as u32), result as u32);
        } else if let Some(last) =
            words.len().checked_sub(1).filter(|&last| definition.parameters[last].length.is_some())
            && let Some(kind) = call.kind(last).filter(|_| matches!(call.values[last], Value::Bytes(_)))
        {
            for (index, name) in call.elements::<u32>(last).enumerate().filter(|&(_, name)| name != 0) {
                if definition.parameters[last].output {
                    self.names.insert(self.key(kind, name), *(words[last] as *const u32).add(index));
                } else if deletes(call.command) {
                    self.names.remove(self.key(kind, name));
                }
            }
        }
        Ok(result)
    }

    /// The pointers last until the next call. Nothing if the call has an address whose bytes the capture lacks,
    /// which the program's driver had refused.
    pub unsafe fn translate(&mut self, driver: &Driver, call: &Call) -> Result<Option<Arguments>> {
        if self.arena.allocated_bytes() > MAX_KEPT_BYTES {
            self.arena = Arena::new();
        }
        self.arena.reset();
        let (command, parameters) = (call.command, &call.command.definition().parameters);
        let mut words: Arguments = (0..parameters.len()).map(|place| call.get(place)).collect();
        for (place, parameter) in parameters.iter().enumerate() {
            words[place] = match (parameter.length, call.values[place]) {
                (None, _) => match (call.kind(place), &parameter.element) {
                    (Some(kind), _) => self.name(driver, command, kind, words[place] as u32).into(),
                    (_, Type::Location) if self.names.any_moved() => {
                        let program = if place == 0 { self.state.uniform_program(self.current) } else { call.get(0) };
                        self.names.location(self.key(Kind::Program, program), call.get(place)).to_word()
                    }
                    _ => continue,
                },
                (Some(Length::Retained), _) => self.retained(
                    Words { command, words: &words },
                    pointers::rows(driver, Words { command, words: &words }, place).end(),
                )?,
                (Some(Length::Null), _) | (_, Value::Omitted) => 0,
                (Some(length), Value::Word(word)) if word < LOWEST_ADDRESS || pointers::is_offset(driver, length) => {
                    word
                }
                // The draw that reads it brings its bytes.
                (Some(Length::Vertices), _) => 0,
                (_, Value::Word(_)) => return Ok(None),
                (Some(length), Value::Bytes(bytes)) => {
                    let least = pointers::rows(driver, Words { command, words: &words }, place).end();
                    if least > MAX_POINTER_BYTES {
                        return Ok(None);
                    }
                    self.pointer(driver, call, place, length, bytes, least)?
                }
            };
        }
        self.amend(call, &mut words);
        Ok(Some(words))
    }

    unsafe fn pointer(
        &mut self,
        driver: &Driver,
        call: &Call,
        place: usize,
        length: Length,
        bytes: &[u8],
        least: usize,
    ) -> Result<u64> {
        if let Some(kind) = call.kind(place).filter(|_| !call.command.definition().parameters[place].output) {
            let names: Vec<u32> =
                call.elements(place).map(|name| self.name(driver, call.command, kind, name)).collect();
            return Ok(copy(&self.arena, framelens_gl_api::bytes_of(&names), least).as_ptr() as u64);
        }
        let own = copy(&self.arena, bytes, least);
        let start = own.as_ptr() as u64;
        match length {
            Length::Texts(count) => {
                let lengths = bytes.split_inclusive(|&byte| byte == 0).map(<[u8]>::len);
                let texts: Vec<u64> =
                    lengths.scan(start, |next, length| Some(std::mem::replace(next, *next + length as u64))).collect();
                if (texts.len() as i64) < call.get(count) {
                    return Err(bad_file(format!(
                        "the capture is malformed: {:?} lacks some of its texts",
                        call.command
                    )));
                }
                return Ok(self.arena.alloc_slice_copy(&texts).as_ptr() as u64);
            }
            // Where the indices follow the offsets, those count from their start.
            Length::IndexLists if !pointers::is_offset(driver, length) => {
                for offset in own[..least].as_chunks_mut().0 {
                    *offset = (start
                        + least as u64
                        + u64::from_le_bytes(*offset).min(bytes.len().saturating_sub(least) as u64))
                    .to_le_bytes();
                }
            }
            _ => {}
        }
        Ok(start)
    }

    /// The memory of a feedback or selection buffer, which lasts as long as its context.
    fn retained(&mut self, call: Words, bytes: usize) -> Result<u64> {
        let live = self.contexts.get_mut(&self.current).filter(|_| bytes <= MAX_POINTER_BYTES);
        let live = live.ok_or_else(|| unsupported(format!("{:?} asks for more than 1,000 MiB", call.command)))?;
        let kept = &mut live.retained[usize::from(call.command == Command::SelectBuffer)];
        // The driver may refuse the call and go on using an earlier one.
        if kept.last().is_none_or(|last| last.len() * 4 < bytes) {
            kept.push(vec![0; bytes.div_ceil(4).next_power_of_two()]);
        }
        Ok(kept.last_mut().map_or(0, |last| last.as_mut_ptr() as u64))
    }

    /// Changes what would not do the same here as in the program.
    unsafe fn amend(&mut self, call: &Call, words: &mut Arguments) {
        use Command::*;
        let original = call.command.original();
        match original {
            BufferData | NamedBufferData | BufferStorage | NamedBufferStorage => {
                if let Some(bytes) = zeros_for(Words { command: call.command, words }) {
                    words[2] = copy(&self.arena, &[], bytes).as_ptr() as u64;
                }
                if matches!(original, BufferStorage | NamedBufferStorage)
                    && (self.goes_back || words[3] as u32 & gl::MAP_WRITE_BIT != 0)
                {
                    words[3] |= u64::from(gl::DYNAMIC_STORAGE_BIT);
                }
            }
            UniformBlockBinding | ShaderStorageBlockBinding => {
                words[1] = self
                    .names
                    .block(self.key(Kind::Program, call.get(0)), original != UniformBlockBinding, call.get(1))
                    .into();
            }
            DrawBuffer
            | ReadBuffer
            | NamedFramebufferDrawBuffer
            | NamedFramebufferReadBuffer
            | FramebufferDrawBufferEXT
            | FramebufferReadBufferEXT
            | DrawBuffers
            | NamedFramebufferDrawBuffers
            | FramebufferDrawBuffersEXT => {
                let last = words.len() - 1;
                if matches!(original, DrawBuffer | DrawBuffers)
                    && call.elements(last).any(|buffer| matches!(buffer, gl::FRONT | gl::FRONT_LEFT))
                    && self.window().is_some_and(|window| window.double_buffered)
                {
                    self.warn("the program draws to a window's front buffer, which a replay does not keep apart from the back".into());
                }
                if self.contexts.get(&self.current).is_some_and(|live| live.has_only_front) {
                    let buffers: Vec<u32> = call
                        .elements(last)
                        .map(|buffer| {
                            if buffer == gl::BACK && !call.bytes(last).is_empty() {
                                gl::FRONT_LEFT
                            } else {
                                in_front(buffer)
                            }
                        })
                        .collect();
                    match call.values[last] {
                        Value::Bytes(_) => (words[last] as *mut u32).copy_from(buffers.as_ptr(), buffers.len()),
                        _ => words[last] = buffers.first().map_or(0, |&buffer| buffer.into()),
                    }
                }
            }
            // With no buffer, the offset is an address of the program's.
            _ if call.command.definition().name.ends_with("OffsetEXT") && call.named::<u32>("buffer") == Some(0) => {
                words.last_mut().into_iter().for_each(|offset| *offset = 0);
            }
            _ => {}
        }
    }
}
