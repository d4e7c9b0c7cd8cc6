//! Builds the binary that users get.

use crate::workspace_root;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub fn cargo(task: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(workspace_root()).args([task, "--locked"]).stderr(Stdio::inherit());
    command
}

/// It can be configured.
pub fn target_folder() -> Result<PathBuf> {
    let output = cargo("metadata").args(["--no-deps", "--format-version=1"]).output().context("cannot run cargo")?;
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    metadata["target_directory"].as_str().map(Into::into).context("cargo names no target folder")
}

/// The files that cargo says it has built.
pub struct Artefacts(Vec<PathBuf>);

impl Artefacts {
    pub fn of(mut cargo: Command) -> Result<Self> {
        let output = cargo.arg("--message-format=json-render-diagnostics").output().context("cannot run cargo")?;
        ensure!(output.status.success(), "the build failed");
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
        let lists =
            messages.filter_map(|mut message| serde_json::from_value::<Vec<_>>(message["filenames"].take()).ok());
        Ok(Artefacts(lists.flatten().collect()))
    }

    pub fn named(&self, name: &str) -> Result<&PathBuf> {
        self.0.iter().find(|path| path.ends_with(name)).with_context(|| format!("cargo built no {name}"))
    }
}

pub fn build() -> Result<PathBuf> {
    let mut command = cargo("build");
    // With it set, the binary would lack its layer.
    command.args(["--release", "--package", "framelens"]).env_remove("FRAMELENS_SKIP_LAYER_BUILD");
    Artefacts::of(command)?.named("framelens").cloned()
}
