//! Runs a command, and measures its time and memory.

use anyhow::{Context, Result, ensure};
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// The peak resident size of the largest process: the command, or one that it waited for.
    pub peak_bytes: u64,
}

pub struct Finished {
    /// Standard output and standard error together.
    pub output: String,
    pub cost: Cost,
}

/// Fails unless the command succeeds.
pub fn run(command: &mut Command) -> Result<Finished> {
    run_expecting(command, &[0])
}

/// Fails unless the command exits with one of `codes`.
pub fn run_expecting(command: &mut Command, codes: &[i32]) -> Result<Finished> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let started = Instant::now();
    let pid = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?.id();
    // The pipe ends only once our copies of it are closed too.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    let (status, peak_bytes) = wait(pid)?;
    let cost = Cost { seconds: started.elapsed().as_secs_f64(), peak_bytes };
    let output = String::from_utf8_lossy(&output).into_owned();
    ensure!(status.code().is_some_and(|code| codes.contains(&code)), "{command:?} failed ({status}):\n{output}");
    Ok(Finished { output, cost })
}

fn wait(pid: u32) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, and both pointers are to locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        if libc::wait4(pid.cast_signed(), &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error());
        }
        usage
    };
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * 1024))
}
