//! The global settings that make Android load layers into an app. They outlast a reboot, so they must be put back.
//!
//! The user's own values are written down before any is changed. Whoever has changed them holds a lock, so a note with
//! no lock is the trace of a crash, and the next agent to start restores it.

use super::run;
use crate::{cannot, lock, read_json, replace_json};
use framelens_query::{Failure, FailureKind};
use rustix::fs::FlockOperation::NonBlockingLockExclusive;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The switch comes first, so that it is the first to be restored and the last to be set.
const NAMES: [&str; 4] = ["enable_gpu_debug_layers", "gpu_debug_app", "gpu_debug_layers", "gpu_debug_layers_gles"];

type Values = [Option<String>; NAMES.len()];

pub struct LayerSettings {
    home: PathBuf,
    note: PathBuf,
    held: Option<File>,
}

fn set(name: &str, value: Option<&str>) -> Result<(), Failure> {
    run("settings", [if value.is_some() { "put" } else { "delete" }, "global", name].into_iter().chain(value)).map(drop)
}

impl LayerSettings {
    pub fn open(home: &Path) -> Self {
        let mut settings = LayerSettings { home: home.into(), note: home.join("settings-to-restore"), held: None };
        if let Err(failure) = settings.restore() {
            eprintln!("framelens: warning: the device's settings could not be restored: {failure}");
        }
        settings
    }

    fn take_lock(&mut self) -> bool {
        self.held = self.held.take().or_else(|| lock(&self.home, NonBlockingLockExclusive).ok());
        self.held.is_some()
    }

    pub fn enable(&mut self, package: &str, vulkan: Option<&str>, gles: Option<&str>) -> Result<(), Failure> {
        // A run of the same app has just been ended, and its agent is about to let go.
        let has_waited_for_lock = (0..50).any(|_| {
            self.take_lock() || {
                std::thread::sleep(Duration::from_millis(100));
                false
            }
        });
        if !has_waited_for_lock {
            return Err(FailureKind::BadRequest.because("another framelens is recording an app on this device"));
        } else if read_json::<Values>(&self.note).is_err() {
            let mut own = Values::default();
            for (name, value) in NAMES.iter().zip(&mut own) {
                *value = Some(run("settings", ["get", "global", name])?).filter(|value| value != "null");
            }
            let written = replace_json(&self.note, &own).and_then(|()| File::open(&self.note)?.sync_all());
            written.map_err(cannot("write down the device's settings"))?;
        }
        NAMES.iter().zip([Some("1"), Some(package), vulkan, gles]).rev().try_for_each(|(name, value)| set(name, value))
    }

    /// It leaves those of a run that is still going on.
    pub fn restore(&mut self) -> Result<(), Failure> {
        if self.note.exists()
            && self.take_lock()
            && let Ok(own) = read_json::<Values>(&self.note)
        {
            NAMES.iter().zip(own).try_for_each(|(name, value)| set(name, value.as_deref()))?;
            std::fs::remove_file(&self.note).map_err(cannot("remove its note of the device's settings"))?;
        }
        self.held = None;
        Ok(())
    }
}

impl Drop for LayerSettings {
    fn drop(&mut self) {
        let _ = self.restore();
    }
}
