//! How the host tells a program what to record, and where the two meet.

use crate::FrameEnds;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The environment variable that holds the settings as JSON.
pub const VARIABLE: &str = "FRAMELENS_SETTINGS";

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Settings {
    /// The capture's absolute path. Each process writes beside it, and the host gives the files their names.
    pub output: OsString,
    /// A private folder for the spools of this run.
    pub spools: PathBuf,
    pub frame_ends: FrameEnds,
    pub checksums: bool,
    pub tracking: Tracking,
}

/// How writes to mapped memory are found.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
pub enum Tracking {
    /// Ask the kernel which pages were written, if it can tell, and compare only those.
    #[default]
    Pages,
    /// Compare all mapped memory with a copy.
    Compare,
}

impl Settings {
    /// The unfinished capture that belongs to a spool.
    pub fn unfinished_capture(&self, spool: &Path) -> PathBuf {
        let mut path = self.output.clone();
        path.extend([".".as_ref(), spool.file_name().unwrap_or_default(), ".partial".as_ref()]);
        path.into()
    }
}
