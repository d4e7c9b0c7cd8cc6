//! The driver's contexts and pbuffers for the program's contexts and drawables.

use super::Executor;
use crate::platform::api_name;
use crate::{Result, bad_file, malformed};
use framelens_gl_api::{Call, Command, added, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::Id;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Live {
    pub handle: usize,
    /// The second is for windows, since a context that was first current with no surface draws to no buffer.
    pub fillers: [Option<super::fill::Filler>; 2],
    driver: Option<Rc<Driver>>,
    pub has_only_front: bool,
    /// The bytes of the client arrays that were last set.
    pub client_data: Vec<u64>,
    /// The vertex array object to go back to after the next draw.
    pub isolated_from: Option<u32>,
    /// Feedback buffers, and selection buffers.
    pub retained: [Vec<Vec<u32>>; 2],
}

impl Live {
    unsafe fn destroy(&self, platform: &crate::platform::Platform) {
        self.fillers.iter().flatten().for_each(|filler| platform.destroy_context(filler.handle));
        platform.destroy_context(self.handle);
    }
}

impl Executor {
    /// With the drawables that the program last gave it.
    #[inline]
    pub unsafe fn make_current(&mut self, context: Id) -> Result<Rc<Driver>> {
        match &self.driver {
            Some(driver) if self.current == context => Ok(Rc::clone(driver)),
            _ => self.switch_to(context),
        }
    }

    unsafe fn switch_to(&mut self, context: Id) -> Result<Rc<Driver>> {
        // The program's fences are left out, so the next context must find this one's work done.
        if let Some(driver) =
            self.driver.take().filter(|_| self.state.contexts.get(&self.current).is_none_or(|one| !one.in_primitive))
        {
            driver.Finish();
        }
        let known = self.contexts.get_mut(&context).zip(self.state.contexts.get(&context));
        let (live, followed) =
            known.ok_or_else(|| bad_file(format!("the capture is malformed: there is no context {context}")))?;
        let surfaces = [followed.draw, followed.read].map(|id| self.surfaces.get(&id).copied());
        let (draw, read) = surfaces[0].zip(surfaces[1].or(surfaces[0])).unwrap_or_default();
        self.platform.make_current(live.handle, draw, read)?;
        let driver = Rc::clone(live.driver.get_or_insert_with(|| Rc::new(self.platform.driver())));
        if !driver.es && draw != 0 && !followed.in_primitive && followed.draw_framebuffer == 0 {
            live.has_only_front = driver.integer(gl::DOUBLEBUFFER) == 0;
        }
        if driver.version < followed.description.version {
            let warning = format!(
                "the program had {}, and this driver gives {}",
                api_name(&followed.description),
                driver.string(gl::VERSION)
            );
            self.warn(warning);
        }
        (self.current, self.driver) = (context, Some(Rc::clone(&driver)));
        Ok(driver)
    }

    /// The buffers that the current context's drawable had.
    pub fn window(&self) -> Option<&added::Config> {
        Some(&self.state.drawables.get(&self.state.contexts.get(&self.current)?.draw)?.config)
    }

    /// Lets go of the current context, so that its drawables can change.
    unsafe fn release(&mut self) {
        if let Some(driver) = self.driver.take() {
            driver.Finish();
            self.platform.release();
        }
    }

    pub(super) unsafe fn follow_window_system(&mut self, context: Id, call: &Call) -> Result {
        match call.command {
            Command::AddedContext if !self.contexts.contains_key(&context) => {
                let wanted: added::Context = added::described(call).map_err(malformed)?;
                let mut sharers =
                    self.state.contexts.iter().filter(|(_, other)| other.description.group == wanted.group);
                let shared = sharers.find_map(|(id, _)| self.contexts.get(id)).map_or(0, |live| live.handle);
                let handle = self.platform.create_context(&wanted, shared)?;
                self.contexts.insert(context, Live { handle, ..Live::default() });
            }
            Command::AddedDrawable => {
                let (id, wanted) = (call.get(0), added::described(call).map_err(malformed)?);
                if self.state.drawables.get(&id) != Some(&wanted) || !self.surfaces.contains_key(&id) {
                    let (surface, is_same) = self.platform.create_surface(&wanted)?;
                    if !is_same {
                        self.warn(
                            "this driver has no pbuffer with the bits of the program's window, so pictures may differ"
                                .into(),
                        );
                    }
                    self.release();
                    self.surfaces.insert(id, surface).inspect(|&old| self.platform.destroy_surface(old));
                }
            }
            Command::AddedMakeCurrent => {
                let drawables = self.state.contexts.get_mut(&context).map(|one| (&mut one.draw, &mut one.read));
                if let Some((draw, read)) =
                    drawables.filter(|(draw, read)| (**draw, **read) != (call.get(0), call.get(1)))
                {
                    (*draw, *read) = (call.get(0), call.get(1));
                    // A context takes its first viewport from its first drawable.
                    self.switch_to(context)?;
                }
            }
            Command::AddedDestroyDrawable => {
                self.release();
                self.surfaces.remove(&call.get(0)).inspect(|&surface| self.platform.destroy_surface(surface));
            }
            Command::AddedDestroyContext => {
                let id = call.get(0);
                self.release();
                self.contexts.remove(&id).inspect(|live| live.destroy(&self.platform));
                let others = self.state.contexts.iter().filter(|&(&other, _)| other != id);
                let groups: Vec<Id> = others.map(|(_, other)| other.description.group).collect();
                self.editor.keep_groups(&groups);
                self.names
                    .retain(|key| if key.kind.is_shared() { groups.contains(&key.scope) } else { key.scope != id });
            }
            _ => {}
        }
        Ok(())
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        // SAFETY: an executor stays on the thread that made it, and the handles are its own.
        unsafe {
            self.platform.release();
            self.contexts.values().for_each(|live| live.destroy(&self.platform));
            self.surfaces.values().for_each(|&surface| self.platform.destroy_surface(surface));
        }
    }
}
