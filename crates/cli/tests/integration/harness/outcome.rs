//! What a command line did.

use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;
use std::process::{ExitStatus, Output};

pub struct Outcome {
    line: String,
    status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn new(line: &str, output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome { line: line.into(), status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn expect_status(self, status: i32) -> Self {
        assert!(self.status.code() == Some(status), "expected status {status} from {self}");
        assert!(!self.stderr.contains("panicked at"), "a panic in {self}");
        self
    }

    #[track_caller]
    pub fn expect_message(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "expected the message {part:?} from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in the output of {self}"))
    }

    /// The names of the rules that the validation layer says were broken.
    pub fn validation_errors(&self) -> BTreeSet<&str> {
        let reports = [&self.stdout, &self.stderr].map(|text| text.split("Validation Error: [").skip(1));
        reports.into_iter().flatten().filter_map(|report| report.split_whitespace().next()).collect()
    }

    #[track_caller]
    pub fn expect_valid(self) -> Self {
        assert!(self.validation_errors().is_empty(), "validation errors {:?} in {self}", self.validation_errors());
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 3000;
        let end = |text: &str| text[text.floor_char_boundary(text.len().saturating_sub(LONGEST))..].to_owned();
        let Outcome { line, status, stdout, stderr } = self;
        write!(out, "`{line}` ({status})\n--- stdout\n{}--- stderr\n{}", end(stdout), end(stderr))
    }
}
