use super::DeviceChoice;
use crate::output;
use anyhow::{Context, Result};
use framelens_server::Server;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::NamedTempFile;

/// Open the window: browse captures, launch programs and inspect frames
///
/// The window is a page in your browser. Its address, which holds a secret token, is printed first. Ctrl-C ends the
/// server and the programs that it launched.
#[derive(clap::Args)]
pub struct Arguments {
    /// A capture to open
    file: Option<PathBuf>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// The port on 127.0.0.1 [default: 7463, or a free one if that is busy]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    device: DeviceChoice,
}

/// Every user can read a command line, so the browser is given a private file that leads to the address.
fn open_browser(address: &str) -> Result<NamedTempFile> {
    let mut redirect = tempfile::Builder::new().prefix("framelens-").suffix(".html").tempfile()?;
    writeln!(
        redirect,
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={address}"><title>framelens</title>"#
    )?;
    let mut opener = Command::new("xdg-open");
    // In a group of its own, the browser outlives a Ctrl-C here.
    opener.arg(redirect.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let mut opener = opener.spawn().context("cannot run xdg-open")?;
    std::thread::spawn(move || {
        if !opener.wait().is_ok_and(|status| status.success()) {
            output::tell("warning: xdg-open could not start a browser; open the address yourself");
        }
    });
    Ok(redirect)
}

pub fn run(Arguments { file, no_open, port, device }: Arguments, json: bool) -> Result<()> {
    let server = Server::bind(file.as_deref(), port, device.into())?;
    let address = server.address();
    output::print_lines([if json {
        serde_json::to_string(&crate::answers::Address { address: address.into() })?
    } else {
        address.into()
    }])?;
    let redirect = (!no_open).then(|| open_browser(address));
    if let Some(Err(cause)) = &redirect {
        output::tell(&format!("warning: {cause:#}; open the address yourself"));
    }
    output::tell("the window is at that address; Ctrl-C ends it");
    Ok(server.run()?)
}
