//! A program to launch.

use crate::folders::expand_home;
use framelens_query::{Failure, FailureKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Serialize, Deserialize, Clone, Debug, Default)]
pub struct Program {
    /// No shell reads it, but `~` may start the program's path.
    pub command: Vec<OsString>,
    pub folder: Option<String>,
    /// Added to the launcher's.
    pub environment: BTreeMap<String, String>,
}

impl Program {
    pub fn working_folder(&self) -> PathBuf {
        expand_home(self.folder.as_deref().unwrap_or("."))
    }

    /// Catches the mistakes that are better named at once than shown as a run that has failed.
    pub fn check(&self) -> Result<(), Failure> {
        let (program, folder) = (self.command.first().map(expand_home).unwrap_or_default(), self.working_folder());
        let path = self.environment.get("PATH").map(Into::into).or(std::env::var_os("PATH")).unwrap_or_default();
        let is_bare = !program.as_os_str().as_encoded_bytes().contains(&b'/');
        let places: Vec<_> = if is_bare { std::env::split_paths(&path).collect() } else { vec![PathBuf::new()] };
        let problem = if !folder.is_dir() {
            format!("there is no folder {}", folder.display())
        } else if program.as_os_str().is_empty() {
            "no program was given".into()
        } else if !places.iter().any(|place| folder.join(place).join(&program).is_file()) {
            format!("there is no program {}{}", program.display(), if is_bare { " in PATH" } else { "" })
        } else if let Some(name) = self.environment.keys().find(|name| name.is_empty() || name.contains('=')) {
            format!("{name:?} is not a variable's name")
        } else {
            return Ok(());
        };
        Err(FailureKind::BadRequest.because(problem))
    }
}
