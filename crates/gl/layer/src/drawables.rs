//! The sizes of drawables. No call says when a window is resized, so we ask when there is reason to think so.

use crate::context::Context;
use crate::loading::GL;
use framelens_gl_api::added::{self, Drawable};
use framelens_gl_api::{call, egl, glx};
use framelens_gl_driver::Driver;
use framelens_gl_state::Id;
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Asking an X server takes a round trip, which a quick frame would feel.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
const REMEMBERED_VIEWPORTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum System {
    #[default]
    Glx,
    Egl,
}

#[derive(Clone, Copy, Default)]
pub struct Surface {
    pub id: Id,
    pub handle: u64,
    /// The X window or pixmap behind it, or zero.
    pub native: u64,
    pub described: Drawable,
}

/// What a context is current with.
#[derive(Default)]
pub struct Surfaces {
    pub system: System,
    pub display: u64,
    pub draw: Option<Surface>,
    pub read: Option<Surface>,
    checked: Option<Instant>,
    /// The sizes of viewports that have been set since the drawable last changed.
    viewports: Vec<[u64; 2]>,
    /// A new viewport has not been explained by a new size. An EGL driver may take that on only when it next draws.
    pub is_in_doubt: bool,
}

impl Surfaces {
    /// The drawable, if reading pixels gives those that are drawn.
    pub fn read_as_drawn(&self) -> Option<Drawable> {
        self.draw.filter(|draw| self.read.is_some_and(|read| read.id == draw.id)).map(|draw| draw.described)
    }

    /// False once the display has been closed.
    pub unsafe fn is_still_current(&self) -> bool {
        (if self.system == System::Egl { GL.EglGetCurrentContext() } else { GL.GlxGetCurrentContext() }) != 0
    }

    unsafe fn size(&self, surface: &Surface) -> Option<[u32; 2]> {
        let (display, handle) = (self.display as usize, surface.handle as usize);
        let size = match self.system {
            System::Egl => [egl::WIDTH, egl::HEIGHT]
                .map(|side| Driver::ask(|out| _ = GL.EglQuerySurface(display, handle, side as i32, out))),
            System::Glx if surface.native != 0 => return x_size(self.display, surface.native as u32),
            System::Glx => [glx::WIDTH, glx::HEIGHT]
                .map(|side| Driver::ask(|out| GL.GlxQueryDrawable(display as _, handle, side as i32, out.cast()))),
        };
        Some(size.map(|side| side as u32)).filter(|size| !size.contains(&0))
    }
}

/// Through xcb, because Xlib ends the program if the window has gone.
unsafe fn x_size(display: u64, drawable: u32) -> Option<[u32; 2]> {
    type Connection = *mut c_void;
    type Functions = (
        unsafe extern "C" fn(u64) -> Connection,
        unsafe extern "C" fn(Connection, u32) -> u32,
        unsafe extern "C" fn(Connection, u32, *mut *mut c_void) -> *mut [u16; 10],
    );
    static XCB: OnceLock<Option<Functions>> = OnceLock::new();
    let find = |library: &CStr, name: &CStr| {
        let library = Some(libc::dlopen(library.as_ptr(), libc::RTLD_LAZY)).filter(|handle| !handle.is_null())?;
        Some(libc::dlsym(library, name.as_ptr())).filter(|function| !function.is_null())
    };
    let (connect, ask, reply) = (*XCB.get_or_init(|| {
        let found = (
            find(c"libX11-xcb.so.1", c"XGetXCBConnection")?,
            find(c"libxcb.so.1", c"xcb_get_geometry")?,
            find(c"libxcb.so.1", c"xcb_get_geometry_reply")?,
        );
        Some(std::mem::transmute::<(*mut c_void, *mut c_void, *mut c_void), Functions>(found))
    }))?;
    let (connection, mut error) = (connect(display), std::ptr::null_mut());
    let geometry = reply(connection, ask(connection, drawable), &mut error);
    let size = geometry.as_ref().map(|&[.., width, height]| [width.into(), height.into()]);
    [geometry.cast(), error].into_iter().for_each(|block| libc::free(block));
    size
}

impl Context {
    pub fn read_size(&self) -> Option<[u32; 2]> {
        self.surfaces.read.map(|read| [read.described.width, read.described.height])
    }

    /// A program that has been resized sets a viewport that it has not used before.
    pub unsafe fn see_viewport(&mut self, width: u64, height: u64) {
        if !self.surfaces.viewports.contains(&[width, height]) {
            self.check_sizes();
            let differs =
                |draw: Surface| [draw.described.width, draw.described.height].map(u64::from) != [width, height];
            self.surfaces.is_in_doubt |= self.surfaces.system == System::Egl && self.surfaces.draw.is_some_and(differs);
            self.surfaces.viewports.truncate(REMEMBERED_VIEWPORTS);
            self.surfaces.viewports.insert(0, [width, height]);
        }
    }

    pub unsafe fn check_sizes_now_and_then(&mut self) {
        if self.surfaces.checked.is_none_or(|checked| checked.elapsed() > CHECK_INTERVAL) {
            self.check_sizes();
        }
    }

    /// Describes the drawables again if they have changed.
    pub unsafe fn check_sizes(&mut self) {
        let (draw, read) = (self.surfaces.draw, self.surfaces.read);
        let draw = draw.map(|draw| self.measured(draw));
        (self.surfaces.draw, self.surfaces.checked) = (draw, Some(Instant::now()));
        self.surfaces.read =
            read.map(|read| draw.filter(|draw| draw.id == read.id).unwrap_or_else(|| self.measured(read)));
    }

    unsafe fn measured(&mut self, mut surface: Surface) -> Surface {
        if let Some(size) = self.surfaces.size(&surface) {
            [surface.described.width, surface.described.height] = size;
        }
        if self.session.record(|recorder| Ok(recorder.state.drawables.get(&surface.id) != Some(&surface.described)))
            == Some(true)
        {
            self.flush();
            self.surfaces.viewports.clear();
            let description = added::to_json(&surface.described);
            self.session.record(|recorder| {
                recorder.add(self.session, self.id, &call!(AddedDrawable(surface.id, description.as_slice())))
            });
        }
        surface
    }
}
