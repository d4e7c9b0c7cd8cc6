use super::OpenCapture;
use super::choices::EditedFile;
use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use framelens_query::{Answer, Failure, FailureKind};
use serde::{Serialize, Serializer};
use std::io::{self, BufRead, BufWriter, Write};

/// Keep a capture open, and answer each line of JSON on standard input with one on standard output
///
/// A question is a view, as in {"view": "pixel", "at": "5:12", "x": 10, "y": 20}. Its answer is
/// {"answer": ..., "attachment": BASE64} or {"error": {"kind": ..., "message": ...}}.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: EditedFile,
}

#[derive(Serialize)]
struct Answered<T> {
    answer: T,
    attachment: String,
}

pub fn run(Arguments { file }: Arguments) -> Result<()> {
    let (mut capture, mut out) = (file.open_frames(None)?.0, BufWriter::new(io::stdout().lock()));
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        let question = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if question.is_empty() {
            continue;
        }
        let reply = match ask(&mut capture, question) {
            Ok((answer, attachment)) => serde_json::to_string(&Answered {
                answer: Nameless(&answer),
                attachment: BASE64_STANDARD.encode(attachment),
            })?,
            Err(error) => {
                let failure: Failure = error.downcast().unwrap_or_else(|other| FailureKind::BadRequest.because(other));
                serde_json::json!({"error": failure}).to_string()
            }
        };
        writeln!(out, "{reply}")?;
        out.flush()?;
    }
    Ok(())
}

fn ask(capture: &mut OpenCapture, question: &[u8]) -> Result<(Answer, Vec<u8>)> {
    capture.view(serde_json::from_slice(question)?, &indicatif::ProgressBar::hidden())
}

/// An answer without the name of its view.
pub struct Nameless<'a>(pub &'a Answer);

impl Serialize for Nameless<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        macro_rules! each {
            ($($view:ident)*) => {
                match self.0 {
                    $(Answer::$view(answer) => answer.serialize(out),)*
                }
            };
        }
        each!(Events Call State Resources Resource Texture Texel Save Buffer Mesh Shader Pixel Messages Profile Listing
            Compile Experiment Advice Survey Texels)
    }
}
