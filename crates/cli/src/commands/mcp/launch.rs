//! The one tool that runs a program.

use crate::commands::DeviceChoice;
use anyhow::{Result, ensure};
use framelens_host::Cancel;
use framelens_query::FrameRange;
use rustix::process::{Pid, Signal, kill_process_group};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const OUTPUT_BYTES: u64 = 8 << 10;
/// How long a program that was asked to end has before it is killed.
const GRACE_SECONDS: f64 = 30.0;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// The program and its arguments. No shell reads them.
    command: Vec<String>,
    /// Where to save the capture.
    output: PathBuf,
    /// By default, the whole run.
    frames: Option<FrameRange>,
    /// After this long the program is ended, and what was recorded is kept. By default 60.
    seconds: Option<f64>,
}

impl Launch {
    pub fn run(self, device: DeviceChoice, cancel: &Cancel) -> Result<Value> {
        ensure!(!self.command.is_empty(), "the command is empty");
        let (mut log, mut command) = (tempfile::tempfile()?, Command::new(std::env::current_exe()?));
        command
            .args(["capture", "--on", &device.machine.on.to_string(), "--output"])
            .arg(std::path::absolute(&self.output)?);
        command.args(self.frames.map(|frames| format!("--frames={}-{}", frames.first, frames.last)));
        command.arg("--").args(&self.command).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let stamp = || self.output.metadata().ok().map(|file| (file.ino(), file.modified().ok()));
        let earlier = stamp();
        let (mut child, began, mut asked) = (command.process_group(0).spawn()?, Instant::now(), None::<Instant>);
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if asked.is_none()
                && (cancel.check().is_err() || began.elapsed().as_secs_f64() > self.seconds.unwrap_or(60.0))
            {
                asked = Some(Instant::now());
                kill_process_group(Pid::from_child(&child), Signal::TERM)?;
            } else if asked.is_some_and(|asked| asked.elapsed().as_secs_f64() > GRACE_SECONDS) {
                kill_process_group(Pid::from_child(&child), Signal::KILL)?;
            }
            std::thread::sleep(Duration::from_millis(50));
        };
        let mut output = Vec::new();
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
        log.take(OUTPUT_BYTES).read_to_end(&mut output)?;
        let output = String::from_utf8_lossy(&output);
        ensure!(
            status.success() || asked.is_some() && stamp().is_some() && stamp() != earlier,
            "the capture ended with {status}:\n{output}"
        );
        Ok(json!({"capture": self.output, "ended_early": asked.is_some(), "output": output}))
    }
}
