//! Gives finished captures their names.

use framelens_file::settings::{Keeper, Settings};
use framelens_file::{Frames, Outline};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Saved {
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub program: String,
    pub frames: Frames,
    pub complete: bool,
    pub bytes: u64,
    /// Where the file that had this name went, because the run that replaced it failed.
    #[serde(skip)]
    pub set_aside: Option<PathBuf>,
}

fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub struct Names<'a> {
    output: &'a Path,
    /// Without a launcher, the same settings serve many runs, and none may replace another's captures.
    replaces: bool,
    pub run_failed: bool,
    given: u32,
}

/// `game.flens` becomes `game.WORD.flens`.
fn sibling(path: &Path, word: &str) -> PathBuf {
    path.with_extension(word).with_added_extension(path.extension().unwrap_or_default())
}

impl<'a> Names<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Names {
            output: settings.output.as_ref(),
            replaces: matches!(settings.keeper, Keeper::Watching(_)),
            run_failed: false,
            given: 0,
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
        let mut set_aside = None;
        if self.replaces && (self.run_failed || !outline.complete) && path != file && path.exists() {
            let word = |count| if count == 1 { "previous".into() } else { format!("previous-{count}") };
            set_aside = (1..).map(|count| sibling(&path, &word(count))).find(|name| !name.exists());
            set_aside.iter().try_for_each(|name| fs::rename(&path, name))?;
        }
        fs::rename(file, &path)?;
        let program = outline.process().and_then(|process| process.command.first().cloned()).unwrap_or_default();
        Ok(Saved {
            path,
            program,
            frames: outline.frames(),
            complete: outline.complete,
            bytes: outline.file_bytes,
            set_aside,
        })
    }
}
