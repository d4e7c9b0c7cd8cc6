use super::capture::announce;
use anyhow::{Context, Result};
use framelens_file::settings::{self, KEEP_COMMAND, Settings};
use framelens_host::Keeper;
use std::path::PathBuf;
use std::process::Command;

/// The keeper of a program that was started with only `capture --print-env`'s variables
#[derive(clap::Args)]
pub struct Arguments {
    folder: PathBuf,
    #[arg(long)]
    detached: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    if !arguments.detached {
        // The program waits for us, and not for the process that we leave behind.
        return Ok(Command::new(std::env::current_exe()?)
            .arg(KEEP_COMMAND)
            .arg(&arguments.folder)
            .arg("--detached")
            .spawn()
            .map(drop)?);
    }
    // A signal to the program's group must leave us to finish its capture.
    let _ = rustix::process::setsid();
    let settings = Settings::read(std::env::var_os(settings::VARIABLE).context("the settings are missing")?.as_ref())?;
    Keeper::new(&settings, &arguments.folder).keep_until_the_end(&mut |notice| announce(&notice));
    // Only what a keeper's folder holds is removed, whatever folder we were given.
    let is_ours = arguments.folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("framelens-"));
    Ok(if is_ours { std::fs::remove_dir_all(&arguments.folder) } else { Ok(()) }?)
}
