//! Builds the binary that users get.

use crate::workspace_root;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Gives the binary's path as cargo reports it, since the target folder can be configured.
pub fn build() -> Result<PathBuf> {
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .current_dir(workspace_root())
        .args(["build", "--locked", "--release", "--package", "framelens", "--message-format=json-render-diagnostics"])
        // With it set, the binary would lack its layer.
        .env_remove("FRAMELENS_SKIP_LAYER_BUILD")
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo in the source tree")?;
    ensure!(output.status.success(), "the release build failed");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let binaries = messages.map_while(Result::ok).filter_map(|message| message["executable"].as_str().map(Into::into));
    binaries.last().context("cargo built no binary")
}
