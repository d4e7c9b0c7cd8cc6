//! How the host tells a program what to record, and where the two meet.

use crate::FrameEnds;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The environment variable that names the file that holds the settings, as JSON.
pub const VARIABLE: &str = "FRAMELENS_SETTINGS";

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Settings {
    /// The capture's absolute path. Each process writes beside it, and the host gives the files their names.
    pub output: OsString,
    pub keeper: Keeper,
    /// With none, whichever the program itself calls, and not one that its driver translates to.
    pub api: Option<Api>,
    pub when: When,
    /// The fewest frames between the keyframes of a long recording. Zero for none.
    pub keyframe_interval: u32,
    /// The X key symbol that triggers a capture.
    pub hot_key: Option<u32>,
    pub frame_ends: FrameEnds,
    pub checksums: bool,
    pub tracking: Tracking,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    Vulkan,
    /// OpenGL and OpenGL ES.
    Gl,
}

impl Api {
    /// As captures and the command line spell it.
    pub fn name(self) -> &'static str {
        match self {
            Api::Vulkan => "vulkan",
            Api::Gl => "gl",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Api::Vulkan => "Vulkan",
            Api::Gl => "OpenGL",
        }
    }
}

/// Who watches the spools and turns segments into captures.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Keeper {
    /// The process that launched the program, in this private folder.
    Watching(PathBuf),
    /// Nobody yet: each process starts this binary with [`KEEP_COMMAND`] and a folder of its own.
    ToStart(PathBuf),
}

pub const KEEP_COMMAND: &str = "keep";

/// Which frames are recorded.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
    Always,
    Frames {
        first: u32,
        last: u32,
    },
    After {
        seconds: f64,
        count: u32,
    },
    OnRequest,
    /// The flight recorder.
    Last {
        frames: u32,
        budget_bytes: u64,
        slower_than_ms: Option<f64>,
        save_at_exit: bool,
    },
}

impl When {
    /// Whether captures start and end on request, rather than all frames being recorded.
    pub fn is_triggered(self) -> bool {
        !matches!(self, When::Always | When::Last { .. })
    }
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
    /// A segment of the recording that belongs to a spool.
    pub fn segment(&self, spool: &Path, index: u32) -> PathBuf {
        let mut path = self.output.clone();
        path.extend([".".as_ref(), spool.file_name().unwrap_or_default(), format!("-{index}.partial").as_ref()]);
        path.into()
    }

    pub fn read(path: &Path) -> std::io::Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }
}

/// Where the keeper lists the captures that it has saved from a spool, each path followed by a zero byte.
pub fn saved_list(spool: &Path) -> PathBuf {
    spool.with_extension("saved")
}
