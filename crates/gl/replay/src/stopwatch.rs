//! Moments in the GPU's work, and the time that each frame of a replay takes.
//!
//! A GPU writes a timestamp between calls. A software driver shades only when it must, so there the replay waits for it
//! and reads the host's clock.

use crate::executor::Executor;
use crate::scratch::without_query_buffer;
use crate::{Result, unsupported};
use framelens_gl_api::{Call, Command, Effect, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Id;
use framelens_query::Architecture;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Instant;

const SOFTWARE: [&str; 4] = ["llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"];
const TILING: [&str; 6] = ["Mali", "Adreno", "PowerVR", "Apple", "V3D", "Vivante"];

pub unsafe fn architecture(driver: &Driver) -> Architecture {
    let renderer = driver.string(gl::RENDERER);
    match [&SOFTWARE[..], &TILING].map(|names| names.iter().any(|name| renderer.contains(name))) {
        [true, _] => Architecture::Software,
        [_, true] => Architecture::TileBased,
        _ => Architecture::Immediate,
    }
}

pub enum Stamp {
    Host(u64),
    Query(Rc<Driver>, u32),
}

impl Stamp {
    pub unsafe fn take(driver: &Rc<Driver>, architecture: Architecture) -> Result<Stamp> {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        if architecture == Architecture::Software {
            driver.Finish();
            return Ok(Stamp::Host(ORIGIN.elapsed().as_nanos() as u64));
        } else if !driver.has(33, 0, &["ARB_timer_query", "EXT_disjoint_timer_query"]) {
            return Err(unsupported("this driver cannot time anything: it has no timer queries"));
        }
        let mut query = 0;
        driver.GenQueries(1, &mut query);
        if driver.es {
            driver.QueryCounterEXT(query, gl::TIMESTAMP)
        } else {
            driver.QueryCounter(query, gl::TIMESTAMP)
        }
        Ok(Stamp::Query(Rc::clone(driver), query))
    }

    /// In nanoseconds. Its own context is current.
    pub unsafe fn read(self) -> u64 {
        let (driver, query) = match self {
            Stamp::Host(time) => return time,
            Stamp::Query(driver, query) => (driver, query),
        };
        let (mut time, _direct) = (0, without_query_buffer(&driver));
        match driver.es {
            true => driver.GetQueryObjectui64vEXT(query, gl::QUERY_RESULT, &mut time),
            false => driver.GetQueryObjectui64v(query, gl::QUERY_RESULT, &mut time),
        }
        driver.DeleteQueries(1, &query);
        time
    }
}

/// Runs from a context's first action until the context or the frame changes.
#[derive(Default)]
pub struct Stopwatch {
    running: Option<(Id, Architecture, Stamp)>,
    total: u64,
}

/// A query can be made neither inside a primitive nor while a list is compiled.
fn is_at_rest(executor: &Executor, context: Id) -> bool {
    executor.state.contexts.get(&context).is_some_and(|own| !own.in_primitive && own.compiling.is_none())
}

impl Stopwatch {
    pub unsafe fn before(&mut self, executor: &mut Executor, context: Id, call: &Call) -> Result {
        let is_end = matches!(
            call.command,
            Command::AddedDestroyContext | Command::AddedDestroyDrawable | Command::AddedPicture
        );
        if self.running.as_ref().is_some_and(|running| running.0 != context || is_end) {
            self.stop(executor)?;
        }
        let works = call.command == Command::Begin
            || matches!(call.command.effect(), Effect::Draw | Effect::Dispatch | Effect::Clear | Effect::Copy);
        if self.running.is_none() && works && is_at_rest(executor, context) {
            let driver = executor.make_current(context)?;
            let architecture = architecture(&driver);
            self.running = Some((context, architecture, Stamp::take(&driver, architecture)?));
        }
        Ok(())
    }

    unsafe fn stop(&mut self, executor: &mut Executor) -> Result {
        if let Some((context, architecture, start)) = self.running.take_if(|running| is_at_rest(executor, running.0)) {
            let end = Stamp::take(&executor.make_current(context)?, architecture)?;
            self.total += end.read().saturating_sub(start.read());
        }
        Ok(())
    }

    /// The nanoseconds since the last lap.
    pub unsafe fn lap(&mut self, executor: &mut Executor) -> Result<f64> {
        self.stop(executor).map(|()| std::mem::take(&mut self.total) as f64)
    }
}
