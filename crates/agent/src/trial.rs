//! Finds out whether recording works here, by recording this binary while it lists the devices.

use crate::{HOSTS_TOOLS, Unpack, cannot};
use framelens_file::Outline;
use framelens_file::settings::Api;
use framelens_host::remote::errand::AGENT_COMMAND;
use framelens_host::{Options, open_capture};
use framelens_query::{Failure, FailureKind, Request};
use std::io;

pub const USE_GPU: &str = "use-gpu";

/// The process must have only one thread.
pub fn use_gpu() -> io::Result<()> {
    // SAFETY: no thread has been started.
    let mut engine = unsafe { framelens_replay::engine(HOSTS_TOOLS) };
    engine.answer(Request::Devices, &mut |_, _: &[u8]| Ok(())).map_err(io::Error::other)
}

/// Gives the way that mapped memory would be tracked.
pub fn trial_recording(api: Api, unpack: Unpack) -> Result<String, Failure> {
    let folder = tempfile::tempdir().map_err(cannot("make a temporary folder"))?;
    let (own, file) = (std::env::current_exe().map_err(cannot("find itself"))?, folder.path().join("trial.flens"));
    let command = [own.into(), AGENT_COMMAND.into(), USE_GPU.into()];
    Options { output: file.clone(), api: Some(api), ..Options::default() }.record(
        &command,
        unpack,
        |_| (),
        &mut |_| (),
    )?;
    if !file.exists() {
        let why = "recorded nothing: is FRAMELENS_DISABLE set, or the cache folder mounted noexec?";
        return Err(FailureKind::Unsupported.because(format!("a trial run of {} {why}", api.title())));
    }
    Ok(open_capture(&file, Outline::read_and_check)?.1.process().cloned().unwrap_or_default().tracking)
}
