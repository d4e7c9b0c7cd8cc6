//! Links programs as the program's driver did.

use super::Executor;
use crate::{Result, unsupported};
use framelens_gl_api::{Call, Command, Kind, Value, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::{Linked, ShaderCode};
use std::ffi::{CStr, CString};

const LOG_BYTES: usize = 1 << 16;

pub fn links(command: Command) -> bool {
    use Command::*;
    matches!(command.original(), LinkProgram | ProgramBinary | CreateShaderProgramv | CreateShaderProgramEXT)
}

unsafe fn is_linked(driver: &Driver, program: u32) -> bool {
    Driver::ask(|out| driver.GetProgramiv(program, gl::LINK_STATUS, out)) != 0
}

/// What the driver says of a program and of its shaders.
unsafe fn link_log(driver: &Driver, program: u32) -> String {
    let (mut shaders, mut count) = ([0; 64], 0);
    driver.GetAttachedShaders(program, shaders.len() as i32, &mut count, shaders.as_mut_ptr());
    let log = |command, name: u32| {
        let mut bytes = vec![0u8; LOG_BYTES];
        driver.invoke(command, &[name.into(), LOG_BYTES as u64, 0, bytes.as_mut_ptr() as u64]);
        CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned()
    };
    let of_shaders = shaders.iter().take(count as usize).map(|&shader| log(Command::GetShaderInfoLog, shader));
    of_shaders.chain([log(Command::GetProgramInfoLog, program)]).collect::<String>().trim().into()
}

impl Executor {
    pub(super) unsafe fn link(&mut self, driver: &Driver, call: &Call) -> Result {
        let interface = self.state.contexts.get(&self.current).and_then(|context| context.next_interface.as_ref());
        let was_linked = interface.is_some_and(|interface| interface.linked);
        if let Some(interface) = interface.filter(|_| call.command.original() == Command::LinkProgram) {
            driver.bind_interface(self.real(Kind::Program, call.get(0)), interface);
        }
        self.issue(driver, call)?;
        self.follow(self.current, call)?;
        let name = if call.command.definition().returns.is_some() { call.result as u32 } else { call.get(0) };
        let Some(linked) = self.state.linked(self.current, name).filter(|_| was_linked).cloned() else { return Ok(()) };
        let program = self.real(Kind::Program, name);
        if !is_linked(driver, program) {
            let cause = match (&linked.binary, linked.stages.is_empty()) {
                (Some(_), true) => Err(
                    "it was loaded as another driver's binary; record again with the program's shader cache cleared"
                        .into(),
                ),
                (Some(_), false) => self.build_program(driver, program, &linked),
                (None, _) => Err(link_log(driver, program)),
            };
            cause.map_err(|cause| unsupported(format!("this driver cannot link program {name}: {cause}")))?;
        }
        self.names.locate(driver, self.key(Kind::Program, name), &linked.interface);
        Ok(())
    }

    /// Links a driver's program, which has no shaders attached, from code. It fails with the driver's log.
    unsafe fn build_program(&mut self, driver: &Driver, program: u32, linked: &Linked) -> Result<(), String> {
        let shaders: Vec<u32> = linked.stages.iter().map(|stage| driver.CreateShader(stage.stage)).collect();
        for (stage, &shader) in linked.stages.iter().zip(&shaders) {
            match &stage.code {
                ShaderCode::Glsl(text) => {
                    driver.ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as i32));
                    driver.CompileShader(shader);
                }
                ShaderCode::Binary { format, bytes, entry_point, constants } => {
                    let (ids, values): (Vec<u32>, Vec<u32>) = constants.iter().copied().unzip();
                    driver.ShaderBinary(1, &shader, *format, bytes.as_ptr().cast(), bytes.len() as i32);
                    let entry_point = CString::new(entry_point.as_str()).unwrap_or_default();
                    driver.SpecializeShader(
                        shader,
                        entry_point.as_ptr(),
                        ids.len() as u32,
                        ids.as_ptr(),
                        values.as_ptr(),
                    );
                }
            }
            driver.AttachShader(program, shader);
        }
        for mut setting in Call::all_in(&linked.settings).flatten() {
            setting.values[0] = Value::Word(0);
            if let Some(mut words) = self.translate(driver, &setting).map_err(|cause| cause.message)? {
                words[0] = program.into();
                driver.invoke(setting.command, &words);
            }
        }
        driver.bind_interface(program, &linked.interface);
        driver.LinkProgram(program);
        let outcome = if is_linked(driver, program) { Ok(()) } else { Err(link_log(driver, program)) };
        for shader in shaders {
            driver.DetachShader(program, shader);
            driver.DeleteShader(shader);
        }
        outcome
    }
}
