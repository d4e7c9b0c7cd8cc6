//! A context, and what it can do.

use crate::errors::Errors;
use framelens_gl_api::{Gl, gl};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::ffi::CStr;

pub struct Driver {
    gl: &'static Gl,
    pub es: bool,
    /// As in 45 for 4.5.
    pub version: u32,
    /// It is desktop GL with its fixed functions.
    pub compatibility: bool,
    pub flags: u32,
    /// In the driver's order.
    pub extensions: Vec<String>,
    known: FxHashSet<String>,
    pub has_pixel_buffers: bool,
    pub has_debug_output: bool,
    /// It binds one framebuffer for drawing and another for reading.
    pub has_read_framebuffer: bool,
    pub(crate) errors: Errors,
    /// The programs that read texels, by texture target and kind of number.
    pub(crate) fetchers: RefCell<FxHashMap<(u32, &'static str), u32>>,
}

impl std::ops::Deref for Driver {
    type Target = Gl;

    #[inline(always)]
    fn deref(&self) -> &Gl {
        self.gl
    }
}

unsafe fn text(pointer: *const u8) -> String {
    if pointer.is_null() { String::new() } else { CStr::from_ptr(pointer.cast()).to_string_lossy().into_owned() }
}

impl Driver {
    /// Describes the current context, and causes no error.
    pub unsafe fn new(gl: &'static Gl) -> Self {
        let described = text(gl.GetString(gl::VERSION));
        let mut digits = described.chars().filter_map(|symbol| symbol.to_digit(10));
        let mut driver = Driver {
            gl,
            es: described.starts_with("OpenGL ES"),
            version: digits.next().unwrap_or(0) * 10 + digits.next().unwrap_or(0),
            compatibility: false,
            flags: 0,
            extensions: Vec::new(),
            known: FxHashSet::default(),
            has_pixel_buffers: false,
            has_debug_output: false,
            has_read_framebuffer: false,
            errors: Errors::default(),
            fetchers: RefCell::default(),
        };
        driver.extensions = match driver.version {
            30.. => (0..driver.unsigned(gl::NUM_EXTENSIONS))
                .map(|index| text(gl.GetStringi(gl::EXTENSIONS, index)))
                .collect(),
            _ => driver.string(gl::EXTENSIONS).split_whitespace().map(String::from).collect(),
        };
        driver.known = driver.extensions.iter().map(|name| name.trim_start_matches("GL_").into()).collect();
        if driver.has(30, 32, &[]) {
            driver.flags = driver.unsigned(gl::CONTEXT_FLAGS);
        }
        driver.compatibility = !driver.es
            && driver.flags & gl::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT == 0
            && match driver.version {
                32.. => driver.unsigned(gl::CONTEXT_PROFILE_MASK) & gl::CONTEXT_CORE_PROFILE_BIT == 0,
                31 => driver.has_extension("ARB_compatibility"),
                _ => true,
            };
        driver.has_pixel_buffers = driver.has(21, 30, &["ARB_pixel_buffer_object", "NV_pixel_buffer_object"]);
        driver.has_debug_output = driver.has(43, 32, &["KHR_debug"]);
        driver.has_read_framebuffer = driver.has(30, 30, &["ARB_framebuffer_object", "EXT_framebuffer_blit"]);
        driver
    }

    /// The name has no `GL_`.
    pub fn has_extension(&self, name: &str) -> bool {
        self.known.contains(name)
    }

    /// Whether it has this version of desktop GL, this version of ES, or one of these extensions. Zero is never.
    pub fn has(&self, desktop: u32, es: u32, extensions: &[&str]) -> bool {
        (1..=self.version).contains(if self.es { &es } else { &desktop })
            || extensions.iter().any(|name| self.has_extension(name))
    }

    pub unsafe fn is_software(&self) -> bool {
        let name = self.string(gl::RENDERER);
        ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|known| name.contains(known))
    }

    pub unsafe fn string(&self, pname: u32) -> String {
        text(self.GetString(pname))
    }

    /// The first value of a piece of state, or zero if the context lacks it.
    #[inline]
    pub unsafe fn integer(&self, pname: u32) -> i32 {
        let mut values = [0; 16];
        self.GetIntegerv(pname, values.as_mut_ptr());
        values[0]
    }

    #[inline]
    pub unsafe fn unsigned(&self, pname: u32) -> u32 {
        self.integer(pname) as u32
    }

    /// Runs a query that writes one integer, as in `Driver::ask(|out| driver.GetShaderiv(shader, pname, out))`.
    pub fn ask(query: impl FnOnce(*mut i32)) -> i32 {
        let mut values = [0; 16];
        query(values.as_mut_ptr());
        values[0]
    }
}
