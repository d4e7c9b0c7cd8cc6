//! This machine's OpenGL, reached through EGL with no display. Windows become pbuffers, which are drawn the same way up.

use crate::{Result, bad_request, unsupported};
use framelens_gl_api::added::{self, Config};
use framelens_gl_api::{Command, Gl, egl, gl, is_hidden};
use framelens_gl_driver::Driver;
use framelens_query::DeviceInfo;
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

const MAX_DEVICES: usize = 64;
const NO_DRIVER: &str =
    "EGL finds no driver that works here: install your GPU's driver and libegl1, or libegl-mesa0 for a software one";

static EGL: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: it is the system's EGL, whose initialisers need nothing of us.
    unsafe { Library::new(if cfg!(target_os = "android") { "libEGL.so" } else { "libEGL.so.1" }) }.ok()
});

static GL: Gl = Gl::new(|command: Command| {
    // SAFETY: the function has this type in every EGL.
    unsafe {
        let find = EGL
            .as_ref()
            .and_then(|egl| egl.get::<unsafe extern "C" fn(*const c_char) -> *mut c_void>(b"eglGetProcAddress\0").ok());
        find.zip(CString::new(command.name()).ok()).map_or(null_mut(), |(find, name)| find(name.as_ptr()))
    }
});

#[derive(Clone, Copy)]
pub struct Platform {
    display: usize,
}

fn list(pairs: impl IntoIterator<Item = (u32, u32)>) -> Vec<i32> {
    pairs.into_iter().flat_map(|(key, value)| [key, value]).chain([egl::NONE]).map(|word| word as i32).collect()
}

pub fn api_name(context: &added::Context) -> String {
    let profile = if context.es || context.version < 32 {
        ""
    } else if context.core {
        " core"
    } else {
        " compatibility"
    };
    format!("OpenGL {}{}.{}{profile}", if context.es { "ES " } else { "" }, context.version / 10, context.version % 10)
}

impl Platform {
    /// Each is started only when the iterator reaches it.
    unsafe fn all() -> impl Iterator<Item = (Platform, DeviceInfo)> {
        let (mut devices, mut count) = ([0; MAX_DEVICES], 0);
        GL.EglQueryDevicesEXT(MAX_DEVICES as i32, devices.as_mut_ptr(), &mut count);
        let of_device = |device| GL.EglGetPlatformDisplayEXT(egl::PLATFORM_DEVICE_EXT, device as *mut c_void, null());
        let displays =
            devices.into_iter().take(count as usize).map(of_device).chain((count == 0).then(|| GL.EglGetDisplay(0)));
        let started = displays.filter(|&display| GL.EglInitialize(display, null_mut(), null_mut()) != 0);
        started.filter_map(|display| Some((Platform { display }, Platform { display }.describe()?)))
    }

    unsafe fn describe(self) -> Option<DeviceInfo> {
        let make = |es| self.create_context(&added::Context { es, version: 20, ..Default::default() }, 0).ok();
        let context = make(false).or_else(|| make(true))?;
        let driver = self.make_current(context, 0, 0).ok().map(|()| self.driver());
        let info = driver.map(|driver| DeviceInfo {
            api: "gl".into(),
            name: driver.string(gl::RENDERER),
            software: driver.is_software(),
            api_version: driver.string(gl::VERSION),
            hidden_extensions: driver.extensions.into_iter().filter(|name| is_hidden(name)).collect(),
        });
        self.release();
        self.destroy_context(context);
        info
    }

    pub unsafe fn devices() -> Result<Vec<DeviceInfo>> {
        Some(Self::all().map(|(_, info)| info).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
            .ok_or_else(|| unsupported(NO_DRIVER))
    }

    /// The device that is named, or else the one that recorded, or else the first that is hardware.
    pub unsafe fn choose(named: Option<&str>, recorded: &str) -> Result<(Platform, DeviceInfo)> {
        let mut seen = Vec::new();
        for (platform, info) in Self::all() {
            if named.map_or(info.name == recorded, |named| info.name.to_lowercase().contains(&named.to_lowercase())) {
                return Ok((platform, info));
            }
            seen.push((platform, info));
        }
        if let Some(named) = named.filter(|_| !seen.is_empty()) {
            let names: Vec<_> = seen.iter().map(|(_, info)| info.name.as_str()).collect();
            return Err(bad_request(format!("no device is called {named:?}; this machine has: {}", names.join(", "))));
        }
        seen.into_iter().min_by_key(|(_, info)| info.software).ok_or_else(|| unsupported(NO_DRIVER))
    }

    /// Of the current context.
    pub unsafe fn driver(self) -> Driver {
        Driver::new(&GL)
    }

    unsafe fn has(self, extension: &str) -> bool {
        let all = GL.EglQueryString(self.display, egl::EXTENSIONS as i32);
        !all.is_null() && CStr::from_ptr(all).to_string_lossy().split(' ').any(|one| one == extension)
    }

    /// The nearest, and whether it is the same.
    unsafe fn config(self, wanted: &Config) -> Result<(usize, bool)> {
        let component =
            if wanted.float { egl::COLOR_COMPONENT_TYPE_FLOAT_EXT } else { egl::COLOR_COMPONENT_TYPE_FIXED_EXT };
        let float = self.has("EGL_EXT_pixel_format_float").then_some((egl::COLOR_COMPONENT_TYPE_EXT, component));
        let (mut configs, mut count) = (vec![0; 4096], 0);
        // A driver may be built without either.
        for api in [egl::OPENGL_ES2_BIT, egl::OPENGL_BIT] {
            let required =
                list([(egl::SURFACE_TYPE, egl::PBUFFER_BIT), (egl::RENDERABLE_TYPE, api)].into_iter().chain(float));
            GL.EglChooseConfig(self.display, required.as_ptr(), configs.as_mut_ptr(), configs.len() as i32, &mut count);
            if count > 0 {
                break;
            }
        }
        let sizes = [
            egl::RED_SIZE,
            egl::GREEN_SIZE,
            egl::BLUE_SIZE,
            egl::ALPHA_SIZE,
            egl::DEPTH_SIZE,
            egl::STENCIL_SIZE,
            egl::SAMPLES,
        ];
        let values = || wanted.colour.into_iter().chain([wanted.depth, wanted.stencil, wanted.samples]);
        let distance = |config| {
            let has = sizes.map(|name| {
                Driver::ask(|out| _ = GL.EglGetConfigAttrib(self.display, config, name as i32, out)) as u32
            });
            // Too few bits are worse than too many.
            has.into_iter()
                .zip(values())
                .map(|(has, wants)| u64::from(has.abs_diff(wants)) * if has < wants { 16 } else { 1 })
                .sum::<u64>()
        };
        let nearest =
            configs.into_iter().take(count as usize).map(|config| (config, distance(config))).min_by_key(|one| one.1);
        nearest
            .map(|(config, distance)| (config, distance == 0))
            .ok_or_else(|| unsupported("this driver has no pbuffer to stand for the program's window"))
    }

    pub unsafe fn create_context(self, wanted: &added::Context, shared: usize) -> Result<usize> {
        GL.EglBindAPI(if wanted.es { egl::OPENGL_ES_API } else { egl::OPENGL_API });
        let config =
            if self.has("EGL_KHR_no_config_context") { 0 } else { self.config(&wanted.config.unwrap_or_default())?.0 };
        let mut attributes =
            vec![(egl::CONTEXT_MAJOR_VERSION, wanted.version / 10), (egl::CONTEXT_MINOR_VERSION, wanted.version % 10)];
        if !wanted.es {
            let profile = if wanted.core {
                egl::CONTEXT_OPENGL_CORE_PROFILE_BIT
            } else {
                egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT
            };
            attributes.push((egl::CONTEXT_OPENGL_PROFILE_MASK, profile));
        }
        let robust = if wanted.es { egl::CONTEXT_OPENGL_ROBUST_ACCESS_EXT } else { egl::CONTEXT_OPENGL_ROBUST_ACCESS };
        let flags = [
            (gl::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT, egl::CONTEXT_OPENGL_FORWARD_COMPATIBLE),
            (gl::CONTEXT_FLAG_DEBUG_BIT, egl::CONTEXT_OPENGL_DEBUG),
            (gl::CONTEXT_FLAG_ROBUST_ACCESS_BIT, robust),
        ];
        attributes
            .extend(flags.into_iter().filter(|(bit, _)| wanted.flags & bit != 0).map(|(_, name)| (name, egl::TRUE)));
        // A driver gives its highest version, which may be above all that the program needs.
        let least = if wanted.core && !wanted.es { [3, 2] } else { [2, 0] };
        for _ in 0..2 {
            if let context @ 1.. = GL.EglCreateContext(self.display, config, shared, list(attributes.clone()).as_ptr())
            {
                return Ok(context);
            }
            [attributes[0].1, attributes[1].1] = least;
        }
        Err(unsupported(format!(
            "this driver cannot make a context of {} (EGL error {:#x})",
            api_name(wanted),
            GL.EglGetError()
        )))
    }

    /// Also says whether its buffers have the bits that were asked for.
    pub unsafe fn create_surface(
        self,
        &added::Drawable { width, height, config }: &added::Drawable,
    ) -> Result<(usize, bool)> {
        let (nearest, is_same) = self.config(&config)?;
        let srgb =
            (config.srgb && self.has("EGL_KHR_gl_colorspace")).then_some((egl::GL_COLORSPACE, egl::GL_COLORSPACE_SRGB));
        // Not every configuration can be sRGB.
        let made = [srgb, None].into_iter().find_map(|srgb| {
            let attributes = list([(egl::WIDTH, width.max(1)), (egl::HEIGHT, height.max(1))].into_iter().chain(srgb));
            let surface = GL.EglCreatePbufferSurface(self.display, nearest, attributes.as_ptr());
            (surface != 0).then_some((surface, is_same && srgb.is_some() == config.srgb))
        });
        made.ok_or_else(|| {
            unsupported(format!(
                "this driver cannot make a pbuffer of {width} by {height} (EGL error {:#x})",
                GL.EglGetError()
            ))
        })
    }

    pub unsafe fn make_current(self, context: usize, draw: usize, read: usize) -> Result {
        match GL.EglMakeCurrent(self.display, draw, read, context) {
            0 => Err(unsupported(format!(
                "this driver cannot make a context current (EGL error {:#x})",
                GL.EglGetError()
            ))),
            _ => Ok(()),
        }
    }

    pub unsafe fn release(self) {
        GL.EglMakeCurrent(self.display, 0, 0, 0);
    }

    pub unsafe fn destroy_context(self, context: usize) {
        GL.EglDestroyContext(self.display, context);
    }

    pub unsafe fn destroy_surface(self, surface: usize) {
        GL.EglDestroySurface(self.display, surface);
    }
}
