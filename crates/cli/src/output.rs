//! Writing results, warnings, progress and files.

use anyhow::{Context, Result, ensure};
pub use framelens_host::counted;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Text from a capture or a program, made unable to move the cursor or recolour the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|symbol| if symbol.is_control() { symbol.escape_default().to_string() } else { symbol.into() })
        .collect()
}

/// A line for the user, on standard error.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "framelens: {}", printable(message));
}

/// A line without our name, in a form that editors read.
pub fn tell_bare(message: &str) {
    let lines: Vec<_> = message.split('\n').map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n  "));
}

/// The later lines are indented, so that text from a capture cannot pass for a message of ours.
pub fn tell_lines(message: &str) {
    tell_bare(&format!("framelens: {message}"));
}

/// Source code keeps its line breaks and tabs.
pub fn print_code(text: &str) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for line in text.lines() {
        writeln!(out, "{}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))?;
    }
    Ok(out.flush()?)
}

pub fn print_lines<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{}", printable(line.as_ref())))?;
    Ok(out.flush()?)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// Prints an answer with the `path` of the file that was written for it.
pub fn print_written(answer: &impl serde::Serialize, path: &Path) -> Result<()> {
    let mut report = serde_json::to_value(answer)?;
    report["path"] = path.to_string_lossy().into();
    print_json(&report)
}

/// Writes a file and says so, as JSON if there is an answer to print.
pub fn save_and_report(path: &Path, bytes: &[u8], what: &str, answer: Option<&impl serde::Serialize>) -> Result<()> {
    write_file(path, bytes)?;
    match answer {
        Some(answer) => print_written(answer, path),
        None => print_lines([format!("saved {what} as {}", path.display())]),
    }
}

/// Prints `{"NAME": [...]}` an item at a time, for lists that may not fit in memory.
pub struct JsonList {
    name: &'static str,
    is_open: bool,
}

impl JsonList {
    pub fn new(name: &'static str) -> Self {
        JsonList { name, is_open: false }
    }

    pub fn extend(&mut self, items: &[impl serde::Serialize]) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        for item in items {
            if std::mem::replace(&mut self.is_open, true) {
                write!(out, ",")
            } else {
                write!(out, "{{\"{}\": [", self.name)
            }?;
            write!(out, "\n  {}", serde_json::to_string(item)?)?;
        }
        Ok(out.flush()?)
    }

    pub fn finish(self) -> Result<()> {
        print_lines(if self.is_open {
            vec![String::new(), "]}".into()]
        } else {
            vec![format!("{{\"{}\": []}}", self.name)]
        })
    }
}

/// Shown only on a terminal. With no length, it is a spinner.
pub fn progress(message: &'static str, frames: Option<u32>) -> ProgressBar {
    let template =
        if frames.is_some() { "{spinner} {msg} {wide_bar} {pos}/{len} frames, {elapsed}" } else { "{spinner} {msg}" };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(frames.unwrap_or(0).into())
        .with_style(style)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// Turns a bar of frames into one that shows how far a measurement has come.
pub fn show_share(bar: &ProgressBar, share: f32) {
    let style = ProgressStyle::with_template("{spinner} measuring {wide_bar} {percent}%, {elapsed}");
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.set_length(1000);
    bar.set_position((share * 1000.0) as u64);
}

/// A new file that takes another's place only once all of it has been written.
pub struct Replacement {
    fresh: tempfile::NamedTempFile,
    destination: PathBuf,
}

fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot write {}", path.display())
}

impl Replacement {
    pub fn of(path: &Path) -> Result<Self> {
        let make = || {
            let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            ensure!(destination.is_file() || !destination.exists(), "it is not a regular file");
            let fresh = tempfile::Builder::new()
                .permissions(PermissionsExt::from_mode(0o666))
                .tempfile_in(destination.parent().unwrap_or(path));
            Ok(Replacement { fresh: fresh.map_err(|cause| io::Error::from(cause.kind()))?, destination })
        };
        make().with_context(cannot_write(path))
    }

    pub fn path(&self) -> &Path {
        self.fresh.path()
    }

    pub fn commit(self) -> Result<()> {
        self.fresh.persist(&self.destination).map(drop).with_context(cannot_write(&self.destination))
    }
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let replacement = Replacement::of(path)?;
    std::fs::write(replacement.path(), bytes).with_context(cannot_write(path))?;
    replacement.commit()
}
