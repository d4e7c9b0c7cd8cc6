//! GLX and EGL: which contexts and drawables exist, which are current, and when a frame is presented.

use crate::calls::Passing;
use crate::context::{self, Context};
use crate::drawables::{Surface, System};
use crate::loading::{GL, proc_address};
use crate::recorder::Recorder;
use crate::session::Session;
use crate::{buffers, captures, routes};
use framelens_file::{Device, Fact};
use framelens_gl_api::{Call, Command, Effect, Value, added, call, egl, gl, is_hidden};
use framelens_gl_driver::Driver;
use framelens_gl_state::Id;
use framelens_schema::Malformed;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// The program's handles, which may be used again, and our ids for them, which never are.
#[derive(Default)]
pub struct Handles {
    /// Each with its id, its group and its display.
    contexts: FxHashMap<(System, u64), (Id, Id, u64)>,
    /// Each with its id, or zero until it is first current, and the X drawable behind it.
    drawables: FxHashMap<(System, u64), (Id, u64)>,
    /// The contexts that are current on some thread, with their drawables.
    current: FxHashMap<Id, [Id; 2]>,
    /// Destroyed, but still current or still needed to keep a group alive.
    ending_contexts: Vec<(Id, Id)>,
    ending_drawables: Vec<Id>,
    counts: [Id; 2],
}

impl Handles {
    fn new_context(&mut self, key: (System, u64), shared: u64, display: u64) -> (Id, Id, u64) {
        self.counts[0] += 1;
        let group = self.contexts.get(&(key.0, shared)).map_or(self.counts[0], |other| other.1);
        self.contexts.insert(key, (self.counts[0], group, display));
        (self.counts[0], group, display)
    }

    fn surface(&mut self, system: System, handle: u64) -> Option<Surface> {
        // GLX also takes plain X windows.
        let (id, native) = (handle != 0).then(|| self.drawables.entry((system, handle)).or_insert((0, handle)))?;
        if *id == 0 {
            self.counts[1] += 1;
            *id = self.counts[1];
        }
        Some(Surface { id: *id, handle, native: *native, ..Surface::default() })
    }
}

pub unsafe fn handle(call: &mut Passing) {
    use Command::*;
    let (command, words) = (call.command, call.words.to_vec());
    let system = if command.name().starts_with("egl") { System::Egl } else { System::Glx };
    let shared = match command {
        GlxGetProcAddress | GlxGetProcAddressARB | EglGetProcAddress => {
            let found = call.pass();
            return call.answer(proc_address(words[0] as _, found as _) as u64);
        }
        GlxCreateContext | GlxCreateContextAttribsARB | EglCreateContext => Some(words[2]),
        GlxCreateNewContext | GlxCreateContextWithConfigSGIX => Some(words[3]),
        _ => None,
    };
    let made = match command {
        GlxCreateWindow | GlxCreatePixmap | GlxCreateGLXPixmap | GlxCreateGLXPixmapWithConfigSGIX => Some(words[2]),
        GlxCreatePbuffer | GlxCreateGLXPbufferSGIX | EglCreatePbufferSurface => Some(0),
        _ => None,
    };
    // Merely asking about GL starts no recording.
    let Some(session) = (if shared.is_some() || made.is_some() { Session::start() } else { Session::current() }) else {
        return;
    };
    match command {
        _ if command.effect() == Effect::Present => return present(session, call),
        GlxMakeCurrent => return make_current(session, call, system, [words[0], words[1], words[1], words[2]]),
        GlxMakeContextCurrent | GlxMakeCurrentReadSGI | EglMakeCurrent => {
            return make_current(session, call, system, [words[0], words[1], words[2], words[3]]);
        }
        EglReleaseThread if context::current().is_some_and(|context| context.lock().surfaces.system == system) => {
            return make_current(session, call, system, [0; 4]);
        }
        GlxDestroyContext | GlxDestroyWindow | GlxDestroyPbuffer | EglDestroyContext | EglDestroySurface
        | EglTerminate => settle_current(),
        GlxCreateContextAttribsARB => create_with_errors(call, 0),
        EglCreateContext => create_with_errors(call, egl::NONE),
        _ => {}
    }
    let result = call.pass();
    record(session, call);
    if let Some(context) = context::current().filter(|_| command == GlxUseXFont) {
        context.lock().record_font(words[3] as u32..(words[3] as u32).saturating_add((words[2] as i32).max(0) as u32));
    }
    session.record(|recorder| {
        let handles = &mut recorder.handles;
        match command {
            _ if shared.is_some() && result != 0 => {
                _ = handles.new_context((system, result), shared.unwrap_or(0), words[0])
            }
            _ if made.is_some() && result != 0 => {
                _ = handles.drawables.insert((system, result), (0, made.unwrap_or(0)))
            }
            GlxDestroyContext | EglDestroyContext | EglTerminate => {
                let ends = |&(of, handle): &(System, u64), &mut (.., display): &mut (Id, Id, u64)| {
                    of == system && words.get(1).map_or(display == words[0], |&named| named == handle)
                };
                handles
                    .ending_contexts
                    .extend(handles.contexts.extract_if(ends).map(|(_, (id, group, _))| (id, group)));
            }
            GlxDestroyWindow
            | GlxDestroyPixmap
            | GlxDestroyGLXPixmap
            | GlxDestroyPbuffer
            | GlxDestroyGLXPbufferSGIX
            | EglDestroySurface => {
                handles.ending_drawables.extend(handles.drawables.remove(&(system, words[1])).map(|(id, _)| id));
            }
            _ => return Ok(()),
        }
        sweep(session, recorder)
    });
}

/// Our own questions rely on errors, which in a context of KHR_no_error would be undefined behaviour.
unsafe fn create_with_errors(call: &mut Passing, list_end: u32) {
    // GLX has the same number.
    const NO_ERROR: u32 = egl::CONTEXT_OPENGL_NO_ERROR_KHR;
    let place = call.words.len() - 1;
    let given @ 1.. = call.words[place] else { return };
    let names = (0..).map(|pair| (given as *const u32).add(2 * pair)).take_while(|&name| *name != list_end);
    let kept = names.filter(|&name| *name != NO_ERROR).flat_map(|name| [*name, *name.add(1)]);
    let attributes: Vec<u32> = kept.chain([list_end]).collect();
    call.words[place] = attributes.as_ptr() as u64;
    call.pass();
    call.words[place] = given;
}

unsafe fn record(session: &Session, call: &mut Passing) {
    if let Some(mut context) = context::current().map(Mutex::lock) {
        if context.keeps_calls() {
            context.encode(routes::of(call.command), call);
        }
        return context.flush();
    }
    let recorded = Call {
        command: call.command,
        values: call.words.iter().map(|&word| Value::Word(word)).collect(),
        result: call.pass(),
    };
    session.record(|recorder| recorder.add(session, 0, &recorded));
}

/// Takes what we still need of the current context, which may be about to go.
unsafe fn settle_current() {
    if let Some(mut context) = context::current().map(Mutex::lock).filter(|context| context.surfaces.is_still_current())
    {
        context.take_picture_of_only_frame();
        context.collect_pictures(0);
    }
}

/// Ends the contexts and drawables that nothing holds any more.
fn sweep(session: &Session, recorder: &mut Recorder) -> Result<(), Malformed> {
    let Handles { contexts, current, ending_contexts, ending_drawables, .. } = &mut recorder.handles;
    recorder.stream.status().open_connections.store(contexts.len() as u32, Release);
    // A replay makes a context when it is first current, and must then have another to share with.
    let awaits_member =
        |group| contexts.values().any(|&(id, of, _)| of == group && !recorder.contexts.contains_key(&id));
    let ended: Vec<_> = ending_contexts
        .extract_if(.., |&mut (id, group)| !current.contains_key(&id) && !awaits_member(group))
        .collect();
    let drawables: Vec<_> =
        ending_drawables.extract_if(.., |id| current.values().all(|used| !used.contains(id))).collect();
    for (id, group) in ended {
        if recorder.contexts.remove(&id).is_some() {
            recorder.add(session, 0, &call!(AddedDestroyContext(id)))?;
        }
        if recorder.state.contexts.values().all(|other| other.description.group != group) {
            recorder.mapped.forget_group(group);
        }
    }
    drawables
        .into_iter()
        .filter(|&id| id != 0)
        .try_for_each(|id| recorder.add(session, 0, &call!(AddedDestroyDrawable(id))))
}

unsafe fn present(session: &Session, call: &mut Passing) {
    let mut context = context::current().map(Mutex::lock);
    if let Some(context) = context.as_deref_mut() {
        context.catch_up();
        buffers::push(context);
        if context.surfaces.draw.is_some_and(|draw| [draw.handle, draw.native].contains(&call.words[1])) {
            context.take_picture_of_window();
        }
    }
    drop(context);
    call.pass();
    record(session, call);
    let mut context = context::current().map(Mutex::lock);
    context.iter_mut().for_each(|context| context.check_sizes_now_and_then());
    captures::finish_frame(session, context.as_deref_mut());
}

unsafe fn make_current(
    session: &'static Session,
    call: &mut Passing,
    system: System,
    [display, draw, read, handle]: [u64; 4],
) {
    if handle == 0 {
        settle_current();
    }
    let before = context::current().map(Mutex::lock).map(|mut context| {
        // A thread may have a context of each kind, and then lets go of only one.
        let stays = handle == 0 && context.surfaces.system != system;
        buffers::push(&mut context);
        context.flush();
        (context.id, stays)
    });
    if call.pass() == 0 || before.is_some_and(|(_, stays)| stays) {
        return record(session, call);
    }
    let found = session.record(|recorder| {
        let handles = &mut recorder.handles;
        before.inspect(|(id, _)| _ = handles.current.remove(id));
        let known = handles.contexts.get(&(system, handle)).copied();
        Ok((handle != 0).then(|| {
            let (id, group, _) = known.unwrap_or_else(|| handles.new_context((system, handle), 0, display));
            let surfaces = [draw, read].map(|drawable| handles.surface(system, drawable));
            handles.current.insert(id, surfaces.map(|surface| surface.map_or(0, |surface| surface.id)));
            (id, group, surfaces, recorder.contexts.get(&id).cloned())
        }))
    });
    let others = session.record(|recorder| {
        let is_shared = recorder.handles.current.len() > 1;
        let has_begun = !session.has_several_contexts.swap(is_shared, Relaxed) && is_shared;
        Ok(recorder.contexts.values().filter(|_| has_begun).cloned().collect::<Vec<_>>())
    });
    // Another thread's calls so far come before any of this one's.
    others.iter().flatten().for_each(|other| other.lock().flush());
    context::set_current(found.flatten().map(|(id, group, surfaces, known)| {
        let shared = known.unwrap_or_else(|| introduce(session, id, group, surfaces[0].is_some()));
        attach(&mut shared.lock(), system, display, surfaces);
        shared
    }));
    record(session, call);
    session.record(|recorder| sweep(session, recorder));
}

/// Describes a context that is current for the first time.
unsafe fn introduce(session: &'static Session, id: Id, group: Id, has_drawable: bool) -> context::SharedContext {
    let driver = Driver::new(&GL);
    let config = has_drawable.then(|| driver.quietly(|| driver.window_config()));
    if driver.es && driver.version < 20 {
        crate::session::unrecorded(session, "the vertex arrays of OpenGL ES 1".into());
    }
    let (es, version, flags) = (driver.es, driver.version, driver.flags);
    let description =
        added::to_json(&added::Context { es, version, core: !es && !driver.compatibility, flags, group, config });
    let device =
        Device { name: driver.string(gl::RENDERER), api_version: driver.string(gl::VERSION), ..Device::default() };
    let hidden = driver.extensions.iter().filter(|name| is_hidden(name)).cloned().collect();
    let context = Arc::new(Mutex::new(Context::new(session, id, group, driver)));
    session.record(|recorder| {
        [Fact::Device(device), Fact::Hidden(hidden)].iter().for_each(|fact| recorder.stream.fact(fact));
        recorder.contexts.insert(id, Arc::clone(&context));
        recorder.add(session, id, &call!(AddedContext(description.as_slice())))
    });
    context
}

unsafe fn attach(context: &mut Context, system: System, display: u64, [draw, read]: [Option<Surface>; 2]) {
    let ids = |surfaces: [Option<Surface>; 2]| surfaces.map(|surface| surface.map_or(0, |surface| surface.id));
    (context.surfaces.system, context.surfaces.display, context.may_be_awaited) = (system, display, true);
    if ids([draw, read]) == ids([context.surfaces.draw, context.surfaces.read]) {
        return context.check_sizes_now_and_then();
    }
    let configured = |surface: Surface| {
        let known = context.session.record(|recorder| Ok(recorder.state.drawables.get(&surface.id).copied())).flatten();
        let config = || context.driver.quietly(|| context.driver.window_config());
        Surface {
            described: known.unwrap_or_else(|| added::Drawable { config: config(), ..surface.described }),
            ..surface
        }
    };
    (context.surfaces.draw, context.surfaces.read) = (draw.map(configured), read.map(configured));
    context.check_sizes();
    let [draw, read] = ids([draw, read]);
    context.session.record(|recorder| recorder.add(context.session, context.id, &call!(AddedMakeCurrent(draw, read))));
}
