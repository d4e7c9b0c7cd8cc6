//! Gives a capture's calls to the driver, and follows them.
//!
//! It never maps the program's buffers, so it needs none of the program's fences: writes become `glBufferSubData`.

mod accumulation;
mod arguments;
mod client_arrays;
mod contexts;
mod editing;
mod fill;
mod keyframes;
mod names;
mod programs;

pub use accumulation::Accumulation;
pub use keyframes::context_of;
pub use names::Names;
pub use programs::links;

use crate::edit::Editor;
use crate::platform::Platform;
use crate::{Result, bad_file, malformed};
use framelens_engine::Files;
use framelens_file::runs;
use framelens_gl_api::{COMMAND_COUNT, Call, Command, Effect, Kind, Length, Value, gl};
use framelens_gl_driver::pointers::{self, Words};
use framelens_gl_driver::{Driver, readback_rows};
use framelens_gl_state::{Id, Key, State};
use framelens_query::{Replies, Reply};
use framelens_schema::Arena;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

pub struct Executor {
    pub state: State,
    pub names: Names,
    pub editor: Editor,
    /// The context that is current, or zero.
    pub current: Id,
    /// Whether to repeat the program's readbacks, so that they can be compared.
    pub compares: bool,
    /// A checkpoint will be taken, so even immutable buffers must accept their old contents.
    pub goes_back: bool,
    pub checkpoint: Option<Box<crate::checkpoint::Checkpoint>>,
    /// The driver's name if it is not the program's, so that its results need not be the same bytes.
    pub other_device: Option<String>,
    platform: Platform,
    contexts: FxHashMap<Id, contexts::Live>,
    surfaces: FxHashMap<Id, usize>,
    pub accumulations: FxHashMap<Id, Accumulation>,
    /// The current context's, once it has been made current with the drawables that the state names.
    driver: Option<Rc<Driver>>,
    /// Which commands the state follows, as far as they have been met.
    followed: Vec<Option<bool>>,
    /// The checksum of what the next call read.
    next_readback: Option<u64>,
    arena: Arena,
    warned: FxHashSet<String>,
    warnings: Vec<String>,
}

/// Something that the program read back.
pub struct Compared {
    pub resource: Key,
    pub recorded: u64,
    pub replayed: u64,
}

fn has_waited(call: &Call) -> bool {
    call.command.original() == Command::ClientWaitSync
        && matches!(call.result as u32, gl::ALREADY_SIGNALED | gl::CONDITION_SATISFIED)
}

impl Executor {
    pub unsafe fn new(files: &Files, device: Option<&str>) -> Result<Self> {
        let recorded = files.last().devices().next().map_or("", |device| &device.name);
        let (platform, _) = Platform::choose(device, recorded)?;
        let (other_device, differences) = crate::portable::compare(files, platform)?.unzip();
        let mut executor = Executor {
            other_device,
            state: State::default(),
            names: Names::default(),
            editor: Editor::default(),
            current: 0,
            compares: false,
            goes_back: false,
            checkpoint: None,
            platform,
            contexts: FxHashMap::default(),
            surfaces: FxHashMap::default(),
            accumulations: FxHashMap::default(),
            driver: None,
            followed: vec![None; COMMAND_COUNT],
            next_readback: None,
            arena: Arena::new(),
            warned: FxHashSet::default(),
            warnings: Vec::new(),
        };
        files.warnings().chain(differences.into_iter().flatten()).for_each(|warning| executor.warn(warning));
        Ok(executor)
    }

    pub fn warn(&mut self, warning: String) {
        if self.warned.insert(warning.clone()) {
            self.warnings.push(warning);
        }
    }

    /// Each is given once.
    pub fn send_warnings(&mut self, replies: &mut dyn Replies) -> Result {
        self.warnings.drain(..).try_for_each(|warning| replies.send(Reply::Warning(warning), &[]))
    }

    /// The object that a name of the program's stands for in the current context.
    #[inline]
    pub fn key(&self, kind: Kind, name: u32) -> Key {
        self.state.key(self.current, kind, name)
    }

    /// The driver's name for an object of the current context, or zero.
    pub fn real(&self, kind: Kind, name: u32) -> u32 {
        self.names.real(self.key(kind, name)).unwrap_or(0)
    }

    /// Makes one of a context's calls.
    pub unsafe fn execute(&mut self, context: Id, call: &Call) -> Result<Option<Compared>> {
        if self.state.skips(call) {
            return Ok(None);
        }
        self.save_before(context, call)?;
        let mut compared = None;
        match call.command.effect() {
            // llvmpipe 22 lets a write to a storage buffer overtake a draw that reads it.
            Effect::Ask if has_waited(call) => {
                self.driver.iter().filter(|driver| driver.is_software()).for_each(|driver| driver.Finish())
            }
            Effect::Window | Effect::Unrecorded | Effect::Ask => {}
            Effect::Present => self.driver.iter().for_each(|driver| driver.Flush()),
            Effect::Added => compared = self.execute_added(context, call)?,
            effect => {
                let driver = self.make_current(context)?;
                match effect {
                    Effect::Read => compared = self.read(&driver, call)?,
                    _ if matches!(call.command, Command::Accum | Command::Clear) && self.accumulate(&driver, call) => {}
                    _ if programs::links(call.command) => return self.link(&driver, call).map(|()| None),
                    _ => _ = self.issue(&driver, call)?,
                }
                if effect == Effect::Draw
                    || call.command.original() == Command::ArrayElement
                        && self.state.contexts.get(&context).is_some_and(|one| !one.in_primitive)
                {
                    self.end_isolation(&driver);
                }
            }
        }
        self.follow(context, call)?;
        Ok(compared)
    }

    #[inline]
    fn follow(&mut self, context: Id, call: &Call) -> Result {
        let is_followed = *self.followed[call.command as usize].get_or_insert_with(|| State::follows(call.command));
        if is_followed || self.state.contexts.get(&context).is_some_and(|one| one.compiling.is_some()) {
            self.state.apply(context, call).map_err(malformed)?;
        }
        Ok(())
    }

    unsafe fn execute_added(&mut self, context: Id, call: &Call) -> Result<Option<Compared>> {
        match call.command {
            Command::AddedReadback => self.next_readback = Some(call.get(0)),
            Command::AddedPixelStore => self.make_current(context)?.PixelStorei(call.get(0), call.get(1)),
            Command::AddedTexels => self.fill(context, call)?,
            Command::AddedFeedbackCount => self.make_current(context)?.count_in_feedback(call.get(0)),
            Command::AddedQueryResult => self.make_current(context)?.count_in_query(
                self.real(Kind::Query, call.get(0)),
                call.get(1),
                call.get(2),
            ),
            Command::AddedClientArrays => self.set_client_arrays(context, call)?,
            Command::AddedBufferWrite => {
                let driver = self.make_current(context)?;
                let write = |target, run: Option<(u64, &[u8])>| {
                    run.map(|(offset, bytes)| {
                        driver.BufferSubData(target, offset as isize, bytes.len() as isize, bytes.as_ptr().cast())
                    })
                };
                let buffer = self.real(Kind::Buffer, call.get(0));
                let written = driver
                    .with_buffer(buffer, |target| runs::read(call.bytes(1)).try_for_each(|run| write(target, run)));
                written.ok_or_else(|| bad_file("the capture is malformed: a write to a buffer is cut short"))?;
            }
            Command::AddedBufferReadback if self.compares => {
                let (driver, resource) = (self.make_current(context)?, self.key(Kind::Buffer, call.get(0)));
                let bytes = driver.read_buffer(self.real(Kind::Buffer, resource.name), call.get(1), call.get(2));
                return Ok(Some(Compared {
                    resource,
                    recorded: call.get(3),
                    replayed: framelens_file::checksum(&bytes.unwrap_or_default()),
                }));
            }
            _ => self.follow_window_system(context, call)?,
        }
        Ok(None)
    }

    unsafe fn read(&mut self, driver: &Driver, call: &Call) -> Result<Option<Compared>> {
        let (recorded, parameters) = (self.next_readback.take(), &call.command.definition().parameters);
        let Some(place) = parameters.iter().position(|parameter| parameter.output) else { return Ok(None) };
        if call.values[place] != Value::Omitted {
            if pointers::is_offset(driver, parameters[place].length.unwrap_or(Length::Omitted)) {
                self.issue(driver, call)?;
            }
            return Ok(None);
        }
        let Some(recorded) = recorded.filter(|_| self.compares) else { return Ok(None) };
        let Some(mut words) = self.translate(driver, call)? else { return Ok(None) };
        let named = call.names().next().map(|(kind, name)| self.key(kind, name));
        let target = named.and_then(|key| self.state.objects.get(&key)).map_or(0, |object| object.target);
        let rows = readback_rows(driver, Words { command: call.command, words: &words }, target);
        let rows = rows.filter(|rows| rows.end() <= pointers::MAX_POINTER_BYTES);
        let rows = rows.ok_or_else(|| {
            bad_file(format!("the capture is malformed: {:?} has no readback to compare", call.command))
        })?;
        let mut bytes = vec![0; rows.end()];
        words[place] = bytes.as_mut_ptr() as u64;
        driver.invoke(call.command, &words);
        let resource = named.unwrap_or_else(|| self.bound_source(driver, call));
        Ok(Some(Compared { resource, recorded, replayed: rows.checksum(&bytes) }))
    }

    /// What a call that names no object reads from.
    unsafe fn bound_source(&self, driver: &Driver, call: &Call) -> Key {
        let target = call.named("target").unwrap_or(0);
        let (kind, real) = match framelens_gl_driver::buffer_binding(target) {
            Some(binding) => (Kind::Buffer, driver.unsigned(binding)),
            None if target == 0 => (Kind::Framebuffer, driver.read_framebuffer().1),
            None => (
                Kind::Texture,
                driver.unsigned(framelens_gl_driver::texture_binding(target).unwrap_or(gl::TEXTURE_BINDING_CUBE_MAP)),
            ),
        };
        self.key(kind, self.names.recorded(self.key(kind, real)).unwrap_or(0))
    }
}
