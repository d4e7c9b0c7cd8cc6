//! The way of one call: what is recorded before the driver sees it, and what after.

use crate::context::{self, Context};
use crate::loading::GL;
use crate::routes::{self, Route};
use crate::session::{self, Session};
use crate::{buffers, captures, offers, readbacks, window_system};
use framelens_file::Marker;
use framelens_gl_api::{Call, Command, Effect, added, call, gl};
use framelens_gl_driver::pixels::UNPACK;
use framelens_gl_driver::pointers::Words;
use framelens_recorder::GraphicsCall;
use parking_lot::MutexGuard;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;

/// A call of the program's on its way to the driver.
pub struct Passing<'a> {
    pub command: Command,
    pub words: &'a mut [u64],
    result: Option<u64>,
}

impl Passing<'_> {
    /// The driver gets the call once, however often this is asked.
    #[inline]
    pub unsafe fn pass(&mut self) -> u64 {
        *self.result.get_or_insert_with(|| GL.invoke(self.command, self.words))
    }

    /// Sets what the program gets. Unless it has had the call, the driver then never does.
    pub fn answer(&mut self, result: u64) {
        self.result = Some(result);
    }

    pub fn view(&self) -> Words<'_> {
        Words { command: self.command, words: self.words }
    }
}

#[inline(never)]
pub unsafe fn intercept(command: Command, words: &mut [u64]) -> u64 {
    let mut call = Passing { command, words, result: None };
    // The driver, or a debug callback, is calling.
    let Some(_inside) = GraphicsCall::enter() else { return call.pass() };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let route = routes::of(command);
        if matches!(route.definition.effect, Effect::Window | Effect::Present) {
            return window_system::handle(&mut call);
        }
        let Some(context) = context::current() else { return };
        let mut context = context.lock();
        context.catch_up();
        if route.is_plain {
            call.pass();
            if context.keeps_calls() {
                context.encode(route, &mut call);
                context.flush_if_due();
            }
        } else {
            handle(&mut context, route, &mut call);
        }
    }));
    if outcome.is_err() {
        Session::current().and_then(|session| {
            session.record(|_| Err::<(), _>(framelens_schema::Malformed("an internal error".into())))
        });
    }
    call.pass()
}

/// Names a call that we cannot record, and gives the driver's function.
pub fn unrecorded(command: Command) -> (*const c_void, Option<GraphicsCall>) {
    let inside = GraphicsCall::enter();
    let is_question = ["glGet", "glIs"].iter().any(|start| command.name().starts_with(start));
    if let Some(session) = Session::current().filter(|_| inside.is_some() && !is_question) {
        session::unrecorded(session, format!("calls of {}", command.name()));
    }
    (GL.function(command), inside)
}

unsafe fn handle(context: &mut MutexGuard<Context>, route: &Route, call: &mut Passing) {
    before(context, route, call);
    if context.surfaces.is_in_doubt
        && matches!(route.definition.effect, Effect::Draw | Effect::Clear)
        && context.draw_framebuffer == 0
        && context.is_at_rest()
    {
        context.surfaces.is_in_doubt = false;
        call.pass();
        context.check_sizes();
    }
    if route.definition.effect == Effect::Draw && route.original != Command::End {
        // It is in the stream even if it crashes the driver.
        record(context, route, call);
        context.secure();
        call.pass();
        return;
    }
    match route.original {
        // Another thread may want a keyframe while this one waits.
        Command::ClientWaitSync => _ = MutexGuard::unlocked(context, || call.pass()),
        Command::FrameTerminatorGREMEDY => call.answer(0),
        Command::GetError if !context.in_primitive => call.answer(context.driver.program_error().into()),
        _ if context.in_primitive => {}
        _ if route.definition.effect == Effect::Read => readbacks::pass(context, call),
        original if buffers::concerns(original) => buffers::pass(context, call),
        original if offers::concerns(original) => offers::pass(context, call),
        _ => {}
    }
    if !route.deletes {
        call.pass();
    }
    before_recording(context, route, call);
    let start = record(context, route, call);
    // Once the driver has a deletion, another thread may be given the name.
    if route.deletes {
        context.session.deletions.fetch_add(1, Relaxed);
        context.flush_if_due();
        call.pass();
    }
    after(context, route, call, start);
}

unsafe fn before(context: &mut Context, route: &Route, call: &mut Passing) {
    use Command::*;
    if route.is_work {
        context.count_work();
        if matches!(route.definition.effect, Effect::Draw | Effect::Clear) || route.original == BlitFramebuffer {
            context.last_target = Some(context.draw_framebuffer);
        }
    }
    if context.in_primitive {
        return;
    }
    let shows_writes = route.is_work
        || route.definition.effect == Effect::Read
        || matches!(route.original, Begin | Flush | Finish | FenceSync | MemoryBarrier);
    if shows_writes {
        buffers::push(context);
    }
    match route.original {
        _ if route.reads_arrays => context.add_client_arrays(call.view()),
        Begin => context.begin_primitive(),
        Viewport => context.see_viewport(call.words[2], call.words[3]),
        DeleteFramebuffers | DeleteTextures | DeleteRenderbuffers
            if context.last_target.is_some_and(|name| name != 0) =>
        {
            context.take_picture_of_only_frame()
        }
        _ if route.unpacks && context.compiling.is_some() => {
            let values = UNPACK.values(&context.driver);
            if values != context.list_unpack {
                values.iter().for_each(|&(pname, value)| context.add(&call!(AddedPixelStore(pname, value))));
                context.list_unpack = values;
            }
        }
        _ => {}
    }
}

/// Adds the calls of ours that must come first, but depend on what the driver did.
unsafe fn before_recording(context: &mut Context, route: &Route, call: &mut Passing) {
    use Command::*;
    match route.original {
        LinkProgram | ProgramBinary | CreateShaderProgramv | CreateShaderProgramEXT if !context.in_primitive => {
            let program = if route.definition.returns.is_some() { call.pass() } else { call.words[0] } as u32;
            let interface = added::to_json(&context.driver.quietly(|| context.driver.interface(program)));
            let start = context.log.len();
            context.describe(AddedInterface);
            call!(AddedInterface(program, interface.as_slice())).append_to(&mut context.log);
            context.follow_from(start);
        }
        ArrayElement => context.see_element(call.words[0] as i32),
        End => context.end_primitive(),
        _ => {}
    }
}

/// Gives the call's place in the log.
unsafe fn record(context: &mut Context, route: &Route, call: &mut Passing) -> usize {
    let start = context.log.len();
    let is_news = route.is_followed && context.is_news(route, call.words);
    if is_news || context.keeps_calls() || is_marker(route.original) {
        context.encode(route, call);
    }
    if is_news {
        context.follow_from(start);
    }
    start
}

fn is_marker(original: Command) -> bool {
    matches!(original, Command::DebugMessageInsert | Command::InsertEventMarkerEXT | Command::StringMarkerGREMEDY)
}

unsafe fn after(context: &mut Context, route: &Route, call: &mut Passing, start: usize) {
    use Command::*;
    let mut marker = None;
    match route.original {
        Begin => context.in_primitive = context.driver.compatibility && call.words[0] as u32 <= gl::PATCHES,
        BindFramebuffer if call.words[0] as u32 != gl::READ_FRAMEBUFFER => {
            context.draw_framebuffer = call.words[1] as u32
        }
        DeleteFramebuffers | NewList | EndList => {
            context.flush();
            let state = context.session.record(|recorder| {
                Ok(recorder.state.contexts.get(&context.id).map(|one| (one.draw_framebuffer, one.compiling.is_some())))
            });
            let (framebuffer, is_compiling) = state.flatten().unwrap_or_default();
            (context.draw_framebuffer, context.compiling) = (framebuffer, is_compiling.then_some(context.log.len()));
            context.in_primitive &= route.original != EndList;
            context.list_unpack.clear();
        }
        FenceSync => context.last_fence = (call.pass(), context.work),
        ClientWaitSync if matches!(call.pass() as u32, gl::ALREADY_SIGNALED | gl::CONDITION_SATISFIED) => {
            buffers::pull(context, context.last_fence == (call.words[0], context.work));
        }
        GetSynciv => buffers::pull(context, false),
        Finish => buffers::pull(context, true),
        FrameTerminatorGREMEDY => marker = Some(Marker::EndFrame),
        original if is_marker(original) => {
            let recorded = Call::all_in(&context.log[start..]).flatten().next();
            marker = recorded.and_then(|recorded| Marker::of(&recorded.text(recorded.values.len() - 1)));
        }
        _ if route.unpacks && context.driver.es => context.keep_upload(call.view()),
        _ if route.sets_array && !context.in_primitive => context.see_pointer(call.view()),
        _ if route.definition.effect == Effect::Read => buffers::pull(context, false),
        _ => {}
    }
    if !context.keeps_calls() {
        context.log.clear();
    }
    let submits = matches!(route.original, Flush | Finish);
    if submits || route.definition.effect == Effect::Read {
        context.flush();
    } else if route.is_work {
        context.secure();
    } else {
        context.flush_if_due();
    }
    captures::after_call(context, marker, submits);
}

impl Context {
    /// False for a bind of an object that the state already knows, which is most of them.
    fn is_news(&mut self, route: &Route, words: &[u64]) -> bool {
        let name = match route.original {
            Command::BindTexture | Command::BindBuffer => words[1],
            Command::BindBufferBase | Command::BindBufferRange => words[2],
            _ => return true,
        };
        let (deletions, (seen_at, known)) = (self.session.deletions.load(Relaxed), &mut self.known_binds);
        if std::mem::replace(seen_at, deletions) != deletions {
            known.clear();
        }
        known.insert((words[0] as u32, name as u32))
    }
}
