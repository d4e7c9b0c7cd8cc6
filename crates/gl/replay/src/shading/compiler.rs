//! Has the driver compile and link.

use super::{Recipe, kind_and_bit};
use framelens_engine::Result;
use framelens_gl_api::gl;
use framelens_gl_driver::Driver;
use framelens_glsl::{Compiler, Remark, Unit, Version, remarks};
use framelens_query::{Diagnostic, FailureKind, Stage, word};
use rustc_hash::FxHashMap;
use std::ffi::{CStr, CString, c_char};
use std::rc::Rc;
use std::sync::Arc;

const LOG_BYTES: usize = 64 << 10;

pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

fn log(write: impl FnOnce(i32, *mut c_char)) -> String {
    let mut bytes = vec![0u8; LOG_BYTES];
    write(LOG_BYTES as i32, bytes.as_mut_ptr().cast());
    CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned()
}

/// The shader, and whether it compiled.
unsafe fn compile(driver: &Driver, stage: Stage, text: &str) -> (u32, bool) {
    let (shader, text) = (driver.CreateShader(kind_and_bit(stage).0), c_text(text));
    driver.ShaderSource(shader, 1, [text.as_ptr()].as_ptr().cast(), std::ptr::null());
    driver.CompileShader(shader);
    (shader, Driver::ask(|out| driver.GetShaderiv(shader, gl::COMPILE_STATUS, out)) != 0)
}

/// The program, with warnings about the shaders that the user wrote.
pub unsafe fn link(driver: &Driver, recipe: &Recipe) -> Result<(u32, Vec<Diagnostic>), Vec<Diagnostic>> {
    let (program, none, mut all, mut is_good) = (driver.CreateProgram(), std::ptr::null_mut(), Vec::new(), true);
    let diagnostic = |Remark { line, is_error, text }| Diagnostic { line, is_error, text };
    for (stage, text) in &recipe.texts {
        let (shader, is_compiled) = compile(driver, *stage, text);
        if !is_compiled || recipe.replaced.contains(stage) {
            let said = log(|room, out| driver.GetShaderInfoLog(shader, room, none, out));
            all.extend(remarks(&said, !is_compiled).into_iter().map(diagnostic));
        }
        is_good &= is_compiled;
        driver.AttachShader(program, shader);
        driver.DeleteShader(shader);
    }
    for (name, location) in &recipe.attributes {
        driver.BindAttribLocation(program, *location, c_text(name).as_ptr());
    }
    for (name, location, index) in &recipe.outputs {
        match index {
            0 => driver.BindFragDataLocation(program, *location, c_text(name).as_ptr()),
            _ => driver.BindFragDataLocationIndexed(program, *location, *index, c_text(name).as_ptr()),
        }
    }
    if !recipe.captured.is_empty() {
        let names: Vec<_> = recipe.captured.iter().map(|name| c_text(name)).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        driver.TransformFeedbackVaryings(
            program,
            names.len() as i32,
            pointers.as_ptr().cast(),
            gl::INTERLEAVED_ATTRIBS,
        );
    }
    recipe.is_separable.then(|| driver.ProgramParameteri(program, gl::PROGRAM_SEPARABLE, 1));
    if is_good {
        driver.LinkProgram(program);
        if Driver::ask(|out| driver.GetProgramiv(program, gl::LINK_STATUS, out)) != 0 {
            return Ok((program, all));
        }
        let said = log(|room, out| driver.GetProgramInfoLog(program, room, none, out));
        all.extend(remarks(&said, true).into_iter().map(|remark| diagnostic(Remark { line: None, ..remark })));
    }
    driver.DeleteProgram(program);
    if !all.iter().any(|one| one.is_error) {
        all.push(Diagnostic { line: None, is_error: true, text: "the driver refuses it, and gives no reason".into() });
    }
    Err(all)
}

/// What the driver's compilers predefine, and the text that has been parsed so far.
#[derive(Default)]
pub struct Compilers {
    macros: FxHashMap<(bool, Stage, Version, String), bool>,
    units: FxHashMap<(bool, Stage, Arc<str>), Rc<Unit>>,
}

struct Asking<'a> {
    driver: &'a Driver,
    stage: Stage,
    macros: &'a mut FxHashMap<(bool, Stage, Version, String), bool>,
}

impl Compiler for Asking<'_> {
    fn is_es(&self) -> bool {
        self.driver.es
    }

    fn defines(&mut self, version: Version, name: &str) -> bool {
        // SAFETY: `Compilers::parse` needs the context to be current.
        let ask = || unsafe {
            let text = format!("{version}\n#ifndef {name}\n#error\n#endif\nvoid main() {{}}\n");
            let (shader, is_compiled) = compile(self.driver, self.stage, &text);
            self.driver.DeleteShader(shader);
            is_compiled
        };
        *self.macros.entry((self.driver.es, self.stage, version, name.into())).or_insert_with(ask)
    }
}

impl Compilers {
    pub unsafe fn parse(&mut self, driver: &Driver, stage: Stage, text: &Arc<str>) -> Result<Rc<Unit>> {
        let key = (driver.es, stage, Arc::clone(text));
        if let Some(known) = self.units.get(&key) {
            return Ok(Rc::clone(known));
        }
        let unit = Unit::parse(text, &mut Asking { driver, stage, macros: &mut self.macros }).map_err(|cause| {
            FailureKind::Unsupported.because(format!("the text of the {} shader cannot be read: {cause}", word(&stage)))
        })?;
        Ok(Rc::clone(self.units.entry(key).or_insert(Rc::new(unit))))
    }
}
