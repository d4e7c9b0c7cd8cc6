//! A capture that is open in `framelens query`.

use super::process;
use anyhow::{Context, Result, ensure};
use framelens_query::FrameRange;
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

pub struct OpenCapture {
    child: Child,
    replies: BufReader<ChildStdout>,
}

pub fn frames(framelens: &Path, capture: &Path) -> Result<FrameRange> {
    let info = process::run(Command::new(framelens).args(["info", "--json"]).arg(capture))?.output;
    let info: Value = serde_json::from_str(&info).with_context(|| format!("not JSON:\n{info}"))?;
    serde_json::from_value(info["frames"].clone()).context("the capture has no frames")
}

impl OpenCapture {
    pub fn new(framelens: &Path, capture: &Path) -> Result<Self> {
        let mut command = Command::new(framelens);
        let mut child = command.arg("query").arg(capture).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(child.stdout.take().context("there is no pipe")?);
        Ok(OpenCapture { child, replies })
    }

    /// Gives the answer, and the seconds until its last byte came.
    pub fn ask(&mut self, question: Value) -> Result<(Value, f64)> {
        let (input, mut line) = (self.child.stdin.as_mut().context("there is no pipe")?, String::new());
        let began = Instant::now();
        input.write_all(format!("{question}\n").as_bytes())?;
        self.replies.read_line(&mut line)?;
        let seconds = began.elapsed().as_secs_f64();
        let mut reply: Value = serde_json::from_str(&line).with_context(|| format!("{question} got no answer"))?;
        ensure!(reply["error"].is_null(), "{question} gives {reply}");
        Ok((reply["answer"].take(), seconds))
    }
}

impl Drop for OpenCapture {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        let _ = self.child.wait();
    }
}
