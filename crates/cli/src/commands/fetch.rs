use super::capture::{describe, show_fetching};
use crate::output;
use anyhow::{Context, Result, ensure};
use framelens_host::remote::{self, Happening};
use framelens_host::{Machine, Notice};
use std::path::PathBuf;

/// Move the captures that wait on another machine to this one
///
/// They wait after `capture --no-fetch`, and after a link has dropped. A transfer that was cut short goes on from
/// where it stopped. No file is replaced.
#[derive(clap::Args)]
pub struct Arguments {
    /// The machine: ssh:HOST or adb:SERIAL
    #[arg(long, value_name = "MACHINE")]
    on: Machine,
    /// Where to put them
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    output: PathBuf,
    /// Only list them
    #[arg(long)]
    list: bool,
}

pub fn run(Arguments { on, output: folder, list }: Arguments, json: bool) -> Result<()> {
    ensure!(!on.is_local(), "captures are fetched from ssh:HOST or adb:SERIAL");
    let (bar, mut files) = (output::progress("connecting", None), Vec::new());
    let end = if list {
        remote::list_waiting(&on).map(|waiting| files = waiting)
    } else {
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        remote::fetch_waiting(&on, &folder, &mut |happening| match happening {
            Happening::Fetching { done, bytes } => show_fetching(&bar, done, bytes),
            Happening::Notice(Notice::Saved(file)) => files.push(file),
            _ => {}
        })
    };
    bar.finish_and_clear();
    if json {
        output::print_json(&crate::answers::Fetched { files })?;
    } else if files.is_empty() && end.is_ok() {
        output::tell(&format!("no capture waits on {on}"));
    } else {
        output::print_lines(files.iter().map(describe))?;
    }
    Ok(end?)
}
