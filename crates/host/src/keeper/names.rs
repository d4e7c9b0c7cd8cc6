//! Gives finished captures their names.

use super::Notice;
use framelens_file::{Frames, Outline};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize, schemars::JsonSchema, Clone, Debug)]
pub struct Saved {
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub program: String,
    #[schemars(with = "framelens_query::FrameRange")]
    pub frames: Frames,
    pub complete: bool,
    pub bytes: u64,
}

impl Saved {
    pub fn of(outline: &Outline, path: PathBuf) -> Self {
        let program = outline.process().and_then(|process| process.command.first().cloned()).unwrap_or_default();
        Saved { path, program, frames: outline.frames(), complete: outline.complete, bytes: outline.file_bytes }
    }
}

fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub struct Names<'a> {
    output: &'a Path,
    /// Without a launcher, the same settings serve many runs, and none may replace another's captures.
    replaces: bool,
    /// The files that new captures have replaced, each with whether the new one is complete.
    set_aside: Vec<(PathBuf, bool)>,
    given: u32,
}

/// `game.flens` becomes `game.WORD.flens`.
fn sibling(path: &Path, word: &str) -> PathBuf {
    path.with_extension(word).with_added_extension(path.extension().unwrap_or_default())
}

impl<'a> Names<'a> {
    pub fn new(output: &'a Path, replaces: bool) -> Self {
        Names { output, replaces, set_aside: Vec::new(), given: 0 }
    }

    pub fn folder(&self) -> &'a Path {
        self.output.parent().unwrap_or(self.output)
    }

    /// Deletes the replaced files if the run went well, and names those that are kept.
    pub fn finish(self, run_failed: bool, notify: &mut dyn FnMut(Notice)) {
        let is_kept = |(name, complete): &(PathBuf, bool)| run_failed || !complete || fs::remove_file(name).is_err();
        for (kept, _) in self.set_aside.into_iter().filter(is_kept) {
            let kept = kept.display();
            notify(Notice::Message(format!("this run failed, so the earlier file of that name is kept as {kept}")));
        }
    }

    pub fn publish(&mut self, file: &Path) -> Result<Saved, framelens_file::Error> {
        let outline = Outline::read(&File::open(file)?)?;
        let path = loop {
            self.given += 1;
            let path = if self.given == 1 { self.output.into() } else { sibling(self.output, &self.given.to_string()) };
            if self.replaces || path == file || File::create_new(&path).is_ok() || !path.exists() {
                break path;
            }
        };
        if self.replaces && path != file && path.is_file() {
            let word = |count| if count == 1 { "previous".into() } else { format!("previous-{count}") };
            let set_aside = (1..).map(|count| sibling(&path, &word(count))).find(|name| !name.exists());
            set_aside.iter().try_for_each(|name| fs::rename(&path, name))?;
            self.set_aside.extend(set_aside.map(|name| (name, outline.complete)));
        }
        fs::rename(file, &path)?;
        Ok(Saved::of(&outline, path))
    }
}
