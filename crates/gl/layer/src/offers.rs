//! What the program is told the driver can do: all that we can record, and what we provide ourselves.

use crate::calls::Passing;
use crate::context::Context;
use framelens_gl_api::{Command, gl, is_hidden};
use parking_lot::Mutex;
use std::ffi::CString;

const PROVIDED: [&str; 2] = ["GL_EXT_debug_tool", "GL_GREMEDY_frame_terminator"];
// Of GL_EXT_debug_tool, which is in no registry.
const DEBUG_TOOL: u32 = 0x6789;
const DEBUG_TOOL_NAME: u32 = 0x678a;
const DEBUG_TOOL_PURPOSE: u32 = 0x678b;

pub fn concerns(original: Command) -> bool {
    use Command::*;
    matches!(original, GetString | GetStringi | GetIntegerv | GetInteger64v | GetFloatv | GetDoublev | IsEnabled)
}

/// The extensions that a context shows, one by one and as one text.
pub struct Offered(Vec<CString>, CString);

/// Programs keep these texts after their context has gone, as drivers let them.
static LISTS: Mutex<Vec<&'static Offered>> = Mutex::new(Vec::new());

fn offered(context: &mut Context) -> &'static Offered {
    context.offered.get_or_insert_with(|| {
        let kept = context
            .driver
            .extensions
            .iter()
            .map(String::as_str)
            .filter(|name| !is_hidden(name) && !PROVIDED.contains(name));
        let names: Vec<&str> = kept.chain(PROVIDED).collect();
        let all = CString::new(names.iter().flat_map(|name| [name, " "]).collect::<String>()).unwrap_or_default();
        let mut lists = LISTS.lock();
        lists.iter().copied().find(|list| list.1 == all).unwrap_or_else(|| {
            let list = Box::leak(Box::new(Offered(
                names.into_iter().filter_map(|name| CString::new(name).ok()).collect(),
                all,
            )));
            lists.push(list);
            list
        })
    })
}

pub unsafe fn pass(context: &mut Context, call: &mut Passing) {
    match (call.command.original(), call.words[0] as u32) {
        // We cannot record ES 1 anyway, and its programs need their extensions.
        _ if context.driver.es && context.driver.version < 20 => {}
        (Command::IsEnabled, DEBUG_TOOL) => call.answer(1),
        (Command::GetString, DEBUG_TOOL_NAME) => call.answer(c"framelens".as_ptr() as u64),
        (Command::GetString, DEBUG_TOOL_PURPOSE) => call.answer(c"Frame debugger".as_ptr() as u64),
        (Command::GetString, gl::EXTENSIONS) if call.pass() != 0 => call.answer(offered(context).1.as_ptr() as u64),
        (Command::GetStringi, gl::EXTENSIONS) => match offered(context).0.get(call.words[1] as usize) {
            Some(name) => call.answer(name.as_ptr() as u64),
            // The driver may have more, and must raise the error.
            None => {
                let index = std::mem::replace(&mut call.words[1], u32::MAX.into());
                call.pass();
                call.words[1] = index;
            }
        },
        (query, gl::NUM_EXTENSIONS)
            if context.driver.version >= 30 && call.words.get(1).is_some_and(|&out| out != 0) =>
        {
            let (count, out) = (offered(context).0.len(), call.words[1]);
            call.pass();
            match query {
                Command::GetIntegerv => *(out as *mut i32) = count as i32,
                Command::GetInteger64v => *(out as *mut i64) = count as i64,
                Command::GetFloatv => *(out as *mut f32) = count as f32,
                Command::GetDoublev => *(out as *mut f64) = count as f64,
                _ => {}
            }
        }
        _ => {}
    }
}
