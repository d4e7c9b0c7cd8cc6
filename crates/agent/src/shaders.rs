//! The agent has no shader compilers. It sends their work to the host, whose shader process does it.

use crate::serve::host;
use framelens_host::remote::errand::Report;
use framelens_query::protocol::Channel;
use framelens_query::{Diagnostic, Failure, FailureKind, ShaderForm, ShaderId, ShaderSource, Stage};
use framelens_replay::Tools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufWriter};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Work {
    /// The attachment is the code.
    Show {
        id: ShaderId,
        name: String,
        stage: Stage,
        entry_point: String,
        form: ShaderForm,
    },
    Compile {
        source: ShaderSource,
        stage: Stage,
        entry_point: String,
        version: u32,
    },
}

fn ask_host<T: DeserializeOwned>(work: &Work, code: &[u32]) -> Result<T, Failure> {
    let bytes: Vec<u8> = code.iter().flat_map(|word| word.to_le_bytes()).collect();
    let asked = host(|channel| {
        channel.send(&Report::Shader(serde_json::to_value(work)?), &bytes)?;
        Ok(channel.receive::<Result<T, Failure>>()?.0)
    });
    asked.map_err(|cause| FailureKind::Unsupported.because(format!("cannot reach the shader compilers: {cause}")))?
}

pub const HOSTS_TOOLS: Tools = Tools {
    show: |id, name, stage, entry_point, code, form| {
        ask_host(&Work::Show { id, name, stage, entry_point: entry_point.into(), form }, code)?
    },
    compile: |source, stage, entry_point, version| {
        let work = Work::Compile { source: source.clone(), stage, entry_point: entry_point.into(), version };
        ask_host(&work, &[])
            .map_err(|failure| vec![Diagnostic { line: None, is_error: true, text: failure.message }])?
    },
};

/// The shader process's side.
pub fn serve_shaders(tools: Tools) -> io::Result<()> {
    let mut channel = Channel::open(io::stdin().lock(), BufWriter::new(framelens_host::take_standard_output()?))?;
    loop {
        let (work, bytes) = match channel.receive() {
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            received => received?,
        };
        let code: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        match work {
            Work::Show { id, name, stage, entry_point, form } => {
                channel.send(&(tools.show)(id, name, stage, &entry_point, &code, form), &[])?
            }
            Work::Compile { source, stage, entry_point, version } => {
                channel.send(&(tools.compile)(&source, stage, &entry_point, version), &[])?
            }
        }
    }
}
