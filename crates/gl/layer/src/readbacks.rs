//! Checksums what the program reads back, where all of it is the driver's doing.

use crate::buffers::buffer_at;
use crate::calls::Passing;
use crate::context::Context;
use framelens_gl_api::{Command, Kind, Length, call, gl};
use framelens_gl_driver::pointers::{self, MAX_POINTER_BYTES, Words};
use framelens_gl_driver::readback_rows;

pub unsafe fn pass(context: &mut Context, call: &mut Passing) {
    let parameters = &call.command.definition().parameters;
    let output = parameters
        .iter()
        .enumerate()
        .find_map(|(place, one)| one.length.filter(|_| one.output).map(|length| (place, length)));
    let is_wanted = context.session.settings.checksums && context.is_at_rest() && context.keeps_calls();
    let Some((place, length)) = output.filter(|&(_, length)| length != Length::QueryResult) else { return };
    if pointers::is_offset(&context.driver, length) {
        return context.work += 1;
    } else if !is_wanted || call.words[place] == 0 {
        return;
    }
    context.driver.keep_errors();
    call.pass();
    if context.driver.keep_errors() {
        return;
    }
    let rows = context.driver.quietly(|| {
        let target = call.view().named("texture").map_or(0, |name| context.texture_target(name as u32));
        is_defined(context, call.view()).then(|| readback_rows(&context.driver, call.view(), target))?
    });
    if let Some(rows) = rows.filter(|rows| (1..=MAX_POINTER_BYTES).contains(&rows.end())) {
        context.add(&call!(AddedReadback(
            rows.checksum(std::slice::from_raw_parts(call.words[place] as *const u8, rows.end()))
        )));
    }
}

/// Pixels outside a framebuffer keep what the program had there, and a buffer made with no data holds junk.
unsafe fn is_defined(context: &Context, call: Words) -> bool {
    let driver = &context.driver;
    match call.command.original() {
        Command::ReadPixels | Command::ReadnPixels => {
            let point = match call.unsigned("format") {
                gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL => gl::DEPTH_ATTACHMENT,
                gl::STENCIL_INDEX => gl::STENCIL_ATTACHMENT,
                _ if driver.has(10, 30, &[]) => driver.unsigned(gl::READ_BUFFER),
                _ => gl::COLOR_ATTACHMENT0,
            };
            let size = match driver.read_framebuffer() {
                (_, 0) => context.read_size(),
                (target, _) => {
                    driver.attached(target, point, |name| context.texture_target(name)).map(|attached| attached.size)
                }
            };
            let fits = |side: usize| {
                (call.words[side] as i64) >= 0
                    && call.words[side] + call.words[side + 2] <= size.unwrap_or_default()[side].into()
            };
            fits(0) && fits(1)
        }
        Command::GetBufferSubData | Command::GetNamedBufferSubData => buffer_at(context, call, 0).is_some_and(|key| {
            context
                .session
                .record(|recorder| Ok(recorder.mapped.buffers.get(&key).is_some_and(|buffer| buffer.is_defined)))
                == Some(true)
        }),
        _ => true,
    }
}

impl Context {
    pub fn texture_target(&self, name: u32) -> u32 {
        self.session
            .record(|recorder| {
                Ok(recorder.state.object(self.id, Kind::Texture, name).map_or(0, |texture| texture.target))
            })
            .unwrap_or(0)
    }
}
