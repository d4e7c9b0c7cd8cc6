//! Paths as users type them, and the folders that they pick files from.

use framelens_file::EXTENSION;
use framelens_query::{Failure, FailureKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fs::{self, DirEntry};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const MAX_ENTRIES: usize = 20_000;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Folder {
    pub path: String,
    pub parent: Option<String>,
    /// Folders first, then by name. Hidden ones are included.
    pub entries: Vec<FolderEntry>,
    /// There are more entries than the limit.
    pub truncated: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FolderEntry {
    pub name: String,
    pub path: String,
    pub kind: EntryKind,
    pub bytes: u64,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Folder,
    Capture,
    Program,
    File,
}

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().strip_prefix("~").map_or(path.as_ref().into(), |rest| home().join(rest))
}

/// Expands `~`, and drops the spaces that come with a pasted path.
pub fn typed(path: &str) -> PathBuf {
    expand_home(if Path::new(path).exists() { path } else { path.trim() })
}

fn describe(entry: DirEntry) -> Option<FolderEntry> {
    let path = entry.path();
    let found = fs::metadata(&path).ok()?;
    let kind = match () {
        () if found.is_dir() => EntryKind::Folder,
        () if !found.is_file() => return None,
        () if path.extension().is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION)) => EntryKind::Capture,
        () if found.permissions().mode() & 0o111 != 0 => EntryKind::Program,
        () => EntryKind::File,
    };
    let bytes = if found.is_file() { found.len() } else { 0 };
    Some(FolderEntry { name: entry.file_name().to_string_lossy().into(), path: text(&path), kind, bytes })
}

pub fn list(path: &Path) -> Result<Folder, Failure> {
    let refuse = |cause| FailureKind::BadRequest.because(format!("cannot list {}: {cause}", path.display()));
    let mut path = path.canonicalize().map_err(refuse)?;
    if !path.is_dir() {
        path.pop();
    }
    let mut found = fs::read_dir(&path).map_err(refuse)?.flatten();
    let mut entries: Vec<_> = found.by_ref().take(MAX_ENTRIES).filter_map(describe).collect();
    entries.sort_by_cached_key(|entry| (entry.kind != EntryKind::Folder, entry.name.to_lowercase()));
    Ok(Folder { parent: path.parent().map(text), path: text(&path), entries, truncated: found.next().is_some() })
}
