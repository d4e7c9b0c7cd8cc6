//! The files of a run. Each process writes beside the output under a name of its own, so that an earlier capture
//! is touched only once there is a new one.

use framelens_file::settings::Settings;
use framelens_file::spool::Spool;
use framelens_file::{Frames, Outline};
use rustix::fs::{CWD, RenameFlags};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

#[derive(Serialize, Debug)]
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

struct Recording {
    spool: Spool,
    file: PathBuf,
}

impl Recording {
    fn has_rendered(&self) -> bool {
        self.spool.status().submits.load(Ordering::Relaxed) > 0
            || self.spool.status().frames.load(Ordering::Relaxed) > 0
    }

    /// Saves what the process left in its spool.
    fn finish(&self, has_exited: &dyn Fn(u32) -> bool) -> Option<Outline> {
        let open = || File::options().read(true).write(true).open(&self.file).ok();
        let pid = Outline::read(&open()?).ok()?.process().map(|process| process.pid);
        if self.spool.is_abandoned() {
            // On a full disk this fails as the process did, and the file stays as it was: readable and incomplete.
            let _ = self.spool.recover(open()?, pid.is_some_and(has_exited));
        }
        Outline::read(&open()?).ok().filter(|outline| outline.process().is_some())
    }
}

pub struct Outputs<'a> {
    settings: &'a Settings,
    /// By spool, which is by starting time.
    recordings: BTreeMap<PathBuf, Recording>,
}

/// `game.flens` becomes `game.WORD.flens`.
fn sibling(path: &Path, word: &str) -> PathBuf {
    path.with_extension(word).with_added_extension(path.extension().unwrap_or_default())
}

fn rename_unless_taken(from: &Path, to: &Path) -> bool {
    rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE).is_ok()
}

impl<'a> Outputs<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Outputs { settings, recordings: BTreeMap::new() }
    }

    /// Finds new processes. The first to render gets the output's name at once if that is free, so that the capture
    /// is where the user expects it even if we are killed.
    pub fn refresh(&mut self) {
        for path in fs::read_dir(&self.settings.spools).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.extension().is_none() && !self.recordings.contains_key(&path) {
                let file = self.settings.unfinished_capture(&path);
                self.recordings.extend(Spool::open(&path).map(|spool| (path, Recording { spool, file })));
            }
        }
        let output = Path::new(&self.settings.output);
        if let Some(first) = self.recordings.values_mut().find(|recording| recording.has_rendered())
            && rename_unless_taken(&first.file, output)
        {
            first.file = output.into();
        }
    }

    pub fn has_rendered(&self) -> bool {
        self.recordings.values().any(Recording::has_rendered)
    }

    pub fn is_being_written(&self) -> bool {
        self.recordings.values().any(|recording| !recording.spool.is_abandoned())
    }

    pub fn frames(&self) -> u32 {
        self.recordings.values().map(|recording| recording.spool.status().frames.load(Ordering::Relaxed)).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.recordings.values().filter_map(|recording| fs::metadata(&recording.file).ok()).map(|file| file.len()).sum()
    }

    /// Names the files. Processes that only looked at the driver are kept only if none rendered.
    pub fn publish(mut self, run_failed: bool, has_exited: &dyn Fn(u32) -> bool) -> io::Result<Vec<Saved>> {
        self.refresh();
        let (output, some_rendered, mut saved) = (Path::new(&self.settings.output), self.has_rendered(), Vec::new());
        let mut recordings: Vec<_> = self.recordings.into_values().collect();
        recordings.sort_by_key(|recording| recording.file != output);
        for recording in recordings {
            let Some(outline) =
                (recording.has_rendered() == some_rendered).then(|| recording.finish(has_exited)).flatten()
            else {
                let _ = fs::remove_file(&recording.file);
                continue;
            };
            let path = if saved.is_empty() { output.into() } else { sibling(output, &(saved.len() + 1).to_string()) };
            let mut set_aside = None;
            if (run_failed || !outline.complete) && path != recording.file && path.exists() {
                let names = (1..).map(|count| {
                    sibling(&path, &if count == 1 { "previous".into() } else { format!("previous-{count}") })
                });
                set_aside = names.into_iter().find(|name| !name.exists());
                set_aside.iter().try_for_each(|name| fs::rename(&path, name))?;
            }
            fs::rename(&recording.file, &path)?;
            let program = outline.process().and_then(|process| process.command.first().cloned()).unwrap_or_default();
            saved.push(Saved {
                path,
                program,
                frames: outline.frames(),
                complete: outline.complete,
                bytes: outline.file_bytes,
                set_aside,
            });
        }
        Ok(saved)
    }
}
