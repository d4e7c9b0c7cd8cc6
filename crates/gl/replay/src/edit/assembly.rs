//! Replaces the programs of ARB_vertex_program and ARB_fragment_program.

use crate::scratch::Scratch;
use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::Driver;
use framelens_query::{Diagnostic, Language, ShaderSource, Stage};

/// Each with the extension that brings it.
const TARGETS: [(Stage, u32, &str); 2] = [
    (Stage::Vertex, gl::VERTEX_PROGRAM_ARB, "ARB_vertex_program"),
    (Stage::Fragment, gl::FRAGMENT_PROGRAM_ARB, "ARB_fragment_program"),
];
/// Drivers allow thousands, and programs use the first few.
const LOCAL_PARAMETERS: i32 = 256;

/// The target and the name of the program that is enabled for a stage.
pub unsafe fn enabled(driver: &Driver, stage: Stage) -> Option<(u32, u32)> {
    let (_, target, extension) = TARGETS.into_iter().find(|known| known.0 == stage)?;
    let is_on = driver.compatibility && driver.has_extension(extension) && driver.IsEnabled(target) != 0;
    is_on.then(|| (target, Driver::ask(|out| driver.GetProgramivARB(target, gl::PROGRAM_BINDING_ARB, out)) as u32))
}

/// Binds a program of this text, with the local parameters of the one that is bound.
pub unsafe fn replace(
    scratch: &mut Scratch,
    (target, original): (u32, u32),
    source: &ShaderSource,
) -> Result<(), Diagnostic> {
    let (driver, text) = (std::rc::Rc::clone(&scratch.driver), source.text.as_bytes());
    if source.language != Language::Assembly {
        return Err(Diagnostic {
            line: None,
            is_error: true,
            text: "only ARB assembly, in a .arb file, can replace ARB assembly".into(),
        });
    }
    let count = Driver::ask(|out| driver.GetProgramivARB(target, gl::MAX_PROGRAM_LOCAL_PARAMETERS_ARB, out));
    let mut values = vec![[0.0; 4]; count.clamp(0, LOCAL_PARAMETERS) as usize];
    (0..)
        .zip(&mut values)
        .for_each(|(index, value)| driver.GetProgramLocalParameterfvARB(target, index, value.as_mut_ptr()));
    driver.BindProgramARB(target, scratch.make(Gl::GenProgramsARB, Gl::DeleteProgramsARB));
    scratch.later(move |driver| driver.BindProgramARB(target, original));
    driver.ProgramStringARB(target, gl::PROGRAM_FORMAT_ASCII_ARB, text.len() as i32, text.as_ptr().cast());
    if let Ok(place) = usize::try_from(driver.integer(gl::PROGRAM_ERROR_POSITION_ARB)) {
        let line = text.iter().take(place).filter(|&&byte| byte == b'\n').count() as u32 + 1;
        return Err(Diagnostic {
            line: Some(line),
            is_error: true,
            text: driver.string(gl::PROGRAM_ERROR_STRING_ARB).trim().into(),
        });
    }
    (0..).zip(&values).for_each(|(index, value)| driver.ProgramLocalParameter4fvARB(target, index, value.as_ptr()));
    Ok(())
}
